//! Text fields, and names and counts as they are shown.

use std::cell::RefCell;

use imgui::{Key, StyleVar, Ui};

use crate::ui::icon::Icon;
use crate::ui::paint::{self, Rect};
use crate::ui::{fonts, probe, theme};

thread_local! {
    /// The id of the field that is being typed in, and its text so far.
    static DRAFT: RefCell<Option<(String, String)>> = const { RefCell::new(None) };
}

pub(crate) fn mark_typing(ui: &Ui, id: &str, text: &str) {
    fonts::require(text);
    probe::item(ui, id);
    if ui.is_item_active() {
        probe::item(ui, "typing");
        paint::outline(ui, Rect::of_item(ui), theme::ACCENT);
    }
}

/// Gives the new text once the user has finished changing it. Escape keeps the old one.
pub fn text_field(ui: &Ui, id: &str, current: &str, hint: &str) -> Option<String> {
    let draft = DRAFT.with_borrow_mut(|draft| draft.take_if(|(owner, _)| owner == id)).map(|(_, text)| text);
    let was_typing = draft.is_some();
    let mut text = draft.unwrap_or_else(|| current.into());
    ui.input_text(format!("##{id}"), &mut text).hint(hint).auto_select_all(true).build();
    mark_typing(ui, id, &text);
    if ui.is_item_active() {
        DRAFT.set(Some((id.into(), text)));
        return None;
    }
    let finished = was_typing && ui.is_item_deactivated() && !ui.is_key_pressed(Key::Escape);
    (finished && text != current).then_some(text)
}

/// A field whose text changes as it is typed. True when it did.
pub(crate) fn live_text(ui: &Ui, id: &str, text: &mut String, hint: &str) -> bool {
    let changed = ui.input_text(format!("##{id}"), text).hint(hint).build();
    mark_typing(ui, id, text);
    changed
}

/// A filter that applies as it is typed. True when it changed.
pub(crate) fn search(ui: &Ui, id: &str, text: &mut String, hint: &str) -> bool {
    let padding = ui.push_style_var(StyleVar::FramePadding([26.0, 4.0]));
    let mut changed = live_text(ui, id, text, hint);
    padding.pop();
    let mut rect = Rect::of_item(ui);
    paint::icon(ui, rect.cut_left(28.0), theme::DIM, Icon::Search);
    if !text.is_empty() {
        let clear = rect.cut_right(theme::FIELD_HEIGHT);
        let hovered = ui.is_item_hovered() && clear.contains(ui.io().mouse_pos);
        paint::icon(ui, clear, if hovered { theme::BRIGHT } else { theme::DIM }, Icon::Close);
        probe::area(ui, format_args!("{id}/clear"), clear);
        if hovered && ui.is_item_clicked() {
            crate::ui::native::release_active_item(ui);
            text.clear();
            changed = true;
        }
    }
    changed
}

pub(crate) fn enter_pressed(ui: &Ui) -> bool {
    ui.is_key_pressed_no_repeat(Key::Enter) || ui.is_key_pressed_no_repeat(Key::KeypadEnter)
}

/// `inner_angle` and `PointLight` as `Inner angle` and `Point light`.
pub(crate) fn sentence_case(name: &str) -> String {
    const SPELLINGS: &[(&str, &str)] = &[
        ("fov", "Field of view"),
        ("ev100", "EV100"),
        ("agx", "AgX"),
        ("ui", "Interface"),
        ("ior", "IOR"),
        ("anti_aliasing", "Anti-aliasing"),
        ("lux", "Illuminance"),
    ];
    if let Some((_, spelling)) = SPELLINGS.iter().find(|(plain, _)| *plain == name) {
        return (*spelling).into();
    }
    let mut words = String::new();
    let mut previous = ' ';
    for letter in name.chars() {
        match letter {
            '_' => words.push(' '),
            _ if words.is_empty() => words.extend(letter.to_uppercase()),
            _ if letter.is_uppercase() && previous.is_lowercase() => {
                words.extend([' ', letter.to_ascii_lowercase()])
            }
            _ => words.push(letter),
        }
        previous = letter;
    }
    words
}

/// `1,000,000`.
pub(crate) fn thousands(count: usize) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", thousands(count / 1000), count % 1000),
    }
}

/// Whether `name` contains `lowercase`, in any letter case.
pub(crate) fn contains(name: &str, lowercase: &str) -> bool {
    if name.is_ascii() && !lowercase.is_empty() {
        return name
            .as_bytes()
            .windows(lowercase.len())
            .any(|part| part.eq_ignore_ascii_case(lowercase.as_bytes()));
    }
    name.to_lowercase().contains(lowercase)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_counts_read_as_prose() {
        assert_eq!(
            ["inner_angle", "PointLight", "fov"].map(sentence_case),
            ["Inner angle", "Point light", "Field of view"]
        );
        assert_eq!([999, 1000, 1_002_030].map(thousands), ["999", "1,000", "1,002,030"]);
    }
}
