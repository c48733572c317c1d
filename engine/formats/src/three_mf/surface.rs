//! An object's triangles, parted by what they wear.

use glam::{Vec3, Vec4};
use indexmap::IndexMap;
use longshot_scene::asset::{AlphaMode, Handle, Material, Texture, TextureSlot, Topology, Wrap};
use parking_lot::Mutex;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::layers::{self, Stack};
use super::part::{NONE, Object, Paint};
use super::properties::{Group, Properties};
use super::slicer::{self, Project};
use crate::error::{Parsed, ensure};
use crate::picture::placeholder;
use crate::source::Source;
use crate::{GeometryDraft, classic};

/// A part, a group of it, and an index into that for a material that is one colour.
type Key = (usize, u32, u32);

/// Dresses objects, on any thread, and has each material once.
pub(super) struct Wardrobe<'a> {
    pub(super) parts: Vec<&'a Properties>,
    pub(super) project: &'a Project,
    pub(super) source: &'a Source<'a>,
    pub(super) known: Mutex<FxHashMap<Key, Handle<Material>>>,
}

#[derive(Default)]
struct Faces {
    vertices: Vec<[u32; 3]>,
    /// For each, its corners' indices into a group.
    entries: Vec<[u32; 3]>,
}

impl Wardrobe<'_> {
    /// `usual` is for the triangles that have no paint, and is of the part `from`.
    pub(super) fn dress(
        &self,
        (part, object): (usize, &Object),
        (from, usual): (usize, Paint),
    ) -> Parsed<Vec<(GeometryDraft, Handle<Material>)>> {
        let count = object.positions.len();
        let last = object.triangles.as_flattened().iter().chain(object.beams.as_flattened()).max();
        ensure!(
            last.is_none_or(|&last| (last as usize) < count),
            "index {} is past the last of {count} vertices",
            last.unwrap_or(&0)
        );
        self.source.reserve(object.triangles.len() + object.beams.len(), 64)?;

        let mut all = IndexMap::<Key, Faces, FxBuildHasher>::default();
        let mut latest = None;
        for (at, &triangle) in object.triangles.iter().enumerate() {
            let own = object.paints.get(at).filter(|own| own.group != NONE);
            let (part, paint) = own.map_or((from, usual), |&own| (part, own));
            let place = match latest {
                Some((known, place)) if known == (part, paint) => place,
                _ => {
                    let entry = all.entry(self.key(part, paint));
                    let place = entry.index();
                    entry.or_default();
                    place
                }
            };
            latest = Some(((part, paint), place));
            all[place].vertices.push(triangle);
            all[place].entries.push(paint.corners);
        }

        let mut dressed = Vec::new();
        for (key @ (part, group, _), faces) in all {
            let properties = self.parts[part];
            let mut draft = GeometryDraft::default();
            match properties.get(group).filter(|_| key.2 == NONE) {
                Some(Group::Layers(groups, entries)) => {
                    let pieces = faces
                        .vertices
                        .chunks(layers::MOST_TRIANGLES)
                        .zip(faces.entries.chunks(layers::MOST_TRIANGLES));
                    for (vertices, corners) in pieces {
                        self.source.reserve(corners.len() * groups.len(), size_of::<[Vec4; 3]>())?;
                        dressed.push(self.layered(
                            object,
                            vertices,
                            Stack::new(groups, entries, corners, properties),
                            key,
                        )?);
                    }
                    continue;
                }
                Some(group) => {
                    for entry in share(object, &faces, true, &mut draft) {
                        if let Group::Coordinates(_, all) = group {
                            draft.data.uvs[0].push(all.get(entry as usize).copied().unwrap_or_default());
                        } else {
                            draft.data.colors.push(group.color(entry).unwrap_or(Vec4::ONE).with_w(1.0));
                        }
                    }
                }
                None => drop(share(object, &faces, false, &mut draft)),
            }
            dressed.push((draft, self.material(key)));
        }
        if !object.beams.is_empty() {
            let mut draft = GeometryDraft::new(Topology::Lines);
            (draft.positions, draft.data.indices) = (object.positions.clone(), object.beams.concat());
            dressed.push((draft, self.material((from, usual.group, usual.corners[0]))));
        }
        Ok(dressed)
    }

    /// Triangles with one key make one primitive.
    fn key(&self, part: usize, Paint { group, corners: [first, ..] }: Paint) -> Key {
        match self.parts[part].get(group) {
            _ if group == slicer::FILAMENTS => (0, group, first),
            Some(Group::Materials(..)) => (part, group, first),
            Some(Group::Colors(all)) if all.len() == 1 => (part, group, 0),
            Some(Group::Colors(_) | Group::Mixtures(..) | Group::Coordinates(..) | Group::Layers(..)) => {
                (part, group, NONE)
            }
            _ => {
                if group != NONE {
                    self.source.warn(format!("there is no group of properties {group}"));
                }
                (0, NONE, NONE)
            }
        }
    }

    fn material(&self, key @ (part, group, at): Key) -> Handle<Material> {
        let (properties, white) =
            (self.parts[part], || Material { base_color: Vec4::ONE, ..classic::plain("") });
        let make = || {
            let mut own = match properties.get(group) {
                _ if group == slicer::FILAMENTS => self.project.filament(at),
                None => classic::plain(""),
                Some(Group::Materials(..)) => properties.material(group, at).unwrap_or_else(|| {
                    self.source.warn(format!("group {group} has no material {at}"));
                    classic::plain("")
                }),
                Some(Group::Coordinates(picture, _)) => {
                    let texture = if let Some(Group::Picture(own, _)) = properties.get(*picture) {
                        own.clone()
                    } else {
                        None
                    };
                    let texture = texture.unwrap_or_else(|| Texture::new(placeholder()));
                    let name = texture.image.name.clone();
                    Material { name, textures: [(TextureSlot::BaseColor, texture)].into(), ..white() }
                }
                Some(colors) => {
                    Material { base_color: colors.color(at).unwrap_or(Vec4::ONE).with_w(1.0), ..white() }
                }
            };
            own.alpha_mode = if own.base_color.w < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque };
            Handle::new(self.source.fitter.fit(own))
        };
        self.known.lock().entry(key).or_insert_with(make).clone()
    }

    fn layered(
        &self,
        object: &Object,
        triangles: &[[u32; 3]],
        stack: Stack,
        key: Key,
    ) -> Parsed<(GeometryDraft, Handle<Material>)> {
        let mut draft = GeometryDraft::default();
        draft.positions =
            triangles.as_flattened().iter().map(|&vertex| object.positions[vertex as usize]).collect();
        draft.data.indices = (0..draft.positions.len() as u32).collect();
        if !stack.has_pictures() {
            let color = |corner: usize| stack.color(corner / 3, Vec3::AXES[corner % 3], &[]).extend(1.0);
            draft.data.colors = (0..draft.positions.len()).map(color).collect();
            return Ok((draft, self.material(key)));
        }
        let image;
        (image, draft.data.uvs[0]) =
            stack.paint(if object.name.is_empty() { "object" } else { &object.name }, self.source)?;
        let (mut material, mut texture) = (classic::plain(&image.name), Texture::new(Handle::new(image)));
        (material.base_color, texture.sampler.wrap) = (Vec4::ONE, [Wrap::Clamp; 2]);
        material.textures.insert(TextureSlot::BaseColor, texture);
        Ok((draft, Handle::new(material)))
    }
}

/// Fills `draft` with the faces. If their entries part vertices, it returns the entry of each.
fn share(object: &Object, faces: &Faces, is_parted: bool, draft: &mut GeometryDraft) -> Vec<u32> {
    if !is_parted && faces.vertices.len() == object.triangles.len() {
        (draft.positions, draft.data.indices) =
            (object.positions.clone(), faces.vertices.as_flattened().into());
        return Vec::new();
    }
    let (mut known, mut entries) = (FxHashMap::default(), Vec::new());
    for (&vertex, &entry) in faces.vertices.as_flattened().iter().zip(faces.entries.as_flattened()) {
        draft.data.indices.push(*known.entry((vertex, is_parted.then_some(entry))).or_insert_with(|| {
            draft.positions.push(object.positions[vertex as usize]);
            entries.push(entry);
            entries.len() as u32 - 1
        }));
    }
    entries
}
