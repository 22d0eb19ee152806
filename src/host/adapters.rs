//! The physical devices, and the choice among them.

use super::{Error, Instance, Result, Surface};
use crate::gpu::{During, Requirements, has_extension};
use ash::{khr, vk};

/// A physical device, and whether it will do.
#[derive(Clone, Debug)]
pub struct Adapter {
    /// Its place in the loader's list.
    pub index: usize,
    /// Its name.
    pub name: String,
    /// Its driver's name and version.
    pub driver: String,
    /// Discrete, integrated, CPU and so on.
    pub kind: vk::PhysicalDeviceType,
    /// The requirements that the device lacks; empty if it will do.
    pub missing: Vec<String>,
    pub(super) raw: vk::PhysicalDevice,
    pub(super) queue_family: u32,
    pub(super) timestamp_bits: u32,
    /// Whether it has `pipelineStatisticsQuery`.
    pub(super) has_statistics: bool,
    /// For a device such as MoltenVK's: whether it has `samplerMipLodBias`.
    pub(super) portable_lod_bias: Option<bool>,
}

impl Adapter {
    /// Every device of the instance. With a surface, each must also be able to present to it.
    pub fn list(instance: &Instance, surface: Option<&Surface>) -> Result<Vec<Self>> {
        if surface.is_some_and(|surface| !surface.is_of(instance)) {
            return Err(crate::gpu::Error::Misuse("the surface is of another instance".into()).into());
        }
        // SAFETY: this only reads.
        let devices = unsafe { instance.raw.enumerate_physical_devices() }
            .map_err(|error| Error::NoDriver(format!("{error:?}")))?;
        if devices.is_empty() {
            return Err(Error::NoDriver("the loader lists no device".into()));
        }
        devices.into_iter().enumerate().map(|(index, raw)| Self::describe(&instance.raw, surface, index, raw)).collect()
    }

    fn describe(
        instance: &ash::Instance,
        surface: Option<&Surface>,
        index: usize,
        raw: vk::PhysicalDevice,
    ) -> Result<Self> {
        // SAFETY: the device is the instance's own, and these only read.
        let (properties, features, families, extensions, mut missing) = unsafe {
            (
                instance.get_physical_device_properties(raw),
                instance.get_physical_device_features(raw),
                instance.get_physical_device_queue_family_properties(raw),
                instance.enumerate_device_extension_properties(raw).during("list extensions")?,
                Requirements::missing(instance, raw),
            )
        };
        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        if properties.api_version >= Requirements::API_VERSION {
            let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut driver);
            // SAFETY: every device of this version knows the structure.
            unsafe { instance.get_physical_device_properties2(raw, &mut chain) };
        }
        let offers = |name| has_extension(&extensions, name);
        let presents =
            |family| surface.is_none_or(|surface| offers(khr::swapchain::NAME) && surface.is_reached_by(raw, family));
        let family = families
            .iter()
            .zip(0..)
            .find(|(family, index)| family.queue_flags.contains(Requirements::QUEUE) && presents(*index));
        if family.is_none() {
            let further = if surface.is_some() { " that presents to this window" } else { "" };
            missing.push(format!("a graphics and compute queue{further}"));
        }
        // SAFETY: the device offers the extension.
        let portability = offers(khr::portability_subset::NAME).then(|| unsafe { portability_features(instance, raw) });
        if portability.is_some_and(|features| features.mutable_comparison_samplers == vk::FALSE) {
            missing.push("mutableComparisonSamplers".into());
        }
        let text =
            |name: std::result::Result<&std::ffi::CStr, _>| name.unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self {
            index,
            name: text(properties.device_name_as_c_str()),
            driver: format!("{} {}", text(driver.driver_name_as_c_str()), text(driver.driver_info_as_c_str())),
            kind: properties.device_type,
            missing,
            raw,
            queue_family: family.map_or(0, |(_, index)| index),
            timestamp_bits: family.map_or(0, |(family, _)| family.timestamp_valid_bits),
            has_statistics: features.pipeline_statistics_query == vk::TRUE,
            portable_lod_bias: portability.map(|features| features.sampler_mip_lod_bias == vk::TRUE),
        })
    }

    /// The best able device among those that `wanted`, an index or part of a name, matches.
    pub fn choose<'a>(adapters: &'a [Self], wanted: Option<&str>) -> Result<&'a Self> {
        let matches = |adapter: &&Self| {
            wanted.is_none_or(|wanted| match wanted.parse::<usize>() {
                // A large number is a model's, as in "4090".
                Ok(index) if index < adapters.len().max(10) => index == adapter.index,
                _ => adapter.name.to_lowercase().contains(&wanted.to_lowercase()),
            })
        };
        let best = adapters
            .iter()
            .filter(matches)
            .filter(|adapter| adapter.missing.is_empty())
            .min_by_key(|adapter| adapter.rank().0);
        best.ok_or_else(|| {
            let cause = match wanted {
                Some(wanted) if !adapters.iter().any(|adapter| matches(&adapter)) => {
                    format!("no device matches \"{wanted}\"")
                }
                _ => "the device lacks something that tilemist needs: update its driver, or choose another".into(),
            };
            let list: Vec<_> = adapters.iter().map(Self::to_string).collect();
            Error::NoDevice(format!("{cause}. The devices are:\n  {}", list.join("\n  ")))
        })
    }

    /// Whether the CPU does its work.
    pub fn is_software(&self) -> bool {
        self.kind == vk::PhysicalDeviceType::CPU
    }

    fn rank(&self) -> (u32, &'static str) {
        match self.kind {
            vk::PhysicalDeviceType::DISCRETE_GPU => (0, "discrete"),
            vk::PhysicalDeviceType::INTEGRATED_GPU => (1, "integrated"),
            vk::PhysicalDeviceType::CPU => (3, "software"),
            _ => (2, "virtual"),
        }
    }
}

