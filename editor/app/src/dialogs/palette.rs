//! The command palette: type part of any command's name, and run it.

use std::cmp::Reverse;

use fuzzy_matcher::FuzzyMatcher;
use fuzzy_matcher::skim::SkimMatcherV2;
use imgui::{Key, MouseButton, Ui};
use longshot_session::{Command, Session};

use super::keys::key_caps;
use crate::ui::paint::{self, Rect};
use crate::ui::theme;
use crate::ui::widgets::{self, List};

#[derive(Default)]
pub(super) struct Palette {
    text: String,
    /// Ids of the commands that match, the best first.
    matches: Vec<String>,
    current: usize,
    /// Ids of the commands run from here, the latest first.
    used: Vec<String>,
    list: List,
}

fn ranked<'a>(commands: impl Iterator<Item = &'a Command>, text: &str, used: &[String]) -> Vec<String> {
    let (matcher, text) = (SkimMatcherV2::default().ignore_case(), text.trim());
    let score = |command: &Command| {
        let in_label = matcher.fuzzy_match(&command.label, text).map(|score| (true, score));
        let in_menu =
            || matcher.fuzzy_match(&format!("{} {} {}", command.menu, command.label, command.id), text);
        in_label.or_else(|| Some((false, in_menu()?)))
    };
    let mut matches: Vec<_> = commands.filter_map(|command| Some((score(command)?, command))).collect();
    matches.sort_by_key(|(score, command)| {
        let recency = used.iter().position(|id| *id == command.id).unwrap_or(usize::MAX);
        (Reverse(*score), recency, if text.is_empty() { 0 } else { command.label.len() })
    });
    matches.into_iter().map(|(_, command)| command.id.clone()).collect()
}

pub(super) fn draw(palette: &mut Palette, ui: &Ui, session: &mut Session) -> bool {
    if ui.is_window_appearing() {
        palette.text.clear();
    }
    if !ui.is_any_item_active() && !ui.is_any_mouse_down() && !ui.is_mouse_released(MouseButton::Left) {
        ui.set_keyboard_focus_here();
    }
    ui.set_next_item_width(-1.0);
    if widgets::search(ui, "palette/text", &mut palette.text, "Type a command") || ui.is_window_appearing() {
        let others = session.commands.iter().filter(|command| command.id != "command_palette");
        palette.matches = ranked(others, &palette.text, &palette.used);
        palette.current = 0;
        palette.list.reveal(0);
    }
    let count = palette.matches.len();
    for (key, step) in [(Key::DownArrow, 1), (Key::UpArrow, count.saturating_sub(1))] {
        if ui.is_key_pressed(key) && count > 0 {
            palette.current = (palette.current + step) % count;
            palette.list.reveal(palette.current);
        }
    }

    let mut chosen = widgets::enter_pressed(ui).then_some(palette.current);
    palette.list.show(ui, "palette/list", -theme::FIELD_HEIGHT, count, |index, rect| {
        let Some(command) = session.commands.get(&palette.matches[index]) else { return };
        if widgets::list_row(ui, format_args!("palette/{}", command.id), rect, index == palette.current) {
            chosen = Some(index);
        }
        let (mut rect, keys) = (rect.inset(theme::PADDING, 0.0), session.keymap.label(&command.id));
        key_caps(ui, rect.cut_right(paint::text_width(ui, &keys).max(8.0) + 12.0), [keys.as_str()]);
        paint::text(
            ui,
            rect,
            if command.is_enabled(session) { theme::TEXT } else { theme::DIM },
            &command.label,
        );
        rect.cut_left(paint::text_width(ui, &command.label) + 12.0);
        paint::text(ui, rect, theme::DIM, &command.menu.replace('/', " › "));
    });
    let current = palette.matches.get(palette.current).and_then(|id| session.commands.get(id));
    let footer = Rect::new(ui.cursor_screen_pos(), [ui.content_region_avail()[0], theme::FIELD_HEIGHT]);
    paint::text(
        ui,
        footer.inset(theme::GAP, 0.0),
        theme::DIM,
        current.map_or("No command matches.", |command| &command.help),
    );

    if let Some(id) = chosen.and_then(|index| palette.matches.get(index)) {
        palette.used.retain(|used| used != id);
        palette.used.insert(0, id.clone());
        session.invoke(id);
        return false;
    }
    let outside = !Rect::new(ui.window_pos(), ui.window_size()).contains(ui.io().mouse_pos);
    !(ui.is_key_pressed(Key::Escape) || (outside && ui.is_mouse_clicked(MouseButton::Left)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_closest_label_comes_first_and_recent_ones_lead_an_empty_search() {
        let commands = [("save_as", "Save As…"), ("save", "Save"), ("reset_layout", "Reset Layout")];
        let commands = commands.map(|(id, label)| Command::new(id, label, |_| Ok(())).menu("File"));
        assert_eq!(ranked(commands.iter(), "SAVE", &[])[..2], ["save", "save_as"]);
        assert_eq!(ranked(commands.iter(), "rlay", &[]), ["reset_layout"]);
        assert_eq!(
            ranked(commands.iter(), "", &["reset_layout".into()]),
            ["reset_layout", "save_as", "save"]
        );
    }
}
