//! Gaussian splats and point clouds: what they show, among meshes and each other, and how they are edited.

use glam::{DVec3, Vec3};
use longshot_tests::captures::{Splat, hills, hills_of_splats, las, write_points, write_splats};
use longshot_tests::{Editor, Outcome, Picture, Sandbox, json, vector};

const AHEAD: &str = "--size 48x32 --eye 0,0,4 --target 0,0,0";
const OVER_HILLS: &str = "--size 96x64 --eye 0,15,45 --target 0,0,0";
const TIERS: [&str; 2] = ["software", "hardware"];
const SITE: DVec3 = DVec3::new(635_000.0, 8_249_000.0, 400.0);

fn render_on(sandbox: &Sandbox, tier: &str, line: &str, out: &str) {
    let mut command = sandbox.tool(sandbox.program());
    Outcome::of(
        command.args(["--validate", "--tier", tier, "render", "-o", out]).args(line.split_whitespace()),
    )
    .success();
}

fn picture_on(sandbox: &Sandbox, tier: &str, line: &str) -> Picture {
    render_on(sandbox, tier, line, "out.png");
    Picture::open(sandbox.path("out.png"))
}

fn save(editor: &mut Editor) {
    editor.call("save", json!({"path": "a.scene.json"}));
}

/// Imports a file, and puts it where the file has it.
fn import(editor: &mut Editor, path: &str) {
    let id = editor.call("import", json!({"path": path}))["id"].take();
    editor.set(id.as_str().unwrap(), "Transform.translation", json!([0, 0, 0]));
    editor.set(id.as_str().unwrap(), "Transform.scale", json!([1, 1, 1]));
}

#[track_caller]
fn assert_color(found: [u8; 3], expected: [u8; 3], what: &str) {
    assert!(
        (0..3).all(|nth| found[nth].abs_diff(expected[nth]) <= 4),
        "{what}: {found:?} is not {expected:?}"
    );
}

#[test]
fn a_splat_is_the_paper_s_gaussian_and_keeps_its_colour_at_any_exposure_and_quality() {
    let sandbox = Sandbox::new();
    write_splats(
        &sandbox.path("a.ply"),
        [Splat { opacity: 0.8, ..Splat::disc([0.0; 3], 0.7, [1.0, 0.5, 0.0]) }].into_iter(),
        0.0,
    );
    let deviation = 0.7 / 4.0 * 16.0 / 30_f64.to_radians().tan();
    for (quality, ev100) in [("low", -4), ("medium", 15), ("high", 3), ("ultra", 9)] {
        let picture = sandbox
            .render(&format!("a.ply {AHEAD} --sky 0,0,0 --quality {quality} --samples 1 --exposure={ev100}"));
        for x in [24, 28, 31, 34, 47] {
            let squared = (f64::from(x) - 23.5).powi(2) + 0.25;
            let alpha = 0.8 * (-0.5 * squared / (deviation * deviation + 0.3)).exp();
            assert_color(
                picture.at(x, 16),
                [255.0, 127.5, 0.0].map(|full| (full * alpha).round() as u8),
                quality,
            );
        }
    }
    sandbox.run(&format!("render a.ply {AHEAD} --quality low --transparent -o clear.png")).success();
    let [red, green, blue, alpha] =
        image::open(sandbox.path("clear.png")).unwrap().into_rgba8().get_pixel(24, 16).0;
    assert_color([red, green, blue], [255, 128, 0], "transparent");
    assert!(alpha.abs_diff(202) <= 2, "{alpha}");
}

#[test]
fn the_device_draws_what_the_processor_does_and_far_away_is_the_same() {
    let sandbox = Sandbox::new();
    write_splats(&sandbox.path("hills.ply"), hills_of_splats(20_000), 0.2);
    let mut editor = sandbox.headless(&["hills.ply"]);
    editor.set("hills", "Transform.translation", json!([1e9, 0, 0]));
    save(&mut editor);
    let line = format!("hills.ply {OVER_HILLS} --quality low --sky 0,0,0");
    let [painted, drawn] = TIERS.map(|tier| picture_on(&sandbox, tier, &line));
    assert!(
        painted.share(|pixel| pixel != [0; 3]) > 0.5 && painted.difference(&drawn) < 0.4,
        "{}",
        painted.difference(&drawn)
    );
    let far = "a.scene.json --size 96x64 --eye 1e9,15,45 --target 1e9,0,0 --quality low --sky 0,0,0";
    assert!(painted.difference(&sandbox.render(far)) < 0.4);
}

