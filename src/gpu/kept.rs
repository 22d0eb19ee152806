//! Things that are made when they are first needed, and then kept.

use super::descriptors::Bindings;
use super::{DescriptorSet, Gpu, Result};
use std::sync::Arc;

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
