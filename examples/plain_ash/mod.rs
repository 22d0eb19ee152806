//! Stands for an engine that has never heard of tilemist: plain ash, with its own instance, device, images and
//! command buffer. It does everything the simplest way, and leaves its objects for the process's end to free.

// SAFETY of all these files: every handle comes from the engine's own device, and nothing is ever destroyed.
#![allow(unsafe_op_in_unsafe_fn)]

mod drawing;
mod images;
mod saving;

use ash::vk;
use glam::UVec2;
use std::ffi::CStr;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

pub const SIZE: UVec2 = UVec2::new(640, 360);
const EXTENT: vk::Extent2D = vk::Extent2D { width: SIZE.x, height: SIZE.y };
pub const COLOR: vk::Format = vk::Format::R16G16B16A16_SFLOAT;
pub const DEPTH: vk::Format = vk::Format::D32_SFLOAT;

/// Embeds a shader of shaders/examples.
#[macro_export]
macro_rules! spirv {
    ($name:literal) => {
        include_bytes!(concat!(env!("TILEMIST_SPIRV"), "/examples/", $name, ".spv")).as_slice()
    };
}

pub struct Engine {
    pub instance: ash::Instance,
    pub physical_device: vk::PhysicalDevice,
    pub device: ash::Device,
    /// Recording from the start until `finish`.
    pub commands: vk::CommandBuffer,
    queue: vk::Queue,
    _entry: ash::Entry,
}

impl Engine {
    pub unsafe fn new(extensions: &[&CStr], features: &mut vk::PhysicalDeviceFeatures2) -> Result<Self> {
        let entry = ash::Entry::load()?;
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_2);
        let instance_info = vk::InstanceCreateInfo::default().application_info(&application);
        let instance = entry.create_instance(&instance_info, None)?;

        let physical_device = *instance.enumerate_physical_devices()?.first().ok_or("no Vulkan device")?;
        let families = instance.get_physical_device_queue_family_properties(physical_device);
        let needed = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let family = families.iter().position(|family| family.queue_flags.contains(needed)).ok_or("no queue")? as u32;
        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
        let names: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
        let device_info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&names)
            .push_next(features);
        let device = instance.create_device(physical_device, &device_info, None)?;

        let pool_info = vk::CommandPoolCreateInfo::default().queue_family_index(family);
        let pool = device.create_command_pool(&pool_info, None)?;
        let buffer_info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        let commands = device.allocate_command_buffers(&buffer_info)?[0];
        device.begin_command_buffer(commands, &vk::CommandBufferBeginInfo::default())?;
        let queue = device.get_device_queue(family, 0);
        Ok(Self { instance, physical_device, device, commands, queue, _entry: entry })
    }

    unsafe fn memory(&self, needs: vk::MemoryRequirements, flags: vk::MemoryPropertyFlags) -> Result<vk::DeviceMemory> {
        let types = self.instance.get_physical_device_memory_properties(self.physical_device).memory_types;
        let suits = |index: &u32| {
            needs.memory_type_bits >> index & 1 == 1 && types[*index as usize].property_flags.contains(flags)
        };
        let index = (0..32).find(suits).ok_or("no such memory")?;
        let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
        Ok(self.device.allocate_memory(&info, None)?)
    }
}
