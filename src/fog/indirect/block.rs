//! One box of cells.

use crate::bounds::Bounds;
use crate::fingerprint::{hash_of, hash_of_numbers};
use crate::fog::layout::FogBlock;
use glam::{DVec3, IVec3, UVec3};

/// An endless block's one column is this many times as wide as it is tall, so that every line stays in it.
const ENDLESS_WIDTH: f64 = 1e4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Block {
    pub corner: DVec3,
    pub cell: DVec3,
    pub size: UVec3,
    /// Its first cell, counted from the world's origin.
    pub anchor: IVec3,
    /// Its light fades in from these bounds, over this width.
    pub fade: (Bounds, DVec3),
    pub has_walls: bool,
    /// How many samples of the media a cell takes along each side.
    pub samples: u32,
    /// The most that one more bounce can leave of any pattern of light in it.
    pub spectral_radius: f64,
}

impl Block {
    /// As nearly round `center` as whole cells from the origin allow, and not under the floor. It moves `step` cells
    /// at a time, so that it keeps its cells and its light holds still.
    pub(super) fn round(center: DVec3, cell: DVec3, side: u32, step: f64, floor: Option<f64>) -> Self {
        /// Keeps the anchor small enough for f32.
        const ANCHOR_PERIOD: f64 = 8192.0;
        let origin = DVec3::Y * floor.unwrap_or(0.0);
        let mut first = (((center - origin) / cell - f64::from(side) / 2.0) / step).round() * step;
        first.y = first.y.max(if floor.is_some() { 0.0 } else { f64::MIN });
        Self {
            corner: origin + first * cell,
            cell,
            size: UVec3::splat(side),
            anchor: (first % ANCHOR_PERIOD).as_ivec3(),
            fade: (Bounds::round(center, DVec3::splat(1e30)), cell),
            has_walls: false,
            samples: 1,
            spectral_radius: 0.0,
        }
    }

    /// One column between two heights, for fog that is the same everywhere along the ground.
    pub(super) fn endless([bottom, top]: [f64; 2], side: u32) -> Self {
        let cell = DVec3::new(ENDLESS_WIDTH, 1.0 / f64::from(side), ENDLESS_WIDTH) * (top - bottom);
        let column = Self::round(DVec3::ZERO, cell, side, 1.0, None);
        Self { corner: DVec3::Y * bottom, size: UVec3::new(1, side, 1), anchor: IVec3::ZERO, ..column }
    }

    pub fn is_endless(&self) -> bool {
        self.size.x == 1
    }

    pub fn bounds(&self) -> Bounds {
        match self.is_endless() {
            true => Bounds::round(DVec3::ZERO, DVec3::splat(1e30)),
            false => Bounds { low: self.corner, high: self.corner + self.cell * self.size.as_dvec3() },
        }
    }

    /// The same, with its light fading in from `bounds`, except from below if it stands on the floor.
    pub(super) fn fading(self, mut bounds: Bounds, width: DVec3, floor: Option<f64>) -> Self {
        if floor.is_some_and(|floor| bounds.low.y <= floor) {
            bounds.low.y = -1e30;
        }
        Self { fade: (bounds, width), ..self }
    }

    /// Of where its cells are.
    pub fn fingerprint(&self) -> u64 {
        hash_of(([self.corner, self.cell].map(|vector| hash_of_numbers(vector.to_array())), self.has_walls))
    }

    pub fn packed(&self, eye: DVec3) -> FogBlock {
        let corner = if self.is_endless() {
            DVec3::Y * (self.corner.y - eye.y) - self.cell.with_y(0.0) / 2.0
        } else {
            self.corner - eye
        };
        FogBlock {
            corner: corner.as_vec3(),
            has_walls: self.has_walls.into(),
            cell: self.cell.as_vec3(),
            last_cell: (self.size - 1).as_vec3(),
            fade_low: (self.fade.0.low - eye).as_vec3(),
            fade_high: (self.fade.0.high - eye).as_vec3(),
            fade_width: self.fade.1.as_vec3(),
            ..Default::default()
        }
    }
}
