//! The settings of the selected camera key.

use glam::DVec3;
use imgui::Ui;
use longshot_ecs::Entity;
use longshot_scene::components::Camera;
use longshot_scene::timeline::{CameraTrack, Easing, LookAt};
use longshot_session::Session;
use longshot_session::timeline::track;

use super::{Editing, enum_choice};
use crate::ui::icon::Icon;
use crate::ui::paint::{self, Rect};
use crate::ui::theme;
use crate::ui::widgets::{self, Button, Number, command_button, number};

pub(super) fn draw(editing: &mut Editing, ui: &Ui, session: &mut Session, camera: Entity, index: usize) {
    let Some(count) = session.active().world().get::<CameraTrack>(camera).map(|track| track.keys.len())
    else {
        return;
    };
    header(ui, session, &format!("Key {} of {count}", index + 1));
    aims(ui, session, camera, index);
    let scene = session.active().scene();
    let Some(mut track) =
        scene.world().cloned::<CameraTrack>(camera).filter(|track| index < track.keys.len())
    else {
        return;
    };

    if index > 0 {
        widgets::row(
            ui,
            "Duration, path",
            "The time from the key before, where 0 is a cut, and the shape of the way here.",
        );
        let key = &mut track.keys[index];
        widgets::columns(ui, 2, |column| match column {
            0 => {
                _ = editing.note(
                    number("key/duration").unit("s").range(0.0, 1e6).step(0.02).show(ui, &mut key.duration),
                )
            }
            _ => {
                let chosen = enum_choice(ui, "key/path", &key.path);
                editing.take(&mut key.path, chosen);
            }
        });
        let mut chosen = key.easing;
        if easing(
            editing,
            ui,
            "How the speed changes on the way here. It shapes a smooth run as a whole.",
            &mut chosen,
        ) {
            track::set_easing(&mut track, index, chosen);
        }
    }
    let (key, look) = (&mut track.keys[index], scene.look());
    let fov = scene.world().get::<Camera>(camera).map_or(60.0, |camera| camera.fov);
    let focus = f64::from(look.rendering.focus_distance).clamp(1e-4, 1e13);
    for (label, id, unit, range, value, otherwise) in [
        ("Field of view", "key/fov", "°", (0.01, 179.0), &mut key.fov, fov),
        ("Focus distance", "key/focus_distance", "m", (1e-4, 1e13), &mut key.focus_distance, focus),
        ("Exposure", "key/exposure", "EV", (-30.0, 40.0), &mut key.exposure, look.exposure.ev100.into()),
    ] {
        widgets::row(ui, label, "Tick it to key this; otherwise it stays as it was.");
        optional(editing, ui, id, number(id).unit(unit).range(range.0, range.1), value, otherwise);
    }
    widgets::row(ui, "Position", "In the frame of the camera's parent.");
    vector(editing, ui, "key/position", &mut key.position);
    if let Some(LookAt::Point(point)) = &mut key.look_at {
        widgets::row(ui, "Look-at point", "");
        vector(editing, ui, "key/look_at", point);
    }
    if let Some(pivot) = &mut key.pivot {
        widgets::row(ui, "Pivot point", "");
        vector(editing, ui, "key/pivot", pivot);
    }
    widgets::row(ui, "After last key", "What the whole track does at its end.");
    let wrap = enum_choice(ui, "key/wrap", &track.wrap);
    editing.take(&mut track.wrap, wrap);
    editing.write(session, "Edit camera key", camera, track);
}

fn header(ui: &Ui, session: &mut Session, title: &str) {
    let buttons = [
        ("go_to_key", Button::new("key/go_to", "Go To")),
        ("update_key", Button::new("key/update", "Update")),
        ("key_earlier", Button::new("key/earlier", "←").width(24.0).flat()),
        ("key_later", Button::new("key/later", "→").width(24.0).flat()),
        ("delete_key", Button::new("key/delete", "").icon(Icon::Trash).flat()),
    ];
    let taken: f32 = buttons.iter().map(|(_, button)| button.outer_width(ui) + theme::GAP).sum();
    ui.dummy([(ui.content_region_avail()[0] - taken).max(1.0), theme::FIELD_HEIGHT]);
    paint::text(ui, Rect::of_item(ui), theme::BRIGHT, title);
    for (command, button) in buttons {
        ui.same_line_with_spacing(0.0, theme::GAP);
        command_button(ui, session, command, button);
    }
}

