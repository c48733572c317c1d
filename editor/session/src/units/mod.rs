//! Lengths as people read and type them. Scenes, files and scripts always hold metres.

mod typed;

pub use typed::evaluate;

use crate::{Session, Setting};

pub const UNITS: Setting<String> = Setting::choice("ui.units", "Units", "metric", &["metric", "imperial"])
    .help("How lengths are shown and typed. Scenes are saved in metres either way.");

const INCH: f64 = 0.0254;
const FOOT: f64 = 0.3048;
const MILE: f64 = 1609.344;
const ASTRONOMICAL_UNIT: f64 = 149_597_870_700.0;

/// The system that the user reads lengths in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Units {
    #[default]
    Metric,
    Imperial,
}

impl Units {
    /// The unit of a length that is typed without one, and its metres.
    pub fn base(self) -> (&'static str, f64) {
        match self {
            Self::Metric => ("m", 1.0),
            Self::Imperial => ("ft", FOOT),
        }
    }

    /// A length as text, such as `1.250 m`, `2.0 mm` or `4' 1.21"`.
    pub fn length(self, metres: f64) -> String {
        let (number, unit) = self.suited(metres);
        let sign = if metres < 0.0 { "-" } else { "" };
        match unit {
            "ft" => {
                let hundredths = (number.abs() * 1200.0).round();
                format!("{sign}{}' {}\"", (hundredths / 1200.0).floor(), hundredths % 1200.0 / 100.0)
            }
            "in" => format!("{}\"", (number * 1000.0).round() / 1000.0),
            "mm" if number.abs() >= 1.0 => format!("{number:.1} mm"),
            _ => format!("{number:.3} {unit}"),
        }
    }

    /// The metres of a length that was typed, in any unit.
    pub fn parse(self, text: &str) -> Option<f64> {
        let (unit, metres) = self.base();
        Some(evaluate(text, unit)? * metres)
    }

    /// A length in the unit that suits its size.
    pub(crate) fn suited(self, metres: f64) -> (f64, &'static str) {
        let (size, unit) = match (self, metres.abs()) {
            (_, 1e10..) => (ASTRONOMICAL_UNIT, "au"),
            (Self::Metric, 0.0 | 0.1..1000.0) => (1.0, "m"),
            (Self::Metric, ..0.1) => (0.001, "mm"),
            (Self::Metric, _) => (1000.0, "km"),
            (Self::Imperial, ..FOOT) => (INCH, "in"),
            (Self::Imperial, ..MILE) => (FOOT, "ft"),
            (Self::Imperial, _) => (MILE, "mi"),
        };
        // Adding zero takes the sign off a negative one.
        (metres / size + 0.0, unit)
    }
}

impl Session {
    /// The units that the user has chosen.
    pub fn units(&self) -> Units {
        if self.settings.text(UNITS) == "imperial" { Units::Imperial } else { Units::Metric }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_length_is_shown_in_the_unit_that_suits_it_and_can_be_typed_back() {
        let cases = [
            (-0.0, "0.000 m", "0\""),
            (0.0127, "12.7 mm", "0.5\""),
            (-1.6764, "-1.676 m", "-5' 6\""),
            (0.609_599, "0.610 m", "2' 0\""),
            (1.25, "1.250 m", "4' 1.21\""),
            (3218.688, "3.219 km", "2.000 mi"),
        ];
        for (metres, metric, imperial) in cases {
            for (units, text) in [(Units::Metric, metric), (Units::Imperial, imperial)] {
                assert_eq!(units.length(metres), text);
                assert!((units.parse(text).unwrap() - metres).abs() <= 1e-3 * metres.abs(), "{text}");
            }
        }
    }
}
