//! Model and image files in and out: bytes to assets and warnings.
//!
//! [`open()`] turns any supported file into a scene and [`export()`] writes one as a model; [`load_model`] reads
//! plain data. Each format is an [`Importer`] or an [`Exporter`] in a table of [`Formats`]. Nothing here needs a GPU,
//! reaches a network or panics on a damaged file: an [`Error`] names the file and the cause.

#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

mod archive;
mod built_in;
mod captures;
mod check;
mod classic;
mod collada;
mod error;
mod export;
mod fbx;
mod formats;
mod gltf;
mod instancing;
mod limits;
mod load;
mod locate;
pub mod materials;
mod mesh;
mod obj;
mod open;
mod picture;
pub mod planet;
mod ply;
mod progress;
mod sampling;
mod save;
mod sound;
mod source;
mod stl;
pub mod terrain;
mod text;
mod three_mf;
mod transform;
mod udim;
mod usd;
mod xml;
mod zipped;

pub use error::{Cause, Error};
pub use export::{collect, export};
pub use formats::{Exporter, Formats, Importer, NamedScene};
pub use load::{LoadOptions, load_model};
pub use mesh::{GeometryDraft, Smoothing};
pub use open::{Opened, load_assets, load_sky, missing_models, model_warnings, open};
pub use picture::{
    About, AddBand, BandedFrame, Frame, Heightmap, Pixels, SavedFrame, load_hdr_image, load_heightmap,
    load_image, save_exr, save_heightmap, save_image,
};
pub use progress::Progress;
pub use save::Destination;
pub use sound::{Recording, SOUND_EXTENSIONS, load_sound};
pub use source::Source;
