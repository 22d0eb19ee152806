//! A pipeline cache that is kept on disk between runs.

use super::Adapter;
use crate::files;
use crate::gpu::{During, Result};
use ash::vk;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

/// A cache that has grown past this, through many edits of the shaders, is started afresh.
const LARGEST_FILE: u64 = 64 << 20;

/// Saves itself when it is dropped, which must be before its device is destroyed.
pub(super) struct PipelineCache {
    pub raw: vk::PipelineCache,
    device: ash::Device,
    file: Option<PathBuf>,
}

impl PipelineCache {
    /// With no folder, it starts empty and is never saved.
    pub fn open(device: &ash::Device, adapter: &Adapter, folder: Option<&Path>) -> Result<Self> {
        let name = format!("pipelines-{:016x}", checksum((&adapter.name, &adapter.driver)));
        let file = folder.map(|folder| folder.join(name));
        let saved = file.as_deref().and_then(read).unwrap_or_default();
        let info = vk::PipelineCacheCreateInfo::default().initial_data(&saved);
        // SAFETY: the data is empty, or passed its checksum and so is what this driver once gave us.
        let raw = unsafe { device.create_pipeline_cache(&info, None) }.during("create the pipeline cache")?;
        Ok(Self { raw, device: device.clone(), file })
    }

    fn save(&self) -> Option<()> {
        let path = self.file.as_ref()?;
        // SAFETY: the cache is this device's, and no pipeline is being made.
        let data = unsafe { self.device.get_pipeline_cache_data(self.raw) }.ok()?;
        let bytes = [&checksum(data.as_slice()).to_le_bytes(), data.as_slice()].concat();
        std::fs::create_dir_all(path.parent()?).ok()?;
        files::Destination::cached(path).write(&bytes).ok()
    }
}

impl Drop for PipelineCache {
    fn drop(&mut self) {
        // A cache that cannot be saved only makes the next start slower.
        self.save();
        // SAFETY: its owner destroys the device later. Pipelines do not need the cache that they were made with.
        unsafe { self.device.destroy_pipeline_cache(self.raw, None) };
    }
}

/// Drivers check a cache's header but may crash on a damaged body, so the file starts with a checksum.
fn read(path: &Path) -> Option<Vec<u8>> {
    let bytes = files::read_own_bytes(path, LARGEST_FILE).ok()?;
    let (sum, data) = bytes.split_first_chunk()?;
    (u64::from_le_bytes(*sum) == checksum(data)).then(|| data.to_vec())
}

fn checksum(data: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    data.hash(&mut hasher);
    hasher.finish()
}
