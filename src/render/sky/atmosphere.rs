//! An Earth-like atmosphere: air, dust and ozone in shells round a planet, lit by a sun whose irradiance is 1 when
//! it is overhead.
//!
//! Light that scatters once is marched. All further bounces are taken to have no direction, and each to be the same
//! share of the last, so that they sum as a geometric series. Lengths are in kilometres.

use super::table::Table;
use crate::constants::LIGHTS_HORIZON_STEPS;
use crate::lights::Air;
use glam::{Quat, UVec2, Vec2, Vec3};
use std::f32::consts::{FRAC_PI_2, PI};
use std::sync::LazyLock;

const GROUND: f32 = 6360.0;
const THICKNESS: f32 = 80.0;
const GROUND_ALBEDO: f32 = 0.3;
/// Scattering at sea level, and the height over which it falls by a factor of e.
const AIR: (Vec3, f32) = (Vec3::new(0.0058, 0.0138, 0.029), 8.0);
const DUST: (Vec3, f32) = (Vec3::splat(0.012), 1.2);
const DUST_ANISOTROPY: f32 = 0.78;
/// Absorption in the middle of its layer, and that layer's height and half width. Ozone takes the yellow from a low
/// sun's light, without which the sky would be green.
const OZONE: (Vec3, f32, f32) = (Vec3::new(0.0018, 0.003, 0.0), 25.0, 15.0);
const EYE: Vec3 = Vec3::new(0.0, GROUND + 0.1, 0.0);

/// By how high the sun is and how high the place, as `table_place` has them.
static TO_SUN: LazyLock<Table> =
    LazyLock::new(|| Table::new(UVec2::new(128, 24), |place| beam(point_at(place), sun_at(place))));
static BOUNCES: LazyLock<Table> =
    LazyLock::new(|| Table::new(UVec2::new(32, 8), |place| bounces(point_at(place), sun_at(place))));

/// The sun's light at the ground. `height` is the sine of its elevation.
pub(super) fn transmittance(height: f32) -> Vec3 {
    TO_SUN.at(table_place(EYE, Vec3::Y * height)) / daylight()
}

/// Returns the share of an overhead sun that reaches the ground. As a camera does, we take that for white.
fn daylight() -> Vec3 {
    TO_SUN.at(table_place(EYE, Vec3::Y))
}

/// The upper half of the sky, on one side of the sun. `place_in_view` is its layout.
pub(super) fn view(sun_height: f32) -> Table {
    let to_sun = Vec3::new((1.0 - sun_height * sun_height).max(0.0).sqrt(), sun_height, 0.0);
    Table::new(UVec2::splat(64), |place| {
        let (bearing, elevation) = (PI * place.x * place.x, FRAC_PI_2 * place.y * place.y);
        let direction = (Vec3::new(bearing.cos(), 0.0, bearing.sin()) * elevation.cos()).with_y(elevation.sin());
        let (cosine, g) = (direction.dot(to_sun), DUST_ANISOTROPY);
        let air_phase = 3.0 / (16.0 * PI) * (1.0 + cosine * cosine);
        let dust_phase = (1.0 - g * g) / (4.0 * PI * (1.0 + g * g - 2.0 * g * cosine).powf(1.5));
        let source = |point, air: Vec3, dust: Vec3| {
            let place = table_place(point, to_sun);
            (air * air_phase + dust * dust_phase) * TO_SUN.at(place) + (air + dust) * BOUNCES.at(place)
        };
        march(EYE, direction, 24, source).0 / daylight()
    })
}

/// The air between the eye and what is far off. `sky` gives the radiance in a direction.
pub(super) fn air(to_sun: Vec3, sky: impl Fn(Vec3) -> Vec3) -> Air {
    let under_sun = to_sun.with_y(0.0).normalize_or(Vec3::X);
    let bearing = |step: usize| PI * (step as f32 / (LIGHTS_HORIZON_STEPS - 1) as f32).powi(2);
    Air {
        horizon: std::array::from_fn(|step| sky(Quat::from_rotation_y(bearing(step)) * under_sun)),
        extinction: AIR.0.extend(DUST.0.x) / 1000.0,
        scale_heights: Vec2::new(AIR.1, DUST.1) * 1000.0,
    }
}

