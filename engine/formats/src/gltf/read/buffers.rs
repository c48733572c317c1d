//! The bytes behind buffers, buffer views and URIs.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;

use super::schema::{BufferView, Int, Root};
use crate::error::{Cause, Parsed, ensure};
use crate::source::Source;

/// A buffer's bytes, or why it has none. That matters only if a view needs them: the fallback for
/// compressed data is usually left out.
pub(super) type Buffer<'a> = Parsed<Cow<'a, [u8]>>;

pub(super) fn load<'a>(root: &Root, embedded: Option<&'a [u8]>, source: &Source) -> Vec<Buffer<'a>> {
    let buffers = root.buffers.iter().enumerate().map(|(index, buffer)| {
        let bytes: Cow<[u8]> = match (&buffer.uri, embedded) {
            (Some(uri), _) => read_uri(uri, source)?.into(),
            (None, Some(embedded)) if index == 0 => embedded.into(),
            (None, _) => return Err(Cause::invalid("it has no data")),
        };
        let (found, stated) = (bytes.len(), buffer.byte_length.0);
        let name = buffer.uri.as_deref().filter(|uri| !is_data(uri)).unwrap_or("the data");
        ensure!(found >= stated, "{name} is truncated: it has {found} of {stated} bytes");
        Ok(bytes)
    });
    buffers.collect()
}

pub(super) fn is_data(uri: &str) -> bool {
    uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"))
}

/// The content of a data URI or of a file.
pub(super) fn read_uri(uri: &str, source: &Source) -> Parsed<Vec<u8>> {
    if !is_data(uri) {
        let decoded: Cow<[u8]> = percent_decode_str(uri).into();
        let decoded = crate::text::decode(&decoded);
        // Not every exporter encodes: `100%25.png` may be the file's very name.
        let is_literal = decoded != uri && source.locate(&decoded).is_err() && source.locate(uri).is_ok();
        return source.read(if is_literal { uri } else { &decoded });
    }
    let (header, data) = uri.split_once(',').ok_or_else(|| Cause::invalid("a data URI has no comma"))?;
    let data: Cow<[u8]> =
        if data.contains('%') { percent_decode_str(data).into() } else { data.as_bytes().into() };
    if !header.to_lowercase().ends_with(";base64") {
        return Ok(data.into_owned());
    }
    let lenient = GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true);
    let base64 = GeneralPurpose::new(&base64::alphabet::STANDARD, lenient);
    let unwrapped = || data.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect::<Vec<_>>();
    let decoded = base64.decode(&data).or_else(|_| base64.decode(unwrapped()));
    decoded.map_err(|cause| Cause::Invalid(format!("a data URI is not valid base64: {cause}")))
}

/// A checked and decompressed buffer view.
pub(super) struct View<'a> {
    pub(super) bytes: Cow<'a, [u8]>,
    /// Zero if its elements are packed.
    pub(super) stride: usize,
}

pub(super) struct Views<'a>(Vec<View<'a>>);

impl<'a> Views<'a> {
    pub(super) fn new(root: &Root, buffers: &'a [Buffer], source: &Source) -> Parsed<Self> {
        let views = root.buffer_views.iter().enumerate().collect();
        let read = |(index, view)| {
            View::new(view, buffers, source)
                .map_err(|cause| cause.within(format_args!("buffer view {index}")))
        };
        source.progress.map(0.1..0.15, views, read).map(Self)
    }

    pub(super) fn get(&self, index: Int) -> Parsed<&View<'a>> {
        index.of(&self.0, "buffer view")
    }
}

impl<'a> View<'a> {
    fn new(view: &BufferView, buffers: &'a [Buffer], source: &Source) -> Parsed<Self> {
        let slice = |index: Int, Int(offset), Int(length)| {
            let buffer = index.of(buffers, "buffer")?.as_ref();
            let buffer = buffer.map_err(|cause| Cause::Invalid(format!("buffer {}: {cause}", index.0)))?;
            let (end, size) = (offset + length, buffer.len());
            ensure!(end <= size, "it ends at byte {end} of a buffer that has {size}");
            Ok(&buffer[offset..end])
        };
        let stride = view.byte_stride.0;
        ensure!(stride <= 4096, "its stride of {stride} bytes is too long");
        let bytes = match &view.extensions.meshopt {
            Some(packed) => {
                let bytes = slice(packed.buffer, packed.byte_offset, packed.byte_length)?;
                super::meshopt::decode(packed, bytes, source)?.into()
            }
            None => slice(view.buffer, view.byte_offset, view.byte_length)?.into(),
        };
        Ok(Self { bytes, stride })
    }
}
