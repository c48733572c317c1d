//! The tool that draws walls on the floor, a click for each corner. Each wall is a step of the history.

use glam::{DVec3, Vec3Swizzles};
use longshot_ecs::{Entity, Uuid};
use longshot_scene::Ray;
use longshot_scene::components::{Path, Transform};
use longshot_scene::timeline::point_in;
use longshot_scene::walls::Walls;

use super::aim::{self, Aim, Plan};
use crate::input::Key;
use crate::overlay::{Color, Overlay, Stroke};
use crate::picking::{surface_along, surface_seen};
use crate::tools::Typing;
use crate::{CommandResult, Drag, Pointer, Press, Session, Setting, State, ViewportTool};

pub(super) const ID: &str = "draw_walls";
const HEIGHT: Setting<f64> =
    Setting::number("walls.height", "Wall height", 2.6, 1e-3..=1e6).unit("m").hidden();
const THICKNESS: Setting<f64> =
    Setting::number("walls.thickness", "Wall thickness", 0.15, 1e-3..=1e6).unit("m").hidden();

/// The walls that are being drawn.
#[derive(Clone)]
struct Run {
    start: DVec3,
    /// There is none until the first wall has an end, or once that has been undone.
    id: Option<Uuid>,
    /// The length of the next wall.
    typing: Typing,
}

type Drawn = State<Option<Run>>;

pub(super) fn register(session: &mut Session) {
    let drawn = Drawn::default();
    let tool =
        ViewportTool::new(ID, "Draw Walls", move |session, press| Some(self::press(session, drawn, press)));
    let help = "Click each corner on the floor. The first corner closes a room, and a double click or Escape ends it.";
    let tool = tool.help(help).keys(&["U"]).on_key(move |session, key| type_length(session, drawn, key));
    super::add_tool(
        session,
        tool.overlay(move |session, overlay| draw(session, drawn, overlay)),
        &[HEIGHT, THICKNESS],
    );
    session.hooks.escape.push(move |session| session[drawn].take().is_some());
    session.hooks.step.push(move |session, _| {
        if session[drawn].is_some() && session.tool_in_hand() != Some(ID) {
            session[drawn] = None;
        }
    });
}

impl Run {
    fn entity(&self, session: &Session) -> Option<Entity> {
        let world = session.active().world();
        world
            .entity(self.id?)
            .filter(|&entity| world.get::<Path>(entity).is_some_and(|path| !path.points.is_empty()))
    }

    /// In the world; there is at least one.
    fn corners(&self, session: &Session) -> Vec<DVec3> {
        let scene = session.active().scene();
        let own = |entity| {
            let frame = scene.world_transform(entity);
            Some(
                scene
                    .world()
                    .get::<Path>(entity)?
                    .points
                    .iter()
                    .map(|at| frame.transform_point3(*at))
                    .collect(),
            )
        };
        self.entity(session).and_then(own).unwrap_or(vec![self.start])
    }
}

/// The floor under the pointer; for a pointer on a wall, the floor at its foot.
fn floor_under(session: &Session, pointer: &Pointer) -> DVec3 {
    let scene = session.active().scene();
    if let Some(hit) = session.pick(pointer.viewport, pointer.pixel)
        && let Some(path) =
            scene.world().get::<Path>(hit.entity).filter(|_| scene.world().has::<Walls>(hit.entity))
        && scene
            .made_mesh(hit.entity)
            .is_some_and(|mesh| mesh.primitives[hit.primitive].material.name != "Ceiling")
        && let Some(corner) = path.points.first()
    {
        return hit.position.with_y(scene.world_transform(hit.entity).transform_point3(*corner).y);
    }
    match surface_seen(scene, &pointer.view, pointer.pixel, pointer.size, |_| true) {
        Some(wall) if wall.normal.y < 0.5 => {
            let down = Ray::new(wall.position + wall.normal * 0.01, DVec3::NEG_Y);
            surface_along(scene, &down, |_| true)
                .map_or(wall.position, |floor| wall.position.with_y(floor.position.y))
        }
        _ => session.placement_at(pointer.viewport, pointer.pixel),
    }
}

fn aimed(session: &Session, run: Option<&Run>, pointer: &Pointer) -> Option<Aim> {
    let (scene, under) = (session.active().scene(), floor_under(session, pointer));
    let Some(run) = run else {
        return Some(Plan::at(scene, under.y, None).aim(
            session,
            pointer,
            under.with_y(aim::dusted(under.y)),
            None,
        ));
    };
    let (corners, own) = (run.corners(session), run.entity(session));
    let (first, last) = (corners[0], corners[corners.len() - 1]);
    // The run's own walls must not hide the floor, or its first corner could not be reached.
    let is_on_other =
        session.pick(pointer.viewport, pointer.pixel).is_some_and(|hit| Some(hit.entity) != own);
    let raw = match is_on_other && (under.y - last.y).abs() < 0.1 {
        true => under.with_y(last.y),
        false => aim::on_plane(pointer, last, DVec3::Y)?.with_y(last.y),
    };
    let is_on_first_wall_end =
        !is_on_other && under.xz().distance(first.xz()) < session.settings.number(THICKNESS);
    let raw = if corners.len() > 2 && (is_on_first_wall_end || aim::misses(pointer, first) < 1.5 * aim::REACH)
    {
        first
    } else {
        raw
    };
    let mut plan = Plan::at(scene, last.y, own);
    plan.corners.extend(corners);
    let aim = plan.aim(session, pointer, raw, Some(last));
    Some(run.typing.length().map_or(aim, |length| aim.at_length(last, length)))
}

