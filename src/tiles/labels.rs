//! The colours round a tile, which say what may lie next to it.

use serde::{Deserialize, Serialize};

/// One of a tile's four sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The top.
    North,
    /// The right.
    East,
    /// The bottom.
    South,
    /// The left.
    West,
}

impl Side {
    /// Clockwise from the top.
    pub const ALL: [Self; 4] = [Self::North, Self::East, Self::South, Self::West];

    /// The side of the neighbour that touches this one.
    pub fn opposite(self) -> Self {
        Self::ALL[(self as usize + 2) % 4]
    }

    /// The step to the neighbour on this side.
    pub fn step(self) -> glam::IVec2 {
        [glam::IVec2::NEG_Y, glam::IVec2::X, glam::IVec2::Y, glam::IVec2::NEG_X][self as usize]
    }
}

/// The colours of a tile's edges and corners. A set that colours only one kind leaves the other at 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Labels {
    /// North, east, south and west.
    pub edges: [u8; 4],
    /// North-west, north-east, south-west and south-east: in reading order.
    pub corners: [u8; 4],
}

impl Labels {
    /// An edge tile.
    pub fn of_edges(edges: [u8; 4]) -> Self {
        Self { edges, corners: [0; 4] }
    }

    /// A corner tile.
    pub fn of_corners(corners: [u8; 4]) -> Self {
        Self { edges: [0; 4], corners }
    }

    /// Corner, edge and corner along a side, from the left or the top. Neighbours must agree on all three.
    pub fn along(&self, side: Side) -> [u8; 3] {
        let (first, last) = [(0, 1), (1, 3), (2, 3), (0, 2)][side as usize];
        [self.corners[first], self.edges[side as usize], self.corners[last]]
    }

    /// Whether `neighbour` may lie on this side.
    pub fn fits(&self, side: Side, neighbour: &Self) -> bool {
        self.along(side) == neighbour.along(side.opposite())
    }

    /// From Tiled's order: clockwise from the top edge, edges and corners in turn.
    #[cfg_attr(not(feature = "formats"), allow(dead_code))]
    pub(super) fn from_wang_id([n, ne, e, se, s, sw, w, nw]: [u8; 8]) -> Self {
        Self { edges: [n, e, s, w], corners: [nw, ne, sw, se] }
    }

    #[cfg_attr(not(feature = "formats"), allow(dead_code))]
    pub(super) fn wang_id(&self) -> [u8; 8] {
        let ([n, e, s, w], [nw, ne, sw, se]) = (self.edges, self.corners);
        [n, ne, e, se, s, sw, w, nw]
    }
}
