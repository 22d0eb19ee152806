//! Six materials, painted to pass for photos some four metres across.

use crate::canvas::{Canvas, Point, SIDE, rgb};
use crate::noise::{at_cell, fractal, mix, ramp, voronoi};
use glam::{IVec2, Vec2, Vec3};
use std::f32::consts::{PI, TAU};
use tilemist::random::Random;
use tilemist::tiles::Picture;

fn anywhere(random: &mut Random) -> Vec2 {
    Vec2::new(random.unit(), random.unit()) * (SIDE as f32 + 80.0) - 40.0
}

/// A blend of two of the colours, made a little lighter or darker.
fn one_of(colors: &[u32], random: &mut Random) -> Vec3 {
    let [first, second] = [0, 1].map(|_| rgb(colors[random.below(colors.len())]));
    first.lerp(second, 0.4 * random.unit()) * random.between(0.75, 1.2)
}

fn soil(color: u32) -> Canvas {
    Canvas::new(|at| {
        let grain = fractal(at / 5.0, 3, 1);
        Point { color: rgb(color) * (1.0 + 0.6 * grain), height: 1.5 * grain, roughness: 0.95 }
    })
}

pub fn pebbles() -> Picture {
    const COLORS: &[u32] = &[0x96918a, 0x85817c, 0xa59c8e, 0x6f6e6f, 0xb3aa9a, 0x93816d, 0x7d7a76, 0x8c7766, 0x5f6064];
    let (mut canvas, mut random) = (soil(0x6d6050), Random::new(1, 0));
    let mut placed: Vec<(Vec2, f32)> = Vec::new();
    // The large ones go first and keep apart; ever smaller ones fill the gaps and lie below.
    for (count, largest) in [(900, 27.0), (6000, 19.0), (16000, 12.0), (40000, 6.0)] {
        for seed in 0..count {
            let (center, radius) = (anywhere(&mut random), largest * random.between(0.65, 1.0));
            if largest > 10.0 {
                if placed.iter().any(|(other, size)| other.distance(center) < 0.78 * (size + radius)) {
                    continue;
                }
                placed.push((center, radius));
            }
            let (color, stretch, roughness) =
                (one_of(COLORS, &mut random), random.between(1.0, 1.3), random.between(0.5, 0.8));
            let (lift, tilt, own) =
                (random.between(0.0, 0.35) * radius, random.between(-0.2, 0.2), anywhere(&mut random));
            canvas.drop_in(center, 1.2 * radius * Vec2::new(stretch, 1.0 / stretch), random.unit() * PI, |at| {
                let from_middle = 1.2 * at.length() * (1.0 + 0.2 * fractal(at.normalize_or(Vec2::X) * 0.9 + own, 2, 2));
                let (mottle, speckle) =
                    (fractal(at * Vec2::new(1.0, 2.5) + own, 3, seed), fractal(at * radius / 2.0 + own, 2, 3));
                (from_middle < 1.0).then(|| Point {
                    color: color * (1.0 + 0.25 * mottle + 0.22 * speckle),
                    height: lift
                        + radius * (0.6 * (1.0 - from_middle.powf(2.6)).sqrt() + tilt * at.x + 0.03 * mottle)
                        + 0.2 * speckle,
                    roughness: roughness + 0.1 * speckle,
                })
            });
        }
    }
    canvas.photograph(9.0)
}

pub fn grass() -> Picture {
    const GREENS: &[u32] = &[0x62823a, 0x739143, 0x54772f, 0x849a4c, 0x6b8a38];
    const STRAW: &[u32] = &[0xb0a268, 0x998d55, 0x8a8f48];
    let (mut canvas, mut random) = (soil(0x3d3522), Random::new(2, 0));
    for _ in 0..15000 {
        let (root, vigour) = (anywhere(&mut random), random.between(0.6, 1.2));
        let dryness = 0.13 + 0.2 * fractal(root / 90.0, 2, 4);
        for _ in 0..13 {
            let (angle, length, bend) =
                (random.unit() * TAU, vigour * random.between(10.0, 30.0), random.between(-0.7, 0.7));
            let is_dry = random.unit() < dryness;
            let (color, rise) = (
                one_of(if is_dry { STRAW } else { GREENS }, &mut random),
                vigour * random.between(4.0, if is_dry { 14.0 } else { 20.0 }),
            );
            let center = root + Vec2::from_angle(angle) * (length + random.between(0.0, 4.0));
            canvas.drop_in(center, Vec2::new(length, 7.0), angle, |at| {
                let (along, across) = (0.5 + 0.5 * at.x, 7.0 * (at.y - bend * at.x * at.x));
                (across.abs() < 1.9 * (1.0 - along.powi(3))).then(|| Point {
                    color: color * mix(0.6, 1.3, along),
                    height: 2.0 + rise * (along * 2.0).sin() + across * bend,
                    roughness: 0.7,
                })
            });
        }
    }
    // Small clover heads and daisies.
    for _ in 0..260 {
        let color = one_of(&[0xd9d6c0, 0xd6c040, 0xcfcfc2], &mut random);
        canvas.drop_in(anywhere(&mut random), Vec2::splat(random.between(2.5, 4.5)), 0.0, |at| {
            (at.length() < 1.0).then(|| Point { color, height: 22.0 - 2.0 * at.length_squared(), roughness: 0.8 })
        });
    }
    canvas.photograph(9.0)
}

