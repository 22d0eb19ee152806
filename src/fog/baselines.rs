//! Our own implementations of three usual methods: point-sampled froxels, ray marching and distance fog.
//! The first two share the froxel path's culling, shadow maps and lighting, so only the sampling differs.

use super::Pass;
use super::froxels::{INTEGRATE, grid_pass};
use super::world::World;
use crate::gpu::Result;
use crate::gpu::constants::FOG_HAS_TEXTURED;
use crate::gpu::program::{Program, shader, shader_struct};
use crate::scene::{DistanceCurve, DistanceFog};
use glam::Vec3;
use std::f32::consts::PI;

pub(super) static POINT_LIGHT: Program = grid_pass("fog point light", &[shader!("fog/point_light.comp")]);
pub(super) static POINT_APPLY: Program = grid_pass("fog point apply", &[shader!("fog/point_apply.comp")]);
pub(super) static RAY_MARCH: Program = grid_pass("fog ray march", &[shader!("fog/ray_march.comp")]);
pub(super) static DISTANCE: Program = grid_pass("fog distance", &[shader!("fog/distance.comp")]).push::<Curve>();

shader_struct! {
    struct Curve { color: Vec3, power: f32, density: f32, start: f32, end: f32 }
}

impl Pass<'_> {
    pub(super) fn point_sampled(&mut self) -> Result<()> {
        let (features, shape) = (self.world.features, self.grid.shape);
        let light = self.pipelines.compute(&POINT_LIGHT, &[features])?;
        let integrate = self.pipelines.compute(&INTEGRATE, &[features & !FOG_HAS_TEXTURED, false.into()])?;
        self.grid.begin_writing(&self.commands);
        self.on_grid(c"fog fill and light", &light, shape.froxels());
        self.on_grid(c"fog integrate", &integrate, shape.columns.extend(1));
        self.grid.end_writing(&self.commands);
        self.on_picture(c"fog apply", &POINT_APPLY)
    }

    pub(super) fn ray_march(&mut self) -> Result<()> {
        self.on_picture(c"fog ray march", &RAY_MARCH)
    }

    pub(super) fn distance(&mut self) -> Result<()> {
        let DistanceFog { curve, color, density, start, end } = self.frame.fog.distance;
        let (fitted_color, fitted_density) = fit(self.world);
        let color = color.map_or(fitted_color, |color| color.vec() * self.frame.radiance_scale);
        let density = density.unwrap_or(fitted_density);
        let end = end.unwrap_or(start + 2.0 / density.max(1e-9));
        let power = match curve {
            DistanceCurve::Linear => 0.0,
            DistanceCurve::Exponential => 1.0,
            DistanceCurve::SquaredExponential => 2.0,
        };
        let _scope = self.commands.scope(c"fog distance");
        let pipeline = self.pipelines.compute(&DISTANCE, &[])?;
        let bound = self.commands.bind(&pipeline, &[&self.grid.world_set, &self.grid.pass_set]);
        bound.push(&Curve { color, power, density, start, end }).dispatch_over(self.frame.view.size.extend(1));
        Ok(())
    }
}

/// The colour and density of the height fog at the eye, or failing that of the volumes, spread evenly over
/// the ball round the eye that holds them.
fn fit(world: &World) -> (Vec3, f32) {
    let frame = &world.frame;
    let at_eye = (-frame.height_of_eye).min(20.0).exp();
    let mut sums =
        [frame.height_extinction, frame.height_scattering, frame.height_emission].map(|value| value * at_eye);
    if frame.height_extinction == Vec3::ZERO {
        let reach = world.shapes.iter().map(|volume| volume.center.length() + volume.bound).fold(1.0, f32::max);
        for ((shape, optics), profile) in world.shapes.iter().zip(&world.optics).zip(&world.profiles) {
            let share = (shape.bound / reach).powi(3) / (2.0 + profile.sharpness);
            let own = [optics.extinction, optics.scattering, optics.emission];
            sums = std::array::from_fn(|index| sums[index] + share * own[index]);
        }
    }
    let [extinction, scattering, emission] = sums;
    let source = scattering * (frame.ambient + frame.sunlight / (4.0 * PI)) + emission;
    (source / extinction.max(Vec3::splat(1e-9)), extinction.element_sum() / 3.0)
}
