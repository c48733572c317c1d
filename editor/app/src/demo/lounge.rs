//! The sofa, the hearth and the books.

use fastrand::Rng;
use longshot_ecs::Result;
use longshot_scene::components::{Shape, Transform};
use longshot_scene::library::Pattern;
use longshot_scene::shapes::Tree;

use super::dining::{corners, lamp, leg};
use super::kit::{Group, at, bevelled, cloth, from_library, glow, lathe, material, paint, tinted, turned};

pub(super) fn build(lounge: &mut Group) -> Result<()> {
    let wool = material(lounge.edit, "Wool", tinted(Pattern::Carpet, [0.55, 0.5, 0.42]))?;
    lounge.slab("Rug", [2.9, 0.02, 2.4], [-0.2, 0.01, 0.3], wool)?;
    sofa(&mut lounge.group("Sofa", (at([-0.2, 0.0, -1.8]),))?)?;
    low_table(&mut lounge.group("Low table", (at([-0.2, 0.02, 0.0]),))?)?;
    hearth(&mut lounge.group("Hearth", (turned([2.05, 0.0, 0.0], [0.0, -90.0, 0.0]),))?)?;
    shelves(&mut lounge.group("Shelves", (at([-2.45, 0.0, -2.24]),))?)?;
    floor_lamp(&mut lounge.group("Floor lamp", (at([1.5, 0.0, -1.85]),))?)?;
    let clay = material(lounge.edit, "Clay", paint([0.42, 0.17, 0.08], 0.85))?;
    let pot = [[0.0, 0.0], [0.17, 0.0], [0.24, 0.42], [0.21, 0.42], [0.205, 0.37], [0.0, 0.37]];
    let mut plant = lounge.group("Plant", (at([1.75, 0.0, 2.9]),))?;
    plant.add("Pot", (at([0.0; 3]), lathe(0, &pot)), clay)?;
    let fig = Tree { height: 1.6, width: 0.95, leaves: 2600, seed: 5, ..Tree::default() };
    plant.group("Fig", (at([0.0, 0.37, 0.0]), fig)).map(drop)
}

fn sofa(sofa: &mut Group) -> Result<()> {
    let teal = material(sofa.edit, "Teal Linen", cloth([0.035, 0.13, 0.14]))?;
    let ochre = material(sofa.edit, "Ochre Linen", cloth([0.6, 0.33, 0.06]))?;
    let walnut = from_library(sofa.edit, "Walnut")?;
    let soft = |place: Transform, size| (place, bevelled(size, 0.045));
    sofa.add("Base", soft(at([0.0, 0.22, 0.0]), [2.2, 0.16, 0.9]), teal)?;
    sofa.add("Back", soft(at([0.0, 0.5, -0.4]), [2.2, 0.6, 0.14]), teal)?;
    for side in [-1.0, 1.0] {
        sofa.add("Arm", soft(at([side * 1.14, 0.39, 0.0]), [0.17, 0.5, 0.94]), teal)?;
        let leaning = turned([side * 0.8, 0.63, -0.04], [-22.0, -side * 24.0, side * 5.0]);
        sofa.add("Cushion", soft(leaning, [0.42, 0.4, 0.13]), ochre)?;
    }
    for x in [-0.7, 0.0, 0.7] {
        sofa.add("Seat", soft(at([x, 0.37, 0.08]), [0.7, 0.16, 0.78]), teal)?;
        sofa.add("Rest", soft(turned([x, 0.66, -0.26], [-12.0, 0.0, 0.0]), [0.69, 0.46, 0.17]), teal)?;
    }
    corners(1.08, 0.36)
        .into_iter()
        .try_for_each(|[x, z]| sofa.add("Leg", (at([x, 0.0, z]), leg(0.15, 0.03)), walnut))
}

fn low_table(table: &mut Group) -> Result<()> {
    let (marble, brass) = (from_library(table.edit, "Marble")?, from_library(table.edit, "Brass")?);
    let top = [[0.0, 0.0], [0.48, 0.0], [0.5, 0.015], [0.5, 0.03], [0.0, 0.03]];
    table.add("Top", (at([0.0, 0.36, 0.0]), lathe(0, &top)), marble)?;
    let foot = [[0.26, 0.0], [0.26, 0.015], [0.04, 0.04], [0.03, 0.3], [0.14, 0.36]];
    table.add("Foot", (at([0.0; 3]), lathe(3, &foot)), brass)
}

