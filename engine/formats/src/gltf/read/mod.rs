//! Reads glTF. Accessors and transforms are read here and not by a library, to keep binary64 and
//! quantized data, and to check every index before it is used.

mod accessor;
mod animation;
mod buffers;
mod draco;
mod hierarchy;
mod material;
mod meshes;
mod meshopt;
mod nodes;
mod notes;
mod primitive;
mod schema;
mod splats;
mod textures;

use longshot_scene::asset::{Model, Stated};

use crate::error::{Cause, Parsed, ensure};
use crate::source::Source;
use accessor::Accessors;
use buffers::Views;
use schema::Root;

const EXTENSIONS: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_avif",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_gaussian_splatting",
    "KHR_gaussian_splatting_compression_spz_2",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    // Metadata, which changes nothing that is seen.
    "KHR_xmp",
    "KHR_xmp_json_ld",
];

pub(crate) fn read(file: &[u8], source: &Source) -> Parsed<Model> {
    let (json, embedded) = super::container::split(file)?;
    let json = crate::text::decode(json);
    let root = parse(json.trim_end_matches('\0'))?;
    check_extensions(&root, source)?;
    source.progress.reach(0.1)?;

    let buffers = buffers::load(&root, embedded, source);
    let views = Views::new(&root, &buffers, source)?;
    let accessors = Accessors { list: &root.accessors, views: &views, source };
    let (nodes, rare) = nodes::parse(&root, source)?;
    let textures = textures::Textures::load(&root, &views, source)?;
    let materials = material::read_all(&root, &textures, source)?;
    let mut model = Model {
        nodes: nodes.into(),
        meshes: meshes::read_all(&root, &accessors, &materials)?,
        materials,
        cameras: numbered("camera", &root.cameras, nodes::camera)?,
        lights: numbered("light", &root.extensions.lights.lights, nodes::light)?,
        variants: root.extensions.variants.variants.iter().map(|variant| variant.name.clone()).collect(),
        stated: Stated::BOTH,
        ..Model::default()
    };
    let places = hierarchy::arrange(&root, &mut model.nodes, &rare, source)?;
    model.skins = numbered("skin", &root.skins, |skin| animation::skin(skin, &accessors, &places))?;
    animation::check_skinned_nodes(&mut model)?;
    let animations =
        numbered("animation", &root.animations, |json| animation::read(json, &accessors, &places, &model));
    model.animations = animations?;
    notes::read(&root, &rare, &places, &mut model)?;
    nodes::apply_rare(&mut model, &rare, &places, &accessors)?;
    splats::attach(&root, &accessors, &mut model)?;
    Ok(model)
}

/// Reads each item of a list, and names the one that fails.
fn numbered<T, R>(kind: &str, items: &[T], mut read: impl FnMut(&T) -> Parsed<R>) -> Parsed<Vec<R>> {
    let named = |(index, item)| read(item).map_err(|cause| cause.within(format_args!("{kind} {index}")));
    items.iter().enumerate().map(named).collect()
}

fn parse(json: &str) -> Parsed<Root<'_>> {
    let _span = tracing::info_span!("parse JSON").entered();
    ensure!(json.trim_start().starts_with('{'), "this is not a glTF file");
    let root: Root = serde_json::from_str(json).or_else(|cause| {
        // glTF 1 has another shape; its version is the better message.
        if let Ok(header) = serde_json::from_str::<schema::Header>(json) {
            check_version(&header.asset)?;
        }
        let fault = if cause.is_eof() { "the file is truncated" } else { "the JSON is not valid glTF" };
        Err(Cause::Invalid(format!("{fault}: {cause}")))
    })?;
    check_version(&root.asset)?;
    Ok(root)
}

fn check_version(asset: &schema::Asset) -> Parsed<()> {
    ensure!(!asset.version.is_null(), "this is not a glTF file: it has no asset.version");
    let version = asset.version.to_string().replace('"', "");
    if version.split('.').next() == Some("2") {
        return Ok(());
    }
    Err(Cause::Unsupported(format!("this is glTF {version}; only glTF 2 is read")))
}

fn check_extensions(root: &Root, source: &Source) -> Parsed<()> {
    let unknown = |names: &[String]| -> Vec<String> {
        names.iter().filter(|name| !EXTENSIONS.contains(&name.as_str())).cloned().collect()
    };
    let required = unknown(&root.extensions_required).join(", ");
    if !required.is_empty() {
        return Err(Cause::Unsupported(format!("the required extension {required} is not supported")));
    }
    for name in unknown(&root.extensions_used) {
        source.warn(match name.starts_with("VRM") {
            true => "an avatar's toon shading, spring bones and constraints are not shown".into(),
            false => format!("the optional extension {name} is not supported and was ignored"),
        });
    }
    Ok(())
}
