//! Walk mode: the fly keys move a [`Walker`], whose eye the camera is. Any other move of the camera ends it.

use std::f64::consts::FRAC_PI_4;
use std::ops::Range;

use glam::{DQuat, DVec2, DVec3};
use longshot_scene::{Ray, Scene};

use super::pose::{PIVOT_DISTANCE, Pivot, Pose};
use super::walker::Walker;
use super::{Controls, EditorCamera, Frame, orientation};
use crate::picking::{Surface, surface_along, surface_seen};
use crate::{Command, CommandResult, Session, Setting, ViewportId};

const EYE_HEIGHT: Setting<f64> =
    Setting::number("navigation.eye_height", "Eye height", 1.65, 0.5..=3.0).unit("m");
const WALKING_SPEED: Setting<f64> =
    Setting::number("navigation.walking_speed", "Walking speed", 1.6, 0.1..=20.0).unit("m/s");
const RUNNING_FACTOR: f64 = 3.0;
/// The part of the eye's height that is left while sitting.
const SEATED: f64 = 0.7;
/// From higher above the floor than this, a walk starts at the middle of the view.
const NEAR_THE_FLOOR: f64 = 3.0;
/// How high a seat or a table is.
const FURNITURE: Range<f64> = 0.35..1.1;
const ADVICE: &str = "Walking: a click frees the mouse, and Escape ends it";
const LONGEST_STEP: f64 = 0.25;

pub(crate) fn register(session: &mut Session) {
    [EYE_HEIGHT, WALKING_SPEED].iter().for_each(|setting| session.settings.declare(setting));
    let walk = Command::new("walk", "Walk", toggle)
        .help("Walk at eye height with the fly keys, up stairs and not through walls, until Escape.")
        .keys(&["Shift+G"])
        .needs(|session| session.viewports.active().shown.is_none(), "the view is a scene camera's")
        .checked(|session| session.viewports.active().camera.is_walking());
    session.commands.add(walk.menu("View").group(1));
}

/// The scene as it is felt from a camera's frame.
fn felt(scene: &Scene, frame: Frame) -> impl Fn(&Ray) -> Option<Surface> {
    move |ray| {
        let in_world = Ray::new(frame.point_to_world(ray.origin), frame.rotation * ray.direction);
        let Surface { normal, distance, .. } = surface_along(scene, &in_world, |_| true)?;
        Some(Surface { position: ray.at(distance), normal: frame.rotation.inverse() * normal, distance })
    }
}

/// Stands under `point`, or a step or two from there if that is on a table or a sofa.
fn off_furniture(point: DVec3, height: f64, feel: &impl Fn(&Ray) -> Option<Surface>) -> Option<Walker> {
    let here = Walker::under(point, height, feel)?;
    let ways = (0..8).map(|eighth| DQuat::from_rotation_y(f64::from(eighth) * FRAC_PI_4) * DVec3::X);
    let beside = |(reach, way): (f64, DVec3)| {
        feel(&Ray::new(point, way)).is_none_or(|wall| wall.distance > reach + 0.3).then_some(())?;
        let level = feel(&Ray::new(point + way * reach, DVec3::NEG_Y))?.normal.y > 0.99;
        Walker::under(point + way * reach, height, feel)
            .filter(|there| level && FURNITURE.contains(&(here.eye().y - there.eye().y)))
    };
    let mut steps = [0.7, 1.4].into_iter().flat_map(|reach| ways.clone().map(move |way| (reach, way)));
    steps.find_map(beside).or(Some(here))
}

fn toggle(session: &mut Session) -> CommandResult {
    if session.stop_walking() {
        session.release_mouse();
        return Ok(());
    }
    let (scene, viewport) = (session.active().scene(), session.viewports.active());
    let (view, size, frame) = (viewport.view(), viewport.rect.size, viewport.camera.frame);
    let (feel, pose, height) =
        (felt(scene, frame), viewport.camera.pose, session.settings.number(EYE_HEIGHT));
    let here = Walker::under(pose.position, height, &feel);
    let is_near = |walker: &Walker| pose.position.y - walker.eye().y + height < NEAR_THE_FLOOR;
    let seen = || {
        let surface = surface_seen(scene, &view, size * 0.5, size, |_| true)?;
        let point = frame.rotation.inverse() * (surface.position + surface.normal * 0.3 - frame.origin);
        off_furniture(point, height, &feel)
    };
    let near = here.filter(|walker| is_near(walker) && !pose.orthographic && view.keeps(view.position));
    let walker = near
        .or_else(seen)
        .or(here)
        .ok_or("There is nothing to stand on below, or in the middle of the view")?;

    let level = longshot_scene::View::facing(ahead(&pose));
    let rotation = if near.is_some() { orientation::turn_upright(pose.rotation, DVec2::ZERO) } else { level };
    let (pivot, reach) = (Pivot::Ahead(PIVOT_DISTANCE), PIVOT_DISTANCE);
    drop(feel);
    let camera = &mut session.viewports.active_mut().camera;
    camera.go_to(Pose { position: walker.eye(), rotation, pivot, reach, orthographic: false, ..pose }, 0.0);
    camera.walker = Some(walker);
    session.put_down_tool();
    if session.mouse_owner().is_none() && session.viewports.active().visible {
        session.toggle_flying();
    }
    session.notify(ADVICE);
    Ok(())
}

