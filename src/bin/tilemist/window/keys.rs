//! What the keys and the panel's buttons can ask for.

use tilemist::scene::Overlay;
use winit::keyboard::KeyCode;

pub const OVERLAYS: [Overlay; 6] =
    [Overlay::None, Overlay::EdgeColors, Overlay::IndexMap, Overlay::Atlas, Overlay::FroxelSlices, Overlay::FogStage];

#[derive(Clone, Copy)]
pub enum Action {
    Reseed,
    Atlas(usize),
    NextScene,
    NextOverlay,
    FreezeFog,
    Brush,
    Walk,
    AddWaypoint,
    PlayPath,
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
pub const KEYS: [(KeyCode, &str, Action, &str); 21] = [
    (KeyCode::Space, "Space", Action::Reseed, "a new random tiling, scatter and sky"),
    (KeyCode::Digit1, "1", Action::Atlas(0), "garden tiles on the ground"),
    (KeyCode::Digit2, "2", Action::Atlas(1), "mosaic tiles"),
    (KeyCode::Digit3, "3", Action::Atlas(2), "pixel-art tiles"),
    (KeyCode::KeyN, "N", Action::NextScene, "next built-in scene"),
    (KeyCode::KeyO, "O", Action::NextOverlay, "next overlay"),
    (KeyCode::KeyG, "G", Action::FreezeFog, "freeze the fog's grid, or let it go"),
    (KeyCode::KeyB, "B", Action::Brush, "a brush for transitions; a wider one; none"),
    (KeyCode::KeyF, "F", Action::Walk, "fly or walk"),
    (KeyCode::KeyK, "K", Action::AddWaypoint, "add the camera to the scene's path"),
    (KeyCode::KeyL, "L", Action::PlayPath, "play the path, or stop"),
    (KeyCode::KeyP, "P", Action::Pause, "pause time"),
    (KeyCode::KeyV, "V", Action::Vsync, "vsync"),
    (KeyCode::F1, "F1", Action::Help, "this help"),
    (KeyCode::F2, "F2", Action::Screenshot, "screenshot"),
    (KeyCode::F3, "F3", Action::Panel, "show or hide the panel"),
    (KeyCode::F5, "F5", Action::SaveScene, "save the scene"),
    (KeyCode::F6, "F6", Action::SaveRegion, "save the tiles nearby, for Tiled"),
    (KeyCode::F9, "F9", Action::Capture, "RenderDoc capture"),
    (KeyCode::F11, "F11", Action::Fullscreen, "fullscreen"),
    (KeyCode::Escape, "Esc", Action::Quit, "quit"),
];

impl Action {
    pub fn for_key(key: KeyCode) -> Option<Self> {
        KEYS.iter().find(|(code, ..)| *code == key).map(|(_, _, action, _)| *action)
    }
}
