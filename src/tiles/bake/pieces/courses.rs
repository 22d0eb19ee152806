//! Finds pieces that lie in level rows: the beds between the rows, and then the heads between each row's pieces.

use super::super::evidence::median;
use super::bed_look::{BedLook, Texels};
use super::joints::{Beds, Joint, Section, exact};
use super::pool::Piece;
use glam::{BVec2, UVec2, Vec2};
use std::f32::consts::TAU;

/// Pieces whose sizes differ by less than this share are of one size.
const ALIKE: f32 = 0.08;
/// The parts of a piece's side, as shares of it, that its slant is told by. They keep clear of the joints across it.
const ENDS: [[f32; 2]; 2] = [[0.1, 0.4], [0.6, 0.9]];

pub(in super::super) struct Courses {
    pub(super) pieces: Vec<Piece>,
    pub(super) usual: Vec2,
    /// Of each row, from the top.
    pub(super) heights: Vec<f32>,
    /// The beds between rows, clearest first.
    pub(super) bed_looks: Vec<BedLook>,
    /// If all pieces are one size.
    pub(super) bond: Option<Bond>,
    /// The ways that a piece may be mirrored.
    pub(super) mirrors: BVec2,
    /// From a joint's middle to just past its edge, in texels.
    pub(super) joint_reach: f32,
    /// The share of its beds that is joint. The rest runs through pieces.
    pub(super) continuity: f32,
}

pub(super) struct Bond {
    /// Where each row's heads are, as a share of a piece's length.
    pub phases: Vec<f32>,
    /// Whether the rows go on like that, or are at random.
    pub repeats: bool,
}

/// In the section's own texels.
struct Row {
    beds: [f32; 2],
    heads: Vec<f32>,
}

impl Row {
    fn lengths(&self) -> impl Iterator<Item = f32> {
        self.heads.array_windows().map(|[a, b]| b - a)
    }
}

impl Courses {
    /// `upright` is the section of the transposed photo.
    pub(super) fn find(level: &Section, upright: &Section, photo: Texels) -> Option<Self> {
        /// If whole pieces fill less of the rows than this, those that the photo cuts off are used too.
        const ENOUGH: f32 = 0.3;
        let beds = level.beds()?;
        let (mut rows, head) = rows(&beds, upright);
        drop_strays(&mut rows);
        log::debug!(
            "beds at {:.0?}, with {:?} heads",
            beds.places,
            Vec::from_iter(rows.iter().map(|row| row.heads.len()))
        );
        if rows.iter().filter(|row| !row.heads.is_empty()).count() * 2 < rows.len() {
            return None;
        }
        let (width, heights) = (level.size.x as f32, Vec::from_iter(rows.iter().map(|row| row.beds[1] - row.beds[0])));
        let lengths = Vec::from_iter(rows.iter().flat_map(Row::lengths));
        let (usual, laid) =
            (Vec2::new(median(lengths.iter().copied()), median(heights.iter().copied())), lengths.iter().sum::<f32>());
        let is_enough = lengths.len() >= 4 && laid > ENOUGH * width * rows.len() as f32;
        let is_even = is_enough && are_of_one_size(&lengths, &heights, usual, beds.joint.reach as f32);

        let [bed_joint, head] = sharp_joints(&beds, head, &rows, [level, upright]);
        let mut pieces = Vec::new();
        for row in &rows {
            let ends = Vec::from_iter([-0.5].into_iter().chain(row.heads.iter().copied()).chain([width - 0.5]));
            for (index, &[left, right]) in ends.array_windows().enumerate() {
                let open = [index == 0, index == row.heads.len()];
                let is_wanted = if open.contains(&true) {
                    !is_enough && right - left > 2.0 * usual.y
                } else {
                    !is_even || is_usual(right - left, usual.x)
                };
                if is_wanted {
                    let [top, bottom] = row.beds.map(|bed| bed_joint.place(level, [left, right], bed));
                    let mut corners = [[left, top], [right, bottom]].map(|corner| Vec2::from(corner) + 0.5);
                    if is_even {
                        corners = sized_at_borders(corners, usual, level.size.as_vec2(), beds.joint.reach as f32);
                    }
                    let slants = |section, joint, span: [f32; 2], sides: [f32; 2]| {
                        sides.map(|side| slant(section, joint, span, side))
                    };
                    let skew = match open.contains(&true) {
                        true => [[0.0; 2]; 2],
                        false => [
                            slants(upright, &head, [top, bottom], [left, right]),
                            slants(level, &bed_joint, [left, right], [top, bottom]),
                        ],
                    };
                    let skew = skew.map(|sides| Vec2::from(sides) * level.scale.x);
                    let [low, high] = corners.map(|corner| corner * level.scale);
                    pieces.extend(Piece::of(photo, low, high).map(|piece| Piece { open, skew, ..piece }));
                }
            }
        }
        (pieces.len() >= 3 && pieces.iter().any(|piece| piece.open != [true; 2])).then(|| Self {
            usual: Vec2::from([0, 1].map(|axis| median(pieces.iter().map(|piece| piece.size[axis])))),
            heights: heights.iter().map(|height| height * level.scale.y).collect(),
            bed_looks: BedLook::of_all(photo, level, &beds),
            bond: is_even.then(|| Bond::of(&rows, usual.x)),
            mirrors: BVec2::new(head.is_evenly_lit(), beds.joint.is_evenly_lit()),
            joint_reach: beds.joint.reach as f32 * level.scale.x,
            continuity: beds.continuity,
            pieces,
        })
    }

