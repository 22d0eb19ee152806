//! The vertex of every mesh, as pipelines are told of it.

use crate::model::Vertex;
use ash::vk;
use std::mem::offset_of;

pub(crate) const fn attribute(location: u32, format: vk::Format, offset: usize) -> vk::VertexInputAttributeDescription {
    vk::VertexInputAttributeDescription { location, binding: 0, format, offset: offset as u32 }
}

const ATTRIBUTES: &[vk::VertexInputAttributeDescription] = &[
    attribute(0, vk::Format::R32G32B32_SFLOAT, offset_of!(Vertex, position)),
    attribute(1, vk::Format::R32G32B32_SFLOAT, offset_of!(Vertex, normal)),
    attribute(2, vk::Format::R32G32_SFLOAT, offset_of!(Vertex, uvs)),
    attribute(3, vk::Format::R32G32_SFLOAT, offset_of!(Vertex, uvs) + size_of::<glam::Vec2>()),
    attribute(4, vk::Format::R16G16B16A16_UNORM, offset_of!(Vertex, color)),
];

/// For a shader that reads so many of a vertex's members, from the first.
pub(crate) const fn vertices(members: usize) -> Option<(u32, &'static [vk::VertexInputAttributeDescription])> {
    Some((size_of::<Vertex>() as u32, ATTRIBUTES.split_at(members).0))
}
