//! Imported models as prefabs: a saved root that names the file, and the model's nodes folded under it.

use std::sync::Arc;

use longshot_ecs::{
    AssetRef, Blueprint, Components, Edit, Entity, Folded, Prefab, Result, Room, Uuid, World,
};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_128;

use crate::Scene;
use crate::asset::{self, NodeCamera, NodeLight, Owner};
use crate::components::*;
use crate::scene::Source;

/// A model's entities, ready to be put into a world. It needs no world, so a worker thread can make it.
pub struct ModelPrefab {
    source: ModelNodes,
    nodes: Result<Folded>,
}

impl ModelPrefab {
    /// `root` is the UUID of the prefab's root: a new one, or that of the prefab to refill.
    pub fn new(root: Uuid, path: &AssetRef, model: &Arc<asset::Model>) -> Self {
        let _span = tracing::info_span!("prepare model").entered();
        let source = ModelNodes { root, path: path.clone(), model: model.clone(), lamp_shadows: true };
        Self { nodes: Folded::new(source.clone()), source }
    }

    /// Spawns the root unless it exists, and generates the rest under it. Instances keep their overrides.
    /// The scene also needs the model itself, from [`Scene::insert_model`].
    pub fn spawn(self, edit: &mut Edit) -> Result<Entity> {
        let _span = tracing::info_span!("spawn model").entered();
        let (source, mut nodes) = (self.source, self.nodes?);
        let root = match edit.entity(source.root) {
            Some(root) => root,
            None => {
                let file = source.path.path().file_name().unwrap_or_default().to_string_lossy();
                let (path, reading) = (source.path.clone(), source.model.reading.clone());
                let model = Model { path, reading, ..Model::default() };
                edit.spawn_with_id(source.root, &file, None, (Prefab, Transform::IDENTITY, model))?
            }
        };
        if !source.model.lights.is_empty() && edit.get::<Model>(root).is_some_and(|own| !own.lamp_shadows) {
            nodes = Folded::new(ModelNodes { lamp_shadows: false, ..source })?;
        }
        edit.generate_folded(root, nodes)?;
        Ok(root)
    }
}

/// Tells a world the nodes of a model, which stay where they are.
#[derive(Clone)]
struct ModelNodes {
    root: Uuid,
    path: AssetRef,
    model: Arc<asset::Model>,
    lamp_shadows: bool,
}

impl Blueprint for ModelNodes {
    fn count(&self) -> usize {
        self.model.nodes.len()
    }

    /// Each follows from the names above it, so overrides still fit after nodes are added to the file or reordered.
    fn ids(&self) -> Vec<Uuid> {
        // A family at a time, parents first: namesakes are then counted in a table that stays in cache.
        let mut order: Vec<_> = (0..self.count() as u32).map(|index| (self.parent(index), index)).collect();
        order.sort();
        let (mut ids, mut bytes) = (vec![self.root; order.len()], Vec::new());
        for family in order.chunk_by(|a, b| a.0 == b.0) {
            let parent = family[0].0.map_or(self.root, |parent| ids[parent as usize]);
            let mut repeats = FxHashMap::<u128, u128>::with_capacity_and_hasher(family.len(), <_>::default());
            for &(_, index) in family {
                bytes.clear();
                bytes.extend(parent.as_bytes());
                push_name(&mut bytes, self.model.nodes.name(index));
                let hash = xxh3_128(&bytes);
                let repeat = repeats.entry(hash).or_default();
                ids[index as usize] =
                    uuid::Builder::from_custom_bytes(hash.wrapping_add(*repeat).to_be_bytes()).into_uuid();
                *repeat += 1;
            }
        }
        ids
    }

    fn parent(&self, index: u32) -> Option<u32> {
        self.model.nodes.parent(index)
    }

    fn name(&self, index: u32) -> &str {
        match self.model.nodes.name(index) {
            "" => match self.model.payloads.get(&index) {
                Some(payload) => payload.name(),
                None => stand_in_name(&self.model, &self.model.nodes.unnamed(index)),
            },
            name => name,
        }
    }

    fn reserve(&self, room: &mut Room<'_>) {
        let Self { model, .. } = self;
        let meshes =
            (0..self.count() as u32).filter(|&index| model.nodes.unnamed(index).mesh.is_some()).count();
        if model.animations.is_empty() && model.skins.is_empty() {
            room.reserve::<(Transform, Mesh)>(meshes as u32);
        } else {
            room.reserve::<(Transform, Mesh, ModelNode)>(meshes as u32);
        }
    }

