//! Lists of jobs that one dispatch fills and later ones run, as fog/work_list.glsl has them.

use crate::constants::{FOG_JOB_LISTS, FOG_JOBS_ACROSS, FOG_LIST_WORDS};
use crate::gpu::{Bound, Buffer, Commands, Gpu, Result, State};
use ash::vk::BufferUsageFlags as Usage;
use glam::UVec3;
use std::sync::Arc;

pub(crate) struct WorkList {
    /// In `State::Indirect`.
    pub buffer: Buffer,
}

impl WorkList {
    pub fn new(gpu: &Arc<Gpu>, name: &str, most_jobs: u32) -> Result<Self> {
        let bytes = size_of::<u32>() * (FOG_JOB_LISTS * (FOG_LIST_WORDS + most_jobs.max(1))) as usize;
        Ok(Self { buffer: Buffer::new(gpu, name, bytes, Usage::STORAGE_BUFFER | Usage::INDIRECT_BUFFER)? })
    }

    /// Empties it, and has `dispatch` record the pass that appends to it.
    pub fn fill(&self, commands: &Commands, dispatch: impl FnOnce()) {
        // Groups across, down and deep, and then the count of jobs.
        let empty = [[FOG_JOBS_ACROSS, 0, 1, 0]; FOG_JOB_LISTS as usize];
        commands.rewriting(State::Indirect, || commands.update_buffer(&self.buffer, &empty));
        dispatch();
        commands.barrier(State::ComputeStorage, State::Indirect);
    }

    /// Runs a group for each job of one list, of which there are no more than `most_jobs`.
    pub fn run(&self, bound: Bound, list: u32, most_jobs: u32) {
        bound.dispatch_indirect(
            &self.buffer,
            FOG_LIST_WORDS * list,
            UVec3::new(FOG_JOBS_ACROSS, most_jobs.div_ceil(FOG_JOBS_ACROSS), 1),
        );
    }
}
