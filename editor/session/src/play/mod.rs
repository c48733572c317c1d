//! Play: systems and the timeline at a fixed tick, in the scene itself. Stop puts back what they overwrote.

#[cfg(test)]
mod tests;

use std::panic::{AssertUnwindSafe, catch_unwind};

use longshot_ecs::{Schedule, Tick, Uuid};
use longshot_scene::Stage;
use longshot_scene::timeline::{Animator, main_camera};

use crate::camera::EditorCamera;
use crate::keymap::ActionKind;
use crate::timeline::{Playback, playhead};
use crate::{Command, CommandResult, Selection, Session, ViewportId};

/// The length of a tick.
pub const TICK_SECONDS: f64 = 1.0 / 60.0;
const NOT_RUNNING: &str = "Play is not running";
/// After a slow frame the game slows down, rather than falling further behind by catching up.
const MOST_TICKS_A_STEP: f64 = 15.0;

/// Whether Play is running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlayState {
    /// Edits last.
    Stopped,
    /// The scene is ticking.
    Playing,
    /// The scene waits for the next tick.
    Paused,
}

impl PlayState {
    /// Its name in the control channel.
    pub fn name(self) -> &'static str {
        match self {
            Self::Stopped => "stopped",
            Self::Playing => "playing",
            Self::Paused => "paused",
        }
    }
}

#[derive(Default)]
pub(crate) struct Play {
    run: Option<Run>,
}

struct Run {
    paused: bool,
    ticks: u64,
    /// Ticks that are due but not yet taken; less than one after a step.
    due: f64,
    /// What was on at any time since the last tick, so that a tap between ticks counts.
    held: Vec<String>,
    before: Before,
}

/// What Stop gives back.
struct Before {
    playback: Playback,
    /// The keyed properties that showed a value set by hand.
    held: Vec<(Uuid, String)>,
    selection: Selection,
    cameras: Vec<(ViewportId, EditorCamera)>,
}

impl Session {
    /// Whether Play is running.
    pub fn play_state(&self) -> PlayState {
        match &self.play.run {
            None => PlayState::Stopped,
            Some(run) if run.paused => PlayState::Paused,
            Some(_) => PlayState::Playing,
        }
    }

    /// The systems that run on each tick of Play, and some of them while editing.
    pub fn systems(&self) -> &Schedule<Stage> {
        &self.document.systems
    }

    /// In Play, systems find the keymap's held actions in the [`Actions`](longshot_scene::play::Actions) singleton.
    pub fn systems_mut(&mut self) -> &mut Schedule<Stage> {
        &mut self.document.systems
    }
}

/// Adds Play's commands, its step and the built-in behaviours.
pub fn register(session: &mut Session) {
    let added = longshot_scene::play::add_behaviours(session.systems_mut());
    session.report(added.map_err(Into::into));
    session.hooks.step.push(step);
    session.hooks.document_replaced.push(|session| session.play.run = None);
    let running = |session: &Session| session.play_state() != PlayState::Stopped;
    let commands = [
        Command::new("play", "Play", |session| set_paused(session, false))
            .help("Run the systems and the timeline. Every change lasts until Stop.")
            .keys(&["F5"])
            .checked(|session| session.play_state() == PlayState::Playing),
        Command::new("pause", "Pause", |session| set_paused(session, true))
            .help("Hold the running scene still.")
            .keys(&["F6"])
            .needs(running, NOT_RUNNING)
            .checked(|session| session.play_state() == PlayState::Paused),
        Command::new("step", "Step", |session| set_paused(session, true).and_then(|()| tick(session)))
            .help("Run a single tick, and pause.")
            .keys(&["F7"]),
        Command::new("stop", "Stop", stop)
            .help("Put the scene back as it was before Play.")
            .keys(&["F8"])
            .needs(running, NOT_RUNNING),
        Command::new("step_out", "Step Out and Fly", |session| {
            session.timeline.playback.stepped_out ^= true;
            Ok(())
        })
        .help("During Play, switch between the scene's camera and the editor's.")
        .group(1)
        .keys(&["F9"])
        .needs(running, NOT_RUNNING)
        .needs(|session| main_camera(session.active().world()).is_some(), "the scene has no camera")
        .checked(|session| session.timeline.playback.stepped_out),
    ];
    commands.into_iter().for_each(|command| session.commands.add(command.menu("Play")));
}

