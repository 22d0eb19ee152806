//! Paths: how far each column must reach, and so which froxels are worth lighting.

use super::pass::{Pass, fog_program};
use super::work_list::WorkList;
use crate::fog::grid_shape::GridShape;
use crate::gpu::descriptors::{Sampled, Storage, bindings};
use crate::gpu::program::{Program, shader_struct};
use crate::gpu::{Buffer, DescriptorSet, Gpu, Result};
use ash::vk::BufferUsageFlags as Usage;
use glam::Vec3;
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
    pub jobs: WorkList,
    set: DescriptorSet,
}

impl Paths {
    pub fn new(gpu: &Arc<Gpu>, grid: &GridShape, scene_depth: Sampled) -> Result<Self> {
        let path_bytes = size_of::<FogPath>() * grid.columns.element_product() as usize;
        let paths = Buffer::new(gpu, "froxel paths", path_bytes, Usage::STORAGE_BUFFER)?;
        let jobs = WorkList::new(gpu, "froxel jobs", grid.tiles().element_product() * grid.slices)?;
        let bindings = Bindings { scene_depth, paths: (&paths).into(), jobs: (&jobs.buffer).into() };
        Ok(Self { set: DescriptorSet::new(gpu, "fog paths", bindings)?, paths, jobs })
    }

    /// Leaves both buffers in `State::Indirect`. With `joins_slices`, thin slices are listed in runs.
    pub fn record(&self, pass: &mut Pass, joins_slices: bool) -> Result<()> {
        let (commands, world) = (pass.commands, pass.world);
        let _scope = commands.scope(c"fog paths");
        let bound = pass.bind_with(&PROGRAM, &[world.features, joins_slices.into()], &[&self.set])?;
        let turns = 4 * world.grid.spacing.pow(2) + 4 * (world.grid.slices + world.lamp_work.turns_of_a_ray());
        self.jobs.fill(&commands, || bound.looping(turns).dispatch_over(world.grid.columns.extend(1)));
        Ok(())
    }
}
