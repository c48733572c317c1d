//! Meshes. Geometry that several share is written once.

use glam::{Vec2, Vec3, Vec4};
use longshot_scene::asset::{Geometry, HandleKey, Mesh, Primitive, Topology};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::binary::{Binary, Usage};
use super::materials::Materials;

/// What glTF demands that a geometry has, given its mesh and materials.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Needs {
    uv_sets: usize,
    tangents: bool,
    joints: bool,
    targets: usize,
}

#[derive(Default)]
pub(super) struct Meshes {
    pub(super) list: Vec<Value>,
    geometries: FxHashMap<(HandleKey, Needs), Value>,
}

impl Meshes {
    /// `None` for a mesh with nothing in it, which glTF does not allow.
    pub(super) fn add(&mut self, mesh: &Mesh, materials: &mut Materials, binary: &mut Binary) -> Option<u32> {
        let drawn = mesh.primitives.iter().filter(|primitive| !primitive.geometry.indices.is_empty());
        let primitives: Vec<_> =
            drawn.map(|primitive| self.primitive(primitive, mesh, materials, binary)).collect();
        primitives.first()?;
        let mut json = json!({ "name": mesh.name, "primitives": primitives });
        if !mesh.morph_weights.is_empty() {
            json["weights"] = super::short_list(&mesh.morph_weights);
        }
        if !mesh.morph_names.is_empty() {
            json["extras"] = json!({ "targetNames": mesh.morph_names });
        }
        Some(super::push(&mut self.list, json) as u32)
    }

    fn primitive(
        &mut self,
        primitive: &Primitive,
        mesh: &Mesh,
        materials: &mut Materials,
        binary: &mut Binary,
    ) -> Value {
        let worn = || primitive.variants.iter().map(|(_, material)| material).chain([&primitive.material]);
        let sets = worn()
            .flat_map(|material| material.textures.values())
            .map(|texture| usize::from(texture.uv_set) + 1);
        let needs = Needs {
            uv_sets: sets.max().unwrap_or(0),
            tangents: worn().any(|material| crate::mesh::tangent_set(material).is_some()),
            joints: mesh.primitives.iter().any(|primitive| !primitive.geometry.joints.is_empty()),
            targets: mesh.morph_weights.len(),
        };
        let written = self.geometries.entry((primitive.geometry.key(), needs));
        let mut json = written.or_insert_with(|| geometry(&primitive.geometry, needs, binary)).clone();
        json["material"] = materials.index(&primitive.material).into();
        if !primitive.variants.is_empty() {
            let mapping = |(variant, material): &(u32, _)| json!({ "material": materials.index(material), "variants": [variant] });
            json["extensions"]["KHR_materials_variants"]["mappings"] =
                primitive.variants.iter().map(mapping).collect();
        }
        json
    }
}

fn geometry(geometry: &Geometry, needs: Needs, binary: &mut Binary) -> Value {
    let count = geometry.positions.len();
    let positions = |list: &[Vec3], binary: &mut Binary| {
        binary.bounded(bytemuck::cast_slice(list), 3, Some(Usage::Vertices))
    };
    let mut attributes = json!({ "POSITION": positions(&geometry.positions, binary) });
    let normals: Vec<_> = geometry.normals.iter().map(|normal| normal.normalize_or(Vec3::Y)).collect();
    if !normals.is_empty() {
        attributes["NORMAL"] = binary.vertices(&normals).into();
    }
    let has_tangents = !normals.is_empty() && (needs.tangents || !geometry.tangents.is_empty());
    if has_tangents {
        let tangent = |(vertex, normal): (usize, &Vec3)| {
            let stated = geometry.tangents.get(vertex).copied().unwrap_or_default();
            stated.truncate().normalize_or(normal.any_orthonormal_vector()).extend(1_f32.copysign(stated.w))
        };
        attributes["TANGENT"] =
            binary.vertices(&normals.iter().enumerate().map(tangent).collect::<Vec<_>>()).into();
    }
    for set in (0..=u8::MAX).take(geometry.uvs.iter().len().max(needs.uv_sets)) {
        let uvs = or_filled(&geometry.uvs[geometry.uvs.standing_for(set)], count, Vec2::ZERO);
        attributes[format!("TEXCOORD_{set}")] = binary.vertices(&uvs).into();
    }
    if !geometry.colors.is_empty() {
        let colors: Vec<_> = geometry.colors.iter().map(|color| color.clamp(Vec4::ZERO, Vec4::ONE)).collect();
        attributes["COLOR_0"] = binary.vertices(&colors).into();
    }
    if needs.joints {
        let (joints, weights) = distinct_influences(geometry);
        for (set, (joints, weights)) in joints.chunks(count).zip(weights.chunks(count)).enumerate() {
            attributes[format!("JOINTS_{set}")] =
                binary.accessor(joints.as_flattened(), 4, Some(Usage::Vertices)).into();
            attributes[format!("WEIGHTS_{set}")] = binary.vertices(weights).into();
        }
    }

    let indices = if count < u16::MAX.into() {
        binary.accessor(
            &geometry.indices.iter().map(|&index| index as u16).collect::<Vec<_>>(),
            1,
            Some(Usage::Indices),
        )
    } else {
        binary.accessor(&geometry.indices, 1, Some(Usage::Indices))
    };
    let mode = match geometry.topology {
        Topology::Points => 0,
        Topology::Lines => 1,
        Topology::Triangles => 4,
    };
    let mut json = json!({ "attributes": attributes, "indices": indices, "mode": mode });
    let target = |index: usize| {
        let target = geometry.morph_targets.get(index).cloned().unwrap_or_default();
        let mut json =
            json!({ "POSITION": positions(&or_filled(&target.positions, count, Vec3::ZERO), binary) });
        for (name, offsets, has_base) in
            [("NORMAL", target.normals, !normals.is_empty()), ("TANGENT", target.tangents, has_tangents)]
        {
            if has_base && !offsets.is_empty() {
                json[name] = binary.vertices(&offsets).into();
            }
        }
        json
    };
    if needs.targets > 0 {
        json["targets"] = (0..needs.targets).map(target).collect::<Vec<Value>>().into();
    }
    json
}

fn or_filled<T: Clone>(list: &[T], count: usize, filler: T) -> std::borrow::Cow<'_, [T]> {
    if list.is_empty() { vec![filler; count].into() } else { list.into() }
}

/// glTF lets a joint weigh on a vertex only once, and wants joint 0 where there is no weight.
/// The heaviest come first, for the viewers that read only four.
fn distinct_influences(geometry: &Geometry) -> (Vec<[u16; 4]>, Vec<Vec4>) {
    let count = geometry.positions.len();
    let length = geometry.joints.len().max(count);
    let (mut joints, mut weights, mut own) = (vec![[0; 4]; length], vec![Vec4::ZERO; length], Vec::new());
    for vertex in 0..count {
        own.clear();
        own.extend(geometry.influences(vertex));
        own.sort_by_key(|&(joint, _)| joint);
        own.dedup_by(|later, earlier| {
            let is_repeat = later.0 == earlier.0;
            earlier.1 += if is_repeat { later.1 } else { 0.0 };
            is_repeat
        });
        own.sort_by(|a, b| b.1.total_cmp(&a.1));
        weights[vertex] = Vec4::X;
        for (slot, &(joint, weight)) in own.iter().enumerate() {
            let at = slot / 4 * count + vertex;
            (joints[at][slot % 4], weights[at][slot % 4]) = (joint, weight);
        }
    }
    (joints, weights)
}
