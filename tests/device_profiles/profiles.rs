//! The limits and features of the devices that the tests stand in for. None is ever raised above the real driver's.

use ash::vk;
use tilemist::gpu::Requirements;

pub struct Profile {
    /// One that is zero here stays as the driver has it.
    limits: vk::PhysicalDeviceLimits,
    /// If absent, the driver's own.
    features: Option<vk::PhysicalDeviceFeatures>,
    kind: Option<vk::PhysicalDeviceType>,
}

impl Profile {
    pub fn named(name: &str) -> Self {
        let (none, required) = (vk::PhysicalDeviceLimits::default(), Some(Requirements::features().core));
        let desktop = none.max_image_dimension2_d(16384).max_image_dimension3_d(2048).max_image_array_layers(2048);
        match name {
            // MoltenVK, which has no pipeline statistics.
            "apple" => Self {
                limits: desktop
                    .max_per_stage_descriptor_samplers(16)
                    .max_per_stage_descriptor_sampled_images(96)
                    .max_per_stage_descriptor_storage_images(8)
                    .max_per_stage_descriptor_uniform_buffers(31)
                    .max_per_stage_descriptor_storage_buffers(31)
                    .max_bound_descriptor_sets(8)
                    .max_sampler_allocation_count(1024),
                features: required,
                kind: None,
            },
            "intel" => Self {
                limits: desktop
                    .max_per_stage_descriptor_samplers(64)
                    .max_per_stage_descriptor_storage_images(16)
                    .max_bound_descriptor_sets(8)
                    .max_push_constants_size(128)
                    .max_compute_work_group_count([65535; 3]),
                features: None,
                kind: None,
            },
            "weakest" => Self { limits: weakest(), features: required, kind: None },
            // Has the program take the paths that it keeps for hardware.
            "discrete" => Self { limits: none, features: None, kind: Some(vk::PhysicalDeviceType::DISCRETE_GPU) },
            // Less than Vulkan allows, to show that the validation layer hears these limits.
            "broken" => Self { limits: none.max_per_stage_descriptor_samplers(2), features: None, kind: None },
            _ => panic!("there is no device profile \"{name}\""),
        }
    }

    pub fn lower_features(&self, features: &mut vk::PhysicalDeviceFeatures) {
        *features = self.features.unwrap_or(*features);
    }

    pub fn change_properties(&self, properties: &mut vk::PhysicalDeviceProperties) {
        properties.device_type = self.kind.unwrap_or(properties.device_type);
        self.lower_limits(&mut properties.limits);
    }

    fn lower_limits(&self, limits: &mut vk::PhysicalDeviceLimits) {
        macro_rules! lower {
            ($($name:ident $([$index:literal])?),*) => {$(
                let own = self.limits.$name $([$index])?;
                if own > Default::default() {
                    limits.$name $([$index])? = own.min(limits.$name $([$index])?);
                }
            )*};
        }
        lower! {
            max_image_dimension2_d, max_image_dimension3_d, max_image_array_layers, max_uniform_buffer_range,
            max_storage_buffer_range, max_push_constants_size, max_memory_allocation_count,
            max_sampler_allocation_count, max_bound_descriptor_sets, max_per_stage_descriptor_samplers,
            max_per_stage_descriptor_uniform_buffers, max_per_stage_descriptor_storage_buffers,
            max_per_stage_descriptor_sampled_images, max_per_stage_descriptor_storage_images, max_per_stage_resources,
            max_vertex_input_attributes, max_vertex_output_components, max_fragment_input_components,
            max_fragment_output_attachments, max_fragment_combined_output_resources, max_color_attachments,
            max_compute_shared_memory_size, max_compute_work_group_invocations, max_compute_work_group_count[0],
            max_compute_work_group_count[1], max_compute_work_group_count[2], max_framebuffer_width,
            max_framebuffer_height, max_viewport_dimensions[0], max_viewport_dimensions[1], max_sampler_lod_bias
        }
    }
}

/// What the library asks for, and otherwise the least that the Vulkan specification allows.
fn weakest() -> vk::PhysicalDeviceLimits {
    let side = Requirements::limits().max_image_dimension2_d;
    Requirements::limits()
        .max_framebuffer_width(side)
        .max_framebuffer_height(side)
        .max_viewport_dimensions([side; 2])
        .max_image_array_layers(256)
        .max_storage_buffer_range(1 << 27)
        .max_push_constants_size(128)
        .max_memory_allocation_count(4096)
        .max_sampler_allocation_count(4000)
        .max_per_stage_resources(128)
        .max_vertex_input_attributes(16)
        .max_vertex_output_components(64)
        .max_fragment_input_components(64)
        .max_fragment_output_attachments(4)
        .max_color_attachments(4)
        .max_compute_shared_memory_size(16384)
        .max_compute_work_group_invocations(128)
        .max_compute_work_group_count([65535; 3])
        .max_sampler_lod_bias(2.0)
}
