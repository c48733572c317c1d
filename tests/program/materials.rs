//! Authored materials, through the control channel and in rendered pictures.

use image::{Rgba, RgbaImage};
use longshot_tests::{Editor, Gltf, Picture, Sandbox, json, wait_until};

const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];
const FRONT: &str = "--size 48x24 --fov 10 --sky 0,0,0";

/// Blue in its lower half; above that `left` and then green.
fn marked(left: [u8; 4]) -> RgbaImage {
    RgbaImage::from_fn(32, 32, |x, y| {
        Rgba(if y >= 16 {
            BLUE
        } else if x < 16 {
            left
        } else {
            GREEN
        })
    })
}

fn save_picture(sandbox: &Sandbox, name: &str, picture: &RgbaImage) {
    let mut bytes = std::io::Cursor::new(Vec::new());
    picture.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    sandbox.write(name, bytes.into_inner());
}

/// A wall of 4 by 2 m at `x`, half of whose width comes from its scale, in an unlit material with a tile of 2 m.
fn wall(sandbox: &Sandbox, x: f64) -> Editor {
    save_picture(sandbox, "maps/marks.png", &marked(RED));
    let mut editor = sandbox.headless(&[]);
    editor.call("setting", json!({"key": "viewport.quality", "value": "low"}));
    editor.spawn(
        "Marks",
        json!({"Surface": {"base_color_texture": "maps/marks.png", "tile": 2, "unlit": true}}),
    );
    editor.spawn(
        "Wall",
        json!({"Transform": {"translation": [x, 0, 0], "scale": [2, 1, 1]}, "Block": {"size": [2, 2, 0.1]}}),
    );
    editor.call("relate", json!({"entity": "Wall", "relation": "MadeOf", "target": "Marks"}));
    editor
}

/// The wall fills the picture. Gives the strongest channel in the middle of each of its square metres, row by row.
fn marks(sandbox: &Sandbox, file: &str, x: f64, options: &str) -> String {
    let picture = sandbox.render(&format!("{file} {FRONT} --eye {x},0,11.48 --target {x},0,0 {options}"));
    let strongest = |pixel: [u8; 3]| ['r', 'g', 'b'][(0..3).max_by_key(|&channel| pixel[channel]).unwrap()];
    (0..8).map(|square| strongest(picture.at(square % 4 * 12 + 6, square / 4 * 12 + 6))).collect()
}

#[test]
fn a_block_is_mapped_in_metres_at_every_preset_far_away_and_in_an_export() {
    let sandbox = Sandbox::new();
    let mut editor = wall(&sandbox, 1e9);
    editor.call("save", json!({"path": "far.scene.json"}));
    for quality in ["low", "high", "ultra --samples 1 --denoise off"] {
        assert_eq!(
            marks(&sandbox, "far.scene.json", 1e9, &format!("--quality {quality}")),
            "rgrgbbbb",
            "{quality}"
        );
    }
    editor.set("Wall", "Transform.translation.x", json!(0));
    editor.set("Marks", "Surface.offset", json!([0.5, 0]));
    assert_eq!(editor.call("export", json!({"path": "wall.glb"}))["warnings"], json!([]));
    let collected = editor.call("collect", json!({"path": "copy"}))["scene"].take();
    std::fs::remove_dir_all(sandbox.path("maps")).unwrap();
    for file in ["wall.glb", collected.as_str().unwrap()] {
        assert_eq!(marks(&sandbox, file, 0.0, "--quality low"), "grgrbbbb", "{file}");
    }
}

#[test]
fn the_keys_of_a_material_are_rendered_and_exported() {
    let sandbox = Sandbox::new();
    let mut editor = wall(&sandbox, 0.0);
    let keys = json!([{"time": 0, "value": [0, 0]}, {"time": 1, "value": [0, 0.5]}]);
    editor.set("Marks", "Keyframes", json!({"tracks": [{"property": "Surface.offset", "keys": keys}]}));
    editor.call("save", json!({"path": "keyed.scene.json"}));
    assert_eq!(editor.call("export", json!({"path": "keyed.glb"}))["warnings"], json!([]));
    for file in ["keyed.scene.json", "keyed.glb"] {
        assert_eq!(marks(&sandbox, file, 0.0, "--quality low --time 0.99"), "bbbbrgrg", "{file}");
    }
}

