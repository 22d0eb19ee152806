//! Moves the camera by keys and mouse.

use super::session::Session;
use glam::{DQuat, DVec2, DVec3, Vec2, Vec3Swizzles};
use std::collections::HashSet;
use tilemist::render::DungeonPlan;
use winit::event::{MouseScrollDelta, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};

/// How close the eye may come to a wall or the ground, in metres.
const CLEARANCE: f64 = 0.3;
/// Radians for each pixel that the pointer is dragged, at a field of view of 60°.
const TURN_RATE: f64 = 0.004;

pub struct Flight {
    held: HashSet<KeyCode>,
    pointer: Option<Vec2>,
    dragging: bool,
    dragged: Vec2,
    /// Metres a second.
    speed: f64,
}

impl Default for Flight {
    fn default() -> Self {
        Self { held: HashSet::new(), pointer: None, dragging: false, dragged: Vec2::ZERO, speed: 4.0 }
    }
}

impl Flight {
    /// A press that was meant for the panel is ignored, but a release never is.
    pub fn notice(&mut self, event: &WindowEvent, for_the_panel: bool) {
        match *event {
            WindowEvent::KeyboardInput {
                event: winit::event::KeyEvent { physical_key: PhysicalKey::Code(key), state, .. },
                ..
            } => {
                if state.is_pressed() && !for_the_panel {
                    self.held.insert(key)
                } else {
                    self.held.remove(&key)
                };
            }
            WindowEvent::MouseInput { state, .. } => self.dragging = state.is_pressed() && !for_the_panel,
            WindowEvent::CursorMoved { position, .. } => {
                let place = Vec2::new(position.x as f32, position.y as f32);
                self.dragged +=
                    self.pointer.replace(place).filter(|_| self.dragging).map_or(Vec2::ZERO, |before| place - before);
            }
            WindowEvent::MouseWheel { delta, .. } if !for_the_panel => {
                let notches = match delta {
                    MouseScrollDelta::LineDelta(_, lines) => f64::from(lines),
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y / 40.0,
                };
                self.speed = (self.speed * 1.3_f64.powf(notches)).clamp(0.1, 1e4);
            }
            WindowEvent::Focused(false) => (self.held, self.dragging) = Default::default(),
            _ => {}
        }
    }

    pub fn pointer(&self) -> Option<Vec2> {
        self.pointer
    }

    pub fn steer(&mut self, session: &mut Session, seconds: f64) {
        let mut camera = session.scene.camera;
        let (axes, turn) =
            (camera.axes(), std::mem::take(&mut self.dragged).as_dvec2() * TURN_RATE * camera.fov / 60.0);
        let mut gaze = camera.look_at - camera.position;
        if turn != DVec2::ZERO {
            let pitch = (-axes.z_axis.y).asin();
            let tilt = (pitch - turn.y).clamp(-1.55, 1.55) - pitch;
            gaze = DQuat::from_rotation_y(-turn.x) * DQuat::from_axis_angle(axes.x_axis, tilt) * gaze;
        }

        let axis = |more, less| f64::from(self.held.contains(&more)) - f64::from(self.held.contains(&less));
        let ahead = if camera.walk.is_some() { DVec3::Y.cross(axes.x_axis) } else { -axes.z_axis };
        let heading = axis(KeyCode::KeyW, KeyCode::KeyS) * ahead
            + axis(KeyCode::KeyD, KeyCode::KeyA) * axes.x_axis
            + axis(KeyCode::KeyE, KeyCode::KeyQ) * DVec3::Y;
        let hurry =
            if self.held.contains(&KeyCode::ShiftLeft) || self.held.contains(&KeyCode::ShiftRight) { 5.0 } else { 1.0 };
        let step = heading.normalize_or_zero() * self.speed * hurry * seconds;

        let eye = match DungeonPlan::of(&session.scene, &session.assets).filter(|_| camera.walk.is_some()) {
            Some(dungeon) => dungeon.walk(camera.position, step, CLEARANCE),
            None => camera.position + step,
        };
        let floor = session.scene.ground_height(eye.xz());
        let height = match camera.walk {
            Some(eye_height) => floor + eye_height,
            None if session.scene.ground().is_some() && step != DVec3::ZERO => eye.y.max(floor + CLEARANCE),
            None => eye.y,
        };
        if eye.with_y(height) != camera.position || turn != DVec2::ZERO {
            camera.position = eye.with_y(height).clamp_length_max(tilemist::scene::MAX_DISTANCE / 2.0);
            camera.look_at = camera.position + gaze;
            session.scene.camera = camera;
        }
    }
}
