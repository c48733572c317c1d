//! Presenting to a window. The swapchain rebuilds itself after a resize, an out-of-date or suboptimal result,
//! or the loss of its surface, so a caller only ever sees "no image this frame".

mod surface;

use std::sync::Arc;

use ash::{khr, vk};

pub(crate) use surface::Surface;
pub use surface::SurfaceSource;

use crate::device::{Device, Owned};
use crate::frame::ImageState;
use crate::{Error, FRAMES_IN_FLIGHT, Fault, Frame, Gpu, Image, ImageDesc, Result};

/// A hidden window may never be given an image; the program must go on regardless.
const ACQUIRE_TIMEOUT_NANOSECONDS: u64 = 1_000_000_000;

/// The images that a window shows. They are UNORM, and hold sRGB-encoded colour.
pub struct Swapchain {
    device: Arc<Device>,
    api: khr::swapchain::Device,
    raw: vk::SwapchainKHR,
    format: vk::Format,
    /// Each image has its own semaphore for presenting: nothing else says when one is free again.
    images: Vec<(Image, Owned<vk::Semaphore>)>,
    /// One for each frame in flight.
    acquired: Vec<Owned<vk::Semaphore>>,
    /// The image that has been acquired and not yet presented.
    current: Option<u32>,
    window_size: [u32; 2],
    stale: bool,
    surface: Surface,
}

fn semaphore(device: &Arc<Device>, name: &str) -> Result<Owned<vk::Semaphore>> {
    // SAFETY: the default description is complete.
    Ok(device.own(name, unsafe { device.raw.create_semaphore(&vk::SemaphoreCreateInfo::default(), None) }?))
}

impl Swapchain {
    pub(crate) fn new(gpu: &Gpu, surface: Surface) -> Result<Self> {
        let device = gpu.device.clone();
        Ok(Self {
            api: khr::swapchain::Device::new(&device.instance.raw, &device.raw),
            raw: vk::SwapchainKHR::null(),
            format: surface.format(device.adapter.raw)?,
            images: Vec::new(),
            acquired: (0..FRAMES_IN_FLIGHT)
                .map(|_| semaphore(&device, "Window image acquired"))
                .collect::<Result<_>>()?,
            current: None,
            window_size: [0, 0],
            stale: true,
            device,
            surface,
        })
    }

    /// The images' format, which never changes.
    pub fn format(&self) -> vk::Format {
        self.format
    }

    /// Whether what was last presented may not have reached the window, so that another frame is due.
    pub fn is_stale(&self) -> bool {
        self.stale
    }

    /// The colour attachment to draw this frame to, for a window of `window_size` pixels; `None` while there is
    /// nothing to draw to. It must not be kept beyond [`present`](Self::present).
    pub fn acquire(&mut self, frame: &mut Frame, window_size: [u32; 2]) -> Result<Option<Image>> {
        let _span = tracing::info_span!("Acquire").entered();
        // A frame that was given up still holds its image, which only a new swapchain frees.
        self.stale |= self.current.take().is_some() || self.window_size != window_size;
        self.window_size = window_size;
        // Once for a lost surface, once for a window that changed meanwhile, once to succeed.
        for attempt in 0..3 {
            match self.try_acquire(frame) {
                Err(Error::Vulkan(vk::Result::ERROR_OUT_OF_DATE_KHR)) => self.stale = true,
                Err(Error::SurfaceLost) if attempt < 2 => self.renew_surface()?,
                Err(Error::Vulkan(vk::Result::TIMEOUT | vk::Result::NOT_READY)) => break,
                result => return result,
            }
        }
        Ok(None)
    }

    fn try_acquire(&mut self, frame: &mut Frame) -> Result<Option<Image>> {
        let device = self.device.clone();
        if device.faults.take(Fault::SurfaceLost) {
            return Err(Error::SurfaceLost);
        }
        if device.faults.take(Fault::OutOfDateAtAcquire) {
            return Err(vk::Result::ERROR_OUT_OF_DATE_KHR.into());
        }
        let is_empty = device.faults.take(Fault::EmptySurface);
        self.stale |= is_empty;
        if self.stale && (is_empty || !self.rebuild()?) {
            return Ok(None);
        }
        let acquired = *self.acquired[frame.number() as usize % FRAMES_IN_FLIGHT];
        // SAFETY: the frame that last waited on this semaphore has finished.
        let (index, suboptimal) = unsafe {
            self.api.acquire_next_image(self.raw, ACQUIRE_TIMEOUT_NANOSECONDS, acquired, vk::Fence::null())
        }?;
        frame.wait_on(acquired);
        self.stale = suboptimal || device.faults.take(Fault::Suboptimal);
        self.current = Some(index);
        let image = self.images[index as usize].0.clone();
        image.storage().states.lock().fill(ImageState::acquired());
        Ok(Some(image))
    }

