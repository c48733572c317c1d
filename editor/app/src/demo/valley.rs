//! The heightfield round the house, and what stands on it.

use glam::{DQuat, DVec2};
use longshot_ecs::{Edit, Entity, Prefab, Result};

use super::kit::{Group, at, paint, spawn, turned};
use longshot_scene::Extractor;
use longshot_scene::components::{Shape, Transform};
use longshot_scene::terrain::{Brush, Noise, Scatter, Terrain, TerrainStore};
use longshot_scene::timeline::{Keyframes, PropertyKey, PropertyTrack, Wrap};

pub(super) fn build(edit: &mut Edit) -> Result<()> {
    let noise =
        Some(Noise { seed: 7, hills: 7.0, ridges: 0.8, clearing: 0.06, coast: 0.35, ..Noise::default() });
    let terrain = Terrain { noise, resolution: 513, ..Terrain::from_noise(12_000.0, 1_100.0, 0) };
    let field = TerrainStore::default().extract(&terrain, None);
    let (pine, boulder) = (pine(edit)?, boulder(edit)?);
    let level = field.point_at(DVec2::ZERO).y;
    let mut valley = Group::root(edit, "Valley", (at([0.0, -level, 0.0]), terrain))?;

    let kinds = [("Pine", pine, 0.22, 330.0, 26.0), ("Boulder", boulder, 0.3, 110.0, 15.0)];
    for (seed, (name, prefab, density, radius, clearance)) in (1..).zip(kinds) {
        let scatter = Scatter { density, slopes: [0.0, 32.0], size_variation: 0.4, lean: 0.1, seed };
        let group = valley.group(&format!("{name}s"), (Transform::IDENTITY,))?;
        for (_, place) in scatter.under(&field, &Brush { radius, strength: 1.0, falloff: 0.8 }, DVec2::ZERO) {
            // The meadow in front of the house stays open, for the sun and the camera.
            let (x, z) = (place.translation.x, place.translation.z);
            if x.hypot(z) > clearance && (prefab == boulder || z < 8.0 || x.hypot(z) > 110.0) {
                let thing = spawn(group.edit, Some(group.entity), name, ())?;
                group.edit.set_base(thing, Some(prefab))?;
                group.edit.set(thing, place)?;
            }
        }
    }
    let site = field.point_at(DVec2::new(-6.0, -85.0)).to_array();
    turbine(&mut valley.group("Wind turbine", (turned(site, [0.0, -35.0, 0.0]),))?)
}

fn pine(edit: &mut Edit) -> Result<Entity> {
    let mut pine = Group::root(edit, "Pine", (Prefab, Transform::IDENTITY))?;
    pine.solid(
        "Trunk",
        Shape::Cylinder,
        [0.4, 3.4, 0.4],
        at([0.0, 1.0, 0.0]),
        &paint([0.09, 0.05, 0.03], 0.9),
    )?;
    for (width, height, y) in [(5.0, 5.0, 4.4), (3.8, 4.4, 6.9), (2.5, 3.8, 9.2)] {
        pine.solid(
            "Boughs",
            Shape::Cone,
            [width, height, width],
            at([0.0, y, 0.0]),
            &paint([0.025, 0.075, 0.028], 0.95),
        )?;
    }
    Ok(pine.entity)
}

fn boulder(edit: &mut Edit) -> Result<Entity> {
    let mut boulder = Group::root(edit, "Boulder", (Prefab, Transform::IDENTITY))?;
    let granite = paint([0.2, 0.19, 0.18], 0.85);
    boulder.solid("Stone", Shape::Box, [1.2, 0.8, 0.9], turned([0.0; 3], [24.0, 0.0, 17.0]), &granite)?;
    boulder.solid(
        "Stone",
        Shape::Wedge,
        [1.1, 0.9, 1.2],
        turned([0.4, 0.1, 0.2], [-12.0, 50.0, 9.0]),
        &granite,
    )?;
    Ok(boulder.entity)
}

fn turbine(turbine: &mut Group) -> Result<()> {
    let white = paint([0.8; 3], 0.4);
    turbine.solid("Mast", Shape::Cylinder, [1.0, 30.0, 1.0], at([0.0, 14.0, 0.0]), &white)?;
    turbine.solid("Nacelle", Shape::Sphere, [1.7, 1.7, 4.4], at([0.0, 29.0, 0.0]), &white)?;
    let quarter_turn = |quarter: u8| PropertyKey {
        time: f64::from(quarter) * 1.5,
        value: DQuat::from_rotation_z(-f64::from(quarter) * std::f64::consts::FRAC_PI_2).to_array().into(),
        ..PropertyKey::default()
    };
    let keys = (0..=4).map(quarter_turn).collect();
    let turning = Keyframes {
        tracks: vec![PropertyTrack { property: "Transform.rotation".into(), wrap: Wrap::Loop, keys }],
    };
    let mut rotor = turbine.group("Rotor", (at([0.0, 29.0, 1.8]), turning))?;
    for angle in [20.0, 140.0, 260.0] {
        let mut arm = rotor.group("Arm", (turned([0.0; 3], [0.0, 0.0, angle]),))?;
        arm.solid("Blade", Shape::Cone, [1.2, 13.0, 0.25], at([0.0, 6.5, 0.0]), &white)?;
    }
    Ok(())
}
