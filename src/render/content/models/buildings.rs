//! A timber-framed cottage, whose door is toward +Z, and a lantern on a post.

use super::masonry::{Masonry, Wall};
use super::shapes::Block;
use super::{assembled, surfaces};
use crate::description::lights::Light;
use crate::model::{Model, ModelMaterial, Triangles, Vertex};
use crate::random::Random;
use crate::values::Rgb;
use glam::{Quat, Vec3, Vec3Swizzles};

/// To the corner of the walls at the eaves.
const CORNER: Vec3 = Vec3::new(3.6, 2.9, 2.4);
const RIDGE: f32 = 5.5;
const PLINTH: f32 = 0.72;
const CANDLELIGHT: Vec3 = Vec3::new(1.0, 0.5, 0.16);

fn glowing(strength: f32) -> ModelMaterial {
    ModelMaterial { emission: strength * CANDLELIGHT, ..ModelMaterial::plain("glass", Vec3::splat(0.03)) }
}

fn dark(block: Block) -> Block {
    Block { color: Vec3::splat(0.4), ..block }
}

pub(super) fn cottage(random: &mut Random) -> Model {
    let ([mut walls, mut timber, mut panes, mut roof], mut masonry) = (<[Triangles; 4]>::default(), Masonry::default());
    walls.add_block(Block::new(Vec3::Y * CORNER.y / 2.0, CORNER * Vec3::new(2.0, 1.0, 2.0)), random);
    for (out, along) in [Vec3::Z, Vec3::X, Vec3::NEG_Z, Vec3::NEG_X].map(|out| (out, Vec3::Y.cross(out))) {
        let (middle, half_length) = (out * CORNER, along.dot(along * CORNER));
        let skyline = [[0.0, PLINTH], [2.0 * half_length, PLINTH]];
        masonry.add_wall(
            &Wall { start: middle - half_length * along, along, thickness: 0.3, skyline: &skyline, arches: &[] },
            random,
        );
        add_frame(&mut timber, &mut panes, [middle, along], out == Vec3::Z, random);
        if out.x != 0.0 {
            add_gable(&mut walls, &mut timber, out, random);
        } else {
            add_shingles(&mut roof, out, random);
        }
    }
    let chimney = [[0.0, RIDGE + 1.0], [0.9, RIDGE + 1.0]];
    let start = Vec3::new(CORNER.x + 0.2, 0.0, 0.45);
    masonry.add_wall(&Wall { start, along: Vec3::NEG_Z, thickness: 0.8, skyline: &chimney, arches: &[] }, random);
    masonry.stones.append(&masonry.core, &Default::default());
    let tiles = ModelMaterial { name: "roof".into(), ..surfaces::stone() };
    let stones = Triangles { is_facing: true, ..masonry.stones };
    assembled([
        (walls, surfaces::plaster()),
        (timber, surfaces::wood()),
        (panes, glowing(1.5)),
        (roof, tiles),
        (stones, surfaces::stone()),
    ])
}

/// The posts and rails of one wall, which part it into five panels. Two hold windows.
fn add_frame(
    timber: &mut Triangles,
    panes: &mut Triangles,
    [middle, along]: [Vec3; 2],
    has_door: bool,
    random: &mut Random,
) {
    let at = |panel: f32, height: f32| (middle + along * CORNER * (0.4 * panel - 1.0)).with_y(height);
    let posts = (0..5).map(|panel| [panel as f32, 0.0, panel as f32, CORNER.y, 0.18]);
    let rails =
        [[0.0, CORNER.y, 5.0, CORNER.y, 0.2], [0.0, PLINTH, 1.0, CORNER.y, 0.12], [5.0, PLINTH, 4.0, CORNER.y, 0.12]];
    let window = |left: f32| {
        let bars = [
            [0.0, 1.3, 1.0, 1.3, 0.16],
            [0.0, 2.3, 1.0, 2.3, 0.16],
            [0.0, 1.8, 1.0, 1.8, 0.09],
            [0.5, 1.3, 0.5, 2.3, 0.09],
        ];
        bars.map(|[from, low, to, high, thickness]| [left + from, low, left + to, high, thickness])
    };
    for [from, low, to, high, thickness] in posts.chain(rails).chain(window(1.0)).chain(window(3.0)) {
        timber.add_block(dark(Block::beam(at(from, low), at(to, high), thickness)), random);
    }
    let slab = |panel: f32, [low, high]: [f32; 2], thickness: f32| {
        let size = (0.4 * along * CORNER).abs() + thickness * along.cross(Vec3::Y).abs();
        Block::new(at(panel + 0.5, low.midpoint(high)), size.with_y(high - low))
    };
    [1.0, 3.0].into_iter().for_each(|panel| panes.add_block(slab(panel, [1.3, 2.3], 0.04), random));
    if has_door {
        timber.add_block(slab(2.0, [0.0, 2.3], 0.44), random);
    }
}

