//! On a software driver, renders fewer pixels than the window has, so that it stays usable.

use glam::UVec2;
use tilemist::gpu::PassTime;

/// The time that a frame should take there, in milliseconds.
const BUDGET: f64 = 120.0;
const FEWEST_PIXELS: f64 = 400.0 * 225.0;
/// Frames to watch before each change. The median of so many is not fooled by a pipeline being compiled.
const SAMPLES: usize = 5;

pub struct Resolution {
    pub automatic: bool,
    /// The share of the window's width and height that is rendered.
    pub scale: f32,
    recent: Vec<f64>,
}

impl Resolution {
    pub fn new(is_software: bool) -> Self {
        if is_software {
            log::warn!(
                "this is a software driver, so the window lowers its resolution, filtering, shadows, scatter and fog to keep moving; \
                 set a resolution in the panel to stop that"
            );
        }
        Self { automatic: is_software, scale: if is_software { 0.5 } else { 1.0 }, recent: Vec::new() }
    }

    pub fn apply(&self, window: UVec2) -> UVec2 {
        (window.as_vec2() * self.scale).round().as_uvec2().max(UVec2::ONE)
    }

    pub fn adapt(&mut self, times: &[PassTime], window: UVec2) {
        self.recent
            .extend(times.iter().find(|time| self.automatic && time.name == "frame").map(|time| time.milliseconds));
        if self.recent.len() < SAMPLES {
            return;
        }
        self.recent.sort_by(f64::total_cmp);
        let least = (FEWEST_PIXELS / window.as_dvec2().element_product()).sqrt().min(1.0);
        let wanted = (f64::from(self.scale) * (BUDGET / self.recent[SAMPLES / 2]).sqrt()).clamp(least, 1.0) as f32;
        // Every change remakes the targets, so small ones are not worth making.
        if !(0.85..1.2).contains(&(wanted / self.scale)) || wanted == 1.0 {
            self.scale = wanted;
        }
        self.recent.clear();
    }
}
