//! The button that shows the film's size and frame rate, and the popup that changes them.

use imgui::Ui;
use longshot_scene::timeline::FilmFormat;
use longshot_session::Session;
use longshot_session::timeline::film;

use super::{Editing, optional};
use crate::ui::native;
use crate::ui::widgets::{self, Button, number};

const POPUP: &str = "format";
const SIZES: [(&str, [u32; 2]); 7] = [
    ("HD, 1280×720", [1280, 720]),
    ("Full HD, 1920×1080", [1920, 1080]),
    ("4K UHD, 3840×2160", [3840, 2160]),
    ("2K flat, 1998×1080", [1998, 1080]),
    ("2K scope, 2048×858", [2048, 858]),
    ("Square, 1080×1080", [1080, 1080]),
    ("Upright, 1080×1920", [1080, 1920]),
];
const ASPECTS: [(&str, f64); 6] = [
    ("16:9", 16.0 / 9.0),
    ("1.85:1", 1.85),
    ("2.39:1", 2.39),
    ("4:3", 4.0 / 3.0),
    ("1:1", 1.0),
    ("9:16", 9.0 / 16.0),
];
const RATES: [f64; 8] = [23.976, 24.0, 25.0, 29.97, 30.0, 50.0, 59.94, 60.0];

fn rate_label(fps: f64) -> String {
    format!("{} fps", (fps * 1000.0).round() / 1000.0)
}

/// What the button says, with the size if there is room.
pub(super) fn label(session: &Session, with_size: bool) -> String {
    let FilmFormat { width, height, fps, .. } = film::format(session);
    if with_size { format!("{width}×{height}  {}", rate_label(fps)) } else { rate_label(fps) }
}

pub(super) fn draw(ui: &Ui, session: &mut Session, button: Button<'_>) {
    if button.show(ui) {
        ui.open_popup(POPUP);
    }
    widgets::tooltip(ui, "The film's size, frame rate and range, which are saved in the scene.");
    native::size_next_window(ui, [340.0, 0.0]);
    widgets::popup(ui, POPUP, || {
        let (film, mut format, mut editing) =
            (film::current(session), film::format(session), Editing::default());
        picture(&mut editing, ui, &mut format);
        timing(&mut editing, ui, &mut format, film::length(session));
        editing.apply(session, "Change film format", |edit| film::set_format(edit, film, format));
    });
}

fn picture(editing: &mut Editing, ui: &Ui, format: &mut FilmFormat) {
    let mut size = [format.width, format.height];
    let known = SIZES.iter().find(|(_, known)| *known == size).map_or("Custom", |(name, _)| name);
    widgets::row(ui, "Preset", "");
    let chosen = widgets::choice(ui, "format/preset", known, &SIZES.map(|(name, _)| name));
    editing.take(&mut size, chosen.map(|chosen| SIZES[chosen].1));
    widgets::row(ui, "Size", "Width and height.");
    widgets::columns(ui, 2, |side| {
        let (field, mut pixels) = (number(["format/width", "format/height"][side]), f64::from(size[side]));
        editing.note(field.unit("px").whole(true).range(1.0, 16384.0).step(1.0).show(ui, &mut pixels));
        size[side] = pixels as u32;
    });
    let own = format.aspect();
    let known = ASPECTS.iter().find(|(_, known)| (known / own - 1.0).abs() < 0.005);
    let known = known.map_or_else(|| format!("{own:.2}:1"), |(name, _)| (*name).into());
    widgets::row(ui, "Aspect", "Choosing one changes the height.");
    let chosen = widgets::choice(ui, "format/aspect", &known, &ASPECTS.map(|(name, _)| name));
    // Players need even sides.
    let height = chosen
        .map(|chosen| (f64::from(size[0]) / ASPECTS[chosen].1 / 2.0).round().clamp(1.0, 8192.0) as u32 * 2);
    editing.take(&mut size[1], height);
    [format.width, format.height] = size;
}

fn timing(editing: &mut Editing, ui: &Ui, format: &mut FilmFormat, length: f64) {
    widgets::row(ui, "Frame rate", "Keys and shots keep their times in seconds.");
    widgets::columns(ui, 2, |column| {
        if column == 0 {
            let chosen = widgets::choice(ui, "format/rate", &rate_label(format.fps), &RATES.map(rate_label));
            editing.take(&mut format.fps, chosen.map(|chosen| RATES[chosen]));
        } else {
            editing.note(number("format/fps").range(1.0, 1000.0).step(0.25).show(ui, &mut format.fps));
        }
    });
    for (label, id, point, otherwise) in [
        ("In point", "format/in", &mut format.in_point, 0.0),
        ("Out point", "format/out", &mut format.out_point, length),
    ] {
        widgets::row(ui, label, "Playing and exporting keep between the two.");
        optional(editing, ui, id, number(id).unit("s").range(0.0, 1e6).step(0.02), point, otherwise);
    }
}