#[test]
fn captures_blend_through_each_other_and_meshes_and_have_depths_and_ids() {
    let sandbox = Sandbox::new();
    // Red is before and behind the green of another file on the left, and behind a box on the right.
    let veil = Splat { opacity: 0.25, ..Splat::disc([0.0, 0.0, 1.0], 50.0, [1.0, 0.0, 0.0]) };
    write_splats(
        &sandbox.path("red.ply"),
        [veil, Splat::disc([0.0, 0.0, -2.0], 99.0, [1.0, 0.0, 0.0])].into_iter(),
        0.0,
    );
    write_splats(
        &sandbox.path("green.ply"),
        [Splat::disc([-2.1, 0.0, 0.0], 0.75, [0.0, 1.0, 0.0]); 4].into_iter(),
        0.0,
    );
    let mut editor = sandbox.headless(&["red.ply"]);
    import(&mut editor, "green.ply");
    let (at, black) = (json!({"translation": [2, 0, -0.5]}), json!({"base_color": [0, 0, 0]}));
    editor.spawn("Box", json!({"Transform": at, "Block": {}, "MaterialOverride": black}));
    save(&mut editor);
    let line = format!("a.scene.json {AHEAD} --sky 0,0,0");
    for (tier, quality) in [("software", "high"), ("software", "ultra"), ("hardware", "low")] {
        let picture = picture_on(&sandbox, tier, &format!("{line} --quality {quality} --samples 1"));
        for (x, color) in [(9, [64, 191, 0]), (29, [253, 0, 0]), (37, [64, 0, 0])] {
            assert_color(picture.at(x, 16), color, quality);
        }
    }
    for tier in TIERS {
        render_on(&sandbox, tier, &format!("{line} --pass depth"), "depth.exr");
        let depth = longshot_tests::Exr::open(sandbox.path("depth.exr"));
        for (x, metres) in [(9, 4.0), (29, 6.0), (37, 4.0)] {
            assert!((depth.at("Z", x, 16) - metres).abs() < 0.01, "{tier}: {} at {x}", depth.at("Z", x, 16));
        }
        let ids = picture_on(&sandbox, tier, &format!("{line} --pass id"));
        let found = std::collections::BTreeSet::from([9, 29, 37].map(|x| ids.at(x, 16)));
        assert!(found.len() == 3 && !found.contains(&[0; 3]), "{tier}: {found:?}");
    }
}

#[test]
fn splats_take_depth_of_field_rasterised_and_traced() {
    let sandbox = Sandbox::new();
    let stripe = |x: u8| Splat {
        scale: Vec3::new(0.03, 9.0, 1e-4),
        ..Splat::disc([f32::from(x / 2) * 0.07 - 3.0, 0.0, 0.0], 1.0, [f32::from(x / 8 % 2); 3])
    };
    write_splats(&sandbox.path("a.ply"), (0..180).map(stripe), 0.0);
    let mut editor = sandbox.headless(&["a.ply"]);
    editor.spawn("Lens", json!({"Rendering": {"depth_of_field": 100}}));
    let mut contrast = |focus: f64, quality: &str| {
        editor.set("Lens", "Rendering.focus_distance", json!(focus));
        save(&mut editor);
        let picture = sandbox.render(&format!("a.scene.json --size 32x160 --eye 0,0,4 --target 0,0,0 --sky 0,0,0 --quality {quality} --samples 1"));
        (0..31).map(|x| picture.at(x, 80)[0].abs_diff(picture.at(x + 1, 80)[0])).max().unwrap()
    };
    let sharp = contrast(4.0, "high");
    for quality in ["high", "ultra"] {
        let blurred = contrast(0.2, quality);
        assert!(f64::from(blurred) < 0.75 * f64::from(sharp), "{quality}: {blurred} and {sharp}");
    }
}

