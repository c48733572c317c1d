//! A primitive's surface as it is posed, for exact questions about it on the CPU.

use std::borrow::Cow;

use glam::{DVec2, DVec3, Vec3};

use super::{AlphaMode, Geometry, Mesh, Primitive, TextureSlot, Topology};
use crate::frame::Deformation;
use crate::{Bounds, Ray};

/// A blended surface that is clearer than this is not there to be hit.
const LEAST_ALPHA: f32 = 0.01;

impl Geometry {
    /// The vertices after morphing and skinning.
    pub fn posed_positions(&self, deformation: Option<&Deformation>) -> Cow<'_, [Vec3]> {
        let Some(Deformation { morph_weights, joints, .. }) = deformation else {
            return Cow::Borrowed(&self.positions);
        };
        let mut positions = self.positions.clone();
        for (target, &weight) in self.morph_targets.iter().zip(morph_weights).filter(|(_, w)| **w != 0.0) {
            positions
                .iter_mut()
                .zip(&target.positions)
                .for_each(|(position, offset)| *position += offset * weight);
        }
        if !joints.is_empty() && !self.joints.is_empty() {
            for (vertex, position) in positions.iter_mut().enumerate() {
                let moved =
                    |i: u16| joints.get(i as usize).map_or(*position, |j| j.transform_point3(*position));
                *position = self.influences(vertex).map(|(joint, weight)| moved(joint) * weight).sum();
            }
        }
        Cow::Owned(positions)
    }

    /// The vertex numbers of one point, line or triangle.
    pub(crate) fn element(&self, index: u32) -> &[u32] {
        let corners = self.topology.corners();
        &self.indices[index as usize * corners..][..corners]
    }

    pub(crate) fn element_count(&self) -> u32 {
        (self.indices.len() / self.topology.corners()) as u32
    }
}

impl Mesh {
    /// A box that holds the mesh in a pose, found without visiting its vertices.
    pub(crate) fn posed_bounds(&self, pose: &Deformation) -> Bounds {
        let of_geometry = |geometry: &Geometry| {
            let reach = geometry.reach();
            let (mut low, mut high) = (DVec3::ZERO, DVec3::ZERO);
            for (offsets, &weight) in
                reach.morphs.iter().zip(&pose.morph_weights).filter(|(b, _)| !b.is_empty())
            {
                let (a, b) = (offsets.min * f64::from(weight), offsets.max * f64::from(weight));
                (low, high) = (low + a.min(b), high + a.max(b));
            }
            let morphed = |bounds: &Bounds| Bounds { min: bounds.min + low, max: bounds.max + high };
            if pose.joints.is_empty() || reach.joints.is_empty() {
                return morphed(&geometry.bounds());
            }
            // A skinned vertex is a weighted mean of where its joints take it, so it lies among them.
            let moved = |(index, bounds): (usize, &Bounds)| match pose.joints.get(index) {
                Some(joint) => morphed(bounds).transformed(&joint.as_daffine3()),
                None => morphed(bounds),
            };
            reach.joints.iter().enumerate().map(moved).collect()
        };
        self.primitives.iter().map(|primitive| of_geometry(&primitive.geometry)).collect()
    }
}

impl Primitive {
    /// The nearest drawn triangle on `ray` within `reach`: its distance, and its normal on the ray's side.
    /// Back faces that are not drawn, and cut-out texels, let the ray through.
    pub(crate) fn cast(&self, ray: &Ray, reach: f64, pose: Option<&Deformation>) -> Option<(f64, DVec3)> {
        let geometry = &*self.geometry;
        if geometry.topology != Topology::Triangles {
            return None;
        }
        let positions = geometry.posed_positions(pose);
        let mut nearest = None;
        let mut test = |triangle: u32, reach: f64| {
            let vertices = geometry.element(triangle);
            let [a, b, c] = [0, 1, 2].map(|corner| positions[vertices[corner] as usize].as_dvec3());
            let (distance, weights) = ray.meets_triangle([a, b, c]).filter(|hit| hit.0 < reach)?;
            let normal = (b - a).cross(c - a);
            let front = normal.dot(ray.direction) < 0.0;
            let drawn = (front || self.material.double_sided) && self.is_solid_at(vertices, weights);
            drawn.then(|| nearest = Some((distance, if front { normal } else { -normal })))?;
            Some(distance)
        };
        if pose.is_some() {
            (0..geometry.element_count())
                .fold(reach, |reach, triangle| test(triangle, reach).unwrap_or(reach));
        } else {
            geometry.tree().cast(ray, reach, test);
        }
        nearest
    }

    fn is_solid_at(&self, vertices: &[u32], weights: DVec2) -> bool {
        let cutoff = match self.material.alpha_mode {
            AlphaMode::Opaque => return true,
            // Where its holes are depends on the instance's scale.
            _ if self.material.reads_spans() => return true,
            AlphaMode::Mask { cutoff } => cutoff,
            AlphaMode::Blend => LEAST_ALPHA,
        };
        let weights = [1.0 - weights.element_sum(), weights.x, weights.y].map(|weight| weight as f32);
        let corners = || vertices.iter().map(|&vertex| vertex as usize).zip(weights);
        let mut alpha = self.material.base_color.w;
        if !self.geometry.colors.is_empty() {
            alpha *= corners().map(|(vertex, weight)| self.geometry.colors[vertex].w * weight).sum::<f32>();
        }
        if let Some(texture) = self.material.textures.get(&TextureSlot::BaseColor) {
            let uvs = &self.geometry.uvs[self.geometry.uvs.standing_for(texture.uv_set)];
            let uv = corners().filter_map(|(vertex, weight)| Some(uvs.get(vertex)? * weight)).sum();
            alpha *= texture.image.alpha(texture.texel_at(uv));
        }
        alpha >= cutoff
    }
}
