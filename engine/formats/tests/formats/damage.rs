//! Seeded damage to every fixture. A damaged file may load or be refused, but nothing may panic, and what
//! loads must make a scene that can be posed, measured and exported.

use fastrand::Rng;
use longshot_formats::*;
use longshot_scene::timeline::Animator;
use serde_json::{Value, json};

use crate::capture_files::*;
use crate::fixtures::{self, Gltf};
use crate::support::{Folder, convert, zip};
use crate::{collada, three_mf, usd};

/// `LONGSHOT_DAMAGE_ROUNDS` asks for a longer run.
fn rounds() -> u64 {
    std::env::var("LONGSHOT_DAMAGE_ROUNDS").map_or(250, |rounds| rounds.parse().unwrap())
}

fn damage_bytes(file: &[u8], rng: &mut Rng) -> Vec<u8> {
    const WORDS: [&[u8]; 10] = [
        b"-1",
        b"0",
        b"nan",
        b"1e999",
        b"1e300",
        b"4000000000",
        b"\xff\xff\xff\x7f",
        b"\0\0\xc0\x7f",
        b"\n",
        b"\xe9",
    ];
    let mut file = file.to_vec();
    for _ in 0..rng.usize(1..4) {
        let at = rng.usize(..file.len());
        let span = at..file.len().min(at + rng.usize(1..24));
        let word = rng.choice(WORDS).unwrap();
        let digit = file[at..].iter().position(u8::is_ascii_digit).map_or(at, |ahead| at + ahead);
        match rng.u8(..12) {
            0 => file.truncate(at + 1),
            1 => _ = file.drain(span.start + 1..span.end),
            2 => _ = file.splice(at..at, file[span].to_vec()),
            3..6 => file[at] = rng.u8(..),
            6..8 => file[at..].iter_mut().zip(word).for_each(|(byte, new)| *byte = *new),
            8..10 => file[digit] = rng.u8(b'0'..=b'9'),
            _ => _ = file.splice(digit..=digit, word.iter().copied()),
        }
    }
    file
}

/// Replaces one value, which reaches far more checks than broken syntax does.
fn damage_json(json: &mut Value, rng: &mut Rng) {
    let children: Vec<_> = match json {
        Value::Object(object) => object.values_mut().collect(),
        Value::Array(array) => array.iter_mut().collect(),
        _ => Vec::new(),
    };
    match rng.choice(children).filter(|_| rng.u8(..12) > 0) {
        Some(child) => damage_json(child, rng),
        None => {
            let values = json!([
                null,
                0,
                1,
                2,
                3,
                4,
                -1,
                0.5,
                65536,
                4e9,
                1e29,
                1e300,
                5121,
                5126,
                "VEC4",
                "CUBICSPLINE",
                [],
                {}
            ]);
            *json = rng.choice(values.as_array().unwrap()).unwrap().clone();
        }
    }
}

/// Returns whether it loaded.
fn survives(folder: &Folder, name: &str, bytes: &[u8], seed: u64) -> bool {
    let mut registry = longshot_scene::components::registry();
    longshot_scene::captures::register(&mut registry).unwrap();
    let attempt = || match open(&folder.write(name, bytes), registry, &LoadOptions::default()) {
        Ok(Opened { mut scene, .. }) => {
            if seed.is_multiple_of(8) {
                export(&scene, &folder.path("out.glb"), &Progress::default()).unwrap();
            }
            Animator::new().pose(&mut scene, 0.5);
            scene.full_delta();
            scene.bounds();
            true
        }
        Err(error) => {
            assert!(error.to_string().contains(name) && !error.to_string().contains("panicked"), "{error}");
            false
        }
    };
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(attempt))
        .unwrap_or_else(|_| panic!("{name}, seed {seed}"))
}

fn check(name: &str, damaged: impl Fn(&mut Rng) -> Vec<u8>) {
    let folder = Folder::new();
    folder.write("model.mtl", fixtures::MTL);
    let loaded = (0..rounds())
        .filter(|&seed| survives(&folder, name, &damaged(&mut Rng::with_seed(seed)), seed))
        .count();
    assert!(loaded > 0 && loaded < rounds() as usize, "{name}: {loaded} loaded, so the damage tests little");
}

#[test]
fn damaged_gltf_never_panics() {
    let png = Folder::new().png("a.png", [9; 4]);
    let everything = || Gltf::everything(&png);
    for make in
        [&everything as &dyn Fn() -> Gltf, &fixtures::draco, &fixtures::meshopt, &splat_gltf, &spz_in_gltf]
    {
        let whole = make().glb();
        check("a.glb", |rng| damage_bytes(&whole, rng));
        check("a.glb", |rng| {
            let mut gltf = make();
            let part = rng.choice(gltf.json.as_object_mut().unwrap().values_mut()).unwrap();
            damage_json(part, rng);
            gltf.glb()
        });
    }
}

