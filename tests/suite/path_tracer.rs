//! A small path tracer, for what the fog's stages approximate: every bounce, the sky as a light, noise, voxels and layers.
//!
//! It follows one colour at a time. As in the renderer, light that has left a surface goes only to the camera.
//! Boxes must be upright, the sky a plain colour, and volumes of the mode that adds.

use crate::fog_reference::{Reference, density, layer_density};
use glam::{DVec3, IVec3, Vec3};
use std::f64::consts::{PI, TAU};
use tilemist::fog::CloudLayer;
use tilemist::random::Random;
use tilemist::scene::{Rgb, Scene, Volume, VolumeShape, rotation};
use tilemist::voxels::{Block, Voxels};

/// One volume: a sphere round it, the most density in that, and its voxels if it has any.
struct Cloud<'a> {
    volume: &'a Volume,
    center: DVec3,
    reach: f64,
    peak: f64,
    voxels: Option<(Voxels, glam::DAffine3)>,
}

pub struct Tracer<'a> {
    scene: &'a Scene,
    clouds: Vec<Cloud<'a>>,
}

/// What a path met: how far along, and that medium's albedo, anisotropy, and emission over extinction.
type Collision = (f64, f64, f64, f64);

struct Path {
    color: usize,
    random: Random,
}

impl Path {
    fn of(&self, color: Rgb) -> f64 {
        color.0[self.color].into()
    }

    fn chance(&mut self) -> f64 {
        f64::from(self.random.unit()).clamp(1e-8, 1.0 - 1e-8)
    }

    /// A direction whose cosine with `axis` is given.
    fn round(&mut self, axis: DVec3, cosine: f64) -> DVec3 {
        let ((across, up), (sine, turn_cosine)) = (axis.any_orthonormal_pair(), (TAU * self.chance()).sin_cos());
        (axis * cosine + (across * turn_cosine + up * sine) * (1.0 - cosine * cosine).max(0.0).sqrt()).normalize()
    }

    fn scattered(&mut self, direction: DVec3, g: f64) -> DVec3 {
        let even = 2.0 * self.chance() - 1.0;
        let cosine =
            if g.abs() < 1e-3 { even } else { (1.0 + g * g - ((1.0 - g * g) / (1.0 + g * even)).powi(2)) / (2.0 * g) };
        self.round(direction, cosine)
    }
}

impl<'a> Cloud<'a> {
    fn new(volume: &'a Volume) -> Self {
        let peak = if volume.noise.is_some() { 2.0 } else { 1.0 };
        let Some(file) = volume.file.as_ref().filter(|_| volume.shape == VolumeShape::Grid) else {
            return Self { volume, center: volume.center, reach: volume.reach(), peak, voxels: None };
        };
        let voxels = tilemist::files::read_vdb(file, volume.grid.as_deref()).unwrap();
        let scale = DVec3::splat(volume.scale.unwrap_or(1.0));
        let to_world = glam::DAffine3::from_scale_rotation_translation(scale, rotation(volume.rotation), volume.center)
            * voxels.placement;
        let corners = voxels.blocks.keys().flat_map(|key| [8 * key - 1, 8 * key + 8]).map(|voxel| voxel.as_dvec3());
        let bounds = tilemist::bounds::Bounds::of(corners).transformed(&to_world);
        let peak =
            voxels.blocks.values().flat_map(|block| Block::places().map(|place| block.at(place))).fold(0.0, f32::max);
        Self {
            volume,
            center: bounds.center(),
            reach: bounds.half_size().length(),
            peak: peak.into(),
            voxels: Some((voxels, to_world.inverse())),
        }
    }

    fn density(&self, point: DVec3) -> f64 {
        let Some((voxels, to_index)) = &self.voxels else { return density(self.volume, point) };
        let at = to_index.transform_point3(point);
        let corners = (0..8).map(|corner| at.floor().as_ivec3() + (IVec3::new(corner, corner >> 1, corner >> 2) & 1));
        corners.map(|voxel| (1.0 - (at - voxel.as_dvec3()).abs()).element_product() * f64::from(voxels.at(voxel))).sum()
    }

    /// By delta tracking.
    fn collision(&self, path: &mut Path, origin: DVec3, direction: DVec3, end: f64) -> Option<Collision> {
        let (closest, extinction) = ((self.center - origin).dot(direction), path.of(self.volume.extinction?));
        let half_chord =
            (self.reach.powi(2) - (self.center - origin).cross(direction).length_squared()).max(0.0).sqrt();
        let mut along = (closest - half_chord).max(0.0);
        loop {
            along -= path.chance().ln() / (self.peak * extinction);
            if along >= end.min(closest + half_chord) {
                return None;
            } else if path.chance() * self.peak < self.density(origin + along * direction) {
                let Volume { albedo, anisotropy, emission, .. } = *self.volume;
                return Some((along, path.of(albedo), anisotropy.into(), path.of(emission) / extinction));
            }
        }
    }
}

