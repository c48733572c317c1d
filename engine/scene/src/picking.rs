//! What lies along a ray or behind a part of the picture, to the triangle.

use glam::{DVec2, DVec3};
use longshot_ecs::Entity;

use crate::asset::{Primitive, Topology};
use crate::bvh::Bvh;
use crate::frustum::Frustum;
use crate::stage::Placed;
use crate::{Bounds, Ray, Scene, Stage, View};

/// Points and lines are picked from this many pixels away.
const THIN_REACH: f64 = 3.0;

/// Where a ray met something that is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    pub entity: Entity,
    pub position: DVec3,
    /// A unit vector on the ray's side of the surface.
    pub normal: DVec3,
    pub distance: f64,
    /// Which of its mesh's primitives, where it is a triangle of one.
    pub primitive: usize,
}

impl Stage {
    /// The nearest drawn triangle on `ray`, among the entities that `accept` lets through.
    pub fn cast_ray(&self, ray: &Ray, accept: impl Fn(Entity) -> bool) -> Option<Hit> {
        self.with_index(|tree| self.cast_in(tree, ray, |_| true, accept))
    }

    /// The nearest hit on a solid or on the entities in `tree`.
    fn cast_in(
        &self,
        tree: &Bvh,
        ray: &Ray,
        is_large: impl Fn(&Bounds) -> bool,
        accept: impl Fn(Entity) -> bool,
    ) -> Option<Hit> {
        let mut nearest = None;
        tree.cast_through(&is_large, ray, f64::INFINITY, |index, reach| {
            let placed = self.drawn_at(index)?;
            let bounds = placed.bounds();
            ray.enters(&bounds)
                .filter(|&entry| entry <= reach && is_large(&bounds) && accept(placed.entity))?;
            nearest = Some(cast_at(placed, ray, reach)?);
            nearest.map(|hit| hit.distance)
        });
        let on_solids = self
            .solids()
            .filter(|(entity, solid, transform)| {
                accept(*entity) && is_large(&solid.bounds().transformed(transform))
            })
            .filter_map(|(entity, solid, transform)| {
                let (distance, normal) = solid.cast_ray(&ray.to_local(transform))?;
                let normal = (transform.matrix3.inverse().transpose() * normal).normalize_or(-ray.direction);
                Some(Hit { entity, position: ray.at(distance), normal, distance, primitive: 0 })
            });
        nearest.into_iter().chain(on_solids).min_by(|a, b| a.distance.total_cmp(&b.distance))
    }
}

impl Scene {
    /// Starts sorting a large scene by place in the background, so that the first query does not stall.
    /// It costs nothing when there is no need.
    pub fn prepare_queries(&self) {
        self.stage.prepare_index();
    }

    /// The nearest drawn triangle on `ray`, among the entities that `accept` lets through.
    pub fn cast_ray(&self, ray: &Ray, accept: impl Fn(Entity) -> bool) -> Option<Hit> {
        self.stage.cast_ray(ray, accept)
    }

    /// As [`cast_ray`](Self::cast_ray), among those whose bounds `is_large`, as any box round such bounds must be too.
    /// A pile of small things is passed over at once.
    pub fn cast_ray_at_large(
        &self,
        ray: &Ray,
        is_large: impl Fn(&Bounds) -> bool,
        accept: impl Fn(Entity) -> bool,
    ) -> Option<Hit> {
        self.stage.with_index(|tree| self.stage.cast_in(tree, ray, is_large, accept))
    }

    /// Whether `area` meets the bounds of any mesh that `accept` lets through. It stops at the first.
    pub fn is_occupied(&self, area: &Bounds, accept: impl Fn(Entity, &Bounds) -> bool) -> bool {
        self.stage.with_index(|tree| {
            let mut near =
                tree.search(|bounds| bounds.intersects(area)).filter_map(|i| self.stage.drawn_at(i));
            near.any(|placed| placed.bounds().intersects(area) && accept(placed.entity, &placed.bounds()))
        })
    }

