//! A glTF file's images and samplers. Each image is decoded once, and shared by all that use it alike.

use super::document::{Document, Result, extension, follow, read_uri};
use crate::color::Encoding;
use crate::files::{self, AtPath, Error};
use crate::model::{Alpha, Texture, cutout};
use crate::scene::{Mips, SamplerSettings, TexelFilter, Wrap};
use gltf::json::texture::{MagFilter, MinFilter, Sampler, WrappingMode};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Image, Index};
use image::RgbaImage;
use rayon::prelude::*;
use serde::Deserialize;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

/// In all of a model's images: as many as 64 of 4096².
const MAX_TEXELS: usize = 1 << 30;

pub(super) struct Pictures {
    name: String,
    decoded: BTreeMap<Index<Image>, RgbaImage>,
    /// An image is given up at its last use, so that it is not held twice.
    uses_left: BTreeMap<Index<Image>, usize>,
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
    /// `uses` has each image as often as `texture` may be asked for it.
    pub fn decode(document: &Document, path: &Path, uses: impl Iterator<Item = Index<Image>>) -> files::Result<Self> {
        let mut uses_left = BTreeMap::new();
        uses.for_each(|image| *uses_left.entry(image).or_insert(0) += 1);
        let bytes_of = |index: Index<Image>| {
            let image = follow(&document.root.images, index, "image").at(path)?;
            match (image.buffer_view, &image.uri) {
                (Some(view), _) => Ok(Cow::from(document.view(view).at(path)?.0)),
                (None, Some(uri)) => read_uri(path, uri).map(Cow::from),
                (None, None) => {
                    Err(Error::new(path, format!("has an image, number {index}, with no `uri` or `bufferView`")))
                }
            }
        };
        let mut texels = 0_usize;
        for index in uses_left.keys() {
            let size = imagesize::blob_size(&bytes_of(*index)?);
            texels = texels.saturating_add(size.map_or(0, |size| size.width.saturating_mul(size.height)));
            if texels > MAX_TEXELS {
                return Err(Error::new(
                    path,
                    format!("has more than the limit of {MAX_TEXELS} texels: shrink its textures"),
                ));
            }
        }
        let decode = |(index, _): (&Index<Image>, _)| {
            let picture = files::decode_picture(&bytes_of(*index)?, path)
                .map_err(|error| Error::new(path, format!("has an image, number {index}, that {}", error.message)))?;
            Ok((*index, picture.into_rgba8()))
        };
        let decoded: Vec<files::Result<_>> = uses_left.par_iter().map(decode).collect();
        let decoded = decoded.into_iter().collect::<files::Result<_>>()?;
        Ok(Self { name: path.display().to_string(), decoded, uses_left, made: Vec::new() })
    }

    /// The least and the greatest value in one channel of an image, from 0 to 1.
    pub fn range(&self, image: Index<Image>, channel: usize) -> [f32; 2] {
        let values = self.decoded[&image].pixels().map(|texel| texel[channel]);
        [values.clone().min(), values.max()].map(|value| f32::from(value.unwrap_or_default()) / 255.0)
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
        let left = self.uses_left.entry(image).and_modify(|left| *left -= 1).or_default();
        let last_copy = if *left == 0 { self.decoded.remove(&image) } else { None };
        if let Some((_, texture)) = self.made.iter().find(|(key, _)| *key == (image, encoding, alpha)) {
            return texture.clone();
        }
        let picture = last_copy.map_or_else(|| Cow::Borrowed(&self.decoded[&image]), Cow::Owned);
        let levels = match alpha {
            Alpha::Opaque => vec![picture.into_owned()],
            Alpha::Mask(cutoff) => cutout::chain(&picture, encoding, Some(cutoff)),
            Alpha::Blend => cutout::chain(&picture, encoding, None),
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
