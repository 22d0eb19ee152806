//! Integration: the light and the opacity of all the fog from the eye to each froxel.

use super::lighting::FroxelLighting;
use super::pass::{Pass, fog_program, froxel_image};
use crate::fog::grid_shape::GridShape;
use crate::gpu::descriptors::{Rgba16fStorage, bindings};
use crate::gpu::program::Program;
use crate::gpu::{Commands, DescriptorSet, Image, Result, State};

bindings! {
    struct Bindings {
        froxel_light: Rgba16fStorage,
        froxel_opacity: Rgba16fStorage,
        light_from_eye: Rgba16fStorage,
        opacity_from_eye: Rgba16fStorage,
    }
}

pub(super) static PROGRAM: Program = fog_program!("fog integration", ["fog/integrate.comp"], Bindings);

pub(crate) struct Integration {
    /// As the lighting's, but in `State::ShaderRead`.
    pub images: [Image; 2],
    set: DescriptorSet,
}

impl Integration {
    pub fn new(commands: &Commands, grid: &GridShape, lighting: &FroxelLighting) -> Result<Self> {
        let image = |name| froxel_image(commands.gpu(), name, grid);
        let images = [image("fog light from eye")?, image("fog opacity from eye")?];
        // The fog's set names them in this state, and may be bound before they have ever been filled.
        images.iter().for_each(|image| commands.clear_image(image, State::Undefined, State::ShaderRead));
        let [froxel_light, froxel_opacity] = lighting.images.each_ref().map(Into::into);
        let [light_from_eye, opacity_from_eye] = images.each_ref().map(Into::into);
        let bindings = Bindings { froxel_light, froxel_opacity, light_from_eye, opacity_from_eye };
        Ok(Self { set: DescriptorSet::new(commands.gpu(), "fog integration", bindings)?, images })
    }

    pub fn record(&self, pass: &mut Pass) -> Result<()> {
        let commands = pass.commands;
        let _scope = commands.scope(c"fog integration");
        let bound = pass.bind_with(&PROGRAM, &[], &[&self.set])?;
        commands.barrier(State::ComputeStorage, State::ComputeStorage);
        commands.discard(&self.images.each_ref(), State::ShaderRead, State::ComputeStorage);
        bound.looping(pass.world.grid.slices).dispatch_over(pass.world.grid.columns.extend(1));
        commands.transition_all(self.images.iter().map(|image| (image, State::ComputeStorage)), State::ShaderRead);
        Ok(())
    }
}