    /// Gives the height of the first surface straight below a point in one of `boxes`, among the entities that
    /// `accept` lets through. Each of the others is turned down once, and not by every ray that passes it.
    pub fn heights_under(
        &self,
        boxes: &[Bounds],
        accept: impl Fn(Entity) -> bool,
    ) -> impl Fn(DVec3) -> Option<f64> {
        let columns = Bvh::build((0..boxes.len() as u32).collect(), |index| boxes[index as usize]);
        let is_under = |bounds: &Bounds| {
            let upward = Bounds { max: bounds.max.with_y(f64::INFINITY), ..*bounds };
            let mut near = columns.search(|column| column.intersects(&upward));
            near.any(|index| boxes[index as usize].intersects(&upward))
        };
        let counts = |placed: &Placed| accept(placed.entity) && is_under(&placed.bounds());
        let found = self.stage.with_index(|tree| {
            tree.search(is_under).filter(|&index| self.stage.drawn_at(index).is_some_and(counts)).collect()
        });
        let stage = &self.stage;
        let tree = Bvh::build(found, |index| stage.drawn_at(index).map(Placed::bounds).unwrap_or_default());
        move |point| Some(stage.cast_in(&tree, &Ray::new(point, DVec3::NEG_Y), |_| true, &accept)?.position.y)
    }

    /// What is drawn at `pixel` of a picture of `size`. Unlike a bare ray, it ignores what the near plane
    /// and the section cut off, meets the section's cut faces, and finds points and lines that are close by.
    pub fn pick(
        &self,
        view: &View,
        size: DVec2,
        pixel: DVec2,
        accept: impl Fn(Entity) -> bool,
    ) -> Option<Hit> {
        let ray = view.ray(pixel, size);
        let skipped = (view.near() + view.to_view(ray.origin).z) / ray.direction.dot(view.forward());
        if let Some(section) = &view.section
            && let Some(distance) = section.entry(&ray).filter(|distance| *distance > skipped)
            && let Some(entity) = self.cut_at(section, ray.at(distance), &accept)
        {
            return Some(Hit {
                entity,
                position: ray.at(distance),
                normal: section.normal,
                distance,
                primitive: 0,
            });
        }
        let skipped = skipped.max(view.cut_off(&ray));
        let surface = self.cast_ray(&Ray { origin: ray.at(skipped), ..ray }, &accept);
        let surface = surface.map(|hit| Hit { distance: hit.distance + skipped, ..hit });
        let surface = surface.filter(|hit| view.keeps(hit.position));

        let frustum = Frustum::behind(view, size, [pixel - THIN_REACH, pixel + THIN_REACH]);
        let is_thin = |primitive: &Primitive| primitive.geometry.topology != Topology::Triangles;
        let mut nearest = surface;
        self.each_near(&frustum, |placed| {
            for position in corners_inside(placed, &frustum, is_thin).filter(|_| accept(placed.entity)) {
                let distance = (position - ray.origin).dot(ray.direction);
                if nearest.is_none_or(|hit| distance < hit.distance) {
                    nearest = Some(Hit {
                        entity: placed.entity,
                        position,
                        normal: -ray.direction,
                        distance,
                        primitive: 0,
                    });
                }
            }
        });
        nearest
    }

    /// Every drawn entity with a point, line or triangle behind the rectangle between two pixels.
    pub fn entities_in_rect(&self, view: &View, size: DVec2, corners: [DVec2; 2]) -> Vec<Entity> {
        let frustum = Frustum::behind(view, size, corners);
        let mut found = Vec::new();
        self.each_near(&frustum, |placed| {
            if frustum.contains(&placed.bounds())
                || corners_inside(placed, &frustum, |_| true).next().is_some()
            {
                found.push(placed.entity);
            }
        });
        // A solid such as the ground is behind nearly every box that is dragged, so it is found only when wholly inside.
        let inside = self
            .stage
            .solids()
            .filter(|(_, solid, transform)| frustum.contains(&solid.bounds().transformed(transform)));
        found.extend(inside.map(|(entity, ..)| entity));
        found
    }

