//! Keys of cameras, lights, materials and visibility on their way in, and all motion on its way out.

use glam::{DVec3, Vec3};
use longshot_ecs::Entity;
use longshot_formats::*;
use longshot_scene::Scene;
use longshot_scene::asset::{AlphaMode, Interpolation, NodeLightKind};
use longshot_scene::components::{self, Hidden, Morph};
use longshot_scene::timeline::Animator;
use serde_json::{Value, json};

use crate::fixtures::*;
use crate::support::*;

const LIGHT: &str = "/extensions/KHR_lights_punctual/lights/0";
const STRENGTH: &str = "/materials/0/extensions/KHR_materials_emissive_strength/emissiveStrength";
const VISIBLE: &str = "/nodes/0/extensions/KHR_node_visibility/visible";

/// A glowing card with two morph targets, two cameras, and two nodes that share a spot light.
fn stage() -> Gltf {
    let light = json!({ "KHR_lights_punctual": { "light": 0 } });
    let mut gltf = Gltf::triangle().with(json!({
        "scenes": [{ "nodes": [0, 1, 2, 3, 4] }],
        "nodes": [
            { "name": "Card", "mesh": 0 },
            { "name": "Eye", "camera": 0 },
            { "name": "Plan", "camera": 1 },
            { "name": "Left", "extensions": light },
            { "name": "Right", "extensions": light },
        ],
        "cameras": [
            { "perspective": { "yfov": 1, "znear": 0.1, "zfar": 250, "aspectRatio": 2.39 } },
            { "orthographic": { "xmag": 3, "ymag": 1, "znear": 0.1, "zfar": 40 } },
        ],
        "materials": [{ "emissiveFactor": [0.5, 0.25, 0], "extensions": { "KHR_materials_emissive_strength": { "emissiveStrength": 0 } } }],
        "extensions": { "KHR_lights_punctual": { "lights": [{ "type": "spot", "intensity": 10, "range": 5, "spot": {} }] } },
        "animations": [{ "name": "Show", "channels": [], "samplers": [] }],
    }));
    gltf.primitive()["material"] = 0.into();
    gltf.primitive()["targets"] = json!([{ "POSITION": 0 }, { "POSITION": 0 }]);
    gltf
}

fn key(gltf: &mut Gltf, pointer: &str, interpolation: &str, times: &[f32], values: &[f32]) {
    let width = values.len() / times.len() / if interpolation == "CUBICSPLINE" { 3 } else { 1 };
    let kind = if width == 1 { "SCALAR".into() } else { format!("VEC{width}") };
    let (input, output) = (gltf.floats(times, "SCALAR"), gltf.floats(values, &kind));
    let animation = &mut gltf.json["animations"][0];
    let samplers = animation["samplers"].as_array_mut().unwrap();
    samplers.push(json!({ "input": input, "output": output, "interpolation": interpolation }));
    let target =
        json!({ "path": "pointer", "extensions": { "KHR_animation_pointer": { "pointer": pointer } } });
    let channel = json!({ "sampler": samplers.len() - 1, "target": target });
    animation["channels"].as_array_mut().unwrap().push(channel);
}

/// The stage, with a clip of one second that keys something of every kind.
fn show() -> Gltf {
    let mut gltf = stage();
    for (pointer, values) in [
        ("/cameras/0/perspective/yfov".into(), &[1.0, 0.5][..]),
        ("/cameras/0/perspective/znear".into(), &[0.5, 1.5]),
        ("/cameras/0/perspective/zfar".into(), &[100.0, 200.0]),
        ("/cameras/1/orthographic/ymag".into(), &[1.0, 3.0]),
        (format!("{LIGHT}/intensity"), &[10.0, 30.0]),
        (format!("{LIGHT}/color"), &[1.0, 0.0, 0.0, 0.0, 0.0, 1.0]),
        (format!("{LIGHT}/range"), &[2.0, 4.0]),
        (format!("{LIGHT}/spot/innerConeAngle"), &[0.0, 0.25]),
        (format!("{LIGHT}/spot/outerConeAngle"), &[0.25, 0.75]),
        (STRENGTH.into(), &[0.0, 8.0]),
        ("/nodes/0/weights/1".into(), &[0.0, 1.0]),
        ("/nodes/1/rotation".into(), &[0.0, 0.0, 0.0, 1.0, 0.0, 0.6, 0.0, 0.8]),
    ] {
        key(&mut gltf, &pointer, "LINEAR", &[0.0, 1.0], values);
    }
    key(&mut gltf, VISIBLE, "STEP", &[0.0, 0.75, 0.875], &[1.0, 0.0, 255.0]);
    key(&mut gltf, "/nodes/3/scale", "STEP", &[0.25, 0.625], &[1.0, 1.0, 1.0, 2.0, 2.0, 2.0]);
    let curve = [[0.0; 3], [0.0; 3], [4.0, 0.0, 0.0], [0.0; 3], [0.0, 0.0, 2.0], [0.0; 3]];
    key(&mut gltf, "/nodes/0/translation", "CUBICSPLINE", &[0.0, 1.0], curve.as_flattened());
    gltf
}

