//! The State Machine panel: layers and parameters, the graph of one layer, and the settings of what is selected.

use imgui::Ui;
use longshot_ecs::Entity;
use longshot_scene::timeline::{BlendClip, Keyframes, Layer, Parameter, State, StateMachine, Transition};
use longshot_session::Session;
use longshot_session::timeline::properties;

use super::{graph, settings};
use crate::panels::timeline::{Editing, play_button, time_field};
use crate::ui::icon::Icon;
use crate::ui::paint::{self, Rect};
use crate::ui::theme;
use crate::ui::widgets::{self, Button, number};

#[derive(Default)]
pub(super) struct MachinePanel {
    pub(super) editing: Editing,
    pub(super) layer: usize,
    pub(super) selected: Selected,
}

/// What the settings are about, within the current layer.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Selected {
    #[default]
    Layer,
    State(usize),
    Transition(usize),
}

pub(super) fn draw(panel: &mut MachinePanel, ui: &Ui, session: &mut Session) {
    let Some(character) = super::current(ui, session) else { return };
    let root = character.root;
    let clips: Vec<_> = session.animator().clips(root).iter().map(|clip| clip.name().to_owned()).collect();
    let Some(mut machine) = session.active().world().cloned::<StateMachine>(root) else {
        return offer(panel, ui, session, root, &clips);
    };
    panel.layer = panel.layer.min(machine.layers.len().saturating_sub(1));
    let room = ui.content_region_avail()[0];
    let (left, right) =
        ((room * 0.23).clamp(150.0, 250.0).round(), (room * 0.33).clamp(200.0, 350.0).round());

    ui.child_window("lists").size([left, 0.0]).build(|| {
        layers(panel, ui, &mut machine, &clips);
        parameters(panel, ui, session, root, &mut machine);
    });
    ui.same_line_with_spacing(0.0, theme::PADDING);
    ui.child_window("graph").size([(room - left - right - 2.0 * theme::PADDING).max(40.0), 0.0]).build(
        || {
            play_button(ui, session, "machine/play");
            if ui.content_region_avail()[0] > 320.0 {
                ui.same_line_with_spacing(0.0, theme::GAP);
                time_field(ui, session, "machine/time");
            }
            if let Some(layer) = machine.layers.get_mut(panel.layer) {
                ui.same_line_with_spacing(0.0, theme::PADDING);
                add_buttons(panel, ui, layer, &clips);
            }
            let status = session.animator().status(root).get(panel.layer).copied();
            let problem = session.animator().problem_of(root);
            if let Some(layer) = machine.layers.get_mut(panel.layer) {
                graph::draw(ui, layer, status, &mut panel.selected, problem);
            }
        },
    );
    ui.same_line_with_spacing(0.0, theme::PADDING);
    ui.child_window("settings")
        .build(|| settings::draw(panel, ui, session, &character, &mut machine, &clips));
    panel.editing.write(session, "Edit state machine", root, machine);
}

fn offer(panel: &mut MachinePanel, ui: &Ui, session: &mut Session, root: Entity, clips: &[String]) {
    if clips.is_empty() {
        return widgets::placeholder(ui, Icon::Character, &["This model has no clips to mix"]);
    }
    widgets::placeholder(
        ui,
        Icon::Character,
        &["A state machine blends clips, fades between them and lays them in layers."],
    );
    let button = Button::new("machine/create", "Add State Machine").icon(Icon::Add).primary();
    ui.set_cursor_pos([
        ((ui.content_region_max()[0] - button.outer_width(ui)) / 2.0).round(),
        ui.cursor_pos()[1] + theme::PADDING,
    ]);
    if panel.editing.note(button.show(ui)) {
        let base = Layer { name: "Base".into(), states: vec![playing(&clips[0], &[])], ..Layer::default() };
        session.audition(session.active().world().id(root), None);
        panel.editing.write(
            session,
            "Add state machine",
            root,
            StateMachine { layers: vec![base], ..StateMachine::default() },
        );
    }
}

/// `name`, with a number after it if it is taken.
pub(super) fn unique<'a>(name: &str, taken: impl Iterator<Item = &'a String> + Clone) -> String {
    let candidates = std::iter::once(name.to_owned()).chain((2..).map(|number| format!("{name} {number}")));
    candidates.into_iter().find(|name| taken.clone().all(|other| other != name)).unwrap_or_default()
}

fn playing(clip: &str, others: &[State]) -> State {
    let name = unique(clip, others.iter().map(|state| &state.name));
    State { name, clips: vec![BlendClip { clip: clip.into(), at: 0.0 }], ..State::default() }
}

/// A small title with a button that adds one. True when that is clicked.
pub(super) fn list_title(ui: &Ui, id: &str, title: &str, help: &str) -> bool {
    ui.dummy([(ui.content_region_avail()[0] - theme::FIELD_HEIGHT).max(1.0), theme::FIELD_HEIGHT]);
    paint::text(ui, Rect::of_item(ui), theme::BRIGHT, title);
    ui.same_line_with_spacing(0.0, 0.0);
    widgets::icon_button(ui, id, Icon::Add, help)
}

