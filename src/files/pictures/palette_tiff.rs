//! TIFF with a palette. The `tiff` crate refuses it but reads grey, so it is told that the indices are greys.

use super::{Decoded, check_size, damaged};
use crate::files::Result;
use image::metadata::Orientation;
use image::{DynamicImage, RgbImage};
use std::io::Cursor;
use std::path::Path;
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::{PhotometricInterpretation, Tag};

const PALETTE: u16 = PhotometricInterpretation::RGBPalette.to_u16();
const GREY: u16 = PhotometricInterpretation::BlackIsZero.to_u16();

pub(super) fn has_palette(bytes: &[u8]) -> bool {
    Decoder::new(Cursor::new(bytes))
        .and_then(|mut decoder| decoder.get_tag_unsigned::<u16>(Tag::PhotometricInterpretation))
        .is_ok_and(|interpretation| interpretation == PALETTE)
}

pub(super) fn decode(bytes: &[u8], path: &Path) -> Result<Decoded> {
    let failed = |error: tiff::TiffError| damaged(path, error);
    let grey = relabelled(bytes).ok_or_else(|| damaged(path, "its list of tags is malformed"))?;
    let mut decoder = Decoder::new(Cursor::new(grey)).map_err(failed)?.with_limits(Limits::unlimited());
    let (width, height) = decoder.dimensions().map_err(failed)?;
    check_size((width, height).into(), path)?;
    // All the reds, then the greens, then the blues.
    let palette = decoder.get_tag_u16_vec(Tag::ColorMap).map_err(failed)?;
    let (count, bits) = (palette.len() / 3, (palette.len() / 3).trailing_zeros() as usize);
    let samples = decoder.get_tag_unsigned::<usize>(Tag::SamplesPerPixel).unwrap_or(1);
    let row_bytes = (width as usize * samples * bits).div_ceil(8);
    let rows = match decoder.read_image().map_err(failed)? {
        DecodingResult::U8(rows) if [1, 2, 4, 8].contains(&bits) && rows.len() == row_bytes * height as usize => rows,
        _ => return Err(super::unsupported(path, "TIFF with this kind of palette")),
    };
    let pixel = |x: u32, y: u32| {
        let bit = x as usize * samples * bits;
        let index = usize::from(rows[y as usize * row_bytes + bit / 8] << (bit % 8)) >> (8 - bits);
        [0, 1, 2].map(|channel| (palette[channel * count + index] >> 8) as u8).into()
    };
    let mut picture = DynamicImage::from(RgbImage::from_fn(width, height, pixel));
    if let Some(orientation) = decoder.get_tag_unsigned(Tag::Orientation).ok().and_then(Orientation::from_exif) {
        picture.apply_orientation(orientation);
    }
    Ok(Decoded { picture, profile: decoder.get_tag_u8_vec(Tag::IccProfile).ok() })
}

/// A copy of the file whose first picture is tagged as grey.
fn relabelled(bytes: &[u8]) -> Option<Vec<u8>> {
    const BIG_TIFF: u16 = 43;
    let short = |value: u16| if bytes.starts_with(b"II") { value.to_le_bytes() } else { value.to_be_bytes() };
    // The bytes before a directory's first entry, in each entry, and before an entry's value.
    let (head, entry, value) = if bytes.get(2..4)? == short(BIG_TIFF) { (8, 20, 12) } else { (2, 12, 8) };
    let first = Decoder::new(Cursor::new(bytes)).ok()?.ifd_pointer()?.0 as usize + head;
    let tag = short(Tag::PhotometricInterpretation.to_u16());
    let number = bytes.get(first..)?.chunks_exact(entry).position(|entry| entry.starts_with(&tag))?;
    let mut copy = bytes.to_vec();
    copy[first + number * entry + value..][..2].copy_from_slice(&short(GREY));
    Some(copy)
}
