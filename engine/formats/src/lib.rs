//! Model and image files in and out: bytes to assets and warnings.
//!
//! [`load_model`] reads any supported model into plain data. Nothing here needs a GPU, reaches a network
//! or panics on a damaged file: an [`Error`] names the file and the cause.

mod classic;
mod error;
mod fbx;
mod gltf;
mod limits;
mod load;
mod locate;
mod mesh;
mod obj;
mod picture;
mod ply;
mod stl;
mod progress;
mod source;
mod text;
mod transform;

pub use error::{Cause, Error};
pub use load::{LoadOptions, MODEL_EXTENSIONS, is_model, load_model};
pub use picture::{
    Heightmap, load_hdr_image, load_heightmap, load_image, save_exr, save_heightmap, save_image,
};
pub use progress::Progress;
