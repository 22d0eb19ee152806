//! Turns a scene's objects into instances, and those into as few draws as their materials allow.

use super::Shot;
use super::instances::{Draw, Instance};
use super::materials::Materials;
use super::mesh::Mesh;
use super::meshes::Meshes;
use super::terrain::Terrain;
use crate::gpu::{Error, Result};
use crate::scene::{Mapping, Object, ObjectShape};
use glam::{DAffine3, DVec3};
use std::collections::BTreeMap;
use std::sync::Arc;

/// A mesh with a material on it.
#[derive(Clone, Copy)]
pub(super) struct Dressed<'a> {
    mesh: &'a Arc<Mesh>,
    material: &'a str,
    /// Unless the material asks for another. Nothing for the terrain.
    usual_mapping: Option<Mapping>,
}

pub(super) struct Placer<'a> {
    shot: &'a Shot<'a>,
    meshes: &'a Meshes,
    materials: &'a Materials,
    anchor: DVec3,
    /// In the order that they were first met.
    batches: Vec<(Dressed<'a>, Vec<Instance>)>,
    batch_numbers: BTreeMap<(*const Mesh, &'a str), usize>,
}

impl<'a> Placer<'a> {
    pub fn new(shot: &'a Shot, meshes: &'a Meshes, materials: &'a Materials, anchor: DVec3) -> Self {
        Self { shot, meshes, materials, anchor, batches: Vec::new(), batch_numbers: BTreeMap::new() }
    }

    /// The ground has no mesh and a dungeon's walls are raised on the GPU, so neither adds anything here.
    pub fn add_object(&mut self, object: &'a Object) -> Result<()> {
        match (object.shape, &object.material, &self.meshes.terrain) {
            (ObjectShape::Box, Some(material), _) => self.add(self.cube(material), object.placement()),
            (ObjectShape::Terrain, Some(material), Some(terrain)) => {
                let center = Terrain::center(self.shot.scene.camera.position);
                let dressed = Dressed { mesh: &terrain.mesh, material, usual_mapping: None };
                self.add(dressed, DAffine3::from_translation(center))
            }
            (ObjectShape::Model, ..) => self.add_model(object),
            _ => Ok(()),
        }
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
            let dressed = Dressed { mesh: &meshes[mesh], material, usual_mapping: Some(mapping) };
            self.add(dressed, object.placement() * transform)?;
        }
        Ok(())
    }

    pub fn cube(&self, material: &'a str) -> Dressed<'a> {
        Dressed { mesh: &self.meshes.cube, material, usual_mapping: Some(Mapping::Faces) }
    }

    pub fn add(&mut self, dressed: Dressed<'a>, placement: DAffine3) -> Result<()> {
        let instance = self.instance(dressed, placement)?;
        let number = *self.batch_numbers.entry((Arc::as_ptr(dressed.mesh), dressed.material)).or_insert_with(|| {
            self.batches.push((dressed, Vec::new()));
            self.batches.len() - 1
        });
        self.batches[number].1.push(instance);
        Ok(())
    }

    pub fn instance(&self, dressed: Dressed, placement: DAffine3) -> Result<Instance> {
        let span = self.materials.get(dressed.material)?.span;
        Ok(Instance::new(placement, self.anchor, span, self.mapping(dressed).unwrap_or(Mapping::Faces)))
    }

    pub fn draw(&self, dressed: Dressed, instances: std::ops::Range<u32>) -> Draw {
        let material = self.shot.scene.materials.get(dressed.material);
        Draw {
            mesh: dressed.mesh.clone(),
            material: dressed.material.to_owned(),
            mapping: self.mapping(dressed),
            casts_shadow: material.is_none_or(|material| material.glow == 0.0),
            instances,
        }
    }

    /// A draw for each batch, and all their instances end to end.
    pub fn finish(self) -> (Vec<Draw>, Vec<Instance>) {
        let (mut draws, mut all) = (Vec::new(), Vec::new());
        for (dressed, instances) in &self.batches {
            let first = all.len() as u32;
            all.extend(instances);
            draws.push(self.draw(*dressed, first..all.len() as u32));
        }
        (draws, all)
    }

    fn mapping(&self, dressed: Dressed) -> Option<Mapping> {
        let asked = self.shot.scene.materials.get(dressed.material).and_then(|material| material.mapping);
        dressed.usual_mapping.map(|usual| asked.unwrap_or(usual))
    }
}
