//! Gaussian splats and point clouds.

use std::any::Any;

use glam::{DQuat, DVec3, IVec3, Vec3, Vec4};
use longshot_captures::Crops;
use longshot_formats::{LoadOptions, load_model};
use longshot_scene::asset::{Model, Reading, Up};
use longshot_scene::captures::{CloudPayload, SplatPayload};

use crate::capture_files::*;
use crate::support::*;

fn payload<T: Any>(model: &Model) -> &T {
    (&*model.payloads[&0] as &dyn Any).downcast_ref().unwrap()
}

/// In the world, from west to east.
fn points(model: &Model) -> Vec<(DVec3, [u8; 3])> {
    let (mut points, _) = payload::<CloudPayload>(model).0.as_points(&Crops::default(), u64::MAX).unwrap();
    points
        .iter_mut()
        .for_each(|point| point.0 = model.nodes[0].transform.to_affine().transform_point3(point.0));
    points.sort_by(|a, b| a.0.x.total_cmp(&b.0.x));
    points
}

#[test]
fn every_format_of_splats_gives_the_same_splat_and_stands_it_up() {
    let files = [
        ("a.ply", splat_ply(), true),
        ("a.compressed.ply", compressed_ply(), true),
        ("a.splat", antimatter(), true),
        ("a.SOG", sog(&sog_meta()), true),
        ("2.spz", gzip(&spz(2)), false),
        ("3.spz", gzip(&spz(3)), false),
        ("4.spz", spz(4), false),
        ("a.glb", splat_gltf().glb(), false),
        ("spz.glb", spz_in_gltf().glb(), false),
    ];
    for (name, bytes, is_turned) in files {
        let model = load(name, bytes);
        let set = &payload::<SplatPayload>(&model).set;
        let [splat] = set.splats() else { panic!("{name}") };
        assert!(splat.position.abs_diff_eq(POSITION.into(), 1e-3), "{name}: {splat:?}");
        assert!(splat.scale().map(f32::ln).abs_diff_eq(LOG_SCALE.into(), 1e-2), "{name}: {splat:?}");
        assert!(Vec4::from(splat.rotation()).abs_diff_eq(ROTATION.into(), 1e-2), "{name}: {splat:?}");
        assert!(
            splat.color().extend(splat.opacity()).abs_diff_eq(Vec3::from(COLOR).extend(OPACITY), 1e-2),
            "{name}"
        );
        if name != "a.splat" {
            let [bytes] = set.harmonics() else { panic!("{name}") };
            let factor = half::f16::from_le_bytes([bytes[0], bytes[1]]).to_f32() / 127.0;
            let expected = |nth| if nth == 4 { SHEEN } else { 0.0 };
            assert!(
                (0..9).all(|nth| (f32::from(bytes[3 + nth] as i8) * factor - expected(nth)).abs() < 0.02),
                "{name}"
            );
        }
        assert_eq!(
            model.nodes[0].transform.rotation * DVec3::Y,
            DVec3::Y * if is_turned { -1.0 } else { 1.0 },
            "{name}"
        );
        assert!(model.warnings.is_empty() && model.nodes[0].mesh.is_none(), "{name}: {:?}", model.warnings);
    }
    let (folder, as_stored) = (Folder::new(), Reading { up: Some(Up::Y), ..Reading::default() });
    let model =
        load_model(&folder.write("a.ply", splat_ply()), &LoadOptions::default().read_as(&as_stored)).unwrap();
    assert_eq!(model.nodes[0].transform.rotation, DQuat::IDENTITY);
}

#[test]
fn every_format_of_points_keeps_them_upright_and_to_the_micrometre() {
    let mut expected = STEPS
        .map(|steps| SITE + IVec3::from(steps).as_dvec3() / 1000.0)
        .map(|at| DVec3::new(at.x, at.z, -at.y));
    expected.sort_by(|a, b| a.x.total_cmp(&b.x));
    let wide = format!("\u{feff}{}", point_ply()).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let files = [
        ("2.las", las(2, false)),
        ("7.LAS", las(7, false)),
        ("2.laz", las(2, true)),
        ("7.copc.laz", las(7, true)),
        ("a.e57", e57()),
        ("a.ply", point_ply().into()),
        ("windows.ply", point_ply().replace('\n', "\r\n").into()),
        ("wide.ply", wide),
    ];
    for (name, bytes) in files {
        let model = load(name, bytes);
        let found = points(&model);
        assert_eq!((found.len(), model.warnings.len()), (3, 0), "{name}");
        for ((at, color), expected) in found.into_iter().zip(expected) {
            assert!(at.distance(expected) < 1e-6 && color == POINT_COLOR, "{name}: {at} {color:?}");
        }
        let facts = payload::<CloudPayload>(&model).0.facts();
        assert_eq!(
            (facts.highest_class, facts.intensities[0]) == (6, 77.0),
            name.to_lowercase().contains(".la"),
            "{name}"
        );
    }
    let holed = load("a.ply", point_ply().replace("vertex 3", "vertex 4") + "nan nan nan 0 0 0");
    assert_eq!(points(&holed).len(), 3);
    assert_warned(&holed, "not finite");
    assert_warned(
        &load("a.ply", point_ply().replace("vertex 3", "vertex 4") + "0 0 0 0 0 0"),
        "only to 0.002 m",
    );
}

#[test]
fn a_hierarchy_is_cached_until_its_file_changes() {
    let folder = Folder::new();
    let load = |text: String| {
        load_model(&folder.write("a.ply", text), &LoadOptions::cached_in(&folder.path("cache"))).unwrap()
    };
    assert_eq!(points(&load(point_ply()))[0].1, POINT_COLOR);
    assert_eq!(folder.path("cache/points").read_dir().unwrap().count(), 1);
    let changed = load(point_ply().replace(" 200 ", " 201 "));
    std::fs::remove_dir_all(folder.path("cache")).unwrap();
    assert_eq!(points(&changed)[0].1[0], 201);
}

#[test]
fn bad_captures_are_refused_with_the_cause() {
    let cut = |bytes: Vec<u8>, lost: usize| bytes[..bytes.len() - lost].to_vec();
    let with = |mut bytes: Vec<u8>, at: usize, new: &[u8]| {
        bytes[at..][..new.len()].copy_from_slice(new);
        bytes
    };
    assert_refused("a.ply", cut(splat_ply(), 1), "truncated");
    assert_refused("a.ply", point_ply().replace("vertex 3", "vertex 4000000000"), "truncated");
    assert_refused("a.splat", cut(antimatter(), 1), "no multiple of 32");
    assert_refused("a.spz", gzip(&cut(spz(3), 1)), "truncated");
    assert_refused("a.spz", gzip(&with(spz(3), 8, &[255; 4])), "more than the file can hold");
    assert_refused("a.spz", with(spz(4), 4, &[9]), "version 9");
    let mut meta = sog_meta();
    meta["count"] = 2_000_000_000.into();
    assert_refused("a.sog", sog(&meta), "too small for 2000000000 splats");
    assert_refused("a.las", cut(las(2, false), 1), "holds 2 of its 3 points");
    assert_refused("a.laz", with(las(7, true), 247, &[255; 7]), "more than the file can hold");
    assert_refused("a.laz", cut(las(2, true), 20), "truncated");
    assert_refused("a.e57", cut(e57(), 1024), "truncated");
    for name in ["a.las", "a.e57", "a.spz", "a.sog"] {
        assert_refused(name, "<html>Not found</html>", "not a");
    }
}
