//! The usual alternative to Wang tiles, for comparison.

use super::seam;
use super::sizing::working_scale;
use crate::tiles::{Labels, Tile, TileSet};
use glam::UVec2;
use rayon::prelude::*;

/// Tiles that all have the border of one that repeats, round the insides of others.
pub fn variants(set: &TileSet) -> Result<TileSet, String> {
    const MAX_VARIANTS: usize = 16;
    let (border, size) = (&set.repeating_tile()?.picture, set.tile_size());
    if size.min_element() < 16 {
        return Err("has tiles too small to make variants of: that takes 16 pixels each way".into());
    }
    let working = seam::working_size(size, working_scale(size)).max(UVec2::splat(16));
    let insides = set.tiles().par_iter().step_by(set.tiles().len().div_ceil(MAX_VARIANTS));
    TileSet::new(
        insides
            .map(|tile| Tile::new(Labels::default(), seam::join(seam::Opening::Inside, border, &tile.picture, working)))
            .collect(),
    )
}
