//! Copies a scene and every file that it uses into one folder.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter};
use std::path::{Path, PathBuf};

use longshot_ecs::AssetRef;
use longshot_files::{Draft, real_path};
use longshot_scene::{Scene, file};

use super::bundle::Bundle;
use crate::error::{Cause, Error};
use crate::{Formats, LoadOptions, Progress};

/// Writes `scene` to `path`, with copies of its models, textures, skies and heightmaps under `assets` beside
/// it. No file there is replaced. Returns a warning for each file that is missing; the scene then still names
/// the old place.
pub fn collect(scene: &Scene, path: &Path, progress: &Progress) -> Result<Vec<String>, Error> {
    let _span = tracing::info_span!("collect").entered();
    let (path, inputs) = (&file::absolute(path), scene.inputs());
    let failed = |cause| Cause::Io(cause).in_file(path);
    let mut out = BufWriter::new(Draft::begin(inputs.guard(path)).map_err(failed)?);
    let beside = scene.write_side_files(path).map_err(failed)?;
    let named = scene.named_files().filter(|asset| beside.name_for(asset) == asset);
    let plan = Plan::new(scene, named, path.parent().unwrap_or(path));

    for (done, (to, from)) in plan.copies.iter().enumerate() {
        progress.step(0.0..0.9, done, plan.copies.len()).map_err(|cause| cause.in_file(path))?;
        let copied = match to.symlink_metadata() {
            Err(_) => longshot_files::copy(from, inputs.guard(to)),
            Ok(_) if are_alike(from, to) => Ok(()),
            // Such as a name that differs in letter case alone, on a disk where that is no difference.
            Ok(_) => Err(io::Error::other("another file has that name")),
        };
        copied
            .map_err(|cause| Cause::Io(cause).within(format!("copying to {}", to.display())).in_file(from))?;
    }
    for passage in &plan.passages {
        std::fs::create_dir_all(passage).map_err(|cause| Cause::Io(cause).in_file(passage))?;
    }
    let relink = |asset: &AssetRef| plan.moved.get(asset).unwrap_or(beside.name_for(asset)).clone();
    file::write_relinked(scene.world(), path, &relink, &mut out)
        .and_then(|()| out.into_inner()?.finish())
        .map_err(failed)?;
    let missing = plan.missing.iter();
    Ok(missing.map(|file| format!("{} is missing and was not collected", file.display())).collect())
}

/// Where everything goes. Each folder that files come from becomes one under `assets`, so that models find
/// their textures as before, and those that shared a texture still do.
#[derive(Default)]
struct Plan {
    moved: BTreeMap<AssetRef, AssetRef>,
    /// The source of each new file.
    copies: BTreeMap<PathBuf, PathBuf>,
    passages: BTreeSet<PathBuf>,
    missing: BTreeSet<PathBuf>,
}

impl Plan {
    fn new(scene: &Scene, assets: impl Iterator<Item = AssetRef>, folder: &Path) -> Self {
        let mut plan = Self::default();
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        let (real_folder, formats) = (real_path(folder), Formats::of(scene.world().registry()));
        for asset in assets {
            if !asset.path().is_file() {
                plan.missing.insert(asset.path().into());
                continue;
            }
            let others = dependencies(scene, &formats, &asset);
            let bundle = Bundle::new(asset.path(), &others, formats.importer(asset.path()));
            plan.missing.extend(bundle.missing.values().map(|file| file::absolute(file)));
            let inside = bundle.base.strip_prefix(&real_folder).ok().filter(|_| bundle.is_as_on_disk());
            if let Some(inside) = inside {
                plan.moved.insert(asset, AssetRef::new(folder.join(inside).join(&bundle.main)));
            } else {
                // A link's files come from another folder than its neighbours' do.
                let apart = asset.path().is_symlink().then(|| asset.clone());
                groups.entry((bundle.base.clone(), apart)).or_default().push((asset, bundle));
            }
        }

        let (mut taken, mut tried) = (BTreeSet::new(), BTreeMap::<String, u32>::new());
        for ((base, _), group) in groups {
            // A folder that another Collect left is shared only if it holds these very files.
            let fits = |home: &Path| {
                home.symlink_metadata().is_err()
                    || !home.is_symlink() && group.iter().all(|(_, bundle)| is_copy(home, bundle))
            };
            let name = base.file_name().map_or("files".into(), |name| name.to_string_lossy());
            let number = tried.entry(name.to_string()).or_default();
            let home = loop {
                *number += 1;
                let name = if *number == 1 { name.to_string() } else { format!("{name} {number}") };
                let home = folder.join("assets").join(&name);
                // Letter case does not count, as on Windows.
                if fits(&home) && taken.insert(name.to_lowercase()) {
                    break home;
                }
            };
            for (asset, bundle) in group {
                plan.moved.insert(asset, AssetRef::new(home.join(bundle.main)));
                plan.passages.extend(bundle.passages.iter().map(|passage| home.join(passage)));
                plan.copies.extend(bundle.files.into_iter().map(|(to, from)| (home.join(to), from)));
            }
        }
        plan
    }
}

/// The other files that `asset` reads, if it is a model. One that the scene has not loaded yet is read for them.
fn dependencies(scene: &Scene, formats: &Formats, asset: &AssetRef) -> Vec<PathBuf> {
    match scene.assets().model(asset) {
        Some(model) => model.dependencies.clone(),
        None if formats.imports(asset.path()) => formats
            .load_model(
                asset.path(),
                &LoadOptions::without_texels()
                    .read_as(&scene.model_readings().remove(asset).unwrap_or_default()),
            )
            .map(|model| model.dependencies)
            .unwrap_or_default(),
        None => Vec::new(),
    }
}

fn is_copy(home: &Path, bundle: &Bundle) -> bool {
    let is_there =
        |(to, from): (&PathBuf, &PathBuf)| !home.join(to).is_symlink() && are_alike(from, &home.join(to));
    bundle.files.iter().all(is_there) && !bundle.missing.keys().any(|to| home.join(to).exists())
}

fn are_alike(a: &Path, b: &Path) -> bool {
    let compare = || -> io::Result<bool> {
        if !b.is_file() || a.metadata()?.len() != b.metadata()?.len() {
            return Ok(false);
        }
        let (mut a, mut b) = (BufReader::new(File::open(a)?), BufReader::new(File::open(b)?));
        loop {
            let (left, right) = (a.fill_buf()?, b.fill_buf()?);
            let length = left.len().min(right.len());
            if length == 0 || left[..length] != right[..length] {
                return Ok(left.is_empty() && right.is_empty());
            }
            a.consume(length);
            b.consume(length);
        }
    };
    compare().unwrap_or(false)
}
