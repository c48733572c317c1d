//! Culling against ray casts through the same samples, and its counters against the size of the scene.

use std::collections::BTreeSet;

use fastrand::Rng;
use glam::{DAffine3, DQuat, DVec2, DVec3, Vec3};
use longshot_scene::asset::{AlphaMode, Geometry, GeometryData, Handle, Material, Mesh, Primitive, Topology};
use longshot_scene::frame::{Delta, Instance, InstanceId};
use longshot_scene::{Projection, View};

use super::*;

const SIZE: [u32; 2] = [48, 32];

/// A unit cube, or its first few faces.
fn cube_data(faces: usize) -> GeometryData {
    let mut data = GeometryData::default();
    for (axis, sign) in (0..faces).map(|face| (face / 2, if face % 2 == 0 { 1.0 } else { -1.0 })) {
        data.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| corner + data.positions.len() as u32));
        for (u, v) in [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)] {
            let along = |step: usize| Vec3::AXES[(axis + step) % 3];
            data.positions.push((along(0) * sign + along(1) * u * sign + along(2) * v) * 0.5);
            data.normals.push(along(0) * sign);
        }
    }
    data
}

fn mesh(data: GeometryData, material: Material) -> Handle<Mesh> {
    let primitive = Primitive::new(Handle::new(Geometry::new(data).unwrap()), Handle::new(material));
    Handle::new(Mesh { primitives: vec![primitive], ..Mesh::default() })
}

fn cube() -> Handle<Mesh> {
    mesh(cube_data(6), Material::default())
}

fn placed(mesh: &Handle<Mesh>, at: DVec3, scale: DVec3) -> Instance {
    let transform = DAffine3::from_scale_rotation_translation(scale, DQuat::IDENTITY, at);
    Instance { mesh: mesh.clone(), transform, deformation: None }
}

fn scene_of(instances: &[Instance]) -> Visibility {
    let mut scene = Visibility::default();
    let instances = (0..).map(InstanceId).zip(instances.iter().cloned()).collect();
    scene.apply(&Delta { instances, ..Delta::default() }, |id| id);
    scene
}

fn cull(scene: &Visibility, view: &CullView) -> Visible {
    cull_only(scene, view, &|_| true)
}

fn cull_only(scene: &Visibility, view: &CullView, takes_part: &dyn Fn(InstanceId) -> bool) -> Visible {
    let mut visible = Visible::default();
    scene.cull(view, &Questions { takes_part, is_whole: &|_, _| true }, &mut visible);
    visible
}

fn in_order(visible: &Visible) -> Vec<u32> {
    visible.kept.iter().map(|kept| kept.slot.0).collect()
}

fn ids(visible: &Visible) -> BTreeSet<u32> {
    in_order(visible).into_iter().collect()
}

fn random_vector(rng: &mut Rng, reach: f64) -> DVec3 {
    (DVec3::new(rng.f64(), rng.f64(), rng.f64()) * 2.0 - 1.0) * reach
}

/// `side` × `side` cubes, 3 m apart, from the origin toward +X and −Z.
fn field(side: u32) -> Vec<Instance> {
    let cube = cube();
    let at = |i: u32| DVec3::new(f64::from(i % side), 0.0, -f64::from(i / side)) * 3.0;
    (0..side * side).map(|i| placed(&cube, at(i), DVec3::ONE)).collect()
}

/// The instance that a device would show at `pixel`.
fn seen_at(instances: &[(Bounds, &Instance)], view: &View, pixel: DVec2) -> Option<u32> {
    let ray = view.ray(pixel, DVec2::from(SIZE.map(f64::from)));
    let mut nearest = (f64::INFINITY, None);
    for (id, (bounds, instance)) in (0..).zip(instances) {
        if !ray.enters(bounds).is_some_and(|distance| distance < nearest.0) {
            continue;
        }
        let (local, primitive) = (ray.to_local(&instance.transform), &instance.mesh.primitives[0]);
        for indices in primitive.geometry.indices.as_chunks::<3>().0 {
            let [a, b, c] = indices.map(|index| primitive.geometry.positions[index as usize].as_dvec3());
            if (primitive.material.double_sided || (b - a).cross(c - a).dot(local.direction) < 0.0)
                && let Some((distance, _)) = local.meets_triangle([a, b, c])
                && distance < nearest.0
                && -view.to_view(ray.at(distance)).z >= view.near()
            {
                nearest = (distance, Some(id));
            }
        }
    }
    nearest.1
}

