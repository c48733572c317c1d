//! The mouse has one owner, and one way of being taken from it.

use glam::DVec2;

use crate::input::{Button, CursorRequest, Key, Modifiers};
use crate::overlay::Overlay;
use crate::{Drag, Pointer, Press, Session, ViewportId};

/// How the mouse stands to a viewport.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gate {
    /// The pointer is elsewhere.
    Idle,
    /// It is over the view: the wheel works and a gesture can start.
    Hover,
    /// It is captured.
    Fly,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Gesture {
    Look,
    Orbit,
    Pan,
}

/// Each has a binding that needs neither Alt nor a middle button.
pub(super) const GESTURES: [(Gesture, &str, &str, &[&str]); 3] = [
    (Gesture::Look, "look", "Look", &["Right Mouse"]),
    (Gesture::Orbit, "orbit", "Orbit", &["Alt+Left Mouse", "Alt+Right Mouse", "Ctrl+Right Mouse"]),
    (Gesture::Pan, "pan", "Pan", &["Middle Mouse", "Alt+Shift+Left Mouse", "Ctrl+Shift+Right Mouse"]),
];

/// A camera's claim on the mouse.
pub(super) struct Grip {
    viewport: ViewportId,
    /// In the order begun. A look that the Fly command began has no button.
    gestures: Vec<(Gesture, Option<Button>)>,
}

impl Grip {
    fn has(&self, gesture: Gesture) -> bool {
        self.gestures.iter().any(|(held, _)| *held == gesture)
    }
}

#[derive(Default)]
pub(super) enum Owner {
    #[default]
    Nobody,
    Camera(Grip),
    Tool(ViewportId, Box<dyn Drag>),
}

impl Owner {
    pub(super) fn viewport(&self) -> Option<ViewportId> {
        match self {
            Owner::Nobody => None,
            Owner::Camera(Grip { viewport, .. }) | Owner::Tool(viewport, _) => Some(*viewport),
        }
    }

    pub(super) fn is_looking(&self) -> bool {
        matches!(self, Owner::Camera(grip) if grip.has(Gesture::Look))
    }
}

impl Session {
    /// Whether the cursor is hidden and held for a camera.
    pub fn captured(&self) -> bool {
        self.router.cursor.is_captured()
    }

    /// The viewport whose camera or tool has the mouse.
    pub fn mouse_owner(&self) -> Option<ViewportId> {
        self.router.owner.viewport()
    }

    pub fn is_dragging(&self) -> bool {
        matches!(self.router.owner, Owner::Tool(..))
    }

    pub fn gate(&self, id: ViewportId) -> Gate {
        match self.mouse_owner().or_else(|| self.hovered()) {
            Some(with_mouse) if with_mouse == id && self.captured() => Gate::Fly,
            Some(with_mouse) if with_mouse == id => Gate::Hover,
            _ => Gate::Idle,
        }
    }

    /// The pointer, while it is visible over a viewport or dragging in one.
    pub fn pointer(&self) -> Option<Pointer> {
        self.pointer_in(self.mouse_owner().or_else(|| self.hovered()).filter(|_| !self.captured())?)
    }

    /// What the window must do with the cursor, in order, since the last call.
    pub fn take_cursor_requests(&mut self) -> Vec<CursorRequest> {
        let scale = self.input.scale;
        let in_window_pixels = |request| match request {
            CursorRequest::Warp(to) => CursorRequest::Warp(to * scale),
            CursorRequest::Release(at) => CursorRequest::Release(at * scale),
            capture => capture,
        };
        self.router.cursor.requests.drain(..).map(in_window_pixels).collect()
    }

    /// Takes the mouse from whatever has it: a drag is cancelled and every camera stops.
    pub fn release_mouse(&mut self) {
        self.set_owner(Owner::Nobody);
        self.viewports.iter_mut().for_each(|viewport| viewport.camera.let_go());
    }

    pub(crate) fn cancel_drag(&mut self) {
        if self.is_dragging() {
            self.release_mouse();
        }
    }

