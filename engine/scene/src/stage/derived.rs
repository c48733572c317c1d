//! The meshes of blocks, and meshes as a style makes them. Each is kept for as long as something draws with it.

use std::hash::Hash;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::style::{Change, Covered, Style, Worn};
use crate::asset::{Geometry, Handle, HandleKey, Material, Mesh, Primitive, WeakHandle};
use crate::blocks::{Detail, Form};
use crate::components::{Block, Shape};
use crate::materials::{Face, Mapping};

#[derive(Clone, Default)]
pub(super) struct DerivedMeshes {
    blocks: WeakCache<Form, Mesh>,
    styled_blocks: WeakCache<(Form, u128), Mesh>,
    meshes: WeakCache<(HandleKey, u128), Mesh>,
    materials: WeakCache<(HandleKey, u128), Material>,
    named: WeakCache<(HandleKey, SmolStr), Material>,
    /// By the mesh, and the place of the primitive in it.
    with_spans: WeakCache<(HandleKey, usize), Geometry>,
    /// The last unstyled block mesh of each kind, so that styles share its geometry.
    shapes: FxHashMap<(Shape, Detail, bool), Handle<Mesh>>,
}

impl DerivedMeshes {
    pub(super) fn block(&mut self, block: &Block, style: Option<&Style>) -> Handle<Mesh> {
        let Some(style) = style else { return self.plain_block(block, Detail::default()) };
        let detail =
            Detail { spans: style.reads_spans(), faces: block.shape == Shape::Room && style.has_faces() };
        let key = (block.form(detail), style.digest);
        self.styled_blocks.get(&key).unwrap_or_else(|| {
            let mut mesh = Mesh::clone(&self.plain_block(block, detail));
            for (index, primitive) in mesh.primitives.iter_mut().enumerate() {
                let face = detail.faces.then(|| Face::ALL[index]);
                primitive.material = self
                    .material(&primitive.material, style, face, |mapping| mapping != Mapping::Coordinates);
            }
            self.styled_blocks.get_or_make(key, || mesh)
        })
    }

    fn plain_block(&mut self, block: &Block, detail: Detail) -> Handle<Mesh> {
        static CLAY: LazyLock<Handle<Material>> = LazyLock::new(|| Handle::new(Material::clay()));
        let mesh = self.blocks.get_or_make(block.form(detail), || {
            let geometries = block.unit_geometries(detail).unwrap_or_default().into_iter();
            let primitives = geometries.map(|geometry| Primitive::new(Handle::new(geometry), CLAY.clone()));
            Mesh { name: format!("{:?}", block.shape), primitives: primitives.collect(), ..Mesh::default() }
        });
        self.shapes.insert((block.shape, detail, block.bevel > 0.0), mesh.clone());
        mesh
    }

    /// `variants` are the names that the mesh's model gives to its sets of materials.
    pub(super) fn styled(&mut self, mesh: &Handle<Mesh>, style: &Style, variants: &[String]) -> Handle<Mesh> {
        let key = (mesh.key(), style.digest);
        self.meshes.get(&key).unwrap_or_else(|| {
            let variant = variants.iter().position(|name| Some(name) == style.variant.as_ref());
            let mut styled = Mesh::clone(mesh);
            for (index, primitive) in styled.primitives.iter_mut().enumerate() {
                let chosen = primitive.variants.iter().find(|(index, _)| Some(*index as usize) == variant);
                let base = chosen.map_or(&primitive.material, |(_, material)| material);
                let base = style.posed.instead_of(base).unwrap_or(base).clone();
                let lacks_uvs = primitive.geometry.uvs.iter().len() == 0;
                let in_metres = |mapping| mapping == Mapping::Metres || lacks_uvs;
                primitive.material = self.material(&base, style, None, in_metres);
                if worn_on(&base, style, None).is_some() {
                    primitive.variants.clear();
                }
                if primitive.material.reads_spans() {
                    let key = (mesh.key(), index);
                    let geometry = self.with_spans.get(&key).or_else(|| {
                        let made = primitive.geometry.with_spans(&mesh.bounds())?;
                        Some(self.with_spans.get_or_make(key, || made))
                    });
                    primitive.geometry = geometry.unwrap_or_else(|| primitive.geometry.clone());
                }
            }
            self.meshes.get_or_make(key, || styled)
        })
    }

    /// What `style` makes of a primitive's `own` material.
    fn material(
        &mut self,
        own: &Handle<Material>,
        style: &Style,
        face: Option<Face>,
        in_metres: impl Fn(Mapping) -> bool,
    ) -> Handle<Material> {
        let (base, later) = match worn_on(own, style, face) {
            Some((index, Worn { name, finish, .. })) => {
                let material =
                    if in_metres(finish.mapping) { &finish.in_metres } else { &finish.by_coordinates };
                let named = || Material { name: name.to_string(), ..Material::clone(material) };
                (self.named.get_or_make((material.key(), name.clone()), named), &style.changes[index..])
            }
            None => (own.clone(), &style.changes[..]),
        };
        let overrides = later.iter().filter_map(|change| match change {
            Change::Override(change) => Some(change),
            Change::Wear(_) => None,
        });
        if overrides.clone().next().is_none() {
            return base;
        }
        // One material may be worn at two places in the list.
        self.materials.get_or_make((base.key(), style.digest ^ later.len() as u128), || {
            let mut material = Material::clone(&base);
            overrides.for_each(|change| change.apply(&mut material));
            material
        })
    }
}

/// The nearest material that is worn in the place of `own`, and where it is among the changes.
fn worn_on<'a>(own: &Material, style: &'a Style, face: Option<Face>) -> Option<(usize, &'a Worn)> {
    let worn = style.changes.iter().enumerate().filter_map(|(index, change)| Some((index, change.worn()?)));
    worn.rev().find(|(_, worn)| match &worn.on {
        Covered::All => true,
        Covered::Named(name) => *name == own.name,
        Covered::Face(covered) => Some(*covered) == face,
    })
}

pub(crate) struct WeakCache<K, T>(FxHashMap<K, WeakHandle<T>>);

impl<K: Hash + Eq, T> WeakCache<K, T> {
    fn get(&self, key: &K) -> Option<Handle<T>> {
        self.0.get(key).and_then(WeakHandle::upgrade)
    }

    pub(crate) fn get_or_make(&mut self, key: K, make: impl FnOnce() -> T) -> Handle<T> {
        if let Some(found) = self.get(&key) {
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
