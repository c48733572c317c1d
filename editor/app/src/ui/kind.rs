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

#[cfg(test)]
mod tests {
    use longshot_ecs::Prefab;
    use longshot_scene::components::{Block, Camera, PointLight};

    use super::*;
    use crate::App;
    use crate::ui::hints::Hints;

    #[test]
    fn an_entity_has_the_icon_of_the_highest_rank_by_the_latest_hints() {
        let own = Icon::Png(b"own");
        let app = App::new().plugin(|app| _ = app.add_hints(Hints::<Block>::new(own).marks_entities()));
        let mut scene = app.engine().unwrap().scene();
        let mut edit = scene.world_mut().edit();
        let group = edit.spawn("Group", None, ()).unwrap();
        let prefab = edit.spawn("Prefab", None, (Prefab, Block::default())).unwrap();
        let expected = [
            (group, Icon::Group),
            (edit.spawn("Block", Some(group), (Block::default(),)).unwrap(), own),
            (edit.spawn("Lamp", None, (Block::default(), PointLight::default())).unwrap(), Icon::Light),
            (edit.spawn("Torch", None, (PointLight::default(), Camera::default())).unwrap(), Icon::Camera),
            (edit.instantiate("Instance", None, prefab).unwrap(), Icon::Prefab),
        ];
        for (entity, icon) in expected {
            assert_eq!(icon_of(&edit, entity).0, icon, "{}", edit.name(entity));
        }
    }
}
