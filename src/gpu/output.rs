//! The image that a frame ends in, whether a window's or not.

use super::{Commands, Load, State, Target};
use ash::vk;
use glam::UVec2;

/// A colour attachment that someone else owns. Whatever is given it expects `State::ColorTarget` and leaves it so,
/// and the image must live until those commands have finished.
#[derive(Clone, Copy, Debug)]
pub struct Output {
    /// A 2D view of one level.
    pub view: vk::ImageView,
    /// UNORM or sRGB; either way it ends up holding sRGB.
    pub format: vk::Format,
    /// Its size in pixels. A picture rendered at another size is stretched to fit.
    pub size: UVec2,
}

impl Output {
    /// Renders on top of what it holds: `draw` records the draws, inside a rendering whose viewport and scissor
    /// cover the image. It waits for earlier drawing into the image.
    pub fn draw_over<T>(&self, commands: &Commands, draw: impl FnOnce() -> T) -> T {
        // Blending reads what the last pass wrote.
        commands.barrier(State::ColorTarget, State::ColorTarget);
        commands.render(Target { size: self.size, colors: &[self.view], load: Load::Keep, ..Target::default() }, draw)
    }
}
