//! A window's Vulkan surface, and the choices that depend on it.

use std::{rc::Rc, sync::Arc};

use ash::{khr, vk};

use crate::device::Instance;
use crate::{Error, Result};

/// A window that Vulkan can present to.
///
/// # Safety
/// [`create_surface`](Self::create_surface) must return a new surface of the instance given, which the caller
/// owns, and whose window lives as long as `self`.
pub unsafe trait SurfaceSource {
    /// The instance extensions that its surface needs.
    fn instance_extensions(&self) -> Result<Vec<String>>;

    /// Creates a surface for the window.
    fn create_surface(&self, instance: vk::Instance) -> Result<vk::SurfaceKHR>;
}

pub(crate) struct Surface {
    pub(super) raw: vk::SurfaceKHR,
    api: khr::surface::Instance,
    instance: Arc<Instance>,
    window: Rc<dyn SurfaceSource>,
}

impl Surface {
    pub(crate) fn new(instance: &Arc<Instance>, window: Rc<dyn SurfaceSource>) -> Result<Self> {
        let raw = window.create_surface(instance.raw.handle())?;
        Ok(Self {
            raw,
            api: khr::surface::Instance::new(&instance.entry, &instance.raw),
            instance: instance.clone(),
            window,
        })
    }

    /// Replaces a lost surface. A window has one at a time, so the old one goes first.
    ///
    /// # Safety
    /// It has no swapchain.
    pub(super) unsafe fn renew(&mut self) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.api.destroy_surface(std::mem::take(&mut self.raw), None) };
        self.raw = self.window.create_surface(self.instance.raw.handle()).map_err(|_| Error::SurfaceLost)?;
        Ok(())
    }

    pub(crate) fn is_supported(&self, device: vk::PhysicalDevice, family: u32) -> bool {
        // SAFETY: a query about a family that the device listed.
        unsafe { self.api.get_physical_device_surface_support(device, family, self.raw) }.unwrap_or(false)
    }

    pub(super) fn capabilities(&self, device: vk::PhysicalDevice) -> Result<vk::SurfaceCapabilitiesKHR> {
        if self.raw == vk::SurfaceKHR::null() {
            return Err(Error::SurfaceLost);
        }
        // SAFETY: a query about a surface that the device supports.
        Ok(unsafe { self.api.get_physical_device_surface_capabilities(device, self.raw) }?)
    }

    pub(super) fn format(&self, device: vk::PhysicalDevice) -> Result<vk::Format> {
        // SAFETY: a query about a surface that the device supports.
        let offered = unsafe { self.api.get_physical_device_surface_formats(device, self.raw) }?;
        choose_format(&offered)
            .ok_or_else(|| Error::Unsupported("the display offers no 8- or 10-bit UNORM format".into()))
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: a swapchain destroys itself before its surface.
        unsafe { self.api.destroy_surface(self.raw, None) };
    }
}

/// What is drawn is already sRGB-encoded, so an sRGB format would wash it out.
fn choose_format(offered: &[vk::SurfaceFormatKHR]) -> Option<vk::Format> {
    use vk::Format as F;
    let color_space = vk::ColorSpaceKHR::SRGB_NONLINEAR;
    [F::B8G8R8A8_UNORM, F::R8G8B8A8_UNORM, F::A2B10G10R10_UNORM_PACK32, F::A2R10G10B10_UNORM_PACK32]
        .into_iter()
        .find(|&format| offered.contains(&vk::SurfaceFormatKHR { format, color_space }))
}

/// The size to give a swapchain, or `None` while the surface has no area.
pub(super) fn choose_size(limits: &vk::SurfaceCapabilitiesKHR, window: [u32; 2]) -> Option<[u32; 2]> {
    let (current, min, max) = (limits.current_extent, limits.min_image_extent, limits.max_image_extent);
    let size = match current.width {
        // On Wayland the swapchain decides.
        u32::MAX if window.contains(&0) => window,
        u32::MAX => [window[0].max(min.width).min(max.width), window[1].max(min.height).min(max.height)],
        _ => [current.width, current.height],
    };
    (!size.contains(&0)).then_some(size)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_size_is_the_surface_s_unless_it_leaves_the_choice() {
        let square = |side| vk::Extent2D { width: side, height: side };
        let limits = |current| vk::SurfaceCapabilitiesKHR {
            current_extent: square(current),
            min_image_extent: square(1),
            max_image_extent: square(4096),
            ..Default::default()
        };
        assert_eq!(choose_size(&limits(300), [640, 480]), Some([300, 300]));
        assert_eq!(choose_size(&limits(0), [640, 480]), None);
        assert_eq!(choose_size(&limits(u32::MAX), [9000, 480]), Some([4096, 480]));
        assert_eq!(choose_size(&limits(u32::MAX), [0, 0]), None);
    }

    #[test]
    fn an_srgb_format_is_passed_over() {
        let offer = |format| vk::SurfaceFormatKHR { format, color_space: vk::ColorSpaceKHR::SRGB_NONLINEAR };
        let offered = [vk::Format::B8G8R8A8_SRGB, vk::Format::R8G8B8A8_UNORM].map(offer);
        assert_eq!(choose_format(&offered), Some(vk::Format::R8G8B8A8_UNORM));
    }
}
