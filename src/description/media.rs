//! The media: height fog, and volumes of fog.

use crate::values::{
    AMOUNTS, Checked, LENGTHS, Motion, PLACES, Rgb, SHARES, is_default, keys_of_shape, require, within,
};
use glam::DVec3;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

pub(super) fn white() -> Rgb {
    Rgb::WHITE
}

pub(super) fn check_optics(extinction: Rgb, albedo: Rgb, anisotropy: f32, emission: Rgb) -> Checked {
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
    /// Takes `file`, and perhaps `grid` and `scale`: voxels, placed by the file's own transform.
    Grid,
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
    /// How many sizes of billow there are, each half the last: 1 to 6.
    pub octaves: u32,
    /// From 0 to 1: how far the edges are frayed into wisps.
    pub erosion: f32,
    /// The share of the volume's height that is cut from below, to leave a flat base.
    pub base: f32,
}

impl Noise {
    fn check(&self) -> Checked {
        within("size", self.size, LENGTHS)?;
        within("drift", self.drift, PLACES)?;
        within("octaves", f64::from(self.octaves), 1.0..=6.0)?;
        let shares = [("amount", self.amount), ("erosion", self.erosion), ("base", self.base)];
        shares.into_iter().try_for_each(|(key, share)| within(key, share, SHARES))
    }
}

impl Default for Noise {
    fn default() -> Self {
        Self { size: 2.0, amount: 1.0, drift: DVec3::ZERO, octaves: 3, erosion: 0.0, base: 0.0 }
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
    /// Where it is; for a grid, where the file's origin is.
    #[serde(default)]
    pub center: DVec3,
    /// See [`VolumeShape`].
    pub radius: Option<f64>,
    /// See [`VolumeShape`].
    pub size: Option<DVec3>,
    /// See [`VolumeShape`].
    pub height: Option<f64>,
    /// An OpenVDB file.
    pub file: Option<PathBuf>,
    /// The name of a grid in it, if not `density`.
    pub grid: Option<String>,
    /// A factor on the file's lengths.
    pub scale: Option<f64>,
    /// See [`rotation`](crate::values::rotation).
    #[serde(default, skip_serializing_if = "is_default")]
    pub rotation: DVec3,
    /// The radius of the dense middle of inverse-square fog. Absent, density is uniform.
    pub core: Option<f64>,
    /// Whether it adds fog or carves other fog away.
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
            file: None,
            grid: None,
            scale: None,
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

    /// The voxels of a file, with every other key at its default.
    pub fn grid(file: PathBuf, extinction: Rgb) -> Self {
        Self { shape: VolumeShape::Grid, radius: None, file: Some(file), ..Self::sphere(DVec3::ZERO, 1.0, extinction) }
    }

    /// The voxels that it names, if any.
    pub fn density_source(&self) -> Option<DensitySource> {
        let grid = self.file.clone().map(|file| DensitySource::Grid(file, self.grid.clone()));
        grid.or_else(|| self.density.clone().map(DensitySource::Sheet))
    }

    /// Whether noise or voxels shape it, so that it has no closed form.
    pub fn is_textured(&self) -> bool {
        self.noise.is_some() || self.density.is_some() || self.file.is_some()
    }

    /// Half the size of its bounding box, before rotation. That of a grid is known only from its file.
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
            VolumeShape::Box | VolumeShape::Grid => half.length(),
            VolumeShape::Cylinder | VolumeShape::Cone => half.x.hypot(half.y),
        }
    }

    pub(crate) fn check(&self) -> Checked {
        let sized = matches!(self.shape, VolumeShape::Ellipsoid | VolumeShape::Box);
        let tall = matches!(self.shape, VolumeShape::Cylinder | VolumeShape::Cone);
        let is_grid = self.shape == VolumeShape::Grid;
        let optional = |key, is_given: bool, is_allowed: bool| (key, is_given, is_given && is_allowed);
        let keys = [
            ("radius", self.radius.is_some(), !sized && !is_grid),
            ("file", self.file.is_some(), is_grid),
            optional("grid", self.grid.is_some(), is_grid),
            optional("scale", self.scale.is_some(), is_grid),
            optional("core", self.core.is_some(), !is_grid),
            optional("density", self.density.is_some(), !is_grid),
            ("size", self.size.is_some(), sized),
            ("height", self.height.is_some(), tall),
        ];
        keys_of_shape(&format!("shape \"{:?}\"", self.shape).to_lowercase(), &keys)?;
        let carves = self.mode == VolumeMode::Carve;
        let keys = [
            ("extinction", self.extinction.is_some(), !carves),
            optional("noise", self.noise.is_some(), !carves),
            optional("density", self.density.is_some(), !carves),
            optional("file", is_grid, !carves),
        ];
        keys_of_shape(if carves { "a carving volume" } else { "a volume" }, &keys)?;

        within("center", self.center, PLACES)?;
        within("rotation", self.rotation, PLACES)?;
        within("size", self.size, LENGTHS)?;
        for (key, length) in
            [("radius", self.radius), ("height", self.height), ("core", self.core), ("scale", self.scale)]
        {
            within(key, length, LENGTHS)?;
        }
        check_optics(self.extinction.unwrap_or_default(), self.albedo, self.anisotropy, self.emission)?;
        self.noise.iter().try_for_each(Noise::check).map_err(|fault| fault.under("noise"))?;
        require(
            self.density.iter().all(|texture| !texture.slices.contains(&0)),
            "density",
            "needs at least one slice each way",
        )?;
        self.motion.check().map_err(|fault| fault.under("motion"))
    }
}

/// What a volume calls its voxels by.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DensitySource {
    /// A picture of slices, stretched over the volume.
    Sheet(DensityTexture),
    /// An OpenVDB file, and the name of a grid in it.
    Grid(PathBuf, Option<String>),
}

impl DensitySource {
    /// The file that holds them.
    pub fn file(&self) -> &Path {
        match self {
            Self::Sheet(DensityTexture { file, .. }) | Self::Grid(file, _) => file,
        }
    }
}
