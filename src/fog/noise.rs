//! The tiling 3D noise that breaks volumes up into billows.

use crate::gpu::constants::FOG_NOISE_PERIOD;
use crate::gpu::{Commands, Image, ImageInfo, Result};
use crate::random::Random;
use ash::vk;
use glam::{IVec3, UVec2, Vec3};
use rayon::prelude::*;
use std::sync::LazyLock;

const NOISE_SIDE: u32 = 64;

pub(super) fn upload(commands: &Commands) -> Result<Image> {
    static TEXELS: LazyLock<Vec<u8>> = LazyLock::new(billows);
    let info = ImageInfo::flat(vk::Format::R8_UNORM, UVec2::splat(NOISE_SIDE), vk::ImageUsageFlags::SAMPLED);
    Image::table(commands, "fog noise", info.volume(NOISE_SIDE), &TEXELS)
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
