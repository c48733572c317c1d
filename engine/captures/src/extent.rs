//! Boxes round parts of a capture.

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DVec3};

/// A box along the axes.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Extent {
    pub min: DVec3,
    pub max: DVec3,
}

impl Extent {
    /// Holds every place that a capture can have.
    pub const ALL: Self = Self { min: DVec3::splat(-1e30), max: DVec3::splat(1e30) };
    pub(crate) const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    pub(crate) fn of(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |so_far, point| so_far.union(Self { min: point, max: point }))
    }

    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub(crate) fn intersection(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    pub fn is_empty(&self) -> bool {
        !self.min.cmple(self.max).all()
    }

    pub fn centre(&self) -> DVec3 {
        self.min.midpoint(self.max)
    }

    pub fn size(&self) -> DVec3 {
        self.max - self.min
    }

    pub(crate) fn grown(self, margin: f64) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub(crate) fn moved(self, by: DVec3) -> Self {
        Self { min: self.min + by, max: self.max + by }
    }

    #[must_use]
    pub fn transformed(&self, transform: &DAffine3) -> Self {
        if self.is_empty() {
            return Self::EMPTY;
        }
        let (centre, half) =
            (transform.transform_point3(self.centre()), transform.matrix3.abs() * self.size() / 2.0);
        Self { min: centre - half, max: centre + half }
    }

    /// The part that holds the subject, given an even `sample` of all that is in it. Captures have strays, often
    /// hundreds of times further out than anything worth seeing. Those are what is
    /// further from the middle nine tenths than `margin` times their size.
    pub(crate) fn body(self, sample: &[DVec3], margin: f64) -> Self {
        const LEFT_OUT: usize = 20;
        let mut middle = self;
        for axis in (0..3).filter(|_| !sample.is_empty()) {
            let mut values: Vec<_> = sample.iter().map(|point| point[axis]).collect();
            values.sort_unstable_by(f64::total_cmp);
            let skipped = values.len() / LEFT_OUT;
            (middle.min[axis], middle.max[axis]) = (values[skipped], values[values.len() - 1 - skipped]);
        }
        let fence = middle.grown(middle.size().max_element() * margin);
        if fence.union(self) == fence || fence.size() == DVec3::ZERO {
            return self;
        }
        Self::of(sample.iter().copied().filter(|&point| point.clamp(fence.min, fence.max) == point))
    }

    /// How many `direction`s from `origin` a ray enters it: zero from inside.
    pub(crate) fn entry(&self, origin: DVec3, direction: DVec3) -> Option<f64> {
        let (mut near, mut far) = (0.0_f64, f64::INFINITY);
        for axis in 0..3 {
            let [a, b] = [self.min, self.max].map(|side| (side[axis] - origin[axis]) / direction[axis]);
            (near, far) = (near.max(a.min(b)), far.min(a.max(b)));
        }
        (near <= far && near.is_finite()).then_some(near)
    }
}

#[test]
fn strays_are_no_part_of_the_body() {
    let mut points: Vec<_> = (0..100).map(|index| DVec3::splat(f64::from(index))).collect();
    let clean = Extent::of(points.iter().copied());
    assert_eq!(clean.body(&points, 0.3), clean);
    points.push(DVec3::Y * 1e4);
    assert_eq!(Extent::of(points.iter().copied()).body(&points, 0.3), clean);
}
