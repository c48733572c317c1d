//! From the change log down through the changed subtrees.

use std::any::TypeId;

use glam::{DAffine3, DMat3, DVec3};
use longshot_ecs::{Change, ChangeKind, Component, ComponentId, Entity, World};
use rayon::prelude::*;

use super::deform::Due;
use super::outbox::Unsent;
use super::placed::Extra;
use super::style::Style;
use super::{Placed, Stage, lights};
use crate::asset::{self, Handle};
use crate::components::*;
use crate::materials::{MaterialSwaps, RoomFaces, Surface};
use crate::pose::Shown;
use crate::scene::Source;

/// Room for more entities to restyle than this is needed once, as a model arrives.
const KEPT_ROOM: usize = 1 << 16;
/// The moves that one thread reads at a time.
const SHARE: usize = 4096;

/// Components other than `Transform` that decide what an entity draws. Arrivals look for the same.
const STYLING: [ComponentId; 16] = [
    Mesh::ID,
    Block::ID,
    Skin::ID,
    Morph::ID,
    Model::ID,
    ModelNode::ID,
    MaterialOverride::ID,
    MaterialVariant::ID,
    MaterialSwaps::ID,
    RoomFaces::ID,
    Hidden::ID,
    Locked::ID,
    PointLight::ID,
    SpotLight::ID,
    AreaLight::ID,
    DirectionalLight::ID,
];

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    #[default]
    Nothing,
    Move,
    Restyle,
}

/// Lists that are kept between updates only so that a steady frame allocates nothing.
#[derive(Default)]
pub(super) struct Work {
    needs: Vec<Need>,
    marked: Vec<Marked>,
    levels: [Level; 2],
}

/// What is needed of an entity's place in the hierarchy, so that the world is asked only once.
#[derive(Clone, Copy)]
struct Marked {
    entity: Entity,
    parent: Option<Entity>,
    has_children: bool,
}

impl Marked {
    #[inline]
    fn of(world: &World, entity: Entity) -> Self {
        Self { entity, parent: world.parent(entity), has_children: !world.children(entity).is_empty() }
    }

    #[inline]
    fn if_shown(world: &World, entity: Entity) -> Option<Self> {
        (world.contains(entity) && !world.is_template(entity)).then(|| Self::of(world, entity))
    }
}

/// Entities of which none is above another.
#[derive(Default)]
struct Level {
    moved: Vec<Visit>,
    restyled: Vec<Visit>,
    /// Those that have children, and what each needs.
    branches: Vec<(Entity, Need)>,
    /// Their parents. Siblings that follow each other share an entry.
    parents: Vec<Entity>,
    /// Where those are, once the level before is done.
    frames: Vec<Frame>,
}

pub(super) struct Frame {
    transform: DAffine3,
    /// Whether it neither turns nor scales, as most groups do not.
    is_shift: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Visit {
    pub(super) entity: Entity,
    /// An index into its level's parents, or beyond them for a root.
    parent: u32,
}

impl Visit {
    #[inline]
    pub(super) fn within(self, frames: &[Frame], local: DAffine3) -> DAffine3 {
        match frames.get(self.parent as usize) {
            None => local,
            Some(&Frame { transform, is_shift: true }) => {
                DAffine3 { translation: local.translation + transform.translation, ..local }
            }
            Some(frame) => frame.transform * local,
        }
    }
}

impl Level {
    #[inline]
    fn push(&mut self, Marked { entity, parent, has_children }: Marked, need: Need) {
        if has_children {
            self.branches.push((entity, need));
        }
        if let Some(parent) = parent.filter(|parent| self.parents.last() != Some(parent)) {
            self.parents.push(parent);
        }
        let visit = Visit { entity, parent: parent.map_or(u32::MAX, |_| self.parents.len() as u32 - 1) };
        if need == Need::Restyle { &mut self.restyled } else { &mut self.moved }.push(visit);
    }

    fn len(&self) -> usize {
        self.moved.len() + self.restyled.len()
    }

    fn clear(&mut self) {
        self.moved.clear();
        self.restyled.clear();
        self.parents.clear();
        self.frames.clear();
    }
}

impl Work {
    pub(super) fn is_idle(&self) -> bool {
        self.marked.is_empty()
    }

    /// An entity marked between updates may have been moved since, or despawned and its index given to another.
    pub(super) fn unmark_dead(&mut self, world: &World) {
        for Marked { entity, .. } in self.marked.extract_if(.., |marked| !world.contains(marked.entity)) {
            self.needs[entity.id() as usize] = Need::Nothing;
        }
        self.marked.iter_mut().for_each(|marked| *marked = Marked::of(world, marked.entity));
    }

