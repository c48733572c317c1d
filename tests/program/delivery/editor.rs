//! Render Image, the queue, and titles and sound in the real window.

use longshot_tests::{Gltf, Picture, Sandbox, Window, json, wait_until};

use super::{BLUE, is_like, loud_span, streams, write_film, write_tone};

fn fill_in(window: &mut Window, field: &str, text: &str) {
    window.click(field);
    window.key("ctrl+a");
    window.type_text(text);
    window.key("Return");
}

#[test]
fn with_nothing_animated_ctrl_e_offers_an_image_to_render_and_save() {
    let sandbox = Sandbox::new();
    sandbox.write("cube.glb", Gltf::one_cube([0.8, 0.1, 0.05]));
    let mut window = sandbox.window(&["-v", "cube.glb"]);
    window.spawn("Look", json!({"Rendering": {"quality": "low"}}));
    window.key("F10");
    window.widget("image/render");
    window.click("image/close");
    window.key("ctrl+e");
    fill_in(&mut window, "image/width", "64");
    fill_in(&mut window, "image/height", "36");
    window.click("image/render");
    wait_until("the picture is shown", || window.find("image/picture").is_some());
    let rect = window.find("image/picture").unwrap();
    let shown = window.screenshot().crop(rect).centre();
    window.click("image/save");
    fill_in(&mut window, "files/name", "still");
    window.wait_for_log("Saved ");
    let saved = Picture::open(sandbox.path("still.png"));
    assert!(
        saved.size() == [64, 36] && is_like(shown, saved.centre()) && shown[0] > shown[2] + 60,
        "{shown:?} {saved:?}"
    );
}

#[test]
fn a_title_and_a_sound_are_previewed_and_the_queue_goes_on_after_a_cancel() {
    let sandbox = Sandbox::new();
    write_film(&sandbox, json!({}), &[]);
    write_tone(&sandbox, "tone.wav");
    sandbox.write("words.wav", "some words");
    let mut command = sandbox.command(&["--control", "-v", "film.scene.json"]);
    let mut window = Window::start(command.env("SDL_AUDIODRIVER", "disk").env("SDL_DISKAUDIOFILE", "heard"));
    window.run("add_sound");
    fill_in(&mut window, "files/name", "words.wav");
    window.wait_for_log("words.wav: not a WAV");
    window.run("add_sound");
    fill_in(&mut window, "files/name", "tone.wav");
    window.wait_for("the sound is added", |state| state["selection"] == json!(["tone"]));
    assert_eq!(window.call("query", json!({"expr": "Sound"})), json!(["tone"]));
    window.run("add_title");
    window.widget("overlay");
    let title = window.find("overlay").unwrap();
    assert!(window.screenshot().crop(title).share(|pixel| pixel == [255; 3]) > 0.1);
    window.run("select_none");
    wait_until("only a selected title shows", || window.find("overlay").is_none());
    window.run("preview");
    wait_until("the preview has the title", || window.find("overlay").is_some());
    wait_until("the tone is played", || {
        sandbox.path("heard").exists() && sandbox.read("heard").iter().any(|byte| *byte > 0)
    });
    window.key("Escape");
    loud_span(&sandbox.read("heard"), 44_100.0);

    window.key("ctrl+e");
    fill_in(&mut window, "export/last", "1000000");
    window.click("export/start");
    fill_in(&mut window, "files/name", "endless");
    window.click("export/add_film");
    fill_in(&mut window, "export/last", "7");
    window.click("export/start");
    fill_in(&mut window, "files/name", "short");
    window.click("export/add_image");
    window.click("image/through");
    window.click("image/through/Blue");
    fill_in(&mut window, "image/width", "20");
    fill_in(&mut window, "image/height", "10");
    window.click("image/queue");
    fill_in(&mut window, "files/name", "blue");
    window.click("export/cancel");
    wait_until("the last is written", || sandbox.path("blue.png").exists());
    let (video, image) = (streams(&sandbox, "short.mp4"), Picture::open(sandbox.path("blue.png")));
    assert_eq!(
        (&video[0]["nb_read_frames"], &video[0]["width"], &video[1]["codec_name"]),
        (&json!("8"), &json!(64), &json!("aac"))
    );
    assert!(
        image.size() == [20, 10] && is_like(image.at(0, 0), BLUE) && !sandbox.path("endless.mp4").exists()
    );
}
