//! The `[display]` table: antialiasing, bloom, and the views that explain and compare.

use super::{FogMethod, Waypoint};
use serde::{Deserialize, Serialize};

/// Something drawn over the picture to show how it is made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Overlay {
    /// Just the picture.
    #[default]
    None,
    /// Each tile's edge and corner colours, on the surfaces.
    EdgeColors,
    /// A hue for each tile number, on the surfaces and as a map round the camera.
    IndexMap,
    /// The layers of the atlas.
    Atlas,
    /// The froxel that each surface lies in.
    FroxelSlices,
    /// One stage of the fog alone, as [`Display::fog_view`] chooses.
    FogStage,
}

impl Overlay {
    /// Whether it shows how surfaces are tiled. Scattered plants are then left out, since they would hide that.
    pub fn explains_tiles(self) -> bool {
        matches!(self, Self::EdgeColors | Self::IndexMap | Self::Atlas)
    }
}

/// A stage of the fog. docs/fog.md explains each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FogStage {
    /// How much light each froxel stops.
    Media,
    /// How much of the sun's light gets through the fog to each place.
    LightTransmittance,
    /// The sky's light and bounced light.
    IndirectLight,
    /// The light that each froxel sends toward the eye.
    #[default]
    FroxelLighting,
    /// The light of all froxels from the eye up to the slice.
    Integration,
    /// The fog in front of each pixel's surface.
    Resolve,
}

/// What [`Overlay::FogStage`] shows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct FogView {
    /// The stage.
    pub stage: FogStage,
    /// The slice of the grid, from 0 at the eye to 1 at the sky.
    pub slice: f32,
    /// Keeps the grid as it is for this camera and time, so that the real camera can look at it from outside.
    pub frozen: Option<Waypoint>,
}

impl Default for FogView {
    fn default() -> Self {
        Self { stage: FogStage::default(), slice: 0.5, frozen: None }
    }
}

impl FogView {
    fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

/// Two materials on the ground, one each side of an upright line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Compare {
    /// The material to the left.
    pub left: String,
    /// The material to the right.
    pub right: String,
    /// Where the line is, from 0 at the left to 1.
    pub split: f32,
}

/// How the picture is presented.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Display {
    /// Smooth the edges of geometry in the finished picture.
    pub antialias: bool,
    /// Draw it this many times as fine each way, and average.
    pub supersample: u32,
    /// The share of all light that is spread out, as in a lens.
    pub bloom: f32,
    /// What to draw over it.
    pub overlay: Overlay,
    /// What the overlay `fog-stage` shows.
    #[serde(skip_serializing_if = "FogView::is_default")]
    pub fog_view: FogView,
    /// Show the view once for each of these methods, in a grid.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fog_panels: Vec<FogMethod>,
    /// Split the ground between two materials.
    pub compare: Option<Compare>,
}

impl Default for Display {
    fn default() -> Self {
        Self {
            antialias: true,
            supersample: 1,
            bloom: 0.0,
            overlay: Overlay::None,
            fog_view: FogView::default(),
            fog_panels: Vec::new(),
            compare: None,
        }
    }
}

impl Display {
    /// Panels across and down.
    pub fn panel_grid(&self) -> glam::UVec2 {
        let count = self.fog_panels.len().max(1) as u32;
        let across = (count - 1).isqrt() + 1;
        // Seven fit better as four by two than as three by three.
        let across = if count.div_ceil(across + 1) < count.div_ceil(across) && count > 6 { across + 1 } else { across };
        glam::UVec2::new(across, count.div_ceil(across))
    }
}
