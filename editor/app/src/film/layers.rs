//! Every pass of a frame as the layers of one EXR, named and signed as compositors have them.

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::bail;
use longshot_render::{Pass, Still};

use super::drawing::Drawing;

/// Motion is in pixels right and up: X and Y from here to the frame before, Z and W from the frame after to here.
pub(super) const CHANNELS: [&str; 20] = [
    "R",
    "G",
    "B",
    "A",
    "depth.Z",
    "normal.X",
    "normal.Y",
    "normal.Z",
    "albedo.R",
    "albedo.G",
    "albedo.B",
    "motion.X",
    "motion.Y",
    "motion.Z",
    "motion.W",
    "id.X",
    "CryptoObject00.R",
    "CryptoObject00.G",
    "CryptoObject00.B",
    "CryptoObject00.A",
];
const MATTES: &str = "CryptoObject";

pub(super) struct Layers {
    /// For each pixel, one for each of the [`CHANNELS`].
    pub(super) samples: Vec<[f32; CHANNELS.len()]>,
    /// What tells a compositor of the Cryptomatte, and of the entities that it shows.
    pub(super) attributes: Vec<(String, String)>,
}

pub(super) fn draw(drawing: &mut Drawing<'_>, time: f64) -> anyhow::Result<Layers> {
    let light = match drawing.whole(time)? {
        Still::Radiance(rgb) => rgb.into_iter().map(|[r, g, b]| [r, g, b, 1.0]).collect(),
        Still::Floats(rgba) => rgba,
        _ => bail!("layers need radiance"),
    };
    let mut samples = vec![[0.0; CHANNELS.len()]; light.len()];
    samples.iter_mut().zip(light).for_each(|(all, light)| all[..4].copy_from_slice(&light));
    let vectors: [(_, _, usize, &[f32]); 4] = [
        (Pass::Normal, 0.0, 5, &[1.0; 3]),
        (Pass::Albedo, 0.0, 8, &[1.0; 3]),
        (Pass::Motion, -1.0, 11, &[1.0, -1.0]),
        (Pass::Motion, 1.0, 13, &[-1.0, 1.0]),
    ];
    for (pass, frames, first, signs) in vectors {
        let Still::Floats(vectors) = drawing.layer(time, pass, frames)? else {
            bail!("no {pass:?} pass was drawn")
        };
        for (all, vector) in samples.iter_mut().zip(vectors) {
            signs.iter().enumerate().for_each(|(axis, sign)| all[first + axis] = vector[axis] * sign);
        }
    }
    let (Still::Depth(depths), Still::Id(ids)) =
        (drawing.layer(time, Pass::Depth, 0.0)?, drawing.layer(time, Pass::Id, 0.0)?)
    else {
        bail!("no depth or ids were drawn");
    };

    let (world, mut hashes) = (drawing.set.scene.world(), BTreeMap::new());
    hashes.extend(ids.iter().flatten().map(|id| (id.0, 0)));
    let mut manifest = BTreeMap::new();
    for entity in world.iter() {
        if let Some(hash) = hashes.get_mut(&entity.id()) {
            let path = world.path(entity);
            *hash = name_as_float(&path).to_bits();
            manifest.insert(path, format!("{hash:08x}"));
        }
    }
    for ((all, depth), id) in samples.iter_mut().zip(depths).zip(ids) {
        all[4] = depth;
        if let Some(id) = id {
            all[15..18].copy_from_slice(&[(id.0 + 1) as f32, f32::from_bits(hashes[&id.0]), 1.0]);
        }
    }
    let about = [
        ("name", MATTES.into()),
        ("hash", "MurmurHash3_32".into()),
        ("conversion", "uint32_to_float32".into()),
        ("manifest", in_ascii(&serde_json::to_string(&manifest)?)),
    ];
    let key = name_as_float(MATTES).to_bits() >> 4;
    Ok(Layers {
        samples,
        attributes: about.map(|(name, value)| (format!("cryptomatte/{key:07x}/{name}"), value)).into(),
    })
}

/// Cryptomatte's id: MurmurHash3 of the name, kept from being a subnormal or no number.
fn name_as_float(name: &str) -> f32 {
    let scrambled = |word: u32| word.wrapping_mul(0xcc9e_2d51).rotate_left(15).wrapping_mul(0x1b87_3593);
    let (words, rest) = name.as_bytes().as_chunks();
    let mut hash = words.iter().fold(0_u32, |hash, word| {
        (hash ^ scrambled(u32::from_le_bytes(*word)))
            .rotate_left(13)
            .wrapping_mul(5)
            .wrapping_add(0xe654_6b64)
    });
    hash ^= scrambled(rest.iter().rfold(0, |word, byte| word << 8 | u32::from(*byte))) ^ name.len() as u32;
    hash = (hash ^ hash >> 16).wrapping_mul(0x85eb_ca6b);
    hash = (hash ^ hash >> 13).wrapping_mul(0xc2b2_ae35);
    hash ^= hash >> 16;
    f32::from_bits(if matches!(hash >> 23 & 255, 0 | 255) { hash ^ 1 << 23 } else { hash })
}

fn in_ascii(json: &str) -> String {
    json.encode_utf16().fold(String::new(), |mut text, unit| {
        match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii() => text.push(byte.into()),
            _ => _ = write!(text, "\\u{unit:04x}"),
        }
        text
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_have_the_ids_that_cryptomatte_gives_them() {
        assert_eq!(["hello", "bunny"].map(|name| name_as_float(name).to_bits()), [0x248b_fa47, 0x1385_1a76]);
        assert_eq!(serde_json::from_str::<String>(&in_ascii("\"Лампа 💡\"")).unwrap(), "Лампа 💡");
    }
}
