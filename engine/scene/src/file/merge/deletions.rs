//! What one side deleted while the other used it. That is a conflict, and the entity comes back.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use longshot_ecs::{Entity, Original, Uuid, World};
use serde_json::Value;

use super::uses::{self, Use, id_in};
use super::worlds::Opener;
use super::{Clash, Merger, OURS, SIDE_NAMES, Side, THEIRS, other_than, references};
use crate::components::Model;
use crate::file::FileError;
use crate::file::pairs::PairKey;

/// Carries one merge's deletions through, after its fields are merged.
pub(super) struct Deletions<'m, 'a> {
    merger: &'m mut Merger,
    sides: &'m [Side<'a>; 3],
    /// Uses that have not been looked at, and those that only an open scene can judge.
    pending: Vec<Use>,
    unjudged: Vec<Use>,
    /// What was brought back, from which side, and whether with all under it.
    revived: BTreeMap<Uuid, (usize, bool)>,
}

impl<'m, 'a> Deletions<'m, 'a> {
    pub(super) fn new(merger: &'m mut Merger, sides: &'m [Side<'a>; 3]) -> Result<Self, FileError> {
        let mut pending = Vec::new();
        for keeper in [OURS, THEIRS] {
            let (own, other) = (&sides[keeper], &sides[other_than(keeper)]);
            let is_different = |id| own.entities.get(id).is_some_and(|raw| !other.has_text(id, raw.get()));
            for (&id, entity) in merger.entities.iter().filter(|(id, _)| is_different(id)) {
                if !own.has_deleted_part(id) {
                    pending.extend(uses::of_entity(
                        keeper,
                        id,
                        entity,
                        &other.entity(id)?.unwrap_or_default(),
                    ));
                }
            }
            let [merged, others] = [&merger.globals, &other.globals].map(|all| all.singletons.clone().into());
            pending.extend(uses::of_components(keeper, None, &merged, &others));
            for (key, data) in merger.pairs.data.iter().filter(|(key, _)| merger.pairs.keys.contains(key)) {
                let others = other.pairs.data.get(key).unwrap_or(&Value::Null);
                if own.pairs.keys.contains(key) {
                    pending.extend(uses::of_components(keeper, Some(key.0), data, others));
                }
            }
        }
        let kept = std::mem::take(&mut merger.kept);
        let mut this = Self { merger, sides, pending, unjudged: Vec::new(), revived: BTreeMap::new() };
        kept.into_iter().try_for_each(|(id, keeper)| this.revive(id, keeper, true))?;
        Ok(this)
    }

    /// Fails if the merged scene does not open.
    pub(super) fn resolve(mut self, opener: &mut Opener<'_>) -> Result<(), FileError> {
        let added_pairs = self.added_pairs();
        let one_sided_pairs =
            self.sides[OURS].pairs.keys.symmetric_difference(&self.sides[THEIRS].pairs.keys);
        let ends: Vec<Uuid> = one_sided_pairs.flat_map(|pair| [pair.0, pair.2]).collect();
        let mut keepers = BTreeMap::new();
        loop {
            self.revive_what_files_show()?;
            let uses = std::mem::take(&mut self.unjudged);
            let sought = uses.iter().map(|using| using.target).chain(ends.iter().copied());
            let merged = opener.open(&self.merger.text(), sought)?;
            let revived = self.revived.len();
            for using in uses.into_iter().filter(|using| merged.entity(using.target).is_none()) {
                let keeper = self.keeper(&mut keepers, using.keeper, &merged, opener)?;
                if let Some(entity) =
                    keeper.world.entity(using.target).or_else(|| keeper.world.folded_root_of(using.target))
                {
                    self.revive_causes(&keeper.world, entity, using.keeper, &merged)?;
                    self.report(&using, "deleted");
                } else if let Some(doubt) = keeper.doubt(using.instance) {
                    self.report(&using, &doubt);
                }
            }
            if self.revived.len() > revived || !self.pending.is_empty() {
                continue;
            }
            for (side, pair) in added_pairs {
                if !self.merger.pairs.keys.contains(&pair) {
                    continue;
                }
                let Some(end) = [pair.0, pair.2].into_iter().find(|&end| merged.entity(end).is_none()) else {
                    continue;
                };
                let keeper = self.keeper(&mut keepers, side, &merged, opener)?;
                let is_certain = keeper.world.entity(end).is_some();
                let Some(fate) = is_certain.then(|| "deleted".to_owned()).or_else(|| keeper.doubt(None))
                else {
                    continue;
                };
                let (keeper, deleter) = (SIDE_NAMES[side], SIDE_NAMES[other_than(side)]);
                self.merger
                    .clash_of_pair(&pair, format!("added in {keeper}, and an end was {fate} in {deleter}"));
                if is_certain {
                    self.merger.remove_pair(&pair);
                }
            }
            self.revive_pairs(&merged);
            return self.revive_references(&merged);
        }
    }

    /// Those of the merge that only one side has.
    fn added_pairs(&self) -> Vec<(usize, PairKey)> {
        let added = self.merger.pairs.keys.iter();
        let only_side = |pair| match [OURS, THEIRS].map(|side| self.sides[side].pairs.keys.contains(pair)) {
            [true, true] => None,
            [is_ours, _] => Some(if is_ours { OURS } else { THEIRS }),
        };
        added.filter_map(|pair| Some((only_side(pair)?, pair.clone()))).collect()
    }

    /// Entities with records of their own, and parts that are marked as deleted.
    fn revive_what_files_show(&mut self) -> Result<(), FileError> {
        while let Some(using) = self.pending.pop() {
            let (id, side) = (using.target, &self.sides[using.keeper]);
            let is_deleted = match self.merger.entities.get(&id) {
                Some(entity) => entity["deleted"] == true && !side.has_deleted_part(id),
                None => side.entity(id)?.is_some_and(|entity| entity.get("part_of").is_none()),
            };
            if is_deleted {
                self.report(&using, "deleted");
            }
            if is_deleted || self.revived.contains_key(&id) {
                self.revive(id, using.keeper, using.needs_whole())?;
            } else {
                self.unjudged.push(using);
            }
        }
        Ok(())
    }

    /// A part is gone with its base, with its instance, or with the part above it.
    fn revive_causes(
        &mut self,
        world: &World,
        part: Entity,
        side: usize,
        merged: &World,
    ) -> Result<(), FileError> {
        let (mut causes, mut seen) = (vec![part], BTreeSet::new());
        while let Some(entity) = causes.pop() {
            let id = world.id(entity);
            if merged.entity(id).is_some() || !seen.insert(id) {
                continue;
            }
            if world.is_generated(entity) {
                causes.extend(world.parent(entity));
                continue;
            }
            if world.is_part(entity) {
                let above = world.parent(entity).filter(|&parent| world.is_part(parent));
                let base =
                    world.original(entity).and_then(|original| original.line().find_map(Original::entity));
                causes.extend([base, world.instance_root(entity), above].into_iter().flatten());
            }
            self.revive(id, side, true)?;
        }
        Ok(())
    }

    /// Takes an entity from `keeper`, with the overrides of its parts and, if `whole`, all under it.
    fn revive(&mut self, top: Uuid, keeper: usize, whole: bool) -> Result<(), FileError> {
        let side = &self.sides[keeper];
        let mut ids = vec![top];
        while let Some(id) = ids.pop() {
            if self.revived.get(&id).is_some_and(|&(_, was_whole)| was_whole || !whole) {
                continue;
            }
            self.revived.insert(id, (keeper, whole));
            match self.merger.entities.get_mut(&id).and_then(Value::as_object_mut) {
                Some(part) if part.contains_key("part_of") => {
                    part.remove("deleted");
                    if part.keys().all(|key| key == "id" || key == "part_of") {
                        self.merger.entities.remove(&id);
                    }
                }
                Some(_) => {}
                None if side.entity(id)?.is_some_and(|own| own.get("part_of").is_none()) => {
                    self.take(id, keeper)?
                }
                None => {}
            }
            for (key, below) in side.dependents(id) {
                if key == "part_of" {
                    self.take(below, keeper)?;
                } else if whole && !self.sides[other_than(keeper)].entities.contains_key(&below) {
                    ids.push(below);
                }
            }
        }
        Ok(())
    }

    fn take(&mut self, id: Uuid, keeper: usize) -> Result<(), FileError> {
        if let Some(entity) = self.sides[keeper].entity(id)? {
            if entity["deleted"] != true {
                self.pending.extend(uses::of_entity(keeper, id, &entity, &Value::Null));
            }
            self.merger.entities.insert(id, entity);
        }
        Ok(())
    }

    /// The pairs that went with what has come back.
    fn revive_pairs(&mut self, merged: &World) {
        for keeper in [OURS, THEIRS] {
            let is_revived = |id| is_revived(&self.revived, merged, keeper, id);
            for pair in self.sides[keeper].pairs.keys.difference(&self.sides[other_than(keeper)].pairs.keys) {
                let ends = [pair.0, pair.2];
                if ends.into_iter().any(is_revived)
                    && ends.into_iter().all(|end| merged.entity(end).is_some())
                    && !self.merger.has_rival(pair)
                {
                    self.merger.pairs.keys.insert(pair.clone());
                }
            }
        }
    }

    /// The fields that were cleared with it.
    fn revive_references(&mut self, merged: &World) -> Result<(), FileError> {
        for keeper in [OURS, THEIRS].into_iter().filter(|_| !self.revived.is_empty()) {
            let (own, other) = (&self.sides[keeper], &self.sides[other_than(keeper)]);
            let is_revived = |id| is_revived(&self.revived, merged, keeper, id);
            for (id, entity) in &mut self.merger.entities {
                if own.entities.get(id).is_some_and(|raw| !other.has_text(id, raw.get()))
                    && let Some((components, kept)) = entity.get_mut("components").zip(own.entity(*id)?)
                {
                    references::revive(components, &kept["components"], &is_revived);
                }
            }
            let mut singletons = std::mem::take(&mut self.merger.globals.singletons).into();
            references::revive(&mut singletons, &own.globals.singletons.clone().into(), &is_revived);
            if let Value::Object(singletons) = singletons {
                self.merger.globals.singletons = singletons;
            }
        }
        Ok(())
    }

    fn report(&mut self, using: &Use, fate: &str) {
        let (keeper, deleter) = (SIDE_NAMES[using.keeper], SIDE_NAMES[other_than(using.keeper)]);
        let (detail, user) = match using.field.as_str() {
            "" => (format!("{fate} in {deleter} and changed in {keeper}"), None),
            field if using.user.is_none() => {
                (format!("{fate} in {deleter}, while in {keeper} it is the {field}"), None)
            }
            field => (format!("{fate} in {deleter}, while in {keeper} it is the {field} of"), using.user),
        };
        self.merger.clashes.push(Clash { entity: Some(using.target), field: String::new(), detail, user });
    }

    fn keeper<'k>(
        &self,
        opened: &'k mut BTreeMap<usize, Keeper>,
        side: usize,
        merged: &World,
        opener: &mut Opener<'_>,
    ) -> Result<&'k Keeper, FileError> {
        if let Entry::Vacant(slot) = opened.entry(side) {
            // No entity has the nil UUID, so every model is read.
            let world = opener.open(self.sides[side].source.text, [Uuid::nil()])?;
            let doubtful = self.doubtful(&world, side, merged, opener);
            slot.insert(Keeper { world, doubtful });
        }
        Ok(&opened[&side])
    }

    /// The instances in `world` that have lost parts of a missing model, each with that model's name.
    fn doubtful(
        &self,
        world: &World,
        side: usize,
        merged: &World,
        opener: &Opener<'_>,
    ) -> BTreeMap<Uuid, String> {
        let is_newly_deleted = |&(&id, entity): &(&Uuid, &Value)| {
            entity["deleted"] == true && world.entity(id).is_none() && !self.sides[side].has_deleted_part(id)
        };
        let deleted = self.merger.entities.iter().filter(is_newly_deleted);
        let pruned: BTreeSet<Uuid> = deleted.filter_map(|(_, part)| id_in(&part["part_of"])).collect();
        let instance_of = |entity| Some(world.id(world.instance_root(entity)?));
        let has_lost_parts = |copy| {
            let mut lineage = std::iter::successors(Some(copy), |&heir| world.base(heir));
            merged.entity(world.id(copy)).is_none()
                || lineage.any(|link| instance_of(link).is_some_and(|instance| pruned.contains(&instance)))
        };
        (world.query_with_templates::<(Entity, &Model)>().iter())
            .filter(|&(copy, model)| opener.is_missing(&model.path) && has_lost_parts(copy))
            .filter_map(|(copy, model)| Some((instance_of(copy)?, model.path.to_string())))
            .collect()
    }
}

/// Whether the entity came back from `keeper`, by itself, with its instance or with a base.
fn is_revived(revived: &BTreeMap<Uuid, (usize, bool)>, merged: &World, keeper: usize, id: Uuid) -> bool {
    let entity = merged.entity(id);
    let bases = std::iter::successors(entity, |&heir| merged.base(heir).filter(|_| merged.is_part(heir)));
    let line = bases.chain(entity.and_then(|part| merged.instance_root(part)));
    line.filter_map(|link| revived.get(&merged.id(link))).any(|(side, _)| *side == keeper)
}

/// One side, opened.
struct Keeper {
    world: World,
    doubtful: BTreeMap<Uuid, String>,
}

impl Keeper {
    /// For an entity that even this side lacks: why it may still be one that the other side deleted.
    fn doubt(&self, instance: Option<Uuid>) -> Option<String> {
        let model = match instance {
            Some(instance) => self.doubtful.get(&instance),
            None => self.doubtful.values().next(),
        };
        model.map(|model| format!("perhaps deleted (the model {model}, which would tell, cannot be read)"))
    }
}
