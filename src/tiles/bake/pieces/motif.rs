//! Pieces of any shapes on a lattice, such as herringbone or hexagons. The mean of all the lattice's cells shows their
//! joints even where no single cell does.

use super::super::evidence::{Evidence, median, quantile};
use super::super::lattice::Lattice;
use super::drawing::{Laid, Plan, Warp};
use super::pool::{Choice, Piece, PiecePool};
use super::regions::Regions;
use super::sizing::{Fit, Module};
use super::slot::Slot;
use crate::tiles::field::Field;
use crate::tiles::{Grid, Labels, Picture};
use glam::{Affine2, BVec2, IVec2, Mat2, UVec2, Vec2, Vec2Swizzles};
use rayon::prelude::*;
use std::f32::consts::TAU;

pub(in super::super) struct Motif {
    lattice: Lattice,
    /// Over one cell. Each region is a kind of piece.
    regions: Regions,
    /// For each kind: its box, from its cell's corner.
    kinds: Vec<[Vec2; 2]>,
    /// How far a cut strays from the middle of a joint, in texels. A straight one would show in wide mortar.
    raggedness: f32,
    pieces: Vec<Piece>,
    /// For each of those: its kind, and its cell's corner.
    origins: Vec<(usize, Vec2)>,
}

/// The mean cell, less its faces.
struct Fold<'a> {
    evidence: &'a Evidence,
    basis: Mat2,
    /// For each channel: the usual value of a face, and the mean's excess over that divided by the square of its noise.
    weights: Vec<(f32, Field<f32>)>,
    jointness: Field<f32>,
}

impl Motif {
    pub(super) fn find(photo: &Picture, evidence: &Evidence, lattice: Lattice) -> Option<Self> {
        /// A finer pattern is a weave, whose threads run on from cell to cell.
        const LEAST_SIDE: f32 = 20.0;
        /// Tried in turn: the share of a clear joint's strength at which a joint starts.
        const THRESHOLDS: [f32; 4] = [0.45, 0.3, 0.2, 0.6];
        let (basis, whole) = (lattice.basis, photo.size().as_vec2());
        if basis.determinant().abs() < LEAST_SIDE * LEAST_SIDE {
            return None;
        }
        let cells = cells_within(basis, whole);
        let fold = Fold::of(evidence, basis, &cells);
        let (size, clear) = (fold.jointness.size, quantile(fold.jointness.values.iter().copied(), 0.985));
        let parted = |share: f32| {
            Regions::of(&fold.jointness.map(|value| *value < share * clear), size.element_product() as usize / 50, true)
        };
        let mut regions = THRESHOLDS.into_iter().map(parted).find(|regions| regions.covered() > 0.55)?;
        let in_joints = (1.0 - regions.covered()) * basis.determinant().abs();
        regions.grow();

        let to_photo = basis * Mat2::from_diagonal(size.as_vec2().recip());
        let half_texel = (to_photo.x_axis.abs() + to_photo.y_axis.abs()) / 2.0;
        let kind = |([low, high], _): ([Vec2; 2], f32)| [low - half_texel, high + half_texel];
        let kinds = Vec::from_iter(regions.extents(|place| to_photo * place).into_iter().map(kind));
        let joint_width = in_joints / kinds.iter().map(|[low, high]| (high - low).element_sum()).sum::<f32>();
        let raggedness = (0.3 * joint_width - 3.0).max(0.0);
        let (mut pieces, mut origins) = (Vec::new(), Vec::new());
        for (kind, [low, high]) in kinds.iter().enumerate() {
            let is_inside = |origin: &Vec2| (origin + low).min_element() >= 0.0 && (origin + high).cmple(whole).all();
            let found = fold.aligned(&regions, kind, cells.iter().copied().filter(is_inside).collect());
            for origin in found.into_iter().filter(is_inside) {
                pieces.extend(Piece::of(&|at| photo[at], origin + low, origin + high));
                origins.resize(pieces.len(), (kind, origin));
            }
        }
        let is_stocked = (0..kinds.len()).all(|kind| origins.iter().filter(|origin| origin.0 == kind).count() >= 2);
        is_stocked.then_some(Self { lattice, regions, kinds, raggedness, pieces, origins })
    }

