//! Tests of queries, and the components that they share.

mod brute_force;
mod language;
mod limits;
mod observers;
mod random;
mod typed;

use crate::*;

#[derive(Component, Debug, Clone, Default, PartialEq)]
struct Light {
    lumens: f32,
    color: glam::Vec3,
    shadows: bool,
    label: String,
    mode: Mode,
}

#[derive(Reflect, Debug, Clone, Copy, Default, PartialEq)]
enum Mode {
    #[default]
    Steady,
    Flicker,
}

#[derive(Component, Debug, Clone, Default, PartialEq)]
struct Spin {
    speed: i32,
}

#[derive(Component, Debug, Clone, Default, PartialEq)]
struct Block;

#[derive(Component, Debug, Clone, Default, PartialEq)]
struct Aim {
    target: EntityRef,
}

fn lit(lumens: f32) -> Light {
    Light { lumens, ..Light::default() }
}

fn at(world: &World, path: &str) -> Entity {
    world.lookup(path).unwrap()
}

fn paths(world: &World, entities: &[Entity]) -> String {
    entities.iter().map(|&entity| world.path(entity)).collect::<Vec<_>>().join(", ")
}

fn transitive() -> RelationRules {
    RelationRules { transitive: true, ..RelationRules::default() }
}

/// Two rooms with things in them, people who like each other and live in nested places, and a prefab.
fn town() -> World {
    let mut world = World::new();
    let build = |edit: &mut Edit| -> Result<()> {
        let room = edit.spawn("Room", None, (Spin { speed: 3 },))?;
        let desk = Light { shadows: true, label: "warm, low".into(), mode: Mode::Flicker, ..lit(0.1) };
        edit.spawn("Desk lamp", Some(room), (desk,))?;
        let shelf = edit.spawn("Shelf", Some(room), (Block,))?;
        edit.spawn("Box (old)", Some(shelf), (Block, Spin { speed: 1 }))?;
        let shed = edit.spawn("Shed", None, ())?;
        edit.spawn("Bench", Some(shed), (Block, Aim { target: edit.id(room).into() }))?;
        let lamp = edit.spawn("Lamp", None, (Prefab, lit(800.0)))?;
        let variant = edit.instantiate("Red lamp", None, lamp)?;
        edit.set(variant, Prefab)?;
        edit.instantiate("Porch", Some(shed), variant)?;

        let [ann, bob, cy] = ["Ann", "Bob", "Cy"].map(|name| edit.spawn(name, None, ()).unwrap());
        for (source, target) in [(ann, bob), (bob, ann), (cy, ann), (cy, shelf)] {
            edit.relate(source, "Likes", target)?;
        }
        edit.set_pair(cy, "Likes", ann, Spin { speed: 7 })?;
        edit.define_relation("In", transitive())?;
        edit.relate(ann, "In", shed)?;
        edit.relate(shed, "In", room)?;
        edit.set_singleton(Spin { speed: 9 })
    };
    build(&mut world.edit()).unwrap();
    world
}
