//! The triangles of a glTF primitive, plain or from Draco, morphed and skinned into their pose.

use super::accessors::{Elements, unit_of};
use super::document::Document;
use super::{MOST_VERTICES, Result, extension, follow};
use crate::model::{Triangles, Vertex};
use draco_core::{DecodeLimits, DecoderBuffer, MeshDecoder};
use glam::{Affine3A, Mat4, Vec3};
use gltf::json::Index;
use gltf::json::buffer::View;
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use serde::Deserialize;
use std::collections::BTreeMap;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Draco {
    buffer_view: Index<View>,
    attributes: BTreeMap<String, u32>,
}

/// Where a primitive's numbers are.
struct Source<'a> {
    document: &'a Document,
    primitive: &'a Primitive,
    draco: Option<(Draco, draco_core::Mesh)>,
}

pub(super) fn has_triangles(primitive: &Primitive) -> bool {
    matches!(primitive.mode, Valid(Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan))
}

pub(super) fn declared_vertices(document: &Document, primitive: &Primitive) -> usize {
    let positions = primitive.attributes.get(&Valid(Semantic::Positions));
    positions
        .and_then(|index| document.root.accessors.get(index.value()))
        .map_or(0, |accessor| accessor.count.0 as usize)
}

/// `weights` are those of its morph targets, and `uv_sets` those that each material reads. The last is for primitives
/// that name none.
pub(super) fn read(
    document: &Document,
    primitive: &Primitive,
    weights: &[f32],
    joints: &[Mat4],
    uv_sets: &[[u32; 2]],
) -> Result<Triangles> {
    if !has_triangles(primitive) {
        return Ok(Triangles::default());
    }
    primitive.material.map(|index| follow(&document.root.materials, index, "material")).transpose()?;
    let material = primitive.material.map_or(uv_sets.len() - 1, |index| index.value());
    let source = Source::new(document, primitive)?;
    let (positions, normals) = (source.attribute(Semantic::Positions)?, source.attribute(Semantic::Normals)?);
    let [first_uvs, second_uvs] = uv_sets[material].map(|set| source.attribute(Semantic::TexCoords(set)));
    let (uvs, colors) = ([first_uvs?, second_uvs?], source.attribute(Semantic::Colors(0))?);
    let vertex = |index: usize| {
        let [position, normal] = [&positions, &normals].map(|vectors| vectors.get(index, [0.0; 3]).into());
        let uvs = uvs.each_ref().map(|uvs| uvs.get(index, [0.0; 2]).into());
        Vertex { position, normal, uvs, color: [0; 4] }.colored(colors.get(index, [1.0; 4]).into())
    };
    let mut vertices = Vec::from_iter((0..positions.len()).map(vertex));
    source.morph(&mut vertices, weights)?;
    source.skin(&mut vertices, joints)?;
    vertices.iter_mut().for_each(|vertex| vertex.normal = vertex.normal.normalize_or(Vec3::Y));

    let indices = if vertices.is_empty() { Vec::new() } else { source.indices(vertices.len())? };
    let is_sound = |index: &u32| vertices.get(*index as usize).is_some();
    if !indices.iter().all(is_sound) || vertices.iter().any(|vertex| !vertex.position.is_finite()) {
        return Err("has a triangle whose corner is missing or not a number".into());
    }
    let triangles = Triangles { vertices, indices, material, is_facing: false };
    // With no normals, glTF asks for flat faces.
    Ok(if normals.len() == 0 { triangles.faceted() } else { triangles })
}

impl<'a> Source<'a> {
    fn new(document: &'a Document, primitive: &'a Primitive) -> Result<Self> {
        let decode = |draco: Draco| {
            let limits = DecodeLimits::default().with_max_points(MOST_VERTICES as u64);
            let (mut bytes, mut mesh) =
                (DecoderBuffer::new(document.view(draco.buffer_view)?.0).with_limits(limits), draco_core::Mesh::new());
            MeshDecoder::new()
                .decode(&mut bytes, &mut mesh)
                .map_err(|cause| format!("has damaged Draco data: {cause}"))?;
            Ok::<_, String>((draco, mesh))
        };
        let draco = extension(primitive.extensions.as_ref().map(|own| &own.others), "KHR_draco_mesh_compression")?;
        Ok(Self { document, primitive, draco: draco.map(decode).transpose()? })
    }

