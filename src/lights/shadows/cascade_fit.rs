//! Where the sun's cascades lie.
//!
//! Each is a ball round the eye, three times as wide as the last, so turning the camera changes nothing. It moves in
//! steps of many whole texels, so shadows do not shimmer. Where its casters fill only a part of it, or a long lens
//! sees only a part, it shrinks to that part and is the sharper.

use super::Caster;
use crate::bounds::Bounds;
use crate::constants::LIGHTS_MAX_CASCADES;
use crate::view::View;
use glam::{DAffine3, DMat3, DMat4, DVec3, Mat4, Vec2};

/// Every reach is this many metres times a power of the ratio.
const USUAL_FIRST_REACH: f64 = 6.0;
pub(super) const RATIO: f64 = 3.0;
/// A cascade's half width over that of what it must hold. The excess is room for it to move in steps.
const SLACK: f64 = 1.125;
/// The step, as a share of its half width: 128 texels.
const STEP: f64 = 0.125;
/// Its depth is this many times its width, at which one step of 16 bits is an eighth of a texel.
const SHAPE: DVec3 = DVec3::new(1.0, 1.0, 4.0);
/// A lens is long if the corner of its picture is less than this far off its axis, as a tangent.
const LONG_LENS: f32 = 0.5;

/// From the size of the nearest casters to the distance of the farthest. There is at least one caster.
pub(super) fn reaches(casters: &[Caster], view: &View) -> Vec<f64> {
    let (mut finest, mut farthest) = (USUAL_FIRST_REACH, 0.0_f64);
    for Caster { bounds, .. } in casters {
        let [near, far] = bounds.distances(view.eye);
        // Only something both small and close calls for a finer cascade than usual.
        (finest, farthest) = (finest.min(near.max(4.0 * bounds.half_size().length())), farthest.max(far));
    }
    let rung = |distance: f64| (distance.max(1e-4) / USUAL_FIRST_REACH).log(RATIO).ceil() as i32;
    // The last cascade never shrinks to what a long lens sees, so then it must be a spare one.
    let last = rung(farthest) + i32::from(has_long_lens(view));
    let first = rung(finest.min(farthest)).max(last + 1 - LIGHTS_MAX_CASCADES as i32);
    (first..=last).map(|rung| USUAL_FIRST_REACH * RATIO.powi(rung)).collect()
}

fn corner_cosine(view: &View) -> f32 {
    view.direction(Vec2::ZERO).dot(view.direction(view.size.as_vec2() / 2.0))
}

fn has_long_lens(view: &View) -> bool {
    corner_cosine(view).min(1.0).acos().tan() < LONG_LENS
}

/// A box in the sun's space, whose z grows toward the sun.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Fit {
    to_light: DMat3,
    center: DVec3,
    half_width: f64,
}

impl Fit {
    /// For all that is within `reach` of the eye.
    pub fn ball(eye: DVec3, to_source: DVec3, reach: f64) -> Self {
        let across = DVec3::Y.cross(to_source).normalize_or(DVec3::X);
        let to_light = DMat3::from_cols(across, to_source.cross(across), to_source).transpose();
        Self::snapped(to_light, to_light * eye, reach * SLACK)
    }

    /// For all that may be seen between two distances from the eye. The last cascade serves beyond those too.
    pub fn of_view(view: &View, direction: DVec3, [near, far]: [f64; 2], is_last: bool) -> Self {
        let ball = Self::ball(view.eye, -direction.normalize(), far);
        let size = view.size.as_vec2();
        let corners = [Vec2::ZERO, size.with_x(0.0), size.with_y(0.0), size].map(|pixel| view.direction(pixel));
        let cosine = corner_cosine(view);
        if is_last || !has_long_lens(view) {
            return ball;
        }
        let ends = corners.map(|ray| [near, far / f64::from(cosine)].map(|along| view.eye + along * ray.as_dvec3()));
        ball.shrunk_to(Bounds::of(ends.into_iter().flatten().map(|point| ball.to_light * point)))
    }

    /// Returns this box shrunk to the casters that can shade it, and those casters at the level of detail for `near`.
    pub fn with_casters(self, casters: &[Caster], near: f64) -> (Self, Vec<usize>) {
        /// The least share of its half width that is worth drawing: six texels of a whole cascade.
        const FINEST: f64 = 6.0 / 1024.0;
        let suits = |caster: &Caster| caster.detail_for.contains(&near) && caster.grain >= FINEST * self.half_width;
        let (own, to_light) = (Bounds::round(self.center, self.half_width * SHAPE), DAffine3::from_mat3(self.to_light));
        let (mut chosen, mut filled) = (Vec::new(), Bounds::EMPTY);
        for (index, caster) in casters.iter().enumerate().filter(|(_, caster)| suits(caster)) {
            let Bounds { low, high } = caster.bounds.transformed(&to_light);
            // Casters nearer the sun than the box are clamped to its end, which is all that a shadow needs.
            if high.cmpge(own.low).all() && low.truncate().cmple(own.high.truncate()).all() {
                chosen.push(index);
                filled = filled.with(Bounds { low: low.clamp(own.low, own.high), high: high.clamp(own.low, own.high) });
            }
        }
        (if chosen.is_empty() { self } else { self.shrunk_to(filled) }, chosen)
    }

    /// Returns the centre of the box in world space.
    pub fn center(self) -> DVec3 {
        self.to_light.transpose() * self.center
    }

    /// From positions relative to `origin` to its clip space, with reversed depth.
    pub fn to_clip(self, origin: DVec3) -> Mat4 {
        let scale = DVec3::new(1.0, 1.0, 0.5) / (self.half_width * SHAPE);
        let to_box = DMat4::from_translation(self.to_light * origin - self.center) * DMat4::from_mat3(self.to_light);
        (DMat4::from_translation(DVec3::Z / 2.0) * DMat4::from_scale(scale) * to_box).as_mat4()
    }

    /// Halved as often as it can be and still hold `part`.
    fn shrunk_to(self, part: Bounds) -> Self {
        /// Positions in f32 have no digits for a texel much finer than this leaves.
        const MAX_HALVINGS: f64 = 7.0;
        let needed = (part.half_size() / SHAPE).max_element() * SLACK;
        match (self.half_width / needed).log2().floor().min(MAX_HALVINGS) {
            halvings @ 1.0.. => Self::snapped(self.to_light, part.center(), self.half_width / halvings.exp2()),
            _ => self,
        }
    }

    fn snapped(to_light: DMat3, center: DVec3, half_width: f64) -> Self {
        /// The share of a step at which it moves. With a half, every finer cascade would move with each coarser one.
        const MOVES_AT: f64 = 1.0 / 3.0;
        let step = half_width * STEP;
        Self { to_light, center: (center / step - MOVES_AT).ceil() * step, half_width }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_cascade_holds_its_ball_and_no_two_move_in_the_same_step() {
        let reaches = [0, 1, 2, 3].map(|rung| USUAL_FIRST_REACH * RATIO.powi(rung));
        let eye_at = |step: i32| DVec3::X * 0.1 * f64::from(step);
        let fits = |step| reaches.map(|reach| Fit::ball(eye_at(step), DVec3::Z, reach));
        for step in -999..999 {
            assert!(fits(step).iter().zip(fits(step + 1)).filter(|(before, after)| *before != after).count() <= 1);
            for (fit, reach) in fits(step).iter().zip(reaches) {
                assert!(fit.center().distance(eye_at(step)) + reach < fit.half_width);
            }
        }
    }
}
