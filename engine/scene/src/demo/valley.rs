//! The land round the house, and what stands on it.

use longshot_ecs::{Edit, Result};

use super::kit::{Group, at, paint};

pub(super) fn build(edit: &mut Edit) -> Result<()> {
    Group::root(edit, "Valley", (at([0.0; 3]),))?.slab(
        "Meadow",
        [900.0, 1.0, 900.0],
        [0.0, -0.5, 0.0],
        &paint([0.085, 0.14, 0.035], 0.9),
    )
}
