//! What the program writes: never over an input, never half a file, and never a mixture of two films.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use longshot_tests::{Gltf, Picture, Sandbox, json};

const SMALL: &str = "--size 32x18 --quality low";

fn write_picture(sandbox: &Sandbox, name: &str) {
    let path = sandbox.write(name, "");
    image::RgbImage::from_pixel(4, 2, [90; 3].into()).save(path).unwrap();
}

/// A scene that reads a heightmap, a sky, a textured OBJ and a GLB.
fn write_alps(sandbox: &Sandbox) {
    ["alps.png", "dusk.png", "maps/2.png", "studio.png"].iter().for_each(|name| write_picture(sandbox, name));
    sandbox.write("hut.mtl", "newmtl wood\nmap_Kd maps/2.png\n");
    sandbox.write("hut.obj", "mtllib hut.mtl\nusemtl wood\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    sandbox.write("chair.glb", Gltf::one_cube([0.8, 0.1, 0.05]));
    let mut editor = sandbox.headless(&[]);
    editor.spawn("Alps", json!({"Transform": {}, "Terrain": {"heightmap": "alps.png"}}));
    editor.spawn("World", json!({"Environment": {"file": "dusk.png"}}));
    ["hut.obj", "chair.glb"].iter().for_each(|path| _ = editor.call("import", json!({"path": path})));
    editor.call("save", json!({"path": "alps.scene.json"}));
}

/// Every file under `folder`, but for the user's caches.
fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let of = |path: PathBuf| match fs::read(&path) {
        Ok(bytes) => [(path, bytes)].into(),
        Err(_) => contents(&path),
    };
    paths.filter(|path| !path.ends_with("home")).flat_map(of).collect()
}

#[test]
fn no_command_writes_over_what_it_reads() {
    let sandbox = Sandbox::new();
    write_alps(&sandbox);
    for (link, file) in [("film.mp4", "chair.glb"), ("copy.scene.json", "hut.mtl"), ("out.bin", "alps.png")] {
        fs::hard_link(sandbox.path(file), sandbox.path(link)).unwrap();
    }
    let (before, render) = (contents(&sandbox.path("")), format!("render alps.scene.json {SMALL}"));
    for (line, file, user) in [
        (format!("{render} -o alps.png"), "alps.png", "the Terrain of Alps"),
        (format!("{render} -o none/../dusk.png"), "dusk.png", "the Environment of World"),
        (format!("{render} -o maps/%d.png --frames 0..3"), "2.png", "hut.obj"),
        (format!("{render} -o maps/%d.png --frames 0..3 --resume"), "2.png", "hut.obj"),
        (format!("{render} -o studio.png --sky studio.png"), "studio.png", "--sky"),
        (format!("{render} -o a.png --sky studio.png --trace studio.png"), "studio.png", "--sky"),
        (format!("{render} -o film.mp4"), "chair.glb", "the Model of"),
        (format!("bench hut.obj {SMALL} --png maps/2.png"), "2.png", "hut.obj"),
        ("convert alps.scene.json chair.glb".into(), "chair.glb", "the Model of"),
        ("convert chair.glb ./chair.glb".into(), "chair.glb", "the Model of"),
        ("convert alps.scene.json out.gltf".into(), "alps.png", "the Terrain of Alps"),
        ("convert hut.obj copy.scene.json".into(), "hut.mtl", "hut.obj"),
        ("info alps.scene.json --trace alps.scene.json".into(), "alps.scene.json", "this command"),
        ("--control --headless alps.scene.json --trace hut.mtl".into(), "hut.mtl", "hut.obj"),
        ("merge alps.scene.json alps.scene.json alps.scene.json --trace alps.png".into(), "alps.png", "Alps"),
    ] {
        sandbox.run(&line).fails(1, &[&format!("{file}, which is used by"), user]);
        assert!(contents(&sandbox.path("")) == before, "{line}");
    }
    sandbox.run("info hut.mtl --trace hut.mtl").fails(1, &["hut.mtl"]);
    sandbox.run("convert alps.scene.json alps.scene.json").success();
    assert!(contents(&sandbox.path("")) == before);
    sandbox.write("trace.json", "an older one");
    sandbox.run("info hut.obj --trace trace.json").success();
    assert!(serde_json::from_slice::<serde_json::Value>(&sandbox.read("trace.json")).unwrap().is_array());
}

