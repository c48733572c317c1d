//! Materials from pictures, folders and archives.

use std::path::PathBuf;

use longshot_ecs::Uuid;
use longshot_formats::{Progress, materials};
use longshot_scene::materials::Surface;
use serde::Deserialize;

use super::Spot;
use crate::{CommandError, CommandResult, Job, Purpose, Session};

pub(super) fn register(session: &mut Session) {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Import {
        path: PathBuf,
    }
    session.add_method("import_material", |session, Import { path }| {
        let found = materials::import(&[path], &super::home(session), &Progress::default())?;
        let ids = add_all(session, found, None)?;
        Ok(serde_json::json!({ "id": ids.first(), "ids": ids }))
    });
}

/// Makes materials of `paths` in the background, as one undo step, and puts the first on `spot`. A single map other
/// than a colour goes into the material that the spot has, if it has one.
pub fn import(session: &mut Session, paths: Vec<PathBuf>, spot: Option<Spot>) -> CommandResult {
    let world = session.active().world();
    if let ([image], Some(material)) = (&paths[..], spot.as_ref().and_then(|spot| spot.material(world)))
        && let Some(mut surface) = world.cloned::<Surface>(material)
        && materials::add_map(&mut surface, image)
    {
        let step =
            format!("Add {} to {}", image.file_name().unwrap_or_default().display(), world.name(material));
        session.active_mut().edit(&step, |edit| edit.set(material, surface))?;
        session.notify(step.replacen("Add", "Added", 1));
        return Ok(());
    }
    let home = super::home(session);
    session.start_job(
        Job::new("Importing a material", Purpose::Edit),
        move |progress| materials::import(&paths, &home, progress),
        move |session, found| add_all(session, found?, spot).map(drop),
    );
    Ok(())
}

fn add_all(
    session: &mut Session,
    found: Vec<(String, Surface)>,
    spot: Option<Spot>,
) -> Result<Vec<Uuid>, CommandError> {
    let name = match &found[..] {
        [(name, _)] => name.clone(),
        _ => format!("{} materials", found.len()),
    };
    // It may have been deleted while the files were read.
    let spot = spot.filter(|spot| session.active().world().entity(spot.entity).is_some());
    let ids = session.active_mut().edit(&format!("Import {name}"), |edit| {
        let added: Vec<_> = found
            .into_iter()
            .map(|(name, surface)| super::add(edit, &name, surface))
            .collect::<Result<_, _>>()?;
        spot.iter().zip(&added).try_for_each(|(spot, &material)| spot.wear(edit, material))?;
        Ok(Vec::from_iter(added.into_iter().map(|material| edit.id(material))))
    })?;
    session.selection.set(ids.iter().copied());
    session.notify(format!("Imported {name}"));
    Ok(ids)
}
