//! The two shifts by which a regular pattern repeats, from the peaks of its autocorrelation.

use super::evidence::{Evidence, summit};
use crate::tiles::Grid;
use crate::tiles::field::Field;
use glam::{IVec2, Mat2, UVec2, Vec2};
use rayon::prelude::*;
use rustfft::num_complex::Complex;

/// The longer side at which the photo is correlated.
const SIDE: u32 = 512;
/// A peak is measured against the highest point of a ring of this radius, so a ridge from lines alone is none.
const RING: f32 = 6.0;
/// The least mean of that for a lattice's nearest points.
const LEAST_PROMINENCE: f32 = 0.045;
/// Shifts go up to this share of the photo.
const FARTHEST: f32 = 0.6;

#[derive(Clone, Copy, Debug)]
pub(super) struct Lattice {
    /// From whole numbers to the photo's texels.
    pub basis: Mat2,
    /// Whether it is beyond doubt even if no pieces are found in it. A photo that was retouched by cloning has a faint one.
    pub is_plain: bool,
}

impl Lattice {
    /// For a photo that holds a whole number of repeats each way.
    pub fn of_counts(counts: UVec2, photo: UVec2) -> Result<Self, String> {
        const LEAST_CELL: u32 = 4;
        if counts.min_element() < 2 || counts.cmpgt(photo / LEAST_CELL).any() {
            return Err(format!("can hold from 2x2 to {}x{} repeats", photo.x / LEAST_CELL, photo.y / LEAST_CELL));
        }
        Ok(Self { basis: Mat2::from_diagonal(photo.as_vec2() / counts.as_vec2()), is_plain: true })
    }

    pub fn find(evidence: &Evidence) -> Option<Self> {
        /// A finer lattice wins over a coarser one if its peaks are this share as high.
        const NEARLY: f32 = 0.8;
        const PLAIN: f32 = 0.25;
        let map = Correlation::of(evidence, SIDE);
        let peaks = map.shortest_peaks();
        let pairs =
            peaks.iter().enumerate().flat_map(|(index, a)| peaks[..index].iter().map(|b| Mat2::from_cols(*b, *a)));
        let open = pairs.filter(|pair| pair.x_axis.normalize().perp_dot(pair.y_axis.normalize()).abs() > 0.2);
        let scored = Vec::from_iter(open.map(reduced).map(|basis| (map.merit(basis), basis)));
        let best = scored.iter().map(|(merit, _)| *merit).fold(0.0, f32::max);
        let good = scored.iter().copied().filter(|(merit, _)| *merit >= (NEARLY * best).max(LEAST_PROMINENCE));
        // Where joints run on past one another, as in herringbone, shifts that line up only some of them peak too.
        let highest = good.clone().map(|(_, basis)| map.height(basis)).fold(f32::MIN, f32::max);
        let good = good.filter(|(_, basis)| map.height(*basis) >= highest - 0.1 * highest.abs());
        let (merit, basis) = good.min_by(|a, b| a.1.determinant().abs().total_cmp(&b.1.determinant().abs()))?;
        let to_photo = evidence.scale * evidence.size().as_vec2() / map.studied.as_vec2();
        let is_plain = merit > PLAIN && map.holds(1.5 * basis.x_axis) && map.holds(1.5 * basis.y_axis);
        let basis = [3.0, 6.0, 40.0].into_iter().fold(basis, |basis, reach| map.fitted(basis, reach));
        Some(Self { basis: Mat2::from_diagonal(to_photo) * basis, is_plain })
    }

    /// Two of its shifts that can be the sides of a tile, as whole numbers. They are few cells long, square to each
    /// other, and turn the pattern little.
    pub fn rectangle(&self) -> [IVec2; 2] {
        let steps = Vec::from_iter(Grid::cells(UVec2::splat(15)).map(|cell| cell.as_ivec2() - 7));
        let cost = |[right, down]: &[IVec2; 2]| {
            let [across, along] = [right, down].map(|step| self.basis * step.as_vec2());
            let (turn, shear) = (across.to_angle(), across.perp().angle_to(along));
            (right.perp_dot(*down).abs() as f32).ln() + 5.0 * turn.abs() + 30.0 * shear.abs()
        };
        let pairs = steps.iter().flat_map(|right| steps.iter().map(|down| [*right, *down]));
        pairs
            .filter(|[right, down]| right.perp_dot(*down) != 0)
            .min_by(|a, b| cost(a).total_cmp(&cost(b)))
            .unwrap_or(IVec2::AXES)
    }

