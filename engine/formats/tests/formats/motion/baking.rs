//! All kinds of motion on their way out.

use super::*;

#[test]
fn a_clip_that_is_the_whole_film_is_exported_as_it_came() {
    let mut gltf = show();
    gltf.json["nodes"][0]["extensions"] = json!({ "KHR_node_visibility": { "visible": false } });
    gltf.json["animations"] = json!([{ "name": "Other", "samplers": gltf.json["animations"][0]["samplers"], "channels": [gltf.json["animations"][0]["channels"][0]] }, gltf.json["animations"][0]]);
    let mut scene = open_gltf(&gltf);
    set(&mut scene, "a", "Animation", json!({ "clip": "Show" }));
    let model = assert_exports_as_it_plays(scene, 1);
    assert_eq!(model.animations.iter().map(|clip| clip.name.as_str()).collect::<Vec<_>>(), ["Show", "Other"]);
    assert!(
        model.animations[0]
            .channels
            .iter()
            .any(|channel| channel.interpolation == Interpolation::CubicSpline)
    );
    assert!(model.nodes[1].hidden);
}

#[test]
fn several_models_play_in_the_first_animation_as_each_is_set_to() {
    let mut scene = open_gltf(&show());
    let prefab = scene.world().base(find(&scene, "a")).unwrap();
    for (name, fields) in [
        ("Loop", json!({ "wrap": "loop" })),
        ("Bounce", json!({ "wrap": "ping_pong", "speed": 1.5, "start": 0.3 })),
        ("Early", json!({ "wrap": "loop", "start": -2.4 })),
        ("Late", json!({ "speed": 0.5, "start": 2 })),
        ("Frozen", json!({ "speed": 0 })),
        ("Off", json!({ "enabled": false })),
    ] {
        scene.world_mut().edit().instantiate(name, None, prefab).unwrap();
        set(&mut scene, name, "Animation", fields);
    }
    set(&mut scene, "Loop/Left", "SpotLight", json!({ "multiplier": 3 }));
    set(&mut scene, "Loop/Eye", "Camera", json!({ "zoom": 2 }));
    set(&mut scene, "Bounce", "MaterialOverride", json!({ "roughness": 0.25 }));
    let lift = track("Transform.translation.y", "once", "natural", &[(0.0, &[0.0]), (3.0, &[2.0])]);
    set(&mut scene, "Early/Card", "Keyframes", json!({ "tracks": [lift] }));
    let model = assert_exports_as_it_plays(scene, 4);
    assert_eq!((model.animations[0].name.as_str(), model.animations.len()), ("Timeline", 8));
}

#[test]
fn a_model_that_plays_nothing_holds_still_in_the_export() {
    let mut scene = open_gltf(&show());
    set(&mut scene, "a", "Animation", json!({ "enabled": false }));
    assert_exports_as_it_plays(scene, 1);
}

#[test]
fn a_state_machine_is_baked_with_its_jumps() {
    let mut scene = open_gltf(&show());
    let states = json!([{ "name": "Fast", "speed": 1.37, "clips": [{}] }, { "name": "Back", "speed": -1, "clips": [{}] }]);
    let transitions = json!([{ "from": "Fast", "to": "Back", "exit_time": 1.6, "fade": 0 }]);
    set(
        &mut scene,
        "a",
        "StateMachine",
        json!({ "layers": [{ "states": states, "transitions": transitions }] }),
    );
    assert_exports_as_it_plays(scene, 3);
}

