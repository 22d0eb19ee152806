//! What every stage records with.

use crate::fog::frame_uniforms::FrameUniforms;
use crate::fog::grid_shape::GridShape;
use crate::fog::layout::LampBatch;
use crate::fog::resources::Resources;
use crate::gpu::program::Program;
use crate::gpu::{Bound, Commands, DescriptorSet, Gpu, Image, ImageInfo, Pipelines, Result, State};
use crate::lights::PreparedLights;
use ash::vk::{self, ImageUsageFlags as Usage};
use glam::UVec3;
use std::sync::Arc;

/// Declares a program that has the lights in set 0, the fog in set 1, and then these bindings of its own.
macro_rules! fog_program {
    ($name:literal, [$($shader:literal),+], $($own:ty),+) => {
        $crate::gpu::program::Program::new(
            $name,
            &[$($crate::gpu::program::shader!($shader)),+],
            &[$crate::lights::LightBindings::LAYOUT, $crate::fog::FogBindings::LAYOUT, $(<$own>::LAYOUT),+],
        )
    };
}
pub(crate) use fog_program;

pub(crate) struct Pass<'a> {
    pub commands: Commands<'a>,
    pub world: &'a FrameUniforms,
    pub lights: Arc<PreparedLights>,
    pub fog_set: &'a DescriptorSet,
    pub resources: &'a Resources,
    pub pipelines: &'a Pipelines,
}

impl<'a> Pass<'a> {
    /// The specialization constants that say what the frame has.
    pub fn features(&self) -> [u32; 2] {
        [self.world.features, self.lights.packed.features]
    }

    /// Binds a compute program, specialized to the frame.
    pub fn bind(&mut self, program: &Program, own: &DescriptorSet) -> Result<Bound<'a>> {
        self.bind_with(program, &self.features(), &[own])
    }

    pub fn bind_with(&mut self, program: &Program, constants: &[u32], own: &[&DescriptorSet]) -> Result<Bound<'a>> {
        let pipeline = self.pipelines.compute(program, constants)?;
        Ok(self.commands.bind(&pipeline, &[&[self.lights.set(), self.fog_set], own].concat()))
    }

    /// Has `dispatch` run once for each batch of lamps, for invocations that each light up to so many points.
    pub fn for_each_batch(&self, bound: Bound, points: u32, dispatch: impl Fn(Bound)) {
        for batch in self.world.lamp_work.batches(points) {
            if batch.x > 0 {
                // Each adds to what the last one wrote.
                self.commands.barrier(State::ComputeStorage, State::ComputeStorage);
            }
            dispatch(bound.looping(self.world.lamp_work.turns(points)).push(&LampBatch { batch }));
        }
    }
}

/// A stage's output or, if the size is zero, a single texel to bind in its place.
pub(super) fn volume_image(gpu: &Arc<Gpu>, name: &str, format: vk::Format, size: UVec3) -> Result<Image> {
    let size = if size.min_element() > 0 { size } else { UVec3::ONE };
    let usage = Usage::STORAGE | Usage::SAMPLED | Usage::TRANSFER_DST | Usage::TRANSFER_SRC;
    Image::new(gpu, name, ImageInfo::new_2d(format, size.truncate(), usage).volume(size.z))
}

pub(super) fn froxel_image(gpu: &Arc<Gpu>, name: &str, grid: &GridShape) -> Result<Image> {
    volume_image(gpu, name, vk::Format::R16G16B16A16_SFLOAT, grid.froxels() * u32::from(grid.has_media))
}
