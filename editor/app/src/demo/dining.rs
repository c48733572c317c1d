//! The table, its chairs, and what lies on it.

use glam::{DVec3, Vec3};
use longshot_ecs::{Edit, Entity, Prefab, Result};
use longshot_scene::components::{PointLight, Shape, Transform};
use longshot_scene::materials::Surface;
use longshot_scene::shapes::{Lathe, Tree};

use super::kit::{Group, at, bevelled, from_library, glow, lathe, material, paint, turned};

pub(super) const PLACE: [f64; 3] = [-0.7, 0.0, 1.55];
const TOP: f64 = 0.75;
/// Where the coin lies, in the house's frame.
pub(super) const COIN: DVec3 = DVec3::new(PLACE[0], TOP, PLACE[2] - 0.1);

pub(super) fn build(dining: &mut Group) -> Result<()> {
    let walnut = from_library(dining.edit, "Walnut")?;
    dining.slab("Table", [2.0, 0.04, 0.95], [0.0, TOP - 0.02, 0.0], walnut)?;
    dining.slab("Apron", [1.76, 0.07, 0.72], [0.0, TOP - 0.075, 0.0], walnut)?;
    for [x, z] in corners(0.88, 0.36) {
        dining.add("Leg", (at([x, 0.0, z]), leg(0.71, 0.035)), walnut)?;
    }
    let chair = chair(dining.edit)?;
    for (x, z, turn) in [(-0.55, -0.62, 6.0), (0.55, -0.7, -12.0), (-1.2, 0.05, 85.0), (1.25, 0.1, -100.0)] {
        dining.instance(chair, turned([x, 0.0, z], [0.0, turn, 0.0]))?;
    }
    coin(&mut dining.group("Coin", (Transform::at(COIN - DVec3::from(PLACE)),))?)?;
    still_life(&mut dining.group("Still life", (at([0.0, TOP, 0.0]),))?)?;
    pendant(&mut dining.group("Pendant", (at([0.0, 2.0, 0.0]),))?)
}

pub(super) fn corners(x: f64, z: f64) -> [[f64; 2]; 4] {
    [[-x, -z], [x, -z], [-x, z], [x, z]]
}

pub(super) fn leg(height: f32, radius: f32) -> Lathe {
    Lathe { sides: 12, ..lathe(0, &[[0.0, 0.0], [0.55 * radius, 0.0], [radius, height], [0.0, height]]) }
}

/// It faces +Z.
fn chair(edit: &mut Edit) -> Result<Entity> {
    let (pine, leather) = (from_library(edit, "Pine")?, from_library(edit, "Leather")?);
    let mut chair = Group::root(edit, "Chair", (Prefab, Transform::IDENTITY))?;
    chair.slab("Frame", [0.44, 0.035, 0.42], [0.0, 0.425, 0.0], pine)?;
    chair.add("Seat", (at([0.0, 0.455, 0.015]), bevelled([0.41, 0.04, 0.37], 0.015)), leather)?;
    for [x, z] in corners(0.185, 0.175) {
        chair.add("Leg", (at([x, 0.0, z]), leg(0.41, 0.02)), pine)?;
    }
    let mut back = chair.group("Back", (turned([0.0, 0.44, -0.19], [-9.0, 0.0, 0.0]),))?;
    for x in [-0.18, -0.09, 0.0, 0.09, 0.18] {
        back.add("Spindle", (at([x, 0.0, 0.0]), leg(0.34, 0.011)), pine)?;
    }
    back.slab("Rail", [0.46, 0.08, 0.026], [0.0, 0.37, 0.0], pine)?;
    Ok(chair.entity)
}

