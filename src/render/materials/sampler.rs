//! From a scene's words for a sampler to Vulkan's.

use crate::gpu::SamplerInfo;
use crate::scene::{Material, Mips, SamplerSettings, TexelFilter, Wrap};
use ash::vk;

/// The sampler that a material with a plain `texture` gets.
pub fn sampler_info(material: &Material) -> SamplerInfo {
    info_of(material.sampler.unwrap_or_default(), material.anisotropy)
}

pub(super) fn info_of(settings: SamplerSettings, anisotropy: f32) -> SamplerInfo {
    let filter = |filter| if filter == TexelFilter::Nearest { vk::Filter::NEAREST } else { vk::Filter::LINEAR };
    SamplerInfo {
        magnify: filter(settings.magnify),
        minify: filter(settings.minify),
        mips: match settings.mips {
            Mips::None => None,
            Mips::Nearest => Some(vk::SamplerMipmapMode::NEAREST),
            Mips::Linear => Some(vk::SamplerMipmapMode::LINEAR),
        },
        wrap: settings.wrap.map(|wrap| match wrap {
            Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
            Wrap::MirroredRepeat => vk::SamplerAddressMode::MIRRORED_REPEAT,
            Wrap::ClampToEdge => vk::SamplerAddressMode::CLAMP_TO_EDGE,
            Wrap::Border => vk::SamplerAddressMode::CLAMP_TO_BORDER,
        }),
        border: vk::BorderColor::FLOAT_OPAQUE_BLACK,
        anisotropy,
        lod_bias: settings.lod_bias,
        compare: None,
    }
}
