//! Boxes along the axes.

use glam::{DAffine3, DVec3, Mat4};

/// A box along the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// Its least corner.
    pub low: DVec3,
    /// Its greatest.
    pub high: DVec3,
}

impl Bounds {
    /// What holds nothing.
    pub const EMPTY: Self = Self { low: DVec3::MAX, high: DVec3::MIN };

    /// The least that holds the points.
    pub fn of(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.with(Self { low: point, high: point }))
    }

    /// From its middle.
    pub fn round(center: DVec3, half_size: DVec3) -> Self {
        Self { low: center - half_size, high: center + half_size }
    }

    /// Its middle.
    pub fn center(&self) -> DVec3 {
        self.low.midpoint(self.high)
    }

    /// From its middle to its greatest corner.
    pub fn half_size(&self) -> DVec3 {
        (self.high - self.low) / 2.0
    }

    /// In cubic metres.
    pub(crate) fn space(&self) -> f64 {
        (self.high - self.low).element_product()
    }

    /// Whether the two have any point in common.
    pub fn meets(&self, other: &Self) -> bool {
        self.low.cmple(other.high).all() && other.low.cmple(self.high).all()
    }

    /// Whether all of the other is in it.
    pub fn holds(&self, other: &Self) -> bool {
        self.low.cmple(other.low).all() && other.high.cmple(self.high).all()
    }

    /// The least that holds both.
    pub fn with(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// The least that holds it after a transform.
    pub fn transformed(&self, transform: &DAffine3) -> Self {
        Self::round(transform.transform_point3(self.center()), transform.matrix3.abs() * self.half_size())
    }

    /// How far its nearest and its farthest points are.
    pub fn distances(&self, point: DVec3) -> [f64; 2] {
        let from_center = (point - self.center()).abs();
        [(from_center - self.half_size()).max(DVec3::ZERO).length(), (from_center + self.half_size()).length()]
    }

    /// Whether any of it may be within the sides of a view. `to_clip` takes positions relative to `origin`.
    pub fn may_show(&self, to_clip: &Mat4, origin: DVec3) -> bool {
        let (center, half_size) = ((self.center() - origin).as_vec3().extend(1.0), self.half_size().as_vec3());
        let [x, y, w] = [0, 1, 3].map(|index| to_clip.row(index));
        [w + x, w - x, w + y, w - y].iter().all(|side| side.dot(center) + side.truncate().abs().dot(half_size) >= 0.0)
    }
}
