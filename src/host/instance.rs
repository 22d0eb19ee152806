//! The Vulkan instance, and the validation layer's messages.

use super::{Error, Result};
use crate::gpu::{During, Requirements};
use ash::{ext, khr, vk};
use std::ffi::{CStr, c_char, c_void};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// Counts the validation layer's messages. Keep a clone to hear about leaks, which are reported last of all.
#[derive(Clone, Default)]
pub struct Validation(Arc<AtomicUsize>);

impl Validation {
    /// Fails if there has been any message.
    pub fn verdict(&self) -> Result<()> {
        match self.0.load(Ordering::Relaxed) {
            0 => Ok(()),
            count => Err(Error::Validation(count)),
        }
    }
}

/// The loader and an instance.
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
        // SAFETY: loading the system's Vulkan loader runs only its own initialisers.
        let entry = unsafe { ash::Entry::load() }.map_err(|error| Error::NoDriver(error.to_string()))?;
        // SAFETY: these only read.
        let (offered, layers) = unsafe {
            (entry.enumerate_instance_extension_properties(None), entry.enumerate_instance_layer_properties())
        };
        let (offered, layers) = (offered.during("list extensions")?, layers.during("list layers")?);
        if validation.is_some() && !layers.iter().any(|layer| layer.layer_name_as_c_str() == Ok(VALIDATION_LAYER)) {
            return Err(Error::NoValidationLayer);
        }
        let offers = |name| offered.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name));
        if let Some(absent) = extensions.iter().find(|name| !offers(**name)) {
            return Err(Error::NoDriver(format!("none offers {}, which the window needs", absent.to_string_lossy())));
        }
        let (debug_utils, portability) = (offers(ext::debug_utils::NAME), offers(khr::portability_enumeration::NAME));
        let optional = [
            (ext::debug_utils::NAME, debug_utils),
            (khr::portability_enumeration::NAME, portability),
            (ext::validation_features::NAME, validation.is_some()),
        ];
        let enabled =
            extensions.iter().copied().chain(optional.into_iter().filter(|(_, on)| *on).map(|(name, _)| name));
        let enabled: Vec<*const c_char> = enabled.map(CStr::as_ptr).collect();

        let application =
            vk::ApplicationInfo::default().application_name(c"tilemist").api_version(Requirements::API_VERSION);
        let mut info =
            vk::InstanceCreateInfo::default().application_info(&application).enabled_extension_names(&enabled);
        if portability {
            info = info.flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
        }
        let layer_names = [VALIDATION_LAYER.as_ptr()];
        let mut checks = vk::ValidationFeaturesEXT::default()
            .enabled_validation_features(&[vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION]);
        // Chained here too, it hears about the making and the destruction of the instance itself.
        let mut early_messenger = validation.map(messenger_info);
        if let Some(messenger) = &mut early_messenger {
            info = info.enabled_layer_names(&layer_names).push_next(&mut checks).push_next(messenger);
        }
        // SAFETY: the create-info and all that it points to live until the call returns.
        let raw =
            unsafe { entry.create_instance(&info, None) }.map_err(|error| Error::NoDriver(format!("{error:?}")))?;

        let mut instance =
            Self { entry, raw, debug_utils, messenger: Default::default(), _validation: validation.cloned() };
        if let Some(validation) = validation {
            // SAFETY: the instance keeps the counter that the callback is given alive.
            instance.messenger =
                unsafe { instance.debug().create_debug_utils_messenger(&messenger_info(validation), None) }
                    .during("listen to validation")?;
        }
        Ok(Arc::new(instance))
    }

    /// The loader.
    pub fn entry(&self) -> &ash::Entry {
        &self.entry
    }

    /// The instance.
    pub fn raw(&self) -> &ash::Instance {
        &self.raw
    }

    fn debug(&self) -> ext::debug_utils::Instance {
        ext::debug_utils::Instance::new(&self.entry, &self.raw)
    }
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

fn messenger_info(validation: &Validation) -> vk::DebugUtilsMessengerCreateInfoEXT<'static> {
    vk::DebugUtilsMessengerCreateInfoEXT::default()
        .message_severity(vk::DebugUtilsMessageSeverityFlagsEXT::WARNING | vk::DebugUtilsMessageSeverityFlagsEXT::ERROR)
        // Not GENERAL: that is the loader, talking about other drivers on the machine.
        .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION | vk::DebugUtilsMessageTypeFlagsEXT::PERFORMANCE)
        .pfn_user_callback(Some(on_message))
        .user_data(Arc::as_ptr(&validation.0).cast_mut().cast())
}

unsafe extern "system" fn on_message(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT,
    counter: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data, and the counter is the one that `messenger_info` gave it.
    let (message, counter) =
        unsafe { ((*data).message_as_c_str().unwrap_or_default(), &*counter.cast::<AtomicUsize>()) };
    counter.fetch_add(1, Ordering::Relaxed);
    // Not through `log`: this must be seen even where no logger is installed, as in tests.
    eprintln!("validation: {}", message.to_string_lossy());
    vk::FALSE
}
