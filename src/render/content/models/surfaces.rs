//! Stone, bark, wood and plaster, as small pictures that repeat.

use super::ramp;
use crate::color;
use crate::color::Encoding;
use crate::model::{ModelMaterial, Sides, Slot, Texture, TextureUse};
use crate::random::Random;
use crate::tiles::field::Field;
use glam::{IVec2, UVec2, Vec2, Vec3};
use image::RgbaImage;
use std::sync::{Arc, LazyLock};

/// Octaves of smooth noise from about −1 to 1, with `cells` of the largest to a unit. It repeats after one unit.
pub(super) fn noise(at: Vec2, cells: [i32; 2], octaves: u32, seed: u64) -> f32 {
    let octave = |number: u32| {
        let cells = IVec2::from(cells) << number;
        let place = at * cells.as_vec2();
        let value = |x, y| {
            let cell = (place.floor().as_ivec2() + IVec2::new(x, y)).rem_euclid(cells);
            Random::new(seed << 8 | u64::from(number), (cell.x as u64) << 32 | cell.y as u64).between(-1.0, 1.0)
        };
        let eased = place.fract_gl().map(|share| ramp(0.0, 1.0, share));
        let columns = Vec2::new(value(0, 0), value(1, 0)).lerp(Vec2::new(value(0, 1), value(1, 1)), eased.y);
        columns.dot(Vec2::new(1.0 - eased.x, eased.x)) * 0.62_f32.powi(number as i32)
    };
    0.7 * (0..octaves).map(octave).sum::<f32>()
}

pub(super) fn texture(name: &str, encoding: Encoding, levels: Vec<RgbaImage>) -> TextureUse {
    TextureUse::plain(Arc::new(Texture { name: name.to_owned(), encoding, layers: vec![levels] }))
}

/// `slope` is how far the normal leans to the picture's right and to its bottom.
pub(super) fn normal_bytes(slope: Vec2) -> image::Rgba<u8> {
    (Vec3::new(slope.x, -slope.y, 1.0).normalize().extend(1.0) * 127.5 + 128.0)
        .to_array()
        .map(|value| value as u8)
        .into()
}

/// `point` gives the colour at a place, and the height in texels.
fn painted(name: &str, side: u32, point: impl Fn(Vec2) -> (Vec3, f32)) -> ModelMaterial {
    let points = Field::from_fn(UVec2::splat(side), |at| point(at.as_vec2() / side as f32));
    let height = |x: u32, y: u32| points[UVec2::new(x, y) % side].1;
    let colors = |x, y| points[UVec2::new(x, y)].0.extend(1.0).to_array().map(color::to_byte).into();
    let normals = |x, y| normal_bytes(height(x, y) - Vec2::new(height(x + 1, y), height(x, y + 1)));
    let map = |kind, encoding, picture| TextureUse {
        anisotropy: 4.0,
        ..texture(&format!("{name} {kind}"), encoding, vec![picture])
    };
    ModelMaterial { sides: Sides::Front, ..ModelMaterial::plain(name, Vec3::ONE) }
        .with(Slot::Color, map("colours", Encoding::Srgb, RgbaImage::from_fn(side, side, colors)))
        .with(Slot::Normal, map("normals", Encoding::Linear, RgbaImage::from_fn(side, side, normals)))
}

/// Pale and weathered, with lichen.
pub(super) fn stone() -> ModelMaterial {
    static STONE: LazyLock<ModelMaterial> = LazyLock::new(|| {
        painted("stone", 384, |at| {
            let (lumps, grain) = (noise(at, [6, 6], 5, 1), noise(at, [96, 96], 2, 2));
            let (flaked, pits) = (ramp(0.0, 0.08, lumps), ramp(0.45, 0.8, noise(at, [48, 64], 2, 3)));
            let stain = noise(at, [5, 3], 5, 4);
            let bare = Vec3::new(0.5, 0.46, 0.39) * (1.0 + 0.4 * stain + 0.2 * grain - 0.4 * pits - 0.08 * flaked);
            let lichen = ramp(0.4, 0.55, noise(at, [12, 12], 4, 5));
            (
                bare.lerp(Vec3::new(0.58, 0.59, 0.47), 0.7 * lichen),
                9.0 * lumps + 1.2 * flaked + 0.7 * grain - 1.5 * pits,
            )
        })
    });
    STONE.clone()
}

pub(super) fn furrowed_bark() -> ModelMaterial {
    painted("bark", 128, |at| {
        let ridge = noise(at, [8, 2], 3, 6).abs().sqrt();
        let color =
            Vec3::new(0.2, 0.155, 0.115).lerp(Vec3::new(0.15, 0.17, 0.09), ramp(0.0, 0.6, noise(at, [2, 2], 3, 7)));
        (color * (0.3 + ridge + 0.2 * noise(at, [32, 16], 2, 8)), 4.0 * ridge)
    })
}

pub(super) fn birch_bark() -> ModelMaterial {
    painted("bark", 128, |at| {
        let scar = ramp(0.25, 0.5, noise(at, [3, 14], 3, 9) + 0.4 * noise(at, [2, 2], 2, 10));
        (Vec3::new(0.6, 0.58, 0.52).lerp(Vec3::splat(0.04), scar), -scar)
    })
}

pub(super) fn wood() -> ModelMaterial {
    painted("wood", 128, |at| {
        let grain = noise(at, [32, 3], 3, 11);
        (Vec3::new(0.3, 0.22, 0.15) * (1.0 + 0.45 * grain), 0.5 * grain)
    })
}

pub(super) fn plaster() -> ModelMaterial {
    painted("plaster", 128, |at| {
        let lumps = noise(at, [4, 4], 5, 12);
        (Vec3::new(0.7, 0.64, 0.52) * (1.0 + 0.1 * lumps), 0.8 * lumps)
    })
}
