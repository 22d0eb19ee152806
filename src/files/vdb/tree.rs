//! A grid's tree: a root, two levels of nodes that hold tiles or children, and leaves of 8³ voxels.

use super::input::{Input, Read, damaged};
use super::values::Packing;
use crate::voxels::{Block, MOST_BLOCKS, past_the_limit};
use glam::IVec3;
use std::collections::HashMap;

/// The two levels have 2⁵ and 2⁴ entries each way.
const LEVELS: [u32; 2] = [5, 4];

/// Places are counted in blocks.
#[derive(Default)]
struct Tree {
    blocks: HashMap<IVec3, Block>,
    /// In the order that their values come in, after the whole of the tree's shape.
    leaves: Vec<IVec3>,
}

pub(super) fn read(input: &mut Input, compression: u32, is_half: bool) -> Read<HashMap<IVec3, Block>> {
    let (_buffers, background, [tiles, children]) = (input.get::<u32>()?, input.get()?, input.get::<[u32; 2]>()?);
    let (packing, mut tree) = (Packing { compression, is_half, background }, Tree::default());
    for _ in 0..tiles {
        let (origin, value, _is_active) = (input.get::<IVec3>()?, input.get()?, input.get::<u8>()?);
        tree.add_tile(origin >> 3, 1 << LEVELS.iter().sum::<u32>(), value)?;
    }
    for _ in 0..children {
        let origin = input.get::<IVec3>()?;
        tree.add_node(input, &packing, origin >> 3, &LEVELS)?;
    }
    for leaf in tree.leaves {
        let active = input.mask(512)?;
        let values = packing.values(input, active)?.try_into().map_err(|_| damaged("a leaf has the wrong size"))?;
        tree.blocks.insert(leaf, Block::Varied(values));
    }
    Ok(tree.blocks)
}

impl Tree {
    fn add_node(&mut self, input: &mut Input, packing: &Packing, origin: IVec3, levels: &[u32]) -> Read<()> {
        let Some((bits, below)) = levels.split_first() else {
            self.leaves.push(origin);
            return input.mask(512).and_then(|_| self.check_room(0));
        };
        let (count, child_side) = (1 << (3 * bits), 1 << below.iter().sum::<u32>());
        let (children, active) = (input.mask(count)?, input.mask(count)?);
        for (value, index) in packing.values(input, active)?.into_iter().zip(0..) {
            let place =
                origin + (IVec3::new(index >> (2 * bits), index >> bits, index) & ((1 << bits) - 1)) * child_side;
            if children.has(index as usize) {
                self.add_node(input, packing, place, below)?;
            } else {
                self.add_tile(place, child_side, value)?;
            }
        }
        Ok(())
    }

    fn add_tile(&mut self, origin: IVec3, side: i32, value: f32) -> Read<()> {
        if value > 0.0 {
            self.check_room(side.pow(3) as usize)?;
            let places = (0..side.pow(3)).map(|index| IVec3::new(index, index / side, index / side / side) % side);
            self.blocks.extend(places.map(|place| (origin + place, Block::Even(value))));
        }
        Ok(())
    }

    fn check_room(&self, more: usize) -> Read<()> {
        if self.blocks.len() + self.leaves.len() + more <= MOST_BLOCKS { Ok(()) } else { Err(past_the_limit()) }
    }
}
