//! A mesh with one material.

use crate::bounds::Bounds;
use glam::{Affine3A, Vec2, Vec3, Vec4};

/// The vertex of every mesh.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub(crate) struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub uvs: [Vec2; 2],
    /// Linear, with alpha, in 65,535ths.
    pub color: [u16; 4],
}

impl Vertex {
    /// White, with one set of coordinates.
    pub fn new(position: Vec3, normal: Vec3, uv: Vec2) -> Self {
        Self { position, normal, uvs: [uv, Vec2::ZERO], color: [u16::MAX; 4] }
    }

    pub fn colored(self, color: Vec4) -> Self {
        Self { color: (color * 65535.0 + 0.5).as_u16vec4().into(), ..self }
    }

    pub fn tint(&self) -> Vec4 {
        Vec4::from(self.color.map(f32::from)) / 65535.0
    }

    pub fn transformed(self, transform: &Affine3A) -> Self {
        let [x, y, z] = [0, 1, 2].map(|axis| Vec3::from(transform.matrix3.col(axis)));
        // The cofactors serve where the inverse transpose would, and also for a transform that flattens.
        let turned = glam::Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * self.normal;
        let normal = (turned * transform.matrix3.determinant().signum()).normalize_or(Vec3::Y);
        Self { position: transform.transform_point3(self.position), normal, ..self }
    }
}

/// Fronts are wound counter-clockwise.
#[derive(Clone, Default)]
pub(crate) struct Triangles {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
    /// Into the model's materials.
    pub material: usize,
    /// It lies close on another mesh, which shuts out the sky and bounced light for both.
    pub is_facing: bool,
}

impl Triangles {
    pub fn bounds(&self) -> Bounds {
        Bounds::of(self.vertices.iter().map(|vertex| vertex.position.into()))
    }

    pub fn corners(&self) -> impl Iterator<Item = [&Vertex; 3]> {
        self.indices.as_chunks().0.iter().map(|triangle| triangle.map(|index| &self.vertices[index as usize]))
    }

    pub fn append(&mut self, other: &Self, transform: &Affine3A) {
        let (first, mirrors) = (self.vertices.len() as u32, transform.matrix3.determinant() < 0.0);
        self.vertices.extend(other.vertices.iter().map(|vertex| vertex.transformed(transform)));
        let rewound = |&[a, b, c]: &[u32; 3]| if mirrors { [a, c, b] } else { [a, b, c] };
        self.indices.extend(other.indices.as_chunks().0.iter().flat_map(rewound).map(|index| first + index));
    }

    /// Gives each triangle corners of its own, with its face's normal.
    pub fn faceted(&self) -> Self {
        let face = |corners @ [a, b, c]: [&Vertex; 3]| {
            let normal = (b.position - a.position).cross(c.position - a.position).normalize_or(Vec3::Y);
            corners.map(|corner| Vertex { normal, ..*corner })
        };
        let mut vertices = Vec::with_capacity(self.indices.len());
        vertices.extend(self.corners().flat_map(face));
        Self { indices: (0..vertices.len() as u32).collect(), vertices, ..*self }
    }
}