#[test]
fn no_control_method_writes_over_what_the_scene_reads() {
    let sandbox = Sandbox::new();
    write_alps(&sandbox);
    for (link, file) in [("copy.scene.json", "hut.obj"), ("scene.glb", "alps.scene.json")] {
        fs::hard_link(sandbox.path(file), sandbox.path(link)).unwrap();
    }
    let (before, mut editor) = (contents(&sandbox.path("")), sandbox.headless(&["alps.scene.json"]));
    for (method, path, user) in [
        ("screenshot", "alps.png", "the Terrain of Alps"),
        ("export", "chair.glb", "the Model of chair.glb"),
        ("export", "scene.glb", "the open scene"),
        ("save", "copy.scene.json", "the Model of hut.obj"),
    ] {
        let refusal = editor.try_call(method, json!({"path": path})).unwrap_err().to_string();
        assert!(refusal.contains(path) && refusal.contains(user), "{refusal}");
    }
    assert!(contents(&sandbox.path("")) == before);
}

#[test]
fn collect_replaces_an_earlier_version_of_the_scene_and_no_other() {
    let sandbox = Sandbox::new();
    let collect = |colour: [f32; 3]| {
        sandbox.write("chair.glb", Gltf::one_cube(colour));
        let mut editor = sandbox.headless(&["chair.glb"]);
        let first = editor.call("collect", json!({"path": "out"}))["scene"].take();
        editor.spawn("Note", json!({}));
        assert_eq!(editor.call("collect", json!({"path": "out"}))["scene"], first);
        (first.as_str().unwrap().to_owned(), sandbox.render(&format!("chair.glb {SMALL}")))
    };
    let [(first, red), (second, green)] = [[0.8, 0.0, 0.0], [0.0, 0.8, 0.0]].map(collect);
    assert!(first.ends_with("chair.scene.json") && second.ends_with("chair 2.scene.json"), "{second}");
    fs::remove_file(sandbox.path("chair.glb")).unwrap();
    fs::rename(sandbox.path(&second), sandbox.path("out/second.scene.json")).unwrap();
    assert!(sandbox.render(&format!("{first} {SMALL}")) == red);
    assert!(sandbox.render(&format!("out/second.scene.json {SMALL}")) == green && red != green);
}

/// A cube that slides for a second.
fn write_slide(sandbox: &Sandbox, colour: [f32; 3]) {
    sandbox.write("cube.glb", Gltf::one_cube(colour));
    let mut editor = sandbox.headless(&["cube.glb"]);
    let keys = json!([{"time": 0, "value": [0]}, {"time": 1, "value": [1]}]);
    editor.set(
        "cube",
        "Keyframes",
        json!({"tracks": [{"property": "Transform.translation.x", "keys": keys}]}),
    );
    editor.call("save", json!({"path": "slide.scene.json"}));
}

