//! The house and its deck. The floor is at y = 0, and the lake is toward +Z.

use glam::DVec2;
use longshot_ecs::{Edit, Result};
use longshot_scene::components::{Block, Opening, Shape, Wall};
use longshot_scene::library::Pattern;
use longshot_scene::materials::RoomFaces;

use super::kit::{Group, at, bevelled, from_library, material, paint, tinted, turned};
use super::{dining, lounge};

const EAVES: f64 = 3.2;
const RISE: f64 = 1.9;

pub(super) fn build(edit: &mut Edit) -> Result<()> {
    let mut house = Group::root(edit, "House", (at([0.0; 3]),))?;
    room(&mut house)?;
    roof(&mut house.group("Roof", (at([0.0, EAVES, 0.0]),))?)?;
    deck(&mut house.group("Deck", (at([0.0, -0.02, 3.2]),))?)?;
    dining::build(&mut house.group("Dining", (at(dining::PLACE),))?)?;
    lounge::build(&mut house.group("Lounge", (at([2.0, 0.0, -0.6]),))?)
}

fn room(house: &mut Group) -> Result<()> {
    let openings = [
        (Wall::Front, [0.0, 0.0], [7.2, 2.65]),
        (Wall::Left, [0.0, 0.8], [3.6, 1.7]),
        (Wall::Back, [-2.4, 0.9], [1.8, 1.5]),
    ];
    let opening =
        |(wall, offset, size)| Opening { wall, offset: DVec2::from(offset), size: DVec2::from(size) };
    let shell =
        Block { openings: openings.map(opening).into(), ..Block::new(Shape::Room, [9.0, 3.4, 6.4].into()) };
    let mut face = |name| from_library(house.edit, name).map(|material| house.edit.id(material).into());
    let faces = RoomFaces {
        floor: face("Oak Floor")?,
        back: face("Brick")?,
        outside: face("Weathered Wood")?,
        ..RoomFaces::default()
    };
    let [plaster, stone, pine] = ["Plaster", "Stone Wall", "Pine"].map(|name| from_library(house.edit, name));
    let (stone, pine) = (stone?, pine?);
    house.add("Room", (at([0.0, 1.5, 0.0]), shell, faces), plaster?)?;
    house.slab("Plinth", [9.1, 2.6, 6.5], [0.0, -1.5, 0.0], stone)?;
    house.slab("Chimney", [0.8, 8.4, 1.5], [4.91, 1.6, -0.6], stone)?;
    for x in [-3.0, -1.5, 0.0, 1.5, 3.0] {
        house.add(
            "Beam",
            (turned([x, 2.91, 0.0], [0.0, 90.0, 0.0]), bevelled([6.0, 0.18, 0.12], 0.008)),
            pine,
        )?;
    }
    let steel = material(house.edit, "Black Steel", paint([0.02, 0.02, 0.022], 0.45))?;
    let mut frames = house.group("Frames", (at([0.0; 3]),))?;
    for x in [-3.58, -2.6, 2.6, 3.58] {
        frames.slab("Post", [0.05, 2.65, 0.08], [x, 1.325, 3.1], steel)?;
    }
    frames.slab("Transom", [7.2, 0.05, 0.08], [0.0, 2.63, 3.1], steel)?;
    for z in [-1.78, -0.6, 0.6, 1.78] {
        frames.slab("Mullion", [0.08, 1.7, 0.05], [-4.4, 1.65, z], steel)?;
    }
    for x in [-3.28, -2.4, -1.52] {
        frames.slab("Mullion", [0.05, 1.5, 0.08], [x, 1.65, -3.1], steel)?;
    }
    frames.slab("Sill", [0.3, 0.04, 3.7], [-4.38, 0.81, 0.0], pine)
}

fn roof(roof: &mut Group) -> Result<()> {
    let boards = from_library(roof.edit, "Weathered Wood")?;
    let tiles = material(roof.edit, "Roof Tiles", tinted(Pattern::Terracotta, [0.5, 0.42, 0.42]))?;
    let pitch = RISE.atan2(3.2).to_degrees();
    for turn in [0.0, 180.0] {
        let mut side = roof.group("Side", (turned([0.0; 3], [0.0, turn, 0.0]),))?;
        side.solid("Gable", Shape::Wedge, [9.0, RISE, 3.2], at([0.0, RISE / 2.0, 1.6]), boards)?;
        let slope = turned([0.0, RISE * (1.0 - 1.8 / 3.2) + 0.06, 1.8], [pitch, 0.0, 0.0]);
        side.add("Tiles", (slope, bevelled([9.8, 0.12, 4.25], 0.02)), tiles)?;
    }
    Ok(())
}

fn deck(deck: &mut Group) -> Result<()> {
    let boards = from_library(deck.edit, "Weathered Wood")?;
    deck.slab("Boards", [10.0, 0.16, 3.6], [0.0, -0.08, 1.8], boards)?;
    deck.slab("Jetty", [1.8, 0.12, 9.0], [3.2, -0.86, 9.2], boards)?;
    let steps = Block { steps: 4, ..Block::new(Shape::Stairs, [1.6, 0.8, 1.2].into()) };
    deck.add("Steps", (at([3.2, -0.4, 4.2]), steps), boards)?;
    let under_deck = [-4.8, -1.6, 1.6, 4.8].map(|x| [x, -2.16, 3.4]);
    let by_jetty = [4.9, 7.8, 10.7, 13.6].into_iter().flat_map(|z| [2.25, 4.15].map(|x| [x, -2.4, z]));
    for place in under_deck.into_iter().chain(by_jetty) {
        deck.solid("Pile", Shape::Cylinder, [0.18, 4.0, 0.18], at(place), boards)?;
    }
    Ok(())
}
