//! Volume radiance: one colour for each volume, for those that are too small for the grid.

use super::pass::{Pass, fog_program};
use crate::constants::FOG_MAX_VOLUMES;
use crate::fog::layout::LampBatch;
use crate::gpu::descriptors::{Storage, bindings};
use crate::gpu::program::Program;
use crate::gpu::{Buffer, DescriptorSet, Gpu, Result};
use ash::vk::BufferUsageFlags as Usage;
use glam::Vec4;
use std::sync::Arc;

/// The shader lights this many points of each volume.
const POINTS: u32 = 4;

bindings! {
    struct Bindings { radiances: Storage<Vec4> }
}

pub(super) static PROGRAM: Program =
    fog_program!("fog volume radiance", ["fog/volume_radiance.comp"], Bindings).push::<LampBatch>();

pub(crate) struct VolumeRadiance {
    pub radiances: Buffer,
    set: DescriptorSet,
}

impl VolumeRadiance {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let bytes = size_of::<Vec4>() * FOG_MAX_VOLUMES as usize;
        let radiances = Buffer::new(gpu, "fog volume radiances", bytes, Usage::UNIFORM_BUFFER | Usage::STORAGE_BUFFER)?;
        let set = DescriptorSet::new(gpu, "fog volume radiance", Bindings { radiances: (&radiances).into() })?;
        Ok(Self { radiances, set })
    }

    pub fn record(&self, pass: &mut Pass) -> Result<()> {
        let (commands, volumes) = (pass.commands, pass.world.media.frame.volume_count);
        if volumes > 0 {
            let _scope = commands.scope(c"fog volume radiance");
            let bound = pass.bind(&PROGRAM, &self.set)?;
            commands.recomputing(|| pass.for_each_batch(bound, POINTS, |bound| bound.dispatch_line(volumes)));
        }
        Ok(())
    }
}
