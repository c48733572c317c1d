//! A panel and a viewport tool from outside, under a real pointer.

use glam::DVec2;
use longshot_tests::{Button, Sandbox, json};

#[test]
fn a_ruler_measures_between_two_clicks_in_its_panel_and_over_the_view() {
    let sandbox = Sandbox::running_example("ruler");
    let settings = json!({"version": 1, "settings": {"viewport.quality": "low"}});
    sandbox.write("home/config/settings.json", settings.to_string());
    let mut window = sandbox.window(&[]);
    window.resize(960, 600);
    window.spawn("Wall", json!({"Transform": {"translation": [0, 0, -0.5]}, "Block": {"size": [40, 40, 1]}}));
    window.call("view", json!({"eye": [0, 5, 5], "target": [0, 5, 0]}));
    window.click("tab/Ruler");
    window.click("ruler/measure");

    let ([.., height], centre) = (window.viewport(), window.viewport_centre());
    let ends = [-80.0, 80.0].map(|x| centre.round() + DVec2::new(x, 0.0));
    let orange = |[red, green, blue]: [u8; 3]| red > 240 && (140..175).contains(&green) && blue < 70;
    let between = [centre.x - 60.0, centre.y - 3.0, 120.0, 6.0];
    assert_eq!(window.screenshot().crop(between).share(orange), 0.0);
    ends.iter().for_each(|end| window.click_at(*end, Button::Left));
    assert!(window.screenshot().crop(between).share(orange) > 0.15, "there is no line");

    window.settle();
    let shown = window.call("widgets", json!({"prefix": "ruler/distance/"}));
    let metres: f64 =
        shown[0].as_str().unwrap()["ruler/distance/".len()..].trim_end_matches(" m").parse().unwrap();
    let fov = window.state()["camera"]["fov"].as_f64().unwrap();
    let expected = 160.0 / height * 2.0 * 5.0 * (fov / 2.0).to_radians().tan();
    assert!((metres - expected).abs() < 0.02, "{metres} m is not {expected} m");
    assert_eq!(window.state()["selection"], json!([]), "the tool took the clicks");

    window.key("Escape");
    window.click_at(centre, Button::Left);
    assert_eq!(window.state()["selection"], json!(["Wall"]));
}
