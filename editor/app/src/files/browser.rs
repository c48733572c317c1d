//! The built-in file dialog, for desktops that have none to offer.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use imgui::{MouseButton, Ui};
use longshot_session::Session;

use super::chooser;
use crate::ui::file_choice::{Choice, Mode};
use crate::ui::icon::Icon;
use crate::ui::widgets::{self, Button, List};
use crate::ui::{paint, probe, theme};

pub(super) const DIALOG: &str = "files";

struct Entry {
    name: String,
    path: PathBuf,
    /// `None` for a folder.
    bytes: Option<u64>,
}

#[derive(Default)]
pub(super) struct Browser {
    folder: PathBuf,
    entries: Vec<Entry>,
    selected: BTreeSet<usize>,
    /// A file's name, or a whole path.
    name: String,
    problem: String,
    /// The file that the user has been warned will be replaced.
    replacing: Option<PathBuf>,
    wants_keys: bool,
    list: List,
}

/// Folders first, then the files that `choice` accepts; hidden ones are left out.
fn list(folder: &Path, choice: &Choice) -> std::io::Result<Vec<Entry>> {
    let entry = |path: PathBuf| {
        let (name, about) = (path.file_name()?.to_string_lossy().into_owned(), path.metadata().ok()?);
        let wanted = about.is_dir() || (choice.mode != Mode::Folder && choice.accepts(&name));
        (wanted && !name.starts_with('.')).then(|| Entry {
            name,
            path,
            bytes: about.is_file().then_some(about.len()),
        })
    };
    let mut entries: Vec<_> = folder.read_dir()?.flatten().filter_map(|found| entry(found.path())).collect();
    entries.sort_by_cached_key(|entry| (entry.bytes.is_some(), entry.name.to_lowercase()));
    Ok(entries)
}