#[test]
fn keyed_lights_materials_and_lenses_are_exported_beside_a_ten_hour_track() {
    let mut scene = Scene::new();
    let ramp = |property, wrap, easing, from: &[f64], to: &[f64]| {
        track(property, wrap, easing, &[(0.1, from), (0.71, to)])
    };
    let mut keyed = |name, component, fields, tracks: Vec<Value>| {
        set(&mut scene, name, component, fields);
        set(&mut scene, name, "Keyframes", json!({ "tracks": tracks }));
    };
    keyed(
        "Sun",
        "DirectionalLight",
        json!({}),
        vec![track("DirectionalLight.lux", "once", "linear", &[(0.0, &[1.0]), (36e3, &[9e3])])],
    );
    keyed(
        "Bulb",
        "PointLight",
        json!({}),
        vec![
            ramp("PointLight.lumens", "once", "step", &[0.0], &[900.0]),
            ramp("PointLight.color", "once", "linear", &[4.0, 0.0, 0.0], &[0.0, 1.0, 0.0]),
        ],
    );
    keyed(
        "Spot",
        "SpotLight",
        json!({}),
        vec![ramp("SpotLight.outer_angle", "once", "overshoot", &[25.0], &[60.0])],
    );
    keyed(
        "Plan",
        "Camera",
        json!({ "orthographic_height": 4 }),
        vec![ramp("Camera.zoom", "once", "linear", &[1.0], &[4.0])],
    );
    keyed(
        "Glass",
        "MaterialOverride",
        json!({ "opacity": 1, "emission": 0 }),
        vec![
            ramp("MaterialOverride.opacity", "once", "linear", &[1.0], &[0.2]),
            ramp("MaterialOverride.emission", "once", "ease_in", &[0.0], &[6.0]),
            ramp("Transform.rotation", "once", "natural", &[0.0, 0.0, 0.0, 1.0], &[0.0, 1.0, 0.0, 0.0]),
        ],
    );
    set(&mut scene, "Twin", "MaterialOverride", json!({ "opacity": 1, "emission": 0 }));
    ["Glass", "Twin"].into_iter().for_each(|name| set(&mut scene, name, "Block", json!({})));
    let model = assert_exports_as_it_plays(scene, 1);
    let channels = &model.animations[0].channels;
    assert!(channels.iter().all(|channel| channel.times.len() < 200 && channel.times.last() == Some(&36e3)));
}

#[test]
fn a_camera_that_watches_a_repeating_thing_is_exported_with_its_cuts() {
    let mut scene = Scene::new();
    set(&mut scene, "Ball", "Block", json!({}));
    let tracks = [
        track("Transform.translation.x", "ping_pong", "natural", &[(0.0, &[-1.0]), (0.4, &[1.0])]),
        track("Transform.translation.y", "loop", "step", &[(0.0, &[0.0]), (0.21, &[1.0]), (0.51, &[1.0])]),
    ];
    set(&mut scene, "Ball", "Keyframes", json!({ "tracks": tracks }));
    let ball = scene.world().id(find(&scene, "Ball")).to_string();
    let keys = [(0.0, 4.0, 0.0), (2.0, 4.0, 1.01), (0.0, 10.0, 0.0), (-3.0, 8.0, 0.5), (1.0, 6.0, 0.5)]
        .map(|(x, z, duration)| json!({ "position": [x, 1, z], "duration": duration, "look_at": ball, "fov": 10.0 * z, "path": "smooth" }));
    set(&mut scene, "Camera", "Camera", json!({}));
    set(&mut scene, "Camera", "CameraTrack", json!({ "keys": keys }));
    assert_exports_as_it_plays(scene, 2);
}

#[test]
fn a_frame_at_the_very_time_of_a_cut_is_after_it() {
    let folder = Folder::new();
    for cut in (1..40).map(|frame| f64::from(frame * frame) / 30.0) {
        let mut scene = Scene::new();
        let keys = [(0.0, 0.0), (1.0, cut), (5.0, 0.0), (6.0, 1.0)]
            .map(|(x, duration)| json!({ "position": [x, 0, 0], "duration": duration }));
        set(&mut scene, "Camera", "CameraTrack", json!({ "keys": keys }));
        scene.update();
        export(&scene, &folder.path("out.glb"), &Progress::default()).unwrap();
        let mut exported = open_file(&folder.path("out.glb"));
        for (time, x) in [(cut - 1e-4, 1.0), (cut, 5.0), (f64::from(cut as f32), 5.0)] {
            Animator::new().pose(&mut exported, time);
            let found = exported.world_transform(find(&exported, "out/Camera")).translation;
            assert!(found.abs_diff_eq(DVec3::X * x, 0.01), "{found} at {time} s");
        }
    }
}

