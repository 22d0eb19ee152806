//! The sun and lamps.

use super::view::View;
use crate::constants::LIGHTS_MAX_LAMPS;
use crate::values::{
    AMOUNTS, Checked, LENGTHS, Motion, PLACES, Rgb, direction, is_default, keys_of_shape, require, within,
};
use glam::DVec3;
use serde::{Deserialize, Serialize};

/// The most lamps in a frame.
pub const MAX_LIGHTS: usize = LIGHTS_MAX_LAMPS as usize;

/// Parallel light from far away.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sun {
    /// The way the light travels, of any length.
    pub direction: DVec3,
    /// On a surface that faces it, before fog.
    pub irradiance: Rgb,
}

impl Sun {
    pub(crate) fn check(&self) -> Checked {
        direction("direction", self.direction)?;
        within("irradiance", self.irradiance, AMOUNTS)
    }
}

/// A point light or, with a direction, a spot light.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Light {
    /// Where it is.
    pub position: DVec3,
    /// Irradiance is this over the distance squared.
    pub intensity: Rgb,
    /// Closer than this, irradiance grows no further.
    #[serde(default = "Light::default_radius")]
    pub radius: f32,
    /// Where its light has faded to nothing. By default it never does.
    pub range: Option<f32>,
    /// The axis of a spot.
    pub direction: Option<DVec3>,
    /// The half angle within which a spot is at full strength, in degrees. 0 if absent.
    pub inner_angle: Option<f32>,
    /// The half angle at which a spot ends. 45 if absent.
    pub outer_angle: Option<f32>,
    /// Position and direction are in view space: for a scene's camera, X is right, Y up and −Z ahead.
    #[serde(default, skip_serializing_if = "is_default")]
    pub follows_camera: bool,
    /// How it moves.
    #[serde(default, skip_serializing_if = "is_default")]
    pub motion: Motion,
}

impl Light {
    /// A point light with every other key at its default.
    pub fn point(position: DVec3, intensity: Rgb) -> Self {
        Self {
            position,
            intensity,
            radius: Self::default_radius(),
            range: None,
            direction: None,
            inner_angle: None,
            outer_angle: None,
            follows_camera: false,
            motion: Motion::default(),
        }
    }

    fn default_radius() -> f32 {
        0.1
    }

    /// A spot's inner and outer half angles, in degrees.
    pub fn cone(&self) -> Option<(f32, f32)> {
        self.direction.map(|_| (self.inner_angle.unwrap_or(0.0), self.outer_angle.unwrap_or(45.0)))
    }

    /// Returns this light as it stands at `time`, in world space and without its motion.
    pub fn placed(&self, view: &View, time: f64) -> Self {
        let (axes, origin) = if self.follows_camera { (view.axes.as_dmat3(), view.eye) } else { Default::default() };
        Self {
            position: origin + axes * (self.position + self.motion.offset(time)),
            direction: self.direction.map(|direction| (axes * (self.motion.turn(time) * direction)).normalize()),
            follows_camera: false,
            motion: Motion::default(),
            ..*self
        }
    }

    /// It gives no light and shades next to nothing, but needs the same pipelines.
    #[cfg(feature = "renderer")]
    pub(crate) fn put_out(self) -> Self {
        Self { intensity: Rgb::BLACK, range: Some(0.001), ..self }
    }

    pub(crate) fn check(&self) -> Checked {
        within("position", self.position, PLACES)?;
        within("intensity", self.intensity, AMOUNTS)?;
        within("radius", self.radius, LENGTHS)?;
        within("range", self.range, LENGTHS)?;
        self.motion.check().map_err(|fault| fault.under("motion"))?;
        let (Some(axis), Some((inner, outer))) = (self.direction, self.cone()) else {
            let keys = [
                ("inner_angle", self.inner_angle.is_some(), false),
                ("outer_angle", self.outer_angle.is_some(), false),
            ];
            return keys_of_shape("a light with no `direction`", &keys);
        };
        direction("direction", axis)?;
        within("inner_angle", inner, 0.0..=180.0)?;
        within("outer_angle", outer, 0.1..=180.0)?;
        require(inner <= outer, "inner_angle", "is wider than `outer_angle`")
    }
}
