//! Decides which steps of which blocks go into each dispatch.
//!
//! Solutions are kept by the fingerprint of their inputs, so a block is solved again only when those change. Each block
//! goes through a fixed series of steps, and may take in light once its parents have finished theirs. The block with
//! the longest way still to go picks the next kind of step, and all that are ready for that kind take it together.

use super::Capacity;
use super::block::Block;
use super::pool::Pool;
use super::tasks::{PARENT_BLOCKS, Task, Tasks};
use super::thickness::Effort;
use crate::constants::*;
use std::collections::HashMap;
use std::ops::Range;

/// Each is one shader of shaders/fog.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Step {
    /// It needs the volumes as they stand at the key time that has this index.
    Media(usize),
    Inflow,
    FirstSweep,
    BounceSweep,
    Scatter,
    LastSweep,
    Gather,
}

/// The sizes of the three pools: in texels of scratch and of radiances, and in slots of results.
pub(crate) fn pool_sizes(capacity: &Capacity) -> [u32; 3] {
    /// A margin for the faces of blocks, and for gaps.
    const SPARE: f64 = 1.15;
    /// Scratch is held only while a block is being solved. Past this many of the finest blocks, the rest wait for it.
    const BLOCKS_AT_ONCE: f64 = 12.0;
    let (cells, keys, width) = (f64::from(capacity.cells), f64::from(capacity.keys), f64::from(capacity.width));
    let scratch = (keys * cells).min(BLOCKS_AT_ONCE * width.powi(3)) * f64::from(FOG_CELL_PLANES);
    let parents = f64::from(capacity.cells_round_groups) + f64::from(PARENT_BLOCKS) * width.powi(3);
    let with_radiances = (keys * cells).min(keys * parents + BLOCKS_AT_ONCE / 2.0 * width.powi(3));
    // The endless block has few cells, but faces as large as any.
    let of_column = keys * 3.0 * width * width;
    // Each block has three faces of them besides, and most blocks are smaller than the finest.
    let radiances = ((1.0 + 5.5 / width.max(1.0)) * with_radiances + of_column) * f64::from(FOG_ORDINATES);
    let results = keys * (SPARE * cells + width * width + 16.0 * f64::from(capacity.blocks));
    let most = FOG_POOL_WIDTH * crate::gpu::Requirements::limits().max_image_dimension2_d;
    [scratch, radiances, results].map(|size| (size as u32).min(most))
}

/// A block's light, whole or in the making.
#[derive(Clone, Default)]
pub(crate) struct Solution {
    pub effort: Effort,
    steps_taken: u32,
    /// Where its runs start in the three pools. It has all three from when it is begun.
    pub starts: [u32; 3],
    runs: [Option<Range<u32>>; 3],
}

impl Solution {
    fn steps(&self) -> u32 {
        2 * self.effort.bounces + 4
    }

    fn is_begun(&self) -> bool {
        self.runs[2].is_some()
    }
}

/// One task of this frame.
pub(crate) struct Solve<'a> {
    pub task: &'a Task,
    key: usize,
    /// Indices of other solves, which come earlier.
    pub parents: Vec<usize>,
    is_parent: bool,
    pub solution: Solution,
    /// Whether it is begun in this frame.
    pub is_new: bool,
}

impl Solve<'_> {
    /// With few ordinates, the glow round a lamp would have rays, and a layer would leak too much from its faces.
    pub fn bounce_ordinates(&self) -> u32 {
        /// A layer's cells are at least this many times as wide as they are thick.
        const FLAT: f64 = 5.0;
        let cell = self.task.block.cell;
        let middle = cell.element_sum() - cell.min_element() - cell.max_element();
        if self.task.has_lamps || middle > FLAT * cell.min_element() { FOG_ORDINATES } else { FOG_FEW_ORDINATES }
    }

    fn steps_left(&self) -> u32 {
        self.solution.steps() - self.solution.steps_taken
    }

    fn step(&self, number: u32) -> Step {
        match (number, self.solution.steps() - number) {
            (0, _) => Step::Media(self.key),
            (1, _) => Step::Inflow,
            (_, 1) => Step::Gather,
            (_, 2) => Step::LastSweep,
            (2, _) => Step::FirstSweep,
            _ if number.is_multiple_of(2) => Step::BounceSweep,
            _ => Step::Scatter,
        }
    }

    fn next_step(&self) -> Step {
        self.step(self.solution.steps_taken)
    }

    /// Roughly, in texels read.
    fn cost(&self, number: u32) -> f64 {
        let of_cell = match self.step(number) {
            Step::Media(_) => 40 * self.solution.effort.samples.pow(3),
            Step::FirstSweep | Step::LastSweep => 8 * FOG_ORDINATES,
            Step::BounceSweep => 3 * self.bounce_ordinates(),
            Step::Scatter => 12 + self.bounce_ordinates(),
            Step::Inflow | Step::Gather => 2 * FOG_ORDINATES,
        };
        f64::from(of_cell) * f64::from(self.task.block.size().element_product())
    }
}

