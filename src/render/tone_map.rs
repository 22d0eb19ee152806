//! The last pass: from radiance to the bytes that a screen shows.

use super::Shot;
use super::targets::Targets;
use crate::gpu::descriptors::{Sampled, bindings};
use crate::gpu::program::{Program, shader, shader_struct};
use crate::gpu::{Commands, DescriptorSet, Gpu, Image, Load, Output, Pipelines, Raster, Result, Target, is_srgb};
use glam::Vec2;
use std::sync::Arc;

shader_struct! {
    struct ToneMap { texels_per_pixel: Vec2, exposure: f32, target_is_srgb: u32, antialias: u32 }
}

bindings! {
    struct ToneMapBindings { radiance: Sampled, depth: Sampled }
}

pub(super) static PROGRAM: Program = Program::new(
    "tone map",
    &[shader!("render/screen.vert"), shader!("render/tone_map.frag")],
    &[ToneMapBindings::LAYOUT],
)
.push::<ToneMap>();

pub(super) struct ToneMapping {
    set: DescriptorSet,
}

impl ToneMapping {
    pub fn new(gpu: &Arc<Gpu>, radiance: &Image, targets: &Targets) -> Result<Self> {
        let bindings = ToneMapBindings {
            radiance: Sampled::new(radiance, &targets.linear),
            depth: Sampled::new(&targets.depth, &targets.exact),
        };
        Ok(Self { set: DescriptorSet::new(gpu, "tone map", bindings)? })
    }

    /// A draw and not a dispatch, since a swapchain's images are only sure to work as colour attachments.
    pub fn record(&self, commands: &Commands, pipelines: &mut Pipelines, shot: &Shot, output: Output) -> Result<()> {
        let _scope = commands.scope(c"tone map");
        let pipeline = pipelines.graphics(&PROGRAM, &[], Raster { colors: &[output.format], ..Default::default() })?;
        let push = ToneMap {
            texels_per_pixel: shot.size.as_vec2() / output.size.as_vec2(),
            exposure: shot.scene.camera.exposure / shot.radiance_scale(),
            target_is_srgb: is_srgb(output.format).into(),
            // With panels, the depth buffer is that of one panel only.
            antialias: (shot.scene.display.antialias && shot.scene.display.fog_panels.is_empty()).into(),
        };
        let target = Target { size: output.size, colors: &[output.view], load: Load::Anything, ..Target::default() };
        commands.render(target, || commands.bind(&pipeline, &[&self.set]).push(&push).draw(3, 0..1));
        Ok(())
    }
}
