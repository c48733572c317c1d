//! Geometry from the formats that have polygons and binary64 positions, on its way to being a mesh.

use glam::DVec3;
use longshot_scene::Bounds;
use longshot_scene::asset::{
    Geometry, GeometryData, Handle, Material, Mesh, Model, Node, Primitive, Topology,
};
use longshot_scene::components::Transform;

use super::normals::{self, Smoothing};
use crate::error::{Parsed, ensure};
use crate::source::Source;

/// Nearer than this many metres, and this many of its own radii, an object keeps its file's origin.
const FAR: f64 = 1000.0;

/// The vertices and faces of one primitive, as a file has them. By default the faces are polygons.
#[derive(Default)]
pub struct GeometryDraft {
    /// In metres, with +Y up.
    pub positions: Vec<DVec3>,
    /// All but the positions. A normal that is zero is made from the faces round it.
    pub data: GeometryData,
    /// For each triangle.
    smoothing: Vec<Smoothing>,
}

impl GeometryDraft {
    pub fn new(topology: Topology) -> Self {
        Self { data: GeometryData { topology, ..GeometryData::default() }, ..Self::default() }
    }

    /// Adds a polygon, a polyline or some points, as the topology is.
    pub fn add(&mut self, corners: &[u32], smoothing: Smoothing) -> Parsed<()> {
        let vertices = self.positions.len();
        for &corner in corners {
            ensure!((corner as usize) < vertices, "index {corner} is past the last of {vertices} vertices");
        }
        let indices = &mut self.data.indices;
        match self.data.topology {
            Topology::Points => indices.extend(corners),
            Topology::Lines => indices.extend(corners.windows(2).flatten()),
            Topology::Triangles => {
                self.smoothing.resize(indices.len() / 3, Smoothing::default());
                match corners.len() {
                    ..3 => {}
                    3 => indices.extend(corners),
                    _ => super::polygon::triangulate(corners, &self.positions, indices)?,
                }
                self.smoothing.resize(indices.len() / 3, smoothing);
            }
        }
        Ok(())
    }

    /// Narrows the positions to binary32, measured from `origin`.
    pub(crate) fn finish(
        self,
        origin: DVec3,
        tangent_set: Option<u8>,
        source: &Source,
    ) -> Parsed<Handle<Geometry>> {
        let Self { positions, mut data, mut smoothing } = self;
        data.positions = positions.into_iter().map(|position| (position - origin).as_vec3()).collect();
        super::vertices::check(&data)?;
        if data.topology == Topology::Triangles {
            // An importer may have written triangles straight into `data`.
            smoothing.resize(data.indices.len() / 3, Smoothing::default());
            normals::fill_in(&mut data, &smoothing);
        } else if data.normals.contains(&glam::Vec3::ZERO) {
            data.normals.clear();
        }
        super::finish(data, tangent_set, source)
    }
}

/// The point that an object's vertices should be measured from: its centre if it is far away, else zero.
pub(crate) fn origin<'a>(drafts: impl IntoIterator<Item = &'a GeometryDraft>) -> DVec3 {
    let points = drafts.into_iter().flat_map(|draft| &draft.positions).copied();
    Bounds::of_points(points.filter(|point| point.is_finite())).non_empty().map_or(DVec3::ZERO, origin_of)
}

pub(crate) fn origin_of(bounds: Bounds) -> DVec3 {
    let (distance, radius) = (bounds.centre().length(), bounds.radius());
    let is_far = distance > FAR.max(radius) || distance > FAR * radius;
    // An absurd position is left where it is, to be refused when it does not fit binary32.
    if is_far && distance < 1e30 { bounds.centre() } else { DVec3::ZERO }
}

/// A node of a format that has no hierarchy.
pub(crate) struct Object {
    origin: DVec3,
    mesh: Mesh,
}

impl Object {
    pub(crate) fn new(
        name: &str,
        mut parts: Vec<(GeometryDraft, Handle<Material>)>,
        source: &Source,
    ) -> Parsed<Self> {
        parts.retain(|(draft, _)| !draft.data.indices.is_empty());
        let origin = origin(parts.iter().map(|(draft, _)| draft));
        let primitives = source.progress.map(0.0..0.0, parts, |(draft, material)| {
            Ok(Primitive::new(draft.finish(origin, super::tangent_set(&material), source)?, material))
        })?;
        let name = if name.is_empty() { source.stem() } else { name.to_owned() };
        Ok(Self { origin, mesh: Mesh { name, primitives, ..Mesh::default() } })
    }
}

impl Source<'_> {
    /// A model with one node for each geometry, which gets the normals and tangents that it lacks. An empty
    /// name stands for the file's. It is an error if there is nothing in them.
    pub fn model<'a>(
        &self,
        objects: impl IntoIterator<Item = (&'a str, GeometryDraft, Handle<Material>)>,
    ) -> Parsed<Model> {
        let finish = |(name, draft, material)| Object::new(name, vec![(draft, material)], self);
        model_of(self.progress.map(0.5..0.95, objects.into_iter().collect(), finish)?)
    }

    /// As [`model`](Self::model), one primitive, for a format that has a hierarchy of its own.
    pub fn primitive(&self, draft: GeometryDraft, material: Handle<Material>) -> Parsed<Primitive> {
        Ok(Primitive::new(draft.finish(DVec3::ZERO, super::tangent_set(&material), self)?, material))
    }

    /// For geometry that has no material: grey, or white if it has vertex colours, with both sides drawn.
    pub fn default_material(&self, draft: &GeometryDraft) -> Handle<Material> {
        crate::classic::default_material(!draft.data.colors.is_empty())
    }
}

/// A model with one node for each object. It is an error if there is nothing in them.
pub(crate) fn model_of(objects: Vec<Object>) -> Parsed<Model> {
    let mut model = Model::default();
    let mut listed = rustc_hash::FxHashSet::default();
    for Object { origin, mesh } in objects.into_iter().filter(|object| !object.mesh.primitives.is_empty()) {
        let materials = mesh.primitives.iter().map(|primitive| primitive.material.clone());
        model.materials.extend(materials.filter(|material| listed.insert(material.key())));
        model.nodes.push(Node {
            name: mesh.name.as_str().into(),
            transform: Transform::at(origin),
            mesh: Some(model.meshes.len() as u32),
            ..Node::default()
        });
        model.meshes.push(Handle::new(mesh));
    }
    ensure!(!model.nodes.is_empty(), "the file holds no geometry");
    Ok(model)
}
