//! A glTF file's images and samplers. Each image is decoded once, and shared by all that use it alike.

use super::document::{Document, read_uri};
use super::{Result, extension, follow};
use crate::files::{self, AtPath, Error};
use crate::gpu::Encoding;
use crate::model::{Alpha, Texture, cutout};
use crate::scene::{Mips, SamplerSettings, TexelFilter, Wrap};
use gltf::json::texture::{MagFilter, MinFilter, Sampler, WrappingMode};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Image, Index};
use image::RgbaImage;
use rayon::prelude::*;
use serde::Deserialize;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

pub(super) struct Pictures {
    name: String,
    decoded: BTreeMap<Index<Image>, RgbaImage>,
    made: Vec<(Reading, Arc<Texture>)>,
}

type Reading = (Index<Image>, Encoding, Alpha);

/// The image of a texture, unless it has only one in a format that is not read.
pub(super) fn source_of(document: &Document, texture: Index<json::Texture>) -> Result<Option<Index<Image>>> {
    #[derive(Deserialize)]
    struct Webp {
        source: Index<Image>,
    }
    let texture = follow(&document.root.textures, texture, "texture")?;
    let webp = extension::<Webp>(texture.extensions.as_ref().map(|own| &own.others), "EXT_texture_webp")?;
    // So the parser marks one that is absent.
    let own = Some(texture.source).filter(|source| source.value() != u32::MAX as usize);
    Ok(own.or(webp.map(|webp| webp.source)))
}

impl Pictures {
    pub fn decode(document: &Document, path: &Path, images: BTreeSet<Index<Image>>) -> files::Result<Self> {
        let decode = |index: &Index<Image>| {
            let image = follow(&document.root.images, *index, "image").at(path)?;
            let picture = match (image.buffer_view, &image.uri) {
                (Some(view), _) => files::decode_picture(document.view(view).at(path)?.0, path),
                (None, Some(uri)) => files::decode_picture(&read_uri(path, uri)?, path),
                (None, None) => Err(Error::new(path, "has neither a `uri` nor a `bufferView`")),
            };
            let picture = picture
                .map_err(|error| Error::new(path, format!("has an image, number {index}, that {}", error.message)))?;
            Ok((*index, picture.into_rgba8()))
        };
        let decoded: Vec<files::Result<_>> = images.par_iter().map(decode).collect();
        let decoded = decoded.into_iter().collect::<files::Result<_>>()?;
        Ok(Self { name: path.display().to_string(), decoded, made: Vec::new() })
    }

    /// The share of what shows of an image that is neither clear nor solid, if any of it is not solid.
    pub fn see_through_share(&self, image: Index<Image>) -> Option<f32> {
        let count = |alphas: std::ops::RangeInclusive<u8>| {
            self.decoded[&image].pixels().filter(|texel| alphas.contains(&texel[3])).count()
        };
        (count(0..=254) > 0).then(|| count(8..=229) as f32 / count(8..=255).max(1) as f32)
    }

    /// `alpha` is what its own alpha is for.
    pub fn texture(&mut self, image: Index<Image>, encoding: Encoding, alpha: Alpha) -> Arc<Texture> {
        if let Some((_, texture)) = self.made.iter().find(|(key, _)| *key == (image, encoding, alpha)) {
            return texture.clone();
        }
        let levels = match (&self.decoded[&image], alpha) {
            (picture, Alpha::Opaque) => vec![picture.clone()],
            (picture, Alpha::Mask(cutoff)) => cutout::chain(picture, encoding, Some(cutoff)),
            (picture, Alpha::Blend) => cutout::chain(picture, encoding, None),
        };
        let texture =
            Arc::new(Texture { name: format!("{} image {image}", self.name), encoding, layers: vec![levels] });
        self.made.push(((image, encoding, alpha), texture.clone()));
        texture
    }
}

pub(super) fn sampler_of(document: &Document, texture: Index<json::Texture>) -> Result<SamplerSettings> {
    let Some(index) = follow(&document.root.textures, texture, "texture")?.sampler else {
        return Ok(Default::default());
    };
    let Sampler { mag_filter, min_filter, wrap_s, wrap_t, .. } = follow(&document.root.samplers, index, "sampler")?;
    let wrap = [wrap_s, wrap_t].map(|mode| match mode {
        Valid(WrappingMode::MirroredRepeat) => Wrap::MirroredRepeat,
        Valid(WrappingMode::ClampToEdge) => Wrap::ClampToEdge,
        _ => Wrap::Repeat,
    });
    let (minify, mips) = match min_filter {
        Some(Valid(MinFilter::Nearest)) => (TexelFilter::Nearest, Mips::None),
        Some(Valid(MinFilter::Linear)) => (TexelFilter::Bilinear, Mips::None),
        Some(Valid(MinFilter::NearestMipmapNearest)) => (TexelFilter::Nearest, Mips::Nearest),
        Some(Valid(MinFilter::LinearMipmapNearest)) => (TexelFilter::Bilinear, Mips::Nearest),
        Some(Valid(MinFilter::NearestMipmapLinear)) => (TexelFilter::Nearest, Mips::Linear),
        _ => (TexelFilter::Bilinear, Mips::Linear),
    };
    let magnify =
        if *mag_filter == Some(Valid(MagFilter::Nearest)) { TexelFilter::Nearest } else { TexelFilter::Bilinear };
    Ok(SamplerSettings { wrap, magnify, minify, mips, lod_bias: 0.0 })
}
