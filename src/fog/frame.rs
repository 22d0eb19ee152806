//! What the fog is told by the renderer round it.

use super::{HeightFog, Solids, Volume};
use crate::gpu::constants::FOG_MOST_VOLUMES;
use crate::values::{Checked, each, require, within};
use ash::vk;
use glam::UVec2;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// The most volumes in a frame.
pub const MOST_VOLUMES: usize = FOG_MOST_VOLUMES as usize;
/// The most different density textures and grids in a frame.
pub const MOST_DENSITY_TEXTURES: usize = 16;

/// The images that the fog works on. They stay yours.
#[derive(Clone, Copy, Debug)]
pub struct Attachments {
    /// The size of both.
    pub size: UVec2,
    /// The depth aspect of the scene's depth buffer, with sampled usage, drawn with the view's projection.
    pub depth: vk::ImageView,
    /// Linear radiance: `R16G16B16A16_SFLOAT`, with storage usage. Only [`Fog::apply`](super::Fog::apply) needs it.
    pub color: Option<vk::ImageView>,
}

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
        self.height.is_some() || !self.volumes.is_empty()
    }

    pub(crate) fn check(&self) -> Checked {
        within("time", self.time, -1e12..=1e12)?;
        within("focus", self.focus, 0.01..=1e4)?;
        self.height.iter().try_for_each(HeightFog::check).map_err(|fault| fault.under("height"))?;
        each("volumes", self.volumes, MOST_VOLUMES, Volume::check)?;
        let textures = BTreeSet::from_iter(self.volumes.iter().filter_map(Volume::density_source));
        let too_many = format_args!(
            "use more than {MOST_DENSITY_TEXTURES} different density textures and grids, which is the limit"
        );
        require(textures.len() <= MOST_DENSITY_TEXTURES, "volumes", too_many)
    }
}
