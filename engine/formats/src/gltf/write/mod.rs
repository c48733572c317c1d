//! Writes glTF that the Khronos validator accepts, whatever liberties the model's source took.

mod animation;
mod binary;
mod materials;
mod meshes;
mod nodes;

use std::collections::BTreeSet;

use longshot_scene::asset::{Model, Owner};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde_json::{Value, json};

use crate::error::{Cause, Parsed};
use crate::source::extension;
use crate::{Destination, picture};
use binary::Binary;
use materials::Materials;
use meshes::Meshes;
use nodes::Hierarchy;

const ESCAPED_IN_URIS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

#[derive(Serialize)]
struct Root<'a> {
    #[serde(flatten)]
    rest: Value,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    nodes: Vec<nodes::Node<'a>>,
}

/// A `.glb` is one file. A `.gltf` has its buffer and images beside it, under names that start with its own.
pub(super) fn write(model: &Model, to: &Destination) -> Parsed<Vec<u8>> {
    let stem = to.path.file_stem().unwrap_or_default().to_string_lossy();
    let (stem, progress) = ((extension(to.path) == "gltf").then_some(&*stem), to.progress);
    let (mut binary, mut materials, mut meshes) =
        (Binary::default(), Materials::default(), Meshes::default());
    let mut written = Vec::new();
    for (index, mesh) in (0..).zip(&model.meshes) {
        progress.step(0.1..0.4, written.len(), model.meshes.len())?;
        let place = meshes.add(mesh, &mut materials, &mut binary);
        if let Some(json) = place.map(|place| &mut meshes.list[place as usize]) {
            *json = noted(json.take(), model, Owner::Mesh(index));
            for (at, json) in (0..).zip(json["primitives"].as_array_mut().into_iter().flatten()) {
                *json = noted(json.take(), model, Owner::Primitive(index, at));
            }
        }
        written.push(place);
    }
    let Hierarchy { nodes, roots, skins, uses_visibility } = Hierarchy::new(model, &written, &mut binary);
    let animations = (0..).zip(&model.animations).filter_map(|(index, clip)| {
        let json = animation::write(clip, model, &written, &mut materials, &mut binary)?;
        Some(noted(json, model, Owner::Animation(index)))
    });
    let animations: Vec<_> = animations.collect();

    let put_beside = |name: String, bytes| {
        let uri = utf8_percent_encode(&name, ESCAPED_IN_URIS).to_string();
        to.put_beside(name, bytes);
        uri
    };
    let mut images = Vec::new();
    for (image, bytes) in progress
        .map(0.4..0.9, materials.images.iter().collect(), |image| Ok((image, picture::file_of(image)?)))?
    {
        let (mime, suffix) =
            if bytes.starts_with(b"\x89PNG") { ("image/png", "png") } else { ("image/jpeg", "jpg") };
        images.push(match stem {
            Some(stem) => json!({ "name": image.name, "uri": put_beside(format!("{stem}.{}.{suffix}", images.len()), bytes) }),
            None => json!({ "name": image.name, "mimeType": mime, "bufferView": binary.view(&bytes, None) }),
        });
    }
    let mut buffers =
        Vec::from_iter((!binary.bytes.is_empty()).then(|| json!({ "byteLength": binary.bytes.len() })));
    if let Some((stem, buffer)) = stem.zip(buffers.first_mut()) {
        buffer["uri"] = put_beside(format!("{stem}.bin"), std::mem::take(&mut binary.bytes)).into();
    }

    let mut rest = header(model, roots);
    let camera = |(index, camera)| noted(nodes::camera(camera), model, Owner::Camera(index));
    let lists = [
        ("cameras", (0..).zip(&model.cameras).map(camera).collect()),
        ("meshes", meshes.list),
        ("textures", materials.textures()),
        ("samplers", materials.samplers()),
        ("materials", materials.list),
        ("images", images),
        ("skins", skins),
        ("animations", animations),
        ("accessors", binary.accessors),
        ("bufferViews", binary.views),
        ("buffers", buffers),
    ];
    for (name, list) in lists.into_iter().filter(|(_, list)| !list.is_empty()) {
        rest[name] = Value::Array(list);
    }
    let mut used = BTreeSet::from_iter(uses_visibility.then(|| "KHR_node_visibility".to_owned()));
    list_extensions(&rest, &mut used);
    if !used.is_empty() {
        rest["extensionsUsed"] = json!(used);
    }

    let root = Root { rest, nodes };
    match stem {
        Some(_) => serde_json::to_vec_pretty(&root).map_err(Cause::invalid),
        None => super::container::join(serde_json::to_vec(&root).map_err(Cause::invalid)?, &binary.bytes),
    }
}

fn header(model: &Model, roots: Vec<u32>) -> Value {
    let generator = concat!("Longshot ", env!("CARGO_PKG_VERSION"));
    let scene = if roots.is_empty() { json!({}) } else { json!({ "nodes": roots }) };
    let asset = noted(json!({ "version": "2.0", "generator": generator }), model, Owner::Asset);
    let json = json!({ "asset": asset, "scene": 0, "scenes": [noted(scene, model, Owner::Scene)] });
    let mut json = noted(json, model, Owner::File);
    if !model.lights.is_empty() {
        let light = |(index, light)| noted(nodes::light(light), model, Owner::Light(index));
        json["extensions"]["KHR_lights_punctual"]["lights"] = (0..).zip(&model.lights).map(light).collect();
    }
    if !model.variants.is_empty() {
        json["extensions"]["KHR_materials_variants"]["variants"] =
            model.variants.iter().map(|name| json!({ "name": name })).collect();
    }
    json
}

/// An object with the notes of its owner added.
fn noted(mut json: Value, model: &Model, owner: Owner) -> Value {
    for (key, value) in model.notes.get(&owner).into_iter().flatten() {
        json[key] = value.clone();
    }
    json
}

fn list_extensions(json: &Value, names: &mut BTreeSet<String>) {
    names
        .extend(json["extensions"].as_object().into_iter().flat_map(|extensions| extensions.keys().cloned()));
    let properties = json.as_object().into_iter().flatten();
    let children = properties.filter(|(key, _)| *key != "extras").map(|(_, child)| child);
    children.chain(json.as_array().into_iter().flatten()).for_each(|child| list_extensions(child, names));
}

/// Appends `item` and returns its index.
fn push<T>(list: &mut Vec<T>, item: T) -> usize {
    list.push(item);
    list.len() - 1
}

/// `value` with the few digits that it needs, which widening it would turn into seventeen.
fn short(value: f32) -> Value {
    value.clamp(f32::MIN, f32::MAX).to_string().parse::<f64>().unwrap_or_default().into()
}

fn short_list(values: &[f32]) -> Value {
    values.iter().copied().map(short).collect()
}
