//! The menu bar, which is made from the commands and the menus that they name.

use imgui::{Key, StyleColor, StyleVar, Ui};
use longshot_session::{Command, Session};

use crate::files;
use crate::ui::icon::Icon;
use crate::ui::paint::{self, Rect};
use crate::ui::{fonts, native, probe, theme, widgets};

const FIRST: [&str; 4] = ["File", "Edit", "Add", "View"];
const LAST: [&str; 3] = ["Debug", "Window", "Help"];

/// A line of a menu: a command's id, or a submenu's whole path.
#[derive(Debug, PartialEq)]
enum Entry {
    Command(String),
    Submenu(String),
}

/// The lines of the menu at `path`, each with its group. A submenu takes the place of its first command.
fn entries<'a>(commands: impl Iterator<Item = &'a Command>, path: &str) -> Vec<(i32, Entry)> {
    let mut entries = Vec::new();
    for command in commands {
        let entry = match command
            .menu
            .strip_prefix(path)
            .map(|rest| rest.split('/').take(2).collect::<Vec<_>>())
            .as_deref()
        {
            Some([""]) => Entry::Command(command.id.clone()),
            Some(["", submenu]) => Entry::Submenu(format!("{path}/{submenu}")),
            _ => continue,
        };
        if entries.iter().all(|(_, known)| *known != entry) {
            entries.push((command.group, entry));
        }
    }
    entries.sort_by_key(|(group, _)| *group);
    entries
}

fn titles(session: &Session) -> Vec<String> {
    let mut titles: Vec<&str> = Vec::new();
    for title in session.commands.iter().filter_map(|command| command.menu.split('/').next()) {
        if !title.is_empty() && !titles.contains(&title) {
            titles.push(title);
        }
    }
    let place = |list: &[&str], title: &str| list.iter().position(|known| *known == title);
    titles.sort_by_key(|title| (place(&LAST, title), place(&FIRST, title).unwrap_or(FIRST.len())));
    titles.into_iter().map(Into::into).collect()
}

pub(super) fn draw(ui: &Ui, session: &mut Session) {
    let _style = [
        StyleVar::FramePadding([theme::PADDING, 6.0]),
        StyleVar::ItemSpacing([14.0, theme::PADDING]),
        StyleVar::WindowPadding([12.0, 10.0]),
    ]
    .map(|var| ui.push_style_var(var));
    let Some(_bar) = ui.begin_main_menu_bar() else { return };
    let mut bar = Rect::new(ui.window_pos(), ui.window_size());
    paint::icon(ui, bar.cut_left(40.0), theme::ACCENT, Icon::Logo);
    ui.set_cursor_pos([38.0, ui.cursor_pos()[1]]);
    for title in titles(session) {
        submenu(ui, session, &title);
    }

    bar.min[0] = ui.cursor_screen_pos()[0];
    let hint = format!("{}  Search commands    {}", Icon::Search, session.keymap.label("command_palette"));
    let search = bar.cut_right(paint::text_width(ui, &hint) + 32.0).inset(theme::PADDING, 3.0);
    if bar.width() > 0.0 {
        ui.set_cursor_screen_pos(search.min);
        if ui.invisible_button("search", search.size()) {
            session.invoke("command_palette");
        }
        probe::item(ui, "menu/search");
        paint::fill(ui, search, if ui.is_item_hovered() { theme::SECTION } else { theme::PANEL });
        paint::text_centred(ui, search, theme::DIM, &hint);
    }
}

/// The line that opens the menu at `path`.
pub(crate) fn submenu(ui: &Ui, session: &mut Session, path: &str) {
    let title = path.rsplit('/').next().unwrap_or(path);
    let open = ui.begin_menu(title);
    if open.is_some() {
        let _colors = ui.push_style_color(StyleColor::Header, theme::BUTTON);
        items(ui, session, path);
        if ui.is_key_pressed(Key::Escape) && !native::inner_popup_open(ui) {
            ui.close_current_popup();
        }
    }
    drop(open);
    probe::item(ui, format_args!("menu/{path}"));
}

/// Fills the current popup with the menu at `path`.
pub(crate) fn items(ui: &Ui, session: &mut Session, path: &str) {
    let entries = entries(session.commands.iter(), path);
    for (index, (group, entry)) in entries.iter().enumerate() {
        if index > 0 && entries[index - 1].0 != *group {
            ui.separator();
        }
        match entry {
            Entry::Submenu(path) => submenu(ui, session, path),
            Entry::Command(id) => {
                item_without(ui, session, id, if path.starts_with("Add") { "Add " } else { "" })
            }
        }
        if matches!(entry, Entry::Command(id) if id == files::OPEN) {
            files::recent_menu(ui, session);
        }
    }
}

/// A command as a line of a menu. Without that command there is no line.
pub(crate) fn command_item(ui: &Ui, session: &mut Session, id: &str) {
    item_without(ui, session, id, "");
}

/// In the Add menu, "Add Room" is only "Room".
fn item_without(ui: &Ui, session: &mut Session, id: &str, prefix: &str) {
    let Some(command) = session.commands.get(id) else { return };
    let label = command.label.strip_prefix(prefix).unwrap_or(&command.label);
    fonts::require(label);
    let keys_color = ui.push_style_color(StyleColor::TextDisabled, theme::LABEL);
    let item = ui.menu_item_config(format!("{label}###{id}")).shortcut(session.keymap.label(id));
    let clicked =
        item.enabled(command.is_enabled(session)).selected(command.is_checked(session) == Some(true)).build();
    keys_color.pop();
    probe::item(ui, format_args!("menu/{id}"));
    widgets::tooltip(ui, &command.help);
    if clicked {
        session.invoke(id);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_menu_has_its_own_commands_by_group_and_each_submenu_once() {
        let menus =
            [("a", "View", 2), ("b", "View/Marks", 1), ("c", "View/Marks/Old", 5), ("d", "Viewer", 0)];
        let commands =
            menus.map(|(id, menu, group)| Command::new(id, id, |_| Ok(())).menu(menu).group(group));
        let expected = [(1, Entry::Submenu("View/Marks".into())), (2, Entry::Command("a".into()))];
        assert_eq!(entries(commands.iter(), "View"), expected);
    }
}
