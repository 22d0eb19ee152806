//! Single scattering on the CPU, by small steps through the density itself. It shares no closed form with the GPU.

use glam::{DVec3, Vec3};
use std::f64::consts::PI;
use tilemist::scene::{ObjectShape, Rgb, Scene, Volume, VolumeMode, VolumeShape, rotation};

/// Test scenes have no fog, and nothing solid, farther from the eye than this.
const REACH: f64 = 30.0;
const VIEW_STEPS: u32 = 600;
const LIGHT_STEPS: u32 = 60;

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
        VolumeShape::Box => (unit.abs().max_element() < 1.0, local.length()),
        VolumeShape::Cylinder => (unit.y.abs() < 1.0 && across < 1.0, local.length()),
        VolumeShape::Cone => (unit.y > -1.0 && across < (1.0 - unit.y) / 2.0, local.length()),
    };
    let falloff = |radius: f64, core: f64| 1.0 / (1.0 + (radius / core).powi(2));
    f64::from(inside)
        * volume.core.map_or(1.0, |core| (falloff(radius, core) - falloff(reach, core)) / (1.0 - falloff(reach, core)))
}

struct Medium {
    extinction: DVec3,
    albedo: DVec3,
    emission: DVec3,
    g: f64,
}

pub struct Reference<'a>(pub &'a Scene);

impl Reference<'_> {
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

    /// The direction to each light, and what arrives from it.
    fn incoming(&self, point: DVec3, jitter: f64) -> Vec<(DVec3, DVec3)> {
        let sun = self.0.sun.map(|sun| (-sun.direction.normalize(), REACH / 2.0, rgb(sun.irradiance)));
        let lamps = self.0.lights.iter().map(|lamp| {
            let (toward, distance) = (lamp.position - point).normalize_and_length();
            let cone = lamp.cone().zip(lamp.direction).map_or(1.0, |((inner, outer), axis)| {
                let [inner, outer] = [inner, outer].map(|angle| f64::from(angle).to_radians().cos());
                ((-toward.dot(axis.normalize()) - outer) / (inner - outer)).clamp(0.0, 1.0).powi(2)
            });
            (toward, distance, rgb(lamp.intensity) * cone / distance.max(lamp.radius.into()).powi(2))
        });
        let unblocked = sun
            .into_iter()
            .chain(lamps)
            .filter(|(toward, distance, _)| self.hit(point, *toward).is_none_or(|hit| hit.0 > *distance));
        let dimmed = |(toward, distance, light): (DVec3, f64, DVec3)| {
            let step = distance / f64::from(LIGHT_STEPS);
            let along = (0..LIGHT_STEPS)
                .flat_map(|index| self.media(point + toward * step * (f64::from(index) + jitter), false));
            (toward, light * (-step * along.map(|medium| medium.extinction).sum::<DVec3>()).exp())
        };
        unblocked.map(dimmed).collect()
    }

    pub fn radiance(&self, direction: DVec3) -> Vec3 {
        let (eye, ambient, hit) =
            (self.0.camera.position, rgb(self.0.sky.ambient), self.hit(self.0.camera.position, direction));
        let step = hit.map_or(REACH, |hit| hit.0.min(REACH)) / f64::from(VIEW_STEPS);
        let (mut light, mut clear) = (DVec3::ZERO, DVec3::ONE);
        for index in (0..VIEW_STEPS).map(f64::from) {
            let point = eye + direction * step * (index + 0.5);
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
