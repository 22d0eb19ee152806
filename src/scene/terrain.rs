//! Endless hills, and the materials that cover them.

use super::Way;
use crate::random::Random;
use crate::values::{Checked, LENGTHS, PLACES, require, within};
use glam::{DVec2, I64Vec2};
use serde::{Deserialize, Serialize};

/// The most layers over a terrain's own material: with it and the view, the four descriptor sets that every device has.
pub const MAX_LAYERS: usize = 2;

/// The shape of a terrain.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Hills {
    /// Roughly how far the tops rise above zero, in metres.
    pub height: f64,
    /// Roughly how far apart they are.
    pub width: f64,
    /// The radius of level ground round the origin, to build on.
    pub clearing: f64,
    /// Which of the endless landscapes it is.
    pub seed: u32,
}

impl Default for Hills {
    fn default() -> Self {
        Self { height: 20.0, width: 200.0, clearing: 0.0, seed: 0 }
    }
}

impl Hills {
    /// The frequency and the strength of each size of hill.
    pub(crate) const OCTAVES: [(f64, f64); 5] = [(0.31, 1.3), (1.0, 1.0), (2.13, 0.4), (4.7, 0.14), (11.3, 0.035)];

    /// The height of the ground at (x, z). shaders/include/hills.glsl has the same.
    pub fn height_at(&self, at: DVec2) -> f64 {
        self.smoothed_height_at(at, 0.0)
    }

    /// Leaves out the hills that points so far apart would miss.
    pub(crate) fn smoothed_height_at(&self, at: DVec2, spacing: f64) -> f64 {
        let part = |((frequency, share), octave): (&(f64, f64), u64)| {
            let kept = (2.0 - 2.0 * spacing * frequency / self.width).min(1.0);
            if kept > 0.0 { kept * share * self.noise(at * frequency / self.width, octave) } else { 0.0 }
        };
        let sum: f64 = Self::OCTAVES.iter().zip(0..).map(part).sum();
        let wild = ((at.length() - self.clearing) / (2.0 * self.clearing).max(1e-9)).clamp(0.0, 1.0);
        // Valleys are flattened, as rivers would leave them.
        self.height * wild * wild * (3.0 - 2.0 * wild) * (0.62 * sum + 0.5 * (sum.hypot(0.15) - 0.15))
    }

    /// Heights that nearly all of the ground is between.
    pub fn heights(&self) -> [f64; 2] {
        [-0.3 * self.height, 2.0 * self.height]
    }

    /// Patches a few metres wide, from about −1 to 1, that keep the borders between layers from being smooth.
    pub fn patchiness_at(&self, at: DVec2) -> f64 {
        1.3 * self.noise(at / 13.0, 8) + 0.8 * self.noise(at / 3.7, 9)
    }

    pub(crate) fn seed_of(&self, octave: u64) -> u64 {
        u64::from(self.seed) << 8 | octave
    }

    /// Gradient noise, from about −0.7 to 0.7.
    fn noise(&self, at: DVec2, octave: u64) -> f64 {
        let (cell, inside) = (at.floor().as_i64vec2(), at.fract_gl());
        let corner = |x, y| {
            let point = cell + I64Vec2::new(x, y);
            let bits = Random::new(self.seed_of(octave), (point.x as u64) << 32 ^ point.y as u32 as u64).bits();
            DVec2::new(f64::from(bits as i16), f64::from((bits >> 16) as i16))
                .dot(inside - DVec2::new(x as f64, y as f64))
                / 24000.0
        };
        let eased = inside * inside * inside * (inside * (inside * 6.0 - 15.0) + 10.0);
        let columns = DVec2::new(corner(0, 0), corner(1, 0)).lerp(DVec2::new(corner(0, 1), corner(1, 1)), eased.y);
        columns.dot(DVec2::new(1.0 - eased.x, eased.x))
    }

    pub(super) fn check(&self) -> Checked {
        within("height", self.height, 0.0..=1e4)?;
        within("width", self.width, 1.0..=*LENGTHS.end())?;
        within("clearing", self.clearing, 0.0..=1e7)
    }
}

/// A material that covers a terrain where it is steep, high or low, or along a way. Each range is where the layer
/// starts and where it is complete, so a falling range means "below". All that are given must hold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Layer {
    /// The name of its material.
    pub material: String,
    /// In degrees from level.
    pub slope: Option<[f32; 2]>,
    /// In metres.
    pub height: Option<[f32; 2]>,
    /// A road or a path.
    pub way: Option<Way>,
}

impl Layer {
    pub(super) fn check(&self) -> Checked {
        require(
            self.slope.is_some() || self.height.is_some() || self.way.is_some(),
            "slope",
            "or `height` or `way` is needed, to say where the layer lies",
        )?;
        self.way.iter().try_for_each(Way::check).map_err(|fault| fault.under("way"))?;
        for (key, [start, full]) in
            [("slope", self.slope), ("height", self.height)].into_iter().filter_map(|(key, range)| Some((key, range?)))
        {
            within(key, start, PLACES).and(within(key, full, PLACES))?;
            require(
                start != full,
                key,
                "needs two different numbers: where the layer starts, and where it is complete",
            )?;
        }
        Ok(())
    }
}
