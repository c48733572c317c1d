//! Rigs, zoom and handles.

use glam::{DQuat, DVec2, DVec3, UVec2};
use longshot_animation::camera::{Camera, CameraError, CameraHandle, CameraPose, Rig, SharedPose, ViewId};
use longshot_animation::{Clock, Easing, Key, Player, Timeline, Track};

use crate::{assert_near, hero_clip};

fn lone_camera() -> Camera {
    Camera::new(ViewId(1), Rig::new(CameraPose::default()), Player::new(Clock::default()))
}

#[test]
fn what_a_clip_does_not_key_follows_the_provider() {
    let provider = SharedPose::default();
    let mut rig = Rig::new(provider.clone());
    rig.bind(hero_clip(|hero| hero.fov = Track::linear([(0.0, 60.0), (4.0, 20.0)])), "hero").unwrap();
    for second in 0..5 {
        let time = f64::from(second);
        let moved = CameraPose {
            position: DVec3::new(time, 2.0, 1e9),
            orientation: DQuat::from_rotation_y(time),
            output_size: UVec2::new(100 + second, 50),
            fov: 90.0,
            ..CameraPose::default()
        };
        provider.set(moved);
        assert_eq!(rig.sample(time), CameraPose { fov: 60.0 - 10.0 * time, ..moved });
    }
}

#[test]
fn yaw_to_720_degrees_is_two_turns() {
    let clip = hero_clip(|hero| hero.yaw = Track::linear([(0.0, 0.0), (8.0, 720.0)]));
    assert_eq!(clip.cameras()[0].yaw.sample(4.0), Some(360.0));
    let mut rig = Rig::new(CameraPose::default());
    rig.bind(clip, "hero").unwrap();
    let compass = [DVec3::NEG_Z, DVec3::NEG_X, DVec3::Z, DVec3::X];
    for second in 0..=8 {
        assert!(rig.sample(second as f64).forward().abs_diff_eq(compass[second % 4], 1e-12));
    }
}

#[test]
fn a_grabbed_rig_does_not_jump_and_obeys_only_the_grabber() {
    let provider = SharedPose::default();
    let mut rig = Rig::new(provider.clone());
    rig.bind(
        hero_clip(|hero| hero.position = Track::linear([(0.0, DVec3::ZERO), (4.0, DVec3::X * 8.0)])),
        "hero",
    )
    .unwrap();
    let before = rig.sample(1.0);
    assert_eq!(*rig.grab(1.0), before);

    provider.set(CameraPose { fov: 10.0, orientation: DQuat::from_rotation_x(1.0), ..before });
    assert_eq!(rig.sample(3.0), before);
    rig.grab(3.0).position.y = 5.0;
    assert_eq!(rig.sample(4.0), CameraPose { position: DVec3::new(2.0, 5.0, 0.0), ..before });
}

#[test]
fn zoom_does_not_accumulate_or_touch_anything_else() {
    let base = CameraPose { zoom: 2.0, position: DVec3::ONE, ..CameraPose::default() };
    let camera = Camera::new(ViewId(1), Rig::new(base), Player::new(Clock::default()));
    for _ in 0..100 {
        camera.handle().tick(0.01).unwrap();
        let pose = camera.handle().frame(1.0).unwrap().unwrap().pose;
        assert_near(pose.zoomed_fov(), 32.2042, 1e-4);
        assert_eq!(pose, base);
    }
}

#[test]
fn an_overshoot_leaves_zoom_positive() {
    let zoom = Track::new([(0.0, 10.0), (1.0, 0.1)].map(|(time, value)| Key {
        time,
        value,
        easing: Easing::Overshoot,
    }));
    assert!(zoom.sample(0.6).unwrap() < 0.0);
    let mut rig = Rig::new(CameraPose::default());
    rig.bind(hero_clip(|hero| hero.zoom = zoom), "hero").unwrap();
    let pose = rig.sample(0.6);
    assert!(pose.zoom > 0.0 && pose.zoom < 0.01);
    assert!(pose.zoomed_fov() > 60.0 && pose.zoomed_fov() < 180.0);
}

#[test]
fn one_named_channel_drives_two_views() {
    let clip = hero_clip(|hero| hero.fov = Track::linear([(0.0, 60.0), (2.0, 20.0)]));
    let mut timeline = Timeline::new(2.0);
    let views =
        [7, 8].map(|id| Camera::new(ViewId(id), Rig::new(CameraPose::default()), Player::on(&timeline)));
    timeline.tick(1.0);
    for (view, id) in views.iter().zip([7, 8]) {
        assert_eq!(view.handle().bind(clip.clone(), "extra"), Err(CameraError::NoChannel("extra".into())));
        view.handle().bind(clip.clone(), "hero").unwrap();
        let frame = view.handle().frame(1.0).unwrap().unwrap();
        assert_eq!((frame.view, frame.pose.fov), (ViewId(id), 40.0));
    }
}

#[test]
fn a_handle_that_outlives_its_camera_returns_errors() {
    let every_call = |handle: &CameraHandle| {
        [
            handle.frame(1.0).map(drop),
            handle.bind(hero_clip(|_| ()), "hero"),
            handle.steer(1.0, |_| ()),
            handle.tick(1.0),
            handle.attach(&Timeline::default()),
            handle.detach(),
            handle.set_output_paused(true),
            handle.set_framebuffer(None),
        ]
    };
    let (closed, failed) = (lone_camera(), lone_camera());
    let handles = [closed.handle().clone(), failed.handle().clone()];
    assert!(every_call(&handles[0]).iter().all(Result::is_ok));
    drop(closed);
    failed.fail("device lost");
    assert!(every_call(&handles[0]).iter().all(|result| *result == Err(CameraError::Closed)));
    assert!(
        every_call(&handles[1])
            .iter()
            .all(|result| *result == Err(CameraError::Failed("device lost".into())))
    );
}

#[test]
fn a_window_overrules_a_keyed_output_size() {
    let camera = lone_camera();
    let handle = camera.handle();
    handle
        .bind(hero_clip(|hero| hero.output_size = Track::linear([(0.0, DVec2::new(320.0, 240.0))])), "hero")
        .unwrap();
    let size = || handle.frame(1.0).unwrap().unwrap().pose.output_size;
    assert_eq!(size(), UVec2::new(320, 240));
    handle.set_framebuffer(Some(UVec2::new(1600, 900))).unwrap();
    assert_eq!(size(), UVec2::new(1600, 900));
}
