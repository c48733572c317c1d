//! The selected property: its value at the playhead, which a change keys, and the selected key's timing.

use imgui::Ui;
use longshot_ecs::{Entity, World};
use longshot_scene::timeline::{KeyedProperty, Keyframes, StateMachine, Tangents};
use longshot_session::Session;
use longshot_session::timeline::properties;
use longshot_session::timeline::selected::{PropertyFocus, pick_property};

use super::{Editing, camera_key, enum_choice};
use crate::ui::icon::Icon;
use crate::ui::paint::{self, Rect};
use crate::ui::theme;
use crate::ui::widgets::{self, Button, number};

/// A property's path in words, without its component.
pub(super) fn label(world: &World, entity: Entity, property: &str) -> String {
    let parameter = world.get::<StateMachine>(entity).and_then(|machine| {
        let index = (0..machine.parameters.len())
            .find(|index| StateMachine::parameter_property(*index) == property)?;
        Some(machine.parameters[index].name.clone())
    });
    let fields = property.split_once('.').map_or(property, |(_, fields)| fields);
    parameter.unwrap_or_else(|| fields.split('.').map(widgets::sentence_case).collect::<Vec<_>>().join(" › "))
}

pub(super) fn draw(editing: &mut Editing, ui: &Ui, session: &mut Session, focus: &PropertyFocus) {
    let (world, property) = (session.active().world(), focus.property.as_str());
    let found = world.entity(focus.entity).and_then(|entity| {
        let keyframes = world.cloned::<Keyframes>(entity)?;
        Some((entity, keyframes.tracks.iter().position(|track| track.property == property)?, keyframes))
    });
    let Some((entity, index, mut keyframes)) = found else { return };
    let (now, keys) = (session.clock().time(), &keyframes.tracks[index].keys);
    let key = keys
        .iter()
        .position(|key| (key.time - now).abs() < 1e-6)
        .filter(|_| focus.key.is_none())
        .or(focus.key);
    let key = key.filter(|key| *key < keys.len());

    let add = Button::new("key/set", "Set Key").icon(Icon::Key);
    ui.dummy([
        (ui.content_region_avail()[0] - add.outer_width(ui) - 2.0 * theme::GAP - theme::FIELD_HEIGHT)
            .max(1.0),
        theme::FIELD_HEIGHT,
    ]);
    paint::text(ui, Rect::of_item(ui), theme::BRIGHT, &label(world, entity, property));
    ui.same_line_with_spacing(0.0, theme::GAP);
    let set = add.show(ui);
    widgets::tooltip(ui, "Key the value as it is shown now, at the playhead.");
    ui.same_line_with_spacing(0.0, theme::GAP);
    let deleted = widgets::icon_button(
        ui,
        "key/delete",
        Icon::Trash,
        if key.is_some() { "Delete the key." } else { "Delete every key of this property." },
    );
    if set || deleted {
        let done = if set {
            properties::key_properties(session, &[(entity, property)])
        } else {
            properties::edit_keyframes(session, entity, "Delete key", |keyframes| match key {
                Some(key) => _ = keyframes.tracks[index].keys.remove(key),
                None => keyframes.tracks[index].keys.clear(),
            })
        };
        pick_property(session, PropertyFocus { key: None, ..focus.clone() });
        return session.report(done);
    }

    match properties::shown_value(session, entity, property) {
        Ok(mut shown) => {
            if let Some(angles) = properties::shown_angles(session, entity, property) {
                shown.value = angles.to_array().map(|angle| (angle * 1e6).round() / 1e6).into();
            }
            widgets::row(ui, "At playhead", "Changing it sets a key there.");
            if value(editing, ui, &mut shown) {
                pick_property(session, PropertyFocus { key: None, ..focus.clone() });
                return editing.apply(session, "Set key", |edit| {
                    properties::set_key(edit, entity, property, now, shown.value)
                });
            }
        }
        Err(error) => widgets::note(ui, &error.to_string()),
    }
    let track = &mut keyframes.tracks[index];
    if let Some(selected) = key {
        let key = &mut track.keys[selected];
        widgets::row(ui, "Key's time", "");
        if editing.note(number("key/time").unit("s").range(0.0, 1e6).step(0.02).show(ui, &mut key.time)) {
            pick_property(session, PropertyFocus { key: Some(selected), ..focus.clone() });
        }
        if property != KeyedProperty::VISIBLE {
            camera_key::easing(editing, ui, "How the speed changes on the way to this key.", &mut key.easing);
            widgets::row(
                ui,
                "Tangents",
                "How the curve passes through the key. The curve editor sets slopes.",
            );
            let chosen: Option<Tangents> = enum_choice(ui, "key/tangents", &key.tangents);
            editing.take(&mut key.tangents, chosen);
        }
    }
    widgets::row(ui, "After last key", "What the whole track does at its end.");
    let wrap = enum_choice(ui, "key/wrap", &track.wrap);
    editing.take(&mut track.wrap, wrap);
    editing.write(session, "Edit key", entity, keyframes);
}

/// Returns whether it changed.
fn value(editing: &mut Editing, ui: &Ui, shown: &mut KeyedProperty) -> bool {
    let (min, max) = (shown.range.min, shown.range.max);
    let mut numbers = |values: &mut [f64], unit: &str| {
        let (mut changed, count) = (false, values.len());
        widgets::columns(ui, count, |index| {
            let id = format!("key/value.{index}");
            let field = number(&id).unit(unit).range(min, max);
            changed |= editing.note(
                if count > 1 { field.stripe(theme::AXES[index]) } else { field }.show(ui, &mut values[index]),
            );
        });
        changed
    };
    if shown.is_rotation {
        numbers(&mut shown.value, "°")
    } else if shown.is_switch() {
        let switched = widgets::checkbox(ui, "key/value", Some(shown.value[0] >= 0.5));
        editing.take(&mut shown.value[0], switched.map(f64::from))
    } else if shown.is_color {
        editing.note(widgets::color(ui, "key/value", &mut shown.value, false))
    } else {
        numbers(&mut shown.value, "")
    }
}
