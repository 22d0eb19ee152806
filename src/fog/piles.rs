//! Finds piles: marched volumes that overlap so deeply that they are summed into one, since marching them one by one
//! would cost the square of their number.

use super::bodies::{Body, bounds_of, clusters};
use super::{Volume, VolumeMode, VolumeShape};
use crate::values::{Motion, Rgb};
use glam::{DVec3, Vec3};

/// Volumes are piled where they lie this many deep on average.
const DEPTH: f64 = 6.0;
/// A deep cluster of up to this many is piled only where that changes no colour. More must be piled whatever they are.
const CROWD: usize = 24;
/// A crowd of many colours becomes at most this many piles, each with its members' mean colour.
const MAX_COLORS: usize = 12;
/// Two volumes count as one colour if no number of their `optics` differs by more than this.
const SAME_COLOR: f32 = 0.04;

pub(super) struct Pile {
    /// Indices of the bodies in it.
    pub members: Vec<usize>,
    /// A box round them, with the sum of their optics.
    pub whole: Volume,
    /// Whether they move as one. If not, the pile serves for one key time alone.
    pub is_rigid: bool,
    pub is_of_crowd: bool,
}

/// `at_rest` are the bodies at time 0, and `at_key` at the current key time. `is_short_of_room` asks for fewer piles.
pub(super) fn find([at_rest, at_key]: [&[Body]; 2], is_short_of_room: bool) -> Vec<Pile> {
    let can_pile =
        |body: &Body| body.form.is_marched() && body.volume.mode == VolumeMode::Add && body.extinction() != Vec3::ZERO;
    let is_deep = |members: &[usize]| {
        let bodies = members.iter().map(|&index| &at_key[index]);
        bodies.clone().map(|body| body.bounds.space()).sum::<f64>() >= DEPTH * bounds_of(bodies).space()
    };
    let mut piles = Vec::new();
    for cluster in clusters(at_key, can_pile, |_, _| true).into_iter().filter(|cluster| is_deep(cluster)) {
        let is_of_crowd = cluster.len() > CROWD;
        let colors = if is_short_of_room { (cluster.len() / 16).clamp(1, MAX_COLORS) } else { MAX_COLORS };
        for members in split_by_color(at_key, cluster, if is_of_crowd { colors } else { CROWD }) {
            let first = &at_key[members[0]];
            let is_rigid = members.iter().all(|&index| at_key[index].moves_with(first));
            let is_textured = members.iter().all(|&index| at_key[index].form.is_textured());
            if members.len() > 1 && (is_of_crowd || is_rigid && is_textured && is_deep(&members)) {
                let bodies =
                    Vec::from_iter(members.iter().map(|&index| &if is_rigid { at_rest } else { at_key }[index]));
                piles.push(Pile { whole: sum_of(&bodies, is_rigid), members, is_rigid, is_of_crowd });
            }
        }
    }
    piles
}

/// What tells two volumes apart, other than their density. Each number is between about 0 and 1.
fn optics(body: &Body) -> [f32; 10] {
    let (volume, extinction) = (body.volume, body.volume.extinction.unwrap_or_default().vec());
    let glow = volume.emission.vec() / extinction.max_element();
    // A thick cloud's brightness follows the square root of what it absorbs.
    let absorbed = (1.0 - volume.albedo.vec()).map(f32::sqrt);
    let colors = [extinction / extinction.max_element(), absorbed, glow.map(f32::ln_1p)];
    std::array::from_fn(|index| colors.get(index / 3).map_or(volume.anisotropy, |color| color[index % 3]))
}

/// Halves the widest range of optics, again and again, as a palette is chosen for a picture.
fn split_by_color(bodies: &[Body], cluster: Vec<usize>, most_parts: usize) -> Vec<Vec<usize>> {
    let mut parts = vec![Vec::from_iter(cluster.into_iter().map(|index| (index, optics(&bodies[index]))))];
    while parts.len() < most_parts {
        let ranges = (0..parts.len()).flat_map(|part| (0..10).map(move |axis| (part, axis))).map(|(part, axis)| {
            let values = parts[part].iter().map(|(_, optics)| optics[axis]);
            let (low, high) = (values.clone().fold(f32::MAX, f32::min), values.fold(f32::MIN, f32::max));
            (high - low, part, axis, low.midpoint(high))
        });
        let widest = ranges.filter(|range| range.0 > SAME_COLOR).max_by(|a, b| a.0.total_cmp(&b.0));
        let Some((_, part, axis, middle)) = widest else { break };
        let upper = parts[part].extract_if(.., |(_, optics)| optics[axis] > middle).collect();
        parts.push(upper);
    }
    parts.into_iter().map(|part| part.into_iter().map(|(index, _)| index).collect()).collect()
}

fn sum_of(bodies: &[&Body], is_rigid: bool) -> Volume {
    /// Members that move apart stay within this multiple of their bounds until the next key time.
    const LEEWAY: f64 = 1.25;
    let sum = |of: fn(&Body) -> Vec3| bodies.iter().map(|body| of(body)).sum::<Vec3>();
    let (extinction, scattering) = (sum(|body| body.extinction()), sum(|body| body.scattering()));
    let forward = sum(|body| body.scattering() * body.volume.anisotropy);
    let bounds = bounds_of(bodies.iter().copied());
    let size = 2.0 * bounds.half_size() * if is_rigid { 1.0 } else { LEEWAY };
    Volume {
        shape: VolumeShape::Box,
        radius: None,
        size: Some(size.max(DVec3::splat(f64::MIN_POSITIVE))),
        albedo: Rgb((scattering / extinction.max(Vec3::splat(f32::MIN_POSITIVE))).into()),
        anisotropy: forward.element_sum() / scattering.element_sum().max(f32::MIN_POSITIVE),
        emission: Rgb(sum(|body| body.peak() * body.volume.emission.vec()).into()),
        motion: if is_rigid { bodies[0].volume.motion } else { Motion::default() },
        ..Volume::sphere(bounds.center(), 1.0, Rgb(extinction.into()))
    }
}
