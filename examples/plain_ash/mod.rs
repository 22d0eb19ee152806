//! Stands for an engine that has never heard of tilemist: plain ash, with its own instance, device, images and
//! command buffers. It does everything the simplest way, and leaves its objects for the process's end to free.

// SAFETY of all these files: every handle comes from the engine's own device, and nothing is ever destroyed.
#![allow(unsafe_op_in_unsafe_fn)]

pub mod drawing;
pub mod images;
mod saving;

use ash::vk;
use glam::UVec2;
use std::ffi::CStr;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

pub const SIZE: UVec2 = UVec2::new(640, 360);
const FRAMES_IN_FLIGHT: usize = 2;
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
    /// The command buffer of the frame that is being recorded.
    pub commands: vk::CommandBuffer,
    frames: Vec<(vk::CommandBuffer, vk::Fence)>,
    frames_begun: u64,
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

        let resettable = vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER;
        let pool_info = vk::CommandPoolCreateInfo::default().queue_family_index(family).flags(resettable);
        let buffer_info = vk::CommandBufferAllocateInfo::default()
            .command_pool(device.create_command_pool(&pool_info, None)?)
            .command_buffer_count(FRAMES_IN_FLIGHT as u32);
        let signalled = vk::FenceCreateInfo::default().flags(vk::FenceCreateFlags::SIGNALED);
        let with_fence = |commands| Ok((commands, device.create_fence(&signalled, None)?));
        let frames =
            device.allocate_command_buffers(&buffer_info)?.into_iter().map(with_fence).collect::<Result<_>>()?;
        let (queue, commands) = (device.get_device_queue(family, 0), vk::CommandBuffer::null());
        Ok(Self { instance, physical_device, device, commands, frames, frames_begun: 0, queue, _entry: entry })
    }

    /// Submits the frame that was being recorded, and starts the next as soon as its command buffer is free.
    /// Returns the new frame's number, and that of the oldest which may still be running.
    pub unsafe fn next_frame(&mut self) -> Result<(u64, u64)> {
        self.submit()?;
        let frame = self.frames_begun;
        let (commands, fence) = self.frames[frame as usize % FRAMES_IN_FLIGHT];
        self.device.wait_for_fences(&[fence], true, u64::MAX)?;
        self.device.reset_fences(&[fence])?;
        self.device.begin_command_buffer(commands, &vk::CommandBufferBeginInfo::default())?;
        (self.commands, self.frames_begun) = (commands, frame + 1);
        Ok((frame, (frame + 1).saturating_sub(FRAMES_IN_FLIGHT as u64)))
    }

    unsafe fn submit(&self) -> Result<()> {
        let Some(&(commands, fence)) = self.frames.iter().find(|frame| frame.0 == self.commands) else { return Ok(()) };
        self.device.end_command_buffer(commands)?;
        Ok(self.device.queue_submit(self.queue, &[vk::SubmitInfo::default().command_buffers(&[commands])], fence)?)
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
