//! Keeps each model's prefab true to the file that it names: when that file changes, when the name does,
//! and when a paste or an undo brings a prefab that is empty or out of date. None of this is an undo step.

use std::path::Path;
use std::sync::{Arc, Weak};

use longshot_ecs::{AssetRef, Entity, Prefab, Uuid};
use longshot_scene::components::Model;
use longshot_scene::{ModelPrefab, Scene, asset, file};
use rustc_hash::FxHashMap;

use super::watch::Watch;
use super::{Prepared, Wanted, file_name};
use crate::document::Document;
use crate::{Command, CommandError, CommandResult, Job, JobHandle, Purpose, Session, State};

#[derive(Default)]
struct Reloader {
    /// The document and revision that were last looked at.
    seen: Option<(u64, u64)>,
    /// What each prefab's entities were made from; nothing, if its file is missing.
    filled: FxHashMap<Uuid, Weak<asset::Model>>,
    /// The last load of each file. One that failed is tried again only when the file changes.
    loads: FxHashMap<AssetRef, Option<JobHandle>>,
    /// How that load read it. One that failed is tried again when that is to change, too.
    readings: FxHashMap<AssetRef, asset::Reading>,
    /// What the watch was last given, so that an edit need not list every texture again.
    watched: Vec<(AssetRef, usize)>,
    watch: Watch,
}

/// Makes the session read files again as they change, and adds Reload Models.
pub fn register(session: &mut Session) {
    let state = State::<Reloader>::default();
    session
        .hooks
        .step
        .push(move |session, _| session.lend(state, |reloader, session| reloader.step(session, state)));
    session.hooks.document_replaced.push(move |session| {
        // Opening has tried these already, and said so.
        let tried = longshot_formats::missing_models(session.document.scene()).into_iter();
        let loads =
            tried.chain(session.document.scene().missing_clip_files()).map(|path| (path, None)).collect();
        session[state] = Reloader { loads, ..Reloader::default() };
    });
    let reload_all = move |session: &mut Session| {
        session.lend(state, |reloader, session| {
            let mut paths: Vec<_> =
                prefabs(session.document.scene()).into_iter().map(|(_, path)| path).collect();
            paths.extend(session.document.scene().extracted_files());
            paths.into_iter().for_each(|path| reloader.reload(session, state, path));
        });
        Ok(())
    };
    let command = Command::new("reload_models", "Reload Models", reload_all).help(
        "Read every model, texture, heightmap and light profile again. Those that change on disk reload by themselves.",
    );
    session.commands.add(command.menu("File").group(2));
}

impl Session {
    /// Makes the instances of the model at `old` use the file at `new`, as one undo step. They keep their
    /// overrides, and the file is read in the background.
    pub fn relink(&mut self, old: &AssetRef, new: &Path) -> CommandResult {
        if !new.is_file() || !self.document.formats().imports(new) {
            return Err(format!("{} is not a model file", new.display()).into());
        }
        let (roots, path) = (self.document.scene().model_prefabs(old), AssetRef::new(file::absolute(new)));
        if roots.is_empty() {
            return Err(format!("the scene has no model {old}").into());
        }
        self.document.edit(&format!("Relink {}", file_name(old.path())), |edit| {
            roots
                .iter()
                .try_for_each(|&root| edit.update(root, |model: &mut Model| model.path = path.clone()))
        })?;
        self.imports.relinked.push(path);
        self.request_frame();
        Ok(())
    }
}

/// Each prefab that is made from a file. It costs how many there are, not how many instances.
fn prefabs(scene: &Scene) -> Vec<(Entity, AssetRef)> {
    let world = scene.world();
    let mut roots = world.query_with_templates::<(Entity, &Model, &Prefab)>();
    let roots = roots.iter().filter(|&(root, model, _)| world.base(root).is_none() && !model.path.is_empty());
    roots.map(|(root, model, _)| (root, model.path.clone())).collect()
}

pub(super) fn prefab_of(scene: &Scene, path: &AssetRef) -> Option<Entity> {
    prefabs(scene)
        .into_iter()
        .filter(|(_, own)| own == path)
        .map(|(root, _)| root)
        .min_by_key(|&root| scene.world().id(root))
}

impl Reloader {
    fn step(&mut self, session: &mut Session, state: State<Self>) {
        for path in session.imports.relinked.drain(..) {
            self.loads.remove(&path);
        }
        let version = |session: &Session| Some((session.document.id(), session.document.world().revision()));
        if self.seen != version(session) && !session.document.has_open_step() {
            let result = self.catch_up(session, state);
            session.report(result);
            self.watch_files(session);
            self.seen = version(session);
        }
        for path in self.watch.settled() {
            self.reload(session, state, path);
        }
    }

