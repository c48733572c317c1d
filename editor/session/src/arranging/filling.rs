//! Keeps the copies of each array as it says, in the step that changes it, whatever makes the change.

use std::sync::Arc;

use glam::DVec3;
use indexmap::IndexSet;
use longshot_ecs::{
    Batch, Change, ChangeKind, Commands, Component, ComponentOverride, DynComponent, Edit, Entity, Error,
    Override, Place, Record, Result, Uuid, World,
};
use longshot_scene::components::{Array, ArrayCopy, ArrayLayout, Path, Transform};
use longshot_scene::{Ray, Scene};
use rustc_hash::FxHashMap;

use super::prefabs::instance_name;
use crate::document::FollowUp;
use crate::picking::hit_or_ground;

/// A copy steps up onto what is this many metres above its place in the pattern, such as a kerb.
const STEP_UP: f64 = 0.5;
/// And onto a hill of this height.
const HILL: f64 = 1e4;

type Places = Vec<([u32; 3], Transform)>;

pub(super) const FILL_ARRAYS: FollowUp = FollowUp {
    name: "Fill Arrays",
    before: |scene| {
        let before = scene.world().change_cursor();
        Box::new(move |scene, _| follow(scene, scene.world().changes_since(before)?))
    },
};

fn follow(scene: &Scene, changes: &[Change]) -> Option<Commands> {
    let world = scene.world();
    world.entities_with(Array::ID).next()?;
    let mut carried = FxHashMap::<_, Vec<_>>::default();
    for (entity, _) in world.query::<(Entity, &Array)>().iter().filter(|(_, array)| array.on_ground) {
        let line = [entity].into_iter().chain(world.ancestors(entity));
        line.for_each(|link| carried.entry(link).or_default().push(entity));
    }
    let (mut due, mut arrived, mut moved) = (IndexSet::new(), IndexSet::new(), Vec::new());
    for &Change { entity, kind } in changes {
        let is_along =
            |entity: &Entity| world.get::<Array>(*entity).is_some_and(|a| a.layout == ArrayLayout::Path);
        match kind {
            ChangeKind::Component(Array::ID) => _ = due.insert(entity),
            ChangeKind::Component(Path::ID) => {
                due.extend(world.children(entity).iter().copied().filter(is_along))
            }
            ChangeKind::Component(ArrayCopy::ID) if is_loose(world, entity) => {
                due.extend(world.parent(entity))
            }
            ChangeKind::Component(Transform::ID) => {
                due.extend(carried.get(&entity).into_iter().flatten());
                moved.extend(is_loose(world, entity).then_some(entity));
            }
            ChangeKind::Moved => due.extend(Some(entity).filter(is_along)),
            ChangeKind::Spawned if world.has::<Array>(entity) => _ = arrived.insert(entity),
            _ => {}
        }
    }
    due.extend(
        arrived.iter().filter(|&&new| world.get::<Array>(new).is_some_and(|array| array.filled == [0; 3])),
    );
    moved.retain(|&copy| {
        let is_left_alone =
            |array| world.has::<Array>(array) && !due.contains(&array) && !arrived.contains(&array);
        world.parent(copy).is_some_and(is_left_alone)
    });
    // An instance gets its copies from its prefab, unless its array differs. Prefabs go first.
    due.retain(|&array| world.original(array).is_none() || world.is_overridden(array, Array::NAME));
    due.sort_by_key(|&array| !world.is_template(array));
    if due.is_empty() && moved.is_empty() {
        return None;
    }
    let (mut commands, moved) =
        (Commands::new(), Vec::from_iter(moved.into_iter().map(|copy| world.id(copy))));
    commands.push(move |edit| {
        moved
            .into_iter()
            .try_for_each(|id| edit.update(edit.require(id)?, |copy: &mut ArrayCopy| copy.pinned = true))
    });
    for (id, places) in due.into_iter().filter_map(|array| Some((world.id(array), places(scene, array)?))) {
        commands.push(move |edit| {
            let Some(array) = edit.entity(id) else { return Ok(()) };
            fill(edit, array, places.map_err(Error::refused)?)
        });
    }
    Some(commands)
}

/// Whether the entity is a copy that its array places.
fn is_loose(world: &World, entity: Entity) -> bool {
    world.get::<ArrayCopy>(entity).is_some_and(|copy| !copy.pinned)
}

