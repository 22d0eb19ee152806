//! Lays out the tiles of optical depth round the lamps, and aims each at the textured volumes in its lamp's range.

use super::layout::{FogLampTile, FogShape};
use super::shelves::Shelves;
use crate::lights::Lamp;
use glam::{UVec2, UVec3, Vec3};
use std::f32::consts::{FRAC_PI_2, PI};

/// The side of the image, and of a tile in it, for so many lamps.
pub(super) fn sides(lamps: usize, coarseness: f64) -> [u32; 2] {
    let [across, side] = match lamps {
        0 => [0, 0],
        1 => [1, 40],
        2..=8 => [2, 40],
        9..=64 => [4, 32],
        _ => [8, 16],
    };
    let side = (f64::from(side) / coarseness.max(1.0)) as u32;
    [across * side, side]
}

/// Each lamp's tile. `textured` are the volumes that have no closed form.
pub(super) fn tiles(lamps: &[Lamp], textured: &[FogShape], [image_side, side]: [u32; 2]) -> Vec<FogLampTile> {
    let mut shelves = Shelves::new(image_side);
    let tile = |lamp: &Lamp| {
        let corner = shelves.place(UVec3::splat(side));
        FogLampTile { corner: UVec2::new(corner.x | corner.y << 16, corner.z), ..aimed(lamp, textured) }
    };
    lamps.iter().map(tile).collect()
}

pub(super) fn is_in_range(lamp: &Lamp, shape: &FogShape) -> bool {
    shape.center.distance(lamp.position) < shape.bound + lamp.range
}

fn aimed(lamp: &Lamp, textured: &[FogShape]) -> FogLampTile {
    /// A spotlight's tile is this much wider than its cone, since narrow beams are drawn wider than they are.
    const SPOT_MARGIN: f32 = 1.5;
    let in_range = textured.iter().filter(|shape| is_in_range(lamp, shape));
    let spheres = Vec::from_iter(in_range.map(|shape| (shape.center - lamp.position, shape.bound)));
    if spheres.is_empty() {
        return FogLampTile { far: 1.0, axis: Vec3::Y, ..Default::default() };
    }
    let axis = spheres.iter().map(|(center, _)| center.normalize_or_zero()).sum::<Vec3>().normalize_or(Vec3::Y);
    let angle_to = |&(center, radius): &(Vec3, f32)| match radius < center.length() {
        true => axis.angle_between(center) + (radius / center.length()).asin(),
        false => PI,
    };
    let (angle, of_spot) =
        (spheres.iter().map(angle_to).fold(0.0, f32::max), SPOT_MARGIN * lamp.cos_outer.max(-1.0).acos());
    let (axis, angle) = if of_spot < angle.min(FRAC_PI_2) { (lamp.forward, of_spot.max(1e-3)) } else { (axis, angle) };
    // A tile of all directions keeps its axis, so that its texels hold still.
    let (axis, zoom) = if angle < FRAC_PI_2 { (axis, 1.0 + angle.tan().recip()) } else { (Vec3::Y, 1.0) };
    let near = spheres.iter().map(|(center, radius)| center.length() - radius).fold(f32::MAX, f32::min).max(0.0);
    let far = spheres.iter().map(|(center, radius)| center.length() + radius).fold(0.0, f32::max).min(lamp.range);
    FogLampTile { axis, zoom, near, far: far.max(near * 1.0001 + 1e-9), ..Default::default() }
}
