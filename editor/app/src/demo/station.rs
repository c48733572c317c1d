//! The station, with its cabin.

use glam::Vec3;
use longshot_ecs::{Edit, Result};

use super::kit::{Group, at, glow, metal, paint, room, turned};
use longshot_scene::components::{Shape, Wall};

pub(super) const ALTITUDE: f64 = 400_000.0;

pub(super) fn build(edit: &mut Edit) -> Result<()> {
    let mut station = Group::root(edit, "Station", (at([0.0, ALTITUDE, 0.0]),))?;
    let (hull, truss) = (paint([0.78, 0.78, 0.76], 0.45), metal([0.5, 0.5, 0.52], 0.45));
    let lengthwise = |z| turned([0.0, 0.0, z], [90.0, 0.0, 0.0]);
    station.solid("Habitat", Shape::Cylinder, [4.4, 12.0, 4.4], lengthwise(-9.0), &hull)?;
    station.solid("Tunnel", Shape::Cylinder, [2.4, 4.0, 2.4], lengthwise(-17.0), &truss)?;
    station.solid(
        "Service module",
        Shape::Cylinder,
        [4.0, 8.0, 4.0],
        lengthwise(-23.0),
        &metal([1.0, 0.7, 0.25], 0.35),
    )?;
    station.solid("Nozzle", Shape::Cone, [3.0, 4.0, 3.0], lengthwise(-27.5), &truss)?;
    station.slab("Truss", [64.0, 0.8, 0.8], [0.0, 0.0, -17.0], &truss)?;
    for x in [-29.0, -22.0, -15.0, 15.0, 22.0, 29.0] {
        let place = turned([x, 0.0, -17.0], [35.0, 0.0, 0.0]);
        station.solid(
            "Solar wing",
            Shape::Box,
            [5.5, 0.08, 26.0],
            place,
            &paint([0.02, 0.045, 0.2], 0.25),
        )?;
    }
    cabin(&mut station.group("Cabin", (at([0.0; 3]),))?)
}

fn cabin(cabin: &mut Group) -> Result<()> {
    let openings = [
        (Wall::Front, [0.0, 0.6], [3.4, 2.6]),
        (Wall::Left, [0.0, 0.9], [3.6, 1.8]),
        (Wall::Right, [0.0, 0.9], [3.6, 1.8]),
    ];
    cabin.block(
        "Hull",
        room([5.0, 4.6, 6.0], 0.25, &openings),
        at([0.0; 3]),
        &paint([0.8, 0.8, 0.82], 0.5),
    )?;
    let dark = paint([0.04, 0.045, 0.055], 0.4);
    cabin.solid("Console", Shape::Wedge, [3.6, 1.4, 1.0], at([0.0, -1.35, -2.25]), &dark)?;
    for (x, color) in [(-1.2, [0.1, 0.6, 1.0]), (0.0, [0.2, 1.0, 0.6]), (1.2, [1.0, 0.5, 0.1])] {
        cabin.slab("Screen", [1.0, 0.65, 0.04], [x, 0.1, -2.72], &glow(color.into(), 55.0))?;
    }
    cabin.slab("Seat", [0.7, 0.5, 0.7], [-0.9, -1.8, -0.8], &paint([0.7, 0.2, 0.03], 0.8))?;
    let coin = turned([0.0, -0.2, 0.0], [70.0, 25.0, 0.0]);
    cabin.solid(
        "Floating coin",
        Shape::Cylinder,
        [0.024, 0.002, 0.024],
        coin,
        &metal([1.0, 0.76, 0.33], 0.3),
    )?;
    cabin.lamp("Light", [0.0, 1.99, 0.0], 2_500.0, Vec3::new(0.85, 0.93, 1.0), 8.0)
}
