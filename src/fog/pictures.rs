//! Users' 3D density textures, from a sheet of slices to the GPU.

use super::DensityTexture;
use crate::gpu::constants::{FOG_PICTURE_SIDE, FOG_PICTURES_ACROSS};
use crate::gpu::{Commands, Image, ImageInfo, Result};
use ash::vk;
use glam::UVec2;
use image::imageops::{self, FilterType};

const MOST_SLICES: u32 = 1024;

/// A density texture, read and resampled to the size that the GPU holds it at. It is only memory on the CPU.
pub struct DensityPicture {
    pub(super) source: DensityTexture,
    texels: Vec<u8>,
}

impl DensityPicture {
    /// Reads the picture that `source` names.
    #[cfg(feature = "formats")]
    pub fn open(source: &DensityTexture) -> crate::files::Result<Self> {
        use crate::files::{AtPath, read_picture};
        Self::new(source, &read_picture(&source.file)?.into_luma8()).at(&source.file)
    }

    /// From a sheet of slices in memory, which volumes will name as `source`.
    pub fn new(source: &DensityTexture, sheet: &image::GrayImage) -> std::result::Result<Self, String> {
        let (whole, counts) = (UVec2::from(sheet.dimensions()), UVec2::from(source.slices).max(UVec2::ONE));
        if whole % counts != UVec2::ZERO {
            let message =
                format!("is {}x{}, which does not divide into {}x{} slices", whole.x, whole.y, counts.x, counts.y);
            return Err(message);
        }
        let (size, side, count) = (whole / counts, FOG_PICTURE_SIDE, counts.element_product());
        if count > MOST_SLICES {
            return Err(format!("has {count} slices, but the limit is {MOST_SLICES}"));
        }
        // Each slice becomes one row of a picture, so that the third axis is resized as the other two were.
        let rows = (0..count).flat_map(|index| {
            let slice = imageops::crop_imm(sheet, index % counts.x * size.x, index / counts.x * size.y, size.x, size.y);
            imageops::resize(&*slice, side, side, FilterType::Triangle).into_raw()
        });
        let stack = image::GrayImage::from_raw(side * side, count, rows.collect()).unwrap_or_default();
        Ok(Self {
            source: source.clone(),
            texels: imageops::resize(&stack, side * side, side, FilterType::Triangle).into_raw(),
        })
    }
}

/// All the pictures side by side in one image, since a shader cannot choose among several.
pub(super) fn upload(commands: &Commands, pictures: &[DensityPicture]) -> Result<Image> {
    let (side, across) = (FOG_PICTURE_SIDE as usize, FOG_PICTURES_ACROSS as usize);
    let (width, height) = (side * pictures.len().clamp(1, across), side * pictures.len().div_ceil(across).max(1));
    let mut texels = vec![0; width * height * side];
    for (index, picture) in pictures.iter().enumerate() {
        for (row, line) in picture.texels.chunks(side).enumerate() {
            let start = (row / side * height + index / across * side + row % side) * width + index % across * side;
            texels[start..start + side].copy_from_slice(line);
        }
    }
    let size = UVec2::new(width as u32, height as u32);
    let info = ImageInfo::flat(vk::Format::R8_UNORM, size, vk::ImageUsageFlags::SAMPLED).volume(FOG_PICTURE_SIDE);
    Image::table(commands, "fog density pictures", info, &texels)
}
