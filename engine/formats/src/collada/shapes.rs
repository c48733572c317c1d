//! The instances of geometries and controllers, with the materials that they bind.

use glam::DVec3;
use indexmap::{IndexMap, IndexSet};
use longshot_scene::asset::{Geometry, Handle, Material, Mesh, Model, Primitive, Topology};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::controller::{Morphs, Weights};
use super::document::{Document, label};
use super::faces::{self, Faces};
use super::material::Materials;
use crate::error::Parsed;
use crate::xml::Element;
use crate::{GeometryDraft, classic, mesh};

/// All that some geometry is made from. Instances with equal recipes share it.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Recipe<'a> {
    geometry: Element<'a>,
    mesh: Element<'a>,
    skin: Option<Element<'a>>,
    morph: Option<Element<'a>>,
    /// For each list of faces, the UV set that needs tangents, and whether vertex colours show.
    needs: Vec<(Option<u8>, bool)>,
}

/// A recipe, and the material of each list of faces that has one.
type Dressed = (usize, Vec<Option<Handle<Material>>>);

/// The shapes that are wanted, to be made all at once.
pub(super) struct Wanted<'a> {
    document: &'a Document<'a>,
    materials: Materials<'a>,
    recipes: IndexSet<Recipe<'a>, FxBuildHasher>,
    dressed: IndexSet<Dressed, FxBuildHasher>,
    /// By the geometry that they start from. Blender writes them, and instances the geometry alone.
    morphs: FxHashMap<Element<'a>, Element<'a>>,
}

impl<'a> Wanted<'a> {
    pub(super) fn new(document: &'a Document<'a>) -> Self {
        let morphs = document.library("library_controllers").filter_map(|own| own.child("morph"));
        let morphs = morphs.filter_map(|own| Some((document.get("geometry", own.attribute("source"))?, own)));
        let (recipes, dressed) = Default::default();
        Self { document, materials: Materials::new(document), recipes, dressed, morphs: morphs.collect() }
    }

    /// The number of the shape that an `<instance_geometry>` or an `<instance_controller>` draws.
    pub(super) fn add(&mut self, instance: Element<'a>) -> Parsed<Option<usize>> {
        let (document, mut url) = (self.document, instance.attribute("url"));
        let (mut skin, mut morph) = (None, None);
        if instance.name() == "instance_controller" {
            let Some(controller) = document.follow("controller", url) else { return Ok(None) };
            skin = controller.child("skin");
            let inner =
                skin.map_or(Some(controller), |skin| document.get("controller", skin.attribute("source")));
            morph = inner.and_then(|inner| inner.child("morph"));
            url = morph.or(skin).map_or(url, |own| own.attribute("source"));
        }
        let Some(geometry) = document.follow("geometry", url) else { return Ok(None) };
        let Some(mesh) = geometry.child("mesh") else {
            document.source.warn("geometry that is no mesh, such as a spline, is not shown");
            return Ok(None);
        };
        if document.tool.starts_with("Blender") {
            morph = morph.or(self.morphs.get(&geometry).copied());
        }
        let bound = instance.descendants().filter(|own| own.name() == "instance_material");
        let bound: FxHashMap<_, _> = bound.map(|own| (own.attribute("symbol"), own)).collect();
        let mut materials = Vec::new();
        for list in faces::lists(mesh) {
            document.source.reserve(1, 64)?;
            let symbol = list.attribute("material");
            let binding = bound.get(symbol).or(bound.values().next().filter(|_| bound.len() == 1)).copied();
            let material = match binding {
                Some(binding) => document.follow("material", binding.attribute("target")),
                None => document.get("material", symbol),
            };
            let worn = |material| self.materials.worn(material, binding, faces::uv_sets(mesh, list));
            materials.push(material.map(worn).transpose()?);
        }
        // Modellers do not show vertex colours through a texture: there they are masks for a game's shaders.
        let need = |own: &Option<Handle<Material>>| {
            own.as_ref().map_or((None, true), |own| (mesh::tangent_set(own), own.textures.is_empty()))
        };
        let recipe = Recipe { geometry, mesh, skin, morph, needs: materials.iter().map(need).collect() };
        Ok(Some(self.dressed.insert_full((self.recipes.insert_full(recipe).0, materials)).0))
    }

    pub(super) fn build(self) -> Parsed<Shapes<'a>> {
        let build = |recipe: &Recipe<'a>| {
            recipe.build(self.document).map_err(|cause| cause.within(label(recipe.geometry)))
        };
        let built = self.document.source.progress.map(0.4..0.9, self.recipes.iter().collect(), build)?;
        let (meshes, materials) = Default::default();
        Ok(Shapes { built, dressed: self.dressed.into_iter().collect(), meshes, materials })
    }
}

