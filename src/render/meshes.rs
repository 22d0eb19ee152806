//! Keeps the GPU's meshes in step with the scene.

use super::Shot;
use super::mesh::Mesh;
use super::model::Model;
use super::terrain::Terrain;
use crate::gpu::{Commands, Result, made_once};
use std::sync::Arc;

pub(super) struct Meshes {
    pub cube: Arc<Mesh>,
    pub terrain: Option<Terrain>,
    models: Vec<(Arc<Model>, Vec<Arc<Mesh>>)>,
}

impl Meshes {
    pub fn new(commands: &Commands) -> Result<Self> {
        Ok(Self { cube: Arc::new(Mesh::cube(commands)?), terrain: None, models: Vec::new() })
    }

    /// Uploads the models that are new, drops those that have gone, and says whether the terrain changed shape.
    pub fn update(&mut self, commands: &Commands, shot: &Shot) -> Result<bool> {
        self.models.retain(|(held, _)| shot.assets.models.iter().any(|(_, model)| Arc::ptr_eq(model, held)));
        for (path, model) in &shot.assets.models {
            if self.of_model(model).is_none() {
                let name = path.to_string_lossy();
                let meshes = model
                    .meshes
                    .iter()
                    .map(|mesh| Mesh::new(commands, &name, &mesh.vertices, &mesh.indices).map(Arc::new));
                self.models.push((model.clone(), meshes.collect::<Result<_>>()?));
            }
        }
        let Some(hills) = shot.scene.hills() else {
            self.terrain = None;
            return Ok(false);
        };
        let terrain = made_once(&mut self.terrain, || Terrain::new(commands))?;
        Ok(terrain.follow(commands, hills, shot.scene.camera.position))
    }

    /// In the order of the model's own.
    pub fn of_model(&self, model: &Arc<Model>) -> Option<&[Arc<Mesh>]> {
        self.models.iter().find(|(held, _)| Arc::ptr_eq(held, model)).map(|(_, meshes)| meshes.as_slice())
    }
}
