//! Plants and rocks over the endless ground. Nothing is stored of them: scatter.comp lays those that a view needs,
//! from an index map of tiles that hold points, and they are drawn indirectly. docs/scatter.md has the method.

mod clearings;
mod far_forest;
mod parameters;
mod stand;

pub(crate) use far_forest::Forest;
pub(super) use stand::PROGRAM;

use super::meshes::Meshes;
use super::model_draws::ModelDraw;
use super::placed::Shadow;
use crate::gpu::{Commands, Error, Pipeline, Pipelines, Result, State};
use crate::lights::shadows::{Caster, Sight};
use crate::render::Shot;
use clearings::Clearings;
use glam::DVec3;
use parameters::Wanted;
use stand::Stand;
use std::sync::Arc;

pub(crate) struct Scatters {
    /// Multiplies every reach.
    pub reach_share: f64,
    /// Those that make a canopy, in the order that they begin to thin out.
    pub forests: Vec<Forest>,
    /// One for each of the scene's scatters.
    stands: Vec<Stand>,
    clearings: Option<Clearings>,
    pipeline: Option<Arc<Pipeline>>,
}

impl Default for Scatters {
    fn default() -> Self {
        Self { reach_share: 1.0, forests: Vec::new(), stands: Vec::new(), clearings: None, pipeline: None }
    }
}

impl Scatters {
    /// The objects have been placed again.
    pub(super) fn forget_objects(&mut self) {
        self.clearings = None;
    }

    /// Says whether the casters have changed.
    pub(super) fn update(
        &mut self,
        commands: &Commands,
        pipelines: &Pipelines,
        shot: &Shot,
        meshes: &mut Meshes,
        anchor: DVec3,
    ) -> Result<bool> {
        let scatters = if shot.scene.display.overlay.explains_tiles() { &[] } else { &shot.scene.scatter[..] };
        let mut has_changed = self.stands.len() != scatters.len();
        self.pipeline = scatters.first().map(|_| pipelines.compute(&PROGRAM, &[])).transpose()?;
        self.stands.truncate(scatters.len());
        self.forests.clear();
        for (number, scatter) in scatters.iter().enumerate() {
            let prototypes =
                scatter.models.iter().map(|path| shot.assets.prototype(path).cloned()).collect::<Option<_>>();
            let prototypes =
                prototypes.ok_or_else(|| Error::Misuse("a scatter's model is not among the assets".into()))?;
            let wanted = Wanted::new(shot.scene, number, prototypes, self.reach_share);
            if self.stands.get(number).is_none_or(|stand| !stand.serves(&wanted)) {
                let stand = Stand::new(commands, meshes, &wanted)?;
                self.stands.splice(number..self.stands.len().min(number + 1), [stand]);
            }
            let clearings = self.clearings.get_or_insert_with(|| Clearings::of(shot));
            has_changed |= self.stands[number].follow(commands, &wanted, clearings, anchor)?;
            self.forests.extend(Forest::of(&wanted, anchor));
        }
        self.forests.sort_by(|a, b| a.full.total_cmp(&b.full));
        Ok(has_changed)
    }

    pub(super) fn casters(&self) -> impl Iterator<Item = (Caster, Shadow)> {
        self.stands
            .iter()
            .enumerate()
            .filter_map(|(number, stand)| Some((stand.caster.clone()?, Shadow::Scattered(number))))
    }

    pub(super) fn draws(&self) -> impl Iterator<Item = &ModelDraw> {
        self.stands.iter().flat_map(|stand| &stand.draws)
    }

    pub(super) fn draws_of(&self, number: usize) -> &[ModelDraw] {
        &self.stands[number].draws
    }

    pub(super) fn lay_all(&self, commands: &Commands, sight: &Sight) {
        self.lay(commands, sight, &Vec::from_iter(0..self.stands.len()));
    }

    /// Fills the draws of these scatters for one view, outside any rendering.
    pub(super) fn lay(&self, commands: &Commands, sight: &Sight, numbers: &[usize]) {
        let Some(pipeline) = self.pipeline.as_ref().filter(|_| !numbers.is_empty()) else { return };
        let (_scope, stands) = (commands.scope(c"scatter"), numbers.iter().map(|number| &self.stands[*number]));
        // The last view may still be drawing from both buffers.
        commands.rewriting(State::Indirect, || stands.clone().for_each(|stand| stand.empty(commands)));
        commands.recomputing(|| stands.for_each(|stand| stand.lay(commands, pipeline, sight)));
        commands.barrier(State::ComputeStorage, State::Indirect);
    }
}
