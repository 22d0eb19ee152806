//! Block-compressed texture arrays with their mips, one layer to a tile, in the order that wang.glsl numbers them.

use crate::color;
use crate::files::{AtPath, Result, mark};
use crate::tiles::field::Field;
use crate::tiles::{Grid, Map, Picture, TileSet};
use block_compression::{BC7Settings, CompressionVariant, encode};
use ddsfile::{AlphaMode, D3D10ResourceDimension, Dds, DxgiFormat, NewDxgiParams};
use glam::{UVec2, Vec3, Vec4};
use rayon::prelude::*;
use std::path::{Path, PathBuf};

/// Where the header has 44 spare bytes, in which writers leave their names.
const RESERVED_FIELD: usize = 32;

/// Colour as BC7, and beside it normals as BC5 and roughness and height as BC4.
pub fn write_dds(set: &TileSet, path: &Path) -> Result<Vec<PathBuf>> {
    let size = set.tile_size();
    let levels = size.max_element().ilog2() + 1;
    super::write_each_map(set, path, |map, destination| {
        let (format, variant) = match map {
            Map::Color => (DxgiFormat::BC7_UNorm_sRGB, CompressionVariant::BC7(BC7Settings::opaque_very_fast())),
            Map::Normal => (DxgiFormat::BC5_UNorm, CompressionVariant::BC5),
            Map::Roughness | Map::Height => (DxgiFormat::BC4_UNorm, CompressionVariant::BC4),
        };
        let mut dds = Dds::new_dxgi(NewDxgiParams {
            width: size.x,
            height: size.y,
            depth: None,
            format,
            mipmap_levels: Some(levels),
            array_layers: Some(set.tiles().len() as u32),
            caps2: None,
            is_cubemap: false,
            resource_dimension: D3D10ResourceDimension::Texture2D,
            alpha_mode: AlphaMode::Opaque,
        })
        .at(path)?;
        let layer = |picture: &Picture| {
            let chain = std::iter::successors(Some(decoded(picture, map)), |level| Some(level.halved()));
            chain.take(levels as usize).flat_map(|level| compressed(&level, map, variant)).collect::<Vec<_>>()
        };
        dds.data = set.tiles().par_iter().flat_map_iter(|tile| layer(&tile.picture)).collect();
        let mut file = Vec::new();
        dds.write(&mut file).at(path)?;
        file[RESERVED_FIELD..][..mark::BLANK.len()].copy_from_slice(mark::BLANK.as_bytes());
        destination.write(&mark::seal(file))
    })
}

/// A map as values that may be averaged.
fn decoded(picture: &Picture, map: Map) -> Field<Vec3> {
    Field::from_fn(picture.size(), |at| match map {
        Map::Color => picture[at].light(),
        Map::Normal => picture[at].direction(),
        Map::Roughness => Vec3::splat(f32::from(picture[at].roughness) / 255.0),
        Map::Height => Vec3::splat(f32::from(picture[at].height) / 65535.0),
    })
}

fn compressed(level: &Field<Vec3>, map: Map, variant: CompressionVariant) -> Vec<u8> {
    let to_bytes = |value: Vec4| value.to_array().map(|channel| (channel * 255.0).round() as u8);
    let texel = |at: UVec2| match (map, *level.clamped(at.as_ivec2())) {
        (Map::Color, light) => light.extend(1.0).to_array().map(color::to_byte),
        (Map::Normal, normal) => to_bytes((normal.normalize_or(Vec3::Z) * 0.5 + 0.5).extend(1.0)),
        (_, value) => to_bytes(value.extend(1.0)),
    };
    // Blocks are 4×4, so the last row and column are repeated to fill them.
    let padded = (level.size + 3) / 4 * 4;
    let bytes: Vec<_> = Grid::cells(padded).flat_map(texel).collect();
    let mut blocks = vec![0; variant.blocks_byte_size(padded.x, padded.y)];
    encode::compress_rgba8(variant, &bytes, &mut blocks, padded.x, padded.y, 4 * padded.x);
    blocks
}
