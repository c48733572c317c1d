//! The settings that shape navigation, and the three profiles that preset them.

use crate::settings::{Declaration, Setting, Settings};

pub const PROFILES: [&str; 3] = ["direct", "smooth", "drone"];
pub const PROFILE: Setting<String> = Setting::choice("navigation.profile", "Profile", "direct", &PROFILES)
    .help("A preset of the settings below, each of which can then be changed on its own.");
pub const GAMEPAD: Setting<bool> =
    Setting::flag("navigation.gamepad", "Use a gamepad", true).help("Its sticks fly and walk the view.");
const SENSITIVITY: Setting<f64> =
    Setting::number("navigation.sensitivity", "Mouse sensitivity", 0.15, 0.01..=2.0).unit("°/pixel");
const INVERT_Y: Setting<bool> = Setting::flag("navigation.invert_y", "Invert mouse Y", false);
const WHEEL_ALWAYS_SPEED: Setting<bool> =
    Setting::flag("navigation.wheel_always_speed", "Wheel always changes speed", false)
        .help("Otherwise it does so only while looking, and dollies the rest of the time.");
const CAPTURE: Setting<String> =
    Setting::choice("navigation.capture", "Mouse capture", "relative", &["relative", "warp"])
        .help("Choose warp if the view spins on a remote desktop or in a virtual machine.");
const SMOOTHING: Setting<f64> = Setting::number("navigation.smoothing", "Smoothing", 0.0, 0.0..=1.0)
    .unit("s")
    .preset(&PROFILE, "smooth", 0.08);
const GLIDE: Setting<f64> =
    Setting::number("navigation.glide", "Focus and bookmarks glide for", 0.0, 0.0..=5.0)
        .unit("s")
        .preset(&PROFILE, "smooth", 0.25);
const KEYS_NEED_BUTTON: Setting<bool> = smooth_flag("navigation.keys_need_button", "Fly only while looking");
const ADAPTIVE_SPEED: Setting<bool> = smooth_flag("navigation.adaptive_speed", "Speed adapts to distance");
const MIN_SPEED: Setting<f64> =
    Setting::number("navigation.min_speed", "Least adapted speed", 0.25, 1e-4..=1e9).unit("m/s");
const MAX_SPEED: Setting<f64> =
    Setting::number("navigation.max_speed", "Greatest adapted speed", 1e6, 1e-4..=1e12).unit("m/s");
const ORBIT_COLLIDES: Setting<bool> =
    smooth_flag("navigation.orbit_collides", "Orbit stops short of geometry");
const PAN_TRACKS_CURSOR: Setting<bool> =
    smooth_flag("navigation.pan_tracks_cursor", "Pan keeps up with the cursor");
const DIGITS_RECALL_BOOKMARKS: Setting<bool> =
    smooth_flag("navigation.digits_recall_bookmarks", "1 to 9 recall bookmarks")
        .help("The tools then move to V, G, R and T.");
pub(crate) const FREE_UP: Setting<bool> = Setting::flag("navigation.free_up", "No fixed up", false)
    .help("Up is the world axis nearest to the top of the view, and pitch is unlimited.")
    .preset(&PROFILE, "drone", true);
const ROLL_CORRECTION: Setting<String> = Setting::choice(
    "navigation.roll_correction",
    "Roll correction",
    "proportional",
    &["manual", "continuous", "proportional"],
)
.help("With no fixed up: only by the roll keys, all the time, or as you move.");
const ROLL_RATE: Setting<f64> =
    Setting::number("navigation.roll_rate", "Roll rate", 90.0, 1.0..=720.0).unit("°/s");

/// Off, but for the smooth profile.
const fn smooth_flag(key: &'static str, label: &'static str) -> Setting<bool> {
    Setting::flag(key, label, false).preset(&PROFILE, "smooth", true)
}

/// How roll is taken out when there is no fixed up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RollCorrection {
    Manual,
    Continuous,
    /// In step with the user's own movement, so that a camera left alone never moves.
    Proportional,
}

/// The `navigation.*` settings, as the camera uses them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Navigation {
    pub radians_per_pixel: f64,
    pub invert_y: bool,
    /// Seconds in which motion gets 63% of the way; zero for none.
    pub smoothing: f64,
    pub keys_need_button: bool,
    pub wheel_always_speed: bool,
    /// The least and greatest speed, if it adapts.
    pub adaptive_speed: Option<(f64, f64)>,
    pub orbit_collides: bool,
    pub pan_tracks_cursor: bool,
    pub glide_seconds: f64,
    pub digits_recall_bookmarks: bool,
    /// `None` while +Y is always up.
    pub free_up: Option<RollCorrection>,
    /// Radians a second.
    pub roll_rate: f64,
    pub relative_mouse: bool,
}

impl Navigation {
    pub(crate) fn declare(settings: &mut Settings) {
        let declarations: &[&Declaration] = &[
            &PROFILE,
            &SENSITIVITY,
            &INVERT_Y,
            &WHEEL_ALWAYS_SPEED,
            &CAPTURE,
            &SMOOTHING,
            &GLIDE,
            &KEYS_NEED_BUTTON,
            &ADAPTIVE_SPEED,
            &MIN_SPEED,
            &MAX_SPEED,
            &ORBIT_COLLIDES,
            &PAN_TRACKS_CURSOR,
            &DIGITS_RECALL_BOOKMARKS,
            &FREE_UP,
            &ROLL_CORRECTION,
            &ROLL_RATE,
        ];
        declarations.iter().for_each(|setting| settings.declare(setting));
    }

    pub(crate) fn read(settings: &Settings) -> Self {
        let least = settings.number(MIN_SPEED);
        let correction = match settings.text(ROLL_CORRECTION) {
            "manual" => RollCorrection::Manual,
            "continuous" => RollCorrection::Continuous,
            _ => RollCorrection::Proportional,
        };
        Self {
            radians_per_pixel: settings.number(SENSITIVITY).to_radians(),
            invert_y: settings.flag(INVERT_Y),
            smoothing: settings.number(SMOOTHING),
            keys_need_button: settings.flag(KEYS_NEED_BUTTON),
            wheel_always_speed: settings.flag(WHEEL_ALWAYS_SPEED),
            adaptive_speed: settings
                .flag(ADAPTIVE_SPEED)
                .then(|| (least, settings.number(MAX_SPEED).max(least))),
            orbit_collides: settings.flag(ORBIT_COLLIDES),
            pan_tracks_cursor: settings.flag(PAN_TRACKS_CURSOR),
            glide_seconds: settings.number(GLIDE),
            digits_recall_bookmarks: settings.flag(DIGITS_RECALL_BOOKMARKS),
            free_up: settings.flag(FREE_UP).then_some(correction),
            roll_rate: settings.number(ROLL_RATE).to_radians(),
            relative_mouse: settings.text(CAPTURE) == "relative",
        }
    }
}
