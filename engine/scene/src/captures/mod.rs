//! Captured worlds: Gaussian splats and point clouds, and the boxes that crop them.
//!
//! An importer leaves a capture in its model as a [`Payload`](crate::asset::Payload), which gives the node a component.
//! Extraction joins the two again, with the boxes that are round the entity.

mod cropping;
mod points;
mod splats;

use glam::{DVec3, Vec3};
use longshot_captures::Extent;
use longshot_ecs::Registry;

use crate::asset::{Geometry, GeometryData, GeometryError, Handle, Material, Mesh, Primitive, Topology};
use crate::{Bounds, Extraction, Scene};
pub use cropping::{CropBox, CropBoxes};
pub use points::{CloudPayload, Clouds, ColorBy, PointCloud, ShownPoints};
pub use splats::{ShownSplats, SplatOrder, SplatPayload, SplatSets, Splats};

/// Makes scenes show captures.
pub fn register(registry: &mut Registry) -> longshot_ecs::Result<()> {
    Extraction::new(CropBoxes).unsent().add_to(registry)?;
    Extraction::new(SplatSets).solid().fitted(ShownSplats::fitted).add_to(registry)?;
    Extraction::new(Clouds).solid().fitted(ShownPoints::fitted).add_to(registry)
}

/// Of every instance that is shown, cropped or not.
pub fn splat_count(scene: &Scene) -> u64 {
    scene
        .extracts::<SplatSets>()
        .filter_map(|(_, own, _)| own.set.as_ref())
        .map(|set| set.splats().len() as u64)
        .sum()
}

/// Of every instance of a cloud that is shown, cropped or not.
pub fn point_count(scene: &Scene) -> u64 {
    scene
        .extracts::<Clouds>()
        .filter_map(|(_, own, _)| own.tree.as_ref())
        .map(|tree| tree.facts().count)
        .sum()
}

fn bounds_of(extent: Option<Extent>) -> Bounds {
    extent.filter(|own| !own.is_empty()).map_or(Bounds::EMPTY, |Extent { min, max }| Bounds { min, max })
}

/// Unlit points, given the place and the sRGB colour of each.
fn mesh_of(name: &str, points: impl Iterator<Item = (DVec3, Vec3)>) -> Result<Mesh, GeometryError> {
    let linear =
        |value: f32| if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) };
    let mut data = GeometryData { topology: Topology::Points, ..GeometryData::default() };
    for (position, color) in points {
        data.indices.push(data.positions.len() as u32);
        data.positions.push(position.as_vec3());
        data.colors.push(color.clamp(Vec3::ZERO, Vec3::ONE).map(linear).extend(1.0));
    }
    let mut mesh = Mesh { name: name.into(), ..Mesh::default() };
    if !data.indices.is_empty() {
        let material = Material { name: name.into(), unlit: true, ..Material::default() };
        mesh.primitives.push(Primitive::new(Handle::new(Geometry::new(data)?), Handle::new(material)));
    }
    Ok(mesh)
}
