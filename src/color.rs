//! The sRGB transfer function.

use image::{DynamicImage, RgbaImage};
use std::sync::LazyLock;

static DECODED: LazyLock<[f32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|byte| match byte as f32 / 255.0 {
        encoded if encoded <= 0.04045 => encoded / 12.92,
        encoded => ((encoded + 0.055) / 1.055).powf(2.4),
    })
});

/// The linear light that an sRGB byte stands for.
pub fn to_linear(byte: u8) -> f32 {
    DECODED[usize::from(byte)]
}

/// The sRGB byte nearest to some linear light.
pub fn to_byte(light: f32) -> u8 {
    let encoded = if light <= 0.003_130_8 { 12.92 * light } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 };
    (encoded * 255.0).round() as u8
}

/// A colour picture as sRGB bytes. Pictures of floats hold linear light, and are encoded.
pub fn to_srgb8(picture: DynamicImage) -> RgbaImage {
    if !matches!(picture, DynamicImage::ImageRgb32F(_) | DynamicImage::ImageRgba32F(_)) {
        return picture.into_rgba8();
    }
    let light = picture.into_rgba32f();
    RgbaImage::from_fn(light.width(), light.height(), |x, y| {
        let [red, green, blue, alpha] = light.get_pixel(x, y).0;
        let [red, green, blue] = [red, green, blue].map(to_byte);
        [red, green, blue, (alpha * 255.0).round() as u8].into()
    })
}