/// The look-at and the pivot, each a list of the commands that set it.
fn aims(ui: &Ui, session: &mut Session, camera: Entity, index: usize) {
    let world = session.active().world();
    let Some(key) = world.get::<CameraTrack>(camera).and_then(|track| track.keys.get(index).cloned()) else {
        return;
    };
    let target = match key.look_at {
        None => "None",
        Some(LookAt::Point(_)) => "Point",
        Some(LookAt::Entity(id)) => world.entity(id).map_or("Missing", |entity| world.name(entity)),
    };
    let lists: [(&str, String, &[&str]); 2] = [
        ("key/look_at", target.into(), &["key_look_at_selection", "key_look_at_here", "key_clear_look_at"]),
        (
            "key/pivot",
            if key.pivot.is_some() { "Point" } else { "None" }.into(),
            &["key_pivot_here", "key_clear_pivot"],
        ),
    ];
    widgets::row(ui, "Look at, pivot", "What the camera watches on the way here, and what it sweeps round.");
    widgets::columns(ui, 2, |column| {
        let (id, current, commands) = &lists[column];
        widgets::dropdown(ui, id, current, || {
            for id in *commands {
                let Some(command) = session.commands.get(id) else { continue };
                let _disabled = ui.begin_disabled(!command.is_enabled(session));
                if widgets::menu_item(ui, format_args!("key/{id}"), &command.label, &command.help) {
                    session.invoke(id);
                }
            }
        });
    });
}

/// Returns whether it changed.
pub(super) fn easing(editing: &mut Editing, ui: &Ui, help: &str, easing: &mut Easing) -> bool {
    widgets::row(ui, "Easing", help);
    let chosen = enum_choice(ui, "key/easing", easing).map(|chosen| match chosen {
        Easing::Bezier(_) => Easing::Bezier([0.25, 0.1, 0.25, 1.0]),
        other => other,
    });
    let mut changed = editing.take(easing, chosen);
    if let Easing::Bezier(points) = easing {
        widgets::row(ui, "Control points", "x1, y1, x2 and y2 of a curve from (0, 0) to (1, 1).");
        widgets::columns(ui, 4, |index| {
            let (min, max) = if index % 2 == 0 { (0.0, 1.0) } else { (-10.0, 10.0) };
            changed |= editing.note(
                number(&format!("key/bezier.{index}"))
                    .range(min, max)
                    .step(0.005)
                    .show(ui, &mut points[index]),
            );
        });
    }
    changed
}

/// A number behind a checkbox; while that is clear, it shows `otherwise`.
pub(crate) fn optional(
    editing: &mut Editing,
    ui: &Ui,
    id: &str,
    field: Number,
    value: &mut Option<f64>,
    otherwise: f64,
) {
    if let Some(on) = widgets::checkbox(ui, &format!("{id}/on"), Some(value.is_some())) {
        editing.take(value, Some(on.then_some(otherwise)));
    }
    ui.same_line_with_spacing(0.0, theme::GAP);
    ui.set_next_item_width(ui.content_region_avail()[0].max(24.0));
    let (_disabled, mut shown) = (ui.begin_disabled(value.is_none()), otherwise);
    editing.note(field.show(ui, value.as_mut().unwrap_or(&mut shown)));
}

fn vector(editing: &mut Editing, ui: &Ui, id: &str, vector: &mut DVec3) {
    widgets::columns(ui, 3, |axis| {
        editing.note(
            number(&format!("{id}.{}", ["x", "y", "z"][axis]))
                .stripe(theme::AXES[axis])
                .show(ui, &mut vector[axis]),
        );
    });
}