fn open_file(path: &std::path::Path) -> Scene {
    let opened = open(path, components::registry(), &LoadOptions::default()).unwrap();
    assert_eq!(opened.warnings, [""; 0]);
    opened.scene
}

fn open_gltf(gltf: &Gltf) -> Scene {
    open_file(&Folder::new().write("a.glb", gltf.glb()))
}

fn find(scene: &Scene, path: &str) -> Entity {
    scene.world().lookup(path).unwrap()
}

fn id(scene: &Scene, path: &str) -> String {
    scene.world().id(find(scene, path)).to_string()
}

fn set(scene: &mut Scene, path: &str, component: &str, fields: Value) {
    let known = scene.world().find(path);
    let mut edit = scene.world_mut().edit();
    let entity = known.unwrap_or_else(|| edit.spawn(path, None, (components::Transform::IDENTITY,)).unwrap());
    edit.set_component(entity, component, &fields).unwrap();
}

fn track(property: &str, wrap: &str, easing: &str, keys: &[(f64, &[f64])]) -> Value {
    let keys: Vec<_> =
        keys.iter().map(|(time, value)| json!({ "time": time, "value": value, "easing": easing })).collect();
    json!({ "property": property, "wrap": wrap, "keys": keys })
}

/// All that can be seen of an entity.
fn looks(scene: &Scene, entity: Entity) -> Vec<f64> {
    let mut numbers = scene.world_transform(entity).to_cols_array().to_vec();
    numbers.push(scene.is_hidden(entity).into());
    if let Some(camera) = scene.node_camera(entity) {
        numbers.extend([camera.orthographic_height.unwrap_or(camera.fov), camera.near]);
    }
    let mut singles = scene.posed::<Morph>(entity).map(|morph| morph.weights.clone()).unwrap_or_default();
    if let Some(light) = scene.node_light(entity) {
        singles.extend((light.color * light.intensity).to_array());
        singles.extend(light.range);
        if let NodeLightKind::Spot { inner_angle, outer_angle } = light.kind {
            singles.extend([inner_angle, outer_angle]);
        }
    }
    for primitive in scene.instance(entity).iter().flat_map(|instance| &instance.mesh.primitives) {
        let material = &primitive.material;
        singles.extend(material.base_color.to_array().into_iter().chain(material.emissive.to_array()));
        singles.extend([
            material.roughness,
            f32::from(material.base_color.w < 1.0 && material.alpha_mode == AlphaMode::Blend),
        ]);
    }
    numbers.extend(singles.into_iter().map(f64::from));
    numbers
}

/// Exports `scene`, and holds the result against it at each frame of the first seconds.
fn assert_exports_as_it_plays(mut scene: Scene, seconds: u32) -> longshot_scene::asset::Model {
    let folder = Folder::new();
    scene.update();
    assert_eq!(export(&scene, &folder.path("out.glb"), &Progress::default()).unwrap(), [""; 0]);
    let mut exported = open_file(&folder.path("out.glb"));
    let entities: Vec<_> =
        scene.world().iter().filter(|&entity| !scene.world().is_template(entity)).collect();
    let (mut ours, mut theirs) = (Animator::new(), Animator::new());
    for time in (0..seconds * 60).map(|frame| f64::from(frame) / 60.0 + 1e-3) {
        ours.pose(&mut scene, time);
        theirs.pose(&mut exported, time);
        for &entity in &entities {
            let path = scene.world().path(entity);
            let (wanted, found) =
                (looks(&scene, entity), looks(&exported, find(&exported, &format!("out/{path}"))));
            let is_near = |(a, b): (&f64, &f64)| (a - b).abs() <= 0.01 + 0.002 * a.abs();
            assert!(
                wanted.len() == found.len() && wanted.iter().zip(&found).all(is_near),
                "{path} at {time} s:\n{wanted:?}\n{found:?}"
            );
        }
    }
    load_model(&folder.path("out.glb"), &LoadOptions::default()).unwrap()
}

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

