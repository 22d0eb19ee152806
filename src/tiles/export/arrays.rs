//! Texture arrays with their mips, as a GPU takes them: one layer to a tile, in the order that the shaders number them.

use super::Progress;
use crate::color;
use crate::tiles::field::Field;
use crate::tiles::{Grid, Map, Picture, TileSet};
use block_compression::{BC7Settings, CompressionVariant, encode};
use glam::{UVec2, Vec3, Vec4, Vec4Swizzles};
use half::f16;
use image::RgbaImage;
use rayon::prelude::*;
use std::sync::atomic::{AtomicUsize, Ordering};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Format {
    /// Opaque colour.
    Bc7Srgb,
    /// A normal's x and y.
    Bc5,
    /// Grey.
    Bc4,
    Rgba8,
    /// No loader can take it for sRGB.
    Rgba16Float,
}

pub(super) struct Array {
    pub format: Format,
    pub size: UVec2,
    /// For each layer, the bytes of each level.
    pub layers: Vec<Vec<Vec<u8>>>,
}

impl Array {
    /// Block-compressed. Direct3D takes only whole blocks of 4×4, so tiles of any other size are resampled.
    pub fn of_map(set: &TileSet, map: Map, progress: Progress) -> Self {
        let (format, variant) = match map {
            Map::Color => (Format::Bc7Srgb, CompressionVariant::BC7(BC7Settings::opaque_ultra_fast())),
            Map::Normal => (Format::Bc5, CompressionVariant::BC5),
            _ => (Format::Bc4, CompressionVariant::BC4),
        };
        let (size, done, count) = (in_whole_blocks(set.tile_size()), AtomicUsize::new(0), set.tiles().len());
        progress(map, 0, count);
        let layer = |picture: &Picture| {
            let top = Field::shrunk(picture.size(), size, |at| decoded(picture, map, at));
            let levels = mip_chain(top).map(|level| compressed(&level, map, variant)).collect();
            progress(map, done.fetch_add(1, Ordering::Relaxed) + 1, count);
            levels
        };
        Self { format, size, layers: set.tiles().par_iter().map(|tile| layer(&tile.picture)).collect() }
    }

    /// In one of the two formats that are not compressed.
    pub fn of_data(layers: &[RgbaImage], format: Format, has_mips: bool) -> Self {
        let size = layers.first().map_or(UVec2::ONE, |layer| layer.dimensions().into());
        let levels = |layer: &RgbaImage| {
            let top = Field::from_fn(size, |at| Vec4::from(layer[(at.x, at.y)].0.map(f32::from)));
            let bytes = |level: Field<Vec4>| {
                let values = level.values.iter().flat_map(Vec4::to_array);
                match format {
                    Format::Rgba16Float => {
                        values.flat_map(|value| f16::from_f32(value / 255.0).to_le_bytes()).collect()
                    }
                    _ => values.map(|value| value.round() as u8).collect(),
                }
            };
            mip_chain(top).take(if has_mips { usize::MAX } else { 1 }).map(bytes).collect()
        };
        Self { format, size, layers: layers.iter().map(levels).collect() }
    }

    pub fn levels(&self) -> usize {
        self.layers[0].len()
    }
}

/// Pixel art of an odd size is doubled or quadrupled, and so stays sharp.
pub(super) fn in_whole_blocks(tile: UVec2) -> UVec2 {
    let exact = [1, 2, 4].map(|factor| factor * tile).into_iter().find(|size| size % 4 == UVec2::ZERO);
    exact.filter(|_| tile.max_element() <= crate::tiles::LARGEST_PIXEL_ART).unwrap_or((tile + 3) / 4 * 4)
}

fn mip_chain(top: Field<Vec4>) -> impl Iterator<Item = Field<Vec4>> {
    std::iter::successors(Some(top), |level| (level.size != UVec2::ONE).then(|| level.halved()))
}

/// A map as values that may be averaged.
pub(super) fn decoded(picture: &Picture, map: Map, at: UVec2) -> Vec4 {
    let (texel, grey) = (&picture[at], |byte: u8| Vec3::splat(f32::from(byte) / 255.0));
    match map {
        Map::Color => texel.light(),
        Map::Normal => texel.direction(),
        Map::Roughness => grey(texel.roughness),
        Map::Height => Vec3::splat(f32::from(texel.height) / 65535.0),
        Map::Occlusion => grey(texel.occlusion),
        Map::Metalness => grey(texel.metalness),
    }
    .extend(1.0)
}

fn compressed(level: &Field<Vec4>, map: Map, variant: CompressionVariant) -> Vec<u8> {
    let to_bytes = |value: Vec4| value.to_array().map(|channel| (channel * 255.0 + 0.5) as u8);
    let texel = |at: UVec2| match (map, *level.clamped(at.as_ivec2())) {
        (Map::Color, light) => light.to_array().map(color::to_byte),
        (Map::Normal, normal) => to_bytes((normal.xyz().normalize_or(Vec3::Z) * 0.5 + 0.5).extend(1.0)),
        (_, value) => to_bytes(value),
    };
    // A small level's last row and column are repeated to fill its blocks.
    let padded = (level.size + 3) / 4 * 4;
    let bytes = Vec::from_iter(Grid::cells(padded).map(texel));
    let mut blocks = vec![0; variant.blocks_byte_size(padded.x, padded.y)];
    encode::compress_rgba8(variant, bytes.as_flattened(), &mut blocks, padded.x, padded.y, 4 * padded.x);
    blocks
}
