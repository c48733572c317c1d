//! The field for a query's text, with a list of completions while it is typed in.

use imgui::{
    Condition, HistoryDirection, InputTextCallback, InputTextCallbackHandler, MouseButton, TextCallbackData,
    Ui, WindowFlags,
};
use longshot_ecs::{Completion, Expression, World};

use crate::ui::paint::{self, Rect};
use crate::ui::{native, probe, theme, widgets};

const ID: &str = "world/query";
const MOST_SUGGESTIONS: usize = 50;
const MOST_SHOWN: usize = 6;
const LIST_WIDTH: f32 = 320.0;
/// Left for the button that follows the field.
const BUTTON_WIDTH: f32 = 90.0;

#[derive(Default)]
pub(super) struct Editor {
    pub(super) text: String,
    suggestions: Suggestions,
}

#[derive(Default)]
struct Suggestions {
    completion: Completion,
    /// The text and the cursor that they are for.
    made_for: (String, usize),
    chosen: usize,
    /// One was clicked, which took the keyboard from the field. It goes in once the field has it back.
    is_clicked: bool,
}

/// ImGui owns the text while it is typed, and lends it to these calls.
struct Typing<'a> {
    suggestions: &'a mut Suggestions,
    world: &'a World,
}

impl InputTextCallbackHandler for Typing<'_> {
    fn on_completion(&mut self, mut field: TextCallbackData) {
        let Suggestions { completion: Completion { range, suggestions, .. }, chosen, made_for, .. } =
            &*self.suggestions;
        if let Some(suggestion) = suggestions.get(*chosen).filter(|_| field.str() == made_for.0) {
            field.remove_chars(range.start, made_for.0[range.clone()].chars().count());
            field.insert_chars(range.start, &suggestion.text);
            field.set_cursor_pos(range.start + suggestion.text.len());
            field.clear_selection();
        }
    }

    fn on_history(&mut self, direction: HistoryDirection, _: TextCallbackData) {
        let (count, chosen) =
            (self.suggestions.completion.suggestions.len().max(1), &mut self.suggestions.chosen);
        *chosen = (*chosen + if direction == HistoryDirection::Up { count - 1 } else { 1 }) % count;
    }

    fn on_always(&mut self, field: TextCallbackData) {
        if std::mem::take(&mut self.suggestions.is_clicked) {
            return self.on_completion(field);
        }
        let (text, cursor) = (field.str(), field.cursor_pos());
        if self.suggestions.made_for.0 != text || self.suggestions.made_for.1 != cursor {
            let mut completion = Expression::complete(self.world, text, cursor, MOST_SUGGESTIONS);
            // A finished word needs no list over the results.
            if matches!(&completion.suggestions[..], [only] if only.text == text[completion.range.clone()]) {
                completion.suggestions.clear();
            }
            *self.suggestions =
                Suggestions { completion, made_for: (text.into(), cursor), ..Suggestions::default() };
        }
    }
}

impl Editor {
    pub(super) fn draw(&mut self, ui: &Ui, world: &World) {
        if self.suggestions.is_clicked && !ui.is_mouse_down(MouseButton::Left) {
            ui.set_keyboard_focus_here();
        }
        ui.set_next_item_width(ui.content_region_avail()[0] - BUTTON_WIDTH - theme::GAP);
        let calls = InputTextCallback::COMPLETION | InputTextCallback::HISTORY | InputTextCallback::ALWAYS;
        let typing = Typing { suggestions: &mut self.suggestions, world };
        ui.input_text(format!("##{ID}"), &mut self.text)
            .hint("Query; Tab completes")
            .callback(calls, typing)
            .build();
        widgets::mark_typing(ui, ID, &self.text);
        let field = Rect::of_item(ui);
        if ui.is_item_active() || ui.is_item_deactivated() || self.suggestions.is_clicked {
            self.suggestions.draw(ui, field);
        } else {
            self.suggestions = Suggestions::default();
        }
    }
}

impl Suggestions {
    fn draw(&mut self, ui: &Ui, field: Rect) {
        let all = &self.completion.suggestions;
        if all.is_empty() {
            return;
        }
        let shown = all.len().min(MOST_SHOWN);
        let size = [LIST_WIDTH, shown as f32 * theme::ROW_HEIGHT + 2.0 * theme::GAP];
        let indent = paint::text_width(ui, &self.made_for.0[..self.completion.range.start]);
        let left = (field.min[0] + indent).min(field.max[0] - LIST_WIDTH).max(field.min[0]);
        // Above the field, where it hides no results, unless the screen ends there.
        let top = Some(field.min[1] - size[1] - 2.0).filter(|&top| top >= 0.0).unwrap_or(field.max[1] + 2.0);
        let flags = WindowFlags::NO_DECORATION
            | WindowFlags::NO_MOVE
            | WindowFlags::NO_SAVED_SETTINGS
            | WindowFlags::NO_DOCKING
            | WindowFlags::NO_FOCUS_ON_APPEARING
            | WindowFlags::NO_NAV;
        let window = ui.window("##world completions").position([left, top], Condition::Always);
        let Some(_window) = window.size(size, Condition::Always).flags(flags).begin() else { return };
        native::bring_to_front(ui);
        let whole = Rect::new([left, top], size);
        paint::fill(ui, whole, theme::POPUP);
        paint::outline(ui, whole, theme::LINE);
        let first = (self.chosen + 1).saturating_sub(shown);
        for (place, (index, suggestion)) in all.iter().enumerate().skip(first).take(shown).enumerate() {
            let corner = [left, top + theme::GAP + place as f32 * theme::ROW_HEIGHT];
            let rect = Rect::new(corner, [LIST_WIDTH, theme::ROW_HEIGHT]).inset(theme::GAP, 0.0);
            probe::area(ui, format_args!("world/suggestion/{}", suggestion.text), rect);
            let is_hovered = rect.contains(ui.io().mouse_pos);
            if is_hovered && ui.is_mouse_clicked(MouseButton::Left) {
                (self.chosen, self.is_clicked) = (index, true);
            }
            if is_hovered || index == self.chosen {
                paint::fill(ui, rect, if index == self.chosen { theme::SELECTED } else { theme::HOVER });
            }
            let mut rect = rect.inset(theme::GAP, 0.0);
            paint::text_right(ui, rect.cut_right(80.0), theme::DIM, suggestion.kind);
            paint::text(ui, rect, theme::TEXT, &suggestion.text);
        }
    }
}
