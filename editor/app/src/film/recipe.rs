//! A digest of all that a sequence's pictures depend on. Each frame's file holds it, so that resuming need not
//! draw a frame to know that it belongs.
//!
//! It holds no place on this machine, since several may share a sequence. If it differs though the picture would
//! not, that costs only time.

use std::fs::File;
use std::hash::Hash;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use longshot_ecs::{AssetRef, Component};
use longshot_files::Inputs;
use longshot_render::denoise::Library;
use longshot_scene::components::Quality;
use longshot_scene::timeline::Sound;
use longshot_scene::{Scene, file};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::Xxh3;

use super::{Pattern, Set, Settings, Viewpoint};

/// What an export reads.
#[derive(Default)]
pub(crate) struct Sources {
    pub(crate) inputs: Inputs,
    /// Whether the entities are as a model or the demo made them, with UUIDs that differ from run to run.
    pub(crate) is_generated: bool,
    /// The file of the [`Set::sky`].
    pub(crate) sky: Option<PathBuf>,
    /// A sequence that has a video's frames already.
    pub(crate) frames: Option<Pattern>,
}

#[derive(Clone)]
pub(super) struct Recipe(Xxh3);

impl Recipe {
    pub(super) fn new(set: &Set, settings: &Settings, sources: &Sources) -> io::Result<Self> {
        let silent = without_sounds(&set.scene);
        let (mut recipe, scene) = (Self(Xxh3::new()), silent.as_ref().unwrap_or(&set.scene));
        let Settings {
            viewpoint,
            size,
            quality,
            samples,
            denoise,
            pass,
            is_layered,
            false_color,
            transparent,
            is_panorama,
            titles,
            fps,
            shutter,
        } = settings;
        let view = match viewpoint {
            Viewpoint::Fixed(view) => format!("{view:?}"),
            Viewpoint::Camera(own, fov) | Viewpoint::Film(own, fov) => {
                format!("{} {fov:?}", set.scene.world().path(*own))
            }
        };
        let (version, sky) = (env!("CARGO_PKG_VERSION"), set.sky.as_ref().map(|(_, scale)| scale));
        write!(
            recipe,
            "{version} {view} {size} {quality:?} {pass:?} {fps} {shutter:?} {sky:?} {false_color} {:?}",
            set.exposure
        )?;
        [is_layered, transparent, is_panorama, titles].hash(&mut recipe.0);
        if *quality == Quality::Ultra {
            let denoiser = denoise.then(|| Library::find().map(Library::to_string));
            write!(recipe, " {samples} {denoiser:?}")?;
        }
        // A program with the plugins for these draws another picture.
        scene.world().unknown_component_names().hash(&mut recipe.0);
        sources.sky.as_deref().map(digest).hash(&mut recipe.0);

        let mut by_content = FxHashMap::default();
        for asset in scene.named_files() {
            let others = scene.assets().model(&asset).into_iter().flat_map(|model| &model.dependencies);
            let mut files = Xxh3::new();
            for file in others.map(PathBuf::as_path).chain([asset.path()]) {
                (file.file_name(), digest(file)).hash(&mut files);
            }
            by_content.insert(asset, AssetRef::new(format!("/{:x}", files.digest128())));
        }
        if sources.is_generated {
            let mut files: Vec<_> = by_content.values().collect();
            files.sort();
            files.hash(&mut recipe.0);
        } else {
            let relink = |asset: &AssetRef| by_content.get(asset).unwrap_or(asset).clone();
            file::write_relinked(scene.world(), Path::new("/scene"), &relink, &mut recipe)?;
        }
        Ok(recipe)
    }

    /// What the file of `frame` says of itself.
    pub(super) fn note(&self, frame: u32) -> String {
        format!("Longshot frame {frame} of {:032x}", self.0.digest128())
    }
}

impl Write for Recipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Sound is often mixed after the pictures are drawn. `None` if there is none to take out.
fn without_sounds(scene: &Scene) -> Option<Scene> {
    scene.world().entities_with(Sound::ID).next()?;
    let mut silent = scene.fork();
    let sounds: Vec<_> = silent.world().entities_with(Sound::ID).collect();
    let mut edit = silent.world_mut().edit();
    sounds.into_iter().try_for_each(|sound| edit.remove::<Sound>(sound).map(drop)).ok()?;
    drop(edit);
    silent.update();
    Some(silent)
}

/// `None` for a file that cannot be read, and so is not drawn.
fn digest(file: &Path) -> Option<u128> {
    let (length, mut content) =
        (file.metadata().ok().filter(|about| about.is_file())?.len(), Recipe(Xxh3::new()));
    io::copy(&mut File::open(file).ok()?.take(length), &mut content).ok()?;
    Some(content.0.digest128())
}
