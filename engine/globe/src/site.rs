//! Places where other ground stands in for the planet's, which bends to meet its rim and leaves a pit beneath it.

use std::sync::Arc;

use glam::{DAffine3, DVec2, DVec3, Vec3, Vec3Swizzles};

use crate::{Globe, Shape};

/// A vertex this many cells inside a rim is drawn out to it, so that no triangle passes from outside to the pit.
const RIM_CELLS: f64 = 1.45;
/// A plot that leans more than about 25° is no ground.
const LEAST_UPRIGHT: f64 = 0.9;

/// A rectangle of ground, with Y up.
pub trait Plot: Send + Sync {
    /// The least and greatest corners of a box round it.
    fn extent(&self) -> [DVec3; 2];

    /// At an X and Z within it.
    fn height_at(&self, at: DVec2) -> f64;

    /// Its mean albedo about there.
    fn color_at(&self, at: DVec2) -> Vec3;
}

/// A plot where it lies on a planet.
#[derive(Clone)]
pub struct Site {
    plot: Arc<dyn Plot>,
    /// Differs when the plot or its place does.
    pub(crate) stamp: u64,
    from_plot: DAffine3,
    to_plot: DAffine3,
    low: DVec3,
    high: DVec3,
    /// Of its middle, from the planet's centre.
    radius: f64,
    /// Metres for one of its own units.
    scale: f64,
    /// How far out the ground is bent, in its own units.
    apron: f64,
}

/// The ground at one place, once sites have bent it.
#[derive(Clone, Copy)]
pub(crate) struct Bent {
    pub position: DVec3,
    /// How much the sites count, and their colour.
    pub weight: f32,
    pub color: Vec3,
}

impl Site {
    /// `None` unless the plot lies on dry land: one that floats above it, stands in the sea or is tipped over is left
    /// to itself. `stamp` must differ for another plot or place.
    pub fn new(shape: &Shape, plot: Arc<dyn Plot>, from_plot: DAffine3, stamp: u64) -> Option<Self> {
        let ([low, high], to_plot) = (plot.extent(), from_plot.inverse());
        let (middle, radius) = from_plot
            .transform_point3((low + high) / 2.0)
            .try_normalize()
            .map(|up| (up, from_plot.transform_point3((low + high) / 2.0).length()))?;
        let scale = from_plot.matrix3.x_axis.length().max(from_plot.matrix3.z_axis.length());
        let width = (high - low).xz().max_element();
        let is_upright = from_plot.matrix3.y_axis.normalize_or_zero().dot(middle) > LEAST_UPRIGHT;
        if !is_upright
            || !to_plot.is_finite()
            || width * scale > shape.radius() / 2.0
            || shape.ground(middle, 0.0).is_sea
        {
            return None;
        }
        let gap = |nth: u32| {
            let out = DVec2::from_angle(f64::from(nth) * std::f64::consts::TAU / 32.0);
            let at = low.xz() + (high - low).xz() * (0.5 + 0.5 * out / out.abs().max_element());
            let rim = from_plot.transform_point3(DVec3::new(at.x, plot.height_at(at), at.y));
            (rim.length() - shape.ground(rim.normalize(), 0.0).radius).abs() / scale
        };
        let (least, most) =
            (0..32).map(gap).fold((f64::MAX, 0.0), |(least, most), gap| (gap.min(least), gap.max(most)));
        let apron = (0.4 * width).max(4.0 * most);
        (least < 0.25 * width).then_some(Self {
            plot,
            stamp,
            from_plot,
            to_plot,
            low,
            high,
            radius,
            scale,
            apron,
        })
    }

    fn under(&self, direction: DVec3) -> DVec2 {
        self.to_plot.transform_point3(direction * self.radius).xz()
    }

    /// How far a point of the plot's plane is outside it; negative within.
    fn outside(&self, at: DVec2) -> f64 {
        let beyond = (self.low.xz() - at).max(at - self.high.xz());
        beyond.max(DVec2::ZERO).length() + beyond.max_element().min(0.0)
    }

    /// Metres from its rim, negative within; infinite on the far side of the planet.
    pub(crate) fn distance(&self, direction: DVec3) -> f64 {
        let is_near = self.from_plot.matrix3.y_axis.dot(direction) > 0.0;
        if is_near { self.outside(self.under(direction)) * self.scale } else { f64::INFINITY }
    }

