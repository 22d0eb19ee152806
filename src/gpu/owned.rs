//! Ownership of Vulkan handles and memory: made with a name, retired on drop.

use super::garbage::Garbage;
use super::{During, Error, Gpu, Result};
use ash::prelude::VkResult;
use ash::vk::{self, Handle};
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};
use std::sync::Arc;

/// A Vulkan object that is destroyed once it is dropped and the frames in flight have finished.
pub struct Owned<H: Handle + Copy> {
    gpu: Arc<Gpu>,
    handle: H,
    serial: u64,
}

impl<H: Handle + Copy> Owned<H> {
    pub(crate) fn new(gpu: &Arc<Gpu>, name: &str, create: impl FnOnce(&ash::Device) -> VkResult<H>) -> Result<Self> {
        let handle = create(&gpu.device).during(&format!("create {name}"))?;
        gpu.set_name(handle, name);
        Ok(Self { gpu: gpu.clone(), handle, serial: gpu.count_creation() })
    }

    /// The handle, valid until the frame in which `self` is dropped has finished.
    pub fn raw(&self) -> H {
        self.handle
    }

    /// Tells it from every other object, which a handle cannot: drivers reuse those.
    pub(crate) fn serial(&self) -> u64 {
        self.serial
    }

    pub(crate) fn gpu(&self) -> &Arc<Gpu> {
        &self.gpu
    }
}

impl<H: Handle + Copy> Drop for Owned<H> {
    fn drop(&mut self) {
        self.gpu.retire(Garbage::Object(H::TYPE, self.handle.as_raw()));
    }
}

/// The memory behind one buffer or image.
pub(super) struct Memory {
    gpu: Arc<Gpu>,
    pub allocation: Allocation,
}

impl Memory {
    pub fn new(
        gpu: &Arc<Gpu>,
        name: &str,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        linear: bool,
    ) -> Result<Self> {
        gpu.count_creation();
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let allocation = gpu
            .allocator()
            .allocate(&AllocationCreateDesc { name, requirements, location, linear, allocation_scheme })
            .map_err(|cause| Error::Allocation { name: name.to_owned(), cause })?;
        Ok(Self { gpu: gpu.clone(), allocation })
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        self.gpu.retire(Garbage::Memory(std::mem::take(&mut self.allocation)));
    }
}
