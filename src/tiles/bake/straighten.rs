//! Warps a photo of a regular pattern so that its lines run level and upright, and fit the tile.

use super::pattern;
use super::seam::blend;
use crate::tiles::field::Field;
use crate::tiles::{Picture, Texel};
use glam::{IVec2, Mat2, UVec2, Vec2, Vec3, Vec4};
use rayon::prelude::*;

/// The steepest lean that is looked for: about 6°.
const MOST_SLOPE: f32 = 0.1;
/// A lean that moves a line by fewer texels than this across the photo is not worth resampling for.
const LEAST_DRIFT: f32 = 4.0;

/// The photo with its courses level and its joints upright, if it has such lines and they lean.
pub(super) fn straightened(photo: &Picture) -> Option<Picture> {
    let detail = pattern::study(photo);
    let (level, upright) = (lean(&detail), lean(&detail.transposed()));
    // Lines in only one direction mean that the camera was turned.
    let slopes = Vec2::new(level.or(upright.map(|slope| -slope))?, upright.or(level.map(|slope| -slope))?);
    let size = photo.size().as_vec2();
    let drift = (slopes * size).abs();
    let kept = size - Vec2::new(drift.y, drift.x);
    let worthwhile = drift.max_element() > LEAST_DRIFT && (kept / size).min_element() > 0.6;
    worthwhile
        .then(|| warp(photo, kept.as_uvec2(), Mat2::from_cols(Vec2::new(1.0, slopes.x), Vec2::new(slopes.y, 1.0))))
}

/// The photo made larger or smaller by `scale`.
pub(super) fn scaled(photo: &Picture, scale: Vec2) -> Picture {
    // Interpolation would pass over texels at a smaller scale than this, and alias.
    if scale.max_element() < 0.6 {
        return scaled(&halved(photo), 2.0 * scale);
    }
    warp(photo, (photo.size().as_vec2() * scale).as_uvec2(), Mat2::from_diagonal(scale.recip()))
}

fn halved(photo: &Picture) -> Picture {
    let pair = |at: UVec2| blend(&photo[at], &photo[at + UVec2::X], 0.5);
    Picture::from_fn(photo.size() / 2, photo.maps(), |at| blend(&pair(2 * at), &pair(2 * at + UVec2::Y), 0.5))
}

/// The slope at which sums along nearly level lines vary most, if one slope clearly stands out.
fn lean(detail: &Field<f32>) -> Option<f32> {
    let size = detail.size.as_vec2();
    let steps = (MOST_SLOPE * size.x.min(2048.0) / 2.0) as i32;
    let variation = |step: i32| {
        let slope = MOST_SLOPE * step as f32 / steps as f32;
        let line = |y: u32| {
            let points = (0..detail.size.x)
                .step_by(2)
                .map(|x| IVec2::new(x as i32, (y as f32 + slope * (x as f32 - size.x / 2.0)).round() as i32));
            points.filter(|at| (at.y as u32) < detail.size.y).map(|at| detail[at.as_uvec2()]).sum::<f32>().powi(2)
        };
        ((0..detail.size.y).map(line).sum::<f32>(), slope)
    };
    let mut found: Vec<_> = (-steps..=steps).into_par_iter().map(variation).collect();
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (best, slope) = *found.last()?;
    (best > 3.0 * found[found.len() / 2].0).then_some(slope)
}

/// Catmull-Rom resampling about the centre, which keeps nearly all of the sharpness.
fn warp(photo: &Picture, size: UVec2, to_photo: Mat2) -> Picture {
    let weights = |t: f32| {
        [t * ((2.0 - t) * t - 1.0), t * t * (3.0 * t - 5.0) + 2.0, t * ((4.0 - 3.0 * t) * t + 1.0), (t - 1.0) * t * t]
            .map(|w| w / 2.0)
    };
    let sample = |at: UVec2| {
        let place = to_photo * (at.as_vec2() + 0.5 - size.as_vec2() / 2.0) + photo.size().as_vec2() / 2.0 - 0.5;
        let (first, across, down) =
            (place.floor().as_ivec2() - 1, weights(place.fract_gl().x), weights(place.fract_gl().y));
        let (mut color, mut normal, mut rest) = (Vec4::ZERO, Vec3::ZERO, Vec2::ZERO);
        for (x, y) in (0..16).map(|tap| (tap % 4, tap / 4)) {
            let texel = photo
                [(first + IVec2::new(x as i32, y as i32)).clamp(IVec2::ZERO, photo.size().as_ivec2() - 1).as_uvec2()];
            color += across[x] * down[y] * Vec4::from(texel.color.map(f32::from));
            normal += across[x] * down[y] * texel.direction();
            rest += across[x] * down[y] * Vec2::new(texel.roughness.into(), texel.height.into());
        }
        let color = color.to_array().map(|value| value.round() as u8);
        let mut texel =
            Texel { color, roughness: rest.x.round() as u8, height: rest.y.round() as u16, ..Texel::default() };
        texel.set_direction(normal);
        texel
    };
    let mut warped = Picture::from_fn(size, photo.maps(), |_| Texel::default());
    warped
        .texels_mut()
        .par_iter_mut()
        .enumerate()
        .for_each(|(index, texel)| *texel = sample(UVec2::new(index as u32 % size.x, index as u32 / size.x)));
    warped
}
