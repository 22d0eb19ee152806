//! Broad variation: the changes of tone that are larger than a tile, as a second and much coarser set of Wang tiles.

use super::field::Field;
use crate::random::Random;
use glam::{IVec2, UVec2, Vec2, Vec4};
use image::RgbaImage;
use rayon::prelude::*;

/// The side of the sample that is kept, and its texels along one fine tile.
const SIDE: u32 = 32;
const TEXELS_TO_A_TILE: f32 = 4.0;
/// From one border of a coarse tile to the other. It spans 32 fine ones, as wang.glsl has it.
const COARSE_TEXELS: u32 = 128;
/// The deviation of brightness that even the evenest ground has from place to place.
const LEAST_DEVIATION: f32 = 0.1;

/// A sample of a material's gains in red, green, blue and roughness.
#[derive(Clone, Debug, PartialEq)]
pub struct Variation {
    /// 128 is a gain of 1.
    sample: Vec<[u8; 4]>,
}

/// Gentle mottling, for a set that has no photo to take any from.
impl Default for Variation {
    fn default() -> Self {
        Self::of(&Field::from_fn(UVec2::ONE, |_| Vec4::ONE), Vec2::ONE)
    }
}

impl Variation {
    /// From a photo's gains, which span so many tiles.
    pub(super) fn of(gains: &Field<Vec4>, tiles: Vec2) -> Self {
        let size = (tiles * TEXELS_TO_A_TILE).round().max(Vec2::ONE).as_uvec2();
        let own = Field::from_fn(UVec2::splat(SIDE), |at| gains.stretched(mirrored(at.as_ivec2(), size), size));
        let (mean, mut random) = (own.mean(), Random::new(0, 0));
        let own = own.map(|gain| gain / mean - 1.0);
        let lacking = (LEAST_DEVIATION.powi(2) - own.map(|change| change.y * change.y).mean()).max(0.0).sqrt();

        // Paler ground is drier: warmer and rougher. Hue also wanders by itself, too little to tint a grey.
        let white = Field::from_fn(own.size, |_| {
            Vec4::new(1.07, 1.0, 0.93, 0.4) * random.between(-1.0, 1.0)
                + Vec4::new(0.12, 0.0, -0.1, 0.0) * random.between(-1.0, 1.0)
        });
        let mottling = white.blurred(1, true).sharp_part(8);
        let scale = lacking / mottling.map(|change| change.y * change.y).mean().sqrt();
        Self {
            sample: own
                .values
                .iter()
                .zip(&mottling.values)
                .map(|(own, mottling)| encoded(own + mottling * scale))
                .collect(),
        }
    }

    /// As a manifest holds it.
    pub fn as_bytes(&self) -> &[u8] {
        self.sample.as_flattened()
    }

    /// Nothing, if there are not as many bytes as [`as_bytes`](Self::as_bytes) gives.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        (bytes.len() == 4 * (SIDE * SIDE) as usize).then(|| Self { sample: bytes.as_chunks().0.to_vec() })
    }

    /// The 16 corner tiles in two colours, in the order that wang.glsl numbers them. 128 is a gain of 1, and the
    /// outermost texels lie on the borders.
    ///
    /// Each is a blend of windows from the sample, at its own size and at three times that. The blend keeps their
    /// variance, and a window on a border depends only on the colours there.
    pub fn tiles(&self) -> Vec<RgbaImage> {
        /// The texels between windows, how much the sample is enlarged, and its strength.
        const OCTAVES: [(u32, f32, f32); 2] = [(16, 1.0, 0.8), (32, 3.0, 0.6)];
        let sample = Field {
            size: UVec2::splat(SIDE),
            values: self.sample.iter().map(|bytes| Vec4::from(bytes.map(f32::from)) / 128.0 - 1.0).collect(),
        };
        let tile = |number: u32| {
            let octaves = OCTAVES.map(|(spacing, ..)| {
                Field::from_fn(UVec2::splat(COARSE_TEXELS / spacing + 2), |node| {
                    window(number, node, COARSE_TEXELS / spacing)
                })
            });
            RgbaImage::from_fn(COARSE_TEXELS, COARSE_TEXELS, |x, y| {
                let place = UVec2::new(x, y).as_vec2() * COARSE_TEXELS as f32 / (COARSE_TEXELS - 1) as f32;
                let parts = OCTAVES.iter().zip(&octaves).map(|(&(spacing, zoom, strength), windows)| {
                    strength * blended(&sample, windows, place / spacing as f32, spacing as f32 / zoom)
                });
                encoded(parts.sum()).into()
            })
        };
        (0..16).into_par_iter().map(tile).collect()
    }
}

fn encoded(change: Vec4) -> [u8; 4] {
    (change * 128.0 + 128.5).to_array().map(|value| value as u8)
}

fn mirrored(at: IVec2, size: UVec2) -> UVec2 {
    let period = 2 * size.as_ivec2();
    at.rem_euclid(period).min((-1 - at).rem_euclid(period)).as_uvec2()
}

/// Where in the sample the window at a node of a tile is from. `last` is the node on the far border.
fn window(tile: u32, node: UVec2, last: u32) -> Vec2 {
    let corner = |x: u32, y: u32| tile >> (3 - 2 * y - x) & 1;
    let [x, y] = node.to_array().map(|place| (place % last == 0).then_some(place / last));
    let colors = match (x, y) {
        (Some(x), Some(y)) => corner(x, y),
        (Some(x), None) => 2 * corner(x, 0) + corner(x, 1),
        (None, Some(y)) => 2 * corner(0, y) + corner(1, y),
        (None, None) => tile,
    };
    let mut random = Random::new((last << 8 | colors).into(), (node % last).dot(UVec2::new(1, last)).into());
    Vec2::new(random.unit(), random.unit()) * 2.0 * SIDE as f32
}

/// `place` is in nodes, which are `stride` texels of the sample apart.
fn blended(sample: &Field<Vec4>, windows: &Field<Vec2>, place: Vec2, stride: f32) -> Vec4 {
    /// The sample and its mirror images repeat after this many texels.
    const PERIOD: u32 = 2 * SIDE;
    let corners = |place: Vec2| {
        let (low, Vec2 { x, y }) = (place.as_uvec2(), place - place.as_uvec2().as_vec2());
        let weights = [(1.0 - x) * (1.0 - y), x * (1.0 - y), (1.0 - x) * y, x * y];
        [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|step| low + step).into_iter().zip(weights)
    };
    let texel = |at: UVec2| sample[(at % PERIOD).min(PERIOD - 1 - at % PERIOD)];
    let bilinear =
        |at: Vec2| corners(at + PERIOD as f32).fold(Vec4::ZERO, |sum, (at, weight)| sum + texel(at) * weight);
    let of_window = |node: UVec2| bilinear(windows[node] + (place - node.as_vec2()) * stride);
    let sum = corners(place).fold(Vec4::ZERO, |sum, (node, weight)| sum + of_window(node) * weight);
    sum / corners(place).map(|(_, weight)| weight * weight).sum::<f32>().sqrt()
}
