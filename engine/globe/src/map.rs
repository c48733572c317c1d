//! Heights from an equirectangular picture.

use std::f64::consts::{PI, TAU};

use glam::{DMat3, DVec2, DVec3, IVec2, UVec2};

/// To the axes that have the north pole at +Y, longitude 0 at +Z, and east of that +X. They lie askew to the noise's
/// lattice, whose rows would otherwise show at the very places that people choose.
pub const TO_CHART: DMat3 = DMat3::from_cols_array(&[
    2.0 / 7.0,
    3.0 / 7.0,
    6.0 / 7.0,
    3.0 / 7.0,
    -6.0 / 7.0,
    2.0 / 7.0,
    6.0 / 7.0,
    2.0 / 7.0,
    -3.0 / 7.0,
]);

/// A picture's samples, and halvings of them down to one row.
#[derive(Debug)]
pub struct HeightMap {
    levels: Vec<(UVec2, Vec<f32>)>,
    /// The least and greatest sample.
    pub(crate) range: [f32; 2],
}

/// Where a direction is in an equirectangular picture, from 0 to 1.
pub fn map_coordinates(direction: DVec3) -> DVec2 {
    let direction = TO_CHART * direction;
    let latitude = direction.y.atan2(direction.x.hypot(direction.z));
    DVec2::new(0.5 + direction.x.atan2(direction.z) / TAU, 0.5 - latitude / PI)
}

impl HeightMap {
    /// A larger picture is halved until it is no wider or higher than this.
    pub const LONGEST_SIDE: u32 = 8192;

    /// From rows that run eastward, the northernmost first. `None` unless there are as many samples as `size` says.
    pub fn new(size: UVec2, samples: Vec<f32>) -> Option<Self> {
        if samples.is_empty() || samples.len() as u64 != size.as_u64vec2().element_product() {
            return None;
        }
        let range =
            samples.iter().fold([f32::MAX, f32::MIN], |[low, high], &own| [low.min(own), high.max(own)]);
        let mut levels = vec![(size, samples)];
        while let Some((size, samples)) = levels.last().filter(|(size, _)| size.max_element() > 1) {
            levels.push(halved(*size, samples));
        }
        levels.retain(|(size, _)| size.max_element() <= Self::LONGEST_SIDE);
        Some(Self { levels, range })
    }

    /// Each one's size and samples, from the finest.
    pub fn levels(&self) -> &[(UVec2, Vec<f32>)] {
        &self.levels
    }

    pub(crate) fn size(&self) -> UVec2 {
        self.levels[0].0
    }

    /// Filtered as a GPU would, over `width` of the picture's width.
    pub(crate) fn sample(&self, at: DVec2, width: f64) -> f32 {
        let level = (width * f64::from(self.size().x)).log2().clamp(0.0, (self.levels.len() - 1) as f64);
        let read = |level: f64| bilinear(&self.levels[level as usize], at);
        let finer = read(level);
        if level.fract() == 0.0 { finer } else { finer + (read(level + 1.0) - finer) * level.fract() as f32 }
    }
}

fn bilinear((size, samples): &(UVec2, Vec<f32>), at: DVec2) -> f32 {
    let (at, size) = (at * size.as_dvec2() - 0.5, size.as_ivec2());
    let (corner, part) = (at.floor().as_ivec2(), (at - at.floor()).as_vec2());
    let get = |at: IVec2| {
        samples[at.y.clamp(0, size.y - 1) as usize * size.x as usize + at.x.rem_euclid(size.x) as usize]
    };
    let row = |at: IVec2| get(at) + (get(at + IVec2::X) - get(at)) * part.x;
    row(corner) + (row(corner + IVec2::Y) - row(corner)) * part.y
}

fn halved(size: UVec2, samples: &[f32]) -> (UVec2, Vec<f32>) {
    let half = (size / 2).max(UVec2::ONE);
    let span = |at: u32, axis: usize| {
        let edge = |at: u32| (u64::from(at) * u64::from(size[axis]) / u64::from(half[axis])) as usize;
        edge(at)..edge(at + 1)
    };
    let mean = |x: u32, y: u32| {
        let (columns, rows) = (span(x, 0), span(y, 1));
        let count = (columns.len() * rows.len()) as f32;
        rows.flat_map(|row| &samples[row * size.x as usize..][columns.clone()]).sum::<f32>() / count
    };
    (half, (0..half.y).flat_map(|y| (0..half.x).map(move |x| mean(x, y))).collect())
}
