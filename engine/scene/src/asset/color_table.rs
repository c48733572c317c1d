//! A look: a table from colours to colours.

use glam::Vec3;

/// A colour goes through the curves, and then through the cube.
#[derive(Clone, Debug, PartialEq)]
pub struct ColorTable {
    /// One for each channel.
    pub curves: Option<Lattice>,
    /// Red changes fastest, and blue slowest.
    pub cube: Option<Lattice>,
}

/// Colours at evenly spaced inputs.
#[derive(Clone, Debug, PartialEq)]
pub struct Lattice {
    /// Points along an axis; at least two.
    pub side: u32,
    /// The inputs of the first and the last point. Those beyond count as these.
    pub domain: [Vec3; 2],
    pub colors: Vec<Vec3>,
}
