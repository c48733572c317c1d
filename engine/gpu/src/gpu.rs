//! The entry point: one device, and what it can tell about itself.

use std::path::{Path, PathBuf};
use std::{rc::Rc, sync::Arc};

use ash::vk;
use parking_lot::Mutex;

use crate::device::{Device, Instance};
use crate::frame::Slots;
use crate::pipeline::Pipelines;
use crate::swapchain::Surface;
use crate::{
    AdapterInfo, Fault, Features, FrameTimings, Result, Statistics, SurfaceSource, Swapchain, Tier,
    Validation,
};

/// How to open the device.
#[derive(Debug, Clone, Default)]
pub struct GpuOptions {
    /// A device's index or part of its name. Without it: the best that has the features, discrete first.
    pub device: Option<String>,
    /// Without it: the one that suits the device.
    pub tier: Option<Tier>,
    /// Runs under the Khronos layer with synchronization checks, and collects its messages here.
    pub validation: Option<Validation>,
    /// Where compiled pipelines, and whatever else is prepared for the device, are kept between runs.
    pub cache_folder: Option<PathBuf>,
}

/// A Vulkan device. Clones share it.
#[derive(Clone)]
pub struct Gpu {
    pub(crate) device: Arc<Device>,
    pub(crate) slots: Arc<Mutex<Slots>>,
    pub(crate) pipelines: Arc<Pipelines>,
    tier: Tier,
}

impl Gpu {
    /// Opens a device without a window.
    pub fn new(options: &GpuOptions) -> Result<Self> {
        Self::open(Instance::new(options.validation.clone(), &[])?, options, None)
    }

    /// Opens a device that can present to `window`.
    pub fn with_window(options: &GpuOptions, window: Rc<dyn SurfaceSource>) -> Result<(Self, Swapchain)> {
        let instance = Instance::new(options.validation.clone(), &window.instance_extensions()?)?;
        let surface = Surface::new(&instance, window)?;
        let gpu = Self::open(instance, options, Some(&surface))?;
        let swapchain = Swapchain::new(&gpu, surface)?;
        Ok((gpu, swapchain))
    }

    /// Opens a device under validation, for a test, on the tier that `LONGSHOT_TEST_TIER` names, if any.
    ///
    /// # Panics
    /// If there is no driver or layer; and once the device and all its resources have dropped, if the layer
    /// reported anything.
    pub fn for_tests() -> Self {
        let tier = std::env::var("LONGSHOT_TEST_TIER").ok();
        let tier = tier.map(|name| name.parse().unwrap_or_else(|error| panic!("{name}: {error}")));
        let options = GpuOptions { tier, validation: Some(Validation::fatal()), ..GpuOptions::default() };
        Self::new(&options).unwrap_or_else(|error| panic!("{error}"))
    }

    fn open(instance: Arc<Instance>, options: &GpuOptions, surface: Option<&Surface>) -> Result<Self> {
        let _span = tracing::info_span!("Open device").entered();
        let device = Device::new(instance, options.device.as_deref(), surface)?;
        let tier = Tier::for_device(&device.adapter.info, options.tier)?;
        let slots = Arc::new(Mutex::new(Slots::new(&device)?));
        let pipelines = Arc::new(Pipelines::new(&device, options.cache_folder.as_deref())?);
        Ok(Self { device, slots, tier, pipelines })
    }

    /// The device's name, kind and driver.
    pub fn info(&self) -> &AdapterInfo {
        &self.device.adapter.info
    }

    /// The code paths to take.
    pub fn tier(&self) -> Tier {
        self.tier
    }

    /// The optional features that are switched on.
    pub fn features(&self) -> &Features {
        &self.device.adapter.features
    }

    /// As [`GpuOptions::cache_folder`] gave it.
    pub fn cache_folder(&self) -> Option<&Path> {
        self.pipelines.cache_folder.as_deref()
    }

    /// The device's limits.
    pub fn limits(&self) -> &vk::PhysicalDeviceLimits {
        &self.device.adapter.properties.limits
    }

    /// Whether optimally tiled images of `format` have all of `features`.
    pub fn supports(&self, format: vk::Format, features: vk::FormatFeatureFlags) -> bool {
        self.device.format_features(format).contains(features)
    }

    /// The largest sample count, at most `wanted`, that colour and depth targets both support.
    pub fn samples_up_to(&self, wanted: u32) -> u32 {
        let limits = self.limits();
        let supported = limits.framebuffer_color_sample_counts & limits.framebuffer_depth_sample_counts;
        [16, 8, 4, 2].into_iter().find(|&n| n <= wanted && supported.as_raw() & n != 0).unwrap_or(1)
    }

    /// Waits for every submitted frame, reads their timings and frees what they held.
    pub fn wait_idle(&self) -> Result<()> {
        self.device.wait_idle()?;
        self.slots.lock().settle();
        self.device.collect_garbage()
    }

    /// Live objects, memory by kind and bytes uploaded.
    pub fn statistics(&self) -> Statistics {
        self.device.counters.snapshot()
    }

    /// The passes of the latest frame known to have finished.
    pub fn timings(&self) -> FrameTimings {
        self.slots.lock().timings.clone()
    }

    /// Makes a later call fail as it would on a real driver, to test recovery.
    pub fn inject(&self, fault: Fault) {
        self.device.faults.arm(fault);
    }

    /// Whether a fault has been injected and has not happened yet.
    pub fn has_fault_waiting(&self) -> bool {
        self.device.faults.any()
    }
}
