//! Noise for painting.

use glam::{IVec2, Vec2};
use tilemist::random::Random;

/// The random numbers that belong to a lattice point.
pub fn at_cell(cell: IVec2, seed: u64) -> Random {
    Random::new(seed, (cell.x as u32 as u64) << 32 | cell.y as u32 as u64)
}

/// Smooth noise from 0 to 1, given a value at each lattice point.
pub fn smooth(at: Vec2, value: impl Fn(IVec2) -> f32) -> f32 {
    let (cell, inside) = (at.floor().as_ivec2(), at.fract_gl());
    let eased = inside * inside * (3.0 - 2.0 * inside);
    let row = |y| mix(value(cell + IVec2::new(0, y)), value(cell + IVec2::new(1, y)), eased.x);
    mix(row(0), row(1), eased.y)
}

/// Octaves of smooth noise, from about −1 to 1. Each is turned against the last, which hides the lattice.
pub fn fractal(mut at: Vec2, octaves: u64, seed: u64) -> f32 {
    let (mut sum, mut strength) = (0.0, 1.0);
    for octave in 0..octaves {
        at = Vec2::from_angle(0.9).rotate(at);
        sum += strength * (2.0 * smooth(at, |cell| at_cell(cell, seed * 16 + octave).unit()) - 1.0);
        (at, strength) = (at * 2.03, strength * 0.56);
    }
    sum * 0.7
}

/// The cell of scattered points that a place lies in.
pub struct Cell {
    pub point: Vec2,
    pub distance_to_border: f32,
    pub random: Random,
}

/// `random` gives the numbers of each lattice cell; a point strays up to `jitter` of a cell from its middle.
pub fn voronoi(at: Vec2, jitter: f32, random: impl Fn(IVec2) -> Random) -> Cell {
    let point_of = |index: i32| {
        let cell = at.floor().as_ivec2() + IVec2::new(index % 3 - 1, index / 3 - 1);
        let mut random = random(cell);
        (cell.as_vec2() + 0.5 + jitter * Vec2::new(random.between(-1.0, 1.0), random.between(-1.0, 1.0)), random)
    };
    let mut points: Vec<_> = (0..9).map(point_of).collect();
    points.sort_by(|a, b| a.0.distance_squared(at).total_cmp(&b.0.distance_squared(at)));
    let (point, random) = points.remove(0);
    let borders = points.iter().map(|(other, _)| (0.5 * (point + *other) - at).dot((*other - point).normalize()));
    // A soft minimum rounds the corners.
    Cell {
        point,
        distance_to_border: -borders.map(|distance| (-distance * 22.0).exp()).sum::<f32>().ln() / 22.0,
        random,
    }
}

pub fn mix(from: f32, to: f32, share: f32) -> f32 {
    from + (to - from) * share
}

pub fn ramp(low: f32, high: f32, value: f32) -> f32 {
    let share = ((value - low) / (high - low)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
