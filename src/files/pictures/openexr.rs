//! OpenEXR, through the `exr` crate itself: `image` reads it only if it has red, green and blue.

use super::{check_size, damaged, unsupported};
use crate::files::{Result, mark};
use exr::prelude::{
    AnyChannel, FlatSamples, Image, MetaData, ReadChannels, ReadLayers, SpecificChannels, Vec2, WritableImage, read,
};
use glam::UVec2;
use image::{DynamicImage, Rgb32FImage, Rgba32FImage};
use std::io::Cursor;
use std::path::Path;

pub(super) fn decode(bytes: &[u8], path: &Path) -> Result<DynamicImage> {
    let failed = |error| match error {
        exr::error::Error::NotSupported(cause) => unsupported(path, format!("EXR with {cause}")),
        cause => damaged(path, cause),
    };
    let in_pixels = |size: Vec2<usize>| UVec2::new(size.x() as u32, size.y() as u32);
    for header in MetaData::read_from_buffered(bytes, false).map_err(failed)?.headers {
        check_size(in_pixels(header.layer_size), path)?;
    }
    let reader = read().no_deep_data().largest_resolution_level().all_channels().first_valid_layer().all_attributes();
    let layer = reader.from_buffered(Cursor::new(bytes)).map_err(failed)?.layer_data;
    let (size, channels) = (in_pixels(layer.size), layer.channel_data.list.as_slice());

    let alpha = named(channels, "A");
    let colors = match ["R", "G", "B"].map(|name| named(channels, name)) {
        [Some(red), Some(green), Some(blue)] => [red, green, blue],
        // A grey map's one channel goes by many names: Y, R, V, Z.
        _ if channels.len() == 1 => [&channels[0].sample_data; 3],
        _ => match ["Y", "V"].into_iter().find_map(|name| named(channels, name)) {
            Some(grey) => [grey; 3],
            None => return Err(unsupported(path, "EXR with neither colour nor grey channels")),
        },
    }
    .map(Some);
    let alpha = alpha.filter(|_| channels.len() > 1);
    let pixel = |x: u32, y: u32| {
        let value = |samples: &FlatSamples| samples.value_by_flat_index((y * size.x + x) as usize).to_f32();
        [colors[0], colors[1], colors[2], alpha].map(|samples| samples.map_or(1.0, value)).into()
    };
    Ok(Rgba32FImage::from_fn(size.x, size.y, pixel).into())
}

/// Of a channel called `name` or, as in Blender's layered files, `LAYER.name`.
fn named<'a>(channels: &'a [AnyChannel<FlatSamples>], name: &str) -> Option<&'a FlatSamples> {
    let matching = channels.iter().filter(|channel| channel.name.to_string().rsplit('.').next() == Some(name));
    matching.min_by_key(|channel| channel.name.bytes().len() > 1).map(|channel| &channel.sample_data)
}

pub(super) fn encode(picture: &Rgb32FImage) -> exr::error::Result<Vec<u8>> {
    let pixel = |at: Vec2<usize>| <(f32, f32, f32)>::from(picture[(at.x() as u32, at.y() as u32)].0);
    let size = (picture.width() as usize, picture.height() as usize);
    let (mut image, mut file) = (Image::from_channels(size, SpecificChannels::rgb(pixel)), Vec::new());
    image.layer_data.attributes.software_name = Some(mark::BLANK.into());
    image.write().to_buffered(Cursor::new(&mut file))?;
    Ok(mark::seal(file))
}
