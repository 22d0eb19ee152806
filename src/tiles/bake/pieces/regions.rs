//! Parts a picture of joints into the pieces between them.

use crate::tiles::Grid;
use crate::tiles::field::Field;
use glam::{IVec2, UVec2};
use std::collections::VecDeque;

const STEPS: [IVec2; 4] = [IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y];

pub(super) struct Regions {
    /// Each texel's region, and its own place in that, which may be outside the field if the field wraps.
    pub owners: Field<Option<(usize, IVec2)>>,
    pub count: usize,
    wraps: bool,
}

impl Regions {
    /// The connected faces of at least `least` texels. One that meets itself round a field that wraps has no end,
    /// and is no piece.
    pub fn of(is_face: &Field<bool>, least: usize, wraps: bool) -> Self {
        let mut regions = Self { owners: is_face.map(|_| None), count: 0, wraps };
        let mut reached = is_face.map(|_| None);
        for seed in Grid::cells(is_face.size) {
            if !is_face[seed] || reached[seed].is_some() {
                continue;
            }
            reached[seed] = Some(seed.as_ivec2());
            let (mut members, mut done, mut has_end) = (vec![(seed, seed.as_ivec2())], 0, true);
            while let Some(&(_, place)) = members.get(done) {
                for (texel, next) in regions.round(place).filter(|(texel, _)| is_face[*texel]) {
                    match reached[texel].replace(next) {
                        None => members.push((texel, next)),
                        Some(before) => has_end &= before == next,
                    }
                }
                done += 1;
            }
            if has_end && members.len() >= least {
                members.into_iter().for_each(|(texel, place)| regions.owners[texel] = Some((regions.count, place)));
                regions.count += 1;
            }
        }
        regions
    }

    pub fn covered(&self) -> f32 {
        self.owners.values.iter().flatten().count() as f32 / self.owners.values.len() as f32
    }

    /// Shares out the joints, so that regions meet along their middles.
    pub fn grow(&mut self) {
        let mut rim = VecDeque::from_iter(self.owners.values.iter().flatten().copied());
        while let Some((region, place)) = rim.pop_front() {
            for (texel, next) in self.round(place) {
                if self.owners[texel].is_none() {
                    self.owners[texel] = Some((region, next));
                    rim.push_back((region, next));
                }
            }
        }
    }

    fn round(&self, place: IVec2) -> impl Iterator<Item = (UVec2, IVec2)> + use<> {
        let (size, wraps) = (self.owners.size.as_ivec2(), self.wraps);
        let near = STEPS.into_iter().map(move |step| ((place + step).rem_euclid(size), place + step));
        near.filter(move |(texel, next)| wraps || texel == next).map(|(texel, next)| (texel.as_uvec2(), next))
    }

    /// For each, the box round its texels' centres as `placed` has them, and how many there are.
    pub fn extents(&self, placed: impl Fn(glam::Vec2) -> glam::Vec2) -> Vec<([glam::Vec2; 2], f32)> {
        let mut extents = vec![([glam::Vec2::MAX, glam::Vec2::MIN], 0.0); self.count];
        for (region, place) in self.owners.values.iter().flatten() {
            let (([low, high], count), at) = (extents[*region], placed(place.as_vec2() + 0.5));
            extents[*region] = ([low.min(at), high.max(at)], count + 1.0);
        }
        extents
    }
}
