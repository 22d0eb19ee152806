//! The `[[scatter]]` tables: models strewn over the endless ground.

use crate::values::{Checked, LENGTHS, PLACES, Rgb, SHARES, each, is_default, require, within};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// The most `[[scatter]]` tables in a scene.
pub const MAX_SCATTERS: usize = 16;
const MAX_MODELS: usize = 8;
/// Spacings, for one point to a square metre. Points that are thrown at random jam at about 0.83.
const USUAL_SPACING: f64 = 0.65;
const WIDEST_SPACING: f64 = 0.75;
/// Of density × reach², which is about how many are in place at once.
const USUAL_CROWD: f64 = 150_000.0;
const LARGEST_CROWD: f64 = 500_000.0;
/// The terrain is sure to reach this far.
const LONGEST_REACH: f64 = 3000.0;

/// Where a scatter grows, and where it leaves the ground open.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Patches {
    /// Roughly how wide one is.
    pub size: f64,
    /// The share of the ground that they cover.
    pub cover: f32,
}

/// Trees, rocks or grass, at points that Wang tiles hold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Scatter {
    /// Each point gets one of these, at random.
    pub models: Vec<PathBuf>,
    /// Points to a square metre.
    pub density: Option<f64>,
    /// The least distance between two.
    pub spacing: Option<f64>,
    /// The least and the greatest factor on a model's size.
    pub scale: [f32; 2],
    /// The range of the ground's slope, in degrees.
    pub slope: Option<[f32; 2]>,
    /// The range of the ground's height.
    pub height: Option<[f32; 2]>,
    /// Without them it covers all the ground.
    pub patches: Option<Patches>,
    /// The radius of open ground round the origin.
    #[serde(skip_serializing_if = "is_default")]
    pub clearing: f64,
    /// From upright at 0 to square with the ground at 1.
    #[serde(skip_serializing_if = "is_default")]
    pub lean: f32,
    /// Multiplies the models' colours.
    pub color: Rgb,
    /// How far from the eye the last of them are. By default it suits their size.
    pub reach: Option<f64>,
    /// Whether they cast shadows.
    pub shadows: bool,
    /// Whether they keep out of boxes and models. They always keep off ways.
    pub avoids_objects: bool,
    /// Which of the endless layouts to use.
    #[serde(skip_serializing_if = "is_default")]
    pub seed: u32,
}

impl Default for Scatter {
    fn default() -> Self {
        Self {
            models: Vec::new(),
            density: None,
            spacing: None,
            scale: [0.8, 1.2],
            slope: None,
            height: None,
            patches: None,
            clearing: 0.0,
            lean: 0.0,
            color: Rgb::WHITE,
            reach: None,
            shadows: true,
            avoids_objects: true,
            seed: 0,
        }
    }
}

impl Scatter {
    /// Its density, or the usual one for its spacing.
    pub fn chosen_density(&self) -> f64 {
        self.density.unwrap_or((USUAL_SPACING / self.spacing.unwrap_or(1.0)).powi(2))
    }

    /// Its spacing, or the usual one for its density.
    pub fn chosen_spacing(&self) -> f64 {
        self.spacing.unwrap_or(USUAL_SPACING / self.chosen_density().sqrt())
    }

    /// Its reach, or the usual one for models of this diameter.
    pub fn chosen_reach(&self, diameter: f64) -> f64 {
        const DIAMETERS: f64 = 150.0;
        self.reach
            .unwrap_or((DIAMETERS * diameter).min((USUAL_CROWD / self.chosen_density()).sqrt()).min(LONGEST_REACH))
    }

    pub(super) fn check(&self) -> Checked {
        require(!self.models.is_empty(), "models", "is missing: give a list of one or more")?;
        each("models", &self.models, MAX_MODELS, |_| Ok(()))?;
        require(self.density.or(self.spacing).is_some(), "density", "or `spacing` is needed")?;
        within("density", self.density, 1e-6..=100.0)?;
        within("spacing", self.spacing, 0.05..=1000.0)?;
        let (density, spacing) = (self.chosen_density(), self.chosen_spacing());
        let most = (WIDEST_SPACING / spacing).powi(2);
        require(density <= most, "density", format_args!("is {density}, but that spacing has room for {most:.4}"))?;
        let ranges =
            [("scale", Some(self.scale), LENGTHS), ("slope", self.slope, 0.0..=90.0), ("height", self.height, PLACES)];
        for (key, [low, high], limits) in
            ranges.into_iter().filter_map(|(key, range, limits)| Some((key, range?, limits)))
        {
            within(key, low, limits.clone()).and(within(key, high, limits))?;
            require(low <= high, key, "must have its least number first")?;
        }
        let patches =
            |own: Patches| within("size", own.size, 1.0..=*LENGTHS.end()).and(within("cover", own.cover, SHARES));
        self.patches.into_iter().try_for_each(patches).map_err(|fault| fault.under("patches"))?;
        within("clearing", self.clearing, 0.0..=1e7)?;
        within("lean", self.lean, SHARES)?;
        within("color", self.color, 0.0..=16.0)?;
        within("reach", self.reach, 1.0..=(LARGEST_CROWD / density).sqrt().floor().min(LONGEST_REACH))
    }
}
