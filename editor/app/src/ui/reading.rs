//! The rows that say how a model's file is read, for the Inspector and for importing.

use imgui::{ListClipper, Ui};
use longshot_scene::asset::{Choice, Reading, Stated, Unit, Up};

use super::widgets;

const UPS: [&str; 2] = ["Y", "Z"];
const UNITS: [&str; 5] = ["Metres", "Centimetres", "Millimetres", "Inches", "Feet"];

/// A row for each thing that the file leaves open. Says whether `reading` was changed.
pub(crate) fn rows(ui: &Ui, id: &str, reading: &mut Reading, stated: Stated, choices: &[Choice]) -> bool {
    let mut is_changed = false;
    let mut row = |key: &str, label: &str, help: &str, current: &str, options: &[&str]| {
        widgets::row(ui, label, help);
        let chosen = widgets::choice(ui, &format!("{id}/{key}"), current, options);
        is_changed |= chosen.is_some();
        chosen
    };
    if !stated.up {
        let (help, current) =
            ("The file's axis that points up.", UPS[reading.up.map_or(0, |up| up as usize)]);
        if let Some(at) = row("up", "Up", help, current, &UPS) {
            // Y is shown until an axis is named, so going back to it must read the file as at first.
            reading.up = (at > 0).then_some(Up::ALL[at]);
        }
    }
    if !stated.unit {
        let (help, current) = ("The length that the file calls 1.", UNITS[stated.unit_of(reading) as usize]);
        reading.unit = row("unit", "Unit", help, current, &UNITS).map(|at| Unit::ALL[at]).or(reading.unit);
    }
    // A large stage has thousands of variant sets.
    for at in ListClipper::new(choices.len() as i32).begin(ui).iter() {
        let Choice { name, options, taken } = &choices[at as usize];
        let options: Vec<_> = options.iter().map(String::as_str).collect();
        let current = reading.option(name).filter(|chosen| options.contains(chosen)).unwrap_or(taken);
        if let Some(at) = row(name, name, "A choice that the file offers.", current, &options) {
            reading.choose(name, options[at]);
        }
    }
    is_changed
}
