//! Straight, level joints. A faint one shows in the mean along it, so all the work is on such profiles.

use super::super::evidence::{Evidence, median, quantile, summit};
use crate::tiles::field::Field;
use glam::{IVec2, Vec2};
use std::ops::Range;

/// For each channel, a value for each row.
type Profile = Vec<Vec<f32>>;

/// In levels. It keeps a channel with no noise from outweighing the rest.
const LEAST_NOISE: f32 = 0.15;

/// The evidence, with one more channel for how fast brightness changes downward.
pub(super) struct Section {
    /// Each row's running sum, from zero.
    sums: Vec<Field<f32>>,
    pub size: glam::UVec2,
    pub scale: Vec2,
}

/// What a joint looks like from one side to the other, less the faces beside it.
#[derive(Clone)]
pub(super) struct Joint {
    shape: Profile,
    /// Each channel's variance from one part of the joint to another, as where moss comes and goes.
    variances: Vec<f32>,
    /// The rows on each side of its middle.
    pub reach: usize,
}

/// The joints that run right across a photo.
pub(super) struct Beds {
    /// From the top, in rows whose centres are at whole numbers.
    pub places: Vec<f32>,
    pub joint: Joint,
    /// The share of their length that is joint. That of herringbone or ashlar is well below 1.
    pub continuity: f32,
}

impl Section {
    pub fn of(evidence: &Evidence) -> Self {
        let (size, brightness) = (evidence.size(), &evidence.channels[0]);
        let step = |at: IVec2| (brightness.clamped(at + IVec2::Y) - brightness.clamped(at - IVec2::Y)).abs();
        let steps = Field::from_fn(size, |at| step(at.as_ivec2()));
        let summed = |channel: &Field<f32>| {
            let mut sum = 0.0;
            Field::from_fn(size.with_x(size.x + 1), |at| {
                sum = if at.x == 0 { 0.0 } else { sum + channel[at.with_x(at.x - 1)] };
                sum
            })
        };
        Self { sums: evidence.channels.iter().chain([&steps]).map(summed).collect(), size, scale: evidence.scale }
    }

    /// The mean of each of some rows between two columns, less its median over a window of rows.
    pub fn profile(&self, [left, right]: [f32; 2], rows: Range<u32>, window: usize) -> Profile {
        let left = (left as u32).min(self.size.x - 1);
        let right = (right as u32).clamp(left + 1, self.size.x);
        let means = |sums: &Field<f32>| {
            Vec::from_iter(
                rows.clone().map(|y| (sums[[right, y].into()] - sums[[left, y].into()]) / (right - left) as f32),
            )
        };
        self.sums.iter().map(|sums| less_running_median(&means(sums), window)).collect()
    }

    pub fn beds(&self) -> Option<Beds> {
        /// In deviations of the noise.
        const LEAST_STRENGTH: f32 = 6.0;
        /// Closer lines are grain or weave.
        const LEAST_PITCH: f32 = 14.0;
        let (profile, strength) = self.lines();
        let threshold = LEAST_STRENGTH.max(0.3 * quantile(strength.iter().copied(), 0.995));
        let runs = merged(runs_above(&strength, threshold));
        let peak = |run: &Range<usize>| strength[run.clone()].iter().copied().fold(0.0, f32::max);
        let center = |run: &Range<usize>| {
            let weighted =
                run.clone().map(|row| Vec2::new(row as f32, 1.0) * strength[row].min(0.6 * peak(run))).sum::<Vec2>();
            weighted.x / weighted.y
        };
        let (places, width) =
            (Vec::from_iter(runs.iter().map(center)), median(runs.iter().map(|run| run.len() as f32)));
        let pitch = median(places.array_windows().map(|[a, b]| b - a));
        if places.len() < 3 || pitch < LEAST_PITCH.max(1.8 * width) {
            return None;
        }
        let joint = Joint::mean_of(places.iter().map(|place| (&profile, *place)), width as usize / 2 + 1);
        let [faint, clear] = [0.0, 1.0].map(|share| quantile(runs.iter().map(peak), share));
        let places = if faint < 0.6 * clear { with_gaps_filled(places, self.size.y as f32) } else { places };
        Some(Beds { continuity: self.continuity(&places, &joint, pitch), places, joint })
    }

    /// The share of the beds' length at which their middles look like a joint.
    fn continuity(&self, places: &[f32], joint: &Joint, pitch: f32) -> f32 {
        let (parts, middle) = ((4.0 * self.size.x as f32 / pitch).min(64.0) as u32, joint.middle());
        let is_joint = |part: u32| {
            let left = (part * self.size.x / parts) as f32;
            let likeness = middle.likeness(&self.profile([left, left + pitch / 6.0], 0..self.size.y, pitch as usize));
            places.iter().filter(move |place| between(&likeness, **place) > 0.3)
        };
        (0..parts).flat_map(is_joint).count() as f32 / (parts as usize * places.len()) as f32
    }