/// `None` while it lacks its source or its path: its copies then stay as they are.
fn places(scene: &Scene, entity: Entity) -> Option<Result<Places, String>> {
    let world = scene.world();
    let array = world.cloned::<Array>(entity).filter(|array| world.entity(array.source).is_some())?;
    let path = world.parent(entity).and_then(|parent| world.cloned::<Path>(parent));
    if array.layout == ArrayLayout::Path && path.as_ref().is_none_or(|path| path.points.is_empty()) {
        return None;
    }
    let frame = scene.world_transform(entity);
    let up = Some(frame.matrix3.inverse() * DVec3::Y).filter(|up| up.is_finite());
    let up = up.filter(|_| array.on_ground && !world.is_template(entity));
    let place = |(cell, mut stand): ([u32; 3], Transform)| {
        if let Some(up) = up {
            let foot = frame.transform_point3(stand.translation);
            let layer = DVec3::Y * array.spacing.y * f64::from(cell[2]);
            stand.translation += rise(scene, entity, foot - layer).map_or(DVec3::ZERO, |rise| up * rise);
        }
        (cell, array.copy_in(&stand))
    };
    Some(array.stands(path.as_ref()).map(|stands| stands.into_iter().map(place).collect()))
}

/// How far above `foot` the ground is. No array's copies count as ground, and only a solid such as a hill buries a foot.
fn rise(scene: &Scene, array: Entity, foot: DVec3) -> Option<f64> {
    let world = scene.world();
    let down = |height| Ray::new(foot + DVec3::Y * height, DVec3::NEG_Y);
    let is_ground = |entity| {
        ![entity].into_iter().chain(world.ancestors(entity)).any(|e| e == array || world.has::<ArrayCopy>(e))
    };
    let near = scene.cast_ray(&down(STEP_UP), is_ground);
    let hill = || scene.cast_ray(&down(HILL), |entity| scene.solid(entity).is_some() && is_ground(entity));
    let hill = near.is_none().then(hill).flatten().map(|hit| hit.position);
    let ground = hill.or_else(|| Some(hit_or_ground(scene, &down(STEP_UP), near)?.position));
    // Less than this is the rounding of the ray.
    ground.map(|ground| ground.y - foot.y).filter(|rise| rise.abs() > 1e-9)
}

fn fill(edit: &mut Edit, entity: Entity, places: Places) -> Result<()> {
    let Some(array) = edit.cloned::<Array>(entity) else { return Ok(()) };
    let source = edit.require(array.source.0)?;
    let filled = places.last().map_or([0; 3], |(last, _)| last.map(|nth| nth + 1));
    let is_within = |cell: [u32; 3], extents: [u32; 3]| (0..3).all(|way| cell[way] < extents[way]);
    let nth = |cell: [u32; 3]| (cell[0] + filled[0] * (cell[1] + filled[1] * cell[2])) as usize;
    let tagged = |&child: &Entity| Some((child, edit.cloned::<ArrayCopy>(child)?));
    let copies = Vec::from_iter(edit.children(entity).iter().filter_map(tagged));
    let mut is_wanted = Vec::from_iter(places.iter().map(|(cell, _)| !is_within(*cell, array.filled)));
    let (mut surplus, mut name) = (Vec::new(), None);
    for (copy, ArrayCopy { pinned, cell }) in copies {
        if !is_within(cell, filled) {
            surplus.extend((!pinned).then_some(copy));
            continue;
        }
        is_wanted[nth(cell)] = false;
        let base = edit.base(copy).filter(|_| !edit.is_part(copy));
        if base.is_some_and(|base| base != source && edit.id(base) == array.filled_with.0) {
            edit.set_base(copy, Some(source))?;
            edit.rename(copy, &instance_name(edit, source))?;
        }
        if edit.base(copy) == Some(source) {
            name.get_or_insert_with(|| edit.name(copy).to_owned());
        }
        if !pinned {
            edit.set(copy, places[nth(cell)].1)?;
        }
    }
    if !surplus.is_empty() {
        edit.despawn_all(&surplus)?;
    }

    let name = name.unwrap_or_else(|| instance_name(edit, source));
    let within = edit.instance_root(entity).filter(|_| edit.is_part(entity)).map(|whole| edit.id(whole));
    let (mut batch, under) =
        (Batch::new(), Place { parent: Some(edit.id(entity)), within, order: Place::LAST });
    for ((cell, place), _) in places.into_iter().zip(is_wanted).filter(|(_, is_wanted)| *is_wanted) {
        let mut record = Record::new(Uuid::new_v4());
        let mut overrides = Override::new(record.id);
        for value in [DynComponent::new(place), DynComponent::new(ArrayCopy { pinned: false, cell })] {
            overrides.set_component(ComponentOverride { value, fields: Some(u64::MAX) });
        }
        (record.own, record.is_a) = (Some((name.as_str().into(), under)), Some(array.source.0));
        record.overrides = Some(Arc::new(overrides));
        batch.push_record(record);
    }
    if !batch.is_empty() {
        edit.spawn_batch(None, batch)?;
    }
    edit.set(entity, Array { filled, filled_with: array.source, ..array })
}
