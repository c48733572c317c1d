//! XML, as a stream of tags or as a tree. Names lose their prefixes, and no entity but XML's own is expanded.

use std::borrow::Cow;
use std::ops::Range;

use quick_xml::events::{BytesStart, Event};
use smol_str::SmolStr;

use crate::error::{Cause, Parsed, ensure};
use crate::source::Source;
use crate::{limits, text};

/// Decodes a file as its first line says, or else as any other text.
pub(crate) fn decode(file: &[u8]) -> Cow<'_, str> {
    let start = String::from_utf8_lossy(&file[..file.len().min(100)]);
    let label = start.split_once("encoding=").and_then(|(_, rest)| rest.split(['"', '\'']).nth(1));
    let stated = label.and_then(|label| encoding_rs::Encoding::for_label(label.as_bytes()));
    // Editors save as UTF-8 and leave that line as it was.
    match stated.filter(|own| own.output_encoding() != encoding_rs::UTF_8 && str::from_utf8(file).is_err()) {
        Some(encoding) => encoding.decode(file).0,
        None => text::decode(file),
    }
}

fn without_prefix(name: &str) -> &str {
    name.bytes().position(|byte| byte == b':').map_or(name, |colon| &name[colon + 1..])
}

/// The start of an element.
pub(crate) struct Tag<'a>(BytesStart<'a>);

impl Tag<'_> {
    pub(crate) fn name(&self) -> &str {
        without_prefix(&self.0[..self.0.len() - self.0.attributes_raw().len()])
    }

    /// Calls `read` with each name and value.
    pub(crate) fn attributes(&self, mut read: impl FnMut(&str, &str) -> Parsed<()>) -> Parsed<()> {
        for attribute in self.0.attributes().with_checks(false) {
            let attribute =
                attribute.map_err(|cause| Cause::Invalid(format!("the XML is damaged: {cause}")))?;
            let value = &*attribute.value;
            let unescaped =
                value.bytes().any(|byte| byte == b'&').then(|| quick_xml::escape::unescape(value).ok());
            read(without_prefix(attribute.key.as_ref()), unescaped.flatten().as_deref().unwrap_or(value))?;
        }
        Ok(())
    }

    /// The values of some attributes. One that is absent is empty.
    pub(crate) fn values<const N: usize>(&self, names: [&str; N]) -> Parsed<[SmolStr; N]> {
        let mut values = [const { SmolStr::new_static("") }; N];
        self.attributes(|name, value| {
            if let Some(at) = names.iter().position(|own| *own == name) {
                values[at] = value.into();
            }
            Ok(())
        })?;
        Ok(values)
    }
}

pub(crate) enum Piece<'a> {
    Open(Tag<'a>),
    Text(Cow<'a, str>),
    Close,
}

/// Calls `read` with each piece of a whole document, and puts the line's number into an error.
pub(crate) fn stream<'a>(
    text: &'a str,
    source: &Source,
    mut read: impl FnMut(Piece<'a>) -> Parsed<()>,
) -> Parsed<()> {
    ensure!(text.trim_start().starts_with('<'), "this is not XML");
    let mut reader = quick_xml::Reader::from_str(text);
    reader.config_mut().allow_dangling_amp = true;
    let mut depth = 0_usize;
    let mut walk = || {
        for count in 0_usize.. {
            if count.is_multiple_of(1 << 16) {
                source.progress.step(0.05..0.4, reader.buffer_position() as usize, text.len())?;
            }
            let event = reader.read_event().map_err(|cause| {
                Cause::Invalid(format!("the file is truncated or its XML is damaged: {cause:.200}"))
            })?;
            match event {
                Event::Start(tag) => {
                    depth += 1;
                    if depth > limits::LEVELS {
                        let limit = limits::LEVELS;
                        return Err(Cause::TooLarge(format!("elements are nested more than {limit} deep")));
                    }
                    read(Piece::Open(Tag(tag)))?;
                    continue;
                }
                Event::Empty(tag) => read(Piece::Open(Tag(tag))).and_then(|()| read(Piece::Close))?,
                Event::End(_) => {
                    depth -= 1;
                    read(Piece::Close)?;
                }
                Event::Text(own) if depth > 0 => read(Piece::Text(own.into_inner()))?,
                Event::CData(own) if depth > 0 => read(Piece::Text(own.into_inner()))?,
                Event::GeneralRef(name) if depth > 0 => {
                    let written = format!("&{};", &*name);
                    let meant = quick_xml::escape::unescape(&written).map(Cow::into_owned).ok();
                    read(Piece::Text(meant.unwrap_or(written).into()))?;
                }
                Event::Eof => break,
                _ => continue,
            }
            if depth == 0 {
                return Ok(());
            }
        }
        Err(Cause::invalid("the file is truncated"))
    };
    walk().map_err(|cause| {
        let before = &text.as_bytes()[..text.len().min(reader.buffer_position() as usize)];
        cause.within(format_args!("line {}", memchr::memchr_iter(b'\n', before).count() + 1))
    })
}

struct Record<'a> {
    name: SmolStr,
    attributes: Range<usize>,
    text: Cow<'a, str>,
    /// The first element after all those inside this one.
    end: usize,
}

