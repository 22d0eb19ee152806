//! The scene that the window shows. Files load on another thread, and whatever fails leaves it as it was.

use super::job::Job;
use super::watch::Watch;
use crate::cli::SceneArgs;
use crate::opening;
use anyhow::{Result, anyhow};
use glam::UVec2;
use std::path::Path;
use std::time::Instant;
use tilemist::render::{Assets, Shot};
use tilemist::scene::Scene;
use tilemist::tiles::bake::Progress;
use tilemist::{builtin, files};

/// Something to tell the user.
pub struct Notice {
    pub text: String,
    pub is_error: bool,
    pub since: Instant,
}

struct Loading {
    job: Job<(Scene, Assets)>,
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
    loading: Option<Loading>,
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
            loading: None,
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
        self.loading.as_ref()?.job.progress()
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
        self.loading = Some(Loading { job: Job::start(work), opens, outcome });
    }

    /// Moves time on, reloads a changed scene file, and takes in a job that has finished.
    pub fn advance(&mut self, seconds: f64) {
        self.time += if self.paused { 0.0 } else { seconds };
        if self.loading.is_none() && self.watch.as_mut().is_some_and(Watch::has_changed) {
            let args = self.args.clone();
            self.start(None, format!("reloaded {}", self.name()), move |progress| opening::open(&args, progress));
        }
        if let Some(loading) = self.loading.take_if(|loading| loading.job.is_finished())
            && let Err(error) = self.take_in(loading)
        {
            self.report(Err(error));
        }
    }

    fn take_in(&mut self, Loading { job, opens, outcome }: Loading) -> Result<()> {
        let (mut scene, assets) = job.result()?;
        if let Some(args) = opens {
            self.watch = watch_of(&args);
            self.args = args;
        } else {
            scene.camera.position = self.scene.camera.position;
            scene.camera.look_at = self.scene.camera.look_at;
        }
        self.notice = None;
        self.replace(scene, assets, outcome);
        Ok(())
    }

    fn replace(&mut self, scene: Scene, assets: Assets, news: String) {
        let old = (std::mem::replace(&mut self.scene, scene), std::mem::replace(&mut self.assets, assets));
        self.fallback.get_or_insert(old);
        if !news.is_empty() {
            self.pending_news = Some(news);
        }
    }

    /// The present state has been drawn, so it is now the last good one.
    pub fn note_shown(&mut self) {
        self.fallback = None;
        if let Some(news) = self.pending_news.take() {
            self.report(Ok(news));
        }
    }

    /// Undoes any change that has not been drawn yet, and says whether there was one.
    pub fn go_back(&mut self) -> bool {
        let Some(last_good) = self.fallback.take() else { return false };
        (self.scene, self.assets) = last_good;
        self.pending_news = None;
        true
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