pub(crate) struct Dispatch {
    pub step: Step,
    /// Each solve that takes it, with the number of its bounce.
    pub parts: Vec<(usize, u32)>,
}

/// One frame's work.
#[derive(Default)]
pub(crate) struct Schedule<'a> {
    pub solves: Vec<Solve<'a>>,
    /// For each key, each block's index among the solves.
    pub of_keys: Vec<Vec<usize>>,
    pub dispatches: Vec<Dispatch>,
}

/// All that is held from one frame to the next.
pub(crate) struct Solutions {
    held: HashMap<u64, Solution>,
    pools: [Pool; 3],
    sizes: [u32; 3],
}

impl Solutions {
    pub fn new(sizes: [u32; 3]) -> Self {
        Self { held: HashMap::new(), pools: sizes.map(Pool::new), sizes }
    }

    pub fn clear(&mut self) {
        *self = Self::new(self.sizes);
    }

    /// Finishes the first `needed` keys, and does a share of what is left of the other. Returns nothing if the pools
    /// are too small.
    pub fn schedule<'a>(&mut self, keys: &[&'a Tasks], needed: usize, share_ahead: f64) -> Option<Schedule<'a>> {
        let mut schedule = self.recall(keys);
        if !self.advance(&mut schedule, 0..needed, 1.0) {
            // The free runs are too broken up, so all are laid out anew.
            self.clear();
            schedule = self.recall(keys);
            self.advance(&mut schedule, 0..needed, 1.0).then_some(())?;
        }
        self.advance(&mut schedule, needed..keys.len(), share_ahead);
        self.held = schedule.solves.iter().map(|solve| (solve.task.fingerprint, solve.solution.clone())).collect();
        Some(schedule)
    }

    /// Lists the keys' tasks, parents first, with what is held of each. Frees all else.
    fn recall<'a>(&mut self, keys: &[&'a Tasks]) -> Schedule<'a> {
        let (mut schedule, mut known) = (Schedule::default(), HashMap::new());
        for (key, tasks) in keys.iter().enumerate() {
            let mut numbers = vec![0; tasks.all.len()];
            for (index, task) in tasks.all.iter().enumerate().rev() {
                let parents = Vec::from_iter(task.parents.iter().map(|parent| numbers[*parent]));
                parents.iter().for_each(|parent| schedule.solves[*parent].is_parent = true);
                numbers[index] = *known.entry(task.fingerprint).or_insert_with(|| {
                    let fresh = || Solution { effort: tasks.effort(task), ..Solution::default() };
                    let solution = self.held.remove(&task.fingerprint).unwrap_or_else(fresh);
                    schedule.solves.push(Solve { task, key, parents, is_parent: false, solution, is_new: false });
                    schedule.solves.len() - 1
                });
            }
            schedule.of_keys.push(numbers);
        }
        for mut stale in std::mem::take(&mut self.held).into_values() {
            self.free(&mut stale, 0..3);
        }
        for Solve { solution, is_parent, .. } in &mut schedule.solves {
            // A block that had no children did not keep its radiances.
            if *is_parent && solution.runs[1].is_none() {
                self.free(solution, 0..3);
                solution.steps_taken = 0;
            }
        }
        schedule
    }

    fn free(&mut self, solution: &mut Solution, pools: Range<usize>) {
        pools.for_each(|pool| self.pools[pool].give_back(solution.runs[pool].take()));
    }

    /// Returns whether there was room.
    fn begin(&mut self, solve: &mut Solve) -> bool {
        let lengths = lengths_of(&solve.task.block);
        solve.is_new = self.pools.iter().zip(lengths).all(|(pool, length)| pool.has_room(length));
        if solve.is_new {
            solve.solution.runs = [0, 1, 2].map(|pool| self.pools[pool].take(lengths[pool], solve.is_parent));
            solve.solution.starts = solve.solution.runs.each_ref().map(|run| run.as_ref().map_or(0, |run| run.start));
        }
        solve.is_new
    }

    /// Adds dispatches for a share of the work that is left of some keys. Returns whether that was all of it.
    fn advance(&mut self, schedule: &mut Schedule, keys: Range<usize>, share: f64) -> bool {
        let solves = &mut schedule.solves;
        let is_open = |solve: &Solve| keys.contains(&solve.key) && solve.steps_left() > 0;
        let cost_left = |solve: &Solve| {
            (solve.solution.steps_taken..solve.solution.steps()).map(|step| solve.cost(step)).sum::<f64>()
        };
        // A share of the cost, and a share of the steps that must follow one another.
        let mut cost = share * solves.iter().filter(|solve| is_open(solve)).map(cost_left).sum::<f64>();
        let mut turns = share * f64::from(ways_to_go(solves, is_open).into_iter().max().unwrap_or(0));

        while share >= 1.0 || cost > 0.0 || turns > 0.0 {
            if !solves.iter().any(|solve| is_open(solve) && solve.solution.is_begun() && is_ready(solve, solves)) {
                // In their order, so that none waits for a parent that there is no room for.
                solves
                    .iter_mut()
                    .filter(|solve| is_open(solve) && !solve.solution.is_begun())
                    .all(|solve| self.begin(solve));
            }
            let can_step = |solve: &Solve| is_open(solve) && solve.solution.is_begun() && is_ready(solve, solves);
            let mut ready = Vec::from_iter((0..solves.len()).filter(|&index| can_step(&solves[index])));
            let ways = ways_to_go(solves, is_open);
            ready.sort_by_key(|&index| std::cmp::Reverse(ways[index]));
            let Some(step) = ready.first().map(|&index| solves[index].next_step()) else { break };
            ready.retain(|&index| solves[index].next_step() == step);

            let mut parts = Vec::new();
            for index in ready {
                let solve = &mut solves[index];
                parts.push((index, solve.solution.steps_taken.saturating_sub(2) / 2));
                cost -= solve.cost(solve.solution.steps_taken);
                solve.solution.steps_taken += 1;
                if step == Step::Gather {
                    self.free(&mut solve.solution, if solve.is_parent { 0..1 } else { 0..2 });
                }
                if share < 1.0 && cost <= 0.0 {
                    break;
                }
            }
            turns -= 1.0;
            schedule.dispatches.push(Dispatch { step, parts });
        }
        !solves.iter().any(is_open)
    }
}

