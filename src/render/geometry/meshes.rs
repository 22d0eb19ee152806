//! Keeps the GPU's meshes in step with the scene.

use super::mesh::Mesh;
use crate::gpu::{Commands, Result};
use crate::render::Model;
use crate::render::Shot;
use std::sync::Arc;

pub(crate) struct Meshes {
    pub cube: Arc<Mesh>,
    models: Vec<(Arc<Model>, Vec<Arc<Mesh>>)>,
}

impl Meshes {
    pub fn new(commands: &Commands) -> Result<Self> {
        Ok(Self { cube: Arc::new(Mesh::cube(commands)?), models: Vec::new() })
    }

    /// Uploads the models that are new, drops those that have gone, and says whether there were any of either.
    pub fn update(&mut self, commands: &Commands, shot: &Shot) -> Result<bool> {
        let before = self.models.len();
        self.models.retain(|(held, _)| shot.assets.models.iter().any(|(_, model)| Arc::ptr_eq(model, held)));
        let mut has_changed = self.models.len() != before;
        for (path, model) in &shot.assets.models {
            if self.of_model(model).is_none() {
                has_changed = true;
                let name = path.to_string_lossy();
                let meshes = model
                    .meshes
                    .iter()
                    .map(|mesh| Mesh::new(commands, &name, &mesh.vertices, &mesh.indices).map(Arc::new));
                self.models.push((model.clone(), meshes.collect::<Result<_>>()?));
            }
        }
        Ok(has_changed)
    }

    /// In the order of the model's own.
    pub fn of_model(&self, model: &Arc<Model>) -> Option<&[Arc<Mesh>]> {
        self.models.iter().find(|(held, _)| Arc::ptr_eq(held, model)).map(|(_, meshes)| meshes.as_slice())
    }
}
