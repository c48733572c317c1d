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
