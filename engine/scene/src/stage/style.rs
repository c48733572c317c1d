//! Material changes as they are handed down the hierarchy, and the meshes that result.
//!
//! Styles are told apart by a digest of their contents, so a million entities with equal overrides share
//! one mesh and are drawn together.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::Xxh3Default;

use crate::asset::{Handle, HandleKey, Material, Mesh, Primitive, WeakHandle};
use crate::blocks::Form;
use crate::components::{Block, MaterialOverride, MaterialVariant};
use crate::pose::PosedMaterials;

/// What one entity changes, on top of what those above it change.
#[derive(Debug)]
pub(super) struct Style {
    digest: u128,
    /// The nearest choice of variant.
    variant: Option<String>,
    /// The nearest animated materials.
    posed: PosedMaterials,
    /// Farthest first, so that the nearest has the last word.
    changes: Vec<MaterialOverride>,
}

impl Style {
    pub(super) fn below(
        above: Option<&Arc<Self>>,
        change: Option<&MaterialOverride>,
        variant: Option<&MaterialVariant>,
        posed: Option<&PosedMaterials>,
    ) -> Option<Arc<Self>> {
        if change.is_none() && variant.is_none() && posed.is_none() {
            return above.cloned();
        }
        let variant = variant.map(|variant| variant.name.clone()).or_else(|| above?.variant.clone());
        let posed = posed.or(above.map(|above| &above.posed)).cloned().unwrap_or_default();
        let mut changes = above.map(|above| above.changes.clone()).unwrap_or_default();
        if let Some(change) = change {
            // Dropping what is overruled keeps the list short, however deep the hierarchy.
            changes.retain(|earlier| !change.overrules(earlier));
            changes.push(change.clone());
        }
        let mut hasher = Xxh3Default::new();
        (&variant, &posed.0).hash(&mut hasher);
        for change in &changes {
            change.material.hash(&mut hasher);
            change.numbers().iter().for_each(|number| hasher.write_u32(number.unwrap_or(f32::NAN).to_bits()));
        }
        Some(Arc::new(Self { digest: hasher.digest128(), variant, posed, changes }))
    }
}

/// Derived meshes and materials, each kept for as long as something draws with it.
#[derive(Clone, Default)]
pub(super) struct DerivedMeshes {
    blocks: WeakCache<Form, Mesh>,
    meshes: WeakCache<(HandleKey, u128), Mesh>,
    materials: WeakCache<(HandleKey, u128), Material>,
    /// The unstyled block meshes. Styled ones are keyed on them, so they must outlive those.
    shapes: FxHashMap<crate::components::Shape, Handle<Mesh>>,
}

impl DerivedMeshes {
    pub(super) fn block(&mut self, block: &Block) -> Handle<Mesh> {
        static CLAY: std::sync::LazyLock<Handle<Material>> =
            std::sync::LazyLock::new(|| Handle::new(Material::clay()));
        let mesh = self.blocks.get_or_make(block.form(), || {
            let primitive =
                block.unit_geometry().map(|geometry| Primitive::new(Handle::new(geometry), CLAY.clone()));
            Mesh {
                name: format!("{:?}", block.shape),
                primitives: Vec::from_iter(primitive),
                ..Mesh::default()
            }
        });
        self.shapes.insert(block.shape, mesh.clone());
        mesh
    }

    /// `variants` are the names that the mesh's model gives to its sets of materials.
    pub(super) fn styled(&mut self, mesh: &Handle<Mesh>, style: &Style, variants: &[String]) -> Handle<Mesh> {
        self.meshes.get_or_make((mesh.key(), style.digest), || {
            let variant = variants.iter().position(|name| Some(name) == style.variant.as_ref());
            let mut styled = Mesh::clone(mesh);
            for primitive in &mut styled.primitives {
                let chosen = primitive.variants.iter().find(|(index, _)| Some(*index as usize) == variant);
                let base = chosen.map_or(&primitive.material, |(_, material)| material);
                let base = style.posed.instead_of(base).unwrap_or(base);
                primitive.material = if style.changes.is_empty() {
                    base.clone()
                } else {
                    self.materials.get_or_make((base.key(), style.digest), || {
                        let mut material = Material::clone(base);
                        style.changes.iter().for_each(|change| change.apply(&mut material));
                        material
                    })
                };
            }
            styled
        })
    }
}

pub(crate) struct WeakCache<K, T>(FxHashMap<K, WeakHandle<T>>);

impl<K: Hash + Eq, T> WeakCache<K, T> {
    pub(crate) fn get_or_make(&mut self, key: K, make: impl FnOnce() -> T) -> Handle<T> {
        if let Some(found) = self.0.get(&key).and_then(WeakHandle::upgrade) {
            return found;
        }
        if self.0.len() == self.0.capacity() {
            self.0.retain(|_, entry| entry.is_alive());
            self.0.reserve(self.0.len());
        }
        let made = Handle::new(make());
        self.0.insert(key, made.downgrade());
        made
    }
}

impl<K: Clone, T> Clone for WeakCache<K, T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<K, T> Default for WeakCache<K, T> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}
