//! Reads glTF and GLB files as people save them.
//!
//! The `gltf` crate parses the JSON. Its validation is not used: it refuses whatever needs an extension, with a clause
//! for each accessor. Instead every index is checked as it is followed, and the first fault is the one that is told.

mod accessors;
mod document;
mod lights;
mod materials;
mod nodes;
mod pictures;
mod primitives;

use super::{Model, Triangles};
use crate::files::{self, AtPath, Error};
use document::{Document, Result, UNDERSTOOD, follow, too_many};
use glam::{Affine3A, DAffine3, DVec3, Vec3};
use gltf::json;
use nodes::{Placed, Pose};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

const MAX_VERTICES: usize = 1 << 25;
const MAX_INDICES: usize = 6 * MAX_VERTICES;

pub(crate) fn read(path: &Path) -> files::Result<Model> {
    let document = Document::open(path)?;
    let mut left_out = left_out_of(&document.root);
    let (materials, uv_sets) = materials::read_all(&document, path, &mut left_out)?;
    let nodes = nodes::walk(&document).at(path)?;
    let (meshes, parts) = read_parts(&document, &nodes, &uv_sets).at(path)?;
    if parts.is_empty() {
        return Err(Error::new(path, "has no triangles in its scene"));
    }
    let (lamps, suns) = lights::read_all(&document, &nodes).at(path)?;
    left_out.extend((suns.len() > 1).then(|| "all directional lights but the first".to_owned()));
    let (sun, files) = (suns.first().copied(), document.files);
    Ok(Model { lamps, sun, files, left_out, ..Model::new(meshes, parts, materials) })
}

fn left_out_of(root: &json::Root) -> BTreeSet<String> {
    let mut primitives = root.meshes.iter().flat_map(|mesh| &mesh.primitives);
    let kinds = [
        ("animation", !root.animations.is_empty()),
        ("cameras", !root.cameras.is_empty()),
        ("points and lines", !primitives.all(primitives::has_triangles)),
    ];
    let extensions = root.extensions_used.iter().filter(|name| !UNDERSTOOD.contains(&name.as_str()));
    kinds.into_iter().filter(|kind| kind.1).map(|kind| kind.0.to_owned()).chain(extensions.cloned()).collect()
}

type Parts = (Vec<Triangles>, Vec<(usize, DAffine3)>);

/// A mesh is read once for each pose that it is in. `uv_sets` are those that each material reads.
fn read_parts(document: &Document, nodes: &[Placed], uv_sets: &[[u32; 2]]) -> Result<Parts> {
    /// The most meshes that one model may place.
    const MAX_PARTS: usize = 16384;
    let (mut uses, mut part_count) = (BTreeMap::<(usize, Pose, bool), Vec<DAffine3>>::new(), 0);
    for placed in nodes {
        let Some(index) = placed.node.mesh else { continue };
        let (mesh, transforms) = (follow(&document.root.meshes, index, "mesh")?, placed.instances(document)?);
        part_count += mesh.primitives.len() * transforms.len();
        if part_count > MAX_PARTS {
            return Err(format!("places more than the limit of {MAX_PARTS} meshes"));
        }
        for transform in transforms {
            // The mirror goes into a copy of the mesh, so that every front face is wound the same way.
            let mirrors = transform.matrix3.determinant() < 0.0;
            let unmirrored = transform * DAffine3::from_scale(DVec3::ONE.with_x(if mirrors { -1.0 } else { 1.0 }));
            uses.entry((index.value(), placed.pose(mesh), mirrors)).or_default().push(unmirrored);
        }
    }
    let mut wanted = Vec::new();
    for ((mesh, pose, mirrors), transforms) in &uses {
        wanted.extend(document.root.meshes[*mesh].primitives.iter().map(|own| (own, pose, *mirrors, transforms)));
    }
    let counts = Vec::from_iter(wanted.iter().map(|(primitive, ..)| primitives::declared_counts(document, primitive)));
    for (kind, most, name) in [(1, MAX_INDICES, "indices"), (0, MAX_VERTICES, "vertices")] {
        if counts.iter().map(|counts| counts[kind]).fold(0, usize::saturating_add) > most {
            return Err(too_many(most, name));
        }
    }
    let read = |&(primitive, pose, mirrors, _): &(_, &Pose, bool, _)| {
        let joints = nodes::joint_matrices(document, nodes, pose)?;
        let mut mesh = primitives::read(document, primitive, &pose.weights(), &joints, uv_sets)?;
        if mirrors {
            let mut mirrored = Triangles { material: mesh.material, ..Default::default() };
            mirrored.append(&mesh, &Affine3A::from_scale(Vec3::ONE.with_x(-1.0)));
            mesh = mirrored;
        }
        Ok(mesh)
    };
    let (mut meshes, mut parts) = Parts::default();
    for (mesh, (.., transforms)) in wanted.par_iter().map(read).collect::<Vec<Result<_>>>().into_iter().zip(&wanted) {
        let mesh = mesh?;
        if !mesh.indices.is_empty() {
            parts.extend(transforms.iter().map(|transform| (meshes.len(), *transform)));
            meshes.push(mesh);
        }
    }
    Ok((meshes, parts))
}
