//! The sixteen Wang tiles of cloud, which all layers share. Each corner has one of two colours.
//!
//! A tile is made from scattered points. Those near a corner follow from its colour alone, and those near a side from
//! its two corners', so tiles that may be neighbours have the same clouds along their border.

use crate::constants::{FOG_LAYER_HEIGHT, FOG_LAYER_SHAPE_CELLS, FOG_LAYER_SHAPE_LEVELS, FOG_LAYER_TILE};
use crate::random::Random;
use crate::tiles::{Complete, Grid};
use glam::{IVec2, IVec3, UVec2, UVec3, Vec2, Vec3, Vec3Swizzles};
use half::f16;
use rayon::prelude::*;
use std::sync::LazyLock;

pub(crate) const SHAPE: Complete = Complete { corners: true, horizontal: 2, vertical: 2, variants: 1 };
/// A tile's texels along x, z and y. They are at the corners of its cells.
const TEXELS: UVec3 = UVec3::new(FOG_LAYER_SHAPE_CELLS + 1, FOG_LAYER_SHAPE_CELLS + 1, FOG_LAYER_SHAPE_LEVELS + 1);
/// The tiles lie four by four.
pub(crate) const ATLAS_SIZE: UVec3 = UVec3::new(4 * TEXELS.x, 4 * TEXELS.y, TEXELS.z);
const TEXEL: f32 = FOG_LAYER_TILE / FOG_LAYER_SHAPE_CELLS as f32;

pub(crate) struct CloudTiles {
    /// The cloud field and the large billows, as fog/layers.glsl reads them.
    pub atlas: Vec<[f16; 2]>,
    /// For a sample of the columns, the greatest threshold at which each has cloud. Highest first.
    outlines: Vec<f32>,
}

pub(crate) static TILES: LazyLock<CloudTiles> = LazyLock::new(CloudTiles::new);

impl CloudTiles {
    fn new() -> Self {
        /// Clouds are widest about this many levels up. Their curled bases and thin rims move the outline this far.
        const WIDEST: (usize, f32) = (1, -0.032);
        let tiles: Vec<_> = (0..16).into_par_iter().map(|tile| (field_of(tile), billows_of(tile))).collect();
        let mut atlas = vec![[f16::ZERO; 2]; ATLAS_SIZE.element_product() as usize];
        atlas.par_chunks_mut(TEXELS.x as usize).enumerate().for_each(|(number, row)| {
            let (side, rows) = (TEXELS.x as usize, number / 4);
            let ((field, billows), z) = (&tiles[rows / side % 4 * 4 + number % 4], rows % side);
            let values = field[z * side..].iter().zip(&billows[(rows / (4 * side) * side + z) * side..]);
            row.iter_mut().zip(values).for_each(|(texel, values)| *texel = [*values.0, *values.1].map(f16::from_f32));
        });
        let level = atlas.chunks((ATLAS_SIZE.x * ATLAS_SIZE.y) as usize).nth(WIDEST.0).unwrap_or_default();
        let outline = |[field, billows]: &[f16; 2]| field.to_f32() + 1.1 * billows.to_f32() + WIDEST.1;
        let mut outlines = Vec::from_iter(level.iter().step_by(7).map(outline));
        outlines.sort_by(|a, b| b.total_cmp(a));
        Self { atlas, outlines }
    }

    /// The value of the cloud field that is exceeded over this share of the ground.
    pub fn threshold(&self, coverage: f32) -> f32 {
        /// At the two ends it moves this much farther, so that the last clouds go and the last holes fill.
        const BEYOND: f32 = 0.25;
        let past = (1.0 - 50.0 * coverage).max(0.0).powi(2) - (10.0 * coverage - 9.0).max(0.0).powi(4);
        self.outlines[(coverage * (self.outlines.len() - 1) as f32) as usize] + BEYOND * past
    }

    /// Trilinear. `place` is in the tile, from 0 to 1 along x, z and y.
    pub fn at(&self, tile: u32, place: Vec3) -> Vec2 {
        let at = place * (TEXELS - 1).as_vec3();
        let first = at.as_uvec3().min(TEXELS - 2);
        let weighted = |corner: u32| {
            let own = first + (UVec3::new(corner, corner >> 1, corner >> 2) & 1);
            let texel = own + UVec3::new(tile % 4, tile / 4, 0) * TEXELS;
            let values = self.atlas[((texel.z * ATLAS_SIZE.y + texel.y) * ATLAS_SIZE.x + texel.x) as usize];
            (1.0 - (at - own.as_vec3()).abs()).element_product() * Vec2::from(values.map(f16::to_f32))
        };
        (0..8).map(weighted).sum()
    }
}

/// The random numbers of one cell, in a lattice of so many along a tile. They are the same in every tile that may lie
/// over it, if it is within `band` cells of a side. They come with the colours that they depend on, as bits.
fn random_of(tile: u32, cell: IVec3, cells: i32, band: i32) -> (Random, u32) {
    // For each axis, the sides that the cell depends on, and its place as counted from the first of them.
    let [(columns, x), (rows, z)] = [cell.x, cell.y].map(|place| match place {
        _ if place < band => (0..1, place),
        _ if place < cells - band => (0..2, place),
        _ => (1..2, place - cells),
    });
    let corners = rows.flat_map(|row| columns.clone().map(move |column| tile >> (3 - 2 * row - column) & 1));
    let colors = corners.fold(1, |colors, color| 2 * colors + color);
    let place = [x, z, cell.z].iter().fold(0, |key, place| key << 16 | u64::from(*place as u16));
    (Random::new(u64::from(colors) << 16 | cells as u64, place), colors)
}

