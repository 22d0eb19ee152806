//! What the library needs of a device, as data.

use ash::vk;
use std::ffi::CStr;

/// What a device must offer, and its creator enable, before it is lent to a [`Gpu`](super::Gpu).
pub struct Requirements;

/// The feature structures to chain into `VkDeviceCreateInfo`.
pub struct Features {
    /// For `pEnabledFeatures`.
    pub core: vk::PhysicalDeviceFeatures,
    /// For the `pNext` chain.
    pub dynamic_rendering: vk::PhysicalDeviceDynamicRenderingFeatures<'static>,
    /// For the `pNext` chain.
    pub synchronization2: vk::PhysicalDeviceSynchronization2Features<'static>,
}

impl Features {
    /// All three as one structure for the `pNext` chain, in place of `pEnabledFeatures`.
    pub fn chain(&mut self) -> vk::PhysicalDeviceFeatures2<'_> {
        vk::PhysicalDeviceFeatures2::default()
            .features(self.core)
            .push_next(&mut self.dynamic_rendering)
            .push_next(&mut self.synchronization2)
    }
}

impl Requirements {
    /// The lowest version of instance and device. Not 1.3: under RenderDoc many drivers report 1.2.
    pub const API_VERSION: u32 = vk::API_VERSION_1_2;
    /// Device extensions to enable.
    pub const EXTENSIONS: [&'static CStr; 2] = [ash::khr::dynamic_rendering::NAME, ash::khr::synchronization2::NAME];
    /// Every command buffer given to the library must be for a queue that can do both.
    pub const QUEUE: vk::QueueFlags =
        vk::QueueFlags::from_raw(vk::QueueFlags::GRAPHICS.as_raw() | vk::QueueFlags::COMPUTE.as_raw());
    /// The side of a 3D image, which bounds the fog's grid.
    pub(crate) const VOLUME_SIDE: u32 = 2048;

    /// The least that a device may report. For a limit that is zero here, what Vulkan guarantees is enough.
    pub fn limits() -> vk::PhysicalDeviceLimits {
        vk::PhysicalDeviceLimits::default()
            .max_image_dimension2_d(8192)
            .max_image_dimension3_d(Self::VOLUME_SIDE)
            .max_uniform_buffer_range(1 << 16)
            .max_bound_descriptor_sets(4)
            .max_per_stage_descriptor_samplers(16)
            .max_per_stage_descriptor_sampled_images(32)
            .max_per_stage_descriptor_uniform_buffers(12)
            .max_per_stage_descriptor_storage_buffers(8)
            .max_per_stage_descriptor_storage_images(8)
            .max_fragment_combined_output_resources(16)
    }

    /// The features to enable.
    pub fn features() -> Features {
        Features {
            core: vk::PhysicalDeviceFeatures::default()
                .sampler_anisotropy(true)
                .depth_clamp(true)
                .shader_storage_image_extended_formats(true),
            dynamic_rendering: vk::PhysicalDeviceDynamicRenderingFeatures::default().dynamic_rendering(true),
            synchronization2: vk::PhysicalDeviceSynchronization2Features::default().synchronization2(true),
        }
    }

    /// Names whatever `device` lacks. It is fit for use if the list is empty.
    ///
    /// # Safety
    /// `device` must come from `instance`.
    pub unsafe fn missing(instance: &ash::Instance, device: vk::PhysicalDevice) -> Vec<String> {
        // SAFETY: the caller vouches for the handle, and these calls only read.
        let (properties, features, extensions, depth) = unsafe {
            (
                instance.get_physical_device_properties(device),
                instance.get_physical_device_features(device),
                instance.enumerate_device_extension_properties(device).unwrap_or_default(),
                instance.get_physical_device_format_properties(device, vk::Format::D32_SFLOAT),
            )
        };
        shortfalls(&properties, &features, &extensions, depth.optimal_tiling_features)
    }
}

pub(crate) fn has_extension(offered: &[vk::ExtensionProperties], name: &CStr) -> bool {
    offered.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
}

fn named_limits(limits: &vk::PhysicalDeviceLimits) -> [(&'static str, u32); 7] {
    [
        ("maxImageDimension2D", limits.max_image_dimension2_d),
        ("maxImageDimension3D", limits.max_image_dimension3_d),
        ("maxUniformBufferRange", limits.max_uniform_buffer_range),
        ("maxPerStageDescriptorSampledImages", limits.max_per_stage_descriptor_sampled_images),
        ("maxPerStageDescriptorStorageBuffers", limits.max_per_stage_descriptor_storage_buffers),
        ("maxPerStageDescriptorStorageImages", limits.max_per_stage_descriptor_storage_images),
        ("maxFragmentCombinedOutputResources", limits.max_fragment_combined_output_resources),
    ]
}

fn shortfalls(
    properties: &vk::PhysicalDeviceProperties,
    features: &vk::PhysicalDeviceFeatures,
    extensions: &[vk::ExtensionProperties],
    depth: vk::FormatFeatureFlags,
) -> Vec<String> {
    let needs = [
        ("Vulkan 1.2", properties.api_version >= Requirements::API_VERSION),
        ("samplerAnisotropy", features.sampler_anisotropy == vk::TRUE),
        ("depthClamp", features.depth_clamp == vk::TRUE),
        ("shaderStorageImageExtendedFormats", features.shader_storage_image_extended_formats == vk::TRUE),
        ("D32_SFLOAT depth attachments", depth.contains(vk::FormatFeatureFlags::DEPTH_STENCIL_ATTACHMENT)),
    ];
    let pairs = named_limits(&Requirements::limits()).into_iter().zip(named_limits(&properties.limits));
    let too_low =
        pairs.filter(|((_, least), (_, own))| own < least).map(|((name, least), _)| format!("{name} of {least}"));
    let absent = Requirements::EXTENSIONS.into_iter().filter(|name| !has_extension(extensions, name));
    let unmet = needs.into_iter().filter(|(_, met)| !met).map(|(name, _)| name.to_owned());
    unmet.chain(too_low).chain(absent.map(|name| name.to_string_lossy().into_owned())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_old_device_is_told_all_that_it_lacks() {
        let limits =
            Requirements::limits().max_uniform_buffer_range(1 << 14).max_per_stage_descriptor_storage_images(4);
        let properties = vk::PhysicalDeviceProperties::default().api_version(vk::API_VERSION_1_1).limits(limits);
        let features =
            vk::PhysicalDeviceFeatures::default().depth_clamp(true).shader_storage_image_extended_formats(true);
        let extension = vk::ExtensionProperties::default().extension_name(ash::khr::synchronization2::NAME).unwrap();
        let missing =
            shortfalls(&properties, &features, &[extension], vk::FormatFeatureFlags::DEPTH_STENCIL_ATTACHMENT);
        let (uniforms, storage) = ("maxUniformBufferRange of 65536", "maxPerStageDescriptorStorageImages of 8");
        assert_eq!(missing, ["Vulkan 1.2", "samplerAnisotropy", uniforms, storage, "VK_KHR_dynamic_rendering"]);
    }
}
