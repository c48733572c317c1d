//! The vertex, edge or face that the pointer is at, for whatever snaps to geometry.

use glam::{DVec2, DVec3};
use longshot_ecs::Entity;
use longshot_scene::{Ray, Section};

use crate::overlay::{Color, Overlay, Shape, Stroke, pixel_size};
use crate::picking::{drawn_at, hit_or_ground, visible_ray};
use crate::{Pointer, Session, Setting};

pub(crate) const VERTICES: Setting<bool> = Setting::flag("snap.vertices", "Snap to Vertices", true)
    .help("Snap to Geometry, Measure and Set Pivot find vertices.");
pub(crate) const EDGES: Setting<bool> = Setting::flag("snap.edges", "Snap to Edges", true)
    .help("Snap to Geometry, Measure and Set Pivot find edges and their middles.");
pub(crate) const FACES: Setting<bool> = Setting::flag("snap.faces", "Snap to Faces", true)
    .help("Snap to Geometry brings things flush with faces.");

/// How many pixels the pointer may miss by.
const REACH: f64 = 12.0;
/// Beside the mesh under the pointer, this many of the nearest within reach are looked at.
const MOST_MESHES: usize = 16;
/// Where there are more triangles than this within reach, the reach shrinks.
const MOST_TRIANGLES: usize = 2048;
/// Of each kind, only so many are tried for being in sight.
const MOST_TRIED: usize = 24;
/// What is within this many pixels of a section's plane lies on it.
const ON_CUT: f64 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Vertex,
    Middle([DVec3; 2]),
    Edge([DVec3; 2]),
    /// With its normal.
    Face(DVec3),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Landmark {
    pub kind: Kind,
    pub position: DVec3,
}

impl Landmark {
    /// A vertex if one is near, else an edge, else the surface, among the entities that `counts`.
    pub(crate) fn under(
        session: &Session,
        pointer: &Pointer,
        counts: impl Fn(Entity) -> bool,
    ) -> Option<Self> {
        let (scene, Pointer { view, size, pixel, .. }) = (session.active().scene(), *pointer);
        let seen_at = |pixel| drawn_at(scene, &view, pixel, size, &counts);
        let (under, ray) = (seen_at(pixel), visible_ray(&view, pixel, size));
        let mut meshes = scene.entities_in_rect(&view, size, [pixel - REACH, pixel + REACH]);
        meshes.retain(|&mesh| counts(mesh) && Some(mesh) != under.map(|hit| hit.entity));
        // The bits of a distance sort as the distance does.
        meshes.sort_by_cached_key(|&mesh| {
            let bounds = scene.instance(mesh).map(|own| own.local_bounds().transformed(&own.transform));
            bounds.map(|bounds| ray.origin.clamp(bounds.min, bounds.max).distance(ray.origin).to_bits())
        });
        meshes.truncate(MOST_MESHES);
        meshes.splice(..0, under.map(|hit| hit.entity));
        let within = |reach: f64| {
            let rect = [pixel - reach - 1.0, pixel + reach + 1.0];
            let all = meshes.iter().flat_map(|&mesh| scene.triangles_in_rect(mesh, &view, size, rect));
            let found = Vec::from_iter(all.take(MOST_TRIANGLES + 1));
            (found.len() <= MOST_TRIANGLES || reach == 0.0).then_some((found, reach.max(1.0)))
        };
        let (triangles, reach) = [REACH, REACH / 4.0, 0.0].into_iter().find_map(within)?;

        // In pixels, into what the section leaves out.
        let past_cut = |point: DVec3| {
            view.section.map_or(f64::MIN, |section| section.height_of(point) / pixel_size(&view, size, point))
        };
        let is_in_sight = |point: DVec3, at: DVec2| {
            let slack = 2.0 * pixel_size(&view, size, point);
            seen_at(at).is_none_or(|hit| (point - hit.position).dot(view.forward()) < slack)
        };
        // Each candidate comes with the triangle that it belongs to.
        let nearest = |candidates: &mut dyn Iterator<Item = (Self, &[DVec3; 3])>| {
            let seen =
                candidates.filter_map(|(mark, own)| Some((mark, own, view.project(mark.position, size)?)));
            let mut near = Vec::from_iter(
                seen.filter(|(mark, _, at)| at.distance(pixel) <= reach && past_cut(mark.position) < ON_CUT),
            );
            // In a plan the top and the foot of a corner are at one pixel, and the top is the one that is seen.
            let depth = |mark: &Self| (mark.position - view.position).dot(view.forward());
            let miss = |at: &DVec2| (at.distance(pixel) * 64.0) as u32;
            near.sort_by(|a, b| miss(&a.2).cmp(&miss(&b.2)).then(depth(&a.0).total_cmp(&depth(&b.0))));
            near.dedup_by_key(|(mark, ..)| mark.position);
            let is_real = |&(mark, own, _): &(Self, &[DVec3; 3], DVec2)| {
                matches!(mark.kind, Kind::Middle(ends) | Kind::Edge(ends) if ends.iter().all(|end| past_cut(*end).abs() < ON_CUT))
                    || !mark.is_seam(own, &triangles, 0.25 * pixel_size(&view, size, mark.position))
            };
            let mut tried = near.into_iter().filter(is_real).take(MOST_TRIED);
            tried.find(|(mark, _, at)| is_in_sight(mark.position, *at)).map(|(mark, ..)| mark)
        };
        let wanted = |setting| triangles.iter().filter(move |_| session.settings.flag(setting));
        let edges = || wanted(EDGES).flat_map(|own| sides(own).map(|ends| (ends, own)));
        let crossings = |own| view.section.into_iter().flat_map(move |section| crossings(own, section));
        let cut_corners = wanted(VERTICES).flat_map(|own| crossings(own).map(move |mark| (mark, own)));
        let cut_edges = wanted(EDGES).filter_map(|own| {
            let mut ends = crossings(own).map(|mark| mark.position);
            Some(([ends.next()?, ends.next()?], own))
        });
        let vertex = |position| Self { kind: Kind::Vertex, position };
        let middle =
            |ends: [DVec3; 2]| Self { kind: Kind::Middle(ends), position: ends[0].midpoint(ends[1]) };
        let on_edge = |ends| Self { kind: Kind::Edge(ends), position: nearest_to(&ray, ends) };
        nearest(
            &mut wanted(VERTICES).flat_map(|own| own.map(|corner| (vertex(corner), own))).chain(cut_corners),
        )
        .map(|mark| vertex(mark.position))
        .or_else(|| nearest(&mut edges().map(|(ends, own)| (middle(ends), own))))
        .or_else(|| nearest(&mut edges().chain(cut_edges).map(|(ends, own)| (on_edge(ends), own))))
        .or_else(|| {
            let (position, normal) = match under {
                Some(hit) => (hit.position, hit.normal),
                None => hit_or_ground(scene, &ray, None).map(|ground| (ground.position, ground.normal))?,
            };
            Some(Self { kind: Kind::Face(normal), position })
        })
    }

