//! Cutting: the commands that add and split a film's shots.

use longshot_ecs::{Component, Edit, Entity, Result};
use longshot_scene::components::{Camera, Transform};
use longshot_scene::timeline::{FilmFormat, Shots, Take};
use longshot_scene::{Projection, View};

use super::selected::{self, BarRef};
use super::{film, track};
use crate::{Command, CommandResult, Session};

/// The seconds that the commands give a dissolve or a fade.
const TRANSITION: f64 = 1.0;

pub(super) fn commands() -> Vec<Command> {
    let has_camera = |session: &Session| track::current_camera(session).is_some();
    let transition = |id: &str, label: &'static str, field: fn(&mut Take) -> &mut f64| {
        let is_set = move |session: &Session| {
            let (film, index) = in_hand(session)?;
            let mut take = *session.active().world().get::<Shots>(film)?.shots.get(index)?;
            Some(*field(&mut take) > 0.0)
        };
        let toggle = move |session: &mut Session| -> CommandResult {
            let (film, index) = in_hand(session).ok_or("there is no shot")?;
            let change = |film: &mut Shots| {
                let length = TRANSITION.min(film.shots[index].duration / 2.0);
                let seconds = field(&mut film.shots[index]);
                *seconds = if *seconds > 0.0 { 0.0 } else { length };
            };
            Ok(session.active_mut().edit(label, |edit| edit.update(film, change))?)
        };
        Command::new(id, label, toggle)
            .group(1)
            .needs(|session| in_hand(session).is_some(), "there is no shot")
            .checked(move |session| is_set(session) == Some(true))
    };
    let commands = [
        Command::new("shot_from_view", "New Shot from View", from_view)
            .help("Put a new Camera where the view is, and end the film with a shot through it.")
            .keys(&["N"])
            .needs(|session| session.viewports.active().shown.is_none(), "the view is a scene camera's"),
        Command::new("add_shot", "Add Shot", |session| add(session, film::current(session)))
            .help("End the film with a shot through the selected Camera.")
            .needs(has_camera, "there is no camera"),
        Command::new("split_shot", "Split Shot", split)
            .help(
                "Cut the shot at the playhead in two. The second half takes the selected Camera, if one is.",
            )
            .keys(&["Ctrl+K"])
            .needs(|session| film::current(session).is_some(), "there is no shot"),
        transition("shot_dissolve", "Dissolve into Shot", |take| &mut take.dissolve)
            .help("Replace the shot before gradually.")
            .needs(|session| in_hand(session).is_some_and(|(_, index)| index > 0), "no shot comes before it"),
        transition("shot_fade_in", "Fade In from Black", |take| &mut take.fade_in),
        transition("shot_fade_out", "Fade Out to Black", |take| &mut take.fade_out),
        Command::new("new_film", "New Film", |session| add(session, None))
            .help("Start another list of shots of this scene, with the current Camera.")
            .group(2)
            .needs(has_camera, "there is no camera"),
    ];
    commands.map(|command| command.menu("Film/Shots")).into()
}

/// The shot that is picked, or else the one at the playhead.
fn in_hand(session: &Session) -> Option<(Entity, usize)> {
    let film = film::current(session)?;
    let shots = session.active().world().get::<Shots>(film)?;
    let picked = selected::bar(session).filter(|&(own, index)| own == film && index < shots.shots.len());
    picked.or_else(|| Some((film, shots.at(session.clock().time())?.shot.index)))
}

/// Adds a shot to the end of `film`, or of a new one. Gives the film, and the time at which the shot starts.
fn append(edit: &mut Edit, film: Option<Entity>, take: Take, format: FilmFormat) -> Result<(Entity, f64)> {
    // The entity that holds the format becomes the first film, and a film that was emptied is used again.
    let unused = || {
        let films: Vec<_> =
            edit.query::<(Entity, &Shots)>().iter().map(|(film, own)| (film, own.duration())).collect();
        let empty = films.iter().find(|(_, length)| *length == 0.0).map(|(film, _)| *film);
        if films.is_empty() { FilmFormat::holder(edit, None) } else { empty }
    };
    let film = film.or_else(unused).map_or_else(|| edit.spawn("Film", None, (format,)), Ok)?;
    let mut shots = edit.cloned::<Shots>(film).unwrap_or_default();
    let start = shots.duration();
    shots.shots.push(take);
    edit.set(film, shots).map(|()| (film, start))
}

