//! Sparse voxels, as files hold them and the fog takes them.

use glam::{DAffine3, IVec3};
use std::collections::HashMap;

/// A block is this many voxels each way.
pub const BLOCK_SIDE: i32 = 8;
/// The most blocks that hold anything: a little more than a full 512³.
pub const MOST_BLOCKS: usize = 300_000;

/// The values of 8³ voxels.
#[derive(Clone, Debug, PartialEq)]
pub enum Block {
    /// All the same.
    Even(f32),
    /// With z changing fastest, and x slowest.
    Varied(Box<[f32; 512]>),
}

/// A field of densities that is trilinear between its voxels' centres, and zero where it has no block.
#[derive(Clone, Debug, Default)]
pub struct Voxels {
    /// By their first voxel's index over 8.
    pub blocks: HashMap<IVec3, Block>,
    /// From a voxel's index to its centre.
    pub placement: DAffine3,
}

impl Block {
    /// Each voxel's place in a block, in the order that they are stored.
    pub fn places() -> impl Iterator<Item = IVec3> {
        (0..512).map(|index| IVec3::new(index >> 6, index >> 3 & 7, index & 7))
    }

    /// The value at a place in it. What is below zero, or not a number, counts as zero.
    pub fn at(&self, place: IVec3) -> f32 {
        let value = match self {
            Self::Even(value) => *value,
            Self::Varied(values) => values[(place.x << 6 | place.y << 3 | place.z) as usize],
        };
        if value.is_finite() { value.max(0.0) } else { 0.0 }
    }
}

impl Voxels {
    /// A dense grid whose first voxel has the index zero.
    pub fn from_fn(size: IVec3, placement: DAffine3, density: impl Fn(IVec3) -> f32 + Sync) -> Self {
        use rayon::prelude::*;
        let counts = (size + BLOCK_SIDE - 1) / BLOCK_SIDE;
        let block = |number: i32| {
            let key = IVec3::new(number % counts.x, number / counts.x % counts.y, number / counts.x / counts.y);
            let mut values = Box::new([0.0; 512]);
            for (value, voxel) in values.iter_mut().zip(Block::places().map(|place| key * BLOCK_SIDE + place)) {
                *value = if voxel.cmplt(size).all() { density(voxel) } else { 0.0 };
            }
            values.iter().any(|value| *value > 0.0).then_some((key, Block::Varied(values)))
        };
        Self { blocks: (0..counts.element_product()).into_par_iter().filter_map(block).collect(), placement }
    }

    /// The density of one voxel.
    pub fn at(&self, voxel: IVec3) -> f32 {
        self.blocks.get(&(voxel >> 3)).map_or(0.0, |block| block.at(voxel & 7))
    }
}

pub(crate) fn past_the_limit() -> String {
    format!("has more than {MOST_BLOCKS} blocks of 8³ voxels, which is the limit: resample it to 512³ or less")
}
