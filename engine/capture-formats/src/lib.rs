//! Decoders for files of Gaussian splats and point clouds. They know nothing of scenes, and read large files as
//! streams. This crate is optimised in every build.

#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

pub mod antimatter;
pub mod columns;
pub mod e57;
pub mod las;
pub mod ply;
pub mod sog;
pub mod spz;

use std::io::{BufRead, Seek, SeekFrom};

use glam::{DVec3, Vec3, Vec4};
use longshot_captures::splats::{SH_C0, SplatDraft};
use longshot_files::Parsed;

/// Points go to their sink this many at a time.
const BATCH: usize = 1 << 16;

/// A file that is read bit by bit.
pub trait Input: BufRead + Seek + Send + Sync {}

impl<T: BufRead + Seek + Send + Sync> Input for T {}

/// The splats of a file, in its own axes.
pub struct Decoded {
    pub draft: SplatDraft,
    /// What their centres are measured from.
    pub origin: DVec3,
    /// Whether they were trained to grow fainter as they are widened to a pixel.
    pub is_antialiased: bool,
    pub warnings: Vec<String>,
}

impl From<SplatDraft> for Decoded {
    fn from(draft: SplatDraft) -> Self {
        Self { draft, origin: DVec3::ZERO, is_antialiased: false, warnings: Vec::new() }
    }
}

/// What the header of a point cloud says.
#[derive(Clone, Debug, Default)]
pub struct About {
    pub count: u64,
    /// The EPSG code of its coordinate system.
    pub system: Option<u32>,
    pub has_unit: bool,
    pub warnings: Vec<String>,
}

fn length_of(input: &mut dyn Input) -> Parsed<u64> {
    Ok(input.seek(SeekFrom::End(0))?)
}

/// The bytes at a place that the caller has checked.
fn bytes_at<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
    std::array::from_fn(|index| bytes[at + index])
}

/// From the axes of surveys, with Z up, to those of scenes.
fn stood_up(position: DVec3) -> DVec3 {
    DVec3::new(position.x, position.z, -position.y)
}

/// The colour of a constant harmonic's coefficients.
fn color_of(constant: Vec3) -> Vec3 {
    constant * SH_C0 + 0.5
}

fn sigmoid(logit: f32) -> f32 {
    (1.0 + (-logit).exp()).recip()
}

/// How many coefficients follow the constant one, up to a degree.
fn coefficients(degree: u8) -> usize {
    usize::from(degree) * usize::from(degree + 2)
}

/// A unit quaternion from its three smallest components in order, each stretched to go from −1 to 1.
fn with_largest(smallest: Vec3, largest: usize) -> Vec4 {
    let smallest = smallest * std::f32::consts::FRAC_1_SQRT_2;
    let mut all = smallest.extend((1.0 - smallest.length_squared()).max(0.0).sqrt()).to_array();
    all[largest..].rotate_right(1);
    all.into()
}

/// From `w, x, y, z`.
fn w_last(quaternion: Vec4) -> Vec4 {
    Vec4::new(quaternion.y, quaternion.z, quaternion.w, quaternion.x)
}
