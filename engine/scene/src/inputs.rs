//! The files that a scene reads.

use std::collections::BTreeMap;

use longshot_ecs::{AssetRef, DynComponent, Link, Uuid, World};
use longshot_files::Inputs;
use rayon::prelude::*;

use crate::Scene;

/// Of each file, one entity that names it, or nil for a singleton, and the component that does.
type Users = BTreeMap<AssetRef, (Uuid, &'static str)>;

impl Scene {
    /// Every file that a component names, whether it is drawn or not. It visits what has such a component.
    pub fn named_files(&self) -> impl Iterator<Item = AssetRef> + use<> {
        users(self.world()).into_keys()
    }

    /// The [named files](Self::named_files) and those that its models read, which no output may replace.
    pub fn inputs(&self) -> Inputs {
        let (world, mut inputs) = (self.world(), Inputs::default());
        for (file, (id, component)) in users(world) {
            let owner = world.entity(id).map_or_else(|| "the scene".into(), |entity| world.path(entity));
            inputs.add(file.path(), format!("the {component} of {owner}"));
            for other in self.assets().model(&file).into_iter().flat_map(|model| &model.dependencies) {
                inputs.add(other, format!("the model {file}"));
            }
        }
        // What is deleted or undone can come back, and the saved scene may still name it.
        let models = self.assets().models().flat_map(|(file, model)| {
            model.dependencies.iter().map(|other| other.as_path()).chain([file.path()])
        });
        let skies = self.assets().skies.keys().map(|(file, _)| file);
        let others = self.stage.tables.iter().flat_map(|table| table.ever_read()).chain(skies);
        for file in models.chain(others.map(AssetRef::path)) {
            inputs.add(file, "the scene's history");
        }
        inputs
    }
}

fn users(world: &World) -> Users {
    let note = |users: &mut Users, id, component: &DynComponent| {
        if world.registry().by_id(component.id()).is_some_and(|info| info.refers_to_assets) {
            component.relinked(&mut |link| match link {
                Link::Asset(file) if !file.is_empty() => {
                    users.entry(file.clone()).or_insert((id, component.name()));
                }
                _ => {}
            });
        }
    };
    let naming = world.registry().iter().filter(|info| info.refers_to_assets);
    let holders = naming.flat_map(|info| world.entities_with(info.id));
    let own = holders.filter(|&entity| !world.is_part(entity) && !world.is_generated(entity));
    let ids: Vec<_> = own.map(|entity| world.id(entity)).chain(world.overridden_parts()).collect();
    // What Play has changed or deleted comes back.
    let records =
        ids.into_par_iter().filter_map(|id| world.record(id)).chain(Vec::from_iter(world.kept_records()));
    let mut users = records
        .fold(Users::new, |mut users, record| {
            let overrides = record.overrides.iter().flat_map(|all| &all.components).map(|own| &own.value);
            record.components.iter().chain(overrides).for_each(|own| note(&mut users, record.id, own));
            users
        })
        .reduce(Users::new, |first, mut rest| {
            rest.extend(first);
            rest
        });
    for pair in world.authored_pairs() {
        let data = world.authored_pair_data(&pair).and_then(|data| data.component());
        data.into_iter().for_each(|data| note(&mut users, pair.source, data));
    }
    world.singletons().for_each(|singleton| note(&mut users, Uuid::nil(), singleton));
    users
}
