//! The keyboard, mouse and gamepad as plain data. The window pushes events; the session reads them once a frame.

mod key;

use glam::DVec2;

pub use key::{Key, Keystroke, Modifiers};

/// A mouse button.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Button {
    Left,
    Right,
    Middle,
}

/// How a gamepad is held. Each number is from −1 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pad {
    /// The sticks, to the right and away from the user.
    pub left: DVec2,
    pub right: DVec2,
    /// The right trigger less the left one.
    pub rise: f64,
    /// The right shoulder button less the left one.
    pub speed: f64,
    /// The buttons that hurry, and that start and end a walk.
    pub fast: bool,
    pub walk: bool,
}

/// Something that the user or the desktop did. Positions are from the window's top left corner.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// Repeats of a key that is already down are dropped.
    KeyDown(Keystroke),
    KeyUp(Keystroke),
    /// `delta` is the device's own movement, which goes on at the screen's edge while captured.
    Moved {
        position: DVec2,
        delta: DVec2,
    },
    /// `clicks` is 2 for the second press of a double click.
    ButtonDown {
        button: Button,
        position: DVec2,
        clicks: u8,
    },
    ButtonUp(Button),
    /// In notches, which may be fractions; +y is away from the user and +x to the right.
    Wheel(DVec2),
    /// The gamepad is held so from now on.
    Pad(Pad),
    FocusLost,
    Minimised,
    /// The window could not enter relative mode, so capture must fall back to warping the cursor.
    RelativeMouseRefused,
}

impl Event {
    /// Whether the window should leave later events for the next frame. Panels learn what is under the
    /// pointer once a frame, so a click is only routed correctly if nothing follows it.
    pub fn ends_frame(&self) -> bool {
        matches!(self, Event::ButtonDown { .. } | Event::ButtonUp(_))
    }
}

/// What the session needs the window to do with the cursor, in the window's own pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CursorRequest {
    /// Hide the cursor and keep it in the window; with `relative`, in the platform's relative mode.
    Capture { relative: bool },
    /// Move the hidden cursor.
    Warp(DVec2),
    /// Put the cursor here, then leave relative mode and show it.
    Release(DVec2),
}

/// What is held down, and where the pointer is, in logical pixels.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Held {
    keys: Vec<Keystroke>,
    buttons: Vec<Button>,
    pointer: DVec2,
}

impl Held {
    pub fn pointer(&self) -> DVec2 {
        self.pointer
    }

    pub fn keys(&self) -> &[Keystroke] {
        &self.keys
    }

    pub(crate) fn button(&self, button: Button) -> bool {
        self.buttons.contains(&button)
    }

    pub fn modifiers(&self) -> Modifiers {
        self.keys.iter().filter_map(|key| key.printed.modifier()).fold(Modifiers::NONE, Modifiers::with)
    }

    /// Follows `event`. False for a repeat, or the release of something that was not down.
    fn follow(&mut self, event: &Event) -> bool {
        match *event {
            Event::KeyDown(key) if self.keys.iter().any(|held| held.physical == key.physical) => {
                return false;
            }
            Event::KeyDown(key) => self.keys.push(key),
            Event::KeyUp(key) => return self.keys.extract_if(.., |k| k.physical == key.physical).count() > 0,
            Event::Moved { position, .. } => self.pointer = position,
            Event::ButtonDown { button, position, .. } => {
                self.pointer = position;
                self.buttons.retain(|held| *held != button);
                self.buttons.push(button);
            }
            Event::ButtonUp(button) => return self.buttons.extract_if(.., |b| *b == button).count() > 0,
            Event::FocusLost | Event::Minimised => {
                self.keys.clear();
                self.buttons.clear();
            }
            Event::Wheel(_) | Event::Pad(_) | Event::RelativeMouseRefused => {}
        }
        true
    }
}

/// One frame's input.
#[derive(Clone, Debug)]
pub struct Input {
    /// The window's pixels in a logical pixel. Events are divided by it as they are pushed.
    pub scale: f64,
    /// A text field is being edited or a menu or dialog is open: no key reaches the camera or a shortcut.
    pub ui_has_keys: bool,
    events: std::collections::VecDeque<Event>,
    held: Held,
}

impl Default for Input {
    fn default() -> Self {
        Self { scale: 1.0, ui_has_keys: false, events: Default::default(), held: Held::default() }
    }
}

impl Input {
    /// Queues an event, given in the window's own pixels, for the next step.
    pub fn push(&mut self, mut event: Event) {
        match &mut event {
            Event::Moved { position, delta } => {
                (*position, *delta) = (*position / self.scale, *delta / self.scale)
            }
            Event::ButtonDown { position, .. } => *position /= self.scale,
            _ => {}
        }
        self.events.push_back(event);
    }

    /// The state after the events read so far.
    pub(crate) fn held(&self) -> &Held {
        &self.held
    }

    /// The events that the next step will read, in logical pixels.
    pub fn pending(&self) -> impl Iterator<Item = &Event> {
        self.events.iter()
    }

    /// Notes that the window is about to move the cursor.
    pub(crate) fn place_pointer(&mut self, at: DVec2) {
        self.held.pointer = at;
    }

    /// Reads the next event that changes anything, and brings [`held`](Self::held) up to it.
    pub(crate) fn read(&mut self) -> Option<Event> {
        std::iter::from_fn(|| self.events.pop_front()).find(|event| self.held.follow(event))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_all(input: &mut Input, events: &[Event]) -> usize {
        events.iter().for_each(|event| input.push(*event));
        std::iter::from_fn(|| input.read()).count()
    }

    #[test]
    fn key_repeat_plays_no_part() {
        let mut input = Input::default();
        assert_eq!(read_all(&mut input, &[Event::KeyDown(Key::W.into()); 5]), 1);
        assert_eq!(read_all(&mut input, &[Event::KeyUp(Key::W.into()); 2]), 1);
    }

    #[test]
    fn focus_loss_clears_keys_and_buttons() {
        let mut input = Input::default();
        let press = Event::ButtonDown { button: Button::Right, position: DVec2::ONE, clicks: 1 };
        read_all(&mut input, &[Event::KeyDown(Key::LeftShift.into()), press]);
        assert!(input.held().modifiers().shift && input.held().button(Button::Right));
        read_all(&mut input, &[Event::FocusLost]);
        assert!(input.held().keys().is_empty() && !input.held().button(Button::Right));
    }
}