/// Two metals, 26 mm across, with a ring of beads and a compass rose.
fn coin(coin: &mut Group) -> Result<()> {
    let metal = |color, roughness| Surface { metallic: 1.0, ..paint(color, roughness) };
    let gold = material(coin.edit, "Gold", metal([1.0, 0.72, 0.3], 0.34))?;
    let silver = material(coin.edit, "Silver", metal([0.9, 0.89, 0.86], 0.42))?;
    let in_millimetres = |profile: &[[f32; 2]]| {
        let metres: Vec<_> = profile.iter().map(|point| point.map(|length| length / 1000.0)).collect();
        Lathe { sides: 96, ..lathe(0, &metres) }
    };
    let rim = [[0.0, 0.0], [13.0, 0.0], [13.0, 2.1], [12.8, 2.3], [12.0, 2.3], [11.8, 1.9], [8.6, 1.9]];
    coin.add("Ring", (at([0.0; 3]), in_millimetres(&rim)), gold)?;
    let core = [[8.7, 1.8], [8.7, 2.1], [8.3, 2.1], [8.1, 1.9], [0.0, 1.9]];
    coin.add("Core", (at([0.0; 3]), in_millimetres(&core)), silver)?;
    let bead = in_millimetres(&[[0.55, 0.0], [0.45, 0.25], [0.25, 0.4], [0.0, 0.45]]);
    for step in 0..32 {
        let (x, z) = f64::to_radians(f64::from(step) * 11.25).sin_cos();
        coin.add("Bead", (at([x * 0.0103, 0.0019, z * 0.0103]), Lathe { sides: 10, ..bead.clone() }), gold)?;
    }
    let pyramid = Lathe { sides: 4, ..in_millimetres(&[[1.5, 0.0], [0.0, 0.7]]) };
    for (turn, length) in [(20.0, 5.0), (110.0, 5.0), (65.0, 3.2), (155.0, 3.2)] {
        let place = turned([0.0, 0.0019, 0.0], [0.0, turn, 0.0]);
        coin.add(
            "Point",
            (Transform { scale: DVec3::new(1.0, 1.0, length), ..place }, pyramid.clone()),
            gold,
        )?;
    }
    Ok(())
}

fn still_life(table: &mut Group) -> Result<()> {
    let porcelain = material(table.edit, "Porcelain", paint([0.8, 0.79, 0.75], 0.15))?;
    let glaze = material(table.edit, "Blue Glaze", paint([0.02, 0.08, 0.2], 0.12))?;
    let peel = material(table.edit, "Orange Peel", paint([0.85, 0.24, 0.01], 0.42))?;
    let saucer = [[0.0, 0.0], [0.04, 0.0], [0.075, 0.014], [0.074, 0.018], [0.04, 0.005], [0.0, 0.005]];
    table.add("Saucer", (at([0.1, 0.0, 0.17]), lathe(2, &saucer)), porcelain)?;
    let cup =
        [[0.0, 0.0], [0.024, 0.0], [0.04, 0.02], [0.042, 0.062], [0.039, 0.062], [0.036, 0.02], [0.0, 0.006]];
    table.add("Cup", (at([0.1, 0.005, 0.17]), lathe(3, &cup)), porcelain)?;
    let bowl =
        [[0.0, 0.0], [0.07, 0.0], [0.13, 0.03], [0.15, 0.075], [0.143, 0.075], [0.12, 0.03], [0.0, 0.01]];
    table.add("Bowl", (at([-0.55, 0.0, 0.12]), lathe(3, &bowl)), porcelain)?;
    let in_bowl = [[-0.6, 0.056, 0.1], [-0.52, 0.056, 0.08], [-0.54, 0.056, 0.165], [-0.555, 0.115, 0.115]];
    for place in in_bowl.into_iter().chain([[-0.2, 0.036, 0.2]]) {
        table.solid("Orange", Shape::Sphere, [0.078, 0.072, 0.078], at(place), peel)?;
    }
    let vase = Transform { scale: DVec3::splat(0.36), ..at([0.42, 0.0, 0.25]) };
    table.add("Vase", (vase, Lathe::default()), glaze)?;
    let sprigs = Tree { height: 0.45, width: 0.34, leaves: 1100, seed: 3, ..Tree::default() };
    table.group("Sprigs", (at([0.42, 0.1, 0.25]), sprigs)).map(drop)
}

fn pendant(pendant: &mut Group) -> Result<()> {
    let (brass, bulb) = (from_library(pendant.edit, "Brass")?, material(pendant.edit, "Bulb", glow(400.0))?);
    let shade =
        [[0.0, 0.17], [0.15, 0.15], [0.22, 0.0], [0.225, 0.0], [0.16, 0.16], [0.02, 0.18], [0.02, 0.24]];
    pendant.add("Shade", (at([0.0; 3]), lathe(3, &shade)), brass)?;
    pendant.solid("Rod", Shape::Cylinder, [0.012, 0.8, 0.012], at([0.0, 0.58, 0.0]), brass)?;
    pendant.solid("Bulb", Shape::Sphere, [0.07; 3], at([0.0, 0.11, 0.0]), bulb)?;
    pendant.group("Light", (at([0.0, -0.04, 0.0]), lamp(500.0))).map(drop)
}

pub(super) fn lamp(lumens: f32) -> PointLight {
    PointLight { lumens, color: Vec3::ONE, kelvin: 3300.0, range: 12.0, ..PointLight::default() }
}
