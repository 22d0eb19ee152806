//! Compares the pixels along tiles' borders.

use crate::tiles::{Picture, Side};
use glam::{UVec2, Vec3};

/// The colours along a line parallel to one side, from the left or the top.
pub(super) struct Line(Vec<Vec3>);

impl Line {
    /// The line `inset` texels in from `side`.
    pub fn of(picture: &Picture, side: Side, inset: u32) -> Self {
        let (size, along) = (picture.size(), side as usize % 2);
        let inset = inset.min(size[1 - along] - 1);
        let depth = if matches!(side, Side::North | Side::West) { inset } else { size[1 - along] - 1 - inset };
        let color = |step: u32| {
            let [red, green, blue, alpha] =
                picture[UVec2::AXES[along] * step + UVec2::AXES[1 - along] * depth].color.map(f32::from);
            Vec3::new(red, green, blue) * alpha / 255.0
        };
        // A few hundred points tell borders apart, and keep a large set quick to compare.
        Self((0..size[along]).step_by(size[along].div_ceil(256) as usize).map(color).collect())
    }

    /// The mean difference, in levels of 255.
    pub fn distance(&self, other: &Self) -> f32 {
        self.0.iter().zip(&other.0).map(|(a, b)| (a - b).abs().element_sum()).sum::<f32>() / (3 * self.0.len()) as f32
    }
}

pub(super) fn mean(values: impl Iterator<Item = f32>) -> f32 {
    let (sum, count) = values.fold((0.0, 0.0_f32), |(sum, count), value| (sum + value, count + 1.0));
    sum / count.max(1.0)
}
