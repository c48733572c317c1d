//! A keyed glTF stage, opened and exported.

mod baking;
mod kept;
mod reading;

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
