//! Numbers as people type them.

use super::{FOOT, INCH, MILE};

/// The units of one kind, each with its size. A name comes before any that it ends with.
type Family = &'static [(&'static str, f64)];

const LENGTHS: Family = &[
    ("km", 1000.0),
    ("cm", 0.01),
    ("mm", 0.001),
    ("m", 1.0),
    ("mi", MILE),
    ("yd", 3.0 * FOOT),
    ("ft", FOOT),
    ("'", FOOT),
    ("in", INCH),
    ("\"", INCH),
];
const FAMILIES: [Family; 3] = [
    LENGTHS,
    &[("ms", 0.001), ("s", 1.0)],
    &[("°", 1.0), ("deg", 1.0), ("rad", 180.0 / std::f64::consts::PI)],
];

/// Reads a number or a sum such as `2*1,5`, with or without a unit, and gives it in `unit`. `None` unless it is finite.
pub fn evaluate(text: &str, unit: &str) -> Option<f64> {
    let text =
        text.trim().replace('−', "-").replace('×', "*").replace(['′', '’'], "'").replace(['″', '”'], "\"");
    let alone = [(unit, 1.0)];
    let size_in = |family: Family| Some((family, family.iter().find(|(name, _)| *name == unit)?.1));
    let (family, own) = FAMILIES.into_iter().find_map(size_in).unwrap_or((&[], 1.0));
    let in_unit = || {
        let mut units = family.iter().copied().chain(alone);
        let (text, size) =
            units.find_map(|(name, size)| Some((text.strip_suffix(name)?, size))).unwrap_or((&text, own));
        Some(sum(text)? * (size / own))
    };
    let in_two_units = feet_and_inches(&text).filter(|_| family == LENGTHS).map(|metres| metres / own);
    in_two_units.or_else(in_unit).filter(|number| number.is_finite())
}

/// The metres of `5' 6"`, `5ft 6in` or `5'6`. A sign belongs to the whole.
fn feet_and_inches(text: &str) -> Option<f64> {
    let (feet, inches) = text.split_once('\'').or_else(|| text.split_once("ft"))?;
    let inches = inches.strip_suffix('"').or_else(|| inches.strip_suffix("in")).unwrap_or(inches);
    // Drawings write 5'-6".
    let (feet, inches) = (sum(feet)?, sum(inches.trim().trim_start_matches('-'))?);
    Some(feet * FOOT + (inches * INCH).copysign(feet))
}

fn sum(text: &str) -> Option<f64> {
    let text = text.trim();
    // A whole number and a fraction, as in `6 1/2`.
    if let Some((whole, fraction)) = text.split_once(' ')
        && let (Ok(whole), Some((above, below))) = (whole.parse::<i32>(), fraction.split_once('/'))
        && let (Ok(above), Ok(below)) = (above.parse::<u32>(), below.parse::<u32>())
        && !fraction.starts_with('+')
    {
        let size = f64::from(whole).abs() + f64::from(above) / f64::from(below);
        return Some(if text.starts_with('-') { -size } else { size });
    }
    // A comma is a decimal point, unless a space follows it, as between a function's arguments.
    let text = text.replace(", ", ";").replace(',', ".").replace(';', ",");
    let mut names = |name: &str, arguments: Vec<f64>| match (name, &arguments[..]) {
        ("sqrt", [number]) => Some(number.sqrt()),
        ("pi", []) => Some(std::f64::consts::PI),
        _ => None,
    };
    // The evaluator would read the letter of `5m` or `5k` as a power of ten.
    let has_suffix = |pair: &[u8]| pair[0].is_ascii_digit() && b"kKMGTmunp".contains(&pair[1]);
    let calculated = || {
        (!text.as_bytes().windows(2).any(has_suffix))
            .then(|| fasteval::ez_eval(&text, &mut names).ok())
            .flatten()
    };
    text.parse().ok().or_else(calculated)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sums_commas_and_units_are_understood() {
        let cases = [
            ("2*1.5", 3.0),
            ("2*1,5", 3.0),
            (" −0,25 ", -0.25),
            ("(1+2)/4 m", 0.75),
            ("5m", 5.0),
            ("1.5km", 1500.0),
            ("50 cm", 0.5),
            ("max(1,5, 2)", 2.0),
            ("sqrt(9)*pi", 3.0 * std::f64::consts::PI),
            ("1e9+0.5", 1_000_000_000.5),
        ];
        for (text, number) in cases {
            assert_eq!(evaluate(text, "m"), Some(number), "{text}");
        }
    }

    #[test]
    fn nonsense_and_infinity_are_refused() {
        for text in ["", "wasd", "1/0", "NaN", "inf", "1e999", "2*", "5m+1", "1,2,3"] {
            assert_eq!(evaluate(text, "m"), None, "{text}");
        }
    }

    #[test]
    fn feet_and_inches_go_into_a_field_of_any_length() {
        let cases = [
            ("5' 6\"", 66.0),
            ("5'6", 66.0),
            ("5′-6″", 66.0),
            ("-0' 6\"", -6.0),
            ("-5ft 6 1/2in", -66.5),
            ("3/4\"", 0.75),
            ("2 yd", 72.0),
            ("2*3'", 72.0),
            ("25.4 mm", 1.0),
        ];
        for (text, inches) in cases {
            for (unit, size) in [("m", INCH), ("ft", 1.0 / 12.0), ("mm", 25.4)] {
                assert!((evaluate(text, unit).unwrap() - inches * size).abs() < 1e-9, "{text} in {unit}");
            }
        }
        assert_eq!([evaluate("2", "ft"), evaluate("5'6", "°")], [Some(2.0), None]);
    }
}
