//! Seeing inside: RenderDoc captures, shader reloading, validation messages and the Profiler.

use std::collections::HashSet;
use std::path::Path;
use std::process::Command;

use longshot_tests::{Editor, Gltf, Outcome, Picture, Sandbox, Window, json, program, wait_until};

use crate::window::open_cube;

fn under_renderdoc(sandbox: &Sandbox, line: &str) -> Command {
    let mut command = sandbox.tool("renderdoccmd");
    // RenderDoc keeps its settings in the home folder, and its captures in the temporary one.
    command.env("HOME", sandbox.path("home")).env("RENDERDOC_TEMP", sandbox.path(""));
    command.args(["capture", "-w", "-d", "."]).arg(program()).args(line.split(' '));
    command
}

/// A capture as RenderDoc itself reads it back.
struct Capture {
    /// Each Vulkan call's name, and its arguments as XML.
    calls: Vec<(String, String)>,
}

/// The text of the first element called `name`.
fn argument<'a>(xml: &'a str, name: &str) -> &'a str {
    let after =
        xml.split_once(&format!(" name=\"{name}\"")).unwrap_or_else(|| panic!("no {name} in {xml}")).1;
    after.split(['>', '<']).nth(1).unwrap()
}

impl Capture {
    fn read(sandbox: &Sandbox, file: &Path) -> Self {
        let mut convert = sandbox.tool("renderdoccmd");
        convert
            .env("HOME", sandbox.path("home"))
            .args(["convert", "-c", "xml", "-o", "capture.xml", "-f"])
            .arg(file);
        Outcome::of(&mut convert).success();
        let xml = String::from_utf8_lossy(&sandbox.read("capture.xml")).into_owned();
        let call = |chunk: &str| {
            (chunk.split("name=\"").nth(1).unwrap().split('"').next().unwrap().into(), chunk.into())
        };
        Self { calls: xml.split("<chunk ").skip(1).map(call).collect() }
    }

    fn all<'a>(&'a self, call: &'a str) -> impl Iterator<Item = &'a str> {
        self.calls.iter().filter(move |known| known.0 == call).map(|known| known.1.as_str())
    }

    /// The path of labels that each draw is under.
    fn draws(&self) -> Vec<String> {
        let (mut open, mut draws) = (Vec::new(), Vec::new());
        for (call, xml) in &self.calls {
            match call.as_str() {
                "vkCmdBeginDebugUtilsLabelEXT" => open.push(argument(xml, "pLabelName")),
                "vkCmdEndDebugUtilsLabelEXT" => assert!(open.pop().is_some()),
                _ if call.starts_with("vkCmdDraw") => draws.push(open.join("/")),
                _ => {}
            }
        }
        draws
    }

    #[track_caller]
    fn assert_everything_is_named(&self) {
        let named: HashSet<_> =
            self.all("vkSetDebugUtilsObjectNameEXT").map(|xml| argument(xml, "Object")).collect();
        for (call, result) in [
            ("vkCreateImage", "Image"),
            ("vkCreateBuffer", "Buffer"),
            ("vkCreateGraphicsPipelines", "Pipeline"),
        ] {
            assert!(self.all(call).count() > 0, "no {call}");
            for xml in self.all(call) {
                assert!(named.contains(argument(xml, result)), "nameless: {xml}");
            }
        }
    }
}

#[test]
fn a_capture_of_the_demo_reads_like_the_list_of_passes() {
    let sandbox = Sandbox::new();
    let line = "render demo --size 96x54 --quality medium -o demo.png --capture out/demo.rdc";
    Outcome::of(&mut under_renderdoc(&sandbox, line)).success();
    let capture = Capture::read(&sandbox, &sandbox.path("out/demo.rdc"));
    let draws = capture.draws();
    let first = |label: &str| {
        draws
            .iter()
            .position(|path| path.contains(label))
            .unwrap_or_else(|| panic!("no {label} in {draws:?}"))
    };
    assert!(first("Sun shadows") < first("Surfaces") && first("Surfaces") < first("Tone map"));
    assert!(draws[first("Surfaces")].starts_with("View/") && draws.iter().all(|path| !path.is_empty()));
    capture.assert_everything_is_named();
}