    pub(crate) fn draw_drag(&self, overlay: &mut Overlay) {
        if let Owner::Tool(viewport, drag) = &self.router.owner
            && *viewport == overlay.viewport()
        {
            drag.draw(self, overlay);
        }
    }

    /// Every change of owner passes through here, and the cursor follows from the new one.
    fn set_owner(&mut self, owner: Owner) {
        if matches!(&owner, Owner::Camera(grip) if grip.has(Gesture::Look) || grip.has(Gesture::Orbit)) {
            self.router.cursor.capture(self.input.held().pointer(), self.navigation().relative_mouse);
        } else if let Some(at) = self.router.cursor.release() {
            self.input.place_pointer(at);
        }
        for viewport in self.viewports.iter_mut() {
            let pans = matches!(&owner, Owner::Camera(grip) if grip.viewport == viewport.id && grip.has(Gesture::Pan));
            viewport.camera.set_panning(pans);
        }
        if let Owner::Tool(_, drag) = std::mem::replace(&mut self.router.owner, owner) {
            drag.cancel(self);
        }
        self.request_frame();
    }

    pub(super) fn release_if_hidden(&mut self) {
        let usable =
            |id| self.viewports.get(id).is_some_and(|viewport| viewport.visible && viewport.shown.is_none());
        if self.mouse_owner().is_some_and(|id| !usable(id)) {
            self.release_mouse();
        }
        self.viewports
            .iter_mut()
            .filter(|viewport| !viewport.visible)
            .for_each(|viewport| viewport.camera.let_go());
    }

    pub(crate) fn toggle_flying(&mut self) {
        if self.mouse_owner().is_some() {
            return self.release_mouse();
        }
        let viewport = self.viewports.active().id;
        self.set_owner(Owner::Camera(Grip { viewport, gestures: vec![(Gesture::Look, None)] }));
    }

    pub(super) fn button_down(&mut self, button: Button, clicks: u8) {
        let modifiers = self.input.held().modifiers();
        if self.keymap.listening().is_some() {
            return self.keymap.hear_button(button, modifiers);
        }
        let (viewport, mut gestures) = match &self.router.owner {
            Owner::Tool(..) if button == Button::Right => return self.release_mouse(),
            Owner::Tool(..) => return,
            Owner::Camera(grip) if grip.gestures.contains(&(Gesture::Look, None)) => {
                return self.release_mouse();
            }
            Owner::Camera(grip) => (Some(grip.viewport), grip.gestures.clone()),
            Owner::Nobody => (self.hovered(), Vec::new()),
        };
        let Some((viewport, is_own_view)) =
            viewport.and_then(|id| Some((id, self.viewports.get(id)?.shown.is_none())))
        else {
            return;
        };
        if !is_own_view {
            if button == Button::Left && crate::tools::in_hand::works_through_cameras(self) {
                self.begin_drag(viewport, clicks);
            }
            return;
        }
        self.viewports.activate(viewport);
        let gesture = self.keymap.gesture(button, modifiers).and_then(|(id, chosen_by)| {
            Some((GESTURES.iter().find(|(_, known, ..)| *known == id)?.0, chosen_by))
        });
        match gesture {
            Some((gesture, chosen_by)) => {
                if gesture == Gesture::Orbit {
                    self.router.keys.orbit_modifiers = chosen_by;
                    crate::camera::commands::begin_orbit(self);
                }
                gestures.push((gesture, Some(button)));
                self.set_owner(Owner::Camera(Grip { viewport, gestures }));
            }
            None if button == Button::Left && gestures.is_empty() => self.begin_drag(viewport, clicks),
            None => {}
        }
    }

    pub(super) fn button_up(&mut self, button: Button) {
        match &self.router.owner {
            Owner::Camera(Grip { viewport, gestures }) => {
                let gestures: Vec<_> =
                    gestures.iter().copied().filter(|(_, by)| *by != Some(button)).collect();
                let grip = (!gestures.is_empty()).then_some(Grip { viewport: *viewport, gestures });
                self.set_owner(grip.map_or(Owner::Nobody, Owner::Camera));
            }
            Owner::Tool(..) if button == Button::Left => self.finish_drag(),
            _ => {}
        }
    }

