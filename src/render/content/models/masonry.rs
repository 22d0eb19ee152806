//! Walls that are laid stone by stone, with pointed arches.

use super::rocks::MOSS;
use super::shapes::Block;
use super::surfaces::noise;
use super::{in_ball, ramp};
use crate::model::Triangles;
use crate::random::Random;
use glam::{Quat, Vec2, Vec3, Vec3Swizzles};

const COURSE: f32 = 0.38;
/// From the inside of an arch to the outside of its ring of stones.
const RING: f32 = 0.44;

/// An opening under two arcs.
#[derive(Clone, Copy)]
pub(super) struct Arch {
    pub center: f32,
    pub half_width: f32,
    pub sill: f32,
    /// The height at which the arcs begin.
    pub spring: f32,
}

impl Arch {
    fn radius(&self) -> f32 {
        1.6 * self.half_width
    }

    /// Courses end half way through the ring, which hides their steps.
    fn holds(&self, at: Vec2) -> bool {
        let aside = (at.x - self.center).abs();
        let from_focus = Vec2::new(aside + self.radius() - self.half_width, at.y - self.spring);
        at.y > self.sill
            && if at.y < self.spring {
                aside < self.half_width
            } else {
                from_focus.length() < self.radius() + RING / 2.0
            }
    }
}

/// Places in it are along it from its start, and up.
pub(super) struct Wall<'a> {
    pub start: Vec3,
    pub along: Vec3,
    pub thickness: f32,
    /// Its top, as points from its start to its end.
    pub skyline: &'a [[f32; 2]],
    pub arches: &'a [Arch],
}

/// Stones that show, on a plain core which fills their joints, and ivy.
#[derive(Default)]
pub(super) struct Masonry {
    pub stones: Triangles,
    pub core: Triangles,
    pub ivy: Triangles,
}

impl Wall<'_> {
    fn length(&self) -> f32 {
        self.skyline.last().map_or(0.0, |[x, _]| *x)
    }

    fn top(&self, x: f32) -> f32 {
        let span = self.skyline.array_windows().find(|[_, end]| x <= end[0]);
        let even = span.map_or(0.0, |[[x0, y0], [x1, y1]]| y0 + (y1 - y0) * (x - x0) / (x1 - x0));
        let is_broken = self.skyline.array_windows().any(|[start, end]| start[1] != end[1]);
        even + 0.45 * f32::from(is_broken) * noise(Vec2::new(x + self.start.x, self.start.z) / 32.0, [32, 32], 1, 14)
    }

    fn is_solid(&self, at: Vec2) -> bool {
        at.y < self.top(at.x) && !self.arches.iter().any(|arch| arch.holds(at))
    }

    fn block(&self, at: Vec2, size: Vec2, tilt: f32, thickness: f32) -> Block {
        let turn = Quat::from_rotation_y(-self.along.xz().to_angle()) * Quat::from_rotation_z(tilt);
        Block { turn, ..Block::new(self.start + at.x * self.along + at.y * Vec3::Y, size.extend(thickness)) }
    }

    /// From where to where a course is solid.
    fn runs(&self, height: f32) -> Vec<[f32; 2]> {
        const STEP: f32 = 0.05;
        let places = Vec::from_iter((0..(self.length() / STEP) as u32).map(|step| (step as f32 + 0.5) * STEP));
        let is_solid = |x: &f32| self.is_solid(Vec2::new(*x, height));
        let runs = places.chunk_by(|a, b| is_solid(a) == is_solid(b)).filter(|run| is_solid(&run[0]) && run.len() > 5);
        runs.map(|run| [run[0] - STEP / 2.0, run[run.len() - 1] + STEP / 2.0]).collect()
    }
}

impl Masonry {
    pub fn add_wall(&mut self, wall: &Wall, random: &mut Random) {
        const JOINT_DEPTH: f32 = 0.06;
        for height in (-2..48).map(|course| (course as f32 + 0.5) * COURSE) {
            for [first, last] in wall.runs(height) {
                let (middle, size) =
                    (Vec2::new(first.midpoint(last), height - JOINT_DEPTH), Vec2::new(last - first, COURSE));
                let core =
                    wall.block(middle, size - 2.0 * JOINT_DEPTH * Vec2::X, 0.0, wall.thickness - 2.0 * JOINT_DEPTH);
                self.core.add_block(Block { color: Vec3::splat(0.3), ..core }, random);
                let mut left = first;
                while left < last {
                    let right =
                        Some(left + random.between(0.45, 1.05)).filter(|right| *right < last - 0.3).unwrap_or(last);
                    let (at, size) = (Vec2::new(left.midpoint(right), height), Vec2::new(right - left, COURSE));
                    let exposure = ramp(1.0, 0.0, wall.top(at.x) - height).max(ramp(1.3, 0.0, height));
                    self.add_stone(
                        wall.block(at, size, 0.0, wall.thickness + random.between(-0.03, 0.06)),
                        exposure,
                        random,
                    );
                    left = right;
                }
            }
        }
        wall.arches.iter().for_each(|arch| self.add_ring(wall, arch, [RING, wall.thickness + 0.14], random));
    }

