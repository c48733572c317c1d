//! Decides when the journal is written. The frame only copies records, a bounded number at a time; turning
//! them into text and writing that is the journal thread's work.

use std::path::PathBuf;
use std::time::Instant;

use indexmap::IndexSet;
use longshot_ecs::{Authored, Touched, Uuid};
use longshot_scene::file::JournalEntry;
use rustc_hash::FxBuildHasher;

use super::journal::{Journal, Origin};
use super::{Document, Recovery, Stamp};
use crate::{Notice, Session};

/// About a millisecond's worth.
const RECORDS_A_FRAME: usize = 2000;
/// How long to wait after the journal could not be written.
const RETRY_SECONDS: f64 = 30.0;

/// What has been written since the journal last looked.
#[derive(Default)]
pub(super) struct Backlog {
    /// Kept apart because a million of them may arrive at once; repeats only cost time later.
    bulk: Vec<Uuid>,
    distinct: IndexSet<Touched, FxBuildHasher>,
    /// How many of the world's indices are still to be searched, by a journal that must hold everything.
    unsearched: usize,
}

impl Backlog {
    const MAX_DISTINCT: usize = 1 << 16;

    pub(super) fn insert(&mut self, touched: Touched) {
        match touched {
            Touched::Record(id) if self.distinct.len() >= Self::MAX_DISTINCT => self.bulk.push(id),
            touched => _ = self.distinct.insert(touched),
        }
        if self.bulk.len() > longshot_ecs::MAX_ENTITIES {
            self.bulk.sort_unstable();
            self.bulk.dedup();
        }
    }

    fn is_empty(&self) -> bool {
        self.bulk.is_empty() && self.distinct.is_empty() && self.unsearched == 0
    }

    /// Searches on, if fewer than `records` are waiting. Most indices may be a model's, which have no record.
    fn search(&mut self, authored: Authored<'_>, records: usize) {
        const INDICES_A_RECORD: usize = 16;
        if self.bulk.len() < records && self.unsearched > 0 {
            let end = self.unsearched;
            self.unsearched = end.saturating_sub(records.saturating_mul(INDICES_A_RECORD));
            self.bulk.extend(authored.ids_within(self.unsearched..end));
            if self.unsearched == 0 {
                self.bulk.extend(authored.other_ids());
            }
        }
    }

    /// For when Stop is about to bring entities back, perhaps at indices that have been searched.
    pub(super) fn search_apart(&mut self, authored: Authored<'_>) {
        if self.unsearched > 0 {
            self.bulk.extend(authored.other_ids());
        }
    }

    fn pop(&mut self) -> Option<Touched> {
        self.bulk.pop().map(Touched::Record).or_else(|| self.distinct.pop())
    }
}

#[derive(Default)]
pub(crate) struct Autosave {
    journal: Option<Journal>,
    /// Discarded journals whose threads have yet to end.
    ending: Vec<Journal>,
    /// When the oldest edit that is not journalled was noticed.
    waiting_since: Option<Instant>,
    failed_at: Option<Instant>,
    /// Whether the next journal starts without the usual delay.
    is_overdue: bool,
    /// What the document was recovered from. It stays on disk until a journal or a save replaces it.
    pub(super) recovered: Option<Recovery>,
}

impl Autosave {
    fn discard(&mut self) {
        if let Some(mut journal) = self.journal.take() {
            journal.discard();
            self.ending.push(journal);
        }
        self.recovered.take().into_iter().for_each(Recovery::retire);
        (self.waiting_since, self.is_overdue) = (None, false);
    }

    /// Journals up to `limit` records, and returns whether that was all.
    fn write(&mut self, document: &mut Document, autosaves: PathBuf, limit: usize) -> std::io::Result<bool> {
        if self.journal.is_none() {
            let (backlog, origin) = document.start_journal();
            document.unjournalled = Some(backlog);
            self.journal = Some(Journal::start(&autosaves, origin, self.recovered.take())?);
        }
        if let Some((journal, backlog)) = self.journal.as_mut().zip(document.unjournalled.as_mut()) {
            let side_files = document.running.as_mut().map_or(&mut document.scene, |run| &mut run.side_files);
            side_files.hold_side_files().into_iter().for_each(|backup| journal.back_up(backup));
            let authored = document.scene.world().authored(document.running.as_ref().map(|run| &run.moment));
            backlog.search(authored, limit);
            let touched: Vec<Touched> = std::iter::from_fn(|| backlog.pop()).take(limit).collect();
            let is_complete = backlog.is_empty();
            journal.append(JournalEntry::capture(authored, touched, is_complete), is_complete);
            return Ok(is_complete);
        }
        Ok(true)
    }
}

