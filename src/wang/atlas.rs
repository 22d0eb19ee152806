//! The atlas: a material's pictures as texture arrays, one layer to a tile.

use crate::gpu::{Commands, Encoding, Image, Result, TextureLoader};
use crate::tiles::{Map, Picture, Texel};
use glam::{DVec4, Vec4};
use rayon::prelude::*;

/// Two arrays with whole mip chains, in `State::ShaderRead`. They never change, so reading them takes no barrier.
/// It may be dropped while frames are in flight.
pub struct Atlas {
    colors: Image,
    details: Option<Image>,
    mean: Vec4,
}

impl Atlas {
    /// Records, outside any rendering, the upload of `layers`, which must have one size and the same maps.
    pub fn new(commands: &Commands, loader: &TextureLoader, name: &str, layers: &[&Picture]) -> Result<Self> {
        let load = |kind, encoding, bytes: fn(&Texel) -> [u8; 4]| {
            let images: Vec<_> = layers.par_iter().map(|layer| layer.rgba(bytes)).collect();
            loader.load(commands, &format!("{name} {kind}"), &Vec::from_iter(&images), encoding)
        };
        // Alpha in a texture is as often height as opacity, and surfaces here are opaque.
        let colors = load("colours", Encoding::Srgb, |texel| [texel.color[0], texel.color[1], texel.color[2], 255])?;
        let has_details = layers.iter().any(|layer| layer.has(Map::Normal) || layer.has(Map::Roughness));
        let detail = |texel: &Texel| [texel.normal[0], texel.normal[1], texel.normal[2], texel.roughness];
        let details = has_details.then(|| load("normals and roughness", Encoding::Linear, detail)).transpose()?;

        let mean_of = |layer: &&Picture| {
            let values =
                layer.texels().iter().map(|texel| texel.light().extend(f32::from(texel.roughness) / 255.0).as_dvec4());
            values.sum::<DVec4>() / layer.texels().len() as f64
        };
        let means: Vec<_> = layers.par_iter().map(mean_of).collect();
        Ok(Self { colors, details, mean: (means.iter().sum::<DVec4>() / layers.len() as f64).as_vec4() })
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
}
