//! The atlas: a material's pictures as texture arrays, one layer to a tile.

use crate::gpu::{Commands, Encoding, Image, Result, TextureLoader};
use crate::tiles::{Map, Picture, Texel, TileSet};
use glam::{DVec4, Vec3, Vec4};
use rayon::prelude::*;

/// Up to four arrays with whole mip chains, in `State::ShaderRead`. They never change, so reading them takes no barrier.
/// It may be dropped while frames are in flight.
pub struct Atlas {
    colors: Image,
    details: Option<Image>,
    extras: Option<Image>,
    broad: Option<Image>,
    mean: Vec4,
    /// As `mean`, for each material of a transition alone.
    #[cfg_attr(not(feature = "renderer"), allow(dead_code))]
    pub(crate) plain_means: Option<[Vec4; 2]>,
    extras_mean: Vec3,
    height_deviation: f32,
}

impl Atlas {
    /// Records, outside any rendering, the upload of `layers`, which must have one size and the same maps.
    pub fn new(commands: &Commands, loader: &TextureLoader, name: &str, layers: &[&Picture]) -> Result<Self> {
        let load = |kind, encoding, bytes: &(dyn Fn(&Texel) -> [u8; 4] + Sync)| {
            let images: Vec<_> = layers.par_iter().map(|layer| layer.rgba(bytes)).collect();
            loader.load(commands, &format!("{name} {kind}"), &Vec::from_iter(&images), encoding)
        };
        // Alpha in a texture is as often height as opacity, and surfaces here are opaque.
        let colors = load("colours", Encoding::Srgb, &|texel| [texel.color[0], texel.color[1], texel.color[2], 255])?;
        let has_details = layers.iter().any(|layer| layer.has(Map::Normal) || layer.has(Map::Roughness));
        let detail = |texel: &Texel| [texel.normal[0], texel.normal[1], texel.normal[2], texel.roughness];
        let details = has_details.then(|| load("normals and roughness", Encoding::Linear, &detail)).transpose()?;

        let has = |map| layers.iter().any(|layer| layer.has(map));
        // A material's `metalness` multiplies this, so without a map it is 1.
        let metal = if has(Map::Metalness) { 0 } else { 255 };
        let extra = |texel: &Texel| [texel.occlusion, texel.metalness | metal, (texel.height >> 8) as u8, 255];
        let has_extras = [Map::Occlusion, Map::Metalness, Map::Height].into_iter().any(has);
        let extras =
            has_extras.then(|| load("occlusion, metalness and height", Encoding::Linear, &extra)).transpose()?;

        let moments = |texel: &Texel| {
            Vec4::from(extra(texel).map(f32::from)).with_w(f32::from(texel.height >> 8).powi(2) / 255.0) / 255.0
        };
        let moments = if has_extras { mean_of(layers, moments) } else { Vec4::new(1.0, 1.0, 0.0, 0.0) };
        Ok(Self {
            colors,
            details,
            extras,
            broad: None,
            mean: mean_of(layers, look),
            plain_means: None,
            extras_mean: moments.truncate(),
            height_deviation: (moments.w - moments.z * moments.z).max(0.0).sqrt(),
        })
    }

    /// Uploads a set's tiles and its broad variation, and builds their mip chains.
    pub fn of_tiles(commands: &Commands, loader: &TextureLoader, name: &str, set: &TileSet) -> Result<Self> {
        let atlas = Self::new(commands, loader, name, &Vec::from_iter(set.tiles().iter().map(|tile| &tile.picture)))?;
        let coarse = set.variation().cloned().unwrap_or_default().tiles();
        let broad =
            loader.load(commands, &format!("{name} broad variation"), &Vec::from_iter(&coarse), Encoding::Linear)?;
        let plain_mean = |material| mean_of(&Vec::from_iter(set.plain_tiles(material).map(|tile| &tile.picture)), look);
        Ok(Self { broad: Some(broad), plain_means: set.transition().map(|_| [0, 1].map(plain_mean)), ..atlas })
    }

    /// sRGB colour, with alpha at 1.
    pub fn colors(&self) -> &Image {
        &self.colors
    }

    /// The normal in RGB and roughness in alpha, if the pictures have either.
    pub fn details(&self) -> Option<&Image> {
        self.details.as_ref()
    }

    /// The mean of all layers: linear colour, and roughness.
    pub fn mean(&self) -> Vec4 {
        self.mean
    }

    /// Occlusion, metalness and height, with alpha at 1, if the pictures have any of them.
    pub fn extras(&self) -> Option<&Image> {
        self.extras.as_ref()
    }

    /// Their means, and the deviation of height.
    pub fn extras_mean(&self) -> (Vec3, f32) {
        (self.extras_mean, self.height_deviation)
    }

    /// The coarse tiles that `wang_variation` reads, if it is of a tile set.
    pub fn broad(&self) -> Option<&Image> {
        self.broad.as_ref()
    }
}

fn look(texel: &Texel) -> Vec4 {
    texel.light().extend(f32::from(texel.roughness) / 255.0)
}

fn mean_of(layers: &[&Picture], value: impl Fn(&Texel) -> Vec4 + Sync) -> Vec4 {
    let of_layer = |layer: &&Picture| {
        layer.texels().iter().map(|texel| value(texel).as_dvec4()).sum::<DVec4>() / layer.texels().len() as f64
    };
    let means: Vec<_> = layers.par_iter().map(of_layer).collect();
    (means.iter().sum::<DVec4>() / layers.len() as f64).as_vec4()
}
