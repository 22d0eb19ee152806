//! What stops indirect light.

use crate::bounds::Bounds;
use glam::{DVec2, DVec3};

/// The host's geometry, as the sky's light and scattered light meet it. It is asked only when that light is solved
/// again, and for walls only when they or the fog's cells have moved.
pub trait Solids: Sync {
    /// It must change whenever anything below does, or anything that is drawn into a shadow map.
    fn revision(&self) -> u64;

    /// The least and the greatest height of the endless ground, if there is any.
    fn floor_heights(&self) -> Option<[f64; 2]>;

    /// Its height at (x, z).
    fn floor_at(&self, at: DVec2) -> f64;

    /// Round all else that is solid, if there is anything.
    fn wall_bounds(&self) -> Option<Bounds>;

    /// Gives `visit` at least those triangles of that which are within some bounds. They need not close.
    fn triangles(&self, within: &Bounds, visit: &mut dyn FnMut([DVec3; 3]));
}
