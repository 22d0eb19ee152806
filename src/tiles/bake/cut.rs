//! The minimum cut: the cheapest closed loop round the middle of a field of costs.

use crate::tiles::field::Field;
use glam::{IVec2, UVec2};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

const STEPS: [[i32; 2]; 8] = [[1, 0], [0, 1], [-1, 0], [0, -1], [1, 1], [-1, 1], [-1, -1], [1, -1]];

/// A loop of pixels, each touching the next at an edge or a corner.
pub(super) struct Cut {
    pub path: Vec<UVec2>,
    size: UVec2,
}

impl Cut {
    /// Infinite costs cannot be crossed. They must cover the middle, and leave some way round it.
    ///
    /// The field is slit from the middle to its left edge, which turns a loop into a path from one lip of
    /// the slit to the other. This is the best such path, whose ends may not meet.
    pub fn nearly_closed(costs: &Field<f32>) -> Self {
        Self { path: search(costs, 0..costs.size.x / 2), size: costs.size }
    }

    /// The best loop that crosses the slit where this path ends.
    pub fn closed(self, costs: &Field<f32>) -> Self {
        match (self.path.first(), self.path.last()) {
            (Some(end), Some(start)) if end.x.abs_diff(start.x) > 1 => {
                Self { path: search(costs, end.x..end.x + 1), ..self }
            }
            _ => self,
        }
    }

    /// 1 inside the loop, a half on it and 0 outside.
    pub fn mask(&self) -> Field<f32> {
        let mut mask = Field::from_fn(self.size, |_| 0.0);
        self.path.iter().for_each(|at| mask[*at] = 0.5);
        let mut flooding = vec![(self.size / 2).as_ivec2()];
        while let Some(at) = flooding.pop() {
            if at.as_uvec2().cmplt(self.size).all() && mask[at.as_uvec2()] == 0.0 {
                mask[at.as_uvec2()] = 1.0;
                flooding.extend(STEPS[..4].iter().map(|step| at + IVec2::from(*step)));
            }
        }
        mask
    }
}

/// Dijkstra's search from the lower lip to the upper, both within `columns`. The path comes back end first.
fn search(costs: &Field<f32>, columns: std::ops::Range<u32>) -> Vec<UVec2> {
    let middle = costs.size / 2;
    let mut reached = Field::from_fn(costs.size, |_| (f32::INFINITY, None::<u8>));
    // The bits of floats that are not negative sort as the floats do.
    let key = |cost: f32, at: UVec2| Reverse(u64::from(cost.to_bits()) << 32 | u64::from(at.x << 16 | at.y));
    let mut frontier = BinaryHeap::new();
    for start in columns.clone().map(|x| UVec2::new(x, middle.y)).filter(|start| costs[*start].is_finite()) {
        reached[start].0 = 0.0;
        frontier.push(key(0.0, start));
    }
    while let Some(Reverse(bits)) = frontier.pop() {
        let (at, so_far) = (UVec2::new(bits as u32 >> 16, bits as u32 & 0xffff), f32::from_bits((bits >> 32) as u32));
        if so_far > reached[at].0 {
            continue;
        }
        if at.y + 1 == middle.y && columns.contains(&at.x) {
            let back = |at: &UVec2| {
                reached[*at].1.map(|step| (at.as_ivec2() - IVec2::from(STEPS[usize::from(step)])).as_uvec2())
            };
            return std::iter::successors(Some(at), back).collect();
        }
        for (step, number) in STEPS.into_iter().zip(0..) {
            let next = at.wrapping_add_signed(step.into());
            let crosses_slit = at.x < middle.x && (at.y < middle.y) != (next.y < middle.y);
            if crosses_slit || next.cmpge(costs.size).any() {
                continue;
            }
            let total = so_far + (costs[at] + costs[next]) * if number < 4 { 1.0 } else { std::f32::consts::SQRT_2 };
            if total < reached[next].0 {
                reached[next] = (total, Some(number));
                frontier.push(key(total, next));
            }
        }
    }
    Vec::new()
}