    /// No elements, if the primitive does not have it.
    fn attribute(&self, semantic: Semantic) -> Result<Elements<f32>> {
        let (name, index) = (semantic.to_string(), self.primitive.attributes.get(&Valid(semantic)).copied());
        let compressed = self.draco.as_ref().and_then(|(draco, mesh)| Some((*draco.attributes.get(&name)?, mesh)));
        let (Some(index), Some((id, mesh))) = (index, compressed) else { return self.document.floats(index) };
        let attribute = mesh.attribute_by_unique_id(id).ok_or_else(|| format!("has Draco data without its {name}"))?;
        let width = usize::from(attribute.num_components()).max(1);
        let mut numbers = attribute.read_f32s(mesh.num_points(), width);
        if attribute.data_type() != draco_core::DataType::Float32 {
            let unit = unit_of(follow(&self.document.root.accessors, index, "accessor")?) as f32;
            numbers.iter_mut().for_each(|number| *number *= unit);
        }
        Ok(Elements { width, numbers })
    }

    fn indices(&self, vertex_count: usize) -> Result<Vec<u32>> {
        let order = match (&self.draco, self.primitive.indices) {
            (Some((_, mesh)), _) => return Ok(mesh.faces().iter().flatten().map(|point| point.0).collect()),
            (None, Some(indices)) => self.document.elements(indices, |number| number as u32)?.numbers,
            (None, None) => (0..vertex_count as u32).collect(),
        };
        let in_strip = |(number, &[a, b, c]): (usize, &[u32; 3])| if number % 2 == 0 { [a, b, c] } else { [b, a, c] };
        Ok(match self.primitive.mode {
            Valid(Mode::TriangleStrip) => order.array_windows().enumerate().flat_map(in_strip).collect(),
            Valid(Mode::TriangleFan) => order.array_windows().skip(1).flat_map(|&[b, c]| [order[0], b, c]).collect(),
            _ => order.as_chunks::<3>().0.concat(),
        })
    }

    fn morph(&self, vertices: &mut [Vertex], weights: &[f32]) -> Result<()> {
        for (target, weight) in
            self.primitive.targets.iter().flatten().zip(weights).filter(|(_, weight)| **weight != 0.0)
        {
            let (positions, normals) = (self.document.floats(target.positions)?, self.document.floats(target.normals)?);
            for (index, vertex) in vertices.iter_mut().enumerate() {
                vertex.position += weight * Vec3::from(positions.get(index, [0.0; 3]));
                vertex.normal += weight * Vec3::from(normals.get(index, [0.0; 3]));
            }
        }
        Ok(())
    }

    fn skin(&self, vertices: &mut [Vertex], joints: &[Mat4]) -> Result<()> {
        let has_set =
            |set: &u32| !joints.is_empty() && self.primitive.attributes.contains_key(&Valid(Semantic::Joints(*set)));
        let read = |set| Ok([self.attribute(Semantic::Joints(set))?, self.attribute(Semantic::Weights(set))?]);
        let sets = (0..).take_while(has_set).map(read).collect::<Result<Vec<_>>>()?;
        for (index, vertex) in vertices.iter_mut().enumerate().filter(|_| !sets.is_empty()) {
            let influences = sets.iter().flat_map(|set| {
                let [numbers, weights] = set.each_ref().map(|elements| elements.get(index, [0.0; 4]));
                numbers.into_iter().zip(weights)
            });
            let sum: Mat4 = influences.filter_map(|(joint, weight)| Some(*joints.get(joint as usize)? * weight)).sum();
            // Quantized weights do not quite add up to one.
            if sum.w_axis.w > 0.0 {
                *vertex = vertex.transformed(&Affine3A::from_mat4(sum / sum.w_axis.w));
            }
        }
        Ok(())
    }
}
