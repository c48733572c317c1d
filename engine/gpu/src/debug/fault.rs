//! Failures on request, so that recovery from them can be tested on a driver that never has them.

use std::sync::atomic::{AtomicU32, Ordering};

/// A failure for [`Gpu::inject`](crate::Gpu::inject). Each happens once.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
    /// The next submission loses the device.
    DeviceLost,
    /// The next submission is accepted and never finishes, so the loss shows only when it is waited for.
    DeviceHung,
    /// The next allocation fails.
    OutOfMemory,
    /// The next acquire finds the surface lost.
    SurfaceLost,
    /// The next acquire finds the swapchain out of date.
    OutOfDateAtAcquire,
    /// The next present does.
    OutOfDateAtPresent,
    /// The next acquire finds the swapchain suboptimal.
    Suboptimal,
    /// The next look at the surface finds it 0×0, as a minimised window's is on Windows.
    EmptySurface,
}

#[derive(Default)]
pub(crate) struct Faults(AtomicU32);

impl Faults {
    pub(crate) fn arm(&self, fault: Fault) {
        self.0.fetch_or(1 << fault as u32, Ordering::Relaxed);
    }

    pub(crate) fn any(&self) -> bool {
        self.0.load(Ordering::Relaxed) != 0
    }

    /// Whether `fault` should happen now.
    pub(crate) fn take(&self, fault: Fault) -> bool {
        let bit = 1 << fault as u32;
        let armed = self.0.fetch_and(!bit, Ordering::Relaxed) & bit != 0;
        if armed {
            tracing::debug!("Injected fault: {fault:?}");
        }
        armed
    }
}
