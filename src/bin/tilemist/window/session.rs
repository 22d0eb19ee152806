//! The scene that the window shows. Files load on another thread, and whatever fails leaves it as it was.

use super::loading::{Loading, Purpose, Request};
use super::origin::{Origin, name_of};
use super::watch::Watch;
use crate::cli::SceneArgs;
use crate::opening::{self, Opened};
use anyhow::{Result, anyhow};
use glam::UVec2;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Instant;
use tilemist::render::{Assets, Shot};
use tilemist::scene::{Camera, Scene};

/// Something to tell the user.
pub struct Notice {
    pub text: String,
    /// An error or a clash.
    pub is_error: bool,
    pub since: Instant,
}

pub struct Session {
    pub origin: Origin,
    pub scene: Scene,
    pub assets: Assets,
    pub time: f64,
    pub paused: bool,
    pub notice: Option<Notice>,
    /// The camera follows the scene's path.
    pub is_playing: bool,
    /// Until the first scene has been read, the window shows an empty one, and how far the reading has got.
    pub is_starting: bool,
    /// Whether any other has been shown since.
    pub has_started: bool,
    /// The scene waits for its pipelines.
    pub is_compiling: bool,
    loading: Loading,
    watch: Option<Watch>,
    /// The scenes that have been left, by name, so that their edits are still there on coming back.
    shelved: BTreeMap<String, (Origin, Scene)>,
    /// The last state that was drawn, kept from a change until the new one has been drawn too.
    fallback: Option<(Origin, Scene, Assets)>,
    /// What to announce once that has happened, and whether it is a clash, which stays on the screen as errors do.
    pending_news: Option<(String, bool)>,
}

impl Session {
    pub fn new(args: SceneArgs) -> Self {
        let mut session = Self {
            origin: Origin { args: args.clone(), text: String::new(), scene: Scene::default() },
            scene: Scene::default(),
            assets: Assets::default(),
            time: args.time,
            paused: false,
            notice: None,
            is_playing: false,
            is_starting: true,
            has_started: false,
            is_compiling: false,
            loading: Loading::default(),
            watch: None,
            shelved: BTreeMap::new(),
            fallback: None,
            pending_news: None,
        };
        session.open_with(args);
        session
    }

