//! The last pass: from radiance to the bytes that a screen shows.

use super::targets::Targets;
use crate::gpu::descriptors::{Sampled, bindings};
use crate::gpu::program::{Program, shader, shader_struct};
use crate::gpu::{Commands, Image, KeptSet, Load, Output, Pipelines, Raster, Result, Target, is_srgb};
use crate::render::Shot;
use glam::Vec2;

shader_struct! {
    struct ToneMap { texels_per_pixel: Vec2, exposure: f32, target_is_srgb: u32, antialias: u32, bloom_share: f32 }
}

bindings! {
    struct ToneMapBindings { radiance: Sampled, depth: Sampled, bloom: Sampled }
}

pub(crate) static PROGRAM: Program = Program::new(
    "tone map",
    &[shader!("render/screen.vert"), shader!("render/tone_map.frag")],
    &[ToneMapBindings::LAYOUT],
)
.push::<ToneMap>();

#[derive(Default)]
pub(crate) struct ToneMapping(KeptSet);

impl ToneMapping {
    /// A draw and not a dispatch, since a swapchain's images are only sure to work as colour attachments.
    pub fn record(
        &mut self,
        commands: &Commands,
        pipelines: &mut Pipelines,
        shot: &Shot,
        (radiance, bloom): (&Image, Option<&Image>),
        targets: &Targets,
        output: Output,
    ) -> Result<()> {
        commands.wait_for_output();
        let _scope = commands.scope(c"tone map");
        // Any image may stand in for one that is never read.
        let bloom = bloom.unwrap_or(radiance);
        let bindings = ToneMapBindings {
            bloom: Sampled::new(bloom, &targets.linear),
            radiance: Sampled::new(radiance, &targets.linear),
            depth: Sampled::new(&targets.depth, &targets.exact),
        };
        let set =
            self.0.get(commands.gpu(), "tone map", &[radiance, bloom, &targets.depth].map(Image::serial), bindings)?;
        let pipeline = pipelines.graphics(
            &PROGRAM,
            &[shot.scene.display.supersample],
            Raster { colors: &[output.format], ..Default::default() },
        )?;
        let push = ToneMap {
            texels_per_pixel: shot.size.as_vec2() / output.size.as_vec2(),
            exposure: shot.scene.camera.exposure / shot.radiance_scale(),
            target_is_srgb: is_srgb(output.format).into(),
            // With panels, the depth buffer is that of one panel only.
            antialias: (shot.scene.display.antialias && shot.scene.display.fog_panels.is_empty()).into(),
            bloom_share: shot.scene.display.bloom,
        };
        let target = Target { size: output.size, colors: &[output.view], load: Load::Anything, ..Target::default() };
        commands.render(target, || commands.bind(&pipeline, &[set]).push(&push).draw(3, 0..1));
        Ok(())
    }
}