/// How far each column is inside the nearest of many discs. Their radii fall off exponentially, as real clouds' do.
fn field_of(tile: u32) -> Vec<f32> {
    const CELLS: i32 = 10;
    const BAND: i32 = 2;
    const MEAN_RADIUS: f32 = 0.19;
    const LARGEST_RADIUS: f32 = 0.85;
    let disc = |cell: UVec2| {
        let cell = cell.as_ivec2() - BAND;
        let (mut random, colors) = random_of(tile, cell.extend(0), CELLS, BAND);
        let center = (cell.as_vec2() + Vec2::new(random.unit(), random.unit())) * FOG_LAYER_TILE / CELLS as f32;
        // What lies at a corner comes again most often, so nothing there stands out.
        let is_at_corner = (cell + BAND).rem_euclid(IVec2::splat(CELLS)).max_element() < 2 * BAND;
        let largest = if is_at_corner { 0.5 * LARGEST_RADIUS } else { LARGEST_RADIUS };
        // Where half of the tiles have the larger discs, the rest have the smaller, so that their mean shows no grid.
        let block = cell.rem_euclid(IVec2::splat(CELLS)) / BAND;
        let half = (colors.count_ones() as usize + Random::new(block.x as u64, block.y as u64).below(2)) % 2;
        (center, (-MEAN_RADIUS * ((half as f32 + 1.0 - random.unit()) / 2.0).ln()).min(largest))
    };
    let discs = Vec::from_iter(Grid::cells(UVec2::splat((CELLS + 2 * BAND) as u32)).map(disc));
    let column = |texel: UVec2| {
        let inward = |&(center, radius): &(Vec2, f32)| {
            // The apex is rounded, and a disc has no say beyond the band.
            let distance = ((texel.as_vec2() * TEXEL).distance_squared(center) + 0.004).sqrt();
            radius - distance - 16.0 * (distance - 0.8).max(0.0).powi(2)
        };
        discs.iter().map(inward).fold(f32::MIN, f32::max)
    };
    Grid::cells(TEXELS.xy()).map(column).collect()
}

/// How far the two largest sizes of billow push a cloud's edge out.
fn billows_of(tile: u32) -> Vec<f32> {
    /// Billows along a tile, and their strength.
    const OCTAVES: [(i32, f32); 2] = [(14, 0.3), (25, 0.15)];
    const MEAN_DISTANCE: f32 = 0.52;
    let [large, small] = OCTAVES.map(|(cells, _)| squared_distances(tile, cells));
    let push = |squared: f32, octave: usize| OCTAVES[octave].1 * (MEAN_DISTANCE - squared.sqrt());
    large.into_iter().zip(small).map(|(large, small)| push(large, 0) + push(small, 1)).collect()
}

/// From each texel to the nearest of points that are one to a cell, in cells, and at most 1.
fn squared_distances(tile: u32, cells: i32) -> Vec<f32> {
    let per_cell = FOG_LAYER_SHAPE_CELLS as f32 / cells as f32;
    let levels = (FOG_LAYER_HEIGHT / FOG_LAYER_TILE * cells as f32) as u32 + 3;
    let mut squares = vec![1.0_f32; TEXELS.element_product() as usize];
    for cell in Grid::cells(UVec2::splat(cells as u32 + 2)).flat_map(|cell| (0..levels).map(move |y| cell.extend(y))) {
        let (cell, side) = (cell.as_ivec3() - 1, TEXELS.x as usize);
        let (mut random, _) = random_of(tile, cell, cells, cells / 6);
        let point = cell.as_vec3() + Vec3::new(random.unit(), random.unit(), random.unit());
        let [low, high] =
            [-1.0, 1.0].map(|way| ((point + way) * per_cell).ceil().as_uvec3().min(TEXELS).as_usizevec3());
        let offset = |texel: usize, axis: usize| (texel as f32 / per_cell - point[axis]).powi(2);
        for (y, z) in (low.z..high.z).flat_map(|y| (low.y..high.y).map(move |z| (y, z))) {
            let (row, aside) = (&mut squares[(y * side + z) * side..][..side], offset(y, 2) + offset(z, 1));
            (low.x..high.x).for_each(|x| row[x] = row[x].min(aside + offset(x, 0)));
        }
    }
    squares
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_two_tiles_that_may_be_neighbours_agree_along_their_border() {
        let mut random = Random::new(1, 0);
        for (first, second) in (0..16).flat_map(|first| (0..16).map(move |second| (first, second))) {
            let fits = [first & 0b0101 == second >> 1 & 0b0101, first & 0b0011 == second >> 2];
            for axis in (0..2).filter(|axis| fits[*axis]).flat_map(|axis| [axis; 200]) {
                let mut places = [Vec3::new(random.unit(), random.unit(), random.unit()); 2];
                (places[0][axis], places[1][axis]) = (1.0, 0.0);
                let gap = (TILES.at(first, places[0]) - TILES.at(second, places[1])).abs().max_element();
                assert!(gap < 1e-3, "{first}, {second}, {places:?}: {gap}");
            }
        }
    }
}
