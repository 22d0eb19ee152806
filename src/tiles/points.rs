//! Corner tiles that hold blue-noise points, which keep their spacing across borders.
//!
//! They are made from the outside in, as tiles of a photo are: a patch for each corner colour, a strip for each pair of
//! those, and a fresh inside for each tile. Each is filled by throwing darts among the points that are already there.

use super::Complete;
use crate::random::Random;
use glam::{Vec2, Vec2Swizzles};
use rayon::prelude::*;

const COLORS: usize = 3;
pub(crate) const SHAPE: Complete =
    Complete { corners: true, horizontal: COLORS as u32, vertical: COLORS as u32, variants: 1 };
/// Lengths here are those at which there is one point to a unit square.
pub(crate) const SIDE: f32 = 16.0;
pub(crate) const POINTS_PER_TILE: usize = crate::constants::SCATTER_TILE_POINTS as usize;

#[derive(Clone, Copy)]
pub(crate) struct Point {
    pub place: Vec2,
    /// From 0 to 1. The points below any rank are evenly spread too, and that share of them all.
    pub rank: f32,
}

/// Each tile's points in order of rank, with the tiles in the order of [`SHAPE`].
pub(crate) fn tiles(spacing: f32) -> Vec<Vec<Point>> {
    // Strips keep the insides of two tiles apart, and corner patches keep strips that meet there apart.
    let (strip, corner) = (0.5 * spacing, (0.5 + std::f32::consts::FRAC_1_SQRT_2) * spacing);
    let fill = |stream: usize, fixed: &[Point], window: [Vec2; 2], is_own: &dyn Fn(Vec2) -> bool| {
        ranked(throw_darts(fixed, window, spacing, stream).into_iter().filter(|place| is_own(*place)), fixed, stream)
    };
    // Darts are thrown over more than the part that is kept, or they would crowd along its edge.
    let margin = Vec2::splat(3.0);
    let corners = Vec::from_iter(
        (0..COLORS).map(|color| fill(color, &[], [-margin, margin], &|at| at.abs().max_element() < corner)),
    );
    let strips = [0, 1].map(|axis| {
        let (far, turned) = (Vec2::AXES[axis] * SIDE, |at: Vec2| if axis == 0 { at } else { at.yx() });
        let is_in_strip = |at: Vec2| (corner..SIDE - corner).contains(&turned(at).x) && turned(at).y.abs() < strip;
        let between = |pair: usize| {
            let ends =
                Vec::from_iter(moved(&corners[pair / COLORS], Vec2::ZERO).chain(moved(&corners[pair % COLORS], far)));
            fill(100 * (axis + 1) + pair, &ends, [-margin, far + margin], &is_in_strip)
        };
        Vec::from_iter((0..COLORS * COLORS).map(between))
    });
    let tile = |number: usize| {
        let [north_west, north_east, south_west, south_east] =
            [3, 2, 1, 0].map(|digit| number / COLORS.pow(digit) % COLORS);
        let [east, south] = Vec2::AXES.map(|axis| axis * SIDE);
        let border = [
            (&corners[north_west], Vec2::ZERO),
            (&corners[north_east], east),
            (&corners[south_west], south),
            (&corners[south_east], east + south),
            (&strips[0][north_west * COLORS + north_east], Vec2::ZERO),
            (&strips[0][south_west * COLORS + south_east], south),
            (&strips[1][north_west * COLORS + south_west], Vec2::ZERO),
            (&strips[1][north_east * COLORS + south_east], east),
        ];
        let mut points = Vec::from_iter(border.into_iter().flat_map(|(points, shift)| moved(points, shift)));
        points.extend(fill_inside(&points, [strip, corner], spacing, 1000 + number));
        points.retain(|point| is_in_tile(point.place));
        points.sort_by(|a, b| a.rank.total_cmp(&b.rank));
        points
    };
    (0..COLORS.pow(4)).into_par_iter().map(tile).collect()
}

fn is_in_tile(place: Vec2) -> bool {
    place.min_element() >= 0.0 && place.max_element() < SIDE
}

fn moved(points: &[Point], shift: Vec2) -> impl Iterator<Item = Point> {
    points.iter().map(move |point| Point { place: point.place + shift, ..*point })
}

