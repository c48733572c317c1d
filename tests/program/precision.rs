//! Depth and ids stay true from 20 cm to 10⁹ m.

use glam::DVec3;
use longshot_tests::{Gltf, Sandbox, json};

fn text(vector: DVec3) -> String {
    format!("{},{},{}", vector.x, vector.y, vector.z)
}

#[test]
fn a_scene_a_million_kilometres_away_has_the_same_depth() {
    let sandbox = Sandbox::new();
    let [near, far] = [DVec3::ZERO, DVec3::new(1e9, -1e9 + 0.37, 1e9 + 31.9)].map(|origin| {
        let (mut gltf, mut random) = (Gltf::new(), fastrand::Rng::with_seed(1));
        let meshes = [gltf.cube(Gltf::matte([0.5; 3])), gltf.sphere(Gltf::matte([0.5; 3]))];
        for index in 0..40 {
            let at = origin + DVec3::from_array([(); 3].map(|()| random.f64() * 12.0 - 6.0));
            let turn = glam::DQuat::from_rotation_y(random.f64() * 6.0).to_array();
            gltf.node(json!({"mesh": meshes[index % 2], "translation": at.to_array(), "rotation": turn}));
        }
        sandbox.write("scene.glb", gltf.to_glb());
        let eye = text(origin + DVec3::new(3.1, 4.7, 13.3));
        sandbox.render_exr(&format!(
            "scene.glb --size 320x180 --pass depth --eye {eye} --target {}",
            text(origin)
        ))
    });
    let (near, far) = (near.channel("Z"), far.channel("Z"));
    assert!(near.iter().filter(|depth| depth.is_finite()).count() > near.len() / 10);
    let differing =
        near.iter().zip(far).filter(|(near, far)| near != far && (*near - *far).abs() >= 1e-3).count();
    assert!(differing < near.len() / 1000, "{differing} pixels differ");
}

#[test]
fn one_frame_holds_walls_at_20_cm_at_100_km_and_at_a_million_km() {
    let (sandbox, mut gltf) = (Sandbox::new(), Gltf::new());
    // Each wall is a column of the picture; two share the middle one, and the farther is drawn both ways round.
    let walls =
        [(-0.6, 0.2, [1.0, 0.0, 0.0]), (0.0, 100_001.0, [1.0, 0.0, 1.0]), (0.0, 100_000.0, [0.0, 1.0, 0.0])];
    let more = [(0.0, 100_001.0, [1.0, 1.0, 0.0]), (0.6, 1e9, [0.0, 0.0, 1.0])];
    for (across, distance, color) in walls.into_iter().chain(more) {
        let mesh = gltf.square(Gltf::unlit(color));
        let (translation, scale) =
            ([across * distance, 0.0, -distance], [0.5 * distance, 2.0 * distance, 1.0]);
        gltf.node(json!({"mesh": mesh, "translation": translation, "scale": scale}));
    }
    sandbox.write("walls.glb", gltf.to_glb());
    let shot = "walls.glb --size 100x100 --fov 90 --eye 0,0,0 --target 0,0,-1 --quality low";
    let (depth, color) = (sandbox.render_exr(&format!("{shot} --pass depth")), sandbox.render(shot));
    let ids = sandbox.render(&format!("{shot} --pass id"));
    for (columns, distance, channel) in [(10..30, 0.2, 0), (40..60, 1e5, 1), (70..90, 1e9, 2)] {
        let id = ids.at(columns.start, 0);
        for (x, y) in columns.flat_map(|x| (0..100).map(move |y| (x, y))) {
            let (seen, pixel) = (depth.at("Z", x as usize, y as usize), color.at(x, y));
            assert!((seen / distance - 1.0).abs() < 2e-6, "{seen} m at {x},{y}");
            assert!((0..3).all(|other| (pixel[other] > 128) == (other == channel)), "{pixel:?} at {x},{y}");
            assert!(ids.at(x, y) == id && id != [0; 3]);
        }
    }
    assert_eq!((depth.at("Z", 35, 50), ids.at(35, 50)), (f32::INFINITY, [0; 3]));
}

#[test]
fn a_mirrored_node_shows_its_outside_and_its_texture_the_right_way_up() {
    let (sandbox, mut gltf) = (Sandbox::new(), Gltf::new());
    let corners = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [128, 128, 128, 255]];
    let texture = gltf.texture(&image::RgbaImage::from_raw(2, 2, corners.concat()).unwrap());
    let mut material = Gltf::unlit([1.0; 3]);
    material["pbrMetallicRoughness"]["baseColorTexture"] = json!({"index": texture});
    let mesh = gltf.square(material);
    gltf.node(json!({"mesh": mesh, "translation": [-0.5, 0, 0]}));
    gltf.node(json!({"mesh": mesh, "translation": [0.5, 0, 0], "scale": [-1, 1, 1]}));
    sandbox.write("pair.glb", gltf.to_glb());
    let picture = sandbox.render("pair.glb --size 80x40 --fov 90 --eye 0,0,0.5 --target 0,0,0 --quality low");
    for (corner, x, y) in [(0, 10, 10), (1, 30, 10), (2, 10, 30), (3, 30, 30)] {
        for seen in [picture.at(x, y), picture.at(79 - x, y)] {
            assert!(
                (0..3).all(|channel| seen[channel].abs_diff(corners[corner][channel]) <= 40),
                "{seen:?} at {x},{y}"
            );
        }
    }
}
