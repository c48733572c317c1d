//! A PLY header, and the numbers that follow it.

use longshot_capture_formats::ply::{Element, Encoding, Layout, Property, Scalar};

use crate::error::{Cause, Parsed, ensure};
use crate::text;

fn scalar_named(name: &str) -> Parsed<Scalar> {
    Ok(match name {
        "char" | "int8" => Scalar::I8,
        "uchar" | "uint8" => Scalar::U8,
        "short" | "int16" => Scalar::I16,
        "ushort" | "uint16" => Scalar::U16,
        "int" | "int32" => Scalar::I32,
        "uint" | "uint32" => Scalar::U32,
        "float" | "float32" => Scalar::F32,
        "double" | "float64" => Scalar::F64,
        _ => return Err(Cause::Invalid(format!("`{name:.40}` is not a PLY type"))),
    })
}

/// The value of a colour channel at full strength.
pub(super) fn white(scalar: Scalar) -> f64 {
    match scalar {
        Scalar::F32 | Scalar::F64 => 1.0,
        Scalar::U16 => 65535.0,
        _ => 255.0,
    }
}

pub(super) struct Header {
    pub(super) elements: Vec<Element>,
    pub(super) textures: Vec<String>,
}

/// The part of the body that is still to be read.
pub(super) struct Body<'a> {
    pub(super) rest: &'a [u8],
    encoding: Encoding,
}

/// Where `end_header` is, if the file has it at one byte a letter.
pub(super) fn end(file: &[u8]) -> Option<usize> {
    const END: &[u8] = b"end_header";
    let is_end = |word: &[u8]| word[0].is_ascii_whitespace() && word[1..].eq_ignore_ascii_case(END);
    file.windows(1 + END.len()).position(is_end).map(|before| before + 1)
}

pub(super) fn read(file: &[u8]) -> Parsed<(Header, Body<'_>)> {
    let start = text::decode(&file[..file.len().min(64)]).trim_start().to_lowercase();
    ensure!(start.starts_with("ply"), "this is not a PLY file");
    let end = end(file).ok_or_else(|| Cause::invalid("the file is truncated: its header has no end"))?;

    let (mut header, mut encoding) = (Header { elements: Vec::new(), textures: Vec::new() }, None);
    for (number, line) in text::numbered_lines(&text::decode(&file[..end])) {
        read_line(line, &mut header, &mut encoding)
            .map_err(|cause| cause.within(format_args!("line {number}")))?;
    }
    // The body starts after one line ending, of the kind that the header uses. Binary data may begin with more.
    let ending = if file[..end].ends_with(b"\r") { b'\r' } else { b'\n' };
    let rest = file[end..].splitn(2, |&byte| byte == ending).nth(1).unwrap_or_default();
    Ok((
        header,
        Body { rest, encoding: encoding.ok_or_else(|| Cause::invalid("the header states no format"))? },
    ))
}

fn read_line(line: &str, header: &mut Header, encoding: &mut Option<Encoding>) -> Parsed<()> {
    let lower = line.to_lowercase();
    let (length, scalar, name) = match lower.split_whitespace().collect::<Vec<_>>()[..] {
        ["property", "list", length, scalar, name, ..] => (Some(scalar_named(length)?), scalar, name),
        ["property", scalar, name, ..] => (None, scalar, name),
        ["element", name, count] => {
            let count = count.parse().map_err(|_| Cause::Invalid(format!("`{count:.40}` is not a count")))?;
            header.elements.push(Element { name: name.to_owned(), count, properties: Vec::new() });
            return Ok(());
        }
        ["format", name, ..] => {
            *encoding = Some(match name {
                "ascii" => Encoding::Text,
                "binary_little_endian" => Encoding::LittleEndian,
                "binary_big_endian" => Encoding::BigEndian,
                _ => return Err(Cause::Invalid(format!("`{name:.40}` is not a PLY format"))),
            });
            return Ok(());
        }
        ["comment", "texturefile", _, ..] => {
            header.textures.push(line.split_whitespace().skip(2).collect::<Vec<_>>().join(" "));
            return Ok(());
        }
        ["element" | "property", ..] => return Err(Cause::invalid("the declaration is incomplete")),
        _ => return Ok(()),
    };
    let element =
        header.elements.last_mut().ok_or_else(|| Cause::invalid("a property comes before any element"))?;
    element.properties.push(Property { name: name.to_owned(), scalar: scalar_named(scalar)?, length });
    Ok(())
}

impl Body<'_> {
    /// For a body of `file` that is still unread.
    pub(super) fn layout(&self, header: &Header, file: &[u8]) -> Layout {
        Layout {
            encoding: self.encoding,
            elements: header.elements.clone(),
            start: (file.len() - self.rest.len()) as u64,
        }
    }

    pub(super) fn next(&mut self, scalar: Scalar) -> Parsed<f64> {
        if self.encoding == Encoding::Text {
            let rest = self.rest.trim_ascii_start();
            let word;
            (word, self.rest) =
                rest.split_at(rest.iter().position(u8::is_ascii_whitespace).unwrap_or(rest.len()));
            ensure!(!word.is_empty(), "the file is truncated");
            return text::number(&String::from_utf8_lossy(word));
        }
        Ok(match scalar {
            Scalar::I8 => i8::from_le_bytes(self.take()?).into(),
            Scalar::U8 => u8::from_le_bytes(self.take()?).into(),
            Scalar::I16 => i16::from_le_bytes(self.take()?).into(),
            Scalar::U16 => u16::from_le_bytes(self.take()?).into(),
            Scalar::I32 => i32::from_le_bytes(self.take()?).into(),
            Scalar::U32 => u32::from_le_bytes(self.take()?).into(),
            Scalar::F32 => f32::from_le_bytes(self.take()?).into(),
            Scalar::F64 => f64::from_le_bytes(self.take()?),
        })
    }

    /// The next bytes, least significant first.
    fn take<const N: usize>(&mut self) -> Parsed<[u8; N]> {
        let (&(mut bytes), rest) =
            self.rest.split_first_chunk().ok_or_else(|| Cause::invalid("the file is truncated"))?;
        self.rest = rest;
        if self.encoding == Encoding::BigEndian {
            bytes.reverse();
        }
        Ok(bytes)
    }
}
