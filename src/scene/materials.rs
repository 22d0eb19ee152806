//! Materials: what surfaces look like.

use super::{MaskSettings, Patches, SamplerSettings};
use crate::tiles::Mask;
use crate::values::{AMOUNTS, Checked, LENGTHS, Rgb, SHARES, is_default, require, within};
use glam::DMat2;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// How a material's picture covers a surface.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Layout {
    /// Wang tiles, each chosen by the index map. The default for `tiles`.
    Wang,
    /// One picture or tile, over and over. The default for `texture`.
    Repeat,
    /// The whole atlas, over and over.
    Atlas,
    /// Tiles with different insides and one shared border, at random.
    Variants,
    /// Hex-tiling: three offset copies, blended.
    Hex,
}

/// How texels look from close up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Filter {
    /// Blended with their neighbours.
    Smooth,
    /// As sharp squares, for pixel art.
    Crisp,
}

/// How a picture is put on a box, a model or terrain. Terrain takes it from above by default.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mapping {
    /// Along the axis that each face looks down. The default for boxes.
    Faces,
    /// By the mesh's own coordinates, of which `size` is then a length.
    Uv,
    /// Along all three axes, blended. The default for models.
    Triplanar,
}

/// Something about a texture to show in place of its plain colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Show {
    /// A tint for each level of detail.
    Lod,
    /// All of its mip levels side by side.
    Pyramid,
}

/// A colour, an ordinary texture or a tile set.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Material {
    /// Diffuse reflectance. It multiplies a texture.
    pub color: Rgb,
    /// An ordinary repeating picture.
    pub texture: Option<PathBuf>,
    /// A normal map for `texture`, with green up.
    pub normal_map: Option<PathBuf>,
    /// A roughness map for `texture`.
    pub roughness_map: Option<PathBuf>,
    /// A tile set, in any form that [`TileSet::open`](crate::tiles::TileSet::open) reads.
    pub tiles: Option<PathBuf>,
    /// Metres that one texture or one tile spans.
    pub size: f64,
    /// Degrees by which the picture is turned, anticlockwise as it is seen.
    #[serde(skip_serializing_if = "is_default")]
    pub rotation: f64,
    /// Where a transition set has its second material. By default that is in patches.
    pub mask: Option<MaskSettings>,
    /// Which of the endless layouts to use.
    #[serde(skip_serializing_if = "is_default")]
    pub seed: u32,
    /// 1 to 16; 1 is plain trilinear filtering.
    pub anisotropy: f32,
    /// How the picture covers the surface.
    pub layout: Option<Layout>,
    /// Absent: crisp for tiles of up to 64 texels, and otherwise smooth.
    pub filter: Option<Filter>,
    /// Asks for a GGX highlight. It multiplies a roughness map, if there is one.
    pub roughness: Option<f32>,
    /// From a dielectric at 0 to a metal at 1. It multiplies a metalness map, and with one is 1 by default.
    pub metalness: Option<f32>,
    /// How strongly Wang tiles vary at sizes above a tile's. 1 is as in their photo.
    #[serde(skip_serializing_if = "is_default")]
    pub variation: f32,
    /// Scales the slopes of a normal map.
    pub bump: f32,
    /// If above 0 the surface takes no light, and shows its colour times this as radiance.
    #[serde(skip_serializing_if = "is_default")]
    pub glow: f32,
    /// How the picture is put on a box, a model or terrain.
    pub mapping: Option<Mapping>,
    /// Added to texture coordinates under the "uv" mapping.
    #[serde(skip_serializing_if = "is_default")]
    pub uv_offset: [f32; 2],
    /// Something to show in place of its plain colour.
    pub show: Option<Show>,
    /// The sampler of a `texture`, if it is not to be trilinear and repeating.
    pub sampler: Option<SamplerSettings>,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            color: Rgb::WHITE,
            texture: None,
            normal_map: None,
            roughness_map: None,
            tiles: None,
            size: 1.0,
            rotation: 0.0,
            mask: None,
            seed: 0,
            anisotropy: 16.0,
            layout: None,
            filter: None,
            roughness: None,
            metalness: None,
            variation: 0.0,
            bump: 1.0,
            glow: 0.0,
            mapping: None,
            uv_offset: [0.0; 2],
            show: None,
            sampler: None,
        }
    }
}

