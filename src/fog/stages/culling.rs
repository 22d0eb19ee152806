//! Culling: for each region of space, the set of volumes, lamps or blocks that may reach it.

use super::pass::{Pass, fog_program};
use crate::constants::{FOG_SET_WORDS, GROUP_SIDE, LIGHTS_MAX_LAMPS};
use crate::fog::grid_shape::GridShape;
use crate::fog::snapshot::Snapshot;
use crate::gpu::descriptors::{Storage, bindings};
use crate::gpu::program::Program;
use crate::gpu::{Buffer, DescriptorSet, Gpu, Result, State};
use ash::vk;
use glam::UVec3;
use std::sync::Arc;

bindings! {
    struct Bindings { sets: Storage<u32> }
}

pub(super) static PROGRAM: Program = fog_program!("fog culling", ["fog/cull.comp"], Bindings);

pub(crate) struct Culling {
    pub sets: Buffer,
    set: DescriptorSet,
}

impl Culling {
    pub fn new(gpu: &Arc<Gpu>, grid: &GridShape) -> Result<Self> {
        let bytes = size_of::<u32>() * (FOG_SET_WORDS * grid.sets(LIGHTS_MAX_LAMPS)) as usize;
        let sets = Buffer::new(gpu, "fog culling sets", bytes, vk::BufferUsageFlags::STORAGE_BUFFER)?;
        Ok(Self { set: DescriptorSet::new(gpu, "fog culling", Bindings { sets: (&sets).into() })?, sets })
    }

    /// Records the upload of `media` and whatever else `upload` writes, and then culls them.
    pub fn record(&self, pass: &mut Pass, media: &Snapshot, upload: impl FnOnce(&Pass)) -> Result<()> {
        let (commands, lamps) = (pass.commands, pass.lights.packed.block.lamp_count);
        let _scope = commands.scope(c"fog culling");
        let bound = pass.bind_with(&PROGRAM, &[], &[&self.set])?;
        commands.rewriting(State::ShaderRead, || {
            pass.resources.upload(&commands, media);
            commands.zero_buffer(&self.sets);
            upload(pass);
        });
        let members = media.frame.volume_count.max(lamps).max(media.frame.block_count);
        let words = members.div_ceil(u32::BITS).clamp(1, FOG_SET_WORDS - 1);
        commands.barrier(State::TransferWrite, State::ComputeStorage);
        bound.dispatch(UVec3::new(pass.world.grid.sets(lamps).div_ceil(GROUP_SIDE * GROUP_SIDE), words, 1));
        commands.barrier(State::ComputeStorage, State::ShaderRead);
        Ok(())
    }
}