pub fn leaves() -> Picture {
    const COLORS: &[u32] = &[0x9a6a38, 0x86562f, 0xb08442, 0x6e4a2e, 0xa05a2c, 0x8f7048, 0xb89a52, 0x7c4328];
    const COUNT: u64 = 16000;
    let (mut canvas, mut random) = (soil(0x33281c), Random::new(3, 0));
    for number in 0..COUNT {
        let (age, length) = (1.0 - number as f32 / COUNT as f32, random.between(20.0, 38.0));
        let color = one_of(COLORS, &mut random).lerp(rgb(0x4a3826), 0.8 * age);
        let (lobes, curl, bend, own) =
            (random.below(2) as f32, random.between(-5.0, 9.0), random.between(-0.2, 0.2), anywhere(&mut random));
        let tilt = Vec2::new(random.between(-5.0, 5.0), random.between(-4.0, 4.0));
        canvas.drop_in(
            anywhere(&mut random),
            Vec2::new(length, length * random.between(0.5, 0.7)),
            random.unit() * TAU,
            |at| {
                let (along, across) = ((at.x + 0.7) / 1.7, (at.y - bend * at.x * at.x).abs());
                let outline = (PI * along.max(0.0).powf(0.8)).sin()
                    * (0.88 - lobes * 0.28 * (along * 14.0 - across * 4.0).sin().abs());
                let rib = ramp(0.07, 0.02, across).max(0.6 * ramp(0.85, 1.0, ((along - 0.45 * across) * 36.0).cos()));
                let blotch = fractal(at * 2.5 + own, 4, 5);
                (across < outline.max(0.035 * f32::from(along < 0.1))).then(|| Point {
                    color: color * (1.0 + 0.4 * blotch + 0.3 * rib) * mix(1.0, 0.75, ramp(-0.2, 0.0, across - outline)),
                    height: 4.0 + 46.0 * (1.0 - age) + curl * across * across + tilt.dot(at) + 0.9 * blotch - 0.5 * rib,
                    roughness: 0.65 + 0.25 * age,
                })
            },
        );
    }
    canvas.photograph(11.0)
}

pub fn rock() -> Picture {
    Canvas::new(|at| {
        let warped = at + 26.0 * Vec2::new(fractal(at / 120.0, 5, 6), fractal(at / 120.0, 5, 7));
        let (mut height, mut cracks, mut tone) = (9.0 * fractal(at / 70.0, 7, 8), 0.0_f32, 0.0);
        // Slabs and chips, each with a tilt of its own. Only some of their borders have opened.
        for (size, seed) in [(Vec2::new(170.0, 100.0), 9), (Vec2::new(64.0, 40.0), 10), (Vec2::new(22.0, 17.0), 11)] {
            let mut cell = voronoi(warped / size, 0.45, |cell| at_cell(cell, seed));
            let tilt = Vec2::new(cell.random.between(-1.0, 1.0), cell.random.between(-1.0, 1.0));
            height += 0.17 * (warped - cell.point * size).dot(tilt);
            tone += cell.random.between(-0.11, 0.11);
            let open = ramp(0.0, 0.6, fractal(at / size.x, 2, seed) + size.x / 500.0 - 0.2);
            cracks = cracks.max(open * ramp(2.5, 0.0, cell.distance_to_border * size.y));
        }
        let (grain, lichen) = (fractal(at / 3.0, 2, 12), ramp(0.4, 0.62, fractal(at / 34.0, 5, 13)));
        let stone = rgb(0x827e78).lerp(rgb(0x8d7c66), ramp(-0.3, 0.6, fractal(at / Vec2::new(110.0, 45.0), 5, 14)));
        let color = (stone * (1.0 + tone + 0.3 * fractal(at / 20.0, 4, 15))).lerp(rgb(0x96987a), 0.7 * lichen)
            * (1.0 + 0.3 * grain);
        Point {
            color: color * (1.0 - 0.6 * cracks),
            height: height - 5.0 * cracks + 0.4 * grain,
            roughness: 0.8 + 0.15 * lichen,
        }
    })
    .photograph(12.0)
}

