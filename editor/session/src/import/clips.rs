//! A file of clips alone, as Mixamo gives, goes to the character that has its bones.

use std::path::PathBuf;

use longshot_ecs::{Entity, Uuid};
use longshot_formats::Progress;
use longshot_scene::asset;
use longshot_scene::components::Model;
use longshot_scene::timeline::{Animation, BorrowedClips, ClipSequence, Retarget, StateMachine};

use super::{Prepared, Wanted, file_name, name_of_all};
use crate::timeline::staging::clips;
use crate::{CommandError, Job, Purpose, Session};

/// The part of a file's moving bones that a character must have to be given it unasked.
const LEAST_FIT: f64 = 0.5;

pub(super) fn has_only_clips(model: &asset::Model) -> bool {
    !model.animations.is_empty()
        && model.meshes.is_empty()
        && model.payloads.is_empty()
        && model.cameras.is_empty()
        && model.lights.is_empty()
}

fn fit(session: &Session, lender: &asset::Model, root: Entity) -> f64 {
    let scene = session.active().scene();
    let model = scene.world().get::<Model>(root).and_then(|model| scene.assets().model(&model.path));
    model.filter(|model| !model.meshes.is_empty()).map_or(0.0, |model| Retarget::new(lender, model).fit())
}

/// The selected character if it has the file's bones, else the only one that does. `None` if none does.
pub(super) fn borrower(session: &Session, file: &Prepared) -> Result<Option<Entity>, CommandError> {
    let fits = |root: &Entity| fit(session, &file.model, *root) >= LEAST_FIT;
    if let Some(selected) = clips::selected_model(session).filter(fits) {
        return Ok(Some(selected));
    }
    let roots: Vec<_> =
        session.active().world().query::<(Entity, &Model)>().iter().map(|(root, _)| root).collect();
    match roots.into_iter().filter(fits).take(2).collect::<Vec<_>>()[..] {
        [_, _] => Err(format!(
            "{} has only clips: select the character that is to play them",
            file_name(file.path.path())
        )
        .into()),
        ref found => Ok(found.first().copied()),
    }
}

impl Session {
    /// Reads files in the background, and has the model at `root` play their clips. Any meshes in them are left out.
    pub fn import_clips(&mut self, root: Uuid, paths: Vec<PathBuf>) {
        let mut job = Job::new(format!("Importing {}", name_of_all(&paths)), Purpose::Edit);
        let wanted: Vec<_> =
            paths.iter().map(|path| self.wanted(path, &asset::Reading::default(), job.part())).collect();
        let prepare = |_: &Progress| wanted.into_iter().map(Wanted::prepare).collect::<Result<Vec<_>, _>>();
        self.start_job(job, prepare, move |session, files| {
            let root = session.active().world().require(root)?;
            session.lend_clips(files?.into_iter().map(|file| (root, file)).collect())
        });
    }

    /// Gives each model the clips of a file, as one undo step.
    pub(super) fn lend_clips(&mut self, loans: Vec<(Entity, Prepared)>) -> Result<(), CommandError> {
        self.active_mut().begin("Import clips");
        let lent = loans.into_iter().try_for_each(|(root, file)| self.lend_file(root, file));
        if lent.is_ok() {
            self.active_mut().commit()
        } else {
            self.active_mut().cancel()
        }
        self.pose_scene();
        lent
    }

    /// The first clip that a model borrows replaces what it played, and later ones follow that.
    fn lend_file(
        &mut self,
        root: Entity,
        Prepared { path, model, .. }: Prepared,
    ) -> Result<(), CommandError> {
        let (file, name) = (file_name(path.path()), self.active().world().name(root).to_owned());
        let clip = Retarget::names(&model, path.path())
            .into_iter()
            .next()
            .ok_or_else(|| format!("{file} has no clips"))?;
        if fit(self, &model, root) == 0.0 {
            return Err(format!("{file} moves no bone that {name} has").into());
        }
        self.pose_scene();
        let world = self.active().world();
        let mut borrowed = world.cloned::<BorrowedClips>(root).unwrap_or_default();
        let (is_first, has_machine) =
            (borrowed.files.is_empty() && !world.has::<ClipSequence>(root), world.has::<StateMachine>(root));
        let known = self.animator().clips(root).len();
        let is_new = !borrowed.files.contains(&path);
        borrowed.files.extend(is_new.then(|| path.clone()));
        self.active_mut().insert_model(path, model);
        self.active_mut().amend(|edit| edit.set(root, borrowed))?;
        self.pose_scene();
        // It is numbered if the model has a clip of that name already.
        let clip =
            self.animator().clips(root).get(known).filter(|_| is_new).map_or(clip, |new| new.name().into());
        if is_first {
            self.active_mut()
                .amend(|edit| edit.set(root, Animation { clip: clip.clone(), ..Animation::default() }))?;
        } else if !has_machine {
            let sequence = clips::extended(self, root, &clip)?;
            self.active_mut().amend(|edit| clips::put(edit, root, sequence))?;
        }
        self.notify(format!("{name} has the clip {clip}"));
        Ok(())
    }
}
