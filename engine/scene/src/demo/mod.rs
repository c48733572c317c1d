//! The built-in scene: a house in a valley at sunset, a station 400 km overhead, and one shot that joins them.

mod house;
mod kit;
mod station;
mod valley;

use glam::DVec3;
use longshot_ecs::{Edit, Result};

use crate::components::{Environment, Fog, Rendering};
use crate::presets::{FogPreset, LightingPreset};
use crate::{Scene, View};

/// Adds the demo to a scene, outside undo. It has the same UUIDs every time.
pub fn add_to(scene: &mut Scene) -> Result<()> {
    let mut edit = scene.world_mut().edit();
    environment(&mut edit)?;
    house::build(&mut edit)?;
    valley::build(&mut edit)?;
    station::build(&mut edit)?;
    drop(edit);
    scene.update();
    Ok(())
}

/// Where the editor first stands, and the point that it looks at.
pub fn first_view() -> (View, DVec3) {
    let target = DVec3::new(0.5, 2.6, 0.0);
    (View::look_at(DVec3::new(-11.0, 2.6, 17.0), target, View::DEFAULT_FOV), target)
}

fn environment(edit: &mut Edit) -> Result<()> {
    let (mut environment, mut fog) = (Environment::default(), Fog::default());
    LightingPreset::SUNSET.apply(&mut environment);
    (environment.sun.azimuth, environment.sun.elevation) = (118.0, 15.0);
    environment.exposure.ev100 = 9.0;
    FogPreset::ALL[0].apply(&mut fog);
    kit::spawn(edit, None, "Environment", (environment, fog, Rendering::default())).map(drop)
}
