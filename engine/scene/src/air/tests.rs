use std::f32::consts::PI;

use glam::{DVec3, Vec3};

use super::*;
use crate::Scene;
use crate::components::{Environment, Hidden, Sun, Transform};
use crate::sky::{irradiance_toward, luminance};

const UNDER: DVec3 = DVec3::new(0.0, -Atmosphere::EARTH_RADIUS, 0.0);

fn toward(azimuth: f32, elevation: f32) -> Vec3 {
    Sun { azimuth, elevation, ..Sun::default() }.toward()
}

fn sun(elevation: f32) -> Option<DistantLight> {
    let (direction, lux) = (toward(90.0, elevation), Vec3::splat(Atmosphere::SUN_LUX));
    Some(DistantLight { direction, lux, angular_radius: 0.0047, disc: true, shadows: true })
}

fn earth(elevation: f32) -> Air {
    static FIRST: std::sync::LazyLock<Air> =
        std::sync::LazyLock::new(|| Air::new(&Atmosphere::default(), UNDER, None, None));
    Air::new(&Atmosphere::default(), UNDER, sun(elevation), Some(&FIRST))
}

fn sky(air: &Air, position: DVec3, direction: Vec3) -> Vec3 {
    let origin = ((position - air.centre) / air.scale_height).as_vec3();
    air.tables.glow((origin, direction), true, air.lights[0].direction, false).0 * air.lights[0].lux
}

fn sunlight(air: &Air, position: DVec3) -> Vec3 {
    air.lux_at(&air.place(position), &air.lights[0])
}

fn skylight(air: &Air) -> f32 {
    luminance(irradiance_toward(&air.irradiance(&air.place(DVec3::Y)), Vec3::Y)) * PI
}

/// Prints each ratio, for the manual's table.
fn assert_ratios(name: &str, elevations: &[f32], within: std::ops::Range<f32>, ratio: impl Fn(f32) -> f32) {
    let ratios: Vec<_> = elevations.iter().map(|&elevation| ratio(elevation)).collect();
    println!("{name} at {elevations:?}: {ratios:.2?}");
    assert!(ratios.iter().all(|ratio| within.contains(ratio)), "{name} at {elevations:?}: {ratios:?}");
}

#[test]
fn the_suns_illuminance_follows_the_ies_fit_to_clear_days() {
    assert_ratios("sun", &[10.0, 20.0, 30.0, 45.0, 60.0, 90.0], 0.9..1.2, |elevation| {
        let measured = 127_500.0 * (-0.21 / elevation.to_radians().sin()).exp();
        luminance(sunlight(&earth(elevation), DVec3::Y)) / measured
    });
}

#[test]
fn the_zeniths_luminance_follows_radiances_fit_to_clear_days() {
    const LINKE_TURBIDITY: f32 = 2.45;
    assert_ratios("zenith", &[10.0, 20.0, 30.0, 45.0, 60.0], 0.75..1.35, |elevation| {
        let measured = 1000.0 * ((1.376 * LINKE_TURBIDITY - 1.81) * elevation.to_radians().tan() + 0.38);
        luminance(sky(&earth(elevation), DVec3::Y, Vec3::Y)) / measured
    });
}

#[test]
fn the_skys_illuminance_follows_the_ies_fit_to_clear_days() {
    assert_ratios("sky", &[10.0, 20.0, 30.0, 45.0, 60.0], 0.7..1.3, |elevation| {
        skylight(&earth(elevation)) / (800.0 + 15_500.0 * elevation.to_radians().sin().sqrt())
    });
}

#[test]
fn noon_is_blue_a_sunset_red_and_twilight_fades_to_a_faint_night() {
    let (noon, setting) = (sky(&earth(60.0), DVec3::Y, toward(270.0, 45.0)), sunlight(&earth(1.0), DVec3::Y));
    assert!(noon.z > 1.5 * noon.y && noon.y > 1.3 * noon.x, "{noon}");
    assert!(setting.x > 2.0 * setting.y && setting.y > 5.0 * setting.z, "{setting}");
    let lux = [0.0, -6.0, -12.0, -40.0].map(|elevation| skylight(&earth(elevation)));
    let expected = [400.0..1200.0, 1.0..10.0, 1e-3..0.05, 5e-4..4e-3];
    assert!(lux.iter().zip(expected).all(|(lux, range)| range.contains(lux)), "{lux:?}");
}

