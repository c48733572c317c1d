//! Brings entities into being, one or a million at a time.

use std::any::TypeId;
use std::sync::Arc;

use hecs::{ColumnBatchBuilder, ColumnBatchType};
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::names::{UNNAMED, numbered, split_number};
use super::node::{NONE, Node, index_of};
use super::{CHILD_OF, MAX_DEPTH, MAX_ENTITIES, Template, World};
use crate::batch::{Parent, Row};
use crate::column::Column;
use crate::{Batch, Bundle, ChangeKind, Entity, Error, Event, Override, Place, Prefab, Result, Uuid};

/// Up to this many rows are inserted among their siblings one by one; more are appended and sorted.
const FEW_ROWS: usize = 32;

/// Where a row will hang.
#[derive(Clone, Copy)]
enum Anchor {
    Row(u32),
    Node(u32),
}

#[derive(Clone, Copy, Default)]
struct Standing {
    depth: u32,
    template: bool,
}

impl World {
    /// Spawns one entity whose name is free and whose components are checked.
    pub(crate) fn insert_one(
        &mut self,
        id: Uuid,
        name: SmolStr,
        parent: Option<Entity>,
        components: impl Bundle,
    ) -> Result<Entity> {
        let Standing { depth, template } = self.standing_under(index_of(parent));
        self.check_room(1, depth)?;
        let needs_mark = template || components.has::<Prefab>();
        let entity = self.storage.spawn(components);
        let mut node = Node::new(entity, id);
        (node.parent, node.depth, node.order) =
            (index_of(parent), depth, self.nodes.next_order(index_of(parent)));
        self.nodes.put(node);
        self.nodes.index_id(entity.id());
        self.claim_name(entity, name);
        self.nodes.children_mut(index_of(parent)).push(entity);
        self.changed(entity, ChangeKind::Spawned);
        if needs_mark {
            self.refresh_subtree(entity);
        }
        self.folds.review(index_of(parent));
        self.structure_changed_under(parent);
        self.connect(&[entity]);
        self.notify_all(&[entity], &[Event::Add, Event::Set]);
        Ok(entity)
    }

    /// Spawns a whole batch but for its pairs, or nothing. Returns the entity of each row.
    pub(crate) fn insert_batch(&mut self, batch: Batch, under: Option<Entity>) -> Result<Vec<Entity>> {
        let Batch { rows, columns, bases, overrides, unknown, folded, .. } = batch;
        for (_, column) in &columns {
            self.registry.register_type_of(&column.default_value())?;
            column.check()?;
        }
        for component in overrides.iter().flat_map(|(_, overrides)| &overrides.components) {
            self.registry.register_type_of(&component.value)?;
        }
        check_one_record_each(&rows, &overrides)?;
        let entities = self.insert_rows(rows, columns, under)?;
        for (id, overrides) in overrides {
            self.overrides.replace(id, Some(overrides));
        }
        self.unknown.extend(unknown);
        for (id, folded) in folded {
            self.fold(self.require(id)?, folded);
        }
        for (id, base) in bases {
            self.write_base(self.require(id)?, Some(base));
        }
        if !self.parking.waiting.is_empty() {
            entities.iter().for_each(|&entity| self.unpark(self.id(entity)));
        }
        self.connect(&entities);
        self.notify_all(&entities, &[Event::Add, Event::Set]);
        Ok(entities)
    }

