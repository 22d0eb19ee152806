//! A function of two numbers, worked out on a grid.

use crate::gpu::{Commands, Image, ImageInfo, Result};
use ash::vk;
use glam::{UVec2, Vec2, Vec3};
use half::f16;

/// Its first and last entries each way are at 0 and 1.
pub(super) struct Table {
    size: UVec2,
    values: Vec<Vec3>,
}

impl Table {
    pub fn new(size: UVec2, value: impl Fn(Vec2) -> Vec3) -> Self {
        let place = |index: u32| UVec2::new(index % size.x, index / size.x).as_vec2() / (size - 1).as_vec2();
        Self { size, values: (0..size.element_product()).map(place).map(value).collect() }
    }

    /// Bilinear.
    pub fn at(&self, place: Vec2) -> Vec3 {
        let place = place.clamp(Vec2::ZERO, Vec2::ONE) * (self.size - 1).as_vec2();
        let first = place.as_uvec2().min(self.size - 2);
        let across = place - first.as_vec2();
        let row = |y: u32| {
            let start = (y * self.size.x + first.x) as usize;
            self.values[start].lerp(self.values[start + 1], across.x)
        };
        row(first.y).lerp(row(first.y + 1), across.y)
    }

    pub fn upload(&self, commands: &Commands, name: &str) -> Result<Image> {
        Image::table(
            commands,
            name,
            radiance_image(self.size),
            bytemuck::cast_slice(&to_halves(self.values.iter().copied())),
        )
    }
}

pub(super) fn radiance_image(size: UVec2) -> ImageInfo {
    ImageInfo::new_2d(vk::Format::R16G16B16A16_SFLOAT, size, vk::ImageUsageFlags::SAMPLED)
}

pub(super) fn to_halves(values: impl Iterator<Item = Vec3>) -> Vec<[f16; 4]> {
    values.map(|value| value.min(Vec3::splat(f16::MAX.into())).extend(1.0).to_array().map(f16::from_f32)).collect()
}