fn hearth(hearth: &mut Group) -> Result<()> {
    let (stone, walnut) = (from_library(hearth.edit, "Stone Wall")?, from_library(hearth.edit, "Walnut")?);
    let soot = material(hearth.edit, "Soot", paint([0.015; 3], 1.0))?;
    hearth.slab("Breast", [1.7, 2.1, 0.5], [0.0, 1.95, 0.0], stone)?;
    for x in [-0.66, 0.66] {
        hearth.slab("Jamb", [0.38, 0.9, 0.5], [x, 0.45, 0.0], stone)?;
    }
    hearth.slab("Back", [0.96, 0.9, 0.06], [0.0, 0.45, -0.2], soot)?;
    hearth.slab("Slab", [1.9, 0.05, 0.8], [0.0, 0.025, 0.15], soot)?;
    hearth.slab("Mantel", [1.9, 0.1, 0.22], [0.0, 1.2, 0.32], walnut)?;
    for (place, turn) in [([0.0, 0.11, -0.05], 4.0), ([0.03, 0.11, 0.1], -7.0), ([0.0, 0.21, 0.03], 16.0)] {
        hearth.solid("Log", Shape::Cylinder, [0.12, 0.6, 0.12], turned(place, [0.0, turn, 90.0]), walnut)?;
    }
    Ok(())
}

fn shelves(shelves: &mut Group) -> Result<()> {
    const BINDINGS: [(&str, [f32; 3]); 5] = [
        ("Red Binding", [0.3, 0.04, 0.03]),
        ("Blue Binding", [0.03, 0.07, 0.17]),
        ("Cream Binding", [0.7, 0.64, 0.5]),
        ("Green Binding", [0.05, 0.13, 0.07]),
        ("Tan Binding", [0.4, 0.22, 0.08]),
    ];
    let (walnut, mut rng) = (from_library(shelves.edit, "Walnut")?, Rng::with_seed(2));
    for x in [-0.7, 0.7] {
        shelves.slab("Side", [0.03, 2.1, 0.32], [x, 1.05, 0.0], walnut)?;
    }
    shelves.slab("Top", [1.43, 0.03, 0.32], [0.0, 2.115, 0.0], walnut)?;
    for level in [0.1, 0.5, 0.9, 1.3, 1.7] {
        shelves.slab("Shelf", [1.37, 0.03, 0.3], [0.0, level - 0.015, 0.0], walnut)?;
        let (mut x, end) = (-0.68, 0.1 + 0.5 * rng.f64());
        while x < end {
            let size = [0.025 + 0.03 * rng.f64(), 0.2 + 0.11 * rng.f64(), 0.17 + 0.05 * rng.f64()];
            let (name, color) = BINDINGS[rng.usize(..BINDINGS.len())];
            let binding = material(shelves.edit, name, paint(color, 0.7))?;
            shelves.solid(
                "Book",
                Shape::Box,
                size,
                at([x + size[0] / 2.0, level + size[1] / 2.0, 0.02]),
                binding,
            )?;
            x += size[0] + 0.002;
        }
    }
    Ok(())
}

fn floor_lamp(stand: &mut Group) -> Result<()> {
    let (brass, paper) =
        (from_library(stand.edit, "Brass")?, material(stand.edit, "Lit Paper", glow(120.0))?);
    let stem = [[0.16, 0.0], [0.16, 0.02], [0.012, 0.03], [0.012, 1.4], [0.0, 1.4]];
    stand.add("Stem", (at([0.0; 3]), lathe(0, &stem)), brass)?;
    let shade = [[0.245, 0.0], [0.25, 0.0], [0.19, 0.32], [0.185, 0.32], [0.245, 0.0]];
    stand.add("Shade", (at([0.0, 1.36, 0.0]), lathe(0, &shade)), paper)?;
    stand.group("Light", (at([0.0, 1.52, 0.0]), lamp(1100.0))).map(drop)
}