    #[inline]
    fn mark(&mut self, marked: Marked, need: Need) {
        let index = marked.entity.id() as usize;
        if index >= self.needs.len() {
            self.needs.resize(index + 1, Need::Nothing);
        }
        let known = &mut self.needs[index];
        if std::mem::replace(known, need.max(*known)) == Need::Nothing {
            self.marked.push(marked);
        }
    }

    #[inline]
    fn need(&self, entity: Entity) -> Need {
        self.needs.get(entity.id() as usize).copied().unwrap_or_default()
    }
}

impl Stage {
    pub(super) fn note_changes(&mut self, source: &Source, changes: &[Change]) {
        let world = &source.world;
        for run in changes.chunk_by(|a, b| a.kind == b.kind) {
            let entities = run.iter().map(|change| change.entity);
            match run[0].kind {
                ChangeKind::Component(Transform::ID) if run.len() >= 2 * SHARE => self.mark_moves(world, run),
                ChangeKind::Component(Transform::ID) => {
                    entities.for_each(|entity| self.mark(world, entity, Need::Move));
                }
                ChangeKind::Component(id) if !STYLING.contains(&id) && !self.is_extracted(id) => {}
                ChangeKind::Despawned => entities.for_each(|entity| {
                    self.forget(entity);
                    self.forget_material(entity);
                }),
                ChangeKind::Template => entities.for_each(|entity| match world.is_template(entity) {
                    true => self.forget(entity),
                    false => self.mark(world, entity, Need::Restyle),
                }),
                ChangeKind::Spawned | ChangeKind::Moved | ChangeKind::Component(_) => {
                    entities.for_each(|entity| self.mark(world, entity, Need::Restyle));
                }
                ChangeKind::Pairs => entities.for_each(|entity| {
                    if self.may_wear(source, entity) {
                        self.mark(world, entity, Need::Restyle);
                    }
                }),
                _ => {}
            }
            let may_change_materials = match run[0].kind {
                ChangeKind::Component(id) => {
                    id == Surface::ID || self.paintings.iter().any(|own| own.component == id)
                }
                ChangeKind::Renamed | ChangeKind::Template => true,
                _ => false,
            };
            if may_change_materials {
                run.iter().for_each(|change| self.material_changed(source, change.entity));
            }
        }
        for &(entity, kind) in &source.pose.touched {
            if kind == TypeId::of::<Surface>() || self.paintings.iter().any(|own| own.type_id == kind) {
                self.material_changed(source, entity);
            }
            self.mark(
                world,
                entity,
                if kind == TypeId::of::<Transform>() { Need::Move } else { Need::Restyle },
            );
        }
    }

    pub(crate) fn is_extracted(&self, component: ComponentId) -> bool {
        self.tables.iter().any(|table| table.reads(component))
    }

    pub(crate) fn restyle_later(&mut self, world: &World, entity: Entity) {
        self.mark(world, entity, Need::Restyle);
    }

    #[inline]
    fn mark(&mut self, world: &World, entity: Entity, need: Need) {
        Marked::if_shown(world, entity).into_iter().for_each(|marked| self.work.mark(marked, need));
    }

    /// Reading their places in the hierarchy is most of the work, and is done on all cores.
    fn mark_moves(&mut self, world: &World, changes: &[Change]) {
        let read = |share: &[Change]| {
            let mut found = Vec::with_capacity(share.len());
            found.extend(share.iter().filter_map(|change| Marked::if_shown(world, change.entity)));
            found
        };
        for share in changes.par_chunks(SHARE).map(read).collect::<Vec<_>>() {
            share.into_iter().for_each(|marked| self.work.mark(marked, Need::Move));
        }
    }

    pub(super) fn propagate(&mut self, source: &Source) {
        let world = &source.world;
        let [mut level, mut next] = std::mem::take(&mut self.work.levels);
        // The last parent that was looked at, and whether nothing at or above it is marked.
        let mut above = (None, true);
        for marked @ Marked { entity, parent, .. } in self.work.marked.iter().copied() {
            if parent != above.0 {
                above = (parent, world.ancestors(entity).all(|link| self.work.need(link) == Need::Nothing));
            }
            if above.1 {
                level.push(marked, self.work.need(entity));
            }
        }
        while level.len() > 0 {
            let frame = |&parent: &Entity| {
                let transform = self.world_transform(parent).unwrap_or(DAffine3::IDENTITY);
                Frame { transform, is_shift: transform.matrix3 == DMat3::IDENTITY }
            };
            level.frames.extend(level.parents.iter().map(frame));
            for (entity, need) in level.branches.drain(..) {
                for &child in world.children(entity).iter().filter(|&&child| !world.is_template(child)) {
                    next.push(Marked::of(world, child), need.max(self.work.need(child)));
                }
            }
            self.shift(source, &mut level.moved, &level.frames);
            let restyled = level.restyled.len();
            self.place_arrivals(source, &mut level.restyled, |visit, local| {
                visit.within(&level.frames, local)
            });
            self.visited += (restyled - level.restyled.len()) as u64;
            level.restyled.shrink_to(KEPT_ROOM);
            for &visit in &level.restyled {
                let transform = visit.within(&level.frames, source.local_transform(visit.entity));
                self.restyle(source, visit.entity, transform);
            }
            self.visited += level.len() as u64;
            level.clear();
            std::mem::swap(&mut level, &mut next);
        }
        for Marked { entity, .. } in self.work.marked.drain(..) {
            self.work.needs[entity.id() as usize] = Need::Nothing;
        }
        self.work.levels = [level, next];
    }

