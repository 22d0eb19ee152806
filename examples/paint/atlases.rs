//! Tile sets that are drawn tile by tile, in the standard 4×4 layouts.

use crate::canvas::rgb;
use crate::noise::{at_cell, mix, ramp, smooth, voronoi};
use glam::{IVec2, UVec2, Vec2, Vec3};
use image::RgbImage;
use tilemist::color;
use tilemist::random::Random;
use tilemist::tiles::{Grid, Labels, Side, standard_layout};

/// `paint` is given a tile's labels and a place in it, from 0 to 1. Each pixel is the mean of `samples`².
fn atlas(corners: bool, side: u32, samples: u32, paint: impl Fn(&Labels, Vec2) -> Vec3) -> RgbImage {
    RgbImage::from_fn(4 * side, 4 * side, |x, y| {
        let labels = standard_layout(corners)[(y / side * 4 + x / side) as usize];
        let place =
            |part: UVec2| ((UVec2::new(x, y) % side).as_vec2() + (part.as_vec2() + 0.5) / samples as f32) / side as f32;
        let sum: Vec3 = Grid::cells(UVec2::splat(samples)).map(|part| paint(&labels, place(part))).sum();
        (sum / (samples * samples) as f32).to_array().map(color::to_byte).into()
    })
}

/// The random numbers of one cell of a grid of `cells`² over an edge tile. Cells by an edge take them from
/// that edge's colour, so the neighbour draws the same there.
fn shared_random(labels: &Labels, cell: IVec2, cells: i32, seed: u64) -> Random {
    let [north, east, south, west] = labels.edges.map(u64::from);
    let by_edge = |along: i32, first, last| (along < 1).then_some(first).or((along >= cells - 1).then_some(last));
    let owner = match (by_edge(cell.x, west, east), by_edge(cell.y, north, south)) {
        (Some(_), Some(_)) => 0,
        (Some(color), None) | (None, Some(color)) => 1 + color,
        (None, None) => 3 + north + 2 * east + 4 * south + 8 * west,
    };
    at_cell(cell.rem_euclid(IVec2::splat(cells)), 32 * seed + owner)
}

/// How far a place is from the curves that join the middles of the edges of one colour.
fn distance_to_paths(labels: &Labels, color: u8, at: Vec2) -> f32 {
    let open: Vec<Vec2> = Side::ALL
        .into_iter()
        .filter(|side| labels.edges[*side as usize] == color)
        .map(|side| side.step().as_vec2())
        .collect();
    let at = at - 0.5;
    let spoke = |toward: &Vec2| at.distance(*toward * at.dot(*toward).max(0.0));
    match open[..] {
        [first, second] if first != -second => {
            let from_corner = at - 0.5 * (first + second);
            // Beyond the tile the arc runs straight on, as the neighbour's path will.
            (Vec2::new(from_corner.dot(first), from_corner.dot(second)).min(Vec2::ZERO).length() - 0.5).abs()
        }
        [_] => spoke(&open[0]).min(at.length() - 0.1),
        _ => open.iter().map(spoke).fold(9.0, f32::min),
    }
}

/// Cobbled paths through a lawn with flowers.
pub fn garden() -> RgbImage {
    atlas(false, 160, 2, |labels, at| {
        let noise =
            |cells: i32, seed| smooth(at * cells as f32, |cell| shared_random(labels, cell, cells, seed).unit());
        let from_path = distance_to_paths(labels, 1, at);
        let blades = 0.45 * noise(80, 1) + 0.3 * noise(41, 2) + 0.25 * noise(9, 3);
        let lawn = rgb(0x2f4f1e)
            .lerp(rgb(0x86a447), ramp(0.15, 0.95, blades))
            .lerp(rgb(0x4a3f2a), ramp(0.21, 0.13, from_path + 0.08 * (blades - 0.5)));
        let mut stone = voronoi(at * 11.0, 0.33, |cell| shared_random(labels, cell, 11, 4));
        if distance_to_paths(labels, 1, stone.point / 11.0) < 0.165 {
            let color = rgb(0x9a9488).lerp(rgb(0xb59c7c), stone.random.unit())
                * stone.random.between(0.6, 1.1)
                * mix(0.85, 1.15, noise(53, 5));
            return (lawn * 0.5).lerp(
                color * mix(0.6, 1.0, ramp(0.0, 0.25, stone.distance_to_border)),
                ramp(0.02, 0.07, stone.distance_to_border),
            );
        }
        let mut flower = voronoi(at * 16.0, 0.3, |cell| shared_random(labels, cell, 16, 6));
        let blooms = flower.random.unit() < 0.3 * ramp(0.55, 0.8, noise(4, 7)) && from_path > 0.22;
        let petals = rgb([0xf2eee0, 0xf0cc3c, 0xc98ad6][flower.random.below(3)]);
        lawn.lerp(petals, f32::from(blooms) * ramp(0.2, 0.12, flower.point.distance(at * 16.0)))
    })
}

