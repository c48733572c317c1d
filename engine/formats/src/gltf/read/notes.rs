//! What changes nothing that is seen, and is kept for export: custom properties, some names, and the copyright.

use longshot_scene::asset::{Model, Owner};
use serde_json::Value;

use super::hierarchy::Places;
use super::nodes::Rare;
use super::schema::{Int, Note, Root};
use crate::error::Parsed;

pub(super) fn read(root: &Root, rare: &[Rare], places: &Places, model: &mut Model) -> Parsed<()> {
    let notes = &mut model.notes;
    let mut keep = |owner, key: &str, value: Option<&Value>| {
        if let Some(value) =
            value.filter(|value| if key == "extras" { !value.is_null() } else { value.is_string() })
        {
            notes.entry(owner).or_default().insert(key.into(), value.clone());
        }
    };
    keep(Owner::File, "extras", root.extras.0.as_deref());
    keep(Owner::Asset, "extras", root.asset.extras.0.as_deref());
    keep(Owner::Asset, "copyright", root.asset.copyright.0.as_deref());
    if let Some(scene) = root.scenes.get(root.scene.unwrap_or_default().0) {
        keep(Owner::Scene, "name", scene.name.clone().map(Value::from).as_ref());
        keep(Owner::Scene, "extras", scene.extras.0.as_deref());
    }
    for rare in rare {
        if let Some(place) = places.get(Int(rare.node))? {
            keep(Owner::Node(place), "extras", rare.extras.0.as_deref());
        }
    }
    let mut stray_primitives = Vec::new();
    for ((index, json), mesh) in (0..).zip(&root.meshes).zip(&model.meshes) {
        keep(Owner::Mesh(index), "extras", Some(&json.extras));
        if mesh.primitives.len() != json.primitives.len() {
            stray_primitives.extend(json.primitives.iter().map(|primitive| &primitive.extras));
            continue;
        }
        for (at, primitive) in (0..).zip(&json.primitives) {
            keep(Owner::Primitive(index, at), "extras", primitive.extras.0.as_deref());
        }
    }
    for (index, animation) in (0..).zip(&root.animations) {
        keep(Owner::Animation(index), "extras", animation.extras.0.as_deref());
    }
    let skins = (0..).zip(&root.skins).map(|(at, json)| (Owner::Skin(at), &json.name, &json.extras));
    let cameras = (0..).zip(&root.cameras).map(|(at, json)| (Owner::Camera(at), &json.name, &json.extras));
    let lights = (0..)
        .zip(&root.extensions.lights.lights)
        .map(|(at, json)| (Owner::Light(at), &json.name, &json.extras));
    for (owner, name, extras) in skins.chain(cameras).chain(lights) {
        keep(owner, "name", name.0.as_deref());
        keep(owner, "extras", extras.0.as_deref());
    }

    let others: [(_, Vec<&Note>); 4] = [
        ("textures", root.textures.iter().map(|json| &json.extras).collect()),
        ("images", root.images.iter().map(|json| &json.extras).collect()),
        ("samplers", root.samplers.iter().map(|json| &json.extras).collect()),
        ("primitives", stray_primitives),
    ];
    let lost = others.iter().filter(|(_, extras)| extras.iter().any(|extras| extras.0.is_some()));
    model.unkept.extend(lost.map(|(kind, _)| format!("the extras of its {kind}")));
    if root.extensions_used.iter().any(|name| name.starts_with("KHR_xmp")) {
        model.unkept.push("its XMP metadata".into());
    }
    Ok(())
}
