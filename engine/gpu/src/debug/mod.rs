//! Seeing inside: validation, timings, counters, captures and injected faults.

mod capture;
mod fault;
mod statistics;
mod timer;
mod validation;

use std::ffi::CStr;

use smallvec::SmallVec;

pub use capture::RenderDoc;
pub use fault::Fault;
pub(crate) use fault::Faults;
pub(crate) use statistics::Counters;
pub use statistics::{MemoryKind, Statistics};
pub(crate) use timer::Timer;
pub use timer::{FrameTimings, PassTiming};
pub use validation::Validation;

/// Lends `name` as a C string, without allocating for one of ordinary length.
pub(crate) fn with_c_name<R>(name: &str, use_name: impl FnOnce(&CStr) -> R) -> R {
    let bytes: SmallVec<[u8; 128]> = name.bytes().chain([0]).collect();
    use_name(CStr::from_bytes_until_nul(&bytes).unwrap_or_default())
}
