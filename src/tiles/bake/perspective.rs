//! Makes a photo that was taken by hand look straight at its surface.

use super::{pattern, resample};
use crate::tiles::Picture;
use crate::tiles::field::Field;
use glam::{Mat3, UVec2, Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;

/// A phone's focal length, over the longer side of its picture. It decides only how much foreshortening is undone.
const FOCAL_LENGTH: f32 = 0.85;
/// A lean that moves a line by fewer texels than this across the photo is not worth resampling for.
const LEAST_DRIFT: f32 = 4.0;

/// The photo with its courses level and its joints upright, if it has such lines and they lean or converge.
pub(super) fn rectified(photo: &Picture) -> Option<Picture> {
    let (detail, size) = (pattern::study(photo), photo.size().as_vec2());
    let (level, upright) = rayon::join(|| pencil(&detail), || pencil(&detail.transposed()));
    // Lines in only one direction mean that the camera was turned.
    let square_to = |other: Vec2| Vec2::new(-other.x, 0.0);
    let (level, upright) = (level.or(upright.map(square_to))?, upright.or(level.map(square_to))?);
    let drift = |lines: Vec2, length: f32| (lines.x.abs() + lines.y.abs()) * length;
    if drift(level, size.x).max(drift(upright, size.y)) < LEAST_DRIFT {
        return None;
    }
    let vanishing =
        [Vec3::new(1.0, level.x, -2.0 * level.y / size.y), Vec3::new(upright.x, 1.0, -2.0 * upright.y / size.x)];
    let [right, down] = vanishing.map(|point| point / true_length(point, size));
    let warped = resample::warped_to_fit(photo, Mat3::from_cols(right, down, Vec3::Z));
    (warped.size().as_vec2() / size).cmpgt(Vec2::splat(0.45)).all().then_some(warped)
}

/// The rectangle whose corners are at these places in the photo, in any order.
pub(super) fn within_quad(photo: &Picture, mut corners: [Vec2; 4]) -> Result<Picture, String> {
    let (size, middle) = (photo.size().as_vec2(), corners.iter().sum::<Vec2>() / 4.0);
    if !corners.iter().all(|corner| corner.cmpge(Vec2::ZERO).all() && corner.cmple(size).all()) {
        return Err(format!("is {}x{} pixels, so a corner of the quad lies outside it", size.x, size.y));
    }
    // Clockwise from the top left.
    corners.sort_by(|a, b| (*a - middle).to_angle().total_cmp(&(*b - middle).to_angle()));
    let turn = |at: usize| (corners[(at + 1) % 4] - corners[at]).perp_dot(corners[(at + 3) % 4] - corners[at]);
    if (0..4).any(|at| turn(at) < 1.0) {
        return Err("has no rectangle with those four corners: they must enclose a convex shape".into());
    }
    // As homogeneous points, opposite corners have the same sum once each has its weight.
    let [a, b, c, d] = corners.map(|corner| (corner - size / 2.0).extend(1.0));
    let weights = Mat3::from_cols(b, d, -a).inverse() * c;
    let (a, b, d) = (a * weights.z, b * weights.x, d * weights.y);
    let center = (b + d) / 2.0;
    let sides = [b - a, d - a].map(|side| side / center.z);
    let lengths = Vec2::from(sides.map(|side| true_length(side, size)));
    let (size, to_photo) = (lengths * (2.0 * size.max_element() / lengths.max_element()).min(1.0), center / center.z);
    Ok(resample::warped(
        photo,
        size.as_uvec2().max(UVec2::ONE),
        Mat3::from_cols(sides[0] / size.x, sides[1] / size.y, to_photo),
    ))
}

/// That of a step on the surface, in the pixels that it would span if it faced the camera.
fn true_length(step: Vec3, photo: Vec2) -> f32 {
    step.xy().extend(step.z * FOCAL_LENGTH * photo.max_element()).length()
}

/// A family of nearly level lines, if one clearly stands out: their slope in the middle, and how much more it is at
/// the bottom. It is the one whose sums along the lines vary most.
fn pencil(detail: &Field<f32>) -> Option<Vec2> {
    const COARSE_SIDE: f32 = 160.0;
    /// The search goes this many steps each way: to a lean of 20°, and to lines that fan out by 25°.
    const STEPS: [i32; 2] = [24, 14];
    const STEP: f32 = 0.015;
    const STANDS_OUT: f32 = 3.5;
    /// Lines are taken for parallel unless a fan fits them this much better.
    const FAN_GAIN: f32 = 1.1;
    const SHORT_PARTS: usize = 12;
    let shrunk = |side: f32| {
        let size = detail.size.as_vec2() * (side / detail.size.max_element() as f32).min(1.0);
        Field::shrunk(detail.size, size.as_uvec2().max(UVec2::ONE), |at| detail[at])
    };
    let coarse = shrunk(COARSE_SIDE).sharp_part(3);
    let [slopes, fans] = STEPS.map(|steps| (-steps..=steps).map(|step| step as f32 * STEP));
    let trials = Vec::from_iter(slopes.flat_map(|slope| fans.clone().map(move |fan| Vec2::new(slope, fan))));
    let mut found: Vec<_> = trials.into_par_iter().map(|lines| (line_energy(&coarse, lines, 1), lines)).collect();
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (energy, start) = *found.last()?;
    if energy <= STANDS_OUT * found[found.len() / 2].0 {
        return None;
    }

    let levels =
        [shrunk(2.5 * COARSE_SIDE), shrunk(6.0 * COARSE_SIDE)].map(|level| level.sharp_part(level.size.x / 50));
    let refined = |start: Vec2, freedom: Vec2| {
        (1..6).fold((0.0, start), |(_, lines), halvings| {
            let (level, step) = (&levels[usize::from(halvings > 2)], freedom * STEP / (1 << halvings) as f32);
            let near = [Vec2::X, Vec2::NEG_X, Vec2::Y, Vec2::NEG_Y, Vec2::ZERO].map(|way| lines + way * step);
            near.map(|lines| (line_energy(level, lines, 1), lines))
                .into_iter()
                .max_by(|a, b| a.0.total_cmp(&b.0))
                .unwrap_or_default()
        })
    };
    let (fanned, parallel) = (refined(start, Vec2::ONE), refined(start.with_y(0.0), Vec2::X));
    let lines = if fanned.0 > FAN_GAIN * parallel.0 { fanned.1 } else { parallel.1 };
    // Short joints may line up on a slant by chance, while each one is upright.
    let [leaning, level] = [lines, Vec2::ZERO].map(|lines| line_energy(&levels[1], lines, SHORT_PARTS));
    Some(if leaning > level { lines } else { Vec2::ZERO })
}

/// The squares of the sums along each of so many parts of each line.
fn line_energy(detail: &Field<f32>, lines: Vec2, parts: usize) -> f32 {
    let (half, width) = (detail.size.as_vec2() / 2.0, detail.size.x as usize);
    let line = |y: u32| {
        let slope = lines.x + lines.y * (y as f32 / half.y - 1.0);
        let value = |x: usize| {
            let place = y as f32 + slope * (x as f32 - half.x);
            // The nearest texel, since interpolation would blur every line but a level one.
            detail.values.get((place + 0.5) as usize * width + x).filter(|_| place >= 0.0)
        };
        let part =
            |part: usize| (part * width / parts..(part + 1) * width / parts).step_by(2).filter_map(value).sum::<f32>();
        (0..parts).map(|index| part(index).powi(2)).sum::<f32>()
    };
    (0..detail.size.y).map(line).sum()
}
