//! Samplers: how a shader turns coordinates into a filtered value.

use super::{Gpu, Owned, Result};
use ash::vk;
use std::sync::Arc;

/// The choices that go into a `VkSamplerCreateInfo`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SamplerInfo {
    /// The filter where a texel is larger than a pixel.
    pub magnify: vk::Filter,
    /// The filter, within one level, where a texel is smaller than a pixel.
    pub minify: vk::Filter,
    /// How levels are chosen or blended. `None` keeps to level 0.
    pub mips: Option<vk::SamplerMipmapMode>,
    /// What lies outside 0 to 1, across and down.
    pub wrap: [vk::SamplerAddressMode; 2],
    /// What `CLAMP_TO_BORDER` finds there.
    pub border: vk::BorderColor,
    /// The most taps along a stretched footprint. 1 turns anisotropic filtering off, and so does a nearest filter.
    pub anisotropy: f32,
    /// Added to the level of detail.
    pub lod_bias: f32,
    /// Compare each texel with a reference, and filter the answers: for shadow maps.
    pub compare: Option<vk::CompareOp>,
}

impl SamplerInfo {
    /// No filtering: for `texelFetch`, and for images such as depth and index maps that must not be blended.
    pub const NEAREST: Self = Self {
        magnify: vk::Filter::NEAREST,
        minify: vk::Filter::NEAREST,
        mips: None,
        wrap: [vk::SamplerAddressMode::CLAMP_TO_EDGE; 2],
        border: vk::BorderColor::FLOAT_TRANSPARENT_BLACK,
        anisotropy: 1.0,
        lod_bias: 0.0,
        compare: None,
    };
    /// Bilinear in level 0, clamped.
    pub const LINEAR: Self = Self { magnify: vk::Filter::LINEAR, minify: vk::Filter::LINEAR, ..Self::NEAREST };
    /// Bilinear in two levels and linear between them, repeating.
    pub const TRILINEAR: Self =
        Self { mips: Some(vk::SamplerMipmapMode::LINEAR), wrap: [vk::SamplerAddressMode::REPEAT; 2], ..Self::LINEAR };

    /// The anisotropy that it really gets: Vulkan leaves it to the driver what a nearest filter would do with any.
    pub fn usable_anisotropy(&self) -> f32 {
        if [self.magnify, self.minify].contains(&vk::Filter::NEAREST) { 1.0 } else { self.anisotropy }
    }

    /// The create-info that these choices stand for, within the limits of the device.
    pub fn create_info(&self, gpu: &Gpu) -> vk::SamplerCreateInfo<'static> {
        let most_bias = gpu.limits.max_sampler_lod_bias;
        vk::SamplerCreateInfo::default()
            .mag_filter(self.magnify)
            .min_filter(self.minify)
            .mipmap_mode(self.mips.unwrap_or(vk::SamplerMipmapMode::NEAREST))
            .address_mode_u(self.wrap[0])
            .address_mode_v(self.wrap[1])
            .address_mode_w(self.wrap[1])
            .border_color(self.border)
            .mip_lod_bias(self.lod_bias.clamp(-most_bias, most_bias))
            .anisotropy_enable(self.usable_anisotropy() > 1.0)
            .max_anisotropy(self.usable_anisotropy().clamp(1.0, gpu.limits.max_sampler_anisotropy))
            .compare_enable(self.compare.is_some())
            .compare_op(self.compare.unwrap_or(vk::CompareOp::NEVER))
            // Vulkan has no "mips off". A limit of 0.25 rounds to level 0 yet still tells minifying from magnifying.
            .max_lod(if self.mips.is_some() { vk::LOD_CLAMP_NONE } else { 0.25 })
    }
}

/// An owned `VkSampler`.
pub type Sampler = Owned<vk::Sampler>;

impl Sampler {
    /// Makes a sampler. Descriptor sets do not keep it alive: hold it for as long as one that names it is used.
    pub(crate) fn with(gpu: &Arc<Gpu>, name: &str, info: SamplerInfo) -> Result<Self> {
        // SAFETY: the create-info is within the device's limits, and anisotropy is a required feature.
        Owned::new(gpu, name, |device| unsafe { device.create_sampler(&info.create_info(gpu), None) })
    }
}
