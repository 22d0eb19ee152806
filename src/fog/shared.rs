//! The fog's resources that do not depend on the size of the picture.

use super::density::{DensityAtlas, DensityGrid, noise};
use super::layout::{FogFrame, FogOptics, FogProfile, FogShape, FogTexture};
use super::world::Media;
use crate::gpu::constants::FOG_MOST_VOLUMES;
use crate::gpu::{Buffer, Commands, Image, Result, Sampler, SamplerInfo, State};
use ash::vk;

pub(crate) struct Shared {
    pub frame: Buffer,
    pub shapes: Buffer,
    pub optics: Buffer,
    pub profiles: Buffer,
    pub textures: Buffer,
    pub noise: Image,
    pub atlas: DensityAtlas,
    pub exact: Sampler,
    pub clamped: Sampler,
    pub repeating: Sampler,
}

impl Shared {
    pub(super) fn new(commands: &Commands, grids: &[&DensityGrid]) -> Result<Self> {
        let gpu = commands.gpu();
        let usage = vk::BufferUsageFlags::UNIFORM_BUFFER;
        let array = |name, size: usize, count: u32| Buffer::new(gpu, name, size * count as usize, usage);
        Ok(Self {
            frame: Buffer::new(gpu, "fog frame", size_of::<FogFrame>(), vk::BufferUsageFlags::UNIFORM_BUFFER)?,
            shapes: array("fog volume shapes", size_of::<FogShape>(), FOG_MOST_VOLUMES)?,
            optics: array("fog volume optics", size_of::<FogOptics>(), FOG_MOST_VOLUMES)?,
            profiles: array("fog volume profiles", size_of::<FogProfile>(), FOG_MOST_VOLUMES)?,
            textures: array("fog volume textures", size_of::<FogTexture>(), FOG_MOST_VOLUMES)?,
            noise: noise::upload(commands)?,
            atlas: DensityAtlas::new(commands, grids)?,
            exact: Sampler::with(gpu, "fog depth sampler", SamplerInfo::EXACT)?,
            clamped: Sampler::with(gpu, "fog grid sampler", SamplerInfo::LINEAR)?,
            repeating: Sampler::with(gpu, "fog noise sampler", SamplerInfo { mips: None, ..SamplerInfo::TRILINEAR })?,
        })
    }

    pub fn upload(&self, commands: &Commands, media: &Media) {
        commands.rewriting(State::ShaderRead, || {
            commands.update_buffer(&self.frame, &[media.frame]);
            commands.update_buffer(&self.shapes, &media.shapes);
            commands.update_buffer(&self.optics, &media.optics);
            commands.update_buffer(&self.profiles, &media.profiles);
            commands.update_buffer(&self.textures, &media.textures);
        });
    }
}
