//! Textures in UDIM tiles: one file for each unit square of the coordinates.
//!
//! A set is read as one image that carries its tiles, and what is made from it is made from each. At the end every
//! primitive is split by tile, so that each tile keeps its resolution, and renderers and exporters see plain textures.

use std::collections::BTreeMap;

use glam::Vec2;
use longshot_scene::asset::{
    Channel, ChannelTarget, Geometry, GeometryData, Handle, Image, Material, Mesh, Model, Primitive, Texture,
    Wrap,
};
use rustc_hash::FxHashMap;

use crate::error::{Cause, Parsed};
use crate::source::Source;

const FIRST: u16 = 1001;
const COLUMNS: u16 = 10;

/// A file's name in lower case, round the place of a tile's number.
#[derive(Clone, Copy)]
pub(crate) struct Pattern<'a> {
    pub(crate) start: &'a str,
    end: &'a str,
}

impl<'a> Pattern<'a> {
    /// Of a name that marks the place.
    pub(crate) fn of(name: &'a str) -> Option<Self> {
        let marks = ["<udim>", "%(udim)d", "<uvtile>"];
        marks.iter().find_map(|mark| name.split_once(mark)).map(|(start, end)| Self { start, end })
    }

    /// Of a name that ends with the first tile's number, which is how FBX files name a set.
    pub(crate) fn of_first(name: &'a str) -> Option<Self> {
        let (stem, _) = name.rsplit_once('.')?;
        let start = stem.strip_suffix("1001").filter(|start| start.ends_with(['.', '_']))?;
        Some(Self { start, end: &name[stem.len()..] })
    }

    /// The tile that the file called `name` is, as `1012` or as `u2_v2`.
    pub(crate) fn number(self, name: &str) -> Option<u16> {
        let middle = name.strip_prefix(self.start)?.strip_suffix(self.end)?;
        match middle.strip_prefix('u').and_then(|rest| rest.split_once("_v")) {
            Some((u, v)) => tile_at(u.parse::<f32>().ok()? - 1.0, v.parse::<f32>().ok()? - 1.0),
            None => middle.parse().ok().filter(|&number| middle.len() == 4 && number >= FIRST),
        }
    }
}

/// `v` counts upwards.
fn tile_at(u: f32, v: f32) -> Option<u16> {
    let is_inside = (0.0..COLUMNS.into()).contains(&u) && (0.0..899.0).contains(&v);
    is_inside.then(|| FIRST + u as u16 + v as u16 * COLUMNS)
}

/// The image that stands for `tiles`, and looks like the first.
pub(crate) fn set_of(name: &str, tiles: Vec<(u16, Handle<Image>)>) -> Option<Handle<Image>> {
    let first = tiles.first()?.1.clone();
    let mut set = Image::deferred(name, first.size(), first.kind(), first.digest(), move || first.decode());
    set.tiles = tiles;
    Some(Handle::new(set))
}

/// The tile of `image` with this number, or else all of it.
pub(crate) fn tile(image: &Handle<Image>, number: u16) -> &Handle<Image> {
    image.tiles.iter().find(|(own, _)| *own == number).map_or(image, |(_, tile)| tile)
}

fn tiled(material: &Material) -> impl Iterator<Item = &Texture> {
    material.textures.values().filter(|texture| !texture.image.tiles.is_empty())
}

/// Gives the faces on each tile a primitive and a material of their own.
pub(crate) fn split(model: &mut Model, source: &Source) -> Parsed<()> {
    let is_tiled = |primitive: &Primitive| tiled(&primitive.material).next().is_some();
    let mut made = indexmap::IndexMap::<(Handle<Material>, u16), Handle<Material>>::new();
    for mesh in model.meshes.iter_mut().filter(|mesh| mesh.primitives.iter().any(is_tiled)) {
        source.progress.reach(0.95)?;
        let mut primitives = Vec::new();
        for primitive in &mesh.primitives {
            let Some(texture) = tiled(&primitive.material).next() else {
                primitives.push(primitive.clone());
                continue;
            };
            for (number, geometry) in by_tile(&primitive.geometry, texture)? {
                let mut wear = |material: &Handle<Material>| {
                    let make = || Handle::new(on_tile(material, number, source));
                    made.entry((material.clone(), number)).or_insert_with(make).clone()
                };
                let variants =
                    primitive.variants.iter().map(|(variant, own)| (*variant, wear(own))).collect();
                primitives.push(Primitive { geometry, material: wear(&primitive.material), variants });
            }
        }
        *mesh = Handle::new(Mesh { primitives, ..Mesh::clone(mesh) });
    }
    if !made.is_empty() {
        list_materials(model, made);
    }
    Ok(())
}

/// Adds the tiles' materials to the model's list, with the keys of those that they were made from.
fn list_materials(
    model: &mut Model,
    made: impl IntoIterator<Item = ((Handle<Material>, u16), Handle<Material>)>,
) {
    let mut copies = FxHashMap::<_, Vec<_>>::default();
    for ((original, _), copy) in made {
        copies.entry(original).or_default().push(model.materials.len() as u32);
        model.materials.push(copy);
    }
    for animation in &mut model.animations {
        let mut added = Vec::new();
        for channel in &animation.channels {
            let ChannelTarget::Material { material, property } = &channel.target else { continue };
            for &material in copies.get(&model.materials[*material as usize]).into_iter().flatten() {
                let target = ChannelTarget::Material { material, property: property.clone() };
                added.push(Channel { target, ..channel.clone() });
            }
        }
        animation.channels.append(&mut added);
    }
}

/// A face is on the tile that its middle is on. Those on none come under the number 0.
fn by_tile(geometry: &Handle<Geometry>, texture: &Texture) -> Parsed<Vec<(u16, Handle<Geometry>)>> {
    let (uvs, place) =
        (&geometry.uvs[geometry.uvs.standing_for(texture.uv_set)], texture.transform.to_affine());
    if uvs.is_empty() {
        return Ok(vec![(FIRST, geometry.clone())]);
    }
    let mut faces = BTreeMap::<_, Vec<u32>>::new();
    for face in geometry.indices.chunks(geometry.topology.corners()) {
        let middle = face.iter().map(|&vertex| uvs[vertex as usize]).sum::<Vec2>() / face.len() as f32;
        let uv = place.transform_point2(middle);
        faces.entry(tile_at(uv.x, 1.0 - uv.y).unwrap_or(0)).or_default().extend(face);
    }
    if faces.len() == 1 {
        return Ok(faces.into_keys().map(|number| (number, geometry.clone())).collect());
    }
    let part = |(number, indices): (u16, Vec<u32>)| {
        let data: GeometryData = crate::mesh::part_of(geometry, indices);
        Ok((number, Handle::new(Geometry::new(data).map_err(Cause::invalid)?)))
    };
    faces.into_iter().map(part).collect()
}

fn on_tile(material: &Material, number: u16, source: &Source) -> Material {
    let mut material = material.clone();
    for texture in material.textures.values_mut().filter(|texture| !texture.image.tiles.is_empty()) {
        let own = tile(&texture.image, number).clone();
        if own == texture.image {
            source.warn(format!("texture {}: faces that no tile covers show the first", own.name));
            texture.image = own.tiles[0].1.clone();
            texture.sampler.wrap = [Wrap::Repeat; 2];
        } else {
            let [u, v] = [(number - FIRST) % COLUMNS, (number - FIRST) / COLUMNS].map(f32::from);
            texture.image = own;
            texture.transform.offset += Vec2::new(-u, v);
            texture.sampler.wrap = [Wrap::Clamp; 2];
        }
    }
    material
}
