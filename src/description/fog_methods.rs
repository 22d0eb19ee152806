//! The ways of drawing fog, and their settings.

use crate::values::{AMOUNTS, Checked, LENGTHS, Rgb, require, within};
use serde::{Deserialize, Serialize};

/// A way of drawing fog. All but the first are here for comparison.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "demo", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum FogMethod {
    /// Froxels that integrate each medium exactly.
    #[default]
    Froxel,
    /// The usual engine froxels, with one sample in each.
    PointSampled,
    /// 64 steps along every pixel's ray.
    RayMarch,
    /// One colour, mixed in by distance.
    Distance,
    /// Worked out at the vertices of tessellated geometry, and interpolated.
    Vertex,
    /// The fog's light and opacity, written to maps on the surfaces.
    FogMap,
    /// Sorted, blended, soft particles.
    Particles,
}

/// How distance fog thickens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DistanceCurve {
    /// Evenly from `start` to `end`.
    Linear,
    /// exp(−density × distance) stays clear.
    #[default]
    Exponential,
    /// exp(−(density × distance)²) stays clear.
    SquaredExponential,
}

/// Settings of [`FogMethod::Distance`]. What is absent is fitted to the scene's media.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct DistanceFog {
    /// How it thickens.
    pub curve: DistanceCurve,
    /// The radiance of solid fog.
    pub color: Option<Rgb>,
    /// Per metre.
    pub density: Option<f32>,
    /// Where linear fog begins.
    pub start: f32,
    /// Where linear fog is solid.
    pub end: Option<f32>,
}

impl DistanceFog {
    pub(crate) fn check(&self) -> Checked {
        within("color", self.color, AMOUNTS)?;
        within("density", self.density, 0.0..=1e4)?;
        within("start", self.start, 0.0..=1e7)?;
        within("end", self.end, LENGTHS)?;
        require(self.end.is_none_or(|end| end > self.start), "end", "must be beyond `start`")
    }
}
