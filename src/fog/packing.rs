//! One volume as the shaders read it.

use super::bodies::Body;
use super::layout::{FogOptics, FogProfile, FogShape, FogTexture};
use super::{VolumeMode, VolumeShape};
use crate::bounds::Bounds;
use crate::fingerprint::{hash_of, hash_of_numbers};
use crate::gpu::constants::*;
use bytemuck::bytes_of;
use glam::{DMat3, DVec3, Vec3};

pub(super) struct PackedVolume {
    pub shape: FogShape,
    pub optics: FogOptics,
    pub profile: FogProfile,
    pub texture: FogTexture,
    /// Of all that, wherever the eye is.
    pub fingerprint: u64,
}

/// What all the volumes of a frame are packed with.
#[derive(Clone, Copy)]
pub(super) struct Packer {
    pub eye: DVec3,
    pub time: f64,
    /// The key time, for which the volumes' shade is known.
    pub key: f64,
    pub radiance_scale: f32,
    pub sun_axes: DMat3,
    /// Texels along a volume's tile of sun depths.
    pub sun_side: u32,
    /// A factor on the steps of the detail stage.
    pub coarseness: f64,
}

impl Packer {
    /// `at_key` are the same bodies at the key time.
    pub fn pack_all(&self, bodies: &[Body], at_key: &[Body]) -> Vec<PackedVolume> {
        let numbered = |tiles: &mut u32, (body, at_key): (&Body, &Body)| {
            *tiles += u32::from(body.volume.is_textured());
            Some(self.pack(body, at_key, tiles.saturating_sub(1)))
        };
        bodies.iter().zip(at_key).scan(0, numbered).collect()
    }

    /// The sun's axes, but that depth is measured from the plane that halves the body's every sunbeam.
    fn sheared_axes(&self, body: &Body) -> DMat3 {
        let to_shape = body.placement.matrix3.inverse();
        let to_sun = to_shape * self.sun_axes.z_axis;
        let mut axes = self.sun_axes;
        axes.z_axis = to_shape.transpose() * to_sun / to_sun.length_squared().max(f64::MIN_POSITIVE);
        axes
    }

    /// The box of a volume's shade moves with its billows, and steps back by whole texels at key times. So each key
    /// samples them at the same places as the last.
    fn drifting(&self, sun_box: Bounds, drift: DVec3) -> Bounds {
        if drift == DVec3::ZERO || self.sun_side == 0 {
            return sun_box;
        }
        let texel = 2.0 * sun_box.half_size() / f64::from(self.sun_side - 1);
        let shift = drift * self.time - (drift * self.key / texel).round() * texel;
        Bounds::round(sun_box.center() + shift, sun_box.half_size() + texel / 2.0)
    }

    fn pack(&self, body: &Body, at_key: &Body, sun_tile: u32) -> PackedVolume {
        let (shape, optics, axes) = (self.shape(body), self.optics(body), self.sheared_axes(at_key));
        let (sun_box, shear) = (at_key.extent_along(axes), (self.sun_axes.transpose() * axes.z_axis).as_vec3());
        // Voxels stay where they are.
        let drift = body.volume.noise.filter(|_| body.voxels.is_none()).map_or(DVec3::ZERO, |noise| noise.drift);
        let sun_box = self.drifting(sun_box, axes.transpose() * drift);
        let profile = FogProfile { sun_half_size: sun_box.half_size().as_vec3(), sun_tile, ..self.profile(body) };
        let texture = FogTexture {
            sun_center: sun_box.center().as_vec3(),
            sun_shear_x: shear.x,
            sun_shear_y: shear.y,
            ..self.texture(body)
        };
        let anywhere = FogShape { center: Vec3::ZERO, ..shape };
        let parts = [bytes_of(&anywhere), bytes_of(&optics), bytes_of(&profile), bytes_of(&texture)];
        PackedVolume {
            shape,
            optics,
            profile,
            texture,
            fingerprint: hash_of((parts, hash_of_numbers(body.center().to_array()))),
        }
    }

