//! Names for the objects that the ImGui renderer creates and never shows.
//!
//! It is given a device whose three creating functions pass through here.

use std::{cell::RefCell, ffi::c_void, sync::Arc};

use ash::vk;

use crate::device::Device;

thread_local! {
    static CREATOR: RefCell<Option<Arc<Device>>> = const { RefCell::new(None) };
}

/// The same device, for use inside [`naming`].
pub(super) fn intercepted(device: &Device) -> ash::Device {
    let function = |name: &std::ffi::CStr| match name.to_bytes() {
        b"vkCreateBuffer" => create_buffer as vk::PFN_vkCreateBuffer as *const c_void,
        b"vkCreateImage" => create_image as vk::PFN_vkCreateImage as *const c_void,
        b"vkCreateGraphicsPipelines" => {
            create_pipelines as vk::PFN_vkCreateGraphicsPipelines as *const c_void
        }
        // SAFETY: a look-up by C string on a live device.
        _ => unsafe { device.instance.raw.get_device_proc_addr(device.raw.handle(), name.as_ptr()) }
            .map_or(std::ptr::null(), |function| function as *const c_void),
    };
    // SAFETY: each function is the device's own, or has its signature.
    unsafe { ash::Device::load_with(function, device.raw.handle()) }
}

/// Runs a call into the renderer that may create objects.
pub(super) fn naming<R>(device: &Arc<Device>, call: impl FnOnce() -> R) -> R {
    CREATOR.set(Some(device.clone()));
    let result = call();
    CREATOR.set(None);
    result
}

/// # Safety
/// If `create` succeeds, it has written a handle to `created`.
unsafe fn create_named<H: vk::Handle + Copy>(
    name: &str,
    created: *mut H,
    create: impl FnOnce(&ash::DeviceFnV1_0) -> vk::Result,
) -> vk::Result {
    let Some(device) = CREATOR.with_borrow(Clone::clone) else { return vk::Result::ERROR_UNKNOWN };
    let result = create(device.raw.fp_v1_0());
    if result == vk::Result::SUCCESS {
        // SAFETY: the caller's promise.
        device.name(unsafe { *created }, name);
    }
    result
}

unsafe extern "system" fn create_buffer(
    device: vk::Device,
    info: *const vk::BufferCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    buffer: *mut vk::Buffer,
) -> vk::Result {
    // SAFETY: the arguments are passed on as they came.
    unsafe { create_named("UI data", buffer, |real| (real.create_buffer)(device, info, allocator, buffer)) }
}

unsafe extern "system" fn create_image(
    device: vk::Device,
    info: *const vk::ImageCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    image: *mut vk::Image,
) -> vk::Result {
    // SAFETY: the arguments are passed on as they came.
    unsafe { create_named("UI fonts", image, |real| (real.create_image)(device, info, allocator, image)) }
}

unsafe extern "system" fn create_pipelines(
    device: vk::Device,
    cache: vk::PipelineCache,
    count: u32,
    infos: *const vk::GraphicsPipelineCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    pipelines: *mut vk::Pipeline,
) -> vk::Result {
    // SAFETY: the arguments are passed on as they came, and the count is never zero.
    unsafe {
        create_named("UI", pipelines, |real| {
            (real.create_graphics_pipelines)(device, cache, count, infos, allocator, pipelines)
        })
    }
}
