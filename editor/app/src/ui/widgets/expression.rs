//! Numbers as people type and read them.

/// Other units that a field understands, and how many of its own each is.
const CONVERSIONS: &[(&str, &str, f64)] = &[
    ("m", "km", 1000.0),
    ("m", "cm", 0.01),
    ("m", "mm", 0.001),
    ("s", "ms", 0.001),
    ("°", "deg", 1.0),
    ("°", "rad", 180.0 / std::f64::consts::PI),
];

/// Reads a number or a sum such as `2*1,5`, with or without a unit. `None` unless it is finite.
pub(super) fn evaluate(text: &str, unit: &str) -> Option<f64> {
    let text = text.trim().replace('−', "-").replace('×', "*");
    let others =
        CONVERSIONS.iter().filter(|(own, ..)| *own == unit).map(|(_, name, factor)| (*name, *factor));
    let mut units = others.chain([(unit, 1.0)]);
    let (text, factor) = units
        .find_map(|(name, factor)| Some((text.strip_suffix(name)?.trim(), factor)))
        .unwrap_or((&text, 1.0));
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
    Some(text.parse().ok().or_else(calculated)? * factor).filter(|number: &f64| number.is_finite())
}

/// Every digit that it takes to read the same number back.
pub(super) fn in_full(number: f64) -> String {
    match number.abs() {
        0.0 => "0".into(),
        size if (1e-7..1e16).contains(&size) => number.to_string(),
        _ => format!("{number:e}"),
    }
}

/// The most exact form of `number` that `fits`.
pub(super) fn to_fit(number: f64, fits: impl Fn(&str) -> bool) -> String {
    let full = in_full(number);
    if fits(&full) {
        return full;
    }
    let fixed = (0..=6).rev().map(|decimals| format!("{number:.decimals$}"));
    let fixed = fixed.map(|text| {
        if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.').into() } else { text }
    });
    // Something must not be shown as nothing.
    let mut forms =
        fixed.filter(|text| text.parse() != Ok(0.0)).chain((0..=2).rev().map(|n| format!("{number:.n$e}")));
    forms.find(|text| fits(text)).unwrap_or(full)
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
    fn typing_shows_every_digit_of_a_binary64() {
        for number in [6378137.123, 0.1 + 0.2, 1e13 + 0.002, -1e-300, f64::MAX] {
            assert_eq!(evaluate(&in_full(number), "m"), Some(number));
        }
    }

    #[test]
    fn a_narrow_field_rounds_but_never_to_zero() {
        let shown = |number| to_fit(number, |text| text.len() <= 6);
        assert_eq!([shown(1.23456789), shown(0.1 + 0.2), shown(1e9 + 0.5)], ["1.2346", "0.3", "1.00e9"]);
        assert_eq!(shown(0.0000012), "1.2e-6");
    }
}
