//! An atmosphere and its clouds.

use std::f32::consts::PI;

use glam::{DVec3, Vec3};
use longshot_scene::air::{Air, Atmosphere, Clouds};
use longshot_scene::components::{Exposure, Quality, Sun};
use longshot_scene::frame::Delta;
use longshot_scene::sky::luminance;

use crate::meshes::{mesh, paint, square};
use crate::stage::{Stage, assert_near};

const SIDE: u32 = 17;
const MIDDLE: usize = (SIDE * SIDE / 2) as usize;

/// Puts an Earth under the stage's origin, with the sun over +Z.
fn earth(stage: &mut Stage, elevation: f32, clouds: Option<Clouds>) -> Air {
    stage.sun(Sun { azimuth: 180.0, elevation, ..Sun::default() }.toward().into(), Atmosphere::SUN_LUX);
    let (centre, mut made) = (stage.origin - DVec3::Y * Atmosphere::EARTH_RADIUS, None);
    stage.change_look(|look| {
        look.exposure = Exposure::manual(14.0, 8.0);
        look.air =
            Some(Air { clouds, ..Air::new(&Atmosphere::default(), centre, look.sun, look.air.as_ref()) });
        made = look.air.clone();
    });
    made.unwrap()
}

fn pass_to(stage: &mut Stage, time: f64) {
    stage.renderer.apply(&Delta { time, ..Delta::default() });
}

#[test]
fn the_drawn_zenith_follows_the_measured_one_at_any_distance_from_the_origin() {
    let mut stage = Stage::new([SIDE; 2], Quality::Low);
    for (elevation, origin) in [(20.0_f32, 0.0), (45.0, 1e9), (60.0, 1e12)] {
        stage.origin = DVec3::splat(origin);
        stage.look_from([0.0, 1.0, 0.0], [0.0, 100.0, 0.01]);
        earth(&mut stage, elevation, None);
        let measured = 1000.0 * (1.56 * elevation.to_radians().tan() + 0.38);
        assert_near(luminance(stage.radiance()[MIDDLE]), 1.15 * measured, 0.18);
    }
}

#[test]
fn a_wall_takes_the_reddened_sun_and_fades_with_distance_alike_at_every_preset() {
    let mut stage = Stage::new([SIDE; 2], Quality::Low);
    stage.options.samples = 16;
    let air = earth(&mut stage, 8.0, None);
    let sunlight = air.lux_at(&air.place(DVec3::Y * 50.0), &air.lights[0]);
    assert!(sunlight.x > 2.0 * sunlight.z, "{sunlight}");
    let mut wall = |quality, color: f32, distance: f64| {
        stage.clear();
        stage.options.quality = quality;
        stage.look_from([0.0, 50.0, 0.0], [0.0, 50.0, -1.0]);
        stage.add(&mesh(square(), paint([color; 3], 1.0)), [0.0, 50.0, -distance], [distance; 3]);
        stage.radiance()[MIDDLE]
    };
    let (lit, hazy) = (wall(Quality::Low, 0.5, 5.0), wall(Quality::Low, 0.0, 2e4));
    assert!((1.0..1.3).contains(&(lit.x / (0.5 * sunlight.x / PI))), "{lit} under {sunlight}");
    assert!(hazy.z > 3.0 * wall(Quality::Low, 0.0, 5.0).z, "{hazy}");
    for quality in [Quality::High, Quality::Ultra] {
        assert_near(luminance(wall(quality, 0.5, 5.0)), luminance(lit), 0.06);
        assert_near(luminance(wall(quality, 0.0, 2e4)), luminance(hazy), 0.06);
    }
}

#[test]
fn from_orbit_the_limb_is_a_thin_blue_line_against_black() {
    let mut stage = Stage::new([1, 200], Quality::Low);
    earth(&mut stage, 60.0, None);
    // The horizon is 19.8° under the level.
    stage.look_from([0.0, 4e5, 0.0], [0.0, 4e5 - 0.36, -1.0]);
    let column = stage.radiance();
    let (space, limb, ground) = (column[85], column[97], column[150]);
    assert!(space.max_element() < 1.0 && limb.z > 1000.0 && limb.z > 2.0 * limb.x, "{space} {limb}");
    assert!(luminance(column[99]) > luminance(ground) && ground.y > 2000.0, "{} {ground}", column[99]);
}

#[test]
fn clouds_shade_the_ground_are_bright_from_above_and_depend_on_the_time_alone() {
    let mut stage = Stage::new([SIDE; 2], Quality::Low);
    let mut ground_from = |height: f64, cover: f32| {
        earth(&mut stage, 60.0, Some(Clouds { cover, ..Clouds::default() }));
        stage.look_from([0.0, height, 0.0], [0.0, 0.0, -0.01]);
        luminance(stage.radiance().iter().sum::<Vec3>())
    };
    assert!(ground_from(10.0, 1.0) < 0.5 * ground_from(10.0, 0.001));
    assert!(ground_from(1e4, 1.0) > 3.0 * ground_from(1e4, 0.001));

    earth(&mut stage, 60.0, Some(Clouds::default()));
    let first = stage.radiance();
    stage.settle();
    pass_to(&mut stage, 120.0);
    assert!(stage.is_stale() && stage.radiance() != first);
    pass_to(&mut stage, 0.0);
    assert!(stage.radiance() == first);
}

#[test]
fn an_automatic_exposure_follows_the_day_and_leaves_twilight_dim() {
    let mut stage = Stage::new([SIDE; 2], Quality::Low);
    stage.look_from([0.0, 2.0, 0.0], [0.0, 3.0, 1.0]);
    let [noon, sunset, twilight] = [60.0, 0.0, -7.0].map(|elevation| {
        earth(&mut stage, elevation, None);
        stage.change_look(|look| look.exposure.automatic = true);
        stage.color()[(MIDDLE + 6) * 4 + 2]
    });
    assert!(
        [noon, sunset, twilight].iter().all(|blue| (40..250).contains(blue)),
        "{noon} {sunset} {twilight}"
    );
    assert!(twilight < sunset);
}
