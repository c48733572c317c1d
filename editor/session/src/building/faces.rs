//! The Size tool: a face of a Block or of walls is pushed and pulled, and all the rest stays where it is.

use glam::{DAffine3, DVec3, Vec3Swizzles};
use longshot_ecs::{Edit, Entity, Result, Uuid, Value};
use longshot_scene::components::{Block, Path, Shape, Transform, Wall};
use longshot_scene::sweep::Line;
use longshot_scene::timeline::point_in;
use longshot_scene::walls::Walls;
use longshot_scene::{Hit, Scene};

use super::aim::{self, REACH};
use super::openings::Held;
use crate::input::Key;
use crate::overlay::{Color, Overlay, Stroke};
use crate::selected::step_name;
use crate::timeline::playhead::Playhead;
use crate::tools::Typing;
use crate::{Drag, Pointer, Press, Session, ViewportTool};

pub(super) const ID: &str = "tool_size";
/// In metres.
const LEAST_SIDE: f64 = 0.001;

pub(super) fn register(session: &mut Session) {
    let tool = ViewportTool::new(ID, "Size", press).overlay(draw).keys(&["Shift+B"]);
    super::add_tool(session, tool.help("Drag a face of a Block, a wall, a door or a window."), &[]);
}

#[derive(Clone)]
enum Part {
    /// The face on one side along an axis.
    Block(Block, usize, f64),
    /// The wall from a point to the next, or without one, the top of them all.
    Walls(Walls, Path, Option<usize>),
}

#[derive(Clone)]
struct Face {
    id: Uuid,
    frame: DAffine3,
    part: Part,
    /// In the world.
    grabbed: DVec3,
}

impl Face {
    /// The selected Block's six, held by their middles, so that those seen edge on or not at all can be dragged.
    fn handles(session: &Session) -> Vec<Self> {
        let (scene, only) =
            (session.active().scene(), session.selection.primary().filter(|_| session.selection.len() == 1));
        let entity = only
            .and_then(|id| scene.world().entity(id))
            .filter(|&own| !scene.is_locked(own) && !scene.is_hidden(own));
        let Some((entity, block)) = entity.and_then(|own| Some((own, scene.posed::<Block>(own)?))) else {
            return Vec::new();
        };
        let (id, frame) = (scene.world().id(entity), scene.world_transform(entity));
        let face = |(axis, side): (usize, f64)| {
            let grabbed = frame.transform_point3(DVec3::AXES[axis] * block.size * (side / 2.0));
            Self { id, frame, part: Part::Block(block.clone(), axis, side), grabbed }
        };
        (0..3).flat_map(|axis| [(axis, -1.0), (axis, 1.0)]).map(face).collect()
    }

    fn handle_under(session: &Session, pointer: &Pointer) -> Option<Self> {
        let miss = |face: &Self| aim::misses(pointer, face.grabbed);
        let near = Self::handles(session)
            .into_iter()
            .filter(|face| miss(face) <= REACH && face.pulled(pointer).is_some());
        near.min_by(|a, b| miss(a).total_cmp(&miss(b)))
    }

    fn under(session: &Session, pointer: &Pointer) -> Option<Self> {
        let scene = session.active().scene();
        let hit = session.pick(pointer.viewport, pointer.pixel).filter(|hit| !scene.is_locked(hit.entity))?;
        let is_cut = pointer.view.section.is_some_and(|section| section.height_of(hit.position).abs() < 1e-5);
        let (id, frame) = (scene.world().id(hit.entity), scene.world_transform(hit.entity));
        let face = Self { id, frame, part: part_at(scene, &hit, is_cut)?, grabbed: hit.position };
        face.pulled(pointer).map(|_| face)
    }

    /// A unit vector in the entity's frame.
    fn way(&self) -> DVec3 {
        match &self.part {
            Part::Block(_, axis, side) => DVec3::AXES[*axis] * *side,
            Part::Walls(_, _, None) => DVec3::Y,
            Part::Walls(_, path, Some(side)) => {
                let [from, to] = ends(path, *side).map(|at| path.points[at]);
                (to - from).cross(DVec3::Y).normalize_or(DVec3::X)
            }
        }
    }

