//! Reads the IES's LM-63 files, of 1986 to 2019.
//!
//! Free text ends at a line that starts with `TILT=`. The rest is one list of numbers, however it is cut into lines.

use super::web::{System, Web};
use crate::asset::Profile;

/// The end-of-file mark of DOS, which old files still have.
const END_MARK: char = '\u{1a}';

pub(super) fn parse(text: &str) -> Result<Profile, String> {
    let (tilt, rest) = split_at_tilt(text).ok_or("it has no TILT= line, so it is not an IES (LM-63) file")?;
    let is_gap = |letter: char| letter.is_whitespace() || [',', END_MARK, '\0'].contains(&letter);
    let mut numbers = Numbers(rest.split(is_gap).filter(|word| !word.is_empty()));
    // These say how the output changes when the lamp is mounted otherwise than it was measured.
    if tilt.eq_ignore_ascii_case("INCLUDE") {
        numbers.next("the tilt's geometry")?;
        let count = numbers.count("the number of tilt angles", 0)?;
        numbers.list("the tilt's angles and factors", count * 2)?;
    }
    let multiplier = numbers.list("the lamps and their lumens", 3)?[2];
    let rows = numbers.count("the number of vertical angles", 2)?;
    let planes = numbers.count("the number of horizontal angles", 1)?;
    let system = match numbers.next("the photometric type")? {
        1.0 => System::C,
        2.0 => System::B,
        3.0 => System::A,
        other => return Err(format!("the photometric type is {other}, not 1, 2 or 3")),
    };
    numbers.list("the luminaire's size", 4)?;
    let ballast = numbers.list("the ballast factors and watts", 3)?;
    // From 2002 on, the second of them means something else.
    let factors = &ballast[..if is_from_2002(text) { 1 } else { 2 }];
    let scale: f64 = factors.iter().chain([&multiplier]).filter(|&&factor| factor > 0.0).product();

    let vertical = numbers.list("the vertical angles", rows)?;
    let horizontal = numbers.list("the horizontal angles", planes)?;
    let candela = numbers.list("the candela values", rows.saturating_mul(planes))?;
    Web::new(system, vertical, horizontal, candela)?
        .to_profile(scale)
        .ok_or("all its candela values are 0".into())
}

/// The value of `TILT=`, and all after its line.
fn split_at_tilt(text: &str) -> Option<(&str, &str)> {
    let mut rest = text;
    loop {
        let (line, after) = rest.split_once(['\n', '\r'])?;
        match line.split_once('=') {
            Some((key, value)) if key.trim().eq_ignore_ascii_case("TILT") => {
                return Some((value.trim(), after));
            }
            _ => rest = after,
        }
    }
}

fn is_from_2002(text: &str) -> bool {
    let first = text.trim_start().split(['\n', '\r']).next().unwrap_or_default();
    first.to_ascii_uppercase().contains("LM-63-2")
}

struct Numbers<I>(I);

impl<'a, I: Iterator<Item = &'a str>> Numbers<I> {
    fn next(&mut self, what: &str) -> Result<f64, String> {
        let word = self.0.next().ok_or_else(|| format!("it ends within {what}"))?;
        let number = word.parse().ok().filter(|number: &f64| number.abs() < 1e30);
        number.ok_or_else(|| format!("{what}: '{word:.20}' is not a number"))
    }

    fn count(&mut self, what: &str, least: u32) -> Result<usize, String> {
        let number = self.next(what)?;
        let is_count = number.fract() == 0.0 && (f64::from(least)..1e6).contains(&number);
        is_count.then_some(number as usize).ok_or_else(|| format!("{what} cannot be {number}"))
    }

    fn list(&mut self, what: &str, count: usize) -> Result<Vec<f64>, String> {
        (0..count).map(|_| self.next(what)).collect()
    }
}