#[test]
fn splats_are_picked_framed_instanced_cropped_and_exported() {
    let sandbox = Sandbox::new();
    let wall = (0..400_u16).map(|nth| {
        Splat::disc(
            [f32::from(nth % 20) * 0.2 - 1.9, f32::from(nth / 20) * 0.2 - 1.9, 0.0],
            0.15,
            [0.0, 0.0, 1.0],
        )
    });
    let stray = Splat::disc([0.0, 0.0, -900.0], 0.1, [1.0; 3]);
    write_splats(&sandbox.path("wall.ply"), wall.chain([stray]).collect::<Vec<_>>().into_iter(), 0.0);
    assert_eq!(sandbox.run("info wall.ply --json").json()["bounds"]["min"][2], -900.0);
    let mut editor = sandbox.headless(&["wall.ply"]);
    assert!(vector(&editor.state()["camera"]["position"]).length() < 10.0, "a stray is not framed");
    editor.call("view", json!({"eye": [0, 0, 4], "target": [0, 0, 0]}));
    let pick = |editor: &mut Editor, x: u32| editor.call("pick", json!({"at": [x, 360]}));
    let hit = pick(&mut editor, 840);
    assert!(hit["entity"] == "wall/wall" && vector(&hit["position"]).z.abs() < 1e-3, "{hit}");

    editor.call("select", json!({"entities": ["wall"]}));
    editor.run("add_crop_box");
    editor.set("wall/Crop Box", "CropBox.size", json!([1.2, 9, 1]));
    assert!(pick(&mut editor, 840).is_null() && !pick(&mut editor, 640).is_null());
    for (removes, tier) in [false, true].into_iter().zip(TIERS) {
        editor.set("wall/Crop Box", "CropBox.removes", json!(removes));
        save(&mut editor);
        let picture = picture_on(&sandbox, tier, &format!("a.scene.json {AHEAD} --sky 0,0,0 --quality low"));
        assert_eq!([24, 34].map(|x| picture.at(x, 16)[2] > 200), [!removes, removes]);
    }
    editor.call("import", json!({"path": "wall.ply"}));
    save(&mut editor);
    assert_eq!(sandbox.run("info a.scene.json --json").json()["splats"], 802);
    assert!(sandbox.run("convert a.scene.json a.glb").success().stderr.contains("only their centres"));
    assert_eq!(sandbox.run("info a.glb --json").json()["points"], 802 - 6 * 20, "the box crops only its own");
}

/// Ten metres a side, rising to the east. The west half is ground and dark, and the east half a building and bright.
fn tile(site: DVec3) -> Vec<u8> {
    let point = |nth: i32| {
        let (east, north) = (nth % 100 * 100, nth / 100 * 100);
        ([east, north, east / 10], if east < 5000 { 2 } else { 6 }, east as u16, [250, 10, 90])
    };
    las(site, (0..10_000).map(point))
}

#[test]
fn scans_keep_their_places_and_are_coloured_in_four_ways() {
    let sandbox = Sandbox::new();
    sandbox.write("west.las", tile(SITE));
    sandbox.write("east.las", tile(SITE + DVec3::new(300.001, 20.0, 7.0)));
    sandbox.write("abroad.las", tile(SITE * 0.5));
    let mut editor = sandbox.headless(&[]);
    for name in ["west.las", "east.las", "abroad.las"] {
        editor.call("import", json!({"path": name}));
    }
    let mut frame = |name| {
        (vector(&editor.get(name, "Transform.translation")), vector(&editor.get(name, "Transform.scale")))
    };
    let [west, east, abroad] = ["west", "east", "abroad"].map(&mut frame);
    assert!(
        west == east
            && west.1 == DVec3::ONE
            && (west.0 + DVec3::new(SITE.x, SITE.z, -SITE.y)).length() < 100.0
    );
    assert!((abroad.0 + DVec3::new(SITE.x, SITE.z, -SITE.y) * 0.5).length() < 100.0);
    drop(editor);

    let mut editor = sandbox.headless(&["west.las"]);
    let (target, eye) =
        ([SITE.x + 5.0, SITE.z + 0.5, -SITE.y - 5.0], [SITE.x + 5.0, SITE.z + 5.0, -SITE.y - 5.0]);
    editor.call("view", json!({"eye": eye, "target": target}));
    assert!(
        vector(&editor.call("pick", json!({"at": [640, 360]}))["position"]).distance(target.into()) < 0.11
    );
    let view = format!(
        "--size 48x32 --eye {} --target {}",
        eye.map(|own| own.to_string()).join(","),
        target.map(|own| own.to_string()).join(",")
    );
    let mut sides = |color_by: &str, eye_dome: f64| {
        editor.set("west/west", "PointCloud.color_by", json!(color_by));
        editor.set("west/west", "PointCloud.eye_dome", json!(eye_dome));
        save(&mut editor);
        let picture = sandbox.render(&format!("a.scene.json {view} --quality low"));
        [3, 44].map(|x| picture.at(x, 16))
    };
    assert_color(sides("rgb", 0.0)[0], [250, 10, 90], "rgb");
    assert!(sides("rgb", 1.0)[0][0] < 248, "a slope is shaded");
    let [low, high] = sides("height", 0.0);
    assert!(low[2] > low[0] && high[0] > high[2], "{low:?} {high:?}");
    let [weak, strong] = sides("intensity", 0.0);
    assert!(weak[0] < 130 && strong[0] > 220, "{weak:?} {strong:?}");
    let [ground, building] = sides("class", 0.0);
    assert_color(ground, [0xa8, 0x78, 0x48], "ground");
    assert_color(building, [0xe0, 0x60, 0x40], "building");
    assert!(
        (sandbox.render_exr(&format!("west.las {view} --pass depth")).at("Z", 24, 16) - 4.5).abs() < 0.05
    );
}

