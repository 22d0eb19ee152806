//! What covers the ground.

use super::{assembled, bearing, in_ball, leaves, ramp};
use crate::model::{Model, Triangles, Vertex};
use crate::random::Random;
use glam::{UVec2, Vec3};
use std::f32::consts::TAU;

pub(super) fn grass(random: &mut Random) -> Model {
    assembled([(tufts(14, 0.38, random), leaves::meadow(&[], random))])
}

pub(super) fn flowers(random: &mut Random) -> Model {
    let petals = [Vec3::new(0.9, 0.88, 0.8), Vec3::new(0.9, 0.62, 0.05), Vec3::splat(0.85), Vec3::new(0.4, 0.25, 0.8)];
    assembled([(tufts(5, 0.55, random), leaves::meadow(&petals, random))])
}

/// A patch about a metre and a half wide. It is lit much as the ground is.
fn tufts(count: u32, height: f32, random: &mut Random) -> Triangles {
    let mut cards = Triangles::default();
    for number in 0..count {
        let foot = bearing(2.4 * number as f32) * 0.62 * ((number as f32 + 0.5) / count as f32).sqrt() - 0.04 * Vec3::Y;
        let (across, lean) = (bearing(TAU * random.unit()), 0.5 * in_ball(random).with_y(0.0));
        let (up, tone) = ((Vec3::Y + lean) * height * random.between(0.7, 1.2), random.between(0.8, 1.0));
        let shade = |point: Vec3| (Vec3::Y + lean, Vec3::splat(tone * (0.55 + 0.45 * ramp(0.0, height, point.y))));
        cards.add_card(foot, [0.62 * across, up], shade);
    }
    cards
}

pub(super) fn fern(random: &mut Random) -> Model {
    let mut fronds = Triangles::default();
    for number in 0..10 {
        let (outward, length) = (bearing(2.4 * number as f32), random.between(0.7, 1.05));
        let rise = random.between(1.1, 2.0);
        fronds.add_sheet(UVec2::new(1, 3), |uv| {
            let out = 1.0 - uv.y;
            let level = 0.85 * out * outward + 0.42 * (uv.x - 0.5) * outward.cross(Vec3::Y);
            let normal = (Vec3::Y + (1.2 * out - 0.7) * outward).normalize();
            let vertex = Vertex::new(length * level.with_y(rise * out * (1.0 - 0.7 * out) - 0.03), normal, uv);
            vertex.colored(Vec3::splat(0.55 + 0.45 * out).extend(1.0))
        });
    }
    let greens = [Vec3::new(0.12, 0.25, 0.04), Vec3::new(0.2, 0.33, 0.05)];
    assembled([(fronds, leaves::frond("fern", 1.3, greens, 0.4, random))])
}
