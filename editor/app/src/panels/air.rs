//! The Environment panel's sections for the time of day, the atmosphere and its clouds.

use imgui::Ui;
use longshot_ecs::{Component, Entity};
use longshot_scene::air::{Atmosphere, Clouds, TimeOfDay};
use longshot_session::Session;

use crate::App;
use crate::inspector::Fields;
use crate::ui::hints::{Hints, Rank};
use crate::ui::icon::Icon;
use crate::ui::owner::Owner;
use crate::ui::widgets::{self, Button, Edited};
use crate::ui::{edits, theme};

const PREFIX: &str = "environment";

pub(super) fn add_hints(app: &mut App) {
    app.add_hints(Hints::<Atmosphere>::new(Icon::Globe).marks_entities_as(Rank::Scenery, theme::GOOD))
        .add_hints(Hints::<Clouds>::new(Icon::Fog))
        .add_hints(Hints::<TimeOfDay>::new(Icon::Sun));
}

pub(super) fn time_section(ui: &Ui, session: &mut Session) {
    if !widgets::section(ui, "environment/time", Icon::Loop, "Time of day") {
        return;
    }
    let holder = session.active().scene().holder_of::<TimeOfDay>();
    widgets::row(ui, "Sets the sun", "Puts the sun where it is at a place on Earth, on a date, at an hour.");
    match (widgets::checkbox(ui, "environment/has_time", Some(holder.is_some())), holder) {
        (None, Some(holder)) => Fields::of::<TimeOfDay>(PREFIX, Owner::Entity(holder)).show(ui, session),
        (Some(_), Some(holder)) => switch::<TimeOfDay>(session, holder, false),
        (Some(_), None) => {
            Owner::Scene(None).update(session, "Add Time of day", Edited::Done, |_: &mut TimeOfDay| {})
        }
        (None, None) => {}
    }
}

pub(super) fn air_section(ui: &Ui, session: &mut Session) {
    if !widgets::section(ui, "environment/air", Icon::Globe, "Air") {
        return;
    }
    let Some(planet) = session.active().scene().holder_of::<Atmosphere>() else {
        let button = Button::new("environment/add_earth", "Put an Earth under the origin").icon(Icon::Add);
        return widgets::command_button(ui, session, "add_earth", button);
    };
    Fields::of::<Atmosphere>(PREFIX, Owner::Entity(planet)).show(ui, session);
    let has_clouds = session.active().world().cloned::<Clouds>(planet).is_some();
    widgets::row(ui, "Clouds", "A layer of clouds that drift and cast shadows.");
    match widgets::checkbox(ui, "environment/has_clouds", Some(has_clouds)) {
        Some(is_on) => switch::<Clouds>(session, planet, is_on),
        None if has_clouds => Fields::of::<Clouds>(PREFIX, Owner::Entity(planet)).show(ui, session),
        None => {}
    }
}

fn switch<T: Component>(session: &mut Session, entity: Entity, is_on: bool) {
    let step = format!("{} {}", if is_on { "Add" } else { "Remove" }, widgets::sentence_case(T::NAME));
    edits::once(session, &step, |edit| {
        if is_on { edit.set(entity, T::default()) } else { edit.remove::<T>(entity) }
    });
}
