//! The Outliner's tree, flattened to the rows that are unfolded.
//!
//! The list follows the world's change log. A frame without a change costs nothing, and a small change splices its
//! rows in, so only unfolding everything or a large change walks the world.

use std::collections::HashSet;

use longshot_ecs::{ChangeCursor, ChangeKind, Entity, World};
use longshot_scene::components::Model;

/// Each splice scans the list, so with more changed subtrees than this a rebuild is quicker.
const MOST_SPLICES: usize = 16;
const MOST_CHANGED: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Row {
    pub(super) entity: Entity,
    pub(super) depth: u32,
}

#[derive(Default)]
pub(super) struct Rows {
    rows: Vec<Row>,
    unfold_all: bool,
    /// Those that differ from `unfold_all`.
    exceptions: HashSet<Entity>,
    /// `None` when the list must be rebuilt.
    cursor: Option<ChangeCursor>,
    /// How many entities have been walked in all.
    visited: usize,
}

impl Rows {
    pub(super) fn all(&self) -> &[Row] {
        &self.rows
    }

    pub(super) fn position(&self, entity: Entity) -> Option<usize> {
        self.rows.iter().position(|row| row.entity == entity)
    }

    pub(super) fn is_unfolded(&self, entity: Entity) -> bool {
        self.unfold_all != self.exceptions.contains(&entity)
    }

    /// For another world, whose change log is not the one followed so far.
    pub(super) fn invalidate(&mut self) {
        self.cursor = None;
    }

    pub(super) fn unfold_all(&mut self, unfold: bool) {
        (self.unfold_all, self.cursor) = (unfold, None);
        self.exceptions.clear();
    }

    /// Folds or unfolds `entity`, and with `deep` everything under it.
    pub(super) fn unfold(&mut self, world: &World, entity: Entity, unfold: bool, deep: bool) {
        self.follow(world);
        for entity in world.subtree(entity).take(if deep { usize::MAX } else { 1 }) {
            if unfold == self.unfold_all {
                self.exceptions.remove(&entity);
            } else if !world.children(entity).is_empty() {
                self.exceptions.insert(entity);
            }
        }
        if let Some(index) = self.position(entity) {
            let rows = self.flatten(world, &[entity]);
            self.rows.splice(self.span(index), rows);
        }
    }

    /// Unfolds whatever hides `entity`, and gives its row.
    pub(super) fn uncover(&mut self, world: &World, entity: Entity) -> Option<usize> {
        let folded: Vec<_> =
            world.ancestors(entity).filter(|ancestor| !self.is_unfolded(*ancestor)).collect();
        if let Some((highest, lower)) = folded.split_last() {
            for ancestor in lower {
                if !self.exceptions.remove(ancestor) {
                    self.exceptions.insert(*ancestor);
                }
            }
            self.unfold(world, *highest, true, false);
        }
        self.position(entity)
    }

    /// Brings the list up to date.
    pub(super) fn follow(&mut self, world: &World) {
        if self.splice_changes(world).is_none() {
            self.rows = self.flatten(world, world.roots());
        }
        self.cursor = Some(world.change_cursor());
    }

    /// `None` if the list must be rebuilt instead.
    fn splice_changes(&mut self, world: &World) -> Option<()> {
        use ChangeKind::{Despawned, Moved, Spawned, Template};
        let changes = world.changes_since(self.cursor?)?.iter();
        let structural =
            changes.filter(|change| matches!(change.kind, Spawned | Despawned | Moved | Template));
        let changed: Vec<_> = structural.map(|change| change.entity).take(MOST_CHANGED + 1).collect();
        if changed.is_empty() || changed.len() > MOST_CHANGED {
            return changed.is_empty().then_some(());
        }
        let changed: HashSet<_> = changed.into_iter().collect();
        let is_shown_top = |entity: &Entity| {
            let mut above = world.ancestors(*entity);
            is_listed(world, *entity)
                && above.all(|a| !changed.contains(&a) && self.is_unfolded(a) && is_listed(world, a))
        };
        let mut pending: Vec<_> =
            changed.iter().copied().filter(|e| world.contains(*e)).filter(is_shown_top).collect();
        if pending.len() > MOST_SPLICES {
            return None;
        }

        // A table by index, because hashing every row would cost more than the rest together.
        let mut marked = vec![false; world.index_limit()];
        for entity in &changed {
            marked.get_mut(entity.id() as usize).into_iter().for_each(|mark| *mark = true);
        }
        let mut dropping_below = u32::MAX;
        self.rows.retain(|row| {
            if row.depth <= dropping_below {
                let is_changed =
                    marked.get(row.entity.id() as usize) != Some(&false) && changed.contains(&row.entity);
                dropping_below = if is_changed { row.depth } else { u32::MAX };
                return !is_changed;
            }
            false
        });

        while let Some(entity) = pending.pop() {
            let mut following = std::iter::successors(after(world, entity), |next| after(world, *next));
            let next = following.find(|next| !pending.contains(next) && is_listed(world, *next));
            let index = next.map_or(Some(self.rows.len()), |next| self.position(next))?;
            let rows = self.flatten(world, &[entity]);
            self.rows.splice(index..index, rows);
        }
        Some(())
    }

