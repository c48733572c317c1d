//! The Door and Window tools: a click on a wall cuts one, and a drag slides or sizes one.

use glam::{DMat3, DVec2, DVec3};
use longshot_scene::{Bounds, Ray};

use super::aim::{self, REACH};
use super::holed::{Gap, Holed};
use crate::overlay::{Color, Overlay, Stroke};
use crate::picking::visible_ray;
use crate::{Clicked, Drag, Pointer, Press, Session, Setting, ViewportTool};

/// In metres.
const LEAST_SIDE: f64 = 0.05;
/// A view that looks down more steeply than this sine is a plan, in which heights cannot be dragged.
const STEEP: f64 = 0.8;

/// One of the two tools.
pub(super) struct Cutter {
    pub(super) id: &'static str,
    name: &'static str,
    key: &'static str,
    /// The width and the height of a new one, and its sill if it has one.
    settings: &'static [Setting<f64>],
}

const fn length(key: &'static str, label: &'static str, default: f64) -> Setting<f64> {
    Setting::number(key, label, default, LEAST_SIDE..=1e6).unit("m").hidden()
}

pub(super) const DOOR: Cutter = Cutter {
    id: "add_door",
    name: "Door",
    key: "O",
    settings: &[
        length("walls.door_width", "Door width", 0.9),
        length("walls.door_height", "Door height", 2.1),
    ],
};
pub(super) const WINDOW: Cutter = Cutter {
    id: "add_window",
    name: "Window",
    key: "Shift+O",
    settings: &[
        length("walls.window_width", "Window width", 1.2),
        length("walls.window_height", "Window height", 1.3),
        length("walls.window_sill", "Sill height", 0.9),
    ],
};

pub(super) fn register(session: &mut Session) {
    for cutter in [&DOOR, &WINDOW] {
        let press = move |session: &mut Session, Press { pointer, .. }: &Press| {
            let held = Held::under(session, pointer).or_else(|| Held::new(session, pointer, cutter))?;
            Some(held.press(session, pointer))
        };
        let draw = move |session: &Session, overlay: &mut Overlay| {
            let Some(pointer) = aim::hovering(session, overlay) else { return };
            match Held::under(session, &pointer).or_else(|| Held::new(session, &pointer, cutter)) {
                Some(held) => held.draw_hovered(session, overlay, &pointer),
                None => aim::say(overlay, &pointer, "Point at a wall"),
            }
        };
        let tool = ViewportTool::new(cutter.id, format!("Add {}", cutter.name), press).overlay(draw);
        let tool =
            tool.help("Click a wall or a room. Drag one that is there to slide it, or by a dot to size it.");
        super::add_tool(session, tool.keys(&[cutter.key]), cutter.settings);
    }
}

/// An opening under the pointer.
pub(super) struct Held {
    host: Holed,
    index: usize,
    gap: Gap,
    /// In the world.
    grabbed: DVec3,
    /// The edge, as a place in the gap; zero for all of it.
    edge: DVec2,
    is_plan: bool,
    is_new: bool,
}

impl Held {
    /// The nearest of those that there are.
    pub(super) fn under(session: &Session, pointer: &Pointer) -> Option<Self> {
        let ray = visible_ray(&pointer.view, pointer.pixel, pointer.size);
        let hit = session.pick(pointer.viewport, pointer.pixel);
        let mut found = Vec::new();
        for host in Holed::all(session.active().scene(), |bounds| ray.enters(bounds).is_some()) {
            for (index, gap) in (0..host.count()).filter_map(|index| Some((index, host.gap(index)?))) {
                let middle = host.frame.transform_point3(gap.point(DVec2::ZERO));
                let margin = REACH / 2.0 * aim::metres_a_pixel(pointer, middle);
                let axes =
                    (host.frame.matrix3 * DMat3::from_cols(gap.along, DVec3::Y, gap.across())).inverse();
                let local = Ray { origin: axes * (ray.origin - middle), direction: axes * ray.direction };
                let entry =
                    local.enters(&Bounds::around(DVec3::ZERO, gap.size.extend(gap.thickness) / 2.0 + margin));
                let is_seen = |at: &f64| {
                    hit.is_none_or(|hit| (ray.at(*at) - hit.position).dot(ray.direction) <= margin)
                };
                found.extend(entry.filter(is_seen).map(|distance| (distance, host.clone(), index, gap)));
            }
        }
        let (distance, host, index, gap) = found.into_iter().min_by(|a, b| a.0.total_cmp(&b.0))?;
        let (grabbed, is_plan) = (ray.at(distance), ray.direction.y.abs() > STEEP);
        let held = Self { host, index, gap, grabbed, edge: DVec2::ZERO, is_plan, is_new: false };
        // A small one on the screen must leave some of itself to be slid by.
        let miss = |point| aim::misses(pointer, point);
        let from_middle = miss(held.handle(DVec2::ZERO));
        let edge = held.edges().find(|edge| miss(held.handle(*edge)) <= REACH.min(from_middle / 2.0));
        Some(Self { edge: edge.unwrap_or_default(), ..held })
    }