/// Enter ends the wall at the length that was typed.
fn type_length(session: &mut Session, drawn: Drawn, key: Key) -> bool {
    let (units, pointer) = (session.units(), session.pointer());
    let Some(run) = &mut session[drawn] else { return false };
    match pointer.filter(|_| matches!(key, Key::Enter | Key::KeypadEnter) && run.typing.length().is_some()) {
        Some(pointer) => end_wall(session, drawn, &pointer),
        None => return run.typing.take_length(key, units),
    }
    true
}

fn end_wall(session: &mut Session, drawn: Drawn, pointer: &Pointer) {
    if let Some(run) = session[drawn].clone()
        && let Some(aim) = aimed(session, Some(&run), pointer)
    {
        let result = add_corner(session, drawn, run, aim, pointer);
        session.report(result);
    }
}

fn press(session: &mut Session, drawn: Drawn, &Press { pointer, clicks }: &Press) -> Box<dyn Drag> {
    let has_started = session[drawn].is_none();
    if let Some(aim) = aimed(session, None, &pointer).filter(|_| has_started && clicks < 2) {
        session[drawn] = Some(Run { start: aim.point, id: None, typing: Typing::default() });
    }
    Box::new(Pressed { drawn, from: pointer, to: pointer, has_started })
}

/// A corner is made where the button is let go, so that a drag draws a wall too.
struct Pressed {
    drawn: Drawn,
    from: Pointer,
    to: Pointer,
    has_started: bool,
}

impl Drag for Pressed {
    fn update(&mut self, _: &mut Session, pointer: &Pointer, _: f64) {
        self.to = *pointer;
    }

    fn key(&mut self, session: &mut Session, key: Key) {
        type_length(session, self.drawn, key);
    }

    fn finish(self: Box<Self>, session: &mut Session) {
        if !self.has_started || self.from.pixel.distance(self.to.pixel) > aim::REACH {
            end_wall(session, self.drawn, &self.to);
        }
    }

    fn cancel(self: Box<Self>, _: &mut Session) {}
}

fn is_at(corner: DVec3, aim: &Aim) -> bool {
    corner.xz().distance(aim.point.xz()) < 1e-4
}

fn add_corner(session: &mut Session, drawn: Drawn, run: Run, aim: Aim, pointer: &Pointer) -> CommandResult {
    let (corners, own) = (run.corners(session), run.entity(session));
    session[drawn] = None;
    if is_at(corners[corners.len() - 1], &aim) {
        return Ok(());
    }
    let closes = corners.len() > 2 && is_at(corners[0], &aim);
    let (height, thickness) = (session.settings.number(HEIGHT), session.settings.number(THICKNESS));
    let id = session.active_mut().edit(if closes { "Close Walls" } else { "Draw Wall" }, |edit| {
        let path = Path { smooth: false, closed: false, points: vec![DVec3::ZERO] };
        let parts = (Transform::at(run.start), Walls { height, thickness, ..Walls::default() }, path);
        let entity = own.map_or_else(|| edit.spawn("Walls", None, parts), Ok)?;
        let point = point_in(&longshot_scene::world_transform(edit, entity), aim.point).unwrap_or_default();
        edit.update::<Path>(entity, |path| match closes {
            true => path.closed = true,
            false => path.points.push(point.map(aim::dusted)),
        })?;
        Ok(edit.id(entity))
    })?;
    session.selection.set([id]);
    session[drawn] =
        (!closes && !aim.joins).then_some(Run { id: Some(id), typing: Typing::default(), ..run });
    let top = run.start + DVec3::Y * height;
    if closes && pointer.view.keeps(top) && pointer.ray().origin.y > top.y {
        session.cut_plan(pointer.viewport, run.start);
        let keys = session.keymap.label("section");
        session.notify(format!("The room has a floor and a ceiling, which the section ({keys}) cuts away"));
    }
    Ok(())
}

fn draw(session: &Session, drawn: Drawn, overlay: &mut Overlay) {
    let Some(pointer) = session.pointer().filter(|pointer| pointer.viewport == overlay.viewport()) else {
        return;
    };
    let Some(aim) = aimed(session, session[drawn].as_ref(), &pointer) else { return };
    aim.draw(overlay);
    let Some(run) = &session[drawn] else {
        return aim::say(overlay, &pointer, "Click where the wall starts");
    };
    let corners = run.corners(session);
    let (from, to) = (corners[corners.len() - 1], aim.point);
    let side = (to - from).cross(DVec3::Y).normalize_or_zero() * session.settings.number(THICKNESS) / 2.0;
    let up = DVec3::Y * session.settings.number(HEIGHT);
    overlay.polygon(&[from - side, to - side, to + side, from + side], Color::HOT.faded(0.7));
    overlay.polygon(&[from, to, to + up, from + up], Color::HOT.faded(0.15));
    overlay.polyline([from, from + up, to + up, to], Stroke::new(Color::HOT.faded(0.7), 1.0));
    let length = session.units().length(from.distance(to));
    let advice = match corners.len() > 2 && is_at(corners[0], &aim) {
        true => ": click to close the room",
        false if aim.joins && !is_at(from, &aim) => ": click to end on this wall",
        false => "",
    };
    aim::say(overlay, &pointer, length + advice);
    aim::echo(overlay, &pointer, &run.typing);
}
