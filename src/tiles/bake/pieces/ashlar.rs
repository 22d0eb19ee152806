//! Random ashlar: level rectangles of mixed sizes, in no rows.

use super::super::evidence::{Evidence, median, quantile, summit};
use super::drawing::Plan;
use super::pool::{Piece, PiecePool};
use super::regions::Regions;
use super::sizing::{Fit, Module};
use super::slot::Slot;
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
            // A box reaches as far as its most ragged texel, so it is shrunk to the stone's own area.
            let piece = |(low, high, count): (Vec2, Vec2, f32)| {
                let spare = (high - low).element_product() - count * scale.element_product();
                let inset = spare / (2.0 * (high - low).element_sum());
                let [low, high] = on_joints(&jointness, [low + inset, high - inset].map(|end| end / scale));
                Piece::of(&|at| photo[at.min(photo.size() - 1)], low * scale, high * scale)
            };
            Vec::from_iter(boxes.filter(is_stone).filter_map(piece))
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

    /// All tiles start as one wall, and keep its joints at their borders.
    pub(super) fn plan(&self, fit: Fit, labels: &[Labels], seed: u64) -> Plan {
        const TRIALS: u64 = 2000;
        let walls: Vec<_> =
            (0..TRIALS).into_par_iter().map(|trial| self.wall(fit, Random::new(seed, trial + 1))).collect();
        let slots = walls.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default().1;
        let slots = Vec::from_iter(slots.into_iter().flat_map(|slot| slot.wrapped(fit.tile)));
        let own = |tile: usize| self.rejointed(slots.clone(), fit, Random::new(seed, TRIALS + 1 + tile as u64));
        let slots: Vec<_> = (0..labels.len()).into_par_iter().map(own).collect();
        let tiles =
            PiecePool::new(&self.pieces, BVec2::FALSE, seed).fill_rectangles(&slots, fit.tile, labels, fit.scale);
        Plan { size: fit.tile, scale: fit.scale, shapes: None, joint_reach: 0.0, tiles }
    }

    /// Again and again takes two inner slots that make a rectangle, and parts that anew where stones fit both parts.
    fn rejointed(&self, mut slots: Vec<Slot>, fit: Fit, mut random: Random) -> Vec<Slot> {
        const TRIALS_FOR_EACH_PAIR: usize = 100;
        const MAX_TRIALS: usize = 300_000;
        const MAX_STRAIN: f32 = 0.15;
        let is_inner = |slot: &Slot| slot.low.min_element() >= 0 && slot.high.cmple(fit.tile.as_ivec2()).all();
        let has_stone =
            |slot: &Slot| self.pieces.iter().any(|piece| piece.strain(slot.size() / fit.scale) < MAX_STRAIN);
        for _ in 0..(TRIALS_FOR_EACH_PAIR * slots.len().pow(2)).min(MAX_TRIALS) {
            let pair = [(); 2].map(|_| random.below(slots.len()));
            let [a, b] = pair.map(|index| slots[index]);
            let (low, high) = (a.low.min(b.low), a.high.max(b.high));
            let area = a.size().element_product() + b.size().element_product();
            if pair[0] != pair[1] && is_inner(&a) && is_inner(&b) && (high - low).element_product() == area as i32 {
                let axis = random.below(2);
                let mut parts = [Slot { low, high, ..a }, Slot { low, high, ..b }];
                parts[0].high[axis] = low[axis] + random.below((high - low)[axis] as usize) as i32;
                parts[1].low[axis] = parts[0].high[axis];
                if parts.iter().all(has_stone) {
                    [slots[pair[0]], slots[pair[1]]] = parts;
                }
            }
        }
        slots
    }

    /// Builds round a cylinder, from one level bed to the next, always in the lowest hollow. It comes with how poor it
    /// is: its stones strained, or lying in plain rows or stacks.
    fn wall(&self, fit: Fit, mut random: Random) -> (f32, Vec<Slot>) {
        const TRIALS: usize = 6;
        /// A stone's top is made level with its neighbour's if they differ by less than this share of it.
        const LEVELLED: f32 = 0.12;
        /// What a bed right across costs, and a stone squarely on top of another, beside the sum of squared strains.
        const THROUGH_BED: f32 = 0.1;
        const STACKED: f32 = 0.04;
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
                // No gap is left that is too small for a stone.
                size.x = if room - size.x < least.x { room } else { size.x };
                let is_near = |top: &i32| (top.abs_diff(size.y) as f32) < LEVELLED * size.y as f32;
                size.y = [at(left - 1), at(left + size.x)]
                    .map(|top| top - level)
                    .into_iter()
                    .find(is_near)
                    .unwrap_or(size.y);
                size.y = if tile.y - level - size.y < least.y { tile.y - level } else { size.y };
                (piece.strain(size.as_vec2() / fit.scale), size)
            };
            let (strain, size) =
                (0..TRIALS).map(trial).min_by(|a, b| a.0.max(0.1).total_cmp(&b.0.max(0.1))).unwrap_or((0.0, least));
            (left..left + size.x).for_each(|x| skyline[(x % tile.x) as usize] = level + size.y);
            let is_under = |slot: &Slot| slot.low.x == left && slot.high == IVec2::new(left + size.x, level);
            strains += STACKED * f32::from(slots.iter().any(is_under));
            slots.push(Slot {
                number: slots.len(),
                low: IVec2::new(left, level),
                high: IVec2::new(left, level) + size,
            });
            strains += strain * strain + THROUGH_BED * f32::from(room == tile.x);
        }
        (strains / slots.len() as f32, slots)
    }
}

/// Moves each side of a box to the middle of the joint that it lies in, so that two sides together make one joint.
fn on_joints(jointness: &Field<f32>, [low, high]: [Vec2; 2]) -> [Vec2; 2] {
    const REACH: i32 = 2;
    const SAMPLES: u32 = 12;
    let side = |place: f32, axis: usize| {
        let along = |sample: u32| low.lerp(high, 0.2 + 0.6 * sample as f32 / (SAMPLES - 1) as f32).as_ivec2();
        let strength = |line: i32| {
            let on_line = |at: IVec2| jointness.clamped(if axis == 0 { at.with_x(line) } else { at.with_y(line) });
            (0..SAMPLES).map(along).map(on_line).sum::<f32>()
        };
        let lines = place as i32 - REACH..=place as i32 + REACH;
        let best = lines.max_by(|a, b| strength(*a).total_cmp(&strength(*b))).unwrap_or_default();
        best as f32 + 0.5 + summit([best - 1, best, best + 1].map(strength))
    };
    let moved = [low, high].map(|end| Vec2::new(side(end.x, 0), side(end.y, 1)));
    if (moved[1] - moved[0]).min_element() > 1.0 { moved } else { [low, high] }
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
