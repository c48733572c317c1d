//! Tests of history, saving and recovery.

use std::fs;
use std::time::{Duration, Instant};

use glam::DVec3;
use longshot_scene::components::Transform;
use tempfile::TempDir;

use super::*;
use crate::{Folders, Session};

fn spawn(document: &mut Document, name: &str) {
    document.edit(&format!("Add {name}"), |edit| edit.spawn(name, None, (Transform::IDENTITY,))).unwrap();
}

fn put(edit: &mut Edit, name: &str, x: f64) -> Result<()> {
    edit.set(edit.lookup(name)?, Transform::at(DVec3::X * x))
}

fn text(document: &Document) -> String {
    longshot_scene::file::to_text(document.world(), Path::new("any.scene.json"))
}

/// A session that journals at its next step.
fn editor(home: &TempDir) -> Session {
    let mut session = crate::test_editor::full_session(Folders::under(home));
    session.settings.set(crate::settings::AUTOSAVE_SECONDS, 0.0).unwrap();
    session
}

/// Ends a session as a kill would, once its journal has been handed all there is.
fn crash(mut session: Session) {
    for _ in 0..10 {
        session.step(0.01);
    }
}

fn journals(home: &TempDir) -> usize {
    fs::read_dir(home.path().join("state/autosaves")).map_or(0, Iterator::count)
}

fn wait_until(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_millis(5));
    }
}

#[test]
fn ten_thousand_named_steps_are_undone_and_redone() {
    let mut document = Document::default();
    spawn(&mut document, "A");
    let first = text(&document);
    for step in 1..=10_000 {
        document.edit("Move", |edit| put(edit, "A", step.into())).unwrap();
    }
    let last = text(&document);
    document.go_to_step(1).unwrap();
    assert_eq!((text(&document), document.steps().take(2).collect()), (first, vec!["Add A", "Move"]));
    while document.redo().unwrap() {}
    assert_eq!((text(&document), document.steps_done()), (last, 10_001));
}

#[test]
fn an_edit_that_fails_or_writes_nothing_is_no_step_and_keeps_redo() {
    let mut document = Document::default();
    spawn(&mut document, "A");
    spawn(&mut document, "B");
    document.undo().unwrap();
    assert!(document.edit("Fail", |edit| put(edit, "A", 1.0).and(put(edit, "Missing", 1.0))).is_err());
    document.edit("Stay", |edit| put(edit, "A", 0.0)).unwrap();
    assert_eq!((document.steps().collect(), document.steps_done()), (vec!["Add A", "Add B"], 1));
}

#[test]
fn a_drag_is_one_step_and_cancelling_leaves_none() {
    let mut document = Document::default();
    spawn(&mut document, "A");
    let before = text(&document);
    let drag = |document: &mut Document| {
        document.begin("Drag");
        (1..50).for_each(|x| document.amend(|edit| put(edit, "A", x.into())).unwrap());
    };
    drag(&mut document);
    document.cancel();
    assert_eq!((text(&document), document.steps().len()), (before.clone(), 1));
    drag(&mut document);
    document.commit();
    assert_eq!(document.scene().world_transform(document.world().roots()[0]).translation.x, 49.0);
    document.undo().unwrap();
    assert_eq!((text(&document), document.steps().len()), (before, 2));
}

#[test]
fn unsaved_clears_only_at_the_saved_step() {
    let folder = TempDir::new().unwrap();
    let mut document = Document::default();
    spawn(&mut document, "A");
    document.save_as(&folder.path().join("new/a.scene.json"), false).unwrap();
    spawn(&mut document, "B");
    let mut unsaved = vec![document.is_unsaved()];
    for _ in 0..2 {
        document.undo().unwrap();
        unsaved.push(document.is_unsaved());
    }
    spawn(&mut document, "C");
    assert_eq!((unsaved, document.is_unsaved()), (vec![true, false, true], true));
}

#[test]
fn a_file_changed_on_disk_is_overwritten_only_on_request() {
    let home = TempDir::new().unwrap();
    let (mut session, path) = (editor(&home), home.path().join("a.scene.json"));
    session.save_as(&path, false).unwrap();
    fs::write(&path, "a colleague's work").unwrap();
    spawn(&mut session.document, "A");
    assert!(matches!(session.save_as(&path, false), Err(DocumentError::ChangedOnDisk { .. })));
    assert_eq!(fs::read_to_string(&path).unwrap(), "a colleague's work");
    session.save_as(&path, true).unwrap();
    assert!(!session.document.changed_on_disk() && !session.document.is_unsaved());
}

