//! The control channel's methods that need the window or the GPU. The session answers the rest.

use std::path::PathBuf;

use anyhow::{Context, bail};
use longshot_gpu::Fault;
use longshot_session::Session;
use longshot_session::control::{self, MethodError, MethodResult, Nothing};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{Display, Editor};
use crate::diagnostics::describe;
use crate::graphics::Finish;
use crate::outputs;
use crate::platform::Usage;
use crate::ui::probe;

const FAULTS: [(&str, Fault); 8] = [
    ("device_lost", Fault::DeviceLost),
    ("device_hung", Fault::DeviceHung),
    ("out_of_memory", Fault::OutOfMemory),
    ("surface_lost", Fault::SurfaceLost),
    ("out_of_date_at_acquire", Fault::OutOfDateAtAcquire),
    ("out_of_date_at_present", Fault::OutOfDateAtPresent),
    ("suboptimal", Fault::Suboptimal),
    ("empty_surface", Fault::EmptySurface),
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Screenshot {
    path: PathBuf,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Inject {
    fault: String,
    times: Option<u8>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Widget {
    id: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Widgets {
    #[serde(default)]
    prefix: String,
}

pub(super) fn register(session: &mut Session) {
    add(session, "state", |editor, session, Nothing {}| {
        // A failure has been noted, and ends the editor after the reply.
        _ = editor.catch_up(session);
        let profile = &session[editor.states.profile];
        Ok(control::state(session, profile.frames, profile.uploaded_bytes))
    });
    add(session, "screenshot", Editor::save_screenshot);
    add(session, "settle", |editor, session, Nothing {}| {
        editor.drive(|editor| editor.settle(session)).map(|()| Value::Null)
    });
    add(session, "window", |editor, session, Nothing {}| editor.describe_window(session));
    add(session, "widget", |_, _, params| widget(params));
    add(session, "widgets", |_, _, params| widgets(params));
    add(session, "statistics", |editor, session, Nothing {}| editor.statistics(session));
    session.set_host_step(|editor: &mut Editor, session| {
        matches!(editor.display, Display::Windowed(_)) && {
            // Other requests wait their turn, and must not end the sleep.
            let channel = editor.channel.take();
            if editor.pace.is_idle() && session.needs_frame() {
                editor.pace.step_now();
            }
            editor.sleep(session);
            editor.channel = channel;
            editor.drive(|editor| editor.step(session, Finish::Interactive)).is_ok()
        }
    });
    session.add_host_method("inject", Editor::inject);
    add(session, "quit", |editor, _, Nothing {}| {
        editor.hang_up();
        Ok(Value::Null)
    });
}

/// Adds a method whose error is told with its causes.
fn add<P: DeserializeOwned + 'static>(
    session: &mut Session,
    name: &str,
    method: fn(&mut Editor, &mut Session, P) -> anyhow::Result<Value>,
) {
    session.add_host_method(name, move |editor, session, params| {
        Ok(method(editor, session, params).map_err(|error| describe(&error))?)
    });
}

fn widget(Widget { id }: Widget) -> anyhow::Result<Value> {
    let found = probe::find(&id).into_iter().rfind(|(found, _)| *found == id);
    Ok(json!(found.map(|(_, rect)| [
        rect.min[0],
        rect.min[1],
        rect.max[0] - rect.min[0],
        rect.max[1] - rect.min[1]
    ])))
}

fn widgets(Widgets { prefix }: Widgets) -> anyhow::Result<Value> {
    Ok(probe::find(&prefix).into_iter().map(|(id, _)| id).collect())
}

impl Editor {
    /// Runs steps of the editor, whose failure is the editor's as well as the request's.
    fn drive<T>(&mut self, steps: impl FnOnce(&mut Editor) -> anyhow::Result<T>) -> anyhow::Result<T> {
        steps(self).map_err(|error| anyhow::anyhow!(describe(self.fatal.insert(error))))
    }

    /// Draws what earlier requests changed, so that counters include it.
    fn catch_up(&mut self, session: &mut Session) -> anyhow::Result<()> {
        // Without a window and without a GPU, nothing is ever drawn, and all else works.
        if !self.pace.is_undrawn() || self.open_headless_graphics().is_err() {
            return Ok(());
        }
        let finish = match self.display {
            Display::Windowed(_) => Finish::Interactive,
            Display::Headless { .. } => Finish::Unseen,
        };
        self.drive(|editor| editor.step(session, finish))
    }

    fn save_screenshot(
        &mut self,
        session: &mut Session,
        Screenshot { path }: Screenshot,
    ) -> anyhow::Result<Value> {
        let inputs = session.document.inputs();
        let to = outputs::checked(&inputs, &path)?;
        self.open_headless_graphics()?;
        let ([width, height], rgba) =
            self.drive(|editor| editor.screenshot(session))?.context("nothing could be drawn")?;
        longshot_formats::save_image(to, width, height, &rgba)?;
        Ok(Value::Null)
    }

    fn describe_window(&self, session: &Session) -> anyhow::Result<Value> {
        let Display::Windowed(screen) = &self.display else { bail!("there is no window") };
        Ok(json!({
            "size": screen.window.size(),
            "scale": session.input.scale,
            "minimised": screen.window.is_minimised(),
            "text_input": screen.window.takes_text(),
            "asleep": self.pace.is_idle(),
        }))
    }

    fn statistics(&mut self, session: &mut Session) -> anyhow::Result<Value> {
        self.catch_up(session)?;
        let graphics = self.graphics.as_mut().context("there is no GPU")?;
        graphics.gpu.wait_idle()?;
        graphics.read_counters(session, self.states.profile);
        let reading = session[self.states.pictures].reading(session.viewports.active().id);
        let metered_ev100 = reading.and_then(|reading| reading.ev100);
        let profile = &mut session[self.states.profile];
        profile.read_device(&graphics.gpu);
        let passes = profile.passes.passes.iter();
        let culling = profile.scene.culling;
        Ok(json!({
            "device": profile.device_name,
            "vulkan_objects": profile.device.objects,
            "gpu_bytes": profile.device.total_memory(),
            "peak_resident_bytes": Usage::now().peak_bytes,
            "metered_ev100": metered_ev100,
            "draws": profile.scene.draws,
            "triangles": profile.scene.triangles,
            "instances": {"drawn": culling.drawn, "outside": culling.outside, "too_small": culling.too_small, "occluded": culling.occluded},
            "passes": passes.map(|pass| json!({"name": pass.name, "ms": pass.milliseconds, "draws": pass.draws})).collect::<Value>(),
            "spans": profile.spans.iter().map(|span| json!({"name": span.name, "ms": span.milliseconds})).collect::<Value>(),
            "faults_waiting": self.recovery.faults.len() + usize::from(graphics.gpu.has_fault_waiting()),
        }))
    }

    fn inject(&mut self, session: &mut Session, Inject { fault, times }: Inject) -> MethodResult {
        assert!(fault != "panic", "a panic was injected");
        let Some(&(_, fault)) = FAULTS.iter().find(|known| known.0 == fault) else {
            let known = FAULTS.map(|known| known.0).join(", ");
            return Err(MethodError::bad_parameter(format!(
                "there is no fault '{fault}'; choose from {known}"
            )));
        };
        self.open_headless_graphics().map_err(|error| describe(&error))?;
        self.recovery.faults.extend(std::iter::repeat_n(fault, times.unwrap_or(1).into()));
        self.graphics.iter_mut().for_each(crate::graphics::Graphics::release_views);
        session.request_frame();
        Ok(Value::Null)
    }
}
