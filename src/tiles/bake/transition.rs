//! One set from two, whose corner colours say which material is there.
//!
//! A tile is one tile of each material, parted by a border. All that decides the border near a tile's side depends only
//! on that side's corners, so it runs on into the next tile.

use super::{Design, Progress, Stage, sizing};
use crate::random::Random;
use crate::tiles::field::Field;
use crate::tiles::{Complete, Grid, Labels, Map, Picture, Rule, Texel, Tile, TileSet};
use glam::{IVec2, UVec2, Vec2};
use rayon::prelude::*;
use std::f32::consts::TAU;

/// What each material's own set must be.
pub(super) const PLAIN: Complete = Complete { corners: true, horizontal: 2, vertical: 2, variants: 1 };
/// Two colours of each.
pub(super) const DESIGN: Design = Design::Corners(4);

/// Joins two sets of 16 corner tiles, all of one size. `names` are those of their materials.
pub fn transition(sets: [&TileSet; 2], names: [String; 2], seed: u64, progress: Progress) -> Result<TileSet, String> {
    let size = sets[0].tile_size();
    if sets.iter().any(|set| *set.rule() != Rule::Complete(PLAIN) || set.tile_size() != size) {
        return Err("a transition takes two sets of 16 corner tiles, all of one size".into());
    }
    sizing::check_fit(DESIGN, size)?;
    let maps = Vec::from_iter(Map::ALL.into_iter().filter(|map| sets.iter().any(|set| set.maps().contains(map))));
    let (heights, all, mut tiles) = (sets.map(heights), DESIGN.labels(seed)?, Vec::new());
    let tile = |labels: &Labels| {
        let number = labels.corners.iter().fold(0, |number, color| 2 * number + usize::from(color % 2));
        let ([first, second], materials) =
            (sets.map(|set| &set.tiles()[number].picture), labels.corners.map(|color| color / 2));
        let picture = if materials == [materials[0]; 4] {
            Picture::from_fn(size, &maps, |at| [first, second][usize::from(materials[0])][at])
        } else {
            let lead = lead_of_second(labels, heights.each_ref().map(|heights| &heights[number]), seed);
            Picture::from_fn(size, &maps, |at| if lead[at] > 0.0 { second[at] } else { first[at] })
        };
        Tile::new(*labels, picture)
    };
    for batch in all.chunks(16) {
        progress(Stage::Borders, tiles.len(), all.len());
        tiles.par_extend(batch.par_iter().map(tile));
    }
    let variation = sets[0].variation().cloned().unwrap_or_default();
    TileSet::new(tiles)?.with_variation(variation).as_transition(names)
}

/// Each tile's, in deviations from the set's mean. A set with no height map goes by its brightness.
fn heights(set: &TileSet) -> Vec<Field<f32>> {
    let has_height = set.maps().contains(&Map::Height);
    let value = |texel: &Texel| if has_height { f32::from(texel.height) / 257.0 } else { texel.color[1].into() };
    let of_tile = |tile: &Tile| Field::from_fn(tile.picture.size(), |at| value(&tile.picture[at]));
    let fields = Vec::from_iter(set.tiles().iter().map(of_tile));
    let moments = fields.iter().map(|field| field.map(|value| Vec2::new(*value, value * value)).mean());
    let Vec2 { x: mean, y: square } = moments.sum::<Vec2>() / fields.len() as f32;
    let deviation = (square - mean * mean).max(1.0).sqrt();
    fields.iter().map(|field| field.map(|value| (value - mean) / deviation)).collect()
}

/// Above zero where the second material shows: near its corners, and where it stands higher than the first.
fn lead_of_second(labels: &Labels, [first, second]: [&Field<f32>; 2], seed: u64) -> Field<f32> {
    /// How far heights and the minimum cut move the border. The corners' own lead runs from −1 to 1.
    const SWAYS: [f32; 2] = [0.16, 0.2];
    /// Texels from a tile's side, over which the cut gains its say.
    const MARGIN: f32 = 8.0;
    let size = first.size;
    let course = course(labels, seed);
    let lead = Field::from_fn(size, |at| {
        let Vec2 { x: of_corners, y: wander } = course.stretched(at, size);
        // Along a side whose corners are of one material, nothing outweighs them.
        of_corners + (wander + SWAYS[0] * (second[at] - first[at])).clamp(-0.9, 0.9)
    });
    let half = (size / 2).max(UVec2::ONE);
    let outlines = Field::shrunk(size, half, |at| Vec2::new(first[at], second[at]));
    let inside = minimum_cut(&lead.halved(), &outlines);
    Field::from_fn(size, |at| {
        let say = (at.min(size - 1 - at).min_element() as f32 / MARGIN).min(1.0);
        lead[at] + SWAYS[1] * say * (2.0 * inside.stretched(at, size) - 1.0)
    })
}

