//! The settings that shape navigation, and the three profiles that preset them.

use crate::settings::{Setting, Settings};

const PROFILE: &str = "navigation.profile";

/// How roll is taken out when there is no fixed up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RollCorrection {
    Manual,
    Continuous,
    /// In step with the user's own movement, so that a camera left alone never moves.
    Proportional,
}

/// The `navigation.*` settings, typed.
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
        let smooth_flag = |key, label| Setting::flag(key, label, false).preset(PROFILE, "smooth", true);
        let declarations = [
            Setting::choice(PROFILE, "Profile", "direct", &["direct", "smooth", "drone"])
                .help("A preset of the settings below, each of which can then be changed on its own."),
            Setting::number("navigation.sensitivity", "Mouse sensitivity", 0.15, 0.01..=2.0).unit("°/pixel"),
            Setting::flag("navigation.invert_y", "Invert mouse Y", false),
            Setting::flag("navigation.wheel_always_speed", "Wheel always changes speed", false)
                .help("Otherwise it does so only while looking, and dollies the rest of the time."),
            Setting::choice("navigation.capture", "Mouse capture", "relative", &["relative", "warp"])
                .help("Choose warp if the view spins on a remote desktop or in a virtual machine."),
            Setting::number("navigation.smoothing", "Smoothing", 0.0, 0.0..=1.0)
                .unit("s")
                .preset(PROFILE, "smooth", 0.08),
            Setting::number("navigation.glide", "Focus and bookmarks glide for", 0.0, 0.0..=5.0)
                .unit("s")
                .preset(PROFILE, "smooth", 0.25),
            smooth_flag("navigation.keys_need_button", "Fly only while looking"),
            smooth_flag("navigation.adaptive_speed", "Speed adapts to distance"),
            Setting::number("navigation.min_speed", "Least adapted speed", 0.25, 1e-4..=1e9).unit("m/s"),
            Setting::number("navigation.max_speed", "Greatest adapted speed", 1e6, 1e-4..=1e12).unit("m/s"),
            smooth_flag("navigation.orbit_collides", "Orbit stops short of geometry"),
            smooth_flag("navigation.pan_tracks_cursor", "Pan keeps up with the cursor"),
            smooth_flag("navigation.digits_recall_bookmarks", "1 to 9 recall bookmarks")
                .help("The tools then move to V, G, R and T."),
            Setting::flag("navigation.free_up", "No fixed up", false)
                .help("Up is the world axis nearest to the top of the view, and pitch is unlimited.")
                .preset(PROFILE, "drone", true),
            Setting::choice(
                "navigation.roll_correction",
                "Roll correction",
                "proportional",
                &["manual", "continuous", "proportional"],
            )
            .help("With no fixed up: only by the roll keys, all the time, or as you move."),
            Setting::number("navigation.roll_rate", "Roll rate", 90.0, 1.0..=720.0).unit("°/s"),
        ];
        declarations.into_iter().for_each(|setting| settings.declare(setting));
    }

    pub(crate) fn read(settings: &Settings) -> Self {
        let least = settings.number("navigation.min_speed");
        let correction = match settings.text("navigation.roll_correction") {
            "manual" => RollCorrection::Manual,
            "continuous" => RollCorrection::Continuous,
            _ => RollCorrection::Proportional,
        };
        Self {
            radians_per_pixel: settings.number("navigation.sensitivity").to_radians(),
            invert_y: settings.flag("navigation.invert_y"),
            smoothing: settings.number("navigation.smoothing"),
            keys_need_button: settings.flag("navigation.keys_need_button"),
            wheel_always_speed: settings.flag("navigation.wheel_always_speed"),
            adaptive_speed: settings
                .flag("navigation.adaptive_speed")
                .then(|| (least, settings.number("navigation.max_speed").max(least))),
            orbit_collides: settings.flag("navigation.orbit_collides"),
            pan_tracks_cursor: settings.flag("navigation.pan_tracks_cursor"),
            glide_seconds: settings.number("navigation.glide"),
            digits_recall_bookmarks: settings.flag("navigation.digits_recall_bookmarks"),
            free_up: settings.flag("navigation.free_up").then_some(correction),
            roll_rate: settings.number("navigation.roll_rate").to_radians(),
            relative_mouse: settings.text("navigation.capture") == "relative",
        }
    }
}
