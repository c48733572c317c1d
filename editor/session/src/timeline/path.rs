//! Camera tracks in the viewport: the path, a numbered arrow at each key, and where it goes through geometry.

use glam::{DVec2, DVec3};
use longshot_ecs::Entity;
use longshot_scene::components::Transform;
use longshot_scene::timeline::{CameraTrack, LookAt, centre_of, parent_frame};
use longshot_scene::{Ray, Scene};

use super::track;
use crate::Session;
use crate::overlay::{Color, Overlay, Shape, Stroke};

const POINTS_PER_LEG: usize = 32;
const ARROW_PIXELS: f64 = 46.0;
const PATH: Color = Color([0.36, 0.74, 1.0, 1.0]);
const LOOK_AT: Color = Color([0.45, 0.9, 0.55, 1.0]);
const PIVOT: Color = Color([0.8, 0.58, 1.0, 1.0]);
const BLOCKED: Color = Color([1.0, 0.33, 0.3, 1.0]);

/// A place where a camera path goes through something.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Blocked {
    /// The key that the camera is on its way to.
    pub key: usize,
    /// The name of what is in the way.
    pub by: String,
    position: DVec3,
    piece: [DVec3; 2],
}

/// The current camera's path, kept until the world changes.
#[derive(Default)]
pub(super) struct Drawn {
    /// The camera, the world's revision, and where the camera's parent was.
    made_for: Option<(Entity, u64, glam::DAffine3)>,
    legs: Vec<Vec<DVec3>>,
    blocked: Vec<Blocked>,
}

impl Session {
    /// Where the current camera's path goes through geometry.
    pub fn blocked_path(&self) -> &[Blocked] {
        &self.timeline.path.blocked
    }
}

pub(super) fn refresh(session: &mut Session) {
    let scene = session.active().scene();
    let camera = session.animator().tracked().next().and_then(|_| track::current_camera(session));
    let wanted = camera.map(|camera| (camera, scene.world().revision(), parent_frame(scene, camera)));
    if session.timeline.path.made_for == wanted {
        return;
    }
    let mut drawn = Drawn { made_for: wanted, ..Drawn::default() };
    if let Some((camera, _, frame)) = wanted
        && let Some(track) = scene.world().get::<CameraTrack>(camera)
    {
        let path = track.path();
        for key in 1..track.keys.len() {
            let points = (0..=POINTS_PER_LEG)
                .filter_map(|step| path.point_on_leg(key, step as f64 / POINTS_PER_LEG as f64));
            let points: Vec<_> = points.map(|point| frame.transform_point3(point)).collect();
            // A running world changes on every tick, which is too often to search it.
            if !session.document.is_running() {
                drawn.blocked.extend(
                    points.windows(2).filter_map(|piece| obstacle(scene, camera, key, [piece[0], piece[1]])),
                );
            }
            drawn.legs.push(points);
        }
    }
    session.timeline.path = drawn;
}

fn obstacle(scene: &Scene, camera: Entity, key: usize, piece: [DVec3; 2]) -> Option<Blocked> {
    let length = Some(piece[0].distance(piece[1])).filter(|length| *length > 0.0)?;
    let hit = scene.cast_ray(&Ray::new(piece[0], piece[1] - piece[0]), |entity| {
        !scene.world().is_within(entity, camera)
    })?;
    (hit.distance <= length).then(|| Blocked {
        key,
        by: scene.world().name(hit.entity).into(),
        position: hit.position,
        piece,
    })
}

pub(super) fn draw(session: &Session, overlay: &mut Overlay) {
    let (drawn, scene) = (&session.timeline.path, session.active().scene());
    let Some((camera, _, frame)) = drawn.made_for else { return };
    let Some(track) = scene.world().get::<CameraTrack>(camera) else { return };
    for leg in &drawn.legs {
        overlay.polyline(leg.iter().copied(), Stroke::new(PATH.faded(0.9), 2.0));
    }
    for (index, blocked) in drawn.blocked.iter().enumerate() {
        overlay.polyline(blocked.piece, Stroke::new(BLOCKED, 4.0));
        overlay.dot(blocked.position, 3.5, BLOCKED);
        let is_first = index == 0 || drawn.blocked[index - 1].by != blocked.by;
        // Below the path, since the keys' numbers are above it.
        if let Some(pixel) = overlay.project(blocked.position).filter(|_| is_first) {
            let (at, anchor) = (pixel + DVec2::Y * 14.0, DVec2::new(0.5, 0.0));
            overlay.add(Shape::Text {
                at,
                anchor,
                text: format!("Path goes through {}", blocked.by),
                color: BLOCKED,
            });
        }
    }

    let selected = track::selected_key(session).map(|(_, key)| key);
    let turn = Transform::from_affine(&frame).rotation;
    let mut facing =
        scene.world().get::<Transform>(camera).map(|transform| transform.rotation).unwrap_or_default()
            * DVec3::NEG_Z;
    facing = turn * facing;
    for (index, key) in track.keys.iter().enumerate() {
        let (position, is_selected) = (frame.transform_point3(key.position), selected == Some(index));
        let tie = |color: Color| color.faded(if is_selected { 0.8 } else { 0.25 });
        let target = key.look_at.and_then(|look_at| match look_at {
            LookAt::Point(point) => Some(frame.transform_point3(point)),
            LookAt::Entity(id) => scene.world().entity(id).map(|entity| centre_of(scene, entity)),
        });
        if let Some(target) = target {
            overlay.line(position, target, tie(LOOK_AT));
            mark(overlay, target, LOOK_AT, is_selected.then_some("Look at"));
        }
        if let Some(pivot) = key.pivot.map(|pivot| frame.transform_point3(pivot)) {
            overlay.line(position, pivot, tie(PIVOT));
            mark(overlay, pivot, PIVOT, is_selected.then_some("Pivot"));
        }
        let captured = key.rotation.map(|rotation| turn * rotation * DVec3::NEG_Z);
        facing = target.and_then(|target| (target - position).try_normalize()).or(captured).unwrap_or(facing);
        // A key that was just made lies at the eye, where its arrow would only be a speck in the way.
        if position.distance(overlay.view().position) > overlay.view().near() {
            let color = if target.is_some() { LOOK_AT } else { PATH };
            overlay.arrow(
                position,
                position + facing * overlay.pixel_size_at(position) * ARROW_PIXELS,
                Stroke::new(color, 2.5),
            );
            let color = if is_selected { Color::SELECTED } else { color };
            overlay.dot(position, if is_selected { 7.0 } else { 5.5 }, color);
            overlay.label(position, (index + 1).to_string(), color);
        }
    }
}

/// A diamond on a point that a key refers to.
fn mark(overlay: &mut Overlay, point: DVec3, color: Color, label: Option<&str>) {
    let Some(pixel) = overlay.project(point) else { return };
    for (radius, color) in [(7.5, Color::SHADOW), (6.0, color)] {
        let points = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y].map(|way| pixel + way * radius).into();
        overlay.add(Shape::Polygon { points, color });
    }
    if let Some(label) = label {
        overlay.label(point, label, color);
    }
}