    fn catch_up(&mut self, session: &mut Session, state: State<Self>) -> CommandResult {
        let readings = session.document.scene().model_readings();
        for (root, path) in prefabs(session.document.scene()) {
            let scene = session.document.scene();
            let model = scene.assets().model(&path).cloned();
            let (id, wanted) =
                (scene.world().id(root), model.as_ref().map(Arc::downgrade).unwrap_or_default());
            // A prefab that is new here was filled by whatever made it, unless that was a paste.
            let is_current = match self.filled.insert(id, wanted.clone()) {
                Some(filled) => filled.ptr_eq(&wanted),
                None => model.is_none() || scene.world().has_generated(root),
            };
            if !is_current {
                session.document.reload([ModelPrefab::new(id, &path, &model.clone().unwrap_or_default())])?;
                session.request_frame();
            }
            let reading = &readings[&path];
            let is_misread = match &model {
                Some(model) if model.reading == *reading => {
                    // An undo has come before the load that it takes back.
                    if self.readings.remove(&path).is_some_and(|asked| asked != *reading) {
                        self.loads.get(&path).into_iter().flatten().for_each(JobHandle::cancel);
                    }
                    false
                }
                Some(_) => self.readings.get(&path) != Some(reading),
                None => self.readings.entry(path.clone()).or_insert_with(|| reading.clone()) != reading,
            };
            if is_misread || model.is_none() && !self.loads.contains_key(&path) {
                self.reload(session, state, path);
            }
        }
        for path in session.document.scene().missing_clip_files() {
            if !self.loads.contains_key(&path) {
                self.reload(session, state, path);
            }
        }
        Ok(())
    }

    fn watch_files(&mut self, session: &Session) {
        let scene = session.document.scene();
        let models = prefabs(scene)
            .into_iter()
            .map(|(_, path)| path)
            .chain(scene.missing_clip_files())
            .chain(scene.assets().models().map(|(path, _)| path.clone()));
        let with_version =
            |path: AssetRef| (scene.assets().model(&path).map_or(0, |model| Arc::as_ptr(model).addr()), path);
        let assets =
            models.chain(scene.extracted_files()).map(with_version).map(|(version, path)| (path, version));
        let assets: Vec<_> = assets.collect();
        if assets != self.watched {
            let files = assets.iter().flat_map(|(asset, _)| {
                let others = scene.assets().model(asset).into_iter().flat_map(|model| &model.dependencies);
                others
                    .map(|other| other.as_path())
                    .chain([asset.path()])
                    .map(|path| (file::absolute(path), asset.clone()))
            });
            self.watch.set(files, session.waker());
            self.watched = assets;
        }
    }

    fn reload(&mut self, session: &mut Session, state: State<Self>, path: AssetRef) {
        if session.document.scene().extracted_files().contains(&path) {
            let result = session.document.reread(&path);
            session.report(result.map_err(Into::into));
            return session.request_frame();
        }
        self.loads.get(&path).into_iter().flatten().for_each(JobHandle::cancel);
        let mut job = Job::new(format!("Loading {}", file_name(path.path())), Purpose::Reload);
        let wanted =
            Wanted::new(path.clone(), session.document.scene(), true, session.model_options(job.part()));
        self.readings.insert(path.clone(), wanted.options.reading.clone());
        let job = session.start_job(
            job,
            |_| wanted.prepare(),
            move |session, model| replace(session, state, model?),
        );
        self.loads.insert(path, Some(job));
    }
}

fn replace(session: &mut Session, state: State<Reloader>, new: Prepared) -> CommandResult {
    let is_new = session.document.scene().assets().model(&new.path).is_none();
    let (name, model) = (file_name(new.path.path()), Arc::downgrade(&new.model));
    let ids = put_in_place(&mut session.document, new)?;
    session[state].filled.extend(ids.into_iter().map(|id| (id, model.clone())));
    session[state].seen = None;
    session.notify(format!("{} {name}", if is_new { "Loaded" } else { "Reloaded" }));
    Ok(())
}

/// Puts a model that was read again in the place of the old one, and returns its prefabs.
pub(super) fn put_in_place(
    document: &mut Document,
    Prepared { path, root, model, mut entities }: Prepared,
) -> Result<Vec<Uuid>, CommandError> {
    document.insert_model(path.clone(), model.clone());
    let prefabs = document.scene().model_prefabs(&path);
    let ids: Vec<_> = prefabs.into_iter().map(|prefab| document.world().id(prefab)).collect();
    let made_for =
        |&id: &Uuid| entities.take_if(|_| id == root).unwrap_or_else(|| ModelPrefab::new(id, &path, &model));
    document.reload(ids.iter().map(made_for))?;
    Ok(ids)
}
