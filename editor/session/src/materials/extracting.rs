//! Turns the materials of models into materials of the scene.

use std::path::Path;

use indexmap::IndexMap;
use longshot_ecs::{Entity, EntityRef, Uuid};
use longshot_formats::{Progress, materials};
use longshot_scene::Scene;
use longshot_scene::asset::{Handle, Material};
use longshot_scene::components::Mesh;
use longshot_scene::materials::{MaterialSwaps, Surface};
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::{Part, Spot};
use crate::{CommandError, CommandResult, Job, Purpose, Session};

/// Whether one of the first entities at or below `top` is drawn with a model's own material.
pub fn can_extract(scene: &Scene, top: Entity) -> bool {
    extractable(scene, scene.world().subtree(top).take(256)).next().is_some()
}

/// The models' own materials that `entities` are drawn with, each with its entity. One may come often.
fn extractable(
    scene: &Scene,
    entities: impl Iterator<Item = Entity>,
) -> impl Iterator<Item = (Entity, Handle<Material>)> {
    let world = scene.world();
    entities.filter(|&entity| !world.is_generated(entity)).flat_map(move |entity| {
        let mesh = world
            .get::<Mesh>(entity)
            .and_then(|own| scene.assets().model(&own.model)?.meshes.get(own.index as usize));
        let is_shown = move |material: &&Handle<Material>| {
            Spot { entity: world.id(entity), part: Part::Named(material.name.clone()) }
                .material(world)
                .is_none()
        };
        let materials =
            mesh.into_iter().flat_map(|mesh| &mesh.primitives).map(|primitive| &primitive.material);
        materials.filter(is_shown).map(move |material| (entity, material.clone()))
    })
}

/// A material, and the entities that are to swap it for its copy.
type Wanted = (Handle<Material>, Vec<Uuid>);

pub(super) fn register(session: &mut Session) {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Extract {
        entity: String,
    }
    session.add_method("extract_materials", |session, Extract { entity }| {
        let wanted = wanted(session.active().scene(), [session.active().world().lookup(&entity)?])?;
        let made = write(wanted, &super::home(session), &Progress::default())?;
        Ok(serde_json::json!({ "ids": swap_in(session, made)? }))
    });
}

pub(super) fn extract(session: &mut Session) -> CommandResult {
    let (scene, home) = (session.active().scene(), super::home(session));
    let wanted = wanted(scene, session.selection.ids().filter_map(|id| scene.world().entity(id)))?;
    session.start_job(
        Job::new("Extracting materials", Purpose::Edit),
        move |progress| write(wanted, &home, progress),
        |session, made| swap_in(session, made?).map(drop),
    );
    Ok(())
}

fn wanted(scene: &Scene, tops: impl IntoIterator<Item = Entity>) -> Result<Vec<Wanted>, CommandError> {
    let (world, mut wanted) = (scene.world(), IndexMap::<Handle<Material>, Vec<Uuid>>::new());
    for top in tops {
        let (mut users, mut namesakes) = (IndexMap::<_, Vec<_>>::new(), FxHashMap::<String, u32>::default());
        extractable(scene, world.subtree(top))
            .for_each(|(entity, material)| users.entry(material).or_default().push(world.id(entity)));
        users.keys().for_each(|material| *namesakes.entry(material.name.clone()).or_default() += 1);
        for (material, entities) in users {
            // A swap goes by name, so materials that share one are told apart by who draws them.
            let holders = if namesakes[&material.name] > 1 { entities } else { vec![world.id(top)] };
            wanted.entry(material).or_default().extend(holders);
        }
    }
    match wanted.is_empty() {
        true => Err("There is no model here that is drawn with its own materials.".into()),
        false => Ok(Vec::from_iter(wanted)),
    }
}

fn write(
    wanted: Vec<Wanted>,
    home: &Path,
    progress: &Progress,
) -> Result<Vec<(Wanted, Surface)>, CommandError> {
    let (mut made, count) = (Vec::new(), wanted.len());
    for wanted in wanted {
        progress.step(0.0..1.0, made.len(), count).map_err(|cause| cause.to_string())?;
        let (surface, warning) = materials::extract(&wanted.0, home)?;
        warning.inspect(|warning| tracing::warn!("{warning}"));
        made.push((wanted, surface));
    }
    Ok(made)
}

fn swap_in(session: &mut Session, made: Vec<(Wanted, Surface)>) -> Result<Vec<Uuid>, CommandError> {
    let ids = session.active_mut().edit("Extract Materials", |edit| {
        let mut ids = Vec::new();
        for ((original, holders), surface) in made {
            let material = super::add(
                edit,
                if original.name.is_empty() { "Material" } else { &original.name },
                surface,
            )?;
            ids.push(edit.id(material));
            for holder in holders {
                let Some(holder) = edit.entity(holder) else { continue };
                let mut swaps = edit.cloned::<MaterialSwaps>(holder).unwrap_or_default();
                swaps.set(&original.name, EntityRef(edit.id(material)));
                edit.set(holder, swaps)?;
            }
        }
        Ok(ids)
    })?;
    session.notify(format!("Extracted {} material{}", ids.len(), if ids.len() == 1 { "" } else { "s" }));
    session.selection.set(ids.first().copied());
    Ok(ids)
}
