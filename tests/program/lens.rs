//! A camera's own lens, in rendered pictures.

use longshot_tests::{Picture, Sandbox, Value, json};

/// A glowing cube, seen level from 5 m through a lens, and a second one above the unshifted picture.
fn render(sandbox: &Sandbox, lens: Value, options: &str) -> Picture {
    let mut editor = sandbox.headless(&[]);
    for (name, y) in [("Cube", 0.0), ("Above", 4.5)] {
        let glow = json!({"base_color": [1, 1, 1], "emission": 1});
        editor.spawn(
            name,
            json!({"Transform": {"translation": [0, y, -5]}, "Block": {}, "MaterialOverride": glow}),
        );
    }
    editor.spawn("Camera", json!({"Transform": {}, "Camera": {}, "CameraLens": lens}));
    editor.call("save", json!({"path": "lens.scene.json"}));
    sandbox.render(&format!("lens.scene.json --size 64x40 --sky 0,0,0 {options}"))
}

#[test]
fn a_shift_slides_the_picture_by_its_heights_and_brings_in_what_was_outside() {
    let sandbox = Sandbox::new();
    for options in ["--pass id", "--quality low --tier hardware", "--quality ultra --samples 1 --denoise off"]
    {
        let picture = render(&sandbox, json!({"shift": [0.25, 0.4]}), options);
        let is_lit = |x, y| picture.at(x, y).iter().any(|&level| level > 60);
        assert_eq!([is_lit(22, 36), is_lit(22, 4), is_lit(32, 20)], [true, true, false], "{options}");
    }
}

#[test]
fn an_f_stop_blurs_all_but_the_focus_target() {
    let sandbox = Sandbox::new();
    let picture = |lens| render(&sandbox, lens, "--quality high --fov 14");
    let sharp = picture(json!({}));
    let focused = picture(json!({"f_stop": 0.5, "focus_distance": 0.5, "focus_target": "Cube"}));
    let blurred = picture(json!({"f_stop": 0.5, "focus_distance": 0.5}));
    assert!(blurred.difference(&sharp) > 4.0 * focused.difference(&sharp));
}