    /// Spawns rows without telling observers.
    fn insert_rows(
        &mut self,
        rows: Vec<Row>,
        columns: Vec<(TypeId, Box<dyn Column>)>,
        under: Option<Entity>,
    ) -> Result<Vec<Entity>> {
        if columns
            .iter()
            .any(|(_, column)| column.rows().last().is_some_and(|&row| row as usize >= rows.len()))
        {
            return Err(Error::refused("a component was set on a row that the batch does not have"));
        }
        let (anchors, parked) = self.anchors(&rows, under)?;
        let prefabs = columns.iter().find(|column| column.0 == TypeId::of::<Prefab>());
        let standings = self.standings(&rows, &anchors, prefabs.map_or(&[], |column| column.1.rows()))?;
        let entities = self.store_components(columns, &standings);

        self.nodes.reserve(rows.len());
        for (((row, &entity), standing), anchor) in
            rows.into_iter().zip(&entities).zip(standings).zip(&anchors)
        {
            let mut node = Node::new(entity, row.id);
            node.name = if row.name.is_empty() { SmolStr::new_static(UNNAMED) } else { row.name };
            node.parent = match *anchor {
                Anchor::Row(row) => entities[row as usize].id(),
                Anchor::Node(parent) => parent,
            };
            (node.order, node.generated) = (row.order, row.generated);
            (node.depth, node.template) = (standing.depth, standing.template);
            self.nodes.put(node);
        }
        self.enter(&entities, |row| matches!(anchors[row], Anchor::Node(_)))?;
        for (row, place) in parked.into_iter().rev() {
            let entity = entities[row];
            self.write_place(entity, Place { order: self.nodes[entity].order, ..place });
        }
        Ok(entities)
    }

    /// Puts entities whose nodes are stored into the indexes and the tree, or despawns them all. `is_top` says which
    /// rows have a parent that was there before.
    pub(super) fn enter(&mut self, entities: &[Entity], is_top: impl Fn(usize) -> bool) -> Result<()> {
        let depth = entities.iter().map(|&entity| self.nodes[entity].depth).max().unwrap_or(0);
        let indexed = self.check_room(0, depth).and_then(|()| {
            self.nodes.index_all(entities).map_err(|repeated| Error::DuplicateId(self.nodes[repeated].id))
        });
        let namesakes = indexed.inspect_err(|_| {
            for &entity in entities {
                self.nodes.unindex_id(entity.id());
                self.nodes.unindex_name(entity.id());
                self.nodes[entity].bury();
                self.storage.despawn(entity).ok();
            }
        })?;
        self.number(&namesakes);
        self.link(entities, is_top);
        Ok(())
    }

    fn check_room(&self, entities: usize, depth: u32) -> Result<()> {
        if depth as usize > MAX_DEPTH {
            Err(Error::TooDeep)
        } else if self.len_with_templates() + entities > MAX_ENTITIES {
            Err(Error::TooManyEntities)
        } else {
            Ok(())
        }
    }

    fn standing_under(&self, parent: u32) -> Standing {
        let parent = self.nodes.table.get(parent as usize);
        parent.map_or_else(Standing::default, |node| Standing {
            depth: node.depth + 1,
            template: node.template,
        })
    }

    /// Each row's anchor, and the rows that must wait for a part that does not exist yet.
    #[expect(clippy::type_complexity)]
    fn anchors(&self, rows: &[Row], under: Option<Entity>) -> Result<(Vec<Anchor>, Vec<(usize, Place)>)> {
        let mut row_of_id: Option<FxHashMap<Uuid, u32>> = None;
        let mut resolve = |id: Uuid| {
            self.entity(id).map(|entity| Anchor::Node(entity.id())).or_else(|| {
                let index = row_of_id.get_or_insert_with(|| rows.iter().map(|row| row.id).zip(0..).collect());
                index.get(&id).copied().map(Anchor::Row)
            })
        };
        let (mut anchors, mut parked) = (Vec::with_capacity(rows.len()), Vec::new());
        for (index, row) in rows.iter().enumerate() {
            let anchor = match &row.parent {
                Parent::Top => Some(Anchor::Node(index_of(under))),
                &Parent::Row(parent) => ((parent as usize) < rows.len()).then_some(Anchor::Row(parent)),
                &Parent::Id(parent) => resolve(parent),
                Parent::Part(ids) => Some(resolve(ids.0).unwrap_or_else(|| {
                    parked
                        .push((index, Place { parent: Some(ids.0), within: Some(ids.1), order: row.order }));
                    // It is parked properly once every row exists.
                    Anchor::Node(NONE)
                })),
            };
            let orphan = || {
                let parent = if let Parent::Id(parent) = row.parent { parent } else { Uuid::nil() };
                Error::MissingParent { entity: row.name.to_string(), parent }
            };
            anchors.push(anchor.ok_or_else(orphan)?);
        }
        Ok((anchors, parked))
    }