    fn parent_of(&self, world: &World, entity: Entity) -> Option<&Placed> {
        self.placed(world.parent(entity)?)
    }

    fn restyle(&mut self, source: &Source, entity: Entity, transform: DAffine3) {
        let (world, changes) = (&source.world, self.changes_of(source, entity));
        let parent = self.parent_of(world, entity);
        let is_off =
            source.pose.get(entity).map_or_else(|| world.has::<Hidden>(entity), |Shown(shown)| !shown);
        let hidden = parent.is_some_and(|parent| parent.hidden) || is_off;
        let locked = parent.is_some_and(|parent| parent.locked) || world.has::<Locked>(entity);
        let model = if world.has::<Model>(entity) {
            Some(entity)
        } else {
            parent.and_then(|parent| parent.extra().model)
        };
        let style = Style::below(
            parent.and_then(|parent| parent.extra().style.as_ref()),
            changes,
            source.get::<MaterialVariant>(entity).as_deref(),
            source.pose.get(entity),
        );
        let inherited = parent.and_then(|parent| parent.extra.clone());
        let has_extracts =
            self.tables.iter_mut().fold(false, |any, table| table.review(source, entity) | any);
        if has_extracts {
            self.dress_extracts(source, entity, style.as_deref());
        }
        let is_drawn = !hidden && !self.aside.contains(&entity);
        let drawn = if is_drawn { self.drawn_by(source, entity, style.as_deref()) } else { None };
        let (mesh, block_size) = drawn.map_or((None, DVec3::ZERO), |(mesh, size)| (Some(mesh), size));
        let deforms =
            self.review_deformer(source, entity, model, mesh.as_ref().filter(|_| block_size == DVec3::ZERO));
        let light = if hidden { None } else { lights::of(self, source, entity, &transform) };
        let has_light = light.is_some();
        self.set_light(entity, light);

        let slot = self.table.entry(entity.id());
        let deformation = slot.extra().deformation.clone().filter(|_| deforms);
        let known = [slot.extra.as_ref(), inherited.as_ref(), self.last_extra.as_ref()];
        let extra = Extra { model, style, block_size, deformation }.shared(known);
        if !deforms {
            self.last_extra.clone_from(&extra);
        }
        let is_model_node = world.has::<ModelNode>(entity);
        let new =
            Placed { entity, transform, hidden, locked, has_light, has_extracts, is_model_node, mesh, extra };
        let unsent = if new.mesh != slot.mesh || new.deformation().is_some() != slot.deformation().is_some() {
            Some(Unsent::Instance)
        } else {
            (new.mesh.is_some() && new.drawn_transform() != slot.drawn_transform())
                .then_some(Unsent::Transform)
        };
        let (was_joint_of, is_joint_of) =
            (slot.extra().model.filter(|_| slot.is_model_node), model.filter(|_| is_model_node));
        let due = if was_joint_of == is_joint_of { Due::Pose } else { Due::Bind };
        self.deformers.note(was_joint_of, due);
        self.deformers.note(is_joint_of, due);
        *slot = new;
        if let Some(unsent) = unsent {
            self.instance_changed(entity, unsent);
        }
    }

    /// The entity's mesh, and its size if it is a block.
    fn drawn_by(
        &mut self,
        source: &Source,
        entity: Entity,
        style: Option<&Style>,
    ) -> Option<(Handle<asset::Mesh>, DVec3)> {
        if let Some(block) = source.get::<Block>(entity) {
            return Some((self.derived.block(&block, style), block.size));
        }
        let (mesh, variants) = if let Some(made) = self.tables.iter().find_map(|table| table.mesh(entity)) {
            (made.clone(), &[][..])
        } else {
            let wanted = source.get::<Mesh>(entity)?;
            let model = source.assets.model(&wanted.model)?;
            (model.meshes.get(wanted.index as usize)?.clone(), &model.variants[..])
        };
        Some((
            if let Some(style) = style { self.derived.styled(&mesh, style, variants) } else { mesh },
            DVec3::ZERO,
        ))
    }
}
