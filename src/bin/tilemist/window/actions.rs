//! What the keys and the panel's buttons do.

use super::session::Session;
use super::{App, saving};
use crate::opening;
use anyhow::Result;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use tilemist::scene::Overlay;
use tilemist::tiles::TileSet;
use tilemist::{builtin, host};
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::KeyCode;
use winit::window::Fullscreen;

/// The atlases of keys 1 to 3, and the metres that a tile of each spans.
const ATLASES: [(&str, f64); 3] =
    [("builtin:garden.png", 4.0), ("builtin:ribbons.png", 2.0), ("builtin:crypt.png", 2.0)];
pub const OVERLAYS: [Overlay; 5] =
    [Overlay::None, Overlay::EdgeColors, Overlay::IndexMap, Overlay::Atlas, Overlay::FroxelSlices];

#[derive(Clone, Copy)]
pub enum Action {
    Reseed,
    Atlas(usize),
    NextScene,
    NextOverlay,
    Walk,
    Pause,
    Vsync,
    Help,
    Screenshot,
    Panel,
    SaveScene,
    SaveRegion,
    Capture,
    Fullscreen,
    Quit,
}

/// Each key, with its name and its line in the help.
pub const KEYS: [(KeyCode, &str, Action, &str); 17] = [
    (KeyCode::Space, "Space", Action::Reseed, "a new random tiling"),
    (KeyCode::Digit1, "1", Action::Atlas(0), "garden tiles on the ground"),
    (KeyCode::Digit2, "2", Action::Atlas(1), "mosaic tiles"),
    (KeyCode::Digit3, "3", Action::Atlas(2), "pixel-art tiles"),
    (KeyCode::KeyN, "N", Action::NextScene, "next built-in scene"),
    (KeyCode::KeyO, "O", Action::NextOverlay, "next overlay"),
    (KeyCode::KeyF, "F", Action::Walk, "fly or walk"),
    (KeyCode::KeyP, "P", Action::Pause, "pause time"),
    (KeyCode::KeyV, "V", Action::Vsync, "vsync"),
    (KeyCode::F1, "F1", Action::Help, "this help"),
    (KeyCode::F2, "F2", Action::Screenshot, "screenshot"),
    (KeyCode::F3, "F3", Action::Panel, "show or hide the panel"),
    (KeyCode::F5, "F5", Action::SaveScene, "save the scene"),
    (KeyCode::F6, "F6", Action::SaveRegion, "save the tiles nearby, as a picture and a Tiled map"),
    (KeyCode::F9, "F9", Action::Capture, "RenderDoc capture"),
    (KeyCode::F11, "F11", Action::Fullscreen, "fullscreen"),
    (KeyCode::Escape, "Esc", Action::Quit, "quit"),
];

impl Action {
    pub fn for_key(key: KeyCode) -> Option<Self> {
        KEYS.iter().find(|(code, ..)| *code == key).map(|(_, _, action, _)| *action)
    }
}

impl App<'_> {
    pub(super) fn perform(&mut self, action: Action, event_loop: &ActiveEventLoop) {
        let (Some(presenter), session) = (&mut self.presenter, &mut self.session) else { return };
        let saved = |result: Result<PathBuf>| result.map(|path| format!("saved {}", path.display()));
        match action {
            Action::Reseed => reseed(session),
            Action::Atlas(index) => choose_atlas(session, ATLASES[index]),
            Action::NextScene => {
                let names: Vec<_> = builtin::scene_names().collect();
                let next = names.iter().position(|name| *name == session.origin.name()).map_or(0, |index| index + 1);
                session.open(Path::new(names[next % names.len()]));
            }
            Action::NextOverlay => {
                let mut scene = session.scene.clone();
                scene.display.overlay = OVERLAYS[(scene.display.overlay as usize + 1) % OVERLAYS.len()];
                let outcome = format!("overlay: {:?}", scene.display.overlay);
                session.edit(scene, &outcome);
            }
            Action::Walk => session.scene.camera.walk = session.scene.camera.walk.xor(Some(1.7)),
            Action::Pause => session.paused ^= true,
            Action::Vsync => presenter.vsync ^= true,
            Action::Help => self.panel.shows_help ^= true,
            Action::Panel => self.panel.is_hidden ^= true,
            Action::Screenshot => session.report(saved(saving::screenshot(presenter, session))),
            Action::SaveScene => {
                let outcome = saved(saving::scene(session));
                session.report(outcome)
            }
            Action::SaveRegion => session.report(saved(saving::region(presenter, session))),
            Action::Capture if self.renderdoc.is_none() => session.report(Err(host::Error::NoRenderDoc.into())),
            Action::Capture => {
                self.captures_next = true;
                session.report(Ok("capturing the next frame".into()));
            }
            Action::Fullscreen => {
                presenter.window.set_fullscreen(presenter.window.fullscreen().xor(Some(Fullscreen::Borderless(None))))
            }
            Action::Quit => event_loop.exit(),
        }
    }
}

fn reseed(session: &mut Session) {
    let (mut scene, seed) = (session.scene.clone(), RandomState::new().hash_one(()) as u32 % 1_000_000);
    scene.materials.values_mut().for_each(|material| material.seed = seed);
    session.edit(scene, &format!("tiling seed {seed}"));
}

fn choose_atlas(session: &mut Session, (name, size): (&'static str, f64)) {
    session.load(&format!("atlas {name}"), move |mut scene, assets| {
        let assets = opening::put_on_ground(&mut scene, assets, Path::new(name), TileSet::open(Path::new(name))?)?;
        scene.materials.entry(opening::ATLAS_MATERIAL.into()).and_modify(|material| material.size = size);
        let assets = assets.updated(&scene)?;
        Ok((scene, assets))
    });
}
