//! Paths in the viewport: their lines, and moving, adding and removing the points of the selected one.

use glam::{DAffine3, DVec2, DVec3};
use longshot_ecs::{Entity, Uuid};
use longshot_scene::components::{Path, Transform};
use longshot_scene::timeline::FollowPath;
use longshot_scene::{Scene, View};

use crate::overlay::{Color, Overlay, Shape, Stroke, pixel_size};
use crate::picking::surface_seen;
use crate::timeline::track;
use crate::{Clicked, Drag, Pointer, Press, Session};

pub(super) const INK: Color = Color([1.0, 0.82, 0.35, 1.0]);
/// How many pixels a click may miss a point by, and a line.
const REACH: (f64, f64) = (9.0, 5.0);
/// Lines are drawn with about this many corners each, and no more than this many lines besides the selected one.
const CORNERS: usize = 400;
const MOST_PATHS: usize = 100;

pub(super) fn register(session: &mut Session) {
    session.hooks.overlay.push(draw);
    session.hooks.pointer.push(press);
}

fn selected(session: &Session) -> Option<Entity> {
    session
        .active()
        .world()
        .entity(session.selection.primary()?)
        .filter(|&entity| session.active().world().has::<Path>(entity))
}

/// The selected one first.
fn shown(session: &Session) -> Vec<Entity> {
    let (scene, selected) = (session.active().scene(), selected(session));
    let mut all = scene.world().query::<(Entity, &Path)>();
    // One that walls or a road are built on can be seen and clicked by those.
    let needs_line = |&entity: &Entity| Some(entity) != selected && scene.made_mesh(entity).is_none();
    let others = all.iter().map(|(entity, _)| entity).filter(needs_line).take(MOST_PATHS);
    selected.into_iter().chain(others).filter(|&entity| !scene.is_hidden(entity)).collect()
}

/// A path's line in the world, and how many of its pieces lie between two of the path's points.
fn line(scene: &Scene, entity: Entity) -> Option<(Vec<DVec3>, usize)> {
    let (path, frame) = (scene.world().get::<Path>(entity)?, scene.world_transform(entity));
    let steps = if path.smooth { (CORNERS / path.points.len().max(1)).clamp(1, 24) } else { 1 };
    let placed = Transform::from_affine(&frame);
    let route = path.route(placed.scale)?;
    Some((
        route.outline(steps as u32).map(|point| placed.translation + placed.rotation * point).collect(),
        steps,
    ))
}

fn draw(session: &Session, overlay: &mut Overlay) {
    let scene = session.active().scene();
    for entity in shown(session) {
        let Some((line, _)) = line(scene, entity) else { continue };
        let is_selected = session.selection.contains(scene.world().id(entity));
        let color = if is_selected { Color::SELECTED } else { INK.faded(0.8) };
        overlay.polyline(line.iter().copied(), Stroke::new(Color::SHADOW.faded(0.5), 4.0));
        overlay.polyline(line.iter().copied(), Stroke::new(color, 2.0));
        if let [.., before, last] = line[..] {
            overlay.arrow(before, last, Stroke::new(color, 2.0));
        }
        let pointer = session.pointer().filter(|pointer| pointer.viewport == overlay.viewport());
        let (frame, path) = (scene.world_transform(entity), scene.world().get::<Path>(entity));
        let hot = pointer.filter(|_| is_selected).and_then(|pointer| point_under(session, entity, &pointer));
        let points = path.iter().flat_map(|path| &path.points).take(if is_selected { usize::MAX } else { 1 });
        for (index, point) in points.enumerate() {
            let color = if hot == Some(index) { Color::HOT } else { color };
            overlay.dot(frame.transform_point3(*point), if is_selected { 5.0 } else { 3.0 }, color);
        }
        if let Some(pointer) =
            pointer.filter(|_| hot.is_some() && !session.is_dragging() && session.tool_in_hand().is_none())
        {
            let (at, text) = (
                pointer.pixel + DVec2::new(20.0, 22.0),
                "Drag; Shift lifts it, Ctrl+click removes it".into(),
            );
            overlay.add(Shape::Text { at, anchor: DVec2::ZERO, text, color: Color::WHITE });
        }
    }
}

pub(super) fn point_under(session: &Session, entity: Entity, pointer: &Pointer) -> Option<usize> {
    let scene = session.active().scene();
    let (path, frame) = (scene.world().get::<Path>(entity)?, scene.world_transform(entity));
    let miss = |(index, point): (usize, &DVec3)| {
        Some((
            index,
            pointer.view.project(frame.transform_point3(*point), pointer.size)?.distance(pointer.pixel),
        ))
    };
    let misses = path.points.iter().enumerate().filter_map(miss).filter(|(_, miss)| *miss <= REACH.0);
    misses.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
}

/// The place on a path's line that is under the pointer, and the index that a point there would have.
fn line_under(scene: &Scene, entity: Entity, pointer: &Pointer) -> Option<(usize, DVec3)> {
    let ((line, steps), ray) = (line(scene, entity)?, pointer.ray());
    let misses = line.windows(2).enumerate().filter_map(|(index, piece)| {
        let (along, across) =
            (piece[1] - piece[0], (piece[1] - piece[0]).reject_from_normalized(ray.direction));
        let share =
            ((ray.origin - piece[0]).dot(across) / across.length_squared().max(1e-30)).clamp(0.0, 1.0);
        let nearest = piece[0] + along * share;
        Some((
            pointer.view.project(nearest, pointer.size)?.distance(pointer.pixel),
            (index / steps + 1, nearest),
        ))
    });
    misses.filter(|(miss, _)| *miss <= REACH.1).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, place)| place)
}

