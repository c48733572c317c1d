//! Focusing the current camera: on a click, on an entity that it then follows, or over a second.

use glam::{DVec2, DVec3};
use longshot_ecs::{Edit, Entity, Result, World};
use longshot_scene::ModelInstance;
use longshot_scene::timeline::{CameraLens, Easing, Keyframes, Shot};

use super::{CAMERA_MENU, needing_a_camera, subjects};
use crate::overlay::{Color, Overlay, Shape};
use crate::picking::{surface_along, visible_ray};
use crate::timeline::properties::{self, SAME_TIME};
use crate::timeline::track;
use crate::{Clicked, Command, CommandResult, Pointer, Session, ViewportTool};

const DISTANCE: &str = "CameraLens.focus_distance";
const PULL: &str = "CameraLens.focus_pull";
const PULL_SECONDS: f64 = 1.0;
/// What a lens opens to when it is first focused, since a wide one shows little blur at less.
const F_STOP: f64 = 1.4;

/// A place that was clicked, and the entity that moves there, if one does.
struct Spot {
    point: DVec3,
    mover: Option<Entity>,
}

type Act = fn(&mut Session, Entity, Spot) -> CommandResult;

pub(super) fn register(session: &mut Session) {
    let tools: [(&str, &str, &str, Act); 2] = [
        (
            "focus_by_clicking",
            "Focus by Clicking",
            "Click what the camera is to have sharp, in a preview too.",
            focus,
        ),
        (
            "pull_focus",
            "Pull Focus",
            "Click what the focus is to go to, in the second after the playhead. It stays on what moves.",
            pull,
        ),
    ];
    for (id, label, help, act) in tools {
        let tool = ViewportTool::new(id, label, move |session, press| {
            let aimed = track::current_camera(session).zip(spot(session, &press.pointer));
            let result = match aimed {
                Some((camera, spot)) => act(session, camera, spot).map(|()| _ = session.put_down_tool()),
                None => Err("There is nothing there to focus on".into()),
            };
            session.report(result);
            Some(Box::new(Clicked))
        });
        session.add_tool(tool.help(help).menu(CAMERA_MENU).overlay(draw).through_cameras());
        let command = session.commands.get(id).cloned();
        command.into_iter().for_each(|command| session.commands.add(needing_a_camera(command.group(2))));
    }
    let command = Command::new("focus_follows_selection", "Keep Selection in Focus", follow_selection)
        .help("Have the camera keep the centre of the selected entity sharp.")
        .needs(|session| !session.selection.is_empty(), "nothing is selected");
    session.commands.add(needing_a_camera(command).menu(CAMERA_MENU).group(2));
}

fn spot(session: &Session, pointer: &Pointer) -> Option<Spot> {
    let (scene, shift) = (session.active().scene(), session.shot_in(pointer.viewport).map(|shot| shot.shift));
    let pixel = pointer.pixel + shift.unwrap_or_default() * DVec2::new(1.0, -1.0) * pointer.size.y;
    let ray = visible_ray(&pointer.view, pixel, pointer.size);
    let point = surface_along(scene, &ray, |_| true)?.position;
    let mover = scene.cast_ray(&ray, |_| true).filter(|hit| hit.position == point).and_then(|hit| {
        let figure =
            ModelInstance::root_of(scene.world(), hit.entity).filter(|&root| session.animator().drives(root));
        let mut line = std::iter::once(hit.entity).chain(scene.world().ancestors(hit.entity));
        // The centre of something large, such as a whole animated set, is not what was meant.
        let is_small = |entity: &Entity| scene.bounds_of(*entity).radius() < hit.distance;
        let moves = line.any(|link| session.animator().drives(link));
        figure.into_iter().chain([hit.entity]).find(is_small).filter(|_| moves)
    });
    Some(Spot { point, mover })
}

fn draw(session: &Session, overlay: &mut Overlay) {
    let Some(pointer) = session.pointer().filter(|pointer| pointer.viewport == overlay.viewport()) else {
        return;
    };
    let shot = track::current_camera(session)
        .and_then(|camera| session.animator().shot(session.active().scene(), camera));
    let depth = shot.zip(spot(session, &pointer)).and_then(|(shot, spot)| depth(&shot, spot.point).ok());
    let text = depth.map_or_else(
        || "Click what is to be sharp".into(),
        |depth| format!("Focus at {}", length(session, depth)),
    );
    overlay.add(Shape::Text {
        at: pointer.pixel + DVec2::new(20.0, 22.0),
        anchor: DVec2::ZERO,
        text,
        color: Color::WHITE,
    });
}

fn length(session: &Session, metres: f64) -> String {
    let (number, unit) = session.units().suited(metres);
    format!("{number:.2} {unit}")
}

fn depth(shot: &Shot, point: DVec3) -> Result<f64, &'static str> {
    Some(-shot.view.to_view(point).z)
        .filter(|depth| *depth > 0.0)
        .map(|depth| depth.clamp(1e-4, 1e13))
        // Meshes are binary32, so further digits would be noise in the Inspector.
        .and_then(|depth| format!("{depth:.5e}").parse().ok())
        .ok_or("That is behind the camera")
}