    /// Each side is laid from its spring for as long as the wall still holds it.
    fn add_ring(&mut self, wall: &Wall, arch: &Arch, [depth, thickness]: [f32; 2], random: &mut Random) {
        let (radius, focus) = (arch.radius() + depth / 2.0, arch.radius() - arch.half_width);
        let sweep = (focus / radius).acos();
        let count = (sweep * radius / 0.34).ceil();
        for side in [1.0, -1.0] {
            for angle in (0..count as u32).map(|number| sweep * (number as f32 + 0.5) / count) {
                let at =
                    Vec2::new(arch.center + side * (radius * angle.cos() - focus), arch.spring + radius * angle.sin());
                if at.y > wall.top(at.x) + 0.7 {
                    break;
                }
                let size = Vec2::new(depth, sweep * (radius + 0.4 * depth) / count);
                self.add_stone(wall.block(at, size, side * angle, thickness), 0.0, random);
            }
        }
    }

    /// A mullion that forks into two arches.
    pub fn add_tracery(&mut self, wall: &Wall, arch: &Arch, random: &mut Random) {
        const BAR: f32 = 0.22;
        let count = ((arch.spring - arch.sill) / 0.7).ceil();
        let length = (arch.spring - arch.sill + COURSE) / count;
        for height in (0..count as u32).map(|number| arch.spring - (number as f32 + 0.5) * length) {
            self.add_stone(
                wall.block(Vec2::new(arch.center, height), Vec2::new(BAR, length), 0.0, 1.5 * BAR),
                0.0,
                random,
            );
        }
        for side in [0.5, -0.5] {
            let light = Arch {
                center: arch.center + side * arch.half_width,
                half_width: (arch.half_width - BAR) / 2.0,
                ..*arch
            };
            self.add_ring(wall, &light, [BAR, 1.5 * BAR], random);
        }
    }

    /// `exposure`, from 0 to 1, darkens it and brings moss.
    pub fn add_stone(&mut self, block: Block, exposure: f32, random: &mut Random) {
        let on_wall = Vec2::new(block.center.x + block.center.z, block.center.y) / 32.0;
        let (stain, warmth) = (noise(on_wall, [16, 5], 2, 15), random.unit());
        let bare = Vec3::new(0.8, 0.8, 0.82).lerp(Vec3::new(0.95, 0.84, 0.7), warmth) * random.between(0.72, 1.0);
        let color = (bare * (0.85 + 0.25 * stain)).lerp(MOSS, exposure * random.between(0.15, 0.75));
        self.stones.add_block(Block { wear: block.size.min_element().min(0.3) * 0.1, color, ..block }, random);
    }

    /// It climbs both faces, from a place at the wall's foot to a height.
    pub fn add_ivy(&mut self, wall: &Wall, foot: f32, height: f32, random: &mut Random) {
        for number in 0..(55.0 * height) as u32 {
            let share = random.unit();
            let aside = (0.5 + 1.5 * (1.0 - share).sqrt()) * in_ball(random).x + 0.8 * (5.0 * share + foot).sin();
            let (at, out) =
                (Vec2::new(foot + aside, share * height), wall.along.cross(Vec3::Y) * [1.0, -1.0][number as usize % 2]);
            if at.x > 0.0 && wall.is_solid(at) {
                let up =
                    (in_ball(random).reject_from(out).normalize_or(Vec3::Y) + out * random.between(0.1, 0.45)) * 0.75;
                let place = wall.block(at, Vec2::ZERO, 0.0, 0.0).center + out * (wall.thickness / 2.0 + 0.04);
                let tone = Vec3::splat(random.between(0.55, 1.0));
                self.ivy.add_card(place, [up.cross(out), up], |_| (out + 0.6 * Vec3::Y, tone));
            }
        }
    }
}
