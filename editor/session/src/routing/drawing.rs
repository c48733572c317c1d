//! Who draws over a viewport, and in what order.

use crate::overlay::Overlay;
use crate::{Session, Viewport, tools};

impl Session {
    /// Everything to draw over a viewport in this frame.
    pub fn overlay(&self, viewport: &Viewport) -> Overlay {
        let mut overlay = Overlay::new(viewport);
        if viewport.shown.is_some() {
            crate::timeline::staging::guides::draw(self, &mut overlay);
        }
        if !viewport.has_overlays() && tools::in_hand::works_through_cameras(self) {
            tools::in_hand::draw(self, &mut overlay);
        }
        if viewport.has_overlays() {
            crate::section::draw(self, &mut overlay);
            if viewport.shows.helpers {
                self.hooks.overlay.draw(self, &mut overlay);
                tools::draw_helpers(self, &mut overlay);
            }
            tools::draw(self, &mut overlay);
            self.draw_drag(&mut overlay);
        }
        overlay
    }
}
