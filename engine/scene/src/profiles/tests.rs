use std::f32::consts::PI;

use glam::Vec3;
use longshot_ecs::AssetRef;

use super::ies::parse;
use crate::Scene;
use crate::asset::Profile;
use crate::components::{LightProfile, PointLight, SpotLight};

/// A file of a photometric type, whose `candela` is given each vertical and horizontal angle.
fn file(kind: u32, vertical: &[f32], horizontal: &[f32], candela: impl Fn(f32, f32) -> f32) -> String {
    let line = |numbers: &[f32]| numbers.iter().map(|number| format!("{number} ")).collect::<String>() + "\n";
    let plane = |&round: &f32| line(&vertical.iter().map(|&down| candela(down, round)).collect::<Vec<_>>());
    format!(
        "IESNA:LM-63-2002\n[TEST] A lamp\nTILT=NONE\n1 -1 1 {} {} {kind} 2 0 0 0\n1 1 10\n{}{}{}",
        vertical.len(),
        horizontal.len(),
        line(vertical),
        line(horizontal),
        horizontal.iter().map(plane).collect::<String>()
    )
}

fn angles(first: i32, last: i32, step: usize) -> Vec<f32> {
    (first..=last).step_by(step).map(|angle| angle as f32).collect()
}

/// 1,000 candela straight down, falling as the cosine.
fn downlight() -> String {
    file(1, &angles(0, 90, 5), &[0.0], |down, _| 1000.0 * down.to_radians().cos())
}

#[track_caller]
fn assert_candela(profile: &Profile, polar: f32, round: f32, expected: f32) {
    let ((aside, ahead), (sin, cos)) = (polar.to_radians().sin_cos(), round.to_radians().sin_cos());
    let found = profile.toward(Vec3::new(aside * cos, aside * sin, -ahead)) * profile.peak();
    assert!((found - expected).abs() < 0.3, "{found} at {polar}°, {round}° round, and not {expected}");
}

#[test]
fn every_symmetry_is_unfolded() {
    // The measured planes, and the one that stands for each of 30°, 120°, 210° and 330°.
    let cases = [
        (vec![0.0], [0.0; 4]),
        (angles(0, 90, 15), [30.0, 60.0, 30.0, 30.0]),
        (angles(0, 180, 45), [30.0, 120.0, 150.0, 30.0]),
        (angles(90, 270, 30), [150.0, 120.0, 210.0, 210.0]),
        ([angles(270, 330, 30), angles(0, 90, 30)].concat(), [30.0, 60.0, 330.0, 330.0]),
        (angles(0, 360, 10), [30.0, 120.0, 210.0, 330.0]),
        (angles(0, 270, 90), [30.0, 120.0, 210.0, 90.0]),
    ];
    for (planes, sources) in cases {
        let profile =
            parse(&file(1, &[0.0, 22.5, 50.0, 90.0], &planes, |down, round| 5.0 + down + round)).unwrap();
        for (round, source) in [30.0, 120.0, 210.0, 330.0].into_iter().zip(sources) {
            assert_candela(&profile, 40.0, round, 45.0 + source);
            assert_candela(&profile, 92.0, round, 0.0);
        }
    }
    let uplight = parse(&file(1, &[90.0, 180.0], &[0.0], |down, _| down)).unwrap();
    [(45.0, 0.0), (135.0, 135.0)]
        .iter()
        .for_each(|&(polar, value)| assert_candela(&uplight, polar, 0.0, value));
}