    /// As [`Masonry::owners`](super::Masonry::owners).
    pub(super) fn owners(&self, photo: UVec2) -> Field<u32> {
        let size = self.regions.owners.size;
        let to_cell = Mat2::from_diagonal(size.as_vec2()) * self.lattice.basis.inverse();
        let mut owners = Field::from_fn(photo, |_| 0);
        for ((piece, (kind, origin)), number) in self.pieces.iter().zip(&self.origins).zip(1..) {
            let [low, high] = [piece.low, piece.low + piece.size].map(|end| end.round().as_uvec2().min(photo));
            for at in Grid::cells(high - low).map(|at| low + at) {
                let place = (to_cell * (at.as_vec2() + 0.5 - origin)).floor().as_ivec2();
                if self.regions.owners[place.rem_euclid(size.as_ivec2()).as_uvec2()] == Some((*kind, place)) {
                    owners[at] = number;
                }
            }
        }
        owners
    }

    pub(super) fn largest(&self) -> Vec2 {
        self.kinds.iter().map(|[low, high]| high - low).fold(Vec2::ZERO, Vec2::max)
    }

    pub(super) fn describe(&self) -> String {
        let [a, b] = [self.lattice.basis.x_axis, self.lattice.basis.y_axis]
            .map(|shift| format!("({:.1}, {:.1})", shift.x, shift.y));
        format!("{} pieces, {} to a cell, on a lattice of {a} and {b} px", self.pieces.len(), self.kinds.len())
    }

    pub(super) fn module(&self) -> Module {
        let sides = self.lattice.rectangle_sides();
        let step = Vec2::new(sides.x_axis.length(), sides.y_axis.length());
        let boxes = self.boxes(sides * Mat2::from_diagonal(step.recip()));
        let piece = boxes.iter().map(|[low, high]| high - low).fold(Vec2::ZERO, Vec2::max) * 1.02 + 4.0;
        Module { step, least: (1.6 * piece / step).ceil().as_uvec2(), piece }
    }

    /// Each kind's box in a tile's texels, with room for rounding.
    fn boxes(&self, to_photo: Mat2) -> Vec<[Vec2; 2]> {
        let to_tile =
            to_photo.inverse() * self.lattice.basis * Mat2::from_diagonal(self.regions.owners.size.as_vec2().recip());
        let margin =
            (to_tile.x_axis.abs() + to_tile.y_axis.abs()) / 2.0 + self.raggedness * to_photo.inverse().x_axis.length();
        self.regions
            .extents(|place| to_tile * place)
            .into_iter()
            .map(|([low, high], _)| [low - margin, high + margin])
            .collect()
    }

