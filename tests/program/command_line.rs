//! Usage, `info`, `doctor`, `bench`, the global options, and what each says when something is missing.

mod debugging;
mod parameters;

use longshot_tests::{Gltf, Outcome, Picture, Sandbox, Value, json, vector};

fn with_cube() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("cube.glb", Gltf::one_cube([0.8, 0.1, 0.1]));
    sandbox
}

#[track_caller]
fn assert_one_line(outcome: Outcome, words: &[&str]) {
    let stderr = outcome.fails(1, words).stderr;
    assert_eq!(stderr.lines().count(), 1, "{stderr}");
}

fn without_driver(sandbox: &Sandbox, arguments: &[&str]) -> Outcome {
    let nothing = sandbox.path("no-driver.json");
    Outcome::of(sandbox.command(arguments).env("VK_ICD_FILENAMES", &nothing).env("VK_DRIVER_FILES", &nothing))
}

#[test]
fn wrong_usage_is_status_2_before_any_file_is_read() {
    let sandbox = Sandbox::new();
    for (line, word) in [
        ("render a.glb", "--output"),
        ("render a.glb -o a.png --size 0x5", "WIDTHxHEIGHT"),
        ("render a.glb -o a.png --eye 1,2", "three numbers"),
        ("render a.glb -o a.png --eye 1,2,3", "--target"),
        ("render a.glb -o a.png --eye -1,2,3 --target -1,2,3", "no direction"),
        ("render a.glb -o a.png --fov 180", "between 0 and 180"),
        ("render a.glb -o a.png --sky 1,-1,1", "not negative"),
        ("render a.glb -o a.tiff", ".png"),
        ("render a.glb -o a.png --pass depth", ".exr"),
        ("render a.glb -o a.jpg --pass id", ".png"),
        ("bench a.glb --frames 0", "--frames"),
        ("--headless", "--control"),
        ("--nonsense", "--nonsense"),
    ] {
        sandbox.run(line).fails(2, &[word]);
    }
    assert!(sandbox.run("--help").success().stdout.contains("doctor"));
    assert!(sandbox.run("completions bash").success().stdout.contains("--validate"));
}

#[test]
fn info_keeps_geospatial_digits_and_needs_no_gpu() {
    let (sandbox, mut gltf) = (Sandbox::new(), Gltf::new());
    let mesh = gltf.cube(Gltf::matte([0.5; 3]));
    gltf.node(json!({"mesh": mesh, "translation": [6378137.123, 0, 0]}));
    gltf.node(json!({"mesh": mesh, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 6378147.456, 0, 0, 1]}));
    sandbox.write("site.glb", gltf.to_glb());
    let info = without_driver(&sandbox, &["info", "site.glb", "--json"]).json();
    assert_eq!(
        (&info["triangles"], &info["animations"], &info["warnings"]),
        (&json!(24), &json!(0), &json!([]))
    );
    assert!((vector(&info["bounds"]["min"]).x - 6378136.623).abs() < 1e-8, "{info}");
    assert!((vector(&info["bounds"]["max"]).x - 6378147.956).abs() < 1e-8, "{info}");
    assert!(sandbox.run("info site.glb").success().stdout.contains("11.333 x 1 x 1 m"));

    sandbox.write("empty.glb", Gltf::new().to_glb());
    assert_eq!(sandbox.run("info empty.glb --json").json()["bounds"], Value::Null);
}

#[test]
fn what_is_missing_or_broken_gets_one_line() {
    let sandbox = with_cube();
    sandbox.write("cut.glb", &sandbox.read("cube.glb")[..100]);
    assert_one_line(sandbox.run("info gone.glb"), &["gone.glb"]);
    assert_one_line(sandbox.run("render cut.glb -o a.png"), &["cut.glb"]);
    assert_one_line(sandbox.run("--control --headless cut.glb"), &["cut.glb"]);
    assert_one_line(sandbox.run("cube.glb"), &["no display", "longshot render"]);
    assert_one_line(sandbox.run("render cube.glb -o a.png --gpu nothing"), &["nothing", "0: "]);
    assert_one_line(sandbox.run("render cube.glb -o a.png --camera Nobody"), &["Nobody"]);
    // Stills are drawn in tiles, but a frame of the viewport is one image.
    assert_one_line(sandbox.run("bench cube.glb --size 60000x1"), &["60000x1"]);
    assert_one_line(sandbox.run("render cube.glb -o cube.glb/a.png --size 8x8 --quality low"), &["a.png"]);
    assert_one_line(sandbox.run("render cube.glb -o a.png --capture a.rdc"), &["renderdoccmd capture"]);
    assert_one_line(
        without_driver(&sandbox, &["render", "cube.glb", "-o", "a.png"]),
        &["mesa-vulkan-drivers"],
    );
    let mut no_layer = sandbox.command(&["render", "cube.glb", "-o", "a.png"]);
    assert_one_line(
        Outcome::of(no_layer.env("VK_LAYER_PATH", sandbox.path(""))),
        &["vulkan-validationlayers"],
    );
    assert!(!sandbox.path("a.png").exists());
}

#[test]
fn doctor_lists_what_it_found_and_fails_without_a_driver() {
    let sandbox = Sandbox::new();
    let report = sandbox.run("doctor").success().stdout;
    for word in ["(used)", "VK_LAYER_KHRONOS_validation 1.", "ffmpeg version", "cache"] {
        assert!(report.contains(word), "{report}");
    }
    assert!(without_driver(&sandbox, &["doctor"]).fails(1, &["no Vulkan driver"]).stdout.contains("Layers"));
}

#[test]
fn bench_prints_one_line_and_leaves_a_picture_a_trace_and_a_pipeline_cache() {
    let sandbox = with_cube();
    let line = "bench cube.glb --size 64x48 --frames 4 --eye -1,1,2 --target 0,0,0 --png out/a.png --trace out/trace.json";
    let figures = sandbox.run(line).json();
    assert_eq!(
        (&figures["frames"], &figures["draws"], &figures["triangles"]),
        (&json!(4), &json!(1), &json!(12))
    );
    for field in ["load_s", "frame_ms", "peak_rss_mb", "cpu_ms", "gpu_ms"] {
        assert!(figures[field].as_f64().unwrap() > 0.0, "{figures}");
    }
    let [red, green, _] = Picture::open(sandbox.path("out/a.png")).centre();
    assert!(red > green + 40);

    let trace: Vec<Value> = serde_json::from_slice(&sandbox.read("out/trace.json")).unwrap();
    let frames =
        |phase| trace.iter().filter(|event| event["name"] == "Frame" && event["ph"] == phase).count();
    assert!(frames("B") > 4 && frames("B") == frames("E"));

    let files = std::fs::read_dir(sandbox.path("home/cache")).unwrap().map(|entry| entry.unwrap().path());
    let cache = files.into_iter().find(|path| path.extension().is_some_and(|kind| kind == "bin")).unwrap();
    std::fs::write(&cache, "damaged").unwrap();
    assert!(sandbox.run(line).success().stderr.contains("set aside"));
    assert!(!sandbox.run(line).success().stderr.contains("set aside"));
}