/// Level, and toward the top of the picture if that looks straight down.
fn ahead(pose: &Pose) -> DVec3 {
    DVec3::Y.cross(pose.rotation * DVec3::X).normalize_or(DVec3::NEG_Z)
}

impl EditorCamera {
    pub fn is_walking(&self) -> bool {
        self.walker.is_some_and(|walker| walker.eye() == self.pose.position && !self.pose.orthographic)
    }
}

impl Session {
    /// Says whether the active viewport was walking.
    pub(crate) fn stop_walking(&mut self) -> bool {
        let camera = &mut self.viewports.active_mut().camera;
        let was_walking = camera.is_walking();
        camera.walker = None;
        if self.notices.current().is_some_and(|notice| notice.text == ADVICE) {
            self.notices.dismiss();
        }
        was_walking
    }

    /// Moves a viewport that is walking, and gives what is left of the controls for flying.
    pub(crate) fn walk(&mut self, id: ViewportId, controls: Controls, dt: f64) -> Controls {
        let Some(camera) = self.viewports.get_mut(id).map(|viewport| &mut viewport.camera) else {
            return controls;
        };
        camera.walker = camera.walker.filter(|_| camera.is_walking());
        let Some(walker) = &mut camera.walker else { return controls };
        let (dt, ahead) = (dt.min(LONGEST_STEP), ahead(&camera.pose));
        let way = (ahead * controls.fly.z + ahead.cross(DVec3::Y) * controls.fly.x).clamp_length_max(1.0);
        let speed = self.settings.number(WALKING_SPEED) * if controls.fast { RUNNING_FACTOR } else { 1.0 };
        let height = self.settings.number(EYE_HEIGHT) * if controls.fly.y < 0.0 { SEATED } else { 1.0 };
        let is_moving = walker.step(way * speed * dt, height, dt, &felt(self.document.scene(), camera.frame));
        camera.pose.position = walker.eye();
        if is_moving || way != DVec3::ZERO {
            self.request_frame();
        }
        Controls::default()
    }
}

#[cfg(test)]
mod tests {
    use longshot_scene::components::{Block, Opening, Shape, Transform};

    use super::*;
    use crate::input::{Event, Key, Pad};
    use crate::test_editor::TestEditor;

    const FAR: DVec3 = DVec3::splat(1e9);

    /// Walking from `(x, z)` toward −Z, on a yard 40 m wide whose top is at `FAR`.
    fn walking(x: f64, z: f64, blocks: impl IntoIterator<Item = ([f64; 3], Block)>) -> TestEditor {
        let mut editor = TestEditor::new();
        let yard = ([0.0, -0.5, 0.0], Block::new(Shape::Box, DVec3::new(40.0, 1.0, 40.0)));
        for (at, block) in blocks.into_iter().chain([yard]) {
            editor.spawn("Block", None, (Transform::at(FAR + DVec3::from(at)), block));
        }
        let eye = FAR + DVec3::new(x, 2.0, z);
        editor.look(eye, eye - DVec3::Z);
        editor.tap(&[Key::LeftShift, Key::G]);
        editor
    }

    /// Holds keys for some frames, and gives where the feet then come to rest.
    fn feet_after(editor: &mut TestEditor, keys: &[Key], frames: usize) -> DVec3 {
        keys.iter().for_each(|key| editor.hold(*key));
        (0..frames).for_each(|_| editor.send(&[]));
        keys.iter().for_each(|key| editor.let_go(*key));
        (0..30).for_each(|_| editor.send(&[]));
        editor.view().position - FAR - DVec3::Y * 1.65
    }

