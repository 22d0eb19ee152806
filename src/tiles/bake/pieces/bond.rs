//! Lays pieces in courses. A tile's top and bottom are beds, so only its left and right cut through pieces.

use super::courses::{Bond, Courses};
use super::drawing::{Laid, Plan};
use super::pool::{Choice, Piece, PiecePool, stretched};
use super::sizing::{Fit, Module};
use super::slot::Slot;
use crate::tiles::{Labels, Side};
use glam::{IVec2, UVec2, Vec2};
use std::collections::BTreeMap;

pub(super) fn module(courses: &Courses) -> Module {
    /// Rows at random would look like a bond if they came round again sooner than this.
    const RANDOM_ROWS: u32 = 6;
    let Vec2 { x: length, y: height } = courses.usual;
    match &courses.bond {
        Some(Bond { phases, repeats: true }) => {
            let rows = phases.len() as u32;
            Module {
                step: Vec2::new(length, height * rows as f32),
                least: UVec2::new(2, 2_u32.div_ceil(rows)),
                piece: courses.usual,
            }
        }
        Some(_) => Module { step: courses.usual, least: UVec2::new(2, RANDOM_ROWS), piece: courses.usual },
        None => {
            // Boards that the photo cuts off can be cut shorter still.
            let is_open = courses.pieces.iter().any(|piece| piece.open.contains(&true));
            let step = Vec2::new(length / 4.0, courses.heights.iter().sum::<f32>() / courses.heights.len() as f32);
            Module { step, least: UVec2::new(if is_open { 8 } else { 11 }, 4), piece: step * Vec2::new(4.0, 1.0) }
        }
    }
}

pub(super) fn plan(courses: &Courses, fit: Fit, labels: &[Labels], seed: u64) -> Plan {
    let mut pool = PiecePool::new(&courses.pieces, courses.mirrors, seed);
    let tiles = match &courses.bond {
        Some(bond) => pool.fill_rectangles(&vec![slots(bond, fit); labels.len()], fit.tile, labels, fit.scale),
        None => Mason { courses, fit, pool }.lay(labels),
    };
    Plan { size: fit.tile, scale: fit.scale, shapes: None, joint_reach: courses.joint_reach * fit.scale.x, tiles }
}

fn slots(bond: &Bond, fit: Fit) -> Vec<Slot> {
    let counts = fit.steps * UVec2::new(1, if bond.repeats { bond.phases.len() as u32 } else { 1 });
    let slot = |(number, cell): (usize, UVec2)| {
        let place = cell.as_vec2() + Vec2::X * bond.phases[cell.y as usize % bond.phases.len()];
        let [low, high] = [place, place + 1.0]
            .map(|corner| (corner * fit.tile.as_vec2() / counts.as_vec2() + 0.501).floor().as_ivec2());
        Slot { number, low, high }
    };
    crate::tiles::Grid::cells(counts).enumerate().map(slot).flat_map(|slot| slot.wrapped(fit.tile)).collect()
}

/// Lays pieces of mixed lengths. Each kind of edge has its own pieces across it, and each tile fills the gaps between.
struct Mason<'a> {
    courses: &'a Courses,
    fit: Fit,
    pool: PiecePool<'a>,
}

/// A piece in its place, and its length in the photo, which for one with an open end may be less than all.
#[derive(Clone, Copy)]
struct Stone {
    choice: Choice,
    length: f32,
    slot: Slot,
}

