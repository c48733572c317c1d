//! Captured worlds as data: Gaussian splats, and point clouds with a hierarchy of detail on disk.
//!
//! Whatever visits each splat or point is here, since this crate is optimised in every build. For that to hold, none
//! of its loops is generic over a caller's type.

#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

mod crop;
mod extent;
pub mod points;
mod sight;
pub mod splats;

pub use crop::{Crop, Crops};
pub use extent::Extent;
pub use sight::Sight;
