//! KTX2 files that hold Basis Universal data, transcoded to BC7 for the GPU and to RGBA for the CPU.

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use longshot_scene::asset::{BlockFormat, CompressedImage, Image};

use crate::error::{Cause, Parsed, contain, ensure};

pub(super) const SIGNATURE: &[u8] = b"\xabKTX 20\xbb";

pub(super) fn decode(bytes: &[u8]) -> Parsed<Image> {
    let failed = |cause| Cause::Invalid(format!("not a readable Basis Universal texture ({cause:?})"));
    contain(|| {
        let transcoder = Transcoder::new(bytes).map_err(failed)?;
        let (width, height) = transcoder.base_dimensions();
        super::check_size(width.into(), height.into(), bytes.len())?;
        let transcode =
            |level, format| transcoder.transcode(level, format, DecodeFlags::NONE).map_err(failed);
        let rgba = transcode(0, TargetFormat::Rgba32)?;
        ensure!(rgba.len() == width as usize * height as usize * 4, "the image is not of its stated size");

        let level_count = transcoder.level_count().clamp(1, width.max(height).ilog2() + 1);
        let levels = (0..level_count).map(|level| transcode(level, TargetFormat::Bc7Rgba).ok());
        let compressed = levels.collect::<Option<_>>();
        let compressed = compressed.map(|levels| CompressedImage { format: BlockFormat::Bc7, levels });
        Ok(Image { width, height, rgba, compressed, ..Image::default() })
    })
}
