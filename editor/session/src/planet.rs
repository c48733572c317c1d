//! Adding planets and moons.

use glam::DVec3;
use longshot_scene::components::{Environment, Transform};
use longshot_scene::planet::{Planet, PlanetStore};

use crate::{Command, CommandResult, Session};

/// A second planet is put this many of its radii ahead, which is where the Moon is for its own.
const RADII_AWAY: f64 = 221.0;

/// Adds Add Planet and Add Moon.
pub fn register(session: &mut Session) {
    let planet =
        Command::new("add_planet", "Add Planet", |session| add(session, "Planet", Planet::default()));
    let moon = Command::new("add_moon", "Add Moon", |session| add(session, "Moon", Planet::moon()));
    for command in [planet, moon] {
        let help = "The first is put under the origin, and any other in the sky ahead. It has no air.";
        session.commands.add(command.help(help).menu(crate::actions::WORLD_MENU).group(3));
    }
}

fn add(session: &mut Session, name: &str, planet: Planet) -> CommandResult {
    let (scene, view) = (session.active().scene(), session.viewports.active().view());
    let is_first = scene.extracts::<PlanetStore>().next().is_none();
    let ahead = view.position + view.forward() * RADII_AWAY * planet.radius;
    let centre = if is_first { DVec3::NEG_Y * planet.radius } else { ahead };
    // The endless ground would hide it.
    let over_ground = scene.holder_of::<Environment>().filter(|_| is_first && scene.look().ground.is_some());
    let id = session.active_mut().edit(&format!("Add {name}"), |edit| {
        if let Some(holder) = over_ground {
            edit.update::<Environment>(holder, |environment| environment.ground.enabled = false)?;
        }
        let entity = edit.spawn(name, None, (Transform::at(centre), planet))?;
        Ok(edit.id(entity))
    })?;
    session.selection.set([id]);
    Ok(())
}
