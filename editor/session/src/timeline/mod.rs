//! The editor's timeline: one clock for camera tracks, keyed properties and imported animations.
//!
//! This file holds the clock and poses the scene by it, and `transport` moves it. `track` edits camera keys,
//! `properties` keys anything else, and `playhead` edits what is animated. `selected` says which keys `sheet`,
//! `shaping` and `clipboard` act on. `film` and `shots` cut between cameras, `preview` and `pilot` look through one,
//! and `path` and `trail` draw tracks in the viewport.

mod auto_key;
mod camera_pose;
pub mod character;
mod clipboard;
mod commands;
mod control;
pub mod film;
mod path;
mod pilot;
pub mod playhead;
mod preview;
pub mod properties;
pub mod selected;
mod shaping;
pub mod sheet;
mod shots;
pub mod staging;
#[cfg(test)]
mod tests;
pub mod track;
mod trail;
mod transport;
mod turns;

use longshot_animation::{Clock, Timeline};
use longshot_ecs::{Entity, Uuid};
use longshot_scene::timeline::{Animation, Animator, Shot, Shots, Times};

use crate::{Session, ViewportId};
pub use path::Blocked;
pub use preview::Mix;

/// The clock, and what is picked, previewed and drawn of the timeline.
#[derive(Default)]
pub(crate) struct TimelineState {
    pub(crate) playback: Playback,
    film: film::Chosen,
    focus: track::Focus,
    selected: selected::Selected,
    preview: preview::Preview,
    pilot: pilot::Pilot,
    path: path::Drawn,
    trails: trail::Trails,
    turns: turns::Turns,
    copied_at: clipboard::CopiedAt,
    keys_automatically: bool,
    character: character::Current,
}

/// The shared clock, and what poses the active scene by it.
pub(crate) struct Playback {
    pub(crate) timeline: Timeline,
    pub(crate) animator: Animator,
    /// While Play runs, the seconds that it has run.
    pub(crate) running: Option<f64>,
    /// Whether the editor's camera is shown during Play, in place of the scene's.
    pub(crate) stepped_out: bool,
    /// A model that plays a clip on trial, by a clock of its own.
    audition: Option<(Uuid, String, Clock)>,
    /// How many steps of the history were in effect at the last pose.
    steps_done: usize,
    /// Where the film's range ends, as of the last look at it.
    end: f64,
}

impl Default for Playback {
    fn default() -> Self {
        Self::new(Animator::new())
    }
}

impl Playback {
    pub(crate) fn new(animator: Animator) -> Self {
        let mut timeline = Timeline::default();
        timeline.update(|clock| {
            clock.set_paused(true);
            clock.set_looping(true);
        });
        Self {
            timeline,
            animator,
            running: None,
            stepped_out: false,
            audition: None,
            steps_done: 0,
            end: 0.0,
        }
    }

    /// A playing clock ends with what is on it. A paused one has no end, so that keys can be set beyond.
    pub(crate) fn fit_duration(&mut self) {
        let in_play = self.running.is_some();
        let content = if in_play { self.animator.duration() } else { self.end };
        self.timeline.update(|clock| {
            let endless = clock.is_paused() || content == 0.0 || (in_play && !clock.is_looping());
            clock.set_duration(if endless { f64::INFINITY } else { content });
        });
    }

    fn times(&self) -> Times {
        let timeline = self.timeline.snapshot().time();
        Times { timeline, own: self.running.unwrap_or(timeline) }
    }
}

/// Adds the clock's step and the timeline's commands. It comes after the actions, whose Cut and Copy it extends.
pub fn register(session: &mut Session) {
    commands::register(session);
    control::register(session);
    character::register(session);
    session.hooks.step.push(step);
    session.hooks.paste.push(clipboard::paste);
    session.hooks.overlay.push(path::draw);
    session.hooks.overlay.push(trail::draw);
    session.hooks.escape.push(preview::leave);
    session.hooks.escape.push(pilot::leave);
    session.hooks.document_replaced.push(|session| {
        let preview = std::mem::take(&mut session.timeline.preview);
        session.timeline = TimelineState { preview, ..TimelineState::default() };
        preview::leave(session);
        session.pose_scene();
    });
}

fn step(session: &mut Session, dt: f64) {
    let (start, end) = film::range(session).into_inner();
    let playback = &mut session.timeline.playback;
    playback.end = end;
    let mut moving = false;
    if playback.running.is_none() && !playback.timeline.snapshot().is_paused() {
        playback.fit_duration();
        playback.timeline.update(|clock| transport::tick(clock, start, dt));
        moving = true;
    }
    if let Some((_, _, clock)) = &mut playback.audition {
        clock.tick(dt);
        moving |= !clock.is_paused();
    }
    if moving {
        session.request_frame();
    }
    film::remember(session);
    pilot::step(session);
    session.pose_scene();
    path::refresh(session);
    trail::refresh(session);
}

