//! Detail: the textured volumes, marched along rays that are far closer together than the froxels' columns.

use super::pass::{Pass, fog_program, volume_image};
use crate::fog::grid_shape::GridShape;
use crate::fog::layout::LampBatch;
use crate::gpu::constants::FOG_DETAIL_KNOTS;
use crate::gpu::descriptors::{Rgba32uiStorage, Sampled, bindings};
use crate::gpu::program::Program;
use crate::gpu::{Commands, DescriptorSet, Image, Result, State};
use ash::vk::Format;

/// A ray seldom lights more pieces than this before it is opaque.
const USUAL_POINTS: u32 = 24;

bindings! {
    struct Bindings { scene_depth: Sampled, knots: Rgba32uiStorage }
}

pub(super) static PROGRAM: Program = fog_program!("fog detail", ["fog/detail.comp"], Bindings).push::<LampBatch>();

pub(crate) struct Detail {
    /// In `State::ShaderRead`.
    pub image: Image,
    set: DescriptorSet,
}

impl Detail {
    pub fn new(commands: &Commands, grid: &GridShape, scene_depth: Sampled) -> Result<Self> {
        let size = grid.detail_rays.extend(FOG_DETAIL_KNOTS);
        let image = volume_image(commands.gpu(), "fog detail", Format::R32G32B32A32_UINT, size)?;
        commands.clear_image(&image, State::Undefined, State::ShaderRead);
        let set = DescriptorSet::new(commands.gpu(), "fog detail", Bindings { scene_depth, knots: (&image).into() })?;
        Ok(Self { image, set })
    }

    pub fn record(&self, pass: &mut Pass) -> Result<()> {
        let (commands, grid) = (pass.commands, pass.world.grid);
        if grid.has_textured() {
            let _scope = commands.scope(c"fog detail");
            let bound = pass.bind(&PROGRAM, &self.set)?;
            commands.transition(&self.image, State::ShaderRead, State::ComputeStorage);
            pass.for_each_batch(bound, USUAL_POINTS, |bound| bound.dispatch_over(grid.detail_rays.extend(1)));
            commands.transition(&self.image, State::ComputeStorage, State::ShaderRead);
        }
        Ok(())
    }
}