    /// The one that a click would cut.
    fn new(session: &Session, pointer: &Pointer, cutter: &Cutter) -> Option<Self> {
        let (scene, ray) = (session.active().scene(), pointer.ray());
        let hit = session.pick(pointer.viewport, pointer.pixel)?;
        let number =
            |index: usize| cutter.settings.get(index).map_or(0.0, |own| session.settings.number(*own));
        let (step, slack) = (
            aim::step_at(session, pointer, hit.position),
            REACH * aim::metres_a_pixel(pointer, hit.position),
        );
        // From above a wall is a thin line, so a click on the floor right beside it counts.
        let reach = Bounds::around(hit.position, DVec3::splat(slack));
        let cut = |mut host: Holed| {
            let (index, near) = (host.count(), host.local(hit.position));
            host.put(
                index,
                near.map(|part| aim::rounded(part, step)),
                number(2),
                DVec2::new(number(0), number(1)),
            );
            let gap = host.gap(index)?;
            let (offset, is_plan) = (near - gap.foot, ray.direction.y.abs() > STEEP);
            let miss = (offset.dot(gap.across()).abs() - gap.thickness / 2.0)
                .max(offset.dot(gap.along).abs() - gap.size.x);
            let held =
                Self { host, index, gap, grabbed: hit.position, edge: DVec2::ZERO, is_plan, is_new: true };
            (miss <= slack).then_some((miss, held))
        };
        let is_hit = |held: &Self| held.host.id == scene.world().id(hit.entity);
        let all = Holed::all(scene, |bounds| bounds.intersects(&reach)).into_iter().filter_map(cut);
        all.min_by(|a, b| a.0.total_cmp(&b.0).then(is_hit(&b.1).cmp(&is_hit(&a.1)))).map(|(_, held)| held)
    }

    fn edges(&self) -> impl Iterator<Item = DVec2> + use<> {
        let count = if self.is_plan { 2 } else { 3 + usize::from(self.gap.sill > 0.0) };
        [DVec2::NEG_X, DVec2::X, DVec2::Y, DVec2::NEG_Y].into_iter().take(count)
    }

    fn handle(&self, edge: DVec2) -> DVec3 {
        let point = self.host.frame.transform_point3(self.gap.point(edge));
        if self.is_plan { point.with_y(self.grabbed.y) } else { point }
    }

    fn name(&self) -> &'static str {
        if self.gap.sill > 0.0 { WINDOW.name } else { DOOR.name }
    }

    /// The same opening in each wall that is back to back with its own.
    fn twins(&self, session: &Session) -> Vec<(Holed, usize)> {
        let near = Bounds::around(self.handle(DVec2::ZERO), DVec3::splat(self.gap.thickness + 0.5));
        let others = Holed::all(session.active().scene(), |bounds| bounds.intersects(&near)).into_iter();
        let twin = |mut other: Holed| {
            let first = if self.is_new { other.count() } else { 0 };
            if self.is_new {
                other.put_like(first, &self.host, &self.gap);
            }
            let index =
                (first..other.count()).find(|&index| other.continues(index, &self.host, &self.gap))?;
            Some((other, index))
        };
        others.filter(|other| other.id != self.host.id).filter_map(twin).collect()
    }

    pub(super) fn press(self, session: &mut Session, pointer: &Pointer) -> Box<dyn Drag> {
        let mut twins = self.twins(session);
        if pointer.modifiers.ctrl && !self.is_new {
            let name = format!("Remove {}", self.name());
            twins.push((self.host, self.index));
            let removed = session.active_mut().edit(&name, |edit| {
                twins.into_iter().try_for_each(|(mut host, index)| {
                    host.remove(index);
                    host.write(edit)
                })
            });
            session.report(removed.map_err(Into::into));
            return Box::new(Clicked);
        }
        let verb = if self.is_new {
            "Add"
        } else if self.edge == DVec2::ZERO {
            "Move"
        } else {
            "Resize"
        };
        session.active_mut().begin(&format!("{verb} {}", self.name()));
        let mut drag = Sliding { start: self.gap, held: self, twins, pressed: *pointer, pointer: None };
        if drag.held.is_new {
            let added = drag.write(session);
            session.report(added.map_err(Into::into));
        }
        Box::new(drag)
    }

    fn draw(&self, session: &Session, overlay: &mut Overlay) {
        let (Self { gap, host, .. }, units) = (self, session.units());
        let corner = |x: f64, y: f64, z: f64| {
            let point = host
                .frame
                .transform_point3(gap.point(DVec2::new(x, y)) + gap.across() * (z * gap.thickness / 2.0));
            if self.is_plan { point.with_y(self.grabbed.y) } else { point }
        };
        let square = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0)];
        let near = (host.local(overlay.view().position) - gap.foot).dot(gap.across()).signum();
        let outline = square.map(|(x, y)| if self.is_plan { corner(x, 0.0, y) } else { corner(x, y, near) });
        overlay.polygon(&outline[..4], Color::HOT.faded(if self.is_plan { 0.7 } else { 0.2 }));
        overlay.polyline(outline, Stroke::new(Color::HOT, 1.5));
        for (side, length) in [-1.0, 1.0].into_iter().zip(gap.beside).filter(|(_, length)| *length > 1e-3) {
            let (from, way) = (corner(side, 0.0, near), host.frame.matrix3 * gap.along * (side * length));
            overlay.line(from, from + way, Color::WHITE.faded(0.7));
            overlay.label(from + way / 2.0, units.length(way.length()), Color::WHITE);
        }
        for edge in self.edges().filter(|_| !self.is_new) {
            let (radius, color) = if edge == self.edge { (5.0, Color::HOT) } else { (3.5, Color::SELECTED) };
            overlay.dot(self.handle(edge), radius, color);
        }
    }

    pub(super) fn draw_hovered(&self, session: &Session, overlay: &mut Overlay, pointer: &Pointer) {
        self.draw(session, overlay);
        if !self.is_new {
            aim::say(overlay, pointer, "Drag it; Ctrl+click removes it");
        }
    }
}

