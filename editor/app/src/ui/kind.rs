//! The icon that says what an entity is.

use longshot_ecs::{Entity, World};
use longshot_scene::components::Model;

use super::hints::{AnyHints, Rank};
use super::icon::Icon;
use super::theme::{self, Color};

pub(crate) fn icon_of(world: &World, entity: Entity) -> (Icon, Color) {
    let marks = world.registry().attached::<AnyHints>().filter_map(|(component, hints)| {
        hints.entity_color.filter(|_| (hints.is_on)(world, entity))?;
        let latest = AnyHints::of(world.registry(), component);
        Some((latest.rank, latest.icon, latest.entity_color?))
    });
    let instance = world.base(entity).filter(|_| !world.is_part(entity)).map(|base| {
        (Rank::Instance, if world.has::<Model>(base) { Icon::Model } else { Icon::Prefab }, theme::VIOLET)
    });
    match marks.chain(instance).min_by_key(|(rank, ..)| std::cmp::Reverse(*rank)) {
        Some((_, icon, color)) => (icon, color),
        None if world.children(entity).is_empty() => (Icon::Entity, theme::LABEL),
        None => (Icon::Group, theme::LABEL),
    }
}
