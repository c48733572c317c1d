use longshot_scene::Ray;

use super::*;
use crate::settings::Settings;
use crate::test_editor::assert_near;

const SIZE: DVec2 = DVec2::new(1280.0, 720.0);
const FORWARD: Controls = Controls { fly: DVec3::Z, roll: 0.0, fast: false };

/// A camera, its settings, and a world of at most one plane.
struct Rig {
    camera: EditorCamera,
    navigation: Navigation,
    plane: Option<(DVec3, DVec3)>,
}

impl Rig {
    /// At the origin, facing −Z.
    fn new(profile: &str) -> Self {
        let mut settings = Settings::default();
        Navigation::declare(&mut settings);
        settings.set(crate::camera::navigation::PROFILE, profile).unwrap();
        let mut camera = EditorCamera::default();
        camera.set_view(&View::default());
        Self { camera, navigation: Navigation::read(&settings), plane: None }
    }

    fn with<R>(&mut self, act: impl FnOnce(&mut EditorCamera, &Surroundings) -> R) -> R {
        let plane = self.plane;
        let cast = |ray: &Ray| plane.and_then(|(point, normal)| ray.meets_plane(point, normal));
        act(&mut self.camera, &Surroundings { navigation: &self.navigation, size: SIZE, cast: &cast })
    }

    fn step(&mut self, dt: f64, controls: Controls) -> bool {
        self.with(|camera, around| camera.step(dt, &controls, around))
    }

    fn settle(&mut self) {
        assert!((0..1000).any(|_| !self.step(0.02, Controls::default())), "it never came to rest");
    }

    fn drag(&mut self, x: f64, y: f64) {
        self.with(|camera, around| camera.drag(DVec2::new(x, y), around));
        self.settle();
    }

    fn wheel(&mut self, notches: f64, pixel: DVec2, looking: bool) {
        self.with(|camera, around| camera.wheel(notches, pixel, looking, around.navigation));
        self.settle();
    }

    fn position(&self) -> DVec3 {
        self.camera.view().position
    }

    fn roll_to(&mut self, degrees: f64) {
        self.camera
            .set_view(&View { rotation: DQuat::from_rotation_z(degrees.to_radians()), ..View::default() });
    }

    fn roll(&self) -> f64 {
        -orientation::roll_error(self.camera.view().rotation).to_degrees()
    }
}

#[test]
fn the_mouse_turns_right_to_plus_x_with_no_roll_and_limited_pitch() {
    let mut rig = Rig::new("direct");
    rig.drag(600.0, 0.0);
    assert_near(rig.camera.view().forward(), DVec3::X);
    for pixels in [-5000.0, 9000.0] {
        rig.drag(123.0, pixels);
        let view = rig.camera.view();
        assert!((view.forward().y.asin().to_degrees() + 89.0 * pixels.signum()).abs() < 1e-6);
        assert!(view.right().y.abs() < 1e-12);
    }
}

#[test]
fn a_step_is_speed_times_at_most_a_tenth_of_a_second() {
    let mut rig = Rig::new("direct");
    rig.step(3.0, FORWARD);
    assert_near(rig.position(), DVec3::NEG_Z * 0.5);
    rig.drag(0.0, 300.0);
    rig.step(0.05, Controls { fly: DVec3::Y, fast: true, roll: 0.0 });
    assert_near(rig.position(), DVec3::new(0.0, 0.75, -0.5));
    assert!(!rig.step(0.05, Controls::default()));
}

#[test]
fn the_wheel_changes_speed_from_millimetres_to_planets() {
    let mut rig = Rig::new("direct");
    rig.wheel(2.0, DVec2::ZERO, true);
    assert_eq!((rig.camera.speed(), rig.position()), (7.8125, DVec3::ZERO));
    rig.wheel(-500.0, DVec2::ZERO, true);
    assert!(rig.camera.speed() <= 1e-3 && rig.camera.view().near() < 1e-4);
    rig.navigation.wheel_always_speed = true;
    rig.wheel(500.0, DVec2::ZERO, false);
    assert!(rig.camera.speed() >= 1e9 && rig.position() == DVec3::ZERO);
}

#[test]
fn a_hundred_small_wheel_deltas_equal_their_sum() {
    let wall = Some((DVec3::NEG_Z * 40.0, DVec3::Z));
    for (plane, orbiting, looking) in
        [(wall, false, false), (None, false, false), (None, true, false), (None, false, true)]
    {
        for total in [3.0, -3.0] {
            let [one, many] = [1, 100].map(|count| {
                let mut rig = Rig { plane, ..Rig::new("direct") };
                rig.camera.set_orbiting(orbiting);
                (0..count)
                    .for_each(|_| rig.wheel(total / f64::from(count), DVec2::new(200.0, 100.0), looking));
                rig.position() + rig.camera.speed()
            });
            assert_near(many, one);
            assert_ne!(one, DVec3::splat(DEFAULT_SPEED));
        }
    }
}

