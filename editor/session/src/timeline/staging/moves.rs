//! Camera moves in one click. Each starts from the view, watches a subject, and leaves ordinary keys.

use std::f64::consts::FRAC_PI_2;

use glam::{DQuat, DVec3};
use longshot_ecs::Entity;
use longshot_scene::timeline::{CameraKey, Easing, LookAt, PathShape};
use longshot_scene::{Bounds, Projection, View};

use super::{CAMERA_MENU, flight, subjects};
use crate::picking::{surface_along, visible_ray};
use crate::selected::extent;
use crate::{Command, CommandResult, Session};

const SECONDS: f64 = 4.0;
/// No move comes nearer to its subject than this many of its radii.
const CLEARANCE: f64 = 1.5;

/// How the view stands to the subject.
#[derive(Clone, Copy)]
struct Framing {
    /// From the subject's centre.
    eye: DVec3,
    radius: f64,
    fov: f64,
}

/// A key of a move, with its places given from the subject's centre.
struct Mark {
    time: f64,
    eye: DVec3,
    pivot: Option<DVec3>,
    fov: f64,
}

type Move = fn(Framing) -> (Vec<Mark>, Easing);

pub(super) fn register(session: &mut Session) {
    let moves: [(&str, &'static str, &str, Move); 5] = [
        ("move_orbit", "Orbit", "Circle the selection once, in 8 s.", orbit),
        ("move_push_in", "Push In", "Close in on the selection.", push_in),
        ("move_crane", "Crane Up", "Rise, and look down on the selection.", crane),
        (
            "move_dolly_zoom",
            "Dolly Zoom",
            "Move and zoom at once: the selection keeps its size, and the background does not.",
            dolly_zoom,
        ),
        ("move_fly_by", "Fly By", "Pass close to the selection, and look back at it.", fly_by),
    ];
    for (id, label, help, shape) in moves {
        let help = format!(
            "{help} It starts from the view. With nothing selected, it is about what is in the middle."
        );
        let command = Command::new(id, label, move |session| make(session, label, shape));
        session.commands.add(command.help(help).menu(CAMERA_MENU));
    }
}

impl Framing {
    fn mark(self, time: f64, eye: DVec3) -> Mark {
        Mark { time, eye, pivot: None, fov: self.fov }
    }

    /// `eye` at `share` of its distance, unless that is too near.
    fn nearer(self, share: f64) -> DVec3 {
        self.eye * share.max((CLEARANCE * self.radius / self.eye.length()).min(0.8))
    }
}

fn orbit(from: Framing) -> (Vec<Mark>, Easing) {
    let quarter = |index: u32| {
        let eye = DQuat::from_rotation_y(FRAC_PI_2 * f64::from(index % 4)) * from.eye;
        // About a point at the camera's height, so that the circle is level.
        Mark {
            pivot: (index > 0).then_some(DVec3::Y * eye.y),
            ..from.mark(0.5 * SECONDS * f64::from(index), eye)
        }
    };
    ((0..=4).map(quarter).collect(), Easing::Linear)
}

fn push_in(from: Framing) -> (Vec<Mark>, Easing) {
    (vec![from.mark(0.0, from.eye), from.mark(SECONDS, from.nearer(0.4))], Easing::Natural)
}

fn crane(from: Framing) -> (Vec<Mark>, Easing) {
    (
        vec![from.mark(0.0, from.eye), from.mark(SECONDS, from.eye + DVec3::Y * 0.7 * from.eye.length())],
        Easing::Natural,
    )
}

fn dolly_zoom(from: Framing) -> (Vec<Mark>, Easing) {
    const STEPS: u32 = 6;
    // A long lens closes in and widens; a wide one has only the other way to go.
    let last = if from.fov < 45.0 { from.nearer(0.4).length() / from.eye.length() } else { 2.5 };
    let step = |index: u32| {
        let progress = f64::from(index) / f64::from(STEPS);
        let distance = last.powf(progress);
        let fov = 2.0 * ((0.5 * from.fov).to_radians().tan() / distance).atan().to_degrees();
        // When the natural easing has come this far.
        let time = SECONDS * (0.5 - ((1.0 - 2.0 * progress).asin() / 3.0).sin());
        Mark {
            fov: fov.clamp(0.01, 179.0),
            ..from.mark((time * 1e3).round().abs() / 1e3, from.eye * distance)
        }
    };
    ((0..=STEPS).map(step).collect(), Easing::Natural)
}

fn fly_by(from: Framing) -> (Vec<Mark>, Easing) {
    let level = from.eye.with_y(0.0);
    // The line from the eye that touches a circle of this part of its distance.
    let miss = (2.0 * CLEARANCE * from.radius / level.length()).clamp(0.3, 0.7);
    let nearest = (DQuat::from_rotation_y(miss.acos()) * level * miss).with_y(from.eye.y);
    (vec![from.mark(0.0, from.eye), from.mark(SECONDS, 2.0 * nearest - from.eye)], Easing::Linear)
}

/// Round the `watched` entities at `time`.
fn bounds_at(session: &mut Session, watched: &[Entity], time: f64) -> Option<Bounds> {
    session.posed_at(time, |session| {
        watched
            .iter()
            .filter_map(|&entity| extent(session.active().scene(), entity))
            .collect::<Bounds>()
            .non_empty()
    })
}

/// The surface in the middle of the view, or else the point that the view turns about.
fn in_the_middle(session: &Session) -> DVec3 {
    let viewport = session.viewports.active();
    let ray = visible_ray(&viewport.view(), viewport.rect.size * 0.5, viewport.rect.size);
    let ahead = || ray.at(viewport.camera.pivot().distance(ray.origin));
    surface_along(session.active().scene(), &ray, |_| true).map_or_else(ahead, |surface| surface.position)
}

fn make(session: &mut Session, name: &str, shape: Move) -> CommandResult {
    let (view, watched, start) =
        (session.viewports.active().view(), subjects(session), flight::start(session));
    let Projection::Perspective { fov, .. } = view.projection else {
        return Err("A camera move starts from a perspective view".into());
    };
    let now = session.clock().time();
    let selected = bounds_at(session, &watched, now);
    let subject = selected.unwrap_or_else(|| Bounds::of_points([in_the_middle(session)]));
    let eye = view.position - subject.centre();
    if eye.with_y(0.0).length() <= 1e-6 * eye.length() {
        return Err("The view is right on or over its subject: move to one side of it first".into());
    }
    let only = if let ([only], Some(_)) = (&watched[..], selected) {
        Some(session.active().world().id(*only))
    } else {
        None
    };
    let (marks, easing) = shape(Framing { eye, radius: subject.radius(), fov });

    // A subject that moves takes the keys along.
    let (mut keys, mut before) = (Vec::new(), None);
    for Mark { time, eye, pivot, fov } in marks {
        let centre = bounds_at(session, &watched, start + time).unwrap_or(subject).centre();
        let (then, earlier) = before.replace((time, centre)).unwrap_or((time, centre));
        keys.push(CameraKey {
            position: centre + eye,
            rotation: Some(View::facing(-eye)),
            look_at: Some(only.map_or(LookAt::Point(centre), |id| LookAt::Entity(id.into()))),
            pivot: pivot.map(|pivot| centre.midpoint(earlier) + pivot),
            fov: Some(fov),
            duration: time - then,
            easing,
            path: PathShape::Smooth,
            ..CameraKey::default()
        });
    }
    flight::add(session, name, start, keys)
}
