//! ICC profiles, applied by `moxcms`.

use image::{DynamicImage, Rgba};
use moxcms::{ColorProfile, DataColorSpace, Layout, TransformOptions};
use rayon::prelude::*;

/// On failure the picture is unchanged, and the text completes "its colour profile …".
pub(super) fn convert_to_srgb(picture: &mut DynamicImage, profile: &[u8]) -> Result<(), String> {
    if matches!(picture, DynamicImage::ImageRgb32F(_) | DynamicImage::ImageRgba32F(_)) {
        return Ok(());
    }
    let unusable = |error| format!("cannot be used: {error}");
    let profile = ColorProfile::new_from_slice(profile).map_err(unusable)?;
    let is_grey = match profile.color_space {
        DataColorSpace::Rgb => false,
        DataColorSpace::Gray => true,
        other => return Err(format!("is for {other:?}, not RGB or grey").replace("Cmyk", "CMYK")),
    };
    let layout = if is_grey { Layout::Gray } else { Layout::Rgb };
    let transform = profile
        .create_transform_16bit(layout, &ColorProfile::new_srgb(), Layout::Rgb, TransformOptions::default())
        .map_err(unusable)?;
    let convert = |pixels: &mut [[u16; 4]]| {
        let given: Vec<_> = pixels.iter().flat_map(|pixel| &pixel[..layout.channels()]).copied().collect();
        let mut srgb = vec![0; 3 * pixels.len()];
        transform.transform(&given, &mut srgb).map_err(unusable)?;
        pixels.iter_mut().zip(srgb.chunks(3)).for_each(|(pixel, color)| pixel[..3].copy_from_slice(color));
        Ok::<_, String>(())
    };

    // Most profiles are sRGB under another name, and must change nothing, not even by rounding.
    let step = |index: u16, axis: u32| (index / 6_u16.pow(if is_grey { 0 } else { axis }) % 6) * 13107;
    let probes: Vec<_> = (0..216).map(|index| [step(index, 0), step(index, 1), step(index, 2), 0]).collect();
    let mut converted = probes.clone();
    convert(&mut converted)?;
    if probes.as_flattened().iter().zip(converted.as_flattened()).all(|(old, new)| old.abs_diff(*new) < 3 * 257) {
        return Ok(());
    }

    let mut wide: image::ImageBuffer<Rgba<u16>, _> = picture.to_rgba16();
    bytemuck::cast_slice_mut(&mut wide).par_chunks_mut(1 << 14).try_for_each(convert)?;
    *picture = wide.into();
    Ok(())
}