    /// Returns the two sides of [`Self::rectangle`], in texels.
    pub fn rectangle_sides(&self) -> Mat2 {
        let [right, down] = self.rectangle().map(|step| self.basis * step.as_vec2());
        Mat2::from_cols(right, down)
    }
}

/// The shortest pair of shifts that gives the same lattice.
fn reduced(pair: Mat2) -> Mat2 {
    let (mut short, mut long) = (pair.x_axis, pair.y_axis);
    loop {
        long -= short * (long.dot(short) / short.length_squared()).round();
        if long.length_squared() >= short.length_squared() {
            return Mat2::from_cols(short, long);
        }
        (short, long) = (long, short);
    }
}

pub(super) struct Correlation {
    /// By shift, wrapping.
    sums: Field<f32>,
    /// The size that the photo is correlated at.
    pub studied: UVec2,
}

impl Correlation {
    /// `side` is the most that the longer side may be.
    pub fn of(evidence: &Evidence, side: u32) -> Self {
        /// Slower changes than this, such as the pieces' own tones, tell nothing of the pattern.
        const SLOWEST: u32 = 8;
        /// In levels: less than this is noise, and is not scaled up.
        const FAINTEST: f32 = 1.0;
        let whole = evidence.size();
        let studied = (whole * side.min(whole.max_element()) / whole.max_element()).max(UVec2::ONE);
        let standardised = |channel: &Field<f32>| {
            let detail = Field::shrunk(whole, studied, |at| channel[at]).blurred(1, false).sharp_part(SLOWEST);
            let deviation = detail.map(|value| value * value).mean().sqrt().max(FAINTEST);
            detail.map(|value| value / deviation)
        };
        // The way that the grain runs is all that tells the blocks of a parquet apart.
        let brightness = &evidence.channels[0];
        let change = |at: UVec2, step: IVec2| (brightness[at] - brightness.clamped(at.as_ivec2() + step)).abs();
        let grain = Field::from_fn(whole, |at| change(at, IVec2::X) - change(at, IVec2::Y));
        let channels: Vec<_> = evidence.channels.par_iter().chain([&grain]).map(standardised).collect();
        let size = (studied * 13 / 8 + 2 * RING as u32).map(u32::next_power_of_two);
        let mut power = Field::from_fn(UVec2::new(size.y, size.x), |_| Complex::default());
        // The real part of a complex picture's autocorrelation is the sum of those of its two parts.
        for pair in channels.chunks(2) {
            let part = |index: usize, at: UVec2| {
                pair.get(index).filter(|_| at.cmplt(studied).all()).map_or(0.0, |part| part[at])
            };
            let spectrum = transformed(Field::from_fn(size, |at| Complex::new(part(0, at), part(1, at))));
            power.values.iter_mut().zip(spectrum.values).for_each(|(sum, wave)| sum.re += wave.norm_sqr());
        }
        let sums = transformed(power);
        Self { sums: sums.map(|sum| sum.re / sums.values[0].re.max(1e-9)), studied }
    }

    pub fn at(&self, shift: IVec2) -> f32 {
        let overlap = (1.0 - shift.abs().as_vec2() / self.studied.as_vec2()).max(Vec2::splat(0.1));
        self.sums[shift.as_uvec2() & (self.sums.size - 1)] / overlap.element_product()
    }

    fn holds(&self, shift: Vec2) -> bool {
        shift.abs().cmplt(FARTHEST * self.studied.as_vec2()).all() && shift.length() > 2.0 * RING
    }

    fn prominence(&self, shift: IVec2) -> f32 {
        let ring = (0..24).map(|step| (RING * Vec2::from_angle(step as f32 * std::f32::consts::TAU / 24.0)).round());
        self.at(shift) - ring.map(|step| self.at(shift + step.as_ivec2())).fold(f32::MIN, f32::max)
    }

