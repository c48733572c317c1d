//! Keys of cameras, lights, materials and visibility on their way in.

use super::*;

#[test]
fn a_clip_keys_cameras_lights_emission_single_weights_and_visibility() {
    let (mut scene, mut animator) = (open_gltf(&show()), Animator::new());
    set(&mut scene, "a/Right", "SpotLight", json!({ "multiplier": 2 }));
    animator.pose(&mut scene, 0.5);
    let [card, eye, plan, left, right] =
        ["Card", "Eye", "Plan", "Left", "Right"].map(|name| find(&scene, &format!("a/{name}")));
    let camera = scene.node_camera(eye).unwrap();
    assert_eq!((camera.fov, camera.near), (0.75_f64.to_degrees(), 1.0));
    assert_eq!(scene.node_camera(plan).unwrap().orthographic_height, Some(4.0));
    let light = scene.node_light(left).unwrap();
    let cone = NodeLightKind::Spot { inner_angle: 0.125_f32.to_degrees(), outer_angle: 0.5_f32.to_degrees() };
    assert_eq!((light.kind, light.color, light.range), (cone, Vec3::new(0.5, 0.0, 0.5), Some(3.0)));
    assert_eq!([left, right].map(|light| scene.node_light(light).unwrap().intensity.round()), [20.0, 40.0]);
    assert_eq!(scene.instance(card).unwrap().mesh.primitives[0].material.emissive, Vec3::new(2.0, 1.0, 0.0));
    assert_eq!(scene.posed::<Morph>(card).unwrap().weights, [0.0, 0.5]);

    let mut is_drawn_at = |scene: &mut Scene, time: f64| {
        animator.pose(scene, time);
        scene.instance(card).is_some()
    };
    assert_eq!([0.5, 0.8, 0.9].map(|time| is_drawn_at(&mut scene, time)), [true, false, true]);
    scene.world_mut().edit().set(card, Hidden).unwrap();
    assert!(!is_drawn_at(&mut scene, 0.9));
}

#[test]
fn a_keyed_emissive_factor_keeps_the_strength() {
    let mut gltf = stage();
    gltf.json["materials"][0] =
        json!({ "extensions": { "KHR_materials_emissive_strength": { "emissiveStrength": 5 } } });
    key(&mut gltf, "/materials/0/emissiveFactor", "LINEAR", &[0.0, 1.0], &[0.0, 0.0, 0.0, 1.0, 0.5, 0.0]);
    let mut scene = open_gltf(&gltf);
    Animator::new().pose(&mut scene, 1.0);
    assert_eq!(
        scene.instance(find(&scene, "a/Card")).unwrap().mesh.primitives[0].material.emissive,
        Vec3::new(5.0, 2.5, 0.0)
    );
    set(&mut scene, "a", "Animation", json!({ "wrap": "ping_pong" }));
    assert_exports_as_it_plays(scene.fork(), 2);
}

#[test]
fn keys_that_cannot_be_played_are_named_in_a_warning() {
    for pointer in [
        "/cameras/1/perspective/yfov",
        "/materials/0/doubleSided",
        "/materials/0/emissiveFactor",
        "/nodes/0/weights/2",
        "/nodes/0/extras/mood",
        "/meshes/0/weights",
    ] {
        let mut gltf = stage();
        key(&mut gltf, pointer, "LINEAR", &[0.0, 1.0], &[0.0, 1.0]);
        assert!(
            matches!(&load("a.glb", gltf.glb()).warnings[..], [warning] if warning.contains(pointer)),
            "{pointer}"
        );
    }
}
