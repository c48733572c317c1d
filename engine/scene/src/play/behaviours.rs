//! Spin, Orbit and Follow.

use glam::{DAffine3, DQuat, DVec3};
use longshot_ecs::{Component, Edit, Entity, EntityRef, Query, Result, Schedule, Scope, Tick, With};
use rustc_hash::FxHashMap;

use super::System;
use crate::components::Transform;
use crate::timeline::{OnTimeline, point_in};
use crate::{Stage, View};

/// Turns the entity during Play, or with OnTimeline on the timeline.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Spin {
    /// In the entity's own frame.
    pub axis: DVec3,
    /// Counter-clockwise, seen from the tip of the axis.
    #[reflect(unit = "°/s", min = -1e9, max = 1e9)]
    pub degrees_per_second: f64,
}

impl Default for Spin {
    fn default() -> Self {
        Self { axis: DVec3::Y, degrees_per_second: 90.0 }
    }
}

/// Carries the entity round a centre at the distance that it has, during Play or with OnTimeline on the timeline.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Orbit {
    /// What it circles; without one, the origin of its parent.
    pub target: EntityRef,
    /// In the frame of its parent.
    pub axis: DVec3,
    /// Counter-clockwise, seen from the tip of the axis.
    #[reflect(unit = "°/s", min = -1e9, max = 1e9)]
    pub degrees_per_second: f64,
    /// Whether it keeps one side toward the centre, as the moon does.
    pub turn: bool,
    /// Where the centre was a tick ago, so that the entity travels along with it.
    #[reflect(skip)]
    pub last_centre: Option<DVec3>,
}

impl Default for Orbit {
    fn default() -> Self {
        Self {
            target: EntityRef::NONE,
            axis: DVec3::Y,
            degrees_per_second: 30.0,
            turn: true,
            last_centre: None,
        }
    }
}

/// Trails another entity during Play, or with OnTimeline on the timeline.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Follow {
    /// What it follows.
    pub target: EntityRef,
    /// Where it wants to be, along the target's own axes.
    #[reflect(unit = "m", min = -1e13, max = 1e13)]
    pub offset: DVec3,
    /// The time in which it closes about two thirds of the gap; 0 keeps up exactly.
    #[reflect(unit = "s", min = 0.0)]
    pub lag: f64,
    /// Whether it keeps facing the target.
    pub look_at: bool,
}

impl Default for Follow {
    fn default() -> Self {
        Self { target: EntityRef::NONE, offset: DVec3::new(0.0, 2.0, 5.0), lag: 0.25, look_at: true }
    }
}

/// After the built-in phases, so that the behaviours see what other systems have done.
const PHASE: &str = "behaviours";

/// Adds the systems of Spin, Orbit and Follow. Keyed values of their fields count. They pass over what is
/// [`OnTimeline`].
pub fn add_behaviours(systems: &mut Schedule<Stage>) -> Result<()> {
    systems.add_phase(PHASE, Schedule::POST_UPDATE)?;
    let all = [
        System::new("spin", Query::<(Entity, &mut Transform, &Spin)>::new().without::<OnTimeline>(), spin),
        System::new(
            "orbit",
            Query::<(Entity, &mut Transform, &mut Orbit)>::new().without::<OnTimeline>(),
            orbit,
        )
        .reads_fresh_context(),
        System::exclusive("carry satellites", carry_satellites).reads_fresh_context().only_with::<Orbit>(),
        System::new(
            "follow",
            Query::<(Entity, &mut Transform, &Follow)>::new().without::<OnTimeline>(),
            follow,
        )
        .reads_fresh_context(),
    ];
    all.into_iter().try_for_each(|system| systems.add_system(system.in_phase(PHASE)).map(drop))
}

#[inline]
fn turn(axis: DVec3, degrees: f64) -> DQuat {
    let Some(axis) = (axis.length_squared() == 1.0).then_some(axis).or_else(|| axis.try_normalize()) else {
        return DQuat::IDENTITY;
    };
    let half = degrees.to_radians() / 2.0;
    if half.abs() > 0.1 {
        return DQuat::from_axis_angle(axis, 2.0 * half);
    }
    // For the turn of one tick these series are exact to the last bit, and far quicker than the functions.
    let series = |divisors: [f64; 5]| {
        divisors.iter().rev().fold(1.0, |rest, by| 1.0 - half * half * (1.0 / by) * rest)
    };
    let (sine, cosine) =
        (half * series([6.0, 20.0, 42.0, 72.0, 110.0]), series([2.0, 12.0, 30.0, 56.0, 90.0]));
    DQuat::from_vec4((axis * sine).extend(cosine))
}

#[inline]
fn spin((entity, transform, spin): (Entity, &mut Transform, &Spin), scope: &mut Scope<'_, Stage>) {
    let spin = scope.context.animated(entity).unwrap_or(spin);
    let turn = turn(spin.axis, spin.degrees_per_second * scope.tick.delta);
    transform.rotation = Transform::unit(transform.rotation * turn);
}

fn orbit((entity, transform, own): (Entity, &mut Transform, &mut Orbit), scope: &mut Scope<'_, Stage>) {
    let orbit = *scope.context.animated(entity).unwrap_or(&*own);
    let target = target_of(scope, entity, orbit.target);
    let centre = target.and_then(|target| point_in(&parent_frame(scope, entity), target.translation));
    let turn = turn(orbit.axis, orbit.degrees_per_second * scope.tick.delta);
    let from_centre = transform.translation - centre.and(own.last_centre).or(centre).unwrap_or_default();
    transform.translation = centre.unwrap_or_default() + turn * from_centre;
    if orbit.turn {
        transform.rotation = (turn * transform.rotation).normalize();
    }
    own.last_centre = centre;
}

