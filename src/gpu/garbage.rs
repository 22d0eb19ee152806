//! Objects and memory that have been dropped, and wait for the frames in flight.

use ash::vk::{self, Handle};
use gpu_allocator::vulkan::{Allocation, Allocator};

pub(super) enum Garbage {
    Object(vk::ObjectType, u64),
    Memory(Allocation),
}

impl Garbage {
    /// # Safety
    /// The device must no longer use the object.
    pub unsafe fn destroy(self, device: &ash::Device, allocator: &mut Allocator) {
        let (kind, raw) = match self {
            Self::Object(kind, raw) => (kind, raw),
            Self::Memory(allocation) => {
                return allocator.free(allocation).unwrap_or_else(|error| log::error!("freeing memory: {error}"));
            }
        };
        // SAFETY: `Owned` made the handle on this device, recorded its type, and gave it up.
        unsafe {
            match kind {
                vk::ObjectType::BUFFER => device.destroy_buffer(Handle::from_raw(raw), None),
                vk::ObjectType::COMMAND_POOL => device.destroy_command_pool(Handle::from_raw(raw), None),
                vk::ObjectType::DESCRIPTOR_POOL => device.destroy_descriptor_pool(Handle::from_raw(raw), None),
                vk::ObjectType::DESCRIPTOR_SET_LAYOUT => {
                    device.destroy_descriptor_set_layout(Handle::from_raw(raw), None)
                }
                vk::ObjectType::IMAGE => device.destroy_image(Handle::from_raw(raw), None),
                vk::ObjectType::IMAGE_VIEW => device.destroy_image_view(Handle::from_raw(raw), None),
                vk::ObjectType::PIPELINE => device.destroy_pipeline(Handle::from_raw(raw), None),
                vk::ObjectType::PIPELINE_LAYOUT => device.destroy_pipeline_layout(Handle::from_raw(raw), None),
                vk::ObjectType::QUERY_POOL => device.destroy_query_pool(Handle::from_raw(raw), None),
                vk::ObjectType::SAMPLER => device.destroy_sampler(Handle::from_raw(raw), None),
                vk::ObjectType::SEMAPHORE => device.destroy_semaphore(Handle::from_raw(raw), None),
                vk::ObjectType::SHADER_MODULE => device.destroy_shader_module(Handle::from_raw(raw), None),
                _ => log::error!("leaked a {kind:?}: it needs an arm in Garbage::destroy"),
            }
        }
    }
}
