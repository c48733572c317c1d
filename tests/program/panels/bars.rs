//! The Timeline's bars of titles, sounds, clips and ways along paths.

use glam::{DVec2, Vec3};
use longshot_tests::{Gltf, Outcome};

use super::*;

/// An editor whose film has two frames a second, so that a drag need not be exact.
fn with_timeline(sandbox: &Sandbox) -> Window {
    let mut window = editor(sandbox);
    window.spawn("Film", json!({"FilmFormat": {"fps": 2}}));
    window.click("tab/Timeline");
    window
}

/// Where each time is in the lane of a bar that lasts from 0 to `seconds`.
fn lane(window: &mut Window, bar: &str, seconds: f64) -> impl Fn(f64) -> DVec2 + use<> {
    window.widget(bar);
    let [x, y, width, height] = window.find(bar).unwrap();
    move |time| DVec2::new(x + (width + 1.0) * time / seconds, y + height * 0.7)
}

fn numbers<const N: usize>(window: &mut Window, entity: &str, of: &str, fields: [&str; N]) -> [f64; N] {
    fields.map(|field| window.get(entity, &format!("{of}.{field}")).as_f64().unwrap())
}

#[test]
fn a_title_and_a_sound_are_moved_trimmed_and_faded_and_the_sound_shows_its_waveform() {
    let sandbox = Sandbox::new();
    let tone = "-v error -f lavfi -i aevalsrc=sin(2000*t)*gt(t\\,2):s=8000:d=4 tone.wav";
    Outcome::of(sandbox.tool("ffmpeg").args(tone.split(' '))).success();
    let mut window = with_timeline(&sandbox);
    window.spawn("Words", json!({"Title": {}}));
    window.spawn("Tone", json!({"Sound": {"file": "tone.wav"}}));

    let at = lane(&mut window, "timeline/title/Words/1", 3.0);
    window.drag(at(1.5), at(2.5));
    window.drag(at(3.93), at(5.93));
    window.drag(at(1.07), at(2.07));
    let grip = window.widget("timeline/title/Words/1/fade_out");
    window.drag(grip, grip - at(1.0) + at(0.0));
    assert_eq!(numbers(&mut window, "Words", "Title", ["start", "duration", "fade_out"]), [2.0, 4.0, 1.5]);

    let at = lane(&mut window, "timeline/sound/Tone/1", 4.0);
    let picture = window.screenshot();
    let [quiet, loud] =
        [1.2, 3.2].map(|time| at(time) * SCALE).map(|at| picture.at(at.x as u32, at.y as u32 + 1));
    assert!(loud[0] > quiet[0] + 60, "{quiet:?} {loud:?}");
    window.drag(at(0.07), at(1.07));
    window.drag(at(3.93), at(2.93));
    assert_eq!(numbers(&mut window, "Tone", "Sound", ["start", "offset", "duration"]), [1.0, 1.0, 2.0]);
    // Neither end goes past the file's.
    window.drag(at(2.93), at(8.0));
    window.drag(at(2.5), at(4.5));
    window.drag(at(3.07), at(0.07));
    assert_eq!(numbers(&mut window, "Tone", "Sound", ["start", "offset", "duration"]), [2.0, 0.0, 0.0]);
    window.key("Delete");
    assert_eq!(window.call("query", json!({"expr": "Sound"})), json!([]));
}

#[test]
fn a_clip_is_looped_and_followed_by_another_and_a_way_is_retimed() {
    let (sandbox, mut gltf) = (Sandbox::new(), Gltf::new());
    let corners = [Vec3::ZERO, Vec3::X, Vec3::Y].map(|corner| (corner, Vec3::Z, [0.0; 2]));
    let mesh = gltf.mesh(&corners, Gltf::unlit([1.0; 3]));
    let node = gltf.node(json!({"name": "Arm", "mesh": mesh}));
    for name in ["Wave", "Point"] {
        let (input, output) = (gltf.floats(&[[0.0], [2.0]]), gltf.floats(&[[1.0; 3], [2.0; 3]]));
        let channels = json!([{"sampler": 0, "target": {"node": node, "path": "scale"}}]);
        let samplers = json!([{"input": input, "output": output}]);
        gltf.add("animations", json!({"name": name, "samplers": samplers, "channels": channels}));
    }
    sandbox.write("hero.glb", gltf.to_glb());
    let mut window = with_timeline(&sandbox);
    window.call("import", json!({"path": "hero.glb"}));
    window.spawn("Road", json!({"Transform": {}, "Path": {"points": [[0, 0, 0], [8, 0, 0]]}}));
    window.spawn("Car", json!({"Transform": {}, "Block": {}, "FollowPath": {"path": "Road", "speed": 2}}));

    let at = lane(&mut window, "timeline/clip/hero/1", 2.0);
    window.drag(at(1.93), at(4.93));
    right_click(&mut window, "timeline/clip/hero/1");
    window.click("menu/add_clip");
    window.drag(at(6.0), at(5.0));
    let bars = window.get("hero", "ClipSequence.bars");
    assert_eq!(
        [&bars[0]["duration"], &bars[1]["start"], &bars[1]["clip"]],
        [&json!(5.0), &json!(4.0), &json!("Point")]
    );
    click_each(&mut window, &["clip/clip", "clip/clip/Wave"]);
    assert_eq!(window.get("hero", "ClipSequence.bars[1].clip"), "Wave");
    for _ in 0..2 {
        window.click("timeline/clip/hero/1");
        window.key("Delete");
    }
    assert_eq!(showing(&mut window, "timeline/clip/"), [""; 0]);

    let at = lane(&mut window, "timeline/way/Car/1", 4.0);
    window.drag(at(3.93), at(7.93));
    window.drag(at(0.07), at(6.07));
    assert_eq!(numbers(&mut window, "Car", "FollowPath", ["start", "speed"]), [6.0, 4.0]);
}
