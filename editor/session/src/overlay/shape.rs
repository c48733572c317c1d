//! Flat shapes in a viewport's logical pixels: all that a panel needs to know to draw an overlay.

use glam::DVec2;

/// sRGB-encoded red, green and blue, and opacity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color(pub [f32; 4]);

impl Color {
    pub const WHITE: Self = Self([0.95, 0.95, 0.96, 1.0]);
    pub const SHADOW: Self = Self([0.05, 0.055, 0.07, 0.7]);
    pub const SELECTED: Self = Self([1.0, 0.62, 0.18, 1.0]);
    /// A handle under the pointer.
    pub const HOT: Self = Self([1.0, 0.9, 0.35, 1.0]);
    /// X, Y and Z.
    pub const AXES: [Self; 3] =
        [Self([0.96, 0.3, 0.36, 1.0]), Self([0.5, 0.82, 0.2, 1.0]), Self([0.26, 0.56, 1.0, 1.0])];

    /// The hue of a linear colour, at full brightness.
    pub fn of_light(linear: glam::Vec3) -> Self {
        let bright = if linear.max_element() > 0.0 { linear / linear.max_element() } else { glam::Vec3::ONE };
        Self(bright.max(glam::Vec3::ZERO).powf(1.0 / 2.2).extend(1.0).to_array())
    }

    pub fn faded(self, opacity: f32) -> Self {
        let Self([red, green, blue, alpha]) = self;
        Self([red, green, blue, alpha * opacity])
    }
}

/// The colour and width of a line. A colour alone is a thin line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stroke {
    pub color: Color,
    pub width: f32,
}

impl Stroke {
    pub fn new(color: Color, width: f32) -> Self {
        Self { color, width }
    }
}

impl From<Color> for Stroke {
    fn from(color: Color) -> Self {
        Self::new(color, 1.25)
    }
}

/// Something to draw over the picture.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Polyline {
        points: Vec<DVec2>,
        stroke: Stroke,
    },
    /// Filled; it must be convex.
    Polygon {
        points: Vec<DVec2>,
        color: Color,
    },
    Disc {
        centre: DVec2,
        radius: f64,
        color: Color,
    },
    /// On a dark plate. `anchor` is the part of the text's size that lies left of and above `at`.
    Text {
        at: DVec2,
        anchor: DVec2,
        text: String,
        color: Color,
    },
}
