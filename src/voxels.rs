//! Sparse voxels, as files hold them and the fog takes them.

use crate::bounds::Bounds;
use glam::{DAffine3, DVec3, IVec3};
use std::collections::{HashMap, HashSet};

/// A block is this many voxels each way.
pub const BLOCK_SIDE: i32 = 8;
/// The most blocks that hold anything: a little more than a full 512³.
pub const MAX_BLOCKS: usize = 300_000;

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

    /// The density at a point, which is given in voxels.
    #[cfg_attr(not(feature = "formats"), allow(dead_code))]
    fn between(&self, point: DVec3) -> f32 {
        let weighted = |corner: IVec3| {
            let voxel = point.floor() + corner.as_dvec3();
            let weight = (1.0 - (point - voxel).abs()).element_product() as f32;
            // Rounding must not blur grids whose voxels coincide.
            if weight > 1e-6 { weight * self.at(voxel.as_ivec3()) } else { 0.0 }
        };
        (0..8).map(|corner| weighted(IVec3::new(corner, corner >> 1, corner >> 2) & 1)).sum()
    }

    /// The sum of two fields, in the voxels of the finer one.
    #[cfg_attr(not(feature = "formats"), allow(dead_code))]
    pub(crate) fn plus(self, other: Self) -> Result<Self, String> {
        use rayon::prelude::*;
        let volume = |voxels: &Self| voxels.placement.matrix3.determinant().abs();
        let (mut sum, other) = if volume(&other) < volume(&self) { (other, self) } else { (self, other) };
        let (to_sum, mut keys) = (sum.placement.inverse() * other.placement, HashSet::new());
        for key in other.blocks.keys() {
            // Its density reaches to the next voxel's centre.
            let reach =
                Bounds::round((key * BLOCK_SIDE).as_dvec3() + 3.5, DVec3::splat(4.5 - 1e-6)).transformed(&to_sum);
            let [low, high] = [reach.low.ceil(), reach.high.floor()].map(|corner| corner.as_ivec3() >> 3_i32);
            let counts = high - low + 1;
            if counts.as_dvec3().element_product() + keys.len() as f64 > 8.0 * MAX_BLOCKS as f64 {
                return Err(past_the_limit());
            }
            let place = |index: i32| IVec3::new(index, index / counts.x, index / counts.x / counts.y) % counts;
            keys.extend((0..counts.element_product()).map(|index| low + place(index)));
        }
        let to_other = to_sum.inverse();
        let added = |key: IVec3| {
            let mut values = Box::new([0.0; 512]);
            for (value, voxel) in values.iter_mut().zip(Block::places().map(|place| key * BLOCK_SIDE + place)) {
                *value = sum.at(voxel) + other.between(to_other.transform_point3(voxel.as_dvec3()));
            }
            values.iter().any(|value| *value > 0.0).then_some((key, Block::Varied(values)))
        };
        let added: Vec<_> = keys.into_par_iter().filter_map(added).take_any(MAX_BLOCKS + 1).collect();
        sum.blocks.extend(added);
        if sum.blocks.len() <= MAX_BLOCKS { Ok(sum) } else { Err(past_the_limit()) }
    }
}

pub(crate) fn past_the_limit() -> String {
    format!("has more than {MAX_BLOCKS} blocks of 8³ voxels, which is the limit: resample it to 512³ or less")
}