    fn components(&self, index: u32, out: &mut Components<'_>) {
        let (Self { path, model, .. }, node) = (self, self.model.nodes.unnamed(index));
        out.add(node.transform);
        if node.hidden {
            out.add(Hidden);
        }
        if !model.animations.is_empty() || !model.skins.is_empty() {
            out.add(ModelNode { index });
        }
        if let Some((index, mesh)) = node.mesh.and_then(|i| Some((i, model.meshes.get(i as usize)?))) {
            out.add(Mesh { model: path.clone(), index });
            if !mesh.morph_weights.is_empty() {
                out.add(Morph { weights: mesh.morph_weights.clone() });
            }
        }
        if let Some(payload) = model.payloads.get(&index) {
            payload.components(path, index, out);
        }
        if let Some(index) = node.skin {
            out.add(Skin { index });
        }
        if let Some(camera) = node.camera.and_then(|index| model.cameras.get(index as usize)) {
            out.add(camera_from(camera));
        }
        if let Some(light) = node.light.and_then(|index| model.lights.get(index as usize)) {
            match Lamp::new(light, self.lamp_shadows) {
                Lamp::Spot(light) => out.add(light),
                Lamp::Point(light) => out.add(light),
                Lamp::Directional(light) => out.add(light),
                Lamp::Area(light) => out.add(light),
            }
        }
        if node.camera.is_some() || node.light.is_some() || model.notes.contains_key(&Owner::Node(index)) {
            out.add(Imported { model: path.clone(), node: index });
        }
    }
}

/// A byte that was not text, spelt as in `Caf�E9`, counts as the letter of that number. A Latin-1 file's parts
/// then have the identities that version 1 scenes know them by, and keep them when it is saved as UTF-8.
fn push_name(bytes: &mut Vec<u8>, name: &str) {
    let mut rest = name;
    while let Some((before, after)) = rest.split_once(char::REPLACEMENT_CHARACTER) {
        let digits = after.get(..2).filter(|digits| !digits.contains(char::is_lowercase));
        let lost =
            digits.and_then(|digits| u8::from_str_radix(digits, 16).ok()).filter(|byte| !byte.is_ascii());
        bytes.extend(before.as_bytes());
        bytes
            .extend(lost.map_or(char::REPLACEMENT_CHARACTER, char::from).encode_utf8(&mut [0; 4]).as_bytes());
        rest = &after[if lost.is_some() { 2 } else { 0 }..];
    }
    bytes.extend(rest.as_bytes());
}

fn stand_in_name<'a>(model: &'a asset::Model, node: &asset::Node) -> &'a str {
    match node.mesh.and_then(|index| model.meshes.get(index as usize)) {
        Some(mesh) if !mesh.name.is_empty() => &mesh.name,
        Some(_) => "Mesh",
        None if node.camera.is_some() => "Camera",
        None if node.light.is_some() => "Light",
        None => "Node",
    }
}

pub(crate) fn camera_from(&NodeCamera { fov, near, orthographic_height, .. }: &NodeCamera) -> Camera {
    let orthographic_height = orthographic_height.map(|height| height.abs().clamp(1e-6, 1e13));
    Camera { fov: fov.clamp(0.01, 179.0), zoom: 1.0, near: near.clamp(1e-6, 1e9), orthographic_height }
}

/// One placed copy of a model, with the entity of each node if the model is animated or skinned.
#[derive(Clone, Debug)]
pub struct ModelInstance {
    pub root: Entity,
    pub model: Arc<asset::Model>,
    nodes: Vec<Option<Entity>>,
}

impl ModelInstance {
    pub fn node(&self, index: u32) -> Option<Entity> {
        *self.nodes.get(index as usize)?
    }

    /// The nearest entity at or above `entity` that is a copy of a model.
    pub fn root_of(world: &World, entity: Entity) -> Option<Entity> {
        std::iter::once(entity).chain(world.ancestors(entity)).find(|&above| world.has::<Model>(above))
    }

    pub(crate) fn at(source: &Source, root: Entity) -> Option<Self> {
        let world = &source.world;
        let model = source.assets.model(&world.get::<Model>(root)?.path)?.clone();
        let mut nodes = Vec::new();
        if !model.animations.is_empty() || !model.skins.is_empty() {
            nodes.resize(model.nodes.len(), None);
            let mut unvisited: Vec<_> = world.children(root).iter().rev().copied().collect();
            while let Some(entity) = unvisited.pop() {
                if world.has::<Model>(entity) {
                    continue;
                }
                if let Some(slot) =
                    world.get::<ModelNode>(entity).and_then(|node| nodes.get_mut(node.index as usize))
                {
                    slot.get_or_insert(entity);
                }
                unvisited.extend(world.children(entity).iter().rev());
            }
        }
        Some(Self { root, model, nodes })
    }
}

impl Scene {
    /// Makes a model's meshes available under `path`, in place of any that were.
    pub fn insert_model(&mut self, path: AssetRef, model: Arc<asset::Model>) {
        let world = &self.source.world;
        for (entity, mesh) in &mut world.query::<(Entity, &Mesh)>() {
            if mesh.model == path {
                self.stage.restyle_later(world, entity);
            }
        }
        if !model.payloads.is_empty() {
            for (root, own) in &mut world.query::<(Entity, &Model)>() {
                if own.path == path {
                    self.stage.restyle_later(world, root);
                }
            }
        }
        self.source.assets.models.insert(path, model);
    }

