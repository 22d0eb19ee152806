//! Where the second material of a transition set lies.

use super::{Patches, Way};
use crate::tiles::Segment;
use crate::values::{Checked, LENGTHS, PLACES, SHARES, each, is_default, require, within};
use glam::DVec2;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// The most points in all the strokes of a mask.
pub const MAX_STROKE_POINTS: usize = 16384;

/// The second material is wherever any of these puts it, but for where a later stroke erases it. Places are (x, z).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct MaskSettings {
    /// Endless patches.
    pub patches: Option<Patches>,
    /// A map that is white where it lies.
    pub picture: Option<MaskPicture>,
    /// A road or a path.
    pub way: Option<Way>,
    /// What the window's brush has painted.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub strokes: Vec<Stroke>,
}

/// A picture on the ground, with its right toward +X and its bottom toward +Z.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MaskPicture {
    /// Its file.
    pub file: PathBuf,
    /// Where its middle is.
    #[serde(default, skip_serializing_if = "is_default")]
    pub center: DVec2,
    /// The metres that it spans.
    pub size: DVec2,
}

/// Straight lines from point to point, or a dot.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stroke {
    /// Its points.
    pub through: Vec<DVec2>,
    /// In metres.
    pub width: f64,
    /// It puts the first material back.
    #[serde(default, skip_serializing_if = "is_default")]
    pub erases: bool,
}

impl MaskSettings {
    /// Its way, and then its strokes.
    pub fn segments(&self) -> Vec<Segment> {
        let of_way = |way: &Way| {
            Vec::from_iter(way.segments().into_iter().map(|ends| Segment { ends, width: way.width, erases: false }))
        };
        let of_stroke = |Stroke { through, width, erases }: &Stroke| {
            let starts = through.first().into_iter().chain(through);
            Vec::from_iter(starts.zip(through).map(|(a, b)| Segment { ends: [*a, *b], width: *width, erases: *erases }))
        };
        self.way.iter().flat_map(of_way).chain(self.strokes.iter().flat_map(of_stroke)).collect()
    }

    pub(super) fn check(&self) -> Checked {
        let of_patches =
            |Patches { size, cover }: &Patches| within("size", *size, LENGTHS).and(within("cover", *cover, SHARES));
        self.patches.iter().try_for_each(of_patches).map_err(|fault| fault.under("patches"))?;
        let of_picture = |MaskPicture { center, size, .. }: &MaskPicture| {
            within("center", center.extend(0.0), PLACES).and(within("size", size.extend(1.0), LENGTHS))
        };
        self.picture.iter().try_for_each(of_picture).map_err(|fault| fault.under("picture"))?;
        self.way.iter().try_for_each(Way::check).map_err(|fault| fault.under("way"))?;
        let points: usize = self.strokes.iter().map(|stroke| stroke.through.len()).sum();
        require(points <= MAX_STROKE_POINTS, "strokes", format!("are past the limit of {MAX_STROKE_POINTS} points"))?;
        each("strokes", &self.strokes, MAX_STROKE_POINTS, |stroke| {
            stroke.through.iter().try_for_each(|point| within("through", point.extend(0.0), PLACES))?;
            within("width", stroke.width, LENGTHS)
        })
    }
}
