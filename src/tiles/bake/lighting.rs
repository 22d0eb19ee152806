//! Takes out slow changes of tone, which would turn into a chessboard when tiles are laid.

use crate::color;
use crate::tiles::field::Field;
use crate::tiles::{Picture, Texel, Tile};
use glam::{UVec2, Vec4};
use rayon::prelude::*;

/// Linear colour, and height. The offset keeps gains sane in black.
fn tone(texel: &Texel) -> Vec4 {
    (texel.light() + 0.004).extend(f32::from(texel.height) / 65535.0 + 1.0)
}

fn apply_gain(picture: &mut Picture, gain: &Field<Vec4>) {
    let size = picture.size();
    picture.texels_mut().par_chunks_mut(size.x as usize).enumerate().for_each(|(y, row)| {
        for (texel, x) in row.iter_mut().zip(0..) {
            let new = tone(texel) * gain.stretched(UVec2::new(x, y as u32), size);
            texel.color[..3].copy_from_slice(&(new.truncate() - 0.004).to_array().map(color::to_byte));
            texel.height = ((new.w - 1.0) * 65535.0).round() as u16;
        }
    });
}

/// Evens out all that changes more slowly than `reach` texels, such as a lamp to one side or a vignette.
pub(super) fn flatten(photo: &mut Picture, reach: f32) {
    const RADIUS: u32 = 6;
    let coarse_size = (photo.size().as_vec2() * (RADIUS as f32 / reach).min(1.0)).ceil().as_uvec2();
    let coarse = Field::shrunk(photo.size(), coarse_size, |at| tone(&photo[at]));
    // The geometric mean, so that one bright side does not lift the whole.
    let target = coarse.blurred(RADIUS, false).map(|value| value.ln()).mean().exp();
    let mut gain = coarse.map(|_| Vec4::ONE);
    // A blur underrates a slope at the picture's edge, so what it missed is taken out again.
    for _ in 0..3 {
        let remaining = Field::from_fn(coarse_size, |at| coarse[at] * gain[at]).blurred(RADIUS, false);
        gain = Field::from_fn(coarse_size, |at| {
            (gain[at] * target / remaining[at]).clamp(Vec4::splat(0.1), Vec4::splat(10.0))
        });
    }
    apply_gain(photo, &gain);
}

/// Takes out the blotches that all tiles have in common, which from far away would show as a grid.
/// The correction wraps round the tile, so borders that matched still do.
pub(super) fn cancel_lattice(tiles: &mut [Tile]) {
    const CELLS: u32 = 32;
    let size = tiles[0].picture.size();
    let coarse_size = size.min(UVec2::splat(CELLS));
    let coarse: Vec<_> =
        tiles.par_iter().map(|tile| Field::shrunk(size, coarse_size, |at| tone(&tile.picture[at]))).collect();
    let common = Field::from_fn(coarse_size, |at| coarse.iter().map(|tile| tile[at]).sum::<Vec4>()).blurred(1, true);
    let mean = common.mean();
    // Stretching clamps at the edges, so the gain is enlarged first, three tiles wide, and its middle kept.
    let repeated = Field::from_fn(coarse_size * 3, |at| mean / common[at % coarse_size]);
    let gain = Field::from_fn(size, |at| repeated.stretched(at + size, size * 3));
    tiles.iter_mut().for_each(|tile| apply_gain(&mut tile.picture, &gain));
}
