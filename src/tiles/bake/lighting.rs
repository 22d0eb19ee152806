//! Takes out slow changes of tone, which would turn into a chessboard when tiles are laid. What of them is not the
//! light's doing is kept, as the set's broad variation.

use crate::color;
use crate::tiles::field::Field;
use crate::tiles::{Map, Picture, Texel, Tile, Variation};
use glam::{UVec2, Vec2, Vec4};
use rayon::prelude::*;

/// Four of a texel's values, above zero, that can be scaled.
#[derive(Clone, Copy)]
enum Tone {
    /// Linear colour, and roughness.
    Look,
    Height,
}

impl Tone {
    /// Keep gains sane near zero.
    const OFFSETS: Vec4 = Vec4::new(0.004, 0.004, 0.004, 0.05);

    fn all_of(picture: &Picture) -> impl Iterator<Item = Self> + use<> {
        [Self::Look].into_iter().chain(picture.has(Map::Height).then_some(Self::Height))
    }

    fn of(self, texel: &Texel) -> Vec4 {
        match self {
            Self::Look => texel.light().extend(f32::from(texel.roughness) / 255.0) + Self::OFFSETS,
            Self::Height => Vec4::splat(f32::from(texel.height) / 65535.0 + 1.0),
        }
    }

    fn scale(self, picture: &mut Picture, gain: impl Fn(UVec2) -> Vec4 + Sync) {
        let (width, has_roughness) = (picture.size().x as usize, picture.has(Map::Roughness));
        picture.texels_mut().par_chunks_mut(width).enumerate().for_each(|(y, row)| {
            for (texel, x) in row.iter_mut().zip(0..) {
                let new = self.of(texel) * gain(UVec2::new(x, y as u32));
                if let Self::Height = self {
                    texel.height = ((new.x - 1.0) * 65535.0 + 0.5) as u16;
                    continue;
                }
                let new = new - Self::OFFSETS;
                texel.color[..3].copy_from_slice(&new.truncate().to_array().map(color::to_byte));
                texel.roughness = if has_roughness { (new.w * 255.0 + 0.5) as u8 } else { texel.roughness };
            }
        });
    }

    /// The logarithm of all that changes more slowly than `reach` texels, over the photo's mean.
    fn broad_part(self, photo: &Picture, reach: f32) -> Field<Vec4> {
        const RADIUS: u32 = 6;
        let size = (photo.size().as_vec2() * (RADIUS as f32 / reach).min(1.0)).ceil().as_uvec2();
        let coarse = Field::shrunk(photo.size(), size, |at| self.of(&photo[at]));
        // The geometric mean, so that one bright side does not lift the whole.
        let target = coarse.blurred(RADIUS, false).map(|value| value.ln()).mean().exp();
        let mut gain = coarse.map(|_| Vec4::ONE);
        // A blur underrates a slope at the picture's edge, so what it missed is taken out again.
        for _ in 0..3 {
            let remaining = Field::from_fn(size, |at| coarse[at] * gain[at]).blurred(RADIUS, false);
            gain = Field::from_fn(size, |at| {
                (gain[at] * target / remaining[at]).clamp(Vec4::splat(0.1), Vec4::splat(10.0))
            });
        }
        gain.map(|gain| -gain.ln())
    }

    fn divide(self, photo: &mut Picture, logarithm: &Field<Vec4>) {
        let (gain, size) = (logarithm.map(|value| (-*value).exp()), photo.size());
        self.scale(photo, |at| gain.stretched(at, size));
    }
}

/// A photo's slow changes of look, as logarithms, and the part of them that is the material's own.
pub(super) struct Broad {
    whole: Field<Vec4>,
    own: Field<Vec4>,
    reach: f32,
}

impl Broad {
    /// At a `flatten` of ½ the light is a slope and a vignette; at 0 it is nothing, and at 1 everything.
    pub fn of(photo: &Picture, reach: f32, flatten: f32) -> Self {
        let whole = Tone::Look.broad_part(photo, reach);
        let (smooth, [first, rest]) =
            (quadratic_fit(&whole), [2.0 * flatten, 2.0 * flatten - 1.0].map(|share| share.clamp(0.0, 1.0)));
        // Light has no part in roughness.
        let light = |at: UVec2| (smooth[at] * first + (whole[at] - smooth[at]) * rest).with_w(0.0);
        Self { own: Field::from_fn(whole.size, |at| whole[at] - light(at)), whole, reach }
    }

    /// For patches, whose tones must all agree.
    pub fn take_all_from(&self, photo: &mut Picture) {
        Tone::Look.divide(photo, &self.whole);
        if photo.has(Map::Height) {
            Tone::Height.divide(photo, &Tone::Height.broad_part(photo, self.reach));
        }
    }

    /// For whole pieces, which keep their own tones.
    pub fn take_light_from(&self, photo: &mut Picture) {
        Tone::Look.divide(photo, &Field::from_fn(self.whole.size, |at| self.whole[at] - self.own[at]));
    }

    /// `tiles` is how many the photo spans.
    pub fn variation(&self, tiles: Vec2) -> Variation {
        Variation::of(&self.own.map(|value| value.exp()), tiles)
    }
}

/// By projection on Legendre's polynomials.
fn quadratic_fit(field: &Field<Vec4>) -> Field<Vec4> {
    let terms = |at: UVec2| {
        let Vec2 { x, y } = 2.0 * (at.as_vec2() + 0.5) / field.size.as_vec2() - 1.0;
        [x, y, x * y, x * x - 1.0 / 3.0, y * y - 1.0 / 3.0]
    };
    let weight = |term: usize| {
        let norm = Field::from_fn(field.size, |at| terms(at)[term].powi(2)).mean().max(1e-6);
        Field::from_fn(field.size, |at| field[at] * terms(at)[term]).mean() / norm
    };
    let weights: [Vec4; 5] = std::array::from_fn(weight);
    Field::from_fn(field.size, |at| weights.iter().zip(terms(at)).map(|(weight, term)| weight * term).sum())
}

/// Takes out the blotches that all tiles have in common, which from far away would show as a grid.
/// The correction wraps round the tile, so borders that matched still do.
pub(super) fn cancel_lattice(tiles: &mut [Tile]) {
    const CELLS: u32 = 32;
    let size = tiles[0].picture.size();
    let coarse_size = size.min(UVec2::splat(CELLS));
    for tone in Tone::all_of(&tiles[0].picture) {
        let coarse: Vec<_> =
            tiles.par_iter().map(|tile| Field::shrunk(size, coarse_size, |at| tone.of(&tile.picture[at]))).collect();
        let common =
            Field::from_fn(coarse_size, |at| coarse.iter().map(|tile| tile[at]).sum::<Vec4>()).blurred(1, true);
        let mean = common.mean();
        // Stretching clamps at the edges, so the gain is enlarged first, three tiles wide, and its middle kept.
        let repeated = Field::from_fn(coarse_size * 3, |at| mean / common[at % coarse_size]);
        let gain = Field::from_fn(size, |at| repeated.stretched(at + size, size * 3));
        tiles.par_iter_mut().for_each(|tile| tone.scale(&mut tile.picture, |at| gain[at]));
    }
}
