//! What the fog is told by the renderer round it.

use crate::scene::{FogSettings, Light, Rgb, Sun, View};
use ash::vk;
use glam::{Mat3, Mat4, UVec2, Vec3};

/// The images that the fog works on. They stay yours, and must live until the last frame that was recorded with them
/// has finished. [`Fog::apply`](super::Fog::apply) gives the layouts that they must be in.
#[derive(Clone, Copy, Debug)]
pub struct Attachments {
    /// The size of `color` and `depth`.
    pub size: UVec2,
    /// Linear radiance: `R16G16B16A16_SFLOAT`, with storage usage.
    pub color: vk::ImageView,
    /// The depth aspect of the scene's depth buffer, with sampled usage.
    pub depth: vk::ImageView,
    /// How to read `depth`.
    pub depth_range: DepthRange,
    /// The sun's shadow map: a 2D array of depth with a layer for each [`Cascade`].
    pub sun_shadows: Option<vk::ImageView>,
    /// Whether 1 is nearest to the sun in that map, rather than 0.
    pub sun_depth_reversed: bool,
    /// The lamps' shadow maps: one 2D depth image, divided as [`LampAtlas`] says.
    pub lamp_shadows: Option<vk::ImageView>,
}

/// The distances ahead of the eye at which a perspective depth buffer holds 0 and 1. The farther may be
/// infinite; the buffer's value there is the sky.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DepthRange {
    /// The near plane, or with reversed depth the far one.
    pub at_zero: f32,
    /// The far plane, or with reversed depth the near one.
    pub at_one: f32,
}

/// One layer of the sun's shadow map.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cascade {
    /// From positions relative to the eye to the layer's clip space; orthographic.
    pub to_clip: Mat4,
    /// It serves points up to this far from the eye. Cascades come in order of reach.
    pub reach: f32,
    /// Texels along a side.
    pub texels: u32,
}

/// How the lamps' shadow maps share one image: as equal squares in reading order, each lamp's in turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LampAtlas {
    /// Squares across and down.
    pub faces: UVec2,
    /// Texels along the side of a square.
    pub face_texels: u32,
}

/// The faces of one lamp's shadow map: six for a point light or a wide spot, and one for a narrow spot.
#[derive(Clone, Copy, Debug)]
pub struct LampFaces {
    /// Right, up and forward.
    pub(super) axes: Mat3,
    /// The tangent of half the angle that a face must cover.
    spread: f32,
    pub(super) is_cube: bool,
}

impl LampFaces {
    /// The faces of a light that has been [`placed`](Light::placed).
    pub fn of(light: &Light) -> Self {
        let forward = light.direction.map_or(Vec3::Z, |direction| direction.normalize().as_vec3());
        let right = Vec3::Y.cross(forward).normalize_or(Vec3::X);
        let narrow = light.cone().map(|(_, outer)| outer).filter(|outer| *outer <= 60.0);
        let spread = narrow.map_or(1.0, |outer| outer.to_radians().tan());
        Self { axes: Mat3::from_cols(right, forward.cross(right), forward), spread, is_cube: narrow.is_none() }
    }

    /// How many there are.
    pub fn count(&self) -> u32 {
        if self.is_cube { 6 } else { 1 }
    }

    /// Each face sees a little more than it must, so that filtering never reaches the next square.
    pub(super) fn zoom(&self, face_texels: u32) -> f32 {
        (1.0 - 4.0 / face_texels as f32) / self.spread
    }

    /// From positions relative to the lamp to a face's clip space, with reversed depth.
    pub fn to_clip(&self, face: u32, face_texels: u32) -> Mat4 {
        let axis = |offset| self.axes.col((face as usize / 2 + offset) % 3).extend(0.0);
        let (zoom, sign) = (self.zoom(face_texels), if face.is_multiple_of(2) { 1.0 } else { -1.0 });
        let depth = Vec3::ZERO.extend(crate::gpu::constants::FOG_LAMP_NEAR);
        Mat4::from_cols(axis(0) * zoom, axis(1) * zoom, depth, axis(2) * sign).transpose()
    }
}

/// One frame's view, media and light.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    /// The camera. Its size must be that of the attachments.
    pub view: View,
    /// Seconds, for volumes that move and noise that drifts.
    pub time: f64,
    /// The media, and the grid's quality.
    pub fog: &'a FogSettings,
    /// Light from all round.
    pub ambient: Rgb,
    /// Parallel light.
    pub sun: Option<Sun>,
    /// Lights that have been [`placed`](Light::placed).
    pub lights: &'a [Light],
    /// Up to six layers of the sun's shadow map. None, and the sun casts no shadow from geometry.
    pub cascades: &'a [Cascade],
    /// The lamps' shadow maps, if they have any.
    pub lamp_atlas: Option<LampAtlas>,
    /// What the colour image's values are multiplied by, to keep them within half floats. Usually 1.
    pub radiance_scale: f32,
}

impl<'a> Frame<'a> {
    /// Fog at time zero, with no light at all.
    pub fn new(view: View, fog: &'a FogSettings) -> Self {
        let (ambient, radiance_scale) = (Rgb::BLACK, 1.0);
        Self { view, time: 0.0, fog, ambient, sun: None, lights: &[], cascades: &[], lamp_atlas: None, radiance_scale }
    }
}