#[test]
fn resume_keeps_the_frames_that_are_right_and_never_mixes_films() {
    let sandbox = Sandbox::new();
    write_slide(&sandbox, [0.8, 0.1, 0.05]);
    let view = "--quality low --eye 0,0,3 --target 0,0,0";
    let render = |rest: &str| sandbox.run(&format!("-v render slide.scene.json {view} -o out/%d.png {rest}"));
    render("--size 32x18 --fps 3").success();
    let whole = contents(&sandbox.path("out"));

    // One is cut short, and one says nothing of what it is.
    sandbox.write("out/1.png", sandbox.read("out/1.png").split_last().unwrap().1);
    Picture::open(sandbox.path("out/2.png")).0.save(sandbox.path("out/2.png")).unwrap();
    let plain = sandbox.read("out/2.png");
    let log = render("--size 32x18 --fps 3 --resume").success().stderr;
    assert!(log.matches("to compare").count() == 1 && log.contains("2.png is drawn"), "{log}");
    assert_eq!(
        (&sandbox.read("out/1.png"), sandbox.read("out/2.png")),
        (&whole[&sandbox.path("out/1.png")], plain)
    );

    fs::remove_file(sandbox.path("out/0.png")).unwrap();
    let before = contents(&sandbox.path("out"));
    render("--size 36x18 --fps 3 --resume").fails(1, &["1.png", "32x18 and not 36x18"]);
    render("--size 32x18 --fps 4 --resume").fails(1, &["1.png", "frame rate"]);
    sandbox.write("cube.glb", Gltf::one_cube([0.1, 0.8, 0.05]));
    render("--size 32x18 --fps 3 --resume").fails(1, &["1.png", "another scene"]);
    render("--size 32x18 --fps 3 --frames 8..9 --resume").fails(1, &["3.png", "another scene"]);
    assert!(contents(&sandbox.path("out")) == before);
}

#[test]
fn a_model_s_frames_are_known_again_wherever_it_is() {
    let sandbox = Sandbox::new();
    for folder in ["here", "there"] {
        sandbox.write(&format!("{folder}/cube.glb"), Gltf::one_cube([0.8, 0.1, 0.05]));
        let line = format!("-v render {folder}/cube.glb {SMALL} -o 100%done/%02d.exr --frames 0..1 --resume");
        assert!(!sandbox.run(&line).success().stderr.contains("to compare"));
    }
    sandbox.run(&format!("render here/cube.glb {SMALL} -o 100%done/still.png")).success();
    assert_eq!(contents(&sandbox.path("100%done")).len(), 3);
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{PermissionsExt, symlink};
    use std::process::Command;

    use longshot_tests::{Editor, Outcome, wait_until};

    use super::*;

    /// `render` to `out/film.mp4`, with `script` run before the real ffmpeg.
    fn film(sandbox: &Sandbox, frames: &str, script: &str) -> Command {
        sandbox.write("cube.glb", Gltf::one_cube([0.8, 0.1, 0.05]));
        let ffmpeg = sandbox
            .write("bin/ffmpeg", format!("#!/bin/sh\nPATH=${{PATH#*:}}\n{script}\nexec ffmpeg \"$@\"\n"));
        fs::set_permissions(ffmpeg, PermissionsExt::from_mode(0o755)).unwrap();
        let line = format!("render cube.glb {SMALL} -o out/film.mp4 --frames {frames}");
        let mut command = sandbox.command(&line.split(' ').collect::<Vec<_>>());
        command.env("PATH", format!("{}:{}", sandbox.path("bin").display(), std::env::var("PATH").unwrap()));
        command
    }

    #[test]
    fn a_film_that_cannot_have_its_name_is_kept_under_another() {
        let sandbox = Sandbox::new();
        Outcome::of(&mut film(&sandbox, "0..2", "mkdir out/film.mp4")).fails(1, &["kept as", "film.1.mp4"]);
        let entries = "-v error -show_entries stream=codec_name,nb_frames -of csv=p=0 out/film.1.mp4";
        assert_eq!(Outcome::of(sandbox.tool("ffprobe").args(entries.split(' '))).stdout.trim(), "h264,3");
    }

    #[test]
    fn without_an_h264_encoder_there_is_no_film() {
        let sandbox = Sandbox::new();
        let lacking = r#"case "$*" in *libx264*) echo "Unknown encoder 'libx264'" >&2; exit 1;; esac"#;
        Outcome::of(&mut film(&sandbox, "0..2", lacking)).fails(1, &["film.mp4", "libx264", "install"]);
        assert!(contents(&sandbox.path("out")).is_empty());
    }

    #[test]
    fn an_interrupted_film_leaves_the_old_one_and_a_whole_trace() {
        let sandbox = Sandbox::new();
        sandbox.write("out/film.mp4", "old");
        let before = contents(&sandbox.path("out"));
        let mut render = Editor::start(film(&sandbox, "0..9999999", "").args(["--trace", "trace.json"]));
        wait_until("ffmpeg writes", || contents(&sandbox.path("out")).values().any(|bytes| bytes.len() > 3));
        // The same handler has Ctrl+C, which a test runner in the background would have told it to ignore.
        Outcome::of(sandbox.tool("sh").args(["-c", &format!("kill -TERM {}", render.pid())])).success();
        assert_eq!(render.wait_for_exit().code, None);
        assert!(contents(&sandbox.path("out")) == before);
        assert!(serde_json::from_slice::<serde_json::Value>(&sandbox.read("trace.json")).unwrap().is_array());
    }

    #[test]
    fn a_scene_is_the_same_through_a_link() {
        let sandbox = Sandbox::new();
        sandbox.write("town/models/cube.glb", Gltf::one_cube([0.8, 0.1, 0.05]));
        sandbox.run("convert town/models/cube.glb town/scenes/a.scene.json").success();
        symlink("town/scenes/a.scene.json", sandbox.path("link.scene.json")).unwrap();
        symlink("town/scenes", sandbox.path("scenes")).unwrap();
        let saved = sandbox.read("town/scenes/a.scene.json");
        for way in ["link.scene.json", "scenes/a.scene.json"] {
            assert_eq!(sandbox.run(&format!("info {way} --json")).json()["triangles"], 12, "{way}");
            sandbox.headless(&[way]).call("save", json!({}));
            assert!(sandbox.read("town/scenes/a.scene.json") == saved, "{way}");
        }
        assert!(sandbox.path("link.scene.json").is_symlink());
    }
}