    /// The roots that are generated from the file at `path`. There is one, unless scenes were merged.
    pub fn model_prefabs(&self, path: &AssetRef) -> Vec<Entity> {
        let world = self.world();
        let mut roots = world.query_with_templates::<(Entity, &Model)>();
        let roots =
            roots.iter().filter(|(root, model)| model.path == *path && world.original(*root).is_none());
        let mut roots: Vec<_> = roots.map(|(root, _)| root).collect();
        roots.sort_by_key(|&root| world.id(root));
        roots
    }

    /// How each file that the scene has a prefab of is to be read.
    pub fn model_readings(&self) -> FxHashMap<AssetRef, asset::Reading> {
        let world = self.world();
        let mut roots = world.query_with_templates::<(Entity, &Model, &Prefab)>();
        let mut roots: Vec<_> = roots.iter().filter(|(root, ..)| world.base(*root).is_none()).collect();
        // Of several for one file, the first counts.
        roots.sort_by_key(|(root, ..)| std::cmp::Reverse(world.id(*root)));
        roots.into_iter().map(|(_, model, _)| (model.path.clone(), model.reading.clone())).collect()
    }

    /// Loads or reloads a model, outside undo, and returns its prefab.
    pub fn add_model(&mut self, path: AssetRef, model: Arc<asset::Model>) -> Result<Entity> {
        let roots: Vec<_> = self.model_prefabs(&path).iter().map(|&root| self.world().id(root)).collect();
        self.insert_model(path.clone(), model.clone());
        let mut edit = self.source.world.load();
        let mut fill = |root| ModelPrefab::new(root, &path, &model).spawn(&mut edit);
        let first = fill(roots.first().copied().unwrap_or_else(Uuid::new_v4))?;
        roots.iter().skip(1).try_for_each(|&root| fill(root).map(drop))?;
        Ok(first)
    }

    /// Adds a model and one instance of it at its true size and place, outside undo. Returns the instance.
    pub fn place_model(&mut self, path: AssetRef, model: Arc<asset::Model>) -> Result<Entity> {
        let name = path.path().file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let prefab = self.add_model(path, model)?;
        let instance = self.source.world.load().instantiate(&name, None, prefab)?;
        self.update();
        Ok(instance)
    }

    /// The entity's camera as a model file would have it, pose and zoom applied.
    pub fn node_camera(&self, entity: Entity) -> Option<NodeCamera> {
        let camera = self.posed::<Camera>(entity)?;
        let orthographic_height = camera.orthographic_height.map(|height| height / camera.zoom);
        let imported = self
            .imported_node(entity)
            .and_then(|(model, node)| model.cameras.get(model.nodes.unnamed(node).camera? as usize));
        let (aspect, far) = imported.map_or((None, None), |imported| (imported.aspect, imported.far));
        Some(NodeCamera { fov: camera.zoomed_fov(), near: camera.near, orthographic_height, aspect, far })
    }

    /// The entity's light as a model file would have it: pose, multiplier and temperature applied, and no colour
    /// above 1. An area light is a wide spot, and a profile leaves only its lumens.
    pub fn node_light(&self, entity: Entity) -> Option<NodeLight> {
        let (spot, point, sun) = (self.posed(entity), self.posed(entity), self.posed(entity));
        let mut lamp = Lamp::among(spot.as_deref(), point.as_deref(), sun.as_deref());
        if self.posed::<LightProfile>(entity).is_some_and(|profile| profile.measured)
            && let Some(Ok(profile)) = self.light_profile(entity)
        {
            match &mut lamp {
                Some(Lamp::Spot(spot)) => spot.lumens = profile.peak() * spot.solid_angle_with(profile),
                Some(Lamp::Point(point)) => point.lumens = profile.peak() * profile.solid_angle(),
                _ => {}
            }
        }
        let lamp = lamp.or_else(|| self.posed::<AreaLight>(entity).map(|area| Lamp::standing_for(&area)))?;
        let mut light = lamp.to_node();
        light.color *= crate::kelvin::color(lamp.kelvin());
        let brightest = light.color.max_element().max(1.0);
        let intensity = light.intensity * lamp.multiplier() * brightest;
        Some(NodeLight { color: light.color / brightest, intensity, ..light })
    }

    /// The model and the node of it that the entity came from, if that has a camera, a light or notes.
    pub fn imported_node(&self, entity: Entity) -> Option<(&asset::Model, u32)> {
        let imported = self.world().get::<Imported>(entity)?;
        let model = self.assets().model(&imported.model)?;
        ((imported.node as usize) < model.nodes.len()).then_some((model, imported.node))
    }

    /// The copy of a model that `entity` is, or is under. It costs that copy's size if the model moves.
    pub fn model_instance(&self, entity: Entity) -> Option<ModelInstance> {
        ModelInstance::at(&self.source, ModelInstance::root_of(self.world(), entity)?)
    }
}
