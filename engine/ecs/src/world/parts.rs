//! Makes the parts of an instance: first a short plan of each, and then its entity, straight from its original.

use hecs::EntityBuilder;
use smol_str::SmolStr;

use super::node::{NONE, Node};
use super::{Original, Template, World, part_id};
use crate::{Entity, Event, Folded, Prefab, Result, Room, Uuid};

/// Fewer parts than this are not worth making room for.
const MANY: usize = 4096;

struct Planned {
    id: Uuid,
    order: f64,
    /// The index of an entity, or the number of a folded node.
    base: u32,
    /// An earlier part of the plan, or one of the constants below.
    parent: u32,
}

/// The part for the parent of the top originals, which exists already.
const UNDER: u32 = NONE;
/// The instance itself, where a part that was moved waits for its place.
const INSTANCE: u32 = NONE - 1;
/// There is no part for the original's parent.
const ABSENT: u32 = NONE - 2;

#[derive(Default)]
pub(super) struct Plan {
    parts: Vec<Planned>,
    folded: Option<Folded>,
    /// The parts that have overrides, rising.
    overridden: Vec<usize>,
    under: Option<Entity>,
}

impl World {
    /// The missing parts of `instance` for `tops` and what is under them. `under` is the part for their parent, if
    /// that exists.
    pub(super) fn plan_parts<'w>(
        &'w self,
        instance: Entity,
        tops: impl DoubleEndedIterator<Item = Original<'w>>,
        under: Option<Entity>,
    ) -> Plan {
        let (instance_id, base) = (self.id(instance), self.base(instance));
        let folded = base.and_then(|base| self.folds.get(base.id())).cloned();
        let mut plan = Plan { folded, under, ..Plan::default() };
        let mut stack: Vec<_> =
            tops.rev().map(|top| (top, if under.is_some() { UNDER } else { ABSENT })).collect();
        plan.parts.reserve(
            plan.folded.as_ref().filter(|_| under == Some(instance)).map_or(stack.len(), |all| all.0.len()),
        );
        while let Some((original, parent)) = stack.pop() {
            let id = part_id(instance_id, original.id());
            let overrides = self.overrides.get(id);
            let is_moved = overrides.is_some_and(|overrides| overrides.place.is_some());
            let is_stray = original.entity().is_some_and(|entity| self.is_stray(entity, base));
            if is_stray || (is_moved && self.entity(id).is_some()) {
                continue;
            }
            let mut row = ABSENT;
            if !overrides.is_some_and(|overrides| overrides.deleted) && (is_moved || parent != ABSENT) {
                plan.overridden.extend(overrides.map(|_| plan.parts.len()));
                row = plan.parts.len() as u32;
                let base = original.node.map_or(original.entity.id(), |(_, node)| node);
                let parent = if is_moved { INSTANCE } else { parent };
                plan.parts.push(Planned { id, order: original.order(), base, parent });
            }
            stack.extend(original.children().rev().map(|child| (child, row)));
        }
        plan
    }

    pub(super) fn make_parts(&mut self, instance: Entity, plan: Plan) -> Result<()> {
        let parts = self.store_parts(instance, &plan);
        self.enter(&parts, |row| plan.parts[row].parent >= INSTANCE)?;
        if plan.folded.is_none() {
            parts
                .iter()
                .zip(&plan.parts)
                .for_each(|(part, planned)| self.nodes.link_base(part.id(), planned.base));
        }
        self.connect(&parts);
        self.notify_all(&parts, &[Event::Add, Event::Set]);
        let (id, overridden): (_, Vec<_>) =
            (self.id(instance), plan.overridden.iter().map(|&row| parts[row]).collect());
        self.instances.add_parts(id, parts);
        for part in overridden {
            self.inherit_all(part);
            if let Some(place) = self.overrides(part).and_then(|overrides| overrides.place) {
                self.write_place(part, place);
            }
        }
        self.unpark(id);
        Ok(())
    }

    /// Spawns the entities, and gives them nodes that are in no index.
    fn store_parts(&mut self, instance: Entity, plan: &Plan) -> Vec<Entity> {
        let (mut parts, mut builder) = (Vec::<Entity>::with_capacity(plan.parts.len()), EntityBuilder::new());
        self.nodes.reserve(plan.parts.len());
        if let Some(Folded(tree)) =
            plan.folded.as_ref().filter(|all| plan.parts.len() > MANY.max(all.0.len() / 2))
        {
            tree.blueprint.reserve(&mut Room(&mut self.storage));
        }
        for &Planned { id, order, base, parent } in &plan.parts {
            let name = match &plan.folded {
                Some(Folded(tree)) => {
                    tree.build(base, &mut builder);
                    tree.name(base)
                }
                None => self.copy_for(instance, base, &mut builder),
            };
            let parent = match parent {
                UNDER => plan.under.unwrap_or(instance),
                INSTANCE => instance,
                row => parts[row as usize],
            };
            let (depth, template) = (self.nodes[parent].depth + 1, self.nodes[parent].template);
            let template = template || builder.has::<Prefab>();
            if template {
                builder.add(Template(()));
            }
            let part = self.storage.spawn(builder.build());
            let mut node = Node::new(part, id);
            (node.name, node.order, node.parent, node.root) = (name, order, parent.id(), instance.id());
            (node.depth, node.template) = (depth, template);
            node.folded_base = if plan.folded.is_some() { base } else { NONE };
            self.nodes.put(node);
            parts.push(part);
        }
        for part in plan.overridden.iter().map(|&row| parts[row]) {
            if let Some(name) = self.overrides(part).and_then(|overrides| overrides.name.clone()) {
                self.nodes[part].name = name;
            }
        }
        parts
    }

    /// Gives `builder` the components of a base as they are in `instance`, and returns its name.
    fn copy_for(&self, instance: Entity, base: u32, builder: &mut EntityBuilder) -> SmolStr {
        let node = &self.nodes[base];
        let Ok(stored) = self.storage.entity(node.entity) else { return node.name.clone() };
        for info in stored.component_types().filter_map(|rust_type| self.registry.by_type(rust_type)) {
            let mut localize = |link: crate::Link<'_>| self.localize_link(instance, link);
            info.default.0.copy(stored, info.refers_to_entities.then_some(&mut localize), builder);
        }
        node.name.clone()
    }

    /// Whether `entity` is under `base` without belonging to it: parked there, or a part that was moved in from
    /// an instance outside. Mirroring it could make two instances depend on each other.
    pub(super) fn is_stray(&self, entity: Entity, base: Option<Entity>) -> bool {
        let node = &self.nodes[entity];
        let is_foreign = node.is_part()
            && self.nodes[node.parent].root != node.root
            && !base.is_some_and(|base| self.belongs_to(self.nodes[node.root].entity, base));
        is_foreign || self.is_parked(entity)
    }
}
