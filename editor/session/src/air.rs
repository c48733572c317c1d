//! The command that puts a planet under a scene.

use glam::DVec3;
use longshot_ecs::{Component, Edit, Entity};
use longshot_scene::air::{Atmosphere, Clouds, TimeOfDay};
use longshot_scene::components::{Environment, Transform};
use longshot_scene::planet::{Planet, PlanetStore};

use crate::{Command, CommandResult, Session};

pub fn register(session: &mut Session) {
    let earth = Command::new("add_earth", "Add Earth", add_earth)
        .help("Put a planet with land, sea, air and clouds under the origin, and light the scene by the time of day.")
        .needs(
            |session| session.active().scene().holder_of::<Atmosphere>().is_none(),
            "The scene has an atmosphere.",
        );
    session.commands.add(earth.menu(crate::actions::WORLD_MENU).group(3));
}

fn add_earth(session: &mut Session) -> CommandResult {
    let scene = session.active().scene();
    let (holder, has_time) = (scene.holder_of::<Environment>(), scene.holder_of::<TimeOfDay>().is_some());
    let environment = scene.environment().under_open_sky();
    let underfoot = scene.extracts::<PlanetStore>().find_map(|(entity, _, place)| {
        let radius = scene.world().get::<Planet>(entity)?.radius;
        (radius >= 1.0 && place.translation.length() < 1.1 * radius).then_some((entity, radius))
    });
    session.active_mut().edit("Add Earth", |edit| {
        let holder = holder.map_or_else(|| environment_entity(edit), Ok)?;
        edit.set(holder, environment)?;
        if !has_time {
            edit.set(holder, TimeOfDay::default())?;
        }
        let (planet, radius) = match underfoot {
            Some(found) => found,
            None => {
                let place = Transform::at(DVec3::NEG_Y * Atmosphere::EARTH_RADIUS);
                (edit.spawn("Earth", None, (place, Planet::default()))?, Atmosphere::EARTH_RADIUS)
            }
        };
        edit.set(planet, Atmosphere { radius, ..Atmosphere::default() })?;
        edit.set(planet, Clouds::default())
    })?;
    Ok(())
}

fn environment_entity(edit: &mut Edit) -> longshot_ecs::Result<Entity> {
    edit.child_named(None, Environment::NAME).map_or_else(|| edit.spawn(Environment::NAME, None, ()), Ok)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_editor::TestEditor;

    #[test]
    fn an_earth_is_one_step_and_a_scene_has_one() {
        let mut editor = TestEditor::new();
        register(&mut editor);
        editor.run("add_earth").unwrap();
        let scene = editor.active().scene();
        assert_eq!(scene.look().air.as_ref().map(|air| air.centre.y + air.radius), Some(0.0));
        assert!(scene.environment().exposure.automatic && scene.look().stars > 0.0);
        assert!(editor.run("add_earth").is_err());
        editor.run("undo").unwrap();
        assert_eq!(editor.world().iter().count(), 0);
    }
}
