//! Square patches of a chart that halve toward the eye, after Strugar's CDLOD (2009): the outer part of each ring
//! slides onto the coarser one's vertices, so there is no crack and no pop. They lie still as the eye moves.

use glam::{DVec2, DVec3, Vec3, Vec4};
use longshot_scene::Bounds;
use longshot_scene::asset::{Geometry, GeometryData, Handle};
use rayon::prelude::*;

use super::chart::Chart;
use super::waves::Sea;

/// Along a patch's side; mirrors `shaders/water/water.glsl`, as `slid` does.
const CELLS: u32 = 16;
/// A patch is split while the eye is within this many of its sides.
const NEAR: f64 = 1.5;

/// Its corner, from the anchor, and its side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Patch(DVec2, f64);

impl Patch {
    pub(super) fn numbers(self) -> Vec4 {
        self.0.extend(self.1).extend(0.0).as_vec4()
    }
}

/// How some water is cut up for an eye. Points count from the anchor, which is a corner of a finest patch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Layout {
    pub chart: Chart,
    pub anchor: DVec2,
    eye: DVec2,
    height: f64,
    /// The water's least and greatest point.
    edges: [DVec2; 2],
    finest: f64,
    coarsest: f64,
    /// The side of the patches round an eye that is on the water.
    least_side: f64,
}

fn power_below(number: f64) -> f64 {
    number.log2().floor().exp2()
}

impl Layout {
    /// `eye` is in the chart's frame. Water without a `size` goes to the horizon.
    pub(super) fn new(chart: Chart, size: Option<DVec2>, eye: DVec3, least_side: f64) -> Self {
        let (under, height) = chart.under(eye);
        let (height, least_side) = (height.abs() * chart.stretch(under), power_below(least_side));
        // On a sphere, patches stay small enough to be round.
        let finest = power_below((height / NEAR).min(0.06 / chart.bend)).max(least_side);
        let reach =
            size.map_or_else(|| horizon(chart, under, eye, height).max(finest * 4.0), DVec2::max_element);
        let coarsest = power_below(reach).max(finest);
        let [low, high] = size.map_or_else(
            || {
                [
                    ((under - reach) / coarsest).floor() * coarsest,
                    ((under + reach) / coarsest).ceil() * coarsest,
                ]
            },
            |size| [size * -0.5, size * 0.5],
        );
        let anchor = (under.clamp(low, high) / finest).round() * finest;
        let edges = [low - anchor, high - anchor];
        Self { chart, anchor, eye: under - anchor, height, edges, finest, coarsest, least_side }
    }

    /// The same for all eyes near this one, and near enough for patches that no wave moves.
    pub(super) fn steadied(self) -> Self {
        Self { eye: DVec2::ZERO, height: self.finest, ..self }
    }

    pub(super) fn numbers(&self) -> [Vec4; 2] {
        let [low, high] = self.edges;
        [self.eye.extend(self.height).extend(self.least_side * NEAR), low.extend(high.x).extend(high.y)]
            .map(|number| number.as_vec4())
    }

    pub(super) fn each(&self, visit: &mut impl FnMut(Patch)) {
        let [low, high] = self.edges.map(|edge| (edge + self.anchor) / self.coarsest);
        let (first, end) = (low.floor().as_i64vec2(), high.ceil().as_i64vec2());
        for (x, y) in (first.y..end.y).flat_map(|y| (first.x..end.x).map(move |x| (x, y))) {
            let corner = DVec2::new(x as f64, y as f64) * self.coarsest - self.anchor;
            self.split(Patch(corner, self.coarsest), visit);
        }
    }

    fn split(&self, patch @ Patch(corner, side): Patch, visit: &mut impl FnMut(Patch)) {
        if corner.cmpge(self.edges[1]).any() || (corner + side).cmple(self.edges[0]).any() {
            return;
        }
        if side <= self.finest || self.distance_to(patch) >= NEAR * side {
            return visit(patch);
        }
        for step in [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE] {
            self.split(Patch(corner + step * side * 0.5, side * 0.5), visit);
        }
    }

    fn distance_to(&self, Patch(corner, side): Patch) -> f64 {
        (self.eye.clamp(corner, corner + side) - self.eye).abs().max_element()
    }

    /// In the anchor's frame, with waves that `reach` so far from the level.
    pub(super) fn bounds(&self, Patch(corner, side): Patch, reach: f64) -> Bounds {
        // A vertex may slide out by a cell.
        let [low, high] = [corner - side / f64::from(CELLS), corner + side]
            .map(|at| at.clamp(self.edges[0], self.edges[1]));
        let corners = [low, low.with_x(high.x), low.with_y(high.y), high, low.midpoint(high)];
        let level = Bounds::of_points(corners.map(|point| self.chart.seen_from(self.anchor, point)));
        Bounds::around(level.centre(), level.size() * 0.5 + reach + side * (side * self.chart.bend).min(1.0))
    }

    fn slid(&self, Patch(corner, side): Patch, steps: DVec2, cells: u32) -> DVec2 {
        let cell = side / f64::from(cells);
        let point = corner + steps * cell;
        let slide = (((point - self.eye).abs().max_element() / side - 2.55) / 0.4).clamp(0.0, 1.0);
        let odd = if cells == CELLS { steps % 2.0 } else { DVec2::ZERO };
        (point - odd * cell * slide).clamp(self.edges[0], self.edges[1])
    }

