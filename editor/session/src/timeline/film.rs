//! The film that is being worked on, and its format.

use std::ops::RangeInclusive;

use longshot_ecs::{Component, Edit, Entity, Result, Uuid};
use longshot_scene::timeline::{FilmFormat, Shots, Showing, main_film};

use super::properties::SAME_TIME;
use crate::{CommandResult, Session, ViewportId};

/// The film that was selected last.
#[derive(Default)]
pub(super) struct Chosen(Option<Uuid>);

/// The `Shots` entity that Preview and export follow: the selected one, else the last selected, else the main one.
pub fn current(session: &Session) -> Option<Entity> {
    let world = session.active().world();
    let named = [session.selection.primary(), session.timeline.film.0].into_iter().flatten();
    let usable = |entity: &Entity| {
        world.get::<Shots>(*entity).is_some_and(|film| film.duration() > 0.0) && !world.is_template(*entity)
    };
    named.filter_map(|id| world.entity(id)).find(usable).or_else(|| main_film(world))
}

/// Keeps the current film current, once something else is selected.
pub(super) fn remember(session: &mut Session) {
    session.timeline.film.0 = current(session).map(|film| session.active().world().id(film));
}

/// Makes `film` the current one.
pub(super) fn choose(session: &mut Session, film: Entity) {
    let world = session.active().world();
    let is_film = |id| world.entity(id).is_some_and(|entity| world.has::<Shots>(entity));
    let id = world.id(film);
    if session.selection.primary().is_some_and(is_film) {
        session.selection.set([id]);
    }
    session.timeline.film.0 = Some(id);
}

/// What the current film shows at `time`.
pub fn showing(session: &Session, time: f64) -> Option<Showing> {
    session.active().world().get::<Shots>(current(session)?)?.at(time)
}

/// The seconds that the current film takes, or without one all that is animated.
pub fn length(session: &Session) -> f64 {
    let film = current(session).and_then(|film| session.active().world().get::<Shots>(film));
    film.map_or_else(|| session.animator().duration(), |film| film.duration())
}

/// What the timeline plays: from the in point or the start, to the out point or the end.
pub fn range(session: &Session) -> RangeInclusive<f64> {
    let FilmFormat { in_point, out_point, .. } = format(session);
    let end = out_point.unwrap_or_else(|| length(session));
    in_point.unwrap_or(0.0).min(end)..=end
}

/// The format of the current film, or without one of the scene.
pub fn format(session: &Session) -> FilmFormat {
    FilmFormat::of(session.active().world(), current(session))
}

/// Saves the format of `film`, or without one of the scene.
pub fn set_format(edit: &mut Edit, film: Option<Entity>, format: FilmFormat) -> Result<()> {
    match film.or_else(|| FilmFormat::holder(edit, None)) {
        Some(holder) => edit.set(holder, format),
        None => edit.spawn("Film", None, (format,)).map(drop),
    }
}

/// Changes [`format`] in one undo step.
pub fn edit_format(session: &mut Session, change: impl FnOnce(&mut FilmFormat)) -> CommandResult {
    let (film, mut format) = (current(session), format(session));
    change(&mut format);
    Ok(session.active_mut().edit("Change film format", |edit| set_format(edit, film, format))?)
}

/// Makes `film` last until `time` if its last shot is through `camera`, so that new keys are not cut off.
pub(super) fn make_room(edit: &mut Edit, film: Option<Entity>, camera: Entity, time: f64) -> Result<()> {
    let Some((film, mut shots)) = film.and_then(|film| Some((film, edit.cloned::<Shots>(film)?))) else {
        return Ok(());
    };
    let missing = time - shots.duration();
    match shots.shots.last_mut().filter(|last| missing > SAME_TIME && last.camera_in(edit) == Some(camera)) {
        Some(last) => last.duration += missing,
        None => return Ok(()),
    }
    edit.set(film, shots)
}

/// Takes a shot out of `film`. Its Camera stays.
pub fn remove_shot(edit: &mut Edit, film: Entity, index: usize) -> Result<()> {
    edit.update::<Shots>(film, |film| {
        if index < film.shots.len() {
            film.shots.remove(index);
        }
    })
}

/// Adds a title, an overlay or a sound, and selects it. Where there are several films, it is the current one's alone.
pub fn add_part<T: Component>(session: &mut Session, name: &str, component: T) -> CommandResult {
    let has_several = session.active().world().query::<(Entity, &Shots)>().iter().nth(1).is_some();
    let parent = current(session).filter(|_| has_several);
    let entity =
        session.active_mut().edit(&format!("Add {name}"), |edit| edit.spawn(name, parent, (component,)))?;
    session.selection.set([session.active().world().id(entity)]);
    Ok(())
}

impl Session {
    /// The time of the film's frame nearest `time`.
    pub fn snap(&self, time: f64) -> f64 {
        format(self).snap(time)
    }

    /// Whether a viewport previews or pilots, and so has the shape of the film.
    pub fn shows_film(&self, viewport: ViewportId) -> bool {
        [super::preview::viewport(self), super::pilot::viewport(self)].contains(&Some(viewport))
    }
}
