//! Tells a click of the right button, which asks for a viewport's menu, from a look.

use std::time::{Duration, Instant};

use crate::Session;
use crate::input::{Button, Event};

/// A button that is down for longer is being held.
const LONGEST: Duration = Duration::from_millis(400);
/// In pixels.
const SLOP: f64 = 4.0;

/// A press that may yet be a click.
#[derive(Clone, Copy)]
pub(super) struct RightClick {
    /// Counted from the end of the step that read the press, so that a slow frame does not turn a click into a hold.
    since: Option<Instant>,
    travel: f64,
}

impl Session {
    /// Routes `event` with `route`, and watches what comes of it.
    pub(super) fn watching_for_clicks(&mut self, event: Event, route: fn(&mut Self, Event)) {
        let (before, was_free) = (self.router.right_click.take(), self.mouse_owner().is_none());
        route(self, event);
        self.router.right_click = match (event, before) {
            (Event::ButtonDown { button: Button::Right, .. }, _) => {
                let is_plain = self.input.held().keys().is_empty();
                let is_in_view = self.captured() || self.pointer().is_some();
                (was_free && is_plain && is_in_view).then_some(RightClick { since: None, travel: 0.0 })
            }
            (Event::Moved { .. } | Event::RelativeMouseRefused, _) => before.and_then(|click| {
                let travel = click.travel + std::mem::take(&mut self.router.turned);
                (travel < SLOP).then_some(RightClick { travel, ..click })
            }),
            (Event::ButtonUp(Button::Right), Some(_)) => {
                self.open_menu();
                None
            }
            _ => None,
        };
        self.router.turned = 0.0;
    }

    /// At the end of a step.
    pub(super) fn time_click(&mut self) {
        let Some(click) = &mut self.router.right_click else { return };
        match LONGEST.checked_sub(click.since.get_or_insert_with(Instant::now).elapsed()) {
            Some(left) => self.wake_in(left.as_secs_f64()),
            None => self.router.right_click = None,
        }
    }

    fn open_menu(&mut self) {
        let has_menu = |id| self.viewports.get(id).is_some_and(|viewport| viewport.has_overlays());
        let Some(pointer) = self.pointer().filter(|pointer| has_menu(pointer.viewport)) else { return };
        crate::tools::select_under(self, &pointer);
        self.viewports.activate(pointer.viewport);
        self.viewports.active_mut().menu_at = Some(pointer.pixel);
        self.request_frame();
    }
}
