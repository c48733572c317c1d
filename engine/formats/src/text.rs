//! Text as users' tools write it: with or without a byte-order mark, in UTF-8, UTF-16 or Latin-1.

use std::borrow::Cow;

use crate::error::{Cause, Parsed};

/// Decodes a text file or a name. Bytes that are not UTF-8 are taken as Latin-1.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&rest.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>()).into()
    };
    let bytes = match bytes {
        [0xff, 0xfe, rest @ ..] => return utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => return utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] => rest,
        _ => bytes,
    };
    if let Ok(text) = std::str::from_utf8(bytes) {
        return text.into();
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().copied().map(char::from));
    }
    text.into()
}

/// The lines of `text`, numbered from 1, whether they end in LF, CRLF or CR.
pub(crate) fn numbered_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().flat_map(|line| line.split('\r')))
}

/// Reads a number, also with the decimal comma that some exporters take from the user's locale.
pub(crate) fn number(word: &str) -> Parsed<f64> {
    word.parse()
        .or_else(|_| word.replace(',', ".").parse())
        .map_err(|_| Cause::Invalid(format!("`{word:.40}` is not a number")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_the_same_text() {
        let encodings: [&[u8]; 5] = [
            "café".as_bytes(),
            "\u{feff}café".as_bytes(),
            b"caf\xe9",
            b"\xff\xfec\0a\0f\0\xe9\0",
            b"\xfe\xff\0c\0a\0f\0\xe9",
        ];
        for bytes in encodings {
            assert_eq!(decode(bytes), "café");
        }
    }

    #[test]
    fn every_line_ending_counts_once() {
        let lines: Vec<_> = numbered_lines("a\r\nb\rc\nd").collect();
        assert_eq!(lines, [(1, "a"), (2, "b"), (3, "c"), (4, "d")]);
    }
}