impl Mason<'_> {
    const TRIALS: usize = 120;

    fn lay(&mut self, labels: &[Labels]) -> Vec<Vec<Laid>> {
        let (rows, width) = (self.rows(), IVec2::X * self.fit.tile.x as i32);
        let (looks, mut edges) = (&self.courses.bed_looks, BTreeMap::new());
        for kind in labels.iter().flat_map(|labels| [Side::West, Side::East].map(|side| labels.along(side))) {
            edges
                .entry(kind)
                .or_insert_with(|| rows.iter().fold(Vec::new(), |above, row| self.add_across_edge(above, *row)));
        }
        let tile = |labels: &Labels| {
            let moved = |stone: &Stone| Stone {
                slot: Slot { low: stone.slot.low + width, high: stone.slot.high + width, ..stone.slot },
                ..*stone
            };
            let (west, east) = (&edges[&labels.along(Side::West)], edges[&labels.along(Side::East)].iter().map(moved));
            let ends = Vec::from_iter(west.iter().copied().zip(east).map(<[Stone; 2]>::from));
            let mut stones = ends.concat();
            for [west, east] in ends {
                let gap = Slot {
                    number: 0,
                    low: west.slot.low.with_x(west.slot.high.x),
                    high: east.slot.high.with_x(east.slot.low.x),
                };
                self.fill(&mut stones, gap);
            }
            let row_of = |stone: &Stone| rows.partition_point(|[top, _]| *top < stone.slot.low.y);
            // A tile has fewer beds than the photo, so it takes them evenly from the clearest to the faintest.
            let look = |bed: usize| looks[(2 * (bed % rows.len()) + 1) * looks.len() / (2 * rows.len())].clone();
            let beds = |row: usize| [row, row + 1].map(look);
            let laid = |stone| Laid { beds: (!looks.is_empty()).then(|| beds(row_of(stone))), ..self.laid(stone) };
            stones.iter().map(laid).collect()
        };
        labels.iter().map(tile).collect()
    }

    /// The top and bottom of each, with the photo's heights in turn.
    fn rows(&self) -> Vec<[i32; 2]> {
        let heights = self.courses.heights.iter().cycle().take(self.fit.steps.y as usize);
        let scale = self.fit.tile.y as f32 / heights.clone().sum::<f32>();
        let beds = heights.scan(0.0, |bed, height| Some([std::mem::replace(bed, *bed + height), *bed]));
        beds.map(|beds| beds.map(|bed| (bed * scale).round() as i32)).collect()
    }

    /// Any piece that is about as high as a row, and its length: all of it, unless it has an open end.
    fn any(&mut self, row_height: i32, most: f32) -> (usize, f32) {
        const SHORTEST: f32 = 0.7;
        const ALIKE: f32 = 0.15;
        let (pieces, height) = (&self.courses.pieces, row_height as f32 / self.fit.scale.y);
        let mut draws = std::iter::repeat_with(|| self.pool.random.below(pieces.len())).take(4 * pieces.len());
        let found = draws.find(|index| (pieces[*index].size.y / height - 1.0).abs() < ALIKE);
        let index = found.unwrap_or_else(|| self.pool.random.below(pieces.len()));
        let piece = &self.courses.pieces[index];
        let is_open = piece.open.contains(&true);
        (index, if is_open { piece.size.x.min(most) * self.pool.random.between(SHORTEST, 1.0) } else { piece.size.x })
    }

    /// How poor a choice a piece is for a slot: strained, stale, or with a head in line with one in the next course.
    fn cost(&self, (piece, length): (usize, f32), slot: &Slot, round: &[Stone], is_shared: bool) -> f32 {
        const STRAIN: f32 = 6.0;
        let strain = Piece { size: self.courses.pieces[piece].size.with_x(length), ..self.courses.pieces[piece] }
            .strain(slot.size() / self.fit.scale);
        let near = round.iter().filter(|other| other.slot.touches(slot));
        let in_line = |other: &&Stone| {
            let apart = [other.slot.low.x, other.slot.high.x]
                .map(|head| (head - slot.low.x).abs().min((head - slot.high.x).abs()));
            other.slot.low.y != slot.low.y && (apart[0].min(apart[1]) as f32) < 0.5 * slot.size().y
        };
        let beside = Vec::from_iter(near.clone().map(|other| other.choice.piece));
        STRAIN * strain + self.pool.staleness(piece, &beside, is_shared) + 0.2 * near.filter(in_line).count() as f32
    }

    fn add_across_edge(&mut self, mut above: Vec<Stone>, [top, bottom]: [i32; 2]) -> Vec<Stone> {
        // Whichever two edges a tile has, a usual piece's room is left between them.
        let width = self.fit.tile.x as f32;
        let room = (width - (self.courses.usual.x * self.fit.scale.x).min(0.4 * width)) / 2.0;
        let trial = |_| {
            let (piece, length) = self.any(bottom - top, 2.0 * room / self.fit.scale.x);
            let laid = (length * self.fit.scale.x).min(2.0 * room);
            let left = self.pool.random.between((laid - room).max(0.0), laid.min(room));
            let slot =
                Slot { number: 0, low: IVec2::new(-left as i32, top), high: IVec2::new((laid - left) as i32, bottom) };
            (self.cost((piece, length), &slot, &above, true), piece, length, slot)
        };
        let best = (0..Self::TRIALS / 4).map(trial).min_by(|a, b| a.0.total_cmp(&b.0));
        above.extend(best.map(|(_, piece, length, slot)| Stone { choice: self.pool.take(piece), length, slot }));
        above
    }

    fn fill(&mut self, stones: &mut Vec<Stone>, gap: Slot) {
        let room = gap.size().x / self.fit.scale.x;
        let trial = |_| {
            let (mut run, mut total) = (Vec::new(), 0.0);
            while run.is_empty() || total < room - 0.3 * self.courses.usual.x {
                let (piece, length) = self.any(gap.high.y - gap.low.y, f32::MAX);
                let Piece { open, size, .. } = self.courses.pieces[piece];
                let closes = open.contains(&true) && size.x >= room - total && room - total < 1.5 * length;
                run.push((piece, if closes { room - total } else { length }));
                total += run[run.len() - 1].1;
            }
            let (mut done, mut cost, mut placed) = (0.0, 0.0, stones.clone());
            for &(piece, length) in &run {
                let [left, right] =
                    [done, done + length].map(|end| gap.low.x + (end / total * gap.size().x).round() as i32);
                let slot = Slot { low: gap.low.with_x(left), high: gap.high.with_x(right), ..gap };
                (done, cost) = (done + length, cost + self.cost((piece, length), &slot, &placed, false));
                placed.push(Stone { choice: Choice { piece, mirrored: glam::BVec2::FALSE }, length, slot });
            }
            (cost / run.len() as f32, placed.split_off(stones.len()))
        };
        let best = (0..Self::TRIALS).map(trial).min_by(|a, b| a.0.total_cmp(&b.0));
        stones.extend(
            best.into_iter()
                .flat_map(|(_, run)| run)
                .map(|stone| Stone { choice: self.pool.take(stone.choice.piece), ..stone }),
        );
    }

    /// An open end takes its half of a joint from the piece's other end, or else from another piece.
    fn laid(&self, &Stone { choice: Choice { piece, mirrored }, length, slot }: &Stone) -> Laid {
        let shortened = |piece: &Piece| Piece {
            low: piece.low + Vec2::X * f32::from(piece.open[0]) * (piece.size.x - length),
            size: piece.size.with_x(length),
            ..*piece
        };
        let (pieces, own) = (&self.courses.pieces, &self.courses.pieces[piece]);
        let donor = pieces.iter().cycle().skip(piece).find(|piece| piece.open != [true; 2]).unwrap_or(own);
        let end = |side: usize| {
            let closed_side = usize::from(donor.open[0]);
            own.open[side ^ usize::from(mirrored.x)]
                .then(|| stretched(&shortened(donor), glam::BVec2::new(side != closed_side, mirrored.y), &slot))
        };
        Laid { slot, to_photo: stretched(&shortened(own), mirrored, &slot), ends: [0, 1].map(end), beds: None }
    }
}