impl Session {
    /// A snapshot of the timeline's clock.
    pub fn clock(&self) -> Clock {
        self.timeline.playback.timeline.snapshot()
    }

    /// Pauses the timeline, or changes its speed or looping.
    pub fn update_clock(&mut self, change: impl FnOnce(&mut Clock)) {
        self.timeline.playback.end = *film::range(self).end();
        let playback = &mut self.timeline.playback;
        playback.timeline.update(change);
        playback.fit_duration();
        self.pose_scene();
        self.request_frame();
    }

    /// Moves the playhead.
    pub fn seek(&mut self, time: f64) {
        self.update_clock(|clock| {
            clock.set_duration(f64::INFINITY);
            clock.seek(time);
        });
    }

    /// What is animated in the active scene, as of the last step.
    pub fn animator(&self) -> &Animator {
        &self.timeline.playback.animator
    }

    /// Poses the active scene at the playhead. Every step does so; call it to see an edit's effect sooner.
    pub(crate) fn pose_scene(&mut self) {
        self.pose_scene_at(self.timeline.playback.times());
        preview::show(self);
    }

    fn pose_scene_at(&mut self, times: Times) {
        let (playback, document) = (&mut self.timeline.playback, &mut self.document);
        let steps_done = document.steps_done();
        let was_undone = steps_done < std::mem::replace(&mut playback.steps_done, steps_done);
        let audition = playback.audition.as_ref().and_then(|(id, clip, clock)| {
            // The clip is placed so that the playhead falls on the time of the trial.
            let start = times.timeline - clock.time();
            Some((
                document.world().entity(*id)?,
                Animation { clip: clip.clone(), start, ..Animation::default() },
            ))
        });
        document.pose(&mut playback.animator, times, audition, was_undone);
    }

    /// What `camera` sees at `time`, with the playhead left where it is. `None` if it is no Camera.
    pub(crate) fn sample_camera(&mut self, camera: Entity, time: f64) -> Option<Shot> {
        self.posed_at(time, |session| session.animator().shot(session.active().scene(), camera))
    }

    fn posed_at<R>(&mut self, time: f64, read: impl FnOnce(&Self) -> R) -> R {
        let shown = self.timeline.playback.times();
        self.pose_scene_at(Times {
            timeline: time,
            own: if self.document.is_running() { shown.own } else { time },
        });
        let result = read(self);
        self.pose_scene();
        result
    }

    /// The scene camera's shot that a viewport shows in place of its own view, if it does.
    pub fn shot_in(&self, viewport: ViewportId) -> Option<Shot> {
        let (shown_in, camera) = preview::shown_camera(self)?;
        self.animator().shot(self.active().scene(), camera).filter(|_| shown_in == viewport)
    }

    /// The selected Camera or the one that the selected film shows, for a picture-in-picture, unless a viewport
    /// already looks through one.
    pub fn inset_camera(&self) -> Option<(Entity, Shot)> {
        let inspected = track::inspected(self)?;
        let camera = match self.active().world().get::<Shots>(inspected) {
            Some(film) => self.active().world().entity(film.at(self.clock().time())?.shot.camera)?,
            None => inspected,
        };
        let shown = preview::shown_camera(self).is_some() || pilot::is_piloting(self);
        Some((camera, self.animator().shot(self.active().scene(), camera).filter(|_| !shown)?))
    }

    /// Has `model` loop one of its clips on trial, without editing the scene. `None` ends the trial.
    pub fn audition(&mut self, model: Uuid, clip: Option<&str>) {
        let root = self.active().world().entity(model);
        let clips = root.map_or(&[][..], |root| self.animator().clips(root));
        let audition = clips.iter().find(|known| Some(known.name()) == clip).map(|clip| {
            let mut clock = Clock::new(clip.duration());
            clock.set_looping(true);
            (model, clip.name().to_owned(), clock)
        });
        self.timeline.playback.audition = audition;
        self.request_frame();
    }

    /// The model and clip on trial, and their clock.
    pub fn auditioning(&mut self) -> Option<(Uuid, &str, &mut Clock)> {
        self.timeline.playback.audition.as_mut().map(|(model, clip, clock)| (*model, clip.as_str(), clock))
    }
}

/// Ends any preview or piloting, as before the active document changes.
pub(crate) fn leave_cameras(session: &mut Session) {
    pilot::leave(session);
    preview::leave(session);
}
