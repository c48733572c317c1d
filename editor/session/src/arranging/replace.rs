//! Putting instances of a model or a prefab in the place of the selection.

use glam::{DQuat, DVec3};
use longshot_ecs::{Component, ComponentId, Edit, Entity, Result, World};
use longshot_scene::components::*;
use longshot_scene::materials::{MaterialSwaps, RoomFaces};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::arranging;
use super::prefabs::{instance_name, prefab_for, refuse_part, take_off_material};
use crate::actions::shared::NOTHING_MOVABLE;
use crate::selected::step_name;
use crate::tools::{Hull, Target, targets};
use crate::{CommandError, CommandResult, Session};

/// What a thing is, and so loses. What it does, such as its keys and behaviours, it keeps.
const NATURE: [ComponentId; 16] = [
    Block::ID,
    Model::ID,
    Mesh::ID,
    Skin::ID,
    Morph::ID,
    Pivot::ID,
    MaterialOverride::ID,
    MaterialVariant::ID,
    MaterialSwaps::ID,
    RoomFaces::ID,
    PointLight::ID,
    SpotLight::ID,
    AreaLight::ID,
    DirectionalLight::ID,
    LightProfile::ID,
    Camera::ID,
];

pub(super) fn register(session: &mut Session) {
    let with_last = |session: &mut Session| {
        let last = session.selection.primary().ok_or("Nothing is selected")?;
        session.replace_selection(session.active().world().require(last)?)
    };
    let command = arranging("replace_with_last", "Replace with Last Selected", 30, with_last)
        .help("Make the rest of the selection instances of what was selected last.")
        .needs(
            |session| session.selection.len() > 1,
            "select what is to be replaced, and then its replacement",
        );
    session.commands.add(command);

    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Replace {
        target: String,
    }
    session.add_method("replace", |session, Replace { target }| {
        session.cancel_drag();
        session.replace_selection(session.active().world().lookup(&target)?)?;
        Ok(serde_json::Value::Null)
    });
}

/// What takes the others' places.
#[derive(Clone, Copy)]
struct Sample {
    /// In the world.
    scale: DVec3,
    /// Where it stands at that scale, from its origin and unturned.
    foot: DVec3,
}

impl Sample {
    /// As `with` is in the scene. A prefab is as its first instance is, or as an import would make it.
    fn of(session: &mut Session, with: Entity) -> Result<Self> {
        let world = session.active().world();
        let measure = |session: &Session, entity| {
            let scene = session.active().scene();
            let Transform { rotation, scale, .. } = Transform::from_affine(&scene.world_transform(entity));
            let hull = Hull::of(scene, entity, rotation);
            (Self { scale: scale.abs(), foot: hull.foot() * scale.signum() }, hull.bounds)
        };
        if !world.is_template(with) {
            return Ok(measure(session, with).0);
        }
        let placed =
            world.heirs(with).filter(|&heir| !world.is_template(heir) && !world.has::<ArrayCopy>(heir));
        let first = placed.min_by_key(|&heir| (world.depth(heir), world.sibling_index(heir), world.id(heir)));
        let (first, is_model) = (first.map(|first| measure(session, first).0), world.has::<Model>(with));
        // A template is not drawn and has no bounds, so an instance is made and taken back.
        session.document.begin("Measure");
        let trial = session.document.amend(|edit| edit.instantiate("", None, with));
        let measured = trial.map(|trial| measure(session, trial));
        session.document.cancel();
        let (own, bounds) = measured?;
        let handy = DVec3::splat(if is_model { session.import_scale(&bounds) } else { 1.0 });
        let factor =
            first.map(|first| first.scale / own.scale).filter(|factor| factor.is_finite()).unwrap_or(handy);
        Ok(Self { scale: own.scale * factor, foot: own.foot * factor })
    }
}

/// The selection's tops, with an array in place of its copies where those are all there.
fn things(session: &Session, with: Entity) -> Vec<Target> {
    let (scene, world) = (session.active().scene(), session.active().world());
    let mut things = targets(session);
    things.retain(|thing| !world.is_within(with, thing.entity));
    let array_of =
        |entity| world.parent(entity).filter(|&a| world.has::<ArrayCopy>(entity) && world.has::<Array>(a));
    let mut chosen = indexmap::IndexMap::<_, usize>::new();
    things
        .iter()
        .filter_map(|thing| array_of(thing.entity))
        .for_each(|array| *chosen.entry(array).or_default() += 1);
    chosen.retain(|&array, count| *count == world.children(array).len());
    things.retain(|thing| array_of(thing.entity).is_none_or(|array| !chosen.contains_key(&array)));
    things.extend(chosen.into_keys().filter_map(|array| Target::of(scene, array)));
    things
}

