//! All that a photo's maps tell of where its joints are.

use crate::tiles::field::Field;
use crate::tiles::{Map, Picture, Texel};
use glam::{IVec2, Vec2};

/// The shorter side at which a photo is studied.
pub(super) const STUDY_SIDE: u32 = 1024;

pub(super) struct Evidence {
    /// Brightness and two of hue; then any height, and how hollow the normals are. All are in about levels of 255.
    pub channels: Vec<Field<f32>>,
    /// The photo's texels to one of theirs.
    pub scale: Vec2,
}

impl Evidence {
    pub fn of(photo: &Picture) -> Self {
        let whole = photo.size().as_vec2();
        let size = (whole * (STUDY_SIDE as f32 / whole.min_element()).min(1.0)).round().as_uvec2();
        let shrunk = |value: &(dyn Fn(&Texel) -> f32 + Sync)| Field::shrunk(photo.size(), size, |at| value(&photo[at]));
        let colors = Field::shrunk(photo.size(), size, |at| glam::Vec4::from(photo[at].color.map(f32::from)));
        let mixes = [[0.3, 0.5, 0.2, 0.0], [1.0, -1.0, 0.0, 0.0], [0.5, 0.5, -1.0, 0.0]];
        let mut channels = Vec::from(mixes.map(|mix| colors.map(|color| color.dot(mix.into()))));
        channels.extend(photo.has(Map::Height).then(|| shrunk(&|texel| f32::from(texel.height) / 257.0)));
        if photo.has(Map::Normal) {
            let [right, up] = [0, 1].map(|axis| shrunk(&|texel| texel.normal[axis].into()));
            let change = |lean: &Field<f32>, at: IVec2, step: IVec2| lean.clamped(at + step) - lean.clamped(at - step);
            let hollow = |at: IVec2| change(&up, at, 2 * IVec2::Y) - change(&right, at, 2 * IVec2::X);
            channels.push(Field::from_fn(size, |at| hollow(at.as_ivec2())));
        }
        Self { channels, scale: whole / size.as_vec2() }
    }

    pub fn size(&self) -> glam::UVec2 {
        self.channels[0].size
    }

    pub fn transposed(&self) -> Self {
        Self {
            channels: self.channels.iter().map(Field::transposed).collect(),
            scale: Vec2::new(self.scale.y, self.scale.x),
        }
    }
}

/// The value that this share of them lie below, or zero if there are none.
pub(super) fn quantile(values: impl IntoIterator<Item = f32>, share: f32) -> f32 {
    let mut values = Vec::from_iter(values);
    let rank = ((values.len() as f32 * share) as usize).min(values.len().saturating_sub(1));
    if values.is_empty() { 0.0 } else { *values.select_nth_unstable_by(rank, f32::total_cmp).1 }
}

pub(super) fn median(values: impl IntoIterator<Item = f32>) -> f32 {
    quantile(values, 0.5)
}

/// Where the parabola through three values a step apart has its top, in steps from the middle one.
pub(super) fn summit([before, peak, after]: [f32; 3]) -> f32 {
    (0.5 * (before - after) / (before - 2.0 * peak + after).min(-1e-9)).clamp(-0.5, 0.5)
}