impl Document {
    /// All that a new journal must hold, and what it builds on.
    fn start_journal(&self) -> (Backlog, Origin) {
        let mut backlog = Backlog::default();
        let is_file_intact = self.path().is_some_and(|path| Stamp::of(path) == self.stamp);
        let since_saved = self.authored_history().since_saved().filter(|_| is_file_intact);
        let is_base = since_saved.is_some();
        if let Some(steps) = since_saved {
            let open_step = self.authored_open_step();
            steps.chain(open_step).for_each(|undo| undo.touched(|touched| backlog.insert(touched)));
            // The file names side files of its own, which may not last as long as the journal.
            for user in self.authored_side_files().world().authored_ids() {
                backlog.insert(Touched::Record(user));
            }
        } else {
            backlog.unsearched = self.world().index_limit();
            let pairs = self.authored().pairs().map(|(pair, _)| Touched::Pair(pair));
            backlog.distinct.extend(pairs.chain([Touched::Globals]));
        }
        (backlog, Origin { source: self.source.clone(), stamp: self.stamp, is_base })
    }
}

impl Session {
    /// Unsaved work left behind by editors that crashed or were killed, newest first.
    pub fn recoverable(&self) -> Vec<Recovery> {
        Recovery::find(&self.autosaves())
    }

    /// Journals every unsaved edit now, and leaves the journal for the next start to offer. For an editor
    /// that cannot go on.
    pub fn keep_unsaved_work(&mut self) {
        self.finish_saving_for_exit();
        let (autosaves, autosave) = (self.autosaves(), &mut self.autosave);
        autosave.forget_outdated(&self.document);
        if self.document.is_unsaved() {
            let outcome = autosave.write(&mut self.document, autosaves, usize::MAX);
            match outcome.and_then(|_| autosave.journal.take().map_or(Ok(()), |mut journal| journal.finish()))
            {
                Ok(()) => tracing::info!("Unsaved edits were kept; the next start offers them back"),
                Err(error) => tracing::error!("Unsaved edits could not be kept: {error}"),
            }
        }
    }

    fn autosaves(&self) -> PathBuf {
        self.folders.state.join("autosaves")
    }
}

impl Autosave {
    /// A journal is of no more use once its document is saved, replaced or undone to how it was.
    fn forget_outdated(&mut self, document: &Document) {
        if !document.is_unsaved() || (self.journal.is_some() && document.unjournalled.is_none()) {
            self.discard();
        }
        self.ending.retain(|journal| !journal.has_ended());
    }

    /// Returns how many seconds may pass until the next step.
    fn step(
        &mut self,
        document: &mut Document,
        autosaves: PathBuf,
        delay: f64,
    ) -> std::io::Result<Option<f64>> {
        self.forget_outdated(document);
        if let Some(mut journal) = self.journal.take_if(|journal| journal.has_ended()) {
            journal.finish()?;
        }
        let has_backlog = document.unjournalled.as_ref().is_some_and(|backlog| !backlog.is_empty());
        if self.journal.is_none() {
            document.unjournalled = None;
        }
        if !document.is_unsaved() || (self.journal.is_some() && !has_backlog) {
            return Ok(None);
        }
        let delay = if self.is_overdue { 0.0 } else { delay };
        let until_due = delay - self.waiting_since.get_or_insert_with(Instant::now).elapsed().as_secs_f64();
        let until_retry =
            self.failed_at.map_or(0.0, |failed_at| RETRY_SECONDS - failed_at.elapsed().as_secs_f64());
        if until_due.max(until_retry) > 0.0 {
            return Ok(Some(until_due.max(until_retry)));
        }
        if !self.write(document, autosaves, RECORDS_A_FRAME)? {
            return Ok(Some(0.0));
        }
        (self.waiting_since, self.is_overdue) = (None, false);
        Ok(None)
    }
}

pub(super) fn step(session: &mut Session, _dt: f64) {
    // A new journal would copy the file that is being replaced.
    if session.is_saving() && session.autosave.journal.is_none() {
        return;
    }
    let (autosaves, delay) =
        (session.autosaves(), session.settings.number(crate::settings::AUTOSAVE_SECONDS));
    match session.autosave.step(&mut session.document, autosaves, delay) {
        Ok(pause) => pause.into_iter().for_each(|seconds| session.wake_in(seconds)),
        Err(error) => {
            session.autosave.failed_at = Some(Instant::now());
            let folder = session.autosaves();
            session
                .notices
                .post(Notice::warning(format!("Autosave to {} failed: {error}", folder.display())));
            session.request_frame();
        }
    }
}

/// For when the document has been saved. Edits made meanwhile need a journal that builds on the new file.
pub(super) fn start_over(session: &mut Session) {
    session.autosave.discard();
    session.autosave.is_overdue = session.document.is_unsaved();
}

/// For when the user has let the document go.
pub(super) fn discard(session: &mut Session) {
    session.autosave.discard();
}

pub(super) fn shut_down(session: &mut Session) {
    if !session.finish_saving_for_exit() {
        session.keep_unsaved_work();
    }
    discard(session);
    session.autosave.ending.clear();
}
