//! The sizes past which a file is refused. `docs/formats.md` states them.

pub(crate) const FILE_BYTES: u64 = 8 << 30;
pub(crate) const NODES: usize = 20_000_000;
/// Nodes or XML elements inside one another.
pub(crate) const LEVELS: usize = 100_000;
pub(crate) const IMAGE_SIDE: u32 = 16_384;
/// Corners of one concave polygon: triangulating takes more than linear time.
pub(crate) const POLYGON_CORNERS: usize = 100_000;

/// Prims inside one another, and the arcs that compose one prim.
pub(crate) const USD_DEPTH: usize = 200;
pub(crate) const USD_ARCS: usize = 2_000;
/// Past these, a mesh's moving points stay still: its samples, and those times its points.
pub(crate) const USD_POINT_SAMPLES: usize = 1_000;
pub(crate) const USD_SAMPLED_POINTS: usize = 2_000_000;

/// Geometry and animation may decode to this many bytes, and [`EXPANSION`] more for each byte read.
pub(crate) const FREE_BYTES: u64 = 64 << 20;
pub(crate) const EXPANSION: u64 = 1_000;

/// An image may have this many pixels, however small its file.
pub(crate) const FREE_PIXELS: u64 = 4096 * 4096;
/// Deflate at its best, over one bit a pixel.
pub(crate) const PIXELS_PER_BYTE: u64 = 1032 * 8;

/// The entries of an archive or a folder that is searched for maps, and what an archive's maps may unpack to.
pub(crate) const MAP_ENTRIES: usize = 10_000;
pub(crate) const UNPACKED_BYTES: u64 = 2 << 30;

/// An archive may unpack to this many bytes, and [`PACKING`] more for each of its own, up to [`FILE_BYTES`].
pub(crate) const FREE_UNPACKED_BYTES: u64 = 256 << 20;
pub(crate) const PACKING: u64 = 100;
pub(crate) const ARCHIVE_ENTRIES: usize = 100_000;
/// Archives inside one another.
pub(crate) const ARCHIVE_DEPTH: usize = 4;

/// Past this, the hierarchies of point clouds that have gone unused longest are deleted.
pub(crate) const CACHED_POINT_BYTES: u64 = 64 << 30;