    /// The profile that strips side by side agree on, and how far each row of it stands out from their noise.
    fn lines(&self) -> (Profile, Vec<f32>) {
        const STRIPS: usize = 8;
        let (width, rows) = (self.size.x as f32 / STRIPS as f32, self.size.y as usize);
        let strip =
            |strip: usize| self.profile([strip, strip + 1].map(|end| end as f32 * width), 0..self.size.y, rows / 12);
        let strips: [Profile; STRIPS] = std::array::from_fn(strip);
        let mut energy = Field { size: [rows as u32, 1].into(), values: vec![0.0; rows] };
        let agreed = |channel: usize| {
            let mut spread = 0.0;
            let middle = |row: usize| {
                let mut values = strips.each_ref().map(|strip| strip[channel][row]);
                values.sort_by(f32::total_cmp);
                // Without the extremes, which are knots and stains.
                let mean = values[1..STRIPS - 1].iter().sum::<f32>() / (STRIPS - 2) as f32;
                spread += values.iter().map(|value| (value - mean).powi(2)).sum::<f32>();
                mean
            };
            let means = Vec::from_iter((0..rows).map(middle));
            let noise = (spread / (rows * STRIPS * (STRIPS - 1)) as f32).sqrt() + LEAST_NOISE;
            energy.values.iter_mut().zip(&means).for_each(|(sum, mean)| *sum += (mean / noise).powi(2));
            means
        };
        let profile = (0..self.sums.len()).map(agreed).collect();
        (profile, energy.blurred(1, false).map(|energy| energy.max(0.0).sqrt()).values)
    }
}

impl Joint {
    pub fn mean_of<'a>(found: impl Iterator<Item = (&'a Profile, f32)>, reach: usize) -> Self {
        let found = Vec::from_iter(found);
        let mean = |channel: usize, step: usize| {
            let values =
                found.iter().map(|(profile, place)| between(&profile[channel], place + step as f32 - reach as f32));
            values.sum::<f32>() / found.len() as f32
        };
        let channels = found.first().map_or(0, |(profile, _)| profile.len());
        Self {
            shape: (0..channels).map(|channel| (0..=2 * reach).map(|step| mean(channel, step)).collect()).collect(),
            variances: vec![0.0; channels],
            reach,
        }
    }

    /// Where it is between two columns, if that is near the row `expected`. A joint wanders a little.
    pub fn place(&self, section: &Section, span: [f32; 2], expected: f32) -> f32 {
        let (first, profile) = self.profile_round(section, span, expected);
        first + self.place_in(&profile, expected - first)
    }

    /// With the number of its first row.
    fn profile_round(&self, section: &Section, span: [f32; 2], row: f32) -> (f32, Profile) {
        let window = 6 * self.reach + 16;
        let rows = (row - window as f32) as u32..(row as u32 + window as u32).min(section.size.y);
        (rows.start as f32, section.profile(span, rows, window))
    }

    fn place_in(&self, profile: &Profile, expected: f32) -> f32 {
        let (likeness, room) = (self.likeness(profile), self.reach as f32 + 1.0);
        let merit = |row: &usize| likeness[*row] - 0.3 * ((*row as f32 - expected) / room).powi(2);
        let best = (0..likeness.len()).max_by(|a, b| merit(a).total_cmp(&merit(b)));
        best.filter(|best| likeness[*best] > 0.3).map_or(expected, |best| exact(&likeness, best))
    }

    /// The mean of short parts that are each aligned first, which is sharper than that of whole joints. Each part is a
    /// span of columns, and about its row.
    pub fn sharpened(self, section: &Section, parts: impl Iterator<Item = ([f32; 2], f32)>) -> Self {
        const ROUNDS: usize = 4;
        let parts = Vec::from_iter(parts.map(|(span, row)| {
            let (first, profile) = self.profile_round(section, span, row);
            (profile, row - first)
        }));
        (0..if parts.is_empty() { 0 } else { ROUNDS }).fold(self, |joint, _| {
            let places = Vec::from_iter(parts.iter().map(|(profile, row)| joint.place_in(profile, *row)));
            // The middle must not drift.
            let drift = median(places.iter().zip(&parts).map(|(place, (_, row))| place - row));
            let aligned = || parts.iter().zip(&places).map(|((profile, _), place)| (profile, place - drift));
            let mut mean = Self::mean_of(aligned(), joint.reach);
            for part in aligned().map(|part| Self::mean_of([part].into_iter(), joint.reach)) {
                for ((variance, own), usual) in mean.variances.iter_mut().zip(&part.shape).zip(&mean.shape) {
                    let squares = own.iter().zip(usual).map(|(own, usual)| (own - usual).powi(2));
                    *variance += squares.sum::<f32>() / (own.len() * parts.len()) as f32;
                }
            }
            mean
        })
    }

    fn middle(&self) -> Self {
        Self {
            shape: self.shape.iter().map(|values| values[self.reach - 1..=self.reach + 1].to_vec()).collect(),
            variances: self.variances.clone(),
            reach: 1,
        }
    }

    /// Returns this section averaged with its mirror image.
    pub fn symmetrical(&self) -> Self {
        let both = |values: &Vec<f32>| values.iter().zip(values.iter().rev()).map(|(a, b)| a.midpoint(*b)).collect();
        Self { shape: self.shape.iter().map(both).collect(), ..self.clone() }
    }

    /// If not, light from one side is in the photo, and a mirrored piece would show it.
    pub fn is_evenly_lit(&self) -> bool {
        const EVEN: f32 = 0.97;
        let energy = |joint: &Self| joint.shape.iter().take(1).flatten().map(|value| value * value).sum::<f32>();
        energy(&self.symmetrical()) >= EVEN * energy(self)
    }

    /// The matched filter: how much of this joint each row of a profile has, where 1 is all of it.
    pub fn likeness(&self, profile: &Profile) -> Vec<f32> {
        let (mut sums, mut whole) = (vec![0.0; profile[0].len()], 1e-9);
        for ((values, shape), variance) in profile.iter().zip(&self.shape).zip(&self.variances) {
            let noise = 1.5 * median(values.iter().map(|value| value.abs())) + LEAST_NOISE;
            let weight = (noise * noise + variance).recip();
            whole += weight * shape.iter().map(|value| value * value).sum::<f32>();
            for (row, sum) in sums.iter_mut().enumerate() {
                let under =
                    |(step, value): (usize, &f32)| Some(value * values.get((row + step).checked_sub(self.reach)?)?);
                *sum += weight * shape.iter().enumerate().filter_map(under).sum::<f32>();
            }
        }
        sums.iter().map(|sum| sum / whole).collect()
    }
}

