//! The scene that the window shows. Files load on another thread, and whatever fails leaves it as it was.

use super::watch::Watch;
use crate::cli::SceneArgs;
use crate::{baking, opening};
use anyhow::{Result, anyhow};
use glam::UVec2;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::Instant;
use tilemist::render::{Assets, Shot};
use tilemist::scene::Scene;
use tilemist::tiles::bake::Progress;
use tilemist::{ash::vk, builtin, files, gpu};

/// Something to tell the user.
pub struct Notice {
    pub text: String,
    pub is_error: bool,
    pub since: Instant,
}

struct Job {
    thread: JoinHandle<Result<(Scene, Assets)>>,
    /// What it is doing, and the share of that which is done.
    progress: Arc<Mutex<(&'static str, f32)>>,
    /// What it opens, if that is something new; an edit or a reload keeps the camera where it is.
    opens: Option<SceneArgs>,
    outcome: String,
}

pub struct Session {
    pub args: SceneArgs,
    pub scene: Scene,
    pub assets: Assets,
    pub time: f64,
    pub paused: bool,
    pub notice: Option<Notice>,
    job: Option<Job>,
    watch: Option<Watch>,
    /// The last state that was drawn, kept from a change until the new one has been drawn too.
    fallback: Option<(Scene, Assets)>,
    /// What to announce once that has happened.
    pending_news: Option<String>,
}

impl Session {
    pub fn new(args: SceneArgs, scene: Scene, assets: Assets) -> Self {
        let (watch, pending_news) = (watch_of(&args), Some(format!("showing {}", name_of(&args))));
        Self {
            time: args.time,
            args,
            scene,
            assets,
            paused: false,
            notice: None,
            job: None,
            watch,
            fallback: None,
            pending_news,
        }
    }

    pub fn name(&self) -> String {
        name_of(&self.args)
    }

    pub fn shot(&self, size: UVec2) -> Shot<'_> {
        Shot { scene: &self.scene, assets: &self.assets, time: self.time, size }
    }

    pub fn progress(&self) -> Option<(&'static str, f32)> {
        self.job.as_ref()?.progress.lock().ok().map(|progress| *progress)
    }

    pub fn has_been_drawn(&self) -> bool {
        self.fallback.is_none() && self.pending_news.is_none()
    }

    /// Opens a scene, a photo, a tile set or a model.
    pub fn open(&mut self, path: &Path) {
        let args = SceneArgs { path: Some(path.to_owned()), atlas: None, fog: None, ..self.args.clone() };
        let (own, outcome) = (args.clone(), format!("showing {}", name_of(&args)));
        self.start(Some(args), outcome, move |progress| opening::open(&own, progress));
    }

    /// Takes an edited scene, at once if it names no new file.
    pub fn edit(&mut self, scene: Scene, outcome: &str) {
        if let Err(message) = scene.check() {
            self.report(Err(anyhow!(message)));
        } else if self.assets.covers(&scene) {
            self.replace(scene, self.assets.clone(), outcome.into());
        } else {
            self.load(outcome, move |_, assets| Ok((scene.clone(), assets.updated(&scene)?)));
        }
    }

    /// Has `change` make a new state from copies of the present one, on another thread.
    pub fn load(
        &mut self,
        outcome: &str,
        change: impl FnOnce(Scene, Assets) -> Result<(Scene, Assets)> + Send + 'static,
    ) {
        let (scene, assets) = (self.scene.clone(), self.assets.clone());
        self.start(None, outcome.into(), move |_| change(scene, assets));
    }

    /// A job that is still running is left to finish unheard.
    fn start(
        &mut self,
        opens: Option<SceneArgs>,
        outcome: String,
        work: impl FnOnce(Progress) -> Result<(Scene, Assets)> + Send + 'static,
    ) {
        let progress = Arc::new(Mutex::new(("loading", 0.0)));
        let shared = progress.clone();
        let thread = std::thread::spawn(move || {
            work(&|stage, done, total| {
                shared
                    .lock()
                    .iter_mut()
                    .for_each(|progress| **progress = (baking::describe(stage), done as f32 / total as f32))
            })
        });
        self.job = Some(Job { thread, progress, opens, outcome });
    }

    /// Moves time on, reloads a changed scene file, and takes in a job that has finished.
    pub fn advance(&mut self, seconds: f64) {
        self.time += if self.paused { 0.0 } else { seconds };
        if self.job.is_none() && self.watch.as_mut().is_some_and(Watch::has_changed) {
            let args = self.args.clone();
            self.start(None, format!("reloaded {}", self.name()), move |progress| opening::open(&args, progress));
        }
        let Some(Job { thread, opens, outcome, .. }) = self.job.take_if(|job| job.thread.is_finished()) else { return };
        match thread.join().unwrap_or_else(|_| Err(anyhow!("loading failed unexpectedly"))) {
            Ok((mut scene, assets)) => {
                match opens {
                    Some(args) => (self.watch, self.args) = (watch_of(&args), args),
                    None => {
                        (scene.camera.position, scene.camera.look_at) =
                            (self.scene.camera.position, self.scene.camera.look_at)
                    }
                }
                self.notice = None;
                self.replace(scene, assets, outcome);
            }
            Err(error) => self.report(Err(error)),
        }
    }

    fn replace(&mut self, scene: Scene, assets: Assets, news: String) {
        let old = (std::mem::replace(&mut self.scene, scene), std::mem::replace(&mut self.assets, assets));
        self.fallback.get_or_insert(old);
        self.pending_news = Some(news).filter(|news| !news.is_empty()).or(self.pending_news.take());
    }

    /// Goes back to the last good state if a new one could not be drawn. Any other failure is the end.
    pub fn note_frame(&mut self, drawn: gpu::Result<bool>) -> Result<()> {
        let is_lost = matches!(
            drawn,
            Err(gpu::Error::Vulkan { result: vk::Result::ERROR_DEVICE_LOST | vk::Result::ERROR_SURFACE_LOST_KHR, .. })
        );
        if matches!(drawn, Ok(false)) {
            return Ok(());
        }
        match (drawn, self.fallback.take(), self.pending_news.take()) {
            (Ok(_), _, news) => news.into_iter().for_each(|news| self.report(Ok(news))),
            (Err(error), Some(fallback), _) if !is_lost => {
                (self.scene, self.assets) = fallback;
                self.report(Err(error.into()));
            }
            (Err(error), ..) => return Err(error.into()),
        }
        Ok(())
    }

    pub fn report(&mut self, outcome: Result<String>) {
        let (is_error, text) = (outcome.is_err(), outcome.unwrap_or_else(|error| format!("error: {error:#}")));
        log::info!("{text}");
        self.notice = Some(Notice { text, is_error, since: Instant::now() });
    }
}

fn name_of(args: &SceneArgs) -> String {
    args.atlas.as_ref().or(args.path.as_ref()).map_or(builtin::DEFAULT_SCENE.into(), |path| path.display().to_string())
}

fn watch_of(args: &SceneArgs) -> Option<Watch> {
    args.path.clone().filter(|path| path.is_file() && files::extension_of(path) == "toml").map(Watch::new)
}
