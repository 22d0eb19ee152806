//! Paths: how far each column must reach, and so which froxels are worth lighting.

use super::pass::{Pass, fog_program};
use crate::fog::grid_shape::GridShape;
use crate::gpu::constants::{FOG_FIRST_JOB, FOG_JOBS_ACROSS};
use crate::gpu::descriptors::{Sampled, Storage, bindings};
use crate::gpu::program::{Program, shader_struct};
use crate::gpu::{Buffer, DescriptorSet, Gpu, Result, State};
use ash::vk::BufferUsageFlags as Usage;
use glam::{UVec3, Vec3};
use std::sync::Arc;

shader_struct! {
    pub(crate) struct FogPath { ends: Vec3, pixels: u32, nearest: f32, _padding: Vec3 }
}

bindings! {
    struct Bindings { scene_depth: Sampled, paths: Storage<FogPath>, jobs: Storage<u32> }
}

pub(super) static PROGRAM: Program = fog_program!("fog paths", ["fog/paths.comp"], Bindings);

pub(crate) struct Paths {
    pub paths: Buffer,
    pub jobs: Buffer,
    /// The dispatch that a full list of jobs would take.
    pub most_groups: UVec3,
    set: DescriptorSet,
}

impl Paths {
    pub fn new(gpu: &Arc<Gpu>, grid: &GridShape, scene_depth: Sampled) -> Result<Self> {
        let path_bytes = size_of::<FogPath>() * grid.columns.element_product() as usize;
        let most_jobs = grid.tiles().element_product() * grid.slices;
        let job_bytes = size_of::<u32>() * (FOG_FIRST_JOB + most_jobs) as usize;
        let most_groups = UVec3::new(FOG_JOBS_ACROSS, most_jobs.div_ceil(FOG_JOBS_ACROSS), 1);
        let paths = Buffer::new(gpu, "froxel paths", path_bytes, Usage::STORAGE_BUFFER)?;
        let jobs = Buffer::new(gpu, "froxel jobs", job_bytes, Usage::STORAGE_BUFFER | Usage::INDIRECT_BUFFER)?;
        let bindings = Bindings { scene_depth, paths: (&paths).into(), jobs: (&jobs).into() };
        Ok(Self { set: DescriptorSet::new(gpu, "fog paths", bindings)?, paths, jobs, most_groups })
    }

    /// Leaves both buffers in `State::Indirect`.
    pub fn record(&self, pass: &mut Pass) -> Result<()> {
        let commands = pass.commands;
        let _scope = commands.scope(c"fog paths");
        let bound = pass.bind_with(&PROGRAM, &[], &[&self.set])?;
        // The list of jobs starts empty: groups across, down and deep, and then a count.
        commands.rewriting(State::Indirect, || commands.update_buffer(&self.jobs, &[FOG_JOBS_ACROSS, 0, 1, 0]));
        bound.looping(4 * pass.world.grid.spacing.pow(2)).dispatch_over(pass.world.grid.columns.extend(1));
        commands.barrier(State::ComputeStorage, State::Indirect);
        Ok(())
    }
}