#[test]
fn a_picture_is_read_again_missed_and_relinked() {
    let sandbox = Sandbox::new();
    let mut editor = wall(&sandbox, 0.0);
    editor.call("view", json!({"eye": [-1.5, 0.5, 0.3], "target": [-1.5, 0.5, 0]}));
    let shows = |editor: &mut Editor, channels: [bool; 3]| {
        wait_until("the picture follows", || {
            editor.call("screenshot", json!({"path": "view.png"}));
            Picture::open(sandbox.path("view.png")).centre().map(|channel| channel > 200) == channels
        });
    };
    shows(&mut editor, [true, false, false]);
    save_picture(&sandbox, "maps/marks.png", &marked([255; 4]));
    shows(&mut editor, [true; 3]);
    editor.set("Marks", "Surface.normal_texture", json!("maps/bumps.png"));
    std::fs::remove_file(sandbox.path("maps/marks.png")).unwrap();
    editor.wait_for_log("marks.png");
    editor.call("save", json!({"path": "wall.scene.json"}));
    let warnings = sandbox.run("info wall.scene.json --json").json()["warnings"].to_string();
    assert!(warnings.contains("missing texture") && warnings.contains("bumps.png"), "{warnings}");

    ["moved/marks.png", "moved/bumps.png"].iter().for_each(|name| save_picture(&sandbox, name, &marked(RED)));
    editor.call("relink_texture", json!({"old": "maps/marks.png", "new": "moved/marks.png"}));
    assert_eq!(editor.get("Marks", "Surface.normal_texture"), json!(sandbox.path("moved/bumps.png")));
    shows(&mut editor, [true, false, false]);
}

#[test]
fn an_extracted_material_looks_as_the_models_did_until_it_is_edited() {
    let sandbox = Sandbox::new();
    let mut gltf = Gltf::new();
    let mut material = Gltf::unlit([1.0; 3]);
    material["name"] = "Poster".into();
    material["pbrMetallicRoughness"]["baseColorTexture"] = json!({"index": gltf.texture(&marked(RED))});
    let mesh = gltf.square(material);
    gltf.node(json!({"name": "Sheet", "mesh": mesh}));
    sandbox.write("poster.glb", gltf.to_glb());
    let mut editor = sandbox.headless(&["poster.glb"]);
    let render = |editor: &mut Editor| {
        editor.call("save", json!({"path": "poster.scene.json"}));
        sandbox.render("poster.scene.json --size 24x24 --quality low --sky 0,0,0")
    };
    let before = render(&mut editor);
    editor.call("extract_materials", json!({"entity": "poster"}));
    assert!(sandbox.path("materials/Poster/Poster_BaseColor.png").is_file());
    assert!(render(&mut editor) == before && before.share(|[red, ..]| red > 200) > 0.02);
    editor.set("Materials/Poster", "Surface.base_color", json!([0, 1, 1]));
    assert_eq!(render(&mut editor).share(|[red, ..]| red > 200), 0.0);
}

#[test]
fn a_script_cuts_a_thing_and_pastes_it_with_its_material_into_another_scene() {
    let sandbox = Sandbox::new();
    sandbox.write("cube.glb", Gltf::one_cube([0.5; 3]));
    let mut editor = sandbox.headless(&[]);
    editor.run("add_block");
    editor.run("new_material");
    editor.call("select", json!({"entities": ["Block"]}));
    editor.run("cut");
    editor.call("open", json!({"path": "cube.glb"}));
    editor.run("paste");
    assert_eq!(editor.call("query", json!({"expr": "Block, (MadeOf, *)"})), json!(["Block"]));
}