fn exported_json(scene: &Scene) -> (Value, Vec<String>) {
    let folder = Folder::new();
    let warnings = export(scene, &folder.path("out.gltf"), &Progress::default()).unwrap();
    (serde_json::from_slice(&std::fs::read(folder.path("out.gltf")).unwrap()).unwrap(), warnings)
}

#[test]
fn a_cameras_frame_survives_an_export() {
    let (json, _) = exported_json(&open_gltf(&stage()));
    let wanted = stage().json["cameras"].clone();
    for (index, kind) in ["perspective", "orthographic"].into_iter().enumerate() {
        for (name, number) in wanted[index][kind].as_object().unwrap() {
            assert!(
                (json["cameras"][index][kind][name].as_f64().unwrap() - number.as_f64().unwrap()).abs()
                    < 1e-12,
                "{name}"
            );
        }
    }
}

#[test]
fn extras_survive_an_export_or_are_named_in_a_warning() {
    let mut gltf = Gltf::everything(&Folder::new().png("a.png", [9; 4]));
    let owners = [
        "",
        "/asset",
        "/scenes/0",
        "/meshes/0",
        "/meshes/0/primitives/0",
        "/materials/0",
        "/skins/0",
        "/cameras/0",
        LIGHT,
        "/animations/0",
    ];
    let extras = |owner: &str| json!({ "of": owner, "extensions": { "not_one": [1, 2.5] } });
    for owner in owners.into_iter().chain(["/nodes/3", "/images/0"]) {
        gltf.json.pointer_mut(owner).unwrap()["extras"] = extras(owner);
    }
    gltf.json["asset"]["copyright"] = "CC BY 4.0".into();
    let mut scene = open_gltf(&gltf);
    set(&mut scene, "a", "MaterialOverride", json!({ "roughness": 0.5 }));
    scene.update();
    let (json, warnings) = exported_json(&scene);
    let worn = format!("/materials/{}", json["meshes"][0]["primitives"][0]["material"]);
    for owner in owners {
        let place = if owner == "/materials/0" { &worn } else { owner };
        let place = if owner == "/animations/0" { "/animations/1" } else { place };
        assert_eq!(json.pointer(place).unwrap()["extras"], extras(owner));
    }
    let lamp = json["nodes"].as_array().unwrap().iter().find(|node| node["name"] == "Lamp").unwrap();
    assert_eq!((&lamp["extras"], &json["asset"]["copyright"]), (&extras("/nodes/3"), &json!("CC BY 4.0")));
    assert!(!json["extensionsUsed"].to_string().contains("not_one"));
    assert_eq!(warnings, ["a.glb: the extras of its images could not be exported"]);

    // With a second file there is no one owner of the whole, so each instance takes its own.
    let other = load("b.glb", Gltf::triangle().glb());
    scene.place_model(longshot_ecs::AssetRef::new("/b.glb"), other.into()).unwrap();
    let (json, _) = exported_json(&scene);
    assert_eq!(
        (&json["nodes"][0]["extras"]["scene"], &json["asset"]["copyright"]),
        (&extras("/scenes/0"), &json!("CC BY 4.0"))
    );
}

#[test]
fn every_sampler_survives_an_export() {
    let png = Folder::new().png("a.png", [9; 4]);
    for (index, filter) in [9728, 9729, 9984, 9985, 9986, 9987].into_iter().enumerate() {
        let wraps = [10497, 33071, 33648];
        let sampler = json!({ "magFilter": 9728 + index % 2, "minFilter": filter, "wrapS": wraps[index % 3], "wrapT": wraps[index / 2] });
        let (json, _) =
            exported_json(&open_gltf(&Gltf::everything(&png).with(json!({ "samplers": [sampler] }))));
        assert_eq!(json["samplers"], json!([sampler]));
    }
}