#[test]
fn the_planet_shades_the_ground_before_the_heights_and_space_is_dark() {
    let air = earth(-3.0);
    assert_eq!(sunlight(&air, DVec3::Y), Vec3::ZERO);
    assert!(sunlight(&air, DVec3::Y * 20e3).x > 1000.0);
    assert!(sunlight(&air, DVec3::Y * 2e7).min_element() > 0.999 * Atmosphere::SUN_LUX);
    assert_eq!(sunlight(&earth(-90.0), DVec3::Y * 2e7), Vec3::ZERO);
    assert_eq!(sky(&earth(30.0), DVec3::Y * 2e5, Vec3::Y), Vec3::ZERO);
}

#[test]
fn a_planet_of_any_size_has_earths_noon() {
    let wanted = sky(&earth(60.0), DVec3::ZERO, Vec3::Y);
    for radius in [1.0, 1e5, 1e10] {
        let air =
            Air::new(&Atmosphere { radius, ..Atmosphere::default() }, DVec3::NEG_Y * radius, sun(60.0), None);
        let found = sky(&air, DVec3::ZERO, Vec3::Y);
        assert!((found / wanted - 1.0).abs().max_element() < 0.1, "{radius}: {found} {wanted}");
        assert!(air.irradiance(&air.place(air.centre)).iter().all(|factor| factor.is_finite()));
    }
}

/// The azimuths and elevations are PyEphem 4.2's, without refraction.
#[test]
fn the_sun_and_the_moon_are_where_an_almanac_has_them() {
    let cases = [
        ([39.742476, -105.1786], [2003, 10, 17], 12.50833, Some(-7.0), [194.34, 39.87, 300.06, 5.14]),
        ([51.48, 0.0], [2026, 6, 21], 13.0, Some(1.0), [179.11, 61.95, 93.8, 2.14]),
        ([-33.87, 151.21], [2024, 12, 25], 7.25, None, [100.18, 28.78, 355.55, 67.08]),
        ([69.65, 18.96], [1999, 6, 30], 24.0, Some(2.0), [349.01, 3.2, 146.28, -2.96]),
        ([1.35, 103.82], [2050, 2, 29], 18.0, Some(8.0), [261.67, 18.88, 52.54, 55.94]),
        ([35.68, 139.69], [1950, 1, 15], 9.0, None, [137.76, 20.21, 184.78, 26.85]),
    ];
    for ([latitude, longitude], [year, month, day], hour, time_zone, angles) in cases {
        let time = TimeOfDay { latitude, longitude, year, month, day, hour, time_zone, north: 30.0 };
        let off = |found: DVec3, at: usize| {
            found.angle_between(toward(angles[at] + 30.0, angles[at + 1]).as_dvec3()).to_degrees()
        };
        let (sun, moon) = (off(time.heavens().sun, 0), off(time.heavens().moon, 2));
        println!("{year}: sun {sun:.3} moon {moon:.3}");
        assert!(sun < 0.03 && moon < 0.35, "{time:?}: {sun} {moon}");
    }
}

#[test]
fn a_scenes_air_follows_its_entity_and_its_time() {
    let mut scene = Scene::new();
    let components = (Transform::at(UNDER), Atmosphere::default(), Clouds::default(), TimeOfDay::default());
    let planet = scene.world_mut().edit().spawn("Earth", None, components).unwrap();
    let day = scene.take_delta().look.unwrap();
    let air = day.air.unwrap();
    assert_eq!((air.centre, air.clouds, Some(air.lights[0])), (UNDER, Some(Clouds::default()), day.sun));
    assert!(air.lights[0].direction.x < -0.5 && air.lights_round(&air.place(DVec3::Y)).count() == 1);

    scene.world_mut().edit().update(planet, |time: &mut TimeOfDay| time.hour = 24.0).unwrap();
    let night = scene.take_delta().look.unwrap().air.unwrap();
    assert_eq!(night.tables, air.tables);
    let moon = night.lights_round(&night.place(DVec3::Y)).nth(1).unwrap();
    assert!(
        moon.shadows && (1e-6..3e-6).contains(&(moon.lux.y / Environment::default().sun.lux)),
        "{moon:?}"
    );

    // With no planet to hide it, the sun must not shine up from below.
    scene.world_mut().edit().set(planet, Hidden).unwrap();
    let bare = scene.take_delta().look.unwrap();
    assert_eq!((bare.air, bare.sun), (None, None));
}
