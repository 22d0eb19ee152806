//! What is solid in a block, as fog/transport.glsl reads it.
//!
//! A wall is not a set of cells, since it may be far thinner than one. It is the places where it crosses the ways
//! between the centres of neighbouring cells.

use super::Block;
use crate::fog::Solids;
use crate::gpu::constants::FOG_WALL_STEPS;
use glam::{DVec2, DVec3, UVec3, Vec3Swizzles};

/// For each column, the first cell above the floor. Then, if the block has walls, each cell's crossings.
pub(crate) fn solids_in(block: &Block, solids: Option<&dyn Solids>) -> Vec<u32> {
    let side = block.size.y;
    let ground = solids.filter(|solids| solids.floor_heights().is_some());
    let first_open = |column: u32| {
        let center = block.corner.xz() + block.cell.xz() * (DVec2::new((column % side).into(), (column / side).into()) + 0.5);
        let cells_down = |ground: &dyn Solids| ((ground.floor_at(center) - block.corner.y) / block.cell.y - 0.5).ceil();
        if block.is_endless() { 0 } else { ground.map_or(-1.0, cells_down).clamp(-1.0, side.into()) as i32 as u32 }
    };
    let mut words = Vec::from_iter((0..side * side).map(first_open));
    if let Some(solids) = solids.filter(|_| block.has_walls) {
        let mut crossings = vec![0; side.pow(3) as usize];
        solids.triangles(&block.bounds(), &mut |triangle| {
            // The nudge keeps walls at round coordinates from lying exactly on a way.
            let in_cells = triangle.map(|corner| (corner - block.corner) / block.cell - 0.5 + DVec3::new(1.3e-6, 0.7e-6, 1.1e-6));
            (0..3).for_each(|axis| add_crossings(&mut crossings, side, in_cells, axis));
        });
        words.append(&mut crossings);
    }
    words
}

/// Rasterises a triangle along an axis. Each way has five bits for its first crossing and five for its last.
fn add_crossings(crossings: &mut [u32], side: u32, triangle: [DVec3; 3], axis: usize) {
    const ON_EDGE: f64 = -1e-9;
    let (across, last) = ([(axis + 1) % 3, (axis + 2) % 3], f64::from(side - 1));
    let [a, b, c] = triangle.map(|corner| DVec2::from(across.map(|other| corner[other])));
    let (low, high) = (a.min(b).min(c).ceil().max(DVec2::ZERO), a.max(b).max(c).floor().min(DVec2::splat(last)));
    let area = (b - a).perp_dot(c - a);
    if low.cmpgt(high).any() || area == 0.0 {
        return;
    }
    for (u, v) in (low.x as u32..=high.x as u32).flat_map(|u| (low.y as u32..=high.y as u32).map(move |v| (u, v))) {
        let way = DVec2::new(u.into(), v.into());
        let weights = DVec3::new((b - way).perp_dot(c - way), (c - way).perp_dot(a - way), (a - way).perp_dot(b - way)) / area;
        let place = weights.dot(triangle.map(|corner| corner[axis]).into());
        if weights.min_element() < ON_EDGE || !(0.0..last).contains(&place) {
            continue;
        }
        let mut cell = UVec3::ZERO;
        (cell[axis], cell[across[0]], cell[across[1]]) = (place as u32, u, v);
        let (word, steps) = (&mut crossings[((cell.z * side + cell.y) * side + cell.x) as usize], place.fract() * f64::from(FOG_WALL_STEPS));
        let old = *word >> (10 * axis) & 1023;
        let first = if old == 0 { steps as u32 } else { (old & 31).min(steps as u32) };
        *word ^= (old ^ (first | (old >> 5).max(steps.ceil() as u32 + 1) << 5)) << (10 * axis);
    }
}
