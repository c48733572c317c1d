//! What air, clouds, a planet and water each add to a frame.

use longshot_tests::{Sandbox, json};

use crate::{figures, heading, scene_of};

pub(crate) fn features(sandbox: &Sandbox) {
    let below = json!({"translation": [0, -6_371_000, 0]});
    let cases = [
        ("a Block on the ground", json!({})),
        ("and air", json!({"Transform": below, "Atmosphere": {}})),
        ("and air with clouds", json!({"Transform": below, "Atmosphere": {}, "Clouds": {}})),
        ("and a planet", json!({"Transform": below, "Planet": {}})),
        ("and a sea", json!({"Transform": {"translation": [0, 0.5, 0]}, "Water": {"endless": true}})),
    ];
    heading(&["a frame, in ms", "low", "medium"]);
    for (what, feature) in cases {
        let environment = json!({"Environment": {"ground": {"enabled": feature.get("Planet").is_none()}}});
        let block = json!({"Transform": {"translation": [0, 1, 0]}, "Block": {"size": [2, 2, 2]}});
        sandbox.write("outdoors.scene.json", scene_of([environment, block, feature]));
        let [low, medium] = ["low", "medium"].map(|quality| {
            let line =
                format!("outdoors.scene.json --quality {quality} --eye 4,2,10 --target 0,2,0 --frames 10");
            figures(sandbox, &line)["frame_ms"].clone()
        });
        println!("| {what} | {low} | {medium} |");
    }
}
