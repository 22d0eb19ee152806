//! The minimum cut: the cheapest closed loop round the middle of a field of costs.

use crate::tiles::field::Field;
use glam::{IVec2, UVec2};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f32::consts::SQRT_2;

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
    const NO_STEP: u8 = u8::MAX;
    // A border of infinite cost spares each step the test for leaving the field.
    let inside = |at: UVec2| at.wrapping_sub(UVec2::ONE).cmplt(costs.size).all();
    let padded = Field::from_fn(costs.size + 2, |at| if inside(at) { costs[at - 1] } else { f32::INFINITY });
    let (middle, width, costs) = (costs.size / 2 + 1, padded.size.x, padded.values);
    let offsets = STEPS.map(|[x, y]| (y * width as i32 + x) as isize);
    let (mut totals, mut last_steps) = (vec![f32::INFINITY; costs.len()], vec![NO_STEP; costs.len()]);
    // The bits of floats that are not negative sort as the floats do.
    let key = |cost: f32, at: UVec2| Reverse(u64::from(cost.to_bits()) << 32 | u64::from(at.x << 16 | at.y));
    let (index_of, mut frontier) = (|at: UVec2| (at.y * width + at.x) as usize, BinaryHeap::new());
    for start in columns.clone().map(|x| UVec2::new(x + 1, middle.y)).filter(|at| costs[index_of(*at)].is_finite()) {
        totals[index_of(start)] = 0.0;
        frontier.push(key(0.0, start));
    }
    while let Some(Reverse(bits)) = frontier.pop() {
        let (at, so_far) = (UVec2::new(bits as u32 >> 16, bits as u32 & 0xffff), f32::from_bits((bits >> 32) as u32));
        let index = index_of(at);
        if so_far > totals[index] {
            continue;
        }
        if at.y + 1 == middle.y && columns.contains(&(at.x - 1)) {
            let back = |at: &UVec2| {
                STEPS
                    .get(usize::from(last_steps[index_of(*at)]))
                    .map(|step| at.wrapping_add_signed(-IVec2::from(*step)))
            };
            return std::iter::successors(Some(at), back).map(|at| at - 1).collect();
        }
        for (number, (step, offset)) in STEPS.into_iter().zip(offsets).enumerate() {
            let (next, length) = (index.wrapping_add_signed(offset), if number < 4 { 1.0 } else { SQRT_2 });
            let (total, place) = (so_far + (costs[index] + costs[next]) * length, at.wrapping_add_signed(step.into()));
            let crosses_slit = || at.x < middle.x && (at.y < middle.y) != (place.y < middle.y);
            if total < totals[next] && !crosses_slit() {
                (totals[next], last_steps[next]) = (total, number as u8);
                frontier.push(key(total, place));
            }
        }
    }
    Vec::new()
}