#[test]
fn a_key_captures_the_editor_under_renderdoc_and_says_how_without_it() {
    let sandbox = Sandbox::new();
    let mut plain = open_cube(&sandbox);
    plain.key("F12");
    plain.wait_for_log("renderdoccmd capture -w");
    drop(plain);

    let mut window = Window::start(&mut under_renderdoc(&sandbox, "--control cube.glb"));
    window.resize(640, 400);
    window.key("F12");
    window.wait_for_log("Captured ");
    let log = window.log();
    let file = Path::new(log.lines().find_map(|line| line.strip_prefix("Captured ")).unwrap());
    let capture = Capture::read(&sandbox, file);
    std::fs::remove_file(file).unwrap();
    let draws = capture.draws();
    let first = draws.iter().find(|path| !path.starts_with("Viewport/Trial for the exposure/")).unwrap();
    assert!(first.starts_with("Viewport/View/") && draws.last().unwrap() == "UI", "{draws:?}");
    capture.assert_everything_is_named();
}

fn copy_folder(from: &Path, to: &Path) {
    std::fs::create_dir_all(to).unwrap();
    for entry in std::fs::read_dir(from).unwrap().map(Result::unwrap) {
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() { copy_folder(&from, &to) } else { _ = std::fs::copy(from, to).unwrap() }
    }
}

const LAST_SHADER: &str = "shaders/post/tone_map.frag";

fn with_shaders() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("cube.glb", Gltf::one_cube([0.8, 0.02, 0.02]));
    copy_folder(&Path::new("..").join("shaders"), &sandbox.path("shaders"));
    sandbox
}

fn painting(color: &str) -> String {
    format!("#version 450\nlayout(location = 0) out vec4 color;\nvoid main() {{ color = {color}; }}\n")
}

#[test]
fn a_saved_shader_is_reloaded_and_a_broken_one_leaves_the_last() {
    let sandbox = with_shaders();
    let mut editor = sandbox.headless(&["cube.glb", "--shaders", "shaders"]);
    editor.call("setting", json!({"key": "viewport.quality", "value": "low"}));
    let centre = |editor: &mut Editor| {
        editor.call("screenshot", json!({"path": "view.png"}));
        Picture::open(sandbox.path("view.png")).centre()
    };
    assert!(centre(&mut editor)[0] > 100);
    sandbox.write(LAST_SHADER, painting("vec4(0, 1, 0, 1)"));
    wait_until("the new shader draws", || centre(&mut editor) == [0, 255, 0]);
    sandbox.write(LAST_SHADER, painting("nonsense"));
    editor.wait_for_log("post/tone_map.frag:3:");
    assert_eq!(centre(&mut editor), [0, 255, 0]);
}

#[test]
fn a_render_with_a_broken_shader_fails_and_writes_nothing() {
    let sandbox = with_shaders();
    sandbox.write(LAST_SHADER, painting("nonsense"));
    let outcome = sandbox.run("render cube.glb --size 8x8 --quality low -o a.png --shaders shaders");
    outcome.fails(1, &["post/tone_map.frag:3:"]);
    assert!(!sandbox.path("a.png").exists());
}

#[test]
fn a_planted_misuse_is_status_3_and_names_its_object() {
    let sandbox = with_shaders();
    // An input that no vertex shader writes.
    let source = painting("stray").replace("void main", "layout(location = 9) in vec4 stray;\nvoid main");
    sandbox.write(LAST_SHADER, source);
    let line =
        ["render", "cube.glb", "--size", "8x8", "--quality", "low", "-o", "a.png", "--shaders", "shaders"];
    let output = sandbox.command(&line).output().unwrap();
    let log = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(3), "{log}");
    // Newer layers name the vertex shader before it.
    let names_the_shader =
        |line: &str| line.split(['[', ']']).nth(1).is_some_and(|names| names.contains("post/tone_map.frag"));
    assert!(log.lines().any(|line| line.contains("Vulkan validation") && names_the_shader(line)), "{log}");
}

#[test]
fn the_profiler_shows_spans_passes_counts_and_memory() {
    let sandbox = Sandbox::new();
    let mut window = open_cube(&sandbox);
    window.run("show_profiler");
    window.screenshot();
    let figures = window.call("statistics", json!({}));
    assert!(figures["triangles"].as_u64().unwrap() >= 12 && figures["instances"]["drawn"] == 1, "{figures}");
    assert!(figures["passes"].as_array().unwrap().iter().any(|pass| pass["ms"].as_f64().unwrap() > 0.0));
    for row in ["graph", "Frame", "All passes", "Triangles", "Occluded"] {
        window.widget(&format!("profiler/{row}"));
    }
}
