//! What is solid in a block, as fog/transport.glsl reads it.
//!
//! A wall is not a set of cells, since it may be far thinner than one. It is the places where it crosses the ways
//! between the centres of neighbouring cells.

use super::block::{Block, Kind};
use crate::constants::FOG_WALL_STEPS;
use crate::fog::Solids;
use glam::{DVec2, DVec3, IVec3, Vec3Swizzles};

/// For each column, the first cell above the floor. Then, if the block has walls, each cell's crossings.
pub(crate) fn solids_in(block: &Block, solids: Option<&dyn Solids>) -> Vec<u32> {
    let (side, to_world) = (block.side, block.placement());
    let ground = solids.filter(|solids| solids.floor_heights().is_some() && block.is_upright());
    let first_open = |column: u32| {
        let center =
            to_world.transform_point3(DVec3::new((column % side).into(), 0.0, (column / side).into()) + 0.5).xz();
        let cells_down = |ground: &dyn Solids| ((ground.floor_at(center) - block.corner.y) / block.cell.y - 0.5).ceil();
        if block.kind == Kind::Endless {
            0
        } else {
            ground.map_or(-1.0, cells_down).clamp(-1.0, side.into()) as i32 as u32
        }
    };
    let mut words = Vec::from_iter((0..side * side).map(first_open));
    if let Some(solids) = solids.filter(|_| block.has_walls) {
        let to_cells = to_world.inverse();
        let mut walls = Walls { side: side as i32, ways: vec![[None; 3]; side.pow(3) as usize] };
        solids.triangles(&block.bounds(), &mut |triangle| {
            // The nudge keeps walls at round coordinates from lying exactly on a way.
            let in_cells =
                triangle.map(|corner| to_cells.transform_point3(corner) - 0.5 + DVec3::new(1.3e-6, 0.7e-6, 1.1e-6));
            (0..3).for_each(|axis| walls.add(in_cells, axis));
        });
        (0..3).for_each(|axis| walls.keep_thin(axis));
        words.extend(walls.ways.iter().map(packed));
    }
    words
}

/// The first and the last place where walls cross a way, from 0 to 1.
type Crossing = Option<[f32; 2]>;

/// Each way has five bits for its first crossing and five for its last, both rounded outward.
fn packed(ways: &[Crossing; 3]) -> u32 {
    let bits =
        |[first, last]: [f32; 2]| (first * FOG_WALL_STEPS) as u32 | ((last * FOG_WALL_STEPS).ceil() as u32 + 1) << 5;
    (0..3).map(|axis| ways[axis].map_or(0, bits) << (10 * axis)).sum()
}

#[derive(Clone)]
struct Walls {
    side: i32,
    /// For each cell, the ways to the next along x, y and z.
    ways: Vec<[Crossing; 3]>,
}

impl Walls {
    fn number(&self, cell: IVec3) -> Option<usize> {
        (cell.min_element() >= 0 && cell.max_element() < self.side)
            .then(|| ((cell.z * self.side + cell.y) * self.side + cell.x) as usize)
    }

    fn way(&self, cell: IVec3, axis: usize) -> Crossing {
        self.ways[self.number(cell)?][axis]
    }

    fn set(&mut self, cell: IVec3, axis: usize, crossing: Crossing) {
        if let Some(number) = self.number(cell) {
            self.ways[number][axis] = crossing;
        }
    }

    /// Rasterises a triangle along an axis.
    fn add(&mut self, triangle: [DVec3; 3], axis: usize) {
        const ON_EDGE: f64 = -1e-9;
        let (across, last) = ([(axis + 1) % 3, (axis + 2) % 3], f64::from(self.side - 1));
        let [a, b, c] = triangle.map(|corner| DVec2::from(across.map(|other| corner[other])));
        let (low, high) = (a.min(b).min(c).ceil().max(DVec2::ZERO), a.max(b).max(c).floor().min(DVec2::splat(last)));
        let area = (b - a).perp_dot(c - a);
        if low.cmpgt(high).any() || area == 0.0 {
            return;
        }
        for (u, v) in (low.x as i32..=high.x as i32).flat_map(|u| (low.y as i32..=high.y as i32).map(move |v| (u, v))) {
            let way = DVec2::new(u.into(), v.into());
            let weights =
                DVec3::new((b - way).perp_dot(c - way), (c - way).perp_dot(a - way), (a - way).perp_dot(b - way))
                    / area;
            let place = weights.dot(triangle.map(|corner| corner[axis]).into());
            if weights.min_element() >= ON_EDGE && (0.0..last).contains(&place) {
                let (mut cell, along) = (IVec3::ZERO, place.fract() as f32);
                (cell[axis], cell[across[0]], cell[across[1]]) = (place as i32, u, v);
                let [first, last] = self.way(cell, axis).unwrap_or([along; 2]);
                self.set(cell, axis, Some([first.min(along), last.max(along)]));
            }
        }
    }

    /// A thin wall that happens to hold the centres of cells would act as if it were a whole cell thick. Those
    /// centres are moved out by its nearer face. They then stand for the cells there, so no gap can open.
    fn keep_thin(&mut self, axis: usize) {
        /// In cells. A thicker wall is nearer to one cell than to none.
        const THIN: f32 = 0.5;
        let (old, along, side) = (self.clone(), IVec3::AXES[axis], self.side);
        let depths = |cell| {
            Some([1.0 - old.way(cell - along, axis)?[1], old.way(cell, axis)?[0]])
                .filter(|[back, ahead]| back + ahead < THIN)
        };
        let moved = |cell| {
            let out = depths(cell).map(|[back, ahead]| if back < ahead { -along } else { along });
            out.filter(|out| depths(cell + out).is_none() && old.number(cell + out).is_some())
        };
        for cell in (0..side.pow(3)).map(|index| IVec3::new(index, index / side, index / side / side) % side) {
            let Some(out) = moved(cell) else { continue };
            let [opened, shut] = if out == along { [cell, cell - along] } else { [cell - along, cell] };
            self.set(opened, axis, None);
            self.set(
                shut,
                axis,
                old.way(shut, axis).map(|[first, last]| if out == along { [first, 1.0] } else { [0.0, last] }),
            );
            for (other, sign) in [1, 2].into_iter().flat_map(|turn| [-1, 1].map(|sign| ((axis + turn) % 3, sign))) {
                let beside = cell + sign * IVec3::AXES[other];
                let is_joined =
                    moved(beside).map_or(old.way(beside.min(beside + out), axis).is_none(), |its| its == out);
                let shut = (!is_joined).then(|| old.way(cell.min(beside), other).unwrap_or([0.5; 2]));
                self.set(cell.min(beside), other, old.way(cell.min(beside) + out, other).or(shut));
            }
        }
    }
}
