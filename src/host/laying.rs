//! A region of tiles, laid by the GPU and read back.

use super::Queue;
use crate::gpu::{Error, Result};
use crate::tiles::{Grid, Mask, TileSet};
use crate::wang::{IndexMap, Region};

/// The most cells each way that can be laid at once.
pub const MAX_CELLS: u32 = 4096;

/// The tiles of `region`, as the GPU's index map lays them. It submits, and waits for every frame.
pub fn lay(queue: &mut Queue, tiles: &TileSet, region: Region, seed: u32) -> Result<Grid> {
    lay_with_mask(queue, tiles, region, seed, Mask::default())
}

/// As [`lay`], with the mask of a transition set.
pub fn lay_with_mask(queue: &mut Queue, tiles: &TileSet, region: Region, seed: u32, mask: Mask) -> Result<Grid> {
    let (size, end) = (region.size, region.corner.saturating_add(region.size.as_i64vec2()));
    if size.min_element() == 0 || size.max_element() > MAX_CELLS {
        return Err(Error::Unsupported(format!(
            "cannot lay {}x{} tiles: the limit is 1 to {MAX_CELLS} each way",
            size.x, size.y
        )));
    }
    if let Some(side) =
        tiles.finite_side().filter(|side| region.corner.min_element() < 0 || end.max_element() > (*side).into())
    {
        return Err(Error::Unsupported(format!("this set is not endless: its map is {side}x{side} tiles, from 0,0")));
    }
    let (map, copy) = queue.run(|commands| {
        let mut map = IndexMap::new(commands, tiles, size.max_element().next_power_of_two())?;
        map.set_mask(mask);
        map.cover(commands, region.corner, seed)?;
        let copy = map.read_back(commands)?;
        Ok((map, copy))
    })?;
    map.read(&copy, region)
}