    /// How far out the pointer is, in the entity's metres. A face that is seen square on cannot follow it.
    fn pulled(&self, pointer: &Pointer) -> Option<f64> {
        let way = self.frame.matrix3 * self.way();
        let by_rows =
            || (pointer.size.y - pointer.pixel.y) * aim::metres_a_pixel(pointer, self.grabbed) / way.length();
        match self.is_square_on(pointer) {
            true if matches!(pointer.view.projection, longshot_scene::Projection::Perspective { .. }) => {
                Some(by_rows())
            }
            true => None,
            false => aim::along_line(pointer, self.grabbed, way),
        }
    }

    fn is_square_on(&self, pointer: &Pointer) -> bool {
        let pixel = pointer.view.project(self.grabbed, pointer.size).unwrap_or(pointer.pixel);
        let sight = pointer.view.ray(pixel, pointer.size).direction;
        sight.angle_between(self.frame.matrix3 * self.way()).sin() < 0.2
    }

    /// The length that dragging it changes, and the least that this may be.
    fn length(&self) -> [f64; 2] {
        match &self.part {
            Part::Block(block, axis, _) if block.shape == Shape::Room => {
                [block.size[*axis], block.size[*axis].min(2.0 * block.wall_thickness + LEAST_SIDE)]
            }
            Part::Block(block, axis, _) => [block.size[*axis], block.size[*axis].min(LEAST_SIDE)],
            Part::Walls(walls, _, None) => [walls.height, LEAST_SIDE],
            Part::Walls(..) => [0.0, f64::NEG_INFINITY],
        }
    }

    /// In the world, once it has been pulled out `by` so much.
    fn outline(&self, by: f64) -> Vec<DVec3> {
        let corners = match &self.part {
            Part::Block(block, axis, _) => {
                let [across, up] = [1, 2].map(|next| DVec3::AXES[(axis + next) % 3]);
                [-across - up, across - up, across + up, up - across]
                    .map(|to| (to + self.way()) * block.size / 2.0)
                    .into()
            }
            Part::Walls(walls, path, None) => {
                path.points.iter().map(|point| point + DVec3::Y * walls.height).collect()
            }
            Part::Walls(walls, path, Some(side)) => {
                let ([from, to], up) = (ends(path, *side).map(|at| path.points[at]), DVec3::Y * walls.height);
                vec![from, to, to + up, from + up]
            }
        };
        corners
            .into_iter()
            .map(|corner: DVec3| self.frame.transform_point3(corner + self.way() * by))
            .collect()
    }

    fn draw(&self, overlay: &mut Overlay, by: f64) {
        let mut corners = self.outline(by);
        if !matches!(self.part, Part::Walls(_, _, None)) {
            overlay.polygon(&corners, Color::HOT.faded(0.2));
        }
        corners.extend(
            corners
                .first()
                .copied()
                .filter(|_| !matches!(&self.part, Part::Walls(_, path, None) if !path.closed)),
        );
        overlay.polyline(corners, Stroke::new(Color::HOT, 2.0));
    }
}

fn ends(path: &Path, side: usize) -> [usize; 2] {
    [side, (side + 1) % path.points.len()]
}

fn part_at(scene: &Scene, hit: &Hit, is_cut: bool) -> Option<Part> {
    let frame = scene.world_transform(hit.entity);
    let (point, normal) =
        (point_in(&frame, hit.position)?, (frame.matrix3.transpose() * hit.normal).normalize());
    if let Some(block) = scene.posed::<Block>(hit.entity) {
        // From inside a room, or on a cut, it is the nearest side that is meant and not the one that is faced.
        let by_place = is_cut || block.shape == Shape::Room;
        let axis = if by_place { point.abs() - block.size / 2.0 } else { normal.abs() }.max_position();
        return Some(Part::Block(
            block.clone(),
            axis,
            if by_place { point[axis] } else { normal[axis] }.signum(),
        ));
    }
    let (walls, path) =
        (scene.world().cloned::<Walls>(hit.entity)?, scene.world().cloned::<Path>(hit.entity)?);
    let station = Line::of(&path)?.nearest(point.xz());
    if !is_cut && normal.y.abs() > 0.5 {
        return (point.y - station.point.y > walls.height - 1e-3).then_some(Part::Walls(walls, path, None));
    }
    let miss = |side: &usize| {
        let [from, to] = ends(&path, *side).map(|at| path.points[at].xz());
        from.distance(station.point.xz()) + to.distance(station.point.xz()) - from.distance(to)
    };
    let sides = 0..path.points.len() - usize::from(!path.closed);
    let side = sides.min_by(|a, b| miss(a).total_cmp(&miss(b))).filter(|_| !path.smooth)?;
    Some(Part::Walls(walls, path, Some(side)))
}

