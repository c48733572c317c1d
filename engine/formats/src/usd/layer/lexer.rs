//! The words, strings, paths and values of a text layer.

use std::str::FromStr;

use rayon::prelude::*;

use crate::error::{Cause, Parsed, ensure};
use crate::usd::value::{Scalar, Token, Type, Value};

/// A list of numbers is read in pieces of about this many bytes, on all cores.
const PIECE: usize = 1 << 18;

pub(super) struct Lexer<'a> {
    text: &'a str,
    pub(super) at: usize,
}

impl<'a> Lexer<'a> {
    pub(super) fn at(text: &'a str, at: usize) -> Self {
        Self { text, at }
    }

    /// Puts the number of the line that `read` reached into its error.
    pub(super) fn located<T>(mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        read(&mut self).map_err(|cause| {
            let before = &self.text[..self.text.ceil_char_boundary(self.at + 1)];
            cause.within(format_args!("line {}", crate::text::numbered_lines(before).count()))
        })
    }

    pub(super) fn fraction(&self) -> f32 {
        self.at as f32 / self.text.len() as f32
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// The next byte that is not space or a comment.
    pub(super) fn peek(&mut self) -> Option<u8> {
        loop {
            let until = |end: Option<usize>| end.unwrap_or(self.text.len() - self.at);
            self.at += match self.text.as_bytes()[self.at..] {
                [] => return None,
                [b' ' | b'\t' | b'\n' | b'\r' | b';', ..] => 1,
                [b'#', ..] | [b'/', b'/', ..] => until(self.rest().find(['\n', '\r'])),
                [b'/', b'*', ..] => until(self.rest()[2..].find("*/").map(|end| end + 4)),
                [next, ..] => return Some(next),
            };
        }
    }

    /// Takes a mark of punctuation, if it is next.
    pub(super) fn take(&mut self, mark: u8) -> bool {
        let is_next = self.peek() == Some(mark);
        self.at += usize::from(is_next);
        is_next
    }

    pub(super) fn expect(&mut self, mark: u8) -> Parsed<()> {
        if self.take(mark) { Ok(()) } else { Err(self.unexpected(&format!("`{}`", char::from(mark)))) }
    }

    pub(super) fn unexpected(&self, wanted: &str) -> Cause {
        Cause::Invalid(match self.rest().split_whitespace().next() {
            Some(found) => format!("expected {wanted}, not `{found:.40}`"),
            None => format!("expected {wanted}, but the file ends"),
        })
    }

    /// A keyword, a name or a number.
    pub(super) fn word(&mut self) -> Parsed<&'a str> {
        self.peek();
        let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"_:.-+".contains(byte);
        let word = &self.rest()[..self.rest().bytes().take_while(is_part).count()];
        if word.is_empty() {
            return Err(self.unexpected("a word"));
        }
        self.at += word.len();
        Ok(word)
    }

    pub(super) fn take_word(&mut self, word: &str) -> bool {
        let start = self.peek().map_or(self.at, |_| self.at);
        let is_next = self.rest().starts_with(word) && self.word().is_ok_and(|next| next == word);
        self.at = if is_next { self.at } else { start };
        is_next
    }

    pub(super) fn number(&mut self) -> Parsed<f64> {
        // A time sample's colon is no part of its number.
        let word = self.word()?;
        let digits = word.split(':').next().unwrap_or(word);
        self.at -= word.len() - digits.len();
        parse(digits)
    }