/// The lead that the corners give, and how far the border wanders from theirs. The outermost values are on the sides.
fn course(labels: &Labels, seed: u64) -> Field<Vec2> {
    const CELLS: u32 = 48;
    const WAVES: usize = 5;
    const WANDER: f32 = 0.17;
    // Each corner, side and the inside has waves of its own, which fade out toward all that it does not touch.
    let part = |part: UVec2| {
        let touches = |corner: &u32| (0..2).all(|axis| part[axis] == 1 || part[axis] == 2 * (corner >> axis & 1));
        let colors = (0..4).filter(touches).fold(1, |key, corner| 4 * key + u64::from(labels.corners[corner as usize]));
        let mut random = Random::new(seed, 2 * colors + u64::from(part.x == 1));
        let wave = |_| (Vec2::from_angle(TAU * random.unit()) * random.between(4.0, 14.0), TAU * random.unit());
        (part.as_vec2() / 2.0, std::array::from_fn::<_, WAVES, _>(wave))
    };
    let parts = Vec::from_iter(Grid::cells(UVec2::splat(3)).map(part));
    Field::from_fn(UVec2::splat(CELLS + 1), |at| {
        let place = at.as_vec2() / CELLS as f32;
        let of_corner = |corner: UVec2| {
            let sign = f32::from(labels.corners[(2 * corner.y + corner.x) as usize] / 2) * 2.0 - 1.0;
            sign * (1.0 - (place - corner.as_vec2()).abs()).element_product()
        };
        let of_part = |(center, waves): &(Vec2, [(Vec2, f32); WAVES])| {
            let window = (1.0 - 2.0 * (place - center).abs()).max(Vec2::ZERO).element_product();
            window * waves.iter().map(|(rate, phase)| (rate.dot(place - center) + phase).sin()).sum::<f32>()
        };
        Vec2::new(Grid::cells(UVec2::splat(2)).map(of_corner).sum(), WANDER * parts.iter().map(of_part).sum::<f32>())
    })
}

/// From 0 to 1: the region that follows `lead` and has the cheapest border, where that is cheap along any step in
/// `outlines`. It is relaxed to a convex problem, and solved by primal and dual steps in turn.
fn minimum_cut(lead: &Field<f32>, outlines: &Field<Vec2>) -> Field<f32> {
    const STEPS: usize = 14;
    const PULL: f32 = 2.5;
    let (size, width) = (lead.size, lead.size.x as usize);
    let capacities = Field::from_fn(size, |at| {
        let step = |axis: IVec2| outlines[at].distance_squared(*outlines.clamped(at.as_ivec2() + axis));
        Vec2::select(at.cmplt(size - 1), 1.0 / (1.0 + Vec2::from(IVec2::AXES.map(step))), Vec2::ZERO)
    });
    let mut inside = lead.map(|lead| f32::from(*lead > 0.0));
    // Padded by a row, so that the last and the first need no test.
    let (mut ahead, mut flows) =
        ([&inside.values[..], &vec![0.0; width]].concat(), vec![Vec2::ZERO; lead.values.len() + width]);
    for _ in 0..STEPS {
        for (at, (flow, capacity)) in flows[width..].iter_mut().zip(&capacities.values).enumerate() {
            *flow =
                (*flow + 0.5 * (Vec2::new(ahead[at + 1], ahead[at + width]) - ahead[at])).clamp(-capacity, *capacity);
        }
        for (at, (value, lead)) in inside.values.iter_mut().zip(&lead.values).enumerate() {
            let outflow = flows[at + width].element_sum() - flows[at + width - 1].x - flows[at].y;
            let new = (*value + 0.25 * (outflow + PULL * lead)).clamp(0.0, 1.0);
            (ahead[at], *value) = (2.0 * new - *value, new);
        }
    }
    inside
}