#[test]
fn collect_replaces_no_scene_that_holds_other_work() {
    let sandbox = Sandbox::new();
    let mut editor = sandbox.headless(&[]);
    editor.spawn("Shared", json!({}));
    let collect = |editor: &mut longshot_tests::Editor, folder: &str, name: &str| {
        let scene = editor.call("collect", json!({"path": folder}))["scene"].take();
        assert!(scene.as_str().unwrap().ends_with(name), "{scene}");
    };
    editor.call("save", json!({"path": "day/shot.scene.json"}));
    collect(&mut editor, "out", "shot.scene.json");
    editor.call("save", json!({"path": "night/shot.scene.json"}));
    for folder in ["out", "day", "night"] {
        collect(&mut editor, folder, "shot 2.scene.json");
    }
    sandbox.write("out/shot 2.scene.json", "edited since");
    collect(&mut editor, "out", "shot 3.scene.json");
}

#[test]
fn no_output_replaces_a_file_that_redo_would_bring_back() {
    let sandbox = Sandbox::new();
    sandbox.write("cube.glb", Gltf::one_cube([0.5; 3]));
    sandbox.run(&format!("render cube.glb {SMALL} -o alps.png")).success();
    let mut editor = sandbox.headless(&[]);
    editor.call("import", json!({"path": "cube.glb"}));
    editor.spawn("Alps", json!({"Terrain": {"heightmap": sandbox.path("alps.png")}}));
    (0..2).for_each(|_| editor.run("undo"));
    for (method, path) in [("export", "cube.glb"), ("screenshot", "alps.png")] {
        let (before, refusal) =
            (sandbox.read(path), editor.try_call(method, json!({"path": path})).unwrap_err());
        assert!(refusal.to_string().contains("history") && sandbox.read(path) == before, "{refusal}");
    }
}
