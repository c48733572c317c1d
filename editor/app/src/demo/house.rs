//! The house, with its terrace, pool and furniture. The ground floor's surface is at `FLOOR`.

use glam::Vec3;
use longshot_ecs::{Edit, Result};

use super::kit::{Group, WARM, at, glow, metal, paint, room, turned};
use longshot_scene::components::{Block, MaterialOverride, Shape, Wall};

const FLOOR: f64 = 0.62;
/// The middle of the coin's upper face.
pub(super) const COIN: [f64; 3] = [-1.7, FLOOR + 0.752, 0.9];

pub(super) fn build(edit: &mut Edit) -> Result<()> {
    let mut house = Group::root(edit, "House", (at([0.0; 3]),))?;
    shell(&mut house)?;
    terrace(&mut house.group("Terrace", (at([0.0; 3]),))?)?;
    dining(&mut house.group("Dining", (at([-2.0, FLOOR, 0.6]),))?)?;
    lounge(&mut house.group("Lounge", (at([1.2, FLOOR, -1.2]),))?)
}

fn timber() -> MaterialOverride {
    paint([0.3, 0.14, 0.055], 0.55)
}

fn steel() -> MaterialOverride {
    metal([0.09, 0.09, 0.1], 0.4)
}

fn shell(house: &mut Group) -> Result<()> {
    let (plaster, stone) = (paint([0.8, 0.78, 0.72], 0.85), paint([0.2, 0.19, 0.18], 0.8));
    let openings = [
        (Wall::Front, [-0.4, 0.0], [7.0, 2.6]),
        (Wall::Back, [-2.0, 0.7], [3.6, 1.7]),
        (Wall::Left, [0.0, 0.7], [3.4, 1.7]),
        (Wall::Right, [0.0, 0.0], [1.2, 2.2]),
    ];
    house.block("Living room", room([9.0, 3.4, 6.4], 0.2, &openings), at([-1.0, 2.1, 0.0]), &plaster)?;
    house.slab(
        "Floorboards",
        [8.6, 0.02, 6.0],
        [-1.0, FLOOR - 0.01, 0.0],
        &paint([0.42, 0.24, 0.11], 0.35),
    )?;
    let openings = [(Wall::Left, [0.0, 0.0], [1.2, 2.2]), (Wall::Front, [0.3, 0.8], [2.2, 1.4])];
    house.block("Study", room([4.0, 3.4, 5.2], 0.2, &openings), at([5.5, 2.1, 0.0]), &stone)?;
    let openings = [(Wall::Front, [0.0, 0.3], [5.6, 2.0]), (Wall::Left, [0.4, 0.8], [3.6, 1.3])];
    house.block("Bedroom", room([6.6, 3.0, 7.4], 0.2, &openings), at([3.6, 5.5, 1.0]), &timber())?;
    house.slab("Bedroom wall", [6.2, 2.6, 0.05], [3.6, 5.5, -2.45], &plaster)?;
    house.slab("Bed", [2.0, 0.5, 2.2], [4.4, 4.45, 1.0], &paint([0.7, 0.68, 0.62], 0.9))?;
    house.slab("Roof", [14.6, 0.2, 8.6], [0.7, 3.9, 0.5], &plaster)?;
    house.slab("Upper roof", [7.4, 0.16, 8.4], [3.6, 7.08, 1.1], &plaster)?;
    house.slab("Chimney", [1.1, 3.0, 1.6], [-3.6, 5.5, -1.6], &stone)?;
    for x in [-3.4, 0.8] {
        house.slab("Mullion", [0.07, 2.6, 0.12], [x, 1.9, 3.1], &steel())?;
    }
    for x in [2.65, 4.55] {
        house.slab("Mullion", [0.07, 2.0, 0.12], [x, 5.5, 4.6], &steel())?;
    }
    for x in [-6.2, 7.6] {
        house.solid("Column", Shape::Cylinder, [0.14, 3.4, 0.14], at([x, 2.1, 4.4]), &steel())?;
    }
    house.lamp("Dining light", [-2.0, 3.55, 0.6], 9_000.0, WARM, 10.0)?;
    house.lamp("Study light", [5.5, 3.55, 0.4], 5_000.0, WARM, 6.0)?;
    house.lamp("Bedroom light", [3.6, 6.75, 0.6], 10_000.0, WARM, 8.0)
}

