//! The line, arc or curve between two keys, measured so that it can be travelled at any speed.

use glam::{DQuat, DVec3};

/// Pieces in the table of lengths. Each is integrated exactly enough that Newton's method does the rest.
const PIECES: usize = 24;

#[derive(Clone, Debug)]
enum Form {
    Line,
    /// A sweep of `angle` about `axis`, through a pivot from which the start lies at `direction * radius`.
    Arc {
        axis: DVec3,
        angle: f64,
        direction: DVec3,
        radius: f64,
        growth: f64,
    },
    /// A cubic Bézier curve, its control points relative to the start.
    Curve {
        first: DVec3,
        second: DVec3,
    },
}

/// Everything is relative to the start, so a shape is as exact far from the origin as near it.
#[derive(Clone, Debug)]
pub(crate) struct Shape {
    form: Form,
    chord: DVec3,
    /// The length up to the end of each piece.
    lengths: [f64; PIECES],
}

impl Shape {
    pub(crate) fn line(chord: DVec3) -> Self {
        Self::measured(Form::Line, chord)
    }

    /// The shortest sweep round `pivot`, its radius changing evenly. A line if either end is on the pivot.
    pub(crate) fn arc(chord: DVec3, pivot: DVec3) -> Self {
        let (from, to) = (-pivot, chord - pivot);
        let (Some(direction), Some(last)) = (from.try_normalize(), to.try_normalize()) else {
            return Self::line(chord);
        };
        let across = direction.cross(last);
        let axis = if across.length() > 1e-9 {
            across.normalize()
        } else {
            // From one side to the very opposite every way is as short: stay as level as can be.
            DVec3::Y.reject_from_normalized(direction).try_normalize().unwrap_or(DVec3::X)
        };
        let angle = across.length().atan2(direction.dot(last));
        let radius = from.length();
        Self::measured(Form::Arc { axis, angle, direction, radius, growth: to.length() - radius }, chord)
    }

    /// A curve with the given handles, both pointing the way of travel.
    pub(crate) fn curve(chord: DVec3, leaving: DVec3, arriving: DVec3) -> Self {
        Self::measured(Form::Curve { first: leaving, second: chord - arriving }, chord)
    }

    fn measured(form: Form, chord: DVec3) -> Self {
        let mut shape = Self { form, chord, lengths: [0.0; PIECES] };
        let mut total = 0.0;
        for piece in 0..PIECES {
            total += shape.length_between(piece as f64 / PIECES as f64, (piece + 1) as f64 / PIECES as f64);
            shape.lengths[piece] = total;
        }
        shape
    }

    pub(crate) fn is_arc(&self) -> bool {
        matches!(self.form, Form::Arc { .. })
    }

    pub(crate) fn length(&self) -> f64 {
        self.lengths[PIECES - 1]
    }

    /// The offset from the start at the shape's own parameter `t`.
    pub(crate) fn offset(&self, t: f64) -> DVec3 {
        match self.form {
            Form::Line => self.chord * t,
            Form::Arc { axis, angle, direction, radius, growth } => {
                DQuat::from_axis_angle(axis, angle * t) * direction * (radius + growth * t)
                    - direction * radius
            }
            Form::Curve { first, second } => {
                let rest = 1.0 - t;
                3.0 * rest * t * (rest * first + t * second) + t * t * t * self.chord
            }
        }
    }

    pub(crate) fn velocity(&self, t: f64) -> DVec3 {
        match self.form {
            Form::Line => self.chord,
            Form::Arc { axis, angle, direction, radius, growth } => {
                let outward = DQuat::from_axis_angle(axis, angle * t) * direction;
                axis.cross(outward) * angle * (radius + growth * t) + outward * growth
            }
            Form::Curve { first, second } => {
                let rest = 1.0 - t;
                3.0 * (rest * rest * first
                    + 2.0 * rest * t * (second - first)
                    + t * t * (self.chord - second))
            }
        }
    }

    /// The offset after `distance` metres. Past either end it goes straight on.
    pub(crate) fn offset_at_distance(&self, distance: f64) -> DVec3 {
        if distance <= 0.0 {
            return self.velocity(0.0).normalize_or_zero() * distance;
        }
        if distance >= self.length() {
            return self.chord + self.velocity(1.0).normalize_or_zero() * (distance - self.length());
        }
        let piece = self.lengths.partition_point(|&length| length < distance).min(PIECES - 1);
        let before = if piece == 0 { 0.0 } else { self.lengths[piece - 1] };
        let (start, end) = (piece as f64 / PIECES as f64, (piece + 1) as f64 / PIECES as f64);
        let mut t = start + (end - start) * (distance - before) / (self.lengths[piece] - before);
        let (mut low, mut high) = (start, end);
        for _ in 0..40 {
            let excess = before + self.length_between(start, t) - distance;
            if excess.abs() <= 1e-13 * distance {
                break;
            }
            if excess > 0.0 {
                high = t
            } else {
                low = t
            }
            let newton = t - excess / self.velocity(t).length();
            t = if low < newton && newton < high { newton } else { 0.5 * (low + high) };
        }
        self.offset(t)
    }

    /// Three-point Gauss-Legendre quadrature of the speed.
    fn length_between(&self, from: f64, to: f64) -> f64 {
        let (middle, half) = (0.5 * (from + to), 0.5 * (to - from));
        let speed = |node: f64| self.velocity(middle + half * node).length();
        let outer = 0.6_f64.sqrt();
        half * (5.0 * speed(-outer) + 8.0 * speed(0.0) + 5.0 * speed(outer)) / 9.0
    }
}

/// Bends a line of a run so that it meets its neighbours without a corner. Arcs keep their shape.
pub(crate) fn bend(run: &[Shape], index: usize, closed: bool) -> Shape {
    let (own, count) = (&run[index], run.len());
    if own.is_arc() || own.length() == 0.0 || count == 1 {
        return own.clone();
    }
    let chord = own.offset(1.0);
    let handle = |neighbour: Option<&Shape>, its_end: f64| {
        let other = neighbour.filter(|other| other.length() > 0.0)?;
        let (ours, theirs) = (own.length().sqrt(), other.length().sqrt());
        let way = other.velocity(its_end).normalize_or_zero();
        // As in a centripetal spline, the shorter leg has more say, and the longer does not bulge for it.
        let direction = if other.is_arc() { way } else { way * ours + chord.normalize() * theirs };
        Some(direction.normalize_or_zero() * ours * ours.min(theirs) / 3.0)
    };
    let leaving = handle((index > 0 || closed).then(|| &run[(index + count - 1) % count]), 1.0);
    let arriving = handle((index + 1 < count || closed).then(|| &run[(index + 1) % count]), 0.0);
    // A free end has no curvature.
    let free = |other: Option<DVec3>| other.map_or(chord / 3.0, |other| 0.5 * (chord - other));
    Shape::curve(chord, leaving.unwrap_or_else(|| free(arriving)), arriving.unwrap_or_else(|| free(leaving)))
}
