//! Things that are made when they are first needed, and then kept.

use super::context::lock;
use super::descriptors::Bindings;
use super::program::Program;
use super::{DescriptorSet, Gpu, Pipeline, Raster, Result};
use crate::fingerprint::hash_of;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

/// Pipelines by program and specialization constants. A scene compiles only the variants that it uses.
pub(crate) struct Pipelines {
    gpu: Arc<Gpu>,
    made: HashMap<Key, Arc<Pipeline>>,
}

/// The program's name, its constants, and a hash of its fixed-function state.
type Key = (&'static str, Vec<u32>, u64);

/// While a device has one of these, all of its users share their pipelines, and none is ever compiled twice.
pub(crate) struct PipelineStore {
    pub gpu: Arc<Gpu>,
    made: Mutex<HashMap<Key, Arc<Pipeline>>>,
}

impl PipelineStore {
    pub fn new(gpu: &Arc<Gpu>) -> Arc<Self> {
        let store = Arc::new(Self { gpu: gpu.clone(), made: Mutex::default() });
        store.serve(gpu);
        store
    }

    /// `gpu` must wrap the same device as its own.
    pub fn serve(self: &Arc<Self>, gpu: &Gpu) {
        *lock(&gpu.pipeline_store) = Arc::downgrade(self);
    }

    /// The name and the constants of each.
    #[cfg(test)]
    pub fn list(&self) -> std::collections::BTreeSet<(&'static str, Vec<u32>)> {
        lock(&self.made).keys().map(|(name, constants, _)| (*name, constants.clone())).collect()
    }

    fn get(&self, key: &Key, make: impl FnOnce(&Arc<Gpu>) -> Result<Pipeline>) -> Result<Arc<Pipeline>> {
        if let Some(pipeline) = lock(&self.made).get(key) {
            return Ok(pipeline.clone());
        }
        // Not under the lock, for which a frame would have to wait.
        let pipeline = Arc::new(make(&self.gpu)?);
        log::debug!("compiled {} on the {} thread", key.0, std::thread::current().name().unwrap_or("unnamed"));
        Ok(lock(&self.made).entry(key.clone()).or_insert(pipeline).clone())
    }
}

impl Pipelines {
    pub fn new(gpu: &Arc<Gpu>) -> Self {
        Self { gpu: gpu.clone(), made: HashMap::new() }
    }

    pub fn compute(&mut self, program: &Program, constants: &[u32]) -> Result<Arc<Pipeline>> {
        self.get((program.name, constants.to_vec(), 0), |gpu| Pipeline::compute(gpu, program, constants))
    }

    /// A program must always come with the same vertices.
    pub fn graphics(&mut self, program: &Program, constants: &[u32], raster: Raster) -> Result<Arc<Pipeline>> {
        let state = hash_of((raster.colors, raster.blend, raster.depth, raster.cull));
        self.get((program.name, constants.to_vec(), state), |gpu| Pipeline::graphics(gpu, program, constants, raster))
    }

    fn get(&mut self, key: Key, make: impl FnOnce(&Arc<Gpu>) -> Result<Pipeline>) -> Result<Arc<Pipeline>> {
        if !self.made.contains_key(&key) {
            let store = lock(&self.gpu.pipeline_store).upgrade();
            let pipeline = match store {
                Some(store) => store.get(&key, make)?,
                None => Arc::new(make(&self.gpu)?),
            };
            self.made.insert(key.clone(), pipeline);
        }
        Ok(self.made[&key].clone())
    }
}

/// A descriptor set that is made again whenever the objects that it names are other ones.
#[derive(Default)]
pub(crate) struct KeptSet(Option<(Vec<u64>, DescriptorSet)>);

impl KeptSet {
    /// `serials` are those of the objects that may be replaced.
    pub fn get<B: Bindings>(
        &mut self,
        gpu: &Arc<Gpu>,
        name: &str,
        serials: &[u64],
        bindings: B,
    ) -> Result<&DescriptorSet> {
        self.0.take_if(|(named, _)| named != serials);
        Ok(&made_once(&mut self.0, || Ok((serials.to_vec(), DescriptorSet::new(gpu, name, bindings)?)))?.1)
    }
}

/// What `slot` holds, made first if it is empty.
pub(crate) fn made_once<T>(slot: &mut Option<T>, make: impl FnOnce() -> Result<T>) -> Result<&mut T> {
    let value = slot.take().map_or_else(make, Ok)?;
    Ok(slot.insert(value))
}
