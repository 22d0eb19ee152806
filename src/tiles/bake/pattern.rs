//! Finds out what kind of picture a photo is: how large its features are, and whether they repeat.

use super::evidence::{STUDY_SIDE, summit};
use crate::tiles::Picture;
use crate::tiles::field::Field;
use glam::{UVec2, Vec2};
use rustfft::num_complex::Complex;

/// How far a peak of the autocorrelation must stand out to count as a repeat.
const LEAST_PROMINENCE: f32 = 0.18;

/// A shift by which the photo matches itself.
#[derive(Clone, Copy, Debug)]
pub(super) struct Repeat {
    /// In texels of the photo.
    pub shift: f32,
    pub correlation: f32,
}

pub(super) struct Pattern {
    /// The mean, in levels of 255.
    pub brightness: f32,
    /// The deviation of its brightness, in levels of 255, once slow changes are left out.
    pub contrast: f32,
    /// The shift, in texels, by which it has stopped looking like itself.
    pub grain: f32,
    /// Across and down. Empty along an axis on which it has no regular pattern.
    pub repeats: [Vec<Repeat>; 2],
}

/// The photo's brightness at the size that it is studied at, less slow changes.
pub(super) fn study(photo: &Picture) -> Field<f32> {
    let scale = (STUDY_SIDE as f32 / photo.size().min_element() as f32).min(1.0);
    let size = (photo.size().as_vec2() * scale).round().as_uvec2();
    let brightness = Field::shrunk(photo.size(), size, |at| {
        let [red, green, blue, _] = photo[at].color.map(f32::from);
        0.3 * red + 0.5 * green + 0.2 * blue
    });
    brightness.sharp_part(size.min_element() / 16)
}

impl Pattern {
    pub fn of(photo: &Picture) -> Self {
        let detail = study(photo);
        let scale = photo.size().as_vec2() / detail.size.as_vec2();
        // Grain that is finer than any pattern would only dilute the peaks.
        let smooth = detail.blurred(detail.size.min_element() / 512, false);
        let curves = [autocorrelation(&smooth), autocorrelation(&smooth.transposed())];
        let falls_at =
            |curve: &Vec<f32>| curve.iter().position(|correlation| *correlation < 0.15).unwrap_or(curve.len()) as f32;
        let greens = photo.texels().iter().step_by(97).map(|texel| f32::from(texel.color[1]));
        Self {
            brightness: greens.sum::<f32>() / photo.texels().len().div_ceil(97) as f32,
            contrast: detail.map(|value| value * value).mean().sqrt(),
            grain: (Vec2::from(curves.each_ref().map(falls_at)) * scale).min_element(),
            repeats: [0, 1].map(|axis| peaks(&curves[axis], scale[axis])),
        }
    }

    /// Contrast is judged beside brightness, since a dark photo has its detail in few levels.
    pub fn check_detail(&self) -> Result<(), String> {
        const DARK: f32 = 8.0;
        match self.contrast >= (self.brightness / 100.0).clamp(0.02, 0.5) {
            true => Ok(()),
            false if self.brightness < DARK => {
                Err("is too dark to bake: brighten it, and lower the material's `color`".into())
            }
            false => Err("is too flat to bake: it has no detail, so give the material a plain `color`".into()),
        }
    }

    /// Takes every multiple of a known period for a repeat.
    pub fn set_period(&mut self, period: Vec2, photo: UVec2) {
        let multiples = |axis: usize| {
            let most = (photo[axis] as f32 * 2.0 / 3.0 / period[axis]).max(1.0) as u32;
            (1..=most).map(|count| Repeat { shift: count as f32 * period[axis], correlation: 1.0 }).collect()
        };
        self.repeats = [0, 1].map(multiples);
    }

    pub fn is_regular(&self) -> bool {
        self.repeats.iter().any(|repeats| !repeats.is_empty())
    }

    /// The repeat along an axis that best serves as a tile's side of about `wanted`: one of at most `largest`, or
    /// else the shortest.
    pub fn repeat_near(&self, axis: usize, wanted: f32, largest: f32) -> Option<f32> {
        let merit = |repeat: &&Repeat| repeat.correlation.ln() - (repeat.shift / wanted).ln().powi(2);
        let fitting = self.repeats[axis].iter().filter(|repeat| repeat.shift <= largest);
        fitting.max_by(|a, b| merit(a).total_cmp(&merit(b))).or(self.repeats[axis].first()).map(|repeat| repeat.shift)
    }
}

/// How well the rows match themselves at each shift up to two thirds of their length; 1 at no shift.
fn autocorrelation(field: &Field<f32>) -> Vec<f32> {
    let UVec2 { x: width, .. } = field.size;
    let (width, padded) = (width as usize, (2 * width as usize).next_power_of_two());
    // The scalar planner, since the bytes of a bake must not depend on which vector unit a machine has.
    let transform = rustfft::FftPlannerScalar::new().plan_fft_forward(padded);
    let mut power = vec![Complex::default(); padded];
    for row in field.values.chunks(width) {
        let mut spectrum: Vec<_> = (0..padded).map(|x| Complex::from(row.get(x).copied().unwrap_or(0.0))).collect();
        transform.process(&mut spectrum);
        power.iter_mut().zip(spectrum).for_each(|(sum, wave)| sum.re += wave.norm_sqr());
    }
    transform.process(&mut power);
    (0..width * 2 / 3)
        .map(|shift| power[shift].re / power[0].re.max(1e-9) * width as f32 / (width - shift) as f32)
        .collect()
}

/// The peaks that stand out from the troughs on both sides.
fn peaks(curve: &[f32], scale: f32) -> Vec<Repeat> {
    let trough = |values: &mut dyn Iterator<Item = &f32>, peak: f32| {
        values.take_while(|value| **value <= peak).fold(peak, |low, value| low.min(*value))
    };
    let peak_at = |shift: usize| {
        let [before, peak, after] = [curve[shift - 1], curve[shift], curve[shift + 1]];
        let higher_trough =
            trough(&mut curve[..shift].iter().rev(), peak).max(trough(&mut curve[shift..].iter(), peak));
        let exact = shift as f32 + summit([before, peak, after]);
        (peak > LEAST_PROMINENCE && peak - higher_trough > LEAST_PROMINENCE)
            .then_some(Repeat { shift: exact * scale, correlation: peak })
    };
    let peaks = Vec::from_iter((2..curve.len().saturating_sub(1)).filter_map(peak_at));
    // One faint peak is a part that was cloned, not a pattern.
    if matches!(peaks[..], [lone] if lone.correlation < 2.0 * LEAST_PROMINENCE) { Vec::new() } else { peaks }
}
