//! MikkTSpace tangents, which are what normal maps are baked against.

use bevy_mikktspace::TangentSpace;
use glam::{Vec3, Vec4};
use longshot_scene::asset::GeometryData;

use super::vertices;

/// Does nothing if the geometry lacks the UV set.
pub(super) fn generate(data: &mut GeometryData, set: usize) {
    if data.uvs[set].is_empty() {
        return;
    }
    let mut corners = Corners { data, set, tangents: vec![Vec4::ZERO; data.indices.len()] };
    let Ok(()) = bevy_mikktspace::generate_tangents(&mut corners) else { return };
    let tangents = corners.tangents;
    let kept = vertices::split(data, |corner| tangents[corner].to_array().map(f32::to_bits));
    let unit = |(&corner, normal): (&usize, &Vec3)| match tangents[corner].truncate().try_normalize() {
        Some(direction) => direction.extend(tangents[corner].w),
        None => normal.any_orthonormal_vector().extend(1.0),
    };
    data.tangents = kept.iter().zip(&data.normals).map(unit).collect();
}

struct Corners<'a> {
    data: &'a GeometryData,
    set: usize,
    tangents: Vec<Vec4>,
}

impl Corners<'_> {
    fn vertex(&self, face: usize, corner: usize) -> usize {
        self.data.indices[face * 3 + corner] as usize
    }
}

impl bevy_mikktspace::Geometry for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.data.indices.len() / 3
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.data.positions[self.vertex(face, corner)].into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.data.normals[self.vertex(face, corner)].into()
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        // Bakers count v upwards.
        let uv = self.data.uvs[self.set][self.vertex(face, corner)];
        [uv.x, 1.0 - uv.y]
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        self.tangents[face * 3 + corner] = space.map_or(Vec4::ZERO, |space| space.tangent_encoded().into());
    }
}
