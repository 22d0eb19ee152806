//! The `[sky]` table.

use crate::values::{AMOUNTS, Checked, Rgb, within};
use serde::{Deserialize, Serialize};

/// What lies behind everything, and the light that comes from all round.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Sky {
    /// Radiance behind everything. It lights nothing.
    pub color: Rgb,
    /// Radiance that arrives everywhere from all sides.
    pub ambient: Rgb,
    /// Adds the blue, the sunset and the sun's disc of an Earth-like atmosphere, scaled by this.
    pub atmosphere: f32,
}

impl Sky {
    pub(super) fn check(&self) -> Checked {
        within("color", self.color, AMOUNTS)?;
        within("ambient", self.ambient, AMOUNTS)?;
        within("atmosphere", self.atmosphere, AMOUNTS)
    }
}
