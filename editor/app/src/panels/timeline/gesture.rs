//! What a press in the Timeline begins. It owns the left button until its release, or Escape.

use imgui::{Key, MouseButton, Ui};
use longshot_session::Session;

use super::ruler::Scale;
use crate::ui::widgets::Edited;

/// How many pixels the pointer must move for a press to be a drag.
const SLOP: f32 = 3.0;

/// The pointer during a gesture.
pub(super) struct Pointer<'a> {
    pub(super) ui: &'a Ui,
    pub(super) scale: &'a Scale,
    /// Where it was pressed, and the time there.
    pub(super) from: [f32; 2],
    pub(super) from_time: f64,
}

impl Pointer<'_> {
    pub(super) fn at(&self) -> [f32; 2] {
        self.ui.io().mouse_pos
    }

    /// How far something that was at `time` has been dragged, if it is to land on a frame.
    pub(super) fn moved(&self, time: f64) -> f64 {
        self.scale.snapped(self.ui, time + self.scale.time(self.at()[0]) - self.from_time) - time
    }

    /// Whether what is clicked or boxed joins the keys that are picked.
    pub(super) fn adds(&self) -> bool {
        self.ui.io().key_shift || self.ui.io().key_ctrl
    }
}

pub(super) trait Gesture {
    /// Called in each frame once the pointer has moved. The last call is `Done` or `Cancelled`.
    fn drag(&mut self, pointer: &Pointer, session: &mut Session, edited: Edited);

    /// The button came up where it went down.
    fn click(&mut self, _pointer: &Pointer, _session: &mut Session) {}
}

pub(super) struct Held {
    gesture: Box<dyn Gesture>,
    from: [f32; 2],
    from_time: f64,
    has_moved: bool,
}

impl Held {
    pub(super) fn new(ui: &Ui, scale: &Scale, gesture: Box<dyn Gesture>) -> Self {
        let from = ui.io().mouse_pos;
        Self { gesture, from, from_time: scale.time(from[0]), has_moved: false }
    }
}

/// Takes the gesture that is held a frame further.
pub(super) fn follow(held: &mut Option<Held>, scale: &mut Scale, ui: &Ui, session: &mut Session) {
    let Some(Held { gesture, from, from_time, has_moved }) = held else { return };
    let pointer = Pointer { ui, scale, from: *from, from_time: *from_time };
    // A pointer that has left with the focus has no position.
    let is_lost = !ui.is_current_mouse_pos_valid();
    *has_moved |= !is_lost && (0..2).any(|axis| (pointer.at()[axis] - from[axis]).abs() > SLOP);
    let edited = match ui.is_mouse_down(MouseButton::Left) {
        _ if is_lost || ui.is_key_pressed(Key::Escape) => Edited::Cancelled,
        true => Edited::Dragging,
        false => Edited::Done,
    };
    if *has_moved {
        gesture.drag(&pointer, session, edited);
    } else if edited == Edited::Done {
        gesture.click(&pointer, session);
    }
    if edited != Edited::Dragging {
        *held = None;
        scale.keep_still();
    }
}
