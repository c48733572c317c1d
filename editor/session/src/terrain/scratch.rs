//! The folder where strokes wait to be saved, so that recovery after a crash finds them.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use longshot_ecs::Uuid;

use crate::Session;

/// What a crashed editor left is kept this long, and for as long after as a journal may name it.
const KEPT_FOR: Duration = Duration::from_secs(90 * 24 * 60 * 60);

/// Returns this editor's own folder. That is made when it is first written to.
pub(super) fn register(session: &mut Session) -> PathBuf {
    let all = session.folders.state.join("strokes");
    let is_old = |entry: &fs::DirEntry| {
        let changed = entry.metadata().and_then(|about| about.modified());
        changed.is_ok_and(|changed| changed.elapsed().is_ok_and(|age| age > KEPT_FOR))
    };
    // What cannot be removed costs only space, here and below.
    let old: Vec<_> = fs::read_dir(&all).into_iter().flatten().flatten().filter(is_old).collect();
    if !old.is_empty() && session.recoverable().is_empty() {
        old.iter().for_each(|entry| _ = fs::remove_dir_all(entry.path()));
    }
    let folder = all.join(Uuid::new_v4().to_string());
    let own = folder.clone();
    session.hooks.shut_down.push(move |session| {
        // Unsaved work may yet be recovered from its journal, which names these files.
        if !session.document.is_unsaved() {
            fs::remove_dir_all(&own).ok();
        }
    });
    folder
}
