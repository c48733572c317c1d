//! PlayCanvas's SOG, versions 1 and 2: a picture for each attribute, with a pixel for each splat, and `meta.json`.

use glam::{DVec3, Vec3};
use longshot_captures::splats::{Gaussian, SplatDraft};
use longshot_files::{Cause, Parsed, ensure};
use rayon::prelude::*;
use serde::Deserialize;

use crate::{Decoded, coefficients, color_of, sigmoid, w_last, with_largest};

/// A row of the palette's picture holds the harmonics of this many entries.
const ENTRIES_A_ROW: usize = 64;

/// Eight-bit RGBA.
pub struct Picture {
    pub width: usize,
    pub bytes: Vec<u8>,
}

impl Picture {
    fn pixels(&self) -> &[[u8; 4]] {
        self.bytes.as_chunks().0
    }
}

#[derive(Deserialize)]
struct Version {
    version: Option<f64>,
}

#[derive(Deserialize)]
struct Meta {
    count: Option<usize>,
    #[serde(default)]
    antialias: bool,
    model: Option<String>,
    means: Attribute,
    scales: Attribute,
    quats: Attribute,
    sh0: Attribute,
    #[serde(rename = "shN")]
    palette: Option<Attribute>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Attribute {
    files: Vec<String>,
    /// Version 1 starts it with the count.
    shape: Vec<usize>,
    mins: Option<Limits>,
    maxs: Option<Limits>,
    /// JSON has no infinities, so writers put `null`.
    codebook: Vec<Option<f32>>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Limits {
    ForAll(f64),
    ForEach(Vec<f64>),
}

impl Attribute {
    fn range(&self, channel: usize) -> Parsed<(f64, f64)> {
        let limit = |limits: &Option<Limits>| match limits.as_ref()? {
            Limits::ForAll(value) => Some(*value),
            Limits::ForEach(values) => values.get(channel).copied(),
        };
        limit(&self.mins)
            .zip(limit(&self.maxs))
            .ok_or_else(|| Cause::invalid("meta.json lacks a range or a codebook"))
    }

    /// For each of red, green and blue, what each byte stands for.
    fn tables(&self) -> Parsed<[[f32; 256]; 3]> {
        if !self.codebook.is_empty() {
            // What is missing is the logarithm of zero, or unused.
            let first = self.codebook.iter().flatten().next().copied().unwrap_or_default();
            return Ok([std::array::from_fn(|byte| {
                self.codebook.get(byte).copied().flatten().unwrap_or(first)
            }); 3]);
        }
        let spread = |(min, max): (f64, f64)| {
            std::array::from_fn(|byte| (min + (max - min) * byte as f64 / 255.0) as f32)
        };
        Ok([self.range(0)?, self.range(1)?, self.range(2)?].map(spread))
    }
}

fn looked_up(tables: &[[f32; 256]; 3], pixel: [u8; 4]) -> Vec3 {
    [0, 1, 2].map(|channel| tables[channel][usize::from(pixel[channel])]).into()
}

/// `picture` decodes one of the files that `meta` names.
pub fn read(meta: &str, picture: &(dyn Fn(&str) -> Parsed<Picture> + Sync)) -> Parsed<Decoded> {
    let unreadable = |error| Cause::Invalid(format!("meta.json: {error}"));
    let version = serde_json::from_str::<Version>(meta).map_err(unreadable)?.version.unwrap_or(1.0);
    if version != 1.0 && version != 2.0 {
        return Err(Cause::Unsupported(format!(
            "this is SOG version {version}; save it as version 2, or as PLY"
        )));
    }
    let meta: Meta = serde_json::from_str(meta).map_err(unreadable)?;
    let count = meta.count.or(meta.means.shape.first().copied());
    let count = count.ok_or_else(|| Cause::invalid("meta.json has no count"))?;
    let mut wanted =
        vec![(&meta.means, 0), (&meta.means, 1), (&meta.scales, 0), (&meta.quats, 0), (&meta.sh0, 0)];
    wanted.extend(meta.palette.iter().flat_map(|palette| [(palette, 1), (palette, 0)]));
    let load = |(place, (attribute, nth)): (usize, (&Attribute, usize))| {
        let name = attribute.files.get(nth).ok_or_else(|| Cause::invalid("meta.json names too few files"))?;
        let own = picture(name)?;
        ensure!(place == 6 || own.pixels().len() >= count, "{name} is too small for {count} splats");
        Ok(own)
    };
    let pictures: Vec<_> = wanted.into_par_iter().enumerate().map(load).collect::<Parsed<_>>()?;

    let width = pictures.get(6).map_or(0, |palette| palette.width);
    let degree = (0..=3).find(|&degree| coefficients(degree) * ENTRIES_A_ROW == width);
    let degree =
        degree.ok_or_else(|| Cause::Invalid(format!("its palette cannot be {width} pixels wide")))?;
    let ranges = [meta.means.range(0)?, meta.means.range(1)?, meta.means.range(2)?];
    let (scales, colors) = (meta.scales.tables()?, meta.sh0.tables()?);
    let harmonics = meta.palette.as_ref().map(Attribute::tables).transpose()?;
    let logits = (version == 1.0).then(|| meta.sh0.range(3)).transpose()?;

    let mut draft = SplatDraft::new(count, degree)?;
    draft.add_each(count, &|index| {
        let pixel = |nth: usize| pictures[nth].pixels()[index];
        let coordinate = |axis: usize| {
            let ((min, max), steps) = (ranges[axis], u16::from_le_bytes([pixel(0)[axis], pixel(1)[axis]]));
            let logarithm = min + (max - min) * f64::from(steps) / 65535.0;
            logarithm.abs().exp_m1().copysign(logarithm)
        };
        let ([a, b, c, largest], alpha) = (pixel(3), f64::from(pixel(4)[3]) / 255.0);
        let mut own = Gaussian {
            position: DVec3::from([0, 1, 2].map(coordinate)).as_vec3(),
            scale: looked_up(&scales, pixel(2)).exp(),
            rotation: w_last(with_largest(
                Vec3::from([a, b, c].map(f32::from)) / 127.5 - 1.0,
                (largest & 3).into(),
            )),
            color: color_of(looked_up(&colors, pixel(4))),
            opacity: logits.map_or(alpha as f32, |(min, max)| sigmoid((min + (max - min) * alpha) as f32)),
            ..Gaussian::default()
        };
        if let Some(tables) = &harmonics {
            let (each, entry) =
                (coefficients(degree), usize::from(u16::from_le_bytes([pixel(5)[0], pixel(5)[1]])));
            let stored = pictures[6].pixels().iter().skip(entry * each).take(each);
            own.harmonics.iter_mut().zip(stored).for_each(|(own, &pixel)| *own = looked_up(tables, pixel));
        }
        own
    });
    let is_antialiased = meta.antialias || meta.model.is_some_and(|model| model == "antialiased");
    Ok(Decoded { is_antialiased, ..draft.into() })
}