fn draw(session: &Session, overlay: &mut Overlay) {
    let Some(pointer) = aim::hovering(session, overlay) else { return };
    let handles = Face::handles(session).into_iter().filter(|face| face.pulled(&pointer).is_some());
    handles.for_each(|face| overlay.dot(face.grabbed, 4.0, Color::SELECTED));
    let handle = Face::handle_under(session, &pointer);
    if let Some(held) = Held::under(session, &pointer).filter(|_| handle.is_none()) {
        held.draw_hovered(session, overlay, &pointer);
    } else if let Some(face) = handle.or_else(|| Face::under(session, &pointer)) {
        face.draw(overlay, 0.0);
    }
}

fn press(session: &mut Session, Press { pointer, .. }: &Press) -> Option<Box<dyn Drag>> {
    let handle = Face::handle_under(session, pointer);
    if let Some(held) = Held::under(session, pointer).filter(|_| handle.is_none()) {
        return Some(held.press(session, pointer));
    }
    let face = handle.or_else(|| Face::under(session, pointer))?;
    let (id, playhead) = (face.id, Playhead::of_ids(session, [face.id].into_iter()));
    let (scene, entity) = (session.active().scene(), session.active().world().entity(id)?);
    let place = scene.posed::<Transform>(entity).map_or(Transform::IDENTITY, |own| *own);
    let placed = |child: &Entity| Some((scene.world().id(*child), scene.world().cloned(*child)?));
    let children = scene.world().children(entity).iter().filter_map(placed).collect();
    let joined = joined_to(scene, &face);
    let name = step_name(session, "Resize", [id].into_iter());
    session.selection.set([id]);
    session.active_mut().begin(&name);
    Some(Box::new(Pulling {
        face,
        place,
        children,
        joined,
        playhead,
        pressed: *pointer,
        pointer: *pointer,
        by: 0.0,
        typing: Typing::default(),
    }))
}

/// The corners of other walls that end on this one: whose they are, which, and where in the world.
fn joined_to(scene: &Scene, face: &Face) -> Vec<(Uuid, usize, DVec3)> {
    let Part::Walls(walls, path, Some(side)) = &face.part else { return Vec::new() };
    let Some(line) = Line::of(&Path {
        closed: false,
        points: ends(path, *side).map(|at| path.points[at]).into(),
        smooth: false,
    }) else {
        return Vec::new();
    };
    let mut joined = Vec::new();
    for (other, _, own) in &mut scene.world().query::<(Entity, &Walls, &Path)>() {
        let (id, frame) = (scene.world().id(other), scene.world_transform(other));
        let is_on_it = |point: DVec3| {
            point_in(&face.frame, point)
                .is_some_and(|at| line.nearest(at.xz()).point.distance(at) <= walls.thickness / 2.0)
        };
        let corners =
            own.points.iter().enumerate().map(|(index, point)| (id, index, frame.transform_point3(*point)));
        joined
            .extend(corners.filter(|corner| id != face.id && !scene.is_locked(other) && is_on_it(corner.2)));
    }
    joined
}

struct Pulling {
    face: Face,
    /// As they were at the press.
    place: Transform,
    children: Vec<(Uuid, Transform)>,
    joined: Vec<(Uuid, usize, DVec3)>,
    playhead: Playhead,
    pressed: Pointer,
    pointer: Pointer,
    by: f64,
    typing: Typing,
}

