//! The brush, which paints the second material of a transition set on the ground. Its strokes are part of the scene.

use super::session::Session;
use anyhow::Context;
use glam::{DVec2, UVec2, Vec2, Vec3Swizzles};
use tilemist::scene::{Material, Stroke};
use winit::event::{MouseButton, WindowEvent};

/// The widths that B goes through, in tiles.
const WIDTHS: [f64; 3] = [1.5, 3.0, 8.0];

#[derive(Default)]
pub struct Brush {
    /// Its place in `WIDTHS`, while it is in hand.
    size: Option<usize>,
    pointer: Vec2,
    is_down: bool,
    erases: bool,
}

/// The name of the first material of the ground or its layers that is a transition.
fn canvas(session: &Session) -> Option<String> {
    let is_transition = |material: &Material| {
        material.tiles.iter().filter_map(|path| session.assets.tile_set(path)).any(|set| set.transition().is_some())
    };
    let mut names =
        session.scene.ground()?.material.iter().chain(session.scene.layers().iter().map(|layer| &layer.material));
    names.find(|name| session.scene.materials.get(*name).is_some_and(is_transition)).cloned()
}

impl Brush {
    /// Takes it up, widens it, or puts it down.
    pub fn next(&mut self, session: &mut Session) {
        let found = canvas(session).context("the brush needs a transition set on the ground, as in the scene `verge`");
        self.size = Some(self.size.map_or(0, |size| size + 1)).filter(|size| *size < WIDTHS.len() && found.is_ok());
        let news =
            |size: usize| format!("brush, {} tiles wide: the left button paints, and with Shift erases", WIDTHS[size]);
        session.report(found.map(|_| self.size.map_or("put the brush down".into(), news)));
    }

    /// Says whether it has used the event.
    pub fn notice(&mut self, event: &WindowEvent, for_the_panel: bool, session: &mut Session, size: UVec2) -> bool {
        match *event {
            WindowEvent::MouseInput { state, button: MouseButton::Left, .. }
                if state.is_pressed() && !for_the_panel =>
            {
                self.is_down = self.paint(session, size, true).is_some();
                return self.is_down;
            }
            WindowEvent::MouseInput { button: MouseButton::Left, .. } | WindowEvent::Focused(false) => {
                self.is_down = false
            }
            WindowEvent::ModifiersChanged(keys) => self.erases = keys.state().shift_key(),
            WindowEvent::CursorMoved { position, .. } => {
                self.pointer = Vec2::new(position.x as f32, position.y as f32);
                if self.is_down {
                    self.paint(session, size, false);
                }
            }
            _ => {}
        }
        false
    }

    fn paint(&self, session: &mut Session, size: UVec2, is_new: bool) -> Option<()> {
        let (tiles, name, place) = (WIDTHS[self.size?], canvas(session)?, self.ground_under_pointer(session, size)?);
        let mut scene = session.scene.clone();
        let material = scene.materials.get_mut(&name)?;
        let (width, mask) = ((100.0 * tiles * material.size).round().max(1.0) / 100.0, material.chosen_mask());
        let strokes = &mut material.mask.insert(mask).strokes;
        strokes.extend(is_new.then_some(Stroke { through: Vec::new(), width, erases: self.erases }));
        let through = &mut strokes.last_mut()?.through;
        // The mask is no finer than the tiles, so closer points would only fill the file.
        if through.last().is_none_or(|last| last.distance(place) > 0.5 * width / tiles) {
            through.push((place * 100.0).round() / 100.0);
            session.edit(scene, "");
        }
        Some(())
    }

    /// Steps by a share of the height that is left, which cannot pass through any hill that is not a cliff.
    fn ground_under_pointer(&self, session: &Session, size: UVec2) -> Option<DVec2> {
        const REACH: f64 = 2000.0;
        let view = session.shot(size).view();
        let (way, mut point) = (view.direction(self.pointer).as_dvec3(), view.eye);
        while point.distance(view.eye) < REACH {
            match point.y - session.scene.ground_height(point.xz()) {
                ..0.01 => return Some(point.xz()),
                above => point += 0.5 * above * way,
            }
        }
        None
    }
}
