//! The sRGB transfer function.

use image::{DynamicImage, RgbaImage};
use std::sync::LazyLock;

/// So many even steps of light are each less than a byte's.
const STEPS: usize = 4096;

static DECODED: LazyLock<[f32; 256]> = LazyLock::new(|| std::array::from_fn(|byte| decoded(byte as f32)));
/// The light at which each byte gives way to the next. The last has none.
static BORDERS: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| if byte < 255 { decoded(byte as f32 + 0.5) } else { f32::NAN }));
/// The byte at the start of each step.
static STARTS: LazyLock<[u8; STEPS + 1]> = LazyLock::new(|| {
    std::array::from_fn(|step| BORDERS.partition_point(|border| *border <= step as f32 / STEPS as f32) as u8)
});

fn decoded(level: f32) -> f32 {
    match level / 255.0 {
        encoded if encoded <= 0.04045 => encoded / 12.92,
        encoded => ((encoded + 0.055) / 1.055).powf(2.4),
    }
}

/// The linear light that an sRGB byte stands for.
pub fn to_linear(byte: u8) -> f32 {
    DECODED[usize::from(byte)]
}

/// The sRGB byte nearest to some linear light.
pub fn to_byte(light: f32) -> u8 {
    let start = STARTS[((light * STEPS as f32) as usize).min(STEPS)];
    start + u8::from(light >= BORDERS[usize::from(start)])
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

/// What the bytes of a texture mean, which decides how they are averaged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// Colour: decoded to linear light before any filtering.
    Srgb,
    /// Data, such as normals and roughness: filtered as it is.
    Linear,
}
