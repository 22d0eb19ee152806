//! Endless layers of cloud.

use super::media::{check_optics, white};
use crate::constants::FOG_MAX_LAYERS;
use crate::values::{Checked, LENGTHS, PLACES, Rgb, SHARES, is_default, require, within};
use glam::DVec3;
use serde::{Deserialize, Serialize};

/// The most layers of cloud in a frame.
pub const MAX_CLOUD_LAYERS: usize = FOG_MAX_LAYERS as usize;

/// Clouds between two heights, out to the horizon. Wang tiles lay them, so they never repeat.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CloudLayer {
    /// The height of the clouds' flat bases.
    pub base: f64,
    /// The height that the tallest reach.
    pub top: f64,
    /// The share of the ground that has cloud straight above it.
    #[serde(default = "usual_coverage")]
    pub coverage: f32,
    /// The usual width of one cloud. By default it suits the layer's thickness.
    pub size: Option<f64>,
    /// Per metre inside a cloud. By default the tallest are as thick as cumulus.
    pub extinction: Option<Rgb>,
    /// The share of extinction that is scattering.
    #[serde(default = "white")]
    pub albedo: Rgb,
    /// Henyey-Greenstein g; positive scatters forward.
    #[serde(default, skip_serializing_if = "is_default")]
    pub anisotropy: f32,
    /// Metres a second. Only its level part counts.
    #[serde(default, skip_serializing_if = "is_default")]
    pub wind: DVec3,
    /// Which of the endless skies it is.
    #[serde(default, skip_serializing_if = "is_default")]
    pub seed: u32,
}

fn usual_coverage() -> f32 {
    0.4
}

impl CloudLayer {
    /// A layer with every other key at its default.
    pub fn between(base: f64, top: f64) -> Self {
        let (coverage, albedo, wind) = (usual_coverage(), Rgb::WHITE, DVec3::ZERO);
        Self { base, top, coverage, size: None, extinction: None, albedo, anisotropy: 0.0, wind, seed: 0 }
    }

    /// From its base to its top.
    pub fn thickness(&self) -> f64 {
        self.top - self.base
    }

    /// Its size, or the usual one for its thickness.
    pub fn chosen_size(&self) -> f64 {
        self.size.unwrap_or(1.5 * self.thickness())
    }

    /// Its extinction, or the usual one for its thickness.
    pub fn chosen_extinction(&self) -> Rgb {
        const FREE_PATHS: f64 = 24.0;
        self.extinction.unwrap_or(Rgb([(FREE_PATHS / self.thickness()).min(1e4) as f32; 3]))
    }

    pub(crate) fn check(&self) -> Checked {
        within("base", self.base, PLACES)?;
        within("top", self.top, PLACES)?;
        require(LENGTHS.contains(&self.thickness()), "top", "must be from 0.1 mm to 10,000 km above `base`")?;
        within("coverage", self.coverage, SHARES)?;
        within("size", self.size, LENGTHS)?;
        within("wind", self.wind, PLACES)?;
        check_optics(self.chosen_extinction(), self.albedo, self.anisotropy, Rgb::BLACK)
    }
}
