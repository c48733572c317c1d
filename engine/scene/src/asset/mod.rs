//! Meshes, materials, images and models on the CPU: immutable once made, and shared through handles.

mod color_table;
mod geometry;
mod handle;
mod image;
mod material;
mod model;
mod nodes;
mod profile;
mod reading;
mod shuffle;
mod spans;
mod surface;
mod texture;
mod uv_sets;

pub use color_table::{ColorTable, Lattice};
pub use geometry::{Geometry, GeometryData, GeometryError, MorphTarget, Topology};
pub use handle::{Handle, HandleKey, WeakHandle};
pub use image::{HdrImage, Image, TexelKind, Texels};
pub use material::{AlphaMode, Material, Painter, TextureSlot};
pub use model::{
    Animation, CameraProperty, Channel, ChannelTarget, Interpolation, LightProperty, Mesh, Model, NodeCamera,
    NodeLight, NodeLightKind, Notes, Owner, Payload, Primitive, Skin, Survey,
};
pub use nodes::{Node, Nodes};
pub use profile::Profile;
pub use reading::{Choice, Chosen, Reading, Stated, Unit, Up};
pub use shuffle::{Layout, Shuffle};
pub(crate) use spans::Spans;
pub use texture::{Filter, Sampler, Texture, UvTransform, Wrap};
pub use uv_sets::UvSets;