#[test]
fn nothing_that_a_sample_sees_is_culled() {
    let two_sided = Material { double_sided: true, ..Material::default() };
    let meshes = [cube(), cube(), mesh(cube_data(3), Material::default()), mesh(cube_data(4), two_sided)];
    let mut occluded = 0;
    for seed in 0..12 {
        let mut rng = Rng::with_seed(seed);
        let origin = DVec3::splat([0.0, 1e9, -1e11][seed as usize % 3]);
        let instances: Vec<Instance> = (0..500)
            .map(|i| {
                let scale = random_vector(&mut rng, if i % 20 == 0 { 25.0 } else { 2.5 });
                let turn = DQuat::from_scaled_axis(random_vector(&mut rng, f64::from(i % 3)));
                let at = origin + random_vector(&mut rng, 25.0);
                let transform = DAffine3::from_scale_rotation_translation(scale, turn, at);
                Instance { transform, ..placed(&meshes[rng.usize(..4)], at, scale) }
            })
            .collect();
        let scene = scene_of(&instances);
        let bounded: Vec<_> = instances.iter().map(|instance| (instance.bounds(), instance)).collect();
        let mut view = View::look_at(origin + random_vector(&mut rng, 25.0), origin, 70.0);
        view.projection = match seed % 4 {
            0 => Projection::Orthographic { height: 30.0, near: -3.0, far: 200.0 },
            1 => Projection::Perspective { fov: 70.0, near: 6.0 },
            _ => view.projection,
        };
        let sampling = if seed < 8 { Sampling::PixelCentres } else { Sampling::Anywhere };
        let stages = if seed < 8 { Culling::ALL } else { Culling::EXACT };
        let visible = cull(
            &scene,
            &CullView { sampling, stages, effort: Effort::Thorough, ..CullView::new(view, SIZE) },
        );
        let kept = ids(&visible);
        for pixel in 0..SIZE[0] * SIZE[1] {
            let within = if seed < 8 { DVec2::splat(0.5) } else { DVec2::new(rng.f64(), rng.f64()) };
            let pixel = DVec2::new(f64::from(pixel % SIZE[0]), f64::from(pixel / SIZE[0])) + within;
            let seen = seen_at(&bounded, &view, pixel);
            assert!(seen.is_none_or(|id| kept.contains(&id)), "seed {seed}: {seen:?} at {pixel}");
        }
        let counters = visible.counters;
        assert_eq!(counters.outside + counters.too_small + counters.occluded + counters.drawn, 500);
        occluded += counters.occluded;
    }
    assert!(occluded > 500, "only {occluded} were hidden");
}

#[test]
fn an_opaque_wall_hides_a_field_without_it_being_visited_and_glass_does_not() {
    let view = View::look_at(DVec3::new(90.0, 2.0, 20.0), DVec3::new(90.0, 2.0, 0.0), 60.0);
    let behind = |material: Material, effort, stages| {
        let mut instances = field(60);
        let at = DVec3::new(90.0, 0.0, 10.0);
        instances.push(placed(&mesh(cube_data(6), material), at, DVec3::new(60.0, 40.0, 1.0)));
        cull(&scene_of(&instances), &CullView { effort, stages, ..CullView::new(view, [960, 540]) }).counters
    };
    for effort in [Effort::Light, Effort::Thorough] {
        let counters = behind(Material::default(), effort, Culling::ALL);
        assert!(counters.drawn == 1 && counters.instances_visited < 100, "{counters:?}");
    }
    assert_eq!(behind(Material::default(), Effort::Light, Culling::NONE).drawn, 3601);
    let blended = Material { alpha_mode: AlphaMode::Blend, ..Material::default() };
    let cut_out = Material { alpha_mode: AlphaMode::Mask { cutoff: 0.5 }, ..Material::default() };
    for material in [blended, cut_out, Material { transmission: 1.0, ..Material::default() }] {
        assert!(behind(material, Effort::Light, Culling::ALL).drawn > 1000);
    }
}

#[test]
fn the_cost_of_a_view_does_not_grow_with_what_is_outside_it() {
    let view = View::look_at(DVec3::new(30.0, 20.0, -30.0), DVec3::new(30.0, 0.0, -30.0), 60.0);
    let [small, large] =
        [30, 200].map(|side| cull(&scene_of(&field(side)), &CullView::new(view, [320, 180])).counters);
    assert_eq!(small.drawn, large.drawn);
    assert!(large.instances_visited < 3 * large.drawn && large.nodes_visited < 120, "{large:?}");
}

#[test]
fn edits_give_what_a_rebuild_gives() {
    let (mut rng, meshes) = (Rng::with_seed(7), [cube(), cube()]);
    let (mut scene, mut truth) = (Visibility::default(), vec![None::<Instance>; 1500]);
    let stages = Culling { frustum: true, ..Culling::NONE };
    for round in 0..40 {
        let mut delta = Delta::default();
        for (id, slot) in (0..).map(InstanceId).zip(&mut truth) {
            // The crowd drifts, so that old branches empty and new ones fill.
            let reach = if id.0 % 100 == 0 { 1e13 } else { 40.0 };
            let at = random_vector(&mut rng, reach) + DVec3::X * f64::from(round * 15);
            match (rng.u32(..10), slot.as_mut()) {
                (0, Some(_)) => {
                    *slot = None;
                    delta.removed.push(id);
                }
                (1 | 2, _) => {
                    let instance = placed(&meshes[rng.usize(..2)], at, DVec3::ONE);
                    delta.instances.push((id, slot.insert(instance).clone()));
                }
                (3..6, Some(instance)) => {
                    instance.transform.translation += random_vector(&mut rng, 3.0);
                    delta.moved.push((id, instance.transform));
                }
                _ => {}
            }
        }
        scene.apply(&delta, |id| id);
        let mut fresh = Visibility::default();
        let instances = (0..).zip(&truth).filter_map(|(id, slot)| Some((InstanceId(id), slot.clone()?)));
        fresh.apply(&Delta { instances: instances.collect(), ..Delta::default() }, |id| id);
        let view = View::look_at(random_vector(&mut rng, 50.0), DVec3::X * 100.0, 50.0);
        let view = CullView { stages, ..CullView::new(view, SIZE) };
        assert_eq!(ids(&cull(&scene, &view)), ids(&cull(&fresh, &view)));
        assert_eq!(scene.bounds(), fresh.bounds());
        assert_eq!(scene.shapes.triangles(), fresh.shapes.triangles());
    }
}

