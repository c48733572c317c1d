//! The gamepad flies or walks the viewport that was used last, whatever has the mouse and the keys.

use glam::{DVec2, DVec3};

use crate::camera::Controls;
use crate::camera::navigation::GAMEPAD;
use crate::input::Pad;
use crate::{Session, Setting, ViewportId};

const TURN_RATE: Setting<f64> =
    Setting::number("navigation.gamepad_turn_rate", "Gamepad turn rate", 150.0, 10.0..=720.0).unit("°/s");
/// A stick at rest strays up to this far from the middle.
const DEAD_ZONE: f64 = 0.15;
/// While a shoulder button is held, the speed grows or shrinks by this in each second.
const SPEED_FACTOR: f64 = 4.0;
const LONGEST_STEP: f64 = 0.1;

pub(super) fn register(session: &mut Session) {
    session.settings.declare(&GAMEPAD);
    session.settings.declare(&TURN_RATE);
}

/// Nothing within the dead zone, and then the square, which leaves room for slow moves.
fn shaped(stick: DVec2) -> DVec2 {
    stick.normalize_or_zero() * ((stick.length() - DEAD_ZONE) / (1.0 - DEAD_ZONE)).clamp(0.0, 1.0).powi(2)
}

impl Session {
    pub(super) fn pad_moved(&mut self, pad: Pad) {
        let before = std::mem::replace(&mut self.router.pad, pad);
        if pad.walk && !before.walk && !self.is_dragging() {
            self.invoke("walk");
            // Its user has no hand on the mouse.
            self.release_mouse();
        }
    }

    /// Turns a viewport by the right stick, and adds the rest of the pad to the keys' `controls`.
    pub(super) fn with_pad(&mut self, id: ViewportId, controls: Controls, dt: f64) -> Controls {
        let (pad, active) = (self.router.pad, self.viewports.active());
        if pad == Pad::default() || active.id != id || !active.visible || self.is_dragging() {
            return controls;
        }
        let (dt, left, right) = (dt.min(LONGEST_STEP), shaped(pad.left), shaped(pad.right));
        let turn = right * DVec2::new(1.0, -1.0) * self.settings.number(TURN_RATE).to_radians() * dt;
        if right != DVec2::ZERO || pad.speed != 0.0 {
            self.with_camera(id, |camera, surroundings| {
                camera.look_by(turn, surroundings.navigation);
                camera.scale_speed(SPEED_FACTOR.powf(pad.speed * dt));
            });
            self.request_frame();
        }
        let fly = controls.fly + DVec3::new(left.x, shaped(DVec2::X * pad.rise).x, left.y);
        Controls { fly, fast: controls.fast || pad.fast, ..controls }
    }
}
