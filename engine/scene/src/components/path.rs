//! Lines in the scene, for other things to follow.

use glam::DVec3;
use longshot_animation::Route;
use longshot_ecs::Component;

/// A line through points. It draws nothing: other entities follow it.
#[derive(Component, Clone, Debug, PartialEq)]
pub struct Path {
    /// Whether it curves through its points, or runs straight between them.
    pub smooth: bool,
    /// Whether it leads back to its first point.
    pub closed: bool,
    /// In the entity's own frame.
    #[reflect(unit = "m", min = -1e15, max = 1e15)]
    pub points: Vec<DVec3>,
}

impl Default for Path {
    fn default() -> Self {
        Self { smooth: true, closed: false, points: Vec::new() }
    }
}

impl Path {
    /// The line, measured. With the entity's `scale` in the world, its distances are true metres. `None` without points.
    pub fn route(&self, scale: DVec3) -> Option<Route> {
        Route::new(self.points.iter().map(|point| point * scale), self.closed, self.smooth)
    }
}
