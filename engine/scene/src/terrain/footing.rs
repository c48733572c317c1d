//! Where a thing touches the terrain that it is on.

use glam::DVec3;
use longshot_ecs::Component;

/// Keeps a child of a terrain at its height above the ground when that is edited. Scattered things have it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Footing {
    /// What it stands on the ground by, in its own frame.
    #[reflect(unit = "m")]
    pub point: DVec3,
}
