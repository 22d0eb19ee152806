//! Lays out the tiles of optical depth toward the sun.
//!
//! Each textured volume has a tile of its own. Where those are too coarse, cascades add finer ones by the view: whole
//! tiles for the volumes that are largest in the picture, and windows round the eye for very wide ones.

use super::VolumeMode;
use super::bodies::Body;
use super::forms::Form;
use super::grid_shape::Fineness;
use super::layout::{FogShade, FogSunCascade};
use super::shelves::Shelves;
use crate::bounds::Bounds;
use glam::{DMat3, DVec2, DVec3, UVec3, Vec2, Vec3Swizzles};

/// How many cascades there are of each kind: windows, large whole tiles, and whole tiles of half that side.
const SLOTS: [usize; 3] = [8, 8, 32];
/// A volume needs windows if its texels are this many of its steps wide. Each is so much narrower than the last, until
/// a texel is a step.
const WIDE: f64 = 6.0;
const WINDOW_RATIO: f64 = 4.0;
const MOST_WINDOWS: usize = 4;

/// Which cascade each slot of the image holds, as a body and a number. A cascade keeps its slot for as long as it is
/// wanted, so that it need not be filled again.
#[derive(Default)]
pub(super) struct Slots([Vec<Option<(usize, usize)>>; 3]);

impl Slots {
    /// Returns the slot of each of the `wanted`.
    fn assign(&mut self, kind: usize, wanted: &[(usize, usize)]) -> Vec<usize> {
        let slots = &mut self.0[kind];
        slots.resize(wanted.len().max(slots.len().min(SLOTS[kind])), None);
        slots.iter_mut().for_each(|slot| *slot = slot.filter(|held| wanted.contains(held)));
        let slot_for = |&cascade: &(usize, usize)| {
            let find = |content| slots.iter().position(|slot| *slot == content);
            let slot = find(Some(cascade)).or(find(None)).unwrap_or_default();
            slots[slot] = Some(cascade);
            slot
        };
        wanted.iter().map(slot_for).collect()
    }
}

/// It is the same at all times, so that the tiles of two key times can be blended.
pub(super) struct SunTiles {
    /// For each body. Its side is 0 if it has no tile.
    pub shades: Vec<FogShade>,
    /// A body's are together, finest first.
    pub cascades: Vec<FogSunCascade>,
    pub image_size: UVec3,
    pub may_have_cascades: bool,
}

impl SunTiles {
    /// `at_rest` are the bodies at time 0, and `now` at the frame's time.
    pub fn new(
        [at_rest, now]: [&[Body]; 2],
        eye: DVec3,
        sun_axes: Option<DMat3>,
        fineness: &Fineness,
        slots: &mut Slots,
    ) -> Self {
        let axes = sun_axes.unwrap_or(super::world::sun_axes(glam::Vec3::Y));
        // Among textured volumes, dense ones are shaded as they are, which keeps one way out of the shaders.
        let has_textured = now.iter().any(|body| body.form.is_textured());
        let is_tiled = |body: &Body| match body.form {
            Form::Pile { .. } => true,
            Form::Textured | Form::Dense => has_textured && sun_axes.is_some(),
            Form::Plain | Form::Member(_) => false,
        };
        let mut tiled = Vec::from_iter((0..now.len()).filter(|&index| is_tiled(&now[index])));
        let most_side = shared_side(now, tiled.len(), fineness);
        let side_of = |index: usize| wanted_side(&now[index], fineness).min(most_side);
        tiled.sort_by_key(|&index| std::cmp::Reverse(side_of(index)));

        let large = (fineness.sun_side * 7 / 8).next_multiple_of(16);
        let sides = [large, large, large / 2];
        let can_refine =
            |index: &usize| *now[*index].form == Form::Textured && now[*index].volume.mode == VolumeMode::Add;
        let gains = |index: &usize, side: u32| {
            can_refine(index) && 2 * wanted_side(&now[*index], fineness).min(side) >= 3 * side_of(*index)
        };
        let windows_of =
            |index: usize| (0..window_count(&now[index], side_of(index), fineness)).map(move |level| (index, level));
        let mut windows = Vec::from_iter(tiled.iter().copied().filter(can_refine).flat_map(windows_of));
        windows.sort_by_key(|&(_, level)| level);
        windows.truncate(SLOTS[0]);
        let [for_large, for_half] =
            [1, 2].map(|kind| Vec::from_iter(tiled.iter().copied().filter(|index| gains(index, sides[kind]))));
        let counts = [windows.len(), for_large.len().min(SLOTS[1]), for_half.len().min(SLOTS[2])];

        let widest = tiled.first().map_or(0, |&index| side_of(index)).max(if counts == [0; 3] { 0 } else { large });
        let mut shelves = Shelves::new(if tiled.len() + counts[0] > 8 { 2 * widest } else { widest });
        let corners =
            [0, 1, 2].map(|kind| Vec::from_iter((0..counts[kind]).map(|_| shelves.place(UVec3::splat(sides[kind])))));
        let mut shades = vec![FogShade::default(); now.len()];
        for &index in &tiled {
            // A pile's density lies behind its depths.
            let (side, deep) = (side_of(index), 1 + u32::from(matches!(now[index].form, Form::Pile { .. })));
            shades[index] = FogShade {
                corner: shelves.place(UVec3::new(side, side, deep * side)),
                side,
                ..sun_box(at_rest, index, axes)
            };
        }

        // The body that each is for, and its place among that body's.
        let mut cascades = Vec::new();
        (0..3).for_each(|kind| slots.0[kind].truncate(counts[kind]));
        for (&(index, level), slot) in windows.iter().zip(slots.assign(0, &windows)) {
            let window = window(&now[index], &shades[index], eye, axes, level, large);
            cascades.push(((index, -1 - level as i32), FogSunCascade { corner: corners[0][slot], ..window }));
        }
        for (kind, candidates) in [(1, for_large), (2, for_half)] {
            let chosen = largest_in_view(now, candidates, counts[kind], eye);
            let assigned = slots.assign(kind, &Vec::from_iter(chosen.iter().map(|&(index, _)| (index, 0))));
            for ((index, strength), slot) in chosen.into_iter().zip(assigned) {
                let (corner, side) = (corners[kind][slot], sides[kind]);
                cascades.push((
                    (index, kind as i32),
                    FogSunCascade { corner, side, strength, zoom: Vec2::ONE, ..Default::default() },
                ));
            }
        }
        cascades.sort_by_key(|(order, _)| *order);
        // From coarse to fine, each whole tile shortens the stretch that is too fine for them.
        for (number, &((index, kind), cascade)) in cascades.iter().enumerate().rev() {
            let shade = &mut shades[index];
            (shade.first_cascade, shade.cascade_count) = (number as u32, shade.cascade_count + 1);
            if kind > 0 {
                let own = reach_of(shade, cascade.side);
                let coarser = if shade.reach > 0.0 { shade.reach } else { reach_of(shade, shade.side) };
                shade.reach = coarser + (own - coarser) * cascade.strength;
            }
        }
        for shade in shades.iter_mut().filter(|shade| shade.side > 0 && shade.reach == 0.0) {
            shade.reach = reach_of(shade, shade.side);
        }
        let cascades = cascades.into_iter().map(|(_, cascade)| cascade).collect();
        Self { shades, cascades, image_size: shelves.size(), may_have_cascades: counts != [0; 3] }
    }
}

