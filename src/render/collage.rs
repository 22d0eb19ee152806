//! Several pictures of the same view in one image, to compare fog methods.

use super::targets::COLOR_FORMAT;
use crate::gpu::{Commands, Image, ImageInfo, Result, State};
use ash::vk;
use glam::UVec2;

/// In `State::ShaderRead` between frames.
pub(super) struct Collage {
    pub image: Image,
}

impl Collage {
    pub fn new(commands: &Commands, size: UVec2) -> Result<Self> {
        let usage =
            vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_DST | vk::ImageUsageFlags::TRANSFER_SRC;
        Ok(Self { image: Image::new(commands.gpu(), "fog panels", ImageInfo::flat(COLOR_FORMAT, size, usage))? })
    }

    /// Copies `panel`, which is in `State::ShaderRead`, to the place with this index in a grid `across` wide.
    /// The first panel clears the image.
    pub fn paste(&self, commands: &Commands, panel: &Image, index: u32, across: u32) {
        let _scope = commands.scope(c"fog panel");
        let (device, layout) = (commands.device(), State::TransferWrite.layout());
        if index == 0 {
            commands.discard(&[&self.image], State::ShaderRead, State::TransferWrite);
            // SAFETY: the image is in the layout given.
            unsafe {
                device.cmd_clear_color_image(
                    commands.raw(),
                    self.image.raw(),
                    layout,
                    &Default::default(),
                    &[self.image.info().whole()],
                )
            };
            commands.barrier(State::TransferWrite, State::TransferWrite);
        } else {
            commands.transition(&self.image, State::ShaderRead, State::TransferWrite);
        }
        // One row and column are left out, as a line between panels.
        let corner = (UVec2::new(index % across, index / across) * panel.size()).min(self.image.size() - panel.size());
        let size = (panel.size() - 1).max(UVec2::ONE);
        let region = vk::ImageCopy::default()
            .src_subresource(panel.info().level(0))
            .dst_subresource(self.image.info().level(0))
            .dst_offset(vk::Offset3D { x: corner.x as i32, y: corner.y as i32, z: 0 })
            .extent(vk::Extent3D { width: size.x, height: size.y, depth: 1 });
        commands.transition(panel, State::ShaderRead, State::TransferRead);
        // SAFETY: both images are in the layouts given, and the region lies within both.
        unsafe {
            device.cmd_copy_image(
                commands.raw(),
                panel.raw(),
                State::TransferRead.layout(),
                self.image.raw(),
                layout,
                &[region],
            )
        };
        commands.transition(panel, State::TransferRead, State::ShaderRead);
        commands.transition(&self.image, State::TransferWrite, State::ShaderRead);
    }
}
