//! New terrains: flat, from noise, or from a picture.

use std::path::Path;

use glam::DVec3;
use longshot_ecs::{AssetRef, Entity};
use longshot_scene::Extractor;
use longshot_scene::components::{Environment, Transform};
use longshot_scene::terrain::{Terrain, TerrainStore};

use crate::{Command, CommandResult, Session};

/// A terrain is put at the nearest point of a grid this coarse, which for most scenes is the origin.
const PLACE_STEP: f64 = 2000.0;
/// A heightmap's first size: a metre a sample, but at least this wide, and this many times as wide as high.
const HEIGHTMAP_SHAPE: (f64, f64) = (128.0, 8.0);

pub(super) fn register(session: &mut Session) {
    let flat = Command::new("add_terrain", "Add Flat Terrain", |session| add(session, Terrain::default()));
    let hills = Command::new("add_terrain_noise", "Add Terrain from Noise", |session| {
        let seed = session.active().scene().extracts::<TerrainStore>().count() as u32 + 1;
        add(session, Terrain::from_noise(256.0, 40.0, seed))
    });
    session.commands.add(flat.help("Add level ground to sculpt.").menu("Add").group(3));
    session.commands.add(hills.help("Add hills and mountains to sculpt.").menu("Add").group(3));
}

/// Adds a terrain whose heights are a picture's. If that cannot be read, nothing is added.
pub fn add_from_heightmap(session: &mut Session, path: &Path) -> CommandResult {
    let heightmap = AssetRef::new(longshot_scene::file::absolute(path));
    let store = session.active_mut().extractor_mut::<TerrainStore>().ok_or("this scene knows no terrain")?;
    store.forget(&heightmap);
    let mut terrain = Terrain { heightmap, ..Terrain::default() };
    // Held until the entity has it, so that the file is read once.
    let field = store.extract(&terrain, None);
    if let Some(error) = store.error_of(&terrain.heightmap) {
        return Err(error.clone().into());
    }
    let cells = (field.heights().size() - 1).as_dvec2();
    terrain.size = cells * (HEIGHTMAP_SHAPE.0 / cells.max_element()).max(1.0);
    terrain.height = (terrain.size.max_element() / HEIGHTMAP_SHAPE.1).round();
    add(session, terrain)
}

fn add(session: &mut Session, terrain: Terrain) -> CommandResult {
    let place = (session.viewports.active().camera.pivot() / PLACE_STEP).round() * PLACE_STEP + DVec3::ZERO;
    // The endless ground would flicker through level terrain, and hide every hollow.
    let scene = session.active().scene();
    let over_ground = scene.holder_of::<Environment>().filter(|_| scene.look().ground.is_some());
    let entity: Entity = session.active_mut().edit("Add Terrain", |edit| {
        if let Some(holder) = over_ground {
            edit.update::<Environment>(holder, |environment| environment.ground.enabled = false)?;
        }
        edit.spawn("Terrain", None, (Transform::at(place), terrain))
    })?;
    let id = session.active().world().id(entity);
    session.selection.set([id]);
    let bounds = session.active().scene().bounds_of(entity);
    let eye = bounds.centre() + DVec3::new(0.0, 0.7, 1.1) * bounds.radius();
    session.viewports.active_mut().camera.look_at(eye, bounds.centre());
    if over_ground.is_some() {
        session.notify("The terrain takes the place of the environment's ground");
    }
    Ok(())
}
