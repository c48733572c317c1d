//! The lengths that a drag shows: the gaps round what is moved, and the size of what is scaled.

use glam::{DVec2, DVec3};
use longshot_scene::Ray;

use super::hull::Hull;
use crate::Session;
use crate::overlay::{Color, Overlay, Shape};
use crate::picking::surface_along;
use crate::selected::is_apart;

/// A gap is shown up to this many times the size of what is moved.
const FARTHEST: f64 = 12.0;
/// Half of the tick across each end, in pixels.
const TICK: f64 = 5.0;
/// A line of fewer pixels has its text beside it.
const SHORT: f64 = 90.0;

/// A line with a tick at each end, and its length after `prefix`. That keeps away from the point `clear_of`.
pub(crate) fn draw(
    session: &Session,
    overlay: &mut Overlay,
    [from, to]: [DVec3; 2],
    (prefix, clear_of): (&str, Option<DVec3>),
    color: Color,
) {
    overlay.line(from, to, crate::overlay::Stroke::new(Color::SHADOW.faded(0.5), 3.5));
    overlay.line(from, to, color);
    let (view, size) = (*overlay.view(), overlay.size());
    let span = view.project(to, size).zip(view.project(from, size)).map_or(DVec2::X * SHORT, |(a, b)| a - b);
    let across = span.normalize_or(DVec2::X).perp();
    for end in [from, to].map(|end| overlay.project(end)).into_iter().flatten() {
        overlay.add(Shape::Polyline {
            points: vec![end - across * TICK, end + across * TICK],
            stroke: color.into(),
        });
    }
    // The middle of a long line may be out of sight.
    if let Some(middle) =
        [0.5, 0.25, 0.75, 0.1].into_iter().find_map(|part| overlay.project(from.lerp(to, part)))
    {
        let away = clear_of.and_then(|point| view.project(point, size)).map(|at| (middle - at).dot(across));
        let aside = across * away.map_or(f64::from(span.length() < SHORT), f64::signum);
        // An axis's own colour is too dark to read.
        let color = Color(color.0.map(f32::sqrt));
        let text = format!("{prefix}{}", session.units().length(from.distance(to)));
        overlay.add(Shape::Text { at: middle + aside * TICK, anchor: (1.0 - aside) * 0.5, text, color });
    }
}

/// From each side but the top to the nearest surface, unless the two touch.
pub(super) fn draw_gaps(session: &Session, overlay: &mut Overlay, hull: &Hull) {
    let (centre, size, up) = (hull.centre(), hull.bounds.size(), hull.side_toward(DVec3::Y));
    for side in DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).filter(|side| *side != up) {
        let (ray, half) = (Ray::new(centre, hull.axes * side), side.abs().dot(size) * 0.5);
        let Some(surface) = surface_along(session.active().scene(), &ray, is_apart(session)) else {
            continue;
        };
        if (size.length() * 1e-6..size.length() * FARTHEST).contains(&(surface.distance - half)) {
            draw(session, overlay, [ray.at(half), surface.position], ("", None), Color::WHITE);
        }
    }
}

/// Along three edges that are in front.
pub(super) fn draw_size(session: &Session, overlay: &mut Overlay, hull: &Hull) {
    let toward = hull.axes.inverse() * (overlay.view().position - hull.centre());
    let (centre, half) = (hull.bounds.centre(), hull.bounds.size() * 0.5 * toward.signum());
    let front = centre + half.with_y(-half.y.abs());
    let [left, right] = [DVec3::X, DVec3::Z].map(|axis| front - half * axis * 2.0);
    let edges = [[front, left], [left, left + DVec3::Y * hull.bounds.size().y], [front, right]];
    for (ends, color) in edges.into_iter().zip(Color::AXES).filter(|(ends, _)| ends[0] != ends[1]) {
        draw(session, overlay, ends.map(|end| hull.in_world(end)), ("", Some(hull.centre())), color);
    }
}