/// A shot through `camera` from `start`, for as long as that has left to move.
fn take_of(session: &Session, camera: Entity, start: f64) -> Take {
    let (world, usual) = (session.active().world(), Take::default().duration);
    let left = session.snap(session.animator().film_duration(Some(camera)) - start);
    Take {
        camera: world.id(camera).into(),
        duration: if left > 0.0 { left } else { session.snap(usual) },
        ..Take::default()
    }
}

fn add(session: &mut Session, film: Option<Entity>) -> CommandResult {
    let camera = track::current_camera(session).ok_or("there is no camera")?;
    let take = take_of(session, camera, film.map_or(0.0, |_| film::length(session)));
    let format = FilmFormat { in_point: None, out_point: None, ..film::format(session) };
    let (film, start) = session.active_mut().edit("Add shot", |edit| append(edit, film, take, format))?;
    film::choose(session, film);
    announce(session, film, camera, start);
    Ok(())
}

fn from_view(session: &mut Session) -> CommandResult {
    let (view, film, format) =
        (session.viewports.active().camera.view(), film::current(session), film::format(session));
    // The camera that was the whole film so far is its first shot.
    let first =
        track::current_camera(session).filter(|_| film.is_none()).map(|camera| take_of(session, camera, 0.0));
    let duration = session.snap(Take::default().duration);
    let placed = Transform { translation: view.position, rotation: view.rotation, ..Transform::IDENTITY };
    let (film, camera, start) = session.active_mut().edit("New shot", |edit| {
        let film =
            first.map(|first| append(edit, None, first, format)).transpose()?.map(|made| made.0).or(film);
        let camera = edit.spawn("Camera", None, (placed, lens_of(&view)))?;
        let take = Take { camera: edit.id(camera).into(), duration, ..Take::default() };
        append(edit, film, take, format).map(|(film, start)| (film, camera, start))
    })?;
    film::choose(session, film);
    track::work_on(session, camera);
    announce(session, film, camera, start);
    Ok(())
}

/// A Camera that sees what `view` does.
pub(super) fn lens_of(view: &View) -> Camera {
    let fov = if let Projection::Perspective { fov, .. } = view.projection { fov } else { View::DEFAULT_FOV };
    Camera { fov, near: view.near().clamp(1e-6, View::DEFAULT_NEAR), ..Camera::default() }
}

fn announce(session: &mut Session, film: Entity, camera: Entity, start: f64) {
    let world = session.active().world();
    let count = world.get::<Shots>(film).map_or(0, |film| film.shots.len());
    let text =
        format!("Shot {count} of {}, through {}, at {start:.1} s", world.name(film), world.name(camera));
    session.seek(start);
    session.notify(text);
}

fn split(session: &mut Session) -> CommandResult {
    let (film, world) = (film::current(session).ok_or("there is no shot")?, session.active().world());
    let mut shots = world.cloned::<Shots>(film).unwrap_or_default();
    let time = session.snap(session.clock().time());
    let index = shots.split(time).ok_or("move the playhead into a shot, to split it there")?;
    let is_camera = |id: &_| world.entity(*id).is_some_and(|entity| world.has::<Camera>(entity));
    if let Some(camera) = session.selection.primary().filter(is_camera) {
        shots.shots[index].camera = camera.into();
    }
    let entity = world.id(film);
    session.active_mut().edit("Split shot", |edit| edit.set(film, shots))?;
    selected::pick_bar(
        session,
        BarRef { entity, component: Shots::NAME, index, remove: Some(film::remove_shot) },
    );
    Ok(())
}
