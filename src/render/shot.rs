//! What the renderer is asked to draw.

use super::Assets;
use crate::scene::{Scene, View};
use glam::UVec2;

/// All that a frame depends on. Equal shots give equal pictures, whatever was drawn before.
/// It is borrowed only while the frame is recorded.
#[derive(Clone, Copy)]
pub struct Shot<'a> {
    /// What there is, and the camera. It must pass [`Scene::check`].
    pub scene: &'a Scene,
    /// The contents of the scene's files.
    pub assets: &'a Assets,
    /// Seconds.
    pub time: f64,
    /// Pixels to render.
    pub size: UVec2,
}

impl Shot<'_> {
    /// The camera at this size.
    pub fn view(&self) -> View {
        self.scene.camera.view(self.size)
    }

    /// What radiance is multiplied by on the GPU, so that half floats hold what the exposure will show. It is
    /// a power of two, and so loses nothing.
    pub fn radiance_scale(&self) -> f32 {
        self.scene.camera.exposure.log2().round().exp2()
    }

    /// The size that the view is rendered at: the shot's own, unless it is shown once for each of several fog methods.
    pub(super) fn panel_size(&self) -> UVec2 {
        (self.size / self.scene.display.panel_grid()).max(UVec2::ONE)
    }
}
