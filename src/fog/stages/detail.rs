//! Detail: textured volumes, dense ones and narrow beams, marched along rays far closer together than the columns.

use super::pass::{Pass, fog_program};
use crate::fog::grid_shape::GridShape;
use crate::fog::layout::LampBatch;
use crate::gpu::constants::{FOG_DETAIL_KNOTS, FOG_HAS_DENSE, FOG_HAS_SPOTS};
use crate::gpu::descriptors::{Rgba32uiStorage, Sampled, bindings};
use crate::gpu::program::Program;
use crate::gpu::{Commands, DescriptorSet, Image, ImageInfo, Result, State};
use ash::vk::{Format, ImageUsageFlags as Usage};
use glam::UVec2;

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
        // An array and not a 3D image, which on many devices can be only 2,048 wide.
        let usage = Usage::STORAGE | Usage::SAMPLED | Usage::TRANSFER_DST;
        let info = ImageInfo::flat(Format::R32G32B32A32_UINT, grid.detail_rays.max(UVec2::ONE), usage);
        let image = Image::new(commands.gpu(), "fog detail", info.array(FOG_DETAIL_KNOTS))?;
        commands.clear_image(&image, State::Undefined, State::ShaderRead);
        let set = DescriptorSet::new(commands.gpu(), "fog detail", Bindings { scene_depth, knots: (&image).into() })?;
        Ok(Self { image, set })
    }

    pub fn record(&self, pass: &mut Pass) -> Result<()> {
        let (commands, grid) = (pass.commands, pass.world.grid);
        if pass.world.features & (FOG_HAS_SPOTS | FOG_HAS_DENSE) != 0 {
            // Made now, so that narrowing a spotlight or thickening a volume does not stall a frame.
            pass.pipelines.compute(&PROGRAM, &pass.features())?;
        }
        if grid.has_detail() {
            let _scope = commands.scope(c"fog detail");
            let bound = pass.bind(&PROGRAM, &self.set)?;
            commands.transition(&self.image, State::ShaderRead, State::ComputeStorage);
            pass.for_each_batch(bound, USUAL_POINTS, |bound| bound.dispatch_over(grid.detail_rays.extend(1)));
            commands.transition(&self.image, State::ComputeStorage, State::ShaderRead);
        }
        Ok(())
    }
}
