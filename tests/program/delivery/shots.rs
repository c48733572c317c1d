//! Cuts, dissolves, fades, titles and overlays in frames.

use longshot_tests::{Picture, Sandbox, json};

use super::{BLUE, RED, is_like, write_film};

fn frames(sandbox: &Sandbox, folder: &str) -> Vec<Picture> {
    let paths = (0..).map(|frame| sandbox.path(&format!("{folder}/{frame}.png")));
    paths.take_while(|path| path.exists()).map(Picture::open).collect()
}

#[test]
fn render_follows_the_shots_at_the_films_own_size_and_rate() {
    let sandbox = Sandbox::new();
    write_film(&sandbox, json!({"dissolve": 0.5, "fade_out": 0.5}), &[]);
    sandbox.run("render film.scene.json -o all/%d.png --motion-blur=1").success();
    let all = frames(&sandbox, "all");
    assert_eq!((all.len(), all[0].size()), (8, [64, 36]));
    let (red, blue) = (all[0].centre(), all[6].centre());
    assert!(is_like(red, RED) && is_like(blue, BLUE), "{red:?} {blue:?}");
    assert_eq!([all[3].centre(), all[4].centre()], [red; 2]);
    let is_half = |found: [u8; 3], a: [u8; 3], b: [u8; 3]| {
        (0..3).all(|at| found[at].abs_diff(a[at].midpoint(b[at])) <= 1)
    };
    assert!(is_half(all[5].centre(), red, blue) && is_half(all[7].centre(), blue, [0; 3]), "{all:?}");

    assert_eq!(sandbox.render("film.scene.json --time 1.25 --film Film"), all[5]);
    assert_eq!(sandbox.render("film.scene.json --time 1.25 --camera Red").centre(), red);
    sandbox.run("render film.scene.json -o a.png --film Red").fails(1, &["no film \"Red\"", "Film"]);
}

#[test]
fn neither_exposure_nor_blur_crosses_a_cut() {
    let sandbox = Sandbox::new();
    let mut editor = sandbox.headless(&[]);
    editor.spawn("Room", json!({"Transform": {}, "Block": {"size": [4, 4, 1]}, "MaterialOverride": {"base_color": [0.002, 0.002, 0.002]}}));
    let keys = json!([{"position": [0, 0, 1]}, {"position": [0.5, 0, 1], "duration": 2}]);
    editor.spawn("Dark", json!({"Camera": {}, "CameraTrack": {"keys": keys}}));
    editor.spawn("Bright", json!({"Transform": {"translation": [0, 2, 30]}, "Camera": {}}));
    editor.spawn(
        "Film",
        json!({"Shots": {"shots": [{"camera": "Dark", "duration": 1}, {"camera": "Bright", "duration": 1}]}}),
    );
    editor.call("save", json!({"path": "film.scene.json"}));
    let render = |rest: &str| {
        let line = format!(
            "render film.scene.json --size 32x18 --quality low --fps 4 --exposure auto --motion-blur=1 {rest}"
        );
        sandbox.run(&line).success()
    };
    render("--frames 3..4 -o cut/%d.png");
    render("--frames 3..4 -o dark/%d.png --camera Dark");
    render("--frames 4..4 -o bright/%d.png --camera Bright");
    let [before, after, dark, bright] = ["cut/3", "cut/4", "dark/3", "bright/4"]
        .map(|name| Picture::open(sandbox.path(&format!("{name}.png"))));
    assert!(before.difference(&dark) < 0.5 && after == bright && before.difference(&after) > 5.0);
}

#[test]
fn titles_and_overlays_fade_where_they_are_placed_and_belong_to_their_film() {
    let sandbox = Sandbox::new();
    let logo = image::RgbaImage::from_fn(8, 4, |x, _| image::Rgba([0, 255, 0, if x < 4 { 255 } else { 0 }]));
    logo.save(sandbox.path("logo.png")).unwrap();
    let overlay =
        json!({"image": "logo.png", "start": 1, "duration": 1, "fade_in": 0.5, "fade_out": 0, "size": 0.5});
    let title = json!({"text": "%H{}", "duration": 0.5, "fade_in": 0, "fade_out": 0, "size": 0.4, "position": [0.5, 0.25]});
    let other = json!({"Shots": {}, "Title": {"duration": 9, "size": 1}});
    write_film(
        &sandbox,
        json!({}),
        &[("Logo", json!({"ImageOverlay": overlay})), ("Words", json!({"Title": title})), ("Other", other)],
    );
    sandbox.run("render film.scene.json -o all/%d.png").success();
    let all = frames(&sandbox, "all");
    let ink = |picture: &Picture, top| picture.crop([0.0, top, 64.0, 18.0]).share(|pixel| pixel[1] > 200);
    assert!(ink(&all[1], 0.0) > 0.05 && ink(&all[1], 18.0) == 0.0 && ink(&all[2], 0.0) == 0.0);
    let blue = all[4].at(22, 18);
    assert_eq!((all[6].at(22, 18), all[6].at(42, 18), all[6].at(10, 18)), ([0, 255, 0], blue, blue));
    assert!(all[5].at(22, 18)[1].abs_diff(blue[1].midpoint(255)) <= 1);
    assert_eq!(sandbox.render("film.scene.json --no-titles"), all[2]);

    sandbox.write("logo.png", "not a picture");
    sandbox.write("old.png", "old");
    sandbox
        .run("render film.scene.json -o old.png")
        .fails(1, &["ImageOverlay of Logo", "logo.png", "not a PNG"]);
    assert_eq!(sandbox.read("old.png"), b"old");
}
