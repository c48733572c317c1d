//! A folder to put files in, and ways to look at what was read.

use std::io::Write;
use std::path::{Path, PathBuf};

use glam::{DAffine3, DVec3};
use longshot_formats::{Error, LoadOptions, Progress, export, load_model, open, save_image};
use longshot_scene::asset::{Geometry, Material, Model, Primitive, TextureSlot};
use longshot_scene::timeline::Animator;
use longshot_scene::{Bounds, components};

pub(crate) struct Folder(tempfile::TempDir);

impl Folder {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, bytes).unwrap();
        path
    }

    /// An image of one texel.
    pub(crate) fn png(&self, name: &str, texel: [u8; 4]) -> Vec<u8> {
        save_image(&self.path(name), 1, 1, &texel).unwrap();
        std::fs::read(self.path(name)).unwrap()
    }

    pub(crate) fn load(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<Model, Error> {
        load_model(&self.write(name, bytes), &LoadOptions::default())
    }
}

#[track_caller]
pub(crate) fn load(name: &str, bytes: impl AsRef<[u8]>) -> Model {
    Folder::new().load(name, bytes).unwrap()
}

#[track_caller]
pub(crate) fn assert_refused(name: &str, bytes: impl AsRef<[u8]>, cause: &str) {
    let message = Folder::new().load(name, bytes).expect_err(cause).to_string();
    assert!(message.contains(name) && message.contains(cause), "`{message}` lacks `{cause}`");
}

pub(crate) const TRIANGLE_OBJ: &str = "mtllib a.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

/// A triangle that wears the material `m` of `library`.
#[track_caller]
pub(crate) fn with_library(folder: &Folder, library: &str) -> Model {
    folder.write("a.mtl", library);
    folder.load("a.obj", TRIANGLE_OBJ).unwrap()
}

pub(crate) fn latin1(text: &str) -> Vec<u8> {
    text.chars().map(|letter| letter as u8).collect()
}

#[track_caller]
pub(crate) fn assert_warned(model: &Model, words: &str) {
    assert!(
        model.warnings.iter().any(|warning| warning.contains(words)),
        "{:?} lack `{words}`",
        model.warnings
    );
}

pub(crate) fn primitives(model: &Model) -> impl Iterator<Item = &Primitive> {
    model.nodes.iter().filter_map(|node| node.mesh).flat_map(|mesh| &model.meshes[mesh as usize].primitives)
}

pub(crate) fn geometry(model: &Model) -> &Geometry {
    &primitives(model).next().unwrap().geometry
}

pub(crate) fn material(model: &Model) -> &Material {
    &primitives(model).next().unwrap().material
}

pub(crate) fn texel(model: &Model, slot: TextureSlot) -> [u8; 4] {
    texel_at(model, slot, glam::Vec2::ZERO)
}

pub(crate) fn texel_at(model: &Model, slot: TextureSlot, uv: glam::Vec2) -> [u8; 4] {
    let texture = &material(model).textures[&slot];
    texture.image.rgba().unwrap()[texture.texel_at(uv)]
}

/// Every corner that is drawn, in order and in world space.
pub(crate) fn corners(model: &Model) -> Vec<DVec3> {
    let (mut frames, mut corners) = (Vec::<DAffine3>::new(), Vec::new());
    for node in &model.nodes {
        let frame = node.parent.map_or(DAffine3::IDENTITY, |parent| frames[parent as usize])
            * node.transform.to_affine();
        frames.push(frame);
        for Primitive { geometry, .. } in
            node.mesh.iter().flat_map(|&mesh| &model.meshes[mesh as usize].primitives)
        {
            let positions = geometry.indices.iter().map(|&index| geometry.positions[index as usize]);
            corners.extend(positions.map(|position| frame.transform_point3(position.as_dvec3())));
        }
    }
    corners
}

#[track_caller]
pub(crate) fn assert_bounds(model: &Model, min: [f64; 3], max: [f64; 3]) {
    let found = Bounds::of_points(corners(model));
    assert!(found.min.abs_diff_eq(min.into(), 1e-6) && found.max.abs_diff_eq(max.into(), 1e-6), "{found:?}");
}

/// Of all that a file draws when its first animation is at `time`.
pub(crate) fn posed_bounds(path: &Path, time: f64) -> Bounds {
    let mut scene = open(path, components::registry(), &LoadOptions::default()).unwrap().scene;
    Animator::new().pose(&mut scene, time);
    scene.update();
    scene.world().roots().iter().map(|&root| scene.tight_bounds_of(root)).collect()
}

#[track_caller]
pub(crate) fn assert_posed(path: &Path, time: f64, min: [f64; 3], max: [f64; 3]) {
    let found = posed_bounds(path, time);
    let is_near = found.min.abs_diff_eq(min.into(), 2e-3) && found.max.abs_diff_eq(max.into(), 2e-3);
    assert!(is_near, "{} at {time}: {found:?}, not {min:?} to {max:?}", path.display());
}

/// Exports one file of `folder` as another, and returns the warnings.
pub(crate) fn convert(folder: &Folder, from: &str, to: &str) -> Vec<String> {
    let scene = open(&folder.path(from), components::registry(), &LoadOptions::default()).unwrap().scene;
    export(&scene, &folder.path(to), &Progress::default()).unwrap()
}

pub(crate) fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::DEFAULT).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}