/// All the elements of a document, in its order.
pub(crate) struct Tree<'a> {
    records: Vec<Record<'a>>,
    attributes: Vec<[SmolStr; 2]>,
}

impl<'a> Tree<'a> {
    pub(crate) fn parse(text: &'a str, source: &Source) -> Parsed<Self> {
        let _span = tracing::info_span!("parse XML").entered();
        let (mut records, mut attributes, mut open) = (Vec::<Record>::new(), Vec::new(), Vec::new());
        stream(text, source, |piece| {
            match (piece, open.last()) {
                (Piece::Open(tag), _) => {
                    let first = attributes.len();
                    tag.attributes(|name, value| {
                        attributes.push([name.into(), value.into()]);
                        Ok(())
                    })?;
                    open.push(records.len());
                    let (name, attributes) = (tag.name().into(), first..attributes.len());
                    records.push(Record { name, attributes, text: Cow::default(), end: 0 });
                }
                (Piece::Text(more), Some(&at)) if records[at].text.trim_start().is_empty() => {
                    records[at].text = more;
                }
                (Piece::Text(more), Some(&at)) => records[at].text.to_mut().push_str(&more),
                (Piece::Close, Some(&at)) => {
                    records[at].end = records.len();
                    open.pop();
                }
                (_, None) => {}
            }
            Ok(())
        })?;
        Ok(Self { records, attributes })
    }

    pub(crate) fn root(&self) -> Element<'_> {
        Element { tree: self, index: 0 }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Element<'a> {
    tree: &'a Tree<'a>,
    index: usize,
}

impl PartialEq for Element<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl Eq for Element<'_> {}

impl std::hash::Hash for Element<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.index.hash(state);
    }
}

impl<'a> Element<'a> {
    fn record(self) -> &'a Record<'a> {
        &self.tree.records[self.index]
    }

    pub(crate) fn name(self) -> &'a str {
        &self.record().name
    }

    pub(crate) fn text(self) -> &'a str {
        self.record().text.trim()
    }

    /// Empty if it is absent.
    pub(crate) fn attribute(self, name: &str) -> &'a str {
        let mut all = self.tree.attributes[self.record().attributes.clone()].iter();
        all.find(|[own, _]| own == name).map_or("", |[_, value]| value)
    }

    pub(crate) fn children(self) -> impl Iterator<Item = Self> + Clone {
        let within = move |index| (index < self.record().end).then_some(Self { index, ..self });
        std::iter::successors(within(self.index + 1), move |child| within(child.record().end))
    }

    pub(crate) fn all(self, name: &str) -> impl Iterator<Item = Self> + Clone {
        self.children().filter(move |child| child.name() == name)
    }

    pub(crate) fn child(self, name: &str) -> Option<Self> {
        self.all(name).next()
    }

    /// All that is inside it, at any depth.
    pub(crate) fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index + 1..self.record().end).map(move |index| Self { index, ..self })
    }

    /// The first of its descendants with this name.
    pub(crate) fn find(self, name: &str) -> Option<Self> {
        self.descendants().find(|own| own.name() == name)
    }

    /// Whether `other` is this, or inside it.
    pub(crate) fn holds(self, other: Self) -> bool {
        (self.index..self.record().end).contains(&other.index)
    }
}
