//! Turns a frame's media into what the shaders read: small f32, relative to the eye.

use super::batches::LampWork;
use super::grid_shape::{self, GridShape};
use super::layout::{FogFrame, FogOptics, FogProfile, FogShape};
use super::{DensityTexture, Frame, HeightFog, Volume, VolumeMode, VolumeShape};
use crate::gpu::constants::*;
use crate::lights::PreparedLights;
use crate::values::{Rgb, rotation};
use crate::view::View;
use glam::{DMat3, DVec3, Vec3, Vec4};

/// One frame, ready to upload.
pub(crate) struct World {
    pub view: View,
    pub grid: GridShape,
    pub frame: FogFrame,
    pub shapes: Vec<FogShape>,
    pub optics: Vec<FogOptics>,
    pub profiles: Vec<FogProfile>,
    pub lamp_work: LampWork,
    /// The `FOG_HAS_` bits.
    pub features: u32,
}

impl World {
    /// `pictures` lists the density textures in the order that they were uploaded.
    pub(super) fn new(frame: &Frame, view: &View, lights: &PreparedLights, pictures: &[DensityTexture]) -> Self {
        // Carvers come first, and then the rest by distance, so that those near each other share words of a set.
        let mut volumes = Vec::from_iter(frame.volumes);
        volumes.sort_by_cached_key(|volume| {
            (volume.mode != VolumeMode::Carve, volume.center.distance(view.eye).to_bits())
        });
        let (lamps, scale) = (&lights.packed.lamps, lights.radiance_scale);
        let shapes: Vec<_> = volumes.iter().map(|volume| pack_shape(volume, frame, view)).collect();
        let focus = grid_shape::focus(frame, view, lamps, lights.caster_distances);
        let grid = GridShape::of(frame, view, focus, lights.caster_distances);
        let mut packed = FogFrame {
            sun_strips: sun_strips(lights.packed.block.to_sun, &shapes),
            columns: grid.columns,
            tiles: grid.tiles(),
            spacing: grid.spacing,
            slices: grid.slices,
            far_slices: grid.far_slices as f32,
            focus,
            shadow_taps: grid.shadow_taps,
            volume_count: volumes.len() as u32,
            carver_count: volumes.partition_point(|volume| volume.mode == VolumeMode::Carve) as u32,
            has_textured: grid.has_textured.into(),
            has_media: grid.has_media.into(),
            time: frame.time as f32,
            ..Default::default()
        };
        if let Some(height) = &frame.height {
            pack_height(&mut packed, height, frame, view, scale);
        }
        Self {
            view: *view,
            grid,
            frame: packed,
            optics: volumes.iter().map(|volume| pack_optics(volume, frame, scale)).collect(),
            profiles: volumes.iter().map(|volume| pack_profile(volume, frame, pictures)).collect(),
            lamp_work: LampWork::new(lamps, &shapes),
            features: features(frame, lamps.len()),
            shapes,
        }
    }
}

fn features(frame: &Frame, lamps: usize) -> u32 {
    let any = |holds: fn(&Volume) -> bool| frame.volumes.iter().any(holds);
    let present = [
        (FOG_HAS_HEIGHT, frame.height.is_some()),
        (FOG_HAS_VOLUMES, !frame.volumes.is_empty()),
        (FOG_HAS_ROUND_VOLUMES, any(|volume| matches!(volume.shape, VolumeShape::Cylinder | VolumeShape::Cone))),
        (FOG_HAS_TEXTURED, any(Volume::is_textured)),
        (FOG_HAS_PICTURES, any(|volume| volume.density.is_some())),
        (FOG_HAS_BOXES, any(|volume| volume.shape == VolumeShape::Box)),
        (FOG_HAS_OVER_32, frame.volumes.len().max(lamps) > 32),
        (FOG_HAS_CARVERS, any(|volume| volume.mode == VolumeMode::Carve)),
        (FOG_HAS_DIFFUSION, frame.multiple_scattering),
    ];
    present.into_iter().filter(|(_, is_present)| *is_present).map(|(bit, _)| bit).sum()
}

