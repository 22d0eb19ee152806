//! The lighting pass: one compute shader turns the surfaces, and the sky behind them, into radiance.

use super::targets::Targets;
use crate::fog::{Fog, FogBindings};
use crate::gpu::descriptors::{Rgba16fStorage, Sampled, bindings};
use crate::gpu::program::{Program, shader, shader_struct};
use crate::gpu::{Commands, KeptSet, Pipelines, Result, State};
use crate::lights::{LightBindings, Lights};
use crate::render::Shot;
use glam::{UVec2, Vec3};

shader_struct! {
    struct LightingPass { sky_color: Vec3, atmosphere: f32, sky_sun: Vec3, _padding: u32, batch: UVec2 }
}

bindings! {
    struct LightingBindings { depth: Sampled, colors: Sampled, normals: Sampled, radiance: Rgba16fStorage }
}

pub(super) static IN_CLEAR_AIR: Program =
    Program::new("lighting", &[shader!("render/lighting.comp")], &[LightBindings::LAYOUT, LightingBindings::LAYOUT])
        .push::<LightingPass>();
pub(super) static IN_FOG: Program = Program::new(
    "lighting in fog",
    &[shader!("render/lighting_in_fog.comp")],
    &[LightBindings::LAYOUT, FogBindings::LAYOUT, LightingBindings::LAYOUT],
)
.push::<LightingPass>();

#[derive(Default)]
pub(crate) struct Lighting(KeptSet);

impl Lighting {
    /// Leaves the radiance in `State::ComputeStorage`, ready for another dispatch. Any fog dims the light on its way.
    pub fn record(
        &mut self,
        commands: &Commands,
        pipelines: &mut Pipelines,
        shot: &Shot,
        targets: &Targets,
        lights: &Lights,
        fog: Option<&Fog>,
    ) -> Result<()> {
        let (_scope, lights) = (commands.scope(c"lighting"), lights.prepared()?);
        let [depth, colors, normals] =
            [&targets.depth, &targets.colors, &targets.normals].map(|image| Sampled::new(image, &targets.exact));
        let bindings = LightingBindings { depth, colors, normals, radiance: (&targets.radiance).into() };
        let mut sets = vec![lights.set()];
        sets.extend(fog.map(Fog::descriptor_set).transpose()?);
        sets.push(self.0.get(commands.gpu(), "lighting", &[targets.depth.serial()], bindings)?);
        let batches = match fog {
            Some(fog) => fog.world()?.lamp_work.batches(1),
            None => vec![UVec2::new(0, lights.packed.block.lamp_count)],
        };

        let (sky, sun, scale) = (shot.scene.sky, shot.scene.sun, shot.radiance_scale());
        let push = LightingPass {
            sky_color: sky.color.vec() * scale,
            atmosphere: sun.map_or(0.0, |sun| sky.atmosphere * sun.irradiance.vec().max_element() * scale),
            sky_sun: sun.map_or(Vec3::Y, |sun| -sun.direction.normalize().as_vec3()),
            ..Default::default()
        };
        let constants = [fog.map_or(0, Fog::features), lights.packed.features, (push.atmosphere > 0.0).into()];
        let pipeline = pipelines.compute(if fog.is_some() { &IN_FOG } else { &IN_CLEAR_AIR }, &constants)?;
        // The last frame may still be reading it.
        commands.discard(&[&targets.radiance], State::ShaderRead, State::ComputeStorage);
        for batch in batches {
            commands.bind(&pipeline, &sets).push(&LightingPass { batch, ..push }).dispatch_over(shot.size.extend(1));
            commands.barrier(State::ComputeStorage, State::ComputeStorage);
        }
        Ok(())
    }
}