pub(super) struct Shape<'a> {
    pub(super) name: &'a str,
    /// What its vertices are measured from.
    pub(super) origin: DVec3,
    pub(super) weights: Option<Weights<'a>>,
    pub(super) morph: Option<Element<'a>>,
    morphs: Morphs,
    /// For each list of faces that is not empty.
    parts: Vec<Option<Handle<Geometry>>>,
    /// Whether each face has another for its back.
    has_backs: bool,
}

impl<'a> Recipe<'a> {
    fn build(&self, document: &'a Document<'a>) -> Parsed<Shape<'a>> {
        let weights = self.skin.map(|skin| Weights::read(skin, document)).transpose()?;
        let morphs = self.morph.map_or(Ok(Morphs::default()), |morph| Morphs::read(morph, document))?;
        let (mut faces, mut drafts) = (Faces::of(self.mesh, document), Vec::new());
        for (list, &(_, wants_colors)) in faces::lists(self.mesh).zip(&self.needs) {
            let (mut draft, points) = faces.read(list, wants_colors)?;
            weights.iter().try_for_each(|own| own.bind(&mut draft, &points, document))?;
            morphs.add_to(&mut draft, &points, document)?;
            drafts.push(draft);
        }
        drop(faces);
        let has_backs = has_backs(&drafts);
        let origin = if weights.is_some() { DVec3::ZERO } else { mesh::origin(&drafts) };
        let finish = |(draft, &(tangent_set, _)): (GeometryDraft, _)| {
            (!draft.data.indices.is_empty())
                .then(|| draft.finish(origin, tangent_set, document.source))
                .transpose()
        };
        let parts = drafts.into_iter().zip(&self.needs).map(finish).collect::<Parsed<_>>()?;
        Ok(Shape { name: label(self.geometry), origin, weights, morph: self.morph, morphs, parts, has_backs })
    }
}

/// SketchUp can write every face twice, once for each side. The first tells for them all.
fn has_backs(drafts: &[GeometryDraft]) -> bool {
    let solid = drafts.iter().filter(|draft| draft.data.topology == Topology::Triangles);
    let mut faces = solid.flat_map(|draft| {
        draft.data.indices.as_chunks::<3>().0.iter().map(|face| face.map(|at| draft.positions[at as usize]))
    });
    let Some([a, b, c]) = faces.find(|[a, b, c]| a != b && b != c && c != a) else { return false };
    faces.any(|other| [[c, b, a], [b, a, c], [a, c, b]].contains(&other))
}

/// A material, if there is one, whether it is under vertex colours, and whether its back is another face.
type Wear = (Option<Handle<Material>>, bool, bool);

pub(super) struct Shapes<'a> {
    built: Vec<Shape<'a>>,
    dressed: Vec<Dressed>,
    meshes: FxHashMap<Vec<usize>, u32>,
    materials: IndexMap<Wear, Handle<Material>, FxBuildHasher>,
}

impl<'a> Shapes<'a> {
    pub(super) fn get(&self, shape: usize) -> &Shape<'a> {
        &self.built[self.dressed[shape].0]
    }

    /// One mesh of these shapes, of which there is at least one.
    pub(super) fn mesh(&mut self, shapes: &[usize], model: &mut Model) -> u32 {
        if let Some(&known) = self.meshes.get(shapes) {
            return known;
        }
        let mut primitives = Vec::new();
        for (recipe, materials) in shapes.iter().map(|&shape| &self.dressed[shape]) {
            let shape = &self.built[*recipe];
            for (geometry, material) in shape.parts.iter().zip(materials) {
                let Some(geometry) = geometry else { continue };
                let has_colors = !geometry.colors.is_empty();
                let make = || {
                    let mut own = material.as_deref().cloned().unwrap_or_else(|| classic::plain(""));
                    own.double_sided = !shape.has_backs;
                    if has_colors {
                        own.base_color = glam::Vec3::ONE.extend(own.base_color.w);
                    }
                    model.materials.push_mut(Handle::new(own)).clone()
                };
                let worn = self
                    .materials
                    .entry((material.clone(), has_colors, shape.has_backs))
                    .or_insert_with(make);
                primitives.push(Primitive::new(geometry.clone(), worn.clone()));
            }
        }
        let Shape { name, morphs, .. } = self.get(shapes[0]);
        let (morph_weights, morph_names) = (morphs.weights.clone(), morphs.names.clone());
        model.meshes.push(Handle::new(Mesh { name: (*name).into(), primitives, morph_weights, morph_names }));
        *self.meshes.entry(shapes.into()).or_insert(model.meshes.len() as u32 - 1)
    }
}
