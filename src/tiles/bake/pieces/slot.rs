//! Where a piece goes in a tile, and which tiles must agree on it.

use crate::tiles::{Grid, Labels, Side};
use glam::{IVec2, UVec2, Vec2};

/// A place for a piece, in a tile's texels. One that crosses a border is in the tiles on both sides, under one number.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub number: usize,
    pub low: IVec2,
    pub high: IVec2,
}

/// The colours that decide what is in a slot, so that all tiles which show a part of it agree.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Owner {
    Corner(u8),
    Edge([u8; 3]),
    Tile(usize),
}

impl Slot {
    /// It is no larger than a tile.
    pub fn owner(&self, size: UVec2, tile: usize, labels: &Labels) -> Owner {
        let crosses =
            |axis: usize| if self.low[axis] < 0 { Some(0) } else { (self.high[axis] > size[axis] as i32).then_some(1) };
        match (crosses(0), crosses(1)) {
            (Some(x), Some(y)) => Owner::Corner(labels.corners[2 * y + x]),
            (Some(x), None) => Owner::Edge(labels.along([Side::West, Side::East][x])),
            (None, Some(y)) => Owner::Edge(labels.along([Side::North, Side::South][y])),
            (None, None) => Owner::Tile(tile),
        }
    }

    pub fn touches(&self, other: &Self) -> bool {
        self.low.cmple(other.high).all() && other.low.cmple(self.high).all()
    }

    pub fn size(&self) -> Vec2 {
        (self.high - self.low).as_vec2()
    }

    /// Itself, and its other parts if it passes the right or the bottom of a tile.
    pub fn wrapped(self, tile: UVec2) -> impl Iterator<Item = Self> {
        let shifts = Grid::cells(UVec2::splat(2)).map(move |shift| (shift * tile).as_ivec2());
        shifts
            .map(move |shift| Self { low: self.low - shift, high: self.high - shift, ..self })
            .filter(|part| part.high.min_element() > 0)
    }
}
