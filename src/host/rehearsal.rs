//! Compiling a frame's pipelines before the frame, by recording it once and never submitting that.

use super::queue::{Queue, begin, command_buffers};
use crate::gpu::{Commands, Image, ImageInfo, Output, PipelineStore, Result};
use ash::vk;
use glam::UVec2;
use std::sync::Arc;

/// While one lives, each pipeline that is compiled for its device is kept, and every renderer there shares it. It may be
/// cloned, and used on any thread while frames are drawn.
#[derive(Clone)]
pub struct Rehearser {
    store: Arc<PipelineStore>,
    queue_family: u32,
}

impl Rehearser {
    /// It takes the place of any that the device has had.
    pub fn new(queue: &Queue) -> Self {
        Self { store: PipelineStore::new(queue.gpu()), queue_family: queue.adapter().queue_family }
    }

    /// Has `record` make a renderer and draw into a small image of this format. All that it makes is thrown away, but for
    /// the pipelines.
    pub fn rehearse(&self, format: vk::Format, record: impl FnOnce(&Commands, Output) -> Result<()>) -> Result<()> {
        // The frames that go by meanwhile must not destroy what this has dropped, but is still recording with.
        let gpu = self.store.gpu.twin()?;
        self.store.serve(&gpu);
        let info = ImageInfo::flat(format, UVec2::splat(16), vk::ImageUsageFlags::COLOR_ATTACHMENT);
        let (image, (pool, [buffer])) =
            (Image::new(&gpu, "rehearsal", info)?, command_buffers(&gpu, self.queue_family)?);
        // SAFETY: the pool is new, and nothing that is recorded is ever run.
        unsafe {
            begin(&pool, &[buffer])?;
            record(&Commands::new(&gpu, buffer), Output::new(image.view(), format, image.size()))
        }
    }
}
