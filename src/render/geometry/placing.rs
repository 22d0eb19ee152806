//! Turns boxes and models into instances, and those into as few draws as their materials allow.

use super::instances::{Draw, Instance, Piece, Placed};
use super::mesh::Mesh;
use super::meshes::Meshes;
use crate::fingerprint::{hash_of, hash_of_numbers};
use crate::gpu::{Error, Result};
use crate::lights::shadows::Caster;
use crate::render::Shot;
use crate::render::materials::Materials;
use crate::scene::{Mapping, Object, ObjectShape};
use glam::{DAffine3, DVec3};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

/// A mesh with a material on it.
#[derive(Clone, Copy)]
pub(super) struct Part<'a> {
    mesh: &'a Arc<Mesh>,
    material: &'a str,
    mapping: Mapping,
}

pub(super) struct Placer<'a> {
    shot: &'a Shot<'a>,
    meshes: &'a Meshes,
    materials: &'a Materials,
    anchor: DVec3,
    /// In the order that they were first met.
    batches: Vec<(Part<'a>, Vec<DAffine3>)>,
    batch_numbers: BTreeMap<(u64, &'a str), usize>,
}

impl<'a> Placer<'a> {
    pub fn new(shot: &'a Shot, meshes: &'a Meshes, materials: &'a Materials, anchor: DVec3) -> Self {
        Self { shot, meshes, materials, anchor, batches: Vec::new(), batch_numbers: BTreeMap::new() }
    }

    /// Endless objects add nothing here.
    pub fn add_object(&mut self, object: &'a Object) -> Result<()> {
        match (object.shape, &object.material) {
            (ObjectShape::Box, Some(material)) => self.add(self.cube(material), object.placement()),
            (ObjectShape::Model, _) => self.add_model(object)?,
            _ => {}
        }
        Ok(())
    }

    fn add_model(&mut self, object: &'a Object) -> Result<()> {
        let model = object.file.as_ref().and_then(|path| self.shot.assets.model(path));
        let Some((model, meshes)) = model.and_then(|model| Some((model, self.meshes.of_model(model)?))) else {
            return Err(Error::Misuse("the scene places a model that is not among the assets".into()));
        };
        for &(mesh, transform) in &model.parts {
            let own = &model.materials[model.meshes[mesh].material];
            let (material, mapping) = match object.materials.get(&own.name).or(object.material.as_ref()) {
                Some(replacement) => (replacement, Mapping::Triplanar),
                None => (&own.key, Mapping::Uv),
            };
            self.add(self.part(&meshes[mesh], material, mapping), object.placement() * transform);
        }
        Ok(())
    }

    pub fn cube(&self, material: &'a str) -> Part<'a> {
        self.part(&self.meshes.cube, material, Mapping::Faces)
    }

    fn part(&self, mesh: &'a Arc<Mesh>, material: &'a str, usual_mapping: Mapping) -> Part<'a> {
        let asked = self.shot.scene.materials.get(material).and_then(|material| material.mapping);
        Part { mesh, material, mapping: asked.unwrap_or(usual_mapping) }
    }

    pub fn add(&mut self, part: Part<'a>, placement: DAffine3) {
        let number = *self.batch_numbers.entry((part.mesh.serial(), part.material)).or_insert_with(|| {
            self.batches.push((part, Vec::new()));
            self.batches.len() - 1
        });
        self.batches[number].1.push(placement);
    }

    pub fn instance(&self, part: Part, placement: DAffine3) -> Result<Instance> {
        Ok(Instance::new(placement, self.anchor, self.materials.get(part.material)?.span, part.mapping))
    }

    /// What glows is the shell of a lamp, and must not shut its light in.
    pub fn casts_shadow(&self, part: Part) -> bool {
        self.shot.scene.materials.get(part.material).is_none_or(|material| material.glow == 0.0)
    }

    /// Adds a draw for each batch to `placed`, and returns all their instances end to end.
    pub fn finish(mut self, placed: &mut Placed) -> Result<Vec<Instance>> {
        let mut instances = Vec::new();
        for (part, mut placements) in std::mem::take(&mut self.batches) {
            // Neighbours in space become neighbours in the buffer, so that what a light reaches takes few draws.
            placements.sort_by_cached_key(|placement| z_order(placement.translation - self.anchor));
            let first = instances.len() as u32;
            for (placement, number) in placements.into_iter().zip(first..) {
                instances.push(self.instance(part, placement)?);
                let id = hash_of((part.mesh.serial(), hash_of_numbers(placement.to_cols_array())));
                let caster =
                    Caster { bounds: part.mesh.bounds.transformed(&placement), id, detail_for: Caster::ALWAYS };
                placed.casters.extend(self.casts_shadow(part).then(|| (caster, part.piece(number..number + 1))));
            }
            placed.draws.push(part.draw(first..instances.len() as u32));
        }
        Ok(instances)
    }
}

impl Part<'_> {
    pub fn piece(&self, instances: Range<u32>) -> Piece {
        Piece { mesh: self.mesh.clone(), first_vertex: 0, instances }
    }

    pub fn draw(&self, instances: Range<u32>) -> Draw {
        Draw { piece: self.piece(instances), material: self.material.to_owned(), mapping: self.mapping }
    }
}

/// The place of a point's square metre of ground along the Z-order curve.
fn z_order(point: DVec3) -> u64 {
    let spread = |metres: f64| (0..32).map(|bit| ((metres + 2e9) as u64 >> bit & 1) << (2 * bit)).sum::<u64>();
    spread(point.x) | spread(point.z) << 1
}
