//! Gaussian splats and point clouds as models. `longshot_capture_formats` decodes them.

pub(crate) mod points;
pub(crate) mod splats;

use std::fs::File;
use std::io::{BufReader, Cursor};
use std::path::PathBuf;
use std::sync::Arc;

use longshot_capture_formats::{Input, antimatter, e57, las, spz};
use longshot_scene::asset::{Model, Node, Payload};
use longshot_scene::components::Transform;

use crate::error::Parsed;
use crate::{Formats, Importer, Source};
use points::Scans;
use splats::Stored;

pub(crate) fn register(formats: &mut Formats) {
    formats.add_importer(Importer::new("SPLAT", &["splat"], |file, source| {
        splats::model(antimatter::read(file)?, Stored::UpsideDown, source)
    }));
    formats.add_importer(Importer::new("SPZ", &["spz"], |file, source| {
        splats::model(spz::read(file)?, Stored::Upright, source)
    }));
    formats.add_importer(Importer::new("SOG", &["sog"], splats::read_sog));
    formats
        .add_importer(Scans { about: las::about, scan: las::scan }.importer("LAS", &["las", "laz", "copc"]));
    formats.add_importer(Scans { about: e57::about, scan: e57::scan }.importer("E57", &["e57"]));
}

/// A file that can be read any number of times.
pub(crate) enum Whence {
    Disk(PathBuf),
    Memory(Arc<[u8]>),
}

impl Whence {
    pub(crate) fn open(&self) -> Parsed<Box<dyn Input>> {
        Ok(match self {
            Self::Disk(path) => Box::new(BufReader::with_capacity(1 << 16, File::open(path)?)),
            Self::Memory(bytes) => Box::new(Cursor::new(bytes.clone())),
        })
    }
}

/// Reports that `part` of a stage is done, and fails if the job was cancelled.
fn report(source: &Source, stage: std::ops::Range<f32>, part: f32) -> Parsed<()> {
    source.progress.reach(stage.start + (stage.end - stage.start) * part.min(1.0))
}

fn model_of(source: &Source, transform: Transform, payload: impl Payload) -> Model {
    Model {
        nodes: vec![Node { name: source.stem().into(), transform, ..Node::default() }].into(),
        payloads: [(0, Arc::new(payload) as Arc<dyn Payload>)].into(),
        ..Model::default()
    }
}
