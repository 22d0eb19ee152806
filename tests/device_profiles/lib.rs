//! A Vulkan layer that makes any driver look like a real GPU at its most awkward. It goes beneath the validation layer,
//! which then holds the program to the limits that this one reports.
//!
//! `DEVICE_PROFILE` names one of [`profiles`]. Under each, new memory is full of NaN, and float division is a little low.

mod division;
mod profiles;

use ash::vk;
use profiles::Profile;
use std::collections::BTreeMap;
use std::ffi::{CStr, c_char, c_void};
use std::mem::{transmute, transmute_copy};
use std::sync::{LazyLock, Mutex};

type Function = unsafe extern "system" fn();

static PROFILE: LazyLock<Profile> = LazyLock::new(|| Profile::named(&std::env::var("DEVICE_PROFILE").unwrap()));
/// The functions of the layer or driver beneath. A test has one instance and one device.
static NEXT: Mutex<BTreeMap<&CStr, Function>> = Mutex::new(BTreeMap::new());
static MEMORY: Mutex<Option<vk::PhysicalDeviceMemoryProperties>> = Mutex::new(None);

/// # Safety
/// `F` must be the type of the function of this name.
unsafe fn next<F>(name: &CStr) -> F {
    // SAFETY: the caller vouches for the type.
    unsafe { transmute_copy(&NEXT.lock().unwrap()[name]) }
}

/// The loader's `VkLayerInstanceCreateInfo` and `VkLayerDeviceCreateInfo`, which begin alike.
#[repr(C)]
struct LayerCreateInfo {
    kind: vk::StructureType,
    next: *mut Self,
    /// 0 for the one that has the link.
    function: u32,
    link: *const Link,
}

#[repr(C)]
struct Link {
    next: *const Self,
    get_instance_proc_addr: vk::PFN_vkGetInstanceProcAddr,
    /// Only in a device's link.
    get_device_proc_addr: Option<vk::PFN_vkGetDeviceProcAddr>,
}

/// Takes this layer's link off the loader's list, so that the next layer finds its own.
unsafe fn take_link<'a>(chain: *const c_void, kind: vk::StructureType) -> &'a Link {
    let mut info = chain.cast_mut().cast::<LayerCreateInfo>();
    // SAFETY: the loader puts such a structure in the chain of every layer's create-info.
    unsafe {
        while (*info).kind != kind || (*info).function != 0 {
            info = (*info).next;
        }
        let link = &*(*info).link;
        (*info).link = link.next;
        link
    }
}

