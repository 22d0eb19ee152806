//! Mip chains, built level by level.
//!
//! Where every level is exactly half the last, a linear blit is a perfect 2×2 box filter. At an odd size it
//! is not: 5 texels blitted to 2 lose the middle one. Such chains go through a compute shader that weighs
//! each texel by its area. Both ways average sRGB colour in linear light.

use super::descriptors::{Rgba8Storage, bindings};
use super::program::{Program, shader, shader_struct};
use super::{Commands, DescriptorSet, Gpu, Image, ImageInfo, Pipeline, Pipelines, Result, State};
use ash::vk;
use std::sync::Arc;

bindings! {
    struct Levels { larger: Rgba8Storage, smaller: Rgba8Storage }
}

shader_struct! {
    struct Shrink { srgb: u32 }
}

pub(crate) const PROGRAM: Program =
    Program::new("shrink mip level", &[shader!("mips/shrink.comp")], &[Levels::LAYOUT]).push::<Shrink>();

/// Adds a whole chain of levels to `info`, and the usage that building it takes.
pub(super) fn with_chain(gpu: &Gpu, info: ImageInfo) -> ImageInfo {
    let size = info.size(0);
    let levels = size.max_element().ilog2() + 1;
    let chained = ImageInfo { levels, usage: info.usage | vk::ImageUsageFlags::TRANSFER_SRC, ..info };
    let blits = vk::FormatFeatureFlags::BLIT_SRC
        | vk::FormatFeatureFlags::BLIT_DST
        | vk::FormatFeatureFlags::SAMPLED_IMAGE_FILTER_LINEAR;
    if size.x.is_power_of_two() && size.y.is_power_of_two() && gpu.format_features(info.format).contains(blits) {
        return chained;
    }
    // Few devices can store to an sRGB image, so the shader writes through a UNORM view and encodes by hand.
    let flags = vk::ImageCreateFlags::MUTABLE_FORMAT | vk::ImageCreateFlags::EXTENDED_USAGE;
    ImageInfo { usage: chained.usage | vk::ImageUsageFlags::STORAGE, flags, ..chained }
}

pub(super) struct MipBuilder {
    shrink: Arc<Pipeline>,
}

impl MipBuilder {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        Ok(Self { shrink: Pipelines::new(gpu).compute(&PROGRAM, &[])? })
    }

    /// Fills every level from level 0. Takes the image from `TransferWrite` to `ShaderRead`.
    pub fn build(&self, commands: &Commands, image: &Image) -> Result<()> {
        let _scope = commands.scope(c"mip chain");
        if image.info().usage.contains(vk::ImageUsageFlags::STORAGE) {
            self.dispatch_levels(commands, image)
        } else {
            blit_levels(commands, image);
            Ok(())
        }
    }

    fn dispatch_levels(&self, commands: &Commands, image: &Image) -> Result<()> {
        let info = image.info();
        let as_storage = ImageInfo { format: vk::Format::R8G8B8A8_UNORM, usage: vk::ImageUsageFlags::STORAGE, ..*info };
        let views = (0..info.levels)
            .map(|level| image.partial_view("mip level", as_storage, one_level(image, level)))
            .collect::<Result<Vec<_>>>()?;
        let shrink = Shrink { srgb: super::is_srgb(info.format).into() };

        commands.transition(image, State::TransferWrite, State::ComputeStorage);
        for (pair, level) in views.windows(2).zip(1..) {
            let levels = Levels { larger: pair[0].raw().into(), smaller: pair[1].raw().into() };
            let set = DescriptorSet::new(commands.gpu(), "mip levels", levels)?;
            commands.bind(&self.shrink, &[&set]).push(&shrink).dispatch_over(info.size(level).extend(info.layers));
            // The level just written is the next dispatch's source.
            commands.barrier(State::ComputeStorage, State::ComputeStorage);
        }
        commands.transition(image, State::ComputeStorage, State::ShaderRead);
        Ok(())
    }
}

fn blit_levels(commands: &Commands, image: &Image) {
    let info = image.info();
    let corners = |level| {
        let size = info.size(level).as_ivec2();
        [vk::Offset3D::default(), vk::Offset3D { x: size.x, y: size.y, z: 1 }]
    };
    // A level is read by the next blit only once its own upload or blit has finished.
    let becomes_source =
        |level| commands.transition_part(image, one_level(image, level), State::TransferWrite, State::TransferRead);

    becomes_source(0);
    for level in 1..info.levels {
        let blit = vk::ImageBlit::default()
            .src_subresource(info.level(level - 1))
            .src_offsets(corners(level - 1))
            .dst_subresource(info.level(level))
            .dst_offsets(corners(level));
        let (device, raw) = (commands.device(), image.raw());
        let (from, to) = (State::TransferRead.layout(), State::TransferWrite.layout());
        // SAFETY: both levels exist and are in the layouts given, and `with_chain` checked the format.
        unsafe { device.cmd_blit_image(commands.raw(), raw, from, raw, to, &[blit], vk::Filter::LINEAR) };
        becomes_source(level);
    }
    // The last level became a source too, so that all can leave in one barrier.
    commands.transition(image, State::TransferRead, State::ShaderRead);
}

fn one_level(image: &Image, level: u32) -> vk::ImageSubresourceRange {
    image.info().whole().base_mip_level(level).level_count(1)
}
