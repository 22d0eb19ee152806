//! The failing calls as a library that can take the Vulkan loader's place under an unchanged program.
//!
//! `REAL_LOADER` is the path of the real one. `FAULT` is a function, how many calls of it succeed, how many then
//! fail, and the number of the `VkResult` that they give.

mod calls;

use ash::vk;
use std::ffi::c_char;

/// # Safety
/// As the Vulkan specification has it.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn vkGetInstanceProcAddr(
    instance: vk::Instance,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    if calls::FAULT_OF_ALL.lock().ok()?.is_none() {
        let fault = std::env::var("FAULT").ok()?;
        let [function, after, count, result] = Vec::from_iter(fault.split(' ')).try_into().ok()?;
        *calls::FAULT_OF_ALL.lock().ok()? = Some(calls::Fault {
            function: Some(function.into()),
            after: after.parse().ok()?,
            count: count.parse().ok()?,
            result: vk::Result::from_raw(result.parse().ok()?),
        });
        // SAFETY: loading the system's Vulkan loader runs only its own initialisers.
        calls::stand_before(unsafe { ash::Entry::load_from(std::env::var_os("REAL_LOADER")?) }.ok()?);
    }
    // SAFETY: the arguments are the caller's.
    unsafe { calls::get_instance_proc_addr(instance, name) }
}