    /// The row at `index` and those under it.
    fn span(&self, index: usize) -> std::ops::Range<usize> {
        let depth = self.rows[index].depth;
        index..index + 1 + self.rows[index + 1..].iter().take_while(|row| row.depth > depth).count()
    }

    /// The rows of some siblings and of what is unfolded under them.
    fn flatten(&mut self, world: &World, siblings: &[Entity]) -> Vec<Row> {
        let top = siblings.first().map_or(0, |first| world.depth(*first));
        let (mut rows, mut levels) = (Vec::new(), vec![siblings.iter()]);
        while let Some(level) = levels.last_mut() {
            match level.next() {
                Some(&entity) if is_listed(world, entity) => {
                    rows.push(Row { entity, depth: (top + levels.len() - 1) as u32 });
                    let children = world.children(entity);
                    if !children.is_empty() && self.is_unfolded(entity) {
                        levels.push(children.iter());
                    }
                }
                Some(_) => {}
                None => drop(levels.pop()),
            }
        }
        self.visited += rows.len();
        rows
    }
}

/// A model's own prefab is in the Assets panel instead.
fn is_listed(world: &World, entity: Entity) -> bool {
    !(world.is_template(entity) && world.has::<Model>(entity) && world.base(entity).is_none())
}

/// The first entity after `entity` and everything under it.
fn after(world: &World, entity: Entity) -> Option<Entity> {
    let next_sibling =
        |e: Entity| world.children_of(world.parent(e)).get(world.sibling_index(e) + 1).copied();
    std::iter::once(entity).chain(world.ancestors(entity)).find_map(next_sibling)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spliced_rows_equal_a_rebuild_after_random_edits() {
        let (mut world, mut rows, mut random) = (World::new(), Rows::default(), fastrand::Rng::with_seed(5));
        rows.unfold_all(true);
        for step in 0..1500 {
            let all: Vec<_> = world.iter().collect();
            let mut any = || all.get(random.usize(..=all.len())).copied();
            match (any(), any(), random.u8(..10)) {
                (Some(entity), _, 0) if step % 3 == 0 => world.edit().despawn(entity).unwrap(),
                (Some(entity), parent, 1..4)
                    if parent.is_none_or(|parent| !world.is_within(parent, entity)) =>
                {
                    let first = world.children_of(parent).first().copied().filter(|first| *first != entity);
                    world.edit().move_before(entity, parent, first).unwrap();
                }
                (Some(entity), _, 4) => rows.unfold(&world, entity, random.bool(), random.bool()),
                (Some(entity), _, 5) => {
                    rows.follow(&world);
                    assert!(rows.uncover(&world, entity).is_some());
                }
                (parent, ..) => drop(world.edit().spawn("Thing", parent, ()).unwrap()),
            }
            if random.bool() {
                rows.follow(&world);
                let rebuilt = rows.flatten(&world, world.roots());
                assert_eq!(rows.rows, rebuilt, "step {step}");
            }
        }
    }

    #[test]
    fn an_idle_frame_or_a_small_edit_does_not_walk_the_world() {
        let (mut world, mut rows) = (World::new(), Rows::default());
        let all: Vec<_> = (0..2000).map(|n| world.edit().spawn(&n.to_string(), None, ()).unwrap()).collect();
        rows.unfold_all(true);
        rows.follow(&world);
        rows.follow(&world);
        world.edit().rename(all[3], "Renamed").unwrap();
        world.edit().set_parent(all[7], Some(all[1500])).unwrap();
        rows.follow(&world);
        assert_eq!((rows.visited, rows.position(all[7])), (2001, Some(1500)));
    }
}
