//! Finds one small legal tiling of any set.

use super::{Grid, Side, Tile};
use crate::random::Random;
use glam::{IVec2, UVec2};

/// Fills a square in reading order, and after each choice strikes out all that it rules out elsewhere.
pub(super) struct Solver<'a> {
    pub tiles: &'a [Tile],
    /// As in `Neighbours`.
    pub sides: &'a [[u32; 4]],
    /// All numbers in `sides` are below this.
    pub side_kinds: usize,
}

impl Solver<'_> {
    /// It never backtracks, so a failure proves nothing: other random choices may succeed.
    pub fn solve(&self, side: u32, wraps: bool, mut random: Random) -> Option<Grid> {
        let cells = (side * side) as usize;
        let mut candidates = vec![Vec::from_iter(0..self.tiles.len()); cells];
        self.narrow(&mut candidates, (0..cells).collect(), side as i32, wraps)?;
        for cell in 0..cells {
            let weight = |tile: &usize| self.tiles[*tile].weight;
            let mut left = random.unit() * candidates[cell].iter().map(weight).sum::<f32>();
            let passed = candidates[cell].iter().take_while(|tile| {
                left -= weight(tile);
                left > 0.0
            });
            let chosen = passed.count().min(candidates[cell].len() - 1);
            candidates[cell] = vec![candidates[cell][chosen]];
            self.narrow(&mut candidates, vec![cell], side as i32, wraps)?;
        }
        Some(Grid { size: UVec2::splat(side), tiles: candidates.iter().map(|left| left[0] as u32).collect() })
    }

    /// Returns nothing if some cell is left with no candidate.
    fn narrow(&self, candidates: &mut [Vec<usize>], mut changed: Vec<usize>, width: i32, wraps: bool) -> Option<()> {
        while let Some(cell) = changed.pop() {
            for side in Side::ALL {
                let beside = IVec2::new(cell as i32 % width, cell as i32 / width) + side.step();
                let wrapped = beside.rem_euclid(IVec2::splat(width));
                if wrapped != beside && !wraps {
                    continue;
                }
                let mut offered = vec![false; self.side_kinds];
                candidates[cell].iter().for_each(|tile| offered[self.sides[*tile][side as usize] as usize] = true);
                let neighbour = (wrapped.y * width + wrapped.x) as usize;
                let before = candidates[neighbour].len();
                candidates[neighbour].retain(|tile| offered[self.sides[*tile][side.opposite() as usize] as usize]);
                match candidates[neighbour].len() {
                    0 => return None,
                    after if after < before => changed.push(neighbour),
                    _ => {}
                }
            }
        }
        Some(())
    }
}
