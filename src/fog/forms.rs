//! Decides how each volume is drawn: by a closed form in the froxels, marched, or summed with many others first.

use super::bodies::{Body, clusters};
use super::density::HeldGrid;
use super::{MOST_VOLUMES, Volume, VolumeMode, VolumeShape};
use crate::bounds::Bounds;
use crate::gpu::Result;
use crate::values::Rgb;
use glam::{DVec3, Vec3};
use std::borrow::Cow;
use std::ops::Range;

/// Past this optical thickness, a volume's limb, and its edge against another, are too sharp for the froxels' columns.
const DENSE: f64 = 4.0;
/// Like volumes that lie this many deep on average are summed, since marching them would cost the square of that.
const PILE_DEPTH: f64 = 6.0;

/// shaders/include/fog/world.glsl describes the first four.
#[derive(Clone, PartialEq)]
pub(super) enum Form {
    Plain,
    Dense,
    Textured,
    Pile {
        members: Range<usize>,
        usual_density: f64,
    },
    /// Of a pile, with its share of that pile's extinction.
    Member(f32),
}

impl Form {
    pub fn is_textured(&self) -> bool {
        matches!(self, Self::Textured | Self::Pile { .. })
    }

    pub fn is_member(&self) -> bool {
        matches!(self, Self::Member(_))
    }
}

/// A frame's volumes with their forms, which depend on neither the time nor the view. Members of piles come last.
pub(super) struct Forms<'a> {
    volumes: Vec<(Cow<'a, Volume>, Form)>,
    grids: &'a [HeldGrid],
}

impl<'a> Forms<'a> {
    pub fn of(volumes: &'a [Volume], grids: &'a [HeldGrid]) -> Result<Self> {
        let body = |volume: &'a Volume| {
            Body::new(volume, if volume.is_textured() { &Form::Textured } else { &Form::Plain }, 0.0, grids)
        };
        let bodies = volumes.iter().map(body).collect::<Result<Vec<_>>>()?;
        let is_thick = |body: &Body| is_plain(body.volume) && body.thickness() > DENSE;
        let has_dense = should_march(bodies.iter().filter(|body| is_thick(body)).map(|body| body.volume));
        let mut piles = piles(&bodies);
        piles.truncate(MOST_VOLUMES - volumes.len());

        let mut is_piled = vec![false; bodies.len()];
        piles.iter().flatten().for_each(|&index| is_piled[index] = true);
        let alone = bodies.iter().zip(is_piled).filter(|(_, is_piled)| !is_piled).map(|(body, _)| {
            (Cow::Borrowed(body.volume), if has_dense && is_thick(body) { Form::Dense } else { body.form.clone() })
        });
        let (mut shown, mut members) = (Vec::from_iter(alone), Vec::new());
        let first_member = shown.len() + piles.len();
        for pile in &piles {
            let pile = Vec::from_iter(pile.iter().map(|&index| &bodies[index]));
            let (whole, start) = (sum_of(&pile), first_member + members.len());
            let share = |body: &Body| {
                body.extinction().element_sum() / whole.extinction.unwrap_or_default().vec().element_sum()
            };
            let filled = |body: &&Body| f64::from(share(body)) * body.usual_density() * space(body.bounds);
            let usual_density = pile.iter().map(filled).sum::<f64>() / space(bounds_of(&pile));
            members.extend(pile.iter().map(|body| (Cow::Borrowed(body.volume), Form::Member(share(body)))));
            shown.push((Cow::Owned(whole), Form::Pile { members: start..start + pile.len(), usual_density }));
        }
        shown.append(&mut members);
        Ok(Self { volumes: shown, grids })
    }

    pub fn bodies_at(&self, time: f64) -> Result<Vec<Body<'_>>> {
        self.volumes.iter().map(|(volume, form)| Body::new(volume, form, time, self.grids)).collect()
    }
}

/// Whether some of the volumes would be dense if they were thick enough.
pub(super) fn may_have_dense(volumes: &[Volume]) -> bool {
    should_march(volumes.iter().filter(|volume| is_plain(volume)))
}

/// A lone even volume is left to the froxels, which keep its hard edges exact to the pixel.
fn should_march<'a>(mut thick: impl Iterator<Item = &'a Volume>) -> bool {
    thick.next().is_some_and(|first| first.core.is_some() || thick.next().is_some())
}

fn is_plain(volume: &Volume) -> bool {
    !volume.is_textured() && volume.mode == VolumeMode::Add
}

fn space(bounds: Bounds) -> f64 {
    bounds.half_size().element_product()
}

fn bounds_of(bodies: &[&Body]) -> Bounds {
    bodies.iter().map(|body| body.bounds).fold(Bounds::EMPTY, Bounds::with)
}

/// The indices of each pile's members.
fn piles(bodies: &[Body]) -> Vec<Vec<usize>> {
    let can_pile =
        |body: &Body| body.form.is_textured() && body.volume.mode == VolumeMode::Add && body.extinction() != Vec3::ZERO;
    let hues = |body: &Body| {
        let extinction = body.volume.extinction.unwrap_or_default().vec();
        [extinction, body.volume.emission.vec()].map(|color| color / extinction.max_element())
    };
    let are_alike = |a: &Body, b: &Body| {
        (a.volume.albedo, a.volume.anisotropy) == (b.volume.albedo, b.volume.anisotropy)
            && hues(a).into_iter().zip(hues(b)).all(|(a, b)| a.abs_diff_eq(b, 1e-3 * a.max_element()))
    };
    let mut piles = clusters(bodies, can_pile, are_alike);
    piles.retain(|pile| {
        let pile = Vec::from_iter(pile.iter().map(|&index| &bodies[index]));
        pile.iter().map(|body| space(body.bounds)).sum::<f64>() >= PILE_DEPTH * space(bounds_of(&pile))
    });
    piles
}

/// A box round them all, with the sum of their optics.
fn sum_of(pile: &[&Body]) -> Volume {
    let sum = |of: fn(&Body) -> Vec3| Rgb(pile.iter().map(|body| of(body)).sum::<Vec3>().into());
    let (first, bounds) = (pile[0].volume, bounds_of(pile));
    Volume {
        shape: VolumeShape::Box,
        radius: None,
        size: Some(2.0 * bounds.half_size().max(DVec3::splat(f64::MIN_POSITIVE))),
        albedo: first.albedo,
        anisotropy: first.anisotropy,
        emission: sum(|body| body.peak() * body.volume.emission.vec()),
        motion: first.motion,
        ..Volume::sphere(bounds.center(), 1.0, sum(|body| body.extinction()))
    }
}
