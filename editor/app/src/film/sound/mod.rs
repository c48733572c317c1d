//! The editor's sound: it decodes the scene's files in the background, and plays them as the timeline runs.

mod mix;

use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use longshot_ecs::{AssetRef, Entity};
use longshot_formats::Recording;
use longshot_scene::timeline::Sound;
use longshot_session::timeline::film;
use longshot_session::{CommandResult, Job, Purpose, Session, State};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::App;
use crate::platform::{Speaker, Track, Window};
pub(crate) use mix::Mix;

#[derive(Default)]
struct Sounds {
    speaker: Speaker,
    /// With the time at which each was last changed. One that is being read, or cannot be, has no recording.
    files: FxHashMap<AssetRef, (Option<SystemTime>, Option<Arc<Recording>>)>,
    /// The document, its revision and the film that `mix` is of, and whether the timeline was running.
    followed: Option<(u64, u64, Option<Entity>, bool)>,
    mix: Option<Arc<dyn Track>>,
}

/// The Timeline's lanes and the player ask for it too, so the handle is not passed round.
fn state() -> State<Sounds> {
    thread_local!(static STATE: State<Sounds> = State::default());
    STATE.with(|state| *state)
}

pub(super) fn plugin(app: &mut App) {
    app.add_step(|session, _| {
        let (clock, is_in_play) = (session.clock(), session.document.is_running());
        follow(session, !clock.is_paused());
        let Sounds { speaker, mix, .. } = &mut session[state()];
        match mix.as_ref().filter(|_| !clock.is_paused() && !is_in_play) {
            Some(mix) => speaker.play(mix, clock.time(), clock.speed(), clock.duration()),
            None => speaker.stop(),
        }
    });
}

/// Lets the editor be heard, once it has a window.
pub(crate) fn connect(session: &mut Session, window: &Window) {
    session[state()].speaker = Speaker::of(window);
}

/// Lends the speaker and the current film's sound to a player.
pub(super) fn lend<R>(
    session: &mut Session,
    play: impl FnOnce(&mut Session, &mut Speaker, Option<Arc<dyn Track>>) -> R,
) -> R {
    session.lend(state(), |sounds, session| play(session, &mut sounds.speaker, sounds.mix.clone()))
}

/// The samples of a sound, once they have been read.
pub(crate) fn recording(session: &Session, sound: &Sound) -> Option<Arc<Recording>> {
    session[state()].files.get(sound.file.as_ref()?)?.1.clone()
}

/// Adds a sound at the playhead, once its file has been read.
pub(crate) fn add(session: &mut Session, path: &Path) -> CommandResult {
    let (file, start) = (AssetRef::new(path), session.snap(session.clock().time()));
    let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    read(session, file.clone(), Purpose::Edit, move |session| {
        film::add_part(session, &name, Sound { file: Some(file), start, ..Sound::default() })
    });
    Ok(())
}

/// Reads a file in the background, and tells the user if it cannot be.
fn read(
    session: &mut Session,
    file: AssetRef,
    purpose: Purpose,
    then: impl FnOnce(&mut Session) -> CommandResult + 'static,
) {
    let (modified, path) = (super::overlays::modified(&file), file.path().to_owned());
    let job = Job::new(format!("Reading {}", path.file_name().unwrap_or_default().display()), purpose);
    session.start_job(
        job,
        move |progress| longshot_formats::load_sound(&path, progress),
        move |session, recording| {
            let (recording, sounds) = (Arc::new(recording?), &mut session[state()]);
            sounds.files.insert(file, (modified, Some(recording)));
            sounds.followed = None;
            then(session)
        },
    );
}

/// Files are looked at again after each edit, and when the timeline starts or stops.
fn follow(session: &mut Session, is_running: bool) {
    let (world, film) = (session.active().world(), film::current(session));
    let now = Some((session.active().id(), world.revision(), film, is_running));
    if session[state()].followed == now {
        return;
    }
    let mut query = world.query::<&Sound>();
    let named: FxHashSet<_> =
        query.iter().filter_map(|sound| sound.file.clone()).filter(|file| !file.is_empty()).collect();
    drop(query);
    session[state()].files.retain(|file, _| named.contains(file));
    for file in named {
        let (modified, files) = (super::overlays::modified(&file), &mut session[state()].files);
        if files.get(&file).is_none_or(|known| known.0 != modified) {
            files.insert(file.clone(), (modified, None));
            read(session, file, Purpose::Display, |_| Ok(()));
        }
    }
    let mix = Mix::of(session.active().scene(), film, |file| session[state()].files.get(file)?.1.clone());
    let sounds = &mut session[state()];
    (sounds.mix, sounds.followed) = (mix.map(|mix| Arc::new(mix) as _), now);
}
