//! The timeline's part of the control channel.

use longshot_scene::components::Camera;
use longshot_scene::timeline::main_camera;
use serde::Deserialize;
use serde_json::json;

use super::film;
use crate::Session;
use crate::control::{MethodError, MethodResult};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Sample {
    camera: Option<String>,
    time: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Seek {
    time: f64,
}

pub(super) fn register(session: &mut Session) {
    session.add_method("sample", sample);
    session.add_method("seek", |session, Seek { time }| {
        if time < 0.0 {
            return Err(MethodError::bad_parameter("time must not be negative"));
        }
        session.seek(time);
        Ok(serde_json::Value::Null)
    });
    session.add_state_field("timeline", |session| {
        let clock = session.clock();
        json!({
            "time": clock.time(),
            "frame": film::format(session).frame_at(clock.time()),
            "duration": film::length(session),
            "playing": !clock.is_paused(),
            "preview": super::preview::is_on(session),
        })
    });
}

fn sample(session: &mut Session, Sample { camera, time }: Sample) -> MethodResult {
    let world = session.active().world();
    let camera = match (camera, film::showing(session, time)) {
        (Some(name), _) => world.lookup(&name)?,
        (None, Some(showing)) => {
            let number = showing.shot.index + 1;
            world.entity(showing.shot.camera).ok_or_else(|| format!("shot {number} has no Camera"))?
        }
        (None, None) => main_camera(world).ok_or_else(|| "the scene has no Camera".to_owned())?,
    };
    let name = world.path(camera);
    let lens = |session: &Session| {
        let scene = session.active().scene();
        Some((scene.view_of(camera)?, scene.posed::<Camera>(camera)?.zoomed_fov()))
    };
    let (view, fov) = session.posed_at(time, lens).ok_or_else(|| format!("'{name}' has no Camera"))?;
    Ok(json!({"position": view.position, "forward": view.forward(), "up": view.up(), "fov": fov}))
}
