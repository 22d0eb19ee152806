//! The few shapes that every built-in model is made of.

use super::in_ball;
use crate::model::{Triangles, Vertex};
use crate::random::Random;
use crate::tiles::Grid;
use glam::{Quat, UVec2, Vec2, Vec3};
use std::f32::consts::TAU;

/// A box, such as a stone or a beam.
#[derive(Clone, Copy)]
pub(super) struct Block {
    pub center: Vec3,
    pub size: Vec3,
    pub turn: Quat,
    /// How much is taken off its edges, and how far its corners stray.
    pub wear: f32,
    pub color: Vec3,
}

impl Block {
    /// Square, white and upright.
    pub fn new(center: Vec3, size: Vec3) -> Self {
        Self { center, size, turn: Quat::IDENTITY, wear: 0.0, color: Vec3::ONE }
    }

    /// A square beam from one point to another.
    pub fn beam(from: Vec3, to: Vec3, thickness: f32) -> Self {
        let (along, length) = (to - from).normalize_and_length();
        let level = Vec3::Y.cross(along).normalize_or(Vec3::X);
        let turn = Quat::from_mat3(&glam::Mat3::from_cols(level, along, level.cross(along)));
        Self { turn, ..Self::new(from.midpoint(to), Vec3::splat(thickness).with_y(length)) }
    }
}

impl Triangles {
    /// A sheet of quads. `vertex` is given places from 0 to 1 each way.
    pub(super) fn add_sheet(&mut self, quads: UVec2, mut vertex: impl FnMut(Vec2) -> Vertex) {
        let (first, row) = (self.vertices.len() as u32, quads.x + 1);
        self.vertices.extend(Grid::cells(quads + 1).map(|at| vertex(at.as_vec2() / quads.as_vec2())));
        let quad = |at: UVec2| [0, row, 1, 1, row, row + 1].map(|corner| first + at.y * row + at.x + corner);
        self.indices.extend(Grid::cells(quads).flat_map(quad));
    }

    /// A tube through points, each with its radius. Its picture goes `wraps` times round.
    pub(super) fn add_tube(&mut self, spine: &[(Vec3, f32)], sides: u32, wraps: f32, color: Vec3) {
        let last = spine.len() - 1;
        // One reference for every ring, so that the tube does not twist.
        let reference = (spine[last].0 - spine[0].0).normalize_or(Vec3::Y).any_orthonormal_vector();
        self.add_sheet(UVec2::new(sides, last as u32), |at| {
            let ring = (at.y * last as f32).round() as usize;
            let ((center, radius), (sine, cosine)) = (spine[ring], (TAU * at.x).sin_cos());
            let along = (spine[(ring + 1).min(last)].0 - spine[ring.saturating_sub(1)].0).normalize_or(Vec3::Y);
            let across = reference.reject_from(along).normalize_or(Vec3::X);
            let normal = across * cosine + across.cross(along) * sine;
            let uv = Vec2::new(wraps * at.x, center.distance(spine[0].0));
            Vertex::new(center + radius * normal, normal, uv).colored(color.extend(1.0))
        });
    }

    /// A picture that stands on `foot`. `shade` gives the normal and the colour at a point of it.
    pub(super) fn add_card(&mut self, foot: Vec3, [across, up]: [Vec3; 2], shade: impl Fn(Vec3) -> (Vec3, Vec3)) {
        self.add_sheet(UVec2::ONE, |uv| {
            let position = foot + (uv.x - 0.5) * across + (1.0 - uv.y) * up;
            let (normal, color) = shade(position);
            Vertex::new(position, normal.normalize_or(Vec3::Y), uv).colored(color.extend(1.0))
        });
    }

    /// Each corner has a vertex for each of its three faces. Wear draws those apart, and bevels fill the gaps.
    pub(super) fn add_block(&mut self, block: Block, random: &mut Random) {
        const METRES_TO_A_PICTURE: f32 = 1.6;
        let (first, offset) = (self.vertices.len() as u32, Vec2::new(random.unit(), random.unit()));
        for corner in 0..8 {
            let signs = Vec3::from([1, 2, 4].map(|bit| if corner & bit == 0 { -1.0 } else { 1.0 }));
            let bevel = block.wear * random.between(0.6, 1.6);
            let inner = signs * (block.size / 2.0 - bevel) + 0.8 * block.wear * in_ball(random);
            self.vertices.extend(Vec3::AXES.map(|axis| {
                let own = inner + bevel * signs * axis;
                // One slanting projection covers all six faces, with no seam at an edge.
                let uv = offset + (own.truncate() + 0.7 * own.z) / METRES_TO_A_PICTURE;
                Vertex::new(block.center + block.turn * own, block.turn * (signs * axis), uv)
                    .colored(block.color.extend(1.0))
            }));
        }
        let at = |corner: u32, axis: u32| first + 3 * corner + axis;
        for axis in 0..3 {
            let (next, other) = ((axis + 1) % 3, (axis + 2) % 3);
            let ring = [0, 1 << next, 1 << next | 1 << other, 1 << other];
            [0, 1 << axis].into_iter().for_each(|side| self.add_face(&ring.map(|corner| at(corner | side, axis))));
            for (near, far) in ring.map(|corner| (corner, corner | 1 << axis)).into_iter().filter(|_| block.wear > 0.0)
            {
                self.add_face(&[at(near, next), at(far, next), at(far, other), at(near, other)]);
            }
        }
        (0..8).filter(|_| block.wear > 0.0).for_each(|corner| self.add_face(&[0, 1, 2].map(|axis| at(corner, axis))));
    }

    /// A convex polygon, wound to face as its normals do.
    pub(super) fn add_face(&mut self, corners: &[u32]) {
        for &[b, c] in corners[1..].array_windows() {
            let [first, second, third] = [corners[0], b, c].map(|index| self.vertices[index as usize]);
            let face = (second.position - first.position).cross(third.position - first.position);
            let is_forward = face.dot(first.normal + second.normal + third.normal) > 0.0;
            self.indices.extend(if is_forward { [corners[0], b, c] } else { [corners[0], c, b] });
        }
    }
}