/// A peak's place, to a fraction of a row.
pub(super) fn exact(values: &[f32], peak: usize) -> f32 {
    peak as f32 + summit([peak.saturating_sub(1), peak, (peak + 1).min(values.len() - 1)].map(|row| values[row]))
}

fn between(values: &[f32], place: f32) -> f32 {
    let [low, high] = [place, place + 1.0].map(|row| values[(row as usize).min(values.len() - 1)]);
    low + (high - low) * place.max(0.0).fract()
}

fn less_running_median(values: &[f32], window: usize) -> Vec<f32> {
    let stride = (window / 4).max(1);
    let round = |middle: usize| median(values[middle.saturating_sub(window / 2)..].iter().take(window.max(1)).copied());
    let medians = Vec::from_iter((0..values.len()).step_by(stride).map(round));
    values.iter().enumerate().map(|(row, value)| value - between(&medians, row as f32 / stride as f32)).collect()
}

fn runs_above(values: &[f32], threshold: f32) -> Vec<Range<usize>> {
    let rows = Vec::from_iter((0..values.len()).filter(|row| values[*row] > threshold));
    rows.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..run[0] + run.len()).collect()
}

/// A wide joint may show as its two edges.
fn merged(runs: Vec<Range<usize>>) -> Vec<Range<usize>> {
    let usual = quantile(runs.array_windows().map(|[a, b]| (b.start - a.end) as f32), 0.7);
    let groups = runs.chunk_by(|a, b| ((b.start - a.end) as f32) < 0.15 * usual);
    groups.map(|group| group[0].start..group[group.len() - 1].end).collect()
}

/// Where boards fit tightly, some joints hardly show. If the rest lie on an even pitch, so do those.
fn with_gaps_filled(places: Vec<f32>, end: f32) -> Vec<f32> {
    const SLACK: f32 = 0.12;
    let gaps = Vec::from_iter(places.array_windows().map(|[a, b]| b - a));
    let least = quantile(gaps.iter().copied(), 0.0);
    let pitch = gaps.iter().sum::<f32>() / gaps.iter().map(|gap| (gap / least).round()).sum::<f32>();
    if gaps.iter().any(|gap| (gap / pitch - (gap / pitch).round()).abs() > SLACK) {
        return places;
    }
    let (first, last) = (places[0], places[places.len() - 1]);
    let ends = [first - pitch * (first / pitch).floor(), last + pitch * ((end - last) / pitch).floor()];
    let known = Vec::from_iter([ends[0]].into_iter().chain(places).chain([ends[1]]));
    let parted = |&[from, to]: &[f32; 2]| {
        let count = ((to - from) / pitch).round();
        (0..count as u32).map(move |part| from + (to - from) * part as f32 / count)
    };
    known.array_windows().flat_map(parted).chain([ends[1]]).collect()
}
