//! The `[sky]` table.

use crate::values::{AMOUNTS, Checked, PLACES, Rgb, within};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// What lies behind everything, and the light that comes from all round.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Sky {
    /// Radiance behind everything.
    pub color: Rgb,
    /// Radiance that arrives everywhere from all sides.
    pub ambient: Rgb,
    /// Adds the blue, the sunset and the sun's disc of an Earth-like atmosphere, scaled by this.
    pub atmosphere: f32,
    /// Adds an equirectangular picture, whose middle is toward −Z.
    pub picture: Option<PathBuf>,
    /// Degrees that the picture is turned by, about the upright axis.
    pub rotation: f64,
    /// A factor on the picture's radiance.
    pub brightness: f32,
    /// Whether all that lights surfaces and fog, from wherever it can be seen.
    pub lights: bool,
}

impl Default for Sky {
    fn default() -> Self {
        let (color, ambient) = Default::default();
        Self { color, ambient, atmosphere: 0.0, picture: None, rotation: 0.0, brightness: 1.0, lights: false }
    }
}

impl Sky {
    pub(super) fn check(&self) -> Checked {
        within("color", self.color, AMOUNTS)?;
        within("ambient", self.ambient, AMOUNTS)?;
        within("rotation", self.rotation, PLACES)?;
        within("brightness", self.brightness, AMOUNTS)?;
        within("atmosphere", self.atmosphere, AMOUNTS)
    }
}
