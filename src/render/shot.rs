//! What the renderer is asked to draw.

use super::{Assets, DungeonPlan};
use crate::scene::{Light, Scene, View, Volume};
use glam::UVec2;
use std::borrow::Cow;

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

    /// The scene's lamps and those that its objects bring, where they are now.
    pub(super) fn lamps(&self) -> Vec<Light> {
        let (view, dungeon) = (self.view(), DungeonPlan::of(self.scene, self.assets));
        let brought = dungeon.iter().flat_map(|dungeon| dungeon.torches(view.eye));
        self.scene.lights.iter().copied().chain(brought).map(|lamp| lamp.placed(&view, self.time)).collect()
    }

    /// The same for volumes of fog.
    pub(super) fn volumes(&self) -> Cow<'_, [Volume]> {
        let own = &self.scene.fog.volumes;
        match DungeonPlan::of(self.scene, self.assets) {
            Some(dungeon) => own.iter().cloned().chain(dungeon.mists(self.scene.camera.position)).collect(),
            None => own.into(),
        }
    }

    /// What is really rendered: the shot itself, or one panel of it if it shows several fog methods.
    pub(super) fn rendered(&self) -> Self {
        Self { size: (self.size / self.scene.display.panel_grid()).max(UVec2::ONE), ..*self }
    }
}
