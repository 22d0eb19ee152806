//! Click a light, an object or a volume to select it, and drag what is selected along the ground.

use super::session::Session;
use glam::{DVec3, UVec2, Vec2, Vec3Swizzles, Vec4Swizzles};
use tilemist::render::Item;
use tilemist::scene::Scene;
use winit::event::{MouseButton, WindowEvent};

/// The pointer may stray by this many pixels in a click.
const STRAY: f32 = 4.0;

#[derive(Default)]
pub struct Selection {
    /// With the name of its scene.
    chosen: Option<(Item, String)>,
    pointer: Vec2,
    /// Where the button went down, for as long as that may still be a click.
    pressed_at: Option<Vec2>,
    grip: Option<Grip>,
}

/// An item is moved by the point of the ground beneath where it was gripped, since a ray that meets it at eye level
/// would never meet a level plane through it.
struct Grip {
    foot: DVec3,
    /// From the pointer to that point, on the screen.
    offset: Vec2,
    /// Where the item was.
    start: DVec3,
}

fn name_of(item: Item) -> String {
    match item {
        Item::Light(index) => format!("light {index}"),
        Item::Object(index) => format!("object {index}"),
        Item::Volume(index) => format!("volume {index}"),
    }
}

impl Selection {
    pub fn item(&self, session: &Session) -> Option<Item> {
        self.chosen.as_ref().filter(|(_, scene)| *scene == session.origin.name()).map(|(item, _)| *item)
    }

    /// Says whether the event began a drag, and so must not turn the camera.
    pub fn notice(&mut self, event: &WindowEvent, for_the_panel: bool, session: &mut Session, size: UVec2) -> bool {
        match *event {
            WindowEvent::MouseInput { state, button: MouseButton::Left, .. }
                if state.is_pressed() && !for_the_panel =>
            {
                (self.pressed_at, self.grip) = (Some(self.pointer), self.take_hold(session, size));
                return self.grip.is_some();
            }
            WindowEvent::MouseInput { button: MouseButton::Left, .. } => {
                self.grip = None;
                self.pressed_at.take().into_iter().for_each(|place| self.click(place, session, size));
            }
            WindowEvent::CursorMoved { position, .. } => {
                self.pointer = Vec2::new(position.x as f32, position.y as f32);
                self.pressed_at.take_if(|place| place.distance(self.pointer) > STRAY);
                if let Some(scene) = self.dragged(session, size).filter(|_| self.pressed_at.is_none()) {
                    session.edit(scene, "");
                }
            }
            WindowEvent::Focused(false) => (self.pressed_at, self.grip) = (None, None),
            _ => {}
        }
        false
    }

    /// Each click takes the next thing behind, and after the last, nothing.
    fn click(&mut self, place: Vec2, session: &mut Session, size: UVec2) {
        let (under, current) = (session.shot(size).items_at(place), self.item(session));
        let next = under.iter().position(|(item, _)| Some(*item) == current).map_or(0, |index| index + 1);
        self.chosen = under.get(next).map(|(item, _)| (*item, session.origin.name()));
        if let Some(item) = self.item(session) {
            session.report(Ok(format!("selected {}: drag it to move it", name_of(item))));
        }
    }

    fn take_hold(&self, session: &Session, size: UVec2) -> Option<Grip> {
        let (item, shot) = (self.item(session)?, session.shot(size));
        let (_, point) = shot.items_at(self.pointer).into_iter().find(|(under, _)| *under == item)?;
        let foot = point.with_y(session.scene.ground_height(point.xz()));
        let clip = shot.view().to_clip() * (foot - shot.view().eye).as_vec3().extend(1.0);
        let offset = (0.5 + 0.5 * clip.xy() / clip.w) * size.as_vec2() - self.pointer;
        let start = *place_of(&mut session.scene.clone(), item)?.0;
        (clip.w > 0.0).then_some(Grip { foot, offset, start })
    }

    fn dragged(&self, session: &Session, size: UVec2) -> Option<Scene> {
        /// Toward the horizon, it goes no more than this many times as far off as it was.
        const FARTHEST: f64 = 10.0;
        let (Grip { foot, offset, start }, view) = (self.grip.as_ref()?, session.shot(size).view());
        let way = view.direction(self.pointer + offset).as_dvec3();
        let distance = Some((foot.y - view.eye.y) / way.y).filter(|distance| *distance > 0.0).unwrap_or(f64::MAX);
        let mut moved = start + (view.eye + way * distance.min(FARTHEST * foot.distance(view.eye)) - foot).with_y(0.0);
        let mut scene = session.scene.clone();
        let (place, finds_ground) = place_of(&mut scene, self.item(session)?)?;
        if !finds_ground {
            moved.y += session.scene.ground_height(moved.xz()) - session.scene.ground_height(start.xz());
        }
        // To a millimetre, which is plenty for a scene file.
        *place = (moved * 1000.0).round() / 1000.0;
        Some(scene)
    }
}

/// With whether its height is already from the ground.
fn place_of(scene: &mut Scene, item: Item) -> Option<(&mut DVec3, bool)> {
    Some(match item {
        Item::Light(index) => (&mut scene.lights.get_mut(index)?.position, false),
        Item::Object(index) => {
            scene.objects.get_mut(index).map(|own| (own.center.get_or_insert_default(), own.on_ground))?
        }
        Item::Volume(index) => (&mut scene.fog.volumes.get_mut(index)?.center, false),
    })
}
