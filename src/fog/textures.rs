//! The 3D textures that shape volumes: tiling noise, and users' density pictures.

use crate::gpu::constants::{FOG_NOISE_PERIOD, FOG_PICTURE_SIDE, FOG_PICTURES_ACROSS};
use crate::gpu::{Commands, Image, ImageInfo, Result, State};
use crate::random::Random;
use crate::scene::DensityTexture;
use crate::{files, files::Error};
use ash::vk;
use glam::{IVec3, UVec2, Vec3};
use image::imageops::{self, FilterType};
use rayon::prelude::*;
use std::sync::LazyLock;

const NOISE_SIDE: u32 = 64;

/// A density texture, read and resampled to the size that the GPU holds it at.
pub struct DensityPicture {
    pub(super) source: DensityTexture,
    texels: Vec<u8>,
}

impl DensityPicture {
    /// Reads the picture that `source` names.
    pub fn open(source: &DensityTexture) -> files::Result<Self> {
        let sheet = files::read_picture(&source.file)?.into_luma8();
        let (whole, counts) = (UVec2::from(sheet.dimensions()), UVec2::from(source.slices).max(UVec2::ONE));
        if whole % counts != UVec2::ZERO {
            let message =
                format!("is {}x{}, which does not divide into {}x{} slices", whole.x, whole.y, counts.x, counts.y);
            return Err(Error::new(&source.file, message));
        }
        let (size, side, count) = (whole / counts, FOG_PICTURE_SIDE, counts.element_product());
        // Each slice becomes one row of a picture, so that the third axis is resized as the other two were.
        let rows = (0..count).flat_map(|index| {
            let slice =
                imageops::crop_imm(&sheet, index % counts.x * size.x, index / counts.x * size.y, size.x, size.y);
            imageops::resize(&*slice, side, side, FilterType::Triangle).into_raw()
        });
        if count > 1024 {
            return Err(Error::new(&source.file, format!("has {count} slices, but the limit is 1024")));
        }
        let stack = image::GrayImage::from_raw(side * side, count, rows.collect()).unwrap_or_default();
        Ok(Self {
            source: source.clone(),
            texels: imageops::resize(&stack, side * side, side, FilterType::Triangle).into_raw(),
        })
    }
}

/// All the pictures side by side in one image, since a shader cannot choose among several.
pub(super) fn upload_pictures(commands: &Commands, pictures: &[DensityPicture]) -> Result<Image> {
    let (side, across) = (FOG_PICTURE_SIDE as usize, FOG_PICTURES_ACROSS as usize);
    let (width, height) = (side * pictures.len().clamp(1, across), side * pictures.len().div_ceil(across).max(1));
    let mut texels = vec![0; width * height * side];
    for (index, picture) in pictures.iter().enumerate() {
        for (row, line) in picture.texels.chunks(side).enumerate() {
            let start = (row / side * height + index / across * side + row % side) * width + index % across * side;
            texels[start..start + side].copy_from_slice(line);
        }
    }
    upload(commands, "fog density pictures", UVec2::new(width as u32, height as u32), side as u32, &texels)
}

pub(super) fn upload_noise(commands: &Commands) -> Result<Image> {
    static TEXELS: LazyLock<Vec<u8>> = LazyLock::new(billows);
    upload(commands, "fog noise", UVec2::splat(NOISE_SIDE), NOISE_SIDE, &TEXELS)
}

fn upload(commands: &Commands, name: &str, size: UVec2, depth: u32, texels: &[u8]) -> Result<Image> {
    let info = ImageInfo::flat(vk::Format::R8_UNORM, size, vk::ImageUsageFlags::SAMPLED).volume(depth);
    let image = Image::filled(commands, name, info, &[texels])?;
    commands.transition(&image, State::TransferWrite, State::ShaderRead);
    Ok(image)
}

/// Three octaves of nearness to scattered points, which gives the cauliflower look of a cloud.
fn billows() -> Vec<u8> {
    let octaves = [(1, 0.6), (2, 0.27), (4, 0.13)].map(|(scale, weight)| {
        let (cells, mut random) = (FOG_NOISE_PERIOD as i32 * scale, Random::new(0, scale as u64));
        let points: Vec<_> =
            (0..cells.pow(3)).map(|_| Vec3::new(random.unit(), random.unit(), random.unit())).collect();
        (cells, weight, points)
    });
    let side = NOISE_SIDE as i32;
    let texel = |index: i32| {
        let at = (IVec3::new(index % side, index / side % side, index / side / side).as_vec3() + 0.5) / side as f32;
        let sum: f32 =
            octaves.iter().map(|(cells, weight, points)| weight * nearness(at * *cells as f32, *cells, points)).sum();
        (sum * 255.0) as u8
    };
    (0..side.pow(3)).into_par_iter().map(texel).collect()
}

/// `cells` is a power of two, so masking wraps the grid.
fn nearness(at: Vec3, cells: i32, points: &[Vec3]) -> f32 {
    let around = (0..27).map(|index| at.as_ivec3() + IVec3::new(index % 3, index / 3 % 3, index / 9) - 1);
    let squared_distances = around.map(|cell| {
        let wrapped = cell & (cells - 1);
        at.distance_squared(cell.as_vec3() + points[((wrapped.z * cells + wrapped.y) * cells + wrapped.x) as usize])
    });
    1.0 - squared_distances.fold(1.0, f32::min).sqrt()
}
