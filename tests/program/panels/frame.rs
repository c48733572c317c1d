//! The Frame panel.

use super::*;

/// The numbers of the texel in the middle of the picture, once they are others than `before`.
fn value(window: &mut Window, before: &[f64]) -> Vec<f64> {
    let at = window.widget("frame/picture");
    window.move_to(at);
    for _ in 0..20 {
        window.screenshot();
        let text = showing(window, "frame/value/").concat();
        let found: Vec<f64> = text.split_whitespace().skip(2).filter_map(|word| word.parse().ok()).collect();
        if !found.is_empty() && found != before {
            return found;
        }
    }
    panic!("no other value than {before:?} was shown");
}

fn middle(window: &mut Window) -> [u8; 3] {
    let at = window.widget("frame/picture") * SCALE;
    window.screenshot().at(at.x as u32, at.y as u32)
}

#[test]
fn passes_are_listed_and_an_image_is_shown_with_its_range_channels_and_values() {
    let sandbox = Sandbox::new();
    let mut window = editor(&sandbox);
    window.call(
        "spawn",
        json!({"name": "Wall", "components": {"Transform": {}, "Block": {"size": [9, 9, 2]}}}),
    );
    window.call("view", json!({"eye": [0, 0, 5], "target": [0, 0, 0]}));
    window.run("show_frame");
    (0..3).for_each(|_| _ = window.screenshot());
    window.widget("frame/pass/Surfaces");

    click_each(&mut window, &["frame/image", "frame/image/Depth"]);
    let depth = value(&mut window, &[]);
    assert!(depth.len() == 1 && (depth[0] - 0.1 / 4.0).abs() < 1e-4, "{depth:?}");
    enter(&mut window, "frame/black", "0");
    enter(&mut window, "frame/white", "0.05");
    assert!(middle(&mut window).iter().all(|grey| grey.abs_diff(128) <= 1));

    click_each(&mut window, &["frame/image", "frame/image/Picture"]);
    let color = value(&mut window, &depth);
    window.click("frame/channel/G");
    let [red, green, _] = middle(&mut window);
    assert!(green == 0 && (f64::from(red) - color[0] * 255.0).abs() < 3.0, "{color:?}");
    window.click("frame/channel/A");
    assert_eq!(middle(&mut window), [255; 3]);

    click_each(&mut window, &["frame/image", "frame/image/Sky reflection"]);
    let side = value(&mut window, &color);
    click_each(&mut window, &["frame/layer", "frame/layer/Layer 2"]);
    let top = value(&mut window, &side);
    click_each(&mut window, &["frame/mip", "frame/mip/Mip 3"]);
    value(&mut window, &top);
}
