//! FBX meshes, with their skin weights and blend shapes.

use glam::{DVec3, Vec2, Vec3, Vec4};
use longshot_scene::asset::{Geometry, Handle, Material, MorphTarget, Topology};
use rustc_hash::FxHashMap;

use super::vector;
use crate::error::{Parsed, ensure};
use crate::mesh::{self, GeometryDraft, Smoothing};
use crate::source::Source;

/// A mesh before a node gives it materials.
pub(super) struct Shape {
    pub(super) origin: DVec3,
    /// Each with the index of its material among the node's.
    pub(super) parts: Vec<(usize, Handle<Geometry>)>,
}

/// In the order of the scene's meshes.
pub(super) fn read_all(
    scene: &ufbx::SceneRoot,
    materials: &[Handle<Material>],
    uv_names: &[String],
    source: &Source,
) -> Parsed<Vec<Shape>> {
    source.progress.map(0.6..0.9, (0..scene.meshes.len()).collect(), |index| {
        let mesh = &scene.meshes[index];
        read(mesh, materials, uv_names, source).map_err(|cause| cause.within(format_args!("mesh {index}")))
    })
}

/// The blend channels of a mesh, in the order of its morph targets.
pub(super) fn blend_channels(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::BlendChannel> {
    mesh.blend_deformers.iter().flat_map(|deformer| &deformer.channels)
}

/// The skin of a mesh, if it has one that moves anything.
pub(super) fn skin(mesh: &ufbx::Mesh) -> Option<&ufbx::SkinDeformer> {
    (&mesh.skin_deformers).into_iter().find(|skin| !skin.weights.is_empty())
}

fn read(
    mesh: &ufbx::Mesh,
    materials: &[Handle<Material>],
    uv_names: &[String],
    source: &Source,
) -> Parsed<Shape> {
    let joints = skin(mesh).map_or(0, |skin| skin.clusters.len());
    ensure!(joints < u16::MAX.into(), "its skin has {joints} joints, and the limit is {}", u16::MAX - 1);
    let mut drafts = Vec::new();
    for part in mesh.material_parts.iter().filter(|part| part.num_triangles > 0) {
        drafts.push((part.index as usize, draft(mesh, part, uv_names, source)?));
    }
    let origin = mesh::origin(drafts.iter().map(|(_, draft)| draft));
    let finish = |(slot, draft): (usize, GeometryDraft)| {
        let mut worn = mesh.element.instances.iter().filter_map(|node| node.materials.get(slot));
        let tangent_set =
            worn.find_map(|material| mesh::tangent_set(&materials[material.element.typed_id as usize]));
        Ok((slot, draft.finish(origin, tangent_set, source)?))
    };
    Ok(Shape { origin, parts: drafts.into_iter().map(finish).collect::<Parsed<_>>()? })
}

/// A mesh's first UV set, then those called `uv_names`, if it has them, then the rest.
fn uv_sets<'a>(mesh: &'a ufbx::Mesh, uv_names: &[String]) -> Vec<Option<&'a ufbx::VertexVec2>> {
    let named = uv_names.iter().map(|name| mesh.uv_sets.iter().find(|set| *set.name == **name));
    let rest = mesh.uv_sets.iter().skip(1).filter(|set| !uv_names.iter().any(|name| *set.name == **name));
    let sets = [mesh.uv_sets.first()].into_iter().chain(named).chain(rest.map(Some));
    sets.take(256).map(|set| set.map(|set| &set.vertex_uv).filter(|uvs| uvs.exists)).collect()
}

