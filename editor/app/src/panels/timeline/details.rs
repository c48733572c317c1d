//! The settings of what is picked in the Timeline, which the Inspector shows first.

use imgui::Ui;
use longshot_session::Session;
use longshot_session::timeline::sheet::Sheet;
use longshot_session::timeline::{selected, track};

use super::bars::KINDS;
use super::keys::{self, Picked};
use super::{Editing, camera_key, property_key};
use crate::ui::icon::Icon;
use crate::ui::paint::{self, Rect};
use crate::ui::theme;
use crate::ui::widgets::{self, Button, command_button, number};

/// Returns whether there were any.
pub(super) fn draw(ui: &Ui, session: &mut Session) -> bool {
    let (_id, editing, picked) = (ui.push_id("picked"), &mut Editing::default(), Picked::of(session));
    if let Some((bar, (entity, index))) = selected::picked_bar(session).zip(selected::bar(session)) {
        let kind = KINDS.iter().find(|kind| kind.component == bar.component && bar.remove.is_some());
        let count = kind.map_or(0, |kind| (kind.bars)(session, entity).len());
        let Some(kind) = kind.filter(|_| index < count) else { return false };
        let place = if count > 1 { format!(" {} of {count}", index + 1) } else { String::new() };
        header(ui, session, &(widgets::sentence_case(kind.noun) + &place));
        if selected::picked_bar(session).is_some() {
            (kind.details)(ui, session, entity, index);
        }
    } else if picked.keys.len() > 1 {
        several(ui, session, &picked);
    } else if let Some(focus) = selected::property(session) {
        property_key::draw(editing, ui, session, &focus);
    } else if let Some((camera, index)) = track::key_in_hand(session) {
        camera_key::draw(editing, ui, session, camera, index);
    } else {
        return false;
    }
    true
}

fn header(ui: &Ui, session: &mut Session, title: &str) {
    ui.dummy([(ui.content_region_avail()[0] - theme::FIELD_HEIGHT).max(1.0), theme::FIELD_HEIGHT]);
    paint::text(ui, Rect::of_item(ui), theme::BRIGHT, title);
    ui.same_line_with_spacing(0.0, 0.0);
    command_button(ui, session, "delete", Button::new("key/delete", "").icon(Icon::Trash).flat());
}

fn several(ui: &Ui, session: &mut Session, picked: &Picked) {
    let mut sheet = Sheet::of(session.active().world(), &picked.keys);
    let Some((first, last)) = sheet.span().map(|span| span.into_inner()) else { return };
    header(ui, session, &format!("{} keys", widgets::thousands(picked.keys.len())));
    let (mut start, mut length) = (first, last - first);
    widgets::row(ui, "Start", "The time of the first. The others move with it.");
    let moved = number("keys/start").unit("s").range(0.0, 1e6).step(0.02).show(ui, &mut start);
    if moved.changed() {
        sheet.shift(start - first);
        return keys::write(session, "Move keys", moved, sheet, &picked.keys);
    }
    if picked.span.is_some() {
        widgets::row(ui, "Length", "From the first to the last. Those between keep their shares.");
        let scaled = number("keys/length").unit("s").range(0.01, 1e6).step(0.02).show(ui, &mut length);
        if scaled.changed() {
            sheet.scale(first, length / (last - first));
            keys::write(session, "Scale keys", scaled, sheet, &picked.keys);
        }
    }
}