/// Starts Play if it is stopped.
fn set_paused(session: &mut Session, paused: bool) -> CommandResult {
    if session.play_state() == PlayState::Stopped {
        start(session);
    }
    session.play.run.iter_mut().for_each(|run| run.paused = paused);
    Ok(())
}

fn start(session: &mut Session) {
    crate::timeline::leave_cameras(session);
    session.release_mouse();
    let mut playback = Playback::new(Animator::live());
    let edited = session.clock();
    playback.running = Some(0.0);
    playback.timeline.update(|clock| {
        clock.set_paused(false);
        clock.set_speed(edited.speed());
        clock.set_looping(edited.is_looping());
    });
    let before = Before {
        held: playhead::held(session),
        playback: std::mem::replace(&mut session.timeline.playback, playback),
        selection: session.selection.clone(),
        cameras: session.viewports.iter().map(|viewport| (viewport.id, viewport.camera.clone())).collect(),
    };
    session.document.start_running();
    session.play.run = Some(Run { paused: false, ticks: 0, due: 0.0, held: Vec::new(), before });
    session.pose_scene();
}

fn stop(session: &mut Session) -> CommandResult {
    crate::timeline::leave_cameras(session);
    session.release_mouse();
    let restored = session.document.stop_running();
    if session.document.is_running() {
        session.play.run.iter_mut().for_each(|run| run.paused = true);
        return restored
            .map_err(|error| format!("Stop failed: {error}. Save the scene, and open it again").into());
    }
    let Some(Run { before, .. }) = session.play.run.take() else { return Ok(()) };
    session.timeline.playback = before.playback;
    // The earlier one would take what Stop has written for edits by hand.
    session.timeline.playback.animator = Animator::new();
    playhead::hold_again(session, before.held);
    session.selection.set(before.selection.ids());
    for (id, camera) in before.cameras {
        if let Some(viewport) = session.viewports.get_mut(id) {
            viewport.camera = camera;
        }
    }
    crate::timeline::leave_cameras(session);
    session.request_frame();
    Ok(restored?)
}

fn step(session: &mut Session, dt: f64) {
    if session.play_state() != PlayState::Playing {
        return;
    }
    let on = session
        .keymap
        .actions()
        .filter(|action| action.kind == ActionKind::Held && session.is_held(&action.id));
    let on: Vec<_> = on.map(|action| action.id.clone()).collect();
    let Some(run) = &mut session.play.run else { return };
    // Someone who has stepped out is flying with those keys, not playing.
    let on = if session.timeline.playback.stepped_out { Vec::new() } else { on };
    run.due = (run.due + dt / TICK_SECONDS).min(MOST_TICKS_A_STEP);
    let ticks = run.due as u32;
    run.due = run.due.fract();
    for index in 0..ticks.max(1) {
        if let Some(run) = &mut session.play.run {
            run.held.extend(on.iter().cloned());
        }
        if index < ticks
            && let Err(error) = tick(session)
        {
            return session.report(Err(error));
        }
    }
    session.request_frame();
}

/// One tick. A system that fails or panics ends Play.
fn tick(session: &mut Session) -> CommandResult {
    let _span = tracing::trace_span!("play tick").entered();
    let Some(run) = &mut session.play.run else { return Ok(()) };
    run.ticks += 1;
    let (time, mut held) = (run.ticks as f64 * TICK_SECONDS, std::mem::take(&mut run.held));
    held.sort();
    held.dedup();

    let playback = &mut session.timeline.playback;
    playback.fit_duration();
    playback.timeline.tick(TICK_SECONDS);
    playback.running = Some(time);
    // Behaviours follow what is animated. Without any, the scene need only catch up once a frame.
    if playback.animator.duration() > 0.0 {
        session.pose_scene();
    }

    // A panic may leave a tick half done, and Stop takes that back with the rest.
    let outcome =
        catch_unwind(AssertUnwindSafe(|| session.document.tick(held, Tick::new(time, TICK_SECONDS))));
    let failure = match outcome {
        Ok(Ok(())) => return Ok(()),
        Ok(Err(error)) => error.to_string(),
        Err(panic) => {
            let text =
                panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            format!("a system panicked: {}", text.unwrap_or("no message"))
        }
    };
    stop(session)?;
    Err(format!("Play stopped after {time:.2} s, because {failure}").into())
}
