//! What a glTF file says that no component shows, and an export still writes.

use super::*;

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
