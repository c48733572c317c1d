//! Who gets the keys: the interface first, then the fly keys, then shortcuts.

use glam::DVec3;

use crate::camera::{CameraState, Controls};
use crate::input::{Key, Keystroke, Modifiers};
use crate::keymap::ActionKind;
use crate::{Session, ViewportId};

pub(super) const HELD_ACTIONS: [(&str, &str, &[&str]); 9] = [
    ("fly_forward", "Fly forward", &["W"]),
    ("fly_back", "Fly back", &["S"]),
    ("fly_left", "Fly left", &["A"]),
    ("fly_right", "Fly right", &["D"]),
    ("fly_down", "Fly down", &["Q"]),
    ("fly_up", "Fly up", &["E"]),
    ("fly_fast", "Fly three times as fast", &["Left Shift", "Right Shift"]),
    ("roll_left", "Roll left (with no fixed up)", &["Z"]),
    ("roll_right", "Roll right (with no fixed up)", &["C"]),
];

#[derive(Default)]
pub(super) struct Keys {
    /// Physical keys that hold actions in this step: those down, and those tapped within it. A key pressed
    /// for a shortcut or in a text field is left out, so that letting go of Ctrl before S moves nothing.
    active: Vec<Key>,
    /// Commands that fire when their physical key comes up.
    on_release: Vec<(Key, String)>,
    /// Pressed in this step.
    fresh: Vec<Key>,
    ui_had_keys: bool,
    pub orbit_modifiers: Modifiers,
}

impl Keys {
    pub(super) fn forget(&mut self) {
        self.active.clear();
        self.on_release.clear();
    }
}

impl Session {
    /// The viewport that gets the fly keys: a visible one with the mouse or the focus.
    pub(crate) fn viewport_with_keys(&self) -> Option<ViewportId> {
        let focused = || self.viewports.iter().find(|viewport| viewport.presence.focused).map(|v| v.id);
        self.mouse_owner().or_else(focused).filter(|_| !self.input.ui_has_keys)
    }

    /// Whether a held action, such as `fly_forward`, is on in this step.
    pub fn is_held(&self, action: &str) -> bool {
        self.viewport_with_keys().is_some() && self.keymap.is_held(action, &self.router.keys.active)
    }

    pub(super) fn controls(&self, id: ViewportId) -> Controls {
        let allowed = self.viewport_with_keys() == Some(id)
            && !self.is_dragging()
            && !self.input.held().modifiers().ctrl
            && (self.router.owner.is_looking() || !self.navigation().keys_need_button);
        if !allowed {
            return Controls::default();
        }
        let axis = |negative, positive| self.keymap.axis(negative, positive, &self.router.keys.active);
        Controls {
            fly: DVec3::new(
                axis("fly_left", "fly_right"),
                axis("fly_down", "fly_up"),
                axis("fly_back", "fly_forward"),
            ),
            roll: axis("roll_left", "roll_right"),
            fast: self.is_held("fly_fast"),
        }
    }

    /// Drops the keys that were only tapped in the last step.
    pub(super) fn begin_keys(&mut self) {
        let (keys, held) = (&mut self.router.keys, self.input.held().keys());
        keys.active.retain(|key| held.iter().any(|held| held.physical == *key));
        keys.fresh.clear();
    }

    pub(super) fn end_keys(&mut self) {
        if std::mem::replace(&mut self.router.keys.ui_had_keys, self.input.ui_has_keys)
            != self.input.ui_has_keys
        {
            self.request_frame();
        }
    }

    pub(super) fn key_down(&mut self, key: Keystroke) {
        let modifiers = self.input.held().modifiers();
        if self.keymap.listening().is_some() {
            return self.keymap.hear_key(key, modifiers);
        }
        if key.printed == Key::Escape && self.mouse_owner().is_some() {
            if !self.is_dragging() {
                self.stop_walking();
            }
            return self.release_mouse();
        }
        // The key that closes a field or a menu has done so by now, and must not act a second time.
        let closed_ui = self.router.keys.ui_had_keys && matches!(key.printed, Key::Escape | Key::Enter);
        if self.input.ui_has_keys || closed_ui {
            return;
        }
        if key.printed == Key::Escape {
            let used = self.ask_hooks(|hooks| &hooks.escape, |hook, session| hook(session).then_some(()));
            if used.is_some() || self.put_down_tool() || self.stop_walking() {
                return;
            }
            self.release_mouse();
        }
        let may_be_held = !modifiers.ctrl || key.printed.modifier().is_some();
        if may_be_held {
            self.router.keys.active.push(key.physical);
            self.router.keys.fresh.push(key.physical);
        }
        if self.is_dragging() {
            self.key_in_drag(key.printed);
        } else if modifiers == Modifiers::NONE && crate::tools::in_hand::key(self, key.printed) {
            self.request_frame();
        } else if !(may_be_held && self.viewport_with_keys().is_some() && self.is_reserved(key.physical)) {
            self.press_shortcut(key, modifiers);
        }
    }

    pub(super) fn key_up(&mut self, key: Keystroke) {
        let keys = &mut self.router.keys;
        if !keys.fresh.contains(&key.physical) {
            keys.active.retain(|active| *active != key.physical);
        }
        let waiting = keys.on_release.extract_if(.., |(pressed, _)| *pressed == key.physical).last();
        let gliding = self.viewports.active().camera.state() == CameraState::Animating;
        if let Some((_, id)) = waiting.filter(|_| !self.input.ui_has_keys && !self.is_dragging() && !gliding)
        {
            self.invoke(&id);
        }
    }

    fn is_reserved(&self, physical: Key) -> bool {
        let mut held_actions = self.keymap.actions().filter(|action| action.kind == ActionKind::Held);
        held_actions.any(|action| self.keymap.is_held(&action.id, &[physical]))
    }

    fn press_shortcut(&mut self, key: Keystroke, modifiers: Modifiers) {
        let mouse_is_free = self.mouse_owner().is_none();
        let bound = self.keymap.shortcuts(key.printed, modifiers).filter_map(|id| self.commands.get(id));
        // If none is available, the first says why.
        let command = bound
            .filter(|command| mouse_is_free || !command.needs_free_mouse)
            .min_by_key(|command| !command.is_enabled(self));
        match command.map(|command| (command.id.clone(), command.on_release)) {
            Some((id, true)) => self.router.keys.on_release.push((key.physical, id)),
            Some((id, false)) => self.invoke(&id),
            None => {}
        }
    }
}