    pub(super) fn describe(&self, photo: UVec2) -> String {
        let ([across, down], [length, height]) =
            ((photo.as_vec2() / self.usual).round().into(), self.usual.round().into());
        let name = match length / height {
            ..1.3 => "slabs",
            ..5.0 => "bricks",
            _ => "boards",
        };
        match &self.bond {
            Some(_) if (length / height - 1.0).abs() < 0.02 => format!("{across} × {down} {name} of {length} px"),
            Some(_) => format!("{across} × {down} {name} of {length} × {height} px"),
            None => format!("{down} courses of {name} of mixed lengths, {height} px high"),
        }
    }
}

fn is_usual(size: f32, usual: f32) -> bool {
    (size / usual - 1.0).abs() < ALIKE
}

fn are_of_one_size(lengths: &[f32], heights: &[f32], usual: Vec2, joint_reach: f32) -> bool {
    /// The shares of all length that are in whole numbers of pieces, since a head may be missed, and in single ones.
    const LEAST: [f32; 2] = [0.8, 0.6];
    let laid = lengths.iter().sum::<f32>();
    let in_step = lengths.iter().filter(|length| is_usual(**length, usual.x * (**length / usual.x).round().max(1.0)));
    let single = lengths.iter().filter(|length| is_usual(**length, usual.x));
    // The photo's border may cut a joint of the first row and of the last.
    let is_level = |(row, height): (usize, &f32)| {
        let slack = if row == 0 || row == heights.len() - 1 { joint_reach / 2.0 } else { 0.0 };
        (height - usual.y).abs() < ALIKE * usual.y + slack
    };
    in_step.sum::<f32>() > LEAST[0] * laid
        && single.sum::<f32>() > LEAST[1] * laid
        && heights.iter().enumerate().all(is_level)
}

/// A joint that the photo's border cuts seems to lie farther in than it does, so the usual size is trusted there.
fn sized_at_borders([low, high]: [Vec2; 2], usual: Vec2, photo: Vec2, reach: f32) -> [Vec2; 2] {
    // One that is cut in half seems about half its reach in.
    let margin = 0.7 * reach;
    [
        Vec2::select(low.cmplt(Vec2::splat(margin)), high - usual, low),
        Vec2::select(high.cmpgt(photo - margin), low + usual, high),
    ]
}

/// With what their heads look like.
fn rows(beds: &Beds, upright: &Section) -> (Vec<Row>, Joint) {
    /// A head runs through each of this many bands of its row, as a knot or a stain does not.
    const BANDS: usize = 4;
    let (joint, reach) = (beds.joint.symmetrical(), beds.joint.reach as f32);
    let (mut rows, mut profiles) = (Vec::new(), Vec::new());
    for &[top, bottom] in beds.places.array_windows() {
        let profile = |part: [f32; 2]| {
            let span = part.map(|share| top + reach + share * (bottom - top - 2.0 * reach) + 1.0);
            upright.profile(span, 0..upright.size.y, (10 * joint.reach).max(32))
        };
        let bands: [_; BANDS] =
            std::array::from_fn(|band| joint.likeness(&profile([band, band + 1].map(|end| end as f32 / BANDS as f32))));
        let whole = profile([0.0, 1.0]);
        let likeness = joint.likeness(&whole);
        let evenness = |at: usize| {
            let [least, most] =
                [f32::min, f32::max].map(|pick| bands.iter().map(|band| band[at]).fold(bands[0][at], pick));
            least / most.max(1e-6)
        };
        rows.push(Row {
            beds: [top, bottom],
            heads: heads(&likeness, evenness, (3.0 * reach).max(0.4 * (bottom - top))),
        });
        profiles.push(whole);
    }
    let found =
        rows.iter().zip(&profiles).flat_map(|(row, profile)| row.heads.iter().map(move |head| (profile, *head)));
    let head = Joint::mean_of(found, joint.reach);
    (rows, head)
}

