//! What the sampler lab shows: a test card, and a die whose six faces are charts of one atlas.

use glam::{IVec2, Vec2, Vec3};
use image::{Rgb, RgbImage};

/// Where each face of the die lies in its 4×4 atlas, unfolded as a cross, with its normal and its rightward axis.
const FACES: [([u32; 2], Vec3, Vec3); 6] = [
    ([1, 1], Vec3::Z, Vec3::X),
    ([1, 0], Vec3::Y, Vec3::X),
    ([0, 1], Vec3::NEG_X, Vec3::Z),
    ([2, 1], Vec3::X, Vec3::NEG_Z),
    ([1, 2], Vec3::NEG_Y, Vec3::X),
    ([3, 1], Vec3::NEG_Z, Vec3::NEG_X),
];

/// Sixteen texels of a letter F, which looks different in every mirror, inside four coloured edges.
pub fn card() -> RgbImage {
    RgbImage::from_fn(16, 16, |x, y| {
        Rgb(match (x, y) {
            (_, 0) => [214, 69, 54],
            (15, _) => [72, 160, 84],
            (_, 15) => [58, 112, 200],
            (0, _) => [236, 190, 60],
            (4..=6, 3..=12) | (4..=11, 3..=4) | (4..=9, 7..=8) => [30, 32, 40],
            _ if (x + y) % 2 == 0 => [235, 232, 222],
            _ => [205, 202, 194],
        })
    })
}

/// Checks and fine lines, which show aliasing and blur at once.
pub fn checks() -> RgbImage {
    RgbImage::from_fn(256, 256, |x, y| {
        Rgb(match (x % 128 < 3 || y % 128 < 3, (x / 32 + y / 32) % 2) {
            (true, _) => [214, 69, 54],
            (_, 0) => [225, 222, 212],
            _ => [52, 56, 68],
        })
    })
}

pub fn die_atlas() -> RgbImage {
    const COLORS: [[u8; 3]; 6] =
        [[214, 69, 54], [236, 190, 60], [72, 160, 84], [58, 112, 200], [150, 92, 184], [70, 178, 184]];
    RgbImage::from_fn(512, 512, |x, y| {
        let Some(face) = FACES.iter().position(|(cell, ..)| *cell == [x / 128, y / 128]) else {
            return Rgb([44, 46, 54]);
        };
        let (at, pips) = (Vec2::new((x % 128) as f32, (y % 128) as f32) - 63.5, face + 1);
        let places = [
            (IVec2::ZERO, pips % 2 == 1),
            (IVec2::ONE, pips > 1),
            (IVec2::new(1, -1), pips > 3),
            (IVec2::X, pips == 6),
        ];
        let on_pip = places.iter().any(|(place, used)| {
            *used && [1.0, -1.0].iter().any(|sign| at.distance(place.as_vec2() * 32.0 * sign) < 12.0)
        });
        Rgb(if on_pip || at.abs().max_element() > 60.0 { [240, 238, 230] } else { COLORS[face] })
    })
}

/// A binary glTF of the die, which names `die.png` beside it.
pub fn die_model() -> Vec<u8> {
    let mut floats = Vec::<f32>::new();
    for (cell, normal, right) in FACES {
        for corner in [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]].map(Vec2::from) {
            floats
                .extend((0.5 * normal + (corner.x - 0.5) * right + (corner.y - 0.5) * right.cross(normal)).to_array());
            floats.extend(((Vec2::from(cell.map(|index| index as f32)) + corner) / 4.0).to_array());
        }
    }
    let bytes = 4 * floats.len();
    let json = format!(
        r#"{{"asset":{{"version":"2.0"}},"scene":0,"scenes":[{{"nodes":[0]}}],"nodes":[{{"mesh":0}}],
"meshes":[{{"primitives":[{{"attributes":{{"POSITION":0,"TEXCOORD_0":1}},"material":0}}]}}],
"materials":[{{"name":"faces","pbrMetallicRoughness":{{"baseColorTexture":{{"index":0}},"metallicFactor":0,"roughnessFactor":0.4}}}}],
"textures":[{{"source":0}}],"images":[{{"uri":"die.png"}}],"buffers":[{{"byteLength":{bytes}}}],
"bufferViews":[{{"buffer":0,"byteLength":{bytes},"byteStride":20}}],
"accessors":[{{"bufferView":0,"componentType":5126,"count":36,"type":"VEC3","min":[-0.5,-0.5,-0.5],"max":[0.5,0.5,0.5]}},
{{"bufferView":0,"byteOffset":12,"componentType":5126,"count":36,"type":"VEC2"}}]}}"#
    );
    let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
    let model = gltf::Glb { header, json: json.as_bytes().into(), bin: Some(bytemuck::cast_slice(&floats).into()) };
    model.to_vec().expect("writing to memory cannot fail")
}