/// Each thing's size beside the mean of those with its base, so that a varied wood stays varied.
fn sizes(world: &World, things: &[Target]) -> Vec<f64> {
    let size = |thing: &Target| thing.placed.local.scale.length();
    let mut sums = FxHashMap::<_, (f64, f64)>::default();
    for (base, thing) in things.iter().filter_map(|thing| Some((world.base(thing.entity)?, thing))) {
        let (sum, count) = sums.entry(base).or_default();
        (*sum, *count) = (*sum + size(thing), *count + 1.0);
    }
    let share = |thing: &Target| {
        let (sum, count) = sums.get(&world.base(thing.entity)?)?;
        Some(size(thing) * count / sum).filter(|share| share.is_normal() && (share - 1.0).abs() > 1e-9)
    };
    things.iter().map(|thing| share(thing).unwrap_or(1.0)).collect()
}

impl Session {
    /// Makes each selected thing an instance of `with`, standing where it stood, as one undo step. `with` is a prefab,
    /// a model, or something in the scene. An array gets it as its source.
    pub fn replace_selection(&mut self, with: Entity) -> Result<(), CommandError> {
        let things = things(self, with);
        if things.is_empty() {
            return Err(NOTHING_MOVABLE.into());
        }
        things.iter().try_for_each(|thing| refuse_part(self.active().world(), thing.entity))?;
        let sample = Sample::of(self, with)?;
        replace(self, &things, with, sample)
    }
}

fn replace(session: &mut Session, things: &[Target], with: Entity, sample: Sample) -> CommandResult {
    let scene = session.active().scene();
    let place = |(&Target { placed, entity, .. }, size): (&Target, f64)| {
        let (hull, signs) = (Hull::of(scene, entity, placed.orientation()), placed.local.scale.signum());
        let above = DVec3::from([0, 1, 2].map(|axis| placed.parent.matrix3.col(axis).length()));
        let scale = Some(sample.scale * size * signs / above).filter(|scale| scale.is_finite());
        let shift = hull.axes * (hull.foot() - sample.foot * size * signs);
        Transform { scale: scale.unwrap_or(sample.scale), ..placed.moved(shift) }
    };
    let places: Vec<_> = things.par_iter().zip(sizes(scene.world(), things)).map(place).collect();
    let world = scene.world();
    // A procedural mesh or a solid comes from a component that only its plugin can name.
    let shapes = |entity| {
        let own = world.components(entity).into_iter();
        Vec::from_iter(
            own.filter(|c| NATURE.contains(&c.id) || scene.takes_shape_from(entity, c.id)).map(|c| c.name),
        )
    };
    let lost = Vec::from_iter(things.iter().map(|thing| shapes(thing.entity)));
    let playhead = crate::timeline::playhead::Playhead::of(session, things.iter().map(|thing| thing.entity));
    let step = step_name(session, "Replace", things.iter().map(|thing| thing.id));
    session.active_mut().edit(&step, |edit| {
        let prefab = if edit.is_template(with) { with } else { prefab_for(edit, with)? };
        let name = instance_name(edit, prefab);
        let plain = things.iter().map(|thing| thing.entity);
        let plain =
            plain.filter(|&entity| edit.instance_root(entity).is_none() && !edit.has::<Array>(entity));
        let contents = Vec::from_iter(plain.flat_map(|entity| edit.children(entity).iter().copied()));
        edit.despawn_all(&contents)?;
        for ((&Target { entity, .. }, place), lost) in things.iter().zip(places).zip(lost) {
            if edit.has::<Array>(entity) {
                give_source(edit, entity, prefab, sample)?;
                continue;
            }
            let is_instance = edit.instance_root(entity).is_some();
            for name in lost {
                if is_instance { edit.revert(entity, name) } else { edit.remove_component(entity, name) }?;
            }
            take_off_material(edit, entity)?;
            if edit.base(entity) != Some(prefab) {
                edit.set_base(entity, Some(prefab))?;
                edit.rename(entity, &name)?;
            }
            playhead.place(edit, entity, place)?;
        }
        Ok(())
    })?;
    playhead.hold_places(session);
    Ok(())
}

fn give_source(edit: &mut Edit, entity: Entity, prefab: Entity, sample: Sample) -> Result<()> {
    let (source, frame) = (edit.id(prefab).into(), longshot_scene::world_transform(edit, entity));
    let above = Transform::from_affine(&frame).scale.abs().max(DVec3::splat(f64::MIN_POSITIVE));
    edit.update(entity, |array: &mut Array| {
        let rotation: DQuat = array.each.rotation;
        array.source = source;
        array.each =
            Transform { translation: rotation * -sample.foot / above, rotation, scale: sample.scale / above };
    })
}
