//! Trees, as tubes for the wood and cards for the leaves. A card's normals are those of the mass of leaves that it is
//! part of, so a crown is lit as a whole and not card by card.

use super::{assembled, bearing, in_ball, leaves, ramp, surfaces};
use crate::model::{Model, ModelMaterial, Sides, Triangles, Vertex};
use crate::random::Random;
use glam::{UVec2, Vec3};
use std::f32::consts::PI;

/// Spreads things evenly round a stem, as plants do.
const GOLDEN_ANGLE: f32 = 2.399_963;
/// A trunk goes on this far below the ground, so that it does not stand clear of a slope.
const ROOT: f32 = 0.8;

/// A tree whose leaves grow in clumps, within an ellipsoid.
struct Broadleaf {
    crown_center: Vec3,
    crown_radii: Vec3,
    trunk_radius: f32,
    clumps: u32,
    cards_per_clump: u32,
    card_size: f32,
    /// How far its twigs hang, from 0 to 1.
    droop: f32,
}

pub(super) fn oak(random: &mut Random) -> Model {
    let (crown_center, crown_radii) = (Vec3::Y * 9.0, Vec3::new(5.2, 5.0, 5.2));
    let tree = Broadleaf {
        crown_center,
        crown_radii,
        trunk_radius: 0.42,
        clumps: 46,
        cards_per_clump: 17,
        card_size: 1.9,
        droop: 0.15,
    };
    tree.grow(surfaces::furrowed_bark(), leaves::twig(0.085, Vec3::new(0.17, 0.27, 0.04), random), random)
}

pub(super) fn birch(random: &mut Random) -> Model {
    let (crown_center, crown_radii) = (Vec3::Y * 8.8, Vec3::new(2.5, 5.0, 2.5));
    let tree = Broadleaf {
        crown_center,
        crown_radii,
        trunk_radius: 0.17,
        clumps: 36,
        cards_per_clump: 11,
        card_size: 1.45,
        droop: 0.7,
    };
    tree.grow(surfaces::birch_bark(), leaves::twig(0.07, Vec3::new(0.33, 0.38, 0.055), random), random)
}

pub(super) fn bush(random: &mut Random) -> Model {
    let (crown_center, crown_radii) = (Vec3::Y * 0.75, Vec3::new(0.95, 0.6, 0.95));
    let shrub = Broadleaf {
        crown_center,
        crown_radii,
        trunk_radius: 0.04,
        clumps: 12,
        cards_per_clump: 11,
        card_size: 0.8,
        droop: 0.0,
    };
    shrub.grow(surfaces::furrowed_bark(), leaves::twig(0.1, Vec3::new(0.14, 0.25, 0.05), random), random)
}

impl Broadleaf {
    /// Each clump's branch starts from the nearest wood that is closer to the root, so limbs fork by themselves.
    fn grow(&self, bark: ModelMaterial, foliage: ModelMaterial, random: &mut Random) -> Model {
        let (mut wood, mut cards, mut joints) = (Triangles::default(), Triangles::default(), self.trunk(random));
        wood.add_tube(&joints, 9, (6.0 * self.trunk_radius).ceil(), Vec3::ONE);
        joints.retain(|(point, _)| point.y > 0.8 * (self.crown_center.y - self.crown_radii.y));

        let mut clumps = Vec::from_iter((0..self.clumps).map(|number| {
            let height = 1.0 - 1.75 * (number as f32 + 0.5) / self.clumps as f32;
            let outward = (bearing(GOLDEN_ANGLE * number as f32) * (1.0 - height * height).sqrt()).with_y(height);
            self.crown_center
                + self.crown_radii * (outward * (1.0 - 0.5 * random.unit().powi(2)) + 0.2 * in_ball(random))
        }));
        clumps.sort_by(|a, b| a.with_y(0.0).length().total_cmp(&b.with_y(0.0).length()));
        for clump in clumps {
            let cost = |(point, radius): &(Vec3, f32)| {
                point.distance(clump) + 1.5 * (point.y - clump.y + 0.1 * self.crown_radii.y).max(0.0) - 6.0 * radius
            };
            let (start, radius) = joints.iter().copied().min_by(|a, b| cost(a).total_cmp(&cost(b))).unwrap_or_default();
            let (length, sway) = (start.distance(clump), in_ball(random) - 0.5 * Vec3::Y);
            let branch = [0.0_f32, 0.33, 0.66, 1.0].map(|share| {
                let thickness = (0.7 * radius).min(0.035 * length) * (1.0 - 0.8 * share);
                (start.lerp(clump, share) + 0.14 * length * (PI * share).sin() * sway, thickness)
            });
            wood.add_tube(&branch, 4, 1.0, Vec3::splat(0.7));
            joints.extend(&branch[1..3]);
            self.add_clump(&mut cards, clump, random);
        }
        assembled([(wood, ModelMaterial { sides: Sides::Both, ..bark }), (cards, foliage)])
    }

