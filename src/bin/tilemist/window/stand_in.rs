//! Keeps the window moving while a new scene's pipelines compile, by drawing the scene before it.

use ash::vk;
use tilemist::gpu::{Commands, Result};
use tilemist::render::{Assets, Renderer, Shot};
use tilemist::scene::Scene;

/// The last scene that was drawn whole.
#[derive(Default)]
pub struct StandIn(Option<(Scene, Assets)>);

impl StandIn {
    /// Records the scene part of a frame. Returns the shot that was drawn, and whether that is the wanted one.
    pub fn draw_scene<'a>(
        &'a mut self,
        renderer: &mut Renderer,
        commands: &Commands,
        wanted: &Shot<'a>,
        format: vk::Format,
    ) -> Result<(Shot<'a>, bool)> {
        let is_drawn = !renderer.is_compiling() && renderer.try_draw_scene(commands, wanted, format)?;
        if let Some((scene, _)) = &mut self.0 {
            scene.camera = wanted.scene.camera;
        }
        let is_held = self
            .0
            .as_ref()
            .is_some_and(|held| held.0 == *wanted.scene && held.1.identity() == wanted.assets.identity());
        if !is_held && (is_drawn || self.0.is_none()) {
            self.0 = Some((wanted.scene.clone(), wanted.assets.clone()));
        }
        let shot = self.0.as_ref().map_or(*wanted, |(scene, assets)| Shot { scene, assets, ..*wanted });
        if !is_drawn {
            // This waits for a pipeline only if the camera's own move has called for one.
            renderer.draw_scene(commands, &shot)?;
        }
        Ok((shot, is_drawn || is_held))
    }
}