pub fn brick() -> Picture {
    const COLORS: &[u32] = &[0x9c5b42, 0x8c4d39, 0xa66c4c, 0x7d4a3c, 0x955640, 0xa87a5a, 0x6e4a42];
    const PITCH: Vec2 = Vec2::new(128.0, 512.0 / 12.0);
    Canvas::new(|at| {
        let course = (at.y / PITCH.y).floor();
        let place = Vec2::new(at.x / PITCH.x + 0.5 * (course % 2.0), at.y / PITCH.y);
        let mut random = at_cell(IVec2::new(place.x as i32, course as i32), 16);
        let (color, own, proud) = (one_of(COLORS, &mut random), anywhere(&mut random), random.between(4.0, 7.0));
        let inside = (place.fract() - 0.5) * PITCH + Vec2::new(random.between(-1.2, 1.2), random.between(-0.7, 0.7));
        let from_edge = 3.0 - (inside.abs() - PITCH / 2.0 + 6.2).max(Vec2::ZERO).length();
        let chipped = 1.0 * fractal(at / 7.0, 3, 17) - 5.0 * ramp(0.35, 0.8, fractal(at / 22.0 + own, 2, 18));
        let (is_brick, grain) = (ramp(-0.7, 0.9, from_edge + chipped), fractal(at / 2.5, 2, 19));
        let (face, pits) =
            (fractal(at / Vec2::new(30.0, 14.0) + own, 4, 20), ramp(0.55, 0.8, fractal(at / 4.0 + own, 2, 21)));
        let fired = (color * (1.0 + 0.35 * face - 0.45 * pits))
            .lerp(rgb(0xb5a898), 0.35 * ramp(0.3, 0.9, fractal(at / 50.0, 5, 22)));
        Point {
            color: (rgb(0x9d9484) * (1.0 + 0.3 * fractal(at / 25.0, 3, 23))).lerp(fired, is_brick)
                * (1.0 + 0.25 * grain),
            height: is_brick * (proud * ramp(-3.0, 3.0, from_edge + chipped) + 1.1 * face - 1.2 * pits) + 0.35 * grain,
            roughness: mix(0.95, 0.8, is_brick),
        }
    })
    .photograph(7.0)
}

/// Worn setts in a running bond, with moss in their joints.
pub fn paving() -> Picture {
    const COLORS: &[u32] = &[0x9a948a, 0x8a8680, 0xa69c8b, 0x7e7c7a, 0x9c8e7a, 0x908a7c];
    const PITCH: Vec2 = Vec2::new(512.0 / 3.0, 128.0);
    Canvas::new(|at| {
        let course = (at.y / PITCH.y).floor();
        let place = Vec2::new(at.x / PITCH.x + 0.5 * (course % 2.0), at.y / PITCH.y);
        let mut random = at_cell(IVec2::new(place.x as i32, course as i32), 24);
        let (color, own) = (one_of(COLORS, &mut random), anywhere(&mut random));
        let tilt = Vec2::new(random.between(-0.07, 0.07), random.between(-0.07, 0.07));
        let inside = Vec2::from_angle(random.between(-0.03, 0.03)).rotate((place.fract() - 0.5) * PITCH);
        let rounding = random.between(16.0, 30.0);
        let from_edge = rounding - (inside.abs() - PITCH / 2.0 + rounding + 8.0).max(Vec2::ZERO).length()
            + 3.5 * fractal(at / 34.0 + own, 4, 25);
        let (is_stone, grain, lumps) =
            (ramp(-1.0, 1.5, from_edge), fractal(at / 3.0, 2, 26), fractal(at / 40.0 + own, 5, 27));
        let joint = rgb(0x51462f).lerp(rgb(0x4d5e2a), ramp(-0.3, 0.3, fractal(at / 60.0, 3, 28)));
        let face = color * (1.0 + 0.25 * lumps) * mix(0.75, 1.0, ramp(0.0, 16.0, from_edge));
        Point {
            color: joint.lerp(face, is_stone) * (1.0 + 0.3 * grain),
            height: is_stone * (11.0 * ramp(-14.0, 18.0, from_edge) + tilt.dot(inside) + 3.0 * lumps) + 0.35 * grain,
            roughness: mix(0.95, 0.72, is_stone),
        }
    })
    .photograph(14.0)
}