fn add_gable(walls: &mut Triangles, timber: &mut Triangles, out: Vec3, random: &mut Random) {
    let corners =
        [[CORNER.y, -CORNER.z], [CORNER.y, CORNER.z], [RIDGE, 0.0]].map(|[y, z]| Vec3::new(out.x * CORNER.x, y, z));
    let first = walls.vertices.len() as u32;
    walls.vertices.extend(corners.map(|corner| Vertex::new(corner, out, corner.zy() / 1.6)));
    walls.add_face(&[first, first + 1, first + 2]);
    for foot in [corners[0], corners[1], corners[0].midpoint(corners[1])] {
        timber.add_block(dark(Block::beam(foot, corners[2], 0.16)), random);
    }
}

fn add_shingles(roof: &mut Triangles, out: Vec3, random: &mut Random) {
    const ROWS: u32 = 11;
    const WIDTH: f32 = 0.42;
    let (ridge, down) = (Vec3::Y * (RIDGE + 0.18), 1.17 * (out * CORNER).with_y(CORNER.y - RIDGE));
    // Each is a little flatter than the roof, and so lies over the one below.
    let turn = Quat::from_rotation_x(out.z * ((RIDGE - CORNER.y).atan2(CORNER.z) - 0.12));
    for (row, column) in (0..ROWS).flat_map(|row| (0..19).map(move |column| (row, column))) {
        let aside = WIDTH * (column as f32 - 9.25 + 0.5 * (row % 2) as f32);
        let center = ridge + down * (row as f32 + random.between(0.45, 0.6)) / ROWS as f32 + Vec3::X * aside;
        let color =
            Vec3::new(0.62, 0.3, 0.2).lerp(Vec3::new(0.4, 0.3, 0.22), random.unit()) * random.between(0.75, 1.0);
        roof.add_block(Block { turn, color, ..Block::new(center, Vec3::new(WIDTH, 0.04, 0.52)) }, random);
    }
}

pub(super) fn lantern(random: &mut Random) -> Model {
    const FLAME: Vec3 = Vec3::new(0.5, 1.95, 0.0);
    let [mut post, mut iron, mut glass] = <[Triangles; 3]>::default();
    let beams =
        [([0.0, -0.4], [0.0, 2.5], 0.11), ([-0.12, 2.35], [0.62, 2.35], 0.07), ([0.0, 1.95], [0.3, 2.35], 0.05)];
    for ([x, y], [to_x, to_y], thickness) in beams {
        post.add_block(dark(Block::beam(Vec3::new(x, y, 0.0), Vec3::new(to_x, to_y, 0.0), thickness)), random);
    }
    glass.add_block(Block::new(FLAME, Vec3::new(0.15, 0.24, 0.15)), random);
    for (height, width, thickness) in
        [(0.13, 0.22, 0.025), (0.17, 0.12, 0.06), (0.28, 0.015, 0.2), (-0.13, 0.07, 0.025)]
    {
        iron.add_block(Block::new(FLAME + height * Vec3::Y, Vec3::new(width, thickness, width)), random);
    }
    let light = Light { range: Some(7.0), ..Light::point(FLAME.into(), Rgb((4.0 * CANDLELIGHT).into())) };
    let black = ModelMaterial::plain("iron", Vec3::splat(0.03));
    Model { lamps: vec![light], ..assembled([(post, surfaces::wood()), (iron, black), (glass, glowing(3.5))]) }
}
