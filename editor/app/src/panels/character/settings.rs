//! The settings of the selected layer, state or transition.

use imgui::Ui;
use longshot_scene::timeline::{BlendClip, Condition, Layer, Parameter, StateMachine, Transition};
use longshot_session::Session;
use longshot_session::timeline::character::Character;

use super::graph::ANY_STATE;
use super::machine::{MachinePanel, Selected, list_title, unique};
use crate::panels::timeline::{Editing, enum_choice, optional};
use crate::ui::icon::Icon;
use crate::ui::paint::{self, Rect};
use crate::ui::theme;
use crate::ui::widgets::{self, number};

pub(super) fn draw(
    panel: &mut MachinePanel,
    ui: &Ui,
    session: &Session,
    character: &Character,
    machine: &mut StateMachine,
    clips: &[String],
) {
    let MachinePanel { editing, layer: index, selected } = panel;
    let StateMachine { clock, parameters, layers } = machine;
    let Some(layer) = layers.get_mut(*index) else { return };
    let was_selected = *selected;
    let moved = match was_selected {
        Selected::State(state) if state < layer.states.len() => {
            let action =
                header(editing, ui, "State", state, "Move it left. A layer starts in its first state.");
            state_settings(editing, ui, layer, state, parameters, clips);
            if action == Some(Action::Delete) {
                let name = &layer.states[state].name;
                layer.transitions.retain(|transition| transition.from != *name && transition.to != *name);
            }
            apply(action, &mut layer.states, state).map(Selected::State)
        }
        Selected::Transition(transition) if transition < layer.transitions.len() => {
            let action = header(
                editing,
                ui,
                "Transition",
                transition,
                "Try it earlier. The first that is ready is taken.",
            );
            let states: Vec<_> = layer.states.iter().map(|state| state.name.as_str()).collect();
            transition_settings(editing, ui, &mut layer.transitions[transition], &states, parameters);
            apply(action, &mut layer.transitions, transition).map(Selected::Transition)
        }
        _ => {
            let action = header(editing, ui, "Layer", *index, "Apply it earlier, under the layer before.");
            layer_settings(editing, ui, session, character, layer, parameters);
            widgets::row(
                ui,
                "Clock",
                "With its own clock it runs on during Play, whatever the timeline does.",
            );
            let chosen = enum_choice(ui, "machine/clock", clock);
            editing.take(clock, chosen);
            *index = apply(action, layers, *index).unwrap_or(0);
            None
        }
    };
    *selected = moved.unwrap_or_default();
}

#[derive(Clone, Copy, PartialEq)]
enum Action {
    Earlier,
    Delete,
}

/// Returns where the item is afterwards.
fn apply<T>(action: Option<Action>, items: &mut Vec<T>, index: usize) -> Option<usize> {
    match action {
        None => Some(index),
        Some(Action::Earlier) => {
            items.swap(index, index - 1);
            Some(index - 1)
        }
        Some(Action::Delete) => {
            items.remove(index);
            None
        }
    }
}

fn header(editing: &mut Editing, ui: &Ui, title: &str, index: usize, earlier: &str) -> Option<Action> {
    ui.dummy([(ui.content_region_avail()[0] - 2.0 * theme::FIELD_HEIGHT).max(1.0), theme::FIELD_HEIGHT]);
    paint::text(ui, Rect::of_item(ui), theme::BRIGHT, title);
    ui.same_line_with_spacing(0.0, 0.0);
    let moved = widgets::Button::new("machine/earlier", "").icon(Icon::Up).flat().enabled(index > 0).show(ui);
    widgets::tooltip(ui, earlier);
    ui.same_line_with_spacing(0.0, 0.0);
    let deleted = widgets::icon_button(ui, "machine/delete", Icon::Trash, "Delete it.");
    editing.note(moved || deleted).then_some(if moved { Action::Earlier } else { Action::Delete })
}

