//! From decoded splats to a model that stands upright.

use glam::DQuat;
use longshot_capture_formats::ply::Layout;
use longshot_capture_formats::{Decoded, sog};
use longshot_scene::asset::{Handle, Model};
use longshot_scene::captures::{SplatPayload, Splats};
use longshot_scene::components::Transform;

use super::{Whence, model_of, report};
use crate::archive::Archive;
use crate::error::{Cause, Parsed};
use crate::{LoadOptions, Source, picture, text};

/// How most files of a format have their splats. Training keeps the axes of its cameras, whose Y points down.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stored {
    Upright,
    UpsideDown,
}

pub(super) fn model(decoded: Decoded, usual: Stored, source: &Source) -> Parsed<Model> {
    const WAYS: [&str; 2] = ["Upright", "Upside down"];
    // Whoever names an axis means the file's own.
    let usual = if source.options.reading.up.is_some() { Stored::Upright } else { usual };
    let is_upright = source.choose("Stored", WAYS.map(String::from).into(), WAYS[usual as usize]) == WAYS[0];
    let rotation = if is_upright { DQuat::IDENTITY } else { DQuat::from_xyzw(1.0, 0.0, 0.0, 0.0) };
    let transform = Transform { rotation, ..Transform::at(rotation * decoded.origin) };
    Ok(model_of(source, transform, payload(decoded, source)?))
}

pub(crate) fn payload(decoded: Decoded, source: &Source) -> Parsed<SplatPayload> {
    let Decoded { draft, is_antialiased, warnings, .. } = decoded;
    warnings.into_iter().for_each(|warning| source.warn(warning));
    if draft.left_out() > 0 {
        source.warn(format!("{} splats that are not finite numbers were left out", draft.left_out()));
    }
    source.progress.reach(0.9)?;
    let style = Splats { antialiased: is_antialiased, ..Splats::default() };
    Ok(SplatPayload { set: Handle::new(draft.finish()?), style })
}

pub(crate) fn read_ply(layout: &Layout, file: &Whence, source: &Source) -> Parsed<Model> {
    let progress = |done| report(source, 0.05..0.9, done as f32 / layout.count() as f32);
    model(layout.splats(&mut *file.open()?, &progress)?, Stored::UpsideDown, source)
}

pub(super) fn read_sog(file: &[u8], source: &Source) -> Parsed<Model> {
    let archive = Archive::open(file, source)?;
    let meta = archive.find(source.path(), "meta.json");
    let meta = meta.ok_or_else(|| Cause::invalid("the archive has no meta.json"))?;
    let decoded = source.inside(&archive, meta, |meta, inner| {
        let picture = |name: &str| -> Parsed<_> {
            let image = picture::read_texture(name, inner.read(name)?, &LoadOptions::default(), &drop)?;
            let bytes = image.rgba().map_err(Cause::invalid)?.into_flattened();
            Ok(sog::Picture { width: image.size()[0] as usize, bytes })
        };
        sog::read(&text::decode(meta), &picture)
    })?;
    model(decoded, Stored::UpsideDown, source)
}
