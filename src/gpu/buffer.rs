//! Buffers, and the ways that bytes get in and out of them.

use super::owned::Memory;
use super::{Commands, During, Error, Gpu, Owned, Result, State};
use ash::vk;
use bytemuck::Pod;
use gpu_allocator::MemoryLocation;
use std::sync::Arc;

/// The most that one `vkCmdUpdateBuffer` may carry.
const UPDATE_LIMIT: usize = 65536;

/// A buffer with its memory. It may be dropped while frames that use it are in flight.
pub struct Buffer {
    buffer: Owned<vk::Buffer>,
    memory: Memory,
    size: usize,
    /// The frame that it was made in, which is the one that fills a readback buffer.
    frame: u64,
}

impl Buffer {
    /// A buffer in device memory, with undefined contents, which transfers may also read and write.
    pub(crate) fn new(gpu: &Arc<Gpu>, name: &str, size: usize, usage: vk::BufferUsageFlags) -> Result<Self> {
        let most = gpu.limits.max_storage_buffer_range;
        if usage.contains(vk::BufferUsageFlags::STORAGE_BUFFER) && size > most as usize {
            return Err(Error::Unsupported(format!("{name} would take {size} bytes, but this device binds {most}")));
        }
        let transfers = vk::BufferUsageFlags::TRANSFER_SRC | vk::BufferUsageFlags::TRANSFER_DST;
        Self::in_memory(gpu, name, size, usage | transfers, MemoryLocation::GpuOnly)
    }

    /// A host-visible buffer that holds `parts` end to end, for a transfer to read. That needs no barrier
    /// in commands submitted later.
    pub(crate) fn staging(gpu: &Arc<Gpu>, name: &str, parts: &[&[u8]]) -> Result<Self> {
        let size = parts.iter().map(|part| part.len()).sum();
        let mut buffer =
            Self::in_memory(gpu, name, size, vk::BufferUsageFlags::TRANSFER_SRC, MemoryLocation::CpuToGpu)?;
        let mapped = buffer.memory.allocation.mapped_slice_mut().ok_or(vk::Result::ERROR_MEMORY_MAP_FAILED);
        let mapped = mapped.during("map a staging buffer")?;
        let mut start = 0;
        for part in parts {
            mapped[start..start + part.len()].copy_from_slice(part);
            start += part.len();
        }
        Ok(buffer)
    }

    /// A host-visible buffer for a transfer to write, and [`read`](Self::read) to read.
    pub(crate) fn readback(gpu: &Arc<Gpu>, name: &str, size: usize) -> Result<Self> {
        Self::in_memory(gpu, name, size, vk::BufferUsageFlags::TRANSFER_DST, MemoryLocation::GpuToCpu)
    }

    /// A device buffer, with the copy that fills it and the barrier that leaves it in `state`.
    pub(crate) fn filled<T: Pod>(
        commands: &Commands,
        name: &str,
        data: &[T],
        usage: vk::BufferUsageFlags,
        state: State,
    ) -> Result<Self> {
        let staging = Self::staging(commands.gpu(), &format!("{name} (staging)"), &[bytemuck::cast_slice(data)])?;
        let buffer = Self::new(commands.gpu(), name, staging.size, usage)?;
        commands.copy_buffer(&staging, &buffer);
        commands.barrier(State::TransferWrite, state);
        Ok(buffer)
    }

    fn in_memory(
        gpu: &Arc<Gpu>,
        name: &str,
        size: usize,
        usage: vk::BufferUsageFlags,
        location: MemoryLocation,
    ) -> Result<Self> {
        // Vulkan has no empty buffers.
        let size = size.max(4);
        let info = vk::BufferCreateInfo::default().size(size as u64).usage(usage);
        // SAFETY: the create-info is complete, and the memory is made for this buffer's requirements.
        unsafe {
            let buffer = Owned::new(gpu, name, |device| device.create_buffer(&info, None))?;
            let memory =
                Memory::new(gpu, name, gpu.device.get_buffer_memory_requirements(buffer.raw()), location, true)?;
            let allocation = &memory.allocation;
            gpu.device
                .bind_buffer_memory(buffer.raw(), allocation.memory(), allocation.offset())
                .during("bind memory")?;
            Ok(Self { buffer, memory, size, frame: gpu.frame() })
        }
    }

    /// The handle, valid until the frame in which the buffer is dropped has finished.
    pub fn raw(&self) -> vk::Buffer {
        self.buffer.raw()
    }

    /// See [`Owned::serial`].
    pub(crate) fn serial(&self) -> u64 {
        self.buffer.serial()
    }

    /// The size in bytes.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Copies out what was read back. It fails until [`Gpu::begin_frame`] has been told that the frame which recorded
    /// that has finished.
    pub fn read<T: Pod>(&self) -> Result<Vec<T>> {
        if size_of::<T>() == 0 {
            return Err(Error::Misuse("a buffer cannot be read as values of no size".into()));
        }
        let mapped = self.memory.allocation.mapped_slice().filter(|_| self.buffer.gpu().has_finished(self.frame));
        let bytes = mapped.ok_or_else(|| Error::Misuse("the frame that reads this back has not finished".into()))?;
        Ok(bytes[..self.size].chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect())
    }
}

impl Commands<'_> {
    /// Fails unless the buffer is of the same device.
    pub(crate) fn check_owns(&self, buffer: &Buffer) -> Result<()> {
        self.check_device(buffer.buffer.gpu())
    }

    /// Fills a buffer with zeros as a transfer. It records no barrier.
    pub(crate) fn zero_buffer(&self, buffer: &Buffer) {
        // SAFETY: the command buffer is recording, outside any rendering.
        unsafe { self.device().cmd_fill_buffer(self.raw(), buffer.raw(), 0, vk::WHOLE_SIZE, 0) };
    }

    /// Writes the start of `buffer` as a transfer. The data travels in the command buffer, so frames in
    /// flight need no copies of their own. It records no barrier: see [`rewriting`](Self::rewriting).
    ///
    /// # Panics
    /// If the data does not fit, or is not whole 32-bit words.
    pub(crate) fn update_buffer<T: Pod>(&self, buffer: &Buffer, data: &[T]) {
        self.update_buffer_at(buffer, 0, data);
    }

    /// Records a write of `data` into `buffer`, from the element `first` on.
    pub(crate) fn update_buffer_at<T: Pod>(&self, buffer: &Buffer, first: usize, data: &[T]) {
        self.assert_owns(buffer.buffer.gpu());
        let (start, bytes): (_, &[u8]) = (first * size_of::<T>(), bytemuck::cast_slice(data));
        assert!(start + bytes.len() <= buffer.size && bytes.len().is_multiple_of(4));
        for (index, chunk) in bytes.chunks(UPDATE_LIMIT).enumerate() {
            // SAFETY: the range was checked above, and the command buffer is recording.
            unsafe {
                self.device().cmd_update_buffer(self.raw(), buffer.raw(), (start + index * UPDATE_LIMIT) as u64, chunk)
            };
        }
    }

    /// Copies as much of `source` as fits in `destination`, which must be in `State::TransferRead` and
    /// `State::TransferWrite`. It records no barrier.
    pub(crate) fn copy_buffer(&self, source: &Buffer, destination: &Buffer) {
        let region = vk::BufferCopy::default().size(source.size.min(destination.size) as u64);
        // SAFETY: the region lies in both buffers, and the command buffer is recording.
        unsafe { self.device().cmd_copy_buffer(self.raw(), source.raw(), destination.raw(), &[region]) };
    }
}
