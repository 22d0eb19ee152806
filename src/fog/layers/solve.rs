//! What the passes that light a layer's tiles are given.

use super::surroundings::{Surroundings, cloud_height, surroundings};
use crate::constants::{FOG_LAYER_HEIGHT, FOG_LAYER_LINES, FOG_LAYER_SUN_FLOW};
use crate::fog::indirect::ordinates::{from_sky, ordinates};
use crate::fog::indirect::thickness::{spectral_radius, steps_to_settle};
use crate::fog::layout::{FogLayer, FogOrdinate};
use crate::fog::{CloudLayer, Frame};
use crate::gpu::program::shader_struct;
use crate::lights::PreparedLights;
use glam::{DVec3, Quat, Vec3};
use std::f32::consts::{FRAC_PI_4, PI};

const LINES: usize = FOG_LAYER_LINES as usize;
/// A thicker layer, in the transport approximation, would take too many bounces. It is solved as if this thick.
const THICKEST: f32 = 30.0;

shader_struct! {
    pub(crate) struct LayerSolve {
        layer: FogLayer,
        sunlight: Vec3, spectral_radius: f32,
        extinction: Vec3, first_level: u32,
        scattering: Vec3, _padding: u32,
        ordinates: [FogOrdinate; 2 * LINES + FOG_LAYER_SUN_FLOW as usize],
    }
}

/// For each of `layers`, which come highest first: its solve, and the bounces that it takes.
pub(super) fn solves(
    frame: &Frame,
    layers: &[(&CloudLayer, FogLayer)],
    floor: Option<f64>,
    lights: &PreparedLights,
) -> Vec<(LayerSolve, u32)> {
    let (sky, scale, block) = (lights.sky.as_ref(), lights.radiance_scale, &lights.packed.block);
    let mut all = from_sky(&lines(), |_| 0.5 / LINES as f32, sky, scale);
    let means = [0, LINES].map(|first| {
        all[first..first + LINES].iter().map(|line| line.sky * line.direction.y.abs() * 2.0 / LINES as f32).sum()
    });
    all.extend(ordinates(sky, scale));
    let described = Vec::from_iter(layers.iter().map(|(layer, _)| *layer));
    let outside = surroundings(frame, &described, floor, means, (block.sunlight, block.to_sun.y));

    let solve = |(&(own, layer), outside): (&(&CloudLayer, FogLayer), Surroundings)| {
        let scattering = layer.scattering * f32::from(frame.multiple_scattering);
        let forward = scattering * layer.anisotropy;
        let depth = (layer.extinction - forward).max_element() * cloud_height(own);
        let thinning = if frame.multiple_scattering { (THICKEST / depth).min(1.0) } else { 1.0 };
        let [extinction, scattering] = [layer.extinction, scattering].map(|whole| thinning * (whole - forward));
        let mut ordinates = std::array::from_fn(|number| {
            let side = usize::from(all[number].direction.y > 0.0);
            FogOrdinate { sky: all[number].sky * outside.sky[side] + outside.scattered[side], ..all[number] }
        });
        spread_forward_light(&mut ordinates[2 * LINES..], -block.to_sun, layer.anisotropy);

        // Its largest clouds settle last. They are nearly as tall as the layer, and join up as coverage grows.
        let width = own.chosen_size() * 1.5 / (1.001 - f64::from(own.coverage));
        let radius_of = |color: usize| {
            let albedo = scattering[color] / extinction[color].max(f32::MIN_POSITIVE);
            let size = DVec3::new(width, 0.85 * own.thickness(), width);
            spectral_radius(extinction[color].into(), albedo.into(), 0.0, size)
        };
        let radius = (0..3).map(radius_of).fold(1e-6, f64::max).min(0.998);
        let solve = LayerSolve {
            layer,
            sunlight: block.sunlight * outside.sun,
            spectral_radius: radius as f32,
            extinction,
            first_level: ((layer.floor / FOG_LAYER_HEIGHT * layer.light_levels as f32) as u32),
            scattering,
            _padding: 0,
            ordinates,
        };
        (solve, steps_to_settle(radius, 0.02).max(1))
    };
    layers.iter().zip(outside).map(solve).collect()
}

/// Down and then up. Two slopes, at Gauss's points for half the sphere, give a level face's flux exactly.
fn lines() -> Vec<Vec3> {
    let down = |number: usize| {
        let sine: f32 = [0.788_675_1, 0.211_324_87][number % 2];
        Quat::from_rotation_y(0.3 + FRAC_PI_4 * number as f32) * Vec3::new((1.0 - sine * sine).sqrt(), -sine, 0.0)
    };
    (0..LINES).map(down).chain((0..LINES).map(|number| -down(number))).collect()
}

/// Sets each ordinate's weight to its radiance for each unit of the beam that has only been scattered forward.
fn spread_forward_light(ordinates: &mut [FogOrdinate], beam: Vec3, g: f32) {
    let g = g.clamp(0.0, 0.6);
    let lobe = |own: &FogOrdinate| {
        f32::from(own.direction.y * beam.y > 0.0) * (1.0 + g * g - 2.0 * g * own.direction.dot(beam)).powf(-1.5)
    };
    let flux: f32 = ordinates.iter().map(|own| 4.0 * PI * own.weight * own.direction.y.abs() * lobe(own)).sum();
    ordinates.iter_mut().for_each(|own| own.weight = lobe(own) * beam.y.abs() / flux.max(f32::MIN_POSITIVE));
}
