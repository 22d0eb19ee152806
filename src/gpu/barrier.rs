//! Barriers between the named states of state.rs.

use super::{Commands, Image, State};
use ash::vk::{self, ImageLayout as Layout};

impl Commands<'_> {
    /// Makes all use of the kind `to` wait for, and see, all earlier use of the kind `from`. It serves
    /// buffers, and images that keep their layout. Like every barrier here, it must be outside any rendering.
    pub fn barrier(&self, from: State, to: State) {
        log::trace!("barrier {from:?} → {to:?}");
        let ((src_stage, src_access, _), (dst_stage, dst_access, _)) = (from.meaning(), to.meaning());
        let barriers = [vk::MemoryBarrier2::default()
            .src_stage_mask(src_stage)
            .src_access_mask(src_access)
            .dst_stage_mask(dst_stage)
            .dst_access_mask(dst_access)];
        self.depend(&vk::DependencyInfo::default().memory_barriers(&barriers));
    }

    /// Has `write` record transfers into buffers that are otherwise in `state`. They wait for the frame before,
    /// which may still be reading the old contents, and what reads next waits for them.
    pub(crate) fn rewriting(&self, state: State, write: impl FnOnce()) {
        self.barrier(state, State::TransferWrite);
        write();
        self.barrier(State::TransferWrite, state);
    }

    /// As [`rewriting`](Self::rewriting), for dispatches that write buffers which shaders otherwise only read.
    pub(crate) fn recomputing(&self, dispatch: impl FnOnce()) {
        self.barrier(State::ShaderRead, State::ComputeStorage);
        dispatch();
        self.barrier(State::ComputeStorage, State::ShaderRead);
    }

    /// Moves an image from one state to another, keeping its contents.
    pub(crate) fn transition(&self, image: &Image, from: State, to: State) {
        self.transition_part(image, image.info().whole(), from, to);
    }

    /// Moves several images to `to` with one barrier, each from a state of its own.
    pub(crate) fn transition_all<'i>(&self, images: impl IntoIterator<Item = (&'i Image, State)>, to: State) {
        self.transition_each(images.into_iter().map(|(image, from)| (image, from, to)));
    }

    /// Moves several images in one call, each from one state to another.
    pub(crate) fn transition_each<'i>(&self, images: impl IntoIterator<Item = (&'i Image, State, State)>) {
        let barriers = Vec::from_iter(images.into_iter().map(|(image, from, to)| self.of_whole(image, from, to)));
        self.depend(&vk::DependencyInfo::default().image_memory_barriers(&barriers));
    }

    /// As [`transition`](Self::transition), for some of its levels or layers.
    pub(crate) fn transition_part(&self, image: &Image, part: vk::ImageSubresourceRange, from: State, to: State) {
        self.assert_owns(image.gpu());
        // SAFETY: the image is this device's, and each of the library's passes knows the states of its own.
        unsafe { self.transition_range(image.raw(), part, from, to) };
    }

    /// Moves some levels or layers of any image from one state to another, keeping their contents.
    ///
    /// # Safety
    /// The image must be this device's and outlive the commands. The range must lie within it and be in the state
    /// `from`, and its usage must allow the state `to`.
    pub unsafe fn transition_range(&self, image: vk::Image, range: vk::ImageSubresourceRange, from: State, to: State) {
        self.depend(&vk::DependencyInfo::default().image_memory_barriers(&[image_barrier(image, range, from, to)]));
    }

    /// Moves images that are about to be overwritten. It waits for their last use, `from`, but drops their
    /// contents, so it is also right for images that were never used.
    pub(crate) fn discard(&self, images: &[&Image], from: State, to: State) {
        let barriers = images.iter().map(|image| self.of_whole(image, from, to).old_layout(Layout::UNDEFINED));
        self.depend(&vk::DependencyInfo::default().image_memory_barriers(&Vec::from_iter(barriers)));
    }

    fn of_whole(&self, image: &Image, from: State, to: State) -> vk::ImageMemoryBarrier2<'static> {
        self.assert_owns(image.gpu());
        image_barrier(image.raw(), image.info().whole(), from, to)
    }

    /// As [`transition_range`](Self::transition_range), but it drops their contents.
    ///
    /// # Safety
    /// As for [`transition_range`](Self::transition_range), except that the range may be in any layout.
    pub unsafe fn discard_range(&self, image: vk::Image, range: vk::ImageSubresourceRange, from: State, to: State) {
        let barrier = image_barrier(image, range, from, to).old_layout(Layout::UNDEFINED);
        self.depend(&vk::DependencyInfo::default().image_memory_barriers(&[barrier]));
    }

    fn depend(&self, dependency: &vk::DependencyInfo) {
        self.count(|work| work.barriers += 1);
        // SAFETY: the command buffer is recording, outside any rendering.
        unsafe { self.gpu().synchronization.cmd_pipeline_barrier2(self.raw(), dependency) };
    }
}

fn image_barrier(
    image: vk::Image,
    range: vk::ImageSubresourceRange,
    from: State,
    to: State,
) -> vk::ImageMemoryBarrier2<'static> {
    log::trace!("barrier {from:?} → {to:?}");
    let ((src_stage, src_access, old_layout), (dst_stage, dst_access, new_layout)) = (from.meaning(), to.meaning());
    vk::ImageMemoryBarrier2::default()
        .src_stage_mask(src_stage)
        .src_access_mask(src_access)
        .dst_stage_mask(dst_stage)
        .dst_access_mask(dst_access)
        .old_layout(old_layout)
        .new_layout(new_layout)
        .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
        .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
        .image(image)
        .subresource_range(range)
}
