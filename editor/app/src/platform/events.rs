//! SDL's events, translated for the session and for Dear ImGui.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use glam::DVec2;
use longshot_session::input::{Button, Event, Input, Keystroke};
use sdl2::event::{Event as Sdl, WindowEvent};
use sdl2::keyboard::Scancode;
use sdl2::mouse::MouseButton;

use super::raw::{self, Arrival};
use super::{Window, keys};

const SHORTEST_NAP: Duration = Duration::from_millis(16);
/// How many frames a text field takes to appear and get the keyboard.
const FRAMES_TO_FOCUS: u8 = 4;

/// What an event means beyond input.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Happening {
    /// The user did something.
    Input,
    /// The window needs drawing, even if nothing in it changed.
    Exposed,
    Dropped(PathBuf),
    CloseRequested,
}

impl Window {
    /// Sleeps until there is an event or `timeout` has passed. Returns whether there is one, which stays for
    /// [`poll`](Self::poll).
    pub(crate) fn wait(&mut self, timeout: Option<Duration>) -> bool {
        // While a frame is being presented, the driver's threads read the same X11 connection, and an event that
        // they take off it does not wake SDL. So look again soon, and then ever more rarely.
        let (start, timeout) = (Instant::now(), timeout.unwrap_or(Duration::MAX));
        while self.waiting.is_none() {
            let nap = timeout.saturating_sub(start.elapsed()).min(start.elapsed().max(SHORTEST_NAP));
            self.waiting =
                raw::next_event(&mut self.events, nap.as_micros().div_ceil(1000).min(1 << 30) as i32);
            if start.elapsed() >= timeout {
                break;
            }
        }
        self.waiting.is_some()
    }

    /// Lets go of every key and button, after someone else has been reading the events.
    pub(crate) fn forget_input(&self, input: &mut Input, io: &mut imgui::Io) {
        input.push(Event::FocusLost);
        release_buttons(io);
        for key in keys::ui_keys() {
            io.add_key_event(key, false);
        }
    }

    fn next_arrival(&mut self) -> Option<Arrival> {
        self.waiting.take().or_else(|| raw::next_event(&mut self.events, 0))
    }

    /// The next event, untranslated. Text and dropped files are passed over.
    pub(crate) fn next_event(&mut self) -> Option<Sdl> {
        std::iter::from_fn(|| self.next_arrival())
            .find_map(|arrival| if let Arrival::Other(event) = arrival { Some(event) } else { None })
    }

    /// Whether keys go through the desktop's input method.
    pub(crate) fn takes_text(&self) -> bool {
        self.text_input.is_on()
    }

    /// Keeps key presses queued until a field that is opening can take them; sooner, they would be shortcuts.
    pub(crate) fn await_focus(&mut self) {
        self.keys_held_back = FRAMES_TO_FOCUS;
    }

    /// Hands one frame's events to `input` and `io`. Returns whether some may be left for the next frame.
    pub(crate) fn poll(
        &mut self,
        input: &mut Input,
        io: &mut imgui::Io,
        mut happen: impl FnMut(Happening),
    ) -> bool {
        let holds_keys = self.keys_held_back > 0;
        self.keys_held_back = self.keys_held_back.saturating_sub(1);
        if self.text_input.follow(io.want_text_input, holds_keys || self.has_backlog) {
            happen(Happening::Input);
        }
        self.has_backlog = true;
        while let Some(arrival) = self.next_arrival() {
            let event = match arrival {
                Arrival::Text(_) if self.after_shortcut => continue,
                Arrival::Text(text) => {
                    happen(Happening::Input);
                    text.chars().for_each(|character| io.add_input_character(character));
                    continue;
                }
                Arrival::Dropped(path) => {
                    // The window hears of no motion while another program drags over it.
                    if let Some(at) = raw::pointer_in(&self.raw) {
                        io.add_mouse_pos_event(at.map(|pixels| (f64::from(pixels) / input.scale) as f32));
                    }
                    happen(Happening::Dropped(path));
                    continue;
                }
                Arrival::Other(event) => event,
            };
            happen(match &event {
                Sdl::User { .. } => continue,
                Sdl::Quit { .. } => Happening::CloseRequested,
                Sdl::Window { win_event: WindowEvent::Exposed | WindowEvent::Restored, .. } => {
                    Happening::Exposed
                }
                _ => Happening::Input,
            });
            match event {
                Sdl::KeyDown { .. } if holds_keys => {
                    self.waiting = Some(Arrival::Other(event));
                    return true;
                }
                // The panels hear of a dialog a frame after the key that asks for it.
                Sdl::KeyDown { .. } => self.keys_held_back = 1,
                Sdl::MouseButtonUp { mouse_btn: MouseButton::Left, .. } => self.await_focus(),
                _ => {}
            }
            if let Sdl::KeyDown { keymod, .. } | Sdl::KeyUp { keymod, .. } = event {
                self.after_shortcut = matches!(event, Sdl::KeyDown { .. }) && keys::is_shortcut(keymod);
            }
            if let Some(pad) = self.gamepads.as_mut().and_then(|gamepads| gamepads.follow(&event)) {
                input.push(Event::Pad(pad));
            }
            self.tell_ui(&event, io, input.scale);
            if let Some(plain) = plain(&event) {
                input.push(plain);
                // Panels and keymap then see each press in the same frame, and in the order it came.
                if plain.ends_frame() || matches!(plain, Event::KeyDown(_) | Event::KeyUp(_)) {
                    return true;
                }
            }
        }
        self.has_backlog = false;
        false
    }

