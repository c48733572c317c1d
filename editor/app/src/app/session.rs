//! The door to the editor's session.

use longshot_session::control::MethodResult;
use longshot_session::document::Document;
use longshot_session::overlay::Overlay;
use longshot_session::{Command, Session, Setting, State, ViewportTool};
use serde::de::DeserializeOwned;

use super::App;

impl App {
    /// Keeps `initial` in the session, for panels, tools and commands to share as `session[state]`.
    pub fn add_state<T: Default>(&mut self, initial: T) -> State<T> {
        let state = State::default();
        self.add_setup(move |session| session[state] = initial);
        state
    }

    /// Adds a command to its menu, the palette, the keymap and the control channel's `run`.
    pub fn add_command(&mut self, command: Command) -> &mut Self {
        self.add_setup(|session| session.commands.add(command))
    }

    /// Adds a method to the control channel. Its parameters are read into a `P`.
    pub fn add_method<P: DeserializeOwned>(
        &mut self,
        name: &'static str,
        method: impl Fn(&mut Session, P) -> MethodResult + 'static,
    ) -> &mut Self {
        self.add_setup(move |session| session.add_method(name, method))
    }

    /// Adds a setting to the user's file, the settings page and the control channel's `setting`.
    pub fn add_setting<T: 'static>(&mut self, setting: Setting<T>) -> &mut Self {
        self.add_setup(move |session| session.settings.declare(&setting))
    }

    /// Adds a tool, with the command that picks it up and puts it down.
    pub fn add_tool(&mut self, tool: ViewportTool) -> &mut Self {
        self.add_setup(|session| session.add_tool(tool))
    }

    /// Draws over each viewport that shows helpers, whichever tool is in hand.
    pub fn add_overlay(&mut self, draw: impl FnMut(&Session, &mut Overlay) + 'static) -> &mut Self {
        self.add_setup(|session| session.hooks.overlay.push(draw))
    }

    /// Calls `step` once a frame, with the seconds since the last. Slow work belongs in [`Session::start_job`].
    pub fn add_step(&mut self, step: impl FnMut(&mut Session, f64) + 'static) -> &mut Self {
        self.add_setup(|session| session.hooks.step.push(step))
    }

    /// Runs `setup` when the editor starts, before it opens a file. Commands that have no editor do not run it.
    pub fn add_setup(&mut self, setup: impl FnOnce(&mut Session) + 'static) -> &mut Self {
        self.setups.push(Box::new(|session| {
            setup(session);
            Ok(())
        }));
        self
    }

    /// Gives a new session what the plugins have added.
    pub(crate) fn prepare(&mut self, session: &mut Session) -> anyhow::Result<()> {
        session.document = Document::new(self.engine()?.scene().with_automatic_exposure());
        self.setups.drain(..).try_for_each(|setup| setup(session))
    }
}

#[cfg(test)]
mod tests {
    use longshot_session::{Folders, control};

    use crate::prelude::*;

    const TERMS: Setting<f64> = Setting::number("sums.terms", "Terms", 3.0, 0.0..=100.0);

    #[derive(Default)]
    struct Sums {
        steps: u32,
        total: Option<u32>,
    }

    fn sums(app: &mut App) {
        let sums = app.add_state(Sums { steps: 10, total: None });
        let add_up = Command::new("add_up", "Add Up", move |session| {
            let terms = session.settings.number(TERMS) as u32;
            session.start_job(
                Job::new("Adding up", Purpose::Display),
                move |_| (1..=terms).sum(),
                move |session, total| {
                    session[sums].total = Some(total);
                    Ok(())
                },
            );
            Ok(())
        });
        app.add_setting(TERMS)
            .add_command(add_up)
            .add_step(move |session, _| session[sums].steps += 1)
            .add_method("sums", move |session, Nothing {}| {
                Ok(json!([session[sums].steps, session[sums].total]))
            })
            .add_overlay(move |session, overlay| {
                let ahead = overlay.view().position + overlay.view().forward();
                session[sums]
                    .total
                    .iter()
                    .for_each(|total| overlay.label(ahead, total.to_string(), Color::WHITE));
            });
    }

    #[test]
    fn a_plugin_shares_one_state_among_a_job_a_step_a_method_and_an_overlay() {
        let home = tempfile::tempdir().unwrap();
        let session = &mut Session::new(Folders::under(&home));
        App::bare().plugin(sums).prepare(session).unwrap();
        let (wake, woken) = std::sync::mpsc::channel();
        session.set_waker(move || _ = wake.send(()));
        let call = |session: &mut Session, method: &str, params: Value| {
            let request = json!({"id": 1, "method": method, "params": params}).to_string();
            let reply = control::handle(session, request.as_bytes(), &mut ()).unwrap();
            serde_json::from_str::<Value>(&reply).unwrap()["result"].take()
        };
        let shapes = |session: &Session| session.overlay(session.viewports.main()).shapes().len();

        call(session, "setting", json!({"key": "sums.terms", "value": 4}));
        call(session, "run", json!({"command": "add_up"}));
        woken.recv_timeout(std::time::Duration::from_secs(60)).unwrap();
        assert_eq!((call(session, "sums", json!({})), shapes(session)), (json!([10, null]), 0));
        session.step(0.0);
        assert_eq!((call(session, "sums", json!({})), shapes(session)), (json!([11, 10]), 1));
    }
}
