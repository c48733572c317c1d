//! The components that a scene is authored from.

mod array;
mod block;
mod camera;
mod environment;
mod fog;
mod grade;
mod lamp;
mod light;
mod material;
mod model;
mod pair;
mod path;
mod pivot;
mod rendering;
mod transform;

use longshot_ecs::Registry;

use crate::extraction::TextFiles;
pub use array::{Array, ArrayCopy, ArrayLayout, Variation};
pub use block::{Block, Opening, Shape, Wall};
pub use camera::Camera;
pub(crate) use environment::AutomaticExposure;
pub use environment::{Backdrop, Environment, Exposure, Ground, SkyResolution, Sun};
pub use fog::Fog;
pub use grade::Grade;
pub(crate) use lamp::Lamp;
pub use light::{AreaLight, DirectionalLight, LightProfile, PointLight, SpotLight};
pub use material::{MaterialOverride, MaterialVariant};
pub use model::{Hidden, Imported, Locked, Mesh, Model, ModelNode, Morph, Skin};
pub use pair::PairValue;
pub use path::Path;
pub use pivot::Pivot;
pub use rendering::{Quality, Rendering, ToneMapping};
pub use transform::Transform;

/// The built-in components. Register your own on top.
pub fn registry() -> Registry {
    let mut registry = Registry::new();
    register(&mut registry).expect("built-in components have names of their own");
    registry
}

fn register(registry: &mut Registry) -> longshot_ecs::Result<()> {
    registry.register::<Transform>()?.register::<Hidden>()?.register::<Locked>()?;
    registry.register::<Block>()?.register::<Camera>()?.register::<PairValue>()?;
    registry.register::<Model>()?.register::<ModelNode>()?.register::<Mesh>()?;
    registry.register::<Skin>()?.register::<Morph>()?.register::<Imported>()?;
    registry.register::<MaterialOverride>()?.register::<MaterialVariant>()?;
    registry.register::<PointLight>()?.register::<SpotLight>()?.register::<DirectionalLight>()?;
    registry.register::<AreaLight>()?;
    TextFiles::<LightProfile>::extraction().add_to(registry)?;
    registry.register::<Environment>()?.register::<Fog>()?.register::<Rendering>()?;
    registry.register::<AutomaticExposure>()?;
    registry.register::<Path>()?;
    TextFiles::<Grade>::extraction().add_to(registry)?;
    crate::air::register(registry)?;
    crate::materials::register(registry)?;
    crate::timeline::register(registry)?;
    crate::play::register(registry)?;
    registry.register::<Pivot>()?.register::<Array>()?.register::<ArrayCopy>()?;
    Ok(())
}
