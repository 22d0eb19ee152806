//! Integration: the light and the opacity of all the fog from the eye to each froxel.

use super::lighting::FroxelLighting;
use super::pass::{Pass, fog_program};
use crate::gpu::descriptors::{Rgba16fStorage, bindings};
use crate::gpu::program::Program;
use crate::gpu::{DescriptorSet, Gpu, Result, State};
use std::sync::Arc;

bindings! {
    struct Bindings { froxel_light: Rgba16fStorage, froxel_opacity: Rgba16fStorage }
}

pub(super) static PROGRAM: Program = fog_program!("fog integration", ["fog/integrate.comp"], Bindings);

pub(crate) struct Integration {
    set: DescriptorSet,
}

impl Integration {
    pub fn new(gpu: &Arc<Gpu>, lighting: &FroxelLighting) -> Result<Self> {
        let [froxel_light, froxel_opacity] = lighting.images.each_ref().map(Into::into);
        Ok(Self { set: DescriptorSet::new(gpu, "fog integration", Bindings { froxel_light, froxel_opacity })? })
    }

    /// Sums the lighting's images in place, and leaves them in `State::ShaderRead`.
    pub fn record(&self, pass: &mut Pass, lighting: &FroxelLighting) -> Result<()> {
        let commands = pass.commands;
        let _scope = commands.scope(c"fog integration");
        let bound = pass.bind_with(&PROGRAM, &[], &[&self.set])?;
        commands.barrier(State::ComputeStorage, State::ComputeStorage);
        bound.looping(pass.world.grid.slices).dispatch_over(pass.world.grid.columns.extend(1));
        commands.transition_all(lighting.images.iter().map(|image| (image, State::ComputeStorage)), State::ShaderRead);
        Ok(())
    }
}