/// It is finest near the sun's bearing and near the horizon, which also stands for all that is below. sky.glsl has
/// the same.
pub(super) fn place_in_view(direction: Vec3, to_sun: Vec3) -> Vec2 {
    let [own, suns] = [direction, to_sun].map(|direction| direction.with_y(0.0).normalize_or(Vec3::X));
    Vec2::new(own.dot(suns).clamp(-1.0, 1.0).acos() / PI, direction.y.clamp(0.0, 1.0).asin() / FRAC_PI_2).map(f32::sqrt)
}

/// Both are finest near the horizon and the ground.
fn table_place(point: Vec3, to_sun: Vec3) -> Vec2 {
    let (up, radius) = point.normalize_and_length();
    let height = up.dot(to_sun);
    Vec2::new(0.5 + 0.5 * height.abs().sqrt().copysign(height), ((radius - GROUND).max(0.0) / THICKNESS).sqrt())
}

fn point_at(place: Vec2) -> Vec3 {
    Vec3::Y * (GROUND + 0.01 + place.y * place.y * (THICKNESS - 0.02))
}

fn sun_at(place: Vec2) -> Vec3 {
    let height = (2.0 * place.x - 1.0) * (2.0 * place.x - 1.0).abs();
    Vec3::new((1.0 - height * height).max(0.0).sqrt(), height, 0.0)
}

fn distance_to_ground(point: Vec3, direction: Vec3) -> Option<f32> {
    let (closest, miss) = (-point.dot(direction), point.cross(direction).length());
    (closest > 0.0 && miss < GROUND).then(|| closest - ((GROUND - miss) * (GROUND + miss)).sqrt())
}

/// The light gathered along a ray, and its transmittance. `source` gets a point, and the air's and the dust's
/// scattering.
fn march(start: Vec3, direction: Vec3, steps: u32, source: impl Fn(Vec3, Vec3, Vec3) -> Vec3) -> (Vec3, Vec3) {
    let (top, miss) = (GROUND + THICKNESS, start.cross(direction).length());
    let length =
        distance_to_ground(start, direction).unwrap_or(((top - miss) * (top + miss)).sqrt() - start.dot(direction));
    let (mut light, mut clear) = (Vec3::ZERO, Vec3::ONE);
    for step in 0..steps {
        // Steps lengthen, as the air thins.
        let [near, far] = [step, step + 1].map(|end| length * (end as f32 / steps as f32).powi(2));
        let point = start + direction * near.midpoint(far);
        let height = point.length() - GROUND;
        let [air, dust] = [AIR, DUST].map(|(scattering, scale_height)| scattering * (-height / scale_height).exp());
        let extinction = air + dust + OZONE.0 * (1.0 - (height - OZONE.1).abs() / OZONE.2).max(0.0);
        let depth = (extinction * (far - near)).max(Vec3::splat(1e-9));
        light += clear * source(point, air, dust) * (far - near) * -(-depth).map(f32::exp_m1) / depth;
        clear *= (-depth).exp();
    }
    (light, clear)
}

fn beam(point: Vec3, to_sun: Vec3) -> Vec3 {
    if distance_to_ground(point, to_sun).is_some() {
        Vec3::ZERO
    } else {
        march(point, to_sun, 40, |_, _, _| Vec3::ZERO).1
    }
}

/// The mean radiance at a point of all light that has scattered at least once.
fn bounces(point: Vec3, to_sun: Vec3) -> Vec3 {
    const DIRECTIONS: u32 = 64;
    let (mut once, mut again) = (Vec3::ZERO, Vec3::ZERO);
    for direction in crate::lights::shadows::spiral(DIRECTIONS, -1.0) {
        let sunlit = |point| TO_SUN.at(table_place(point, to_sun));
        let (light, clear) = march(point, direction, 16, |point, air, dust| (air + dust) * sunlit(point) / (4.0 * PI));
        let ground = distance_to_ground(point, direction).map(|distance| point + distance * direction);
        let from_ground = ground.map(|at| sunlit(at) * at.normalize().dot(to_sun).max(0.0) * GROUND_ALBEDO / PI);
        once += (light + clear * from_ground.unwrap_or_default()) / DIRECTIONS as f32;
        again += march(point, direction, 16, |_, air, dust| air + dust).0 / DIRECTIONS as f32;
    }
    once / (1.0 - again)
}