    /// The highest point within two texels of a shift, to a fraction of one, and its prominence.
    fn peak_near(&self, shift: Vec2) -> (Vec2, f32) {
        let near = Grid::cells(UVec2::splat(5)).map(|step| shift.round().as_ivec2() + step.as_ivec2() - 2);
        let top = near.max_by(|a, b| self.at(*a).total_cmp(&self.at(*b))).unwrap_or_default();
        let exact = IVec2::AXES.map(|step| summit([top - step, top, top + step].map(|shift| self.at(shift))));
        (top.as_vec2() + Vec2::from(exact), self.prominence(top))
    }

    fn shortest_peaks(&self) -> Vec<Vec2> {
        const MOST: usize = 20;
        let shifts =
            Grid::cells(self.studied * UVec2::new(2, 1)).map(|at| at.as_ivec2() - IVec2::X * self.studied.x as i32);
        let is_top = |shift: &IVec2| {
            let is_higher = |step: UVec2| self.at(shift + step.as_ivec2() - 1) > self.at(*shift);
            self.holds(shift.as_vec2())
                && self.at(*shift) > LEAST_PROMINENCE
                && !Grid::cells(UVec2::splat(3)).any(is_higher)
        };
        let mut peaks = Vec::from_iter(shifts.filter(is_top).map(|shift| self.peak_near(shift.as_vec2())));
        let highest = peaks.iter().map(|peak| peak.1).fold(LEAST_PROMINENCE, f32::max);
        peaks.retain(|(_, prominence)| *prominence > 0.4 * highest);
        peaks.sort_by(|a, b| a.0.length().total_cmp(&b.0.length()));
        peaks.into_iter().take(MOST).map(|(shift, _)| shift).collect()
    }

    /// Whole numbers for half of a lattice's points, up to `reach` cells off, that lie within the map.
    fn points(&self, basis: Mat2, reach: f32) -> impl Iterator<Item = Vec2> {
        let cells = Grid::cells(UVec2::new(2 * reach as u32 + 1, reach as u32 + 1))
            .map(move |at| at.as_vec2() - Vec2::X * reach);
        cells.filter(move |cell| (cell.y > 0.0 || cell.x > 0.0) && self.holds(basis * *cell))
    }

    fn merit(&self, basis: Mat2) -> f32 {
        let found = Vec::from_iter(self.points(basis, 1.0).map(|cell| self.peak_near(basis * cell).1));
        if found.len() < 3 || !self.holds(basis.x_axis) { 0.0 } else { found.iter().sum::<f32>() / found.len() as f32 }
    }

    /// The mean correlation at its nearest points.
    fn height(&self, basis: Mat2) -> f32 {
        let at_peak = |cell: Vec2| self.at(self.peak_near(basis * cell).0.round().as_ivec2());
        self.points(basis, 1.0).map(at_peak).sum::<f32>() / self.points(basis, 1.0).count().max(1) as f32
    }

    /// By least squares, through the peaks near its points.
    fn fitted(&self, basis: Mat2, reach: f32) -> Mat2 {
        let outer = |a: Vec2, b: Vec2| Mat2::from_cols(a * b.x, a * b.y);
        let (mut products, mut squares) = (basis * 1e-4, Mat2::IDENTITY * 1e-4);
        for cell in self.points(basis, reach) {
            let (peak, prominence) = self.peak_near(basis * cell);
            products += outer(peak, cell) * prominence.max(0.0);
            squares += outer(cell, cell) * prominence.max(0.0);
        }
        products * squares.inverse()
    }
}

/// The Fourier transform, transposed.
fn transformed(field: Field<Complex<f32>>) -> Field<Complex<f32>> {
    let along_rows = |mut field: Field<Complex<f32>>| {
        // The scalar planner, since the bytes of a bake must not depend on which vector unit a machine has.
        let transform = rustfft::FftPlannerScalar::new().plan_fft_forward(field.size.x as usize);
        field.values.par_chunks_mut(field.size.x as usize).for_each(|row| transform.process(row));
        field
    };
    along_rows(along_rows(field).transposed())
}
