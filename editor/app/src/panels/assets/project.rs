//! The tiles of the project's folders and files. They are listed and drawn in the background, and follow the disk.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use imgui::{MouseButton, TextureId, Ui};
use longshot_formats::LoadOptions;
use longshot_session::import::Asset;
use longshot_session::{Command, FolderWatch, Job, JobHandle, Purpose, Session, Setting, State, materials};

use super::listing::{Entry, Kind, Listing, list};
use super::pictures::Sample;
use super::{dragging, tiles};
use crate::graphics::Pictures;
use crate::ui::file_choice::Choice;
use crate::ui::icon::Icon;
use crate::ui::theme;
use crate::ui::widgets::{self, Button};
use crate::{App, files};

const FOLDER: Setting<String> = Setting::text("assets.folder", "Project folder", "")
    .help("What the Assets panel shows. If it is empty, that is the folder of the scene.");
const MOST_THUMBNAILS: usize = 500;
const LARGEST_PICTURED_BYTES: u64 = 200_000_000;

pub(super) struct Project {
    pictures: State<Pictures>,
    dragged: dragging::Picture,
    root: PathBuf,
    /// The root, or a folder below it.
    folder: PathBuf,
    /// The folder of the last listing that was asked for, and whether that is a deep one.
    asked: Option<(PathBuf, bool)>,
    job: Option<JobHandle>,
    listing: State<Listing>,
    watch: Option<FolderWatch>,
    is_stale: Arc<AtomicBool>,
    /// Oldest first, each with the time at which its file was changed.
    samples: VecDeque<(Arc<Sample>, Option<SystemTime>)>,
}

pub(super) fn add_to(app: &mut App) {
    let choose = Command::new("choose_project_folder", "Choose Project Folder…", |session| {
        files::choose(session, Choice::folder("Choose the Project Folder"), |session, folder| {
            Ok(session.settings.set(FOLDER, folder.to_str().ok_or("The folder's name is not Unicode")?)?)
        });
        Ok(())
    });
    app.add_setting(FOLDER)
        .add_command(choose.help("Browse a folder's models and pictures in the Assets panel."));
}

impl Project {
    pub(super) fn new(pictures: State<Pictures>, dragged: dragging::Picture) -> Self {
        let (root, folder, asked, job, listing, watch, is_stale, samples) = Default::default();
        Self { pictures, dragged, root, folder, asked, job, listing, watch, is_stale, samples }
    }

    /// Lists what is to be shown, if that is due, and says whether there is a project.
    pub(super) fn follow(&mut self, session: &mut Session, is_searching: bool) -> bool {
        let chosen = Some(session.settings.text(FOLDER)).filter(|folder| !folder.is_empty()).map(Path::new);
        let Some(root) = chosen.or(session.document.source().and_then(Path::parent)) else { return false };
        let root = if root.as_os_str().is_empty() { Path::new(".") } else { root };
        if root != self.root {
            (self.root, self.folder) = (root.into(), root.into());
        }
        let folder = if is_searching { &self.root } else { &self.folder };
        if self.asked.as_ref().is_none_or(|(asked, deep)| (asked, *deep) != (folder, is_searching)) {
            let (is_stale, waker) = (self.is_stale.clone(), session.waker());
            let on_change = move || {
                is_stale.store(true, Ordering::Relaxed);
                waker.wake();
            };
            // A folder that cannot be watched is still listed afresh each time that it is entered.
            self.watch = FolderWatch::new(folder, false, on_change).ok();
            self.asked = Some((folder.clone(), is_searching));
            self.job.take().inspect(JobHandle::cancel);
            session[self.listing] = Listing::default();
        } else if self.is_listing()
            || session.carried().is_some()
            || !self.is_stale.swap(false, Ordering::Relaxed)
        {
            return true;
        }
        let (folder, formats, listing) = (folder.clone(), session.document.formats(), self.listing);
        self.job = Some(session.start_job(
            Job::new("Listing the project", Purpose::Display).unlisted().on_own_thread(),
            move |_| list(&folder, is_searching, &formats),
            move |session, found| {
                session[listing] = found;
                Ok(())
            },
        ));
        true
    }

    fn is_listing(&self) -> bool {
        self.job.as_ref().is_some_and(|job| !job.has_ended())
    }

