//! The sets of components that entities have, the commonest first.

use imgui::Ui;
use longshot_ecs::{Archetype, World};

use super::table::{Table, counted, remark};
use crate::ui::theme;
use crate::ui::widgets::{self, List, thousands};

#[derive(Default)]
pub(super) struct Archetypes {
    list: List,
}

impl Archetypes {
    /// Gives the query for the entities of an archetype that was clicked.
    pub(super) fn draw(&mut self, ui: &Ui, world: &World) -> Option<String> {
        let all = world.archetypes();
        let summary =
            [counted(all.len(), "archetype", "archetypes"), counted(world.len(), "entity", "entities")];
        remark(
            ui,
            "world/summary",
            theme::DIM,
            &format!("{}. Click one to list its entities.", summary.join(", ")),
        );
        let table =
            Table::begin(ui, "world/archetype", &[("Entities", 1.0, true), ("Components", 7.0, false)]);
        let mut clicked = None;
        self.list.show(ui, "world/archetypes", 0.0, all.len(), |index, rect| {
            let archetype = &all[index];
            let names = if archetype.components.is_empty() {
                "No components".into()
            } else {
                archetype.components.join(", ")
            };
            let names = if archetype.is_template { format!("{names} (in prefabs)") } else { names };
            if widgets::list_row(
                ui,
                format_args!("world/archetype/{names}/{}", archetype.entities),
                rect,
                false,
            ) {
                clicked = Some(query_for(archetype, &all));
            }
            let color = if archetype.is_template { theme::DIM } else { theme::TEXT };
            table.text(ui, rect, 0, color, &thousands(archetype.entities));
            table.text(ui, rect, 1, color, &names);
        });
        clicked
    }
}

/// Its components, and the lack of one more for each archetype that has all of them too.
fn query_for(archetype: &Archetype, all: &[Archetype]) -> String {
    let own = &archetype.components;
    let mut lacks = Vec::new();
    let is_wider = |other: &&Archetype| {
        other.is_template == archetype.is_template && own.iter().all(|name| other.components.contains(name))
    };
    for other in all.iter().filter(is_wider) {
        if !other.components.iter().any(|name| lacks.contains(name)) {
            lacks.extend(other.components.iter().find(|name| !own.contains(name)));
        }
    }
    let mut terms: Vec<_> = own.iter().map(|name| name.to_string()).collect();
    terms.extend((archetype.is_template && !own.contains(&"Prefab")).then(|| "Prefab(up)".into()));
    terms.extend(lacks.into_iter().map(|name| format!("!{name}")));
    if terms.is_empty() { "!*".into() } else { terms.join(", ") }
}

#[cfg(test)]
mod tests {
    use longshot_ecs::Prefab;
    use longshot_scene::components::{Block, Camera, Transform};

    use super::*;

    #[test]
    fn an_archetypes_query_finds_just_its_entities() {
        let (mut world, at) = (World::new(), Transform::IDENTITY);
        let mut edit = world.edit();
        let prefab = edit.spawn("Prefab", None, (Prefab, at)).unwrap();
        for parent in [None, None, Some(prefab)] {
            edit.spawn("Bare", parent, ()).unwrap();
            edit.spawn("Empty", parent, (at,)).unwrap();
            edit.spawn("Block", parent, (at, Block::default())).unwrap();
            edit.spawn("Both", parent, (at, Block::default(), Camera::default())).unwrap();
        }
        let all = world.archetypes();
        assert_eq!(all.len(), 9);
        for archetype in &all {
            let query = query_for(archetype, &all);
            assert_eq!(world.select(&query).unwrap().len(), archetype.entities, "{query}");
        }
    }
}
