//! A way over the terrain: a road or a path.

use crate::constants::WAY_SEGMENTS;
use crate::values::{Checked, LENGTHS, each, require, within};
use glam::DVec2;
use serde::{Deserialize, Serialize};

/// A band along a smooth curve.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Way {
    /// The points (x, z) that it passes through.
    pub through: Vec<DVec2>,
    /// In metres.
    pub width: f64,
}

impl Way {
    /// A Catmull-Rom spline through its points, as the straight pieces that are drawn.
    pub fn segments(&self) -> Vec<[DVec2; 2]> {
        let spans = self.through.len().saturating_sub(1);
        let pieces = WAY_SEGMENTS as usize / spans.max(1);
        let point = |step: usize| {
            let (span, t) = (step / pieces, (step % pieces) as f64 / pieces as f64);
            let [before, from, to, after] =
                [span.saturating_sub(1), span, span + 1, span + 2].map(|index| self.through[index.min(spans)]);
            from.lerp(to, t * t * (3.0 - 2.0 * t))
                + t * (1.0 - t) * ((to - before) * (1.0 - t) - (after - from) * t) / 2.0
        };
        (0..spans * pieces).map(|step| [point(step), point(step + 1)]).collect()
    }

    pub(super) fn check(&self) -> Checked {
        require(self.through.len() >= 2, "through", "needs at least two points")?;
        let place = |point: &DVec2| within("through", point.extend(0.0), crate::values::PLACES);
        each("through", &self.through, WAY_SEGMENTS as usize + 1, |_| Ok(()))?;
        self.through.iter().try_for_each(place)?;
        within("width", self.width, LENGTHS)
    }
}
