//! Random ashlar: level rectangles of mixed sizes, in no rows.

use super::super::evidence::{Evidence, median, quantile};
use super::drawing::Plan;
use super::regions::Regions;
use super::sizing::{Fit, Module};
use super::yard::{Piece, Slot, Yard};
use crate::random::Random;
use crate::tiles::field::Field;
use crate::tiles::{Labels, Picture};
use glam::{BVec2, IVec2, UVec2, Vec2};
use rayon::prelude::*;

pub(in super::super) struct Ashlar {
    pub(super) pieces: Vec<Piece>,
    pub(super) usual: Vec2,
}

impl Ashlar {
    pub(super) fn find(photo: &Picture, evidence: &Evidence) -> Option<Self> {
        /// Tried in turn: the share of a clear joint's strength at which a joint starts.
        const THRESHOLDS: [f32; 3] = [0.5, 0.35, 0.25];
        /// A stone fills this share of its box, and the stones this share of the photo.
        const FILLED: [f32; 2] = [0.88, 0.4];
        const FEWEST: usize = 8;
        let (jointness, whole) = (jointness(evidence), photo.size().as_vec2());
        let (clear, scale) = (quantile(jointness.values.iter().copied(), 0.97), whole / jointness.size.as_vec2());
        let stones = |share: &f32| {
            let mut regions =
                Regions::of(&jointness.map(|value| *value < share * clear), jointness.values.len() / 2000, false);
            regions.grow();
            let boxes = regions
                .extents(|place| place)
                .into_iter()
                .map(|([low, high], count)| ((low - 0.5) * scale, (high + 0.5) * scale, count));
            let is_stone = |(low, high, count): &(Vec2, Vec2, f32)| {
                low.min_element() > 1.0
                    && high.cmplt(whole - 1.0).all()
                    && *count > FILLED[0] * ((high - low) / scale).element_product()
            };
            Vec::from_iter(boxes.filter(is_stone).filter_map(|(low, high, _)| Piece::of(&|at| photo[at], low, high)))
        };
        let area = |pieces: &[Piece]| pieces.iter().map(|piece| piece.size.element_product()).sum::<f32>();
        let pieces = THRESHOLDS.iter().map(stones).max_by(|a, b| area(a).total_cmp(&area(b)))?;
        let usual = Vec2::from([0, 1].map(|axis| median(pieces.iter().map(|piece| piece.size[axis]))));
        (pieces.len() >= FEWEST && area(&pieces) > FILLED[1] * whole.element_product())
            .then_some(Self { pieces, usual })
    }

    pub(super) fn module(&self) -> Module {
        Module { step: self.usual, least: UVec2::splat(4), piece: self.usual }
    }

    /// All tiles have the same joints, round different stones.
    pub(super) fn plan(&self, fit: Fit, labels: &[Labels], seed: u64) -> Plan {
        const TRIALS: u64 = 400;
        let walls: Vec<_> =
            (0..TRIALS).into_par_iter().map(|trial| self.wall(fit, Random::new(seed, trial + 1))).collect();
        let slots = walls.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default().1;
        let slots = Vec::from_iter(slots.into_iter().flat_map(|slot| slot.wrapped(fit.tile)));
        let tiles = Yard::new(&self.pieces, BVec2::FALSE, seed).fill_rectangles(&slots, fit.tile, labels, fit.scale);
        Plan { size: fit.tile, scale: fit.scale, shapes: None, joint_reach: 0.0, tiles }
    }

    /// Builds round a cylinder, from one level bed to the next, always in the lowest hollow. It comes with how much its
    /// stones must be strained.
    fn wall(&self, fit: Fit, mut random: Random) -> (f32, Vec<Slot>) {
        const TRIALS: usize = 6;
        let (tile, mut slots, mut strains) = (fit.tile.as_ivec2(), Vec::new(), 0.0);
        let least = (0.8 * self.pieces.iter().map(|piece| piece.size).fold(Vec2::MAX, Vec2::min) * fit.scale)
            .as_ivec2()
            .max(IVec2::ONE);
        let mut skyline = vec![0; tile.x as usize];
        while let Some(level) = skyline.iter().copied().min().filter(|level| *level < tile.y) {
            let at = |x: i32| skyline[x.rem_euclid(tile.x) as usize];
            let left = (0..tile.x)
                .find(|x| at(*x) == level && at(x - 1) != level)
                .unwrap_or(random.below(tile.x as usize) as i32);
            let room = (0..tile.x).take_while(|step| at(left + step) == level).count() as i32;
            let trial = |_| {
                let piece = &self.pieces[random.below(self.pieces.len())];
                let mut size = (piece.size * fit.scale).as_ivec2().max(IVec2::ONE);
                // No gap is left that is too small for a stone, and no step in a bed that is too low for one.
                size.x = if room - size.x < least.x { room } else { size.x };
                let tops = [tile.y, at(left - 1), at(left + size.x)].map(|top| top - level);
                size.y = tops
                    .into_iter()
                    .find(|top| *top > 0 && (top - size.y).abs() < least.y)
                    .unwrap_or(size.y)
                    .min(tile.y - level);
                (piece.strain(size.as_vec2() / fit.scale), size)
            };
            let (strain, size) =
                (0..TRIALS).map(trial).min_by(|a, b| a.0.max(0.1).total_cmp(&b.0.max(0.1))).unwrap_or((0.0, least));
            (left..left + size.x).for_each(|x| skyline[(x % tile.x) as usize] = level + size.y);
            slots.push(Slot {
                number: slots.len(),
                low: IVec2::new(left, level),
                high: IVec2::new(left, level) + size,
            });
            strains += strain * strain;
        }
        (strains / slots.len() as f32, slots)
    }
}

/// How far each texel is unlike the faces round it, in a direction that the most unlike of them share.
fn jointness(evidence: &Evidence) -> Field<f32> {
    const SIDE: u32 = 512;
    let whole = evidence.size();
    let size = (whole * SIDE.min(whole.min_element()) / whole.min_element()).max(UVec2::ONE);
    let ridges = |channel: &Field<f32>| {
        let detail = Field::shrunk(whole, size, |at| channel[at]).sharp_part(5);
        let noise = median(detail.values.iter().map(|value| value.abs())) + 1.0;
        // Joints are the longer tail, whichever side of zero that is on.
        let skew = detail.map(|value| (value / noise).powi(3)).mean();
        (skew.abs(), detail.map(|value| skew * value / noise))
    };
    let channels: Vec<_> = evidence.channels.par_iter().map(ridges).collect();
    let total = channels.iter().map(|(weight, _)| weight).sum::<f32>() + 1e-6;
    Field::from_fn(size, |at| channels.iter().map(|(_, ridges)| ridges[at]).sum::<f32>() / total).blurred(1, false)
}
