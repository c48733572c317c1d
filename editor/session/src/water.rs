//! Adding a lake or a sea, at a level that suits what is there.

use glam::{DVec2, DVec3, Vec3Swizzles};
use longshot_scene::components::{Environment, Transform};
use longshot_scene::water::Water;
use longshot_scene::{Bounds, Hit, Ray, Scene};

use crate::{Command, CommandResult, Session};

/// New water covers this part of the land that it is added to.
const FLOODED: f64 = 0.3;
/// Ground is at least this wide, in metres; anything smaller is a thing that stands on it.
const LEAST_LAND: f64 = 30.0;
/// The depth of a lake on level ground, in metres.
const ON_THE_LEVEL: f64 = 0.5;

pub fn register(session: &mut Session) {
    let lake = Command::new("add_lake", "Add Lake", |session| add(session, "Lake", Water::default()));
    let sea = Command::new("add_sea", "Add Sea", |session| add(session, "Sea", Water::sea()));
    session.commands.add(
        lake.help("Fill the low ground in view with calm water.").menu(crate::actions::WORLD_MENU).group(3),
    );
    session
        .commands
        .add(sea.help("Add waves that go to the horizon.").menu(crate::actions::WORLD_MENU).group(3));
}

fn add(session: &mut Session, name: &str, mut water: Water) -> CommandResult {
    let (scene, pivot) = (session.active().scene(), session.viewports.active().camera.pivot());
    let ground = scene.look().ground.map(|ground| ground.height);
    let place = match ground_at(scene, pivot).and_then(|land| Some((land, flood_level(scene, &land)?))) {
        Some((land, level)) => {
            water.size = (land.size().xz() * 100.0).floor() / 100.0;
            land.centre().with_y(level)
        }
        None if water.endless => pivot.round().with_y(ground.unwrap_or(0.0)),
        None => pivot.round().with_y(ground.map_or(0.0, |height| height + ON_THE_LEVEL)),
    };
    // The troughs of a sea would lay the endless ground bare.
    let over_ground = scene.holder_of::<Environment>().filter(|_| water.endless && ground.is_some());
    let id = session.active_mut().edit(&format!("Add {name}"), |edit| {
        if let Some(holder) = over_ground {
            edit.update::<Environment>(holder, |environment| environment.ground.enabled = false)?;
        }
        let entity = edit.spawn(name, None, (Transform::at(place + DVec3::ZERO), water))?;
        Ok(edit.id(entity))
    })?;
    session.selection.set([id]);
    if over_ground.is_some() {
        session.notify("The sea takes the place of the environment's ground");
    }
    Ok(())
}

fn is_land(bounds: &Bounds) -> bool {
    bounds.size().xz().min_element() >= LEAST_LAND
}

/// The first land under a point, other than water and whole planets.
fn hit_under(scene: &Scene, point: DVec3) -> Option<Hit> {
    let is_local = |entity| !scene.world().has::<Water>(entity) && scene.bounds_of(entity).size().x < 1e6;
    scene.cast_ray_at_large(&Ray::new(point, DVec3::NEG_Y), is_land, is_local)
}

fn ground_at(scene: &Scene, point: DVec3) -> Option<Bounds> {
    Some(scene.bounds_of(hit_under(scene, point + DVec3::Y * 1e4)?.entity))
}

fn flood_level(scene: &Scene, land: &Bounds) -> Option<f64> {
    const SIDE: u32 = 24;
    let height = |index: u32| {
        let part = (DVec2::new((index % SIDE).into(), (index / SIDE).into()) + 0.5) / f64::from(SIDE);
        let at = land.min.xz() + part * land.size().xz();
        Some(hit_under(scene, DVec3::new(at.x, land.max.y + 1.0, at.y))?.position.y)
    };
    let mut heights: Vec<_> = (0..SIDE * SIDE).filter_map(height).collect();
    heights.sort_by(f64::total_cmp);
    let level = heights.get((heights.len() as f64 * FLOODED) as usize)?.max(heights[0] + ON_THE_LEVEL);
    Some((level * 10.0).round() / 10.0)
}