fn draft(
    mesh: &ufbx::Mesh,
    part: &ufbx::MeshPart,
    uv_names: &[String],
    source: &Source,
) -> Parsed<GeometryDraft> {
    let mut draft = GeometryDraft::new(Topology::Triangles);
    let uv_sets = (0..).zip(uv_sets(mesh, uv_names)).filter_map(|(set, uvs)| Some((set, uvs?)));
    let uv_sets: Vec<(usize, _)> = uv_sets.collect();
    // Each different list of coordinates has a number, built up one set at a time.
    let mut uv_lists = FxHashMap::default();
    let (mut known, mut polygon, mut vertices) = (FxHashMap::default(), Vec::new(), Vec::new());
    for face in part.face_indices.iter().map(|&face| mesh.faces[face as usize]) {
        polygon.clear();
        for corner in (face.index_begin as usize..).take(face.num_indices as usize) {
            let vertex = mesh.vertex_indices[corner] as usize;
            let normal = mesh.vertex_normal.exists.then(|| vector(mesh.vertex_normal[corner]).as_vec3());
            let uvs = uv_sets
                .iter()
                .map(|&(set, uvs)| (set, Vec2::new(uvs[corner].x as f32, 1.0 - uvs[corner].y as f32)));
            let uv_list = uvs.clone().fold(0, |before, (_, uv)| {
                let next = uv_lists.len() + 1;
                *uv_lists.entry((before, uv.to_array().map(f32::to_bits))).or_insert(next)
            });
            let color = mesh.vertex_color.exists.then(|| {
                let ufbx::Vec4 { x, y, z, w } = mesh.vertex_color[corner];
                glam::DVec4::new(x, y, z, w).as_vec4()
            });
            let key = (
                vertex,
                normal.map(|normal| normal.to_array().map(f32::to_bits)),
                uv_list,
                color.map(|color| color.to_array().map(f32::to_bits)),
            );
            polygon.push(*known.entry(key).or_insert_with(|| {
                draft.positions.push(vector(mesh.vertices[vertex]));
                draft.data.normals.extend(normal);
                uvs.for_each(|(set, uv)| draft.data.uvs[set].push(uv));
                draft.data.colors.extend(color.map(mesh::linear_color));
                vertices.push(vertex);
                vertices.len() as u32 - 1
            }));
        }
        draft.add(&polygon, Smoothing::ByAngle)?;
    }
    // Modellers do not show vertex colours through a texture: there they are masks for a game's shaders.
    let material = mesh.materials.get(part.index as usize);
    if material.is_some_and(|material| material.pbr.base_color.texture.is_some()) {
        draft.data.colors.clear();
    }
    if let Some(skin) = skin(mesh) {
        let counts =
            vertices.iter().filter_map(|&vertex| skin.vertices.get(vertex)).map(|own| own.num_weights);
        for round in 0..counts.max().unwrap_or(0).div_ceil(4).max(1) as usize {
            source.reserve(vertices.len(), size_of::<([u16; 4], Vec4)>())?;
            for (joints, weights) in vertices.iter().map(|&vertex| influences(skin, vertex, round)) {
                draft.data.joints.push(joints);
                draft.data.weights.push(weights);
            }
        }
    }
    for channel in blend_channels(mesh) {
        source.reserve(vertices.len(), 2 * size_of::<Vec3>())?;
        draft.data.morph_targets.push(morph_target(channel, &vertices, source));
    }
    Ok(draft)
}

/// One round of four of a vertex's weights. A vertex without any follows an extra, last joint.
fn influences(skin: &ufbx::SkinDeformer, vertex: usize, round: usize) -> ([u16; 4], Vec4) {
    let (mut joints, mut weights) = ([0; 4], Vec4::ZERO);
    if round == 0 {
        (joints[0], weights) = (skin.clusters.len() as u16, Vec4::X);
    }
    if let Some(vertex) = skin.vertices.get(vertex) {
        let own = skin.weights.iter().skip(vertex.weight_begin as usize).take(vertex.num_weights as usize);
        let stated = own.skip(round * 4).take(4);
        for (slot, weight) in stated.enumerate() {
            (joints[slot], weights[slot]) = (weight.cluster_index as u16, weight.weight as f32);
        }
    }
    (joints, weights)
}

fn morph_target(channel: &ufbx::BlendChannel, vertices: &[usize], source: &Source) -> MorphTarget {
    let Some(shape) = &channel.target_shape else { return MorphTarget::default() };
    if channel.keyframes.len() > 1 {
        source.warn("in-between blend shapes are not read; each channel blends straight to its last shape");
    }
    let entries: FxHashMap<_, _> =
        shape.offset_vertices.iter().map(|&vertex| vertex as usize).zip(0..).collect();
    let spread = |offsets: &[ufbx::Vec3]| {
        let offset = |vertex| entries.get(vertex).and_then(|&entry: &usize| offsets.get(entry)).copied();
        let offsets = vertices.iter().filter(|_| !offsets.is_empty()).map(offset);
        offsets.map(|offset| offset.map_or(Vec3::ZERO, |offset| vector(offset).as_vec3())).collect()
    };
    MorphTarget {
        positions: spread(&shape.position_offsets),
        normals: spread(&shape.normal_offsets),
        tangents: Vec::new(),
    }
}
