//! The fog's resources that do not depend on the size of the picture.

use super::layout::{FogFrame, FogLamp, FogOptics, FogProfile, FogShape};
use super::pictures::{self, DensityPicture};
use super::world::World;
use crate::gpu::constants::{FOG_MOST_LAMPS, FOG_MOST_VOLUMES};
use crate::gpu::{Buffer, Commands, Image, ImageInfo, Result, Sampler, SamplerInfo, State};
use ash::vk;
use glam::{UVec2, Vec4};

pub(super) struct Shared {
    pub frame: Buffer,
    pub shapes: Buffer,
    pub optics: Buffer,
    pub profiles: Buffer,
    pub lamps: Buffer,
    pub glows: Buffer,
    pub noise: Image,
    pub pictures: Image,
    /// Bound in place of shadow maps that the host does not have; never read.
    pub no_sun_shadows: Image,
    pub no_lamp_shadows: Image,
    pub exact: Sampler,
    pub clamped: Sampler,
    pub repeating: Sampler,
    /// For a shadow map in which 0 is nearest to the light.
    pub shadow: Sampler,
    pub reversed_shadow: Sampler,
}

impl Shared {
    pub fn new(commands: &Commands, pictures: &[DensityPicture]) -> Result<Self> {
        let gpu = commands.gpu();
        let usage = vk::BufferUsageFlags::UNIFORM_BUFFER | vk::BufferUsageFlags::STORAGE_BUFFER;
        let array = |name, size: usize, count: u32| Buffer::new(gpu, name, size * count as usize, usage);
        let shadow_sampler =
            |name, compare| Sampler::with(gpu, name, SamplerInfo { compare: Some(compare), ..SamplerInfo::LINEAR });
        let unused = ImageInfo::flat(vk::Format::D16_UNORM, UVec2::ONE, vk::ImageUsageFlags::SAMPLED);
        let shared = Self {
            frame: Buffer::new(gpu, "fog frame", size_of::<FogFrame>(), vk::BufferUsageFlags::UNIFORM_BUFFER)?,
            shapes: array("fog volume shapes", size_of::<FogShape>(), FOG_MOST_VOLUMES)?,
            optics: array("fog volume optics", size_of::<FogOptics>(), FOG_MOST_VOLUMES)?,
            profiles: array("fog volume profiles", size_of::<FogProfile>(), FOG_MOST_VOLUMES)?,
            lamps: array("fog lamps", size_of::<FogLamp>(), FOG_MOST_LAMPS)?,
            glows: array("fog volume glows", size_of::<Vec4>(), FOG_MOST_VOLUMES)?,
            noise: super::noise::upload(commands)?,
            pictures: pictures::upload(commands, pictures)?,
            no_sun_shadows: Image::new(gpu, "absent sun shadows", unused.array(1))?,
            no_lamp_shadows: Image::new(gpu, "absent lamp shadows", unused)?,
            exact: Sampler::with(gpu, "fog depth sampler", SamplerInfo::EXACT)?,
            clamped: Sampler::with(gpu, "fog grid sampler", SamplerInfo::LINEAR)?,
            repeating: Sampler::with(gpu, "fog noise sampler", SamplerInfo { mips: None, ..SamplerInfo::TRILINEAR })?,
            shadow: shadow_sampler("shadow sampler", vk::CompareOp::LESS_OR_EQUAL)?,
            reversed_shadow: shadow_sampler("reversed shadow sampler", vk::CompareOp::GREATER_OR_EQUAL)?,
        };
        // Even an image that is never read must be in the layout that its descriptor names.
        commands.discard(&[&shared.no_sun_shadows, &shared.no_lamp_shadows], State::Undefined, State::ShaderRead);
        Ok(shared)
    }

    pub fn upload(&self, commands: &Commands, world: &World) {
        commands.rewriting(State::ShaderRead, || {
            commands.update_buffer(&self.frame, &[world.frame]);
            commands.update_buffer(&self.shapes, &world.shapes);
            commands.update_buffer(&self.optics, &world.optics);
            commands.update_buffer(&self.profiles, &world.profiles);
            commands.update_buffer(&self.lamps, &world.lamps);
        });
    }
}
