//! Which tile lies in which cell. For complete sets this is the CPU's twin of shaders/include/wang.glsl.

use super::{Labels, Neighbours};
use glam::IVec2;
use std::collections::{BTreeMap, BTreeSet};

/// How a set is laid.
#[derive(Clone, Debug, PartialEq)]
pub enum Rule {
    /// Every combination of colours has a tile, so any cell can be worked out alone.
    Complete(Complete),
    /// Some have none, or tiles differ in probability: cells are laid from their neighbours.
    Incomplete(Neighbours),
}

/// The shape of a complete set. Its tiles are sorted by [`Labels`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Complete {
    /// Colours are on corners, not edges.
    pub corners: bool,
    /// Colours of the north and south edges, or of the corners.
    pub horizontal: u32,
    /// Colours of the east and west edges, or again of the corners.
    pub vertical: u32,
    /// Tiles for each combination.
    pub variants: u32,
}

impl Complete {
    /// Recognises a complete set by its labels.
    pub(super) fn of(labels: &[Labels]) -> Option<Self> {
        let mut counts = BTreeMap::new();
        labels.iter().for_each(|label| *counts.entry(label).or_insert(0_u32) += 1);
        let colors = |of: fn(&Labels) -> [u8; 2]| labels.iter().flat_map(of).collect::<BTreeSet<_>>();
        let horizontal = colors(|label| [label.edges[0], label.edges[2]]).len() as u32;
        let vertical = colors(|label| [label.edges[1], label.edges[3]]).len() as u32;
        let corner_colors = labels.iter().flat_map(|label| label.corners).collect::<BTreeSet<_>>().len() as u32;
        let variants = *counts.values().next()?;
        let shape = match (corner_colors, horizontal * vertical) {
            (1, _) => Self { corners: false, horizontal, vertical, variants },
            (_, 1) => Self { corners: true, horizontal: corner_colors, vertical: corner_colors, variants },
            _ => return None,
        };
        let combinations = u64::from(shape.horizontal * shape.vertical).pow(2);
        (counts.len() as u64 == combinations && counts.values().all(|count| *count == variants)).then_some(shape)
    }

    /// The number of the tile in `cell`.
    pub fn tile_at(&self, cell: IVec2, seed: u32) -> u32 {
        let pick = |x, y, purpose, count| pick(cell.wrapping_add(IVec2::new(x, y)), seed, purpose, count);
        let (h, v) = (self.horizontal, self.vertical);
        let colors = if self.corners {
            [pick(0, 0, 0, h), pick(1, 0, 0, h), pick(0, 1, 0, h), pick(1, 1, 0, h)]
        } else {
            [pick(0, 0, 1, h), pick(1, 0, 2, v), pick(0, 1, 1, h), pick(0, 0, 2, v)]
        };
        self.first_with(colors) + pick(0, 0, 3, self.variants)
    }

    /// As [`tile_at`](Self::tile_at) in a transition, given whether each corner has the second material.
    pub fn tile_between(&self, cell: IVec2, seed: u32, is_second: [bool; 4]) -> u32 {
        let of_each = self.horizontal / 2;
        self.first_with([0, 1, 2, 3].map(|corner| {
            let at = cell.wrapping_add(IVec2::new(corner & 1, corner >> 1));
            u32::from(is_second[corner as usize]) * of_each + pick(at, seed, 0, of_each)
        }))
    }

    /// The number of the first tile with these colours, in the order that [`Labels`] has them.
    pub(super) fn first_with(&self, [a, b, c, d]: [u32; 4]) -> u32 {
        (((a * self.vertical + b) * self.horizontal + c) * self.vertical + d) * self.variants
    }
}

/// A number below `count`.
fn pick(cell: IVec2, seed: u32, purpose: u32, count: u32) -> u32 {
    ((hash(cell, seed, purpose) >> 16) * count) >> 16
}

fn mix(x: u32) -> u32 {
    let x = (x ^ (x >> 16)).wrapping_mul(0x85eb_ca6b);
    let x = (x ^ (x >> 13)).wrapping_mul(0xc2b2_ae35);
    x ^ (x >> 16)
}

fn hash(cell: IVec2, seed: u32, purpose: u32) -> u32 {
    let key = mix(mix(seed).wrapping_add(purpose.wrapping_mul(0x9e37_79b9)).wrapping_add(1));
    mix(mix((cell.x as u32).wrapping_add(key)) ^ mix(cell.y as u32 ^ !key).wrapping_mul(3))
}
