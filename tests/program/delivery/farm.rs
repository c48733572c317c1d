//! The job template for render farms.

use longshot_tests::{Outcome, Sandbox, Value, json};

use super::{write_film, write_tone};

const OPTIONS: [&str; 7] =
    ["render", "film.scene.json", "--fps", "24000/6001", "--motion-blur", "-o", "{{Param.Scene}} $x.mp4"];

/// Writes a job, and gives the video of one run. Of the scene, only the job's copy is left.
fn write_job(sandbox: &Sandbox) -> Vec<u8> {
    write_tone(sandbox, "tone.flac");
    write_film(
        sandbox,
        json!({"dissolve": 0.5}),
        &[("Tone", json!({"Sound": {"file": "tone.flac"}})), ("Words", json!({"Title": {}}))],
    );
    Outcome::of(&mut sandbox.command(&OPTIONS)).success();
    Outcome::of(sandbox.command(&OPTIONS).args(["--job", "job", "--chunk", "3"])).success();
    ["tone.flac", "walls.glb", "film.scene.json"]
        .iter()
        .for_each(|name| std::fs::remove_file(sandbox.path(name)).unwrap());
    sandbox.read(OPTIONS[6])
}

#[test]
fn the_tasks_of_a_job_make_the_video_of_one_run_in_any_order() {
    let sandbox = Sandbox::new();
    let whole = write_job(&sandbox);
    let template: Value = serde_json::from_slice(&sandbox.read("job/template.json")).unwrap();
    let run = |step: usize, chunk: &str| {
        let values = [
            ("Param.Scene", "job/film.scene.json"),
            ("Param.Output", "out"),
            ("Param.Name", "a.mp4"),
            ("Task.Param.Chunk", chunk),
        ];
        let arguments =
            template["steps"][step]["script"]["actions"]["onRun"]["args"].as_array().unwrap().iter();
        let filled = |argument: &Value| {
            let text = argument.as_str().unwrap().to_owned();
            values.iter().fold(text, |text, (name, value)| text.replace(&format!("{{{{{name}}}}}"), value))
        };
        Outcome::of(sandbox.command(&["-v"]).args(arguments.map(filled))).success().stderr
    };
    assert_eq!(
        template["steps"][0]["parameterSpace"]["taskParameterDefinitions"][0]["range"],
        json!(["0..2", "3..5", "6..7"])
    );
    ["6..7", "0..2", "3..5"].iter().for_each(|chunk| _ = run(0, chunk));
    sandbox.write("out/frames/000004.png", &sandbox.read("out/frames/000004.png")[..60]);
    let log = run(1, "");
    assert!(log.matches("drawn").count() == 1 && log.contains("000004.png is missing or cut short"), "{log}");
    assert!(sandbox.read("out/a.mp4") == whole);

    sandbox
        .run("render job/film.scene.json --camera Blue --frames-from out/frames/%06d.png -o b.mp4")
        .fails(1, &["000000.png"]);
    sandbox
        .run("render job/film.scene.json --frames-from typo/%06d.png -o b.mp4")
        .fails(1, &["typo/000000.png"]);
    let mut editor = sandbox.headless(&["job/film.scene.json"]);
    editor.set("Tone", "Sound.volume", json!(0.5));
    editor.call("save", json!({}));
    assert!(!run(1, "").contains("drawn, to compare") && sandbox.read("out/a.mp4") != whole);
    sandbox.run("render job/film.scene.json --job other -o ../a.mp4").fails(2, &["output folder"]);
}

/// Stands in for the program, and kills the first run of the second chunk once that has written a frame.
#[cfg(unix)]
const FAILING_WORKER: &str = r#"#!/bin/sh
case "$*" in *" 3..5 "*) mkdir "$HERE/killed" && {
    "$PROGRAM" "$@" &
    until [ -e "$HERE/job/output/frames/000003.png" ] || ! kill -0 $!; do sleep 0.01; done
    kill -KILL $!
    exit 137
};; esac
exec "$PROGRAM" "$@"
"#;

#[test]
#[cfg(unix)]
#[ignore = "needs openjd-cli; scripts/test installs it"]
fn openjd_makes_the_video_of_one_run_after_a_chunk_was_killed() {
    use std::os::unix::fs::PermissionsExt;

    let sandbox = Sandbox::new();
    let (whole, video) = (write_job(&sandbox), format!("job/output/{}", OPTIONS[6]));
    let worker = sandbox.write("worker", FAILING_WORKER);
    std::fs::set_permissions(&worker, PermissionsExt::from_mode(0o755)).unwrap();
    let run = || {
        let mut openjd = sandbox.tool("openjd");
        openjd.env("HERE", sandbox.path("")).env("PROGRAM", sandbox.program());
        Outcome::of(openjd.args([
            "run",
            "job/template.json",
            "-p",
            &format!("Longshot={}", worker.display()),
        ]))
    };
    let written = || sandbox.path("job/output/frames/000003.png").metadata().unwrap().modified().unwrap();
    assert!(run().code != Some(0) && !sandbox.path(&video).exists());
    let before = written();
    run().success();
    assert!(sandbox.read(&video) == whole && written() == before);
}