/// A list of names, after `none` if that is not empty, which stands for the empty name.
fn name_choice<'a>(
    editing: &mut Editing,
    ui: &Ui,
    id: &str,
    name: &mut String,
    none: &'a str,
    names: impl Iterator<Item = &'a str>,
) {
    let options: Vec<_> = Some(none).filter(|none| !none.is_empty()).into_iter().chain(names).collect();
    let current = if name.is_empty() { options.first().copied().unwrap_or_default() } else { name.as_str() };
    let chosen = widgets::choice(ui, id, current, &options);
    editing.take(
        name,
        chosen
            .map(|index| if index == 0 && !none.is_empty() { String::new() } else { options[index].into() }),
    );
}

fn names(parameters: &[Parameter]) -> impl Iterator<Item = &str> {
    parameters.iter().map(|parameter| parameter.name.as_str())
}

/// A line of `count` fields for each item, with a button that removes it.
fn lines<T>(
    editing: &mut Editing,
    ui: &Ui,
    id: &str,
    items: &mut Vec<T>,
    count: usize,
    mut field: impl FnMut(&mut Editing, &str, usize, &mut T),
) {
    let mut index = 0;
    items.retain_mut(|item| {
        let id = format!("{id}/{index}");
        index += 1;
        ui.set_next_item_width(ui.content_region_avail()[0] - theme::FIELD_HEIGHT);
        widgets::columns(ui, count, |column| field(editing, &format!("{id}/{column}"), column, item));
        ui.same_line_with_spacing(0.0, 0.0);
        !editing.note(widgets::icon_button(ui, &format!("{id}/remove"), Icon::Close, "Remove it."))
    });
}

fn layer_settings(
    editing: &mut Editing,
    ui: &Ui,
    session: &Session,
    character: &Character,
    layer: &mut Layer,
    parameters: &[Parameter],
) {
    widgets::row(ui, "Name", "");
    let name = widgets::text_field(ui, "machine/name", &layer.name, "");
    editing.take(&mut layer.name, name);
    widgets::row(ui, "Weight", "How much say it has, and a parameter that multiplies that.");
    widgets::columns(ui, 2, |column| match column {
        0 => _ = editing.note(number("machine/weight").range(0.0, 1.0).show(ui, &mut layer.weight)),
        _ => name_choice(
            editing,
            ui,
            "machine/weight_parameter",
            &mut layer.weight_parameter,
            "Fixed",
            names(parameters),
        ),
    });
    widgets::row(ui, "Mode", "Additive adds how its clips differ from their first frame.");
    let mode = enum_choice(ui, "machine/mode", &layer.mode);
    editing.take(&mut layer.mode, mode);
    widgets::row(ui, "Bones", "The bones that it moves, each with all below it.");
    let masked = if layer.mask.is_empty() { "All".into() } else { layer.mask.join(", ") };
    widgets::dropdown(ui, "machine/mask", &masked, || {
        let world = session.active().world();
        for (index, bone) in character.bones.iter().enumerate() {
            let node = world
                .get::<longshot_scene::components::ModelNode>(bone.entity)
                .and_then(|node| character.model.nodes.get(node.index as usize));
            let Some(name) = node.map(|node| node.name.as_str()).filter(|name| !name.is_empty()) else {
                continue;
            };
            let (_id, is_in) = (ui.push_id_usize(index), layer.mask.iter().any(|masked| masked == name));
            crate::ui::fonts::require(name);
            if editing.note(
                ui.menu_item_config(format!("{}{name}", "  ".repeat(bone.depth.min(12))))
                    .selected(is_in)
                    .build(),
            ) {
                layer.mask.retain(|masked| masked != name);
                layer.mask.extend((!is_in).then(|| name.to_owned()));
            }
            crate::ui::probe::item(ui, format_args!("machine/mask/{name}"));
        }
    });
}

