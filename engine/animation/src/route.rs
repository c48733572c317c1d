//! A line through points, measured so that anything can be placed along it.

use glam::DVec3;

use crate::camera::shape::{Shape, bend};

/// Straight pieces or a smooth curve through points. Places on it are given in metres from its first point.
#[derive(Clone, Debug)]
pub struct Route {
    first: DVec3,
    /// Each with its start, and the distance at its end.
    pieces: Vec<(DVec3, Shape, f64)>,
    closed: bool,
}

impl Route {
    /// A `closed` one leads back to its first point. `None` without points.
    pub fn new(points: impl IntoIterator<Item = DVec3>, closed: bool, smooth: bool) -> Option<Self> {
        let mut points = Vec::from_iter(points);
        let first = *points.first()?;
        points.extend(closed.then_some(first));
        points.dedup();
        let lines: Vec<_> = points.windows(2).map(|pair| Shape::line(pair[1] - pair[0])).collect();
        let pieces = (0..lines.len()).scan(0.0, |end, index| {
            let shape = if smooth { bend(&lines, index, closed) } else { lines[index].clone() };
            *end += shape.length();
            Some((points[index], shape, *end))
        });
        Some(Self { first, pieces: pieces.collect(), closed })
    }

    /// In metres.
    pub fn length(&self) -> f64 {
        self.pieces.last().map_or(0.0, |&(.., end)| end)
    }

    /// Past an end it stays there, or if closed goes round again. O(log points), and allocates nothing.
    pub fn point_at(&self, distance: f64) -> DVec3 {
        let Some(last) = self.pieces.len().checked_sub(1) else { return self.first };
        let length = self.length();
        let distance = if self.closed { distance.rem_euclid(length) } else { distance.clamp(0.0, length) };
        let (start, shape, end) =
            &self.pieces[self.pieces.partition_point(|piece| piece.2 < distance).min(last)];
        start + shape.offset_at_distance(distance - (end - shape.length()))
    }

    /// The unit vector of its way, over `reach` metres on either side, which rounds its corners. Zero if it is a point.
    pub fn direction_at(&self, distance: f64, reach: f64) -> DVec3 {
        let distance = if self.closed { distance } else { distance.clamp(0.0, self.length()) };
        let reach = reach.max(1e-6 * self.length());
        (self.point_at(distance + reach) - self.point_at(distance - reach)).normalize_or_zero()
    }

    /// Points along it for drawing: `steps` for each piece, and its end.
    pub fn outline(&self, steps: u32) -> impl Iterator<Item = DVec3> {
        let pieces = self.pieces.iter().flat_map(move |(start, shape, _)| {
            (1..=steps).map(move |step| start + shape.offset(f64::from(step) / f64::from(steps)))
        });
        std::iter::once(self.first).chain(pieces)
    }
}
