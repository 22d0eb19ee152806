//! The logical device.

use super::pipeline_cache::PipelineCache;
use super::{Adapter, Instance, Result};
use crate::gpu::{BorrowedDevice, During, Gpu, Requirements};
use ash::{khr, vk};
use std::path::Path;
use std::sync::Arc;

struct Device {
    raw: ash::Device,
    _instance: Arc<Instance>,
}

/// Makes a device with one queue. The pipeline cache is kept in `cache_folder`, if one is given.
pub(super) fn open(
    instance: &Arc<Instance>,
    adapter: &Adapter,
    presents: bool,
    cache_folder: Option<&Path>,
) -> Result<Arc<Gpu>> {
    let device = Device::new(instance, adapter, presents)?;
    let cache = PipelineCache::open(&device.raw, adapter, cache_folder)?;
    let borrowed = BorrowedDevice {
        instance: instance.raw.clone(),
        physical_device: adapter.raw,
        device: device.raw.clone(),
        debug_utils: instance.debug_utils,
        pipeline_cache: cache.raw,
        // Dropped in this order, once the `Gpu` and so everything made from it has gone.
        owner: Some(Arc::new((cache, device))),
    };
    // SAFETY: the owner keeps the device alive, and the queue waits for it before letting go of the `Gpu`.
    Ok(unsafe { Gpu::with_lod_bias(borrowed, adapter.portable_lod_bias != Some(false)) }?)
}

impl Device {
    fn new(instance: &Arc<Instance>, adapter: &Adapter, presents: bool) -> Result<Self> {
        let mut extensions = Vec::from(Requirements::EXTENSIONS.map(|name| name.as_ptr()));
        if presents {
            extensions.push(khr::swapchain::NAME.as_ptr());
        }
        let mut features = Requirements::features();
        features.core.pipeline_statistics_query = adapter.has_statistics.into();
        let mut required = features.chain();
        let mut timeline = vk::PhysicalDeviceTimelineSemaphoreFeatures::default().timeline_semaphore(true);
        let mut portability = vk::PhysicalDevicePortabilitySubsetFeaturesKHR::default()
            .mutable_comparison_samplers(true)
            .sampler_mip_lod_bias(adapter.portable_lod_bias == Some(true));
        let queues =
            [vk::DeviceQueueCreateInfo::default().queue_family_index(adapter.queue_family).queue_priorities(&[1.0])];
        let mut info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .push_next(&mut required)
            .push_next(&mut timeline);
        // A device that offers this, such as MoltenVK's, must have it enabled.
        if adapter.portable_lod_bias.is_some() {
            extensions.push(khr::portability_subset::NAME.as_ptr());
            info = info.push_next(&mut portability);
        }
        let info = info.enabled_extension_names(&extensions);
        // SAFETY: the adapter was checked for all of this.
        let raw = unsafe { instance.raw.create_device(adapter.raw, &info, None) }.during("create the device")?;
        Ok(Self { raw, _instance: instance.clone() })
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: the `Gpu` destroyed all of the device's children before dropping its owner.
        unsafe { self.raw.destroy_device(None) };
    }
}
