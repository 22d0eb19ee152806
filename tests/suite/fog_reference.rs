//! Single scattering on the CPU, by small steps through the density itself. It shares no closed form with the GPU.

use glam::{DMat3, DVec3, Vec3, Vec3Swizzles};
use std::f64::consts::PI;
use tilemist::fog::{CloudField, CloudLayer, cloud_field_at, noise_at};
use tilemist::scene::{Noise, ObjectShape, Rgb, Scene, Volume, VolumeMode, VolumeShape, rotation};

/// Test scenes have no volume, and no box, farther from the eye than this.
const REACH: f64 = 30.0;
const VIEW_STEPS: u32 = 600;
const LIGHT_STEPS: u32 = 60;

/// The starts and lengths of even steps up to `near`, and beyond that of ones that grow, for height fog.
fn steps(count: u32, near: f64, end: f64) -> impl Iterator<Item = (f64, f64)> {
    let (step, growth) = (near.min(end) / f64::from(count), 8.0 / f64::from(count));
    let far = std::iter::successors(Some(near), move |start| Some(start * (1.0 + growth)))
        .take_while(move |start| *start < end);
    (0..count)
        .map(move |index| (f64::from(index) * step, step))
        .chain(far.map(move |start| (start, (start * growth).min(end - start))))
}

fn rgb(color: Rgb) -> DVec3 {
    color.vec().as_dvec3()
}

pub fn density(volume: &Volume, point: DVec3) -> f64 {
    let (half, reach) = (volume.half_size(), volume.reach());
    if point.distance_squared(volume.center) > reach * reach {
        return 0.0;
    }
    let local = rotation(volume.rotation).inverse() * (point - volume.center);
    let (unit, across) = (local / half, (local / half).with_y(0.0).length());
    let (inside, radius) = match volume.shape {
        VolumeShape::Sphere | VolumeShape::Ellipsoid => (unit.length() < 1.0, unit.length() * reach),
        VolumeShape::Box | VolumeShape::Grid => (unit.abs().max_element() < 1.0, local.length()),
        VolumeShape::Cylinder => (unit.y.abs() < 1.0 && across < 1.0, local.length()),
        VolumeShape::Cone => (unit.y > -1.0 && across < (1.0 - unit.y) / 2.0, local.length()),
    };
    let falloff = |radius: f64, core: f64| 1.0 / (1.0 + (radius / core).powi(2));
    let rim = volume.core.map(|_| (radius / reach).powi(2) as f32);
    let billows = volume
        .noise
        .filter(|_| inside)
        .map_or(1.0, |noise| billows(&noise, point + bend(&noise, point - volume.center), unit.y as f32, rim));
    f64::from(inside)
        * f64::from(billows)
        * volume.core.map_or(1.0, |core| (falloff(radius, core) - falloff(reach, core)) / (1.0 - falloff(reach, core)))
}

/// How far the noise is bent aside, so that it does not repeat in a wide volume.
fn bend(noise: &Noise, from_center: DVec3) -> DVec3 {
    let short = DMat3::from_cols_array(&[0.83, -0.41, 0.53, 0.29, 0.91, -0.61, -0.47, 0.67, 0.79]);
    let long = DMat3::from_cols_array(&[-0.13, 0.23, 0.31, 0.37, -0.19, 0.11, 0.29, 0.17, -0.21]);
    let (period, at) = (4.0 * noise.size, from_center / (4.0 * noise.size));
    let share = ((at.length() - 0.87) / (5.0 - 0.87)).clamp(0.0, 1.0);
    if share == 0.0 {
        return DVec3::ZERO;
    }
    let slow = (long * at + DVec3::new(1.0, 3.0, 5.0)).map(f64::sin);
    period * share * share * (3.0 - 2.0 * share) * (0.3 * (short * at + 1.3 * slow.yzx()).map(f64::sin) + 0.6 * slow)
}

