//! Stray and spiking voxels, which simulations leave behind. A grid's box and range decide how finely all of it is
//! drawn and lit, so neither may rest on a few such voxels.

use crate::voxels::{BLOCK_SIDE, Block, Voxels};
use glam::IVec3;
use rayon::prelude::*;
use std::collections::HashMap;

/// The first and the last voxel of a box.
pub(super) type Extent = (IVec3, IVec3);

/// Voxels that touch, to within a block.
#[derive(Clone, Copy)]
pub(super) struct Island {
    pub extent: Extent,
    /// The sum of its densities, their count, and the greatest. Spikes are left out of all three.
    pub mass: f64,
    pub count: f64,
    pub peak: f32,
}

impl Island {
    fn with(self, other: Self) -> Self {
        Self {
            extent: (self.extent.0.min(other.extent.0), self.extent.1.max(other.extent.1)),
            mass: self.mass + other.mass,
            count: self.count + other.count,
            peak: self.peak.max(other.peak),
        }
    }

    /// How many voxels it reaches beyond another's box.
    fn overhang(&self, other: &Self) -> i64 {
        let [own, others] = [self.extent, other.extent].map(|(low, high)| (low.as_i64vec3(), high.as_i64vec3()));
        (others.0 - own.0).max(own.1 - others.1).max_element()
    }
}

/// All of a grid but its strays, and how many of those there are. Nothing, if it is empty.
pub(super) fn bulk_of(voxels: &Voxels) -> Option<(Island, usize)> {
    /// Strays have together at most this share of the mass.
    const STRAY_SHARE: f64 = 1e-3;
    /// A stray is either fainter than this share of a mean voxel, or farther out than this share of the bulk's length.
    const FAINT: f64 = 0.5;
    const FAR: f64 = 0.25;
    let mut islands = islands_of(voxels, spike_threshold(voxels));
    islands.sort_by(|a, b| b.mass.total_cmp(&a.mass));
    let whole = islands.iter().copied().reduce(Island::with)?;
    let mut left = (STRAY_SHARE * whole.mass).max(1.5 * whole.mass / whole.count.max(1.0)).min(0.01 * whole.mass);
    let is_small = |island: &&Island| {
        left -= island.mass;
        left >= 0.0
    };
    let small = islands[1..].iter().rev().take_while(is_small).count();
    let (large, small) = islands.split_at(islands.len() - small);
    let core = large.iter().copied().reduce(Island::with)?;
    let length = (core.extent.1.as_i64vec3() - core.extent.0.as_i64vec3()).max_element() as f64;
    let is_stray = |island: &&Island| {
        let is_faint = island.mass < FAINT * core.mass / core.count;
        island.overhang(&core) as f64 > if is_faint { 0.0 } else { FAR * length }
    };
    let (strays, kept): (Vec<_>, Vec<_>) = small.iter().partition(is_stray);
    Some((kept.into_iter().copied().fold(core, Island::with), strays.len()))
}

/// A spike is many times denser than all but a few other voxels.
fn spike_threshold(voxels: &Voxels) -> f32 {
    const MAX_SPIKES: usize = 256;
    const RATIO: f32 = 16.0;
    // Positive floats sort as their bits do.
    let keep_greatest = |mut bits: Vec<u32>| {
        if bits.len() > MAX_SPIKES + 1 {
            bits.select_nth_unstable_by_key(MAX_SPIKES, |bits| !bits);
            bits.truncate(MAX_SPIKES + 1);
        }
        bits
    };
    let of_block = |block: &Block| {
        let values = Block::places().map(|place| block.at(place)).filter(|value| *value > 0.0);
        let bits = Vec::from_iter(values.map(f32::to_bits));
        (bits.len(), bits)
    };
    let joined = |a: (usize, Vec<u32>), b: (usize, Vec<u32>)| (a.0 + b.0, keep_greatest([a.1, b.1].concat()));
    let (count, mut greatest) =
        voxels.blocks.par_iter().map(|(_, block)| of_block(block)).reduce(Default::default, joined);
    greatest.sort_unstable_by_key(|bits| !bits);
    greatest.get((count / 100).min(MAX_SPIKES)).map_or(f32::MAX, |bits| RATIO * f32::from_bits(*bits))
}

/// In a fixed order, so that the same file always gives the same sums.
fn islands_of(voxels: &Voxels, spike_threshold: f32) -> Vec<Island> {
    let of_block = |(key, block): (&IVec3, &Block)| {
        let of_voxel = |place: IVec3| {
            let (voxel, value) = (key * BLOCK_SIDE + place, block.at(place));
            let usual = if value > spike_threshold { 0.0 } else { value };
            let count = f64::from(u8::from(usual > 0.0));
            (value > 0.0).then_some(Island { extent: (voxel, voxel), mass: usual.into(), count, peak: usual })
        };
        Some((*key, Block::places().filter_map(of_voxel).reduce(Island::with)?))
    };
    let mut unvisited: HashMap<_, _> = voxels.blocks.par_iter().filter_map(of_block).collect();
    let mut keys = Vec::from_iter(unvisited.keys().copied());
    keys.sort_unstable_by_key(IVec3::to_array);
    let flood = |first: IVec3| {
        let (mut island, mut waiting) = (unvisited.remove(&first)?, vec![first]);
        while let Some(key) = waiting.pop() {
            for neighbour in (0..27).map(|index| key + IVec3::new(index, index / 3, index / 9) % 3 - 1) {
                if let Some(part) = unvisited.remove(&neighbour) {
                    island = island.with(part);
                    waiting.push(neighbour);
                }
            }
        }
        Some(island)
    };
    keys.into_iter().filter_map(flood).collect()
}
