//! Picture files.

use super::{AtPath, Error, Result, read_bytes, write_whole};
use glam::UVec2;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbaImage};
use std::io::Cursor;
use std::path::Path;

/// The longest side of any picture that is read or written.
pub const MOST_SIDE: u32 = 16384;
/// The most pixels in any picture that is read or written.
pub const MOST_PIXELS: u64 = 16384 * 16384;
const MOST_BYTES: u64 = 1 << 30;

/// Reads a picture of any common format, turned upright as its metadata says.
pub fn read_picture(path: &Path) -> Result<DynamicImage> {
    if let Some(size) = picture_size(path) {
        check_size(size, path)?;
    }
    decode_picture(&read_bytes(path, MOST_BYTES)?, path)
}

/// The size in a picture's header, which is known long before a large file has been read.
pub(crate) fn picture_size(path: &Path) -> Option<UVec2> {
    let size = imagesize::size(Some(path).filter(|path| path.is_file())?).ok()?;
    Some(UVec2::new(size.width.try_into().ok()?, size.height.try_into().ok()?))
}

fn check_size(UVec2 { x: width, y: height }: UVec2, path: &Path) -> Result<()> {
    if width.min(height) == 0 || width.max(height) > MOST_SIDE {
        return Err(Error::new(path, format!("is {width}x{height}, but the limit is 1 to {MOST_SIDE} pixels a side")));
    }
    Ok(())
}

/// As [`read_picture`], for a file that is already in memory.
pub fn decode_picture(bytes: &[u8], path: &Path) -> Result<DynamicImage> {
    let broken = |error| Error::new(path, format!("is damaged, cut short or not a picture: {error}"));
    let mut reader = ImageReader::new(Cursor::new(bytes));
    // The contents outrank the name, but TGA has no signature.
    if let Ok(format) = image::guess_format(bytes).or_else(|_| ImageFormat::from_path(path)) {
        reader.set_format(format);
    }
    if reader.format() == Some(ImageFormat::Jpeg) && !is_whole_jpeg(bytes) {
        return Err(Error::new(path, "is cut short: the JPEG data does not reach its end marker"));
    }
    reader.no_limits();
    let mut decoder = reader.into_decoder().map_err(broken)?;
    check_size(decoder.dimensions().into(), path)?;
    let orientation = decoder.orientation().map_err(broken)?;
    let mut picture = DynamicImage::from_decoder(decoder).map_err(broken)?;
    picture.apply_orientation(orientation);
    Ok(picture)
}

/// The JPEG decoder paints whatever is missing grey and says nothing, so look for the end of the scan.
fn is_whole_jpeg(bytes: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xda;
    // Segments are skipped by length, since a thumbnail inside one has an end marker of its own.
    let mut rest = bytes.get(2..).unwrap_or_default();
    while let [0xff, kind @ 0xc0..=0xfe, high, low, ..] = *rest
        && kind != START_OF_SCAN
    {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    rest.windows(2).any(|marker| marker == [0xff, 0xd9])
}

/// A colour picture as sRGB bytes. Pictures of floats hold linear light, and are encoded.
pub fn to_srgb8(picture: DynamicImage) -> RgbaImage {
    if !matches!(picture, DynamicImage::ImageRgb32F(_) | DynamicImage::ImageRgba32F(_)) {
        return picture.into_rgba8();
    }
    let light = picture.into_rgba32f();
    RgbaImage::from_fn(light.width(), light.height(), |x, y| {
        let [red, green, blue, alpha] = light.get_pixel(x, y).0;
        let [red, green, blue] = [red, green, blue].map(crate::color::to_byte);
        [red, green, blue, (alpha * 255.0).round() as u8].into()
    })
}

/// Writes a picture, whole or not at all, in the format that the path's extension names.
pub fn write_picture(path: &Path, picture: &DynamicImage) -> Result<()> {
    let format = ImageFormat::from_path(path).at(path)?;
    write_whole(path, |file| picture.write_to(file, format))
}
