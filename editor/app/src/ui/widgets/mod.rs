//! The widgets that every panel is built from.
//!
//! Each takes an id, which is both its identity within the window and the name that the control channel's `widget`
//! knows it by. Fields are as wide as `Ui::set_next_item_width` or [`row`] says.

mod button;
mod choice;
mod color;
mod digits;
mod form;
mod list;
mod number;
mod text;

pub use button::{Button, button, button_row, checkbox, command_button};
pub(crate) use button::{command_tip, icon_button};
pub use choice::choice;
pub(crate) use choice::{chips, dropdown, menu_item, popup};
pub(crate) use color::color;
pub(crate) use form::{columns, dialog_heading, heading, label_width, row_with_margin, stack};
pub use form::{note, placeholder, readout, row, section, tooltip};
pub(crate) use list::{List, list_row};
pub(crate) use number::show_lengths_in;
pub use number::{Number, number};
pub use text::text_field;
pub(crate) use text::{contains, enter_pressed, live_text, mark_typing, search, sentence_case, thousands};

/// What the user did to a value in this frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edited {
    No,
    /// It changed, in a drag that goes on.
    Dragging,
    /// It has its final value: it was typed or chosen, or the drag ended.
    Done,
    /// Escape ended the drag, and the value is what it was before.
    Cancelled,
}

impl Edited {
    /// Whether there is a value to write.
    pub fn changed(self) -> bool {
        self != Self::No
    }
}

impl From<bool> for Edited {
    fn from(done: bool) -> Self {
        if done { Self::Done } else { Self::No }
    }
}
