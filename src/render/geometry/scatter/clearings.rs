//! The ground on which nothing is scattered: ways, and what is under objects.

use crate::bounds::Bounds;
use crate::gpu::constants::WAY_SEGMENTS;
use crate::gpu::program::shader_struct;
use crate::render::Shot;
use crate::scene::{MOST_LAYERS, Object, Scatter};
use glam::{DVec2, DVec3, Vec2, Vec3Swizzles};

/// Of a scene with more, the largest.
const MOST_OBJECTS: usize = 256;
pub(super) const MOST_CLEARINGS: usize = 1 + MOST_LAYERS * WAY_SEGMENTS as usize + MOST_OBJECTS;

shader_struct! {
    pub(super) struct Clearing { center: Vec2, axis: Vec2, half_size: Vec2, rounding: f32, _padding: f32 }
}

/// Relative to the anchor.
pub(super) struct Clearings {
    ways: Vec<Clearing>,
    objects: Vec<Clearing>,
}

fn rectangle(center: DVec2, axis: DVec2, half_size: DVec2, rounding: f64) -> Clearing {
    let [center, axis, half_size] = [center, axis.normalize_or(DVec2::X), half_size].map(|vector| vector.as_vec2());
    Clearing { center, axis, half_size, rounding: rounding as f32, _padding: 0.0 }
}

impl Clearings {
    pub fn of(shot: &Shot, anchor: DVec3) -> Self {
        let ways = shot.scene.layers().iter().flat_map(|layer| &layer.way).flat_map(|way| {
            let along = |[a, b]: [DVec2; 2]| {
                rectangle(a.midpoint(b) - anchor.xz(), b - a, DVec2::X * a.distance(b) / 2.0, way.width / 2.0)
            };
            way.segments().into_iter().map(along)
        });
        let mut objects = Vec::from_iter(shot.scene.objects.iter().filter_map(|object| under(shot, object, anchor)));
        objects.sort_by(|a, b| b.half_size.element_product().total_cmp(&a.half_size.element_product()));
        objects.truncate(MOST_OBJECTS);
        Self { ways: ways.collect(), objects }
    }

    pub fn for_scatter(&self, scatter: &Scatter, anchor: DVec3) -> Vec<Clearing> {
        let round_origin =
            (scatter.clearing > 0.0).then(|| rectangle(-anchor.xz(), DVec2::X, DVec2::ZERO, scatter.clearing));
        let objects = self.objects.iter().filter(|_| scatter.avoids_objects);
        round_origin.iter().chain(&self.ways).chain(objects).copied().collect()
    }
}

/// Nothing, for an object that is endless, or well clear of the ground.
fn under(shot: &Shot, object: &Object, anchor: DVec3) -> Option<Clearing> {
    const HEADROOM: f64 = 2.0;
    let (own, placement) = (shot.footing(object)?, shot.placement(object));
    let Bounds { low, high } = own.transformed(&placement);
    let (center, axis) = (low.midpoint(high).xz(), placement.matrix3.x_axis.xz().normalize_or(DVec2::X));
    let extent =
        |way: DVec2| (placement.matrix3.transpose() * DVec3::new(way.x, 0.0, way.y)).abs().dot(own.half_size());
    let is_grounded = low.y < shot.scene.ground_height(center) + HEADROOM;
    is_grounded.then(|| rectangle(center - anchor.xz(), axis, DVec2::new(extent(axis), extent(axis.perp())), 0.0))
}