#[test]
fn the_wheel_dollies_from_ten_kilometres_to_a_centimetre_and_on_through() {
    for place in [DVec3::ZERO, DVec3::splat(1e9)] {
        let (mut rig, pixel) = (Rig::new("direct"), DVec2::new(900.0, 200.0));
        rig.camera.look_at(place, place - DVec3::Z);
        let prop = rig.camera.view().ray(pixel, SIZE).at(10_000.0);
        rig.plane = Some((prop, DVec3::Z));
        (0..59).for_each(|_| rig.wheel(1.0, pixel, false));
        assert!((0.01..0.03).contains(&rig.position().distance(prop)));
        assert!(rig.camera.view().project(prop, SIZE).unwrap().distance(pixel) < 0.1);
        (0..30).for_each(|_| rig.wheel(1.0, pixel, false));
        assert!(rig.position().z < prop.z - 1.0);
    }
}

#[test]
fn orbit_keeps_its_pivot_five_metres_ahead_until_a_focus_replaces_it() {
    let mut rig = Rig::new("direct");
    rig.step(0.1, FORWARD);
    rig.camera.set_orbiting(true);
    rig.drag(600.0, 0.0);
    assert_near(rig.camera.pivot(), DVec3::NEG_Z * 5.5);
    assert_near(rig.position(), DVec3::new(-5.0, 0.0, -5.5));

    rig.camera.frame_sphere(DVec3::Y, 4.0, 0.0);
    rig.drag(77.0, -40.0);
    rig.wheel(1.0, DVec2::ZERO, false);
    assert_near(rig.camera.view().ray(SIZE * 0.5, SIZE).at(8.0), DVec3::Y);
}

#[test]
fn a_pivot_left_behind_does_not_swing_the_view_away() {
    let mut rig = Rig::new("direct");
    rig.camera.look_at(DVec3::ZERO, DVec3::NEG_Z * 1000.0);
    rig.drag(1200.0, 0.0);
    rig.camera.set_orbiting(true);
    rig.drag(10.0, 0.0);
    assert_near(rig.camera.pivot(), DVec3::Z * 5.0);
}

#[test]
fn pan_moves_camera_and_pivot_by_the_orbit_distance() {
    for (distance, rate) in [(20.0, 0.04), (0.1, 0.002)] {
        let mut rig = Rig::new("direct");
        rig.camera.look_at(DVec3::ZERO, DVec3::NEG_Z * distance);
        rig.camera.set_panning(true);
        rig.drag(10.0, 5.0);
        assert_near(rig.position(), DVec3::new(-10.0, 5.0, 0.0) * rate);
        assert_near(rig.camera.pivot(), rig.position() - DVec3::Z * distance);
    }
}

#[test]
fn a_millimetre_and_a_planet_both_frame_well() {
    for radius in [0.0005, 1.0, 6e6] {
        let (mut rig, centre) = (Rig::new("direct"), DVec3::new(7.0, 8.0, 9.0));
        rig.drag(100.0, 50.0);
        let rotation = rig.camera.view().rotation;
        rig.camera.frame_sphere(centre, radius, 0.0);
        let view = rig.camera.view();
        assert!(view.rotation.abs_diff_eq(rotation, 1e-15));
        assert_near((centre - view.position) / radius, view.forward() * 2.5);
        assert!(view.near() < radius && view.near() <= View::DEFAULT_NEAR);
    }
}

#[test]
fn side_views_look_exactly_along_an_axis_and_zoom_about_the_cursor() {
    for side in Side::ALL {
        let (mut rig, pixel) = (Rig::new("direct"), DVec2::new(100.0, 600.0));
        rig.camera.turn_to(side, 0.0);
        rig.settle();
        let before = rig.camera.view();
        assert_near(before.forward(), -side.direction());
        rig.wheel(3.0, pixel, false);
        let view = rig.camera.view();
        assert!(
            view.project(before.ray(pixel, SIZE).at(-before.near()), SIZE).unwrap().distance(pixel) < 1e-6
        );
        assert!((before.half_height_at(0.0) / view.half_height_at(0.0) - 1.953125).abs() < 1e-9);
        assert_eq!(rig.camera.name(), side.name());
        rig.drag(1.0, 0.0);
        assert_eq!(rig.camera.name(), "Perspective");
    }
}

