//! The media: height fog, and volumes of fog.

use crate::values::{
    AMOUNTS, Checked, LENGTHS, Motion, PLACES, Rgb, SHARES, is_default, keys_of_shape, require, within,
};
use glam::DVec3;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

fn white() -> Rgb {
    Rgb::WHITE
}

fn check_optics(extinction: Rgb, albedo: Rgb, anisotropy: f32, emission: Rgb) -> Checked {
    within("extinction", extinction, 0.0..=1e4)?;
    within("albedo", albedo, SHARES)?;
    within("anisotropy", anisotropy, -0.99..=0.99)?;
    within("emission", emission, AMOUNTS)
}

/// Fog everywhere, with density exp(−(y − base) / scale_height).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HeightFog {
    /// The height at which density is 1.
    #[serde(default)]
    pub base: f64,
    /// The climb over which density falls by a factor of e.
    pub scale_height: f64,
    /// Per metre at density 1.
    pub extinction: Rgb,
    /// The share of extinction that is scattering.
    #[serde(default = "white")]
    pub albedo: Rgb,
    /// Henyey-Greenstein g; positive scatters forward.
    #[serde(default)]
    pub anisotropy: f32,
    /// Radiance per metre at density 1.
    #[serde(default, skip_serializing_if = "is_default")]
    pub emission: Rgb,
}

impl HeightFog {
    pub(crate) fn check(&self) -> Checked {
        within("base", self.base, PLACES)?;
        within("scale_height", self.scale_height, 1e-3..=1e12)?;
        check_optics(self.extinction, self.albedo, self.anisotropy, self.emission)
    }
}

/// The outline of a volume.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum VolumeShape {
    /// Takes `radius`.
    #[default]
    Sphere,
    /// Takes `size`, its three diameters.
    Ellipsoid,
    /// Takes `size`.
    Box,
    /// Takes `radius` and `height`; upright unless rotated.
    Cylinder,
    /// Takes `radius` and `height`; its tip is up, and its centre half way to the base.
    Cone,
}

/// What a volume does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum VolumeMode {
    /// It is fog, and adds to any other.
    #[default]
    Add,
    /// It dims light that passes through it, but the camera does not see it.
    Shade,
    /// It removes all other fog in proportion to its own density.
    Carve,
}

/// Billows that break up a volume.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Noise {
    /// The largest billows, in metres.
    pub size: f64,
    /// From 0, no effect, to 1, clear air between them.
    pub amount: f32,
    /// The wind through the volume, in metres a second.
    pub drift: DVec3,
}

impl Default for Noise {
    fn default() -> Self {
        Self { size: 2.0, amount: 1.0, drift: DVec3::ZERO }
    }
}

/// A 3D texture that multiplies density, stored as a grid of level slices, lowest first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DensityTexture {
    /// A grey picture: black is clear air and white is density 1.
    pub file: PathBuf,
    /// How many slices it has across and down.
    pub slices: [u32; 2],
}

/// A bounded body of fog.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Volume {
    /// Its outline.
    pub shape: VolumeShape,
    /// Where it is.
    pub center: DVec3,
    /// See [`VolumeShape`].
    pub radius: Option<f64>,
    /// See [`VolumeShape`].
    pub size: Option<DVec3>,
    /// See [`VolumeShape`].
    pub height: Option<f64>,
    /// See [`rotation`](crate::values::rotation).
    #[serde(default, skip_serializing_if = "is_default")]
    pub rotation: DVec3,
    /// The radius of the dense middle of inverse-square fog. Absent, density is uniform.
    pub core: Option<f64>,
    /// What it does.
    #[serde(default, skip_serializing_if = "is_default")]
    pub mode: VolumeMode,
    /// Per metre at density 1. A carver has none.
    pub extinction: Option<Rgb>,
    /// The share of extinction that is scattering.
    #[serde(default = "white")]
    pub albedo: Rgb,
    /// Henyey-Greenstein g; positive scatters forward.
    #[serde(default, skip_serializing_if = "is_default")]
    pub anisotropy: f32,
    /// Radiance per metre at density 1.
    #[serde(default, skip_serializing_if = "is_default")]
    pub emission: Rgb,
    /// Billows.
    pub noise: Option<Noise>,
    /// A 3D texture stretched over its bounding box.
    pub density: Option<DensityTexture>,
    /// How it moves.
    #[serde(default, skip_serializing_if = "is_default")]
    pub motion: Motion,
}