    pub(super) fn plan(&self, fit: Fit, labels: &[Labels], seed: u64) -> Plan {
        let [right, down] = [0, 1].map(|axis| self.lattice.rectangle()[axis] * fit.steps[axis] as i32);
        let to_cells = Mat2::from_cols(right.as_vec2() / fit.tile.x as f32, down.as_vec2() / fit.tile.y as f32);
        let (to_photo, cell_size) = (self.lattice.basis * to_cells, self.regions.owners.size.as_ivec2());
        // The kind and the cell of each piece that shows.
        let mut shown = Vec::new();
        let reach = self.raggedness * fit.scale.x;
        // Whole numbers of waves along a tile, so that cuts meet across its sides.
        let waves = [0.5, 0.19, 0.08]
            .map(|share| TAU * (share * fit.tile.as_vec2() / (reach + 1.0) / 2.0).ceil() / fit.tile.as_vec2());
        let stray = |at: UVec2| match reach {
            0.0 => Vec2::ZERO,
            _ => reach / 3.0 * waves.iter().map(|rate| (rate * at.as_vec2()).map(f32::sin)).sum::<Vec2>().yx(),
        };
        let shapes = Field::from_fn(fit.tile, |at| {
            let texel = (to_cells * (at.as_vec2() + 0.5 + stray(at)) * cell_size.as_vec2()).floor().as_ivec2();
            let (kind, place) = self.regions.owners[texel.rem_euclid(cell_size).as_uvec2()].unwrap_or_default();
            index_in(&mut shown, (kind, (texel - place) / cell_size)) as u16
        });

        // A piece is numbered, and placed, by its copy whose box starts inside the tile.
        let (boxes, tile, mut numbered) = (self.boxes(to_photo), fit.tile.as_vec2(), Vec::new());
        let origin = |cell: IVec2| to_cells.inverse() * cell.as_vec2();
        let slot = |&(kind, cell): &(usize, IVec2)| {
            let tiles_off = ((origin(cell) + boxes[kind][0]) / tile).floor().as_ivec2();
            let home = cell - tiles_off.x * right - tiles_off.y * down;
            let ([low, high], shift) =
                (boxes[kind].map(|corner| origin(home) + corner), tiles_off * fit.tile.as_ivec2());
            Slot {
                number: index_in(&mut numbered, (kind, home)),
                low: low.floor().as_ivec2() + shift,
                high: high.ceil().as_ivec2() + shift,
            }
        };
        let slots = Vec::from_iter(shown.iter().map(slot));
        let strain = |slot: &Slot, piece: usize| {
            if self.origins[piece].0 == numbered[slot.number].0 { 0.0 } else { f32::INFINITY }
        };
        let choices = PiecePool::new(&self.pieces, BVec2::FALSE, seed).fill(
            &vec![slots.clone(); labels.len()],
            fit.tile,
            labels,
            strain,
        );
        let laid = |(index, choice): (usize, Choice)| {
            let shift = self.origins[choice.piece].1 - self.lattice.basis * shown[index].1.as_vec2();
            Laid::plain(
                slots[index],
                Warp { affine: Affine2::from_mat2_translation(to_photo, shift), ..Warp::default() },
            )
        };
        let tiles = choices.into_iter().map(|choices| choices.into_iter().enumerate().map(laid).collect()).collect();
        Plan { size: fit.tile, scale: fit.scale, shapes: Some(shapes), joint_reach: 0.0, tiles }
    }
}

