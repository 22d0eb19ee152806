//! Chooses where in the photo each patch comes from.

use super::seam::{self, Opening};
use super::survey::Survey;
use crate::random::Random;
use crate::tiles::field::Field;
use crate::tiles::{Grid, Picture};
use glam::{IVec2, Mat2, UVec2, Vec2, Vec4};
use rayon::prelude::*;

/// A tile is at most this many texels wide on the coarsest level of the search.
const COARSEST_TILE: u32 = 48;
/// Places that are tried on that level.
const TRIALS: usize = 2500;
/// The best few are then aligned texel by texel, and have their cuts tried.
const FINALISTS: usize = 8;

pub(super) struct PatchSearch<'a> {
    photo: &'a Picture,
    /// From the photo to the finest level.
    pub scale: f32,
    levels: Vec<Field<Vec4>>,
    survey: Survey,
    /// A regular pattern must line up, whatever else it costs.
    regular: bool,
    /// The photo's lattice, if it has one. Patches are then taken only in phase with it.
    pub phase: Option<Mat2>,
    random: Random,
}

/// The texels of a canvas that a patch should resemble, on one level.
struct Template {
    size: UVec2,
    /// Offsets into that level of the photo, with values less the photo's mean.
    samples: Vec<(usize, Vec4)>,
    mean: Vec4,
}

impl<'a> PatchSearch<'a> {
    pub fn new(photo: &'a Picture, tile: UVec2, regular: bool, seed: u64) -> Self {
        let scale = super::sizing::working_scale(tile);
        let count =
            (seam::working_size(tile, scale).max_element().div_ceil(COARSEST_TILE)).next_power_of_two().ilog2() + 1;
        let finest = seam::features(photo, seam::working_size(photo.size(), scale));
        let levels: Vec<_> =
            std::iter::successors(Some(finest), |level| Some(level.halved())).take(count as usize).collect();
        Self {
            photo,
            scale,
            survey: Survey::new(photo, &levels),
            levels,
            regular,
            phase: None,
            random: Random::new(seed, 0),
        }
    }

    /// A patch with a lattice point at its middle. In a regular pattern it is in phase with `first`.
    pub fn corner(&mut self, size: UVec2, first: Option<&Picture>, exposure: f32) -> Picture {
        let like = first.filter(|_| self.regular);
        self.take(size, like.map(|canvas| (canvas, None)), exposure)
    }

    /// The patch that best fills an opening in `canvas`.
    pub fn fill(&mut self, canvas: &Picture, opening: Opening, exposure: f32) -> Picture {
        self.take(canvas.size(), Some((canvas, Some(opening))), exposure)
    }

    /// Ranks random places coarsely, and then judges the best few by their cuts. `exposure` is as in
    /// [`Survey::penalty`].
    fn take(&mut self, size: UVec2, like: Option<(&Picture, Option<Opening>)>, exposure: f32) -> Picture {
        let room = self.photo.size() - size;
        let opening = like.and_then(|(_, opening)| opening);
        let places = self.places(size, opening);
        let level_size = |level: usize| self.on_level(size, level).max(UVec2::ONE).min(self.levels[level].size);
        let canvases: Vec<_> = like
            .iter()
            .flat_map(|(canvas, _)| (0..self.levels.len()).map(|level| seam::features(canvas, level_size(level))))
            .collect();
        let templates: Vec<_> =
            canvases.iter().zip(&self.levels).map(|(canvas, level)| Template::new(canvas, opening, level)).collect();

        // Only the middle of a corner's patch, and most of any other, ends up in a tile.
        let (coarsest, is_inside) = (self.levels.len() - 1, opening == Some(Opening::Inside));
        let inset = size
            / if is_inside {
                8
            } else if opening.is_some() {
                16
            } else {
                4
            };
        let footprint =
            |place: UVec2| (self.on_level(place + inset, coarsest), self.on_level(size - 2 * inset, coarsest));
        let penalty = |place: UVec2| self.survey.penalty(footprint(place).0, footprint(place).1, exposure);
        let strictness = if self.regular { 4.0 } else { 1.0 };
        let score = |place: UVec2, level: usize| {
            penalty(place)
                + templates.get(level).map_or(0.0, |template| strictness * self.mismatch(template, place, level))
        };

        let mut ranked: Vec<_> = places.par_iter().map(|place| (score(*place, coarsest), *place)).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        // A corner or a strip is seen in many tiles, so it is worth a longer search.
        let count = FINALISTS * if is_inside { 1 } else { 3 };
        let finalists = first_apart(ranked.into_iter().map(|(_, place)| place), count, size.max_element() / 16);
        let judge = |place: &UVec2| {
            let (place, level) =
                (if self.phase.is_some() { *place } else { self.aligned(&templates, *place, room) }, 1.min(coarsest));
            let cut_badness = opening.map_or(0.0, |opening| {
                seam::cut_badness(opening, &canvases[level], &self.crop(place, canvases[level].size, level))
            });
            (score(place, level) + 3.0 * cut_badness + 4.0 * self.lines_on_borders(place, size, opening), place)
        };
        let judged: Vec<_> = finalists.par_iter().map(judge).collect();
        let place = judged.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map_or(UVec2::ZERO, |(_, place)| place);

        let (corner, cells) = footprint(place);
        self.survey.mark_used(corner, cells, exposure);
        self.photo.crop(place, size)
    }

