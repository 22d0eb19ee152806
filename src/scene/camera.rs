//! The camera, and the rays and matrices that follow from it.

use super::values::{Checked, PLACES, require, within};
use glam::{DMat3, DVec3, Mat3, Mat4, UVec2, Vec2, Vec3};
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
        View { eye: self.position, axes: self.axes().as_mat3(), fov: self.fov.to_radians() as f32, size }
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

/// A camera and a picture size. All that it yields is relative to the eye, so it is as exact far from the
/// origin as near it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// The eye, in the world.
    pub eye: DVec3,
    /// The picture's right, up and backward directions, as columns.
    pub axes: Mat3,
    /// The vertical field of view, in radians.
    pub fov: f32,
    /// The picture's size in pixels.
    pub size: UVec2,
}

impl View {
    /// The near plane of [`projection`](Self::projection), in metres.
    pub const NEAR: f32 = 0.01;

    /// From eye-relative positions to Vulkan's clip space. Depth is `NEAR` over the distance ahead.
    pub fn projection(&self) -> Mat4 {
        let aspect = self.size.x as f32 / self.size.y as f32;
        glam::camera::rh::proj::vulkan::perspective_infinite_reverse(self.fov, aspect, Self::NEAR)
            * Mat4::from_mat3(self.axes.transpose())
    }

    /// The ray through the picture's top left corner, one metre deep, and its change a pixel right and down.
    pub fn rays(&self) -> [Vec3; 3] {
        let pixel = 2.0 * (self.fov / 2.0).tan() / self.size.y as f32;
        let (right, down, half) = (self.axes.x_axis * pixel, self.axes.y_axis * -pixel, self.size.as_vec2() / 2.0);
        [-self.axes.z_axis - half.x * right - half.y * down, right, down]
    }

    /// The unit direction through a point of the picture. Pixel centres are at halves.
    pub fn direction(&self, pixel: Vec2) -> Vec3 {
        let [corner, right, down] = self.rays();
        (corner + pixel.x * right + pixel.y * down).normalize()
    }
}
