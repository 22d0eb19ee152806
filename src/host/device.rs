//! The logical device, and the pipeline cache that it keeps on disk.

use super::{Adapter, Instance, Result};
use crate::gpu::{BorrowedDevice, During, Gpu, Requirements};
use ash::{khr, vk};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A cache that has grown past this, through many edits of the shaders, is started afresh.
const LARGEST_CACHE: u64 = 64 << 20;

/// Destroys the device once the `Gpu`, and so everything made from it, has gone.
struct Owner {
    device: ash::Device,
    cache: vk::PipelineCache,
    cache_file: Option<PathBuf>,
    _instance: Arc<Instance>,
}

/// Makes a device with one queue. The pipeline cache is kept in `cache_folder`, if one is given.
pub(super) fn open(
    instance: &Arc<Instance>,
    adapter: &Adapter,
    presents: bool,
    cache_folder: Option<&Path>,
) -> Result<Arc<Gpu>> {
    let optional = [(khr::swapchain::NAME, presents), (khr::portability_subset::NAME, adapter.is_portability_subset)];
    let extensions =
        Requirements::EXTENSIONS.into_iter().chain(optional.into_iter().filter(|(_, on)| *on).map(|(name, _)| name));
    let extensions: Vec<_> = extensions.map(|name| name.as_ptr()).collect();
    let queues =
        [vk::DeviceQueueCreateInfo::default().queue_family_index(adapter.queue_family).queue_priorities(&[1.0])];
    let mut features = Requirements::features();
    let mut timeline = vk::PhysicalDeviceTimelineSemaphoreFeatures::default().timeline_semaphore(true);
    let mut portability = vk::PhysicalDevicePortabilitySubsetFeaturesKHR::default().mutable_comparison_samplers(true);
    let mut info = vk::DeviceCreateInfo::default()
        .queue_create_infos(&queues)
        .enabled_extension_names(&extensions)
        .enabled_features(&features.core)
        .push_next(&mut features.dynamic_rendering)
        .push_next(&mut features.synchronization2)
        .push_next(&mut timeline);
    if adapter.is_portability_subset {
        info = info.push_next(&mut portability);
    }
    // SAFETY: the adapter was checked for all of this.
    let device = unsafe { instance.raw.create_device(adapter.raw, &info, None) }.during("create the device")?;

    let cache_file = cache_folder
        .map(|folder| folder.join(format!("pipelines-{:016x}", checksum((&adapter.name, &adapter.driver)))));
    let mut owner =
        Owner { device: device.clone(), cache: vk::PipelineCache::null(), cache_file, _instance: instance.clone() };
    let saved = owner.cache_file.as_deref().and_then(read_cache).unwrap_or_default();
    // SAFETY: the data is empty, or passed its checksum and so is what this driver once gave us.
    let cache =
        unsafe { device.create_pipeline_cache(&vk::PipelineCacheCreateInfo::default().initial_data(&saved), None) };
    owner.cache = cache.during("create the pipeline cache")?;
    let borrowed = BorrowedDevice {
        instance: instance.raw.clone(),
        physical_device: adapter.raw,
        device,
        debug_utils: instance.debug_utils,
        pipeline_cache: owner.cache,
        owner: Some(Arc::new(owner)),
    };
    // SAFETY: the owner keeps the device alive, and the queue waits for it before letting go of the `Gpu`.
    Ok(unsafe { Gpu::new(borrowed) }?)
}

fn checksum(data: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    data.hash(&mut hasher);
    hasher.finish()
}

/// Drivers check a cache's header but may crash on a damaged body, so the file starts with a checksum.
fn read_cache(path: &Path) -> Option<Vec<u8>> {
    let bytes = crate::files::read_bytes(path, LARGEST_CACHE).ok()?;
    let (sum, data) = bytes.split_first_chunk()?;
    (u64::from_le_bytes(*sum) == checksum(data)).then(|| data.to_vec())
}

impl Owner {
    fn save_cache(&self) -> Option<()> {
        let path = self.cache_file.as_ref().filter(|_| self.cache != vk::PipelineCache::null())?;
        // SAFETY: the cache is this device's, and no pipeline is being made.
        let data = unsafe { self.device.get_pipeline_cache_data(self.cache) }.ok()?;
        std::fs::create_dir_all(path.parent()?).ok()?;
        crate::files::write_whole(path, |file| {
            file.write_all(&[&checksum(data.as_slice()).to_le_bytes(), data.as_slice()].concat())
        })
        .ok()
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        // A cache that cannot be saved only makes the next start slower.
        self.save_cache();
        // SAFETY: the `Gpu` destroyed all of the device's children before dropping its owner.
        unsafe {
            self.device.destroy_pipeline_cache(self.cache, None);
            self.device.destroy_device(None);
        }
    }
}