    fn places(&mut self, size: UVec2, opening: Option<Opening>) -> Vec<UVec2> {
        let room = self.photo.size() - size;
        let anywhere = (0..TRIALS).map(|_| room.map(|most| self.random.below(most as usize + 1) as u32));
        let Some(lattice) = self.phase else { return anywhere.collect() };
        // Where in the patch a tile has a corner.
        let corner = match opening {
            None => size / 2,
            Some(Opening::Edge(axis)) => size / 2 * UVec2::AXES[1 - axis],
            Some(Opening::Inside) => UVec2::ZERO,
        };
        let in_phase = |place: UVec2| {
            (lattice * (lattice.inverse() * (place + corner).as_vec2()).round() - corner.as_vec2()).round()
        };
        let mut places = Vec::from_iter(
            anywhere.map(in_phase).filter(|place| place.min_element() >= 0.0).map(|place| place.as_uvec2()),
        );
        places.retain(|place| place.cmple(room).all());
        places.sort_by_key(UVec2::to_array);
        places.dedup();
        places
    }

    /// How unevenly edges fall on the lines next to the borders that a patch will straddle. A stone's rim that
    /// runs along one would recur at the same place in many tiles, and read as a seam.
    fn lines_on_borders(&self, place: UVec2, size: UVec2, opening: Option<Opening>) -> f32 {
        const REACH: i32 = 7;
        let (field, middle) = (&self.levels[0], self.on_level(place + size / 2, 0).as_ivec2());
        let unevenness = |axis: usize, share: f32| {
            let (along, across, half) =
                (IVec2::AXES[axis], IVec2::AXES[1 - axis], (self.on_level(size, 0)[axis] as f32 * share) as i32);
            let step = |at: IVec2| field.clamped(at).distance(*field.clamped(at + across));
            let lines: Vec<f32> = (-REACH..REACH)
                .map(|line| (-half..half).map(|at| step(middle + line * across + at * along)).sum())
                .collect();
            let usual = lines.iter().sum::<f32>() / lines.len() as f32 + 1.0;
            (lines.iter().map(|line| (line / usual - 1.0).powi(2)).sum::<f32>() / lines.len() as f32).sqrt()
        };
        match opening {
            _ if self.regular => 0.0,
            None => unevenness(0, 0.18) + unevenness(1, 0.18),
            Some(Opening::Edge(axis)) => unevenness(axis, 0.33),
            Some(Opening::Inside) => 0.0,
        }
    }

    /// Nudges a place, on each level from the coarsest, to where it matches best.
    fn aligned(&self, templates: &[Template], place: UVec2, room: UVec2) -> UVec2 {
        templates.iter().enumerate().rev().fold(place, |place, (level, template)| {
            let step = (f32::from(1_u8 << level) / self.scale).round() as i32;
            let nudged = Grid::cells(UVec2::splat(3))
                .map(|cell| (place.as_ivec2() + (cell.as_ivec2() - 1) * step).clamp(IVec2::ZERO, room.as_ivec2()));
            let scored = nudged.map(|place| (self.mismatch(template, place.as_uvec2(), level), place.as_uvec2()));
            scored.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(place, |(_, place)| place)
        })
    }

    /// 0 for a copy and 1 for something unrelated. Dividing by both energies keeps dull patches from winning.
    fn mismatch(&self, template: &Template, place: UVec2, level: usize) -> f32 {
        let (field, corner) = (&self.levels[level], self.corner_on_level(place, template.size, level));
        let values = &field.values[(corner.y * field.size.x + corner.x) as usize..];
        let (difference, energy) =
            template.samples.iter().fold((Vec4::ZERO, Vec4::ZERO), |(difference, energy), (offset, wanted)| {
                let found = values[*offset] - template.mean;
                (difference + (found - wanted) * (found - wanted), energy + found * found + wanted * wanted)
            });
        difference.element_sum() / (energy.element_sum() + 1.0)
    }

    fn crop(&self, place: UVec2, size: UVec2, level: usize) -> Field<Vec4> {
        let corner = self.corner_on_level(place, size, level);
        Field::from_fn(size, |at| self.levels[level][corner + at])
    }

    fn corner_on_level(&self, place: UVec2, size: UVec2, level: usize) -> UVec2 {
        self.on_level(place, level).min(self.levels[level].size - size)
    }

    fn on_level(&self, texels: UVec2, level: usize) -> UVec2 {
        let scale: Vec2 = self.levels[level].size.as_vec2() / self.photo.size().as_vec2();
        (texels.as_vec2() * scale).round().as_uvec2()
    }
}

/// The first `count` places that are more than `gap` from each other.
fn first_apart(places: impl Iterator<Item = UVec2>, count: usize, gap: u32) -> Vec<UVec2> {
    let mut chosen: Vec<UVec2> = Vec::new();
    for place in places {
        if chosen.len() < count && chosen.iter().all(|other| other.chebyshev_distance(place) > gap) {
            chosen.push(place);
        }
    }
    chosen
}

impl Template {
    fn new(canvas: &Field<Vec4>, opening: Option<Opening>, photo: &Field<Vec4>) -> Self {
        let mean = canvas.mean();
        let contested =
            Grid::cells(canvas.size).filter(|at| opening.is_none_or(|opening| opening.is_contested(*at, canvas.size)));
        // On fine levels a scattering of texels tells as much as all of them.
        let stride = (canvas.values.len() / 4096) | 1;
        let samples =
            contested.step_by(stride).map(|at| ((at.y * photo.size.x + at.x) as usize, canvas[at] - mean)).collect();
        Self { size: canvas.size, samples, mean }
    }
}
