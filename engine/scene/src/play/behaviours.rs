//! Spin, Orbit and Follow.

use glam::{DQuat, DVec3};
use longshot_ecs::{Component, Entity, EntityRef, Result};

use crate::components::Transform;
use crate::timeline::{parent_frame, point_in};
use crate::{Scene, View};

/// Turns the entity during Play.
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

/// Carries the entity round a centre during Play, at the distance that it has.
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

/// Trails another entity during Play.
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

/// Runs the built-in behaviours for `seconds`. Keyed values of their fields count.
pub fn run_behaviours(scene: &mut Scene, seconds: f64) -> Result<()> {
    spin(scene, seconds)?;
    orbit(scene, seconds)?;
    follow(scene, seconds)
}

fn turn(axis: DVec3, degrees: f64) -> DQuat {
    axis.try_normalize().map_or(DQuat::IDENTITY, |axis| DQuat::from_axis_angle(axis, degrees.to_radians()))
}

fn spin(scene: &mut Scene, seconds: f64) -> Result<()> {
    let crate::scene::Source { world, pose, .. } = &mut scene.source;
    world.edit().par_update::<Transform, (Entity, &Spin)>(|transform, (entity, spin)| {
        let spin = pose.get(entity).unwrap_or(spin);
        transform.rotation =
            (transform.rotation * turn(spin.axis, spin.degrees_per_second * seconds)).normalize();
    })
}

fn orbit(scene: &mut Scene, seconds: f64) -> Result<()> {
    let mut moved = Vec::new();
    for (entity, orbit, mut transform) in with::<Orbit>(scene) {
        let target = target_of(scene, entity, orbit.target);
        let centre = target.and_then(|target| point_in(&parent_frame(scene, entity), target.translation));
        let last_centre = scene.world().get::<Orbit>(entity).and_then(|authored| authored.last_centre);
        let turn = turn(orbit.axis, orbit.degrees_per_second * seconds);
        let from_centre = transform.translation - centre.and(last_centre).or(centre).unwrap_or_default();
        transform.translation = centre.unwrap_or_default() + turn * from_centre;
        if orbit.turn {
            transform.rotation = (turn * transform.rotation).normalize();
        }
        scene.world_mut().edit().set(entity, transform)?;
        moved.push((entity, orbit.target, centre));
    }
    // Centres may have moved too, and carry their satellites along.
    for (entity, target, before) in moved.into_iter().filter(|(.., centre)| centre.is_some()) {
        scene.update();
        let centre = target_of(scene, entity, target)
            .and_then(|target| point_in(&parent_frame(scene, entity), target.translation));
        let shift = centre.zip(before).map_or(DVec3::ZERO, |(now, before)| now - before);
        let mut edit = scene.world_mut().edit();
        edit.update::<Transform>(entity, |transform| transform.translation += shift)?;
        edit.update::<Orbit>(entity, |orbit| orbit.last_centre = centre)?;
    }
    Ok(())
}

fn follow(scene: &mut Scene, seconds: f64) -> Result<()> {
    for (entity, follow, mut transform) in with::<Follow>(scene) {
        let Some(target) = target_of(scene, entity, follow.target) else { continue };
        let frame = parent_frame(scene, entity);
        let places = [target.translation, target.translation + target.rotation * follow.offset];
        let [Some(centre), Some(wanted)] = places.map(|place| point_in(&frame, place)) else { continue };
        let gap_left = if follow.lag > 0.0 { (-seconds / follow.lag).exp() } else { 0.0 };
        transform.translation = wanted + (transform.translation - wanted) * gap_left;
        if follow.look_at && centre != transform.translation {
            transform.rotation = View::facing(centre - transform.translation);
        }
        scene.world_mut().edit().set(entity, transform)?;
    }
    Ok(())
}

/// The entities with a `T`, once world transforms have caught up with the behaviours before.
fn with<T: Component + Copy>(scene: &mut Scene) -> Vec<(Entity, T, Transform)> {
    let found: Vec<_> = (scene.world().query::<(Entity, &T, &Transform)>().iter())
        .map(|(entity, behaviour, transform)| {
            (entity, *scene.pose().get(entity).unwrap_or(behaviour), *transform)
        })
        .collect();
    if !found.is_empty() {
        scene.update();
    }
    found
}

/// Where a target is in the world. One that moves with `entity` could never be reached, and does not count.
fn target_of(scene: &Scene, entity: Entity, target: EntityRef) -> Option<Transform> {
    let target = scene.world().entity(target).filter(|target| !scene.world().is_within(*target, entity))?;
    Some(Transform::from_affine(&scene.world_transform(target)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_moon_keeps_its_distance_from_a_moving_planet_and_a_chaser_keeps_up() {
        let mut scene = Scene::new();
        let mut edit = scene.world_mut().edit();
        let planet = edit.spawn("Planet", None, (Transform::at(DVec3::X * 100.0), Orbit::default())).unwrap();
        let target = edit.id(planet).into();
        let orbit = Orbit { target, degrees_per_second: 90.0, ..Orbit::default() };
        let moon = edit.spawn("Moon", None, (Transform::at(DVec3::X * 102.0), orbit)).unwrap();
        let follow = Follow { target, lag: 0.0, ..Follow::default() };
        let chaser = edit.spawn("Chaser", None, (Transform::IDENTITY, follow)).unwrap();
        let top = edit.spawn("Top", None, (Transform::IDENTITY, Spin::default())).unwrap();
        for _ in 0..180 {
            run_behaviours(&mut scene, 1.0 / 60.0).unwrap();
        }
        scene.update();
        let at = |entity| scene.world_transform(entity).translation;
        assert!(at(planet).abs_diff_eq(DVec3::NEG_Z * 100.0, 1e-9));
        assert!((at(moon) - at(planet)).abs_diff_eq(DVec3::Z * 2.0, 1e-9));
        assert!((at(chaser) - at(planet)).abs_diff_eq(DVec3::new(5.0, 2.0, 0.0), 1e-9));
        assert!(scene.world_transform(top).matrix3.x_axis.abs_diff_eq(DVec3::Z, 1e-9));
    }
}
