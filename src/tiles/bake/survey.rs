//! What makes a part of the photo a poor choice, whatever it is to be joined to: a landmark, a tone or a
//! busyness unlike the rest, a hole that was painted over, or having been used already.
//!
//! A landmark is poor only in a patch that many tiles share, where it would recur on the lattice. The tiles' insides
//! make up for that, so that landmarks turn up as often as in the photo.

use super::mask;
use crate::tiles::Picture;
use crate::tiles::field::Field;
use glam::{DVec4, UVec2, Vec4};

/// What was transparent stands out this much: more than any landmark.
const HOLE: f32 = 10.0;

pub(super) struct Survey {
    /// For each coarse cell: how much it stands out, how often it has been used, and its brightness and
    /// busyness in deviations from the mean.
    cells: Field<Vec4>,
    /// The sums of those above and to the left of each lattice point.
    sums: Field<DVec4>,
    holes: Field<DVec4>,
    /// The tiles' worth of landmarks that the insides so far have fallen short by.
    owed: f32,
}

impl Survey {
    /// `levels` are the photo's features, finest first. Its cells are those of the last.
    pub fn new(photo: &Picture, levels: &[Field<Vec4>]) -> Self {
        let (fine, coarse) = (&levels[0], &levels[levels.len() - 1]);
        let steps = |at: UVec2| {
            [glam::IVec2::X, glam::IVec2::Y].map(|step| fine[at].distance(*fine.clamped(at.as_ivec2() + step)))
        };
        let busyness = standardised(&Field::shrunk(fine.size, coarse.size, |at| steps(at).iter().sum()));
        let brightness = standardised(&coarse.map(|value| value.truncate().element_sum()));
        // A landmark is a spot or a blotch far from the usual in brightness or in either kind of hue.
        let views = [Vec4::new(1.0, 1.0, 1.0, 0.0), Vec4::new(1.0, -1.0, 0.0, 0.0), Vec4::new(0.5, 0.5, -1.0, 0.0)];
        let scales = [coarse.clone(), coarse.blurred(1, false)];
        let scores: Vec<_> = scales
            .iter()
            .flat_map(|scale| views.map(|view| standardised(&scale.map(|value| value.dot(view)))))
            .collect();
        let oddness =
            |at: UVec2| scores.iter().map(|score| (score[at].abs() - 2.5).max(0.0).powi(2)).fold(0.0, f32::max);
        let holes = Field::shrunk(photo.size(), coarse.size, |at| HOLE * f32::from(!mask::is_visible(&photo[at])));
        let cells = Field::from_fn(coarse.size, |at| Vec4::new(oddness(at), 0.0, brightness[at], busyness[at]));
        Self { sums: summed(&cells), holes: summed(&holes.map(|hole| Vec4::splat(*hole))), owed: 0.0, cells }
    }

    /// How poor a choice a rectangle of cells is. `exposure` is how much more often than a tile's inside it will be
    /// seen.
    pub fn penalty(&self, corner: UVec2, size: UVec2, exposure: f32) -> f32 {
        /// How much a tile's worth of landmarks that is owed draws the search to them, and the most that it can.
        const EAGERNESS: [f32; 2] = [0.04, 0.4];
        let (mean, holes) = (self.mean_of(&self.sums, corner, size), self.mean_of(&self.holes, corner, size).x);
        let overuse = mean.y - self.mean_of(&self.sums, UVec2::ZERO, self.cells.size).y;
        let landmarks = match exposure > 1.0 {
            true => 3.0 * mean.x,
            false => -(EAGERNESS[0] * self.owed).clamp(-EAGERNESS[1], EAGERNESS[1]) * self.boldness(mean.x),
        };
        exposure.sqrt() * (3.0 * holes + landmarks + 0.5 * (mean.z * mean.z + mean.w * mean.w)) + 0.06 * overuse
    }

    /// As a multiple of the photo's own. It has none to speak of, if it is as even as noise.
    fn boldness(&self, oddness: f32) -> f32 {
        const OF_NOISE: f32 = 0.01;
        (oddness + OF_NOISE) / (self.mean_of(&self.sums, UVec2::ZERO, self.cells.size).x + OF_NOISE)
    }

    pub fn mark_used(&mut self, corner: UVec2, size: UVec2, exposure: f32) {
        /// About this share of a tile is its own inside.
        const INSIDE: f32 = 0.6;
        if exposure <= 1.0 {
            let shared = (1.0 - INSIDE) * self.boldness(0.0);
            self.owed += 1.0 - shared - INSIDE * self.boldness(self.mean_of(&self.sums, corner, size).x);
        }
        let (low, high) = self.bounds(corner, size);
        crate::tiles::Grid::cells(high - low).for_each(|cell| self.cells[low + cell].y += exposure);
        self.sums = summed(&self.cells);
    }

    fn bounds(&self, corner: UVec2, size: UVec2) -> (UVec2, UVec2) {
        let low = corner.min(self.cells.size - 1);
        (low, (low + size.max(UVec2::ONE)).min(self.cells.size))
    }

    fn mean_of(&self, sums: &Field<DVec4>, corner: UVec2, size: UVec2) -> Vec4 {
        let (low, high) = self.bounds(corner, size);
        let sum = sums[high] + sums[low] - sums[low.with_x(high.x)] - sums[low.with_y(high.y)];
        sum.as_vec4() / (high - low).element_product() as f32
    }
}

/// In deviations from the mean. The floor keeps the noise in a grey photo's hue from counting.
fn standardised(field: &Field<f32>) -> Field<f32> {
    let mean = field.mean();
    let deviation = field.map(|value| (value - mean).powi(2)).mean().sqrt().max(0.5);
    field.map(|value| (value - mean) / deviation)
}

fn summed(cells: &Field<Vec4>) -> Field<DVec4> {
    let mut sums = Field::from_fn(cells.size + 1, |_| DVec4::ZERO);
    for at in crate::tiles::Grid::cells(cells.size) {
        sums[at + 1] = cells[at].as_dvec4() + sums[at + UVec2::X] + sums[at + UVec2::Y] - sums[at];
    }
    sums
}
