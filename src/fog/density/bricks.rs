//! Cuts voxels into bricks that can each be filtered alone, and measures the empty space between them.

use crate::constants::{FOG_BRICK_TEXELS, FOG_EMPTY_BRICK};
use crate::voxels::{BLOCK_SIDE, MAX_BLOCKS, Voxels, past_the_limit};
use glam::{DVec3, IVec3};
use half::f16;
use rayon::prelude::*;
use std::collections::BTreeMap;

/// The most bricks, full or empty, in a grid's box: 2048³ voxels.
const MAX_ENTRIES: f64 = (1 << 24) as f64;
/// Empty space is measured up to this many bricks.
const FARTHEST: u32 = 6;
/// A spike is cut to this many times the peak, which is still opaque, so that sums along rays fit in half floats.
const DENSEST_SPIKE: f32 = 1024.0;

/// A block and the first voxels of the next ones, with x changing fastest.
pub(super) type Brick = [f16; FOG_BRICK_TEXELS.pow(3) as usize];

pub(super) struct Bricks {
    pub counts: IVec3,
    /// Where the grid's first voxel is in the first brick.
    pub first_voxel: IVec3,
    /// For each place, its brick's number; or `FOG_EMPTY_BRICK` plus how many places away the nearest is.
    pub table: Vec<u32>,
    pub filled: Vec<Brick>,
}

pub(super) fn place_of(index: usize, counts: IVec3) -> IVec3 {
    let index = index as i32;
    IVec3::new(index % counts.x, index / counts.x % counts.y, index / counts.x / counts.y)
}

impl Bricks {
    /// From the voxel `low` to the voxel `high`, with densities as shares of `peak`.
    pub fn new(voxels: &Voxels, low: IVec3, high: IVec3, peak: f32) -> Result<Self, String> {
        let (first, counts): (IVec3, IVec3) = (low >> 3, (high >> 3) - (low >> 3) + 1);
        if counts.as_dvec3().element_product() > MAX_ENTRIES {
            return Err("spreads over more than 2048³ voxels, which is the limit".into());
        }
        let entries = counts.element_product() as usize;
        let brick = |index| cut(voxels, first + place_of(index, counts), peak).map(|brick| (index, brick));
        let (indices, filled): (Vec<_>, Vec<_>) = (0..entries).into_par_iter().filter_map(brick).unzip();
        if filled.len() > 2 * MAX_BLOCKS {
            return Err(past_the_limit());
        }

        let mut gaps = vec![FARTHEST; entries];
        indices.iter().for_each(|index| gaps[*index] = 0);
        let mut table = Vec::from_iter(spread(gaps, counts).into_iter().map(|gap| FOG_EMPTY_BRICK + gap));
        indices.into_iter().zip(0..).for_each(|(index, number)| table[index] = number);
        Ok(Self { counts, first_voxel: low & 7, table, filled })
    }

    /// The corners of a few boxes that hold all the bricks, in the unit cube round `size` voxels.
    pub fn hull(&self, size: IVec3) -> Vec<DVec3> {
        const MAX_ACROSS: i32 = 24;
        let coarseness = (self.counts + MAX_ACROSS - 1) / MAX_ACROSS;
        // Only the lowest and the highest corner of each column can be on the hull.
        let mut columns = BTreeMap::new();
        for (index, _) in self.table.iter().enumerate().filter(|(_, entry)| **entry < FOG_EMPTY_BRICK) {
            let first = place_of(index, self.counts) / coarseness;
            for corner in (0..8).map(|corner| (first + place_of(corner, IVec3::splat(2))) * coarseness * BLOCK_SIDE) {
                let ends = columns.entry((corner.x, corner.z)).or_insert([corner.y; 2]);
                *ends = [ends[0].min(corner.y), ends[1].max(corner.y)];
            }
        }
        let corners =
            columns.into_iter().flat_map(|((x, z), ends)| ends.map(|y| IVec3::new(x, y, z) - self.first_voxel));
        corners
            .map(|voxel| ((2 * voxel + 1).as_dvec3() / size.as_dvec3() - 1.0).clamp(DVec3::NEG_ONE, DVec3::ONE))
            .collect()
    }
}

/// Cuts one brick out of the voxels, or returns nothing if it would be empty.
fn cut(voxels: &Voxels, key: IVec3, peak: f32) -> Option<Brick> {
    let blocks: [_; 8] = std::array::from_fn(|corner| voxels.blocks.get(&(key + place_of(corner, IVec3::splat(2)))));
    blocks.iter().flatten().next()?;
    let brick: Brick = std::array::from_fn(|index| {
        let place = place_of(index, IVec3::splat(FOG_BRICK_TEXELS as i32));
        let block = blocks[(place / BLOCK_SIDE).dot(IVec3::new(1, 2, 4)) as usize];
        f16::from_f32((block.map_or(0.0, |block| block.at(place % BLOCK_SIDE)) / peak).min(DENSEST_SPIKE))
    });
    brick.iter().any(|value| *value > f16::ZERO).then_some(brick)
}

/// The Chebyshev distance transform, one axis at a time.
fn spread(mut gaps: Vec<u32>, counts: IVec3) -> Vec<u32> {
    for (axis, stride) in [1, counts.x, counts.x * counts.y].into_iter().enumerate() {
        let nearest = |index: usize| {
            let (place, reach) = (place_of(index, counts)[axis], FARTHEST as i32);
            let steps = (-reach).max(-place)..reach.min(counts[axis] - place);
            steps
                .map(|step| gaps[(index as i32 + step * stride) as usize].max(step.unsigned_abs()))
                .fold(FARTHEST, u32::min)
        };
        gaps = (0..gaps.len()).into_par_iter().map(nearest).collect();
    }
    gaps
}
