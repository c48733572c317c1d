//! Marks an MP4 or QuickTime file as a 360° video, which ffmpeg can copy but not begin.
//!
//! The mark is the box of Google's Spherical Video RFC, at the end of the picture's track.

use std::io::{Read, Seek, SeekFrom, Write};

use anyhow::ensure;

const UUID: u128 = 0xffcc8263_f855_4a93_8814_587a02521fdd;
const PROPERTIES: &str = "<?xml version=\"1.0\"?>\
    <rdf:SphericalVideo xmlns:rdf=\"http://www.w3.org/1999/02/22-rdf-syntax-ns#\" \
    xmlns:GSpherical=\"http://ns.google.com/videos/1.0/spherical/\">\
    <GSpherical:Spherical>true</GSpherical:Spherical><GSpherical:Stitched>true</GSpherical:Stitched>\
    <GSpherical:StitchingSoftware>Longshot</GSpherical:StitchingSoftware>\
    <GSpherical:ProjectionType>equirectangular</GSpherical:ProjectionType></rdf:SphericalVideo>";

/// The file's index must come after its frames, so that none of them moves, and its first track be the picture's.
pub(super) fn mark(file: &mut (impl Read + Write + Seek)) -> anyhow::Result<()> {
    let (index, index_length) = find(file, 0, b"moov")?;
    let (track, track_length) = find(file, index + 8, b"trak")?;
    ensure!(
        file.seek(SeekFrom::End(0))? == index + index_length,
        "ffmpeg did not put the video's index last"
    );
    let added = 24 + PROPERTIES.len() as u64;
    let mut rest =
        [&(added as u32).to_be_bytes(), b"uuid", &UUID.to_be_bytes()[..], PROPERTIES.as_bytes()].concat();
    file.seek(SeekFrom::Start(track + track_length))?;
    file.read_to_end(&mut rest)?;
    let [new_index, new_track] =
        [index_length, track_length].map(|length| ((length + added) as u32).to_be_bytes());
    for (at, bytes) in [(index, &new_index[..]), (track, &new_track), (track + track_length, &rest)] {
        file.seek(SeekFrom::Start(at))?;
        file.write_all(bytes)?;
    }
    Ok(())
}

/// Where the first box of a kind is, of those in a row from `at`, and its length.
fn find(file: &mut (impl Read + Seek), mut at: u64, kind: &[u8; 4]) -> anyhow::Result<(u64, u64)> {
    loop {
        let mut header = [[0; 4]; 4];
        file.seek(SeekFrom::Start(at))?;
        file.read_exact(header.as_flattened_mut())?;
        let [short, _, high, low] = header.map(|word| u64::from(u32::from_be_bytes(word)));
        let length = if short == 1 { high << 32 | low } else { short };
        ensure!(length >= 8, "ffmpeg's video is damaged");
        if header[1] == *kind {
            return Ok((at, length));
        }
        at = at.saturating_add(length);
    }
}
