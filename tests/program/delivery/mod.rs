//! Films of several shots with titles and sound, and the kinds of file that they are delivered as.

mod editor;
mod farm;
mod passes;
mod shots;
mod videos;

use longshot_tests::{Gltf, Outcome, Sandbox, Value, json};

const RED: [u8; 3] = [255, 0, 0];
const BLUE: [u8; 3] = [0, 0, 255];

/// `film.scene.json`: a second of a red wall and a second of a blue one, 64×36 at 4 frames a second. `more` are
/// further entities, and `second` further fields of the second shot.
fn write_film(sandbox: &Sandbox, second: Value, more: &[(&str, Value)]) {
    let mut gltf = Gltf::new();
    for (x, color) in [(0, [1.0, 0.0, 0.0]), (100, [0.0, 0.0, 1.0])] {
        let mesh = gltf.square(Gltf::unlit(color));
        gltf.node(json!({"mesh": mesh, "translation": [x, 0, -1], "scale": [9, 9, 1]}));
    }
    sandbox.write("walls.glb", gltf.to_glb());
    let mut editor = sandbox.headless(&["walls.glb"]);
    editor.spawn("Look", json!({"Rendering": {"quality": "low", "dithering": false}}));
    editor.spawn("Red", json!({"Transform": {}, "Camera": {}}));
    editor.spawn("Blue", json!({"Transform": {"translation": [100, 0, 0]}, "Camera": {}}));
    let mut shots = json!([{"camera": "Red", "duration": 1}, {"camera": "Blue", "duration": 1}]);
    shots[1].as_object_mut().unwrap().extend(second.as_object().unwrap().clone());
    editor.spawn(
        "Film",
        json!({"Shots": {"shots": shots}, "FilmFormat": {"width": 64, "height": 36, "fps": 4}}),
    );
    for (name, components) in more {
        editor.spawn(name, components.clone());
    }
    editor.call("save", json!({"path": "film.scene.json"}));
}

/// Runs `line`, which is split at spaces, through ffmpeg, and gives the file `out` that it makes.
fn ffmpeg(sandbox: &Sandbox, line: &str, out: &str) -> Vec<u8> {
    Outcome::of(sandbox.tool("ffmpeg").args(["-v", "error", "-y"]).args(line.split(' ')).arg(out)).success();
    sandbox.read(out)
}

/// Half a second of 440 Hz at half of full scale, in the format of the name.
fn write_tone(sandbox: &Sandbox, name: &str) {
    ffmpeg(sandbox, "-f lavfi -i aevalsrc=0.5*sin(2*PI*440*t):s=44100:d=0.5", name);
}

fn streams(sandbox: &Sandbox, video: &str) -> Value {
    let mut ffprobe = sandbox.tool("ffprobe");
    ffprobe.args(["-v", "error", "-count_frames", "-show_streams", "-of", "json", video]);
    Outcome::of(&mut ffprobe).json()["streams"].take()
}

/// The first and the last second at which stereo floats are loud.
fn loud_span(samples: &[u8], rate: f64) -> [f64; 2] {
    let frames = samples.as_chunks::<8>().0.iter().enumerate();
    let mut loud = frames.filter(|(_, frame)| f32::from_le_bytes(frame.as_chunks().0[0]).abs() > 0.2);
    [loud.next(), loud.next_back()].map(|frame| frame.expect("something is loud").0 as f64 / rate)
}

/// Tone mapping and video leave a pure colour a little less pure.
fn is_like(found: [u8; 3], color: [u8; 3]) -> bool {
    (0..3).all(|channel| found[channel].abs_diff(color[channel]) < 50)
}
