//! The timeline's part of the control channel.

use longshot_scene::components::Camera;
use serde::Deserialize;
use serde_json::json;

use crate::Session;
use crate::control::{MethodError, MethodResult};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Sample {
    camera: String,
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
            "duration": session.animator().duration(),
            "playing": !clock.is_paused(),
            "preview": super::preview::is_on(session),
        })
    });
}

fn sample(session: &mut Session, Sample { camera: name, time }: Sample) -> MethodResult {
    let camera = session.active().world().lookup(&name)?;
    let lens = |session: &Session| {
        let scene = session.active().scene();
        Some((scene.view_of(camera)?, scene.posed::<Camera>(camera)?.zoomed_fov()))
    };
    let (view, fov) = session.posed_at(time, lens).ok_or_else(|| format!("'{name}' has no Camera"))?;
    Ok(json!({"position": view.position, "forward": view.forward(), "up": view.up(), "fov": fov}))
}
