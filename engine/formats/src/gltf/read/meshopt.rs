//! `EXT_meshopt_compression` and `KHR_meshopt_compression`: buffer views packed by meshoptimizer.
//!
//! The crate's safe decoders fix the stride at compile time, so its C functions are called directly.
#![allow(unsafe_code)]

use meshopt::ffi;

use super::schema::Meshopt;
use crate::error::{Cause, Parsed, ensure};
use crate::source::Source;

pub(super) fn decode(view: &Meshopt, packed: &[u8], source: &Source) -> Parsed<Vec<u8>> {
    let (count, stride) = (view.count.0, view.byte_stride.0);
    let is_index = matches!(stride, 2 | 4);
    let is_vertex = stride.is_multiple_of(4) && (4..=256).contains(&stride);
    let (decoder, fits): (unsafe extern "C" fn(_, _, _, _, _) -> _, _) = match view.mode.as_str() {
        "ATTRIBUTES" => (ffi::meshopt_decodeVertexBuffer, is_vertex),
        "TRIANGLES" => (ffi::meshopt_decodeIndexBuffer, is_index && count.is_multiple_of(3)),
        "INDICES" => (ffi::meshopt_decodeIndexSequence, is_index),
        mode => return Err(Cause::Unsupported(format!("unknown meshopt mode `{mode}`"))),
    };
    let (filter, filter_fits): (Option<unsafe extern "C" fn(_, _, _)>, _) = match view.filter.as_str() {
        "" | "NONE" => (None, true),
        "OCTAHEDRAL" => (Some(ffi::meshopt_decodeFilterOct), matches!(stride, 4 | 8)),
        "QUATERNION" => (Some(ffi::meshopt_decodeFilterQuat), stride == 8),
        "EXPONENTIAL" => (Some(ffi::meshopt_decodeFilterExp), is_vertex),
        "COLOR" => (Some(ffi::meshopt_decodeFilterColor), matches!(stride, 4 | 8)),
        filter => return Err(Cause::Unsupported(format!("unknown meshopt filter `{filter}`"))),
    };
    ensure!(
        fits && filter_fits,
        "{count} elements of {stride} bytes do not suit its meshopt mode and filter"
    );
    source.reserve(count, stride)?;

    let mut words = vec![0_u32; (count * stride).div_ceil(4)];
    // SAFETY: `words` is aligned for any component and holds `count` elements of `stride` bytes, both of
    // which meet the decoder's preconditions; the decoder checks its reads against `packed.len()`.
    let status = unsafe { decoder(words.as_mut_ptr().cast(), count, stride, packed.as_ptr(), packed.len()) };
    ensure!(status == 0, "its meshopt data is damaged");
    if let Some(filter) = filter {
        // SAFETY: as above; a filter works in place, and the stride is one that it takes.
        unsafe { filter(words.as_mut_ptr().cast(), count, stride) };
    }
    Ok(bytemuck::cast_slice(&words)[..count * stride].to_vec())
}
