//! Whether the pointer has come to rest, which is when tooltips appear.
//!
//! ImGui's own delay counts frames, and an idle editor draws none.

use std::cell::Cell;
use std::time::Instant;

use imgui::Ui;
use longshot_session::Session;
use longshot_session::materials::{Spot, spot_at};

const DELAY_SECONDS: f64 = 0.45;
/// A hand at rest still trembles this many pixels.
const TREMBLE: f32 = 6.0;

thread_local! {
    /// Where the pointer stopped, and when; no time after a click, until it moves on.
    static STOPPED: Cell<([f32; 2], Option<Instant>)> = const { Cell::new(([0.0; 2], None)) };
}

pub(crate) fn watch(ui: &Ui, session: &mut Session) {
    let (now, (before, _)) = (ui.io().mouse_pos, STOPPED.get());
    if ui.is_any_mouse_down() || ui.io().want_text_input {
        STOPPED.set((now, None));
    } else if (now[0] - before[0]).hypot(now[1] - before[1]) > TREMBLE {
        STOPPED.set((now, Some(Instant::now())));
    }
    if let Some(left) = seconds_left().filter(|left| *left > 0.0) {
        session.wake_in(left);
    }
}

fn seconds_left() -> Option<f64> {
    STOPPED.get().1.map(|since| DELAY_SECONDS - since.elapsed().as_secs_f64())
}

pub(crate) fn is_resting() -> bool {
    seconds_left().is_some_and(|left| left <= 0.0)
}

/// What a material would go on if it were dropped where the pointer is. With Shift, that is a whole room or model.
pub(crate) fn spot(ui: &Ui, session: &Session) -> Option<Spot> {
    let at = glam::Vec2::from(ui.io().mouse_pos).as_dvec2();
    session.viewports.iter().filter(|viewport| viewport.visible).find_map(|viewport| {
        let pixel = at - viewport.rect.origin;
        let is_inside = pixel.min_element() >= 0.0 && pixel.cmplt(viewport.rect.size).all();
        is_inside.then(|| spot_at(session, viewport.id, pixel, ui.io().key_shift)).flatten()
    })
}