fn layers(panel: &mut MachinePanel, ui: &Ui, machine: &mut StateMachine, clips: &[String]) {
    if panel.editing.note(list_title(ui, "machine/add_layer", "Layers", "Add a layer over the others.")) {
        let name = unique("Layer", machine.layers.iter().map(|layer| &layer.name));
        let states = clips.first().map(|clip| playing(clip, &[])).into_iter().collect();
        machine.layers.push(Layer { name, states, ..Layer::default() });
        (panel.layer, panel.selected) = (machine.layers.len() - 1, Selected::Layer);
    }
    for (index, layer) in machine.layers.iter().enumerate() {
        let (_id, mut rect) = (
            ui.push_id_usize(index),
            Rect::new(ui.cursor_screen_pos(), [ui.content_region_avail()[0], theme::ROW_HEIGHT]),
        );
        if widgets::list_row(ui, format_args!("machine/layer/{}", layer.name), rect, index == panel.layer) {
            (panel.layer, panel.selected) = (index, Selected::Layer);
        }
        paint::text_right(
            ui,
            rect.cut_right(52.0).inset(4.0, 0.0),
            theme::LABEL,
            &format!("{:.0}%", layer.weight * 100.0),
        );
        paint::text(ui, rect.inset(6.0, 0.0), theme::TEXT, &layer.name);
    }
}

fn parameters(
    panel: &mut MachinePanel,
    ui: &Ui,
    session: &mut Session,
    root: Entity,
    machine: &mut StateMachine,
) {
    let editing = &mut panel.editing;
    if editing.note(list_title(
        ui,
        "machine/add_parameter",
        "Parameters",
        "Add a number that blends and transitions can read.",
    )) {
        let name = unique("speed", machine.parameters.iter().map(|parameter| &parameter.name));
        machine.parameters.push(Parameter { name, value: 0.0 });
    }
    let mut keyframes = session.active().world().cloned::<Keyframes>(root).unwrap_or_default();
    for index in 0..machine.parameters.len() {
        let (id, property) = (format!("machine/parameter/{index}"), StateMachine::parameter_property(index));
        let is_keyed = keyframes.tracks.iter().any(|track| track.property == property);
        let shown = properties::shown_value(session, root, &property).ok().filter(|_| is_keyed);
        let mut value =
            shown.map_or(machine.parameters[index].value, |shown| (shown.value[0] * 1e3).round() / 1e3);
        let field =
            ((ui.content_region_avail()[0] - 2.0 * theme::FIELD_HEIGHT - theme::GAP) / 2.0).floor().max(24.0);

        ui.set_next_item_width(field);
        if let Some(name) =
            widgets::text_field(ui, &format!("{id}/name"), &machine.parameters[index].name, "")
        {
            machine.rename_parameter(
                index,
                &unique(
                    name.trim(),
                    machine.parameters.iter().map(|other| &other.name).chain([&String::new()]),
                ),
            );
            editing.note(true);
        }
        ui.same_line_with_spacing(0.0, theme::GAP);
        ui.set_next_item_width(field);
        let changed = editing.note(number(&id).step(0.005).show(ui, &mut value));
        ui.same_line_with_spacing(0.0, 0.0);
        let keyed =
            editing.note(Button::new(&format!("{id}/key"), "").icon(Icon::Key).flat().on(is_keyed).show(ui));
        widgets::tooltip(ui, "Key this value at the playhead. Once it has keys, the field sets them.");
        if keyed || (changed && is_keyed) {
            let now = session.clock().time();
            editing.apply(session, "Set key", |edit| {
                properties::set_key(edit, root, &property, now, vec![value])
            });
        } else if changed {
            machine.parameters[index].value = value;
        }
        ui.same_line_with_spacing(0.0, 0.0);
        if editing.note(widgets::icon_button(
            ui,
            &format!("{id}/delete"),
            Icon::Close,
            "Delete the parameter and its keys.",
        )) {
            machine.remove_parameter(index, &mut keyframes);
            return editing.apply(session, "Delete parameter", |edit| {
                edit.set(root, machine.clone())?;
                if keyframes.tracks.is_empty() {
                    edit.remove::<Keyframes>(root)
                } else {
                    edit.set(root, keyframes)
                }
            });
        }
    }
}

fn add_buttons(panel: &mut MachinePanel, ui: &Ui, layer: &mut Layer, clips: &[String]) {
    if Button::new("machine/add_state", "State").icon(Icon::Add).show(ui) {
        ui.open_popup("state");
    }
    widgets::tooltip(ui, "Add a state that plays a clip.");
    widgets::popup(ui, "state", || {
        for clip in clips {
            if panel.editing.note(widgets::menu_item(ui, format_args!("machine/add_state/{clip}"), clip, ""))
            {
                layer.states.push(playing(clip, &layer.states));
                panel.selected = Selected::State(layer.states.len() - 1);
            }
        }
    });
    ui.same_line_with_spacing(0.0, theme::GAP);
    let from = if let Selected::State(index) = panel.selected {
        layer.states.get(index).map(|state| state.name.clone())
    } else {
        None
    };
    if Button::new("machine/add_transition", "Transition")
        .icon(Icon::Add)
        .enabled(layer.states.len() > 1)
        .show(ui)
    {
        ui.open_popup("transition");
    }
    widgets::tooltip(ui, "Add a transition from the selected state, or with none selected from any state.");
    widgets::popup(ui, "transition", || {
        for to in layer.states.iter().map(|state| &state.name).filter(|to| Some(*to) != from.as_ref()) {
            let label = format!("{} → {to}", from.as_deref().unwrap_or(graph::ANY_STATE));
            if panel.editing.note(widgets::menu_item(
                ui,
                format_args!("machine/add_transition/{to}"),
                &label,
                "",
            )) {
                // With neither a condition nor an exit time it would be taken at once.
                let from = from.clone().unwrap_or_default();
                layer.transitions.push(Transition {
                    from,
                    to: to.clone(),
                    exit_time: Some(1.0),
                    ..Transition::default()
                });
                panel.selected = Selected::Transition(layer.transitions.len() - 1);
            }
        }
    });
}