impl Volume {
    /// A uniform ball with every other key at its default.
    pub fn sphere(center: DVec3, radius: f64, extinction: Rgb) -> Self {
        Self {
            shape: VolumeShape::Sphere,
            center,
            radius: Some(radius),
            size: None,
            height: None,
            rotation: DVec3::ZERO,
            core: None,
            mode: VolumeMode::Add,
            extinction: Some(extinction),
            albedo: Rgb::WHITE,
            anisotropy: 0.0,
            emission: Rgb::BLACK,
            noise: None,
            density: None,
            motion: Motion::default(),
        }
    }

    /// Whether noise or a density texture shapes it, so that it has no closed form.
    pub fn is_textured(&self) -> bool {
        self.noise.is_some() || self.density.is_some()
    }

    /// Half the size of its bounding box, before rotation.
    pub fn half_size(&self) -> DVec3 {
        let radius = self.radius.unwrap_or(1.0);
        self.size
            .map_or(DVec3::new(radius, self.height.map_or(radius, |height| height / 2.0), radius), |size| size / 2.0)
    }

    /// How far its farthest point is from its centre. Inverse-square density reaches zero there.
    pub fn reach(&self) -> f64 {
        let half = self.half_size();
        match self.shape {
            VolumeShape::Sphere | VolumeShape::Ellipsoid => half.max_element(),
            VolumeShape::Box => half.length(),
            VolumeShape::Cylinder | VolumeShape::Cone => half.x.hypot(half.y),
        }
    }

    pub(crate) fn check(&self) -> Checked {
        let sized = matches!(self.shape, VolumeShape::Ellipsoid | VolumeShape::Box);
        let tall = matches!(self.shape, VolumeShape::Cylinder | VolumeShape::Cone);
        let keys = [
            ("radius", self.radius.is_some(), !sized),
            ("size", self.size.is_some(), sized),
            ("height", self.height.is_some(), tall),
        ];
        keys_of_shape(&format!("shape \"{:?}\"", self.shape).to_lowercase(), &keys)?;
        let carves = self.mode == VolumeMode::Carve;
        let (noisy, pictured) = (self.noise.is_some(), self.density.is_some());
        let keys = [
            ("extinction", self.extinction.is_some(), !carves),
            ("noise", noisy, noisy && !carves),
            ("density", pictured, pictured && !carves),
        ];
        keys_of_shape(if carves { "a carving volume" } else { "a volume" }, &keys)?;

        within("center", self.center, PLACES)?;
        within("rotation", self.rotation, PLACES)?;
        within("size", self.size, LENGTHS)?;
        for (key, length) in [("radius", self.radius), ("height", self.height), ("core", self.core)] {
            within(key, length, LENGTHS)?;
        }
        check_optics(self.extinction.unwrap_or_default(), self.albedo, self.anisotropy, self.emission)?;
        if let Some(Noise { size, amount, drift }) = self.noise {
            let checked =
                within("size", size, LENGTHS).and(within("amount", amount, SHARES)).and(within("drift", drift, PLACES));
            checked.map_err(|fault| fault.under("noise"))?;
        }
        require(
            self.density.iter().all(|texture| !texture.slices.contains(&0)),
            "density",
            "needs at least one slice each way",
        )?;
        self.motion.check().map_err(|fault| fault.under("motion"))
    }
}
