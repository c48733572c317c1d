//! What a gizmo looks like, at rest and while it is dragged.

use glam::{DVec2, DVec3};

use super::{CENTRE_RADIUS, Gizmo, Grab, Handle, RING_RADIUS, Tool, VIEW_RING_RADIUS, arc};
use crate::overlay::{Color, Overlay, Shape, Stroke};

const LINE_WIDTH: f32 = 2.5;
/// The guide along a dragged axis is this many axis lengths long.
const GUIDE_LENGTH: f64 = 1000.0;

fn color_of(handle: Handle) -> Color {
    match handle {
        Handle::Axis(axis) | Handle::Plane(axis) | Handle::Ring(axis) => Color::AXES[axis],
        Handle::Centre | Handle::ViewRing => Color::WHITE,
    }
}

/// A line with a dark edge, which shows on any picture.
fn edged_line(overlay: &mut Overlay, points: Vec<DVec2>, stroke: Stroke) {
    let edge = Stroke::new(Color::SHADOW.faded(0.5 * stroke.color.0[3]), stroke.width + 2.0);
    overlay.add(Shape::Polyline { points: points.clone(), stroke: edge });
    overlay.add(Shape::Polyline { points, stroke });
}

impl Gizmo {
    pub(in crate::tools) fn draw(&self, overlay: &mut Overlay, hot: Option<Handle>) {
        let mut handles: Vec<_> = self.handles().collect();
        let nearness = |handle: &Handle| match *handle {
            Handle::Axis(axis) => self.axis(axis).dot(self.toward_eye()),
            Handle::Centre => 1.0,
            _ => -1.0,
        };
        handles.sort_by(|a, b| nearness(a).total_cmp(&nearness(b)));
        for handle in handles {
            self.draw_handle(
                overlay,
                handle,
                if hot == Some(handle) { Color::HOT } else { color_of(handle) },
            );
        }
    }

    fn draw_handle(&self, overlay: &mut Overlay, handle: Handle, color: Color) {
        let mut points = self.outline(handle);
        match handle {
            Handle::Centre => {
                let ring =
                    (0..=24).map(|step| DVec2::from_angle(f64::from(step) / 24.0 * std::f64::consts::TAU));
                overlay.add(Shape::Disc {
                    centre: points[0],
                    radius: CENTRE_RADIUS,
                    color: color.faded(0.3),
                });
                edged_line(
                    overlay,
                    ring.map(|way| points[0] + way * CENTRE_RADIUS).collect(),
                    Stroke::new(color, 1.5),
                );
            }
            Handle::Plane(_) => {
                overlay.add(Shape::Polygon { points: points[..4].into(), color: color.faded(0.4) });
                overlay.add(Shape::Polyline { points, stroke: color.into() });
            }
            Handle::Axis(_) => {
                let (tip, along) = (points[1], (points[1] - points[0]).normalize_or(DVec2::X));
                let corners: &[(f64, f64)] = match self.tool {
                    Tool::Scale => &[(2.0, 5.5), (-9.0, 5.5), (-9.0, -5.5), (2.0, -5.5)],
                    _ => &[(5.0, 0.0), (-12.0, 6.0), (-12.0, -6.0)],
                };
                let head: Vec<_> = corners
                    .iter()
                    .map(|(ahead, aside)| tip + along * *ahead + along.perp() * *aside)
                    .collect();
                points[1] -= along * 8.0;
                edged_line(overlay, points, Stroke::new(color, LINE_WIDTH));
                let edge = head.iter().chain(head.first()).copied().collect();
                overlay.add(Shape::Polyline {
                    points: edge,
                    stroke: Stroke::new(Color::SHADOW.faded(0.5), 2.0),
                });
                overlay.add(Shape::Polygon { points: head, color });
            }
            Handle::Ring(_) => edged_line(overlay, points, Stroke::new(color, LINE_WIDTH)),
            Handle::ViewRing => edged_line(overlay, points, Stroke::new(color.faded(0.8), 1.5)),
        }
    }
}

impl Grab {
    /// Draws the drag so far: the pivot is `moved` from where it was, and a ring `turned` by radians.
    pub(in crate::tools) fn draw(&self, overlay: &mut Overlay, moved: DVec3, turned: f64) {
        let Gizmo { tool, origin, orientation, length, .. } = self.gizmo;
        let Some(gizmo) = Gizmo::new(tool, origin + moved, orientation, overlay.view(), overlay.size())
        else {
            return;
        };
        let guides = (0..3).filter(|axis| match self.handle {
            Handle::Axis(dragged) => dragged == *axis,
            Handle::Plane(normal) => normal != *axis,
            _ => false,
        });
        for axis in guides {
            let reach = gizmo.axis(axis) * length * GUIDE_LENGTH;
            overlay.line(gizmo.origin - reach, gizmo.origin + reach, Color::AXES[axis].faded(0.7));
        }
        if tool != Tool::Rotate {
            overlay.dot(origin, 2.5, Color::WHITE);
            return gizmo.draw(overlay, Some(self.handle));
        }
        let radius = if self.handle == Handle::ViewRing { VIEW_RING_RADIUS } else { RING_RADIUS };
        let (color, centre) = (color_of(self.handle), gizmo.pixel(DVec3::ZERO));
        let pixels = |angles| -> Vec<_> {
            let points = arc(self.normal, self.start.normalize_or_zero() * radius, angles);
            points.into_iter().map(|point| gizmo.pixel(point)).collect()
        };
        let swept = turned % std::f64::consts::TAU;
        // In halves, since each polygon must be convex.
        for angles in [0.0..swept / 2.0, swept / 2.0..swept] {
            overlay.add(Shape::Polygon {
                points: [vec![centre], pixels(angles)].concat(),
                color: color.faded(0.25),
            });
        }
        edged_line(overlay, pixels(0.0..std::f64::consts::TAU), Stroke::new(color, LINE_WIDTH));
        let spokes = vec![pixels(0.0..0.0)[0], centre, pixels(swept..swept)[0]];
        overlay.add(Shape::Polyline { points: spokes, stroke: Color::WHITE.into() });
    }
}
