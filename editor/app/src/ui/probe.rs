//! Where each widget was drawn, under a stable id, so that tests and scripts find it wherever the layout puts it.

use std::cell::RefCell;
use std::fmt::{Display, Write};
use std::ops::Range;

use imgui::Ui;

use super::native;
use super::paint::Rect;

/// The ids share one string, so that a steady frame allocates nothing here.
#[derive(Default)]
struct Drawn {
    ids: String,
    widgets: Vec<(Range<usize>, Rect)>,
}

thread_local! {
    static DRAWN: RefCell<Drawn> = RefCell::default();
}

pub(crate) fn begin_frame() {
    DRAWN.with_borrow_mut(|drawn| {
        drawn.ids.clear();
        drawn.widgets.clear();
    });
}

/// Names the widget drawn last.
pub(crate) fn item(ui: &Ui, id: impl Display) {
    area(ui, id, Rect::of_item(ui));
}

/// Names the visible part of `rect` in the current window.
pub(crate) fn area(ui: &Ui, id: impl Display, rect: Rect) {
    if let Some(visible) = rect.intersection(native::clip_rect(ui)) {
        record(id, visible);
    }
}

pub(crate) fn record(id: impl Display, rect: Rect) {
    DRAWN.with_borrow_mut(|drawn| {
        let start = drawn.ids.len();
        if write!(drawn.ids, "{id}").is_ok() {
            drawn.widgets.push((start..drawn.ids.len(), rect));
        }
    });
}

/// The widgets of the last frame whose ids begin with `prefix`, in the order drawn.
pub(crate) fn find(prefix: &str) -> Vec<(String, Rect)> {
    DRAWN.with_borrow(|drawn| {
        let named = drawn.widgets.iter().map(|(id, rect)| (&drawn.ids[id.clone()], *rect));
        named.filter(|(id, _)| id.starts_with(prefix)).map(|(id, rect)| (id.to_owned(), rect)).collect()
    })
}