    fn standings(&self, rows: &[Row], anchors: &[Anchor], prefab_rows: &[u32]) -> Result<Vec<Standing>> {
        const UNKNOWN: u32 = u32::MAX;
        const CLIMBED: u32 = u32::MAX - 1;
        let mut standings = vec![Standing { depth: UNKNOWN, template: false }; rows.len()];
        prefab_rows.iter().for_each(|&row| standings[row as usize].template = true);
        let mut climbed = Vec::new();
        for start in 0..rows.len() {
            let mut anchor = Anchor::Row(start as u32);
            let mut next = loop {
                let row = match anchor {
                    Anchor::Node(parent) => break self.standing_under(parent),
                    Anchor::Row(row) => row as usize,
                };
                match standings[row] {
                    Standing { depth: UNKNOWN, .. } => standings[row].depth = CLIMBED,
                    Standing { depth: CLIMBED, .. } => {
                        return Err(Error::Cycle {
                            relation: CHILD_OF.into(),
                            entity: rows[row].name.to_string(),
                        });
                    }
                    known => break Standing { depth: known.depth + 1, ..known },
                }
                climbed.push(row);
                anchor = anchors[row];
            };
            while let Some(row) = climbed.pop() {
                self.check_room(rows.len(), next.depth)?;
                next.template |= standings[row].template;
                standings[row] = next;
                next.depth += 1;
            }
        }
        Ok(standings)
    }

    /// Sorts rows into groups with the same components, and hands hecs each group as a whole.
    fn store_components(
        &mut self,
        columns: Vec<(TypeId, Box<dyn Column>)>,
        standings: &[Standing],
    ) -> Vec<Entity> {
        let mut types = vec![ColumnBatchType::new(); 2];
        types[1].add::<Template>();
        let mut group_of_row: Vec<u32> = standings.iter().map(|standing| standing.template.into()).collect();
        for (_, column) in &columns {
            let mut extended = vec![NONE; types.len()];
            for &row in column.rows() {
                let group = &mut group_of_row[row as usize];
                if extended[*group as usize] == NONE {
                    extended[*group as usize] = types.len() as u32;
                    let mut archetype = types[*group as usize].clone();
                    column.declare(&mut archetype);
                    types.push(archetype);
                }
                *group = extended[*group as usize];
            }
        }
        let mut sizes = vec![0; types.len()];
        group_of_row.iter().for_each(|&group| sizes[group as usize] += 1);
        let builders: Vec<ColumnBatchBuilder> =
            types.into_iter().zip(&sizes).map(|(archetype, &size)| archetype.into_batch(size)).collect();
        columns.into_iter().for_each(|(_, column)| column.scatter(&group_of_row, &builders));
        let mut spawned: Vec<_> = (builders.into_iter().zip(sizes))
            .map(|(builder, size)| {
                if size == 0 { Vec::new() } else { self.spawn_group(builder, size) }.into_iter()
            })
            .collect();
        group_of_row.iter().filter_map(|&group| spawned[group as usize].next()).collect()
    }

    fn spawn_group(&mut self, builder: ColumnBatchBuilder, size: u32) -> Vec<Entity> {
        self.storage.spawn_column_batch(finish_columns(builder, size)).collect()
    }

