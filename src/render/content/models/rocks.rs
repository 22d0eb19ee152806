//! A boulder: a ball that is split along many planes, with moss on top.

use super::{assembled, in_ball, ramp, surfaces};
use crate::model::{Model, Triangles, Vertex};
use crate::random::Random;
use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};

pub(super) const MOSS: Vec3 = Vec3::new(0.2, 0.3, 0.08);

pub(super) fn boulder(random: &mut Random) -> Model {
    const SHAPE: Vec3 = Vec3::new(1.0, 0.55, 0.75);
    let planes = Vec::from_iter((0..26).map(|_| in_ball(random).normalize_or(Vec3::Y) / random.between(0.6, 0.95)));
    // A high norm is a maximum with its edges worn round.
    let surface = |way: Vec3| {
        let point = way / planes.iter().map(|plane| plane.dot(way).max(0.0).powi(40)).sum::<f32>().powf(1.0 / 40.0);
        point.clamp_length_max(1.2) * SHAPE + 0.18 * Vec3::Y
    };
    let mut mesh = Triangles::default();
    for (axis, side) in (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
        let [out, down, across] = [0, 1, 2].map(|turn| Vec3::AXES[(axis + turn) % 3]);
        mesh.add_sheet(UVec2::splat(8), |uv| {
            let way = (side * (out + (2.0 * uv.x - 1.0) * across) + (2.0 * uv.y - 1.0) * down).normalize();
            let (first, second) = way.any_orthonormal_pair();
            let [along, aside] = [first, second].map(|step| surface(way + 0.05 * step) - surface(way - 0.05 * step));
            let (position, normal) = (surface(way), along.cross(aside).normalize_or(way));
            let mossy = ramp(0.55, 1.0, normal.y + 0.7 * surfaces::noise(position.xz() / 4.0, [6, 6], 2, 13));
            let color =
                Vec3::new(0.72, 0.68, 0.62).lerp(MOSS, 0.8 * mossy) * (0.55 + 0.45 * ramp(0.0, 0.4, position.y));
            Vertex::new(position, normal, uv + Vec2::splat(0.3 * axis as f32)).colored(color.extend(1.0))
        });
    }
    assembled([(mesh, surfaces::stone())])
}
