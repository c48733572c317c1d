//! The heights that a terrain starts from, before any brush: 0 is black and 1 is white.

use std::path::Path;

use fastnoise_lite::{FastNoiseLite, NoiseType};
use glam::{UVec2, Vec2};
use longshot_ecs::AssetRef;

use super::{Grid, Noise, Terrain, TerrainError};
use crate::asset::Image;

/// Rounds the crests of ridges, which the grid would otherwise cut into teeth.
const CREST: f32 = 0.07;
const MAX_OCTAVES: u32 = 10;

/// Columns and rows, and the heights row by row.
type Samples = (UVec2, Vec<f32>);

/// How to read the pictures that a terrain names. An error names the file and the cause.
#[derive(Clone, Copy, Debug)]
pub struct Readers {
    pub heightmap: fn(&Path) -> Result<Samples, TerrainError>,
    pub texture: fn(&Path) -> Result<Image, TerrainError>,
}

/// All that the starting heights depend on.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Source {
    Flat(UVec2),
    Noise(UVec2, Noise),
    File(AssetRef),
}

impl Source {
    pub(super) fn of(terrain: &Terrain) -> Self {
        match terrain.noise {
            _ if !terrain.heightmap.is_empty() => Self::File(terrain.heightmap.clone()),
            Some(noise) => Self::Noise(samples_of(terrain), noise),
            None => Self::Flat(samples_of(terrain)),
        }
    }

    pub(super) fn heights(&self, readers: Option<Readers>) -> Result<Grid<f32>, TerrainError> {
        let _span = tracing::info_span!("terrain heights").entered();
        match self {
            Self::Flat(size) => Ok(Grid::blank(*size)),
            Self::Noise(size, noise) => Ok(noise_heights(*size, noise)),
            Self::File(file) => match readers {
                Some(readers) => read_heightmap(file.path(), &readers),
                None => Ok(Grid::blank(UVec2::splat(2))),
            },
        }
    }
}

/// The grid of a terrain without a heightmap, its cells as square as they can be.
pub(super) fn samples_of(terrain: &Terrain) -> UVec2 {
    let cells = f64::from(terrain.resolution.clamp(2, Terrain::MAX_SAMPLES) - 1);
    (terrain.size / terrain.size.max_element() * cells).round().as_uvec2().max(UVec2::ONE) + 1
}

fn noise_heights(size: UVec2, noise: &Noise) -> Grid<f32> {
    let mut simplex = FastNoiseLite::with_seed(noise.seed.cast_signed());
    simplex.set_noise_type(Some(NoiseType::OpenSimplex2));
    simplex.set_frequency(Some(1.0));
    let half = (size - 1).as_vec2() / 2.0;
    let cells = half.max_element() * 2.0;
    // Octaves finer than the grid would only alias.
    let octaves = ((cells / noise.hills).log2() as u32).clamp(1, MAX_OCTAVES);
    let gain = 0.3 + 0.3 * noise.roughness;
    let turn = Vec2::from_angle(0.6) * 2.0;
    Grid::from_fn(size, |at| {
        let from_middle = at.as_vec2() - half;
        let mut point = from_middle / cells * noise.hills * 0.6 + 17.3;
        let (mut sum, mut total, mut amplitude, mut detail) = (0.0, 0.0, 1.0, 1.0);
        for _ in 0..octaves {
            let wave = simplex.get_noise_2d(point.x, point.y);
            let (rolling, ridged) =
                (wave * 0.5 + 0.5, (1.0 + CREST - (wave * wave + CREST * CREST).sqrt()).powi(2));
            let height = rolling + (ridged - rolling) * noise.ridges;
            sum += height * amplitude * detail;
            total += amplitude;
            // Valleys fill with what peaks shed, so high ground is the rough ground.
            detail = (detail * (0.3 + 1.3 * height)).min(1.0);
            amplitude *= gain;
            point = turn.rotate(point);
        }
        let out = (from_middle / half).length();
        let rise = if noise.clearing > 0.0 { smooth_step((out - noise.clearing) / 0.5) } else { 1.0 };
        let mut sunk = 0.0;
        if noise.coast > 0.0 {
            let shore = from_middle / half * 1.3;
            let bays = simplex.get_noise_2d(shore.x, shore.y).mul_add(0.3, 0.3);
            sunk = smooth_step((out - 1.0) / noise.coast + 1.0 + bays.max(0.0));
        }
        (sum / total * 1.2).powf(1.6).min(1.5) * rise * (1.0 - sunk * sunk) - sunk * sunk
    })
}

fn smooth_step(along: f32) -> f32 {
    let along = along.clamp(0.0, 1.0);
    along * along * (3.0 - 2.0 * along)
}

fn read_heightmap(path: &Path, readers: &Readers) -> Result<Grid<f32>, TerrainError> {
    let (size, heights) = (readers.heightmap)(path)?;
    let (UVec2 { x, y }, most) = (size, Terrain::MAX_SAMPLES);
    if size.min_element() < 2 || size.max_element() > most || heights.len() != (x * y) as usize {
        return Err(TerrainError::new(
            path,
            format!("it is {x} × {y}, and a heightmap has 2 to {most} samples a side"),
        ));
    }
    Ok(Grid::from_fn(size, |at| heights[(at.y * x + at.x) as usize]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_coast_sinks_the_edges_and_leaves_the_middle() {
        let [plain, island] =
            [0.0, 0.4].map(|coast| noise_heights(UVec2::splat(33), &Noise { coast, ..Noise::default() }));
        assert_eq!(island.get(UVec2::new(20, 12)), plain.get(UVec2::new(20, 12)));
        for along in 0..33 {
            assert_eq!([island.get(UVec2::new(along, 0)), island.get(UVec2::new(32, along))], [-1.0; 2]);
        }
    }
}