#[test]
fn floodlights_and_vehicle_lamps_have_their_own_angles() {
    let (whole, half) = (angles(-90, 90, 10), angles(0, 90, 10));
    let candela = |vertical: f32, horizontal: f32| 500.0 + 2.0 * vertical + horizontal;
    // 60° from the axis toward the top left is (−0.612, 0.612) aside and 0.5 ahead.
    for (kind, vertical, horizontal) in [(3, 37.76, 50.77), (2, 50.77, 37.76)] {
        let profile = parse(&file(kind, &whole, &whole, candela)).unwrap();
        assert_candela(&profile, 0.0, 0.0, 500.0);
        assert_candela(&profile, 60.0, 135.0, candela(vertical, -horizontal));
        assert_candela(&profile, 120.0, 45.0, 0.0);
        assert_candela(
            &parse(&file(kind, &whole, &half, candela)).unwrap(),
            60.0,
            135.0,
            candela(vertical, horizontal),
        );
    }
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let clean = downlight();
    let variants = [
        clean.replace('\n', "\r\n") + "\u{1a}",
        clean.replace('\n', "\r"),
        clean.replace(" \n", ",\n").replace("0 5 10", "0,5,\n\t10.0"),
        clean.replace("IESNA:LM-63-2002\n[TEST]", "A label of 1986, with TILT=NONE in it"),
        clean.replace("2002", "2019").replace("\n1 1 10", "\n1 1.10100 10"),
        clean.replace("TILT=NONE", " tilt = include\n1\n3\n0 45 90\n1 .9 .8"),
        clean.replace("TILT=NONE", "TILT=lamp.tlt") + "END\n",
        clean.replace("2002", "1995").replace("-1 1 ", "800 4e0 ").replace("\n1 1 10", "\n0.5 0.5 10"),
    ];
    for variant in variants {
        assert_eq!(parse(&variant), parse(&clean), "{variant}");
    }
    assert!((parse(&clean).unwrap().solid_angle() / PI - 1.0).abs() < 2e-3);
}

#[test]
fn a_bad_file_says_what_is_wrong() {
    let clean = downlight();
    let cases = [
        ("<html>".into(), "no TILT= line"),
        (clean[..clean.len() - 60].into(), "ends within the candela values"),
        (clean.replace("1000", "NaN"), "'NaN' is not a number"),
        (clean.replace(" 19 1 1 ", " 19 1 7 "), "type is 7"),
        (clean.replace(" 19 1 1 ", " 1e9 1 1 "), "vertical angles cannot be"),
        (clean.replace("5 10 15", "5 16 15"), "15 follows 16"),
        (file(1, &[-90.0, 90.0], &[0.0], |_, _| 1.0), "angle -90 is not within"),
        (file(1, &[0.0, 90.0], &[0.0], |_, _| 0.0), "are 0"),
    ];
    for (text, cause) in cases {
        let error = parse(&text).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
    (0..clean.len()).for_each(|end| drop(parse(&clean[..end])));
}

#[test]
fn a_lamp_keeps_its_lumens_and_follows_its_file() {
    let folder = tempfile::tempdir().unwrap();
    let (file, mut scene) = (AssetRef::new(folder.path().join("down.ies")), Scene::new());
    let profile = LightProfile { file: file.clone(), ..LightProfile::default() };
    let lamp = scene.world_mut().edit().spawn("Lamp", None, (PointLight::default(), profile)).unwrap();
    let assert_peak = |scene: &mut Scene, candela: f32| {
        scene.update();
        let found = scene.lights().next().unwrap().1.intensity.y;
        assert!((found / candela - 1.0).abs() < 3e-3, "{found} is not {candela}");
    };
    assert_peak(&mut scene, 800.0 / (4.0 * PI));
    assert!(matches!(&scene.problems()[..], [problem] if problem.contains("down.ies")));
    assert_eq!(scene.extracted_files(), std::slice::from_ref(&file));

    std::fs::write(file.path(), downlight()).unwrap();
    scene.reread(&file);
    assert_peak(&mut scene, 800.0 / PI);
    assert!(scene.problems().is_empty());

    // A cone of 30° holds a quarter of such a lamp's light.
    let spot = SpotLight { inner_angle: 30.0, outer_angle: 30.0, multiplier: 2.0, ..SpotLight::default() };
    scene.world_mut().edit().set(lamp, spot).unwrap();
    assert_peak(&mut scene, 2.0 * 800.0 * 4.0 / PI);
    scene.world_mut().edit().update(lamp, |profile: &mut LightProfile| profile.measured = true).unwrap();
    assert_peak(&mut scene, 2000.0);
}
