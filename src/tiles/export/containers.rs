//! A texture array as the bytes of a DDS or a KTX2 file, with tilemist's mark.

use super::arrays::{Array, Format};
use crate::files::mark;
use ddsfile::{AlphaMode, D3D10ResourceDimension, Dds, DxgiFormat, NewDxgiParams, PixelFormatFlags};
use ktx2::dfd;

pub(super) fn dds(array: &Array) -> Result<Vec<u8>, String> {
    /// Where the header has 44 spare bytes, in which writers leave their names.
    const RESERVED_FIELD: usize = 32;
    let format = match array.format {
        Format::Bc7Srgb => DxgiFormat::BC7_UNorm_sRGB,
        Format::Bc5 => DxgiFormat::BC5_UNorm,
        Format::Bc4 => DxgiFormat::BC4_UNorm,
        Format::Rgba8 => DxgiFormat::R8G8B8A8_UNorm,
        Format::Rgba16Float => DxgiFormat::R16G16B16A16_Float,
    };
    let mut dds = Dds::new_dxgi(NewDxgiParams {
        width: array.size.x,
        height: array.size.y,
        depth: None,
        format,
        mipmap_levels: Some(array.levels() as u32),
        array_layers: Some(array.layers.len() as u32),
        caps2: None,
        is_cubemap: false,
        resource_dimension: D3D10ResourceDimension::Texture2D,
        alpha_mode: if array.format == Format::Rgba8 { AlphaMode::Custom } else { AlphaMode::Opaque },
    })
    .map_err(|error| error.to_string())?;
    // Only the DX10 header describes the texels. ddsfile would claim colour masks too, and leave them zero.
    (dds.header.spf.flags, dds.header.spf.rgb_bit_count) = (PixelFormatFlags::FOURCC, None);
    dds.data = array.layers.concat().concat();
    let mut file = Vec::new();
    dds.write(&mut file).map_err(|error| error.to_string())?;
    file[RESERVED_FIELD..][..mark::BLANK.len()].copy_from_slice(mark::BLANK.as_bytes());
    Ok(mark::seal(file))
}

/// The header, the index of levels, the format's description, the writer's name, and the levels from the smallest.
pub(super) fn ktx2(array: &Array) -> Result<Vec<u8>, String> {
    let (format, block_bytes) = match array.format {
        Format::Bc7Srgb => (ktx2::Format::BC7_SRGB_BLOCK, 16),
        Format::Bc5 => (ktx2::Format::BC5_UNORM_BLOCK, 16),
        Format::Bc4 => (ktx2::Format::BC4_UNORM_BLOCK, 8),
        Format::Rgba8 => (ktx2::Format::R8G8B8A8_UNORM, 4),
        Format::Rgba16Float => (ktx2::Format::R16G16B16A16_SFLOAT, 8),
    };
    let (description, type_size) = dfd::Basic::from_format(format).map_err(|error| error.to_string())?;
    let mut file = vec![0; ktx2::Header::LENGTH + array.levels() * ktx2::LevelIndex::LENGTH];
    let mut add_counted = |bytes: &[u8], counted_too: usize| {
        let start = file.len();
        file.extend(((bytes.len() + counted_too) as u32).to_le_bytes().iter().chain(bytes));
        file.resize(file.len().next_multiple_of(4), 0);
        (start as u32, (file.len() - start) as u32)
    };
    let (dfd_byte_offset, dfd_byte_length) = add_counted(&dfd::Block::Basic(description).to_vec(), 4);
    let (kvd_byte_offset, kvd_byte_length) = add_counted(format!("KTXwriter\0{}\0", mark::BLANK).as_bytes(), 0);
    for level in (0..array.levels()).rev() {
        let start = file.len().next_multiple_of(block_bytes);
        file.resize(start, 0);
        array.layers.iter().for_each(|layer| file.extend(&layer[level]));
        let byte_length = (file.len() - start) as u64;
        let entry = ktx2::LevelIndex { byte_offset: start as u64, byte_length, uncompressed_byte_length: byte_length };
        file[ktx2::Header::LENGTH + level * ktx2::LevelIndex::LENGTH..][..ktx2::LevelIndex::LENGTH]
            .copy_from_slice(&entry.as_bytes());
    }
    let header = ktx2::Header {
        format: Some(format),
        type_size,
        pixel_width: array.size.x,
        pixel_height: array.size.y,
        pixel_depth: 0,
        layer_count: array.layers.len() as u32,
        face_count: 1,
        level_count: array.levels() as u32,
        supercompression_scheme: None,
        index: ktx2::Index {
            dfd_byte_offset,
            dfd_byte_length,
            kvd_byte_offset,
            kvd_byte_length,
            sgd_byte_offset: 0,
            sgd_byte_length: 0,
        },
    };
    file[..ktx2::Header::LENGTH].copy_from_slice(&header.as_bytes());
    Ok(mark::seal(file))
}