    pub fn shot(&self, size: UVec2) -> Shot<'_> {
        Shot { scene: &self.scene, assets: &self.assets, time: self.time, size }
    }

    /// What is being waited for, and the share of it that is done if that is known.
    pub fn progress(&self) -> Option<(String, Option<f32>)> {
        let of_loading = self.loading.progress().map(|(stage, share)| (stage, Some(share)));
        of_loading.or(self.is_compiling.then(|| ("compiling shaders".into(), None)))
    }

    pub fn has_been_drawn(&self) -> bool {
        self.fallback.is_none() && self.pending_news.is_none()
    }

    /// Opens a scene, a photo, a tile set or a model.
    pub fn open(&mut self, path: &Path) {
        self.open_with(SceneArgs { path: Some(path.to_owned()), atlas: None, fog: None, ..self.origin.args.clone() });
    }

    fn open_with(&mut self, args: SceneArgs) {
        let request = Request { news: format!("showing {}", name_of(&args)), purpose: Purpose::Open(args.clone()) };
        self.loading.add(request, move |progress| opening::open(&args, Assets::default(), progress));
    }

    /// Goes on with the file that the scene has just been saved as.
    pub fn follow_saved(&mut self, path: PathBuf, Opened { scene, assets, text }: Opened) {
        let args = SceneArgs { path: Some(path), atlas: None, fog: None, quality: None, ..self.origin.args.clone() };
        (self.origin, self.assets) = (Origin { args, text, scene: scene.clone() }, assets);
        (self.scene, self.watch) = (scene, self.origin.file().map(Watch::new));
    }

    /// Takes an edited scene, at once if it names no new file.
    pub fn edit(&mut self, scene: Scene, news: &str) {
        if let Err(message) = scene.check() {
            self.report(Err(anyhow!(message)));
        } else if self.assets.covers(&scene) {
            self.keep_fallback();
            self.scene = scene;
            self.announce(news.into(), None);
        } else {
            self.load(news, move |_, assets| Ok((scene.clone(), assets.updated(&scene)?)));
        }
    }

    /// Has `change` make a new state from copies of the present one, on another thread.
    pub fn load(&mut self, news: &str, change: impl FnOnce(Scene, Assets) -> Result<(Scene, Assets)> + Send + 'static) {
        let (scene, assets) = (self.scene.clone(), self.assets.clone());
        self.loading.add(Request { purpose: Purpose::Edit(scene.clone().into()), news: news.into() }, move |_| {
            change(scene, assets).map(|(scene, assets)| Opened { scene, assets, text: String::new() })
        });
    }

    /// Moves time on, reloads a changed scene file, and takes in a load that has finished. It fails only if the first
    /// scene cannot be read.
    pub fn advance(&mut self, seconds: f64) -> Result<()> {
        self.time += if self.paused || !self.has_started { 0.0 } else { seconds };
        if self.is_playing {
            self.scene.camera = self.scene.camera.along(&self.scene.path, self.time);
            self.is_playing = self.scene.path.last().is_some_and(|last| self.time < last.time);
            if !self.is_playing {
                self.report(Ok("the path has ended".into()));
            }
        }
        if self.loading.is_idle() && self.watch.as_mut().is_some_and(Watch::has_changed) {
            let (args, news) = (self.origin.args.clone(), format!("reloaded {}", self.origin.name()));
            let (request, held) = (Request { purpose: Purpose::Reload, news }, self.assets.clone());
            self.loading.add(request, move |progress| opening::open(&args, held.unchanged(), progress));
        }
        let Some((request, loaded)) = self.loading.poll() else { return Ok(()) };
        let outcome = loaded.and_then(|loaded| self.take_in(request, loaded));
        if std::mem::take(&mut self.is_starting) {
            // There is nothing to go back to.
            (self.fallback, self.watch) = (None, self.origin.file().map(Watch::new));
            self.shelved.clear();
            return outcome;
        }
        outcome.unwrap_or_else(|error| self.report(Err(error)));
        Ok(())
    }

    fn take_in(
        &mut self,
        Request { purpose, news }: Request,
        Opened { scene: loaded, assets, text }: Opened,
    ) -> Result<()> {
        let ((scene, clash), origin) = match purpose {
            Purpose::Edit(base) => ((self.scene.merged(&base, &loaded).map_err(|cause| anyhow!(cause))?.0, None), None),
            Purpose::Reload => (self.origin.merge(&self.scene, &loaded)?, Some((self.origin.args.clone(), text))),
            Purpose::Open(args) => (self.swap_with_shelf(&name_of(&args), &loaded), Some((args, text))),
        };
        self.keep_fallback();
        (self.notice, self.is_playing) = (None, false);
        self.announce(news, clash);
        if let Some((args, text)) = origin {
            self.set_origin(Origin { args, text, scene: loaded.clone() });
        }
        if assets.covers(&scene) {
            (self.scene, self.assets) = (scene, assets);
        } else {
            // The edits need files of their own, and follow when those have been read.
            (self.scene, self.assets) = (loaded.clone(), assets.clone());
            self.loading.add_first(Request { purpose: Purpose::Edit(loaded.into()), news: String::new() }, move |_| {
                Ok(Opened { assets: assets.updated(&scene)?, scene, text: String::new() })
            });
        }
        Ok(())
    }

    /// Puts the present scene away, and gives `loaded` the edits that it had when it was left.
    fn swap_with_shelf(&mut self, name: &str, loaded: &Scene) -> (Scene, Option<String>) {
        let (camera, start) = (self.scene.camera, self.origin.scene.camera);
        let camera = Camera { position: start.position, look_at: start.look_at, ..camera };
        let shelved = self.shelved.remove(name);
        self.shelved.insert(self.origin.name(), (self.origin.clone(), Scene { camera, ..self.scene.clone() }));
        match shelved.map(|(origin, edited)| origin.merge(&edited, loaded)) {
            Some(Ok(merged)) => merged,
            Some(Err(_)) => (loaded.clone(), Some("your earlier changes in the panel no longer go with it".into())),
            None => (loaded.clone(), None),
        }
    }

    fn set_origin(&mut self, origin: Origin) {
        if origin.file() != self.origin.file() {
            self.watch = origin.file().map(Watch::new);
        }
        self.origin = origin;
    }

    fn keep_fallback(&mut self) {
        self.fallback.get_or_insert_with(|| (self.origin.clone(), self.scene.clone(), self.assets.clone()));
    }

    fn announce(&mut self, news: String, clash: Option<String>) {
        match clash {
            Some(clash) => self.pending_news = Some((format!("{news}; {clash}"), true)),
            None if !news.is_empty() => self.pending_news = Some((news, false)),
            None => {}
        }
    }

    /// The present state has been drawn, so it is now the last good one.
    pub fn note_shown(&mut self) {
        (self.fallback, self.has_started) = (None, true);
        if let Some((news, is_clash)) = self.pending_news.take() {
            self.tell(news, is_clash);
        }
    }

    /// Undoes any change that has not been drawn yet, and says whether there was one.
    pub fn go_back(&mut self) -> bool {
        let Some((origin, scene, assets)) = self.fallback.take() else { return false };
        self.set_origin(origin);
        (self.scene, self.assets, self.pending_news) = (scene, assets, None);
        true
    }

    pub fn report(&mut self, outcome: Result<String>) {
        let is_error = outcome.is_err();
        self.tell(outcome.unwrap_or_else(|error| format!("error: {error:#}")), is_error);
    }

    fn tell(&mut self, text: String, is_error: bool) {
        log::info!("{text}");
        self.notice = Some(Notice { text, is_error, since: Instant::now() });
    }
}
