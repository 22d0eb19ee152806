//! A grid's tree: a root, two levels of nodes that hold tiles or children, and leaves of 8³ voxels.

use super::input::{Input, Read, damaged};
use super::values::{Packing, ValueType};
use crate::voxels::{Block, MAX_BLOCKS, past_the_limit};
use glam::IVec3;
use std::collections::HashMap;

/// The two levels have 2⁵ and 2⁴ entries each way.
const LEVELS: [u32; 2] = [5, 4];

/// Places are counted in blocks.
struct Tree {
    packing: Packing,
    background: f32,
    /// If not, it is only being read through.
    is_kept: bool,
    blocks: HashMap<IVec3, Block>,
    /// In the order that their values come in, after the whole of the tree's shape.
    leaves: Vec<IVec3>,
}

pub(super) fn read(input: &mut Input, packing: Packing) -> Read<HashMap<IVec3, Block>> {
    Tree::read(input, packing, true).map(|tree| tree.blocks)
}

pub(super) fn pass_over(input: &mut Input, packing: Packing) -> Read<()> {
    Tree::read(input, packing, false).map(drop)
}

impl Tree {
    fn read(input: &mut Input, packing: Packing, is_kept: bool) -> Read<Self> {
        let (_buffers, background, [tiles, children]) =
            (input.get::<u32>()?, packing.value(input)?, input.get::<[u32; 2]>()?);
        if is_kept && background > 0.0 {
            return Err(format!(
                "has a background of {background}, so its fog would fill all space: subtract that, and use `[fog.height]` for it"
            ));
        }
        let mut tree = Self { packing, background, is_kept, blocks: HashMap::new(), leaves: Vec::new() };
        for _ in 0..tiles {
            let (origin, value, _is_active) = (input.get::<IVec3>()?, packing.value(input)?, input.get::<u8>()?);
            tree.add_tile(origin >> 3, 1 << LEVELS.iter().sum::<u32>(), value)?;
        }
        for _ in 0..children {
            let origin = input.get::<IVec3>()?;
            tree.add_node(input, origin >> 3, &LEVELS)?;
        }
        std::mem::take(&mut tree.leaves).into_iter().try_for_each(|leaf| tree.fill_leaf(input, leaf))?;
        Ok(tree)
    }

    fn fill_leaf(&mut self, input: &mut Input, leaf: IVec3) -> Read<()> {
        let active = input.mask(512)?;
        match self.packing.values {
            // These two repeat the leaf's origin.
            ValueType::Mask => _ = input.get::<IVec3>()?,
            ValueType::Bool => _ = input.get::<IVec3>().and_then(|_| input.mask(512))?,
            _ => {
                let values = self.packing.values(input, active, self.background)?;
                let values = values.try_into().map_err(|_| damaged("a leaf has the wrong size"))?;
                self.blocks.extend(self.is_kept.then_some((leaf, Block::Varied(values))));
            }
        }
        Ok(())
    }

    fn add_node(&mut self, input: &mut Input, origin: IVec3, levels: &[u32]) -> Read<()> {
        let Some((bits, below)) = levels.split_first() else {
            self.leaves.push(origin);
            return input.mask(512).and_then(|_| self.check_room(0));
        };
        let (count, child_side) = (1 << (3 * bits), 1 << below.iter().sum::<u32>());
        let (children, active) = (input.mask(count)?, input.mask(count)?);
        for (value, index) in self.packing.values(input, active, self.background)?.into_iter().zip(0..) {
            let place =
                origin + (IVec3::new(index >> (2 * bits), index >> bits, index) & ((1 << bits) - 1)) * child_side;
            if children.has(index as usize) {
                self.add_node(input, place, below)?;
            } else {
                self.add_tile(place, child_side, value)?;
            }
        }
        Ok(())
    }

    fn add_tile(&mut self, origin: IVec3, side: i32, value: f32) -> Read<()> {
        if self.is_kept && value > 0.0 {
            self.check_room(side.pow(3) as usize)?;
            let places = (0..side.pow(3)).map(|index| IVec3::new(index, index / side, index / side / side) % side);
            self.blocks.extend(places.map(|place| (origin + place, Block::Even(value))));
        }
        Ok(())
    }

    fn check_room(&self, more: usize) -> Read<()> {
        if !self.is_kept || self.blocks.len() + self.leaves.len() + more <= MAX_BLOCKS {
            Ok(())
        } else {
            Err(past_the_limit())
        }
    }
}