fn pack_shape(volume: &Volume, frame: &Frame, view: &View) -> FogShape {
    let axes = DMat3::from_quat(volume.motion.turn(frame.time) * rotation(volume.rotation));
    let [to_x, to_y, to_z] = [0, 1, 2].map(|axis| (axes.col(axis) / volume.half_size()[axis]).as_vec3());
    FogShape {
        center: (volume.center + volume.motion.offset(frame.time) - view.eye).as_vec3(),
        bound: volume.reach() as f32 * 1.0001,
        to_x,
        to_y,
        to_z,
        kind: match volume.shape {
            VolumeShape::Sphere | VolumeShape::Ellipsoid => FOG_SPHERE,
            VolumeShape::Box => FOG_BOX,
            VolumeShape::Cylinder => FOG_CYLINDER,
            VolumeShape::Cone => FOG_CONE,
        },
        is_textured: volume.is_textured().into(),
        is_unseen: (volume.mode == VolumeMode::Shade).into(),
    }
}

fn pack_optics(volume: &Volume, frame: &Frame, radiance_scale: f32) -> FogOptics {
    let (extinction, seen) = (volume.extinction.unwrap_or_default().vec(), f32::from(volume.mode == VolumeMode::Add));
    let thickness = 2.0 * volume.half_size().min_element().min(volume.core.unwrap_or(f64::MAX)) as f32;
    FogOptics {
        extinction,
        anisotropy: volume.anisotropy,
        scattering: seen * extinction * volume.albedo.vec(),
        carving: f32::from(volume.mode == VolumeMode::Carve),
        emission: seen * volume.emission.vec() * radiance_scale,
        diffusion: seen * diffusion(extinction, volume.albedo, thickness, frame),
        ..Default::default()
    }
}

fn pack_profile(volume: &Volume, frame: &Frame, pictures: &[DensityTexture]) -> FogProfile {
    let is_rounded = matches!(volume.shape, VolumeShape::Sphere | VolumeShape::Ellipsoid);
    let picture = volume.density.as_ref().and_then(|own| pictures.iter().position(|picture| picture == own));
    let noise = volume.noise.unwrap_or_default();
    let frequency = (noise.size * f64::from(FOG_NOISE_PERIOD)).recip();
    FogProfile {
        falloff_axes: if is_rounded { Vec3::ONE } else { (volume.half_size() / volume.reach()).as_vec3() },
        sharpness: volume.core.map_or(0.0, |core| (volume.reach() / core).powi(2).clamp(1e-8, 1e12) as f32),
        // Wrapped in f64, so that it stays exact after days of drift. It travels with a volume that moves.
        noise_origin: ((volume.center - noise.drift * frame.time) * frequency).rem_euclid(DVec3::ONE).as_vec3(),
        noise_frequency: volume.noise.map_or(0.0, |_| frequency as f32),
        noise_amount: volume.noise.map_or(0.0, |noise| noise.amount),
        picture: picture.map_or(-1, |index| index as i32),
        ..Default::default()
    }
}

/// How strongly a medium sends on light that has already scattered: the sum of all further bounces, each
/// of which must neither be absorbed nor escape. Its limit makes a thick white cloud as bright as white paper.
fn diffusion(extinction: Vec3, albedo: Rgb, thickness: f32, frame: &Frame) -> Vec3 {
    const MOST_SURVIVING: f32 = 0.8;
    let depth = extinction * thickness;
    let surviving = MOST_SURVIVING * albedo.vec() * depth / (depth + 1.0);
    f32::from(frame.multiple_scattering) * extinction * albedo.vec() * surviving / (1.0 - surviving)
}

fn pack_height(packed: &mut FogFrame, height: &HeightFog, frame: &Frame, view: &View, radiance_scale: f32) {
    let extinction = height.extinction.vec();
    packed.height_extinction = extinction;
    packed.height_scattering = extinction * height.albedo.vec();
    packed.height_emission = height.emission.vec() * radiance_scale;
    packed.height_diffusion = diffusion(extinction, height.albedo, height.scale_height as f32, frame);
    packed.height_anisotropy = height.anisotropy;
    packed.height_rate = height.scale_height.recip() as f32;
    packed.height_of_eye = ((view.eye.y - height.base) / height.scale_height) as f32;
}

/// Two planes that number even strips over all the volumes, as the sun sees them.
fn sun_strips(to_sun: Vec3, volumes: &[FogShape]) -> [Vec4; 2] {
    let across = Vec3::Y.cross(to_sun).normalize_or(Vec3::X);
    [across, to_sun.cross(across)].map(|axis| {
        let ends = volumes
            .iter()
            .map(|volume| (axis.dot(volume.center) - volume.bound, axis.dot(volume.center) + volume.bound));
        let (low, high) = ends.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
        axis.extend(-low) * FOG_SUN_STRIPS as f32 / (high - low).max(1e-4)
    })
}
