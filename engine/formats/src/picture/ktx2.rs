//! KTX2 files that hold Basis Universal data.

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use image::RgbaImage;

use super::Header;
use crate::error::{Cause, Parsed, contain};

pub(super) const SIGNATURE: &[u8] = b"\xabKTX 20\xbb";

fn failed(cause: impl std::fmt::Debug) -> Cause {
    Cause::Invalid(format!("not a readable Basis Universal texture ({cause:?})"))
}

pub(super) fn header(bytes: &[u8]) -> Parsed<Header> {
    let (width, height) = contain(|| Ok(Transcoder::new(bytes).map_err(failed)?.base_dimensions()))?;
    super::check_size(width.into(), height.into(), bytes.len())?;
    Ok(Header { size: [width, height], is_float: false })
}

/// The largest level. Smaller levels are made afresh.
pub(super) fn decode(bytes: &[u8]) -> Parsed<RgbaImage> {
    let [width, height] = header(bytes)?.size;
    let rgba = contain(|| {
        let transcoder = Transcoder::new(bytes).map_err(failed)?;
        transcoder.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE).map_err(failed)
    })?;
    RgbaImage::from_raw(width, height, rgba)
        .ok_or_else(|| Cause::invalid("the image is not of its stated size"))
}
