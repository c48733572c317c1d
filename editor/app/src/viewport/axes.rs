//! The axis widget in a viewport's corner: it shows which way the world lies, and a click looks along an axis.

use glam::DVec2;
use imgui::{DrawListMut, Ui};
use longshot_session::camera::Side;
use longshot_session::overlay::Color;
use longshot_session::{Rect, Session, Viewport, ViewportId};

use super::{from_ui, to_ui};
use crate::ui::{probe, theme, widgets};

const ARM: f64 = 32.0;
const BALL: f64 = 9.0;
const MARGIN: f64 = 12.0;
/// A smaller viewport has no room for it.
const LEAST_SIZE: f64 = 160.0;

struct Ball {
    side: Side,
    centre: DVec2,
    /// From −1, far, to 1, near.
    nearness: f64,
}

fn hub(rect: Rect) -> DVec2 {
    rect.origin + DVec2::new(rect.size.x, 0.0) + DVec2::new(-1.0, 1.0) * (ARM + BALL + MARGIN)
}

/// Nearest first.
fn balls(viewport: &Viewport, rect: Rect) -> impl DoubleEndedIterator<Item = Ball> + use<> {
    let mut balls = Side::ALL.map(|side| {
        let seen = viewport.view().rotation.inverse() * side.direction();
        Ball { side, centre: hub(rect) + DVec2::new(seen.x, -seen.y) * ARM, nearness: seen.z }
    });
    balls.sort_by(|a, b| b.nearness.total_cmp(&a.nearness));
    balls.into_iter().filter(move |_| rect.size.min_element() >= LEAST_SIZE)
}

/// True while the pointer is over a ball. A click on the one in front turns to the opposite side.
pub(super) fn take_clicks(ui: &Ui, session: &mut Session, id: ViewportId, rect: Rect) -> bool {
    let Some(viewport) = session.viewports.get(id) else { return false };
    let (current, mut hovered) = (viewport.camera.side(), false);
    for Ball { side, centre, .. } in balls(viewport, rect) {
        ui.set_cursor_screen_pos(to_ui(centre - BALL));
        let clicked = ui.invisible_button(side.name(), to_ui(DVec2::splat(BALL * 2.0)));
        probe::item(ui, format_args!("viewport{}/{}", id.0, side.command()));
        let command = if current == Some(side) { Side::ALL[side as usize ^ 1] } else { side }.command();
        if ui.is_item_hovered() && !std::mem::replace(&mut hovered, true) {
            widgets::command_tip(ui, session, &command);
        }
        if clicked {
            session.viewports.activate(id);
            session.invoke(&command);
        }
    }
    hovered
}

pub(super) fn draw(ui: &Ui, list: &DrawListMut<'_>, viewport: &Viewport, takes_pointer: bool) {
    let (rect, pointer) = (viewport.rect, from_ui(ui.io().mouse_pos));
    let is_under = |ball: &Ball| takes_pointer && (pointer - ball.centre).abs().max_element() <= BALL;
    let hot = balls(viewport, rect).find(is_under).map(|ball| ball.side);
    if rect.size.min_element() >= LEAST_SIZE {
        list.add_circle(to_ui(hub(rect)), (ARM + BALL + 3.0) as f32, Color::SHADOW.faded(0.4).0)
            .filled(true)
            .build();
    }
    for Ball { side, centre, nearness } in balls(viewport, rect).rev() {
        let (axis, positive) = (side as usize / 2, side.direction().max_element() > 0.0);
        let shade = |part: f32| Color::AXES[axis].0.map(|channel| channel * part);
        let [red, green, blue, _] = shade(0.85 + 0.15 * nearness as f32);
        let (color, circle) = ([red, green, blue, 1.0], |radius: f64, color| {
            list.add_circle(to_ui(centre), radius as f32, color)
        });
        if positive {
            list.add_line(to_ui(hub(rect) - 0.5), to_ui(centre - 0.5), color).thickness(2.0).build();
            circle(BALL, color).filled(true).build();
            let letter = ["X", "Y", "Z"][axis];
            list.add_text(
                to_ui((centre - from_ui(ui.calc_text_size(letter)) * 0.5).round()),
                theme::CHROME,
                letter,
            );
        } else {
            circle(BALL - 2.0, theme::faded(color, 0.3)).filled(true).build();
            circle(BALL - 2.0, color).thickness(1.25).build();
        }
        if hot == Some(side) {
            circle(BALL + 1.0, theme::BRIGHT).thickness(1.5).build();
        }
    }
}
