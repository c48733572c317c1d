//! The keymap: the page that rebinds it, and the help page that lists it.

use imgui::Ui;
use longshot_session::Session;
use longshot_session::keymap::{Action, ActionKind};

use crate::ui::icon::Icon;
use crate::ui::paint::{self, Rect};
use crate::ui::widgets::{self, Button};
use crate::ui::{probe, theme};

/// What the mouse does that cannot be rebound.
const FIXED: &[(&str, &str)] = &[
    ("Select", "Left Mouse"),
    ("Add to or take from the selection", "Ctrl+Left Mouse"),
    ("Select inside a model", "Double Click"),
    ("Dolly; speed while looking", "Wheel"),
    ("Cancel a drag or an edit", "Escape"),
];

/// Draws key names as the caps of keys, from the left of `rect`.
pub(crate) fn key_caps<'a>(ui: &Ui, mut rect: Rect, keys: impl IntoIterator<Item = &'a str>) {
    for key in keys.into_iter().filter(|key| !key.is_empty()) {
        let cap = rect.cut_left(cap_width(ui, key)).inset(0.0, 2.0);
        paint::fill(ui, cap, theme::BUTTON);
        paint::text_centred(ui, cap, theme::TEXT, key);
        rect.cut_left(theme::GAP);
    }
}

fn cap_width(ui: &Ui, key: &str) -> f32 {
    paint::text_width(ui, key).max(8.0).floor() + 12.0
}

/// The actions whose name or keys contain `filter`, under the heading of the menu that each is in.
fn grouped(session: &Session, filter: &str) -> Vec<(String, Vec<Action>)> {
    let filter = filter.trim().to_lowercase();
    let mut groups: Vec<(String, Vec<Action>)> = Vec::new();
    for action in session.keymap.actions() {
        let mut texts = action.bindings.iter().map(ToString::to_string).chain([action.label.clone()]);
        if !texts.any(|text| text.to_lowercase().contains(&filter)) {
            continue;
        }
        let menu = session.commands.get(&action.id).and_then(|command| command.menu.split('/').next());
        let heading = match action.kind {
            ActionKind::Shortcut => menu.filter(|menu| !menu.is_empty()).unwrap_or("Other"),
            ActionKind::Held | ActionKind::Gesture => "Camera",
        };
        match groups.iter_mut().find(|(known, _)| known == heading) {
            Some((_, actions)) => actions.push(action.clone()),
            None => groups.push((heading.into(), vec![action.clone()])),
        }
    }
    groups
}

pub(super) fn draw_help(filter: &mut String, ui: &Ui, session: &mut Session) -> bool {
    ui.set_next_item_width(300.0);
    widgets::search(ui, "keys/filter", filter, "Filter by name or key");
    ui.same_line_with_spacing(0.0, 12.0);
    ui.text_colored(theme::DIM, "Change them in Edit › Settings › Keys.");
    ui.spacing();

    let line = |action: &Action| {
        (action.label.clone(), action.bindings.iter().map(ToString::to_string).collect::<Vec<_>>())
    };
    let mut groups: Vec<(String, Vec<_>)> = grouped(session, filter)
        .into_iter()
        .map(|(heading, actions)| {
            (heading, actions.iter().filter(|a| !a.bindings.is_empty()).map(line).collect())
        })
        .collect();
    if filter.is_empty() {
        groups.insert(
            0,
            ("Mouse".into(), FIXED.iter().map(|(does, key)| ((*does).into(), vec![(*key).into()])).collect()),
        );
    }
    groups.retain(|(_, lines)| !lines.is_empty());
    ui.child_window("keys").build(|| {
        let columns = ((ui.content_region_avail()[0] / 440.0) as usize).max(1);
        let width = (ui.content_region_avail()[0] + 24.0) / columns as f32;
        let mut tops = vec![0.0_f32; columns];
        for (heading, lines) in &groups {
            let column = (0..columns).min_by(|a, b| tops[*a].total_cmp(&tops[*b])).unwrap_or(0);
            let mut next_line = |height: f32| {
                ui.set_cursor_pos([(column as f32 * width).round(), tops[column]]);
                ui.dummy([width - 32.0, height]);
                tops[column] += height;
                Rect::of_item(ui)
            };
            paint::text(ui, next_line(30.0), theme::ACCENT, heading);
            for (label, keys) in lines {
                let mut rect = next_line(theme::FIELD_HEIGHT);
                probe::item(ui, format_args!("keys/{label}"));
                let caps = rect.cut_right(keys.iter().map(|key| cap_width(ui, key) + theme::GAP).sum());
                key_caps(ui, caps, keys.iter().map(String::as_str));
                paint::text(ui, rect, theme::LABEL, label.trim_end_matches('…'));
            }
            next_line(10.0);
        }
    });
    true
}

