//! Turns a frame's media and lights into what the shaders read: small f32, relative to the eye.

use super::grid_shape::GridShape;
use super::layout::{FogFrame, FogLamp, FogOptics, FogProfile, FogShape};
use super::{Attachments, Frame, LampFaces};
use crate::gpu::constants::*;
use crate::scene::{DensityTexture, HeightFog, Rgb, Volume, VolumeMode, VolumeShape, rotation};
use glam::{DMat3, DVec3, Mat4, Vec2, Vec3, Vec4};

/// One frame, ready to upload.
#[derive(Default)]
pub(super) struct World {
    pub frame: FogFrame,
    pub shapes: Vec<FogShape>,
    pub optics: Vec<FogOptics>,
    pub profiles: Vec<FogProfile>,
    pub lamps: Vec<FogLamp>,
    /// The `FOG_HAS_` bits.
    pub features: u32,
}

impl World {
    /// `pictures` lists the density textures in the order that they were uploaded.
    pub fn new(frame: &Frame, attachments: &Attachments, grid: &GridShape, pictures: &[DensityTexture]) -> Self {
        // Carvers come first, and then the rest by distance, so that those near each other share words of a set.
        let mut volumes = Vec::from_iter(&frame.fog.volumes);
        volumes.sort_by_cached_key(|volume| {
            (volume.mode != VolumeMode::Carve, volume.center.distance(frame.view.eye).to_bits())
        });
        let shapes: Vec<_> = volumes.iter().map(|volume| pack_shape(volume, frame)).collect();
        let optics = volumes.iter().map(|volume| pack_optics(volume, frame)).collect();
        let profiles = volumes.iter().map(|volume| pack_profile(volume, frame, pictures)).collect();
        let lamps = pack_lamps(frame);
        let [ray_corner, ray_right, ray_down] = frame.view.rays();
        let range = attachments.depth_range;
        let to_sun = frame.sun.map_or(Vec3::Y, |sun| -sun.direction.normalize().as_vec3());
        let mut packed = FogFrame {
            sun_strips: sun_strips(to_sun, &shapes),
            ray_corner,
            ray_right,
            ray_down,
            depth_scale: range.at_one.recip() - range.at_zero.recip(),
            depth_offset: range.at_zero.recip(),
            sky_depth: if range.at_zero > range.at_one { 0.0 } else { 1.0 },
            size: frame.view.size,
            columns: grid.columns,
            tiles: grid.tiles(),
            spacing: grid.spacing,
            slices: grid.slices,
            shadow_taps: grid.shadow_taps,
            focus: frame.fog.focus.unwrap_or_else(|| focus(frame, &shapes)),
            ambient: frame.ambient.vec() * frame.radiance_scale,
            to_sun,
            sunlight: frame.sun.map_or(Vec3::ZERO, |sun| sun.irradiance.vec() * frame.radiance_scale),
            faces_across: frame.lamp_atlas.map_or(1, |atlas| atlas.faces.x),
            face_size: frame.lamp_atlas.map_or(Vec2::ONE, |atlas| atlas.faces.as_vec2().recip()),
            volume_count: volumes.len() as u32,
            carver_count: volumes.partition_point(|volume| volume.mode == VolumeMode::Carve) as u32,
            lamp_count: lamps.len() as u32,
            has_textured: grid.has_textured.into(),
            has_media: grid.has_media.into(),
            time: frame.time as f32,
            ..Default::default()
        };
        pack_cascades(&mut packed, frame);
        if let Some(height) = &frame.fog.height {
            pack_height(&mut packed, height, frame);
        }
        Self { features: features(frame, &packed), frame: packed, shapes, optics, profiles, lamps }
    }
}

/// Slices are not wasted on clear air, as between a high camera and the mist below it.
fn focus(frame: &Frame, shapes: &[FogShape]) -> f32 {
    const INSIDE_FOG: f32 = 16.0;
    let above_haze = frame.fog.height.map(|height| (frame.view.eye.y - height.base - 2.0 * height.scale_height) as f32);
    let gaps = shapes.iter().map(|shape| shape.center.length() - shape.bound).chain(above_haze);
    INSIDE_FOG + gaps.reduce(f32::min).unwrap_or(0.0).clamp(0.0, 1e4)
}

fn features(frame: &Frame, packed: &FogFrame) -> u32 {
    let is_round = |volume: &Volume| matches!(volume.shape, VolumeShape::Cylinder | VolumeShape::Cone);
    let present = [
        (FOG_HAS_HEIGHT, frame.fog.height.is_some()),
        (FOG_HAS_VOLUMES, packed.volume_count > 0),
        (FOG_HAS_ROUND_VOLUMES, frame.fog.volumes.iter().any(is_round)),
        (FOG_HAS_TEXTURED, packed.has_textured != 0),
        (FOG_HAS_PICTURES, frame.fog.volumes.iter().any(|volume| volume.density.is_some())),
        (FOG_HAS_BOXES, frame.fog.volumes.iter().any(|volume| volume.shape == VolumeShape::Box)),
        (FOG_HAS_OVER_32, packed.volume_count.max(packed.lamp_count) > 32),
        (FOG_HAS_CARVERS, packed.carver_count > 0),
        (FOG_HAS_SUN, frame.sun.is_some()),
        (FOG_HAS_LAMPS, packed.lamp_count > 0),
        (FOG_HAS_SPOTS, frame.lights.iter().any(|light| light.direction.is_some())),
        (FOG_HAS_DIFFUSION, frame.fog.multiple_scattering),
    ];
    present.into_iter().filter(|(_, is_present)| *is_present).map(|(bit, _)| bit).sum()
}

