//! The pictures that a browser downloads: one sheet of tiles for colour, and a grey one for each other channel.

use crate::files::{AtPath, Destination, Result, mark};
use crate::tiles::{Grid, LARGEST_PIXEL_ART, Map, TileSet};
use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, GrayImage};
use rayon::prelude::*;
use std::path::{Path, PathBuf};

/// Photos are sent as JPEG. What was drawn by hand keeps every texel.
pub(super) fn extension(set: &TileSet) -> &'static str {
    if set.sources.is_empty() || set.tile_size().max_element() <= LARGEST_PIXEL_ART { "png" } else { "jpg" }
}

/// Each one's map, the channel of that which it holds if it is one of several, and its file.
fn sheets(set: &TileSet, folder: &Path) -> Vec<(Map, Option<usize>, PathBuf)> {
    let of_map = |map: &Map| match map {
        // The third follows from these.
        Map::Normal => vec![(*map, Some(0), "normal_x"), (*map, Some(1), "normal_y")],
        _ => vec![(*map, None, map.name())],
    };
    let placed = |(map, channel, name)| (map, channel, folder.join(name).with_extension(extension(set)));
    set.maps().iter().flat_map(of_map).map(placed).collect()
}

pub(super) fn paths(set: &TileSet, folder: &Path) -> Vec<PathBuf> {
    sheets(set, folder).into_iter().map(|(_, _, path)| path).collect()
}

/// JPEGs get the best quality at which they are together at most twice the size of the set's photos.
pub(super) fn write(set: &TileSet, layout: &Grid, folder: &Path) -> Result<()> {
    const QUALITIES: [u8; 5] = [92, 85, 78, 70, 60];
    let picture = |&(map, channel, _): &(Map, Option<usize>, PathBuf)| match (map, channel, set.atlas(layout, map)) {
        // Surfaces are opaque, whatever a set's alpha holds.
        (Map::Color, _, whole) => DynamicImage::from(whole.into_rgb8()),
        (_, None, whole) => whole.into_luma8().into(),
        (_, Some(channel), whole) => {
            let whole = whole.into_rgb8();
            GrayImage::from_fn(whole.width(), whole.height(), |x, y| [whole[(x, y)][channel]].into()).into()
        }
    };
    let pictures: Vec<_> = sheets(set, folder).par_iter().map(picture).collect();
    let destinations = paths(set, folder).into_iter().map(Destination::derived);
    if extension(set) == "png" {
        return destinations.zip(&pictures).try_for_each(|(destination, picture)| destination.write_picture(picture));
    }
    let (budget, mut files) = (2 * set.sources.iter().map(|source| source.bytes).sum::<u64>(), Vec::new());
    for quality in QUALITIES {
        files =
            pictures.par_iter().map(|picture| jpeg(picture, quality)).collect::<image::ImageResult<_>>().at(folder)?;
        if files.iter().map(|file| file.len() as u64).sum::<u64>() <= budget {
            break;
        }
    }
    destinations.zip(files).try_for_each(|(destination, file)| destination.write(&file))
}

fn jpeg(picture: &DynamicImage, quality: u8) -> image::ImageResult<Vec<u8>> {
    let mut file = Vec::new();
    picture.write_with_encoder(JpegEncoder::new_with_quality(&mut file, quality))?;
    Ok(mark::seal_jpeg(file))
}
