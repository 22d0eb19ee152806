//! The light that reaches each layer from outside it. The other layers and the height fog are taken as even slabs, each
//! with the two-stream approximation's reflectance and transmittance.

use crate::fog::{CloudLayer, Frame};
use glam::Vec3;
use std::f32::consts::PI;

/// The mean share of a layer's thickness that its clouds fill, where there are any: if they are few, and in a deck.
const FILLED: [f32; 2] = [0.35, 0.75];

/// What reaches one layer. The arrays are for its top and its base.
pub(super) struct Surroundings {
    /// The share of the sun's beam, and of the sky's light, that nothing has met.
    pub sun: Vec3,
    pub sky: [Vec3; 2],
    /// The radiance of all the rest.
    pub scattered: [Vec3; 2],
}

/// Shares of the light that falls on a slab.
#[derive(Clone, Copy)]
struct Slab {
    reflected: Vec3,
    transmitted: Vec3,
    /// What meets nothing, of diffuse light and of the sun's beam.
    clear: Vec3,
    clear_to_sun: Vec3,
}

impl Slab {
    /// `covers` are the shares of diffuse light and of the beam that meet it at all.
    fn new(depth: Vec3, albedo: Vec3, g: f32, sun_height: f32, covers: [f32; 2]) -> Self {
        let depth = depth.min(Vec3::splat(1e3));
        let loss = (7.0 - albedo * (4.0 + 3.0 * g)) / 4.0;
        let gain = ((albedo * (4.0 - 3.0 * g) - 1.0) / 4.0).max(Vec3::ZERO);
        let rate = (loss * loss - gain * gain).max(Vec3::splat(1e-10)).map(f32::sqrt);
        let (tanh, cosh) = ((rate * depth).map(f32::tanh), (rate * depth).map(f32::cosh));
        let (reflected, transmitted) = (gain * tanh / (rate + loss * tanh), rate / cosh / (rate + loss * tanh));
        Self {
            reflected: covers[0] * reflected,
            transmitted: Vec3::ONE.lerp(transmitted, covers[0]),
            clear: Vec3::ONE.lerp((-1.75 * depth).exp().min(transmitted), covers[0]),
            clear_to_sun: Vec3::ONE.lerp((-depth / sun_height.max(1e-3)).exp(), covers[1]),
        }
    }

    fn of_layer(layer: &CloudLayer, albedo: Vec3, sun_height: f32) -> Self {
        let height = cloud_height(layer);
        // A slanting ray meets the clouds' sides too.
        let cover = |sine: f32| {
            let run = height / layer.chosen_size() as f32 * (1.0 - sine * sine).max(0.0).sqrt() / sine.max(1e-3);
            1.0 - (1.0 - layer.coverage).powf(1.0 + 2.0 * run)
        };
        let depth = layer.chosen_extinction().vec() * height;
        Self::new(depth, albedo, layer.anisotropy, sun_height, [0.55, sun_height].map(cover))
    }
}

/// The mean height of a layer's clouds.
pub(super) fn cloud_height(layer: &CloudLayer) -> f32 {
    layer.thickness() as f32 * (FILLED[0] + (FILLED[1] - FILLED[0]) * layer.coverage.powi(3))
}

/// `layers` come highest first. `sky` has the mean radiance from above and from below, and `beam` the sun's irradiance
/// with the sine of its height.
pub(super) fn surroundings(
    frame: &Frame,
    layers: &[&CloudLayer],
    floor: Option<f64>,
    sky: [Vec3; 2],
    (sunlight, sun_height): (Vec3, f32),
) -> Vec<Surroundings> {
    let scatters = f32::from(frame.multiple_scattering);
    let haze = |top: f64, bottom: f64| {
        let Some(fog) = frame.height else { return Slab::new(Vec3::ZERO, Vec3::ZERO, 0.0, 1.0, [0.0; 2]) };
        let above = |height: f64| fog.scale_height * ((fog.base - height) / fog.scale_height).min(40.0).exp();
        let depth = fog.extinction.vec() * (above(bottom) - above(top)).max(0.0) as f32;
        Slab::new(depth, scatters * fog.albedo.vec(), fog.anisotropy, sun_height, [1.0; 2])
    };
    let (mut slabs, mut top) = (Vec::new(), f64::MAX);
    for layer in layers {
        let middle = layer.base.midpoint(layer.top).max(floor.unwrap_or(f64::MIN));
        slabs.extend([haze(top, middle), Slab::of_layer(layer, scatters * layer.albedo.vec(), sun_height)]);
        top = middle;
    }
    slabs.push(haze(top, floor.unwrap_or(f64::MIN)));

    let through = |slabs: &[Slab], share: fn(&Slab) -> Vec3| slabs.iter().map(share).product::<Vec3>();
    let sky = [sky[0], if floor.is_some() { Vec3::ZERO } else { sky[1] }];
    // The radiance that goes down and up at the top of each slab, and under the last.
    let mut flows = vec![sky; slabs.len() + 1];
    for (number, slab) in (0..200).flat_map(|_| slabs.iter().enumerate()) {
        let beam = sunlight * sun_height.max(0.0) / PI * through(&slabs[..number], |slab| slab.clear_to_sun);
        let caught = beam * (1.0 - slab.clear_to_sun) / (1.0 - slab.clear).max(Vec3::splat(1e-6));
        let (down, up) = (flows[number][0], flows[number + 1][1]);
        flows[number][1] = slab.reflected * (down + caught) + slab.transmitted * up;
        flows[number + 1][0] = slab.reflected * up + slab.transmitted * (down + caught) - slab.clear * caught;
    }
    let of_layer = |number: usize| {
        let sides = [&slabs[..number], &slabs[number + 1..]];
        let mut clear = sides.map(|slabs| through(slabs, |slab| slab.clear));
        clear[1] *= f32::from(floor.is_none());
        Surroundings {
            sun: through(sides[usize::from(sun_height < 0.0)], |slab| slab.clear_to_sun),
            sky: clear,
            scattered: [0, 1].map(|side| (flows[number + side][side] - clear[side] * sky[side]).max(Vec3::ZERO)),
        }
    };
    (1..slabs.len()).step_by(2).map(of_layer).collect()
}