fn pack_shape(volume: &Volume, frame: &Frame) -> FogShape {
    let axes = DMat3::from_quat(volume.motion.turn(frame.time) * rotation(volume.rotation));
    let [to_x, to_y, to_z] = [0, 1, 2].map(|axis| (axes.col(axis) / volume.half_size()[axis]).as_vec3());
    FogShape {
        center: (volume.center + volume.motion.offset(frame.time) - frame.view.eye).as_vec3(),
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

fn pack_optics(volume: &Volume, frame: &Frame) -> FogOptics {
    let (extinction, seen) = (volume.extinction.unwrap_or_default().vec(), f32::from(volume.mode == VolumeMode::Add));
    let thickness = 2.0 * volume.half_size().min_element().min(volume.core.unwrap_or(f64::MAX)) as f32;
    FogOptics {
        extinction,
        anisotropy: volume.anisotropy,
        scattering: seen * extinction * volume.albedo.vec(),
        carving: f32::from(volume.mode == VolumeMode::Carve),
        emission: seen * volume.emission.vec() * frame.radiance_scale,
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
    f32::from(frame.fog.multiple_scattering) * extinction * albedo.vec() * surviving / (1.0 - surviving)
}

fn pack_height(packed: &mut FogFrame, height: &HeightFog, frame: &Frame) {
    let extinction = height.extinction.vec();
    packed.height_extinction = extinction;
    packed.height_scattering = extinction * height.albedo.vec();
    packed.height_emission = height.emission.vec() * frame.radiance_scale;
    packed.height_diffusion = diffusion(extinction, height.albedo, height.scale_height as f32, frame);
    packed.height_anisotropy = height.anisotropy;
    packed.height_rate = height.scale_height.recip() as f32;
    packed.height_of_eye = ((frame.view.eye.y - height.base) / height.scale_height) as f32;
}

fn pack_cascades(packed: &mut FogFrame, frame: &Frame) {
    let clip_to_uv = Mat4::from_translation(Vec3::new(0.5, 0.5, 0.0)) * Mat4::from_scale(Vec3::new(0.5, 0.5, 1.0));
    packed.cascades.fill(Vec4::MAX);
    for (index, cascade) in frame.cascades.iter().enumerate() {
        let (to_uv, texel) = (clip_to_uv * cascade.to_clip, (cascade.texels as f32).recip());
        packed.to_cascade[index] = to_uv;
        packed.cascades[index] = Vec4::new(cascade.reach, texel / to_uv.row(0).truncate().length(), texel, 0.0);
        packed.cascade_count += 1;
    }
}

fn pack_lamps(frame: &Frame) -> Vec<FogLamp> {
    let mut next_face = 0;
    let pack = |light: &crate::scene::Light| {
        let faces = LampFaces::of(light);
        let first_face = next_face;
        next_face += faces.count();
        let (inner, outer) =
            light.cone().map_or((-1.0, -2.0), |(inner, outer)| (inner.to_radians().cos(), outer.to_radians().cos()));
        let face_texels = frame.lamp_atlas.map_or(1024, |atlas| atlas.face_texels);
        FogLamp {
            position: (light.position - frame.view.eye).as_vec3(),
            radius: light.radius,
            intensity: light.intensity.vec() * frame.radiance_scale,
            range: light.range.unwrap_or(FOG_FAR),
            forward: faces.axes.z_axis,
            cos_outer: outer,
            right: faces.axes.x_axis,
            cone_slope: (inner - outer).max(1e-6).recip(),
            first_face: frame.lamp_atlas.map_or(-1, |_| first_face as i32),
            is_cube: faces.is_cube.into(),
            face_zoom: faces.zoom(face_texels),
            face_texel: 2.0 / (faces.zoom(face_texels) * face_texels as f32),
        }
    };
    frame.lights.iter().map(pack).collect()
}

/// Two planes that number even strips over all the volumes, as the sun sees them.
fn sun_strips(to_sun: Vec3, volumes: &[FogShape]) -> [Vec4; 2] {
    let across = Vec3::Y.cross(to_sun).normalize_or(Vec3::X);
    [across, to_sun.cross(across)].map(|axis| {
        let ends = volumes
            .iter()
            .map(|volume| (axis.dot(volume.center) - volume.bound, axis.dot(volume.center) + volume.bound));
        let (low, high) = ends.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
        axis.extend(-low) * FOG_SUN_STRIPS as f32 / (high - low).max(1.0)
    })
}