    /// Submits `frame`, and shows the image that it acquired, if it did.
    pub fn present(&mut self, frame: Frame) -> Result<()> {
        let Some(index) = self.current.take() else { return frame.submit() };
        let (image, drawn) = &self.images[index as usize];
        frame.submit_for_present(image, **drawn)?;
        let _span = tracing::info_span!("Present").entered();
        let (waits, swapchains, indices) = ([**drawn], [self.raw], [index]);
        let info = vk::PresentInfoKHR::default()
            .wait_semaphores(&waits)
            .swapchains(&swapchains)
            .image_indices(&indices);
        // SAFETY: the image was acquired, the frame leaves it in the layout for presenting, and the queue is locked.
        let mut result = unsafe { self.api.queue_present(*self.device.queue.lock(), &info) };
        if self.device.faults.take(Fault::OutOfDateAtPresent) {
            result = Err(vk::Result::ERROR_OUT_OF_DATE_KHR);
        }
        match result {
            Ok(suboptimal) => self.stale |= suboptimal,
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => self.stale = true,
            Err(vk::Result::ERROR_SURFACE_LOST_KHR) => self.renew_surface()?,
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }

    fn renew_surface(&mut self) -> Result<()> {
        tracing::warn!("The window's surface was lost; making a new one");
        self.retire(vk::SwapchainKHR::null());
        // SAFETY: the swapchain has just been destroyed.
        unsafe { self.surface.renew() }?;
        let adapter = &self.device.adapter;
        if self.surface.is_supported(adapter.raw, adapter.queue_family) {
            Ok(())
        } else {
            Err(Error::SurfaceLost)
        }
    }

    /// Destroys the swapchain once nothing uses it, and keeps `successor` in its place.
    fn retire(&mut self, successor: vk::SwapchainKHR) {
        // A lost device is as idle as it will get.
        _ = self.device.wait_idle();
        self.images.clear();
        self.stale = true;
        // SAFETY: the queue has finished with its images.
        unsafe { self.api.destroy_swapchain(std::mem::replace(&mut self.raw, successor), None) };
    }

    /// Returns whether the surface has an area to build for.
    fn rebuild(&mut self) -> Result<bool> {
        use vk::CompositeAlphaFlagsKHR as Alpha;
        let device = self.device.clone();
        device.wait_idle()?;
        let limits = self.surface.capabilities(device.adapter.raw)?;
        let Some(size) = surface::choose_size(&limits, self.window_size) else { return Ok(false) };
        let most_images = if limits.max_image_count == 0 { u32::MAX } else { limits.max_image_count };
        let alpha = [Alpha::OPAQUE, Alpha::INHERIT, Alpha::PRE_MULTIPLIED, Alpha::POST_MULTIPLIED];
        let alpha = alpha.into_iter().find(|&alpha| limits.supported_composite_alpha.contains(alpha));
        let usage = vk::ImageUsageFlags::COLOR_ATTACHMENT
            | (limits.supported_usage_flags & vk::ImageUsageFlags::TRANSFER_DST);
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(self.surface.raw)
            .min_image_count((limits.min_image_count + 1).min(most_images))
            .image_format(self.format)
            .image_color_space(vk::ColorSpaceKHR::SRGB_NONLINEAR)
            .image_extent(vk::Extent2D { width: size[0], height: size[1] })
            .image_array_layers(1)
            .image_usage(usage)
            .pre_transform(limits.current_transform)
            .composite_alpha(alpha.unwrap_or(Alpha::OPAQUE))
            // Every driver has it, and it waits for the display.
            .present_mode(vk::PresentModeKHR::FIFO)
            .clipped(true)
            .old_swapchain(self.raw);
        // SAFETY: every value is within what the surface has just reported.
        let created = unsafe { self.api.create_swapchain(&info, None) };
        // The old one is retired even where the new one failed.
        self.retire(created.unwrap_or_default());
        device.name(created?, "Window");
        // SAFETY: the swapchain was just created.
        for raw in unsafe { self.api.get_swapchain_images(self.raw) }? {
            device.name(raw, "Window");
            let desc = ImageDesc { usage, ..ImageDesc::target(self.format, size) };
            self.images.push((
                Image::wrap(&device, "Window", raw, None, &desc)?,
                semaphore(&device, "Window image drawn")?,
            ));
        }
        self.stale = false;
        Ok(true)
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        self.retire(vk::SwapchainKHR::null());
    }
}
