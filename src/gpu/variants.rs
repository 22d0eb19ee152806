//! Things that are made when they are first needed, and then kept.

use super::descriptors::Bindings;
use super::program::Program;
use super::{DescriptorSet, Gpu, Pipeline, Raster, Result};
use crate::fingerprint::hash_of;
use std::collections::HashMap;
use std::sync::Arc;

/// Pipelines by program and specialization constants. A scene compiles only the variants that it uses.
pub(crate) struct Pipelines {
    gpu: Arc<Gpu>,
    made: HashMap<Key, Arc<Pipeline>>,
}

/// The program's name, its constants, and a hash of its fixed-function state.
type Key = (&'static str, Vec<u32>, u64);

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
            self.made.insert(key.clone(), Arc::new(make(&self.gpu)?));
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
