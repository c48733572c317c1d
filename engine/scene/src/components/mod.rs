//! The components that a scene is authored from.

mod block;
mod camera;
mod environment;
mod fog;
mod light;
mod material;
mod model;
mod rendering;
mod transform;

pub use block::{Block, Opening, Shape, Wall};
pub use camera::Camera;
pub use environment::{Backdrop, Environment, Exposure, Ground, SkyResolution, Sun};
pub use fog::Fog;
pub use light::{DirectionalLight, PointLight, SpotLight};
pub use material::{MaterialOverride, MaterialVariant};
pub use model::{Hidden, Locked, Mesh, Model, Morph, Skin};
pub use rendering::{Quality, Rendering, ToneMapping};
pub use transform::Transform;
