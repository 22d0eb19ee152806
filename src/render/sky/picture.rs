//! A sky from an equirectangular picture, whose middle is toward −Z.

use super::picture_sun::PictureSun;
use super::table::{radiance_image, to_halves};
use crate::files::{self, Error};
use crate::gpu::{Commands, Image, Result};
use crate::lights::SkyLight;
use glam::{UVec2, Vec3, Vec4};
use half::f16;
use image::ColorType;
use std::f32::consts::{PI, TAU};
use std::path::Path;

const BINS: UVec2 = SkyLight::SAMPLES;
/// In half floats, this leaves 29 stops below it at full precision.
const BRIGHTEST_TEXEL: f32 = 32768.0;

pub(crate) struct SkyPicture {
    size: UVec2,
    /// In units of `unit`.
    texels: Vec<[f16; 4]>,
    /// The power of two that brings its range into that of half floats.
    pub(super) unit: f32,
    pub(super) sun: Option<PictureSun>,
    /// Its mean in cells as large as a `SkyLight`'s, which so loses none of a small light: whole, and less its sun.
    bins: [Vec<Vec3>; 2],
}

impl SkyPicture {
    pub fn open(path: &Path) -> files::Result<Self> {
        let picture = files::read_color_picture(path)?;
        let (size, is_linear) = (
            UVec2::new(picture.width(), picture.height()),
            matches!(picture.color(), ColorType::Rgb32F | ColorType::Rgba32F),
        );
        if size.x.abs_diff(2 * size.y) > size.y / 8 {
            return Err(Error::new(
                path,
                format!("is {}x{}, but an equirectangular sky is twice as wide as it is high", size.x, size.y),
            ));
        }
        let decode =
            |value: f32| if is_linear { value } else { crate::color::to_linear((255.0 * value).round() as u8) };
        let sound = |value: f32| if value.is_finite() { decode(value).max(0.0) } else { 0.0 };
        let mut radiance = Vec::from_iter(picture.into_rgb32f().pixels().map(|pixel| Vec3::from(pixel.0.map(sound))));
        let (whole, peak) =
            (binned(&radiance, size), radiance.iter().fold(0.0, |peak, light| light.max_element().max(peak)));
        let unit = (peak.max(1e-20) / BRIGHTEST_TEXEL).log2().ceil().exp2();
        let texels = to_halves(radiance.iter().map(|light| light / unit));
        let sun = PictureSun::take_from(&mut radiance, size);
        Ok(Self { size, texels, unit, sun, bins: [whole, binned(&radiance, size)] })
    }

    /// Whether it has a sun in it.
    pub fn has_sun(&self) -> bool {
        self.sun.is_some()
    }

    /// The brightest radiance that it lights a scene with, once it is blurred.
    pub fn strongest_light(&self) -> f32 {
        self.bins[0].iter().fold(0.0, |most, light| light.max_element().max(most))
    }

    /// Blurred over a few degrees, after the picture is turned by `turn` of a circle.
    pub fn blurred(&self, direction: Vec3, turn: f32, less_its_sun: bool) -> Vec3 {
        let across = (direction.x.atan2(-direction.z) / TAU + 0.5 + turn) * BINS.x as f32 - 0.5;
        let row = (((0.5 - 0.5 * direction.y) * BINS.y as f32) as u32).min(BINS.y - 1);
        let bin = |column: f32| {
            self.bins[usize::from(less_its_sun)][(row * BINS.x + column.rem_euclid(BINS.x as f32) as u32) as usize]
        };
        bin(across.floor()).lerp(bin(across.floor() + 1.0), across - across.floor())
    }

    pub fn upload(&self, commands: &Commands) -> Result<Image> {
        Image::table(commands, "sky picture", radiance_image(self.size), bytemuck::cast_slice(&self.texels))
    }
}

fn binned(radiance: &[Vec3], size: UVec2) -> Vec<Vec3> {
    // A small picture's pixels are cut up, so that every bin has some.
    let parts = 512_u32.div_ceil(size.y);
    let (fine, mut sums) = (size * parts, vec![Vec4::ZERO; BINS.element_product() as usize]);
    for y in 0..fine.y {
        let (area, height) = (PI * (y as f32 + 0.5) / fine.y as f32).sin_cos();
        let row = (((0.5 - 0.5 * height) * BINS.y as f32) as u32).min(BINS.y - 1);
        for x in 0..fine.x {
            sums[(row * BINS.x + x * BINS.x / fine.x) as usize] +=
                area * radiance[(y / parts * size.x + x / parts) as usize].extend(1.0);
        }
    }
    sums.into_iter().map(|sum| sum.truncate() / sum.w).collect()
}
