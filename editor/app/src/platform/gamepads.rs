//! Gamepads, as they are plugged in and held.

use glam::DVec2;
use longshot_session::input::Pad;
use sdl2::controller::{Axis, Button, GameController};
use sdl2::event::Event;

pub(super) struct Gamepads {
    open: Vec<GameController>,
    /// `None` if SDL cannot have any.
    subsystem: Option<sdl2::GameControllerSubsystem>,
}

impl Gamepads {
    /// SDL then sends an event for each that is there already.
    pub(super) fn start(sdl: &sdl2::Sdl) -> Self {
        let subsystem =
            sdl.game_controller().inspect_err(|error| tracing::warn!("No gamepad can be used: {error}"));
        Self { open: Vec::new(), subsystem: subsystem.ok() }
    }

    /// How the pad that `event` is of is held now, if it is of one.
    pub(super) fn follow(&mut self, event: &Event) -> Option<Pad> {
        match *event {
            Event::ControllerDeviceAdded { which, .. } => {
                let opened = self.subsystem.as_ref()?.open(which);
                self.open
                    .extend(opened.inspect_err(|error| tracing::warn!("A gamepad cannot be used: {error}")));
                None
            }
            Event::ControllerDeviceRemoved { which, .. } => {
                self.open.retain(|pad| pad.instance_id() != which);
                Some(Pad::default())
            }
            Event::ControllerAxisMotion { which, .. }
            | Event::ControllerButtonDown { which, .. }
            | Event::ControllerButtonUp { which, .. } => {
                let mut pad = read(self.open.iter().find(|pad| pad.instance_id() == which)?);
                // A quick press is over by the time that its event is read.
                pad.walk |= matches!(event, Event::ControllerButtonDown { button: Button::Y, .. });
                Some(pad)
            }
            _ => None,
        }
    }
}

fn read(pad: &GameController) -> Pad {
    let axis = |axis| (f64::from(pad.axis(axis)) / f64::from(i16::MAX)).max(-1.0);
    Pad {
        left: DVec2::new(axis(Axis::LeftX), -axis(Axis::LeftY)),
        right: DVec2::new(axis(Axis::RightX), -axis(Axis::RightY)),
        rise: axis(Axis::TriggerRight) - axis(Axis::TriggerLeft),
        speed: f64::from(pad.button(Button::RightShoulder)) - f64::from(pad.button(Button::LeftShoulder)),
        fast: pad.button(Button::A) || pad.button(Button::LeftStick),
        walk: pad.button(Button::Y),
    }
}

#[cfg(test)]
mod tests {
    #![allow(unsafe_code, reason = "the binding has no virtual joysticks")]

    use sdl2::sys;

    use super::*;

    #[test]
    fn a_pad_is_read_from_when_it_is_plugged_in_until_it_is_pulled_out() {
        sdl2::hint::set("SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", "1");
        let sdl = sdl2::init().unwrap();
        let (mut pads, mut events) = (Gamepads::start(&sdl), sdl.event_pump().unwrap());
        let mut held =
            || Vec::from_iter(events.poll_iter()).iter().filter_map(|event| pads.follow(event)).last();
        // SAFETY: here and below, SDL is running on this thread, and the joystick is one that it gave.
        let index = unsafe {
            sys::SDL_JoystickAttachVirtual(sys::SDL_JoystickType::SDL_JOYSTICK_TYPE_GAMECONTROLLER, 6, 15, 0)
        };
        held();
        // SAFETY: as above.
        unsafe {
            let joystick = sys::SDL_JoystickOpen(index);
            sys::SDL_JoystickSetVirtualAxis(joystick, Axis::LeftY as i32, i16::MIN);
            sys::SDL_JoystickSetVirtualAxis(joystick, Axis::TriggerLeft as i32, i16::MIN);
            sys::SDL_JoystickSetVirtualAxis(joystick, Axis::TriggerRight as i32, i16::MAX);
            sys::SDL_JoystickSetVirtualButton(joystick, Button::Y as i32, 1);
        }
        assert_eq!(held(), Some(Pad { left: DVec2::Y, rise: 1.0, walk: true, ..Pad::default() }));
        // SAFETY: as above.
        unsafe { sys::SDL_JoystickDetachVirtual(index) };
        assert_eq!(held(), Some(Pad::default()));
    }
}
