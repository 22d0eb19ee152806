//! Fixed-function fog: one colour, mixed in by distance alone.

use super::{DistanceCurve, DistanceFog};
use crate::fog::stages::{Pass, PictureBindings, Stages, fog_program};
use crate::gpu::Result;
use crate::gpu::program::{Program, shader_struct};
use glam::Vec3;
use std::f32::consts::PI;

shader_struct! {
    struct Curve { color: Vec3, power: f32, density: f32, start: f32, end: f32 }
}

pub(super) static PROGRAM: Program =
    fog_program!("fog distance", ["baselines/distance.comp"], PictureBindings).push::<Curve>();

pub(super) fn record(pass: &mut Pass, stages: &Stages, settings: &DistanceFog) -> Result<()> {
    let DistanceFog { curve, color, density, start, end } = *settings;
    let (fitted_color, fitted_density) = fit(pass);
    let color = color.map_or(fitted_color, |color| color.vec() * pass.lights.radiance_scale);
    let density = density.unwrap_or(fitted_density);
    let end = end.unwrap_or(start + 2.0 / density.max(1e-9));
    let power = match curve {
        DistanceCurve::Linear => 0.0,
        DistanceCurve::Exponential => 1.0,
        DistanceCurve::SquaredExponential => 2.0,
    };
    let _scope = pass.commands.scope(c"fog distance");
    let bound = pass.bind_with(&PROGRAM, &[], &[&stages.resolve()?.set])?;
    bound.push(&Curve { color, power, density, start, end }).dispatch_over(pass.world.view.size.extend(1));
    Ok(())
}

/// The colour and density of the height fog at the eye, or failing that of the volumes, spread evenly over
/// the ball round the eye that holds them.
fn fit(pass: &Pass) -> (Vec3, f32) {
    let (world, frame, lights) = (pass.world, &pass.world.media.frame, &pass.lights.packed.block);
    let at_eye = (-frame.height_of_eye).min(20.0).exp();
    let mut sums =
        [frame.height_extinction, frame.height_scattering, frame.height_emission].map(|value| value * at_eye);
    if frame.height_extinction == Vec3::ZERO {
        let reach = world.media.shown().iter().map(|volume| volume.center.length() + volume.bound).fold(1.0, f32::max);
        for ((shape, optics), profile) in world.media.shown().iter().zip(&world.media.optics).zip(&world.media.profiles)
        {
            let share = (shape.bound / reach).powi(3) / (2.0 + profile.sharpness);
            let own = [optics.extinction, optics.scattering, optics.emission];
            sums = std::array::from_fn(|index| sums[index] + share * own[index]);
        }
    }
    let [extinction, scattering, emission] = sums;
    let source = scattering * (lights.ambient + lights.sunlight / (4.0 * PI)) + emission;
    (source / extinction.max(Vec3::splat(1e-9)), extinction.element_sum() / 3.0)
}
