//! Light transmittance: how much of each textured volume lies between each point in it and the sun.

use super::pass::{Pass, fog_program, volume_image};
use crate::fog::grid_shape::GridShape;
use crate::fog::world::World;
use crate::gpu::descriptors::{R16fStorage, bindings};
use crate::gpu::program::Program;
use crate::gpu::{Commands, DescriptorSet, Image, Result, State};
use ash::vk::Format;
use glam::UVec3;
use std::sync::atomic::{AtomicU64, Ordering};

/// A texel takes up to three samples of noise.
const TURNS_OF_A_TEXEL: u32 = 10;

bindings! {
    struct Bindings { sun_depths: R16fStorage }
}

pub(super) static PROGRAM: Program = fog_program!("fog sun depth", ["fog/sun_depth.comp"], Bindings);

pub(crate) struct SunDepth {
    /// In `State::ShaderRead`.
    pub image: Image,
    set: DescriptorSet,
    /// The fingerprint of what it holds.
    held: AtomicU64,
}

impl SunDepth {
    pub fn new(commands: &Commands, grid: &GridShape) -> Result<Self> {
        let size = grid.sun_tiles * grid.sun_tile_side;
        let image = volume_image(commands.gpu(), "fog sun depths", Format::R16_SFLOAT, size)?;
        commands.clear_image(&image, State::Undefined, State::ShaderRead);
        let set = DescriptorSet::new(commands.gpu(), "fog sun depth", Bindings { sun_depths: (&image).into() })?;
        Ok(Self { image, set, held: AtomicU64::default() })
    }

    /// It is not between key times, nor while the volumes and the sun stand still.
    pub fn is_due(&self, world: &World) -> bool {
        world.grid.sun_tile_side > 0 && self.held.load(Ordering::Relaxed) != world.shade_fingerprint
    }

    pub fn record(&self, pass: &mut Pass) -> Result<()> {
        let (commands, world) = (pass.commands, pass.world);
        if !self.is_due(world) {
            return Ok(());
        }
        let _scope = commands.scope(c"fog sun depth");
        let bound = pass.bind_with(&PROGRAM, &[world.features], &[&self.set])?;
        commands.transition(&self.image, State::ShaderRead, State::ComputeStorage);
        let side = world.grid.sun_tile_side;
        bound.looping(TURNS_OF_A_TEXEL * side).dispatch_over(UVec3::new(side, side, world.media.frame.volume_count));
        commands.transition(&self.image, State::ComputeStorage, State::ShaderRead);
        self.held.store(world.shade_fingerprint, Ordering::Relaxed);
        Ok(())
    }
}
