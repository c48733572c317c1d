//! Choosing among the sets of materials that a model comes with.

use longshot_ecs::Entity;
use longshot_scene::ModelInstance;
use longshot_scene::components::{MaterialVariant, Model};

use crate::{Command, CommandResult, Session};

pub(super) fn register(session: &mut Session) {
    let command = Command::new("next_material_variant", "Next Material Variant", next)
        .help("Dress the selected model in the next of the sets of materials that its file has.")
        .needs(
            |session| primary(session).is_some_and(|entity| !session.material_variants(entity).is_empty()),
            "the selection has no material variants",
        );
    session.commands.add(command.menu("Edit").group(3));
}

impl Session {
    /// The names of the material variants of the model that `entity` is, or is part of.
    pub(crate) fn material_variants(&self, entity: Entity) -> &[String] {
        let scene = self.active().scene();
        let root = ModelInstance::root_of(scene.world(), entity);
        let model = root.and_then(|root| scene.assets().model(&scene.world().get::<Model>(root)?.path));
        model.map_or(&[], |model| &model.variants)
    }

    /// Gives `entity` a variant, or with `None` the model's usual materials, as one undo step.
    pub(crate) fn set_material_variant(&mut self, entity: Entity, name: Option<String>) -> CommandResult {
        Ok(self.active_mut().edit("Set Material Variant", |edit| match name {
            Some(name) => edit.set(entity, MaterialVariant { name }),
            None => edit.remove::<MaterialVariant>(entity),
        })?)
    }
}

fn primary(session: &Session) -> Option<Entity> {
    session.active().world().entity(session.selection.primary()?)
}

fn next(session: &mut Session) -> CommandResult {
    let entity = primary(session).ok_or("Select a model first")?;
    let worn = session.active().world().cloned::<MaterialVariant>(entity);
    let variants = session.material_variants(entity);
    let place = worn.and_then(|worn| variants.iter().position(|name| *name == worn.name));
    let name = variants.get(place.map_or(0, |place| place + 1)).cloned();
    session.notify(format!("Material variant: {}", name.as_deref().unwrap_or("default")));
    session.set_material_variant(entity, name)
}