    /// The text between two marks, in which a backslash may hide the closing one.
    fn between(&mut self, open: &str, close: &str, has_escapes: bool) -> Parsed<&'a str> {
        let inside = &self.rest()[open.len()..];
        let mut at = 0;
        while let Some(rest) = inside.as_bytes().get(at..).filter(|rest| !rest.is_empty()) {
            if rest.starts_with(close.as_bytes()) {
                self.at += open.len() + at + close.len();
                return Ok(&inside[..at]);
            }
            if close.len() == 1 && rest[0] == b'\n' {
                break;
            }
            at += if has_escapes && rest[0] == b'\\' { 2 } else { 1 };
        }
        Err(Cause::Invalid(format!("a `{open}` is never closed")))
    }

    /// A quoted string, an `@asset@` or a `<path>`.
    pub(super) fn string(&mut self) -> Parsed<Token> {
        self.peek();
        let marks = ["\"\"\"", "'''", "@@@", "\"", "'", "@", "<"];
        match marks.into_iter().find(|mark| self.rest().starts_with(mark)) {
            None => Err(self.unexpected("a string")),
            Some("<") => self.between("<", ">", false).map(|path| path.trim().into()),
            Some("@") => self.between("@", "@", false).map(Token::from),
            Some("@@@") => self.between("@@@", "@@@", true).map(|path| path.replace("\\@@@", "@@@").into()),
            Some(quote) => self.between(quote, quote, true).map(unescaped),
        }
    }

    pub(super) fn is_at_string(&mut self) -> bool {
        matches!(self.peek(), Some(b'"' | b'\'' | b'@' | b'<'))
    }

    /// `None`, one item, or several in brackets.
    pub(super) fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        if self.take(b'[') {
            while !self.take(b']') {
                items.push(item(self)?);
                self.take(b',');
            }
        } else if !self.take_word("None") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Moves past a list of numbers that has no comments, which is most of a large file.
    fn plain_numbers(&mut self) -> Option<&'a str> {
        let rest = (self.peek() == Some(b'[')).then(|| self.rest())?;
        let end =
            memchr::memchr3(b']', b'#', b'/', rest.as_bytes()).filter(|&end| rest.as_bytes()[end] == b']')?;
        self.at += end + 1;
        Some(&rest[1..end])
    }

    /// Moves past a value of any type, and shows `word` each word in it.
    fn walk(&mut self, mut word: impl FnMut(&'a str)) -> Parsed<()> {
        let mut depth = 0_usize;
        loop {
            match self.peek() {
                Some(b'(' | b'[' | b'{') => (self.at, depth) = (self.at + 1, depth + 1),
                Some(b')' | b']' | b'}') if depth > 0 => (self.at, depth) = (self.at + 1, depth - 1),
                Some(b',' | b'=' | b'&') if depth > 0 => self.at += 1,
                _ if self.is_at_string() => drop(self.string()?),
                _ => word(self.word().map_err(|_| self.unexpected("a value"))?),
            }
            if depth == 0 {
                return Ok(());
            }
        }
    }

    pub(super) fn skip_value(&mut self, kind: Option<Type>) -> Parsed<()> {
        let is_numbers = kind.is_some_and(|kind| !kind.scalar().is_text());
        if is_numbers && self.plain_numbers().is_some() { Ok(()) } else { self.walk(drop) }
    }

    pub(super) fn value(&mut self, kind: Type) -> Parsed<Value> {
        let mut value = match kind.scalar() {
            Scalar::String | Scalar::Token | Scalar::Asset => Value::Words(self.list(Self::string)?),
            Scalar::Byte | Scalar::Int => Value::Ints(self.numbers(|number| number as i32)?),
            Scalar::Half | Scalar::Float => Value::Floats(self.numbers(|number| number as f32)?),
            Scalar::Long | Scalar::Double => Value::Doubles(self.numbers(|number| number)?),
        };
        let (count, width) = (value.len(), kind.width());
        ensure!(count.is_multiple_of(width), "{count} numbers do not make elements of {width}");
        match &mut value {
            Value::Floats(list) if kind.is_quaternion() => list.chunks_mut(4).for_each(|q| q.rotate_left(1)),
            Value::Doubles(list) if kind.is_quaternion() => list.chunks_mut(4).for_each(|q| q.rotate_left(1)),
            _ => {}
        }
        Ok(value)
    }

    fn numbers<T: FromStr + Send + Copy>(&mut self, narrow: fn(f64) -> T) -> Parsed<Vec<T>> {
        let number = |word: &str| word.parse().or_else(|_| parse(word).map(narrow));
        let Some(mut rest) = self.plain_numbers() else {
            let mut words = Vec::new();
            self.walk(|word| words.push(word))?;
            return words.into_iter().map(number).collect();
        };
        let mut pieces = Vec::new();
        while let Some(comma) = rest.as_bytes().get(PIECE..).and_then(|after| memchr::memchr(b',', after)) {
            let piece;
            (piece, rest) = rest.split_at(PIECE + comma);
            pieces.push(piece);
        }
        let read = |piece: &str| {
            let (mut numbers, mut start) = (Vec::with_capacity(piece.len() / 8), 0);
            for (at, byte) in piece.bytes().chain([b',']).enumerate() {
                if byte <= b' ' || matches!(byte, b',' | b'(' | b')') {
                    if start < at {
                        numbers.push(number(&piece[start..at])?);
                    }
                    start = at + 1;
                }
            }
            Ok(numbers)
        };
        if pieces.is_empty() {
            return read(rest);
        }
        pieces.push(rest);
        Ok(pieces.into_par_iter().map(read).collect::<Parsed<Vec<_>>>()?.concat())
    }
}

fn parse(word: &str) -> Parsed<f64> {
    match word {
        "true" | "True" => Ok(1.0),
        "false" | "False" => Ok(0.0),
        _ => crate::text::number(word),
    }
}

fn unescaped(text: &str) -> Token {
    if !text.contains('\\') {
        return text.into();
    }
    let (mut bytes, mut rest) = (Vec::new(), text.as_bytes());
    while let [first, after @ ..] = rest {
        let hex = || u8::from_str_radix(str::from_utf8(after.get(1..3)?).ok()?, 16).ok();
        let (byte, length) = match (first, after.first()) {
            (b'\\', Some(b'x')) => hex().map_or((b'x', 2), |byte| (byte, 4)),
            (b'\\', Some(b'n')) => (b'\n', 2),
            (b'\\', Some(b'r')) => (b'\r', 2),
            (b'\\', Some(b't')) => (b'\t', 2),
            (b'\\', Some(&other)) => (other, 2),
            _ => (*first, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
    crate::text::decode(&bytes).into()
}
