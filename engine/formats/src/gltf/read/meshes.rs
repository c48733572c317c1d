//! Meshes: their geometry is read on all cores, once however many primitives share it.

use longshot_scene::asset::{Geometry, Handle, Material, Mesh, Primitive};
use rustc_hash::FxHashMap;

use super::accessor::Accessors;
use super::schema::{self, Attributes, Draco, Int, Root};
use crate::error::Parsed;
use crate::mesh;

/// All that decides a primitive's geometry.
#[derive(PartialEq, Eq, Hash)]
struct GeometryKey<'a>(&'a Attributes, Option<Int>, Option<Int>, &'a [Attributes], Option<&'a Draco>);

impl<'a> GeometryKey<'a> {
    fn of(json: &'a schema::Primitive) -> Self {
        Self(&json.attributes, json.indices, json.mode, &json.targets, json.extensions.draco.as_ref())
    }
}

pub(super) fn read_all(
    root: &Root,
    accessors: &Accessors,
    materials: &[Handle<Material>],
) -> Parsed<Vec<Handle<Mesh>>> {
    let mut jobs = Vec::new();
    let mut job_of = FxHashMap::default();
    for (index, mesh) in root.meshes.iter().enumerate() {
        for json in mesh.primitives.iter().filter(|json| json.extensions.splatting.is_none()) {
            if !json.attributes.contains_key("POSITION") {
                accessors.source.warn("a primitive without positions was left out");
                continue;
            }
            let job = *job_of.entry(GeometryKey::of(json)).or_insert_with(|| {
                jobs.push((index, json, None));
                jobs.len() - 1
            });
            let variants = json.extensions.variants.mappings.iter().map(|mapping| mapping.material);
            let mut worn =
                json.material.into_iter().chain(variants).filter_map(|material| materials.get(material.0));
            jobs[job].2 = jobs[job].2.or_else(|| worn.find_map(|material| mesh::tangent_set(material)));
        }
    }
    let geometries = accessors.source.progress.map(0.6..0.95, jobs, |(index, json, tangent_set)| {
        super::primitive::read(json, accessors)
            .and_then(|data| mesh::finish(data, tangent_set, accessors.source))
            .map_err(|cause| cause.within(format_args!("mesh {index}")))
    })?;

    let default = Handle::new(Material::default());
    let primitive = |json: &schema::Primitive, geometry: &Handle<Geometry>| {
        let material = json.material.map_or(Ok(&default), |material| material.of(materials, "material"))?;
        let mut primitive = Primitive::new(geometry.clone(), material.clone());
        for mapping in &json.extensions.variants.mappings {
            for variant in &mapping.variants {
                let variant = variant.below(root.extensions.variants.variants.len(), "material variant")?;
                primitive.variants.push((variant, mapping.material.of(materials, "material")?.clone()));
            }
        }
        Ok(primitive)
    };
    super::numbered("mesh", &root.meshes, |mesh| {
        let drawn =
            mesh.primitives.iter().filter(|json| json.extensions.splatting.is_none()).filter_map(|json| {
                let geometry = &geometries[*job_of.get(&GeometryKey::of(json))?];
                (!geometry.indices.is_empty()).then(|| primitive(json, geometry))
            });
        Ok(Handle::new(assemble(mesh, drawn.collect::<Parsed<_>>()?)))
    })
}

fn assemble(json: &schema::Mesh, primitives: Vec<Primitive>) -> Mesh {
    let targets = json.primitives.iter().map(|primitive| primitive.targets.len()).max().unwrap_or(0);
    let names = json.extras["targetNames"].as_array().filter(|names| names.len() == targets);
    Mesh {
        name: json.name.clone().unwrap_or_default(),
        primitives,
        morph_weights: morph_weights(&json.weights, targets),
        morph_names: names
            .into_iter()
            .flatten()
            .map(|name| name.as_str().unwrap_or_default().into())
            .collect(),
    }
}

/// One finite weight for each target.
pub(super) fn morph_weights(stated: &[f32], targets: usize) -> Vec<f32> {
    (0..targets)
        .map(|at| stated.get(at).copied().filter(|weight| weight.is_finite()).unwrap_or(0.0))
        .collect()
}
