//! The pieces that a photo has, and the choice of one for each place in each tile.

use super::super::evidence::median;
use super::super::mask;
use super::bed_look::Texels;
use super::drawing::{Laid, Warp};
use super::slot::Slot;
use crate::random::Random;
use crate::tiles::{Grid, Labels};
use glam::{Affine2, BVec2, Mat2, UVec2, Vec2};
use std::collections::HashMap;

/// A box in the photo, from the middle of one joint to that of the next.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub low: Vec2,
    pub size: Vec2,
    /// Whether the photo cuts off its left end, and its right.
    pub open: [bool; 2],
    /// How far its left and right sides move right from top to bottom; and its top and bottom, down from left to right.
    pub skew: [Vec2; 2],
    /// Its mean brightness.
    pub tone: f32,
}

impl Piece {
    /// Nothing, if any of it was masked out.
    pub fn of(photo: Texels, low: Vec2, high: Vec2) -> Option<Self> {
        const SAMPLES: u32 = 24;
        let (size, mut tone) = (high - low, 0.0);
        for step in Grid::cells(UVec2::splat(SAMPLES)) {
            let texel = Some(photo((low + size * (step.as_vec2() + 0.5) / SAMPLES as f32).as_uvec2()))
                .filter(mask::is_visible)?;
            tone += f32::from(texel.color[1]) / (SAMPLES * SAMPLES) as f32;
        }
        Some(Self { low, size, open: [false; 2], skew: [Vec2::ZERO; 2], tone })
    }

    /// How much it must be stretched to fill a place: 0 for not at all.
    pub fn strain(&self, size: Vec2) -> f32 {
        (self.size / size).ln().abs().element_sum()
    }
}

/// A piece, and how it is mirrored.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub piece: usize,
    pub mirrored: BVec2,
}

pub(super) struct PiecePool<'a> {
    pub pieces: &'a [Piece],
    pub random: Random,
    mirrors: BVec2,
    /// How far each one's tone is from the usual, in deviations.
    oddness: Vec<f32>,
    /// The turn at which each was last taken.
    taken: Vec<usize>,
    turn: usize,
}

impl<'a> PiecePool<'a> {
    pub fn new(pieces: &'a [Piece], mirrors: BVec2, seed: u64) -> Self {
        let usual = median(pieces.iter().map(|piece| piece.tone));
        let deviation = 1.5 * median(pieces.iter().map(|piece| (piece.tone - usual).abs())) + 1.0;
        let oddness = pieces.iter().map(|piece| (piece.tone - usual).abs() / deviation).collect();
        Self {
            pieces,
            random: Random::new(seed, 0),
            mirrors,
            oddness,
            taken: vec![0; pieces.len()],
            turn: 4 * pieces.len(),
        }
    }

    /// How poor a choice a piece is, whatever its size. Those `beside` it are the worst, and one that will be in many
    /// tiles should not stand out.
    pub fn staleness(&self, piece: usize, beside: &[usize], is_shared: bool) -> f32 {
        let recency = 1.0 - ((self.turn - self.taken[piece]) as f32 / self.pieces.len() as f32).min(1.0);
        f32::from(beside.contains(&piece)) + 0.3 * recency + 0.1 * f32::from(is_shared) * self.oddness[piece]
    }

    pub fn take(&mut self, piece: usize) -> Choice {
        self.turn += 1;
        self.taken[piece] = self.turn;
        Choice { piece, mirrored: self.mirrors & BVec2::new(self.random.below(2) == 0, self.random.below(2) == 0) }
    }

    /// `strain` is infinite for a piece that cannot go there.
    pub fn best(&mut self, strain: impl Fn(usize) -> f32, beside: &[usize], is_shared: bool) -> Choice {
        const STRAIN: f32 = 3.0;
        const LUCK: f32 = 0.25;
        let pieces = 0..self.pieces.len();
        let cost = |piece| {
            (STRAIN * strain(piece) + self.staleness(piece, beside, is_shared) + LUCK * self.random.unit(), piece)
        };
        let best = pieces.map(cost).min_by(|a, b| a.0.total_cmp(&b.0));
        self.take(best.map_or(0, |best| best.1))
    }

    /// A choice for each slot of each tile. Tiles must agree on the slots that cross their borders.
    pub fn fill(
        &mut self,
        slots: &[Vec<Slot>],
        size: UVec2,
        labels: &[Labels],
        strain: impl Fn(&Slot, usize) -> f32,
    ) -> Vec<Vec<Choice>> {
        let owners =
            |tile: usize| slots[tile].iter().map(move |slot| (slot.owner(size, tile, &labels[tile]), slot.number));
        let keys = Vec::from_iter((0..labels.len()).map(|tile| Vec::from_iter(owners(tile))));
        // What is in most tiles is chosen first, so that the rest can differ from it.
        let mut places =
            Vec::from_iter((0..labels.len()).flat_map(|tile| (0..slots[tile].len()).map(move |slot| (tile, slot))));
        places.sort_by_key(|(tile, slot)| keys[*tile][*slot]);
        let mut chosen = HashMap::<_, Choice>::new();
        for sharing in places.chunk_by(|a, b| keys[a.0][a.1] == keys[b.0][b.1]) {
            let round = |&(tile, own): &(usize, usize)| {
                slots[tile].iter().zip(&keys[tile]).filter(move |(slot, _)| slot.touches(&slots[tile][own]))
            };
            let beside =
                Vec::from_iter(sharing.iter().flat_map(round).filter_map(|(_, key)| Some(chosen.get(key)?.piece)));
            let (tile, slot) = sharing[0];
            chosen.insert(
                keys[tile][slot],
                self.best(|piece| strain(&slots[tile][slot], piece), &beside, sharing.len() > 1),
            );
        }
        keys.iter().map(|keys| keys.iter().map(|key| chosen[key]).collect()).collect()
    }

    /// As [`fill`](Self::fill), with rectangles that are stretched to fit.
    pub fn fill_rectangles(
        &mut self,
        slots: &[Vec<Slot>],
        size: UVec2,
        labels: &[Labels],
        scale: Vec2,
    ) -> Vec<Vec<Laid>> {
        let pieces = self.pieces;
        let laid = |(slot, choice): (&Slot, Choice)| {
            Laid::plain(*slot, stretched(&pieces[choice.piece], choice.mirrored, slot))
        };
        let tiles = self.fill(slots, size, labels, |slot, piece| pieces[piece].strain(slot.size() / scale));
        tiles.into_iter().zip(slots).map(|(choices, slots)| slots.iter().zip(choices).map(laid).collect()).collect()
    }
}

/// From a slot to the piece that fills it.
pub(super) fn stretched(piece: &Piece, mirrored: BVec2, slot: &Slot) -> Warp {
    let (unit, center) =
        (Vec2::select(mirrored, -Vec2::ONE, Vec2::ONE) / slot.size(), (slot.low + slot.high).as_vec2() / 2.0);
    let [heads, beds] = piece.skew;
    let sides =
        Mat2::from_cols(piece.size.with_y(beds.element_sum() / 2.0), piece.size.with_x(heads.element_sum() / 2.0));
    let linear = sides * Mat2::from_diagonal(unit);
    let affine = Affine2::from_mat2_translation(linear, piece.low + piece.size / 2.0 - linear * center);
    Warp { affine, center, twist: Vec2::new(heads.y - heads.x, beds.y - beds.x) * unit.element_product() }
}
