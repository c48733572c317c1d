//! The values of a binary layer. One word of 64 bits gives each one's type, and holds it or says where it is.

use std::borrow::Cow;

use half::f16;

use super::cursor::Cursor;
use crate::error::{Cause, Parsed};
use crate::source::Source;
use crate::usd::value::{Scalar, Token, Type, Value};
use crate::usd::word;

pub(super) struct Packed<'a> {
    pub(super) file: Cow<'a, [u8]>,
    /// The format's minor version.
    pub(super) version: u8,
    pub(super) tokens: Vec<Token>,
    /// The token of each string.
    pub(super) strings: Vec<u32>,
}

pub(super) fn entry<'a, T>(table: &'a [T], index: u32, what: &str) -> Parsed<&'a T> {
    let missing = || Cause::Invalid(format!("{what} {index} is past the last of {}", table.len()));
    table.get(index as usize).ok_or_else(missing)
}

impl Packed<'_> {
    pub(super) fn cursor(&self, word: u64) -> Cursor<'_> {
        Cursor::new(&self.file, word & word::PAYLOAD)
    }

    pub(super) fn token(&self, index: u32) -> Parsed<Token> {
        entry(&self.tokens, index, "token").cloned()
    }

    pub(super) fn string(&self, index: u32) -> Parsed<Token> {
        self.token(*entry(&self.strings, index, "string")?)
    }

    pub(super) fn value(&self, word: u64, source: &Source) -> Parsed<Value> {
        let Some(kind) = Type::numbered(word::kind(word)) else { return Ok(Value::Words(Vec::new())) };
        let mut cursor = self.cursor(word);
        if word & word::ARRAY == 0 {
            return if word & word::INLINED == 0 {
                self.plain(kind, &mut cursor, 1)
            } else {
                self.inlined(kind, word)
            };
        }
        if word & word::PAYLOAD == 0 {
            return self.plain(kind, &mut cursor, 0);
        }
        if self.version < 5 {
            cursor.read::<u32>()?;
        }
        let count = if self.version < 7 { cursor.read::<u32>()? as usize } else { cursor.count()? };
        if word & word::COMPRESSED == 0 || count < word::LEAST_COMPRESSED {
            let value = self.plain(kind, &mut cursor, count)?;
            return source.reserve(value.len(), kind.scalar().bytes()).map(|()| value);
        }
        match kind.scalar() {
            Scalar::Int => cursor.ints(count, source).map(Value::Ints),
            Scalar::Long => cursor.steps::<8, _>(count, source, |long| long as f64).map(Value::Doubles),
            // Reals are either all whole, or few enough for a table.
            _ if cursor.read::<u8>()? == b'i' => cursor.ints(count, source).map(Value::Ints),
            _ => {
                let size = cursor.read::<u32>()? as usize;
                let table = self.plain(kind, &mut cursor, size)?.doubles();
                let indices = cursor.ints(count, source)?.into_iter();
                let values = indices.map(|index| entry(&table, index as u32, "value").copied());
                values.collect::<Parsed<_>>().map(Value::Doubles)
            }
        }
    }

    fn plain(&self, kind: Type, cursor: &mut Cursor, elements: usize) -> Parsed<Value> {
        let count = elements.saturating_mul(kind.width());
        let words = |cursor: &mut Cursor, word: fn(&Self, u32) -> Parsed<Token>| {
            cursor.array(count)?.into_iter().map(|index| word(self, index)).collect::<Parsed<_>>()
        };
        Ok(match kind.scalar() {
            Scalar::Byte => Value::Ints(cursor.bytes(count, 1)?.iter().map(|&byte| byte.into()).collect()),
            Scalar::Int => Value::Ints(cursor.array(count)?),
            Scalar::Long => {
                Value::Doubles(cursor.array::<i64>(count)?.into_iter().map(|long| long as f64).collect())
            }
            Scalar::Half => Value::Floats(cursor.array(count)?.into_iter().map(f16::to_f32).collect()),
            Scalar::Float => Value::Floats(cursor.array(count)?),
            Scalar::Double => Value::Doubles(cursor.array(count)?),
            Scalar::Token => Value::Words(words(cursor, Self::token)?),
            Scalar::String | Scalar::Asset => Value::Words(words(cursor, Self::string)?),
        })
    }

    fn inlined(&self, kind: Type, word: u64) -> Parsed<Value> {
        let (bits, width) = (word as u32, kind.width());
        let small = |index: usize| i32::from(bits.to_le_bytes()[index] as i8);
        Ok(match (kind.scalar(), kind.rows()) {
            (Scalar::Asset, _) => Value::Words(vec![self.token(bits)?]),
            (scalar, _) if scalar.bytes() * width <= 4 => {
                self.plain(kind, &mut Cursor::new(&bits.to_le_bytes(), 0), 1)?
            }
            (_, Some(rows)) => {
                let cell = |index| if index % (rows + 1) == 0 { small(index / rows) } else { 0 };
                Value::Ints((0..width).map(cell).collect())
            }
            (Scalar::Double, _) if width == 1 => Value::Floats(vec![f32::from_bits(bits)]),
            (Scalar::Long, _) => Value::Ints(vec![bits as i32]),
            _ => Value::Ints((0..width).map(small).collect()),
        })
    }
}
