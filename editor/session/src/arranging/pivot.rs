//! Choosing the point that the selection turns, scales and mirrors about.

use glam::{DAffine3, DVec2, DVec3};
use longshot_scene::components::Pivot;
use longshot_scene::relative_to;
use rayon::prelude::*;

use super::arranging;
use crate::actions::shared::{NOTHING_MOVABLE, edit_selection, selected};
use crate::landmarks::Landmark;
use crate::overlay::{Color, Overlay, Shape};
use crate::tools::{ABOUT_CENTRE, Hull, Target, Tool, targets};
use crate::{Clicked, CommandResult, Session, State, ViewportTool};

const ID: &str = "set_pivot";
const MENU: &str = "Arrange/Pivot";

pub(super) fn register(session: &mut Session) {
    // The tool to go back to, which picking this one up forgets.
    let before = State::<Tool>::default();
    let tool = ViewportTool::new(ID, "Set Pivot", move |session, press| {
        let point = Landmark::or_place(session, &press.pointer).position;
        let result = set(session, |_| point);
        session.report(result);
        session.put_down_tool();
        session.tools.current = if session[before] == Tool::Select { Tool::Rotate } else { session[before] };
        Some(Box::new(Clicked))
    });
    session
        .add_tool(tool.help("Click the point to turn about. It snaps to vertices and edges.").overlay(draw));
    if let Some(command) = session.commands.get(ID).cloned() {
        let command = command.needs(|session| !session.selection.is_empty(), "nothing is selected");
        session.commands.add(command.menu(MENU).group(40).keys(&["Alt+O"]));
    }
    session.hooks.step.push(move |session, _| {
        if session.tool_in_hand().is_none() {
            session[before] = session.tools.current;
        }
    });
    let commands = [
        arranging("pivot_to_base", "Pivot to Base", 40, |session| set(session, Hull::base))
            .help("Put the pivot of each in the middle of its lowest side."),
        arranging("pivot_to_centre", "Pivot to Centre", 40, |session| set(session, Hull::centre))
            .help("Put the pivot of each in its middle."),
        arranging("reset_pivot", "Reset Pivot", 40, reset).help("Turn about the origin again."),
    ];
    commands.into_iter().for_each(|command| session.commands.add(command.menu(MENU)));
}

fn set(session: &mut Session, point: impl Fn(&Hull) -> DVec3 + Sync) -> CommandResult {
    let scene = session.active().scene();
    let pivot = |target: &Target| {
        let point = point(&Hull::of(scene, target.entity, target.placed.orientation()));
        let local = relative_to(&scene.world_transform(target.entity), &DAffine3::from_translation(point))?;
        Some((target.entity, Pivot { point: local.translation }))
    };
    let pivots: Vec<_> = targets(session).par_iter().filter_map(pivot).collect();
    if pivots.is_empty() {
        return Err(NOTHING_MOVABLE.into());
    }
    edit_selection(session, "Set the pivot of", |edit| {
        pivots.into_iter().try_for_each(|(entity, pivot)| edit.set(entity, pivot))
    })?;
    if session.settings.flag(ABOUT_CENTRE) {
        session.settings.set(ABOUT_CENTRE, false)?;
    }
    Ok(())
}

fn reset(session: &mut Session) -> CommandResult {
    let entities = Vec::from_iter(selected(session));
    Ok(edit_selection(session, "Reset the pivot of", |edit| {
        entities.into_iter().try_for_each(|entity| edit.remove::<Pivot>(entity))
    })?)
}

fn draw(session: &Session, overlay: &mut Overlay) {
    let Some(pointer) = session.pointer().filter(|pointer| pointer.viewport == overlay.viewport()) else {
        return;
    };
    Landmark::or_place(session, &pointer).draw(overlay);
    let (at, text) = (pointer.pixel + DVec2::new(20.0, 22.0), "Click the point to turn about".into());
    overlay.add(Shape::Text { at, anchor: DVec2::ZERO, text, color: Color::WHITE });
}
