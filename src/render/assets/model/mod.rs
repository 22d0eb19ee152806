//! glTF and GLB files, read into meshes and materials.

mod materials;
mod meshes;

use super::paint::Paint;
use crate::bounds::Bounds;
use crate::files::{self, AtPath, Error, Result};
use crate::render::vertex::Vertex;
use crate::scene::Material;
use glam::{DAffine3, DMat4, DVec3, Mat4};
use std::path::Path;
use std::sync::Arc;

const MOST_BYTES: u64 = 1 << 30;
/// The most meshes that one model may place.
const MOST_PARTS: usize = 16384;

pub(crate) struct Triangles {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
    pub bounds: Bounds,
    /// Into the model's materials.
    pub material: usize,
}

pub(crate) struct OwnMaterial {
    /// As the file has it.
    pub name: String,
    /// Unlike that of any other material in any scene.
    pub key: String,
    pub material: Material,
    pub paint: Option<Arc<Paint>>,
}

/// The default scene of a glTF file.
pub struct Model {
    pub(crate) meshes: Vec<Triangles>,
    /// Each use of a mesh, with its node's whole transform.
    pub(crate) parts: Vec<(usize, DAffine3)>,
    pub(crate) materials: Vec<OwnMaterial>,
}

impl Model {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let bytes = files::read_bytes(path, MOST_BYTES)?;
        let unreadable = |error| Error::new(path, format!("is not a glTF 2.0 file that can be read: {error}"));
        // The reader takes a GLB's length on trust.
        if bytes.starts_with(b"glTF")
            && bytes.get(8..12).is_none_or(|length| bytemuck::pod_read_unaligned::<u32>(length) < 20)
        {
            return Err(unreadable("its header is damaged".to_owned()));
        }
        let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        let gltf::Gltf { document, mut blob } =
            gltf::Gltf::from_slice_without_validation(text).map_err(|error| unreadable(error.to_string()))?;
        let document = meshes::validated(document).map_err(unreadable)?;
        note_named_pictures(&document, path)?;
        let buffer = |buffer: gltf::Buffer| match buffer.source() {
            gltf::buffer::Source::Bin => blob.take().ok_or_else(|| unreadable("its binary chunk is missing".into())),
            gltf::buffer::Source::Uri(uri) => read_uri(path, uri),
        };
        let buffers = document.buffers().map(buffer).collect::<Result<Vec<_>>>()?;

        let materials = materials::read_all(&document, &buffers, path)?;
        let (mut meshes, mut firsts) = (Vec::new(), vec![0]);
        for mesh in document.meshes() {
            for primitive in mesh.primitives() {
                meshes.extend(meshes::read(&primitive, &buffers, materials.len() - 1).at(path)?);
            }
            firsts.push(meshes.len());
        }

        let scene = document.default_scene().or(document.scenes().next());
        let mut waiting: Vec<_> =
            scene.iter().flat_map(|scene| scene.nodes()).map(|node| (node, DMat4::IDENTITY)).collect();
        let (mut parts, mut visits) = (Vec::new(), 0);
        while let Some((node, above)) = waiting.pop() {
            let transform = above * Mat4::from_cols_array_2d(&node.transform().matrix()).as_dmat4();
            let own = node.mesh().into_iter().flat_map(|mesh| firsts[mesh.index()]..firsts[mesh.index() + 1]);
            parts.extend(own.map(|mesh| (mesh, DAffine3::from_mat4(transform))));
            waiting.extend(node.children().map(|child| (child, transform)));
            visits += 1;
            if parts.len() > MOST_PARTS || visits > 16 * MOST_PARTS {
                return Err(Error::new(
                    path,
                    format!("places more than the limit of {MOST_PARTS} meshes, or has a loop in its nodes"),
                ));
            }
        }
        if parts.is_empty() {
            return Err(Error::new(path, "has no triangles in its scene"));
        }
        Ok(Self { meshes, parts, materials })
    }

    /// The least and greatest corners of the box round it.
    pub fn bounds(&self) -> (DVec3, DVec3) {
        let points = self.parts.iter().flat_map(|(mesh, transform)| {
            self.meshes[*mesh].vertices.iter().map(|vertex| transform.transform_point3(vertex.position.as_dvec3()))
        });
        points.fold((DVec3::MAX, DVec3::MIN), |(low, high), point| (low.min(point), high.max(point)))
    }
}

/// The bytes that a URI in the file at `path` holds, or that the file which it names does.
fn read_uri(path: &Path, uri: &str) -> Result<Vec<u8>> {
    if uri.starts_with("data:") {
        return gltf::buffer::Data::from_source(gltf::buffer::Source::Uri(uri), Some(Path::new("")))
            .map(|data| data.0)
            .at(path);
    }
    files::read_bytes(&file_named_by(path, uri), MOST_BYTES)
}

fn file_named_by(path: &Path, uri: &str) -> std::path::PathBuf {
    files::beside(path, &percent_encoding::percent_decode_str(uri).decode_utf8_lossy())
}

/// Even those that are not drawn are part of the model, and no output may replace them.
fn note_named_pictures(document: &gltf::Document, path: &Path) -> Result<()> {
    let uris = document.as_json().images.iter().filter_map(|image| image.uri.as_deref());
    uris.filter(|uri| !uri.starts_with("data:")).try_for_each(|uri| files::note_input(&file_named_by(path, uri)))
}

fn view_bytes<'a>(view: &gltf::buffer::View, buffers: &'a [Vec<u8>]) -> std::result::Result<&'a [u8], String> {
    let bytes = buffers[view.buffer().index()].get(view.offset()..).and_then(|rest| rest.get(..view.length()));
    bytes.ok_or_else(|| format!("is cut short: buffer view {} runs past the end of its buffer", view.index()))
}