/// Light can flow in once the parents have taken their last sweeps.
fn is_ready(solve: &Solve, solves: &[Solve]) -> bool {
    solve.next_step() != Step::Inflow || solve.parents.iter().all(|parent| solves[*parent].steps_left() <= 1)
}

/// For each solve, the most steps that must follow one another from its next to the end of its last descendant.
fn ways_to_go(solves: &[Solve], is_open: impl Fn(&Solve) -> bool) -> Vec<u32> {
    let mut ways = vec![0; solves.len()];
    for (index, solve) in solves.iter().enumerate().rev().filter(|(_, solve)| is_open(solve)) {
        // Its children need not wait for its gathering, nor its own media for its parents.
        ways[index] = if solve.steps_left() > 1 { ways[index] + solve.steps_left() - 1 } else { 0 };
        let after_media = ways[index] - u32::from(solve.solution.steps_taken == 0);
        solve.parents.iter().for_each(|parent| ways[*parent] = ways[*parent].max(after_media));
    }
    ways.into_iter().zip(solves).map(|(way, solve)| way + u32::from(is_open(solve))).collect()
}

/// What a block takes of each pool: fog/transport.glsl has the layouts.
fn lengths_of(block: &Block) -> [u32; 3] {
    let (cells, face) = (block.size().element_product(), block.side.pow(2));
    [cells * FOG_CELL_PLANES, (cells + 3 * face) * FOG_ORDINATES, cells + face]
}
