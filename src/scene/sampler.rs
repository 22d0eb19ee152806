//! A texture's sampler, spelled out, and the arithmetic that it stands for.

use glam::{IVec2, UVec2, Vec2};
use serde::{Deserialize, Serialize};

/// What lies outside coordinates 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Wrap {
    /// The picture again.
    #[default]
    Repeat,
    /// The picture again, every other one mirrored.
    MirroredRepeat,
    /// Its outermost texels.
    ClampToEdge,
    /// Black.
    Border,
}

impl Wrap {
    /// The texel that `index` stands for in a row of `size`, or nothing for the border.
    pub fn apply(self, index: i32, size: u32) -> Option<u32> {
        let size = size as i32;
        let wrapped = match self {
            Self::Repeat => index.rem_euclid(size),
            Self::MirroredRepeat => index.rem_euclid(2 * size).min((!index).rem_euclid(2 * size)),
            Self::ClampToEdge => index.clamp(0, size - 1),
            Self::Border => index,
        };
        (0..size).contains(&wrapped).then_some(wrapped as u32)
    }
}

/// How texels of one level are combined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TexelFilter {
    /// The one that the point is in.
    Nearest,
    /// The four round the point.
    #[default]
    Bilinear,
}

/// How mip levels are used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mips {
    /// Level 0 alone.
    None,
    /// The nearest level.
    Nearest,
    /// A blend of two.
    #[default]
    Linear,
}

/// The `sampler` table of a material.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct SamplerSettings {
    /// Across and down.
    pub wrap: [Wrap; 2],
    /// Where a texel is larger than a pixel.
    pub magnify: TexelFilter,
    /// Where it is smaller.
    pub minify: TexelFilter,
    /// How mip levels are used.
    pub mips: Mips,
    /// Added to the level of detail.
    pub lod_bias: f32,
}

/// One of the four texels round a point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tap {
    /// After wrapping; nothing for the border.
    pub texel: Option<UVec2>,
    /// Its share of the result.
    pub weight: f32,
}

impl SamplerSettings {
    /// The levels that a level of detail λ reads, with their shares, in a chain of `levels`.
    pub fn levels(&self, lod: f32, levels: u32) -> Vec<(u32, f32)> {
        let lod = lod.clamp(0.0, (levels - 1) as f32);
        match self.mips {
            Mips::None => vec![(0, 1.0)],
            Mips::Linear if lod.fract() > 0.0 => vec![(lod as u32, 1.0 - lod.fract()), (lod as u32 + 1, lod.fract())],
            _ => vec![(lod.round() as u32, 1.0)],
        }
    }

    /// The four texels round (s, t) in a level of `size`, in reading order. Texel centres are at halves.
    pub fn taps(&self, coordinates: Vec2, size: UVec2, lod: f32) -> [Tap; 4] {
        let place = coordinates * size.as_vec2() - 0.5;
        let share = match if lod > 0.0 { self.minify } else { self.magnify } {
            TexelFilter::Nearest => place.fract_gl().round(),
            TexelFilter::Bilinear => place.fract_gl(),
        };
        [[0, 0], [1, 0], [0, 1], [1, 1]].map(IVec2::from).map(|step| {
            let index = place.floor().as_ivec2().saturating_add(step);
            let texel = self.wrap[0].apply(index.x, size.x).zip(self.wrap[1].apply(index.y, size.y)).map(UVec2::from);
            Tap { texel, weight: Vec2::select(step.cmpgt(IVec2::ZERO), share, 1.0 - share).element_product() }
        })
    }
}
