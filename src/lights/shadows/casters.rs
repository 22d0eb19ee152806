//! What the shadow maps need to know of the things that are drawn into them.

use crate::gpu::{Commands, Depth, Pipeline, Pipelines, Result};
use glam::{DAffine3, DVec3, Mat4};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

/// A box along the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bounds {
    pub low: DVec3,
    pub high: DVec3,
}

impl Bounds {
    pub const EMPTY: Self = Self { low: DVec3::MAX, high: DVec3::MIN };

    pub fn of(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.with(Self { low: point, high: point }))
    }

    pub fn round(center: DVec3, half_size: DVec3) -> Self {
        Self { low: center - half_size, high: center + half_size }
    }

    pub fn center(&self) -> DVec3 {
        self.low.midpoint(self.high)
    }

    pub fn half_size(&self) -> DVec3 {
        (self.high - self.low) / 2.0
    }

    pub fn with(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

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

/// One thing that casts a shadow.
#[derive(Clone)]
pub(crate) struct Caster {
    pub bounds: Bounds,
    /// Equal only for the same triangles in the same place.
    pub id: u64,
    /// It is drawn into maps whose nearest use is this far from the eye. Others get another level of detail.
    pub detail_for: Range<f64>,
}

impl Caster {
    pub const ALWAYS: Range<f64> = 0.0..f64::INFINITY;
}

pub(crate) trait Casters {
    fn all(&self) -> &[Caster];
    /// Goes up whenever that list changes.
    fn revision(&self) -> u64;
    /// The point that [`draw`](Self::draw) takes positions from.
    fn anchor(&self) -> DVec3;
    fn pipeline(&self, pipelines: &mut Pipelines, depth: Depth) -> Result<Arc<Pipeline>>;
    /// Draws those at these places in the list, which are in order, inside a rendering.
    fn draw(&self, commands: &Commands, pipeline: &Pipeline, to_clip: Mat4, chosen: &[usize]);

    /// Tells one choice of casters from any other.
    fn fingerprint(&self, chosen: &[usize]) -> u64 {
        chosen
            .iter()
            .fold(hash_of_numbers(self.anchor().to_array()), |sum, index| sum.wrapping_add(self.all()[*index].id))
    }
}

pub(crate) fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

pub(crate) fn hash_of_numbers<const N: usize>(numbers: [impl Into<f64>; N]) -> u64 {
    // Adding zero makes one of the two zeros.
    hash_of(numbers.map(|number| (number.into() + 0.0).to_bits()))
}
