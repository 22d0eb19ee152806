//! A surface seen from above, onto which things are dropped. The highest thing at each point shows.

use glam::{IVec2, UVec2, Vec2, Vec3};
use image::{ImageBuffer, Luma, imageops};
use rayon::prelude::*;
use tilemist::color;
use tilemist::tiles::{Grid, Map, Picture, Texel};

/// It is painted at twice the size of the result.
pub const SIDE: u32 = 2048;

/// One point. Heights are in pixels of the canvas.
#[derive(Clone, Copy)]
pub struct Point {
    pub color: Vec3,
    pub height: f32,
    pub roughness: f32,
}

/// A colour as it is typed in an editor, in linear light.
pub fn rgb(code: u32) -> Vec3 {
    Vec3::from([16, 8, 0].map(|shift| color::to_linear((code >> shift) as u8)))
}

pub struct Canvas(Vec<Point>);

impl Canvas {
    pub fn new(point: impl Fn(Vec2) -> Point + Sync) -> Self {
        Self(
            (0..SIDE * SIDE)
                .into_par_iter()
                .map(|index| point(UVec2::new(index % SIDE, index / SIDE).as_vec2()))
                .collect(),
        )
    }

    /// Drops a thing that fits in a box of `half_size`, turned by `angle`. `shape` is given places in the
    /// thing's own frame, from −1 to 1.
    pub fn drop_in(&mut self, center: Vec2, half_size: Vec2, angle: f32, shape: impl Fn(Vec2) -> Option<Point>) {
        let (turn, reach) = (Vec2::from_angle(-angle), half_size.length());
        let [low, high] = [center - reach, center + reach]
            .map(|corner| corner.as_ivec2().clamp(IVec2::ZERO, IVec2::splat(SIDE as i32)).as_uvec2());
        for at in Grid::cells(high - low).map(|cell| low + cell) {
            let (own, old) =
                (turn.rotate(at.as_vec2() - center) / half_size, &mut self.0[(at.y * SIDE + at.x) as usize]);
            if own.abs().max_element() < 1.0 {
                *old = shape(own).filter(|point| point.height > old.height).unwrap_or(*old);
            }
        }
    }

    /// All four maps. What lies `shade_depth` below its surroundings gets a third of the light, as in a
    /// photo under an overcast sky.
    pub fn photograph(&self, shade_depth: f32) -> Picture {
        let point = |at: IVec2| {
            let at = at.clamp(IVec2::ZERO, IVec2::splat(SIDE as i32 - 1));
            &self.0[(at.y * SIDE as i32 + at.x) as usize]
        };
        let (low, high) = self
            .0
            .iter()
            .fold((f32::MAX, f32::MIN), |(low, high), point| (low.min(point.height), high.max(point.height)));
        let levels = ImageBuffer::from_fn(SIDE, SIDE, |x, y| {
            Luma([(point(UVec2::new(x, y).as_ivec2()).height - low) / (high - low)])
        });
        let surroundings = [3.0, 12.0].map(|radius| imageops::fast_blur(&levels, radius));

        Picture::from_fn(UVec2::splat(SIDE / 2), &[Map::Color, Map::Normal, Map::Roughness, Map::Height], |at| {
            let (mut light, mut normal, mut rest) = (Vec3::ZERO, Vec3::ZERO, Vec2::ZERO);
            for fine in Grid::cells(UVec2::splat(2)).map(|part| 2 * at + part) {
                let (here, level) = (fine.as_ivec2(), levels[(fine.x, fine.y)][0]);
                let sunk =
                    surroundings.iter().map(|blurred| (blurred[(fine.x, fine.y)][0] - level).max(0.0)).sum::<f32>()
                        * (high - low);
                // The gentler of the two slopes, so that the step down from a thing's edge is not one of them.
                let slope = |step: IVec2| {
                    let (ahead, behind) = (
                        point(here + step).height - point(here).height,
                        point(here).height - point(here - step).height,
                    );
                    if ahead.abs() < behind.abs() { ahead } else { behind }
                };
                light += point(here).color * (0.12 + 0.88 * (-1.4 * sunk / shade_depth).exp()) / 4.0;
                normal += Vec3::new(-slope(IVec2::X), slope(IVec2::Y), 1.0).normalize();
                rest += Vec2::new(point(here).roughness * 255.0, level * 65535.0) / 4.0;
            }
            let color = light.extend(1.0).to_array().map(color::to_byte);
            let mut texel = Texel { color, roughness: rest.x as u8, height: rest.y as u16, ..Texel::default() };
            texel.set_direction(normal);
            texel
        })
    }
}
