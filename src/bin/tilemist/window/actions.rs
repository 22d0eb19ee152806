//! What the keys and the panel's buttons do.

use super::brush::Brush;
use super::keys::{Action, OVERLAYS};
use super::panel::{Panel, in_words};
use super::presenter::Presenter;
use super::saving;
use super::session::Session;
use crate::opening;
use anyhow::Result;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use tilemist::scene::{Camera, Overlay, Waypoint};
use tilemist::tiles::TileSet;
use tilemist::{builtin, host};
use winit::event_loop::ActiveEventLoop;
use winit::window::Fullscreen;

/// The atlases of keys 1 to 3, and the metres that a tile of each spans.
const ATLASES: [(&str, f64); 3] =
    [("builtin:garden.png", 4.0), ("builtin:ribbons.png", 2.0), ("builtin:crypt.png", 2.0)];

/// All that an action may change.
pub struct Controls<'a> {
    pub session: &'a mut Session,
    pub presenter: &'a mut Presenter,
    pub panel: &'a mut Panel,
    pub brush: &'a mut Brush,
    /// Whether to capture the next frame; absent unless RenderDoc launched the program.
    pub captures_next: Option<&'a mut bool>,
}

impl Controls<'_> {
    pub fn perform(self, action: Action, event_loop: &ActiveEventLoop) {
        let Self { session, presenter, panel, brush, captures_next } = self;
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
                let outcome = format!("overlay: {}", in_words(&scene.display.overlay));
                session.edit(scene, &outcome);
            }
            Action::FreezeFog => freeze_fog(session),
            Action::Brush => brush.next(session),
            Action::Walk => session.scene.camera.walk = session.scene.camera.walk.xor(Some(1.7)),
            Action::AddWaypoint => add_waypoint(session),
            Action::PlayPath => play_path(session),
            Action::Pause => session.paused ^= true,
            Action::Vsync => presenter.vsync ^= true,
            Action::Help => panel.shows_help ^= true,
            Action::Panel => panel.is_hidden ^= true,
            Action::Screenshot => session.report(saved(saving::screenshot(presenter, session))),
            Action::SaveScene => {
                let outcome = saved(saving::scene(session));
                session.report(outcome)
            }
            Action::SaveRegion => session.report(saved(saving::region(presenter, session))),
            Action::Capture => session.report(match captures_next.map(|captures| *captures = true) {
                Some(()) => Ok("capturing the next frame".into()),
                None => Err(host::Error::NoRenderDoc.into()),
            }),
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
    scene.scatter.iter_mut().for_each(|scatter| scatter.seed = seed);
    scene.fog.layers.iter_mut().for_each(|layer| layer.seed = seed);
    session.edit(scene, &format!("tiling seed {seed}"));
}

fn freeze_fog(session: &mut Session) {
    let (mut scene, Camera { position, look_at, .. }) = (session.scene.clone(), session.scene.camera);
    let display = &mut scene.display;
    let is_frozen = display.overlay == Overlay::FogStage && display.fog_view.frozen.is_some();
    display.fog_view.frozen = (!is_frozen).then_some(Waypoint { time: session.time, position, look_at });
    display.overlay = Overlay::FogStage;
    let news = if is_frozen { "the fog's grid follows the camera" } else { "froze the fog's grid: now fly round it" };
    session.edit(scene, news);
}

/// It is reached at a walker's brisk pace, and a second after the last at the soonest.
fn add_waypoint(session: &mut Session) {
    const METRES_A_SECOND: f64 = 4.0;
    let (mut scene, Camera { position, look_at, .. }) = (session.scene.clone(), session.scene.camera);
    let after = |last: &Waypoint| last.time + (last.position.distance(position) / METRES_A_SECOND).round().max(1.0);
    let time = scene.path.last().map_or(0.0, after);
    scene.path.push(Waypoint { time, position, look_at });
    let news = format!("added waypoint {} at {time} s", scene.path.len());
    session.edit(scene, &news);
}

fn play_path(session: &mut Session) {
    let news = match session.scene.path[..] {
        _ if std::mem::take(&mut session.is_playing) => "stopped",
        [first, _, ..] => {
            (session.time, session.is_playing, session.paused) = (first.time, true, false);
            "playing the path"
        }
        _ => "a path needs two waypoints: press K to add one",
    };
    session.report(Ok(news.into()));
}

fn choose_atlas(session: &mut Session, (name, size): (&'static str, f64)) {
    session.load(&format!("atlas {name}"), move |mut scene, assets| {
        let assets = opening::put_on_ground(&mut scene, assets, Path::new(name), TileSet::open(Path::new(name))?)?;
        scene.materials.entry(opening::ATLAS_MATERIAL.into()).and_modify(|material| material.size = size);
        let assets = assets.updated(&scene)?;
        Ok((scene, assets))
    });
}
