//! How large tiles are, and how large they are while they are worked on.

use super::pattern::Pattern;
use super::{Design, MAX_TEXELS, Options};
use crate::files::MAX_SIDE;
use glam::{UVec2, Vec2};

/// Patches are matched, and cuts found, on tiles of at most this size.
const WORKING_TILE: f32 = 384.0;

/// The most texels that a set holds by default.
pub(super) fn budget(photo: UVec2) -> f32 {
    const PHOTOS: f32 = 8.0;
    (PHOTOS * photo.as_vec2().element_product()).min(MAX_TEXELS as f32)
}

/// The nearest size that block compression can take.
pub(super) fn in_whole_blocks(size: Vec2) -> UVec2 {
    4 * (size / 4.0).round().max(Vec2::ONE).as_uvec2()
}

/// For a set of patches: its design, its tiles' size, and how much the photo must be scaled for that.
pub(super) fn fit(pattern: &Pattern, photo: UVec2, options: &Options) -> (Design, UVec2, Vec2) {
    let largest = largest_side(options.smallest_design()) as f32;
    let natural = natural_tile(pattern, photo, options.tile, largest);
    // Where even one repeat of the pattern is past the limits, the photo is made smaller.
    let fitted = natural * (largest / natural.max_element()).min(1.0);
    let tile = options.tile.map_or(in_whole_blocks(fitted), UVec2::splat);
    let is_affordable = |design: &Design| {
        options.tile.is_some() || (design.tile_counts().0 * tile.element_product()) as f32 <= budget(photo)
    };
    let usual = Some(Design::Corners(3)).filter(|design| check_fit(*design, tile).is_ok() && is_affordable(design));
    let is_scaled = pattern.is_regular() && natural.distance(tile.as_vec2()) > 0.01;
    (
        options.design.or(usual).unwrap_or(options.smallest_design()),
        tile,
        if is_scaled { tile.as_vec2() / natural } else { Vec2::ONE },
    )
}

/// The size of tile, in the photo's texels, that suits its features and spans whole repeats of its pattern.
/// It is above `largest` only if a single repeat is.
fn natural_tile(pattern: &Pattern, photo: UVec2, asked: Option<u32>, largest: f32) -> Vec2 {
    let side = photo.min_element();
    let wanted = asked.unwrap_or_else(|| {
        if pattern.is_regular() {
            return (side * 3 / 10).min(1536);
        }
        // Small tiles leave more of the photo to choose from, but a cut needs room to go round a feature.
        let (roomy, cramped) = ((20.0 * pattern.grain) as u32, (4.0 * pattern.grain) as u32);
        let usual = roomy.next_power_of_two().clamp(512, 1024).min(1 << (side / 3).ilog2());
        let usual = usual.min((budget(photo) / Design::Corners(3).tile_counts().0 as f32).sqrt() as u32 / 4 * 4);
        usual.max(cramped.next_power_of_two().min(1 << (side * 3 / 5).min(1024).ilog2()))
    }) as f32;
    let wanted = wanted.min(largest);
    let [across, down] = [0, 1].map(|axis| pattern.repeat_near(axis, wanted, largest));
    // An axis with no repeat of its own keeps the tile square.
    let size = Vec2::new(across.or(down).unwrap_or(wanted), down.or(across).unwrap_or(wanted));
    // A fine weave may be found only at short shifts, so its repeat is multiplied up.
    let size = size * (0.6 * wanted / size).ceil().min((largest / size).floor()).max(Vec2::ONE);
    size.min(photo.as_vec2() * 0.75)
}

pub(super) fn working_scale(tile: UVec2) -> f32 {
    (tile.max_element() as f32 / WORKING_TILE).ceil().recip()
}

/// The side of the largest tiles with which a design is within the limits of a set and of its atlas.
fn largest_side(design: Design) -> u32 {
    let (count, along_atlas) = design.tile_counts();
    ((MAX_TEXELS / u64::from(count)).isqrt() as u32).min(MAX_SIDE / along_atlas) / 4 * 4
}

pub(super) fn check_fit(design: Design, UVec2 { x: width, y: height }: UVec2) -> Result<(), String> {
    let (count, along_atlas) = design.tile_counts();
    if width.max(height) <= MAX_SIDE / along_atlas
        && u64::from(count) * u64::from(width) * u64::from(height) <= MAX_TEXELS
    {
        return Ok(());
    }
    Err(format!(
        "{count} tiles of {width}x{height} are past the limit of {MAX_TEXELS} texels, or of {MAX_SIDE} along the \
         atlas: ask for fewer colours or smaller tiles"
    ))
}

impl Options {
    /// Says why no photo could be baked with these, so that a large one need not be read first.
    pub fn check(&self) -> Result<(), String> {
        self.smallest_design().labels(self.seed)?;
        if let Some(flatten) = self.flatten.filter(|flatten| !(0.0..=1.0).contains(flatten)) {
            return Err(format!("flatten must be from 0 to 1, not {flatten}"));
        }
        self.tile.map_or(Ok(()), |tile| check_fit(self.smallest_design(), UVec2::splat(tile)))
    }
}

#[cfg(test)]
mod tests {
    use super::super::pattern::Repeat;
    use super::*;

    #[test]
    fn the_default_tile_of_a_huge_photo_is_within_the_limits_of_any_design() {
        // The longer repeats match best, as where every brick differs.
        let repeats = |first: f32| {
            Vec::from_iter((1..4).map(|n| Repeat { shift: first * n as f32, correlation: 0.03 * 3_f32.powi(n) }))
        };
        for design in [Design::Corners(2), Design::Corners(4), Design::Edges(8, 1), Design::MinimalEdges(8, 8)] {
            for repeats in [Vec::new(), repeats(250.0), repeats(2048.0)] {
                let (largest, shortest) = (largest_side(design), repeats.first().map_or(0.0, |repeat| repeat.shift));
                let pattern = Pattern { brightness: 99.0, contrast: 9.0, grain: 300.0, repeats: [repeats, Vec::new()] };
                let tile = natural_tile(&pattern, UVec2::new(15000, 10000), None, largest as f32);
                assert!(tile.max_element() <= shortest.max(largest as f32), "{design:?}: {tile}");
                assert!(check_fit(design, UVec2::splat(largest)).is_ok());
            }
        }
    }
}