fn press(session: &mut Session, Press { pointer, .. }: &Press) -> Option<Box<dyn Drag>> {
    session.viewports.get(pointer.viewport).filter(|viewport| viewport.shows.helpers)?;
    let scene = session.active().scene();
    let own = selected(session).filter(|&entity| !scene.is_hidden(entity) && !scene.is_locked(entity));
    if let Some((entity, index)) =
        own.and_then(|entity| Some((entity, point_under(session, entity, pointer)?)))
    {
        if !pointer.modifiers.ctrl {
            return PointDrag::begin(session, entity, index, None, pointer);
        }
        let remove = |path: &mut Path| _ = path.points.remove(index);
        let result = session.active_mut().edit("Remove path point", |edit| edit.update(entity, remove));
        session.report(result.map_err(Into::into));
        return Some(Box::new(Clicked));
    }
    let unlocked = shown(session).into_iter().filter(|&entity| !scene.is_locked(entity));
    let (entity, (index, place)) =
        unlocked.filter_map(|entity| Some((entity, line_under(scene, entity, pointer)?))).next()?;
    // A follower stands on its path, and is what a click on it means.
    let is_covered =
        session.pick(pointer.viewport, pointer.pixel).is_some_and(|hit| is_follower(scene, hit.entity));
    if is_covered || session.is_on_gizmo(pointer) {
        return None;
    }
    if own == Some(entity) {
        return PointDrag::begin(session, entity, index, Some(place), pointer);
    }
    let id = scene.world().id(entity);
    if pointer.modifiers.ctrl {
        session.selection.toggle(id)
    } else {
        session.selection.set([id])
    }
    Some(Box::new(Clicked))
}

struct PointDrag {
    id: Uuid,
    /// With the point in it, if the drag is to add one.
    path: Path,
    index: usize,
    frame: DAffine3,
    /// Where the point was in the world, and the pointer then.
    start: DVec3,
    pressed_at: DVec2,
    /// Whether it lay on a surface, and so is to stay on one.
    is_grounded: bool,
    has_moved: bool,
}

impl PointDrag {
    fn begin(
        session: &mut Session,
        entity: Entity,
        index: usize,
        added: Option<DVec3>,
        pointer: &Pointer,
    ) -> Option<Box<dyn Drag>> {
        let scene = session.active().scene();
        let (mut path, frame) = (scene.world().cloned::<Path>(entity)?, scene.world_transform(entity));
        if let Some(place) = added {
            path.points.insert(index.min(path.points.len()), track::point_in(&frame, place));
        }
        let start = frame.transform_point3(*path.points.get(index)?);
        let surface =
            surface_at(scene, &pointer.view, pointer.view.project(start, pointer.size)?, pointer.size);
        let is_grounded = surface.is_some_and(|surface| {
            surface.distance(start) < 4.0 * REACH.0 * pixel_size(&pointer.view, pointer.size, start)
        });
        let id = scene.world().id(entity);
        session.active_mut().begin(if added.is_some() { "Add path point" } else { "Move path point" });
        Some(Box::new(Self {
            id,
            path,
            index,
            frame,
            start,
            pressed_at: pointer.pixel,
            is_grounded,
            has_moved: false,
        }))
    }

    fn place(&self, scene: &Scene, pointer: &Pointer) -> Option<DVec3> {
        let Pointer { view, size, .. } = pointer;
        let pixel = view.project(self.start, *size)? + pointer.pixel - self.pressed_at;
        let on_plane = |normal| {
            view.ray(pixel, *size)
                .meets_plane(self.start, normal)
                .map(|distance| view.ray(pixel, *size).at(distance))
        };
        if pointer.modifiers.shift {
            return Some(self.start.with_y(on_plane(view.forward().with_y(0.0))?.y));
        }
        // Seen from the side, a level plane would send it to the horizon.
        let is_edge_on = view.ray(self.pressed_at, *size).direction.y.abs() < 0.05;
        let surface = surface_at(scene, view, pixel, *size).filter(|_| self.is_grounded);
        surface.or_else(|| on_plane(if is_edge_on { view.forward() } else { DVec3::Y }))
    }
}

/// Followers and what is built on paths are passed over, or the point would climb up whatever it carries.
fn surface_at(scene: &Scene, view: &View, pixel: DVec2, size: DVec2) -> Option<DVec3> {
    let counts = |entity| !is_follower(scene, entity) && !scene.world().has::<Path>(entity);
    Some(surface_seen(scene, view, pixel, size, counts)?.position)
}

/// Whether the entity follows a path, or is part of one that does.
fn is_follower(scene: &Scene, entity: Entity) -> bool {
    std::iter::once(entity)
        .chain(scene.world().ancestors(entity))
        .any(|link| scene.world().has::<FollowPath>(link))
}

impl Drag for PointDrag {
    fn update(&mut self, session: &mut Session, pointer: &Pointer, _: f64) {
        if !self.has_moved && pointer.pixel.distance(self.pressed_at) < 3.0 {
            return;
        }
        let Some(place) = self.place(session.active().scene(), pointer) else { return };
        self.path.points[self.index] = track::point_in(&self.frame, place);
        // A refused place, such as one past the end of the world, leaves it where it last was.
        self.has_moved |=
            session.active_mut().amend(|edit| edit.set(edit.require(self.id)?, self.path.clone())).is_ok();
    }

    fn finish(self: Box<Self>, session: &mut Session) {
        if self.has_moved { session.active_mut().commit() } else { session.active_mut().cancel() }
    }

    fn cancel(self: Box<Self>, session: &mut Session) {
        session.active_mut().cancel();
    }
}
