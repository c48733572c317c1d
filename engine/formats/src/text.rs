//! The lines, numbers and names of text files.

use std::borrow::Cow;
use std::fmt::Write;

use crate::error::{Cause, Parsed};

/// Stands in a name for a byte that is not text, before its two hexadecimal digits.
pub(crate) const LOST: char = char::REPLACEMENT_CHARACTER;

/// Decodes a file or a name. Each byte that is not text is spelt out, as in `Caf�E9`, so that names which
/// differ only there stay apart.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let text = longshot_files::text(bytes);
    if matches!(text, Cow::Borrowed(_)) || !text.contains(LOST) {
        return text;
    }
    // The decoder leaves one mark for each of these, and keeps the marks that the file has itself.
    let mut lost = bytes.utf8_chunks().flat_map(|chunk| {
        let invalid = Some(chunk.invalid()).filter(|invalid| !invalid.is_empty());
        chunk.valid().matches(LOST).map(|_| None).chain(invalid.map(Some))
    });
    let mut pieces = text.split(LOST);
    let mut spelt = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match lost.next().flatten() {
            Some(bytes) => bytes.iter().for_each(|byte| _ = write!(spelt, "{LOST}{byte:02X}")),
            None => spelt.push(LOST),
        }
        spelt.push_str(piece);
    }
    spelt.into()
}

/// Whether two names may be the same but for the bytes that one of them lost, each of which was a letter
/// outside ASCII.
pub(crate) fn may_match(a: &str, b: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        let mut rest = name.chars();
        std::iter::from_fn(move || {
            let letter = rest.next()?;
            if letter == LOST {
                rest.nth(1);
            }
            Some(letter)
        })
    }
    let alike = |(a, b): (char, char)| {
        a == b && a != LOST || (a == LOST) != (b == LOST) && !a.is_ascii() && !b.is_ascii()
    };
    letters(a).count() == letters(b).count() && letters(a).zip(letters(b)).all(alike)
}

/// The lines of `text`, numbered from 1, whether they end in LF, CRLF or CR.
pub(crate) fn numbered_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().flat_map(|line| line.split('\r')))
}

/// Reads a number, also with the decimal comma that some exporters take from the user's locale,
/// or with Fortran's `D` before its exponent.
pub(crate) fn number(word: &str) -> Parsed<f64> {
    word.parse()
        .or_else(|_| word.replace(',', ".").replace(['d', 'D'], "e").parse())
        .map_err(|_| Cause::Invalid(format!("`{word:.40}` is not a number")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_the_same_text() {
        let encodings: [&[u8]; 4] = [
            "café".as_bytes(),
            "\u{feff}café".as_bytes(),
            b"\xff\xfec\0a\0f\0\xe9\0",
            b"\xfe\xff\0c\0a\0f\0\xe9",
        ];
        for bytes in encodings {
            assert_eq!(decode(bytes), "café");
        }
    }

    #[test]
    fn bytes_that_are_not_text_still_tell_names_apart() {
        assert_eq!(decode(b"caf\xe9 \xef\xbf\xbd caf\xe8 \xe4\xb0"), "caf�E9 � caf�E8 �E4�B0");
        assert!(may_match("caf�E9.png", "café.png") && may_match("café", "caf�E9"));
        assert!(!may_match("caf�E9", "cafe") && !may_match("caf�E9", "caf�E8") && !may_match("é", "è"));
    }

    #[test]
    fn every_line_ending_counts_once() {
        let lines: Vec<_> = numbered_lines("a\r\nb\rc\nd").collect();
        assert_eq!(lines, [(1, "a"), (2, "b"), (3, "c"), (4, "d")]);
    }
}
