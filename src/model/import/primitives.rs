//! The triangles of a glTF primitive, plain or from Draco, morphed and skinned into their pose.

use super::MAX_VERTICES;
use super::accessors::{Elements, unit_of};
use super::document::{Document, Result, extension, follow};
use crate::model::{Triangles, Vertex};
use draco_core::{DecodeLimits, DecoderBuffer, MeshDecoder};
use glam::{Affine3A, Mat4, Vec3};
use gltf::json::buffer::View;
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index};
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
    /// The vertices that its triangles use, in order. Many primitives may share one large array of them.
    used: Option<Vec<u32>>,
}

pub(super) fn has_triangles(primitive: &Primitive) -> bool {
    matches!(primitive.mode, Valid(Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan))
}

/// The most vertices and indices that reading it can give, by the counts that the file declares.
pub(super) fn declared_counts(document: &Document, primitive: &Primitive) -> [usize; 2] {
    let count_of =
        |index: Option<&Index<Accessor>>| Some(document.root.accessors.get(index?.value())?.count.0 as usize);
    let positions = count_of(primitive.attributes.get(&Valid(Semantic::Positions))).unwrap_or(0);
    let listed = count_of(primitive.indices.as_ref()).unwrap_or(positions);
    let indices = match primitive.mode {
        Valid(Mode::Triangles) => listed,
        _ if has_triangles(primitive) => listed.saturating_mul(3),
        _ => 0,
    };
    // Flat faces share no vertices.
    let is_faceted = !primitive.attributes.contains_key(&Valid(Semantic::Normals));
    [if is_faceted { indices } else { positions.min(indices) }, indices]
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
    let mut source = Source::new(document, primitive)?;
    let indices = source.take_indices()?;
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

    let is_sound = |index: &u32| vertices.get(*index as usize).is_some();
    if !indices.iter().all(is_sound) || vertices.iter().any(|vertex| !vertex.position.is_finite()) {
        return Err("has a triangle whose corner is missing or not a number".into());
    }
    if normals.len() == 0 && indices.len() > MAX_VERTICES {
        return Err(super::too_many(MAX_VERTICES, "vertices"));
    }
    let triangles = Triangles { vertices, indices, material, is_facing: false };
    // With no normals, glTF asks for flat faces.
    Ok(if normals.len() == 0 { triangles.faceted() } else { triangles })
}

impl<'a> Source<'a> {
    fn new(document: &'a Document, primitive: &'a Primitive) -> Result<Self> {
        let decode = |draco: Draco| {
            let limits = DecodeLimits::default().with_max_points(MAX_VERTICES as u64);
            let (mut bytes, mut mesh) =
                (DecoderBuffer::new(document.view(draco.buffer_view)?.0).with_limits(limits), draco_core::Mesh::new());
            MeshDecoder::new()
                .decode(&mut bytes, &mut mesh)
                .map_err(|cause| format!("has damaged Draco data: {cause}"))?;
            Ok::<_, String>((draco, mesh))
        };
        let draco = extension(primitive.extensions.as_ref().map(|own| &own.others), "KHR_draco_mesh_compression")?;
        Ok(Self { document, primitive, draco: draco.map(decode).transpose()?, used: None })
    }

    /// No elements, if the primitive does not have it.
    fn attribute(&self, semantic: Semantic) -> Result<Elements<f32>> {
        let (name, index) = (semantic.to_string(), self.primitive.attributes.get(&Valid(semantic)).copied());
        let compressed = self.draco.as_ref().and_then(|(draco, mesh)| Some((*draco.attributes.get(&name)?, mesh)));
        let (Some(index), Some((id, mesh))) = (index, compressed) else { return self.floats(index) };
        let attribute = mesh.attribute_by_unique_id(id).ok_or_else(|| format!("has Draco data without its {name}"))?;
        let width = usize::from(attribute.num_components()).max(1);
        let mut numbers = attribute.read_f32s(mesh.num_points(), width);
        if attribute.data_type() != draco_core::DataType::Float32 {
            let unit = unit_of(follow(&self.document.root.accessors, index, "accessor")?) as f32;
            numbers.iter_mut().for_each(|number| *number *= unit);
        }
        Ok(Elements { width, numbers })
    }

    fn floats(&self, index: Option<Index<Accessor>>) -> Result<Elements<f32>> {
        self.document.chosen_floats(index, self.used.as_deref())
    }

    /// From now on only the vertices that the indices use are read, and the indices count among those.
    fn take_indices(&mut self) -> Result<Vec<u32>> {
        let Some(positions) = self.primitive.attributes.get(&Valid(Semantic::Positions)) else { return Ok(Vec::new()) };
        let count = follow(&self.document.root.accessors, *positions, "accessor")?.count.0 as usize;
        let mut indices = if count == 0 { Vec::new() } else { self.indices(count)? };
        if self.draco.is_none() && self.primitive.indices.is_some() {
            let mut used = indices.clone();
            used.sort_unstable();
            used.dedup();
            used.shrink_to_fit();
            // Most primitives use all of their array.
            if used.last().is_some_and(|last| *last as usize + 1 == count) && used.len() == count {
                return Ok(indices);
            }
            indices.iter_mut().for_each(|index| *index = used.partition_point(|other| other < index) as u32);
            self.used = Some(used);
        }
        Ok(indices)
    }

    fn indices(&self, vertex_count: usize) -> Result<Vec<u32>> {
        let order = match (&self.draco, self.primitive.indices) {
            (Some((_, mesh)), _) => return Ok(mesh.faces().iter().flatten().map(|point| point.0).collect()),
            (None, Some(indices)) => self.document.elements(indices, None, |number| number as u32)?.numbers,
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
            let (positions, normals) = (self.floats(target.positions)?, self.floats(target.normals)?);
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
