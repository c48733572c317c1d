//! The Timeline's right-click menus.

use imgui::Ui;
use longshot_session::Session;
use longshot_session::timeline::properties::SAME_TIME;
use longshot_session::timeline::sheet::TrackRef;
use longshot_session::timeline::{selected, track};

use super::TimelinePanel;
use super::bars::KINDS;
use crate::menus;
use crate::ui::widgets;

const POPUP: &str = "timeline menu";

/// What was clicked.
#[derive(Default)]
pub(super) enum Subject {
    #[default]
    Ruler,
    Keys,
    /// Between the keys of these tracks.
    Lane(Vec<TrackRef>),
    Bars {
        kind: usize,
        is_on_bar: bool,
    },
}

#[derive(Default)]
pub(super) struct Menu {
    subject: Subject,
    is_opening: bool,
}

impl Menu {
    pub(super) fn open(&mut self, subject: Subject) {
        *self = Self { subject, is_opening: true };
    }
}

pub(super) fn draw(panel: &mut TimelinePanel, ui: &Ui, session: &mut Session) {
    if std::mem::take(&mut panel.menu.is_opening) {
        ui.open_popup(POPUP);
    }
    let items =
        |session: &mut Session, ids: &[&str]| ids.iter().for_each(|id| menus::command_item(ui, session, id));
    widgets::popup(ui, POPUP, || match &panel.menu.subject {
        Subject::Ruler => {
            items(session, &["set_in_point", "set_out_point", "clear_range"]);
            ui.separator();
            if widgets::menu_item(ui, "timeline/show_everything", "Show Everything", "") {
                panel.scale.show_everything();
            }
        }
        Subject::Keys => {
            items(session, &["cut", "copy", "paste", "duplicate", "delete"]);
            ui.separator();
            menus::items(ui, session, "Film/Selected Key/Curve");
            if track::key_in_hand(session).is_some() {
                ui.separator();
                items(session, &["go_to_key", "update_key", "key_look_at_selection", "even_speed"]);
            }
        }
        Subject::Lane(own) => {
            items(session, &["paste"]);
            ui.separator();
            let all: Vec<_> = panel.rows.all.iter().flat_map(|row| row.lane.tracks()).cloned().collect();
            let now = session.clock().time();
            let (always, at, after) =
                (-1.0..f64::MAX, now - SAME_TIME..now + SAME_TIME, now - SAME_TIME..f64::MAX);
            for (id, label, tracks, times) in [
                ("lane", "Select Keys of Lane", own, always.clone()),
                ("playhead", "Select Keys at Playhead", &all, at),
                ("later", "Select Keys from Playhead On", &all, after),
                ("all", "Select All Keys", &all, always),
            ] {
                if !tracks.is_empty()
                    && widgets::menu_item(ui, format_args!("timeline/select/{id}"), label, "")
                {
                    let keys = tracks.iter().flat_map(|track| {
                        let own = track.times(session.active().world()).into_iter().enumerate();
                        own.filter(|(_, time)| times.contains(time)).map(|(index, _)| track.key(index))
                    });
                    let keys = keys.collect();
                    selected::pick_keys(session, keys);
                }
            }
        }
        Subject::Bars { kind, is_on_bar } => {
            items(session, KINDS[*kind].menu);
            items(session, if *is_on_bar { &["delete"] } else { &["paste"] });
        }
    });
}
