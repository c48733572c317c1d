use std::collections::BTreeMap;

use glam::{DQuat, DVec3, Vec3};
use longshot_ecs::{Edit, Entity, Prefab, Result};

use super::block;
use crate::components::*;
use crate::frame::{Delta, Instance, InstanceId, Light, Look};
use crate::{Kept, Ray, Scene, reparent};

/// What a renderer would hold.
#[derive(Default)]
struct Mirror {
    instances: BTreeMap<InstanceId, Instance>,
    lights: BTreeMap<InstanceId, Light>,
    look: Look,
}

impl Mirror {
    fn apply(&mut self, delta: Delta) {
        if delta.reset {
            *self = Self::default();
        }
        delta.removed.iter().for_each(|id| drop(self.instances.remove(id)));
        self.instances.extend(&delta.instances);
        for (id, transform) in delta.moved {
            self.instances.get_mut(&id).unwrap().transform = transform;
        }
        for (id, light) in delta.lights {
            self.lights.remove(&id);
            self.lights.extend(light.map(|light| (id, light)));
        }
        self.look = delta.look.unwrap_or(self.look.clone());
    }

    /// By value, since two scenes make their own handles.
    fn contents(&self) -> impl PartialEq + std::fmt::Debug + use<> {
        let describe = |(&id, Instance { mesh, transform, .. }): (_, &Instance)| {
            (id, *transform, mesh.triangle_count(), (*mesh.primitives[0].material).clone())
        };
        (self.instances.iter().map(describe).collect::<Vec<_>>(), self.lights.clone(), self.look.fog)
    }
}

fn random_edit(edit: &mut Edit, rng: &mut fastrand::Rng) -> Result<()> {
    let all: Vec<Entity> = edit.roots().iter().flat_map(|&root| edit.subtree(root)).collect();
    let (one, other) = (rng.choice(&all).copied(), rng.choice(&all).copied().filter(|_| rng.u8(..4) > 0));
    let transform = Transform {
        translation: DVec3::new(rng.f64(), rng.f64(), rng.f64()) * 9.0,
        rotation: DQuat::from_rotation_y(rng.f64() * 6.0),
        scale: DVec3::new(1.0, 0.5 + rng.f64(), 1.0),
    };
    let Some(entity) = one.filter(|_| rng.u8(..5) > 0) else {
        return edit.spawn("Thing", other, (transform, Block::default())).map(drop);
    };
    match rng.u8(..if all.len() > 60 { 24 } else { 14 }) {
        0 | 1 => edit.set(entity, transform),
        2 => reparent(edit, entity, other).map(drop),
        3 => edit.set(entity, Hidden),
        4 => edit.remove::<Hidden>(entity),
        5 => edit.set(entity, PointLight { lumens: rng.f32() * 900.0, ..PointLight::default() }),
        6 => edit
            .set(entity, MaterialOverride { base_color: Some(Vec3::splat(rng.f32())), ..Default::default() }),
        7 => edit.set(entity, Block::new(Shape::Wedge, transform.scale)),
        8 => edit.remove::<Block>(entity),
        9 => edit.set(entity, Prefab),
        10 => edit.remove::<Prefab>(entity),
        11 => edit.instantiate("Copy", other, entity).map(drop),
        12 => edit.set(entity, Fog { density: rng.f32(), ..Fog::default() }),
        _ => edit.despawn(entity),
    }
}

#[test]
fn incremental_extraction_equals_a_rebuild() {
    let mut rng = fastrand::Rng::with_seed(11);
    let (mut scene, mut mirror, mut history, mut hits) = (Scene::new(), Mirror::default(), Vec::new(), 0);
    for round in 0..1500 {
        for _ in 0..rng.u8(1..4) {
            match history.pop_if(|_| rng.u8(..6) == 0) {
                Some(undo) => drop(scene.world_mut().replay(undo).unwrap()),
                None => {
                    history.extend(scene.world_mut().transaction(|e| random_edit(e, &mut rng)).map(|r| r.1))
                }
            }
        }
        scene.update();
        if rng.bool() {
            continue;
        }
        mirror.apply(scene.take_delta());
        let (mut rebuilt, mut expected) = (Scene::new(), Mirror::default());
        *rebuilt.world_mut() = scene.world().clone();
        expected.apply(rebuilt.take_delta());
        assert_eq!(mirror.contents(), expected.contents(), "round {round}");

        let aim =
            scene.instances().last().map_or(DVec3::ZERO, |(_, instance)| instance.transform.translation);
        let ray = Ray::new(aim + DVec3::new(0.01, 99.0, 0.02), DVec3::NEG_Y);
        let [found, wanted] = [&scene, &rebuilt].map(|s| s.cast_ray(&ray, |_| true).map(|hit| hit.distance));
        assert_eq!(found, wanted, "round {round}");
        hits += u32::from(found.is_some());
    }
    assert!(hits > 200, "only {hits} rays hit anything");
}

#[test]
fn an_edit_visits_only_its_own_subtree() {
    let mut scene = Scene::new();
    let [ship, planet] = ["Ship", "Planet"].map(|name| block(&mut scene, name, None, DVec3::ZERO));
    block(&mut scene, "Cabin", Some(ship), DVec3::X);
    (0..3000).for_each(|_| _ = block(&mut scene, "Rock", Some(planet), DVec3::Y));
    scene.take_delta();

    let before = scene.entities_visited();
    scene.world_mut().edit().set(ship, Transform::at(DVec3::Z)).unwrap();
    let delta = scene.take_delta();
    assert_eq!((scene.entities_visited() - before, delta.moved.len(), delta.instances.len()), (2, 2, 0));
    assert!(scene.take_delta().is_empty());

    scene.world_mut().edit().set(planet, Transform::at(DVec3::Y)).unwrap();
    assert_eq!(
        scene.take_delta().moved.iter().filter(|(_, placed)| placed.translation.y == 2.0).count(),
        3000
    );
}

