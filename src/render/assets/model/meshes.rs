//! The triangles of a glTF primitive.

use super::{Triangles, view_bytes};
use crate::bounds::Bounds;
use crate::render::vertex::Vertex;
use glam::{Vec2, Vec3};
use gltf::accessor::{DataType, Dimensions};
use gltf::mesh::Mode;
use gltf::{Accessor, Document, Primitive, Semantic};

/// The most vertices, or indices, in one primitive.
const MOST_ELEMENTS: usize = 1 << 25;

/// The reader's own validation, after the checks that it would panic for want of.
pub(super) fn validated(document: Document) -> Result<Document, String> {
    let json = document.into_json();
    let mut attributes =
        json.meshes.iter().flat_map(|mesh| &mesh.primitives).flat_map(|primitive| primitive.attributes.values());
    if attributes.any(|accessor| accessor.value() >= json.accessors.len()) {
        return Err("a mesh names an accessor that is not there".into());
    }
    let lacks_source = |image: &gltf::json::Image| match image.buffer_view {
        Some(_) => image.mime_type.is_none(),
        None => image.uri.is_none(),
    };
    if json.images.iter().any(lacks_source) {
        return Err("an image has neither a `uri`, nor a `bufferView` with a `mimeType`".into());
    }
    Document::from_json(json).map_err(|error| error.to_string())
}

/// Nothing, for points and lines. `fallback` is the material of a primitive that names none.
pub(super) fn read(primitive: &Primitive, buffers: &[Vec<u8>], fallback: usize) -> Result<Option<Triangles>, String> {
    let uv_set =
        primitive.material().pbr_metallic_roughness().base_color_texture().map_or(0, |texture| texture.tex_coord());
    let accessors = [
        (primitive.get(&Semantic::Positions), Dimensions::Vec3, &[DataType::F32][..]),
        (primitive.get(&Semantic::Normals), Dimensions::Vec3, &[DataType::F32]),
        (primitive.get(&Semantic::TexCoords(uv_set)), Dimensions::Vec2, &[DataType::F32, DataType::U16, DataType::U8]),
        (primitive.indices(), Dimensions::Scalar, &[DataType::U32, DataType::U16, DataType::U8]),
    ];
    for (accessor, dimensions, types) in accessors {
        accessor.iter().try_for_each(|accessor| check(accessor, dimensions, types, buffers))?;
    }

    let reader = primitive.reader(|buffer| Some(buffers[buffer.index()].as_slice()));
    let positions: Vec<_> = reader.read_positions().into_iter().flatten().map(Vec3::from).collect();
    let normals: Vec<_> = reader.read_normals().into_iter().flatten().map(Vec3::from).collect();
    let uvs: Vec<_> =
        reader.read_tex_coords(uv_set).into_iter().flat_map(|uvs| uvs.into_f32()).map(Vec2::from).collect();
    let order: Vec<u32> = reader
        .read_indices()
        .map_or_else(|| (0..positions.len() as u32).collect(), |indices| indices.into_u32().collect());
    if order.iter().any(|index| *index as usize >= positions.len())
        || positions.iter().any(|position| !position.is_finite())
    {
        return Err("has a triangle whose corner is missing or not a number".into());
    }
    let indices: Vec<u32> = match primitive.mode() {
        Mode::Triangles => order.chunks_exact(3).flatten().copied().collect(),
        Mode::TriangleStrip => order.windows(3).flatten().copied().collect(),
        Mode::TriangleFan => order.windows(2).skip(1).flat_map(|pair| [order[0], pair[0], pair[1]]).collect(),
        _ => Vec::new(),
    };

    let vertex = |index: usize| {
        let normal = normals.get(index).map_or(Vec3::Y, |normal| normal.normalize_or(Vec3::Y));
        Vertex { position: positions[index], normal, uv: uvs.get(index).copied().unwrap_or_default() }
    };
    let material = primitive.material().index().unwrap_or(fallback);
    let bounds = Bounds::of(positions.iter().map(|position| position.as_dvec3()));
    if !normals.is_empty() {
        return Ok((!indices.is_empty()).then(|| Triangles {
            bounds,
            vertices: (0..positions.len()).map(vertex).collect(),
            indices,
            material,
        }));
    }
    // With no normals, glTF asks for flat faces.
    let face = |corners: &[u32]| {
        let [a, b, c] = [0, 1, 2].map(|corner| vertex(corners[corner] as usize));
        [a, b, c].map(|corner| Vertex {
            normal: (b.position - a.position).cross(c.position - a.position).normalize_or(Vec3::Y),
            ..corner
        })
    };
    let vertices: Vec<_> = indices.chunks(3).flat_map(face).collect();
    Ok((!vertices.is_empty()).then(|| Triangles {
        indices: (0..vertices.len() as u32).collect(),
        vertices,
        bounds,
        material,
    }))
}

/// The reader trusts an accessor's type and extent.
fn check(accessor: &Accessor, dimensions: Dimensions, types: &[DataType], buffers: &[Vec<u8>]) -> Result<(), String> {
    let fault = |what: &str| Err(format!("has an accessor, number {}, that {what}", accessor.index()));
    let Some(view) = accessor.view().filter(|_| accessor.sparse().is_none()) else {
        return fault("is sparse or compressed: export it plainly");
    };
    if accessor.dimensions() != dimensions || !types.contains(&accessor.data_type()) {
        return fault("has the wrong type for its use");
    }
    if !(1..=MOST_ELEMENTS).contains(&accessor.count()) {
        return fault(&format!("is not within 1 to {MOST_ELEMENTS} elements"));
    }
    let stride = view.stride().unwrap_or(accessor.size());
    let end = accessor.offset().saturating_add(stride * (accessor.count() - 1) + accessor.size());
    if stride < accessor.size() || end > view_bytes(&view, buffers)?.len() {
        fault("runs past the end of its data")
    } else {
        Ok(())
    }
}
