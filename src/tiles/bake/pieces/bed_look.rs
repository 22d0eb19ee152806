//! How a bed is shaded. One gap is dark and the next holds dust, and each is so along its whole length. Pieces from
//! different courses would lay a bed that changes at every head.

use super::joints::{Beds, Section};
use crate::tiles::Texel;
use glam::{UVec2, Vec3};

/// A photo, perhaps on its side.
pub(super) type Texels<'a> = &'a dyn Fn(UVec2) -> Texel;

/// The brightness of each row of texels, over that of the face beyond: upward from the bed, and downward.
#[derive(Clone)]
pub(super) struct BedLook([Vec<Vec3>; 2]);

impl BedLook {
    /// Those between two rows, clearest first.
    pub fn of_all(photo: Texels, section: &Section, beds: &Beds) -> Vec<Self> {
        let width = (section.size.x as f32 * section.scale.x) as u32;
        let depth = ((beds.joint.reach as f32 * section.scale.y) as usize).max(1);
        let row = |y: i32| (0..width).map(|x| photo(UVec2::new(x, y.max(0) as u32)).light() + DARKEST).sum::<Vec3>();
        let look = |&[_, place, _]: &[f32; 3]| {
            let below = ((place + 0.5) * section.scale.y).round() as i32;
            Self(
                [(below - 1, -1), (below, 1)].map(|(first, way)| shading(depth, |step| row(first + way * step as i32))),
            )
        };
        let mut looks = Vec::from_iter(beds.places.array_windows().map(look));
        looks.sort_by(|a, b| b.contrast().total_cmp(&a.contrast()));
        looks
    }

    fn contrast(&self) -> f32 {
        self.0.iter().flatten().map(|shade| shade.y.ln().powi(2)).sum()
    }

    /// What to multiply a piece's rows by, from the bed inward, for it to look so. The piece is above the bed on side
    /// 0. `row` gives the light of its rows, of which there are `scale` to one of the photo's.
    pub fn gains(&self, side: usize, scale: f32, row: impl Fn(usize) -> Vec3) -> Vec<Vec3> {
        let wanted = &self.0[side];
        let own = shading((wanted.len() as f32 * scale) as usize, |step| row(step) + DARKEST);
        own.iter().zip(0_u16..).map(|(own, step)| wanted[(f32::from(step) / scale) as usize] / own).collect()
    }
}

/// Keeps ratios finite.
const DARKEST: f32 = 1e-3;

fn shading(depth: usize, row: impl Fn(usize) -> Vec3) -> Vec<Vec3> {
    let face = (row(depth) + row(depth + 1)) / 2.0;
    (0..depth).map(|step| row(step) / face).collect()
}
