//! How a repeating picture is dealt out so that the repeat does not show.

pub use longshot_patterns::Layout;

/// Cuts a picture up as its layout allows, and lays the parts in an order that does not recur.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shuffle {
    pub layout: Layout,
    /// How much lighter or darker it may be from one place to the next.
    pub variation: f32,
}

impl Shuffle {
    /// For a picture of which only this is known: it has no rows or joints to keep in line.
    pub const IRREGULAR: Self = Self { layout: Layout::Even { steps: 1024, dissolve: 0.3 }, variation: 0.08 };
    /// The order does recur after this many repeats, so that coordinates can be kept small.
    pub const PERIOD: f64 = 256.0;

    /// The layout as `shaders/include/shuffle.glsl` takes it.
    pub fn numbers(&self) -> [f32; 4] {
        match self.layout {
            Layout::Even { steps, dissolve } => [steps as f32, 0.0, dissolve, 0.0],
            Layout::Pieces { count: [columns, rows], stagger, is_loose } => {
                [columns as f32, rows as f32, stagger, f32::from(is_loose)]
            }
        }
    }
}