#[test]
fn the_error_allowed_follows_the_size_on_screen_and_instances_run_from_near_to_far() {
    let mesh = cube();
    let at = |metres: f64, scale: f64| placed(&mesh, DVec3::NEG_Z * metres, DVec3::splat(scale));
    let scene = scene_of(&[at(300.5, 1.0), at(3.5, 1.0), at(30.5, 1.0), at(505.0, -10.0)]);
    let kept =
        |stages| cull(&scene, &CullView { stages, ..CullView::new(View::default(), [1280, 720]) }).kept;
    let pixel = 30_f32.to_radians().tan() / 360.0;
    for (kept, (slot, metres)) in kept(Culling::ALL).iter().zip([(1, 3.0), (2, 30.0), (0, 300.0), (3, 50.0)])
    {
        assert_eq!((kept.slot.0, kept.mirrored), (slot, slot == 3));
        assert!((kept.allowed_error / (LEVEL_ERROR * pixel * metres) - 1.0).abs() < 1e-3);
    }
    assert_eq!(Vec::from_iter(kept(Culling::EXACT).iter().map(|kept| kept.allowed_error)), [NO_DETAIL; 4]);
}

#[test]
fn the_range_of_depths_holds_what_a_walk_finds_and_little_more() {
    let (scene, mut rng) = (scene_of(&field(60)), Rng::with_seed(3));
    for _ in 0..50 {
        let eye = random_vector(&mut rng, 100.0).with_y(20.0);
        let view = View::look_at(eye, DVec3::new(90.0, 0.0, -90.0), 40.0);
        let view =
            CullView { stages: Culling { frustum: true, ..Culling::NONE }, ..CullView::new(view, SIZE) };
        let ([near, far], [nearest, farthest]) = (scene.depth_range(&view), cull(&scene, &view).depths);
        assert!(
            near <= nearest && nearest < near * 1.13 && far >= farthest && farthest * 1.13 > far,
            "from {eye}"
        );
    }
    let [near, far] = Visibility::default().depth_range(&CullView::new(View::default(), SIZE));
    assert!(near > far);
}

#[test]
fn specks_are_dropped_but_never_a_crowd_of_them_nor_points() {
    let view = View::look_at(DVec3::new(150.0, 900.0, -150.0), DVec3::new(150.0, 0.0, -150.0), 60.0);
    let smooth = CullView { sampling: Sampling::Anywhere, ..CullView::new(view, [320, 180]) };
    assert_eq!(cull(&scene_of(&field(10)), &smooth).counters.drawn, 0);
    assert!(cull(&scene_of(&field(100)), &smooth).counters.drawn > 7000);
    assert!(cull(&scene_of(&field(100)), &CullView::new(view, [320, 180])).counters.drawn < 1000);
    let points = mesh(GeometryData { topology: Topology::Points, ..cube_data(6) }, Material::default());
    assert_eq!(cull(&scene_of(&[placed(&points, DVec3::ZERO, DVec3::ONE)]), &smooth).counters.drawn, 1);
}

#[test]
fn a_move_reports_where_it_was_and_is_and_a_filter_leaves_the_rest_out() {
    let mut scene = scene_of(&field(30));
    let moved = vec![(InstanceId(0), DAffine3::from_translation(DVec3::NEG_Z * 200.0))];
    scene.apply(&Delta { moved, ..Delta::default() }, |id| id);
    assert_eq!(
        Vec::from_iter(scene.changed().iter().map(Bounds::centre)),
        [DVec3::ZERO, DVec3::NEG_Z * 200.0]
    );
    let visible = cull_only(&scene, &CullView::new(View::default(), [1001, 1001]), &|id| id.0 == 0);
    assert_eq!(in_order(&visible), [0]);
    assert_eq!(visible.depths.map(|metres| (metres * 2.0).round()), [399.0, 401.0]);
}

#[test]
fn a_clamped_view_keeps_casters_before_its_near_plane() {
    let scene = scene_of(&[500.0, -5.0, -50.0].map(|z| placed(&cube(), DVec3::Z * z, DVec3::ONE)));
    let projection = Projection::Orthographic { height: 10.0, near: 0.0, far: 20.0 };
    let view = CullView::new(View { projection, ..View::default() }, SIZE);
    assert_eq!(in_order(&cull(&scene, &view)), [1]);
    assert_eq!(in_order(&cull(&scene, &CullView { depth_clamp: true, ..view })), [0, 1]);
}
