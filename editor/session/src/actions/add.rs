//! The Add menu. Blocks stand in front of the camera; lights and cameras are born with its pose.

use glam::{DVec2, DVec3};
use longshot_ecs::Bundle;
use longshot_scene::Projection;
use longshot_scene::components::{
    Block, Camera, DirectionalLight, Opening, PointLight, Shape, SpotLight, Transform, Wall,
};

use super::select;
use crate::{Command, CommandResult, Session};

/// A block is put no further away than this many of its own sizes, so that it can be seen.
const FARTHEST_SIZES: f64 = 25.0;
/// Otherwise it hangs this many of its sizes ahead.
const AHEAD_SIZES: f64 = 3.0;

pub(super) fn register(session: &mut Session) {
    let shapes = [
        ("add_block", "Block", Shape::Box, DVec3::ONE),
        ("add_block_wedge", "Wedge", Shape::Wedge, DVec3::new(1.0, 1.0, 2.0)),
        ("add_block_cylinder", "Cylinder", Shape::Cylinder, DVec3::ONE),
        ("add_block_sphere", "Sphere", Shape::Sphere, DVec3::ONE),
        ("add_block_stairs", "Stairs", Shape::Stairs, DVec3::new(1.2, 1.4, 2.2)),
        ("add_block_room", "Room", Shape::Room, DVec3::new(6.0, 3.0, 5.0)),
    ];
    for (id, name, shape, size) in shapes {
        let command =
            Command::new(id, format!("Add {name}"), move |session| add_block(session, name, shape, size));
        let command = command.help("Add a solid in front of the camera.").menu("Add").group(0);
        session.commands.add(command.keys(if shape == Shape::Box { &["B"] } else { &[] }));
    }
    let at_view = [
        Command::new("add_point_light", "Add Point Light", |s| {
            add_at_view(s, "Point Light", PointLight::default())
        }),
        Command::new("add_spot_light", "Add Spot Light", |s| {
            add_at_view(s, "Spot Light", SpotLight::default())
        }),
        Command::new("add_directional_light", "Add Directional Light", add_directional_light),
        Command::new("add_camera", "Add Camera", add_camera),
    ];
    for command in at_view {
        session
            .commands
            .add(command.help("It is born where the view is, facing the same way.").menu("Add").group(1));
    }
    let empty =
        |session: &mut Session| add(session, "Entity", (Transform::at(ahead(session, DVec3::ONE).0),));
    session.commands.add(Command::new("add_empty", "Add Empty Entity", empty).menu("Add").group(2));
}

fn add(session: &mut Session, name: &str, components: impl Bundle) -> CommandResult {
    let entity =
        session.active_mut().edit(&format!("Add {name}"), |edit| edit.spawn(name, None, components))?;
    select(session, [entity]);
    Ok(())
}

/// A place in the middle of the view for something of `size`, and the way that is clear of what is there.
fn ahead(session: &Session, size: DVec3) -> (DVec3, DVec3) {
    let viewport = session.viewports.active();
    let (view, middle) = (viewport.view(), viewport.rect.size * 0.5);
    let place = session.placement_at(viewport.id, middle);
    let ray = crate::picking::visible_ray(&view, middle, viewport.rect.size);
    let surface = crate::picking::surface_along(session.active().scene(), &ray, |_| true);
    let nearest = if surface.is_some() { 0.0 } else { size.length() };
    let in_sight = (nearest..FARTHEST_SIZES * size.max_element()).contains(&place.distance(view.position));
    if in_sight || matches!(view.projection, Projection::Orthographic { .. }) {
        (place, surface.map_or(DVec3::Y, |surface| surface.normal))
    } else {
        (view.position + view.forward() * AHEAD_SIZES * size.length(), DVec3::ZERO)
    }
}

fn add_block(session: &mut Session, name: &str, shape: Shape, size: DVec3) -> CommandResult {
    let mut block = Block::new(shape, size);
    if shape == Shape::Room {
        let window = Opening { wall: Wall::Right, offset: DVec2::new(0.0, 0.9), size: DVec2::new(2.0, 1.2) };
        block.openings = vec![Opening::default(), window];
    }
    let (place, clear) = ahead(session, size);
    // It rests against the surface, and across it has numbers that are easy to read.
    let axis = clear.abs().max_position();
    let mut centre = (place * 100.0).round() / 100.0;
    if clear != DVec3::ZERO {
        centre[axis] = (place[axis] * 1e6).round() / 1e6 + clear[axis].signum() * size[axis] * 0.5;
    }
    add(session, name, (Transform::at(centre), block))
}

fn add_at_view(session: &mut Session, name: &str, component: impl longshot_ecs::Component) -> CommandResult {
    let view = session.viewports.active().view();
    add(session, name, (Transform { rotation: view.rotation, ..Transform::at(view.position) }, component))
}

/// Bright enough to show at the scene's exposure.
fn add_directional_light(session: &mut Session) -> CommandResult {
    let lux = session.active().scene().look().exposure.white().round().max(1.0);
    add_at_view(session, "Directional Light", DirectionalLight { lux, ..Default::default() })
}

fn add_camera(session: &mut Session) -> CommandResult {
    let camera = match session.viewports.active().view().projection {
        Projection::Perspective { fov, near } => Camera { fov, near, ..Camera::default() },
        Projection::Orthographic { height, .. } => {
            Camera { orthographic_height: Some(height), ..Camera::default() }
        }
    };
    add_at_view(session, "Camera", camera)
}
