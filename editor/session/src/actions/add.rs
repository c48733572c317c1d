//! The Add menu. Blocks stand in front of the camera; lights and cameras are born with its pose.

use glam::{DVec2, DVec3, Vec3};
use longshot_ecs::Bundle;
use longshot_scene::components::{
    AreaLight, Block, Camera, DirectionalLight, Opening, PointLight, Shape, SpotLight, Transform, Wall,
};
use longshot_scene::shapes::{Lathe, Tree};
use longshot_scene::{Projection, Ray};

use super::shared::select;
use crate::picking::{surface_along, visible_ray};
use crate::{Command, CommandResult, Session};

/// A block is put no further away than this many of its own sizes, so that it can be seen.
const FARTHEST_SIZES: f64 = 25.0;
/// Otherwise it hangs this many of its sizes ahead.
const AHEAD_SIZES: f64 = 3.0;
const SHAPES_MENU: &str = "Add/More Shapes";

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
    for (id, name, tree) in
        [("add_tree", "Tree", Tree::default()), ("add_conifer", "Conifer", Tree::conifer())]
    {
        let size = Vec3::new(tree.width, tree.height, tree.width).as_dvec3();
        let plant = move |session: &mut Session| add_standing(session, name, size, tree.clone());
        let command = Command::new(id, format!("Add {name}"), plant);
        session
            .commands
            .add(command.help("Its size, leaves and seed are in the Inspector.").menu(SHAPES_MENU));
    }
    let turn =
        |session: &mut Session| add_standing(session, "Vase", DVec3::new(0.4, 0.6, 0.4), Lathe::default());
    let lathe = Command::new("add_lathe", "Add Turned Shape", turn);
    session.commands.add(lathe.help("A vase, whose profile is in the Inspector.").menu(SHAPES_MENU));
    let at_view = [
        Command::new("add_point_light", "Add Point Light", |s| {
            add_at_view(s, "Point Light", PointLight::default())
        }),
        Command::new("add_spot_light", "Add Spot Light", |s| {
            add_at_view(s, "Spot Light", SpotLight::default())
        }),
        Command::new("add_area_light", "Add Area Light", |s| {
            add_at_view(s, "Area Light", AreaLight::default())
        }),
        Command::new("add_directional_light", "Add Directional Light", add_directional_light),
        Command::new("add_camera", "Add Camera", add_camera),
    ];
    for command in at_view {
        session
            .commands
            .add(command.help("It is born where the view is, facing the same way.").menu("Add").group(1));
    }
    let empty = |session: &mut Session| add(session, "Entity", (Transform::at(ahead(session, DVec3::ONE)),));
    session.commands.add(Command::new("add_empty", "Add Empty Entity", empty).menu("Add").group(2));
}

fn add(session: &mut Session, name: &str, components: impl Bundle) -> CommandResult {
    let entity =
        session.active_mut().edit(&format!("Add {name}"), |edit| edit.spawn(name, None, components))?;
    select(session, [entity]);
    Ok(())
}

/// Where the centre of something of `size` goes: against what is in the middle of the view, else in the air ahead,
/// and never sunk into the ground.
fn ahead(session: &Session, size: DVec3) -> DVec3 {
    let (viewport, scene) = (session.viewports.active(), session.active().scene());
    let (view, middle) = (viewport.view(), viewport.menu_at.unwrap_or(viewport.rect.size * 0.5));
    let mut place = session.placement_at(viewport.id, middle);
    let ray = visible_ray(&view, middle, viewport.rect.size);
    let surface = surface_along(scene, &ray, |_| true);
    let on_grid = ray.meets_plane(DVec3::ZERO, DVec3::Y).is_some_and(|distance| ray.at(distance) == place);
    let nearest = if surface.is_some() || on_grid { 0.0 } else { size.length() };
    let in_sight = (nearest..FARTHEST_SIZES * size.max_element()).contains(&place.distance(view.position))
        || matches!(view.projection, Projection::Orthographic { .. });
    if !in_sight {
        place = view.position + view.forward() * AHEAD_SIZES * size.length();
    }

    // It rests against the surface, and across it has numbers that are easy to read.
    let mut centre = (place * 100.0).round() / 100.0;
    let exact = |coordinate: f64| (coordinate * 1e6).round() / 1e6;
    if in_sight {
        let clear = surface.map_or(DVec3::Y, |surface| surface.normal);
        let axis = clear.abs().max_position();
        centre[axis] = exact(place[axis]) + clear[axis].signum() * size[axis] * 0.5;
    }
    // With nothing in sight or below, the grid is the ground.
    let grid = (surface.is_none() && view.position.y >= 0.0).then_some(0.0);
    let below = surface_along(scene, &Ray::new(centre, DVec3::NEG_Y), |_| true);
    let floor = below.map(|below| exact(below.position.y)).or(grid);
    floor.map_or(centre, |floor| centre.with_y(centre.y.max(floor + size.y * 0.5)))
}

fn add_block(session: &mut Session, name: &str, shape: Shape, size: DVec3) -> CommandResult {
    let mut block = Block::new(shape, size);
    if shape == Shape::Room {
        let window = Opening { wall: Wall::Right, offset: DVec2::new(0.0, 0.9), size: DVec2::new(2.0, 1.2) };
        block.openings = vec![Opening::default(), window];
    }
    add(session, name, (Transform::at(ahead(session, size)), block))
}

/// For a shape whose origin is at its foot.
fn add_standing(
    session: &mut Session,
    name: &str,
    size: DVec3,
    shape: impl longshot_ecs::Component,
) -> CommandResult {
    add(session, name, (Transform::at(ahead(session, size) - DVec3::Y * size.y * 0.5), shape))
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