/// The volumes share about as many texels as a lone one may have.
fn shared_side(bodies: &[Body], count: usize, fineness: &Fineness) -> u32 {
    let is_intricate = |body: &Body| body.form.is_textured() && body.volume.noise.is_none_or(|noise| noise.octaves > 3);
    let side = if bodies.iter().any(is_intricate) { fineness.sun_side * 7 / 4 } else { fineness.sun_side };
    ((side as f32 / (count.max(1) as f32).cbrt()) as u32).next_multiple_of(8)
}

/// The side that resolves a body's density. A pile's is as much as can be filled in good time.
pub(super) fn wanted_side(body: &Body, fineness: &Fineness) -> u32 {
    const LEAST: f64 = 48.0;
    const PILE_SAMPLES: f64 = 5e7;
    let side = match body.form {
        Form::Pile { members, .. } => (PILE_SAMPLES / members.len() as f64).cbrt().min(128.0),
        Form::Dense => LEAST,
        _ => (2.0 * body.size().max_element() / body.finest_step()).clamp(LEAST, 1e3),
    };
    ((side / fineness.coarseness.max(1.0)) as u32).next_multiple_of(8)
}

fn window_count(body: &Body, side: u32, fineness: &Fineness) -> usize {
    let steps_in_texel = body.size().max_element() / f64::from(side) / (body.finest_step() * fineness.coarseness);
    if steps_in_texel > WIDE { (steps_in_texel.log(WINDOW_RATIO).ceil() as usize).min(MOST_WINDOWS) } else { 0 }
}

/// The `count` that span the largest angles, each with a strength that is 0 as it joins or leaves them.
fn largest_in_view(bodies: &[Body], mut indices: Vec<usize>, count: usize, eye: DVec3) -> Vec<(usize, f32)> {
    const FADE: f64 = 0.25;
    let angle = |index: &usize| bodies[*index].reach / bodies[*index].center().distance(eye).max(1e-9);
    indices.sort_by(|a, b| angle(b).total_cmp(&angle(a)));
    let left_out = indices.get(count).map_or(f64::MIN_POSITIVE, angle);
    indices[..count].iter().map(|index| (*index, ((angle(index) / left_out - 1.0) / FADE).min(1.0) as f32)).collect()
}

/// A body's box as the sun sees it. Depth is measured from the plane that halves its every sunbeam.
fn sun_box(bodies: &[Body], index: usize, sun_axes: DMat3) -> FogShade {
    /// The share by which it is widened, for rounding.
    const SPARE: f64 = 1.001;
    let body = &bodies[index];
    let to_shape = body.placement.matrix3.inverse();
    let to_sun = to_shape * sun_axes.z_axis;
    let sheared = to_shape.transpose() * to_sun / to_sun.length_squared().max(f64::MIN_POSITIVE);
    let spins = body.volume.motion.spin != 0.0;
    let axes = DMat3 { z_axis: if spins { sun_axes.z_axis } else { sheared }, ..sun_axes };
    let bounds = match body.form {
        _ if spins => Bounds::round(DVec3::ZERO, DVec3::splat(body.reach)),
        Form::Pile { members, .. } => Body::extent_of(&bodies[members.clone()], body.center(), axes),
        _ => body.extent_along(axes),
    };
    FogShade {
        center: bounds.center().as_vec3(),
        half_size: (SPARE * bounds.half_size()).as_vec3(),
        shear: (sun_axes.transpose() * axes.z_axis).xy().as_vec2(),
        ..Default::default()
    }
}

fn reach_of(shade: &FogShade, side: u32) -> f32 {
    const TEXELS: f32 = 1.5;
    // In a wide, thin layer, it must not reach out of that.
    TEXELS * 2.0 * (shade.half_size.element_sum() / 3.0).min(3.0 * shade.half_size.z) / side as f32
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