/// # Safety
/// The device must offer `VK_KHR_portability_subset`.
unsafe fn portability_features(
    instance: &ash::Instance,
    device: vk::PhysicalDevice,
) -> vk::PhysicalDevicePortabilitySubsetFeaturesKHR<'static> {
    let mut features = vk::PhysicalDevicePortabilitySubsetFeaturesKHR::default();
    // SAFETY: the extension makes the structure known.
    unsafe {
        instance
            .get_physical_device_features2(device, &mut vk::PhysicalDeviceFeatures2::default().push_next(&mut features))
    };
    features
}

impl std::fmt::Display for Adapter {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}: {} ({}; {})", self.index, self.name, self.rank().1, self.driver)?;
        if self.missing.is_empty() { Ok(()) } else { write!(formatter, " lacks {}", self.missing.join(", ")) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use vk::PhysicalDeviceType as Kind;

    fn adapters() -> Vec<Adapter> {
        let list = [
            ("llvmpipe", Kind::CPU, None),
            ("Old 760", Kind::DISCRETE_GPU, Some("Vulkan 1.2")),
            ("Iris 650", Kind::INTEGRATED_GPU, None),
        ];
        let adapter = |(index, (name, kind, lack)): (usize, (&str, Kind, Option<&str>))| Adapter {
            index,
            name: name.into(),
            driver: String::new(),
            kind,
            missing: lack.into_iter().map(String::from).collect(),
            raw: vk::PhysicalDevice::null(),
            queue_family: 0,
            timestamp_bits: 0,
            has_statistics: false,
            portable_lod_bias: None,
        };
        list.into_iter().enumerate().map(adapter).collect()
    }

    #[test]
    fn the_best_able_device_wins_unless_one_is_named() {
        for (wanted, index) in [(None, 2), (Some("0"), 0), (Some("LLVM"), 0), (Some("650"), 2)] {
            assert_eq!(Adapter::choose(&adapters(), wanted).unwrap().index, index, "{wanted:?}");
        }
    }

    #[test]
    fn a_refusal_says_what_is_lacking() {
        let message = |wanted| Adapter::choose(&adapters(), Some(wanted)).unwrap_err().to_string();
        assert!(message("old").contains("update its driver") && message("old").contains("lacks Vulkan 1.2"));
        assert!(message("7").contains("no device matches \"7\""));
    }
}
