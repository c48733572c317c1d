//! Tests of the scene file and all that is built on it.

mod copying;
mod format;
mod journal;
mod merging;
mod pairs;
mod random;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use longshot_ecs::{AssetRef, Component, Edit, Entity, EntityRef, Prefab, Registry, Result, World};
use serde_json::{Value, json};

use super::*;
use crate::components::{self, Block, PointLight, Transform};
use crate::{Scene, asset};

#[derive(Component, Clone, Debug, Default, PartialEq)]
struct Aim {
    target: EntityRef,
    picture: AssetRef,
}

fn registry() -> Registry {
    let mut registry = components::registry();
    registry.register::<Aim>().unwrap();
    registry
}

fn path() -> PathBuf {
    absolute(Path::new("/town/scenes/street.scene.json"))
}

fn text(world: &World) -> String {
    to_text(world, &path())
}

fn try_open(text: &str) -> Result<World, FileError> {
    let mut world = World::with_registry(registry());
    read_text(&mut world, text, &path()).map(|()| world)
}

fn open(text: &str) -> World {
    try_open(text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn at(world: &World, path: &str) -> Entity {
    world.lookup(path).unwrap()
}

fn tree(world: &World, path: &str) -> Vec<String> {
    world.subtree(at(world, path)).map(|entity| world.path(entity)).collect()
}

fn get(world: &World, path: &str, property: &str) -> Value {
    world.property(at(world, path), property).unwrap()
}

fn set(edit: &mut Edit, path: &str, property: &str, value: Value) -> Result<()> {
    edit.set_property(at(edit, path), property, &value)
}

fn model_path() -> AssetRef {
    AssetRef::new(absolute(Path::new("/town/models/cart.glb")))
}

/// `Body`, with `Wheel` and `Wheel 2` under it, and `Pole`.
fn cart() -> Arc<asset::Model> {
    let node = |name: &str, parent| asset::Node { name: name.into(), parent, ..asset::Node::default() };
    let nodes = vec![node("Body", None), node("Wheel", Some(0)), node("Wheel", Some(0)), node("Pole", None)];
    Arc::new(asset::Model { nodes: nodes.into(), ..asset::Model::default() })
}

/// Nodes without names, which are all called `Node`, beside one that has the name of the cart's.
fn boxes() -> (AssetRef, Arc<asset::Model>) {
    let node = |name: &str, parent| asset::Node { name: name.into(), parent, ..asset::Node::default() };
    let nodes =
        vec![node("", None), node("", Some(0)), node("Box", None), node("", None), node("Wheel", Some(2))];
    let path = AssetRef::new(absolute(Path::new("/town/models/boxes.glb")));
    (path, Arc::new(asset::Model { nodes: nodes.into(), ..asset::Model::default() }))
}

/// Opens a scene and gives it the cart, if it refers to that.
fn open_with_cart(text: &str) -> Scene {
    open_with(text, &[(model_path(), cart())])
}

/// Opens a scene and gives it those of `models` that it refers to, in order.
fn open_with(text: &str, models: &[(AssetRef, Arc<asset::Model>)]) -> Scene {
    let mut scene = Scene::with_registry(registry());
    read_text(scene.world_mut(), text, &path()).unwrap_or_else(|error| panic!("{error}\n{text}"));
    for (path, model) in models {
        if !scene.model_prefabs(path).is_empty() {
            scene.add_model(path.clone(), model.clone()).unwrap_or_else(|error| panic!("{error}\n{text}"));
        }
    }
    scene
}

/// A file of version 1 with some of everything. It must never be edited.
const VERSION_1: &str = include_str!("version-1.scene.json");
