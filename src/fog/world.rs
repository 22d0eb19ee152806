//! Turns a frame's media into what the shaders read: small f32, relative to the eye.

use super::batches::LampWork;
use super::bodies::Body;
use super::density::HeldGrid;
use super::grid_shape::{self, GridShape};
use super::indirect::{self, Block};
use super::key_times::key_time;
use super::layout::{FogFrame, FogOptics, FogProfile, FogShape, FogTexture};
use super::packing::{PackedVolume, Packer};
use super::{Frame, HeightFog, Volume, VolumeMode, VolumeShape};
use crate::fingerprint::{hash_of, hash_of_numbers};
use crate::gpu::Result;
use crate::gpu::constants::*;
use crate::lights::PreparedLights;
use crate::view::View;
use glam::{Mat3, Mat4, Vec3, Vec4};

/// One frame, ready to upload.
pub(crate) struct World {
    pub view: View,
    pub grid: GridShape,
    pub media: Media,
    /// The same at the nearest key time, unless they stand just so now.
    pub media_at_key: Option<Media>,
    pub blocks: Vec<Block>,
    pub lamp_work: LampWork,
    /// The `FOG_HAS_` bits.
    pub features: u32,
    /// Of all that the textured volumes' shade depends on.
    pub shade_fingerprint: u64,
    /// The same for the indirect light, if all of that is known.
    pub light_fingerprint: Option<u64>,
}

/// What the fog's uniform buffers hold.
pub(crate) struct Media {
    pub frame: FogFrame,
    pub shapes: Vec<FogShape>,
    pub optics: Vec<FogOptics>,
    pub profiles: Vec<FogProfile>,
    pub textures: Vec<FogTexture>,
}

impl World {
    pub(super) fn new(frame: &Frame, view: &View, lights: &PreparedLights, grids: &[HeldGrid]) -> Result<Self> {
        let bodies_at =
            |time| frame.volumes.iter().map(|volume| Body::new(volume, time, grids)).collect::<Result<Vec<_>>>();
        let (bodies, lamps, fineness) = (bodies_at(frame.time)?, &lights.packed.lamps, frame.quality.fineness());
        let key = key_time(frame.time, &bodies, fineness.coarseness);
        let bodies_at_key = bodies_at(key)?;
        let has_indirect = frame.has_media() && (frame.multiple_scattering || lights.sky.is_some());
        let plan = || indirect::plan(frame, &bodies_at_key, view, !lamps.is_empty(), fineness.block_side);
        let blocks = if has_indirect { plan() } else { Vec::new() };
        let focus = grid_shape::focus(frame, &bodies, view, lamps, lights.caster_distances);
        let grid = GridShape::of(frame, &bodies, view, focus, lights, &blocks);

        let to_sun = lights.packed.block.to_sun;
        let across = Vec3::Y.cross(to_sun).normalize_or(Vec3::X);
        let sun_axes = Mat3::from_cols(across, to_sun.cross(across), to_sun);
        let (eye, radiance_scale, coarseness) = (view.eye, lights.radiance_scale, fineness.coarseness);
        let packer = Packer {
            eye,
            time: key,
            key,
            radiance_scale,
            sun_axes: sun_axes.as_dmat3(),
            sun_side: grid.sun_tile_side,
            coarseness,
        };
        let at_key = packer.pack_all(&bodies_at_key, &bodies_at_key);
        let now = Packer { time: frame.time, ..packer }.pack_all(&bodies, &bodies_at_key);
        let fingerprint = |volume: &PackedVolume| volume.fingerprint;
        let textured = at_key.iter().filter(|volume| volume.shape.is_textured != 0).map(fingerprint);
        let shade_fingerprint = hash_of((Vec::from_iter(textured), hash_of_numbers(to_sun.to_array())));
        let light_fingerprint = light_fingerprint(frame, lights, at_key.iter().map(fingerprint), &blocks);
        let has_moved = !now.iter().map(fingerprint).eq(at_key.iter().map(fingerprint));

        let mut packed = FogFrame {
            sun_axes: Mat4::from_mat3(sun_axes),
            focus,
            volume_count: now.len() as u32,
            carver_count: frame.volumes.iter().filter(|volume| volume.mode == VolumeMode::Carve).count() as u32,
            time: frame.time as f32,
            block_count: blocks.len() as u32,
            ..grid.packed()
        };
        packed.blocks.iter_mut().zip(&blocks).for_each(|(packed, block)| *packed = block.packed(eye));
        frame.height.iter().for_each(|height| pack_height(&mut packed, height, view, radiance_scale));
        let media = Media::new(packed, now);
        Ok(Self {
            view: *view,
            grid,
            lamp_work: LampWork::new(lamps, &media.shapes),
            features: features(frame, lights, has_indirect),
            media,
            media_at_key: has_moved.then(|| Media::new(packed, at_key)),
            blocks,
            shade_fingerprint,
            light_fingerprint,
        })
    }
}

