//! Snapping a move to the geometry under the pointer.

use glam::DVec3;

use super::options::SNAP_TO_GEOMETRY;
use super::targets::Summary;
use crate::landmarks::{FACES, Kind, Landmark};
use crate::selected::is_apart;
use crate::{Pointer, Session};

/// A face is out of reach of a handle that moves less than this toward it for each metre.
const GRAZING: f64 = 0.3;

/// The selection's shape as a drag began, and what it has snapped to.
pub(super) struct Magnet {
    corners: [DVec3; 8],
    /// The point that goes to a vertex or an edge. Without one, that is the nearest corner.
    held: Option<DVec3>,
    /// The point that follows the pointer across faces.
    grip: DVec3,
    pub found: Option<Landmark>,
}

impl Magnet {
    /// `grabbed` is where a body was taken hold of. `None` unless snapping to geometry is on.
    pub(super) fn new(session: &Session, grabbed: Option<(DVec3, &Pointer)>) -> Option<Self> {
        let summary = session.settings.flag(SNAP_TO_GEOMETRY).then(|| Summary::of(session))?;
        let hull = summary.hull(session.active().scene())?;
        let (corners, is_apart) = (hull.corners(), is_apart(session));
        let at_hand = grabbed.map(|(point, pointer)| {
            let mark = Landmark::under(session, pointer, |entity| !is_apart(entity));
            let mark = mark.filter(|mark| !matches!(mark.kind, Kind::Face(_)));
            mark.map_or_else(|| nearest(corners, point), |mark| mark.position)
        });
        let grip = grabbed.map_or(hull.centre(), |(point, _)| point);
        Some(Self { corners, held: at_hand.or(summary.chosen_pivot()), grip, found: None })
    }

    /// The move that takes the selection to what is under the pointer, of which `allowed` keeps what the handle can do.
    pub(super) fn pull(
        &mut self,
        session: &Session,
        pointer: &Pointer,
        dragged: DVec3,
        allowed: impl Fn(DVec3) -> DVec3,
    ) -> Option<DVec3> {
        self.found = None;
        let mark =
            (!pointer.modifiers.ctrl).then(|| Landmark::under(session, pointer, is_apart(session)))??;
        let offset = match mark.kind {
            Kind::Face(normal) => {
                let toward = allowed(normal);
                if !session.settings.flag(FACES) || toward.length() < GRAZING {
                    return None;
                }
                let is_free = DVec3::AXES.iter().all(|&axis| allowed(axis).abs_diff_eq(axis, 1e-9));
                let near = if is_free { mark.position - self.grip } else { dragged };
                let clearances = self.corners.map(|corner| (corner - mark.position + near).dot(normal));
                near - toward * clearances.into_iter().fold(f64::INFINITY, f64::min) / toward.dot(normal)
            }
            _ => allowed(mark.position - self.held.unwrap_or_else(|| nearest(self.corners, mark.position))),
        };
        self.found = Some(mark);
        Some(offset)
    }
}

fn nearest(corners: [DVec3; 8], to: DVec3) -> DVec3 {
    corners.into_iter().min_by(|a, b| a.distance(to).total_cmp(&b.distance(to))).unwrap_or(to)
}
