//! Lengths as people read them.

const ASTRONOMICAL_UNIT: f64 = 149_597_870_700.0;

/// A length in the unit that suits its size.
pub(crate) fn metres(length: f64) -> (f64, &'static str) {
    match length.abs() {
        0.0 => (0.0, "m"),
        ..0.1 => (length * 1000.0, "mm"),
        ..1000.0 => (length, "m"),
        ..1e10 => (length / 1000.0, "km"),
        _ => (length / ASTRONOMICAL_UNIT, "au"),
    }
}
