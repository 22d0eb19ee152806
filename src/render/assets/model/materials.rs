//! glTF's materials as ours: base colour, normal and roughness, with their sampler.

use super::{OwnMaterial, read_uri, view_bytes};
use crate::files::{self, AtPath, Result};
use crate::render::assets::paint::Paint;
use crate::scene::{Mapping, Material, Mips, Rgb, SamplerSettings, TexelFilter, Wrap};
use crate::tiles::{Map, Picture, Texel};
use gltf::texture::{MagFilter, MinFilter, WrappingMode};
use image::DynamicImage;
use image::imageops::FilterType;
use std::path::Path;
use std::sync::Arc;

/// The file's materials in order, and last a plain one for meshes that name none.
pub(super) fn read_all(document: &gltf::Document, buffers: &[Vec<u8>], path: &Path) -> Result<Vec<OwnMaterial>> {
    let own = |index: usize, name: &str, (material, picture): (Material, Option<Picture>)| OwnMaterial {
        name: name.to_owned(),
        key: format!("{}#{index}", path.display()),
        material: Material { mapping: Some(Mapping::Uv), ..material },
        paint: picture.map(|picture| Arc::new(Paint::Picture(picture))),
    };
    let read_one = |(index, material): (usize, gltf::Material)| {
        Ok(own(index, material.name().unwrap_or_default(), read(&material, buffers, path)?))
    };
    let plain = own(document.materials().len(), "", (Material { color: Rgb([0.7; 3]), ..Material::default() }, None));
    document.materials().enumerate().map(read_one).chain([Ok(plain)]).collect()
}

fn read(material: &gltf::Material, buffers: &[Vec<u8>], path: &Path) -> Result<(Material, Option<Picture>)> {
    let surface = material.pbr_metallic_roughness();
    let textures = [
        (Map::Color, surface.base_color_texture().map(|info| info.texture())),
        (Map::Normal, material.normal_texture().map(|info| info.texture())),
        (Map::Roughness, surface.metallic_roughness_texture().map(|info| info.texture())),
    ];
    let textures: Vec<_> = textures.into_iter().filter_map(|(map, texture)| Some((map, texture?))).collect();
    let images =
        textures.iter().map(|(_, texture)| read_image(&texture.source(), buffers, path)).collect::<Result<Vec<_>>>()?;

    // Our maps share one size, so the smaller are enlarged.
    let size = images.iter().map(|image| glam::UVec2::new(image.width(), image.height())).reduce(glam::UVec2::max);
    let mut picture =
        size.map(|size| Picture::from_fn(size, &[Map::Color], |_| Texel { color: [255; 4], ..Texel::default() }));
    if let Some(picture) = &mut picture {
        for ((map, _), image) in textures.iter().zip(images) {
            let image = image.resize_exact(picture.size().x, picture.size().y, FilterType::Triangle);
            let green = |image: image::RgbImage| {
                image::GrayImage::from_fn(image.width(), image.height(), |x, y| [image[(x, y)][1]].into())
            };
            picture
                .set_map(*map, if *map == Map::Roughness { green(image.into_rgb8()).into() } else { image })
                .at(path)?;
        }
    }
    let [red, green, blue, _] = surface.base_color_factor().map(|value| value.clamp(0.0, 1.0));
    let sampler = textures.first().map(|(_, texture)| sampler(&texture.sampler()));
    let material = Material {
        color: Rgb([red, green, blue]),
        roughness: Some(surface.roughness_factor().clamp(0.0, 1.0)),
        bump: material.normal_texture().map_or(1.0, |normals| normals.scale().clamp(0.0, 16.0)),
        anisotropy: if sampler.is_none_or(|sampler| sampler.mips == Mips::Linear) { 16.0 } else { 1.0 },
        sampler,
        ..Material::default()
    };
    Ok((material, picture))
}

fn read_image(image: &gltf::Image, buffers: &[Vec<u8>], path: &Path) -> Result<DynamicImage> {
    match image.source() {
        gltf::image::Source::View { view, .. } => files::decode_picture(view_bytes(&view, buffers).at(path)?, path),
        gltf::image::Source::Uri { uri, .. } => files::decode_picture(&read_uri(path, uri)?, path),
    }
}

fn sampler(sampler: &gltf::texture::Sampler) -> SamplerSettings {
    let wrap = [sampler.wrap_s(), sampler.wrap_t()].map(|mode| match mode {
        WrappingMode::Repeat => Wrap::Repeat,
        WrappingMode::MirroredRepeat => Wrap::MirroredRepeat,
        WrappingMode::ClampToEdge => Wrap::ClampToEdge,
    });
    let (minify, mips) = match sampler.min_filter() {
        Some(MinFilter::Nearest) => (TexelFilter::Nearest, Mips::None),
        Some(MinFilter::Linear) => (TexelFilter::Bilinear, Mips::None),
        Some(MinFilter::NearestMipmapNearest) => (TexelFilter::Nearest, Mips::Nearest),
        Some(MinFilter::LinearMipmapNearest) => (TexelFilter::Bilinear, Mips::Nearest),
        Some(MinFilter::NearestMipmapLinear) => (TexelFilter::Nearest, Mips::Linear),
        Some(MinFilter::LinearMipmapLinear) | None => (TexelFilter::Bilinear, Mips::Linear),
    };
    let magnify =
        if sampler.mag_filter() == Some(MagFilter::Nearest) { TexelFilter::Nearest } else { TexelFilter::Bilinear };
    SamplerSettings { wrap, magnify, minify, mips, lod_bias: 0.0 }
}
