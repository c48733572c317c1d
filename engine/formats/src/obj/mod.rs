//! Wavefront OBJ with its MTL libraries. Each object, or else each group, becomes a node.

mod map;
mod mtl;
mod parse;
mod statements;
mod write;

use glam::Vec4;
use longshot_scene::asset::{Model, Topology};
use rustc_hash::FxHashMap;

use crate::error::{Cause, Parsed};
use crate::formats::Lights;
use crate::mesh::{self, GeometryDraft, Object, Smoothing};
use crate::source::Source;
use crate::{Exporter, Formats, Importer, classic, text};
use parse::{ABSENT, Parser, Part, Vertices};

pub(crate) fn register(formats: &mut Formats) {
    formats.add_importer(Importer::new("OBJ", &["obj"], read).libraries(&["mtl"]));
    formats.add_exporter(Exporter::new("OBJ", &["obj"], write::write).with(Lights::None));
}

fn read(file: &[u8], source: &Source) -> Parsed<Model> {
    let Parser { vertices, mut objects, libraries, .. } = Parser::parse(&text::decode(file), source)?;
    if objects.is_empty() {
        objects.push((String::new(), vec![point_cloud(&vertices)]));
    }
    let wanted = objects.iter().flat_map(|(_, parts)| parts).map(|part| part.material.as_str());
    let materials = mtl::load(&libraries, wanted.collect(), source)?;
    let default = classic::default_material(!vertices.colors.is_empty());
    let objects = source.progress.map(0.6..0.95, objects.iter().collect(), |(name, parts)| {
        let parts = parts.iter().map(|part| {
            Ok((draft(part, &vertices)?, materials.get(part.material.as_str()).unwrap_or(&default).clone()))
        });
        Object::new(name, parts.collect::<Parsed<_>>()?, source)
    })?;
    mesh::model_of(objects)
}

/// Scanners write vertices and nothing else.
fn point_cloud(vertices: &Vertices) -> Part {
    let count = vertices.positions.len() as u32;
    let has_normals = vertices.normals.len() == vertices.positions.len();
    Part {
        material: String::new(),
        topology: Topology::Points,
        corners: (0..count)
            .map(|vertex| [vertex, ABSENT, if has_normals { vertex } else { ABSENT }])
            .collect(),
        faces: vec![(count, Smoothing::Flat)],
    }
}

fn draft(part: &Part, vertices: &Vertices) -> Parsed<GeometryDraft> {
    let mut draft = GeometryDraft::new(part.topology);
    // Some exporters write indices for lists that they leave out.
    let has_uvs = !vertices.uvs.is_empty() && part.corners.iter().any(|corner| corner[1] != ABSENT);
    let has_normals = !vertices.normals.is_empty();
    let mut known = FxHashMap::default();
    let mut indices = Vec::with_capacity(part.corners.len());
    for &corner @ [position, uv, normal] in &part.corners {
        let next = draft.positions.len() as u32;
        indices.push(*known.entry(corner).or_insert(next));
        if known.len() == draft.positions.len() {
            continue;
        }
        draft.positions.push(look_up(&vertices.positions, position, "vertices")?);
        if has_uvs {
            draft.data.uvs[0].push(look_up(&vertices.uvs, uv, "texture coordinates")?);
        }
        if has_normals {
            draft.data.normals.push(look_up(&vertices.normals, normal, "normals")?.normalize_or_zero());
        }
        if !vertices.colors.is_empty() {
            draft.data.colors.push(vertices.colors.get(position as usize).copied().unwrap_or(Vec4::ONE));
        }
    }
    let mut rest = indices.as_slice();
    for &(count, smoothing) in &part.faces {
        let face;
        (face, rest) = rest.split_at(count as usize);
        draft.add(face, smoothing)?;
    }
    Ok(draft)
}

fn look_up<T: Copy + Default>(list: &[T], index: u32, kind: &str) -> Parsed<T> {
    let found = if index == ABSENT { Some(T::default()) } else { list.get(index as usize).copied() };
    found.ok_or_else(|| {
        Cause::Invalid(format!("index {} is past the last of {} {kind}", index + 1, list.len()))
    })
}
