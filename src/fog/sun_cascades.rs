//! Cascades: finer tiles of optical depth toward the sun, chosen by the view. Very wide volumes get windows round the
//! eye. Where there are so many volumes that their own tiles are coarse, the largest in the picture get whole ones.

use super::VolumeMode;
use super::bodies::{Body, Form};
use super::grid_shape::{Fineness, wanted_side};
use super::layout::{FogShade, FogSunCascade};
use glam::{DMat3, DVec2, DVec3, UVec3, Vec2, Vec3Swizzles};

/// How many cascades there are of each kind: windows, large whole tiles, and whole tiles of half that side.
const SLOTS: [usize; 3] = [8, 8, 32];
/// A volume needs windows if its texels are this many of its steps wide. Each is so much narrower than the last, until
/// a texel is a step.
const WIDE: f64 = 6.0;
const WINDOW_RATIO: f64 = 4.0;
const MAX_WINDOWS: usize = 4;

/// Which body each slot for a whole tile holds. A body keeps its slot while it is chosen, so it is not filled again.
#[derive(Default)]
pub(super) struct Slots([Vec<Option<usize>>; 2]);

/// Returns the slot of each of the `chosen`.
fn assign(slots: &mut Vec<Option<usize>>, chosen: &[usize]) -> Vec<usize> {
    slots.resize(chosen.len(), None);
    slots.iter_mut().for_each(|slot| *slot = slot.filter(|held| chosen.contains(held)));
    let slot_for = |&body: &usize| {
        let find = |content| slots.iter().position(|slot| *slot == content);
        let slot = find(Some(body)).or(find(None)).unwrap_or_default();
        slots[slot] = Some(body);
        slot
    };
    chosen.iter().map(slot_for).collect()
}

/// The cascades that the bodies could use, wherever the eye is.
pub(super) struct Cascades {
    /// Each is a body, and a level that counts from the widest.
    windows: Vec<(usize, usize)>,
    /// The bodies that would gain by a large whole tile, and by one of half that side.
    candidates: [Vec<usize>; 2],
    large_side: u32,
}

impl Cascades {
    /// `own_tiles` are the bodies that have tiles, with their sides.
    pub fn wanted(bodies: &[Body], own_tiles: &[(usize, u32)], fineness: &Fineness) -> Self {
        let large_side = (fineness.sun_side * 7 / 8).next_multiple_of(16);
        let is_seen = |body: &Body| *body.form == Form::Textured && body.volume.mode == VolumeMode::Add;
        let seen = own_tiles.iter().copied().filter(|(index, _)| is_seen(&bodies[*index]));
        let windows_of = |(index, side): (usize, u32)| {
            (0..window_count(&bodies[index], side, fineness)).map(move |level| (index, level))
        };
        let mut windows = Vec::from_iter(seen.clone().flat_map(windows_of));
        windows.sort_by_key(|&(_, level)| level);
        windows.truncate(SLOTS[0]);
        let candidates = [large_side, large_side / 2].map(|finer| {
            let gains =
                |&(index, side): &(usize, u32)| 2 * wanted_side(&bodies[index], fineness).min(finer) >= 3 * side;
            // A few volumes are better off sharing the texels evenly.
            Vec::from_iter(seen.clone().filter(|_| own_tiles.len() > SLOTS[1]).filter(gains).map(|(index, _)| index))
        });
        Self { windows, candidates, large_side }
    }

    fn count_of(&self, size: usize) -> usize {
        self.candidates[size].len().min(SLOTS[1 + size])
    }

    pub fn slot_sides(&self) -> impl Iterator<Item = u32> {
        let large = std::iter::repeat_n(self.large_side, self.windows.len() + self.count_of(0));
        large.chain(std::iter::repeat_n(self.large_side / 2, self.count_of(1)))
    }

    /// Each with its body. A body's are together, finest first. `corners` are those of the slots.
    pub fn placed(
        &self,
        bodies: &[Body],
        shades: &[FogShade],
        eye: DVec3,
        sun_axes: DMat3,
        corners: &[UVec3],
        slots: &mut Slots,
    ) -> Vec<(usize, FogSunCascade)> {
        let window = |(&(index, level), &corner): (&(usize, usize), &UVec3)| {
            (
                index,
                FogSunCascade {
                    corner,
                    ..window(&bodies[index], &shades[index], eye, sun_axes, level, self.large_side)
                },
            )
        };
        let mut cascades = Vec::from_iter(self.windows.iter().zip(corners).map(window).rev());
        for (size, slots) in slots.0.iter_mut().enumerate() {
            let chosen = largest_in_view(bodies, self.candidates[size].clone(), self.count_of(size), eye);
            let (first_slot, side) = (cascades.len(), self.large_side >> size);
            for (&(index, strength), slot) in
                chosen.iter().zip(assign(slots, &Vec::from_iter(chosen.iter().map(|(index, _)| *index))))
            {
                let corner = corners[first_slot + slot];
                cascades.push((index, FogSunCascade { corner, side, strength, zoom: Vec2::ONE, ..Default::default() }));
            }
        }
        cascades.sort_by_key(|(index, _)| *index);
        cascades
    }
}

fn window_count(body: &Body, side: u32, fineness: &Fineness) -> usize {
    let steps_in_texel = body.size().max_element() / f64::from(side) / (body.finest_step() * fineness.coarseness);
    if steps_in_texel > WIDE { (steps_in_texel.log(WINDOW_RATIO).ceil() as usize).min(MAX_WINDOWS) } else { 0 }
}

/// The `count` that span the largest angles, each with a strength that is 0 as it joins or leaves them.
fn largest_in_view(bodies: &[Body], mut indices: Vec<usize>, count: usize, eye: DVec3) -> Vec<(usize, f32)> {
    const FADE: f64 = 0.25;
    let angle = |index: &usize| bodies[*index].reach / bodies[*index].center().distance(eye).max(1e-9);
    indices.sort_by(|a, b| angle(b).total_cmp(&angle(a)));
    let left_out = indices.get(count).map_or(f64::MIN_POSITIVE, angle);
    indices[..count].iter().map(|index| (*index, ((angle(index) / left_out - 1.0) / FADE).min(1.0) as f32)).collect()
}

/// A window round the part of a body that is nearest to the eye. It moves in steps of whole texels.
fn window(body: &Body, shade: &FogShade, eye: DVec3, sun_axes: DMat3, level: usize, side: u32) -> FogSunCascade {
    /// As a share of its half width.
    const STEP: f64 = 0.25;
    let nearest = body.placement.inverse().transform_point3(eye).clamp(DVec3::NEG_ONE, DVec3::ONE);
    let (center, half_size) = (shade.center.xy().as_dvec2(), shade.half_size.xy().as_dvec2());
    let focus = ((sun_axes.transpose() * (body.placement.matrix3 * nearest)).xy() - center) / half_size;
    let metres =
        half_size.max_element() * f64::from(side) / f64::from(shade.side) / WINDOW_RATIO.powi(level as i32 + 1);
    let zoom = (half_size / metres).max(DVec2::ONE);
    let if_narrower = |vector: DVec2| DVec2::select(zoom.cmpgt(DVec2::ONE), vector, DVec2::ZERO).as_vec2();
    FogSunCascade {
        center: if_narrower((focus * zoom / STEP).round() * STEP / zoom),
        zoom: zoom.as_vec2(),
        focus: if_narrower(focus),
        fade: if_narrower(zoom / (1.0 - STEP / 2.0)),
        side,
        strength: 1.0,
        ..Default::default()
    }
}
