//! The tool that draws a path, a click for each point.

use glam::DVec2;
use longshot_ecs::{Entity, Uuid};
use longshot_scene::components::{Path, Transform};

use super::path_points::{self, INK};
use crate::overlay::{Color, Overlay, Shape, Stroke};
use crate::timeline::track;
use crate::{Clicked, CommandResult, Pointer, Press, Session, State, ViewportTool};

const ID: &str = "add_path";

/// The path that is being drawn.
type Drawn = State<Option<Uuid>>;

pub(super) fn register(session: &mut Session) {
    let drawn = Drawn::default();
    let tool = ViewportTool::new(ID, "Add Path", move |session, press| {
        let result = click(session, drawn, press);
        session.report(result);
        Some(Box::new(Clicked))
    });
    let help = "Click its points in the view. Double-click or Escape ends it, and a click on the first point closes it.";
    session
        .add_tool(tool.help(help).menu("Add").overlay(move |session, overlay| draw(session, drawn, overlay)));
    let command = session.commands.get(ID).cloned();
    command.into_iter().for_each(|command| session.commands.add(command.group(2)));
    session.hooks.step.push(move |session, _| {
        if session[drawn].is_some() && session.tool_in_hand() != Some(ID) {
            session[drawn] = None;
        }
    });
}

fn current(session: &Session, drawn: Drawn) -> Option<(Entity, Path)> {
    let entity = session.active().world().entity(session[drawn]?)?;
    Some((entity, session.active().world().cloned(entity)?))
}

fn would_close(session: &Session, entity: Entity, path: &Path, pointer: &Pointer) -> bool {
    path.points.len() > 2 && path_points::point_under(session, entity, pointer) == Some(0)
}

fn click(session: &mut Session, drawn: Drawn, Press { pointer, clicks }: &Press) -> CommandResult {
    let point = session.placement_at(pointer.viewport, pointer.pixel);
    let Some((entity, mut path)) = current(session, drawn) else {
        let parts = (Transform::at(point), Path { points: vec![Default::default()], ..Path::default() });
        let id = session
            .active_mut()
            .edit("Add Path", |edit| edit.spawn("Path", None, parts).map(|entity| edit.id(entity)))?;
        session[drawn] = Some(id);
        session.selection.set([id]);
        return Ok(());
    };
    let is_on_last = path_points::point_under(session, entity, pointer)
        .is_some_and(|index| index + 1 == path.points.len());
    if is_on_last && (*clicks > 1 || path.points.len() > 1) {
        session.put_down_tool();
        return Ok(());
    }
    if would_close(session, entity, &path, pointer) {
        path.closed = true;
        session.put_down_tool();
    } else {
        path.points.push(track::point_in(&session.active().scene().world_transform(entity), point));
    }
    Ok(session.active_mut().edit("Add path point", |edit| edit.set(entity, path))?)
}

fn draw(session: &Session, drawn: Drawn, overlay: &mut Overlay) {
    let Some(pointer) = session.pointer().filter(|pointer| pointer.viewport == overlay.viewport()) else {
        return;
    };
    let (point, mut text) =
        (session.placement_at(pointer.viewport, pointer.pixel), "Click where the path starts");
    if let Some((entity, path)) = current(session, drawn) {
        let frame = session.active().scene().world_transform(entity);
        let last = path.points.last().map_or(point, |last| frame.transform_point3(*last));
        overlay.line(last, point, Stroke::new(INK.faded(0.6), 1.5));
        text = if would_close(session, entity, &path, &pointer) {
            "Click to close it"
        } else {
            "Click to go on; Escape ends it"
        };
    }
    overlay.dot(point, 3.0, INK);
    let at = pointer.pixel + DVec2::new(20.0, 22.0);
    overlay.add(Shape::Text { at, anchor: DVec2::ZERO, text: text.into(), color: Color::WHITE });
}