fn size(bytes: u64) -> String {
    match bytes {
        ..1_000 => format!("{bytes} B"),
        1_000..1_000_000 => format!("{} kB", bytes / 1000),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}

impl Browser {
    fn go_to(&mut self, folder: &Path, choice: &Choice) {
        match list(folder, choice) {
            Ok(entries) => {
                let name =
                    if choice.mode == Mode::Save { std::mem::take(&mut self.name) } else { String::new() };
                *self = Self { folder: folder.into(), entries, name, wants_keys: true, ..Self::default() };
            }
            Err(error) => self.problem = format!("{}: {error}", folder.display()),
        }
    }

    /// Where the typed text leads from the current folder.
    fn resolve(&self, text: &str) -> PathBuf {
        let text = text.trim().trim_matches('"');
        let at_home = text.strip_prefix("~/").or((text == "~").then_some("")).zip(std::env::home_dir());
        at_home.map_or_else(|| self.folder.join(text), |(rest, home)| home.join(rest))
    }

    /// The answer, unless there is a folder to enter or something to tell the user first.
    fn accept(&mut self, choice: &Choice) -> Option<Vec<PathBuf>> {
        if self.selected.len() > 1 {
            return Some(self.selected.iter().map(|index| self.entries[*index].path.clone()).collect());
        }
        let typed = self.resolve(&self.name);
        let path = choice.completed(&typed);
        self.wants_keys = true;
        self.problem = match choice.mode {
            Mode::Folder if !typed.is_file() => return Some(vec![typed]),
            _ if typed.is_dir() => {
                self.name.clear();
                self.go_to(&typed, choice);
                return None;
            }
            Mode::Folder => format!("{} is a file, not a folder.", self.name),
            Mode::Save if path.exists() && self.replacing.replace(path.clone()).as_ref() != Some(&path) => {
                format!("{} already exists. Replace it?", path.file_name().unwrap_or_default().display())
            }
            Mode::Open | Mode::OpenMany if !path.is_file() => format!("There is no file {}.", path.display()),
            _ => return Some(vec![path]),
        };
        None
    }

    fn draw_location(&mut self, ui: &Ui, choice: &Choice) {
        let places = [
            ("files/up", Icon::Up, "The folder above", self.folder.parent().map(PathBuf::from)),
            ("files/home", Icon::Home, "Your home folder", std::env::home_dir()),
        ];
        for (id, icon, help, folder) in places {
            if let (true, Some(folder)) = (widgets::icon_button(ui, id, icon, help), folder) {
                self.go_to(&folder, choice);
            }
            ui.same_line_with_spacing(0.0, theme::GAP);
        }
        ui.set_next_item_width(-1.0);
        if let Some(typed) = widgets::text_field(ui, "files/folder", &self.folder.to_string_lossy(), "") {
            self.go_to(&self.resolve(&typed), choice);
        }
    }

    /// True when an entry was opened by a double click.
    fn draw_entries(&mut self, ui: &Ui, choice: &Choice) -> bool {
        let (mut clicked, mut opened) = (None, None);
        self.list.show(ui, "files/list", -68.0, self.entries.len(), |index, mut rect| {
            let entry = &self.entries[index];
            widgets::list_row(
                ui,
                format_args!("files/entry/{}", entry.name),
                rect,
                self.selected.contains(&index),
            );
            if ui.is_item_clicked() {
                clicked = Some(index);
                opened = ui.is_mouse_double_clicked(MouseButton::Left).then_some(index);
            }
            let (icon, color) = if entry.bytes.is_some() {
                (Icon::File, theme::LABEL)
            } else {
                (Icon::Folder, theme::ACCENT)
            };
            paint::icon(ui, rect.cut_left(28.0), color, icon);
            paint::text_right(
                ui,
                rect.cut_right(90.0).inset(6.0, 0.0),
                theme::DIM,
                &entry.bytes.map(size).unwrap_or_default(),
            );
            paint::text(ui, rect, theme::TEXT, &entry.name);
        });
        let Some(index) = clicked else { return false };
        let is_file = |index: &usize| self.entries[*index].bytes.is_some();
        if opened.is_some() && !is_file(&index) {
            self.go_to(&self.entries[index].path.clone(), choice);
            return false;
        }
        match self.selected.first().copied().filter(|_| choice.mode == Mode::OpenMany && is_file(&index)) {
            Some(first) if ui.io().key_shift => {
                self.selected = (first.min(index)..=first.max(index)).filter(is_file).collect()
            }
            Some(_) if ui.io().key_ctrl => {
                self.selected = (&self.selected ^ &[index].into()).into_iter().filter(is_file).collect()
            }
            _ => self.selected = [index].into(),
        }
        if choice.mode != Mode::Save || is_file(&index) {
            self.name =
                self.selected.iter().map(|index| &*self.entries[*index].name).collect::<Vec<_>>().join(", ");
        }
        opened.is_some()
    }
}

pub(super) fn draw(browser: &mut Browser, ui: &Ui, session: &mut Session) -> bool {
    let Some(choice) = session[chooser::state()].asked.as_ref().map(|(choice, _)| choice.clone()) else {
        return false;
    };
    if ui.is_window_appearing() {
        browser.name.clone_from(&choice.name);
        browser.go_to(&choice.folder, &choice);
    }
    let mut stays = widgets::dialog_heading(ui, choice.title);
    browser.draw_location(ui, &choice);
    let mut accepted = browser.draw_entries(ui, &choice);

    ui.spacing();
    if !ui.is_any_mouse_down() && std::mem::take(&mut browser.wants_keys) {
        ui.set_keyboard_focus_here();
    }
    ui.set_next_item_width(-1.0);
    let hint = if choice.mode == Mode::Folder {
        "A new folder's name, or nothing for this folder"
    } else {
        "Name or path"
    };
    if widgets::live_text(ui, "files/name", &mut browser.name, hint) {
        (browser.selected, browser.problem, browser.replacing) = Default::default();
    }
    stays &= !(ui.is_item_deactivated() && ui.is_key_pressed(imgui::Key::Escape));
    accepted |= widgets::enter_pressed(ui) && (ui.is_item_deactivated() || !ui.io().want_text_input);

    let line = paint::Rect::new(
        [ui.cursor_screen_pos()[0], ui.cursor_screen_pos()[1] + 8.0],
        [ui.content_region_avail()[0] - 190.0, 24.0],
    );
    if browser.problem.is_empty() {
        paint::text(ui, line, theme::DIM, &format!("{}  {}", choice.kind.0, choice.kind.1.join(" ")));
    } else {
        paint::text(ui, line, theme::WARNING, &browser.problem);
        probe::area(ui, "files/problem", line);
    }
    let verb = match choice.mode {
        Mode::Save if browser.replacing.is_some() => "Replace",
        Mode::Save => "Save",
        Mode::Folder => "Choose",
        Mode::Open | Mode::OpenMany => "Open",
    };
    let clicked = widgets::button_row(
        ui,
        &[Button::new("dialog/cancel", "Cancel"), Button::new("dialog/ok", verb).primary()],
    );
    let answer = if accepted || clicked == Some(1) { browser.accept(&choice) } else { None };
    stays &= clicked != Some(0) && answer.is_none();
    if !stays {
        chooser::finish(session, answer.unwrap_or_default());
    }
    stays
}
