//! Kinds of video, and sound in them and from the loudspeaker.

use longshot_tests::{Desktop, Gltf, Outcome, Picture, Sandbox, json};

use super::{BLUE, RED, ffmpeg, is_like, loud_span, streams, write_film, write_tone};

#[test]
fn the_extension_chooses_the_codec_and_every_kind_of_sound_is_in_step() {
    let sandbox = Sandbox::new();
    write_film(&sandbox, json!({}), &[("Tone", json!({"Sound": {"file": "tone", "start": 1}}))]);
    let kinds =
        [("mp3", "mov", "prores"), ("flac", "mp4", "h264"), ("ogg", "webm", "vp9"), ("wav", "gif", "gif")];
    for (sound, video, codec) in kinds {
        write_tone(&sandbox, &format!("tone.{sound}"));
        sandbox.write("tone", sandbox.read(&format!("tone.{sound}")));
        sandbox.run(&format!("render film.scene.json --frames 1..7 -o film.{video}")).success();
        let found = streams(&sandbox, &format!("film.{video}"));
        assert_eq!((&found[0]["codec_name"], &found[0]["nb_read_frames"]), (&json!(codec), &json!("7")));
        ffmpeg(&sandbox, &format!("-i film.{video} -vf tile=7x1 -frames:v 1"), "row.png");
        let row = Picture::open(sandbox.path("row.png"));
        assert!(is_like(row.at(64 * 2 + 32, 18), RED) && is_like(row.at(64 * 3 + 32, 18), BLUE), "{video}");
        if video != "gif" {
            let [first, last] =
                loud_span(&ffmpeg(&sandbox, &format!("-i film.{video} -ar 48000 -f f32le"), "heard"), 48e3);
            assert!(
                (first - 0.75).abs() < 0.01 && (last - 1.25).abs() < 0.01,
                "{sound} in {video}: {first} to {last}"
            );
        }
    }

    let old = sandbox.read("film.mp4");
    for (bytes, cause) in
        [(&b"some words"[..], "not a WAV"), (&sandbox.read("tone.wav")[..9000], "cut short")]
    {
        sandbox.write("tone", bytes);
        sandbox.run("render film.scene.json -o film.mp4").fails(1, &["Sound of Tone", "tone:", cause]);
    }
    assert_eq!(sandbox.read("film.mp4"), old);
}

#[test]
fn a_video_keeps_alpha_a_fractional_rate_and_its_projection() {
    let sandbox = Sandbox::new();
    sandbox.write("cube.glb", Gltf::one_cube([0.8, 0.1, 0.05]));
    let line = "render cube.glb --size 64x32 --quality low --eye 0,0,3 --target 0,0,0 --frames 0..1 --fps 30000/1001";
    for (video, decoder) in [("a.mov", "prores"), ("a.webm", "libvpx-vp9"), ("a.gif", "gif")] {
        sandbox.run(&format!("{line} --transparent -o {video}")).success();
        ffmpeg(&sandbox, &format!("-c:v {decoder} -i {video} -frames:v 1 -pix_fmt rgba"), "first.png");
        let first = image::open(sandbox.path("first.png")).unwrap().into_rgba8();
        assert!(first[(32, 16)][3] > 250 && first[(1, 1)][3] < 5, "{video}");
    }
    assert_eq!(streams(&sandbox, "a.mov")[0]["profile"], "4444");
    for video in ["b.mp4", "b.mov", "b.webm"] {
        sandbox.run(&format!("{line} --projection equirectangular -o {video}")).success();
        let found = streams(&sandbox, video)[0].take();
        let sides = found["side_data_list"].as_array().cloned().unwrap_or_default();
        assert!(sides.iter().any(|side| side["projection"] == "equirectangular"), "{found}");
        assert_eq!(
            (&found["r_frame_rate"], &found["nb_read_frames"]),
            (&json!("30000/1001"), &json!("2")),
            "{video}"
        );
    }
    let mut names = sandbox.path("").read_dir().unwrap().map(|entry| entry.unwrap().file_name());
    assert!(!names.any(|name| name.to_string_lossy().ends_with(".partial")));
}

#[test]
fn play_is_heard_and_goes_on_without_a_sound_device() {
    let (sandbox, desktop) = (Sandbox::new(), Desktop::start());
    write_tone(&sandbox, "tone.wav");
    let more =
        [("Tone", json!({"Sound": {"file": "tone.wav", "start": 0.5}})), ("Words", json!({"Title": {}}))];
    write_film(&sandbox, json!({"dissolve": 0.9}), &more);
    let play = |driver| {
        let mut command = sandbox.command(&["play", "film.scene.json"]);
        command.env("SDL_AUDIODRIVER", driver).env("SDL_DISKAUDIOFILE", "heard");
        let outcome = Outcome::of(desktop.host(&mut command)).success();
        assert!(outcome.stdout.starts_with("Played 2.0 s"), "{}", outcome.stdout);
        outcome.stderr
    };
    assert!(!play("disk").contains("without sound"));
    loud_span(&sandbox.read("heard"), 44_100.0);
    assert!(play("absent").contains("The film plays without sound"));
}