/// How dense a layer is at time 0. `number` is its place in the scene.
pub fn layer_density(layer: &CloudLayer, number: usize, point: DVec3) -> f64 {
    let (thickness, size) = (layer.top - layer.base, layer.chosen_size());
    let at = DVec3::new(point.x / size, 0.75 * (point.y - layer.base) / thickness, point.z / size);
    if !(0.0..0.75).contains(&at.y) {
        return 0.0;
    }
    let CloudField { inward, field, billows } = cloud_field_at(layer, number, at);
    let stretched = at.with_y(at.y * (thickness / 0.75 / size).max(1.0)) * 1571.0 / 640.0;
    let in_noise = stretched.fract_gl().as_vec3() + Vec3::new(0.7 * billows, 0.6 * field, -0.6 * billows);
    let (small, height) = (noise_at(4.0 * in_noise) - 0.48, at.y as f32);
    let finest = noise_at(20.0 * in_noise.yzx() + 1.2 * small) - 0.48;
    let small = small.dot(Vec3::new(0.085, 0.05, 0.022)) + finest.dot(Vec3::new(0.022, 0.013, 0.007));
    let free_path = layer.chosen_extinction().vec().max_element().recip();
    let softness = (0.4 * free_path / size.min(thickness / 0.75) as f32).clamp(0.012, 0.3);

    let left_to_rise = (-inward.max(0.0) / 0.3).exp();
    let top = 0.64 * (1.0 - left_to_rise + inward.min(0.0) / 0.3);
    let dome = (top - height) / (0.64 / 0.3 * left_to_rise).hypot(1.0) + billows + small;
    let risen = ((height - 0.05) / 0.25).clamp(0.0, 1.0);
    let dome = dome.min(dome * (0.25 + 0.75 * risen * risen * (3.0 - 2.0 * risen)));
    let above_base = height - 0.04 + 0.15 * dome.clamp(0.0, 0.1) + 0.25 * small + 0.16 * billows;
    let excess = dome.min(above_base * softness / 0.012).min(0.73 - height + 0.5 * small - 0.5 * softness);
    (excess / softness + 0.5).clamp(0.0, 1.0).into()
}

/// The noise's definition, with no blur. `height` is in the unit shape.
fn billows(noise: &Noise, point: DVec3, height: f32, rim: Option<f32>) -> f32 {
    let octaves = |first: f32, weights: [f32; 3]| {
        Vec3::select(
            (first + Vec3::new(0.0, 1.0, 2.0)).cmple(Vec3::splat(noise.octaves as f32)),
            weights.into(),
            Vec3::ZERO,
        )
    };
    let at = (point / noise.size).as_vec3();
    let coarse = noise_at(at) - 0.48;
    let fine = noise_at(8.0 * at.yzx() + 1.4 * coarse) - 0.48;
    let wisps = noise_at(Vec3::new(4.0, 7.0, 4.0) * at.zyx() + 2.0 * coarse) - 0.48;
    let first = if noise.octaves > 3 { [0.4, 0.28, 0.19] } else { [0.6, 0.27, 0.13] };
    let exposure = noise.erosion * (0.6 - 0.5 * height - 2.0 * coarse.x).clamp(0.0, 1.0);
    let mut excess = 0.48 + coarse.dot(octaves(1.0, first)) + fine.dot(octaves(4.0, [0.115, 0.06, 0.03]))
        - rim.map_or(0.4, |rim| 0.24 + 0.5 * rim)
        - exposure * (0.04 + wisps.dot(Vec3::new(0.2, 0.2, 0.15)));
    if noise.base > 0.0 {
        excess = excess.min(0.05 + 0.25 * excess - (2.0 * noise.base - 1.0 - height));
    }
    let softness = 0.1 * (-0.6 * noise.octaves.saturating_sub(3) as f32).exp2() + 0.15 * exposure;
    let edge = ((excess - 0.05) / softness + 0.3).clamp(0.0, 1.0);
    1.0 + noise.amount * (2.0 * (edge * edge * (3.0 - 2.0 * edge)).powi(2) - 1.0)
}

struct Medium {
    extinction: DVec3,
    albedo: DVec3,
    emission: DVec3,
    g: f64,
}

pub struct Reference<'a>(pub &'a Scene);

