//! A plane that cuts part of the scene out of a view, and the faces that the cut lays bare.
//!
//! A cut face is found for each mesh by itself, in the plane's own coordinates: its triangles give loose edges, and a
//! sweep pairs those by the even-odd rule. So nothing has to be chained into loops, and an open mesh just gets no fill.

use glam::{DVec2, DVec3};
use longshot_ecs::Entity;

use crate::asset::Topology;
use crate::frustum::Frustum;
use crate::stage::Placed;
use crate::{Bounds, Ray, Scene, View};

/// Past this many edges, the cut of one mesh is outlined and not filled.
const MOST_FILLED_EDGES: usize = 2000;
/// A view gets no more edges than this.
const MOST_EDGES: usize = 20_000;
/// Ends of edges that are closer than this part of a cut's size are level with each other.
const LEVEL: f64 = 1e-6;

/// Leaves out of a view all that lies on one side of a plane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Section {
    /// Any point of the plane.
    pub point: DVec3,
    /// A unit vector toward what is left out.
    pub normal: DVec3,
}

impl Section {
    /// How far a point is into what is left out; negative for one that is kept.
    pub fn height_of(&self, point: DVec3) -> f64 {
        (point - self.point).dot(self.normal)
    }

    /// The distance at which a ray from the side that is left out comes through the plane, if it does.
    pub fn entry(&self, ray: &Ray) -> Option<f64> {
        ray.meets_plane(self.point, self.normal).filter(|_| ray.direction.dot(self.normal) < 0.0)
    }

    fn passes_through(&self, bounds: &Bounds) -> bool {
        self.height_of(bounds.centre()).abs() <= self.normal.abs().dot(bounds.size() * 0.5)
    }
}

/// Where a section goes through one mesh.
pub struct Cut {
    pub entity: Entity,
    origin: DVec3,
    axes: (DVec3, DVec3),
    /// Each with its lower end first.
    edges: Vec<[DVec2; 2]>,
}

impl Cut {
    fn of(placed: &Placed, section: &Section) -> Self {
        let transform = placed.nominal_transform();
        let height = section.height_of(transform.translation);
        let (axes, normal) =
            (section.normal.any_orthonormal_pair(), transform.matrix3.transpose() * section.normal);
        let local = Section { point: normal * (-height / normal.length_squared()), normal };
        let flat = |point: DVec3| {
            let offset = transform.matrix3 * point;
            DVec2::new(offset.dot(axes.0), offset.dot(axes.1))
        };
        let mut edges = Vec::new();
        let geometries = placed.mesh.iter().flat_map(|mesh| &mesh.primitives).map(|own| &own.geometry);
        for geometry in geometries.filter(|geometry| geometry.topology == Topology::Triangles) {
            let positions = geometry.posed_positions(placed.deformation());
            let triangles: Box<dyn Iterator<Item = u32>> = match placed.deformation() {
                Some(_) => Box::new(0..geometry.element_count()),
                None => Box::new(geometry.tree().search(|bounds| local.passes_through(bounds))),
            };
            let edge_of = |triangle: u32| {
                let corners =
                    [0, 1, 2].map(|at| positions[geometry.element(triangle)[at] as usize].as_dvec3());
                let mut ends = (0..3).filter_map(|at| {
                    let [from, to] = [corners[at], corners[(at + 1) % 3]];
                    let [a, b] = [from, to].map(|corner| local.height_of(corner));
                    ((a > 0.0) != (b > 0.0)).then(|| flat(from.lerp(to, a / (a - b))))
                });
                let (a, b) = (ends.next()?, ends.next()?);
                Some(if a.y <= b.y { [a, b] } else { [b, a] })
            };
            edges.extend(triangles.filter_map(edge_of).take(MOST_EDGES));
        }
        Self { entity: placed.entity, origin: transform.translation - section.normal * height, axes, edges }
    }

    fn in_world(&self, point: DVec2) -> DVec3 {
        self.origin + (self.axes.0 * point.x + self.axes.1 * point.y)
    }

    /// The pieces of its outline, in no order.
    pub fn edges(&self) -> impl Iterator<Item = [DVec3; 2]> {
        self.edges.iter().map(|edge| edge.map(|end| self.in_world(end)))
    }