/// Where most heads of long rows are in step, the rest are cracks and chips.
fn drop_strays(rows: &mut [Row]) {
    const MOST: f32 = 0.75;
    /// Fewer heads in a row could be in step by chance.
    const LONG: usize = 4;
    let (length, count) = (median(rows.iter().flat_map(Row::lengths)), rows.iter().map(|row| row.heads.len()).sum());
    let in_step = |row: &Row| {
        let is_in_step = |gap: f32| (gap / length - (gap / length).round()).abs() < ALIKE;
        let with = |first: &f32| Vec::from_iter(row.heads.iter().copied().filter(|head| is_in_step(head - first)));
        row.heads.iter().map(with).max_by_key(Vec::len).unwrap_or_default()
    };
    let kept = Vec::from_iter(rows.iter().map(in_step));
    if (LONG * rows.len()..).contains(&count) && kept.concat().len() as f32 > MOST * count as f32 {
        rows.iter_mut().zip(kept).for_each(|(row, heads)| row.heads = heads);
    }
}

/// What beds and heads look like along a part of one piece.
fn sharp_joints(beds: &Beds, head: Joint, rows: &[Row], [level, upright]: [&Section; 2]) -> [Joint; 2] {
    const PARTS: u32 = 12;
    let part = |part: u32| [part, part + 1].map(|end| (end * level.size.x / PARTS) as f32);
    let bed_parts = beds.places.iter().flat_map(|bed| (0..PARTS).map(move |number| (part(number), *bed)));
    let head_parts = rows.iter().flat_map(|Row { beds: [top, bottom], heads }| {
        let spans = ENDS.map(|end| end.map(|share| top + share * (bottom - top)));
        heads.iter().flat_map(move |head| spans.map(|span| (span, *head)))
    });
    [beds.joint.clone().sharpened(level, bed_parts), head.sharpened(upright, head_parts)]
}

fn heads(likeness: &[f32], evenness: impl Fn(usize) -> f32, apart: f32) -> Vec<f32> {
    /// A head has this much of a bed's look, stands this far out of the noise, and is this even along its length.
    const LEAST: [f32; 3] = [0.25, 6.0, 0.25];
    let threshold = LEAST[0].max(LEAST[1] * median(likeness.iter().map(|value| value.abs())));
    let mut peaks = Vec::from_iter((0..likeness.len()).filter(|at| likeness[*at] > threshold.min(0.6)));
    peaks.sort_by(|a, b| likeness[*b].total_cmp(&likeness[*a]));
    let mut heads: Vec<usize> = Vec::new();
    for peak in peaks {
        if heads.iter().all(|head| head.abs_diff(peak) as f32 > apart) {
            heads.push(peak);
        }
    }
    heads.retain(|head| evenness(*head) > LEAST[2]);
    heads.sort_unstable();
    heads.into_iter().map(|head| exact(likeness, head)).collect()
}

/// How far a joint moves across, from one end of a span to the other. Less than a texel is noise.
fn slant(section: &Section, joint: &Joint, [start, end]: [f32; 2], place: f32) -> f32 {
    const STEEPEST: f32 = 0.05;
    let [first, last] = ENDS.map(|part| joint.place(section, part.map(|share| start + share * (end - start)), place));
    let slant = (last - first) / 0.5;
    if (1.0..STEEPEST * (end - start)).contains(&slant.abs()) { slant } else { 0.0 }
}

impl Bond {
    fn of(rows: &[Row], length: f32) -> Self {
        const LONGEST_PERIOD: usize = 4;
        /// Rows are in step if their heads are within this share of a piece.
        const IN_STEP: f32 = 0.07;
        let turn = |row: &Row| row.heads.iter().map(|head| Vec2::from_angle(TAU * head / length)).sum::<Vec2>();
        let turns = Vec::from_iter(rows.iter().map(turn).map(Vec2::normalize_or_zero));
        let repeats_after = |period: &usize| {
            let known = turns.iter().zip(&turns[*period..]).filter(|(a, b)| a.length() * b.length() > 0.0);
            known.map(|(a, b)| a.angle_to(*b).abs()).all(|angle| angle < TAU * IN_STEP)
        };
        let period = (1..=LONGEST_PERIOD.min(turns.len())).find(repeats_after);
        let stride = period.unwrap_or(turns.len());
        let phase = |row: usize| turns[row..].iter().step_by(stride).sum::<Vec2>().to_angle() / TAU;
        Self {
            phases: (0..stride).map(|row| (phase(row) - phase(0)).rem_euclid(1.0)).collect(),
            repeats: period.is_some(),
        }
    }
}
