//! Blocks that abut leave no crack, at the origin or far from it.

use glam::DVec3;
use longshot_tests::{Sandbox, json};

const THICKNESS: f64 = 0.01;
const HALF: DVec3 = DVec3::new(2.05, 1.3, 1.7);
const VIEWS: usize = 24;

/// The corners of the pieces of a room. Each wall is three unequal Blocks that meet in a T.
fn pieces(random: &mut fastrand::Rng) -> Vec<(DVec3, DVec3)> {
    let mut pieces = Vec::new();
    for (axis, side) in (0..3).flat_map(|axis| [(axis, -1.0), (axis, 1.0)]) {
        // A wall covers the edges of those before it, and only abuts those after.
        let reach = DVec3::from_array(
            [0, 1, 2].map(|other| HALF[other] + if other < axis { THICKNESS } else { 0.0 }),
        );
        let (mut low, mut high) = (-reach, reach);
        (low[axis], high[axis]) = (side * HALF[axis], side * (HALF[axis] + THICKNESS));
        for across in [(axis + 1) % 3, (axis + 2) % 3] {
            let (cut, mut corner) = (random.f64() * 2.0 - 1.0, high);
            corner[across] = cut;
            pieces.push((low, corner));
            low[across] = cut;
        }
        pieces.push((low, high));
    }
    pieces
}

#[test]
fn a_sealed_room_shows_no_backdrop_from_random_views() {
    for place in [DVec3::ZERO, DVec3::splat(1e9)] {
        let (sandbox, mut random) = (Sandbox::new(), fastrand::Rng::with_seed(3));
        let mut editor = sandbox.headless(&[]);
        for (from, to) in pieces(&mut random) {
            let transform = json!({"translation": place + from.midpoint(to)});
            editor.spawn("Wall", json!({"Transform": transform, "Block": {"size": (to - from).abs()}}));
        }
        let mut inside = || place + DVec3::from_array([(); 3].map(|()| random.f64() * 1.6 - 0.8)) * HALF;
        let keys: Vec<_> =
            (0..VIEWS).map(|_| json!({"position": inside(), "look_at": inside(), "duration": 1})).collect();
        editor.spawn("Eye", json!({"Transform": {}, "Camera": {"fov": 90}, "CameraTrack": {"keys": keys}}));
        editor.call("save", json!({"path": "room.scene.json"}));
        drop(editor);

        let last = VIEWS - 1;
        sandbox
            .run(&format!(
                "render room.scene.json --pass id --size 480x270 --fps 1 --frames 0..{last} -o %02d.png"
            ))
            .success();
        for view in 0..VIEWS {
            let picture = longshot_tests::Picture::open(sandbox.path(&format!("{view:02}.png")));
            assert_eq!(picture.share(|pixel| pixel == [0; 3]), 0.0, "view {view} at {place}");
        }
    }
}
