//! The vertex of every mesh.

use ash::vk;
use glam::{Vec2, Vec3};
use std::mem::offset_of;

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub(crate) struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub uv: Vec2,
}

pub(crate) const fn attribute(location: u32, format: vk::Format, offset: usize) -> vk::VertexInputAttributeDescription {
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
