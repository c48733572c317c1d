//! FBX meshes, with their skin weights and blend shapes.

use glam::{DVec3, Vec2, Vec3, Vec4};
use longshot_scene::asset::{Geometry, Handle, Material, MorphTarget, Topology};
use rustc_hash::FxHashMap;

use super::vector;
use crate::error::{Parsed, ensure};
use crate::mesh::{self, Draft, Smoothing};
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
    source: &Source,
) -> Parsed<Vec<Shape>> {
    source.progress.map(0.6..0.9, (0..scene.meshes.len()).collect(), |index| {
        let mesh = &scene.meshes[index];
        read(mesh, materials, source).map_err(|cause| cause.within(format_args!("mesh {index}")))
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

fn read(mesh: &ufbx::Mesh, materials: &[Handle<Material>], source: &Source) -> Parsed<Shape> {
    let joints = skin(mesh).map_or(0, |skin| skin.clusters.len());
    ensure!(joints < u16::MAX.into(), "its skin has {joints} joints, and the limit is {}", u16::MAX - 1);
    let mut drafts = Vec::new();
    for part in mesh.material_parts.iter().filter(|part| part.num_triangles > 0) {
        drafts.push((part.index as usize, draft(mesh, part, source)?));
    }
    let origin = mesh::origin(drafts.iter().map(|(_, draft)| draft));
    let finish = |(slot, draft): (usize, Draft)| {
        let mut worn = mesh.element.instances.iter().filter_map(|node| node.materials.get(slot));
        let tangent_set =
            worn.find_map(|material| mesh::tangent_set(&materials[material.element.typed_id as usize]));
        Ok((slot, draft.finish(origin, tangent_set, source)?))
    };
    Ok(Shape { origin, parts: drafts.into_iter().map(finish).collect::<Parsed<_>>()? })
}

fn draft(mesh: &ufbx::Mesh, part: &ufbx::MeshPart, source: &Source) -> Parsed<Draft> {
    let mut draft = Draft::new(Topology::Triangles);
    let uv_sets = [0, 1].map(|set| mesh.uv_sets.get(set).map(|set| &set.vertex_uv).filter(|uvs| uvs.exists));
    let (mut known, mut polygon, mut vertices) = (FxHashMap::default(), Vec::new(), Vec::new());
    for face in part.face_indices.iter().map(|&face| mesh.faces[face as usize]) {
        polygon.clear();
        for corner in (face.index_begin as usize..).take(face.num_indices as usize) {
            let vertex = mesh.vertex_indices[corner] as usize;
            let normal = mesh.vertex_normal.exists.then(|| vector(mesh.vertex_normal[corner]).as_vec3());
            let uvs =
                uv_sets.map(|uvs| uvs.map(|uvs| Vec2::new(uvs[corner].x as f32, 1.0 - uvs[corner].y as f32)));
            let color = mesh.vertex_color.exists.then(|| {
                let ufbx::Vec4 { x, y, z, w } = mesh.vertex_color[corner];
                glam::DVec4::new(x, y, z, w).as_vec4()
            });
            let key = (
                vertex,
                normal.map(|normal| normal.to_array().map(f32::to_bits)),
                uvs.map(|uv| uv.map(|uv| uv.to_array().map(f32::to_bits))),
                color.map(|color| color.to_array().map(f32::to_bits)),
            );
            polygon.push(*known.entry(key).or_insert_with(|| {
                draft.positions.push(vector(mesh.vertices[vertex]));
                draft.data.normals.extend(normal);
                draft.data.uvs.iter_mut().zip(uvs).for_each(|(list, uv)| list.extend(uv));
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
        (draft.data.joints, draft.data.weights) =
            vertices.iter().map(|&vertex| influences(skin, vertex)).unzip();
    }
    for channel in blend_channels(mesh) {
        source.reserve(vertices.len(), 2 * size_of::<Vec3>())?;
        draft.data.morph_targets.push(morph_target(channel, &vertices, source));
    }
    Ok(draft)
}

/// The four greatest weights, which ufbx lists first. A vertex without any follows an extra, last joint.
fn influences(skin: &ufbx::SkinDeformer, vertex: usize) -> ([u16; 4], Vec4) {
    let (mut joints, mut weights) = ([skin.clusters.len() as u16, 0, 0, 0], Vec4::X);
    if let Some(vertex) = skin.vertices.get(vertex) {
        let stated =
            skin.weights.iter().skip(vertex.weight_begin as usize).take(vertex.num_weights.min(4) as usize);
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
