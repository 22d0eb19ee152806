//! No pipeline is compiled in a frame. A scene that may need new ones is first rehearsed on another thread, and the one
//! before it is shown meanwhile.

use ash::vk;
use glam::UVec2;
use std::collections::HashSet;
use std::thread::JoinHandle;
use tilemist::fog::FogQuality;
use tilemist::gpu::Result;
use tilemist::host::{Queue, Rehearser};
use tilemist::render::{Assets, Renderer, Shot, Ui, UiPainter};
use tilemist::scene::Scene;

pub struct Rehearsals {
    rehearser: Rehearser,
    format: vk::Format,
    /// Outlines.
    done: HashSet<u64>,
    running: Option<(u64, JoinHandle<Result<()>>)>,
    /// The last scene that was ready.
    stand_in: Option<(Scene, Assets)>,
}

impl Rehearsals {
    /// `format` is that of the window's images.
    pub fn new(queue: &Queue, format: vk::Format) -> Self {
        let rehearser = Rehearser::new(queue);
        Self { rehearser, format, done: HashSet::new(), running: None, stand_in: None }
    }

    /// Whether `shot` can be drawn now. If nothing else can either, it waits until it can.
    pub fn is_ready(&mut self, shot: &Shot) -> Result<bool> {
        if let Some((scene, assets)) = &mut self.stand_in {
            // An outline takes too long to find in every frame.
            let old = std::mem::replace(&mut scene.camera, shot.scene.camera);
            if scene == shot.scene && assets.identity() == shot.assets.identity() {
                return Ok(true);
            }
            scene.camera = old;
        }
        let outline = shot.outline();
        loop {
            if let Some((outline, job)) = self.running.take_if(|(_, job)| job.is_finished() || self.stand_in.is_none())
            {
                job.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
                self.done.insert(outline);
            }
            if self.done.contains(&outline) {
                self.stand_in = Some((shot.scene.clone(), shot.assets.clone()));
                return Ok(true);
            }
            if self.running.is_none() {
                self.running = Some((outline, self.start(shot)));
            }
            if self.stand_in.is_some() {
                return Ok(false);
            }
        }
    }

    pub fn is_running(&self) -> bool {
        self.running.as_ref().is_some_and(|(_, job)| !job.is_finished())
    }

    /// What to draw in place of a shot that is not ready.
    pub fn stand_in<'a>(&'a self, shot: Shot<'a>) -> Shot<'a> {
        self.stand_in.as_ref().map_or(shot, |(scene, assets)| Shot { scene, assets, ..shot })
    }

    fn start(&self, shot: &Shot) -> JoinHandle<Result<()>> {
        let (rehearser, format, time) = (self.rehearser.clone(), self.format, shot.time);
        let (scene, assets) = (shot.scene.clone(), shot.assets.clone());
        std::thread::spawn(move || {
            rehearser.rehearse(format, |commands, output| {
                let (shot, mut renderer) =
                    (Shot { scene: &scene, assets: &assets, time, size: output.size() }, Renderer::new(commands)?);
                // The pipelines are the same, and there is less to allocate.
                renderer.limit_sun_shadows(3);
                renderer.limit_scatter(0.01);
                renderer.limit_indirect_light(Some(FogQuality::Low));
                renderer.frame(commands, &shot, output)?;
                if super::panel::can_probe(&scene) {
                    renderer.probe(commands, &shot, UVec2::ZERO)?;
                }
                UiPainter::new(commands.gpu()).draw(commands, &Ui::default(), output)
            })
        })
    }
}

impl Drop for Rehearsals {
    /// The thread holds the device, which must be gone before the program ends.
    fn drop(&mut self) {
        let _ = self.running.take().map(|(_, job)| job.join());
    }
}