#[test]
fn smoothing_does_not_depend_on_the_frame_rate() {
    let [slow, fast] = [2, 50].map(|steps| {
        let [mut flying, mut looking] = [Rig::new("smooth"), Rig::new("smooth")];
        looking.with(|camera, around| camera.drag(DVec2::new(200.0, 0.0), around));
        for _ in 0..steps {
            flying.step(0.2 / f64::from(steps), FORWARD);
            looking.step(0.2 / f64::from(steps), Controls::default());
        }
        (flying.position(), looking.camera.view().forward())
    });
    assert_near(slow.0, fast.0);
    assert_near(slow.1, fast.1);
    assert!((0.5..0.9).contains(&-slow.0.z) && (0.4..0.49).contains(&slow.1.x), "{slow:?}");
}

#[test]
fn a_smooth_flight_starts_from_sleep() {
    assert!(Rig::new("smooth").step(0.0, FORWARD));
}

#[test]
fn speed_adapts_to_the_distance_between_its_limits() {
    for (distance, speed) in [(0.01, 0.25), (100.0, 200.0), (1e12, 1e6)] {
        let mut rig = Rig { plane: Some((DVec3::NEG_Z * distance, DVec3::Z)), ..Rig::new("smooth") };
        rig.step(0.001, FORWARD);
        assert_eq!(rig.camera.speed(), speed);
    }
}

#[test]
fn only_the_smooth_orbit_stops_short_of_the_floor() {
    for (profile, stops) in [("smooth", true), ("direct", false)] {
        let mut rig = Rig { plane: Some((DVec3::NEG_Y, DVec3::Y)), ..Rig::new(profile) };
        rig.camera.set_orbiting(true);
        rig.drag(0.0, -500.0);
        assert_eq!((-0.9..-0.5).contains(&rig.position().y), stops, "{}", rig.position());
    }
}

#[test]
fn the_smooth_pan_keeps_the_focal_plane_under_the_cursor() {
    let (mut rig, pivot) = (Rig::new("smooth"), DVec3::NEG_Z * 0.3);
    rig.camera.look_at(DVec3::ZERO, pivot);
    rig.camera.set_panning(true);
    rig.drag(120.0, -45.0);
    let pixel = rig.camera.view().project(pivot, SIZE).unwrap();
    assert!(pixel.distance(SIZE * 0.5 + DVec2::new(120.0, -45.0)) < 1e-6);
}

#[test]
fn a_glide_takes_its_time_ignores_input_and_returns_to_the_state_before() {
    let mut rig = Rig::new("smooth");
    rig.camera.set_orbiting(true);
    rig.camera.frame_sphere(DVec3::X * 10.0, 2.0, rig.navigation.glide_seconds);
    for _ in 0..5 {
        assert_eq!(rig.camera.state(), CameraState::Animating);
        rig.with(|camera, around| camera.drag(DVec2::splat(50.0), around));
        rig.step(0.05, FORWARD);
    }
    assert_eq!(rig.camera.state(), CameraState::Orbit);
    rig.settle();
    assert_near(rig.position(), DVec3::new(10.0, 0.0, 5.0));
}

#[test]
fn the_drone_turns_about_the_nearest_axis_with_no_pitch_limit() {
    assert_eq!(orientation::nearest_axis(DVec3::new(0.070, -0.103, -0.992)), DVec3::NEG_Z);
    let mut rig = Rig::new("drone");
    rig.drag(0.0, 600.0);
    assert_near(rig.camera.view().up(), DVec3::NEG_Z);
    rig.drag(600.0, 0.0);
    assert_near(rig.camera.view().forward(), DVec3::X);
    assert_near(rig.camera.view().up(), DVec3::NEG_Z);
}

#[test]
fn roll_is_corrected_in_three_ways_and_never_changes_what_is_looked_at() {
    use navigation::RollCorrection::*;
    let roll_after = |correction, controls| {
        let mut rig = Rig::new("drone");
        rig.navigation.free_up = Some(correction);
        rig.roll_to(30.0);
        rig.step(0.1, controls);
        assert_near(rig.camera.view().forward(), DVec3::NEG_Z);
        (rig.roll() * 100.0).round() / 100.0
    };
    assert_eq!(roll_after(Manual, FORWARD), 30.0);
    assert_eq!(roll_after(Manual, Controls { roll: 1.0, ..Controls::default() }), 21.0);
    assert_eq!(roll_after(Continuous, Controls::default()), 21.0);
    assert_eq!(roll_after(Proportional, Controls::default()), 30.0);
    assert_eq!(roll_after(Proportional, FORWARD), 24.27);
}

#[test]
fn a_tilted_camera_rights_itself_once_up_is_fixed() {
    let mut rig = Rig::new("direct");
    rig.roll_to(180.0);
    rig.settle();
    assert_near(rig.camera.view().up(), DVec3::Y);
    assert_near(rig.camera.view().forward(), DVec3::NEG_Z);
}
