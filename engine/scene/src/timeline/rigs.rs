//! The skeleton of each animated model, with the clips that its instances borrow.

use std::sync::{Arc, Weak};

use longshot_ecs::{AssetRef, Entity};
use rustc_hash::FxHashMap;

use super::skeleton::Skeleton;
use super::{BorrowedClips, Retarget};
use crate::components::Model;
use crate::{Scene, asset};

/// By the model's file and then those that lend it clips, with what each was when the skeleton was made.
#[derive(Default)]
pub(super) struct Rigs(FxHashMap<Vec<AssetRef>, Rig>);

type Rig = (Vec<Weak<asset::Model>>, Arc<Skeleton>);

fn version(scene: &Scene, file: &AssetRef) -> Weak<asset::Model> {
    scene.assets().model(file).map(Arc::downgrade).unwrap_or_default()
}

impl Rigs {
    /// `None` if `root` is no model, or that is missing or has no animation.
    pub(super) fn of(&mut self, scene: &Scene, root: Entity) -> Option<Arc<Skeleton>> {
        let world = scene.world();
        let mut files = vec![world.get::<Model>(root).filter(|_| !world.is_template(root))?.path.clone()];
        let model = scene.assets().model(&files[0])?;
        let borrowed = world.get::<BorrowedClips>(root);
        files.extend(
            borrowed.iter().flat_map(|borrowed| &borrowed.files).filter(|file| !file.is_empty()).cloned(),
        );
        let (_, skeleton) = self.0.entry(files).or_insert_with_key(|files| {
            (
                files.iter().map(|file| version(scene, file)).collect(),
                Arc::new(skeleton(scene, model, &files[1..])),
            )
        });
        (!skeleton.clips.is_empty() || !skeleton.problems.is_empty()).then(|| skeleton.clone())
    }

    /// Returns whether any file has been read again, or at last.
    pub(super) fn forget_reloaded(&mut self, scene: &Scene) -> bool {
        let known = self.0.len();
        self.0.retain(|files, (then, _)| {
            files.iter().zip(then).all(|(file, then)| version(scene, file).ptr_eq(then))
        });
        self.0.len() != known
    }
}

fn skeleton(scene: &Scene, model: &asset::Model, lenders: &[AssetRef]) -> Skeleton {
    if lenders.is_empty() {
        return Skeleton::new(model);
    }
    let (mut whole, mut problems) = (model.clone(), Vec::new());
    for file in lenders {
        match scene.assets().model(file).map(|lender| (lender, Retarget::new(lender, model))) {
            None => problems.push(format!("the clips of {file} are not loaded")),
            Some((lender, _)) if lender.animations.is_empty() => {
                problems.push(format!("{file} has no clips"))
            }
            Some((_, bones)) if bones.fit() == 0.0 => {
                problems.push(format!("{file} moves no bone that the model has"))
            }
            Some((_, bones)) => whole.animations.extend(bones.clips(file.path())),
        }
    }
    let mut skeleton = Skeleton::new(&whole);
    skeleton.problems.extend(problems);
    Skeleton { with_borrowed: Some(Arc::new(whole)), ..skeleton }
}

impl Scene {
    /// The files that lend clips and are not loaded, in order.
    pub fn missing_clip_files(&self) -> Vec<AssetRef> {
        let mut borrowers = self.world().query_with_templates::<&BorrowedClips>();
        let named = borrowers.iter().flat_map(|borrowed| &borrowed.files);
        let mut missing: Vec<_> =
            named.filter(|file| !file.is_empty() && self.assets().model(file).is_none()).cloned().collect();
        missing.sort();
        missing.dedup();
        missing
    }
}
