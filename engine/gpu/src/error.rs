//! What can go wrong, sorted by what the caller can do about it.

use ash::vk;
use gpu_allocator::AllocationError;

/// The result of a GPU call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure of the Vulkan backend.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is no Vulkan loader, or it found no driver.
    #[error(
        "no Vulkan driver was found ({0}); install your graphics card's driver, or on Debian and Ubuntu the \
         package mesa-vulkan-drivers, then run `longshot doctor`"
    )]
    NoDriver(String),
    /// Validation was asked for, and the layer is not installed.
    #[error(
        "the Khronos validation layer is not installed; install the Vulkan SDK, or on Debian and Ubuntu the \
         package vulkan-validationlayers"
    )]
    NoValidationLayer,
    /// No device matches the request or has the features needed.
    #[error("{0}")]
    NoDevice(String),
    /// The device is gone, with everything created on it. Create a new [`Gpu`](crate::Gpu).
    #[error("the graphics device was lost")]
    DeviceLost,
    /// An allocation failed. The device remains usable.
    #[error("out of GPU memory")]
    OutOfMemory,
    /// The window's surface is gone, and could not be made again.
    #[error("the window's surface was lost")]
    SurfaceLost,
    /// The request exceeds a limit or a format's abilities on this device.
    #[error("{0}")]
    Unsupported(String),
    /// The arguments contradict each other, such as data that does not fit its buffer.
    #[error("{0}")]
    Invalid(String),
    /// The caller broke off the work.
    #[error("cancelled")]
    Cancelled,
    /// A shader did not compile; the text gives file and line.
    #[error("{0}")]
    Shader(String),
    /// A RenderDoc capture could not be taken.
    #[error("{0}")]
    Capture(String),
    /// Any other Vulkan error.
    #[error("Vulkan failed with {0:?}")]
    Vulkan(vk::Result),
}

impl From<vk::Result> for Error {
    fn from(result: vk::Result) -> Self {
        match result {
            vk::Result::ERROR_DEVICE_LOST => Self::DeviceLost,
            vk::Result::ERROR_OUT_OF_DEVICE_MEMORY | vk::Result::ERROR_OUT_OF_HOST_MEMORY => {
                Self::OutOfMemory
            }
            vk::Result::ERROR_SURFACE_LOST_KHR => Self::SurfaceLost,
            other => Self::Vulkan(other),
        }
    }
}

impl From<AllocationError> for Error {
    fn from(error: AllocationError) -> Self {
        match error {
            AllocationError::OutOfMemory | AllocationError::FailedToMap(_) => Self::OutOfMemory,
            other => Self::Unsupported(format!("GPU memory: {other}")),
        }
    }
}