    /// Trapezoids that cover what is inside the mesh. There are none where the mesh is open.
    pub fn faces(&self) -> Vec<[DVec3; 4]> {
        if self.edges.len() > MOST_FILLED_EDGES {
            return Vec::new();
        }
        let ends = self.edges.as_flattened();
        let tolerance = LEVEL * ends.iter().fold(0.0, |reach, end| end.abs().max_element().max(reach));
        let mut levels: Vec<_> = ends.iter().map(|end| end.y).collect();
        levels.sort_by(f64::total_cmp);
        levels.dedup_by(|next, last| *next - *last <= tolerance);
        let mut faces = Vec::new();
        for &[low, high] in levels.array_windows() {
            for &[left, right] in self.crossed(low.midpoint(high)).as_chunks().0 {
                let corners = [(left, low), (right, low), (right, high), (left, high)];
                faces.push(corners.map(|(edge, y)| self.in_world(DVec2::new(x_at(edge, y), y))));
            }
        }
        faces
    }

    fn covers(&self, point: DVec3) -> bool {
        let [x, y] = [self.axes.0, self.axes.1].map(|axis| (point - self.origin).dot(axis));
        self.crossed(y).into_iter().filter(|edge| x_at(edge, y) < x).count() % 2 == 1
    }

    /// The edges that a line crosses, from left to right; none if they do not pair up.
    fn crossed(&self, y: f64) -> Vec<&[DVec2; 2]> {
        let mut edges: Vec<_> = self.edges.iter().filter(|[low, high]| low.y <= y && y < high.y).collect();
        edges.sort_by(|a, b| x_at(a, y).total_cmp(&x_at(b, y)));
        if edges.len() % 2 == 0 { edges } else { Vec::new() }
    }
}

fn x_at([low, high]: &[DVec2; 2], y: f64) -> f64 {
    low.x + (high.x - low.x) * ((y - low.y) / (high.y - low.y)).clamp(0.0, 1.0)
}

impl Scene {
    /// The cuts that a view's section makes in a picture of `size`, but for those of less than a pixel or two.
    pub fn cuts(&self, view: &View, size: DVec2) -> Vec<Cut> {
        let Some(section) = &view.section else { return Vec::new() };
        let frustum = Frustum::behind(view, size, [DVec2::ZERO, size]);
        let counts = |bounds: &Bounds| {
            let depth = (-view.to_view(bounds.centre()).z - bounds.radius()).max(0.0);
            section.passes_through(bounds)
                && bounds.radius() > 2.0 * view.half_height_at(depth) / size.y
                && frustum.may_touch(bounds)
        };
        self.stage.with_index(|tree| {
            let near = tree.search(counts).filter_map(|index| self.stage.drawn_at(index));
            let cuts = near.filter(|placed| counts(&placed.bounds())).map(|placed| Cut::of(placed, section));
            let within_limit = |edges: &mut usize, cut: Cut| {
                (std::mem::replace(edges, *edges + cut.edges.len().max(1)) < MOST_EDGES).then_some(cut)
            };
            cuts.scan(0, within_limit).collect()
        })
    }

    /// The entity whose cut face has a point of the section's plane.
    pub(crate) fn cut_at(
        &self,
        section: &Section,
        point: DVec3,
        accept: impl Fn(Entity) -> bool,
    ) -> Option<Entity> {
        let spot = Bounds::of_points([point]);
        self.stage.with_index(|tree| {
            let near = tree.search(|bounds| bounds.contains(&spot)).filter_map(|i| self.stage.drawn_at(i));
            let mut round = near.filter(|placed| placed.bounds().contains(&spot) && accept(placed.entity));
            round.find(|placed| Cut::of(placed, section).covers(point)).map(|placed| placed.entity)
        })
    }
}

#[cfg(test)]
mod tests {
    use glam::DQuat;

    use super::*;
    use crate::components::{Block, Opening, Shape, Transform};

    #[test]
    fn a_cut_fills_a_rooms_walls_but_not_its_door() {
        let (far, mut scene) = (DVec3::splat(1e9), Scene::new());
        let room = Block {
            openings: vec![Opening::default()],
            ..Block::new(Shape::Room, DVec3::new(6.0, 3.0, 5.0))
        };
        let place = Transform { rotation: DQuat::from_rotation_y(0.4), ..Transform::at(far) };
        scene.world_mut().edit().spawn("Room", None, (place, room)).unwrap();
        scene.update();
        let section = Some(Section { point: far, normal: DVec3::Y });
        let view = View { section, ..View::look_at(far + DVec3::Y * 20.0, far, 60.0) };
        let [cut] = &scene.cuts(&view, DVec2::splat(500.0))[..] else { panic!("there is not one cut") };
        let area: f64 = cut.faces().iter().map(|&[a, b, c, d]| (c - a).cross(d - b).length() / 2.0).sum();
        assert!((area - (30.0 - 5.6 * 4.6 - 0.2)).abs() < 1e-4, "{area}");
        let covers = |x, z| cut.covers(far + place.rotation * DVec3::new(x, 0.0, z));
        assert_eq!([covers(2.0, 2.4), covers(0.0, 2.4), covers(0.0, 0.0)], [true, false, false]);
    }
}