    /// As [`under`](Self::under), or else where a new thing would go. Ctrl leaves out vertices and edges.
    pub(crate) fn or_place(session: &Session, pointer: &Pointer) -> Self {
        let found = (!pointer.modifiers.ctrl).then(|| Self::under(session, pointer, |_| true)).flatten();
        found.unwrap_or_else(|| Self {
            kind: Kind::Face(DVec3::Y),
            position: session.placement_at(pointer.viewport, pointer.pixel),
        })
    }

    /// Whether it is on an edge that only divides a flat face: one of `all` goes on in `own`'s plane, a `step` past it.
    fn is_seam(&self, own: &[DVec3; 3], all: &[[DVec3; 3]], step: f64) -> bool {
        let (Kind::Middle([from, to]) | Kind::Edge([from, to])) = self.kind else { return false };
        let Some(normal) = (own[1] - own[0]).cross(own[2] - own[0]).try_normalize() else { return false };
        let past = self.position + (to - from).cross(normal).normalize() * step;
        let down = Ray { origin: past + normal * step, direction: -normal };
        all.iter()
            .any(|other| down.meets_triangle(*other).is_some_and(|(way, _)| (way / step - 1.0).abs() < 0.02))
    }

    /// A square on a vertex, a triangle on the middle of an edge, a diamond elsewhere on it, and a dot on a face.
    pub(crate) fn draw(&self, overlay: &mut Overlay) {
        let corners: &[[f64; 2]] = match self.kind {
            Kind::Vertex => &[[-5.0, -5.0], [5.0, -5.0], [5.0, 5.0], [-5.0, 5.0]],
            Kind::Middle(_) => &[[0.0, -7.0], [6.5, 4.5], [-6.5, 4.5]],
            Kind::Edge(_) => &[[0.0, -6.0], [6.0, 0.0], [0.0, 6.0], [-6.0, 0.0]],
            Kind::Face(_) => return overlay.dot(self.position, 3.0, Color::HOT),
        };
        if let Kind::Middle([from, to]) | Kind::Edge([from, to]) = self.kind {
            overlay.line(from, to, Stroke::new(Color::HOT, 2.0));
        }
        let Some(at) = overlay.project(self.position) else { return };
        for (scale, color) in [(1.4, Color::SHADOW), (1.0, Color::HOT)] {
            let points = corners.iter().map(|corner| at + DVec2::from(*corner) * scale).collect();
            overlay.add(Shape::Polygon { points, color });
        }
    }
}

fn sides(triangle: &[DVec3; 3]) -> [[DVec3; 2]; 3] {
    [0, 1, 2].map(|corner| [triangle[corner], triangle[(corner + 1) % 3]])
}

/// Where a triangle's sides go through a section.
fn crossings(triangle: &[DVec3; 3], section: Section) -> impl Iterator<Item = Landmark> {
    sides(triangle).into_iter().filter_map(move |ends| {
        let [a, b] = ends.map(|end| section.height_of(end));
        let position = ends[0].lerp(ends[1], a / (a - b));
        ((a > 0.0) != (b > 0.0)).then_some(Landmark { kind: Kind::Edge(ends), position })
    })
}

/// The point of a segment that a ray passes nearest.
fn nearest_to(ray: &Ray, [from, to]: [DVec3; 2]) -> DVec3 {
    let across = (to - from).reject_from_normalized(ray.direction);
    let part = (ray.origin - from).dot(across) / across.length_squared().max(f64::MIN_POSITIVE);
    from + (to - from) * part.clamp(0.0, 1.0)
}
