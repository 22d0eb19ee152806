//! Triangle meshes on the GPU.

use crate::gpu::{Bound, Buffer, Commands, Result, State};
use ash::vk;
use glam::{Vec2, Vec3};
use std::mem::offset_of;
use std::ops::Range;

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub(super) struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub uv: Vec2,
}

pub(super) const fn attribute(location: u32, format: vk::Format, offset: usize) -> vk::VertexInputAttributeDescription {
    vk::VertexInputAttributeDescription { location, binding: 0, format, offset: offset as u32 }
}

impl Vertex {
    pub const STRIDE: u32 = size_of::<Self>() as u32;
    pub const ATTRIBUTES: &[vk::VertexInputAttributeDescription] = &[
        attribute(0, vk::Format::R32G32B32_SFLOAT, offset_of!(Self, position)),
        attribute(1, vk::Format::R32G32B32_SFLOAT, offset_of!(Self, normal)),
        attribute(2, vk::Format::R32G32_SFLOAT, offset_of!(Self, uv)),
    ];
}

pub(super) struct Mesh {
    vertices: Buffer,
    indices: Buffer,
    index_count: u32,
}

impl Mesh {
    pub fn new(commands: &Commands, name: &str, vertices: &[Vertex], indices: &[u32]) -> Result<Self> {
        let upload = |part, bytes: &[u8], usage| {
            Buffer::filled(commands, &format!("{name} {part}"), bytes, usage, State::DrawInput)
        };
        Ok(Self {
            vertices: upload("vertices", bytemuck::cast_slice(vertices), vk::BufferUsageFlags::VERTEX_BUFFER)?,
            indices: upload("indices", bytemuck::cast_slice(indices), vk::BufferUsageFlags::INDEX_BUFFER)?,
            index_count: indices.len() as u32,
        })
    }

    /// A cube of side 1 round the origin.
    pub fn cube(commands: &Commands) -> Result<Self> {
        let corner = |index: usize| {
            let (face, uv) = (index / 4, Vec2::new((index & 1) as f32, (index >> 1 & 1) as f32));
            let normal = if face < 3 { Vec3::AXES[face] } else { -Vec3::AXES[face - 3] };
            // Seen from outside, each face's picture is upright and not mirrored.
            let across = Vec3::Y.cross(normal).normalize_or(Vec3::X);
            let down = across.cross(normal);
            Vertex { position: 0.5 * normal + (uv.x - 0.5) * across + (uv.y - 0.5) * down, normal, uv }
        };
        let indices: Vec<u32> = (0..6).flat_map(|face| [0, 1, 2, 2, 1, 3].map(|corner| 4 * face + corner)).collect();
        Self::new(commands, "cube", &Vec::from_iter((0..24).map(corner)), &indices)
    }

    /// Records the overwriting of its vertices with as many others.
    pub fn replace_vertices(&self, commands: &Commands, vertices: &[Vertex]) {
        commands.rewriting(State::DrawInput, || commands.update_buffer(&self.vertices, vertices));
    }

    pub fn draw(&self, bound: Bound, instances: Range<u32>) {
        bound.draw_indexed(&self.vertices, &self.indices, 0..self.index_count, instances);
    }
}