fn shot_at(session: &mut Session, camera: Entity, time: f64) -> Result<Shot, &'static str> {
    session.sample_camera(camera, time).ok_or("there is no camera")
}

/// The camera's lens, opened up if nothing would be out of focus otherwise.
fn lens_of(session: &Session, camera: Entity) -> CameraLens {
    let scene = session.active().scene();
    let lens = scene.world().cloned::<CameraLens>(camera).unwrap_or_default();
    CameraLens {
        f_stop: lens.f_stop.or((scene.look().rendering.depth_of_field == 0.0).then_some(F_STOP)),
        ..lens
    }
}

fn has_keys(world: &World, camera: Entity, property: &str) -> bool {
    world
        .get::<Keyframes>(camera)
        .is_some_and(|keys| keys.tracks.iter().any(|track| track.property == property))
}

fn key(edit: &mut Edit, camera: Entity, property: &str, time: f64, value: f64, easing: Easing) -> Result<()> {
    properties::set_key(edit, camera, property, time, vec![value])?;
    edit.update::<Keyframes>(camera, |keyframes| {
        let keys = keyframes.tracks.iter_mut().filter(|track| track.property == property);
        let mut keys = keys.flat_map(|track| &mut track.keys);
        keys.find(|key| (key.time - time).abs() < SAME_TIME).into_iter().for_each(|key| key.easing = easing);
    })
}

/// Where the focus has keys, it sets those at the playhead.
fn focus(session: &mut Session, camera: Entity, spot: Spot) -> CommandResult {
    let now = session.clock().time();
    let (distance, mut lens) =
        (depth(&shot_at(session, camera, now)?, spot.point)?, lens_of(session, camera));
    session.active_mut().edit("Focus", |edit| {
        lens.focus_distance = Some(distance);
        if has_keys(edit, camera, PULL) {
            key(edit, camera, PULL, now, 0.0, Easing::Natural)?;
        } else {
            lens.focus_target = Default::default();
        }
        edit.set(camera, lens)?;
        if has_keys(edit, camera, DISTANCE) {
            key(edit, camera, DISTANCE, now, distance, Easing::Natural)
        } else {
            Ok(())
        }
    })?;
    session.pose_scene();
    session.notify(format!(
        "{} is focused at {}",
        session.active().world().name(camera),
        length(session, distance)
    ));
    Ok(())
}

fn pull(session: &mut Session, camera: Entity, spot: Spot) -> CommandResult {
    let (from, to) = (session.clock().time(), session.clock().time() + PULL_SECONDS);
    let (first, last) = (shot_at(session, camera, from)?, shot_at(session, camera, to)?);
    let (scene, mut lens) = (session.active().scene(), lens_of(session, camera));
    let target = scene.world().entity(lens.focus_target);
    let pulled = target.and(scene.posed::<CameraLens>(camera)).map_or(0.0, |shown| shown.focus_pull);
    let present = first.focus_distance.unwrap_or(scene.look().rendering.focus_distance.into());
    // A lens follows one entity, so a second one is a distance like any other.
    let followed = spot.mover.filter(|&mover| target.is_none_or(|target| target == mover));
    let place = spot.mover.map_or(spot.point, |mover| {
        let origin = |session: &Session| session.active().scene().world_transform(mover).translation;
        spot.point - origin(session) + session.posed_at(to, origin)
    });
    let distance = depth(&last, place)?;
    session.active_mut().edit("Pull focus", |edit| {
        let before = *lens.focus_distance.get_or_insert(present);
        lens.focus_target = followed.map_or(lens.focus_target, |mover| edit.id(mover).into());
        edit.set(camera, lens)?;
        if followed.or(target).is_some() {
            key(edit, camera, PULL, from, pulled, Easing::Natural)?;
            key(edit, camera, PULL, to, f64::from(followed.is_some()), Easing::Natural)?;
        }
        if followed.is_some() {
            Ok(())
        } else if pulled < 1.0 {
            key(edit, camera, DISTANCE, from, present, Easing::Natural)?;
            key(edit, camera, DISTANCE, to, distance, Easing::Natural)
        } else {
            // The distance has no say just now, so it can jump unseen.
            if !has_keys(edit, camera, DISTANCE) {
                key(edit, camera, DISTANCE, 0.0, before, Easing::Natural)?;
            }
            key(edit, camera, DISTANCE, from, distance, Easing::Step)
        }
    })?;
    session.pose_scene();
    let what = followed
        .map_or_else(|| length(session, distance), |mover| session.active().world().name(mover).into());
    session.notify(format!(
        "The focus goes from {} to {what}, between {from:.1} s and {to:.1} s",
        length(session, present)
    ));
    Ok(())
}

fn follow_selection(session: &mut Session) -> CommandResult {
    let camera = track::current_camera(session).ok_or("there is no camera")?;
    let target = subjects(session).pop().ok_or("Select what the camera is to keep sharp")?;
    let world = session.active().world();
    let done = format!("{} keeps {} in focus", world.name(camera), world.name(target));
    let lens =
        CameraLens { focus_target: world.id(target).into(), focus_pull: 1.0, ..lens_of(session, camera) };
    session.active_mut().edit("Keep in focus", |edit| edit.set(camera, lens))?;
    session.notify(done);
    Ok(())
}