    fn finish_drag(&mut self) {
        self.update_drag(0.0);
        if let Owner::Tool(_, drag) = std::mem::take(&mut self.router.owner) {
            drag.finish(self);
        }
        self.set_owner(Owner::Nobody);
    }

    pub(super) fn key_in_drag(&mut self, key: Key) {
        if matches!(key, Key::Enter | Key::KeypadEnter) {
            return self.finish_drag();
        }
        let mut owner = std::mem::take(&mut self.router.owner);
        if let Owner::Tool(_, drag) = &mut owner {
            drag.key(self, key);
        }
        self.router.owner = owner;
    }

    /// Orbit ends once the modifiers that began it and the buttons are all up.
    pub(super) fn end_orbits(&mut self) {
        let (held, began) = (self.input.held().modifiers(), self.router.keys.orbit_modifiers);
        let modified = began != Modifiers::NONE && held.contains(began);
        let turning = matches!(&self.router.owner, Owner::Camera(grip) if grip.has(Gesture::Orbit) || grip.has(Gesture::Look));
        if !modified && !turning {
            self.viewports.iter_mut().for_each(|viewport| viewport.camera.set_orbiting(false));
        }
    }

    pub(super) fn mouse_moved(&mut self, position: DVec2, delta: DVec2) {
        let Owner::Camera(Grip { viewport: id, .. }) = self.router.owner else { return };
        let Some(viewport) = self.viewports.get(id) else { return };
        let movement = self.router.cursor.movement(position, delta, viewport.rect);
        self.router.turned = movement.length();
        self.with_camera(id, |camera, surroundings| camera.drag(movement, surroundings));
    }

    pub(super) fn wheel(&mut self, notches: f64) {
        let id = self.mouse_owner().or_else(|| self.hovered()).filter(|_| !self.is_dragging());
        let Some(pointer) = id.and_then(|id| self.pointer_in(id)) else { return };
        let looking = self.router.owner.is_looking();
        self.with_camera(pointer.viewport, |camera, surroundings| {
            camera.wheel(notches, pointer.pixel, looking, surroundings.navigation);
        });
    }

    fn begin_drag(&mut self, viewport: ViewportId, clicks: u8) {
        let Some(pointer) = self.pointer_in(viewport) else { return };
        let press = Press { pointer, clicks };
        let drag = crate::tools::in_hand::press(self, &press)
            .or_else(|| self.ask_hooks(|hooks| &hooks.pointer, |hook, session| hook(session, &press)));
        if let Some(drag) = drag.or_else(|| crate::tools::press(self, &press)) {
            self.viewports.active_mut().camera.let_go();
            self.set_owner(Owner::Tool(viewport, drag));
        }
    }

    pub(super) fn update_drag(&mut self, dt: f64) {
        match std::mem::take(&mut self.router.owner) {
            Owner::Tool(viewport, mut drag) => {
                if let Some(pointer) = self.pointer_in(viewport) {
                    drag.update(self, &pointer, dt);
                }
                self.router.owner = Owner::Tool(viewport, drag);
            }
            other => self.router.owner = other,
        }
    }

    fn hovered(&self) -> Option<ViewportId> {
        let pointer = self.input.held().pointer();
        let under = self
            .viewports
            .iter()
            .find(|viewport| viewport.presence.hovered && viewport.rect.contains(pointer));
        under.map(|viewport| viewport.id)
    }

    fn pointer_in(&self, id: ViewportId) -> Option<Pointer> {
        let (viewport, held) = (self.viewports.get(id)?, self.input.held());
        Some(Pointer {
            viewport: id,
            view: viewport.view(),
            size: viewport.rect.size,
            pixel: held.pointer() - viewport.rect.origin,
            modifiers: held.modifiers(),
        })
    }
}
