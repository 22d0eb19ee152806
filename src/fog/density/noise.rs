//! The tiling 3D noise that breaks volumes up into billows.

use crate::constants::FOG_NOISE_PERIOD;
use crate::gpu::{Commands, Image, ImageInfo, Result};
use crate::random::Random;
use ash::vk;
use glam::{IVec3, UVec2, Vec3};
use half::f16;
use rayon::prelude::*;
use std::sync::LazyLock;

const NOISE_SIDE: u32 = 64;

static TEXELS: LazyLock<Vec<[f16; 4]>> = LazyLock::new(billows);

pub(crate) fn upload(commands: &Commands) -> Result<Image> {
    let info =
        ImageInfo::new_2d(vk::Format::R16G16B16A16_SFLOAT, UVec2::splat(NOISE_SIDE), vk::ImageUsageFlags::SAMPLED);
    Image::table(commands, "fog noise", info.volume(NOISE_SIDE), bytemuck::cast_slice(&TEXELS))
}

/// The first three octaves of the fog's noise, each from 0 to 1, at a point that is given in its largest billows.
pub fn noise_at(point: Vec3) -> Vec3 {
    let (side, at) = (NOISE_SIDE as i32, point * (NOISE_SIDE / FOG_NOISE_PERIOD) as f32 - 0.5);
    let corners = (0..8).map(|corner| at.floor().as_ivec3() + (IVec3::new(corner, corner >> 1, corner >> 2) & 1));
    let weighted = |corner: IVec3| {
        let [first, second, third, _] = TEXELS[(corner & (side - 1)).dot(IVec3::new(1, side, side * side)) as usize];
        (1.0 - (at - corner.as_vec3()).abs()).element_product() * Vec3::new(first.into(), second.into(), third.into())
    };
    corners.map(weighted).sum()
}

/// An octave to a channel, each the nearness to scattered points, which gives the cauliflower look of a cloud.
fn billows() -> Vec<[f16; 4]> {
    let octaves = [1, 2, 4].map(|scale| {
        let (cells, mut random) = (FOG_NOISE_PERIOD as i32 * scale, Random::new(0, scale as u64));
        (cells, Vec::from_iter((0..cells.pow(3)).map(|_| Vec3::new(random.unit(), random.unit(), random.unit()))))
    });
    let side = NOISE_SIDE as i32;
    let texel = |index: i32| {
        let at = (IVec3::new(index % side, index / side % side, index / side / side).as_vec3() + 0.5) / side as f32;
        let [first, second, third] =
            octaves.each_ref().map(|(cells, points)| nearness(at * *cells as f32, *cells, points));
        [first, second, third, 0.0].map(f16::from_f32)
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