    fn shape(&self, body: &Body) -> FogShape {
        let rows = body.placement.matrix3.inverse().transpose().as_mat3();
        FogShape {
            center: (body.center() - self.eye).as_vec3(),
            bound: body.reach as f32 * 1.0001,
            to_x: rows.x_axis,
            to_y: rows.y_axis,
            to_z: rows.z_axis,
            kind: match body.volume.shape {
                VolumeShape::Sphere | VolumeShape::Ellipsoid => FOG_SPHERE,
                VolumeShape::Box | VolumeShape::Grid => FOG_BOX,
                VolumeShape::Cylinder => FOG_CYLINDER,
                VolumeShape::Cone => FOG_CONE,
            },
            is_textured: body.volume.is_textured().into(),
            is_unseen: (body.volume.mode == VolumeMode::Shade).into(),
        }
    }

    fn optics(&self, body: &Body) -> FogOptics {
        let (volume, seen) = (body.volume, f32::from(body.volume.mode == VolumeMode::Add));
        FogOptics {
            extinction: body.extinction(),
            anisotropy: volume.anisotropy,
            scattering: seen * body.extinction() * volume.albedo.vec(),
            carving: f32::from(volume.mode == VolumeMode::Carve),
            emission: seen * body.peak() * volume.emission.vec() * self.radiance_scale,
            ..Default::default()
        }
    }

    fn profile(&self, body: &Body) -> FogProfile {
        let (volume, noise) = (body.volume, body.volume.noise.unwrap_or_default());
        let frequency = (noise.size * f64::from(FOG_NOISE_PERIOD)).recip();
        FogProfile {
            falloff_axes: if body.is_rounded() { Vec3::ONE } else { (body.size() / 2.0 / body.reach).as_vec3() },
            sharpness: volume.core.map_or(0.0, |core| (body.reach / core).powi(2).clamp(1e-8, 1e12) as f32),
            // Wrapped in f64, so that it stays exact after days of drift. It travels with a volume that moves.
            noise_origin: ((volume.center - noise.drift * self.time) * frequency).rem_euclid(DVec3::ONE).as_vec3(),
            noise_frequency: frequency as f32,
            noise_amount: volume.noise.map_or(0.0, |noise| noise.amount),
            octaves: noise.octaves as f32,
            erosion: noise.erosion,
            base: noise.base,
            ..Default::default()
        }
    }

    fn texture(&self, body: &Body) -> FogTexture {
        /// A step is this share of a voxel, or of the finest billow.
        const OF_VOXEL: f64 = 0.6;
        const OF_BILLOW: f64 = 0.45;
        /// Fog this thin within a step shows no finer structure.
        const LEAST_DEPTH: f64 = 0.15;
        /// Across the volume.
        const STEPS: [f64; 2] = [16.0, 768.0];
        let voxel = body.voxels.map(|grid| OF_VOXEL * (body.size() / grid.summary.size.as_dvec3()).min_element());
        let billow = body.volume.noise.map(|noise| OF_BILLOW * noise.size / f64::from(1 << (noise.octaves.min(5) - 1)));
        let finest = voxel.into_iter().chain(billow).fold(f64::MAX, f64::min);
        let visible = (LEAST_DEPTH / f64::from(body.extinction().max_element())).min(3.0 * finest);
        let step = finest.max(visible).clamp(2.0 * body.reach / STEPS[1], 2.0 * body.reach / STEPS[0]);

        let half_voxels = body.voxels.map_or(Vec3::ONE, |grid| grid.summary.size.as_vec3()) / 2.0;
        FogTexture {
            middle_voxel: body.voxels.map_or(Vec3::ZERO, |grid| grid.first_voxel.as_vec3()) + half_voxels - 0.5,
            first_entry: body.voxels.map_or(-1, |grid| grid.first_entry as i32),
            half_voxels,
            step: (step * self.coarseness) as f32,
            brick_counts: body.voxels.map(|grid| grid.brick_counts).unwrap_or_default(),
            ..Default::default()
        }
    }
}
