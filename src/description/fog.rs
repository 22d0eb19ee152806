//! One frame's fog, and the geometry that stops its indirect light.

use super::cloud_layer::{CloudLayer, MAX_CLOUD_LAYERS};
use super::media::{HeightFog, Volume};
use crate::bounds::Bounds;
use crate::constants::FOG_MAX_VOLUMES;
use crate::values::{Checked, each, require, within};
use glam::{DVec2, DVec3};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// The most volumes in a frame.
pub const MAX_VOLUMES: usize = FOG_MAX_VOLUMES as usize;
/// The most different density textures and grids in a frame.
pub const MAX_DENSITY_TEXTURES: usize = 16;

/// How fine the fog's grids are.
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

/// One frame's media, and how to draw them.
#[derive(Clone, Copy, Default)]
pub struct Frame<'a> {
    /// Seconds, for volumes that move and noise that drifts.
    pub time: f64,
    /// Fog everywhere.
    pub height: Option<HeightFog>,
    /// Bounded bodies of fog.
    pub volumes: &'a [Volume],
    /// Endless layers of cloud.
    pub layers: &'a [CloudLayer],
    /// How fine the grid is.
    pub quality: FogQuality,
    /// Half of the grid's slices are nearer than this many metres. By default it suits the media and the shadows.
    pub focus: Option<f32>,
    /// Light that scatters more than once.
    pub multiple_scattering: bool,
    /// What stops that light, and the sky's. Without it, nothing does.
    pub solids: Option<&'a dyn Solids>,
}

impl Frame<'_> {
    /// Whether there is any fog at all.
    pub fn has_media(&self) -> bool {
        self.height.is_some() || !self.volumes.is_empty() || !self.layers.is_empty()
    }

    pub(crate) fn check(&self) -> Checked {
        within("time", self.time, -1e12..=1e12)?;
        within("focus", self.focus, 0.01..=1e4)?;
        self.height.iter().try_for_each(HeightFog::check).map_err(|fault| fault.under("height"))?;
        each("volumes", self.volumes, MAX_VOLUMES, Volume::check)?;
        each("layers", self.layers, MAX_CLOUD_LAYERS, CloudLayer::check)?;
        let textures = BTreeSet::from_iter(self.volumes.iter().filter_map(Volume::density_source));
        let too_many = format_args!(
            "use more than {MAX_DENSITY_TEXTURES} different density textures and grids, which is the limit"
        );
        require(textures.len() <= MAX_DENSITY_TEXTURES, "volumes", too_many)
    }
}

/// The host's geometry, as the sky's light and scattered light meet it. It is asked only when that light is solved
/// again, and for walls only when they or the fog's cells have moved.
pub trait Solids: Sync {
    /// It must change whenever anything below does, or anything that is drawn into a shadow map.
    fn revision(&self) -> u64;

    /// The least and the greatest height of the endless ground, if there is any.
    fn floor_heights(&self) -> Option<[f64; 2]>;

    /// Its height at (x, z).
    fn floor_at(&self, at: DVec2) -> f64;

    /// Round all else that is solid, if there is anything.
    fn wall_bounds(&self) -> Option<Bounds>;

    /// Gives `visit` at least those triangles of that which are within some bounds. They need not close.
    fn triangles(&self, within: &Bounds, visit: &mut dyn FnMut([DVec3; 3]));
}
