//! The froxel grid and all else that depends on the size of the picture, with the sets that bind them.

use super::Attachments;
use super::grid_shape::GridShape;
use super::layout::{CullBindings, FogPath, PassBindings, WorldBindings};
use super::shared::Shared;
use crate::gpu::constants::{FOG_FIRST_JOB, FOG_MOST_LAMPS, FOG_SET_WORDS};
use crate::gpu::descriptors::Sampled;
use crate::gpu::{Buffer, Commands, DescriptorSet, Gpu, Image, ImageInfo, Result, State};
use ash::vk;
use glam::UVec3;
use std::sync::Arc;

pub(super) struct Grid {
    pub shape: GridShape,
    pub world_set: DescriptorSet,
    pub cull_set: DescriptorSet,
    pub pass_set: DescriptorSet,
    pub storage: Storage,
}

/// What the passes write. Between frames the images are in `State::ShaderRead`.
pub(super) struct Storage {
    light: Image,
    opacity: Image,
    textured: Image,
    sets: Buffer,
    paths: Buffer,
    pub jobs: Buffer,
}

impl Grid {
    pub fn new(commands: &Commands, shape: GridShape, shared: &Shared, attachments: &Attachments) -> Result<Self> {
        let gpu = commands.gpu();
        let storage = Storage::new(gpu, &shape)?;
        // The world set names them in this state, and the lighting binds that before the fog has ever run.
        commands.discard(&storage.images(), State::Undefined, State::ShaderRead);
        let culling = CullBindings { sets: (&storage.sets).into(), glows: (&shared.glows).into() };
        Ok(Self {
            shape,
            world_set: DescriptorSet::new(gpu, "fog world", storage.world_bindings(shared, attachments))?,
            cull_set: DescriptorSet::new(gpu, "fog culling", culling)?,
            pass_set: DescriptorSet::new(gpu, "fog passes", storage.pass_bindings(shared, attachments))?,
            storage,
        })
    }

    /// Waits for the last frame's reads. Every froxel that will be read is written anew, so nothing is kept.
    pub fn begin_writing(&self, commands: &Commands) {
        commands.discard(&self.storage.images(), State::ShaderRead, State::ComputeStorage);
    }

    /// Makes what was written visible to whatever samples the grid.
    pub fn end_writing(&self, commands: &Commands) {
        for image in self.storage.images() {
            commands.transition(image, State::ComputeStorage, State::ShaderRead);
        }
    }
}

impl Storage {
    fn new(gpu: &Arc<Gpu>, shape: &GridShape) -> Result<Self> {
        let image = |name, is_needed| {
            let size = if is_needed { shape.froxels() } else { UVec3::ONE };
            let usage = vk::ImageUsageFlags::STORAGE | vk::ImageUsageFlags::SAMPLED;
            let info = ImageInfo::flat(vk::Format::R16G16B16A16_SFLOAT, size.truncate(), usage).volume(size.z);
            Image::new(gpu, name, info)
        };
        let set_bytes = size_of::<u32>() * (FOG_SET_WORDS * shape.sets(FOG_MOST_LAMPS)) as usize;
        let path_bytes = size_of::<FogPath>() * shape.columns.element_product() as usize;
        let job_bytes = size_of::<u32>() * (FOG_FIRST_JOB + shape.tiles().element_product() * shape.slices) as usize;
        let usage = vk::BufferUsageFlags::STORAGE_BUFFER;
        Ok(Self {
            light: image("froxel light", shape.has_media)?,
            opacity: image("froxel opacity", shape.has_media)?,
            textured: image("froxel textured opacity", shape.has_textured)?,
            sets: Buffer::new(gpu, "fog culling sets", set_bytes, usage)?,
            paths: Buffer::new(gpu, "froxel paths", path_bytes, usage)?,
            jobs: Buffer::new(gpu, "froxel jobs", job_bytes, usage | vk::BufferUsageFlags::INDIRECT_BUFFER)?,
        })
    }

    fn images(&self) -> [&Image; 3] {
        [&self.light, &self.opacity, &self.textured]
    }

    fn world_bindings(&self, shared: &Shared, attachments: &Attachments) -> WorldBindings {
        let sun_shadows = attachments.sun_shadows.unwrap_or(shared.no_sun_shadows.view());
        let lamp_shadows = attachments.lamp_shadows.unwrap_or(shared.no_lamp_shadows.view());
        let sun_sampler = if attachments.sun_depth_reversed { &shared.reversed_shadow } else { &shared.shadow };
        WorldBindings {
            fog: (&shared.frame).into(),
            fog_shapes: (&shared.shapes).into(),
            fog_optics: (&shared.optics).into(),
            fog_profiles: (&shared.profiles).into(),
            fog_lamps: (&shared.lamps).into(),
            fog_glows: (&shared.glows).into(),
            fog_sets: (&self.sets).into(),
            fog_noise: Sampled::new(&shared.noise, &shared.repeating),
            fog_pictures: Sampled::new(&shared.pictures, &shared.clamped),
            fog_sun_shadows: Sampled(sun_shadows, sun_sampler.raw()),
            fog_lamp_shadows: Sampled(lamp_shadows, shared.reversed_shadow.raw()),
            fog_grid_light: Sampled::new(&self.light, &shared.clamped),
            fog_grid_opacity: Sampled::new(&self.opacity, &shared.clamped),
            fog_grid_textured: Sampled::new(&self.textured, &shared.clamped),
        }
    }

    fn pass_bindings(&self, shared: &Shared, attachments: &Attachments) -> PassBindings {
        PassBindings {
            scene_depth: Sampled(attachments.depth, shared.exact.raw()),
            scene_color: attachments.color.into(),
            paths: (&self.paths).into(),
            grid_light: (&self.light).into(),
            grid_opacity: (&self.opacity).into(),
            grid_textured: (&self.textured).into(),
            jobs: (&self.jobs).into(),
        }
    }
}