fn terrace(terrace: &mut Group) -> Result<()> {
    let paving = paint([0.46, 0.43, 0.38], 0.75);
    terrace.slab("Plinth", [17.0, 1.4, 11.0], [0.5, -0.3, 1.2], &paving)?;
    let steps = Block { steps: 3, ..Block::new(Shape::Stairs, [3.0, 0.4, 1.2].into()) };
    terrace.block("Steps", steps, at([-4.5, 0.2, 7.3]), &paving)?;
    for step in 0..7 {
        let along = f64::from(step);
        terrace.slab(
            "Stepping stone",
            [1.7, 0.1, 0.8],
            [-4.5 - along * 0.12, 0.0, 8.7 + along * 1.15],
            &paving,
        )?;
    }
    let basin = room([9.6, 1.4, 4.6], 0.3, &[(Wall::Ceiling, [0.0, 0.0], [9.0, 4.0])]);
    terrace.block("Pool", basin, at([3.2, -0.3, 9.0]), &paving)?;
    terrace.slab("Water", [9.0, 0.02, 4.0], [3.2, 0.3, 9.0], &paint([0.01, 0.09, 0.12], 0.04))?;
    for z in [8.5, 12.0] {
        let mut bollard = terrace.group("Bollard", (at([-6.4, 0.0, z]),))?;
        bollard.slab("Post", [0.12, 0.6, 0.12], [0.0, 0.3, 0.0], &steel())?;
        bollard.slab("Glass", [0.12, 0.12, 0.12], [0.0, 0.66, 0.0], &glow(WARM, 500.0))?;
    }
    terrace.solid("Steel ball", Shape::Sphere, [1.1; 3], at([7.6, 0.95, 5.7]), &metal([0.92; 3], 0.06))?;
    let lacquer = MaterialOverride { clearcoat: Some(1.0), ..paint([0.55, 0.03, 0.02], 0.4) };
    terrace.solid("Lacquered ball", Shape::Sphere, [0.7; 3], at([6.4, 0.75, 6.0]), &lacquer)
}

fn dining(dining: &mut Group) -> Result<()> {
    dining.slab("Table", [2.0, 0.04, 1.0], [0.0, 0.73, 0.0], &paint([0.11, 0.05, 0.022], 0.9))?;
    for x in [-0.85, 0.85] {
        dining.slab("Trestle", [0.05, 0.71, 0.8], [x, 0.355, 0.0], &steel())?;
    }
    for x in [-0.5, 0.5] {
        let mut chair = dining.group("Chair", (at([x, 0.0, -0.8]),))?;
        chair.slab("Seat", [0.44, 0.05, 0.44], [0.0, 0.45, 0.0], &timber())?;
        chair.solid(
            "Back",
            Shape::Box,
            [0.44, 0.4, 0.03],
            turned([0.0, 0.7, -0.23], [-8.0, 0.0, 0.0]),
            &timber(),
        )?;
        chair.solid("Foot", Shape::Cone, [0.4, 0.45, 0.4], at([0.0, 0.225, 0.0]), &steel())?;
    }
    let gold = metal([1.0, 0.76, 0.33], 0.28);
    let mut coin = dining.group("Coin", (at([0.3, 0.751, 0.3]),))?;
    coin.solid("Ring", Shape::Cylinder, [0.024, 0.002, 0.024], at([0.0; 3]), &gold)?;
    coin.solid("Core", Shape::Cylinder, [0.016, 0.0024, 0.016], at([0.0; 3]), &metal([0.95; 3], 0.35))?;
    for angle in [0.0, 45.0] {
        coin.solid("Star", Shape::Box, [0.007, 0.003, 0.007], turned([0.0; 3], [0.0, angle, 0.0]), &gold)?;
    }
    let glass = MaterialOverride { transmission: Some(1.0), ..paint([0.75, 0.95, 0.9], 0.02) };
    dining.solid("Marble", Shape::Sphere, [0.018; 3], at([0.265, 0.759, 0.26]), &glass)?;
    dining.solid(
        "Vase",
        Shape::Cylinder,
        [0.09, 0.24, 0.09],
        at([-0.1, 0.87, -0.15]),
        &paint([0.02, 0.1, 0.3], 0.12),
    )?;
    dining.solid(
        "Orange",
        Shape::Sphere,
        [0.075; 3],
        at([0.42, 0.7875, 0.02]),
        &paint([0.85, 0.27, 0.01], 0.45),
    )
}

fn lounge(lounge: &mut Group) -> Result<()> {
    let cloth = paint([0.03, 0.16, 0.17], 0.95);
    lounge.slab("Rug", [3.0, 0.02, 2.4], [0.0, 0.01, 0.4], &paint([0.5, 0.42, 0.3], 1.0))?;
    lounge.slab("Sofa", [2.4, 0.42, 0.9], [0.0, 0.23, -1.0], &cloth)?;
    lounge.slab("Sofa back", [2.4, 0.85, 0.22], [0.0, 0.445, -1.56], &cloth)?;
    lounge.slab("Painting", [1.8, 1.0, 0.04], [0.0, 1.75, -1.78], &paint([0.6, 0.12, 0.04], 0.6))?;
    lounge.solid(
        "Floor lamp",
        Shape::Sphere,
        [0.45; 3],
        at([1.65, 0.225, -1.2]),
        &glow(Vec3::new(1.0, 0.8, 0.55), 200.0),
    )
}
