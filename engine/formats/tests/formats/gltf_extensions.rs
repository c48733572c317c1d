//! glTF's extensions.

use glam::{Vec3, Vec4};
use longshot_scene::asset::{AlphaMode, NodeLightKind, TextureSlot, Wrap};
use serde_json::json;

use crate::fixtures::{self, Gltf};
use crate::support::*;

#[test]
fn an_unknown_extension_is_refused_if_required_and_else_a_warning() {
    let gltf = Gltf::triangle().with(json!({ "extensionsUsed": ["ACME_fur", "KHR_texture_transform"] }));
    assert!(matches!(&load("a.glb", gltf.glb()).warnings[..], [warning] if warning.contains("ACME_fur")));
    assert_refused("a.glb", gltf.with(json!({ "extensionsRequired": ["ACME_fur"] })).glb(), "ACME_fur");
}

#[test]
fn draco_and_meshopt_give_the_same_triangle() {
    for gltf in [fixtures::draco(), fixtures::meshopt()] {
        let model = load("a.glb", gltf.glb());
        assert_bounds(&model, [0.0; 3], [1.0, 1.0, 0.0]);
        assert_eq!(geometry(&model).normals, [Vec3::Z; 3]);
    }
}

#[test]
fn each_gpu_instance_is_a_node() {
    let mut gltf = Gltf::triangle();
    let attributes = json!({ "TRANSLATION": gltf.floats(&[0., 0., 0., 0., 0., 5.], "VEC3"), "SCALE": gltf.floats(&[2.; 6], "VEC3") });
    gltf.json["nodes"][0] = json!({ "mesh": 0, "translation": [1, 0, 0], "extensions": { "EXT_mesh_gpu_instancing": { "attributes": attributes } } });
    let model = load("a.glb", gltf.glb());
    assert_eq!(corners(&model).len(), 6);
    assert_bounds(&model, [1.0, 0.0, 0.0], [3.0, 2.0, 5.0]);
}

#[test]
fn materials_lights_and_variants_keep_their_data() {
    let folder = Folder::new();
    let model = folder.load("a.gltf", Gltf::everything(&folder.png("a.png", [9; 4])).text()).unwrap();
    let found = material(&model);
    assert_eq!(
        (found.emissive, found.clearcoat, found.iridescence_thickness),
        (Vec3::new(4.0, 2.0, 0.0), 0.25, [100.0, 800.0])
    );
    assert_eq!((found.alpha_mode, found.normal_scale), (AlphaMode::Mask { cutoff: 0.5 }, 0.5));
    let texture = &found.textures[&TextureSlot::BaseColor];
    assert_eq!((texture.sampler.wrap, texture.transform.rotation), ([Wrap::Clamp, Wrap::Mirror], 1.0));
    assert_eq!(model.variants, ["Plain"]);
    assert!(primitives(&model).next().unwrap().variants[0].1.unlit);
    assert_eq!(
        model.lights[0].kind,
        NodeLightKind::Spot { inner_angle: 0.0, outer_angle: 0.5_f32.to_degrees() }
    );
}

#[test]
fn specular_glossiness_becomes_a_dielectric_of_that_reflectance() {
    let folder = Folder::new();
    folder.png("a.png", [10, 20, 30, 200]);
    let extension = json!({ "diffuseFactor": [0.5, 0, 0, 1], "glossinessFactor": 0.5, "specularGlossinessTexture": { "index": 0 } });
    let mut gltf = Gltf::triangle().with(json!({
        "images": [{ "uri": "a.png" }],
        "textures": [{ "source": 0 }],
        "materials": [{ "extensions": { "KHR_materials_pbrSpecularGlossiness": extension } }],
    }));
    gltf.primitive()["material"] = 0.into();
    let model = folder.load("a.glb", gltf.glb()).unwrap();
    let found = material(&model);
    assert_eq!(
        (found.base_color, found.metallic, found.roughness),
        (Vec4::new(0.5, 0.0, 0.0, 1.0), 0.0, 1.0)
    );
    assert!(((found.ior - 1.0) / (found.ior + 1.0)).powi(2) > 0.99);
    assert_eq!(texel(&model, TextureSlot::MetallicRoughness)[1], 155);
    assert_eq!(texel(&model, TextureSlot::SpecularColor)[..3], [10, 20, 30]);
}

#[test]
fn basis_and_webp_are_preferred_and_fall_back() {
    let folder = Folder::new();
    folder.png("plain.png", [1, 1, 1, 255]);
    folder.write("a.ktx2", fixtures::ktx2([200, 100, 50, 255]));
    image::RgbaImage::from_pixel(1, 1, [5, 6, 7, 255].into()).save(folder.path("a.webp")).unwrap();
    let cases = [
        ("KHR_texture_basisu", "a.ktx2", [200, 100, 50, 255]),
        ("EXT_texture_webp", "a.webp", [5, 6, 7, 255]),
        ("EXT_texture_webp", "gone.webp", [1, 1, 1, 255]),
    ];
    for (extension, file, expected) in cases {
        let mut gltf = Gltf::triangle().with(json!({
            "images": [{ "uri": "plain.png" }, { "uri": file }],
            "textures": [{ "source": 0, "extensions": { extension: { "source": 1 } } }],
            "materials": [{ "emissiveTexture": { "index": 0 } }],
        }));
        gltf.primitive()["material"] = 0.into();
        let model = folder.load("a.glb", gltf.glb()).unwrap();
        assert_eq!(texel(&model, TextureSlot::Emissive), expected, "{:?}", model.warnings);
    }
}