    fn tell_ui(&self, event: &Sdl, io: &mut imgui::Io, scale: f64) {
        let logical = |x: i32, y: i32| [x, y].map(|n| (f64::from(n) / scale) as f32);
        match *event {
            Sdl::MouseMotion { x, y, .. } if !self.is_captured() => io.add_mouse_pos_event(logical(x, y)),
            Sdl::MouseButtonDown { mouse_btn, x, y, .. } | Sdl::MouseButtonUp { mouse_btn, x, y, .. } => {
                if !self.is_captured() {
                    io.add_mouse_pos_event(logical(x, y));
                }
                // A press with the cursor hidden must not reach the widget that it was last over.
                let pressed = matches!(event, Sdl::MouseButtonDown { .. });
                if let Some((_, button)) = button(mouse_btn).filter(|_| !pressed || !self.is_captured()) {
                    io.add_mouse_button_event(button, pressed);
                }
            }
            Sdl::MouseWheel { precise_x, precise_y, .. } if !self.is_captured() => {
                io.add_mouse_wheel_event([-precise_x, precise_y]);
            }
            Sdl::KeyDown { keycode, scancode, keymod, .. } | Sdl::KeyUp { keycode, scancode, keymod, .. } => {
                for (modifier, down) in keys::ui_modifiers(keymod) {
                    io.add_key_event(modifier, down);
                }
                if let Some(key) = keys::in_latin(keycode, scancode).and_then(keys::ui_key) {
                    io.add_key_event(key, matches!(event, Sdl::KeyDown { .. }));
                }
            }
            Sdl::Window { win_event: WindowEvent::Leave, .. } if !io.mouse_down.contains(&true) => {
                io.add_mouse_pos_event([-f32::MAX; 2]);
            }
            // SDL releases the keys by itself, but not the buttons.
            Sdl::Window { win_event: WindowEvent::FocusLost, .. } => release_buttons(io),
            _ => {}
        }
    }
}

fn release_buttons(io: &mut imgui::Io) {
    for button in imgui::MouseButton::VARIANTS {
        io.add_mouse_button_event(button, false);
    }
}

fn button(button: MouseButton) -> Option<(Button, imgui::MouseButton)> {
    match button {
        MouseButton::Left => Some((Button::Left, imgui::MouseButton::Left)),
        MouseButton::Right => Some((Button::Right, imgui::MouseButton::Right)),
        MouseButton::Middle => Some((Button::Middle, imgui::MouseButton::Middle)),
        _ => None,
    }
}

fn plain(event: &Sdl) -> Option<Event> {
    let point = |x: i32, y: i32| DVec2::new(x.into(), y.into());
    let keystroke = |scancode: Option<Scancode>, keycode: Option<sdl2::keyboard::Keycode>| {
        let printed = keys::in_latin(keycode, scancode).map(|key| key.name());
        Keystroke::from_names(scancode?.name(), &printed.unwrap_or_default())
    };
    Some(match *event {
        Sdl::KeyDown { scancode, keycode, repeat: false, .. } => {
            Event::KeyDown(keystroke(scancode, keycode)?)
        }
        Sdl::KeyUp { scancode, keycode, .. } => Event::KeyUp(keystroke(scancode, keycode)?),
        Sdl::MouseMotion { x, y, xrel, yrel, .. } => {
            Event::Moved { position: point(x, y), delta: point(xrel, yrel) }
        }
        Sdl::MouseButtonDown { mouse_btn, clicks, x, y, .. } => {
            Event::ButtonDown { button: button(mouse_btn)?.0, position: point(x, y), clicks }
        }
        Sdl::MouseButtonUp { mouse_btn, .. } => Event::ButtonUp(button(mouse_btn)?.0),
        Sdl::MouseWheel { precise_x, precise_y, .. } => {
            Event::Wheel(DVec2::new(precise_x.into(), precise_y.into()))
        }
        Sdl::Window { win_event: WindowEvent::FocusLost, .. } => Event::FocusLost,
        Sdl::Window { win_event: WindowEvent::Minimized | WindowEvent::Hidden, .. } => Event::Minimised,
        _ => return None,
    })
}