#[derive(Default)]
pub(super) struct KeymapPage {
    filter: String,
}

impl KeymapPage {
    pub(super) fn draw(&mut self, ui: &Ui, session: &mut Session) {
        ui.set_next_item_width(-1.0);
        widgets::search(ui, "keymap/filter", &mut self.filter, "Filter by name or key");
        widgets::note(
            ui,
            "Click a key to change it, or right-click to remove it. Fly keys go by their place on the keyboard.",
        );
        let name = |id: &str| {
            session.keymap.actions().find(|action| action.id == id).map_or("", |action| &action.label)
        };
        let conflicts = session.keymap.conflicts();
        for conflict in &conflicts {
            let (winner, loser) = (name(conflict.winner), name(conflict.loser));
            let text = format!(
                "{}  {} starts “{winner}”, so it cannot start “{loser}”.",
                Icon::Warning,
                conflict.binding
            );
            ui.text_colored(theme::WARNING, text);
            probe::item(ui, format_args!("keymap/conflict/{}", conflict.loser));
        }
        let clashing: Vec<String> =
            conflicts.iter().flat_map(|c| [c.winner.into(), c.loser.into()]).collect();
        ui.child_window("actions").build(|| {
            for (heading, actions) in grouped(session, &self.filter) {
                widgets::heading(ui, &heading);
                actions
                    .iter()
                    .for_each(|action| action_row(ui, session, action, clashing.contains(&action.id)));
            }
        });
    }
}

fn action_row(ui: &Ui, session: &mut Session, action: &Action, clashes: bool) {
    widgets::row(ui, action.label.trim_end_matches('…'), "");
    let left = ui.cursor_pos()[0];
    let prompt = if action.kind == ActionKind::Gesture { "Press a button…" } else { "Press a key…" };
    for index in 0..=action.bindings.len() {
        let (id, binding) = (format!("keymap/{}/{index}", action.id), action.bindings.get(index));
        let listening = session.keymap.listening() == Some((&action.id, index));
        let label = binding.map(ToString::to_string).unwrap_or_default();
        let button = match binding {
            _ if listening => Button::new(&id, prompt).primary(),
            Some(_) if clashes => Button::new(&id, &label).icon(Icon::Warning),
            Some(_) => Button::new(&id, &label),
            None => Button::new(&id, "").icon(Icon::Add).flat(),
        };
        if button.outer_width(ui) + theme::FIELD_HEIGHT > ui.content_region_avail()[0] && index > 0 {
            ui.new_line();
            ui.set_cursor_pos([left, ui.cursor_pos()[1]]);
        }
        if button.show(ui) {
            session.keymap.listen(&action.id, index);
        } else if !listening && ui.is_item_clicked_with_button(imgui::MouseButton::Right) {
            let others = action.bindings.iter().filter(|other| Some(*other) != binding);
            session.keymap.rebind(&action.id, others.copied().collect());
        }
        ui.same_line_with_spacing(0.0, theme::GAP);
    }
    if action.is_default() {
        ui.new_line();
    } else if widgets::icon_button(
        ui,
        &format!("keymap/{}/reset", action.id),
        Icon::Undo,
        "Reset to the default",
    ) {
        session.keymap.reset(&action.id);
    }
}
