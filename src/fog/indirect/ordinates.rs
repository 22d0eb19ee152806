//! The directions that light is swept along.

use crate::constants::FOG_FEW_ORDINATES;
use crate::fog::layout::FogOrdinate;
use crate::lights::SkyLight;
use glam::{Quat, Vec3};
use std::f32::consts::TAU;

/// The corners of an icosahedron and of its dual, with the weights that sum any polynomial up to the ninth degree
/// exactly. None is level, so each is wholly of the sky or of the ground.
pub(crate) fn ordinates(sky: Option<&SkyLight>, radiance_scale: f32) -> Vec<FogOrdinate> {
    /// Keeps every direction off the planes of the cells and of most walls.
    const YAW: f32 = 0.157;
    let ring = |height: f32, phase: f32| {
        let first = Vec3::new((1.0 - height * height).sqrt(), height, 0.0);
        (0..5).map(move |index| Quat::from_rotation_y(YAW + TAU * (index as f32 + phase) / 5.0) * first)
    };
    let upper = [Vec3::Y]
        .into_iter()
        .chain(ring(0.447_213_6, 0.0))
        .chain(ring(0.794_654_5, 0.5))
        .chain(ring(0.187_592_47, 0.5));
    let directions = Vec::from_iter(upper.flat_map(|direction| [direction, -direction]));
    from_sky(
        &directions,
        |index| if index < FOG_FEW_ORDINATES as usize { 25.0 } else { 27.0 } / 840.0,
        sky,
        radiance_scale,
    )
}

/// Ordinates with the sky's light that travels along each.
pub(crate) fn from_sky(
    directions: &[Vec3],
    weight: impl Fn(usize) -> f32,
    sky: Option<&SkyLight>,
    radiance_scale: f32,
) -> Vec<FogOrdinate> {
    let means = sky.map(|sky| sky.means_round(&Vec::from_iter(directions.iter().map(|direction| -*direction))));
    let ordinate = |(index, &direction): (usize, &Vec3)| FogOrdinate {
        direction,
        weight: weight(index),
        sky: means.as_ref().map_or(Vec3::ZERO, |means| means[index] * radiance_scale),
        ..Default::default()
    };
    directions.iter().enumerate().map(ordinate).collect()
}
