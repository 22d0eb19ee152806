//! Copies from images to the CPU.

use super::{Buffer, Commands, Error, Image, Result, State};
use ash::vk;
use glam::UVec2;

impl Image {
    /// Records a copy of one level into a new buffer, for [`Buffer::read`] once the commands have finished.
    /// The barrier to the host is recorded too. Layers or slices follow each other, with no padding.
    ///
    /// # Safety
    /// The image must have `TRANSFER_SRC` usage and be in `state`, to which it is returned.
    pub unsafe fn read_back(&self, commands: &Commands, state: State, level: u32) -> Result<Buffer> {
        if level >= self.info().levels {
            return Err(Error::Misuse(format!("the image has no mip level {level}")));
        }
        self.read_part(commands, state, level, UVec2::ZERO, self.info().size(level))
    }

    /// As [`read_back`](Self::read_back), for a rectangle that lies within the level.
    pub(crate) fn read_part(
        &self,
        commands: &Commands,
        state: State,
        level: u32,
        corner: UVec2,
        size: UVec2,
    ) -> Result<Buffer> {
        commands.check_device(self.gpu())?;
        let info = self.info();
        let depth = (info.extent.depth >> level).max(1);
        let texels: usize = [size.x, size.y, depth, info.layers].map(|count| count as usize).iter().product();
        let buffer = Buffer::readback(commands.gpu(), "readback", texels * texel_bytes(info.format)?)?;
        let region = vk::BufferImageCopy::default()
            .image_subresource(info.level(level))
            .image_offset(vk::Offset3D { x: corner.x as i32, y: corner.y as i32, z: 0 })
            .image_extent(vk::Extent3D { width: size.x, height: size.y, depth });

        commands.transition(self, state, State::TransferRead);
        let (device, layout) = (commands.device(), State::TransferRead.layout());
        // SAFETY: the buffer holds the whole region, and the image is in the layout given.
        unsafe { device.cmd_copy_image_to_buffer(commands.raw(), self.raw(), layout, buffer.raw(), &[region]) };
        commands.transition(self, State::TransferRead, state);
        // Waiting for the commands is not enough: only this makes their writes visible to the CPU.
        commands.barrier(State::TransferWrite, State::HostRead);
        Ok(buffer)
    }
}

fn texel_bytes(format: vk::Format) -> Result<usize> {
    use vk::Format as F;
    match format {
        F::R8G8B8A8_UNORM | F::R8G8B8A8_SRGB | F::B8G8R8A8_UNORM | F::B8G8R8A8_SRGB => Ok(4),
        F::R32_UINT | F::R32_SFLOAT | F::D32_SFLOAT => Ok(4),
        F::R16_SFLOAT => Ok(2),
        F::R16G16B16A16_SFLOAT => Ok(8),
        F::R32G32B32A32_SFLOAT => Ok(16),
        _ => Err(Error::Unsupported(format!("images of {format:?} cannot be read back"))),
    }
}
