//! The image that a frame ends in, whether a window's or not.

use super::{Commands, Load, State, Target};
use ash::vk;
use glam::UVec2;
use std::marker::PhantomData;

/// A colour attachment that someone else owns, and has lent for `'a`.
#[derive(Clone, Copy, Debug)]
pub struct Output<'a> {
    pub(crate) view: vk::ImageView,
    pub(crate) format: vk::Format,
    pub(crate) size: UVec2,
    loan: PhantomData<&'a ()>,
}

impl Output<'_> {
    /// `format` is UNORM or sRGB; either way the image ends up holding sRGB. A picture rendered at another `size` is
    /// stretched to fit.
    ///
    /// # Safety
    /// `view` must be a 2D view of one level, of this format and size, on the device that will draw into it. The
    /// image must be in `State::ColorTarget` whenever the result is used, and live until those commands have finished.
    pub unsafe fn new(view: vk::ImageView, format: vk::Format, size: UVec2) -> Self {
        Self { view, format, size, loan: PhantomData }
    }

    /// Its size in pixels.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Renders on top of what it holds: `draw` records the draws, inside a rendering whose viewport and scissor
    /// cover the image. It waits for earlier drawing into the image.
    pub(crate) fn draw_over<T>(&self, commands: &Commands, draw: impl FnOnce() -> T) -> T {
        commands.wait_for_output();
        // Blending reads what the last pass wrote.
        commands.barrier(State::ColorTarget, State::ColorTarget);
        commands.render(Target { size: self.size, colors: &[self.view], load: Load::Keep, ..Target::default() }, draw)
    }
}