/// By delta tracking.
fn collision_in_layer(
    path: &mut Path,
    (number, layer): (usize, &CloudLayer),
    origin: DVec3,
    direction: DVec3,
    end: f64,
) -> Option<Collision> {
    let [to_base, to_top] = [layer.base, layer.top].map(|height| (height - origin.y) / direction.y);
    let (mut along, end) = (to_base.min(to_top).max(0.0), to_base.max(to_top).min(end).min(1e7));
    loop {
        along -= path.chance().ln() / path.of(layer.chosen_extinction());
        if along >= end {
            return None;
        } else if path.chance() < layer_density(layer, number, origin + along * direction) {
            return Some((along, path.of(layer.albedo), layer.anisotropy.into(), 0.0));
        }
    }
}

impl<'a> Tracer<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        Self { scene, clouds: scene.fog.volumes.iter().map(Cloud::new).collect() }
    }

    /// The mean of so many paths for each colour.
    pub fn radiance(&self, direction: DVec3, paths: u32, seed: u64) -> Vec3 {
        let of_color = |color| {
            let mut path = Path { color, random: Random::new(seed, 0) };
            ((0..paths).map(|_| self.trace(&mut path, direction)).sum::<f64>() / f64::from(paths)) as f32
        };
        [0, 1, 2].map(of_color).into()
    }

    /// The nearest among all the media, each of which is tracked alone.
    fn collision(&self, path: &mut Path, origin: DVec3, direction: DVec3, end: f64) -> Option<Collision> {
        let mut nearest = self.scene.fog.height.and_then(|fog| {
            let (extinction, rate) = (path.of(fog.extinction), direction.y / fog.scale_height);
            let level = -path.chance().ln() / (extinction * ((fog.base - origin.y) / fog.scale_height).exp());
            let along = if rate == 0.0 { level } else { -(-rate * level).ln_1p() / rate };
            (along < end)
                .then(|| (along, path.of(fog.albedo), fog.anisotropy.into(), path.of(fog.emission) / extinction))
        });
        for cloud in &self.clouds {
            nearest = cloud.collision(path, origin, direction, nearest.map_or(end, |nearest| nearest.0)).or(nearest);
        }
        for layer in self.scene.fog.layers.iter().enumerate() {
            let end = nearest.map_or(end, |nearest| nearest.0);
            nearest = collision_in_layer(path, layer, origin, direction, end).or(nearest);
        }
        nearest
    }

    /// The sun's and the lamps' light at a point, weighted by the direction that each is in.
    fn direct(&self, path: &mut Path, point: DVec3, weight: impl Fn(DVec3) -> f64) -> f64 {
        let mut sum = 0.0;
        for (toward, distance, light) in Reference(self.scene).unblocked(point, f64::MAX) {
            sum +=
                f64::from(self.collision(path, point, toward, distance).is_none()) * light[path.color] * weight(toward);
        }
        sum
    }

    fn trace(&self, path: &mut Path, mut direction: DVec3) -> f64 {
        let (Scene { sky, fog, camera, .. }, mut light, mut throughput) = (self.scene, 0.0, 1.0);
        let mut point = camera.position;
        for bounce in 0.. {
            let hit = Reference(self.scene).hit(point, direction);
            match (self.collision(path, point, direction, hit.map_or(f64::MAX, |hit| hit.0)), hit) {
                (Some((along, albedo, g, emitted)), _) if bounce == 0 || fog.multiple_scattering => {
                    point += along * direction;
                    let phase = |toward: DVec3| {
                        (1.0 - g * g) / (4.0 * PI * (1.0 + g * g - 2.0 * g * toward.dot(direction)).powf(1.5))
                    };
                    light += throughput * (emitted + albedo * self.direct(path, point, phase));
                    throughput *= albedo;
                    direction = path.scattered(direction, g);
                }
                (None, Some((along, normal, color))) if bounce == 0 => {
                    point += along * direction + 1e-6 * normal;
                    throughput = color[path.color];
                    light += throughput * self.direct(path, point, |toward| toward.dot(normal).max(0.0) / PI);
                    let cosine = path.chance().sqrt();
                    direction = path.round(normal, cosine);
                }
                (None, None) if bounce == 0 || sky.lights => return light + throughput * path.of(sky.color),
                _ => break,
            }
            light += f64::from(bounce == 0) * throughput * path.of(sky.ambient);
            // Russian roulette.
            if throughput < 0.1 {
                throughput = if path.chance() < 0.5 { break } else { 2.0 * throughput };
            }
        }
        light
    }
}
