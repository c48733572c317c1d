//! Moving the playhead: playing the film's range, stepping by frames, and marking that range.

use longshot_animation::Clock;
use longshot_scene::timeline::FilmFormat;

use super::properties::SAME_TIME;
use super::{film, track};
use crate::{Command, Session};

pub(super) fn commands() -> Vec<Command> {
    let on_clock = |id: &str, label: &str, act: fn(&mut Session)| {
        Command::new(id, label, move |session| {
            act(session);
            Ok(())
        })
    };
    let has_camera = |session: &Session| track::current_camera(session).is_some();
    let mark = |id: &str, label: &str, put: fn(&mut FilmFormat, f64)| {
        Command::new(id, label, move |session| {
            let time = session.snap(session.clock().time());
            film::edit_format(session, |format| put(format, time))
        })
        .group(3)
    };
    let commands = [
        on_clock("timeline_play", "Play Timeline", |session| {
            if session.clock().is_paused() { play(session) } else { pause(session) }
        })
        .help("Start or pause the timeline. Unlike Play, it runs no systems.")
        .keys(&["Space"])
        .group(1)
        .checked(|session| !session.clock().is_paused()),
        on_clock("timeline_loop", "Loop", |session| {
            session.update_clock(|clock| clock.set_looping(!clock.is_looping()))
        })
        .help("Start again when the timeline reaches its end.")
        .group(1)
        .checked(|session| session.clock().is_looping()),
        on_clock("timeline_start", "Go to Start", |session| session.seek(*film::range(session).start()))
            .keys(&["Shift+Left"])
            .group(2),
        on_clock("timeline_end", "Go to End", |session| session.seek(*film::range(session).end()))
            .keys(&["Shift+Right"])
            .group(2),
        on_clock("previous_frame", "Previous Frame", |session| step_by(session, -1)).keys(&[","]).group(2),
        on_clock("next_frame", "Next Frame", |session| step_by(session, 1)).keys(&["."]).group(2),
        Command::new("previous_key", "Previous Camera Key", |session| track::jump(session, false))
            .keys(&["["])
            .group(2)
            .needs(has_camera, super::commands::NO_CAMERA),
        Command::new("next_key", "Next Camera Key", |session| track::jump(session, true))
            .keys(&["]"])
            .group(2)
            .needs(has_camera, super::commands::NO_CAMERA),
        mark("set_in_point", "Set In Point", |format, time| {
            (format.in_point, format.out_point) = (Some(time), format.out_point.filter(|out| *out >= time));
        })
        .help("Play and export from the playhead on.")
        .keys(&["Shift+["]),
        mark("set_out_point", "Set Out Point", |format, time| {
            (format.in_point, format.out_point) =
                (format.in_point.filter(|first| *first <= time), Some(time));
        })
        .help("Play and export up to the playhead.")
        .keys(&["Shift+]"]),
        mark("clear_range", "Clear In and Out", |format, _| {
            (format.in_point, format.out_point) = (None, None)
        })
        .needs(
            |session| film::format(session).in_point.or(film::format(session).out_point).is_some(),
            "no range is set",
        ),
    ];
    commands.map(|command| command.menu("Film/Playhead")).into()
}

/// Plays from the playhead, unless that has nothing of the range ahead of it.
pub(super) fn play(session: &mut Session) {
    let (clock, (start, end)) = (session.clock(), film::range(session).into_inner());
    let (is_backward, time) = (clock.speed() < 0.0, clock.time());
    let is_over =
        if is_backward { time <= start || time > end } else { time >= end - SAME_TIME || time < start };
    if is_over && end > 0.0 {
        session.seek(if is_backward { end } else { start });
    }
    session.update_clock(|clock| clock.set_paused(false));
}

/// The playhead comes to rest on a frame, so that a key made there is on one too.
pub(super) fn pause(session: &mut Session) {
    let (was_playing, time) = (!session.clock().is_paused(), session.clock().time());
    session.update_clock(|clock| clock.set_paused(true));
    if was_playing && !session.document.is_running() {
        session.seek(session.snap(time));
    }
}

fn step_by(session: &mut Session, frames: i32) {
    let format = film::format(session);
    pause(session);
    session.seek(format.time_of(format.frame_at(session.clock().time()).saturating_add_signed(frames)));
}

/// Advances a clock that ends with the range, and keeps it from the time before `start`.
pub(super) fn tick(clock: &mut Clock, start: f64, dt: f64) {
    let end = clock.duration();
    let mut within = *clock;
    within.set_duration(end - start);
    within.seek(clock.time() - start);
    within.tick(dt);
    clock.seek(start + within.time());
    clock.set_paused(within.is_finished());
}
