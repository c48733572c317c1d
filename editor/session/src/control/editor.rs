//! The methods that drive the editor: its state, files, history, selection, camera, settings and commands.

use std::path::PathBuf;

use glam::{DVec2, DVec3};
use serde::Deserialize;
use serde_json::{Value, json};

use super::entities::paths;
use super::{MethodError, MethodResult, Nothing};
use crate::{Session, ViewportId};

/// How far from the origin the camera may be sent, in metres.
const REACH: f64 = 1e15;

pub(super) fn register(session: &mut Session) {
    session.add_method("state", |session, Nothing {}| Ok(state(session, 0, 0)));
    session.add_method("undo", |session, Nothing {}| {
        session.cancel_drag();
        Ok(session.undo()?.into())
    });
    session.add_method("redo", |session, Nothing {}| {
        session.cancel_drag();
        Ok(session.redo()?.into())
    });
    session.add_method("open", |session, Open { path }| Ok(session.open(&path).map(|()| Value::Null)?));
    session.add_method("save", save);
    session.add_method("select", select);
    session.add_method("view", view);
    session.add_method("pick", pick);
    session.add_method("setting", setting);
    session.add_method("run", |session, Run { command }| {
        if session.commands.get(&command).is_none() {
            return Err(MethodError::bad_parameter(format!("there is no command `{command}`")));
        }
        let saves = session.saves.asked;
        session.run_unasked(&command)?;
        session.methods.awaits_save = session.saves.asked != saves;
        Ok(Value::Null)
    });
    session.add_method("commands", |session, Nothing {}| {
        Ok(session.commands.iter().map(|command| command.id.as_str()).collect())
    });
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Open {
    path: PathBuf,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Save {
    path: Option<PathBuf>,
    #[serde(default)]
    overwrite: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Select {
    entities: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct View {
    eye: DVec3,
    target: DVec3,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Pick {
    at: DVec2,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Setting {
    key: String,
    value: Option<Value>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Run {
    command: String,
}

/// The result of the `state` method, given how many frames were drawn and how many bytes sent to the GPU.
pub fn state(session: &Session, frame: u64, uploaded_bytes: u64) -> Value {
    let (world, viewport) = (session.active().world(), session.viewports.main());
    let (camera, view, rect) = (&viewport.camera, viewport.camera.view(), viewport.rect);
    let whole_if_it_is =
        |number: f64| if number.fract() == 0.0 { json!(number as i64) } else { json!(number) };
    let rect = [rect.origin.x, rect.origin.y, rect.size.x, rect.size.y].map(whole_if_it_is);
    let mut state = json!({
        "frame": frame,
        "revision": world.revision(),
        "entities": world.len(),
        "selection": paths(world, session.selection.ids().filter_map(|id| world.entity(id))),
        "tool": session.tools.current.name(),
        "play": session.play_state().name(),
        "captured": session.captured(),
        "viewport": rect,
        "uploaded_bytes": uploaded_bytes,
        "camera": {
            "position": view.position,
            "forward": view.forward(),
            "up": view.up(),
            "fov": camera.fov(),
            "speed": camera.speed(),
            "pivot": camera.pivot(),
        },
        "file": session.document.source().map(|path| path.to_string_lossy()),
        "unsaved": session.document.is_unsaved(),
        "saving": session.is_saving(),
    });
    for (&name, value) in &session.methods.state_fields {
        state[name] = value(session);
    }
    state
}

fn save(session: &mut Session, Save { path, overwrite }: Save) -> MethodResult {
    let own = session.save_path().map(PathBuf::from);
    session.cancel_drag();
    let path = path.or(own).ok_or("the scene has no file yet: give a path")?;
    // The reply tells of a failure.
    session.start_save(&path, overwrite, |session, outcome| {
        outcome.inspect_err(|_| session.notices.dismiss()).or(Ok(()))
    })?;
    session.methods.awaits_save = true;
    Ok(Value::Null)
}

fn select(session: &mut Session, Select { entities }: Select) -> MethodResult {
    let world = session.active().world();
    let ids = entities
        .iter()
        .map(|name| Ok(world.id(world.lookup(name)?)))
        .collect::<longshot_ecs::Result<Vec<_>>>()?;
    session.cancel_drag();
    session.selection.set(ids);
    session.request_frame();
    Ok(Value::Null)
}

fn view(session: &mut Session, View { eye, target }: View) -> MethodResult {
    if eye.abs().max(target.abs()).max_element() > REACH {
        return Err(MethodError::bad_parameter(format!(
            "eye and target must be within {REACH:e} m of the origin"
        )));
    } else if !eye.distance_squared(target).is_normal() {
        return Err(MethodError::bad_parameter("eye and target must differ"));
    }
    session.viewports.main_mut().camera.look_at(eye, target);
    session.request_frame();
    Ok(Value::Null)
}

fn pick(session: &mut Session, Pick { at }: Pick) -> MethodResult {
    let is_inside = at.cmpge(DVec2::ZERO).all() && at.cmple(session.viewports.main().rect.size).all();
    let hit = is_inside.then(|| session.pick(ViewportId::MAIN, at)).flatten();
    Ok(hit.map_or(
        Value::Null,
        |hit| json!({"entity": session.active().world().path(hit.entity), "position": hit.position}),
    ))
}

fn setting(session: &mut Session, Setting { key, value }: Setting) -> MethodResult {
    let setting = session.settings.named(&key).map_err(MethodError::bad_parameter)?;
    if let Some(value) = value {
        session.settings.set_value(&setting, value).map_err(MethodError::bad_parameter)?;
        session.request_frame();
    }
    Ok(session.settings.value(&setting))
}
