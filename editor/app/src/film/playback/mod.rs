//! Playing a film full screen, at the display's pace. Once it is under way the loop allocates nothing.

mod projector;
#[cfg(test)]
mod tests;

use std::fmt;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Context;
use longshot_animation::{Clock, Player};
use longshot_scene::Scene;
use longshot_scene::components::Quality;
use longshot_scene::timeline::Animator;
use longshot_session::{Command, Request, Session};
use sdl2::event::Event;
use sdl2::keyboard::Keycode;

use self::projector::{Moment, Projector};
use super::{Set, Viewpoint, sound};
use crate::App;
use crate::graphics::{ExclusiveJob, Graphics};
use crate::platform::{Speaker, Track, Window};

/// How long the last frame stays.
const HOLD: Duration = Duration::from_millis(700);

/// What was played.
#[derive(Default)]
pub(crate) struct Report {
    /// On the timeline, and by the clock on the wall.
    played: f64,
    elapsed: f64,
    frames: u32,
    /// Whether it ended because the window was asked to close.
    closed: bool,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rate = f64::from(self.frames) / self.elapsed.max(1e-9);
        write!(f, "Played {:.1} s at an average of {rate:.*} FPS", self.played, usize::from(rate < 1.0))
    }
}

/// What to play.
pub(crate) struct Programme {
    pub(crate) viewpoint: Viewpoint,
    /// On the timeline.
    pub(crate) span: Range<f64>,
    /// `None` for the scene's.
    pub(crate) quality: Option<Quality>,
    pub(crate) sound: Option<Arc<dyn Track>>,
}

/// A scene that can be played.
pub(crate) trait Stage {
    /// Poses it at `time`, and tells the renderer.
    fn bring_to(&mut self, time: f64, graphics: &mut Graphics) -> anyhow::Result<(&Scene, &Animator)>;
}

impl Stage for Set {
    fn bring_to(&mut self, time: f64, graphics: &mut Graphics) -> anyhow::Result<(&Scene, &Animator)> {
        self.show(time, &mut graphics.renderer);
        Ok((&self.scene, &self.animator))
    }
}

impl Stage for Session {
    fn bring_to(&mut self, time: f64, graphics: &mut Graphics) -> anyhow::Result<(&Scene, &Animator)> {
        self.seek(time);
        graphics.follow(self);
        Ok((self.active().scene(), self.animator()))
    }
}

/// Plays until the end or Escape. The window is put back as it was, whatever happens.
pub(crate) fn play(
    window: &mut Window,
    graphics: &mut Graphics,
    speaker: &mut Speaker,
    programme: &Programme,
    stage: &mut dyn Stage,
) -> anyhow::Result<Report> {
    programme.sound.iter().for_each(|sound| speaker.prepare(sound));
    speaker.stop();
    window.set_fullscreen(true).context("the window cannot fill the screen")?;
    window.shape_cursor(None);
    let report = run(window, graphics, speaker, programme, stage);
    speaker.stop();
    window.shape_cursor(Some(imgui::MouseCursor::Arrow));
    window.set_fullscreen(false).and(report)
}

fn run(
    window: &mut Window,
    graphics: &mut Graphics,
    speaker: &mut Speaker,
    programme: &Programme,
    stage: &mut dyn Stage,
) -> anyhow::Result<Report> {
    let Range { start, end } = programme.span;
    // A track that loops is back at its start at the very end.
    let mut player = Player::new(Clock::new((end - start).next_down()));
    let (mut projector, mut report) = (Projector::default(), Report::default());
    // The clock starts once the first frame is up, since that one builds pipelines and uploads.
    let (mut last_frame, mut ended): (Option<Instant>, Option<Instant>) = (None, None);
    while ended.is_none_or(|ended| ended.elapsed() < HOLD) {
        while let Some(event) = window.next_event() {
            report.closed = matches!(event, Event::Quit { .. });
            if report.closed || matches!(event, Event::KeyDown { keycode: Some(Keycode::Escape), .. }) {
                return Ok(report);
            }
        }
        let time = start + player.clock().time();
        if let Some(sound) = programme.sound.as_ref().filter(|_| last_frame.is_some()) {
            speaker.play(sound, time, 1.0, end);
        }
        let (scene, animator) = stage.bring_to(time, graphics)?;
        let size = glam::UVec2::from(window.pixel_size()).max(glam::UVec2::ONE);
        graphics.present(window, |frame, renderer| {
            projector.draw(frame, renderer, programme, Moment { scene, animator, time }, size)
        })?;
        if ended.is_some() {
            continue;
        }
        let Some(before) = last_frame.replace(Instant::now()) else {
            graphics.gpu.wait_idle()?;
            last_frame = Some(Instant::now());
            continue;
        };
        let seconds = last_frame.map_or(0.0, |now| (now - before).as_secs_f64());
        report = Report {
            played: player.clock().time(),
            elapsed: report.elapsed + seconds,
            frames: report.frames + 1,
            ..report
        };
        ended = last_frame.filter(|_| player.clock().is_finished());
        player.tick(seconds);
    }
    Ok(report)
}

pub(super) fn plugin(app: &mut App) {
    let exclusive = app.shared::<ExclusiveJob>();
    let fullscreen = Command::new("play_fullscreen", "Play Fullscreen", move |session| {
        Viewpoint::current(session).check(session.active().scene())?;
        session[exclusive].0 = Some(play_in_editor);
        Ok(())
    });
    let fullscreen = fullscreen
        .help("Play the film on the whole screen, until its end or Escape.")
        .needs(|session| !session.document.is_running(), "Play is running")
        .needs(super::is_anything_to_show, "nothing is animated; add camera keys at two places");
    app.add_command(fullscreen.keys(&["F11"]).menu("Film").group(2));
}

fn play_in_editor(session: &mut Session, window: &mut Window, graphics: &mut Graphics) -> anyhow::Result<()> {
    let viewpoint = Viewpoint::current(session);
    let (before, span) = (session.clock(), viewpoint.span(session.active().scene(), session.animator()));
    session.update_clock(|clock| clock.set_paused(true));
    let report = sound::lend(session, |session, speaker, sound| {
        play(window, graphics, speaker, &Programme { viewpoint, span, quality: None, sound }, session)
    });
    session.update_clock(|clock| *clock = before);
    let report = report?;
    session.notify(report.to_string());
    if report.closed {
        session.ask(Request::Quit);
    }
    Ok(())
}
