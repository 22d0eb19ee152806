//! Stands between a program and the real Vulkan loader, and makes chosen calls fail. It is above the validation
//! layer, which so never hears of a call that failed before it began, and still reports anything left undestroyed.

use ash::vk;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ffi::{CStr, c_char, c_void};
use std::mem::transmute;
use std::sync::Mutex;

/// Which calls fail.
#[derive(Clone, Debug)]
pub struct Fault {
    /// The only function whose calls count, if not all do.
    pub function: Option<String>,
    /// How many succeed first.
    pub after: u64,
    /// How many then fail.
    pub count: u64,
    pub result: vk::Result,
}

type Function = unsafe extern "system" fn();

thread_local! {
    pub static FAULT: RefCell<Option<Fault>> = const { RefCell::new(None) };
    pub static LAST_FAILED: Cell<Option<&'static str>> = const { Cell::new(None) };
    static LOADER: RefCell<Option<ash::Entry>> = const { RefCell::new(None) };
}
/// For threads that have no `FAULT` of their own.
pub static FAULT_OF_ALL: Mutex<Option<Fault>> = Mutex::new(None);
static REAL: Mutex<BTreeMap<&'static str, Function>> = Mutex::new(BTreeMap::new());

/// Puts `real` behind [`get_instance_proc_addr`], for this thread.
pub fn stand_before(real: ash::Entry) {
    LOADER.set(Some(real));
}

fn failure_of(function: &'static str) -> Option<vk::Result> {
    FAULT.with_borrow_mut(|fault| {
        let mut of_all = FAULT_OF_ALL.lock().unwrap();
        let fault = fault
            .as_mut()
            .or(of_all.as_mut())
            .filter(|fault| fault.function.as_deref().is_none_or(|only| only == function))?;
        if fault.after > 0 {
            fault.after -= 1;
            return None;
        }
        fault.count = fault.count.checked_sub(1)?;
        LAST_FAILED.set(Some(function));
        Some(fault.result)
    })
}

/// These take effect even when they fail: a lost device has finished its work, and a failed present has still waited.
const ALWAYS_MADE: [&str; 3] = ["vkWaitSemaphores", "vkDeviceWaitIdle", "vkQueuePresentKHR"];

/// A dispatchable handle, or any pointer.
type Pointer = *mut c_void;
/// Any other handle.
type Handle = u64;

macro_rules! failing {
    ($($($name:ident)|+: $signature:tt;)*) => {
        $($(failing!(@define $name $signature);)+)*

        fn stand_in_for(name: &str) -> Option<(&'static str, *const ())> {
            [$($((stringify!($name), $name as *const ()),)+)*].into_iter().find(|(known, _)| *known == name)
        }
    };
    (@define $name:ident ($($argument:ident: $type:ty),*)) => {
        #[expect(non_snake_case)]
        unsafe extern "system" fn $name($($argument: $type),*) -> vk::Result {
            let failure = failure_of(stringify!($name));
            if let Some(failure) = failure.filter(|_| !ALWAYS_MADE.contains(&stringify!($name))) {
                return failure;
            }
            let real = REAL.lock().unwrap()[stringify!($name)];
            type Signature = unsafe extern "system" fn($($type),*) -> vk::Result;
            // SAFETY: the signature is the function's own, and the arguments are the caller's.
            let result = unsafe { transmute::<Function, Signature>(real)($($argument),*) };
            failure.unwrap_or(result)
        }
    };
}

failing! {
    vkCreateInstance: (info: Pointer, allocator: Pointer, made: Pointer);
    vkCreateDebugUtilsMessengerEXT | vkCreateDevice | vkAllocateMemory | vkCreateBuffer | vkCreateImage
        | vkCreateImageView | vkCreateSampler | vkCreateSemaphore | vkCreateCommandPool | vkCreateQueryPool
        | vkCreateShaderModule | vkCreatePipelineCache | vkCreatePipelineLayout | vkCreateDescriptorSetLayout
        | vkCreateDescriptorPool | vkCreateSwapchainKHR:
        (parent: Pointer, info: Pointer, allocator: Pointer, made: Pointer);
    vkCreateComputePipelines | vkCreateGraphicsPipelines:
        (device: Pointer, cache: Handle, count: u32, infos: Pointer, allocator: Pointer, made: Pointer);
    vkAllocateCommandBuffers | vkAllocateDescriptorSets: (device: Pointer, info: Pointer, made: Pointer);
    vkBindBufferMemory | vkBindImageMemory: (device: Pointer, object: Handle, memory: Handle, offset: u64);
    vkMapMemory: (device: Pointer, memory: Handle, offset: u64, size: u64, flags: u32, mapped: Pointer);
    vkResetCommandPool: (device: Pointer, pool: Handle, flags: u32);
    vkBeginCommandBuffer | vkQueuePresentKHR: (object: Pointer, info: Pointer);
    vkEndCommandBuffer | vkDeviceWaitIdle: (object: Pointer);
    vkQueueSubmit2KHR: (queue: Pointer, count: u32, submits: Pointer, fence: Handle);
    vkWaitSemaphores: (device: Pointer, info: Pointer, timeout: u64);
    vkAcquireNextImageKHR:
        (device: Pointer, swapchain: Handle, timeout: u64, semaphore: Handle, fence: Handle, index: Pointer);
}

/// `real`, or the function that stands in for it.
unsafe fn wrapped(name: *const c_char, real: vk::PFN_vkVoidFunction) -> vk::PFN_vkVoidFunction {
    // SAFETY: Vulkan's callers pass a terminated name.
    let name = unsafe { CStr::from_ptr(name) }.to_str().ok()?;
    let looks_up = ("vkGetDeviceProcAddr", get_device_proc_addr as *const ());
    let Some((name, stand_in)) = stand_in_for(name).or((name == looks_up.0).then_some(looks_up)) else { return real };
    let real = real?;
    REAL.lock().unwrap().insert(name, real);
    // SAFETY: the caller casts it back to the signature that goes with the name.
    Some(unsafe { transmute::<*const (), Function>(stand_in) })
}

/// # Safety
/// As for `vkGetInstanceProcAddr`.
pub unsafe extern "system" fn get_instance_proc_addr(
    instance: vk::Instance,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    let real = LOADER.with_borrow(|loader| Some(loader.as_ref()?.static_fn().get_instance_proc_addr))?;
    // SAFETY: the arguments are the caller's.
    unsafe { wrapped(name, real(instance, name)) }
}

unsafe extern "system" fn get_device_proc_addr(device: vk::Device, name: *const c_char) -> vk::PFN_vkVoidFunction {
    let real = REAL.lock().unwrap()["vkGetDeviceProcAddr"];
    // SAFETY: that is its signature, and the arguments are the caller's.
    unsafe { wrapped(name, transmute::<Function, vk::PFN_vkGetDeviceProcAddr>(real)(device, name)) }
}