    /// Whether it changes any ground within `reach` metres of a direction.
    pub(crate) fn touches(&self, direction: DVec3, reach: f64) -> bool {
        let middle = self.from_plot.transform_point3((self.low + self.high) / 2.0);
        let own = (self.width() + self.apron * self.scale + reach) * 1.1;
        middle.distance(direction * self.radius) < own
            && (reach > self.width() || self.distance(direction) < (self.apron * self.scale + reach) * 1.1)
    }

    /// Whether all within `reach` metres of a direction is under it.
    pub(crate) fn hides(&self, direction: DVec3, reach: f64) -> bool {
        let axes = self.from_plot.matrix3;
        self.distance(direction) / self.scale * axes.x_axis.length().min(axes.z_axis.length()) < -reach
    }

    /// In metres.
    pub(crate) fn width(&self) -> f64 {
        (self.high - self.low).xz().max_element() * self.scale
    }

    /// The farthest from the planet's centre that it bends the ground.
    pub(crate) fn top(&self) -> f64 {
        let rise = (self.high.y - self.low.y) * self.from_plot.matrix3.y_axis.length();
        self.radius + rise + 0.5 * (self.width() + self.apron * self.scale)
    }

    fn place(&self, at: DVec2, height: f64) -> DVec3 {
        self.from_plot.transform_point3(DVec3::new(at.x, height, at.y))
    }

    /// For a vertex of cells of `cell` metres that is within the plot: just inside its rim, or in the pit.
    fn within(&self, at: DVec2, cell: f64) -> Bent {
        let (cell, narrowest) = (cell / self.scale, (self.high - self.low).xz().min_element());
        let (depth, lap) = (-self.outside(at), (0.25 * cell).min(0.05 * narrowest));
        let (at, height) = if depth >= (RIM_CELLS * cell).min(0.25 * narrowest) {
            (at, self.low.y - cell.min(narrowest) - 0.01 * narrowest)
        } else {
            let (before, after) = (at - self.low.xz(), self.high.xz() - at);
            let axis = before.min(after).min_position();
            let mut at = at;
            at[axis] += (depth - lap).max(0.0) * if before[axis] < after[axis] { -1.0 } else { 1.0 };
            (at, self.plot.height_at(at))
        };
        Bent { position: self.place(at, height), weight: 1.0, color: self.plot.color_at(at) }
    }

    /// The rim's height and colour carried outward, the smoother the farther, and how much that counts.
    fn around(&self, at: DVec2, has_color: bool) -> Option<(DVec3, Vec3, f64)> {
        let out = self.outside(at).max(0.0);
        let near = Some(1.0 - out / self.apron).filter(|near| *near > 0.0)?;
        let onto = |at: DVec2| at.clamp(self.low.xz(), self.high.xz());
        let spread = [-0.9, -0.4, 0.0, 0.4, 0.9].map(|part| onto(at + DVec2::splat(part * out)));
        let height = spread.map(|at| self.plot.height_at(at)).iter().sum::<f64>() / 5.0;
        let color = spread.iter().filter(|_| has_color).map(|at| self.plot.color_at(*at)).sum::<Vec3>() / 5.0;
        Some((self.place(at, height), color, near * near * (3.0 - 2.0 * near)))
    }
}

impl Globe {
    /// Where the vertex for a direction goes, among cells of `cell` metres, if a site moves it from `natural`.
    pub(crate) fn bent(&self, direction: DVec3, natural: DVec3, cell: f64) -> Option<Bent> {
        let near = self.sites.iter().filter(|site| site.touches(direction, 0.0));
        if let Some(site) =
            near.clone().min_by(|a, b| a.distance(direction).total_cmp(&b.distance(direction)))
            && site.distance(direction) < 0.0
        {
            return Some(site.within(site.under(direction), cell));
        }
        self.on_aprons(direction, natural, true)
    }

    /// As [`bent`](Self::bent), with each rim carried on inward too, so that it is smooth.
    pub(crate) fn on_aprons(&self, direction: DVec3, natural: DVec3, has_color: bool) -> Option<Bent> {
        let (mut moved, mut color, mut total) = (DVec3::ZERO, DVec3::ZERO, 0.0);
        for site in self.sites.iter().filter(|site| site.touches(direction, 0.0)) {
            let Some((position, own, weight)) = site.around(site.under(direction), has_color) else {
                continue;
            };
            // Odds, so that at its own rim a site outweighs any other.
            let odds = weight / (1.0 - weight).max(1e-12);
            moved += (position - natural) * odds;
            color += own.as_dvec3() * odds;
            total += odds;
        }
        (total > 0.0).then(|| Bent {
            position: natural + moved / (1.0 + total),
            weight: (total / (1.0 + total)) as f32,
            color: (color / total).as_vec3(),
        })
    }
}
