//! Copies a scene and every file that it uses into one folder.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use longshot_ecs::AssetRef;
use longshot_scene::{Scene, file};
use parking_lot::Mutex;

use crate::Progress;
use crate::error::{Cause, Error};
use crate::source::{read_file, write_file};

/// A model's files keep their layout if they are within this many folders above it.
const MOST_LEVELS_UP: usize = 2;

/// Writes `scene` to `path`, with copies of its models, textures, skies and heightmaps under `assets` beside
/// it. Returns a warning for each file that is missing; the scene then still names the old place.
pub fn collect(scene: &Scene, path: &Path, progress: &Progress) -> Result<Vec<String>, Error> {
    let _span = tracing::info_span!("collect").entered();
    let path = &file::absolute(path);
    let sculpts = scene.land_store().write_sidecars(scene.world(), path);
    let sculpts = sculpts.map_err(|cause| Cause::invalid(cause).in_file(path))?;

    let named = Mutex::new(BTreeSet::new());
    let note = |asset: &AssetRef| {
        named.lock().insert(sculpts.name_for(asset).clone());
        asset.clone()
    };
    file::write_relinked(scene.world(), path, &note, &mut std::io::sink())
        .map_err(|cause| Cause::Io(cause).in_file(path))?;
    let plan = Plan::new(scene, named.into_inner(), path.parent().unwrap_or(path));

    for (done, (to, from)) in plan.copies.iter().enumerate() {
        progress.step(0.0..0.9, done, plan.copies.len()).map_err(|cause| cause.in_file(path))?;
        write_file(to, &read_file(from).map_err(|cause| cause.in_file(from))?)
            .map_err(|cause| cause.in_file(to))?;
    }
    let relink = |asset: &AssetRef| plan.moved.get(asset).unwrap_or(sculpts.name_for(asset)).clone();
    let mut text = Vec::new();
    let written = file::write_relinked(scene.world(), path, &relink, &mut text).map_err(Cause::Io);
    written.and_then(|()| write_file(path, &text)).map_err(|cause| cause.in_file(path))?;
    Ok(plan
        .missing
        .iter()
        .map(|file| format!("{} is missing and was not collected", file.display()))
        .collect())
}

/// Where everything goes. Each folder that files come from becomes one under `assets`, so that models find
/// their textures as before, and those that shared a texture still do.
#[derive(Default)]
struct Plan {
    moved: BTreeMap<AssetRef, AssetRef>,
    /// The source of each new file.
    copies: BTreeMap<PathBuf, PathBuf>,
    missing: BTreeSet<PathBuf>,
}

impl Plan {
    fn new(scene: &Scene, assets: BTreeSet<AssetRef>, folder: &Path) -> Self {
        let mut plan = Self::default();
        let mut files_of = |asset: AssetRef| {
            let others = scene.assets().model(&asset).into_iter().flat_map(|model| &model.dependencies);
            let files = others.map(PathBuf::as_path).chain([asset.path()]).map(file::absolute);
            let (found, missing): (Vec<_>, Vec<_>) = files.partition(|file| file.is_file());
            plan.missing.extend(missing);
            asset.path().is_file().then_some((asset, found))
        };
        let assets: Vec<_> = assets.into_iter().filter_map(&mut files_of).collect();

        // What is in the folder already stays, and nothing may be copied over it.
        let home = folder.join("assets");
        let inside = assets
            .iter()
            .flat_map(|(_, files)| files)
            .filter_map(|file| file.strip_prefix(&home).ok()?.iter().next());
        let mut taken: BTreeSet<_> = inside.map(|name| name.to_string_lossy().to_lowercase()).collect();
        let mut homes = BTreeMap::new();
        for (asset, files) in
            assets.iter().filter(|(_, files)| !files.iter().all(|file| file.starts_with(folder)))
        {
            let main = file::absolute(asset.path());
            let above: Vec<_> = main.ancestors().skip(1).take(1 + MOST_LEVELS_UP).collect();
            let level =
                files.iter().filter_map(|file| above.iter().position(|above| file.starts_with(above))).max();
            let base = above[level.unwrap_or_default()];
            let copy = homes.entry(base.to_owned()).or_insert_with(|| home.join(free_name(base, &mut taken)));
            let inside_copy = |file: &Path| Some(copy.join(file.strip_prefix(base).ok()?));
            let main_copy = inside_copy(&main).unwrap_or_default();
            for file in files {
                // A file from further away goes beside the model, which is where it is looked for next.
                let to = inside_copy(file)
                    .unwrap_or_else(|| main_copy.with_file_name(file.file_name().unwrap_or_default()));
                plan.copies.insert(to, file.clone());
            }
            plan.moved.insert(asset.clone(), AssetRef::new(main_copy));
        }
        plan
    }
}

/// The folder's own name, numbered if need be. Letter case does not count, as on Windows.
fn free_name(folder: &Path, taken: &mut BTreeSet<String>) -> String {
    let name = folder.file_name().map_or("files".into(), |name| name.to_string_lossy());
    let mut names = std::iter::once(name.to_string()).chain((2..).map(|number| format!("{name} {number}")));
    names.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default()
}
