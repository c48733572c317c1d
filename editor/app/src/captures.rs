//! Gaussian splats and point clouds, and the boxes that crop them.

use glam::DVec3;
use longshot_ecs::Entity;
use longshot_scene::captures::{self, Clouds, ColorBy, CropBox, CropBoxes, PointCloud, SplatSets, Splats};
use longshot_scene::components::Transform;
use longshot_scene::{Bounds, Scene};
use longshot_session::overlay::{Color, Overlay};
use longshot_session::{Command, CommandResult, Session};

use crate::App;
use crate::ui::hints::{Hints, Rank};
use crate::ui::icon::Icon;
use crate::ui::theme;

/// A new box has this part of the capture's size, so that what it does can be seen at once.
const NEW_BOX: f64 = 0.8;

pub(crate) fn plugin(app: &mut App) {
    let clouds = Hints::<PointCloud>::new(Icon::Mesh).shows(|cloud, field| {
        !["low", "high"].contains(&field) || matches!(cloud.color_by, ColorBy::Height | ColorBy::Intensity)
    });
    let crop = Command::new("add_crop_box", "Add Crop Box", add_crop_box)
        .help("Cut the selected splats or point cloud down to a box that can be moved, turned and scaled.")
        .needs(|session| cropped(session).is_some(), "no splats or point cloud is selected");
    app.add_to_registry(captures::register)
        .add_to_renderers(longshot_render::captures::register)
        .add_hints(Hints::<Splats>::new(Icon::Mesh).marks_entities_as(Rank::Shape, theme::ACCENT))
        .add_hints(clouds.marks_entities_as(Rank::Shape, theme::ACCENT))
        .add_hints(Hints::<CropBox>::new(Icon::Focus).marks_entities())
        .add_command(crop.menu("Add").group(2))
        .add_overlay(draw_boxes);
}

/// Those that are shown.
fn all_captures(scene: &Scene) -> impl Iterator<Item = Entity> {
    scene.extracts::<SplatSets>().map(|own| own.0).chain(scene.extracts::<Clouds>().map(|own| own.0))
}

/// The entity that was selected last, if it is a capture or has one below it.
fn cropped(session: &Session) -> Option<Entity> {
    let (scene, world) = (session.active().scene(), session.active().world());
    let selected = world.entity(session.selection.primary()?)?;
    let is_below = |own| own == selected || world.ancestors(own).any(|above| above == selected);
    all_captures(scene).any(is_below).then_some(selected)
}

fn add_crop_box(session: &mut Session) -> CommandResult {
    let (parent, scene) =
        (cropped(session).ok_or("no splats or point cloud is selected")?, session.active().scene());
    let bounds = scene.bounds_of(parent).non_empty().ok_or("nothing is left to crop")?;
    let bounds = bounds.transformed(&scene.world_transform(parent).inverse());
    // It takes nothing off the top and bottom, which for flat ground would be all of it.
    let size =
        (bounds.size() * DVec3::new(NEW_BOX, 1.05, NEW_BOX)).max(DVec3::splat(bounds.radius() * 0.1 + 1e-6));
    let id = session.active_mut().edit("Add Crop Box", |edit| {
        let components = (Transform::at(bounds.centre()), CropBox { size, removes: false });
        let entity = edit.spawn("Crop Box", Some(parent), components)?;
        Ok(edit.id(entity))
    })?;
    session.selection.set([id]);
    Ok(())
}

/// A capture has no edge to outline, so a box shows that it is selected.
fn draw_boxes(session: &Session, overlay: &mut Overlay) {
    let (scene, world) = (session.active().scene(), session.active().world());
    let is_own = |entity| session.selection.contains(world.id(entity));
    let is_selected = |entity| is_own(entity) || world.ancestors(entity).any(is_own);
    for entity in all_captures(scene).filter(|&entity| is_selected(entity)) {
        if let Some(bounds) = scene.solid(entity).and_then(|solid| solid.bounds().non_empty()) {
            overlay.wire_box(&bounds, &scene.world_transform(entity), Color::SELECTED);
        }
    }
    for (entity, own, transform) in scene.extracts::<CropBoxes>().filter(|own| is_selected(own.0)) {
        let color = if is_own(entity) { Color::SELECTED } else { Color::WHITE };
        overlay.wire_box(&Bounds::around(DVec3::ZERO, own.size / 2.0), transform, color);
    }
}
