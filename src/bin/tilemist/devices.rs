//! Opens the device that the command line asks for.

use crate::cli::DeviceArgs;
use anyhow::Result;
use std::ffi::CStr;
use std::sync::Arc;
use tilemist::host::{Adapter, Instance, Queue, Surface, Validation};

pub struct Devices {
    wanted: Option<String>,
    validation: Option<Validation>,
}

impl Devices {
    pub fn new(args: DeviceArgs) -> Self {
        Self { wanted: args.device, validation: args.validate.then(Validation::default) }
    }

    pub fn instance(&self, extensions: &[&CStr]) -> Result<Arc<Instance>> {
        Ok(Instance::new(extensions, self.validation.as_ref())?)
    }

    pub fn queue(&self, instance: &Arc<Instance>, surface: Option<&Surface>) -> Result<Queue> {
        let mut queue = Queue::open(instance, surface, self.wanted.as_deref(), crate::cache_folder().as_deref())?;
        // SAFETY: the program records nothing but the library's passes.
        unsafe { queue.collect_statistics() }?;
        Ok(queue)
    }

    pub fn headless(&self) -> Result<Queue> {
        self.queue(&self.instance(&[])?, None)
    }

    /// Prints every device, with a star by the one that would be used.
    pub fn list(&self) -> Result<()> {
        let adapters = Adapter::list(&*self.instance(&[])?, None)?;
        let chosen = Adapter::choose(&adapters, self.wanted.as_deref())?.index;
        adapters.iter().try_for_each(|adapter| {
            crate::print(format!("{} {adapter}", if adapter.index == chosen { '*' } else { ' ' }))
        })
    }

    /// Fails if the validation layer has said anything.
    pub fn verdict(&self) -> Result<()> {
        Ok(self.validation.iter().try_for_each(Validation::verdict)?)
    }
}
