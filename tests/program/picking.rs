//! Picks against the `id` pass, and gizmos and the grid under a real pointer, near and far.

use std::collections::HashMap;

use glam::{DVec2, DVec3};
use longshot_tests::{Button, Gltf, Sandbox, Window, json, vector};

const FAR: f64 = 1e9;

/// Overlapping cubes, spheres and cut-out lattices round `place`, some mirrored and some seen from behind.
fn jumble(place: DVec3) -> Vec<u8> {
    let (mut gltf, mut random) = (Gltf::new(), fastrand::Rng::with_seed(5));
    let checks =
        image::RgbaImage::from_fn(4, 4, |x, y| image::Rgba([200, 200, 200, ((x + y) % 2 * 255) as u8]));
    let texture = gltf.texture(&checks);
    let lattice =
        json!({"alphaMode": "MASK", "pbrMetallicRoughness": {"baseColorTexture": {"index": texture}}});
    let matte = || Gltf::matte([0.5; 3]);
    let meshes = [gltf.cube(matte()), gltf.sphere(matte()), gltf.square(lattice), gltf.cube(matte())];
    for index in 0..48 {
        let mut vector = |reach: f64| DVec3::from_array([(); 3].map(|()| (random.f64() * 2.0 - 1.0) * reach));
        let (translation, rotation) = (place + vector(5.0), glam::DQuat::from_scaled_axis(vector(1.5)));
        let size = if index % 4 == 2 { 4.0 } else { 1.0 };
        let scale = (vector(0.4) + size) * DVec3::new(if index % 3 == 0 { -1.0 } else { 1.0 }, 1.0, 1.0);
        gltf.node(json!({"name": format!("Thing {index}"), "mesh": meshes[index % 4],
            "translation": translation, "rotation": rotation, "scale": scale}));
    }
    gltf.to_glb()
}

#[test]
fn picks_agree_with_the_id_pass_near_and_far() {
    let [near, far] = [0.0, FAR].map(|place| {
        let (sandbox, target) = (Sandbox::new(), DVec3::splat(place));
        let eye = target + DVec3::new(1.0, 2.0, 9.0);
        sandbox.write("jumble.glb", jumble(target));
        let text = |v: DVec3| format!("{},{},{}", v.x, v.y, v.z);
        let ids = sandbox.render(&format!(
            "jumble.glb --pass id --size 640x360 --eye {} --target {}",
            text(eye),
            text(target)
        ));
        let mut editor = sandbox.headless(&["jumble.glb"]);
        editor.call("view", json!({"eye": eye, "target": target}));

        let (mut random, mut colours, mut picks) = (fastrand::Rng::with_seed(7), HashMap::new(), Vec::new());
        for _ in 0..400 {
            let (x, y) = (random.u32(100..540), random.u32(1..359));
            // The headless viewport is twice the size of the picture.
            let pick = editor.call("pick", json!({"at": [x * 2 + 1, y * 2 + 1]}));
            let (entity, colour) = (pick["entity"].as_str().map(str::to_owned), ids.at(x, y));
            if (0..9).all(|near| ids.at(x + near % 3 - 1, y + near / 3 - 1) == colour) {
                assert_eq!(entity.is_none(), colour == [0; 3], "at {x}, {y}");
                assert_eq!(
                    *colours.entry(entity.clone()).or_insert(colour),
                    colour,
                    "{entity:?} at {x}, {y}"
                );
            }
            picks.push(entity);
        }
        let distinct: std::collections::HashSet<_> = colours.values().collect();
        assert!(distinct.len() == colours.len() && colours.len() > 20, "{colours:?}");
        picks
    });
    assert_eq!(near, far);
}

/// Where the view shows a point, in the window.
fn pixel_of(window: &mut Window, point: DVec3) -> DVec2 {
    let (camera, [.., height]) = (window.state()["camera"].take(), window.viewport());
    let [eye, forward, up] = ["position", "forward", "up"].map(|field| vector(&camera[field]));
    let (offset, focal) =
        (point - eye, height / 2.0 / (camera["fov"].as_f64().unwrap() / 2.0).to_radians().tan());
    window.viewport_centre()
        + DVec2::new(offset.dot(forward.cross(up)), -offset.dot(up)) * focal / offset.dot(forward)
}

#[test]
fn gizmos_and_the_grid_behave_the_same_at_a_billion_metres() {
    let sandbox = Sandbox::new();
    let mut window = sandbox.window(&[]);
    window.resize(1000, 640);
    window.call("setting", json!({"key": "snap.grid", "value": 0.001}));
    window.run("toggle_snap");
    window.spawn("Cube", json!({"Transform": {}, "Block": {}}));
    let [near, far] = [DVec3::ZERO, DVec3::new(FAR, 0.0, -FAR)].map(|place| {
        window.set("Cube", "Transform.translation", json!(place));
        window.call("view", json!({"eye": place + DVec3::new(0.0, 3.0, 6.0), "target": place}));
        let centre = pixel_of(&mut window, place).round();
        window.click_at(centre, Button::Left);
        window.key("2");
        let moved = |window: &mut Window| vector(&window.get("Cube", "Transform.translation")) - place;

        // Escape takes a drag back, and leaves the selection.
        let handle = centre + DVec2::X * 80.0;
        window.move_to(handle);
        window.press(Button::Left);
        window.move_by(40, 0);
        assert!(moved(&mut window).x > 0.1);
        window.key("Escape");
        window.release(Button::Left);
        assert_eq!((moved(&mut window), window.state()["selection"].take()), (DVec3::ZERO, json!(["Cube"])));

        window.drag(handle, handle + DVec2::new(57.0, 11.0));
        let by_handle = moved(&mut window);
        window.key("ctrl+z");
        assert_eq!(moved(&mut window), DVec3::ZERO);

        let body = pixel_of(&mut window, place + DVec3::new(-0.4, -0.3, 0.5)).round();
        window.drag(body, body + DVec2::new(-60.0, 30.0));
        let (by_body, viewport) = (moved(&mut window), window.viewport());
        (by_handle, by_body, window.screenshot().crop(viewport))
    });
    assert!(near.0.x > 0.5 && near.0.with_x(0.0) == DVec3::ZERO, "{}", near.0);
    assert!(near.1.x < -0.5 && near.1.y == 0.0 && near.1.z > 0.3, "{}", near.1);
    for (near, far) in [(near.0, far.0), (near.1, far.1)] {
        assert!(far.distance((near * 1000.0).round() / 1000.0) < 1e-6, "{near} and {far}");
    }
    // Only the coloured lines along the world's axes may differ.
    let differing =
        near.2.pixels().zip(far.2.pixels()).filter(|(a, b)| (0..3).any(|c| a[c].abs_diff(b[c]) > 12));
    assert!(differing.count() < near.2.pixels().count() / 50);
}
