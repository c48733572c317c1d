//! The editor's exports, which are drawn one after the other. One that fails does not stop the rest.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use longshot_session::{CommandResult, Notice, Session, State};

use super::Destination;
use super::job::{Job, Snapshot};
use crate::diagnostics::describe;

#[derive(Default)]
pub(crate) struct Queue {
    /// With how each ended, in words.
    pub(crate) ended: Vec<(Order, Result<String, String>)>,
    pub(crate) running: Option<(Order, Job)>,
    pub(crate) waiting: VecDeque<(Order, Snapshot)>,
}

#[derive(Clone)]
pub(crate) struct Order {
    pub(crate) path: PathBuf,
    /// What it is of, in a few words.
    pub(crate) about: String,
    pub(crate) moments: Moments,
}

#[derive(Clone)]
pub(crate) enum Moments {
    Still(f64),
    Film { frames: RangeInclusive<u32>, resume: bool },
}

pub(crate) fn add(
    session: &mut Session,
    queue: State<Queue>,
    order: Order,
    snapshot: Snapshot,
) -> CommandResult {
    let Queue { running, waiting, .. } = &mut session[queue];
    let mut others = running.iter().map(|own| &own.0).chain(waiting.iter().map(|own| &own.0));
    if others.any(|other| other.path == order.path) {
        return Err(format!("{} is in the queue already; choose another name", order.path.display()).into());
    }
    waiting.push_back((order, snapshot));
    start_next(session, queue);
    Ok(())
}

fn start_next(session: &mut Session, queue: State<Queue>) {
    let Queue { running, waiting, .. } = &mut session[queue];
    let Some((order, snapshot)) = waiting.pop_front_if(|_| running.is_none()) else { return };
    let Order { path, moments, .. } = order.clone();
    let count = match &moments {
        Moments::Still(_) => 1,
        Moments::Film { frames, .. } => (frames.end() - frames.start()).saturating_add(1),
    };
    let job = snapshot.start(
        session,
        count,
        move |export| match moments {
            Moments::Still(time) => export.still(time, &path),
            Moments::Film { frames, resume } => export.film(&Destination::of(&path), frames, resume),
        },
        move |session, result| finish(session, queue, result),
    );
    session[queue].running = Some((order, job));
}

fn finish(session: &mut Session, queue: State<Queue>, result: anyhow::Result<Option<()>>) {
    let Some((order, job)) = session[queue].running.take() else { return };
    let (progress, path) = (job.progress(), order.path.display());
    let outcome = match result {
        Ok(Some(())) if progress.total == 1 => Ok(format!("Exported {path}")),
        Ok(Some(())) => Ok(format!("Exported {} frames to {path}", progress.total)),
        Ok(None) => Ok(format!("Export cancelled after {} of {} frames", progress.done, progress.total)),
        Err(error) => Err(format!("The export failed: {}", describe(&error))),
    };
    session[queue].ended.push((order, outcome.clone()));
    session.notices.post(outcome.map_or_else(Notice::warning, Notice::new));
    start_next(session, queue);
}
