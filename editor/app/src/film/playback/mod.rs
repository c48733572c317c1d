//! Playing a film full screen, at the display's pace. Once it is under way the loop allocates nothing.

#[cfg(test)]
mod tests;

use std::fmt;
use std::time::{Duration, Instant};

use anyhow::Context;
use longshot_animation::{Clock, Player};
use longshot_render::{RenderOptions, Target};
use longshot_scene::components::Quality;
use longshot_scene::timeline::Shot;
use longshot_session::{Command, Request, Session};
use sdl2::event::Event;
use sdl2::keyboard::Keycode;

use super::Viewpoint;
use crate::App;
use crate::graphics::{ExclusiveJob, Graphics};
use crate::platform::Window;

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

/// Plays `duration` seconds, until Escape. `pose` brings the renderer to a time and gives what is seen then.
/// Without a `quality` it is the scene's. The window is put back as it was, whatever happens.
pub(crate) fn play(
    window: &mut Window,
    graphics: &mut Graphics,
    duration: f64,
    quality: Option<Quality>,
    pose: impl FnMut(f64, &mut Graphics) -> anyhow::Result<Shot>,
) -> anyhow::Result<Report> {
    window.set_fullscreen(true).context("the window cannot fill the screen")?;
    window.shape_cursor(None);
    let report = run(window, graphics, duration, quality, pose);
    window.shape_cursor(Some(imgui::MouseCursor::Arrow));
    window.set_fullscreen(false).and(report)
}

fn run(
    window: &mut Window,
    graphics: &mut Graphics,
    duration: f64,
    quality: Option<Quality>,
    mut pose: impl FnMut(f64, &mut Graphics) -> anyhow::Result<Shot>,
) -> anyhow::Result<Report> {
    // A track that loops is back at its start at the very end.
    let mut player = Player::new(Clock::new(duration.next_down()));
    let (mut target, mut report) = (Target::new(), Report::default());
    // The clock starts once the first frame is up, since that one builds pipelines and uploads.
    let (mut last_frame, mut ended): (Option<Instant>, Option<Instant>) = (None, None);
    while ended.is_none_or(|ended| ended.elapsed() < HOLD) {
        while let Some(event) = window.next_event() {
            report.closed = matches!(event, Event::Quit { .. });
            if report.closed || matches!(event, Event::KeyDown { keycode: Some(Keycode::Escape), .. }) {
                return Ok(report);
            }
        }
        let shot = pose(player.clock().time(), graphics)?;
        let size = glam::UVec2::from(window.pixel_size()).max(glam::UVec2::ONE);
        graphics.present(window, |frame, renderer| {
            let options = RenderOptions {
                lens: (&shot).into(),
                skips_unbuilt_pipelines: last_frame.is_some(),
                temporal: true,
                is_live: true,
                quality: quality.unwrap_or(renderer.quality()),
                ..renderer.options(size)
            };
            renderer.render(frame, &mut target, &shot.view, &options)?;
            target.image().cloned().context("nothing was drawn")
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

pub(crate) fn plugin(app: &mut App) {
    let exclusive = app.shared::<ExclusiveJob>();
    let has_film = |session: &Session| session.animator().duration() > 0.0;
    let fullscreen = Command::new("play_fullscreen", "Play Fullscreen", move |session| {
        session[exclusive].0 = Some(play_in_editor);
        Ok(())
    });
    let export = Command::new("export_film", "Export Film…", |session| {
        session.ask(Request::Dialog("export_film"));
        Ok(())
    });
    for command in [
        fullscreen.help("Play the film on the whole screen, until its end or Escape.").keys(&["F11"]),
        export.help("Render the film to an MP4, or to a sequence of PNG or EXR frames.").keys(&["Ctrl+E"]),
    ] {
        let command = command.needs(|session| !session.document.is_running(), "Play is running");
        let command = command.needs(has_film, "nothing is animated; add camera keys at two places");
        app.add_command(command.menu("Film").group(2));
    }
}

fn play_in_editor(session: &mut Session, window: &mut Window, graphics: &mut Graphics) -> anyhow::Result<()> {
    let viewpoint = Viewpoint::current(session);
    let before = session.clock();
    session.update_clock(|clock| clock.set_paused(true));
    let report = play(window, graphics, viewpoint.duration(session.animator()), None, |time, graphics| {
        session.seek(time);
        graphics.follow(session);
        viewpoint.shot(session.active().scene(), session.animator())
    });
    session.update_clock(|clock| *clock = before);
    let report = report?;
    session.notify(report.to_string());
    if report.closed {
        session.ask(Request::Quit);
    }
    Ok(())
}
