//! Pictures that materials name and that are not there.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use longshot_ecs::{AssetRef, Component, Link, Reflect};
use longshot_scene::materials::{Surface, Surfaces};
use longshot_scene::{Scene, file};
use serde::Deserialize;

use crate::{CommandResult, Session};

pub(super) fn register(session: &mut Session) {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Relink {
        old: PathBuf,
        new: PathBuf,
    }
    session.add_method("relink_texture", |session, Relink { old, new }| {
        relink(session, &AssetRef::new(file::absolute(&old)), &new)?;
        Ok(serde_json::Value::Null)
    });
}

/// Each with the cause.
pub fn missing(scene: &Scene) -> BTreeMap<AssetRef, String> {
    scene.extractor::<Surfaces>().map(Surfaces::missing).unwrap_or_default()
}

/// Makes every material use `new` for `old`, as one undo step. Other missing pictures are looked for beside `new`, and
/// wherever they would be had they moved as `old` did.
pub fn relink(session: &mut Session, old: &AssetRef, new: &Path) -> CommandResult {
    let new = file::absolute(new);
    longshot_formats::load_image(&new)?;
    let mut moves = BTreeMap::from([(old.clone(), AssetRef::new(&new))]);
    for other in missing(session.active().scene()).into_keys().filter(|other| other != old) {
        let mut folders = old.path().ancestors().zip(new.ancestors()).skip(1);
        let alike = folders.find_map(|(from, to)| Some(to.join(other.path().strip_prefix(from).ok()?)));
        let beside = other.path().file_name().map(|name| new.with_file_name(name));
        let found = alike.into_iter().chain(beside).find(|file| file.is_file());
        moves.extend(found.map(|found| (other, AssetRef::new(found))));
    }

    let world = session.active().world();
    let relinked = |surface: &Surface| {
        let mut surface = surface.clone();
        surface.visit_links(&mut |link| {
            if let Link::Asset(file) = link
                && let Some(moved) = moves.get(file)
            {
                file.clone_from(moved);
            }
        });
        surface
    };
    let uses_any = |&entity: &_| world.get::<Surface>(entity).is_some_and(|own| relinked(&own) != *own);
    let mut users: Vec<_> = world.entities_with(Surface::ID).filter(uses_any).collect();
    if users.is_empty() {
        return Err(format!("no material uses {old}").into());
    }
    // Bases first, so that their variants go on following them.
    users.sort_by_key(|&entity| std::iter::successors(Some(entity), |&own| world.base(own)).count());
    let name = old.path().file_name().unwrap_or_default().display().to_string();
    session.active_mut().edit(&format!("Relink {name}"), |edit| {
        users
            .into_iter()
            .try_for_each(|entity| edit.update(entity, |surface: &mut Surface| *surface = relinked(surface)))
    })?;
    session.notify(match moves.len() - 1 {
        0 => format!("Relinked {name}"),
        others => format!("Relinked {name} and {others} more"),
    });
    Ok(())
}