    fn trunk(&self, random: &mut Random) -> Vec<(Vec3, f32)> {
        let (top, mut lean) = (self.crown_center.y + 0.55 * self.crown_radii.y, Vec3::ZERO);
        let ring = |share: f32| {
            lean += 0.1 * top * share.clamp(0.0, 0.25) * in_ball(random).with_y(0.0);
            let flare = 1.0 + 0.55 * ramp(0.09, -0.02, share);
            (lean.with_y((share * top).max(-ROOT)), self.trunk_radius * flare * (1.0 - 0.88 * share.max(0.0)))
        };
        [-0.2, 0.0, 0.04, 0.12, 0.24, 0.34, 0.44, 0.54, 0.65, 0.76, 0.88, 1.0].map(ring).into()
    }

    fn add_clump(&self, cards: &mut Triangles, center: Vec3, random: &mut Random) {
        let tone = Vec3::new(random.between(0.75, 1.0), 1.0, 1.0) * random.between(0.8, 1.0);
        let shade = |point: Vec3| {
            let in_crown = (point - self.crown_center) / self.crown_radii;
            let normal = 0.7 * (point - center) / self.card_size + 0.6 * in_crown + 0.45 * Vec3::Y;
            (normal, tone * (0.5 + 0.5 * ramp(0.45, 1.15, in_crown.length())))
        };
        let outward = (center - self.crown_center).normalize_or(Vec3::Y);
        for _ in 0..self.cards_per_clump {
            let scatter = in_ball(random).normalize_or(Vec3::X) * Vec3::new(1.0, 0.55, 1.0);
            let up = (scatter + 0.35 * outward - self.droop * Vec3::Y).normalize_or(Vec3::X);
            let across = up.cross(Vec3::Y + 1.6 * in_ball(random)).normalize_or(Vec3::X);
            let size = self.card_size * random.between(0.75, 1.1);
            cards.add_card(center + 0.3 * size * (in_ball(random) - 0.5 * up), [across * size, up * size], shade);
        }
    }
}

pub(super) fn spruce(random: &mut Random) -> Model {
    const HEIGHT: f32 = 18.0;
    const LOWEST_BOUGH: f32 = 2.6;
    const BOUGHS: u32 = 150;
    let (mut wood, mut boughs) = (Triangles::default(), Triangles::default());
    let trunk = [(-ROOT, 0.4), (0.0, 0.34), (0.7, 0.25), (6.0, 0.18), (HEIGHT - 0.5, 0.015)];
    wood.add_tube(&trunk.map(|(height, radius)| (Vec3::Y * height, radius)), 8, 2.0, Vec3::new(0.9, 0.7, 0.6));
    for number in 0..BOUGHS {
        let share = (number as f32 / BOUGHS as f32).powf(0.85);
        let (foot, outward) =
            (Vec3::Y * (LOWEST_BOUGH + (HEIGHT - 0.6 - LOWEST_BOUGH) * share), bearing(GOLDEN_ANGLE * number as f32));
        let length = (0.55 + 3.3 * (1.0 - share) * (0.75 + 0.25 * ramp(0.0, 0.12, share))) * random.between(0.7, 1.12);
        let (rise, tone) = (-0.55 + 1.1 * share * share + random.between(-0.1, 0.1), random.between(0.75, 1.0));
        // Like a roof along its stem, which sags and then turns up at the tip.
        boughs.add_sheet(UVec2::new(2, 3), |uv| {
            let (out, aside) = (1.0 - uv.y, 2.0 * uv.x - 1.0);
            let sideways = aside * outward.cross(Vec3::Y);
            let height = rise * out + 0.22 * out.powi(3) - 0.22 * aside.abs();
            let normal = (0.75 * outward + 0.4 * sideways + 0.7 * Vec3::Y).normalize();
            let vertex = Vertex::new(foot + length * (out * outward + 0.36 * sideways).with_y(height), normal, uv);
            vertex.colored(Vec3::splat(tone * (0.45 + 0.55 * out)).extend(1.0))
        });
    }
    for across in [Vec3::X, Vec3::Z] {
        boughs.add_card(Vec3::Y * (HEIGHT - 1.3), [0.7 * across, 1.7 * Vec3::Y], |_| (Vec3::Y, Vec3::ONE));
    }
    let greens = [Vec3::new(0.05, 0.105, 0.035), Vec3::new(0.11, 0.19, 0.045)];
    let bark = ModelMaterial { sides: Sides::Both, ..surfaces::furrowed_bark() };
    assembled([(wood, bark), (boughs, leaves::frond("needles", 0.95, greens, 0.25, random))])
}