impl Reference<'_> {
    /// Nothing that can be seen is farther than this.
    fn end(&self, near: f64) -> f64 {
        if self.0.fog.height.is_some() { 3000.0 } else { near }
    }

    fn media(&self, point: DVec3, for_the_eye: bool) -> impl Iterator<Item = Medium> {
        let fog = &self.0.fog;
        let left: f64 = fog
            .volumes
            .iter()
            .filter(|volume| volume.mode == VolumeMode::Carve)
            .map(|volume| 1.0 - density(volume, point))
            .product();
        let medium = move |density: f64, extinction, albedo, emission, g: f32| Medium {
            extinction: left * density * rgb(extinction),
            albedo: rgb(albedo),
            emission: left * density * rgb(emission),
            g: g.into(),
        };
        let height = fog.height.map(|h| {
            medium(((h.base - point.y) / h.scale_height).exp(), h.extinction, h.albedo, h.emission, h.anisotropy)
        });
        let volumes = fog.volumes.iter().filter(move |volume| volume.mode == VolumeMode::Add || !for_the_eye);
        volumes
            .map(move |v| {
                medium(density(v, point), v.extinction.unwrap_or_default(), v.albedo, v.emission, v.anisotropy)
            })
            .chain(height)
    }

    /// The distance to the first surface, its normal and its colour. Boxes must be upright.
    pub fn hit(&self, origin: DVec3, direction: DVec3) -> Option<(f64, DVec3, DVec3)> {
        let hits = self.0.objects.iter().filter_map(|object| {
            let color = rgb(self.0.materials[object.material.as_ref()?].color);
            if object.shape == ObjectShape::Ground {
                return (direction.y < 0.0).then(|| (-origin.y / direction.y, DVec3::Y, color));
            }
            let (middle, half) = ((object.center? - origin) / direction, (object.size? / 2.0 / direction).abs());
            let (enter, axis) = ((middle - half).max_element(), (middle - half).max_position());
            (enter > 0.0 && enter < (middle + half).min_element())
                .then(|| (enter, -DVec3::AXES[axis] * direction.signum(), color))
        });
        hits.min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// The normal of the surface that the eye sees along a ray, and which lights nothing hides from it.
    pub fn face(&self, direction: DVec3) -> Option<(DVec3, Vec<bool>)> {
        let (distance, normal, _) = self.hit(self.0.camera.position, direction)?;
        let point = self.0.camera.position + direction * distance + 1e-6 * normal;
        let sources =
            self.0.lights.iter().map(|lamp| lamp.position - point).chain(self.0.sun.map(|sun| -1e3 * sun.direction));
        Some((normal, sources.map(|toward| self.hit(point, toward).is_none_or(|hit| hit.0 > 1.0)).collect()))
    }

    /// The direction and the distance to each light that no surface hides, and what would arrive from it in clear air.
    pub fn unblocked(&self, point: DVec3, to_sun: f64) -> impl Iterator<Item = (DVec3, f64, DVec3)> {
        let sun = self.0.sun.map(|sun| (-sun.direction.normalize(), to_sun, rgb(sun.irradiance)));
        let lamps = self.0.lights.iter().map(move |lamp| {
            let (toward, distance) = (lamp.position - point).normalize_and_length();
            let cone = lamp.cone().zip(lamp.direction).map_or(1.0, |((inner, outer), axis)| {
                let [inner, outer] = [inner, outer].map(|angle| f64::from(angle).to_radians().cos());
                ((-toward.dot(axis.normalize()) - outer) / (inner - outer)).clamp(0.0, 1.0).powi(2)
            });
            let window = lamp.range.map_or(1.0, |range| (1.0 - (distance / f64::from(range)).powi(4)).max(0.0));
            (toward, distance, rgb(lamp.intensity) * cone * window / distance.max(lamp.radius.into()).powi(2))
        });
        sun.into_iter().chain(lamps).filter(move |(toward, distance, light)| {
            *light != DVec3::ZERO && self.hit(point, *toward).is_none_or(|hit| hit.0 > *distance)
        })
    }

    /// The direction to each light, and what arrives from it.
    fn incoming(&self, point: DVec3, jitter: f64) -> Vec<(DVec3, DVec3)> {
        let dimmed = |(toward, distance, light): (DVec3, f64, DVec3)| {
            let depth = |(start, step): (f64, f64)| {
                step * self
                    .media(point + toward * (start + step * jitter), false)
                    .map(|medium| medium.extinction)
                    .sum::<DVec3>()
            };
            (toward, light * (-steps(LIGHT_STEPS, REACH / 2.0, distance).map(depth).sum::<DVec3>()).exp())
        };
        self.unblocked(point, self.end(REACH / 2.0)).map(dimmed).collect()
    }

    pub fn radiance(&self, direction: DVec3) -> Vec3 {
        let (eye, ambient, hit) =
            (self.0.camera.position, rgb(self.0.sky.ambient), self.hit(self.0.camera.position, direction));
        let (mut light, mut clear) = (DVec3::ZERO, DVec3::ONE);
        let end = hit.map_or(f64::MAX, |hit| hit.0).min(self.end(REACH));
        for ((start, step), index) in steps(VIEW_STEPS, REACH, end).zip((0..).map(f64::from)) {
            let point = eye + direction * (start + step / 2.0);
            let media: Vec<_> =
                self.media(point, true).filter(|medium| medium.extinction + medium.emission != DVec3::ZERO).collect();
            let incoming = if media.is_empty() { Vec::new() } else { self.incoming(point, (index * 0.618).fract()) };
            let half_way = (-0.5 * step * media.iter().map(|medium| medium.extinction).sum::<DVec3>()).exp();
            for Medium { extinction, albedo, emission, g } in media {
                let phase = |cosine: f64| (1.0 - g * g) / (4.0 * PI * (1.0 + g * g - 2.0 * g * cosine).powf(1.5));
                let direct: DVec3 = incoming.iter().map(|(toward, light)| light * phase(toward.dot(direction))).sum();
                light += clear * half_way * step * (extinction * albedo * (direct + ambient) + emission);
            }
            clear *= half_way * half_way;
        }
        let behind = hit.map_or(rgb(self.0.sky.color), |(distance, normal, color)| {
            let samples = (0..8).flat_map(|part| {
                self.incoming(eye + direction * distance + 1e-6 * normal, (f64::from(part) + 0.5) / 8.0)
            });
            color
                * (ambient
                    + samples.map(|(toward, light)| light * toward.dot(normal).max(0.0) / (8.0 * PI)).sum::<DVec3>())
        });
        (light + clear * behind).as_vec3()
    }
}
