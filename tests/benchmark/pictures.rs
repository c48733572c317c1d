//! What many large textures cost, through `longshot bench`.

use fastrand::Rng;
use image::RgbImage;
use longshot_tests::{Gltf, Sandbox, json};

use crate::{figures, heading};

const COUNT: u32 = 100;
const SIDE: u32 = 2048;

pub(crate) fn textures(sandbox: &Sandbox) {
    let (mut gltf, mut rng) = (Gltf::new(), Rng::with_seed(5));
    for index in 0..COUNT {
        let name = format!("card-{index}.png");
        let texel = |x: u32, y: u32| {
            [x / 9 + index, y / 9, index * 2].map(|level| level as u8 / 2 + rng.u8(..8)).into()
        };
        RgbImage::from_fn(SIDE, SIDE, texel).save(sandbox.path(&name)).unwrap();
        let source = gltf.add("images", json!({"uri": name}));
        let texture = gltf.add("textures", json!({"source": source}));
        let mesh = gltf.square(
            json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": texture}, "metallicFactor": 0}}),
        );
        gltf.node(json!({"mesh": mesh, "translation": [index % 10, index / 10, 0]}));
    }
    sandbox.write("cards.glb", gltf.to_glb());
    heading(&[&format!("{COUNT} textures of {SIDE}²"), "first frame, s", "a frame, ms", "peak MB"]);
    for run in ["new to the cache", "cached"] {
        let found = figures(sandbox, "cards.glb --eye 4.5,4.5,8 --target 4.5,4.5,0");
        println!("| {run} | {} | {} | {} |", found["load_s"], found["frame_ms"], found["peak_rss_mb"]);
    }
}
