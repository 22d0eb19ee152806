//! Clearing and copying images.

use super::{Commands, Image, State};
use ash::vk;
use glam::UVec2;

impl Commands<'_> {
    /// Sets a colour image to zero, after its use of the kind `from`, and leaves it in `to`.
    pub(crate) fn clear_image(&self, image: &Image, from: State, to: State) {
        self.clear_images(&[image], from, to);
    }

    /// Zeroes several, with the same two barriers for all.
    pub(crate) fn clear_images(&self, images: &[&Image], from: State, to: State) {
        self.discard(images, from, State::TransferWrite);
        let (layout, zero) = (State::TransferWrite.layout(), vk::ClearColorValue::default());
        for image in images {
            // SAFETY: the image is in the layout given.
            unsafe {
                self.device().cmd_clear_color_image(self.raw(), image.raw(), layout, &zero, &[image.info().whole()])
            };
        }
        self.transition_all(images.iter().map(|image| (*image, State::TransferWrite)), to);
    }

    /// Copies the top left of one image to `corner` of another. Each leaves its state for the copy alone.
    pub(crate) fn copy_image(
        &self,
        (source, source_state): (&Image, State),
        (target, target_state): (&Image, State),
        corner: UVec2,
        size: UVec2,
    ) {
        let region = vk::ImageCopy::default()
            .src_subresource(source.info().level(0))
            .dst_subresource(target.info().level(0))
            .dst_offset(vk::Offset3D { x: corner.x as i32, y: corner.y as i32, z: 0 })
            .extent(vk::Extent3D { width: size.x, height: size.y, depth: 1 });
        self.transition(source, source_state, State::TransferRead);
        self.transition(target, target_state, State::TransferWrite);
        let (from, to) = (State::TransferRead.layout(), State::TransferWrite.layout());
        // SAFETY: both images are in the layouts given, and callers keep the region within both.
        unsafe { self.device().cmd_copy_image(self.raw(), source.raw(), from, target.raw(), to, &[region]) };
        self.transition(source, State::TransferRead, source_state);
        self.transition(target, State::TransferWrite, target_state);
    }
}