/// With as many as make up the tile's count.
fn fill_inside(border: &[Point], [strip, corner]: [f32; 2], spacing: f32, stream: usize) -> Vec<Point> {
    let is_inside = |at: &Vec2| {
        let from_border = at.min(SIDE - *at);
        from_border.min_element() >= strip && from_border.max_element() >= corner
    };
    let count = POINTS_PER_TILE - border.iter().filter(|point| is_in_tile(point.place)).count();
    let darts = darts([Vec2::ZERO, Vec2::splat(SIDE)], stream).filter(is_inside);
    ranked(spaced(darts, border, spacing, count).into_iter(), border, stream)
}

/// Until the window has one point to a unit square.
fn throw_darts(fixed: &[Point], window @ [low, high]: [Vec2; 2], spacing: f32, stream: usize) -> Vec<Vec2> {
    spaced(darts(window, stream), fixed, spacing, (high - low).element_product() as usize - fixed.len())
}

fn darts([low, high]: [Vec2; 2], stream: usize) -> impl Iterator<Item = Vec2> {
    const MAX_THROWS: usize = 100_000;
    let mut random = Random::new(0, stream as u64);
    (0..MAX_THROWS).map(move |_| low + (high - low) * Vec2::new(random.unit(), random.unit()))
}

/// The first `count` darts that land clear of all points before them.
fn spaced(darts: impl Iterator<Item = Vec2>, fixed: &[Point], spacing: f32, count: usize) -> Vec<Vec2> {
    let mut places = Vec::from_iter(fixed.iter().map(|point| point.place));
    for dart in darts {
        if places.len() == fixed.len() + count {
            break;
        }
        if places.iter().all(|other| other.distance_squared(dart) >= spacing * spacing) {
            places.push(dart);
        }
    }
    places.split_off(fixed.len())
}

/// Each rank goes to the point that is farthest from all of lower rank.
fn ranked(places: impl Iterator<Item = Vec2>, fixed: &[Point], stream: usize) -> Vec<Point> {
    let (mut waiting, mut random) =
        (Vec::from_iter(places.map(|place| (place, f32::MAX))), Random::new(1, stream as u64));
    let (count, mut fixed, mut points) = (waiting.len(), fixed.to_vec(), Vec::<Point>::new());
    for number in 0..count {
        let rank = (number as f32 + random.between(0.01, 0.99)) / count as f32;
        for lower in fixed.extract_if(.., |point| point.rank < rank).chain(points.last().copied()) {
            waiting.iter_mut().for_each(|(place, room)| *room = room.min(place.distance_squared(lower.place)));
        }
        let farthest = (0..waiting.len()).max_by(|a, b| waiting[*a].1.total_cmp(&waiting[*b].1)).unwrap_or(0);
        points.push(Point { place: waiting.swap_remove(farthest).0, rank });
    }
    points
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tiles::Grid;

    fn least_distance(places: &[Vec2]) -> f32 {
        let to_later = |first: usize| places[first + 1..].iter().map(move |other| other.distance(places[first]));
        (0..places.len()).flat_map(to_later).fold(f32::MAX, f32::min)
    }

    #[test]
    fn points_keep_their_spacing_and_density_across_borders_and_thin_out_evenly() {
        for spacing in [0.1, 0.65, 0.75] {
            let tiles = tiles(spacing);
            let of_cell =
                |cell: glam::UVec2| moved(&tiles[SHAPE.tile_at(cell.as_ivec2(), 7) as usize], cell.as_vec2() * SIDE);
            let points = Vec::from_iter(Grid::cells(glam::UVec2::splat(6)).flat_map(of_cell));
            let below = |rank| Vec::from_iter(points.iter().filter(|point| point.rank < rank).map(|point| point.place));
            assert_eq!(points.len(), 36 * POINTS_PER_TILE);
            assert!(least_distance(&below(1.0)) > 0.999 * spacing);

            let near_border = below(1.0).iter().filter(|at| ((at.x + 1.0) % SIDE) < 2.0).count();
            assert!(
                (near_border as f32 * SIDE / 2.0 / points.len() as f32 - 1.0).abs() < 0.1,
                "{spacing}: {near_border}"
            );

            // At random, a point's nearest neighbour would be half the mean spacing away.
            let few = below(0.1);
            let nearest = |own: &Vec2| {
                few.iter().filter(|other| *other != own).map(|other| other.distance(*own)).fold(f32::MAX, f32::min)
            };
            let evenness = few.iter().map(nearest).sum::<f32>() / few.len() as f32 * 0.1_f32.sqrt();
            assert!(
                (few.len() as f32 / points.len() as f32 - 0.1).abs() < 0.01 && evenness > 0.7,
                "{spacing}: {evenness}"
            );
        }
    }
}
