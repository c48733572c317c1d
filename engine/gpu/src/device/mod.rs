//! The logical device, which every resource holds, and the one timeline on which its frames finish.

mod adapter;
mod garbage;
mod instance;
mod tier;

use std::collections::VecDeque;
use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use ash::{ext, khr, vk};
use gpu_allocator::AllocationSizes;
use gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};
use parking_lot::Mutex;

use adapter::Adapter;
pub use adapter::{AdapterInfo, Features, Survey, survey};
pub(crate) use garbage::{Garbage, Memory, Owned};
pub(crate) use instance::Instance;
pub use tier::Tier;

use crate::debug::{Counters, Faults, with_c_name};
use crate::resource::DescriptorPools;
use crate::swapchain::Surface;
use crate::{Error, Result};

pub(crate) struct Device {
    pub(crate) raw: ash::Device,
    pub(crate) adapter: Adapter,
    pub(crate) rendering: khr::dynamic_rendering::Device,
    pub(crate) synchronization: khr::synchronization2::Device,
    pub(crate) dynamic_state: ext::extended_dynamic_state::Device,
    pub(crate) debug: Option<ext::debug_utils::Device>,
    /// One queue does graphics, transfers and presentation, so nothing ever changes owner.
    pub(crate) queue: Mutex<vk::Queue>,
    /// Its value is the number of the last finished frame.
    pub(crate) timeline: vk::Semaphore,
    latest_frame: AtomicU64,
    lost: AtomicBool,
    allocator: ManuallyDrop<Mutex<Allocator>>,
    garbage: Mutex<VecDeque<(u64, Garbage)>>,
    pub(crate) lasting_sets: Mutex<DescriptorPools>,
    pub(crate) counters: Counters,
    pub(crate) faults: Faults,
    pub(crate) instance: Arc<Instance>,
}

impl Device {
    pub(crate) fn new(
        instance: Arc<Instance>,
        wanted: Option<&str>,
        surface: Option<&Surface>,
    ) -> Result<Arc<Self>> {
        let adapter = Adapter::choose(&instance, wanted, surface)?;
        tracing::debug!("Using {} ({})", adapter.info.name, adapter.info.driver);
        let raw = create(&instance, &adapter, surface.is_some())?;
        let allocator = allocator(&instance, &adapter, &raw, 64 << 20).inspect_err(|_| {
            // SAFETY: nothing has been created on it.
            unsafe { raw.destroy_device(None) };
        })?;
        let mut device = Self {
            rendering: khr::dynamic_rendering::Device::new(&instance.raw, &raw),
            synchronization: khr::synchronization2::Device::new(&instance.raw, &raw),
            dynamic_state: ext::extended_dynamic_state::Device::new(&instance.raw, &raw),
            debug: instance.debug.as_ref().map(|_| ext::debug_utils::Device::new(&instance.raw, &raw)),
            // SAFETY: the device was created with one queue of this family.
            queue: Mutex::new(unsafe { raw.get_device_queue(adapter.queue_family, 0) }),
            timeline: vk::Semaphore::null(),
            latest_frame: AtomicU64::new(0),
            lost: AtomicBool::new(false),
            allocator: ManuallyDrop::new(Mutex::new(allocator)),
            garbage: Mutex::default(),
            lasting_sets: Mutex::new(DescriptorPools::new(
                vk::DescriptorPoolCreateFlags::FREE_DESCRIPTOR_SET,
            )),
            counters: Counters::default(),
            faults: Faults::default(),
            raw,
            adapter,
            instance,
        };
        let mut kind = vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        let info = vk::SemaphoreCreateInfo::default().push_next(&mut kind);
        // SAFETY: timeline semaphores are enabled.
        device.timeline = unsafe { device.raw.create_semaphore(&info, None) }?;
        device.name(device.timeline, "Finished frames");
        device.name(*device.queue.lock(), "Queue");
        Ok(Arc::new(device))
    }

    /// An allocator of its own, for a library that allocates by itself.
    #[cfg(feature = "imgui")]
    pub(crate) fn small_allocator(&self) -> Result<Allocator> {
        allocator(&self.instance, &self.adapter, &self.raw, 4 << 20)
    }

    pub(crate) fn name(&self, object: impl vk::Handle, name: &str) {
        let Some(debug) = &self.debug else { return };
        with_c_name(name, |name| {
            let info = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(object).object_name(name);
            // SAFETY: callers name objects that they have just created. A nameless object still works.
            _ = unsafe { debug.set_debug_utils_object_name(&info) };
        });
    }

    pub(crate) fn format_features(&self, format: vk::Format) -> vk::FormatFeatureFlags {
        // SAFETY: a query on a live physical device.
        unsafe { self.instance.raw.get_physical_device_format_properties(self.adapter.raw, format) }
            .optimal_tiling_features
    }

    /// Marks the device as lost for good.
    pub(crate) fn lose(&self) -> Error {
        self.lost.store(true, Ordering::Relaxed);
        Error::DeviceLost
    }

