//! Parsers for the values of options.

use std::ops::RangeInclusive;

use glam::{DVec3, UVec2};

/// Far beyond any device's images; it keeps a slip of the finger from becoming an allocation.
const LARGEST_SIDE: u32 = 65_536;

pub(super) fn number(text: &str) -> Result<f64, String> {
    text.trim()
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
        .ok_or_else(|| "expected a number".into())
}

pub(super) fn positive(text: &str) -> Result<f64, String> {
    number(text).ok().filter(|&number| number > 0.0).ok_or_else(|| "expected a number above zero".into())
}

pub(super) fn frame_rate(text: &str) -> Result<f64, String> {
    let (frames, seconds) = text.split_once('/').unwrap_or((text, "1"));
    let rate = positive(frames).ok().zip(positive(seconds).ok()).map(|(frames, seconds)| frames / seconds);
    rate.filter(|rate| rate.is_normal())
        .ok_or_else(|| "expected a number above zero, or a fraction such as 30000/1001".into())
}

pub(super) fn field_of_view(text: &str) -> Result<f64, String> {
    positive(text)
        .ok()
        .filter(|&degrees| degrees < 180.0)
        .ok_or_else(|| "expected degrees between 0 and 180".into())
}

pub(super) fn vector(text: &str) -> Result<DVec3, String> {
    let numbers: Option<Vec<_>> = text.split(',').map(|part| number(part).ok()).collect();
    match numbers.as_deref() {
        Some(&[x, y, z]) => Ok(DVec3::new(x, y, z)),
        _ => Err("expected three numbers, such as -3,1,5".into()),
    }
}

pub(super) fn size(text: &str) -> Result<UVec2, String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=LARGEST_SIDE).contains(side));
    let size = text
        .split_once(['x', 'X', '×'])
        .and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?)));
    size.ok_or_else(|| format!("expected WIDTHxHEIGHT, such as 1920x1080, each from 1 to {LARGEST_SIDE}"))
}

pub(super) fn frame_range(text: &str) -> Result<RangeInclusive<u32>, String> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    match (first.trim().parse(), last.trim().parse()) {
        (Ok(first), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err("expected FIRST..LAST, such as 0..99".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_parse_as_documented() {
        assert_eq!(vector("-3, 1e9,0.5"), Ok(DVec3::new(-3.0, 1e9, 0.5)));
        assert_eq!((frame_rate("24"), frame_rate("30000/1001")), (Ok(24.0), Ok(30000.0 / 1001.0)));
        assert_eq!(size("641X3"), Ok(UVec2::new(641, 3)));
        assert_eq!((frame_range("2..4"), frame_range("7")), (Ok(2..=4), Ok(7..=7)));
    }

    #[test]
    fn nonsense_is_refused() {
        assert!(["1,2", "1,2,3,4", "1,nan,3", "1,inf,3", ""].iter().all(|text| vector(text).is_err()));
        assert!(["0x5", "5", "5x-1", "99999x1", "1.5x2"].iter().all(|text| size(text).is_err()));
        assert!(["4..2", "-1..2", "1..", "a"].iter().all(|text| frame_range(text).is_err()));
        assert!(
            ["0", "1/0", "-1/-2", "1/", "1/2/3", "1e300/1e-300"].iter().all(|text| frame_rate(text).is_err())
        );
        assert!(["0", "180", "nan"].iter().all(|text| field_of_view(text).is_err()));
    }
}
