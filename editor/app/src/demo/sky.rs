//! The planet under the origin, its air, and the hour.

use glam::{DVec3, Vec3};
use longshot_ecs::{Component, Edit, Entity, Result};
use longshot_scene::air::{Atmosphere, Clouds, TimeOfDay};
use longshot_scene::components::{Environment, Locked, Rendering, Transform};
use longshot_scene::planet::Planet;

use super::kit::spawn;

pub(super) const AFTERNOON: f64 = 15.0;
/// Of the origin, over the sea.
const ALTITUDE: f64 = 300.0;

/// Returns the entity that has the environment and the time of day.
pub(super) fn build(edit: &mut Edit, hour: f64) -> Result<Entity> {
    let centre = Transform::at(DVec3::NEG_Y * (Atmosphere::EARTH_RADIUS + ALTITUDE));
    let land = Planet { clearing_height: ALTITUDE, ..Planet::default() };
    let air = Atmosphere { haze: 0.04, ground_color: Vec3::new(0.15, 0.135, 0.11), ..Atmosphere::default() };
    let clouds = Clouds { altitude: 1900.0, seed: 5, ..Clouds::default() };
    spawn(edit, None, "Earth", (centre, land, air, clouds, Locked))?;
    let time = TimeOfDay { hour, month: 9, day: 28, ..TimeOfDay::default() };
    spawn(
        edit,
        None,
        Environment::NAME,
        (Environment::default().under_open_sky(), time, Rendering::default()),
    )
}