    fn link(&mut self, entities: &[Entity], is_top: impl Fn(usize) -> bool) {
        let is_logged = !self.log.skip(entities.len(), self.storage.len() as usize);
        (self.revision, self.structure_revision) =
            (self.revision + u64::from(!is_logged), self.structure_revision + u64::from(!is_logged));
        let (mut unsorted, mut outside_parents) = (Vec::new(), Vec::new());
        let mut generated_tops = 0.0;
        for (row, &entity) in entities.iter().enumerate() {
            let parent = self.nodes[entity].parent;
            if is_top(row) && outside_parents.last() != Some(&parent) {
                outside_parents.push(parent);
            }
            if self.nodes[entity].order.is_nan() {
                // What is generated must come out the same whichever authored siblings exist at the time.
                let is_generated_top = self.nodes[entity].generated && is_top(row);
                generated_tops += f64::from(is_generated_top);
                self.nodes[entity].order =
                    if is_generated_top { generated_tops } else { self.nodes.next_order(parent) };
            }
            let follows = |&last: &Entity| self.nodes[last].cmp_order(&self.nodes[entity]).is_lt();
            let is_last = self.nodes.children(parent).last().is_none_or(follows);
            if !is_last && entities.len() <= FEW_ROWS {
                self.join_siblings(entity);
            } else {
                unsorted.extend((!is_last && unsorted.last() != Some(&parent)).then_some(parent));
                self.nodes.children_mut(parent).push(entity);
            }
            self.namesakes.names_changed_under(parent);
            self.templates += usize::from(self.nodes[entity].template);
            if is_logged {
                self.changed(entity, ChangeKind::Spawned);
            }
        }
        unsorted.sort_unstable();
        unsorted.dedup();
        unsorted.into_iter().for_each(|parent| self.sort_children(parent));
        outside_parents.sort_unstable();
        outside_parents.dedup();
        for parent in outside_parents {
            self.folds.review(parent);
            self.structure_changed_under(self.nodes.at(parent));
        }
    }

    /// Gives free names to entities that are in no name index. Remembering the last number keeps a million linear.
    fn number(&mut self, namesakes: &[Entity]) {
        let mut last_numbers: FxHashMap<(u32, SmolStr), u64> = FxHashMap::default();
        for &entity in namesakes {
            let (parent, name) = (self.nodes[entity].parent, self.nodes[entity].name.clone());
            // One that has its place already is not new, and gets its name back when that is free.
            if !self.nodes[entity].order.is_nan() {
                self.namesakes.add(parent, entity, name.clone());
            }
            let (stem, taken) = split_number(&name);
            let last = last_numbers.entry((parent, name.clone())).or_insert(taken);
            *last += 1;
            self.nodes[entity].name = numbered(stem, *last);
            if !self.nodes.index_name(entity.id()) {
                *last = self.free_number(parent, stem, *last);
                self.nodes[entity].name = numbered(stem, *last);
                self.nodes.index_name(entity.id());
            }
        }
    }

    fn sort_children(&mut self, parent: u32) {
        // Sorting copies of the keys visits each node once, not once a comparison.
        let key = |&child: &Entity| (self.nodes[child].order, child);
        let mut keyed: Vec<_> = self.nodes.children(parent).iter().map(key).collect();
        keyed.sort_by(|a, b| a.0.total_cmp(&b.0).then_with(|| self.nodes[a.1].cmp_order(&self.nodes[b.1])));
        *self.nodes.children_mut(parent) = keyed.into_iter().map(|(_, child)| child).collect();
    }
}

/// Refuses two sets of overrides for one part, and those for a "part" that has a row of its own.
fn check_one_record_each(rows: &[Row], overrides: &[(Uuid, Arc<Override>)]) -> Result<()> {
    let mut parts = FxHashSet::default();
    let mut part_ids =
        overrides.iter().filter(|(id, overrides)| *id != overrides.instance).map(|entry| entry.0);
    let repeated = part_ids.find(|&id| !parts.insert(id));
    repeated
        .or_else(|| rows.iter().map(|row| row.id).find(|id| parts.contains(id)))
        .map_or(Ok(()), |id| Err(Error::DuplicateId(id)))
}

/// Completes a group of `size` entities whose components are all written.
pub(super) fn finish_columns(builder: ColumnBatchBuilder, size: u32) -> hecs::ColumnBatch {
    if let Some(mut writer) = builder.writer::<Template>() {
        while writer.fill() < size {
            writer.push(Template(())).ok();
        }
    }
    builder.build().expect("every column has a value for each row of its groups")
}
