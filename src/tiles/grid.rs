//! A rectangle of cells, each with the number of its tile.

use glam::{I64Vec2, UVec2};

/// Tiles as they are laid.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grid {
    /// Cells across and down.
    pub size: UVec2,
    /// Row after row.
    pub tiles: Vec<u32>,
}

impl Grid {
    /// Fills each cell with `tile`.
    pub fn from_fn(size: UVec2, tile: impl FnMut(UVec2) -> u32) -> Self {
        Self { size, tiles: Self::cells(size).map(tile).collect() }
    }

    /// The cells of a rectangle, in reading order.
    pub fn cells(size: UVec2) -> impl Iterator<Item = UVec2> {
        (0..size.y).flat_map(move |y| (0..size.x).map(move |x| UVec2::new(x, y)))
    }
}

impl std::ops::Index<UVec2> for Grid {
    type Output = u32;

    fn index(&self, cell: UVec2) -> &u32 {
        &self.tiles[(cell.y * self.size.x + cell.x) as usize]
    }
}

/// A rectangle of cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    /// Its top left cell.
    pub corner: I64Vec2,
    /// Cells across and down.
    pub size: UVec2,
}