fn remember(names: &[&'static CStr], find: impl Fn(*const c_char) -> vk::PFN_vkVoidFunction) {
    let found = Vec::from_iter(names.iter().filter_map(|name| Some((*name, find(name.as_ptr())?))));
    NEXT.lock().unwrap().extend(found);
}

unsafe extern "system" fn create_instance(
    info: &vk::InstanceCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    made: &mut vk::Instance,
) -> vk::Result {
    // SAFETY: this follows the loader's interface for layers, and the arguments are the caller's.
    unsafe {
        let find = take_link(info.p_next, vk::StructureType::LOADER_INSTANCE_CREATE_INFO).get_instance_proc_addr;
        remember(&[c"vkCreateInstance"], |name| find(vk::Instance::null(), name));
        let result = next::<vk::PFN_vkCreateInstance>(c"vkCreateInstance")(info, allocator, made);
        if result == vk::Result::SUCCESS {
            let names = stand_ins().map(|(name, _)| name);
            remember(&names[OWN..OF_DEVICE], |name| find(*made, name));
            remember(&[c"vkGetPhysicalDeviceMemoryProperties"], |name| find(*made, name));
            NEXT.lock().unwrap().insert(names[0], transmute::<vk::PFN_vkGetInstanceProcAddr, Function>(find));
        }
        result
    }
}

unsafe extern "system" fn create_device(
    physical: vk::PhysicalDevice,
    info: &vk::DeviceCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    made: &mut vk::Device,
) -> vk::Result {
    // SAFETY: as in `create_instance`.
    unsafe {
        let find = take_link(info.p_next, vk::StructureType::LOADER_DEVICE_CREATE_INFO).get_device_proc_addr.unwrap();
        let result = next::<vk::PFN_vkCreateDevice>(c"vkCreateDevice")(physical, info, allocator, made);
        if result == vk::Result::SUCCESS {
            let names = stand_ins().map(|(name, _)| name);
            remember(&[&names[OF_DEVICE..], &[c"vkMapMemory", c"vkUnmapMemory"]].concat(), |name| find(*made, name));
            NEXT.lock().unwrap().insert(names[1], transmute::<vk::PFN_vkGetDeviceProcAddr, Function>(find));
            let ask: vk::PFN_vkGetPhysicalDeviceMemoryProperties = next(c"vkGetPhysicalDeviceMemoryProperties");
            ask(physical, MEMORY.lock().unwrap().insert(Default::default()));
        }
        result
    }
}

/// Defines a function that asks the driver about a physical device, and then changes the answer.
macro_rules! changed_answer {
    ($function:ident, $name:literal, $type:ty, $change:expr) => {
        unsafe extern "system" fn $function(physical: vk::PhysicalDevice, answer: &mut $type) {
            // SAFETY: that is its signature, and the arguments are the caller's.
            unsafe { next::<unsafe extern "system" fn(vk::PhysicalDevice, &mut $type)>($name)(physical, answer) };
            let change: fn(&mut $type) = $change;
            change(answer);
        }
    };
}

changed_answer!(properties, c"vkGetPhysicalDeviceProperties", vk::PhysicalDeviceProperties, |answer| {
    PROFILE.change_properties(answer)
});
changed_answer!(properties2, c"vkGetPhysicalDeviceProperties2", vk::PhysicalDeviceProperties2, |answer| {
    PROFILE.change_properties(&mut answer.properties)
});
changed_answer!(features, c"vkGetPhysicalDeviceFeatures", vk::PhysicalDeviceFeatures, |answer| {
    PROFILE.lower_features(answer)
});
changed_answer!(features2, c"vkGetPhysicalDeviceFeatures2", vk::PhysicalDeviceFeatures2, |answer| {
    PROFILE.lower_features(&mut answer.features)
});

/// Software drivers hand out zeros, which hide a read of what was never written.
unsafe extern "system" fn allocate_memory(
    device: vk::Device,
    info: &vk::MemoryAllocateInfo,
    allocator: *const vk::AllocationCallbacks,
    made: &mut vk::DeviceMemory,
) -> vk::Result {
    let flags = MEMORY.lock().unwrap().unwrap().memory_types[info.memory_type_index as usize].property_flags;
    // SAFETY: the memory is new, and is mapped only if it can be.
    unsafe {
        let result = next::<vk::PFN_vkAllocateMemory>(c"vkAllocateMemory")(device, info, allocator, made);
        if result == vk::Result::SUCCESS && flags.contains(vk::MemoryPropertyFlags::HOST_COHERENT) {
            let (map, mut bytes) = (next::<vk::PFN_vkMapMemory>(c"vkMapMemory"), std::ptr::null_mut());
            map(device, *made, 0, vk::WHOLE_SIZE, Default::default(), &mut bytes).result().unwrap();
            // All ones is NaN in floats of every width.
            bytes.cast::<u8>().write_bytes(0xff, info.allocation_size as usize);
            next::<vk::PFN_vkUnmapMemory>(c"vkUnmapMemory")(device, *made);
        }
        result
    }
}

unsafe extern "system" fn create_shader_module(
    device: vk::Device,
    info: &vk::ShaderModuleCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    made: &mut vk::ShaderModule,
) -> vk::Result {
    // SAFETY: the arguments are the caller's, and the new code lives until the call returns.
    unsafe {
        let code = division::made_low(std::slice::from_raw_parts(info.p_code, info.code_size / 4));
        next::<vk::PFN_vkCreateShaderModule>(c"vkCreateShaderModule")(device, &info.code(&code), allocator, made)
    }
}

/// In the list of stand-ins: how many are found without asking beneath, and where those of a device begin.
const OWN: usize = 3;
const OF_DEVICE: usize = 8;

fn stand_ins() -> [(&'static CStr, *const ()); 10] {
    [
        (c"vkGetInstanceProcAddr", profile_get_instance_proc_addr as _),
        (c"vkGetDeviceProcAddr", profile_get_device_proc_addr as _),
        (c"vkCreateInstance", create_instance as _),
        (c"vkCreateDevice", create_device as _),
        (c"vkGetPhysicalDeviceProperties", properties as _),
        (c"vkGetPhysicalDeviceProperties2", properties2 as _),
        (c"vkGetPhysicalDeviceFeatures", features as _),
        (c"vkGetPhysicalDeviceFeatures2", features2 as _),
        (c"vkAllocateMemory", allocate_memory as _),
        (c"vkCreateShaderModule", create_shader_module as _),
    ]
}

unsafe fn stand_in_for(name: *const c_char) -> vk::PFN_vkVoidFunction {
    // SAFETY: Vulkan's callers pass a terminated name, and cast the result back to the signature that goes with it.
    unsafe {
        let name = CStr::from_ptr(name);
        stand_ins().into_iter().find(|(known, _)| *known == name).map(|(_, own)| transmute::<*const (), Function>(own))
    }
}

/// # Safety
/// As for `vkGetInstanceProcAddr`.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn profile_get_instance_proc_addr(
    instance: vk::Instance,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    let beneath = NEXT.lock().unwrap().get(c"vkGetInstanceProcAddr").copied();
    // SAFETY: that is its signature, and the arguments are the caller's.
    unsafe {
        stand_in_for(name).or_else(|| transmute::<Function, vk::PFN_vkGetInstanceProcAddr>(beneath?)(instance, name))
    }
}

/// # Safety
/// As for `vkGetDeviceProcAddr`.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn profile_get_device_proc_addr(
    device: vk::Device,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    // SAFETY: that is its signature, and the arguments are the caller's.
    unsafe { stand_in_for(name).or_else(|| next::<vk::PFN_vkGetDeviceProcAddr>(c"vkGetDeviceProcAddr")(device, name)) }
}
