//! The binary container: a header, a JSON chunk and perhaps a chunk of data.

use crate::error::{Cause, Parsed, ensure};

const MAGIC: &[u8] = b"glTF";
const JSON: &[u8] = b"JSON";
const BINARY: &[u8] = b"BIN\0";

/// The JSON and the embedded buffer of either kind of file.
pub(super) fn split(file: &[u8]) -> Parsed<(&[u8], Option<&[u8]>)> {
    if !file.starts_with(MAGIC) {
        return Ok((file, None));
    }
    let truncated = || Cause::invalid("the file is truncated");
    let word = |at: usize| {
        let bytes = file.get(at..).and_then(<[u8]>::first_chunk).ok_or_else(truncated)?;
        Ok::<_, Cause>(u32::from_le_bytes(*bytes) as usize)
    };
    let (version, length) = (word(4)?, word(8)?);
    if version != 2 {
        return Err(Cause::Unsupported(format!("this is glTF {version}; only glTF 2 is read")));
    }
    ensure!(length <= file.len(), "the file is truncated: it has {} of {length} bytes", file.len());

    let (mut json, mut binary, mut at) = (None, None, 12);
    while at + 8 <= length {
        let end = at + 8 + word(at)?;
        let chunk = file.get(at + 8..end).ok_or_else(truncated)?;
        match &file[at + 4..at + 8] {
            JSON => json = json.or(Some(chunk)),
            BINARY => binary = binary.or(Some(chunk)),
            _ => {}
        }
        at = end;
    }
    Ok((json.ok_or_else(|| Cause::invalid("the file has no JSON chunk"))?, binary))
}

/// A binary file of `json` and `binary`, whose length is a multiple of four.
pub(super) fn join(mut json: Vec<u8>, binary: &[u8]) -> Parsed<Vec<u8>> {
    json.resize(json.len().next_multiple_of(4), b' ');
    let chunks = [(JSON, &json[..]), (BINARY, binary)].into_iter().filter(|(_, bytes)| !bytes.is_empty());
    let length = 12 + chunks.clone().map(|(_, bytes)| 8 + bytes.len()).sum::<usize>();
    let too_large = |_| Cause::TooLarge("a .glb cannot be larger than 4 GiB; write a .gltf instead".into());
    let mut file =
        [MAGIC, &2_u32.to_le_bytes(), &u32::try_from(length).map_err(too_large)?.to_le_bytes()].concat();
    file.reserve_exact(length - file.len());
    for (kind, bytes) in chunks {
        file.extend((bytes.len() as u32).to_le_bytes());
        file.extend_from_slice(kind);
        file.extend_from_slice(bytes);
    }
    Ok(file)
}