#[test]
fn a_frame_of_points_is_the_same_in_any_range_and_from_a_damaged_cache() {
    let sandbox = Sandbox::new();
    write_points(&sandbox.path("hills.ply"), hills(600_000));
    let mut editor = sandbox.headless(&["hills.ply"]);
    let key = |z: i32| json!({"position": [0, 12, z], "look_at": [0, 0, z - 12], "duration": 3, "easing": "linear"});
    editor.spawn("Camera", json!({"Camera": {}, "CameraTrack": {"keys": [key(50), key(-20)]}}));
    // Too little for the whole flight.
    editor.spawn("Budget", json!({"Rendering": {"streaming_memory": 8}}));
    save(&mut editor);
    drop(editor);
    let film = "render a.scene.json --size 160x90 --quality medium --sky 0,0,0 --fps 1";
    sandbox.run(&format!("{film} --frames 0..3 -o all/%d.png")).success();
    let last = Picture::open(sandbox.path("all/3.png"));
    assert!(
        last.crop([40.0, 45.0, 80.0, 45.0]).share(|pixel| pixel == [0; 3]) < 0.02,
        "the ground is closed"
    );

    let cached = sandbox.path("home/cache/points").read_dir().unwrap().next().unwrap().unwrap().path();
    let whole = std::fs::read(&cached).unwrap();
    let mut damaged = whole.clone();
    damaged[..whole.len() * 9 / 10].fill(7);
    std::fs::write(&cached, damaged).unwrap();
    sandbox.run(&format!("{film} --frames 3..3 -o one/%d.png")).success();
    assert_eq!(Picture::open(sandbox.path("one/3.png")), last);
    assert!(std::fs::read(&cached).unwrap() == whole);
}

#[test]
fn a_cloud_is_cropped_and_reloaded_on_its_own_entity() {
    let sandbox = Sandbox::new();
    let floor = |side: u16| {
        (0..side * side)
            .map(move |nth| (Vec3::new((nth % side).into(), 0.0, (nth / side).into()) * 0.1, Vec3::Y))
    };
    write_points(&sandbox.path("floor.ply"), floor(101));
    let mut editor = sandbox.headless(&["floor.ply"]);
    editor.call("select", json!({"entities": ["floor/floor"]}));
    editor.run("add_crop_box");
    editor.set("floor/floor/Crop Box", "CropBox.removes", json!(true));
    save(&mut editor);
    let picture =
        sandbox.render("a.scene.json --size 48x48 --eye 5,9,5 --target 5,0,5 --sky 0,0,0 --quality low");
    assert!(picture.at(24, 24) == [0; 3] && picture.at(2, 24)[1] > 200, "{:?}", picture.at(2, 24));

    editor.call("view", json!({"eye": [15, 9, 15], "target": [15, 0, 15]}));
    assert!(editor.call("pick", json!({"at": [640, 360]})).is_null());
    write_points(&sandbox.path("larger.ply"), floor(201));
    std::fs::rename(sandbox.path("larger.ply"), sandbox.path("floor.ply")).unwrap();
    longshot_tests::wait_until("the larger cloud is read", || {
        !editor.call("pick", json!({"at": [640, 360]})).is_null()
    });
}