impl Material {
    /// The layout that it asks for, or the default for its kind of picture.
    pub fn chosen_layout(&self) -> Layout {
        self.layout.unwrap_or(if self.tiles.is_some() { Layout::Wang } else { Layout::Repeat })
    }

    /// Its mask, or the usual one.
    pub fn chosen_mask(&self) -> MaskSettings {
        let (tiles, cover) = Mask::USUAL_PATCHES;
        let usual =
            MaskSettings { patches: Some(Patches { size: tiles * self.size, cover }), ..MaskSettings::default() };
        self.mask.clone().unwrap_or(usual)
    }

    /// From (x, z) on the ground to metres along its picture's right and down.
    pub fn turn(&self) -> DMat2 {
        DMat2::from_angle(self.rotation.to_radians())
    }

    /// The roughness of its highlight, if any key asks for one.
    pub fn chosen_roughness(&self) -> Option<f32> {
        const OF_A_METAL: f32 = 0.5;
        let of_metal = self.metalness.filter(|metalness| *metalness > 0.0).map(|_| OF_A_METAL);
        self.roughness.or(self.roughness_map.as_ref().map(|_| 1.0)).or(of_metal)
    }

    pub(super) fn files_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let mask = self.mask.iter_mut().flat_map(|mask| &mut mask.picture).map(|picture| &mut picture.file);
        [&mut self.texture, &mut self.normal_map, &mut self.roughness_map, &mut self.tiles]
            .into_iter()
            .flatten()
            .chain(mask)
    }

    pub(super) fn check(&self) -> Checked {
        within("color", self.color, 0.0..=16.0)?;
        within("size", self.size, LENGTHS)?;
        within("rotation", self.rotation, -1e6..=1e6)?;
        self.mask.iter().try_for_each(MaskSettings::check).map_err(|fault| fault.under("mask"))?;
        let is_wang = self.tiles.is_some() && self.chosen_layout() == Layout::Wang;
        require(self.mask.is_none() || is_wang, "mask", "needs `tiles` that are a transition, laid as \"wang\"")?;
        within("anisotropy", self.anisotropy, 1.0..=16.0)?;
        within("roughness", self.roughness, SHARES)?;
        within("metalness", self.metalness, SHARES)?;
        within("variation", self.variation, 0.0..=4.0)?;
        within("bump", self.bump, 0.0..=16.0)?;
        within("glow", self.glow, AMOUNTS)?;
        let (textured, tiled) = (self.texture.is_some(), self.tiles.is_some());
        require(!(textured && tiled), "tiles", "and `texture` cannot both be given: keep one")?;
        for (key, map) in [("normal_map", &self.normal_map), ("roughness_map", &self.roughness_map)] {
            require(textured || map.is_none(), key, "goes with `texture`; a tile set has its maps baked in")?;
        }
        self.uv_offset.into_iter().try_for_each(|offset| within("uv_offset", offset, -1e4..=1e4))?;
        within("lod_bias", self.sampler.map(|sampler| sampler.lod_bias), -16.0..=16.0)
            .map_err(|fault| fault.under("sampler"))?;
        require(
            self.sampler.is_none() || textured && self.chosen_layout() == Layout::Repeat,
            "sampler",
            "goes with a plain `texture`",
        )?;
        let any_picture_will_do = matches!(self.chosen_layout(), Layout::Repeat | Layout::Hex);
        require(tiled || any_picture_will_do, "layout", "needs `tiles`; a `texture` can be \"repeat\" or \"hex\"")
    }
}