    /// With words that are `wanted`, it is the files of the whole project whose paths have them all.
    pub(super) fn draw(&mut self, ui: &Ui, session: &mut Session, wanted: &str) {
        if wanted.is_empty() {
            self.draw_path(ui);
        }
        session.lend(self.listing, |Listing { entries, problem }, session| {
            let is_found = |entry: &&Entry| {
                wanted.is_empty()
                    || entry.kind != Kind::Folder
                        && wanted.split_whitespace().all(|word| entry.searched.contains(word))
            };
            let shown: Vec<_> = entries.iter().filter(is_found).collect();
            tiles::grid(ui, "files", shown.len(), |index| self.draw_tile(ui, session, shown[index]));
            match problem {
                Some(problem) => widgets::note(ui, &format!("{} {problem}", Icon::Warning)),
                None if !shown.is_empty() || self.is_listing() => {}
                None if wanted.is_empty() => widgets::note(ui, "There are no models or pictures here."),
                None => widgets::note(ui, "No file of the project has that name."),
            }
        });
    }

    /// A button for the root and for each folder on the way down from it.
    fn draw_path(&mut self, ui: &Ui) {
        let mut way: Vec<_> = self
            .folder
            .ancestors()
            .take_while(|folder| folder.starts_with(&self.root))
            .map(PathBuf::from)
            .collect();
        way.reverse();
        let right = ui.cursor_screen_pos()[0] + ui.content_region_avail()[0];
        for (depth, folder) in way.into_iter().enumerate() {
            let (id, name) = (
                format!("project:path/{depth}"),
                folder.file_name().unwrap_or(folder.as_os_str()).to_string_lossy(),
            );
            let button =
                Button::new(&id, &name).icon(if depth == 0 { Icon::Folder } else { Icon::Right }).flat();
            if depth > 0 && ui.item_rect_max()[0] + button.outer_width(ui) < right {
                ui.same_line_with_spacing(0.0, theme::GAP);
            }
            if button.show(ui) {
                self.folder.clone_from(&folder);
            }
            widgets::tooltip(ui, &folder.to_string_lossy());
        }
    }

    fn draw_tile(&mut self, ui: &Ui, session: &mut Session, entry: &Entry) {
        let Entry { kind, path, name, .. } = entry;
        let (thumbnail, problem) = self.thumbnail(session, entry).unwrap_or_default();
        let (icon, advice) = match (kind, &problem) {
            (_, Some(problem)) => (Icon::Warning, problem.as_str()),
            (Kind::Folder, _) => (Icon::Folder, ""),
            (Kind::Model, _) => (Icon::Model, "Drag it into a view to place it."),
            (Kind::Picture, _) => (Icon::Image, "Drag it onto a thing to make it that thing's material."),
        };
        tiles::paint(ui, "project", name, thumbnail, icon);
        widgets::tooltip(
            ui,
            format!("{}\n{advice}", path.strip_prefix(&self.root).unwrap_or(path).display()).trim_end(),
        );
        let is_opened = ui.is_item_hovered() && ui.is_mouse_double_clicked(MouseButton::Left);
        match kind {
            Kind::Folder if is_opened => {
                self.folder.clone_from(path);
                ui.set_scroll_y(0.0);
            }
            Kind::Folder => {}
            Kind::Model if is_opened => session.import(vec![path.clone()], None),
            Kind::Model => dragging::carry(ui, session, Asset::File(path.clone()), name, thumbnail),
            Kind::Picture if is_opened => {
                let imported = materials::import(session, vec![path.clone()], None);
                session.report(imported);
            }
            Kind::Picture => dragging::carry_picture(ui, session, (path, self.dragged), name, thumbnail),
        }
    }

    /// A file's picture, or why it has none.
    fn thumbnail(
        &mut self,
        session: &mut Session,
        entry: &Entry,
    ) -> Option<(Option<TextureId>, Option<String>)> {
        if entry.kind == Kind::Folder || entry.bytes > LARGEST_PICTURED_BYTES {
            return None;
        }
        let is_own =
            |(sample, changed): &&(Arc<Sample>, _)| *changed == entry.changed && sample.path == entry.path;
        if self.samples.iter().find(is_own).is_none() {
            // One at a time, which leaves the other workers for imports. A job holds its sample while it reads.
            self.samples.back().is_none_or(|(last, _)| Arc::strong_count(last) == 1).then_some(())?;
            let (components, options) =
                (session.active().world().registry().clone(), LoadOptions::cached_in(&session.folders.cache));
            self.samples.push_back((
                Arc::new(Sample { path: entry.path.clone(), components, options, problem: OnceLock::new() }),
                entry.changed,
            ));
            self.samples.drain(..self.samples.len().saturating_sub(MOST_THUMBNAILS));
        }
        let (sample, _) = self.samples.iter().find(is_own)?;
        let picture = match entry.kind {
            Kind::Picture => Pictures::thumbnail_from(self.pictures, session, sample, Sample::stage_picture),
            _ => Pictures::thumbnail(self.pictures, session, sample, Sample::stage_model),
        };
        Some((picture, sample.problem.get().cloned()))
    }
}