#[test]
fn a_chain_of_ten_thousand_parents_propagates() {
    let mut scene = Scene::new();
    let mut edit = scene.world_mut().edit();
    let last =
        (0..10_000).fold(None, |parent, _| edit.spawn("Link", parent, (Transform::at(DVec3::X),)).ok());
    drop(edit);
    scene.update();
    assert_eq!(scene.world_transform(last.unwrap()).translation.x, 10_000.0);
}

#[test]
fn a_pose_is_drawn_without_touching_the_world_or_a_fork() {
    let mut scene = Scene::new();
    let entity = block(&mut scene, "Crate", None, DVec3::ZERO);
    scene.take_delta();
    let revision = scene.world().revision();
    scene.pose_mut().set(entity, Transform::at(DVec3::X));
    assert_eq!(scene.take_delta().moved[0].1.translation, DVec3::X);
    assert_eq!(scene.fork().world_transform(entity).translation, DVec3::ZERO);
    scene.pose_mut().clear();
    assert_eq!(scene.take_delta().moved[0].1.translation, DVec3::ZERO);
    assert_eq!(scene.world().revision(), revision);
}

#[test]
fn blocks_with_equal_overrides_share_a_mesh_whatever_their_size() {
    let mut scene = Scene::new();
    let red = MaterialOverride { base_color: Some(Vec3::X), ..MaterialOverride::default() };
    for size in [1.0, 7.0] {
        let block = Block::new(Shape::Box, DVec3::splat(size));
        scene.world_mut().edit().spawn("Red", None, (block, red.clone())).unwrap();
    }
    let instances = Vec::from_iter(&scene.take_delta().instances);
    assert_eq!(instances[0].1.mesh, instances[1].1.mesh);
    assert_eq!(instances[1].1.transform.x_axis.x, 7.0002);
    assert_eq!(scene.bounds().size(), DVec3::splat(7.0));
}

#[test]
fn reparenting_inside_a_distant_ship_keeps_micrometres() {
    let mut scene = Scene::new();
    let ship = block(&mut scene, "Ship", None, DVec3::splat(1e13));
    let cabin = block(&mut scene, "Cabin", Some(ship), DVec3::X * 3.0);
    let coin = block(&mut scene, "Coin", Some(ship), DVec3::X * 3.000_001);
    assert_eq!(reparent(&mut scene.world_mut().edit(), coin, Some(cabin)), Ok(Kept::Pose));
    assert!((scene.world().get::<Transform>(coin).unwrap().translation.x - 1e-6).abs() < 1e-12);
}

#[test]
fn reparenting_that_needs_shear_keeps_the_position_and_says_so() {
    let mut scene = Scene::new();
    let [stretched, turned] = ["Stretched", "Turned"].map(|name| block(&mut scene, name, None, DVec3::ZERO));
    let mut edit = scene.world_mut().edit();
    edit.set(stretched, Transform { scale: DVec3::new(4.0, 1.0, 1.0), ..Transform::IDENTITY }).unwrap();
    edit.set(turned, Transform { rotation: DQuat::from_rotation_z(0.7), ..Transform::at(DVec3::ONE) })
        .unwrap();
    assert_eq!(reparent(&mut edit, turned, Some(stretched)), Ok(Kept::Position));
    assert_eq!(crate::world_transform(&edit, turned).translation, DVec3::ONE);
}

#[test]
fn a_large_delta_stays_as_it_was_taken() {
    let (mut scene, mut batch) = (Scene::new(), longshot_ecs::Batch::new());
    for row in 0..20_000 {
        batch.push(longshot_ecs::Uuid::new_v4(), "", None);
        batch.set(row, Block::default());
    }
    let last = *scene.world_mut().edit().spawn_batch(None, batch).unwrap().last().unwrap();
    let delta = scene.take_delta();
    scene.world_mut().edit().set(last, Transform::at(DVec3::X)).unwrap();
    assert_eq!(scene.take_delta().moved[0].1.translation, DVec3::X);
    let unmoved =
        delta.instances.iter().filter(|(_, instance)| instance.transform.translation == DVec3::ZERO);
    assert_eq!((unmoved.count(), delta.instances.len()), (20_000, 20_000));
}

#[test]
fn a_flood_of_moves_is_sent_as_a_rebuild_would_place_it() {
    let (mut scene, mut mirror, mut delta) = (Scene::new(), Mirror::default(), Delta::default());
    let group = block(&mut scene, "Group", None, DVec3::Y);
    let mut all: Vec<_> =
        (0..9000).map(|row| block(&mut scene, "Rock", Some(group), DVec3::X * f64::from(row))).collect();
    mirror.apply(scene.take_delta());
    all.push(group);
    // Leaves alone, then their parent among them, then fewer than the delta had.
    for moved in [&all[..9000], &all[..], &all[..3]] {
        let mut edit = scene.world_mut().edit();
        for &entity in moved {
            edit.update(entity, |transform: &mut Transform| transform.translation.z += 1.0).unwrap();
        }
        scene.take_delta_into(&mut delta);
        assert_eq!(delta.moved.len(), moved.len());
        mirror.apply(delta.clone());
        let mut whole = Mirror::default();
        whole.apply(scene.fork().take_delta());
        assert!(mirror.contents() == whole.contents());
        let last = moved[moved.len() - 1];
        assert_eq!(scene.world_transform(last), crate::world_transform(scene.world(), last));
    }
}