impl Pulling {
    fn write(&self, edit: &mut Edit, by: f64) -> Result<()> {
        let (entity, shift) = (edit.require(self.face.id)?, self.face.way() * by);
        match self.face.part.clone() {
            Part::Block(mut block, axis, _) => {
                block.size[axis] = aim::dusted(block.size[axis] + by);
                self.playhead.set_property(
                    edit,
                    entity,
                    "Block.size",
                    &Value::from(block.size.to_array().to_vec()),
                )?;
                self.keep_the_rest(edit, entity, block, shift / 2.0)
            }
            Part::Walls(walls, _, None) => {
                edit.set(entity, Walls { height: aim::dusted(walls.height + by), ..walls })
            }
            Part::Walls(mut walls, mut path, Some(side)) => {
                let [from, to] = ends(&path, side);
                let is_in_it = |at: glam::DVec2| {
                    let (start, end) = (path.points[from].xz(), path.points[to].xz());
                    let on = Line::of(&path).map_or(at, |line| line.nearest(at).point.xz());
                    on.distance(start) + on.distance(end) - start.distance(end) < 1e-9
                };
                for opening in walls.openings.iter_mut().filter(|opening| is_in_it(opening.at)) {
                    opening.at = (opening.at + shift.xz()).map(aim::dusted);
                }
                [from, to]
                    .into_iter()
                    .for_each(|at| path.points[at] = (path.points[at] + shift).map(aim::dusted));
                edit.set(entity, walls)?;
                edit.set(entity, path)?;
                self.joined.iter().try_for_each(|&(id, index, was)| {
                    let other = edit.require(id)?;
                    let point = point_in(
                        &longshot_scene::world_transform(edit, other),
                        was + self.face.frame.matrix3 * shift,
                    );
                    edit.update::<Path>(other, |path| {
                        path.points[index] = point.map_or(path.points[index], |at| at.map(aim::dusted))
                    })
                })
            }
        }
    }

    /// A Block is centred on its entity, which therefore moves by `shift`. Its openings and children move back.
    fn keep_the_rest(&self, edit: &mut Edit, entity: Entity, mut block: Block, shift: DVec3) -> Result<()> {
        let translation = self.place.translation + self.place.to_affine().matrix3 * shift;
        self.playhead.place(edit, entity, Transform { translation, ..self.place })?;
        for opening in &mut block.openings {
            let back = match opening.wall {
                Wall::Front | Wall::Back => shift.xz().with_y(0.0),
                Wall::Left | Wall::Right => shift.zx().with_y(0.0),
                Wall::Floor | Wall::Ceiling => shift.xz(),
            };
            opening.offset = (opening.offset - back).map(aim::dusted);
        }
        if !block.openings.is_empty() {
            edit.update::<Block>(entity, |own| own.openings = block.openings)?;
        }
        self.children.iter().try_for_each(|&(id, own)| {
            edit.set(edit.require(id)?, Transform { translation: own.translation - shift, ..own })
        })
    }
}

impl Drag for Pulling {
    fn update(&mut self, session: &mut Session, pointer: &Pointer, _: f64) {
        self.pointer = *pointer;
        let typed = self.typing.length();
        let has_left = self.by != 0.0 || typed.is_some() || pointer.pixel.distance(self.pressed.pixel) >= 3.0;
        let Some((from, to)) =
            self.face.pulled(&self.pressed).zip(self.face.pulled(pointer)).filter(|_| has_left)
        else {
            return;
        };
        let scale = (self.face.frame.matrix3 * self.face.way()).length();
        let ([length, least], step) =
            (self.face.length(), aim::step_at(session, pointer, self.face.grabbed) / scale);
        let wanted = match (typed, &self.face.part) {
            (Some(way), Part::Walls(_, _, Some(_))) => (way / scale).copysign(to - from),
            (Some(size), _) => size / scale,
            (None, _) => aim::rounded(length + to - from, step),
        };
        let by = aim::dusted(wanted.max(least) - length);
        if by != self.by && session.active_mut().amend(|edit| self.write(edit, by)).is_ok() {
            self.by = by;
            self.playhead.hold(session, "Block.size");
            self.playhead.hold_places(session);
        }
    }

    fn key(&mut self, session: &mut Session, key: Key) {
        self.typing.take_length(key, session.units());
    }

    fn finish(self: Box<Self>, session: &mut Session) {
        super::close_step(session, self.by != 0.0);
    }

    fn cancel(self: Box<Self>, session: &mut Session) {
        session.active_mut().cancel();
    }

    fn draw(&self, session: &Session, overlay: &mut Overlay) {
        self.face.draw(overlay, self.by);
        let ([length, _], units) = (self.face.length(), session.units());
        let scale = (self.face.frame.matrix3 * self.face.way()).length();
        let text = match self.face.part {
            Part::Walls(_, _, Some(_)) => format!("Moved {}", units.length(self.by.abs() * scale)),
            _ => units.length((length + self.by) * scale),
        };
        aim::say(overlay, &self.pointer, text);
        aim::echo(overlay, &self.pointer, &self.typing);
    }
}
