//! The fog's resources that do not depend on the size of the picture.

use super::density::{DensityAtlas, DensityGrid, noise};
use super::layout::{FogBlock, FogFrame, FogOptics, FogProfile, FogShade, FogShape, FogTexture};
use super::snapshot::Snapshot;
use crate::constants::{FOG_MAX_BLOCKS, FOG_MAX_VOLUMES};
use crate::gpu::{Buffer, Commands, Image, Result, Sampler, SamplerInfo};
use ash::vk;

pub(crate) struct Resources {
    pub frame: Buffer,
    pub shapes: Buffer,
    pub optics: Buffer,
    pub profiles: Buffer,
    pub textures: Buffer,
    pub shades: Buffer,
    pub blocks: Buffer,
    pub noise: Image,
    pub atlas: DensityAtlas,
    pub exact: Sampler,
    pub clamped: Sampler,
    pub repeating: Sampler,
}

impl Resources {
    pub(super) fn new(commands: &Commands, grids: &[&DensityGrid]) -> Result<Self> {
        let gpu = commands.gpu();
        let usage = vk::BufferUsageFlags::UNIFORM_BUFFER;
        let array = |name, size: usize, count: u32| Buffer::new(gpu, name, size * count as usize, usage);
        Ok(Self {
            frame: Buffer::new(gpu, "fog frame", size_of::<FogFrame>(), vk::BufferUsageFlags::UNIFORM_BUFFER)?,
            shapes: array("fog volume shapes", size_of::<FogShape>(), FOG_MAX_VOLUMES)?,
            optics: array("fog volume optics", size_of::<FogOptics>(), FOG_MAX_VOLUMES)?,
            profiles: array("fog volume profiles", size_of::<FogProfile>(), FOG_MAX_VOLUMES)?,
            textures: array("fog volume textures", size_of::<FogTexture>(), FOG_MAX_VOLUMES)?,
            shades: array("fog volume shades", size_of::<FogShade>(), FOG_MAX_VOLUMES)?,
            blocks: Buffer::new(
                gpu,
                "fog blocks",
                size_of::<FogBlock>() * FOG_MAX_BLOCKS as usize,
                vk::BufferUsageFlags::STORAGE_BUFFER,
            )?,
            noise: noise::upload(commands)?,
            atlas: DensityAtlas::new(commands, grids)?,
            exact: Sampler::with(gpu, "fog depth sampler", SamplerInfo::NEAREST)?,
            clamped: Sampler::with(gpu, "fog grid sampler", SamplerInfo::LINEAR)?,
            repeating: Sampler::with(gpu, "fog noise sampler", SamplerInfo { mips: None, ..SamplerInfo::TRILINEAR })?,
        })
    }

    /// Records transfers, and no barrier.
    pub fn upload(&self, commands: &Commands, media: &Snapshot) {
        commands.update_buffer(&self.frame, &[media.frame]);
        commands.update_buffer(&self.shapes, &media.shapes);
        commands.update_buffer(&self.optics, &media.optics);
        commands.update_buffer(&self.profiles, &media.profiles);
        commands.update_buffer(&self.textures, &media.textures);
        commands.update_buffer(&self.shades, &media.shades);
    }
}
