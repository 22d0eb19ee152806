//! The camera, as matrices.

use crate::values::{Checked, PLACES, require, within};
use glam::{DMat3, DMat4, DVec3, Mat3, Mat4, UVec2, Vec2, Vec3, Vec4};

/// A camera and a picture size. All that it yields is relative to the eye, so it is as exact far from the
/// origin as near it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// The eye, in the world.
    pub eye: DVec3,
    /// The axes of view space, as columns.
    pub axes: Mat3,
    /// From view space to Vulkan's clip space, in which y = −1 is the top row. Any perspective will do: jittered or
    /// off centre, with depth standard or reversed, and with or without a far plane.
    pub projection: Mat4,
    /// The picture's size in pixels.
    pub size: UVec2,
}

impl View {
    /// The near plane of [`perspective`](Self::perspective), in metres: a hundredth of the least length in a scene.
    /// Reversed depth in floats is as exact with this as with any other.
    pub const NEAR: f32 = 1e-6;

    /// From the two matrices that you draw with. `view` goes from the world to view space.
    pub fn new(view: DMat4, projection: Mat4, size: UVec2) -> Self {
        let to_world = view.inverse();
        Self { eye: to_world.w_axis.truncate(), axes: DMat3::from_mat4(to_world).as_mat3(), projection, size }
    }

    /// `axes` are the picture's right, up and backward directions, and `fov` is vertical, in radians. Depth is
    /// [`NEAR`](Self::NEAR) over the distance ahead.
    pub fn perspective(eye: DVec3, axes: Mat3, fov: f32, size: UVec2) -> Self {
        let aspect = size.x as f32 / size.y as f32;
        let projection = glam::camera::rh::proj::vulkan::perspective_infinite_reverse(fov, aspect, Self::NEAR);
        Self { eye, axes, projection, size }
    }

    /// From positions relative to the eye to clip space.
    pub fn to_clip(&self) -> Mat4 {
        self.projection * Mat4::from_mat3(self.axes.inverse())
    }

    /// The ray through the picture's top left corner, to where clip w is 1, and its change a pixel right and down.
    pub fn rays(&self) -> [Vec3; 3] {
        let row = |index| self.projection.row(index).truncate().as_dvec3();
        let from_clip = self.axes.as_dmat3() * DMat3::from_cols(row(0), row(1), row(3)).transpose().inverse();
        let pixel = 2.0 / self.size.as_dvec2();
        [DVec3::new(-1.0, -1.0, 1.0), DVec3::X * pixel.x, DVec3::Y * pixel.y].map(|clip| (from_clip * clip).as_vec3())
    }

    /// The unit direction through a point of the picture. Pixel centres are at halves.
    pub fn direction(&self, pixel: Vec2) -> Vec3 {
        let [corner, right, down] = self.rays();
        (corner + pixel.x * right + pixel.y * down).normalize()
    }

    /// 1 / w is the depth buffer's value times the first, plus the second.
    pub(crate) fn depth_to_inverse_w(&self) -> (f32, f32) {
        let (depth, w) = (self.projection.row(2), self.projection.row(3));
        let at_infinity = depth.truncate().dot(w.truncate()) / w.length_squared();
        (depth.w.recip(), -at_infinity / depth.w)
    }

    pub(crate) fn check(&self) -> Checked {
        within("eye", self.eye, -2.0 * PLACES.end()..=2.0 * PLACES.end())?;
        require(self.size.min_element() > 0, "size", "must be at least one pixel each way")?;
        require(self.axes.inverse().is_finite(), "axes", "must be three independent directions")?;
        let (scale, offset) = self.depth_to_inverse_w();
        let is_from_eye = self.projection.w_axis.with_z(0.0) == Vec4::ZERO && (scale + offset).is_finite();
        require(is_from_eye && self.rays().iter().all(|ray| ray.is_finite()), "projection", "must be a perspective")?;
        let [depth, w] = [2, 3].map(|index| self.projection.row(index).truncate());
        require(
            depth.cross(w).length() <= 1e-5 * w.length_squared(),
            "projection",
            "must not have an oblique near plane",
        )
    }
}