struct Sliding {
    held: Held,
    start: Gap,
    twins: Vec<(Holed, usize)>,
    pressed: Pointer,
    /// Once it has left the place of the press.
    pointer: Option<Pointer>,
}

impl Sliding {
    fn write(&mut self, session: &mut Session) -> longshot_ecs::Result<()> {
        let Held { host, gap, .. } = &self.held;
        self.twins.iter_mut().for_each(|(twin, index)| twin.put_like(*index, host, gap));
        let mut hosts = self.twins.iter().map(|(twin, _)| twin).chain([host]);
        session.active_mut().amend(|edit| hosts.try_for_each(|host| host.write(edit)))
    }
}

impl Drag for Sliding {
    fn update(&mut self, session: &mut Session, pointer: &Pointer, _: f64) {
        if self.pointer.is_none() && pointer.pixel.distance(self.pressed.pixel) < 3.0 {
            return;
        }
        self.pointer = Some(*pointer);
        let (Held { host, index, grabbed, edge, is_plan, .. }, start) = (&mut self.held, self.start);
        let normal = if *is_plan { DVec3::Y } else { host.frame.matrix3 * start.across() };
        let [Some(from), Some(to)] = [&self.pressed, pointer].map(|own| aim::on_plane(own, *grabbed, normal))
        else {
            return;
        };
        let (moved, step) = (host.local(to) - host.local(from), aim::step_at(session, pointer, *grabbed));
        let [along, up, across] =
            [start.along, DVec3::Y, start.across()].map(|way| aim::rounded(moved.dot(way), step));
        if *edge == DVec2::ZERO {
            // A door stays on the floor, and a window off it.
            let sill = if start.sill > 0.0 { (start.sill + up).max(LEAST_SIDE) } else { 0.0 };
            host.put(*index, start.foot + start.along * along + start.across() * across, sill, start.size);
        } else {
            let most = if edge.y < 0.0 { start.sill - LEAST_SIDE } else { f64::INFINITY };
            let most = DVec2::new(start.beside[usize::from(edge.x > 0.0)], most).max(DVec2::ZERO);
            let grown =
                (DVec2::new(along, up) * *edge).min(most).max((LEAST_SIDE - start.size).min(DVec2::ZERO));
            let (foot, sill) =
                (start.foot + start.along * (edge.x * grown.x / 2.0), start.sill + edge.y.min(0.0) * grown.y);
            host.put(*index, foot, sill, start.size + grown);
        }
        if let Some(gap) = host.gap(*index).filter(|gap| *gap != self.held.gap) {
            self.held.gap = gap;
            // What is refused stays as it last was.
            _ = self.write(session);
        }
    }

    fn finish(self: Box<Self>, session: &mut Session) {
        super::close_step(session, self.held.is_new || self.held.gap != self.start);
    }

    fn cancel(self: Box<Self>, session: &mut Session) {
        session.active_mut().cancel();
    }

    fn draw(&self, session: &Session, overlay: &mut Overlay) {
        self.held.draw(session, overlay);
        let Gap { size, sill, .. } = self.held.gap;
        let [width, height, above] = [size.x, size.y, sill].map(|length| session.units().length(length));
        let text = if sill > 0.0 {
            format!("{width} × {height}, {above} up")
        } else {
            format!("{width} × {height}")
        };
        aim::say(overlay, &self.pointer.unwrap_or(self.pressed), text);
    }
}
