//! Numbers as fields show them.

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
    use longshot_session::units::evaluate;

    use super::*;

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
