//! What the shadow maps need to know of the things that are drawn into them.

use crate::bounds::Bounds;
use crate::fingerprint::hash_of_numbers;
use crate::gpu::{Commands, Depth, Pipeline, Pipelines, Result};
use glam::{DVec3, Mat4};
use std::ops::Range;
use std::sync::Arc;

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
