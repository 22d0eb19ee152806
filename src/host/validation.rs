//! Hears the validation layer's messages.

use super::{Error, Result};
use ash::vk;
use std::ffi::c_void;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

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

    /// The messenger points to the counter, so a clone of `self` must outlive it.
    pub(super) fn messenger_info(&self) -> vk::DebugUtilsMessengerCreateInfoEXT<'static> {
        vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(
                vk::DebugUtilsMessageSeverityFlagsEXT::WARNING | vk::DebugUtilsMessageSeverityFlagsEXT::ERROR,
            )
            // Not GENERAL: that is the loader, talking about other drivers on the machine.
            .message_type(
                vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION | vk::DebugUtilsMessageTypeFlagsEXT::PERFORMANCE,
            )
            .pfn_user_callback(Some(on_message))
            .user_data(Arc::as_ptr(&self.0).cast_mut().cast())
    }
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
