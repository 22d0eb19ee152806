//! What the lights are told: each frame's sources, and how their shadow maps are laid out.

use super::{Light, MAX_LIGHTS, SkyLight, Sun};
use crate::constants::LIGHTS_MAX_CASCADES;
use crate::values::{AMOUNTS, Checked, Rgb, each, require, within};
use ash::vk;
use glam::{Mat4, Vec2};

/// The host's shadow maps.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ShadowMaps {
    /// A 2D array of depth with a layer for each [`Cascade`].
    pub sun: Option<vk::ImageView>,
    /// One 2D depth image that holds every [`ShadowFace`].
    pub lamps: Option<vk::ImageView>,
    /// Whether 1 is nearest to the sun in its map, rather than 0.
    pub sun_depth_reversed: bool,
    /// Whether the lamps' shadow maps use reversed depth, with 1 nearest to the lamp.
    pub lamp_depth_reversed: bool,
}

/// One layer of the sun's shadow map. It needs no depth bias. With one, light reaches that far behind a caster.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cascade {
    /// From positions relative to the eye to the layer's clip space; orthographic.
    pub to_clip: Mat4,
    /// It serves points up to this far from the eye. Cascades come in order of reach.
    pub reach: f32,
    /// Texels along a side.
    pub texels: u32,
}

/// A square of the lamps' shadow map.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ShadowFace {
    /// From positions relative to the lamp to the square's clip space; a perspective.
    pub to_clip: Mat4,
    /// Its top left in the image, from 0 to 1.
    pub corner: Vec2,
    /// Its size there.
    pub size: Vec2,
    /// Texels along its side.
    pub texels: u32,
}

/// The shadow map of one lamp. Faces may be anywhere in the image, of any size, and turned any way about their axes.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum LampShadow {
    /// It shines through everything.
    #[default]
    None,
    /// One face, which looks along the lamp's direction.
    Spot(ShadowFace),
    /// Six, which look along +X, −X, +Y, −Y, +Z and −Z.
    Cube(Box<[ShadowFace; 6]>),
}

/// One frame's light.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    /// Seconds, for lamps that move.
    pub time: f64,
    /// Light from all round.
    pub ambient: Rgb,
    /// Light from the sky, which reaches fog wherever that can see it.
    pub sky: Option<&'a SkyLight>,
    /// Parallel light.
    pub sun: Option<Sun>,
    /// Point and spot lights.
    pub lamps: &'a [Light],
    /// Up to twelve layers of the sun's shadow map. None, and the sun casts no shadow from geometry.
    pub cascades: &'a [Cascade],
    /// The lamps' shadow maps, in the lamps' order. Lamps beyond its end have none.
    pub lamp_shadows: &'a [LampShadow],
    /// How far from the eye the nearest and the farthest things are that cast shadows, which tells the fog where
    /// to put its slices. If absent, from 0 to the reach of the last cascade.
    pub caster_distances: Option<[f32; 2]>,
    /// What all radiance is multiplied by, to keep it within half floats. Usually 1.
    pub radiance_scale: f32,
}

/// No light at all.
impl Default for Frame<'_> {
    fn default() -> Self {
        Self {
            time: 0.0,
            ambient: Rgb::BLACK,
            sky: None,
            sun: None,
            lamps: &[],
            cascades: &[],
            lamp_shadows: &[],
            caster_distances: None,
            radiance_scale: 1.0,
        }
    }
}

impl Frame<'_> {
    pub(super) fn check(&self, maps: &ShadowMaps) -> Checked {
        within("time", self.time, -1e12..=1e12)?;
        within("ambient", self.ambient, AMOUNTS)?;
        within("radiance_scale", self.radiance_scale, 1e-30..=1e30)?;
        self.caster_distances.into_iter().flatten().try_for_each(|far| within("caster_distances", far, 0.0..=1e30))?;
        self.sun.iter().try_for_each(Sun::check).map_err(|fault| fault.under("sun"))?;
        each("lamps", self.lamps, MAX_LIGHTS, Light::check)?;
        each("cascades", self.cascades, LIGHTS_MAX_CASCADES as usize, |cascade| {
            require(cascade.reach > 0.0 && cascade.texels > 0, "reach", "and `texels` must be above zero")?;
            let is_orthographic =
                cascade.to_clip.row(3) == glam::Vec4::W && cascade.to_clip.row(0).truncate().length() > 0.0;
            require(cascade.to_clip.is_finite() && is_orthographic, "to_clip", "must be orthographic")
        })?;
        require(self.cascades.is_sorted_by_key(|cascade| cascade.reach), "cascades", "must come in order of reach")?;
        let unattached = "describe a shadow map that has not been attached";
        require(self.cascades.is_empty() || maps.sun.is_some(), "cascades", unattached)?;
        require(self.lamp_shadows.is_empty() || maps.lamps.is_some(), "lamp_shadows", unattached)
    }
}
