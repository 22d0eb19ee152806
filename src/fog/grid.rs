//! The froxel grid and all else that depends on the size of the picture, with the sets that bind them.

use super::layout::{CullBindings, FogPath, PassBindings, WorldBindings};
use super::shared::Shared;
use super::{Attachments, Frame};
use crate::gpu::constants::*;
use crate::gpu::descriptors::Sampled;
use crate::gpu::{Buffer, Commands, DescriptorSet, Image, ImageInfo, Result, State};
use crate::scene::FogQuality;
use ash::vk;
use glam::{UVec2, UVec3};

/// How large the grid is.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct GridShape {
    pub spacing: u32,
    pub slices: u32,
    pub shadow_taps: u32,
    pub columns: UVec2,
    has_media: bool,
    has_textured: bool,
}

impl GridShape {
    pub fn of(frame: &Frame) -> Self {
        let (spacing, slices, shadow_taps) = match frame.fog.quality {
            FogQuality::Low => (16, 48, 2),
            FogQuality::Medium => (8, 64, 4),
            FogQuality::High => (6, 96, 6),
            FogQuality::Ultra => (4, FOG_MOST_SLICES, 8),
        };
        let volumes = &frame.fog.volumes;
        Self {
            spacing,
            slices,
            shadow_taps,
            // The first and last pixels of each row and column have one, so no pixel lies outside the grid.
            columns: (frame.view.size + spacing - 2) / spacing + 1,
            has_media: frame.fog.height.is_some() || !volumes.is_empty(),
            has_textured: volumes.iter().any(|volume| volume.noise.is_some() || volume.density.is_some()),
        }
    }

    pub fn tiles(&self) -> UVec2 {
        (self.columns + FOG_TILE_COLUMNS - 1) / FOG_TILE_COLUMNS
    }

    /// How many culling sets there are; fog/sets.glsl lists them.
    pub fn sets(&self, lamps: u32) -> u32 {
        FOG_TILE_SETS + 2 * self.tiles().element_product() + lamps * FOG_SETS_PER_LAMP
    }

    pub fn froxels(&self) -> UVec3 {
        self.columns.extend(self.slices)
    }

    pub fn has_media(&self) -> bool {
        self.has_media
    }
}

pub(super) struct Grid {
    pub shape: GridShape,
    pub world_set: DescriptorSet,
    pub cull_set: DescriptorSet,
    pub pass_set: DescriptorSet,
    /// Light, opacity and textured opacity. Between frames they are in `State::ShaderRead`.
    images: [Image; 3],
    pub jobs: Buffer,
    _buffers: [Buffer; 2],
}

impl Grid {
    pub fn new(commands: &Commands, shape: GridShape, shared: &Shared, attachments: &Attachments) -> Result<Self> {
        let gpu = commands.gpu();
        let image = |name, needed| {
            let size = if needed { shape.froxels() } else { UVec3::ONE };
            let usage = vk::ImageUsageFlags::STORAGE | vk::ImageUsageFlags::SAMPLED;
            Image::new(
                gpu,
                name,
                ImageInfo::flat(vk::Format::R16G16B16A16_SFLOAT, size.truncate(), usage).volume(size.z),
            )
        };
        let (light, opacity) = (image("froxel light", shape.has_media)?, image("froxel opacity", shape.has_media)?);
        let textured = image("froxel textured opacity", shape.has_textured)?;
        commands.discard(&[&light, &opacity, &textured], State::Undefined, State::ShaderRead);
        let storage = vk::BufferUsageFlags::STORAGE_BUFFER;
        let sets =
            Buffer::new(gpu, "fog culling sets", 4 * (FOG_SET_WORDS * shape.sets(FOG_MOST_LAMPS)) as usize, storage)?;
        let paths =
            Buffer::new(gpu, "froxel paths", size_of::<FogPath>() * shape.columns.element_product() as usize, storage)?;

        let most_jobs = FOG_FIRST_JOB + shape.tiles().element_product() * shape.slices;
        let jobs =
            Buffer::new(gpu, "froxel jobs", 4 * most_jobs as usize, storage | vk::BufferUsageFlags::INDIRECT_BUFFER)?;

        let sun_sampler = &shared.shadow_samplers[usize::from(attachments.sun_depth_reversed)];
        let world = WorldBindings {
            fog: (&shared.frame).into(),
            fog_shapes: (&shared.shapes).into(),
            fog_optics: (&shared.optics).into(),
            fog_profiles: (&shared.profiles).into(),
            fog_lamps: (&shared.lamps).into(),
            fog_sets: (&sets).into(),
            fog_glows: (&shared.glows).into(),
            fog_noise: Sampled::new(&shared.noise, &shared.repeating),
            fog_pictures: Sampled::new(&shared.pictures, &shared.clamped),
            fog_sun_shadows: Sampled(
                attachments.sun_shadows.unwrap_or(shared.no_sun_shadows.view()),
                sun_sampler.raw(),
            ),
            fog_lamp_shadows: Sampled(
                attachments.lamp_shadows.unwrap_or(shared.no_lamp_shadows.view()),
                shared.shadow_samplers[1].raw(),
            ),
            fog_grid_light: Sampled::new(&light, &shared.clamped),
            fog_grid_opacity: Sampled::new(&opacity, &shared.clamped),
            fog_grid_textured: Sampled::new(&textured, &shared.clamped),
        };
        let pass = PassBindings {
            scene_depth: Sampled(attachments.depth, shared.exact.raw()),
            scene_color: attachments.color.into(),
            paths: (&paths).into(),
            grid_light: (&light).into(),
            grid_opacity: (&opacity).into(),
            grid_textured: (&textured).into(),
            jobs: (&jobs).into(),
        };
        Ok(Self {
            shape,
            world_set: DescriptorSet::new(gpu, "fog world", world)?,
            cull_set: DescriptorSet::new(
                gpu,
                "fog culling",
                CullBindings { sets: (&sets).into(), glows: (&shared.glows).into() },
            )?,
            pass_set: DescriptorSet::new(gpu, "fog passes", pass)?,
            images: [light, opacity, textured],
            jobs,
            _buffers: [sets, paths],
        })
    }

    pub fn begin_writing(&self, commands: &Commands) {
        commands.discard(&self.images.each_ref(), State::ShaderRead, State::ComputeStorage);
    }

    pub fn end_writing(&self, commands: &Commands) {
        self.images.iter().for_each(|image| commands.transition(image, State::ComputeStorage, State::ShaderRead));
    }
}
