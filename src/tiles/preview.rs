//! A small picture that shows what a set buys: one tile repeated, beside the mosaic.

use super::{Grid, Map, Mask, Region, Rule, TileSet};
use glam::UVec2;
use image::{RgbImage, imageops};
use rayon::prelude::*;

const CELLS: u32 = 6;
const LARGEST_TILE: u32 = 128;
const GAP: u32 = 16;

pub(super) fn of(set: &TileSet) -> RgbImage {
    let longest = set.tile_size().max_element();
    let size = (set.tile_size() * longest.min(LARGEST_TILE) / longest).max(UVec2::ONE);
    let shrink = |picture: &super::Picture| imageops::thumbnail(&picture.map(Map::Color).into_rgb8(), size.x, size.y);
    let tiles: Vec<_> = set.tiles().par_iter().map(|tile| shrink(&tile.picture)).collect();
    let repeating = shrink(&set.repeating_tile().unwrap_or(&set.tiles()[0]).picture);

    let mut preview = RgbImage::new(2 * CELLS * size.x + GAP, CELLS * size.y);
    let mask = Mask { patches: Some((3.0, 0.5)), ..Mask::default() };
    let corners = mask.corners(Region { corner: Default::default(), size: UVec2::splat(CELLS) }, 0);
    for cell in Grid::cells(UVec2::splat(CELLS)) {
        let laid = match set.rule() {
            Rule::Complete(shape) if set.transition().is_some() => shape.tile_between(
                cell.as_ivec2(),
                0,
                [0, 1, 2, 3].map(|at| corners[cell + UVec2::new(at & 1, at >> 1)]),
            ),
            Rule::Complete(shape) => shape.tile_at(cell.as_ivec2(), 0),
            Rule::Incomplete(neighbours) => neighbours.start[cell % neighbours.start.size],
        };
        let corner = (cell * size).as_i64vec2();
        imageops::replace(&mut preview, &repeating, corner.x, corner.y);
        imageops::replace(&mut preview, &tiles[laid as usize], corner.x + i64::from(CELLS * size.x + GAP), corner.y);
    }
    preview
}
