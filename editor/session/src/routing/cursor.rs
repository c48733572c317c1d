//! The captured cursor: hidden, never stopped by the screen's edge, and put back where it was pressed.
//!
//! Remote desktops and virtual machines report positions, not movement, which makes relative mode spin.
//! There movement is the difference between positions, and the cursor is warped back before it gets far.

use glam::DVec2;

use crate::Rect;
use crate::input::CursorRequest;

/// The cursor is warped back once it strays this part of the viewport from its centre.
const LEASH: f64 = 0.25;

#[derive(Debug)]
struct Capture {
    pressed_at: DVec2,
    relative: bool,
    last: DVec2,
    /// A warp that no position has shown yet.
    warped_to: Option<DVec2>,
}

/// Positions are logical pixels from the window's corner.
#[derive(Debug, Default)]
pub(super) struct Cursor {
    capture: Option<Capture>,
    relative_refused: bool,
    pub requests: Vec<CursorRequest>,
}

impl Cursor {
    pub(super) fn is_captured(&self) -> bool {
        self.capture.is_some()
    }

    pub(super) fn capture(&mut self, at: DVec2, relative: bool) {
        if self.capture.is_none() {
            let relative = relative && !self.relative_refused;
            self.capture = Some(Capture { pressed_at: at, relative, last: at, warped_to: None });
            self.requests.push(CursorRequest::Capture { relative });
        }
    }

    /// Returns where the cursor goes back to, if it was captured.
    pub(super) fn release(&mut self) -> Option<DVec2> {
        let at = self.capture.take()?.pressed_at;
        self.requests.push(CursorRequest::Release(at));
        Some(at)
    }

    pub(super) fn fall_back(&mut self) {
        self.relative_refused = true;
        if let Some(capture) = self.capture.as_mut().filter(|capture| capture.relative) {
            capture.relative = false;
            self.requests.push(CursorRequest::Capture { relative: false });
        }
    }

    /// How far the user moved the mouse.
    pub(super) fn movement(&mut self, position: DVec2, delta: DVec2, viewport: Rect) -> DVec2 {
        let Some(capture) = self.capture.as_mut().filter(|capture| !capture.relative) else { return delta };
        // Positions sent before the warp took effect are still near the last one.
        let warp = capture.warped_to.take_if(|to| to.distance(position) < capture.last.distance(position));
        let movement = position - warp.unwrap_or(capture.last);
        capture.last = position;
        let strayed = (position - viewport.centre()).abs().cmpgt(viewport.size * LEASH).any();
        if strayed && capture.warped_to.is_none() {
            let to = viewport.centre().round();
            capture.warped_to = Some(to);
            self.requests.push(CursorRequest::Warp(to));
        }
        movement
    }
}
