//! The camera.

use crate::description::view::View;
use crate::values::{Checked, PLACES, require, within};
use glam::{DMat3, DVec3, UVec2};
use serde::{Deserialize, Serialize};

/// Where the picture is taken from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Camera {
    /// The eye.
    pub position: DVec3,
    /// The point at the middle of the picture.
    pub look_at: DVec3,
    /// The vertical field of view, in degrees.
    pub fov: f64,
    /// Multiplies radiance before tone mapping.
    pub exposure: f32,
    /// In the window, keep to the ground at this eye height instead of flying.
    pub walk: Option<f64>,
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            position: DVec3::new(0.0, 1.7, 6.0),
            look_at: DVec3::new(0.0, 1.0, 0.0),
            fov: 60.0,
            exposure: 1.0,
            walk: None,
        }
    }
}

impl Camera {
    /// The picture's right, up and backward directions, as columns. Looking straight down, up is −Z.
    pub fn axes(&self) -> DMat3 {
        let forward = (self.look_at - self.position).normalize_or(DVec3::NEG_Z);
        let right = forward.cross(DVec3::Y).normalize_or(DVec3::X);
        DMat3::from_cols(right, right.cross(forward), -forward)
    }

    /// The view through a picture of `size` pixels.
    pub fn view(&self, size: UVec2) -> View {
        View::perspective(self.position, self.axes().as_mat3(), self.fov.to_radians() as f32, size)
    }

    pub(super) fn check(&self) -> Checked {
        within("position", self.position, PLACES)?;
        within("look_at", self.look_at, PLACES)?;
        within("fov", self.fov, 0.01..=179.0)?;
        within("exposure", self.exposure, 1e-9..=1e9)?;
        within("walk", self.walk, 0.01..=1e4)?;
        let apart = self.position.distance(self.look_at) > 1e-9;
        require(apart, "look_at", "is the camera's own position: move one of the two")
    }
}
