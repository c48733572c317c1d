//! The line syntax that OBJ and MTL share: a keyword and its words, comments, and continued lines.

use crate::error::Parsed;
use crate::text;

/// Calls `read` with each statement's keyword and the rest of it. Errors are given the line's number.
pub(super) fn for_each(file: &str, mut read: impl FnMut(&str, &str, usize) -> Parsed<()>) -> Parsed<()> {
    let mut joined = String::new();
    for (number, line) in text::numbered_lines(file) {
        let offset = line.as_ptr().addr() - file.as_ptr().addr();
        let mut line = line.trim_ascii();
        if line.starts_with('#') {
            continue;
        }
        if let Some(start) = line.strip_suffix('\\') {
            joined.push_str(start);
            joined.push(' ');
            continue;
        }
        if !joined.is_empty() {
            joined.push_str(line);
            line = &joined;
        }
        let (keyword, rest) = first_word(line);
        read(keyword, rest, offset).map_err(|cause| cause.within(format_args!("line {number}")))?;
        joined.clear();
    }
    Ok(())
}

/// The first word, and what follows it without its leading space.
pub(super) fn first_word(line: &str) -> (&str, &str) {
    let (word, rest) =
        line.split_at(line.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(line.len()));
    (word, rest.trim_ascii())
}

/// The words before a comment. Names may hold a `#`, so this is only for numbers.
pub(super) fn words(rest: &str) -> impl Iterator<Item = &str> {
    rest.split('#').next().unwrap_or_default().split_ascii_whitespace()
}

/// Up to `N` numbers, and how many there were.
pub(super) fn numbers<const N: usize>(rest: &str) -> Parsed<([f64; N], usize)> {
    let (mut numbers, mut count) = ([0.0; N], 0);
    for (number, word) in numbers.iter_mut().zip(words(rest)) {
        *number = text::number(word)?;
        count += 1;
    }
    Ok((numbers, count))
}
