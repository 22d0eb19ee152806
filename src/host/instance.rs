//! The Vulkan instance.

use super::{Error, Result, Validation};
use crate::gpu::{During, Requirements, has_extension};
use ash::{ext, khr, vk};
use std::ffi::CStr;
use std::sync::Arc;

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// On macOS the system's search leaves out the folders of the Vulkan SDK, Homebrew and MacPorts.
const FURTHER_LOADERS: &[&str] = if cfg!(target_os = "macos") {
    &["/usr/local/lib/libvulkan.1.dylib", "/opt/homebrew/lib/libvulkan.1.dylib", "/opt/local/lib/libvulkan.1.dylib"]
} else {
    &[]
};

/// The loader and an instance. Every device and surface made from it keeps it alive.
pub struct Instance {
    pub(super) entry: ash::Entry,
    pub(super) raw: ash::Instance,
    pub(super) debug_utils: bool,
    messenger: vk::DebugUtilsMessengerEXT,
    _validation: Option<Validation>,
}

impl Instance {
    /// `extensions` are those that a window needs, if there is to be one. With `validation`, the layer is on,
    /// and checks synchronization too.
    pub fn new(extensions: &[&CStr], validation: Option<&Validation>) -> Result<Arc<Self>> {
        Self::with_entry(load(FURTHER_LOADERS)?, extensions, validation)
    }

    /// As [`new`](Self::new), through a loader other than the system's, such as one that ships with your program.
    pub fn with_entry(entry: ash::Entry, extensions: &[&CStr], validation: Option<&Validation>) -> Result<Arc<Self>> {
        let enabled = choose_extensions(&entry, extensions, validation.is_some())?;
        let names: Vec<_> = enabled.iter().map(|name| name.as_ptr()).collect();
        let application =
            vk::ApplicationInfo::default().application_name(c"tilemist").api_version(Requirements::API_VERSION);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application).enabled_extension_names(&names);
        if enabled.contains(&khr::portability_enumeration::NAME) {
            info = info.flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
        }
        let layers = [VALIDATION_LAYER.as_ptr()];
        let mut checks = vk::ValidationFeaturesEXT::default()
            .enabled_validation_features(&[vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION]);
        // Chained here too, it hears about the making and the destruction of the instance itself.
        let mut early_messenger = validation.map(Validation::messenger_info);
        if let Some(messenger) = &mut early_messenger {
            info = info.enabled_layer_names(&layers).push_next(&mut checks).push_next(messenger);
        }
        // SAFETY: the create-info and all that it points to live until the call returns.
        let raw = match unsafe { entry.create_instance(&info, None) } {
            Err(error @ vk::Result::ERROR_INCOMPATIBLE_DRIVER) => return Err(Error::NoDriver(format!("{error:?}"))),
            created => created.during("create the instance")?,
        };

        let debug_utils = enabled.contains(&ext::debug_utils::NAME);
        let messenger = vk::DebugUtilsMessengerEXT::null();
        let mut instance = Self { entry, raw, debug_utils, messenger, _validation: validation.cloned() };
        if let Some(info) = validation.map(Validation::messenger_info) {
            // SAFETY: the instance keeps the counter that the callback is given alive.
            let messenger = unsafe { instance.debug().create_debug_utils_messenger(&info, None) };
            instance.messenger = messenger.during("listen to validation")?;
        }
        Ok(Arc::new(instance))
    }

    /// The loader, for making a surface.
    pub fn entry(&self) -> &ash::Entry {
        &self.entry
    }

    /// The instance. Whatever you make from it must be destroyed before `self` is dropped.
    pub fn raw(&self) -> &ash::Instance {
        &self.raw
    }

    fn debug(&self) -> ext::debug_utils::Instance {
        ext::debug_utils::Instance::new(&self.entry, &self.raw)
    }
}

/// The loader that the system finds, or else the first of `further` that is there.
fn load(further: &[&str]) -> Result<ash::Entry> {
    // SAFETY: loading a Vulkan loader runs only its own initialisers.
    let (usual, others) = unsafe { (ash::Entry::load(), further.iter().flat_map(|path| ash::Entry::load_from(path))) };
    usual.or_else(|error| others.into_iter().next().ok_or_else(|| Error::NoDriver(error.to_string())))
}

/// Returns the `needed` extensions, and the optional ones that the loader offers.
fn choose_extensions<'a>(entry: &ash::Entry, needed: &[&'a CStr], validates: bool) -> Result<Vec<&'a CStr>> {
    // SAFETY: this only reads.
    let offered = unsafe { entry.enumerate_instance_extension_properties(None) }.during("list extensions")?;
    if let Some(absent) = needed.iter().find(|name| !has_extension(&offered, name)) {
        return Err(Error::NoDriver(format!("none offers {}, which the window needs", absent.to_string_lossy())));
    }
    let mut chosen = needed.to_vec();
    let helpful = [ext::debug_utils::NAME, khr::portability_enumeration::NAME];
    chosen.extend(helpful.into_iter().filter(|name| has_extension(&offered, name)));
    if validates {
        // SAFETY: this only reads.
        let layers = unsafe { entry.enumerate_instance_layer_properties() }.during("list layers")?;
        if !layers.iter().any(|layer| layer.layer_name_as_c_str() == Ok(VALIDATION_LAYER)) {
            return Err(Error::NoValidationLayer);
        }
        // The layer itself provides this one.
        chosen.push(ext::validation_features::NAME);
    }
    Ok(chosen)
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: devices and surfaces hold an `Arc` of the instance, so they are gone.
        unsafe {
            if self.messenger != vk::DebugUtilsMessengerEXT::null() {
                self.debug().destroy_debug_utils_messenger(self.messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}
