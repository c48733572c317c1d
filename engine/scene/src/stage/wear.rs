//! Which materials an entity wears, and who must follow when one changes.

use longshot_ecs::{Entity, EntityRef};

use super::Stage;
use super::style::{Change, Covered, Style, Worn};
use crate::asset::Handle;
use crate::components::MaterialOverride;
use crate::extraction::table::AnyTable;
use crate::materials::{Face, Finish, MaterialSwaps, RoomFaces, Surface, Surfaces, material_of, wearers};
use crate::scene::Source;

impl Stage {
    /// What the entity itself does to materials. An override tints what it is made of, but not single parts.
    pub(super) fn changes_of(&mut self, source: &Source, entity: Entity) -> Vec<Change> {
        let world = &source.world;
        let mut changes = Vec::new();
        let mut wear = |on, material: Option<Entity>| {
            let material = material?;
            Some(Change::Wear(Worn {
                on,
                finish: self.finish_of(source, material)?,
                name: world.name(material).into(),
            }))
        };
        let named = |material: EntityRef| world.entity(material);
        changes.extend(wear(Covered::All, material_of(world, entity)));
        changes.extend(source.get::<MaterialOverride>(entity).map(|change| Change::Override(change.clone())));
        for swap in world.get::<MaterialSwaps>(entity).iter().flat_map(|swaps| &swaps.swaps) {
            changes.extend(wear(Covered::Named(swap.original.as_str().into()), named(swap.material)));
        }
        let faces = world.get::<RoomFaces>(entity).map(|faces| faces.all());
        for (face, material) in Face::ALL.into_iter().zip(faces.into_iter().flatten()) {
            changes.extend(wear(Covered::Face(face), named(material)));
        }
        changes
    }

    /// Gives each part of the entity's extracts the material that it names, or else the one that the whole wears.
    pub(super) fn dress_extracts(&mut self, source: &Source, entity: Entity, style: Option<&Style>) {
        let mut all = style.into_iter().flat_map(|style| &style.changes).filter_map(Change::worn);
        let whole = all.rfind(|worn| worn.on == Covered::All).map(|worn| &worn.finish);
        for nth in 0..self.tables.iter().count() {
            let named = self.tables.iter().nth(nth).map(|table| table.materials(entity)).unwrap_or_default();
            let wear = |named: EntityRef| {
                let own = source.world.entity(named).and_then(|material| self.finish_of(source, material));
                own.as_ref().or(whole).map(|finish| finish.in_metres.clone())
            };
            let worn: Vec<_> = named.into_iter().map(wear).collect();
            self.tables.iter_mut().nth(nth).into_iter().for_each(|table| table.dress(entity, &worn));
        }
    }

    /// A material may be a template, or come later in the hierarchy than its wearer, so it is extracted on demand.
    pub(crate) fn finish_of(&mut self, source: &Source, material: Entity) -> Option<Handle<Finish>> {
        let table = self.tables.get_mut::<Surfaces>()?;
        if table.output(material).is_none() {
            table.review(source, material);
        }
        let painter = self.paintings.iter().find_map(|painting| (painting.read)(source, material));
        if let Some(repainted) = table.output(material)?.repainted(painter.as_ref()) {
            table.replace(material, &Handle::new(repainted));
        }
        table.output(material).cloned()
    }

    /// Has all that wear or name an entity follow it, if it is a material or was one.
    pub(crate) fn material_changed(&mut self, source: &Source, material: Entity) {
        let world = &source.world;
        let Some(table) = self.tables.get_mut::<Surfaces>() else { return };
        if table.output(material).is_none() && !world.has::<Surface>(material) {
            return;
        }
        table.review(source, material);
        wearers(world, material).into_iter().for_each(|wearer| self.restyle_later(world, wearer));
    }

    /// Drops a material that is gone, even if it was a template.
    pub(super) fn forget_material(&mut self, material: Entity) {
        self.tables.get_mut::<Surfaces>().into_iter().for_each(|table| table.remove(material));
    }

    /// Whether a change of the entity's pairs can have changed what it wears.
    pub(super) fn may_wear(&self, source: &Source, entity: Entity) -> bool {
        let style = self.placed(entity).and_then(|placed| placed.extra().style.as_ref());
        style.is_some_and(|style| style.changes.iter().any(|change| change.worn().is_some()))
            || source.world.contains(entity) && material_of(&source.world, entity).is_some()
    }
}
