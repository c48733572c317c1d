//! Small scenes that each show one thing.

use glam::DVec3;
use longshot_ecs::{Component, Edit, Result};
use longshot_formats::NamedScene;
use longshot_scene::air::TimeOfDay;
use longshot_scene::components::{Camera, Environment, Grade, Shape};
use longshot_scene::library;
use longshot_scene::presets::LightingPreset;
use longshot_scene::timeline::{Keyframes, PropertyKey, PropertyTrack};

use super::kit::{Group, at, bevelled, material, spawn};
use super::{house, shot, sky, valley};
use crate::App;

type Build = fn(&mut Edit) -> Result<()>;

pub(super) fn add_to(app: &mut App) {
    let examples: [(_, _, Build, _, _); 3] = [
        ("demo_materials", "Library of Materials", materials, [0.0, 3.5, 4.3], [0.0, 0.0, 0.45]),
        ("demo_dusk", "Room at Dusk", dusk, [-3.6, 1.35, 2.5], [1.5, 1.1, -0.9]),
        ("demo_sunrise", "Lake at Sunrise", sunrise, [150.0, 0.8, 225.0], [60.0, 9.0, 315.0]),
    ];
    for (name, title, build, eye, target) in examples {
        let (eye, target) = (DVec3::from(eye), DVec3::from(target));
        let with_camera = move |edit: &mut Edit| {
            build(edit)?;
            let camera = Camera { fov: 50.0, ..Camera::default() };
            spawn(edit, None, "Camera", (shot::facing(eye, target), camera)).map(drop)
        };
        app.add_scene(NamedScene::new(name, title, with_camera).seen_from(eye, target));
    }
}

/// Each of the library's materials on a tile and a ball.
fn materials(edit: &mut Edit) -> Result<()> {
    const ROW: u32 = 7;
    let mut environment = Environment::default();
    LightingPreset::MIDDAY.apply(&mut environment);
    environment.ground.enabled = true;
    environment.exposure.ev100 -= 0.7;
    spawn(edit, None, Environment::NAME, (environment,))?;
    let mut samples = Group::root(edit, "Samples", (at([0.0; 3]),))?;
    for (index, (name, surface)) in (0..).zip(library::all()) {
        let worn = material(samples.edit, name, surface)?;
        let place = [f64::from(index % ROW) - 3.0, 0.0, f64::from(index / ROW) - 2.0];
        let mut sample = samples.group(name, (at(place),))?;
        sample.add("Tile", (at([0.0, 0.04, 0.0]), bevelled([0.9, 0.08, 0.9], 0.01)), worn)?;
        sample.solid("Ball", Shape::Sphere, [0.5; 3], at([0.0, 0.33, -0.1]), worn)?;
    }
    Ok(())
}

/// Lamps, and the last of the sky.
fn dusk(edit: &mut Edit) -> Result<()> {
    let environment = sky::build(edit, 18.15)?;
    edit.update::<Environment>(environment, |own| own.exposure.compensation = -0.7)?;
    edit.set(environment, Grade { white_balance: 4400.0, ..Grade::default() })?;
    house::build(edit)?;
    valley::build(edit)
}

/// A time-lapse: the hour is keyed.
fn sunrise(edit: &mut Edit) -> Result<()> {
    const HOURS: [f64; 2] = [6.55, 8.5];
    let environment = sky::build(edit, HOURS[0])?;
    // The sun then rises in the one gap in the mountains.
    edit.update::<TimeOfDay>(environment, |time| time.north = 129.0)?;
    let key = |(time, hour)| PropertyKey { time, value: vec![hour], ..PropertyKey::default() };
    let keys = [0.0, 10.0].into_iter().zip(HOURS).map(key).collect();
    let hour = PropertyTrack { property: "TimeOfDay.hour".into(), keys, ..PropertyTrack::default() };
    edit.set(environment, Keyframes { tracks: vec![hour] })?;
    valley::build(edit)
}
