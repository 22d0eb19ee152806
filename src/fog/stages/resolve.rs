//! Resolve: each pixel's fog, put in front of its colour.

use super::pass::{Pass, fog_program};
use crate::gpu::descriptors::{Rgba16fStorage, Sampled, bindings};
use crate::gpu::program::Program;
use crate::gpu::{DescriptorSet, Gpu, Result};
use ash::vk;
use std::sync::Arc;

bindings! {
    pub(crate) struct PictureBindings { scene_depth: Sampled, scene_color: Rgba16fStorage }
}

pub(super) static PROGRAM: Program = fog_program!("fog resolve", ["fog/resolve.comp"], PictureBindings);

pub(crate) struct Resolve {
    pub set: DescriptorSet,
}

impl Resolve {
    pub fn new(gpu: &Arc<Gpu>, scene_depth: Sampled, color: vk::ImageView) -> Result<Self> {
        Ok(Self {
            set: DescriptorSet::new(gpu, "fog picture", PictureBindings { scene_depth, scene_color: color.into() })?,
        })
    }

    pub fn record(&self, pass: &mut Pass) -> Result<()> {
        let _scope = pass.commands.scope(c"fog resolve");
        let bound = pass.bind_with(&PROGRAM, &[pass.world.features], &[&self.set])?;
        bound.looping(pass.world.lamp_work.turns_of_a_ray()).dispatch_over(pass.world.view.size.extend(1));
        Ok(())
    }
}
