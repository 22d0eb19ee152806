//! How large tiles are, and how large they are while they are worked on.

use super::MOST_TEXELS;
use super::pattern::Pattern;
use crate::files::MOST_SIDE;
use glam::{UVec2, Vec2};

/// Patches are matched, and cuts found, on tiles of at most this size.
const WORKING_TILE: f32 = 384.0;

/// The size of tile, in the photo's texels, that suits its features and spans whole repeats of its pattern.
pub(super) fn natural_tile(pattern: &Pattern, photo: UVec2, asked: Option<u32>) -> Vec2 {
    let side = photo.min_element();
    let wanted = asked.unwrap_or_else(|| {
        if pattern.is_regular() {
            return (side * 2 / 5).min(1536);
        }
        // Small tiles leave more of the photo to choose from, but a cut needs room to go round a feature.
        let (roomy, cramped) = ((20.0 * pattern.grain) as u32, (4.0 * pattern.grain) as u32);
        let usual = roomy.next_power_of_two().clamp(512, 1024).min(1 << (side / 3).ilog2());
        usual.max(cramped.next_power_of_two().min(1 << (side * 3 / 5).min(1024).ilog2()))
    }) as f32;
    let [across, down] = [0, 1].map(|axis| pattern.repeat_near(axis, wanted));
    // An axis with no repeat of its own keeps the tile square.
    let size = Vec2::new(across.or(down).unwrap_or(wanted), down.or(across).unwrap_or(wanted));
    // A fine weave may be found only at short shifts, so its repeat is multiplied up.
    let size = size * (0.6 * wanted / size).ceil();
    size.min(photo.as_vec2() * 0.75)
}

pub(super) fn working_scale(tile: UVec2) -> f32 {
    (tile.max_element() as f32 / WORKING_TILE).ceil().recip()
}

/// Fails unless so many tiles are within the limits of a set and of its atlas.
pub(super) fn check_fit(count: usize, UVec2 { x: width, y: height }: UVec2) -> Result<(), String> {
    let across = (count as u32 - 1).isqrt() + 1;
    if width.max(height) <= MOST_SIDE / across && count as u64 * u64::from(width * height) <= MOST_TEXELS {
        return Ok(());
    }
    Err(format!(
        "{count} tiles of {width}x{height} are past the limit of {MOST_TEXELS} texels: ask for fewer colours or \
         smaller tiles"
    ))
}
