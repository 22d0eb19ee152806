//! The `[fog]` table: which fog there is, and how it is drawn.

use super::values::{AMOUNTS, Checked, LENGTHS, Rgb, each, is_default, require, within};
use super::{DensityTexture, HeightFog, Volume};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// The most volumes in a scene.
pub const MOST_VOLUMES: usize = 1024;
/// The most different density textures in a scene.
pub const MOST_DENSITY_TEXTURES: usize = 16;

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
    /// The same values, written to maps on the surfaces.
    FogMap,
    /// Sorted, blended, soft particles.
    Particles,
}

/// How fine the froxel grid is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "demo", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum FogQuality {
    /// A column every 16 pixels, 48 slices.
    Low,
    /// A column every 8 pixels, 64 slices.
    #[default]
    Medium,
    /// A column every 6 pixels, 96 slices.
    High,
    /// A column every 4 pixels, 128 slices.
    Ultra,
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

/// All of a scene's fog.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct FogSettings {
    /// How it is drawn.
    pub method: FogMethod,
    /// How fine the grid is.
    pub quality: FogQuality,
    /// Half of the grid's slices are nearer than this many metres. By default, 16 beyond where the fog begins.
    pub focus: Option<f32>,
    /// Approximate light that scatters more than once.
    pub multiple_scattering: bool,
    /// Settings of the distance method.
    #[serde(skip_serializing_if = "is_default")]
    pub distance: DistanceFog,
    /// Fog everywhere.
    pub height: Option<HeightFog>,
    /// Bounded bodies of fog.
    pub volumes: Vec<Volume>,
}

impl FogSettings {
    /// The different density textures that its volumes use.
    pub fn density_textures(&self) -> BTreeSet<&DensityTexture> {
        self.volumes.iter().filter_map(|volume| volume.density.as_ref()).collect()
    }

    pub(super) fn check(&self) -> Checked {
        within("focus", self.focus, 0.01..=1e4)?;
        self.distance.check().map_err(|fault| fault.under("distance"))?;
        self.height.iter().try_for_each(HeightFog::check).map_err(|fault| fault.under("height"))?;
        each("volumes", &self.volumes, MOST_VOLUMES, Volume::check)?;
        let message = format!("use more than {MOST_DENSITY_TEXTURES} different density textures, which is the limit");
        require(self.density_textures().len() <= MOST_DENSITY_TEXTURES, "volumes", &message)
    }
}

impl DistanceFog {
    fn check(&self) -> Checked {
        within("color", self.color, AMOUNTS)?;
        within("density", self.density, 0.0..=1e4)?;
        within("start", self.start, 0.0..=1e7)?;
        within("end", self.end, LENGTHS)?;
        require(self.end.is_none_or(|end| end > self.start), "end", "must be beyond `start`")
    }
}
