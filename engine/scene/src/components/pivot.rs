//! What the editor turns an entity about.

use glam::DVec3;
use longshot_ecs::Component;

/// Where the gizmo is, in place of the entity's origin. Keys and behaviours still turn it about its origin.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Pivot {
    /// In the entity's own frame.
    #[reflect(unit = "m", min = -1e15, max = 1e15)]
    pub point: DVec3,
}
