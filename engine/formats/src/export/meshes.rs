//! The mesh that each entity shows, with its overrides: a model's, a Block's or a solid's.

use glam::Vec3;
use longshot_ecs::Entity;
use longshot_scene::asset::{Geometry, GeometryData, Handle, Material, Mesh, Model, Owner};
use longshot_scene::components::{self, Block, Morph};
use longshot_scene::timeline::OwnMaterial;
use longshot_scene::{Scene, SolidMesh};
use rustc_hash::FxHashMap;

use super::flatten::push;
use super::notes;
use crate::error::{Cause, Parsed};

/// A Block's size, as bits that can be hashed.
type Size = [u32; 3];

/// Materials that change with time, each with the primitive that wears it.
type Worn = Vec<(usize, Handle<Material>)>;

/// A mesh, its size if it is a Block, the bits of its morph weights, what it wears, and its scale in the world if it is
/// mapped in metres.
type Looks = (Handle<Mesh>, Option<Size>, Vec<u32>, Worn, Option<Size>);

/// A geometry, its size if it is a Block's, and its scale if it is mapped in metres.
type Fit = (Handle<Geometry>, [Option<Size>; 2]);

/// Shares meshes between the entities that look alike.
#[derive(Default)]
pub(super) struct Meshes {
    known: FxHashMap<Looks, u32>,
    worn: FxHashMap<Entity, Worn>,
    fitted: FxHashMap<Fit, Handle<Geometry>>,
}

impl Meshes {
    pub(super) fn wearing(materials: &[OwnMaterial]) -> Self {
        let mut meshes = Self::default();
        for own in materials {
            for &(entity, primitive) in &own.wearers {
                meshes.worn.entry(entity).or_default().push((primitive, own.material.clone()));
            }
        }
        meshes
    }

    pub(super) fn of(&mut self, scene: &Scene, entity: Entity, model: &mut Model) -> Parsed<Option<u32>> {
        let world = scene.world();
        if let Some(solid) = scene.solid(entity) {
            let SolidMesh { mesh, warning } = solid.to_mesh().map_err(Cause::invalid)?;
            model.warnings.extend(warning.map(|warning| format!("{} {warning}", world.path(entity))));
            return Ok(Some(push(&mut model.meshes, Handle::new(mesh))));
        }
        let Some(instance) = scene.instance(entity) else { return Ok(None) };
        let size =
            scene.posed::<Block>(entity).map(|block| block.size.as_vec3().to_array().map(f32::to_bits));
        let weights = scene.posed::<Morph>(entity).map(|morph| bytemuck::cast_slice(&morph.weights).to_vec());
        let is_mapped = instance.mesh.primitives.iter().any(|primitive| primitive.material.reads_spans());
        let scale = is_mapped
            .then(|| [0, 1, 2].map(|axis| (instance.transform.matrix3.col(axis).length() as f32).to_bits()));
        let worn = self.worn.remove(&entity).unwrap_or_default();
        let key = (instance.mesh, size, weights.unwrap_or_default(), worn, scale);
        if let Some(&index) = self.known.get(&key) {
            return Ok(Some(index));
        }

        let mut mesh = Mesh::clone(&key.0);
        mesh.morph_weights.iter_mut().zip(&key.2).for_each(|(weight, &bits)| *weight = f32::from_bits(bits));
        key.3
            .iter()
            .for_each(|(primitive, material)| mesh.primitives[*primitive].material = material.clone());
        let origin = world.get::<components::Mesh>(entity).filter(|_| size.is_none());
        let source = origin.as_ref().and_then(|mesh| scene.assets().model(&mesh.model));
        for primitive in &mut mesh.primitives {
            let scale = scale.filter(|_| primitive.material.reads_spans());
            if size.is_some() || scale.is_some() {
                primitive.geometry = self.fitted(&primitive.geometry, size, scale)?;
            }
            // Variants of the same name in different models become one.
            primitive.variants.retain_mut(|(variant, _)| {
                let Some(name) = source.and_then(|source| source.variants.get(*variant as usize)) else {
                    return false;
                };
                let known = model.variants.iter().position(|known| known == name);
                *variant =
                    known.map_or_else(|| push(&mut model.variants, name.clone()), |known| known as u32);
                true
            });
        }
        let index = push(&mut model.meshes, Handle::new(mesh));
        if let Some((source, own)) = source.zip(origin.map(|mesh| mesh.index)) {
            notes::copy(source, Owner::Mesh(own), model, Owner::Mesh(index));
            for at in 0..key.0.primitives.len() as u32 {
                notes::copy(source, Owner::Primitive(own, at), model, Owner::Primitive(index, at));
            }
        }
        self.known.insert(key, index);
        Ok(Some(index))
    }

    /// A Block's size goes into its vertices: as a scale it would stretch its children too. glTF has no mapping in
    /// metres, so what that gives at `scale` goes there as well.
    fn fitted(
        &mut self,
        own: &Handle<Geometry>,
        size: Option<Size>,
        scale: Option<Size>,
    ) -> Parsed<Handle<Geometry>> {
        let key = (own.clone(), [size, scale]);
        if let Some(known) = self.fitted.get(&key) {
            return Ok(known.clone());
        }
        let [size, scale] = key.1.map(|bits| bits.map(|bits| Vec3::from(bits.map(f32::from_bits))));
        let uvs = scale.map_or_else(|| own.uvs[0].clone(), |scale| own.uvs_in_metres(scale)).into();
        let mut data = GeometryData { tangents: Vec::new(), uvs, ..GeometryData::clone(own) };
        if let Some(size) = size {
            data.positions.iter_mut().for_each(|position| *position *= size);
            data.normals.iter_mut().for_each(|normal| *normal = (*normal / size).normalize_or(*normal));
        }
        let geometry = Handle::new(Geometry::new(data).map_err(Cause::invalid)?);
        self.fitted.insert(key, geometry.clone());
        Ok(geometry)
    }
}