#[test]
fn keys_that_gltf_cannot_hold_are_named_in_a_warning() {
    let (mut scene, folder) = (Scene::new(), Folder::new());
    set(&mut scene, "Wall", "Block", json!({}));
    set(
        &mut scene,
        "Wall",
        "Keyframes",
        json!({ "tracks": [track("Block.size.x", "once", "linear", &[(0.0, &[1.0]), (1.0, &[2.0])])] }),
    );
    set(&mut scene, "Camera", "CameraTrack", json!({ "keys": [{ "exposure": 3 }] }));
    scene.update();
    assert_eq!(
        export(&scene, &folder.path("out.glb"), &Progress::default()).unwrap(),
        [
            "the keys of Block.size.x on Wall were not exported",
            "the keys of the exposure on Camera were not exported"
        ]
    );
}

#[test]
fn paths_behaviours_shakes_and_rows_of_clips_are_exported_as_they_play() {
    let mut scene = open_gltf(&show());
    set(&mut scene, "Way", "Path", json!({ "points": [[0, 1, 0], [2, 1, -1], [3, 1, 2]] }));
    set(&mut scene, "Floor", "Block", json!({ "shape": "wedge", "size": [20, 2, 20] }));
    let way = id(&scene, "Way");
    set(&mut scene, "a", "FollowPath", json!({ "path": way, "speed": 3, "wrap": "loop", "on_ground": true }));
    set(
        &mut scene,
        "a",
        "ClipSequence",
        json!({ "bars": [{ "duration": 0.7 }, { "start": 1, "duration": 1.5, "speed": 0.5, "fade": 0 }] }),
    );
    for (component, fields) in [
        ("Spin", json!({ "degrees_per_second": 720 })),
        ("Follow", json!({ "target": id(&scene, "a") })),
        ("OnTimeline", json!({})),
    ] {
        set(&mut scene, "Top", component, fields);
    }
    set(&mut scene, "Eye", "Transform", json!({ "translation": [0, 5, 9] }));
    for (component, fields) in [
        ("Camera", json!({})),
        ("LookAtTarget", json!({ "target": id(&scene, "Top") })),
        ("Shake", json!({ "angle": 3 })),
    ] {
        set(&mut scene, "Eye", component, fields);
    }
    assert_exports_as_it_plays(scene, 2);
}

#[test]
fn the_first_camera_of_an_export_cuts_as_the_film_does_and_what_is_left_out_is_named() {
    let (mut scene, folder) = (open_gltf(&show()), Folder::new());
    set(&mut scene, "Dolly", "Camera", json!({ "fov": 30, "zoom": 2 }));
    set(
        &mut scene,
        "Dolly",
        "CameraTrack",
        json!({ "keys": [{}, { "position": [6, 0, 0], "duration": 3 }] }),
    );
    set(&mut scene, "Dolly", "CameraLens", json!({ "f_stop": 2 }));
    set(&mut scene, "Dolly", "Spin", json!({}));
    let [eye, dolly] = ["a/Eye", "Dolly"].map(|camera| id(&scene, camera));
    let shots =
        json!([{ "camera": eye, "duration": 0.5 }, { "camera": dolly, "duration": 1, "fade_out": 0.2 }]);
    set(&mut scene, "Film", "Shots", json!({ "shots": shots }));
    scene.update();
    let mut warnings = export(&scene, &folder.path("out.glb"), &Progress::default()).unwrap();
    warnings.sort();
    assert_eq!(
        warnings,
        [
            "the CameraLens of Dolly was not exported, since glTF has no place for it",
            "the Spin of Dolly was not exported, since it is not on the timeline",
            "the film's dissolves and fades were exported as cuts",
        ]
    );
    let (mut exported, mut ours, mut theirs) =
        (open_file(&folder.path("out.glb")), Animator::new(), Animator::new());
    let first = longshot_scene::timeline::main_camera(exported.world()).unwrap();
    for frame in 0..45 {
        ours.pose(&mut scene, f64::from(frame) / 30.0);
        theirs.pose(&mut exported, f64::from(frame) / 30.0);
        let wanted = looks(&scene, find(&scene, if frame < 15 { "a/Eye" } else { "Dolly" }));
        let found = looks(&exported, first);
        assert!(
            wanted.iter().zip(&found).all(|(a, b)| (a - b).abs() < 0.02),
            "{frame}: {wanted:?}\n{found:?}"
        );
    }
}