#[test]
fn other_damaged_models_never_panic() {
    let files = [
        ("a.obj", fixtures::OBJ.into()),
        ("a.fbx", fixtures::FBX.into()),
        ("a.stl", fixtures::STL.into()),
        ("a.stl", fixtures::binary_stl(b"COLOR=abcd", 7)),
        ("a.ply", fixtures::text_ply().into()),
        ("a.ply", fixtures::binary_ply(true)),
    ];
    for (name, whole) in files {
        check(name, |rng| damage_bytes(&whole, rng));
    }
}

#[test]
fn damaged_usd_never_panics() {
    let folder = Folder::new();
    folder.png("a.png", [9; 4]);
    folder.write("a.usda", usd::EVERYTHING);
    check("a.usda", |rng| damage_bytes(usd::EVERYTHING.as_bytes(), rng));
    for name in ["b.usdc", "b.usdz"] {
        convert(&folder, "a.usda", name);
        let whole = std::fs::read(folder.path(name)).unwrap();
        check(name, |rng| damage_bytes(&whole, rng));
    }
    for seed in 0..rounds() {
        folder.write("a.mtlx", damage_bytes(usd::MATERIAL_X.as_bytes(), &mut Rng::with_seed(seed)));
        survives(&folder, "c.usda", usd::WEARER.as_bytes(), seed);
    }
}

#[test]
fn damaged_xml_and_archives_never_panic() {
    let (scene, part, png) =
        (collada::everything(), three_mf::everything(), Folder::new().png("a.png", [9; 4]));
    check("a.dae", |rng| damage_bytes(scene.as_bytes(), rng));
    check("a.3mf", |rng| three_mf::package(&damage_bytes(part.as_bytes(), rng), &[("3D/a.png", &png)]));
    let whole = zip(&[("a.obj", fixtures::OBJ.as_bytes()), ("model.mtl", fixtures::MTL.as_bytes())]);
    check("a.zip", |rng| damage_bytes(&whole, rng));
}

#[test]
fn damaged_captures_never_panic() {
    let files = [
        ("a.ply", splat_ply()),
        ("a.ply", compressed_ply()),
        ("a.splat", antimatter().repeat(3)),
        ("a.spz", gzip(&spz(3))),
        ("a.spz", spz(4)),
        ("a.sog", sog(&sog_meta())),
        ("a.ply", point_ply().into()),
        ("a.las", las(2, false)),
        ("a.laz", las(2, true)),
        ("a.laz", las(7, true)),
    ];
    for (name, whole) in files {
        check(name, |rng| damage_bytes(&whole, rng));
    }
    // Checksums would keep most damage from these three.
    let whole = e57();
    check("a.e57", |rng| with_checksums(damage_bytes(&whole, rng)));
    check("a.spz", |rng| gzip(&damage_bytes(&spz(rng.u8(2..4)), rng)));
    check("a.sog", |rng| {
        let mut meta = sog_meta();
        damage_json(&mut meta, rng);
        sog(&meta)
    });
}

#[test]
fn damaged_material_libraries_and_images_never_panic() {
    let folder = Folder::new();
    save_image(&folder.path("a.jpg"), 2, 2, &[9; 16]).unwrap();
    save_exr(&folder.path("a.exr"), 2, 2, &["Y"], &[0.5; 4]).unwrap();
    image::RgbImage::new(2, 2).save(folder.path("a.tif")).unwrap();
    folder.write("a.dds", crate::images::dds([4, u32::from_le_bytes(*b"DXT5"), 0, 0, 0, 0, 0], &[9; 16]));
    folder.write("b.dds", crate::images::dds([0x20001, 0, 16, 0xff, 0, 0, 0xff00], &[9; 32]));
    image::RgbaImage::new(2, 2).save(folder.path("a.gif")).unwrap();
    folder.write("a.avif", crate::images::avif());
    let saved = ["a.gif", "a.avif", "a.jpg", "a.exr", "a.tif", "a.dds", "b.dds"]
        .map(|name| std::fs::read(folder.path(name)).unwrap());
    for whole in saved.into_iter().chain([folder.png("a.png", [9; 4]), fixtures::ktx2([9; 4])]) {
        for mut rng in (0..rounds()).map(Rng::with_seed) {
            match load_image(&folder.write("bump.png", damage_bytes(&whole, &mut rng))) {
                Ok(image) => match image.rgba() {
                    Ok(texels) => assert_eq!(texels.len(), image.width as usize * image.height as usize),
                    Err(error) => assert!(error.contains("bump.png")),
                },
                Err(error) => assert!(error.to_string().contains("bump.png")),
            }
        }
    }
    folder.png("bump.png", [9; 4]);
    for seed in 0..rounds() {
        folder.write("model.mtl", damage_bytes(fixtures::MTL.as_bytes(), &mut Rng::with_seed(seed)));
        assert!(
            survives(&folder, "a.obj", fixtures::OBJ.as_bytes(), seed),
            "a broken library costs only its materials"
        );
    }
}