    pub(crate) fn check_alive(&self) -> Result<()> {
        if self.lost.load(Ordering::Relaxed) { Err(Error::DeviceLost) } else { Ok(()) }
    }

    pub(crate) fn next_frame(&self) -> u64 {
        self.latest_frame.fetch_add(1, Ordering::SeqCst) + 1
    }

    /// The frame being recorded, or else the last one submitted.
    pub(crate) fn latest_frame(&self) -> u64 {
        self.latest_frame.load(Ordering::SeqCst)
    }

    pub(crate) fn finished_frame(&self) -> Result<u64> {
        // SAFETY: the semaphore is a timeline of this device.
        Ok(unsafe { self.raw.get_semaphore_counter_value(self.timeline) }?)
    }

    /// Waits for a frame that has been submitted.
    pub(crate) fn wait_for_frame(&self, frame: u64) -> Result<()> {
        self.check_alive()?;
        let (semaphores, values) = ([self.timeline], [frame]);
        let info = vk::SemaphoreWaitInfo::default().semaphores(&semaphores).values(&values);
        // SAFETY: the semaphore is a timeline of this device.
        Ok(unsafe { self.raw.wait_semaphores(&info, u64::MAX) }?)
    }

    pub(crate) fn wait_idle(&self) -> Result<()> {
        // SAFETY: the queue is locked.
        unsafe { self.raw.queue_wait_idle(*self.queue.lock()) }?;
        self.check_alive()
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: every resource holds the device, so all are in the garbage queue; once it is idle or lost,
        // none is in use. The allocator is not touched again.
        unsafe {
            _ = self.raw.device_wait_idle();
            self.destroy_garbage(u64::MAX);
            self.lasting_sets.get_mut().destroy(&self.raw);
            self.raw.destroy_semaphore(self.timeline, None);
            ManuallyDrop::drop(&mut self.allocator);
            self.raw.destroy_device(None);
        }
    }
}

fn create(instance: &Instance, adapter: &Adapter, presents: bool) -> Result<ash::Device> {
    let optional = adapter.features;
    let core = vk::PhysicalDeviceFeatures::default()
        .multi_draw_indirect(true)
        .draw_indirect_first_instance(true)
        .independent_blend(true)
        .shader_clip_distance(true)
        .full_draw_index_uint32(true)
        .sampler_anisotropy(optional.anisotropy)
        .texture_compression_bc(optional.bc_textures)
        .depth_clamp(optional.depth_clamp)
        .large_points(optional.large_points)
        .shader_sampled_image_array_dynamic_indexing(optional.indexed_textures > 0)
        .fill_mode_non_solid(optional.wireframe);
    let mut newer = vk::PhysicalDeviceVulkan12Features::default()
        .timeline_semaphore(true)
        .shader_sampled_image_array_non_uniform_indexing(optional.indexed_textures > 0)
        .draw_indirect_count(optional.counted_draws);
    let mut rendering = vk::PhysicalDeviceDynamicRenderingFeatures::default().dynamic_rendering(true);
    let mut synchronization = vk::PhysicalDeviceSynchronization2Features::default().synchronization2(true);
    let mut dynamic_state =
        vk::PhysicalDeviceExtendedDynamicStateFeaturesEXT::default().extended_dynamic_state(true);
    let extensions = adapter::REQUIRED_EXTENSIONS.into_iter().chain(presents.then_some(khr::swapchain::NAME));
    let extensions = extensions.chain(adapter.relaxed_interfaces.then_some(khr::maintenance4::NAME));
    let extensions: Vec<_> = extensions.map(std::ffi::CStr::as_ptr).collect();
    let queues = [vk::DeviceQueueCreateInfo::default()
        .queue_family_index(adapter.queue_family)
        .queue_priorities(&[1.0])];
    let mut maintenance = vk::PhysicalDeviceMaintenance4Features::default().maintenance4(true);
    let mut info = vk::DeviceCreateInfo::default()
        .queue_create_infos(&queues)
        .enabled_extension_names(&extensions)
        .enabled_features(&core)
        .push_next(&mut newer)
        .push_next(&mut rendering)
        .push_next(&mut synchronization)
        .push_next(&mut dynamic_state);
    if adapter.relaxed_interfaces {
        info = info.push_next(&mut maintenance);
    }
    // SAFETY: the adapter was chosen for having these extensions, and each implies its feature.
    Ok(unsafe { instance.raw.create_device(adapter.raw, &info, None) }?)
}

fn allocator(
    instance: &Instance,
    adapter: &Adapter,
    device: &ash::Device,
    block_size: u64,
) -> Result<Allocator> {
    Ok(Allocator::new(&AllocatorCreateDesc {
        instance: instance.raw.clone(),
        device: device.clone(),
        physical_device: adapter.raw,
        debug_settings: gpu_allocator::AllocatorDebugSettings::default(),
        buffer_device_address: false,
        allocation_sizes: AllocationSizes::new(block_size, block_size.min(32 << 20)),
    })?)
}