/// Adds an item if it is new.
fn index_in<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().rposition(|held| *held == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

/// The corners of all the cells that the photo may have a part of.
fn cells_within(basis: Mat2, photo: Vec2) -> Vec<Vec2> {
    let corners = [Vec2::ZERO, photo, photo.with_x(0.0), photo.with_y(0.0)].map(|corner| basis.inverse() * corner);
    let (low, high) = (
        corners.into_iter().fold(Vec2::MAX, Vec2::min).floor() - 2.0,
        corners.into_iter().fold(Vec2::MIN, Vec2::max) + 3.0,
    );
    Grid::cells((high - low).as_uvec2()).map(|cell| basis * (low + cell.as_vec2())).collect()
}

impl<'a> Fold<'a> {
    fn of(evidence: &'a Evidence, basis: Mat2, cells: &[Vec2]) -> Self {
        const MAX_SIDE: f32 = 256.0;
        let size = (Vec2::new(basis.x_axis.length(), basis.y_axis.length()) / evidence.scale.x)
            .min(Vec2::splat(MAX_SIDE))
            .ceil();
        let mut jointness = Field::from_fn(size.as_uvec2(), |_| 0.0);
        let weigh = |channel: &Field<f32>| {
            // Without the light, and most of the pieces' own tones, which would step where the photo ends.
            let detail = channel.sharp_part((0.3 * size.min_element()) as u32);
            let moments = Field::from_fn(jointness.size, |at| {
                let place = basis * ((at.as_vec2() + 0.5) / size);
                let values = cells.iter().filter_map(|cell| value_at(&detail, (cell + place) / evidence.scale));
                let sums = values.map(|value| glam::Vec3::new(value, value * value, 1.0)).sum::<glam::Vec3>();
                sums.truncate() / sums.z.max(1.0)
            });
            let noise = moments.map(|moments| moments.y - moments.x * moments.x).mean().max(0.0).sqrt() + 1.0;
            let (mean, face) = (
                moments.map(|moments| moments.x).blurred(1, true),
                median(moments.values.iter().map(|moments| moments.x)),
            );
            jointness
                .values
                .iter_mut()
                .zip(&mean.values)
                .for_each(|(sum, mean)| *sum += ((mean - face) / noise).powi(2));
            (median(channel.values.iter().step_by(17).copied()), mean.map(|mean| (mean - face) / (noise * noise)))
        };
        let weights = evidence.channels.iter().map(weigh).collect();
        Self { evidence, basis, weights, jointness: jointness.map(|energy| energy.sqrt()) }
    }

    /// Real paving strays from its lattice. Each piece's origin is moved to where its joints best match the mean's.
    fn aligned(&self, regions: &Regions, kind: usize, origins: Vec<Vec2>) -> Vec<Vec2> {
        const SAMPLES: usize = 1500;
        const STEPS: u32 = 9;
        /// It strays by up to this share of a cell, and is moved only for this much better a match.
        const STRAY: f32 = 0.035;
        const GAIN: f32 = 1.12;
        let (size, scale) = (self.jointness.size, self.evidence.scale);
        // The joints round it whole, and some of the faces beyond them.
        let [low, high] = regions.extents(|place| place / size.as_vec2())[kind].0;
        let places = Grid::cells(((high - low + 2.0 * STRAY) * size.as_vec2()).as_uvec2())
            .map(|at| ((low - STRAY) * size.as_vec2()).as_ivec2() + at.as_ivec2());
        let stride = (places.size_hint().0.max(size.element_product() as usize) / SAMPLES) | 1;
        let sample = |place: IVec2| {
            (self.basis * ((place.as_vec2() + 0.5) / size.as_vec2()), place.rem_euclid(size.as_ivec2()).as_uvec2())
        };
        let samples = Vec::from_iter(places.step_by(stride).map(sample));
        let likeness = |origin: Vec2| {
            let of_channel = |(channel, (face, weights)): (&Field<f32>, &(f32, Field<f32>))| {
                let terms = samples.iter().map(|(place, at)| {
                    Vec2::new(channel.clamped(((origin + place) / scale).as_ivec2()) - face, weights[*at])
                });
                let sums = terms.map(|term| term.extend(term.element_product())).sum::<glam::Vec3>();
                sums.z - sums.x * sums.y / samples.len() as f32
            };
            self.evidence.channels.iter().zip(&self.weights).map(of_channel).sum::<f32>()
        };
        let reach = STRAY * self.basis.x_axis.length().min(self.basis.y_axis.length());
        let best_near = |origin: Vec2| {
            let near = Grid::cells(UVec2::splat(STEPS))
                .map(|step| origin + reach * (2.0 * step.as_vec2() / (STEPS - 1) as f32 - 1.0));
            let unmoved = (GAIN * likeness(origin).max(0.0), origin);
            near.map(|origin| (likeness(origin), origin))
                .fold(unmoved, |best, other| if other.0 > best.0 { other } else { best })
        };
        // Of a great many small pieces, a few hundred are variety enough.
        let found: Vec<_> = origins.par_iter().step_by(origins.len() / 150 + 1).copied().map(best_near).collect();
        let usual = median(found.iter().map(|(likeness, _)| *likeness));
        found.into_iter().filter(|(likeness, _)| *likeness > 0.4 * usual).map(|(_, origin)| origin).collect()
    }
}

fn value_at(field: &Field<f32>, place: Vec2) -> Option<f32> {
    (place.min_element() >= 0.0 && place.cmplt(field.size.as_vec2()).all()).then(|| field[place.as_uvec2()])
}