    #[track_caller]
    fn assert_at(feet: DVec3, y: f64, z: f64) {
        assert!((feet.y - y).abs() < 1e-3 && (feet.z - z).abs() < 0.2, "{feet}");
    }

    #[test]
    fn stairs_are_climbed_a_ledge_is_fallen_from_and_the_edge_of_the_world_is_not() {
        let stairs = Block::new(Shape::Stairs, DVec3::new(1.2, 1.4, 2.2));
        let landing = Block::new(Shape::Box, DVec3::new(2.0, 1.4, 2.0));
        let mut editor = walking(0.0, 3.0, [([0.0, 0.7, 0.0], stairs), ([0.0, 0.7, -2.1], landing)]);
        assert_at(feet_after(&mut editor, &[], 0), 0.0, 3.0);
        assert_at(feet_after(&mut editor, &[Key::W], 61), 1.4, -2.0);
        assert_at(feet_after(&mut editor, &[Key::W], 24), 0.0, -4.0);
        assert_at(feet_after(&mut editor, &[Key::LeftShift, Key::W], 100), 0.0, -20.0);
        assert_eq!(editor.document.steps_done(), 3);
        editor.tap(&[Key::Escape]);
        assert!(!editor.viewports.main().camera.is_walking() && !editor.captured());
    }

    #[test]
    fn a_walk_that_is_aimed_at_a_table_from_afar_begins_on_the_floor() {
        let mut editor =
            walking(0.0, 9.0, [([0.0, 0.4, 0.0], Block::new(Shape::Box, DVec3::new(1.6, 0.8, 0.9)))]);
        editor.tap(&[Key::Escape]);
        assert!(editor.notices.current().is_none());
        editor.look(FAR + DVec3::new(0.0, 9.0, 2.0), FAR + DVec3::Y * 0.8);
        editor.tap(&[Key::LeftShift, Key::G]);
        let feet = feet_after(&mut editor, &[], 0);
        assert!(feet.y.abs() < 1e-3 && feet.length() < 2.0, "{feet}");
    }

    #[test]
    fn walls_and_tables_stop_a_run_and_a_door_lets_it_through() {
        let room = Block {
            openings: vec![Opening::default()],
            ..Block::new(Shape::Room, DVec3::new(8.0, 3.0, 8.0))
        };
        let table = Block::new(Shape::Box, DVec3::new(2.0, 0.02, 1.0));
        let blocks = [([0.0, 1.5, 0.0], room), ([0.0, 0.9, -1.0], table)];
        let run = [Key::LeftShift, Key::W];
        assert_at(feet_after(&mut walking(2.0, 7.0, blocks.clone()), &run, 40), 0.0, 4.25);
        assert_at(feet_after(&mut walking(0.2, 7.0, blocks.clone()), &run, 60), 0.2, -0.3);
        let in_corner = feet_after(&mut walking(2.0, 2.0, blocks), &[Key::LeftShift, Key::W, Key::D], 80);
        assert!(in_corner.distance(DVec3::new(3.55, 0.2, -3.55)) < 0.03, "{in_corner}");
    }

    #[test]
    fn a_gamepad_walks_and_flies_as_far_as_its_sticks_are_pushed() {
        let mut editor = walking(0.0, 0.0, []);
        let push = |editor: &mut TestEditor, pad: Pad| {
            let before = editor.view();
            editor.send(&[Event::Pad(pad)]);
            (0..19).for_each(|_| editor.send(&[]));
            editor.send(&[Event::Pad(Pad::default())]);
            (editor.view().position - before.position, editor.view().rotation.angle_between(before.rotation))
        };
        let forward = |y: f64| Pad { left: DVec2::Y * y, ..Pad::default() };
        assert!(push(&mut editor, forward(1.0)).0.distance(DVec3::Z * -1.6) < 1e-4);
        assert_eq!(push(&mut editor, forward(0.1)).0, DVec3::ZERO);
        push(&mut editor, Pad { walk: true, ..Pad::default() });
        assert!(push(&mut editor, Pad { rise: 1.0, ..Pad::default() }).0.distance(DVec3::Y * 5.0) < 1e-4);
        assert!((1.0..2.5).contains(&push(&mut editor, forward(0.6)).0.length()));
        let turned = push(&mut editor, Pad { right: DVec2::X, ..Pad::default() }).1;
        assert!((turned.to_degrees() - 150.0).abs() < 1e-6 && editor.view().forward().x > 0.0);
        assert!(!editor.needs_frame());
    }
}
