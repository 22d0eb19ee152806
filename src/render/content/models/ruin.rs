//! A ruined chapel, about 10 m by 19 m. Its gable is toward −Z, and the wall that still stands is toward −X.

use super::masonry::{Arch, Masonry, Wall};
use super::shapes::Block;
use super::{assembled, in_ball, leaves, surfaces};
use crate::model::{Model, Triangles};
use crate::random::Random;
use glam::{Quat, Vec3};

const HALF_WIDTH: f32 = 4.6;
const HALF_LENGTH: f32 = 9.0;
const THICKNESS: f32 = 0.85;
const BAY: f32 = 3.5;

pub(super) fn ruin(random: &mut Random) -> Model {
    let mut masonry = Masonry::default();
    add_gable(&mut masonry, random);
    add_sides(&mut masonry, random);
    add_rubble(&mut masonry, random);
    let ivy = leaves::twig(0.13, Vec3::new(0.09, 0.2, 0.04), random);
    let facing = |mesh| Triangles { is_facing: true, ..mesh };
    let mortar = crate::model::ModelMaterial { name: "mortar".into(), ..surfaces::stone() };
    assembled([(facing(masonry.stones), surfaces::stone()), (facing(masonry.ivy), ivy), (masonry.core, mortar)])
}

fn add_gable(masonry: &mut Masonry, random: &mut Random) {
    let (width, middle) = (2.0 * HALF_WIDTH + THICKNESS, HALF_WIDTH + THICKNESS / 2.0);
    let window = Arch { center: middle, half_width: 1.9, sill: 2.7, spring: 7.2 };
    let skyline = [[0.0, 8.9], [middle, 14.2], [middle + 1.9, 12.2], [middle + 3.2, 9.6], [width, 7.2]];
    let start = Vec3::new(-middle, 0.0, -HALF_LENGTH - THICKNESS / 2.0);
    let slit = Arch { center: middle, half_width: 0.25, sill: 11.3, spring: 12.1 };
    let gable = Wall { start, along: Vec3::X, thickness: THICKNESS, skyline: &skyline, arches: &[window, slit] };
    masonry.add_wall(&gable, random);
    masonry.add_tracery(&gable, &window, random);
    masonry.add_ivy(&gable, width - 1.3, 7.5, random);

    let door = Arch { center: middle, half_width: 1.15, sill: -2.0, spring: 2.4 };
    let skyline = [[0.0, 1.6], [2.4, 2.6], [3.2, 4.6], [middle + 0.6, 5.0], [middle + 2.2, 2.2], [width, 0.6]];
    masonry.add_wall(&Wall { start: start.with_z(-start.z), skyline: &skyline, arches: &[door], ..gable }, random);
}

fn add_sides(masonry: &mut Masonry, random: &mut Random) {
    let bays = [0.0, 1.0, 2.0, 3.0, 4.0].map(|bay| 2.1 + BAY * bay);
    let windows = bays.map(|center| Arch { center, half_width: 0.85, sill: 1.9, spring: 5.3 });
    let skyline =
        [[0.0, 8.9], [7.0, 8.4], [11.0, 7.9], [13.2, 6.2], [15.2, 4.4], [16.5, 2.2], [2.0 * HALF_LENGTH, 1.7]];
    let start = Vec3::new(-HALF_WIDTH, 0.0, -HALF_LENGTH);
    let standing = Wall { start, along: Vec3::Z, thickness: THICKNESS, skyline: &skyline, arches: &windows };
    masonry.add_wall(&standing, random);
    masonry.add_ivy(&standing, 0.6, 6.0, random);
    masonry.add_ivy(&standing, 11.0, 8.0, random);
    for (bay, height) in [(0.0, 6.6), (1.0, 6.6), (2.0, 6.2), (3.0, 4.2)] {
        let foot = start + Vec3::new(-THICKNESS / 2.0, 0.0, bays[0] + BAY * (bay + 0.5));
        let skyline = [[0.0, height], [0.7, height - 1.5], [1.3, 1.4]];
        masonry.add_wall(
            &Wall { start: foot, along: Vec3::NEG_X, thickness: 0.7, skyline: &skyline, arches: &[] },
            random,
        );
    }

    let arcade = [bays[0], bays[1]].map(|center| Arch { center, half_width: 1.3, sill: -2.0, spring: 3.3 });
    let skyline = [[0.0, 7.2], [3.6, 6.2], [5.2, 5.0], [7.0, 3.9], [7.8, 3.6], [7.9, 0.9], [10.0, 0.4], [11.0, -1.0]];
    let fallen = Wall { start: start.with_x(HALF_WIDTH), skyline: &skyline, arches: &arcade, ..standing };
    masonry.add_wall(&fallen, random);
    masonry.add_ivy(&fallen, 0.5, 6.0, random);
}

fn add_rubble(masonry: &mut Masonry, random: &mut Random) {
    for [x, z, radius] in [[4.9, 0.8, 1.9], [5.2, 6.0, 1.5], [-3.0, 6.6, 1.5], [1.5, -5.0, 2.5]] {
        for _ in 0..14 {
            let offset = in_ball(random).with_y(0.0);
            let center = Vec3::new(x, 0.05 + 0.3 * (1.0 - 1.5 * offset.length()).max(0.0), z) + radius * offset;
            let turn = Quat::from_scaled_axis(in_ball(random) * Vec3::new(0.7, 3.0, 0.7));
            let size = Vec3::new(random.between(0.45, 0.95), 0.38, random.between(0.4, 0.7));
            masonry.add_stone(Block { turn, ..Block::new(center, size) }, 0.7, random);
        }
    }
}
