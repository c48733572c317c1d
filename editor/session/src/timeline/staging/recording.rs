//! Recording the editor's view as it is flown. The timeline runs meanwhile, so that what moves can be followed.

use longshot_scene::timeline::{FlightSample, keys_of_flight};

use super::{CAMERA_MENU, flight};
use crate::{Command, CommandResult, Notice, Session, State, ViewportId};

const ID: &str = "record_flight";
/// A recording that nobody stops ends after this many seconds.
const LONGEST: f64 = 600.0;

struct Recording {
    viewport: ViewportId,
    /// Where on the timeline it goes.
    start: f64,
    /// It waits at the first until the view moves.
    samples: Vec<FlightSample>,
}

type Recorder = State<Option<Recording>>;

pub(super) fn register(session: &mut Session) {
    let recorder = Recorder::default();
    let toggle = move |session: &mut Session| match session[recorder].take() {
        Some(recording) => finish(session, recording),
        None => begin(session, recorder),
    };
    let command = Command::new(ID, "Record Flight", toggle)
        .help("Fly, and have the flight turned into a few smooth keys. It starts when the view moves.")
        .checked(move |session| session[recorder].is_some());
    session.commands.add(command.menu(CAMERA_MENU).group(1).keys(&["Ctrl+Shift+K"]));
    session.hooks.step.push(move |session, dt| step(session, recorder, dt));
    session
        .hooks
        .escape
        .push(move |session| session[recorder].is_some().then(|| session.invoke(ID)).is_some());
    session.hooks.document_replaced.push(move |session| session[recorder] = None);
}

fn sample(session: &Session, viewport: ViewportId, time: f64) -> Option<FlightSample> {
    let camera = &session.viewports.get(viewport)?.camera;
    Some(FlightSample {
        time,
        position: camera.view().position,
        rotation: camera.view().rotation,
        fov: camera.fov(),
    })
}

fn is_same_view(a: &FlightSample, b: &FlightSample) -> bool {
    FlightSample { time: a.time, ..*b } == *a
}

fn begin(session: &mut Session, recorder: Recorder) -> CommandResult {
    if session.document.is_running() {
        return Err("Stop Play first: its changes do not last".into());
    }
    crate::timeline::leave_cameras(session);
    let (viewport, start) = (session.viewports.active().id, flight::start(session));
    session.update_clock(|clock| clock.set_paused(true));
    session.seek(start);
    session[recorder] =
        Some(Recording { viewport, start, samples: Vec::from_iter(sample(session, viewport, 0.0)) });
    session.notices.post(Notice::new("Recording starts when the view moves").with_action("Stop", ID));
    Ok(())
}

fn step(session: &mut Session, recorder: Recorder, dt: f64) {
    let Some(Recording { viewport, start, samples }) = &session[recorder] else { return };
    let Some(last) = samples.last() else { return };
    let Some(now) = sample(session, *viewport, last.time + dt).filter(|now| now.time <= LONGEST) else {
        return session.invoke(ID);
    };
    if samples.len() == 1 && is_same_view(last, &now) {
        return;
    }
    let (start, is_new_second) = (*start, samples.len() == 1 || now.time.floor() > last.time.floor());
    session[recorder].iter_mut().for_each(|recording| recording.samples.push(now));
    session.seek(start + now.time);
    if is_new_second {
        let text = format!("Recording, {:.0} s: {} to stop", now.time, session.keymap.label(ID));
        session.notices.post(Notice::new(text).with_action("Stop", ID));
    }
}

fn finish(session: &mut Session, Recording { start, mut samples, .. }: Recording) -> CommandResult {
    // The time that it took to reach for the key is no part of the flight.
    while matches!(&samples[..], [.., before, last] if is_same_view(before, last)) {
        samples.pop();
    }
    if samples.len() < 2 {
        session.notify("Nothing was recorded: the view did not move");
        return Ok(());
    }
    flight::add(session, "Record flight", start, keys_of_flight(&samples))
}