fn state_settings(
    editing: &mut Editing,
    ui: &Ui,
    layer: &mut Layer,
    index: usize,
    parameters: &[Parameter],
    clips: &[String],
) {
    widgets::row(ui, "Name", "");
    if let Some(name) = widgets::text_field(ui, "machine/name", &layer.states[index].name, "")
        .filter(|name| !name.trim().is_empty())
    {
        layer.rename_state(index, &unique(name.trim(), layer.states.iter().map(|state| &state.name)));
        editing.note(true);
    }
    let state = &mut layer.states[index];
    widgets::row(ui, "Loop, speed", "Whether it starts again at its end, and a factor on its pace.");
    let looping = widgets::checkbox(ui, "machine/looping", Some(state.looping));
    editing.take(&mut state.looping, looping);
    ui.same_line_with_spacing(0.0, theme::GAP);
    ui.set_next_item_width(ui.content_region_avail()[0]);
    editing
        .note(number("machine/speed").unit("×").range(-1000.0, 1000.0).step(0.01).show(ui, &mut state.speed));
    let blends = state.clips.len() > 1;
    if blends {
        widgets::row(
            ui,
            "Blend by",
            "The parameter that chooses among the clips. Each plays alone at the value beside it.",
        );
        name_choice(editing, ui, "machine/blend_parameter", &mut state.parameter, "None", names(parameters));
    }
    if editing.note(list_title(ui, "machine/add_clip", "Clips", "Add a clip to blend with.")) {
        let unused =
            clips.iter().find(|clip| state.clips.iter().all(|used| used.clip != **clip)).or(clips.first());
        let at = state.clips.iter().map(|clip| clip.at + 1.0).fold(0.0, f64::max);
        state.clips.push(BlendClip { clip: unused.cloned().unwrap_or_default(), at });
        if state.parameter.is_empty() && state.clips.len() > 1 {
            state.parameter = names(parameters).next().unwrap_or_default().into();
        }
    }
    lines(
        editing,
        ui,
        "machine/clip",
        &mut state.clips,
        1 + usize::from(blends),
        |editing, id, column, clip| match column {
            0 => name_choice(editing, ui, id, &mut clip.clip, "", clips.iter().map(String::as_str)),
            _ => _ = editing.note(number(id).step(0.01).show(ui, &mut clip.at)),
        },
    );
}

fn transition_settings(
    editing: &mut Editing,
    ui: &Ui,
    transition: &mut Transition,
    states: &[&str],
    parameters: &[Parameter],
) {
    widgets::row(ui, "From, to", "");
    widgets::columns(ui, 2, |column| match column {
        0 => {
            name_choice(editing, ui, "machine/from", &mut transition.from, ANY_STATE, states.iter().copied())
        }
        _ => name_choice(editing, ui, "machine/to", &mut transition.to, "", states.iter().copied()),
    });
    widgets::row(ui, "Exit time", "How much of the state must have played first; 1 is once through.");
    optional(
        editing,
        ui,
        "machine/exit_time",
        number("machine/exit_time").range(0.0, 1e6).step(0.01),
        &mut transition.exit_time,
        1.0,
    );
    widgets::row(ui, "Cross-fade", "");
    editing.note(number("machine/fade").unit("s").range(0.0, 1e6).step(0.005).show(ui, &mut transition.fade));
    let Some(first) = names(parameters).next() else {
        return widgets::note(ui, "Add a parameter to give it a condition.");
    };
    if editing.note(list_title(
        ui,
        "machine/add_condition",
        "Conditions",
        "Add a test of a parameter. All must hold.",
    )) {
        transition.conditions.push(Condition { parameter: first.into(), value: 0.5, ..Condition::default() });
    }
    lines(
        editing,
        ui,
        "machine/condition",
        &mut transition.conditions,
        3,
        |editing, id, column, condition| match column {
            0 => name_choice(editing, ui, id, &mut condition.parameter, "", names(parameters)),
            1 => {
                let chosen = enum_choice(ui, id, &condition.is);
                editing.take(&mut condition.is, chosen);
            }
            _ => _ = editing.note(number(id).step(0.01).show(ui, &mut condition.value)),
        },
    );
}
