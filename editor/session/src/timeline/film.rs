//! The film that is being worked on, and its format.

use longshot_ecs::{Edit, Entity, Result, Uuid};
use longshot_scene::timeline::{FilmFormat, Shots, main_film};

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