    /// Whether what an entity and those below it draw is wider or higher than so many `pixels` of a picture of
    /// `size`. Something that goes on behind the eye always is.
    pub fn is_larger_in_view(&self, entity: Entity, view: &View, size: DVec2, pixels: f64) -> bool {
        let overflows = |extent: &mut [DVec2; 2], point: DVec3| {
            let Some(pixel) = view.project(point, size) else { return true };
            *extent = [extent[0].min(pixel), extent[1].max(pixel)];
            (extent[1] - extent[0]).max_element() > pixels
        };
        let [mut loose, mut tight] = [[DVec2::INFINITY, DVec2::NEG_INFINITY]; 2];
        let Some(bounds) = self.bounds_of(entity).non_empty() else { return false };
        let mut all = self.world().subtree(entity).filter_map(|below| self.stage.placed(below));
        bounds.corners().into_iter().any(|corner| overflows(&mut loose, corner))
            && all.any(|placed| {
                let transform = placed.nominal_transform();
                placed.mesh.iter().flat_map(|mesh| &mesh.primitives).any(|Primitive { geometry, .. }| {
                    let positions = geometry.posed_positions(placed.deformation());
                    let points = geometry.indices.iter().map(|&vertex| positions[vertex as usize].as_dvec3());
                    points
                        .map(|point| transform.transform_point3(point))
                        .any(|point| overflows(&mut tight, point))
                })
            })
    }

    fn each_near(&self, frustum: &Frustum, visit: impl FnMut(&Placed)) {
        self.stage.with_index(|tree| {
            let near = tree.search(|bounds| frustum.may_touch(bounds)).filter_map(|i| self.stage.drawn_at(i));
            near.filter(|placed| frustum.may_touch(&placed.bounds())).for_each(visit);
        });
    }
}

fn cast_at(placed: &Placed, ray: &Ray, reach: f64) -> Option<Hit> {
    let transform = placed.nominal_transform();
    // A mesh that is scaled flat is still drawn, so it is given a little depth rather than skipped.
    let transform = glam::DAffine3 { matrix3: invertible(transform.matrix3)?, ..transform };
    let local = ray.to_local(&transform);
    let primitives = placed.mesh.as_ref()?.primitives.iter().enumerate();
    let (distance, normal, primitive) =
        primitives.fold(None, |nearest: Option<(f64, DVec3, usize)>, (index, own)| {
            let hit = own.cast(&local, nearest.map_or(reach, |hit| hit.0), placed.deformation());
            hit.map(|(distance, normal)| (distance, normal, index)).or(nearest)
        })?;
    let normal = (transform.matrix3.inverse().transpose() * normal).normalize_or(-ray.direction);
    Some(Hit { entity: placed.entity, position: ray.at(distance), normal, distance, primitive })
}

fn invertible(mut matrix: glam::DMat3) -> Option<glam::DMat3> {
    for axis in 0..3 {
        if matrix.col(axis) == DVec3::ZERO {
            let across = matrix.col((axis + 1) % 3).cross(matrix.col((axis + 2) % 3));
            *matrix.col_mut(axis) = across / across.length().sqrt() * 1e-9;
        }
    }
    Some(matrix).filter(|matrix| matrix.determinant().is_normal())
}

/// The corners, in world space, of the parts of an entity's chosen primitives that are inside `frustum`.
fn corners_inside<'a>(
    placed: &'a Placed,
    frustum: &'a Frustum,
    choose: impl Fn(&Primitive) -> bool + 'a,
) -> impl Iterator<Item = DVec3> + 'a {
    let primitives =
        placed.mesh.iter().flat_map(|mesh| &mesh.primitives).filter(move |primitive| choose(primitive));
    primitives.flat_map(move |Primitive { geometry, .. }| {
        let transform = placed.nominal_transform();
        let local = frustum.to_local(&transform);
        let positions = geometry.posed_positions(placed.deformation());
        let elements: Box<dyn Iterator<Item = u32>> = match placed.deformation() {
            Some(_) => Box::new(0..geometry.element_count()),
            None => Box::new(geometry.tree().search(move |bounds| local.may_touch(bounds))),
        };
        let inside = elements.flat_map(move |element| {
            local.clip(geometry.element(element).iter().map(|&vertex| positions[vertex as usize].as_dvec3()))
        });
        inside.map(move |corner| transform.transform_point3(corner))
    })
}
