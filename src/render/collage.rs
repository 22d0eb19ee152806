//! Several pictures of the same view in one image, to compare fog methods.

use super::targets::COLOR_FORMAT;
use crate::gpu::{Commands, Gpu, Image, ImageInfo, Result, State};
use ash::vk::{self, ImageUsageFlags as Usage};
use glam::UVec2;
use std::sync::Arc;

/// In `State::ShaderRead` between frames.
pub(super) struct Collage {
    pub image: Image,
}

impl Collage {
    pub fn new(gpu: &Arc<Gpu>, size: UVec2) -> Result<Self> {
        let usage = Usage::SAMPLED | Usage::TRANSFER_DST | Usage::TRANSFER_SRC;
        Ok(Self { image: Image::new(gpu, "fog panels", ImageInfo::flat(COLOR_FORMAT, size, usage))? })
    }

    /// Copies `panel`, which is in `State::ShaderRead`, to the place with this index in a grid `across` wide.
    /// The first panel clears the image.
    pub fn paste(&self, commands: &Commands, panel: &Image, index: u32, across: u32) {
        let _scope = commands.scope(c"fog panel");
        if index == 0 {
            self.clear(commands);
        }
        let corner = (UVec2::new(index % across, index / across) * panel.size()).min(self.image.size() - panel.size());
        // One row and column are left out, as a line between panels.
        let size = (panel.size() - 1).max(UVec2::ONE);
        let region = vk::ImageCopy::default()
            .src_subresource(panel.info().level(0))
            .dst_subresource(self.image.info().level(0))
            .dst_offset(vk::Offset3D { x: corner.x as i32, y: corner.y as i32, z: 0 })
            .extent(vk::Extent3D { width: size.x, height: size.y, depth: 1 });

        // Both images leave their usual state for the copy alone.
        commands.transition(panel, State::ShaderRead, State::TransferRead);
        commands.transition(&self.image, State::ShaderRead, State::TransferWrite);
        let (device, from, to) = (commands.device(), State::TransferRead.layout(), State::TransferWrite.layout());
        // SAFETY: both images are in the layouts given, and the region lies within both.
        unsafe { device.cmd_copy_image(commands.raw(), panel.raw(), from, self.image.raw(), to, &[region]) };
        commands.transition(panel, State::TransferRead, State::ShaderRead);
        commands.transition(&self.image, State::TransferWrite, State::ShaderRead);
    }

    fn clear(&self, commands: &Commands) {
        // The last frame may still be reading it.
        commands.discard(&[&self.image], State::ShaderRead, State::TransferWrite);
        let (device, layout) = (commands.device(), State::TransferWrite.layout());
        let (black, whole) = (vk::ClearColorValue::default(), self.image.info().whole());
        // SAFETY: the image is in the layout given.
        unsafe { device.cmd_clear_color_image(commands.raw(), self.image.raw(), layout, &black, &[whole]) };
        commands.transition(&self.image, State::TransferWrite, State::ShaderRead);
    }
}