impl Media {
    fn new(frame: FogFrame, mut volumes: Vec<PackedVolume>) -> Self {
        // Carvers come first, and then the rest by distance, so that those near each other share words of a set.
        volumes.sort_by_key(|volume| (volume.optics.carving == 0.0, volume.shape.center.length().to_bits()));
        let shapes = Vec::from_iter(volumes.iter().map(|volume| volume.shape));
        Self {
            frame: FogFrame { sun_strips: sun_strips(Mat3::from_mat4(frame.sun_axes), &shapes), ..frame },
            shapes,
            optics: volumes.iter().map(|volume| volume.optics).collect(),
            profiles: volumes.iter().map(|volume| volume.profile).collect(),
            textures: volumes.iter().map(|volume| volume.texture).collect(),
        }
    }
}

fn features(frame: &Frame, lights: &PreparedLights, has_indirect: bool) -> u32 {
    let any = |holds: fn(&Volume) -> bool| frame.volumes.iter().any(holds);
    let is_fine =
        |volume: &Volume| volume.noise.is_some_and(|noise| noise.octaves > 3 || noise.erosion + noise.base > 0.0);
    let present = [
        (FOG_HAS_HEIGHT, frame.height.is_some()),
        (FOG_HAS_VOLUMES, !frame.volumes.is_empty()),
        (FOG_HAS_ROUND_VOLUMES, any(|volume| matches!(volume.shape, VolumeShape::Cylinder | VolumeShape::Cone))),
        (FOG_HAS_TEXTURED, any(Volume::is_textured)),
        (FOG_HAS_VOXELS, any(|volume| volume.density.is_some() || volume.file.is_some())),
        (FOG_HAS_NOISE, any(|volume| volume.noise.is_some())),
        (FOG_HAS_FINE_NOISE, any(is_fine)),
        (FOG_HAS_BOXES, any(|volume| matches!(volume.shape, VolumeShape::Box | VolumeShape::Grid))),
        (FOG_HAS_OVER_32, frame.volumes.len().max(lights.packed.lamps.len()) > 32),
        (FOG_HAS_SPOTS, lights.packed.features & LIGHTS_SPOTS != 0),
        (FOG_HAS_CARVERS, any(|volume| volume.mode == VolumeMode::Carve)),
        (FOG_HAS_BOUNCES, frame.multiple_scattering),
        (FOG_HAS_INDIRECT, has_indirect),
        (FOG_HAS_WALLS, has_indirect && frame.solids.is_some_and(|solids| solids.wall_bounds().is_some())),
    ];
    present.into_iter().filter(|(_, is_present)| *is_present).map(|(bit, _)| bit).sum()
}

/// Nothing, where there are shadow maps of geometry that the host has not described.
fn light_fingerprint(
    frame: &Frame,
    lights: &PreparedLights,
    volumes: impl Iterator<Item = u64>,
    blocks: &[Block],
) -> Option<u64> {
    let has_shadow_maps = lights.packed.block.cascade_count > 0 || !lights.packed.faces.is_empty();
    let geometry = frame.solids.map(|solids| solids.revision()).or((!has_shadow_maps).then_some(0))?;
    let height = frame.height.map(|HeightFog { base, scale_height, extinction, albedo, anisotropy, emission }| {
        let colors = [extinction, albedo, emission].map(|color| hash_of_numbers(color.0));
        (colors, hash_of_numbers([base, scale_height, anisotropy.into()]))
    });
    let parts = Vec::from_iter(volumes.chain(blocks.iter().map(Block::fingerprint)));
    Some(hash_of((parts, height, geometry, lights.fingerprint, frame.multiple_scattering)))
}

fn pack_height(packed: &mut FogFrame, height: &HeightFog, view: &View, radiance_scale: f32) {
    let extinction = height.extinction.vec();
    packed.height_extinction = extinction;
    packed.height_scattering = extinction * height.albedo.vec();
    packed.height_emission = height.emission.vec() * radiance_scale;
    packed.height_anisotropy = height.anisotropy;
    packed.height_rate = height.scale_height.recip() as f32;
    packed.height_of_eye = ((view.eye.y - height.base) / height.scale_height) as f32;
}

/// Two planes that number even strips over all the volumes, as the sun sees them.
fn sun_strips(sun_axes: Mat3, volumes: &[FogShape]) -> [Vec4; 2] {
    [sun_axes.x_axis, sun_axes.y_axis].map(|axis| {
        let ends = volumes
            .iter()
            .map(|volume| (axis.dot(volume.center) - volume.bound, axis.dot(volume.center) + volume.bound));
        let (low, high) = ends.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
        axis.extend(-low) * FOG_SUN_STRIPS as f32 / (high - low).max(1e-4)
    })
}
