//! One prim for each primitive.

use glam::{Vec2, Vec3};
use longshot_scene::Bounds;
use longshot_scene::asset::{AlphaMode, Primitive, Topology};

use super::materials::{Materials, uv_name};
use super::tree::{Prim, floats, word};
use crate::usd::value::Value;

/// Of lines and points, as a share of the size of them all. In Longshot they have none.
const WIDTH: f64 = 0.002;

pub(super) fn extent(bounds: Bounds) -> Value {
    floats(&[bounds.min.as_vec3(), bounds.max.as_vec3()])
}

/// The vertex of each point that is written. Lines and points have no indices in USD.
pub(super) fn vertices(primitive: &Primitive) -> Vec<usize> {
    match primitive.geometry.topology {
        Topology::Triangles => (0..primitive.geometry.positions.len()).collect(),
        _ => primitive.geometry.indices.iter().map(|&index| index as usize).collect(),
    }
}

/// It has no name yet.
pub(super) fn prim(primitive: &Primitive, materials: &mut Materials) -> Prim {
    let (Primitive { geometry, material, .. }, vertices) = (primitive, vertices(primitive));
    let gathered = |list: &[Vec3]| floats(&Vec::from_iter(vertices.iter().map(|&vertex| list[vertex])));
    let counts = Value::Ints(vec![
        geometry.topology.corners() as i32;
        geometry.indices.len() / geometry.topology.corners()
    ]);
    let mut prim = Prim::new(["Points", "BasisCurves", "Mesh"][geometry.topology as usize], "");
    prim.set("float3[]", "extent", extent(geometry.bounds()));
    prim.set("point3f[]", "points", gathered(&geometry.positions));
    if geometry.topology == Topology::Triangles {
        prim.set("int[]", "faceVertexCounts", counts);
        prim.set("int[]", "faceVertexIndices", Value::Ints(bytemuck::cast_slice(&geometry.indices).to_vec()));
        prim.set("normal3f[]", "normals", gathered(&geometry.normals)).interpolation = Some("vertex");
        prim.set_uniform("token", "subdivisionScheme", word("none"));
        prim.set_uniform("bool", "doubleSided", Value::Ints(vec![material.double_sided.into()]));
    } else {
        if geometry.topology == Topology::Lines {
            prim.set("int[]", "curveVertexCounts", counts);
            prim.set_uniform("token", "type", word("linear"));
        }
        let width = (geometry.bounds().size().length() * WIDTH) as f32;
        prim.set("float[]", "widths", floats(&[width])).interpolation = Some("constant");
    }

    let wanted = material.uv_sets().into_iter().map(usize::from);
    for set in (0..geometry.uvs.iter().len()).chain(wanted).collect::<std::collections::BTreeSet<_>>() {
        let uvs = &geometry.uvs[geometry.uvs.standing_for(set as u8)];
        let uvs: Vec<_> = vertices
            .iter()
            .filter_map(|&vertex| uvs.get(vertex))
            .map(|uv| Vec2::new(uv.x, 1.0 - uv.y))
            .collect();
        if !uvs.is_empty() {
            prim.set("texCoord2f[]", format!("primvars:{}", uv_name(set)), floats(&uvs)).interpolation =
                Some("vertex");
        }
    }
    let has_colors = !geometry.colors.is_empty();
    if has_colors {
        let colors = || vertices.iter().map(|&vertex| geometry.colors[vertex] * material.base_color);
        let shown = floats(&Vec::from_iter(colors().map(|color| color.truncate())));
        prim.set("color3f[]", "primvars:displayColor", shown).interpolation = Some("vertex");
        if material.alpha_mode != AlphaMode::Opaque {
            let opacities = Value::Floats(colors().map(|color| color.w).collect());
            prim.set("float[]", "primvars:displayOpacity", opacities).interpolation = Some("vertex");
        }
    } else {
        prim.set("color3f[]", "primvars:displayColor", floats(&[material.base_color.truncate()]));
    }
    prim.schemas.push("MaterialBindingAPI");
    prim.relate("material:binding", vec![materials.path(material, has_colors)]);
    prim
}
