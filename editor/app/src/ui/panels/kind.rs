//! The icon that says what an entity is.

use longshot_ecs::{Entity, Prefab, World};
use longshot_scene::components::{
    Block, Camera, DirectionalLight, Environment, Mesh, Model, PointLight, SpotLight,
};

use crate::ui::icon::Icon;
use crate::ui::theme::{self, Color};

pub(in crate::ui) fn icon_of(world: &World, entity: Entity) -> (Icon, Color) {
    let base = world.base(entity).filter(|_| !world.is_part(entity));
    let kinds = [
        (world.has::<Prefab>(entity), Icon::Prefab, theme::VIOLET),
        (world.has::<Camera>(entity), Icon::Camera, theme::GOOD),
        (world.has::<PointLight>(entity), Icon::Light, theme::WARNING),
        (world.has::<SpotLight>(entity), Icon::Spot, theme::WARNING),
        (world.has::<DirectionalLight>(entity), Icon::Sun, theme::WARNING),
        (world.has::<Environment>(entity), Icon::Globe, theme::GOOD),
        (base.is_some_and(|base| world.has::<Model>(base)), Icon::Model, theme::VIOLET),
        (base.is_some(), Icon::Prefab, theme::VIOLET),
        (world.has::<Block>(entity), Icon::Block, theme::ACCENT),
        (world.has::<Mesh>(entity), Icon::Mesh, theme::ACCENT),
        (world.component(entity, "Terrain").is_some(), Icon::Land, theme::GOOD),
        (!world.children(entity).is_empty(), Icon::Group, theme::LABEL),
    ];
    kinds
        .into_iter()
        .find(|(is, ..)| *is)
        .map_or((Icon::Entity, theme::LABEL), |(_, icon, color)| (icon, color))
}
