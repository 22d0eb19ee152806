//! Where a transition set has its second material. That is decided at the corners of the cells.

use super::field::Field;
use super::{Grid, Region};
use crate::random::Random;
use glam::{DMat2, DVec2, I64Vec2, UVec2};
use image::GrayImage;
use rayon::prelude::*;
use std::sync::Arc;

/// A straight piece of a way, or of a brush's stroke.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Segment {
    /// Its two ends.
    pub ends: [DVec2; 2],
    /// From side to side.
    pub width: f64,
    /// It puts the first material back.
    pub erases: bool,
}

/// The second material is in the patches and where the picture is white. The segments are then painted over that, in order.
#[derive(Clone, Debug, PartialEq)]
pub struct Mask {
    /// From the corners of cells to the units that the rest is in.
    pub to_world: DMat2,
    /// How wide a patch is, and the share of the ground that they cover.
    pub patches: Option<(f64, f32)>,
    /// With the places of its top left and its bottom right.
    pub picture: Option<(Arc<GrayImage>, [DVec2; 2])>,
    /// Ways and strokes.
    pub segments: Vec<Segment>,
}

impl Mask {
    /// The patches of a set that is given no mask, in tiles.
    pub const USUAL_PATCHES: (f64, f32) = (5.0, 0.4);

    /// Whether each corner of `region` has the second material.
    pub(crate) fn corners(&self, region: Region, seed: u32) -> Field<bool> {
        let size = region.size + 1;
        let under_segments = |index: u32| {
            let corner = region.corner + I64Vec2::new((index % size.x).into(), (index / size.x).into());
            let place = self.to_world * corner.as_dvec2();
            self.patches.is_some_and(|(size, cover)| rank(place / size, seed) < cover)
                || self.is_white_at(place, corner, seed)
        };
        let values = (0..size.element_product()).into_par_iter().with_min_len(4096).map(under_segments).collect();
        let mut corners = Field { size, values };
        let cell = self.to_world.determinant().abs().sqrt();
        for segment in &self.segments {
            let [low, high] =
                self.bounds_of(segment).map(|end| (end - region.corner).clamp(I64Vec2::ZERO, size.as_i64vec2()));
            for at in Grid::cells((high - low).as_uvec2()).map(|at| at + low.as_uvec2()) {
                let ([start, end], corner) = (segment.ends, region.corner + at.as_i64vec2());
                let (along, offset) = (end - start, self.to_world * corner.as_dvec2() - start);
                let distance =
                    offset.distance(along * (offset.dot(along) / (along.length_squared() + 1e-30)).clamp(0.0, 1.0));
                // A ragged edge hides the cells. However thin it is, it takes an unbroken line of corners.
                let reach = (segment.width / 2.0 + 0.5 * cell * f64::from(chance(corner, seed) - 0.5)).max(0.6 * cell);
                corners[at] = if distance < reach { !segment.erases } else { corners[at] };
            }
        }
        corners
    }

    /// The first corner that a segment may reach, and the one past the last.
    pub(crate) fn bounds_of(&self, segment: &Segment) -> [I64Vec2; 2] {
        let to_cells = self.to_world.inverse();
        let margin = (to_cells.x_axis.abs() + to_cells.y_axis.abs()) * segment.width / 2.0 + 2.0;
        let [start, end] = segment.ends.map(|end| to_cells * end);
        [start.min(end) - margin, start.max(end) + margin + 1.0]
            .map(|end| end.clamp(DVec2::splat(-1e15), DVec2::splat(1e15)).floor().as_i64vec2())
    }

    /// Grey is a mixture.
    fn is_white_at(&self, place: DVec2, corner: I64Vec2, seed: u32) -> bool {
        self.picture.as_ref().is_some_and(|(picture, [low, high])| {
            let (size, share) = (UVec2::from(picture.dimensions()), (place - low) / (high - low));
            let pixel = (share * size.as_dvec2()).as_uvec2().min(size - 1);
            share.floor() == DVec2::ZERO
                && f32::from(picture[(pixel.x, pixel.y)][0]) / 255.0 > 0.2 + 0.6 * chance(corner, seed)
        })
    }
}

impl Default for Mask {
    fn default() -> Self {
        Self { to_world: DMat2::IDENTITY, patches: Some(Self::USUAL_PATCHES), picture: None, segments: Vec::new() }
    }
}

fn chance(point: I64Vec2, seed: u32) -> f32 {
    Random::new(u64::from(seed) << 32 ^ point.x as u32 as u64, point.y as u64).unit()
}

/// Two octaves of value noise, spread about evenly from 0 to 1.
fn rank(place: DVec2, seed: u32) -> f32 {
    const STEEPNESS: f32 = 7.0;
    let octave = |place: DVec2, seed: u32| {
        let (cell, inside) = (place.floor().as_i64vec2(), place.fract_gl().as_vec2());
        let eased = inside * inside * (3.0 - 2.0 * inside);
        let part = |corner: UVec2| {
            chance(cell + corner.as_i64vec2(), seed) * (1.0 - (eased - corner.as_vec2()).abs()).element_product()
        };
        Grid::cells(UVec2::splat(2)).map(part).sum::<f32>() - 0.5
    };
    // The two are turned against each other and the cells, so that no edge follows an axis.
    let sum =
        octave(DVec2::new(0.8, 0.6).rotate(place), !seed) + 0.5 * octave(DVec2::new(2.1, -0.7).rotate(place), seed ^ 1);
    1.0 / (1.0 + (-STEEPNESS * sum).exp())
}
