//! Drawables and surface shaders from outside, at every quality.

use longshot_tests::{Sandbox, json};

fn is_green([red, green, blue]: [u8; 3]) -> bool {
    green > red.saturating_add(40) && green > blue.saturating_add(40)
}

#[test]
fn a_drawable_follows_the_eye_and_is_painted_and_shadowed_at_every_quality() {
    let sandbox = Sandbox::running_example("colonnade");
    let mut editor = sandbox.headless(&[]);
    let sun = json!({"azimuth": 180, "elevation": 45});
    editor.spawn("Sky", json!({"Environment": {"sun": sun, "ground": {"enabled": true}}}));
    editor.spawn("Pillars", json!({"Colonnade": {"spacing": 20, "rows": 1, "color": [0, 1, 0]}}));
    editor.call("save", json!({"path": "pillars.scene.json"}));
    let render = |view: &str, more: &str| {
        sandbox.render(&format!("pillars.scene.json --size 32x32 --fov 20 --samples 2 {view} {more}"))
    };
    // A million kilometres off, a banded pillar and then a plain one.
    let (banded, plain) =
        ("--eye 1e9,1.5,4 --target 1e9,1.5,0", "--eye 1000000020,1.5,4 --target 1000000020,1.5,0");
    for quality in ["low", "high", "ultra"].map(|quality| format!("--quality {quality}")) {
        let picture = render(banded, &quality);
        assert!(is_green(picture.centre()) && !is_green(picture.at(16, 4)), "{quality}");
    }
    assert!(!is_green(render(plain, "--quality low").centre()));
    assert_ne!(render(plain, "--pass id").centre(), [0; 3]);
    let ground = render("--eye 0,9,-2.9 --target 0,0,-3", "--quality medium");
    assert!(ground.centre()[0] + 30 < ground.at(1, 16)[0], "no shadow");
}

#[test]
fn a_surface_shader_paints_what_wears_its_material_and_follows_its_fields_and_the_time() {
    let sandbox = Sandbox::running_example("lava");
    let mut editor = sandbox.headless(&[]);
    editor.spawn("Rock", json!({"Surface": {}, "Lava": {"color": [0, 1, 0], "glow": 0}}));
    editor.spawn("Wall", json!({"Transform": {"translation": [1e9, 0, 0]}, "Block": {"size": [4, 4, 1]}}));
    editor.call("relate", json!({"entity": "Wall", "relation": "MadeOf", "target": "Rock"}));
    editor.call("set", json!({"entity": "Rock", "property": "Lava.glow", "value": 2}));
    editor.call("save", json!({"path": "lava.scene.json"}));
    let cracks = |more: &str| {
        let view = "--size 48x48 --sky 0,0,0 --eye 1e9,0,1.5 --target 1e9,0,0 --samples 2 --denoise off";
        let picture = sandbox.render(&format!("lava.scene.json {view} {more}"));
        Vec::from_iter((0..48 * 48).map(|nth| is_green(picture.at(nth % 48, nth / 48))))
    };
    let low = cracks("--quality low");
    let count = low.iter().filter(|&&is_crack| is_crack).count();
    assert!((200..1200).contains(&count), "{count}");
    for quality in ["high", "ultra"] {
        let differing =
            cracks(&format!("--quality {quality}")).iter().zip(&low).filter(|(a, b)| a != b).count();
        assert!(differing < count / 2, "{quality}: {differing} of {count}");
    }
    assert_ne!(cracks("--quality low --time 1.5"), low);
}