    /// All of it as triangles in the anchor's frame, moved by `sea`, whose `longest` wave is given. Where no wave
    /// moves a patch, it has only the cells that its curve needs.
    pub(super) fn mesh(&self, sea: Option<(&Sea, f64)>) -> Option<Handle<Geometry>> {
        let mut patches = Vec::new();
        self.each(&mut |patch| patches.push(patch));
        let vertices = |&patch: &Patch| {
            let sea = sea.filter(|(_, longest)| self.distance_to(patch).hypot(self.height) < 8.0 * longest);
            let curved = ((patch.1 * self.chart.bend * 4000.0).sqrt() as u32).next_power_of_two().min(CELLS);
            let cells = if sea.is_some() { CELLS } else { curved };
            let vertex = |steps: DVec2| {
                let point = self.slid(patch, steps, cells);
                let distance = (point - self.eye).extend(self.height).length().max(self.least_side * NEAR);
                let height = sea.map_or(0.0, |(sea, _)| sea.height(point.as_vec2(), distance as f32));
                let level = self.chart.seen_from(self.anchor, point);
                let up = self.chart.up(level);
                ((level + up * f64::from(height)).as_vec3(), up.as_vec3())
            };
            (cells, steps(cells).map(vertex).collect::<Vec<_>>())
        };
        let mut data = GeometryData::default();
        for (cells, own) in patches.par_iter().map(vertices).collect::<Vec<_>>() {
            let first = data.positions.len() as u32;
            data.indices.extend(triangles(cells).map(|index| first + index));
            data.positions.extend(own.iter().map(|(position, _)| *position));
            data.normals.extend(own.iter().map(|(_, normal)| *normal));
        }
        Geometry::new(data).ok().map(Handle::new)
    }
}

/// How far on the chart an eye sees, which is `height` of its metres above `under`.
fn horizon(chart: Chart, under: DVec2, eye: DVec3, height: f64) -> f64 {
    // What is left between a plane's edge and the horizon is a tenth of a pixel.
    let on_plane = height.max(1.0) * 8192.0;
    let radii = 1.0 + 2.0 * chart.bend * chart.under(eye).1.abs().max(10.0);
    let from_pole = (under.length() * chart.bend).atan() + 0.55 * radii.recip().acos();
    if chart.bend > 0.0 {
        on_plane.min(from_pole.min(1.55).tan() / chart.bend - under.length())
    } else {
        on_plane
    }
}

fn steps(cells: u32) -> impl Iterator<Item = DVec2> {
    (0..=cells).flat_map(move |row| (0..=cells).map(move |column| DVec2::new(column.into(), row.into())))
}

fn triangles(cells: u32) -> impl Iterator<Item = u32> {
    let row = cells + 1;
    let corners = (0..cells * cells).map(move |cell| cell / cells * row + cell % cells);
    corners.flat_map(move |a| [a, a + row, a + row + 1, a, a + row + 1, a + 1])
}

/// What the rasteriser draws for every patch. Its positions count cells.
pub(super) fn grid() -> Option<Handle<Geometry>> {
    let positions: Vec<_> = steps(CELLS).map(|at| Vec3::new(at.x as f32, 0.0, at.y as f32)).collect();
    let (normals, indices) = (vec![Vec3::Y; positions.len()], triangles(CELLS).collect());
    Geometry::new(GeometryData { positions, normals, indices, ..Default::default() }).ok().map(Handle::new)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn patches(layout: &Layout) -> Vec<Patch> {
        let mut all = Vec::new();
        layout.each(&mut |patch| all.push(patch));
        all
    }

    #[test]
    fn a_lake_is_covered_once_and_its_patches_meet_at_their_vertices() {
        let layout =
            Layout::new(Chart { bend: 0.0 }, Some(DVec2::new(90.0, 37.0)), DVec3::new(7.3, 1.0, -4.1), 1.0);
        let (all, [low, high]) = (patches(&layout), layout.edges);
        let area = |&Patch(at, side): &Patch| ((at + side).min(high) - at.max(low)).element_product();
        assert_eq!(all.iter().map(area).sum::<f64>(), 90.0 * 37.0);
        let vertices = |patch: Patch| steps(CELLS).map(move |at| layout.slid(patch, at, CELLS));
        for (&a, &b) in all.iter().flat_map(|a| all.iter().map(move |b| (a, b))) {
            // Along the side where `a` ends and `b` starts.
            let is_shared = |at: &DVec2| at.x == b.0.x && at.y >= b.0.y && at.y <= b.0.y + b.1;
            if a.0.x + a.1 == b.0.x && a.1 <= b.1 {
                assert!(
                    vertices(a).filter(is_shared).all(|at| vertices(b).any(|other| other == at)),
                    "{a:?} {b:?}"
                );
            }
        }
    }

    #[test]
    fn a_sea_has_few_patches_from_any_height_and_place() {
        for bend in [0.0, 0.5 / 6.371e6] {
            for eye in
                [[0.0, 0.01, 0.0], [1e9, 2.0, 0.0], [0.0, 2e7, 0.0], [0.0, -3e7, 0.0], [6.4e6, -6.371e6, 0.0]]
            {
                let count = patches(&Layout::new(Chart { bend }, None, eye.into(), 8.0)).len();
                assert!((16..900).contains(&count), "{count} for {eye:?}");
            }
        }
    }
}
