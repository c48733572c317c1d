//! The `.splat` files of antimatter15's viewer: 32 bytes a splat, and no header.

use glam::{Vec3, Vec4};
use longshot_captures::splats::{Gaussian, SplatDraft};
use longshot_files::{Parsed, ensure};

use crate::{Decoded, bytes_at, w_last};

pub fn read(file: &[u8]) -> Parsed<Decoded> {
    let (rows, rest) = file.as_chunks::<32>();
    ensure!(rest.is_empty(), "the file is truncated or no .splat file: its size is no multiple of 32 bytes");
    let mut draft = SplatDraft::new(rows.len(), 0)?;
    draft.add_each(rows.len(), &|index| {
        let row = &rows[index];
        let floats = |at: usize| Vec3::from([0, 4, 8].map(|own| f32::from_le_bytes(bytes_at(row, at + own))));
        let bytes = |at| Vec4::from(bytes_at(row, at).map(f32::from));
        Gaussian {
            position: floats(0),
            scale: floats(12),
            color: bytes(24).truncate() / 255.0,
            opacity: bytes(24).w / 255.0,
            rotation: w_last(bytes(28) - 128.0),
            ..Gaussian::default()
        }
    });
    Ok(draft.into())
}
