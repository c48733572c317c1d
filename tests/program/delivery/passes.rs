//! Alpha, the passes for compositing, and 360° pictures.

use longshot_tests::{Exr, Gltf, Picture, Sandbox, json};

const VIEW: &str = "--size 48x32 --eye 0,0,2 --target 0,0,0 --sky 1,1,1";

/// A matte square that slides up and to the right at 1 m/s, and left of it a pane that hides half of what is behind.
fn squares() -> Vec<u8> {
    let mut gltf = Gltf::new();
    let solid = gltf.square(Gltf::matte([0.8, 0.4, 0.2]));
    let pane = gltf
        .square(json!({"alphaMode": "BLEND", "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 0.5]}}));
    let node = gltf.node(json!({"name": "Solid", "mesh": solid}));
    gltf.node(json!({"name": "Pane", "mesh": pane, "translation": [-1.2, 0, 0]}));
    let (input, output) = (gltf.floats(&[[0.0], [2.0]]), gltf.floats(&[[-1.0, -1.0, 0.0], [1.0, 1.0, 0.0]]));
    let channel = json!({"sampler": 0, "target": {"node": node, "path": "translation"}});
    gltf.add("animations", json!({"samplers": [{"input": input, "output": output}], "channels": [channel]}));
    gltf.to_glb()
}

#[test]
fn a_transparent_picture_over_its_backdrop_is_the_whole_picture() {
    let sandbox = Sandbox::new();
    sandbox.write("squares.glb", squares());
    for quality in ["medium", "ultra --samples 64 --denoise off"] {
        let line = format!("squares.glb {VIEW} --time 1 --quality {quality}");
        let (whole, cut_out) =
            (sandbox.render_exr(&line), sandbox.render_exr(&format!("{line} --transparent")));
        assert_eq!(
            [cut_out.at("A", 24, 16), cut_out.at("A", 46, 1), cut_out.at("R", 46, 1)],
            [1.0, 0.0, 0.0],
            "{quality}"
        );
        assert!((cut_out.at("A", 7, 16) - 0.5).abs() < 0.1, "{quality}");
        for (x, y) in [(24, 16), (7, 16), (46, 1)] {
            let over = cut_out.at("G", x, y) + 1.0 - cut_out.at("A", x, y);
            assert!((over - whole.at("G", x, y)).abs() < 0.02, "{quality}: {over} at {x}, {y}");
        }
    }
    sandbox
        .run(&format!("render squares.glb {VIEW} --time 1.04 --quality medium --transparent -o a.png"))
        .success();
    let png = image::open(sandbox.path("a.png")).unwrap().into_rgba8();
    assert_eq!([png[(24, 16)][3], png[(7, 16)][3] / 2, png[(46, 1)][3]], [255, 64, 0]);
    // An edge has the surface's own colour, with no fringe of black.
    let edges: Vec<_> =
        png.enumerate_pixels().filter(|(x, _, pixel)| *x > 16 && (1..255).contains(&pixel[3])).collect();
    assert!(
        !edges.is_empty() && edges.iter().all(|edge| edge.2[0].abs_diff(png[(24, 16)][0]) < 25),
        "{edges:?}"
    );
    sandbox.run("render squares.glb --transparent -o a.jpg").fails(2, &["a.jpg", "no alpha"]);
}

#[test]
fn each_pass_is_a_file_or_a_layer() {
    let sandbox = Sandbox::new();
    sandbox.write("squares.glb", squares());
    let line = format!("squares.glb {VIEW} --quality low --fps 10");
    let [normal, albedo, all] =
        ["normal", "albedo", "all"].map(|pass| sandbox.render_exr(&format!("{line} --time 1 --pass {pass}")));
    assert_eq!([normal.rgb(24, 16), albedo.rgb(24, 16)], [[0.0, 0.0, 1.0], [0.8, 0.4, 0.2]]);
    assert_eq!([normal.rgb(46, 1), albedo.rgb(46, 1)], [[0.0; 3]; 2]);
    assert_eq!(
        (all.channel("normal.Z"), all.channel("albedo.G")),
        (normal.channel("B"), albedo.channel("G"))
    );
    assert!((all.at("depth.Z", 24, 16) - 2.0).abs() < 1e-4 && all.at("depth.Z", 46, 1).is_infinite());
    assert_eq!([all.at("R", 46, 1), all.at("A", 46, 1), all.at("id.X", 46, 1)], [1.0, 1.0, 0.0]);
    for ids in ["id.X", "CryptoObject00.R"] {
        assert!(all.at(ids, 24, 16) != all.at(ids, 7, 16) && all.at(ids, 24, 16) == all.at(ids, 26, 14));
    }
    // A tenth of a metre is 1.386 pixels there.
    for axis in ["X", "Y", "Z", "W"] {
        let [moving, still] = [(24, 16), (46, 1)].map(|(x, y)| all.at(&format!("motion.{axis}"), x, y));
        assert!((moving + 1.386).abs() < 0.01 && still == 0.0, "{axis}: {moving} {still}");
    }
    let written = String::from_utf8_lossy(&sandbox.read("rendered.exr")).into_owned();
    assert!(written.contains("cryptomatte/3ae39a5/manifest") && written.contains("\"squares/Solid\":"));

    sandbox.run(&format!("render {line} --pass all --frames 9..10 -o %d.exr")).success();
    assert_eq!(Exr::open(sandbox.path("10.exr")).channel("motion.X"), all.channel("motion.X"));
    sandbox.run("render squares.glb --pass normal -o a.png").fails(2, &["a.png", ".exr"]);
}

#[test]
fn a_panorama_shows_every_direction_and_says_that_it_is_one() {
    let (sandbox, mut gltf) = (Sandbox::new(), Gltf::new());
    let places = [([0, 0, -3], [1.0, 0.0, 0.0]), ([3, 0, 0], [0.0, 1.0, 0.0]), ([0, 3, 0], [0.0, 0.0, 1.0])];
    for (place, color) in places {
        let mesh = gltf.sphere(Gltf::unlit(color));
        gltf.node(json!({"mesh": mesh, "translation": place}));
    }
    sandbox.write("balls.glb", gltf.to_glb());
    let line = "balls.glb --size 64x32 --quality low --eye 0,0,0 --target 0,0,-1 --sky 0,0,0 --projection equirectangular";
    for name in ["a.png", "a.jpg"] {
        sandbox.run(&format!("render {line} -o {name}")).success();
        let picture = Picture::open(sandbox.path(name));
        let lit = [(32, 16), (48, 16), (5, 1), (16, 16)]
            .map(|(x, y)| picture.at(x, y).iter().position(|own| *own > 150));
        assert_eq!(lit, [Some(0), Some(1), Some(2), None]);
        assert!(
            String::from_utf8_lossy(&sandbox.read(name)).contains("GPano:ProjectionType=\"equirectangular\"")
        );
    }
    let depth = sandbox.render_exr(&format!("{line} --pass depth"));
    assert!([(32, 16), (48, 16), (5, 0)].iter().all(|&(x, y)| (depth.at("Z", x, y) - 2.0).abs() < 0.1));
}
