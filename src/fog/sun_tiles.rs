//! Lays out the tiles of optical depth toward the sun: one for each textured volume, and its cascades.

use super::bodies::{Body, Form};
use super::grid_shape::{Fineness, wanted_side};
use super::layout::{FogShade, FogSunCascade};
use super::shelves::Shelves;
use super::sun_cascades::{Cascades, Slots};
use crate::bounds::Bounds;
use glam::{DMat3, DVec3, UVec3, Vec2, Vec3Swizzles};

/// It is the same at all times, so that the tiles of two key times can be blended.
pub(super) struct SunTiles {
    /// For each body. Its side is 0 if it has no tile.
    pub shades: Vec<FogShade>,
    /// A body's are together, finest first.
    pub cascades: Vec<FogSunCascade>,
    pub image_size: UVec3,
}

impl SunTiles {
    /// `at_rest` are the bodies at time 0, and `now` at the frame's time.
    pub fn new(
        [at_rest, now]: [&[Body]; 2],
        eye: DVec3,
        sun_axes: DMat3,
        has_sun: bool,
        fineness: &Fineness,
        slots: &mut Slots,
    ) -> Self {
        let own_tiles = own_tiles(at_rest, has_sun, fineness);
        let wanted = Cascades::wanted(at_rest, &own_tiles, fineness);
        let all_sides = Vec::from_iter(wanted.slot_sides().chain(own_tiles.iter().map(|(_, side)| *side)));
        let widest = all_sides.iter().copied().max().unwrap_or(0);
        // More than eight in a line would make the image too deep.
        let mut shelves = Shelves::new(if all_sides.len() > 8 { 2 * widest } else { widest });
        let slot_corners = Vec::from_iter(wanted.slot_sides().map(|side| shelves.place(UVec3::splat(side))));

        let mut shades = vec![FogShade::default(); now.len()];
        for &(index, side) in &own_tiles {
            // A pile's density lies behind its depths.
            let deep = 1 + u32::from(matches!(now[index].form, Form::Pile { .. }));
            let shade = sun_box(at_rest, index, sun_axes);
            let corner = shelves.place(UVec3::new(side, side, deep * side));
            shades[index] = FogShade { corner, side, reach: reach_of(&shade, side), ..shade };
        }

        let cascades = wanted.placed(now, &shades, eye, sun_axes, &slot_corners, slots);
        for (number, (index, cascade)) in cascades.iter().enumerate().rev() {
            let shade = &mut shades[*index];
            (shade.first_cascade, shade.cascade_count) = (number as u32, shade.cascade_count + 1);
            if cascade.zoom == Vec2::ONE {
                shade.reach += (reach_of(shade, cascade.side) - shade.reach) * cascade.strength;
            }
        }
        Self {
            shades,
            cascades: cascades.into_iter().map(|(_, cascade)| cascade).collect(),
            image_size: shelves.size(),
        }
    }
}

/// The index of each body that has a tile, with its side. The largest come first.
pub(super) fn own_tiles(bodies: &[Body], has_sun: bool, fineness: &Fineness) -> Vec<(usize, u32)> {
    // Among textured volumes, dense ones get tiles too, so that the detail stage needs only one way to shade.
    let has_textured = bodies.iter().any(|body| body.form.is_textured());
    let is_tiled = |index: &usize| match bodies[*index].form {
        Form::Pile { .. } => true,
        Form::Textured | Form::Dense => has_textured && has_sun,
        Form::Plain | Form::Member(_) => false,
    };
    let tiled = Vec::from_iter((0..bodies.len()).filter(is_tiled));
    let most_side = shared_side(bodies, tiled.len(), fineness);
    let mut tiles =
        Vec::from_iter(tiled.into_iter().map(|index| (index, wanted_side(&bodies[index], fineness).min(most_side))));
    tiles.sort_by_key(|(_, side)| std::cmp::Reverse(*side));
    tiles
}

/// The volumes share about as many texels as a lone one may have.
fn shared_side(bodies: &[Body], count: usize, fineness: &Fineness) -> u32 {
    let is_intricate = |body: &Body| body.form.is_textured() && body.volume.noise.is_none_or(|noise| noise.octaves > 3);
    let side = if bodies.iter().any(is_intricate) { fineness.sun_side * 7 / 4 } else { fineness.sun_side };
    ((side as f32 / (count.max(1) as f32).cbrt()) as u32).next_multiple_of(8)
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
        Form::Pile { members, is_rigid: true, .. } => Body::extent_of(&bodies[members.clone()], body.center(), axes),
        _ => body.extent_along(axes),
    };
    FogShade {
        center: bounds.center().as_vec3(),
        half_size: (SPARE * bounds.half_size()).as_vec3(),
        shear: (sun_axes.transpose() * axes.z_axis).xy().as_vec2(),
        ..Default::default()
    }
}

/// How far toward the sun a tile of this side is too coarse to be used.
fn reach_of(shade: &FogShade, side: u32) -> f32 {
    const TEXELS: f32 = 1.5;
    // In a wide, thin layer, it must not reach out of that.
    TEXELS * 2.0 * (shade.half_size.element_sum() / 3.0).min(3.0 * shade.half_size.z) / side as f32
}