#[test]
fn a_save_that_fails_says_why_and_leaves_file_and_document_alone() {
    let folder = TempDir::new().unwrap();
    let (mut document, path) = (Document::default(), folder.path().join("a.scene.json"));
    document.save_as(&path, false).unwrap();
    let saved = fs::read(&path).unwrap();
    let mut permissions = fs::metadata(&path).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    spawn(&mut document, "A");
    for target in [path.clone(), path.join("inside.scene.json"), folder.path().join("model.glb")] {
        let error = document.save_as(&target, true).unwrap_err().to_string();
        assert!(error.starts_with(&format!("{} was not saved: ", target.display())), "{error}");
    }
    assert_eq!(
        (fs::read(&path).unwrap(), document.path(), document.is_unsaved()),
        (saved, Some(&*path), true)
    );
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn saving_through_a_link_keeps_the_link() {
    let folder = TempDir::new().unwrap();
    let [real, link] = ["real.scene.json", "link.scene.json"].map(|name| folder.path().join(name));
    fs::write(&real, "").unwrap();
    std::os::unix::fs::symlink(&real, &link).unwrap();
    Document::default().save_as(&link, false).unwrap();
    assert!(link.is_symlink() && fs::read_to_string(&real).unwrap().contains("longshot-scene"));
}

#[test]
fn edits_are_offered_back_after_crash_upon_crash_whatever_became_of_the_file() {
    let home = TempDir::new().unwrap();
    let (mut session, path) = (editor(&home), home.path().join("a.scene.json"));
    ["A", "B"].into_iter().for_each(|name| spawn(&mut session.document, name));
    session.save_as(&path, false).unwrap();
    session.document.undo().unwrap();
    session.step(0.01);
    session.document.edit("Move", |edit| put(edit, "A", 7.0)).unwrap();
    let expected = text(&session.document);
    crash(session);
    fs::write(&path, "replaced").unwrap();

    for _ in 0..2 {
        let mut session = editor(&home);
        let [recovery] = &session.recoverable()[..] else { panic!("not exactly one recovery") };
        assert_eq!(recovery.title, "a.scene.json");
        session.recover(recovery).unwrap();
        assert_eq!((text(&session.document), session.document.path()), (expected.clone(), Some(&*path)));
        assert!(session.document.is_unsaved() && session.document.changed_on_disk());
        crash(session);
    }
}

#[test]
fn a_large_edit_is_journalled_over_several_frames_and_never_by_halves() {
    let home = TempDir::new().unwrap();
    let crowd = |session: &mut Session| {
        session
            .document
            .edit("Crowd", |edit| (0..5000).try_for_each(|n| edit.spawn(&n.to_string(), None, ()).map(drop)))
    };
    for (frames, expected) in [(1, 1), (3, 5001)] {
        let mut session = editor(&home);
        spawn(&mut session.document, "A");
        session.step(0.01);
        crowd(&mut session).unwrap();
        (0..frames).for_each(|_| session.step(0.01));
        drop(session);

        let mut session = editor(&home);
        session.run("recover").unwrap();
        assert_eq!(session.document.world().len(), expected);
        session.shut_down();
    }
}

#[test]
fn two_editors_leave_each_others_journals_alone() {
    let home = TempDir::new().unwrap();
    let [mut first, mut second] = ["First", "Second"].map(|name| {
        let mut session = editor(&home);
        spawn(&mut session.document, name);
        session.step(0.01);
        session
    });
    let is_ready = |entry: std::io::Result<fs::DirEntry>| entry.unwrap().path().join("ready").exists();
    wait_until(|| {
        journals(&home) == 2 && fs::read_dir(home.path().join("state/autosaves")).unwrap().all(is_ready)
    });
    assert!(first.recoverable().is_empty() && second.recoverable().is_empty());
    second.shut_down();
    spawn(&mut first.document, "Last moment");
    first.keep_unsaved_work();
    first.shut_down();

    let mut third = editor(&home);
    third.run("recover").unwrap();
    assert!(third.document.world().find("Last moment").is_some() && journals(&home) == 1);
}

#[test]
fn a_damaged_journal_gives_its_later_edits_says_so_and_is_kept() {
    let home = TempDir::new().unwrap();
    let mut session = editor(&home);
    for name in ["Early", "Hit", "Late"] {
        spawn(&mut session.document, name);
        session.step(0.01);
    }
    crash(session);
    let journal = fs::read_dir(home.path().join("state/autosaves")).unwrap().next().unwrap().unwrap().path();
    let entries = journal.join("entries.jsonl");
    let damaged = fs::read_to_string(&entries).unwrap().replace("Hit", "\0\0\0");
    fs::write(&entries, &damaged).unwrap();

    let mut session = editor(&home);
    session.run("recover").unwrap();
    let notice = session.notices.current().unwrap();
    assert!(notice.is_warning && notice.text.contains("entries.jsonl is damaged at line 2"), "{notice:?}");
    let found = ["Early", "Hit", "Late"].map(|name| session.document.world().find(name).is_some());
    session.save_as(&home.path().join("a.scene.json"), false).unwrap();
    assert_eq!((found, fs::read_to_string(&entries).unwrap()), ([true, false, true], damaged));
    assert!(session.recoverable().is_empty());
}

#[test]
fn a_script_recovers_journals_newest_first_and_is_told_when_nothing_was_done() {
    let home = TempDir::new().unwrap();
    for name in ["Older", "Newer"] {
        for journal in fs::read_dir(home.path().join("state/autosaves")).into_iter().flatten() {
            let entries =
                fs::File::options().append(true).open(journal.unwrap().path().join("entries.jsonl"));
            entries.unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
        }
        let mut session = editor(&home);
        spawn(&mut session.document, name);
        crash(session);
    }
    let mut session = editor(&home);
    let run = |session: &mut Session, command: &str| {
        let request = serde_json::json!({"id": 1, "method": "run", "params": {"command": command}});
        crate::control::handle(session, request.to_string().as_bytes(), &mut ()).unwrap()
    };
    for name in ["Newer", "Older"] {
        assert!(run(&mut session, "recover").contains("\"result\""));
        assert!(run(&mut session, "save").contains("no file yet"));
        assert!(run(&mut session, "recover").contains("\"error\""));
        assert!(session.document.world().find(name).is_some() && session.take_requests().is_empty());
        session.save_as(&home.path().join(format!("{name}.scene.json")), false).unwrap();
    }
    assert!(run(&mut session, "recover").contains("no unsaved work"));
    spawn(&mut session.document, "Dropped");
    assert!(run(&mut session, "new").contains("\"result\"") && session.document.world().is_empty());
}

#[test]
fn saving_undoing_or_replacing_the_document_drops_its_journal() {
    let home = TempDir::new().unwrap();
    let endings: [&dyn Fn(&mut Session); 3] = [
        &|session| session.save_as(&home.path().join("a.scene.json"), false).unwrap(),
        &|session| assert!(session.undo().unwrap()),
        &Session::new_scene,
    ];
    for end in endings {
        let mut session = editor(&home);
        spawn(&mut session.document, "A");
        session.step(0.01);
        wait_until(|| journals(&home) == 1);
        end(&mut session);
        crash(session);
        assert_eq!(journals(&home), 0);
    }
}

#[test]
fn a_journal_that_cannot_be_written_is_reported() {
    let home = TempDir::new().unwrap();
    let mut session = editor(&home);
    fs::create_dir_all(&session.folders.state).unwrap();
    fs::write(session.folders.state.join("autosaves"), "in the way").unwrap();
    spawn(&mut session.document, "A");
    wait_until(|| {
        session.step(0.01);
        session.notices.current().is_some_and(|notice| notice.text.starts_with("Autosave to"))
    });
}

fn start_save(session: &mut Session, path: &Path) {
    session.start_save(path, false, |_, outcome| Ok(outcome?)).unwrap();
}

fn recovered(home: &TempDir) -> String {
    let mut session = editor(home);
    session.recover(&session.recoverable()[0]).unwrap();
    text(&session.document)
}

#[test]
fn edits_during_a_save_are_not_in_the_file_nor_lost_nor_marked_as_saved() {
    let home = TempDir::new().unwrap();
    let (mut session, path) = (editor(&home), home.path().join("a.scene.json"));
    ["A", "B", "C"].iter().for_each(|name| spawn(&mut session.document, name));
    let saved = text(&session.document);
    start_save(&mut session, &path);
    session.document.edit("Move", |edit| put(edit, "A", 1.0).and(edit.despawn(edit.lookup("B")?))).unwrap();
    spawn(&mut session.document, "D");
    let edited = text(&session.document);
    wait_until(|| {
        session.step(0.01);
        !session.is_saving()
    });
    assert_eq!((fs::read_to_string(&path).unwrap(), session.document.is_unsaved()), (saved, true));
    session.document.go_to_step(3).unwrap();
    assert!(!session.document.is_unsaved());
    session.document.go_to_step(5).unwrap();
    crash(session);
    assert_eq!(recovered(&home), edited);
}

#[test]
fn saves_take_turns_and_exit_waits_for_them() {
    let home = TempDir::new().unwrap();
    let (mut session, path) = (editor(&home), home.path().join("a.scene.json"));
    for name in ["A", "B"] {
        spawn(&mut session.document, name);
        start_save(&mut session, &path);
    }
    session.shut_down();
    assert_eq!(
        (fs::read_to_string(&path).unwrap(), session.document.is_unsaved()),
        (text(&session.document), false)
    );
}

#[test]
fn save_during_a_save_as_goes_to_the_new_file() {
    let home = TempDir::new().unwrap();
    let mut session = editor(&home);
    let [old, new] = ["a", "b"].map(|stem| home.path().join(format!("{stem}.scene.json")));
    session.save_as(&old, false).unwrap();
    let first = text(&session.document);
    start_save(&mut session, &new);
    spawn(&mut session.document, "A");
    session.run("save").unwrap();
    session.finish_saving();
    assert_eq!([&old, &new].map(|path| fs::read_to_string(path).unwrap()), [first, text(&session.document)]);
    assert_eq!(session.document.title(), "b.scene.json");
}

#[test]
fn the_journal_lasts_while_a_second_save_has_its_turn() {
    let home = TempDir::new().unwrap();
    let (mut session, path) = (editor(&home), home.path().join("a.scene.json"));
    spawn(&mut session.document, "A");
    session.step(0.01);
    let has_ended = std::rc::Rc::new(std::cell::Cell::new(false));
    let first = has_ended.clone();
    let note = move |_: &mut Session, outcome: Result<(), DocumentError>| {
        first.set(true);
        Ok(outcome?)
    };
    session.start_save(&path, false, note).unwrap();
    spawn(&mut session.document, "B");
    start_save(&mut session, &path);
    wait_until(|| {
        session.step(0.01);
        has_ended.get()
    });
    let edited = text(&session.document);
    assert!(session.is_saving());
    drop(session);
    assert_eq!(recovered(&home), edited);
}

#[test]
fn a_save_that_fails_on_its_way_is_told_and_exit_keeps_the_work() {
    let home = TempDir::new().unwrap();
    let (mut session, path) = (editor(&home), home.path().join("a.scene.json"));
    spawn(&mut session.document, "A");
    let work = text(&session.document);
    start_save(&mut session, &path);
    // The writer cannot finish before a step has given it the records.
    fs::create_dir(&path).unwrap();
    session.shut_down();
    assert!(session.notices.current().unwrap().text.contains("a.scene.json was not saved"));
    assert!(session.document.is_unsaved() && session.document.path().is_none());
    drop(session);
    assert_eq!(recovered(&home), work);
}

#[test]
fn a_save_an_export_and_a_crash_during_play_hold_the_authored_scene() {
    for is_saved_first in [false, true] {
        let home = TempDir::new().unwrap();
        let (mut session, path) = (editor(&home), home.path().join("a.scene.json"));
        let top = (Transform::IDENTITY, longshot_scene::play::Spin::default());
        session.document.edit("Add", |edit| edit.spawn("Top", None, top)).unwrap();
        ["A", "B"].iter().for_each(|name| spawn(&mut session.document, name));
        let play = |session: &mut Session| {
            session.run("step").unwrap();
            let meddle = |edit: &mut Edit| put(edit, "A", 9.0).and(edit.despawn(edit.lookup("B")?));
            session.document.edit("Meddle", meddle).unwrap();
            spawn(&mut session.document, "Passing");
        };
        if is_saved_first {
            let authored = text(&session.document);
            play(&mut session);
            start_save(&mut session, &path);
            let copy = session.document.authored_copy().unwrap();
            session.run("stop").unwrap();
            session.finish_saving();
            assert_eq!(fs::read_to_string(&path).unwrap(), authored);
            assert_eq!((text(&Document::new(copy)), session.document.is_unsaved()), (authored, false));
            session.document.edit("Move", |edit| put(edit, "A", 1.0).and(put(edit, "B", 2.0))).unwrap();
        }
        let authored = text(&session.document);
        play(&mut session);
        crash(session);
        assert_eq!(recovered(&home), authored);
    }
}
