//! The lighting pass: one compute shader turns the surfaces, and the sky behind them, into radiance.

use super::Shot;
use super::targets::Targets;
use crate::fog::{Fog, WorldBindings};
use crate::gpu::descriptors::{Rgba16fStorage, Sampled, bindings};
use crate::gpu::program::{Program, shader, shader_struct};
use crate::gpu::{Commands, DescriptorSet, Gpu, Pipelines, Result};
use glam::Vec3;
use std::sync::Arc;

shader_struct! {
    struct SkyLight { sky_color: Vec3, atmosphere: f32, sky_sun: Vec3 }
}

bindings! {
    struct LightingBindings { depth: Sampled, colors: Sampled, normals: Sampled, radiance: Rgba16fStorage }
}

pub(super) static PROGRAM: Program =
    Program::new("lighting", &[shader!("render/lighting.comp")], &[WorldBindings::LAYOUT, LightingBindings::LAYOUT])
        .push::<SkyLight>();

pub(super) struct Lighting {
    set: DescriptorSet,
}

impl Lighting {
    pub fn new(gpu: &Arc<Gpu>, targets: &Targets) -> Result<Self> {
        let [depth, colors, normals] =
            [&targets.depth, &targets.colors, &targets.normals].map(|image| Sampled::new(image, &targets.exact));
        let bindings = LightingBindings { depth, colors, normals, radiance: (&targets.radiance).into() };
        Ok(Self { set: DescriptorSet::new(gpu, "lighting", bindings)? })
    }

    /// The fog must have been prepared: surfaces are lit through its lights, shadow maps and media.
    pub fn record(&self, commands: &Commands, pipelines: &mut Pipelines, shot: &Shot, fog: &Fog) -> Result<()> {
        let _scope = commands.scope(c"lighting");
        let (sky, sun, scale) = (shot.scene.sky, shot.scene.sun, shot.radiance_scale());
        let push = SkyLight {
            sky_color: sky.color.vec() * scale,
            atmosphere: sun.map_or(0.0, |sun| sky.atmosphere * sun.irradiance.vec().max_element() * scale),
            sky_sun: sun.map_or(Vec3::Y, |sun| -sun.direction.normalize().as_vec3()),
        };
        let pipeline = pipelines.compute(&PROGRAM, &[fog.features(), (push.atmosphere > 0.0).into()])?;
        commands.bind(&pipeline, &[fog.descriptor_set()?, &self.set]).push(&push).dispatch_over(shot.size.extend(1));
        Ok(())
    }
}