/// A mosaic floor in which blue and red ribbons wander over ivory.
pub fn ribbons() -> RgbImage {
    const TESSERAE: i32 = 20;
    atlas(false, 120, 3, |labels, at| {
        let mut piece = voronoi(at * TESSERAE as f32, 0.1, |cell| shared_random(labels, cell, TESSERAE, 8));
        let [blue, red] = [0, 1].map(|color| distance_to_paths(labels, color, piece.point / TESSERAE as f32));
        let code = match (red, blue) {
            (..0.05, _) => 0xe0a63c,
            (..0.15, _) => 0xa8402c,
            (_, ..0.05) => 0x4fb0b5,
            (_, ..0.15) => 0x1f4a7c,
            _ => 0xcfc4a8,
        };
        rgb(0x57524a).lerp(rgb(code) * piece.random.between(0.75, 1.1), ramp(0.02, 0.09, piece.distance_to_border))
    })
}

/// Pixel art of rooms and corridors. As a dungeon's plan, dark is wall, orange a torch and blue a mist.
pub fn crypt() -> RgbImage {
    atlas(false, 16, 1, |labels, at| {
        let (texel, number) =
            ((at * 16.0).as_ivec2(), (0..4).map(|side| usize::from(labels.edges[side]) << side).sum::<usize>());
        // Half the width and depth of each tile's room; 1 is just a bend in a corridor.
        let half = IVec2::from(
            [
                [0, 0],
                [4, 4],
                [5, 3],
                [1, 1],
                [3, 5],
                [3, 4],
                [5, 5],
                [4, 3],
                [4, 4],
                [4, 5],
                [1, 1],
                [6, 4],
                [1, 1],
                [1, 1],
                [4, 6],
                [6, 6],
            ][number],
        );
        let from_middle = (texel - 8).max(7 - texel);
        let in_corridor = Side::ALL.into_iter().any(|side| {
            let axis = 1 - side as usize % 2;
            labels.edges[side as usize] == 1 && from_middle[1 - axis] == 0 && (2 * texel - 15).dot(side.step()) > 0
        });
        let (in_room, is_large) = (from_middle.cmplt(half).all(), half.min_element() > 2);
        let is_pillar = half.min_element() >= 5 && from_middle == IVec2::splat(2);
        let grain = at_cell(texel, number as u64).between(0.85, 1.1);
        match (in_room && !is_pillar || in_corridor, is_large) {
            (false, _) => rgb(0x2c2833) * grain,
            (true, true) if texel == 8 - half + IVec2::new(number as i32 % 2 * (2 * half.x - 1), 1) => rgb(0xff8a1e),
            (true, true) if in_room && number % 3 == 0 => rgb(0x5fa8e0) * grain,
            (true, _) => rgb(if (texel.x + texel.y) % 2 == 0 { 0xb8ab94 } else { 0xa69984 }) * grain,
        }
    })
}

/// Discs on every corner and edge. Edge tiles cannot tell corners apart, so their large discs are all alike.
pub fn discs(corners: bool) -> RgbImage {
    atlas(corners, 64, 3, |labels, at| {
        let (corner, palette) = (at.round(), [rgb(0xc4502f), rgb(0x2f6f9f)]);
        let side = Side::ALL.into_iter().find(|side| at.distance(0.5 + 0.5 * side.step().as_vec2()) < 0.12);
        match side {
            _ if at.distance(corner) < 0.3 => {
                palette[usize::from(labels.corners[(corner.x + 2.0 * corner.y) as usize])]
            }
            Some(side) => palette[usize::from(labels.along(side).iter().sum::<u8>() % 2)],
            None => rgb(0xd8d0bc),
        }
    })
}