/// Centres may have orbited too, and take their satellites along. Each depends on those before, so this runs alone.
fn carry_satellites(edit: &mut Edit<'_>, stage: &Stage, _: Tick) -> Result<()> {
    /// How far a satellite goes in its parent's frame and in the world, and its centre then.
    type Carried = FxHashMap<Entity, (DVec3, DVec3, DVec3)>;
    let place = |entity: Entity, carried: &Carried| {
        let line = std::iter::once(entity).chain(edit.ancestors(entity));
        let shift: DVec3 = line.filter_map(|link| Some(carried.get(&link)?.1)).sum();
        stage.world_transform(entity).map(|place| DAffine3::from_translation(shift) * place)
    };
    let mut carried = Carried::default();
    for (entity, orbit, _) in &mut edit.query::<(Entity, &Orbit, &Transform)>() {
        let frame = edit.parent(entity).and_then(|parent| place(parent, &carried)).unwrap_or_default();
        if let Some(before) = orbit.last_centre
            && let Some(target) = edit.entity(orbit.target).and_then(|target| place(target, &carried))
            && let Some(centre) = point_in(&frame, target.translation).filter(|&centre| centre != before)
        {
            carried.insert(entity, (centre - before, frame.transform_vector3(centre - before), centre));
        }
    }
    if carried.is_empty() {
        return Ok(());
    }
    edit.par_update::<Transform, With<Entity, &Orbit>>(|transform, entity| {
        transform.translation += carried.get(&entity).map_or(DVec3::ZERO, |way| way.0);
    })?;
    edit.par_update::<Orbit, Entity>(|orbit, entity| {
        orbit.last_centre = carried.get(&entity).map(|way| way.2).or(orbit.last_centre);
    })
}

fn follow((entity, transform, follow): (Entity, &mut Transform, &Follow), scope: &mut Scope<'_, Stage>) {
    let follow = scope.context.animated(entity).unwrap_or(follow);
    let Some(target) = target_of(scope, entity, follow.target) else { return };
    let frame = parent_frame(scope, entity);
    let places = [target.translation, target.translation + target.rotation * follow.offset];
    let [Some(centre), Some(wanted)] = places.map(|place| point_in(&frame, place)) else { return };
    let gap_left = if follow.lag > 0.0 { (-scope.tick.delta / follow.lag).exp() } else { 0.0 };
    transform.translation = wanted + (transform.translation - wanted) * gap_left;
    if follow.look_at && centre != transform.translation {
        transform.rotation = View::facing(centre - transform.translation);
    }
}

fn parent_frame(scope: &Scope<'_, Stage>, entity: Entity) -> DAffine3 {
    scope.parent(entity).and_then(|parent| scope.context.world_transform(parent)).unwrap_or_default()
}

/// Where a target is in the world. One that moves with `entity` could never be reached, and does not count.
fn target_of(scope: &Scope<'_, Stage>, entity: Entity, target: EntityRef) -> Option<Transform> {
    let target = scope.entity(target).filter(|&target| !scope.is_within(target, entity))?;
    Some(Transform::from_affine(&scope.context.world_transform(target)?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Scene;

    #[test]
    fn a_moon_keeps_its_distance_from_a_moving_planet_and_a_chaser_keeps_up() {
        let mut scene = Scene::new();
        let mut edit = scene.world_mut().edit();
        let planet = edit.spawn("Planet", None, (Transform::at(DVec3::X * 100.0), Orbit::default())).unwrap();
        let target = edit.id(planet).into();
        let orbit = Orbit { target, degrees_per_second: 90.0, ..Orbit::default() };
        let moon = edit.spawn("Moon", None, (Transform::at(DVec3::X * 102.0), orbit)).unwrap();
        let orbit = Orbit { target: edit.id(moon).into(), ..Orbit::default() };
        let probe = edit.spawn("Probe", None, (Transform::at(DVec3::X * 102.5), orbit)).unwrap();
        let follow = Follow { target, lag: 0.0, ..Follow::default() };
        let chaser = edit.spawn("Chaser", None, (Transform::IDENTITY, follow)).unwrap();
        let top = edit.spawn("Top", None, (Transform::IDENTITY, Spin::default())).unwrap();
        let mut systems = Schedule::default();
        add_behaviours(&mut systems).unwrap();
        for _ in 0..180 {
            scene.run_systems(&systems, Tick::new(0.0, 1.0 / 60.0)).unwrap();
        }
        scene.update();
        let at = |entity| scene.world_transform(entity).translation;
        assert!(at(planet).abs_diff_eq(DVec3::NEG_Z * 100.0, 1e-9));
        assert!((at(moon) - at(planet)).abs_diff_eq(DVec3::Z * 2.0, 1e-9));
        assert!((at(probe) - at(moon)).abs_diff_eq(DVec3::NEG_Z * 0.5, 1e-9));
        assert!((at(chaser) - at(planet)).abs_diff_eq(DVec3::new(5.0, 2.0, 0.0), 1e-9));
        assert!(scene.world_transform(top).matrix3.x_axis.abs_diff_eq(DVec3::Z, 1e-9));
    }
}
