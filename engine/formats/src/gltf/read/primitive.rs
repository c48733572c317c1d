//! The vertices and indices of one primitive.

use std::ops::Range;

use glam::{Vec2, Vec3, Vec4};
use longshot_scene::asset::{GeometryData, MorphTarget, Topology, UvSets};

use super::accessor::Accessors;
use super::draco::Decoded;
use super::schema::{Attributes, Int, Primitive};
use crate::error::{Cause, Parsed, ensure};

const TRIANGLES: Int = Int(4);

/// Reads a primitive that has positions.
pub(super) fn read(primitive: &Primitive, accessors: &Accessors) -> Parsed<GeometryData> {
    let mut mode = primitive.mode.unwrap_or(TRIANGLES);
    let mut vertices = Vertices { primitive, accessors, draco: None, used: 0..0 };
    let indices = if let Some(draco) = &primitive.extensions.draco {
        let decoded = Decoded::new(&accessors.views.get(draco.buffer_view)?.bytes, accessors.source)?;
        vertices.used = 0..decoded.vertex_count();
        mode = TRIANGLES;
        Some(vertices.draco.insert(decoded).indices())
    } else {
        let count = accessors.get(primitive.attributes["POSITION"])?.count.0;
        let mut indices = primitive.indices.map(|indices| accessors.read_all(indices, 1)).transpose()?;
        vertices.used = indices.as_mut().map_or(Ok(0..count), |indices| rebase(indices, count))?;
        indices
    };

    let own = &primitive.attributes;
    let positions = vertices.read(own, "POSITION", Vec3::from_array)?;
    let (topology, indices) = unroll(mode, indices.unwrap_or_else(|| (0..positions.len() as u32).collect()))?;
    let (joints, weights) = vertices.influences()?;
    for name in primitive.targets.iter().flat_map(Attributes::keys) {
        if name.starts_with("TEXCOORD_") || name.starts_with("COLOR_") {
            accessors.source.warn(format!("morph targets change {name}, which is left as it is at rest"));
        }
    }
    let target = |target| {
        let offsets = |name| vertices.read(target, name, Vec3::from_array);
        Ok(MorphTarget {
            positions: offsets("POSITION")?,
            normals: offsets("NORMAL")?,
            tangents: offsets("TANGENT")?,
        })
    };
    Ok(GeometryData {
        topology,
        positions,
        normals: vertices.read(own, "NORMAL", Vec3::from_array)?,
        tangents: vertices.read(own, "TANGENT", Vec4::from_array)?,
        uvs: vertices.uvs()?,
        colors: vertices.colors()?,
        joints,
        weights,
        morph_targets: primitive.targets.iter().map(target).collect::<Parsed<_>>()?,
        indices,
    })
}

/// Makes indices count from the first vertex that they use, and returns the range used. Many primitives
/// may share one long list of vertices, and each should keep only its part.
fn rebase(indices: &mut [u32], count: usize) -> Parsed<Range<usize>> {
    let (Some(&first), Some(&last)) = (indices.iter().min(), indices.iter().max()) else { return Ok(0..0) };
    ensure!((last as usize) < count, "index {last} is past the last of {count} vertices");
    indices.iter_mut().for_each(|index| *index -= first);
    Ok(first as usize..last as usize + 1)
}

/// Turns strips, loops and fans into lists.
fn unroll(mode: Int, mut indices: Vec<u32>) -> Parsed<(Topology, Vec<u32>)> {
    let topology = match mode.0 {
        0 => Topology::Points,
        1..=3 => Topology::Lines,
        4..=6 => Topology::Triangles,
        mode => return Err(Cause::Invalid(format!("{mode} is not a primitive mode"))),
    };
    if mode.0 == 2 && indices.len() > 2 {
        indices.push(indices[0]);
    }
    let strip = |(at, t): (usize, &[u32])| if at % 2 == 0 { [t[0], t[1], t[2]] } else { [t[0], t[2], t[1]] };
    let mut list = match mode.0 {
        2 | 3 => indices.windows(2).flatten().copied().collect(),
        5 => indices.windows(3).enumerate().flat_map(strip).collect(),
        6 => indices.windows(2).skip(1).flat_map(|edge| [edge[0], edge[1], indices[0]]).collect(),
        _ => indices,
    };
    list.truncate(list.len() - list.len() % topology.corners());
    Ok((topology, list))
}

/// Reads attributes from accessors, or from a Draco stream where that has them.
struct Vertices<'a> {
    primitive: &'a Primitive,
    accessors: &'a Accessors<'a>,
    draco: Option<Decoded>,
    used: Range<usize>,
}

impl Vertices<'_> {
    /// Empty if there is no such attribute.
    fn read<const N: usize, T>(
        &self,
        set: &Attributes,
        name: &str,
        make: impl Fn([f32; N]) -> T,
    ) -> Parsed<Vec<T>> {
        let Some(&index) = set.get(name) else { return Ok(Vec::new()) };
        let accessor = self.accessors.get(index)?;
        ensure!(accessor.width()? == N, "{name} cannot be a {}", accessor.r#type);
        let is_own = std::ptr::eq(set, &self.primitive.attributes);
        let compressed = self.primitive.extensions.draco.as_ref().filter(|_| is_own);
        let values = match self.draco.as_ref().zip(compressed.and_then(|draco| draco.attributes.get(name))) {
            Some((decoded, &id)) => decoded.attribute(id, accessor),
            None => self.accessors.read(index, self.used.clone()),
        };
        Ok(values.map_err(|cause| cause.within(name))?.as_chunks().0.iter().copied().map(make).collect())
    }

    fn colors(&self) -> Parsed<Vec<Vec4>> {
        let own = &self.primitive.attributes;
        match own.get("COLOR_0") {
            Some(&index) if self.accessors.get(index)?.width()? == 3 => {
                self.read(own, "COLOR_0", |[r, g, b]| Vec4::new(r, g, b, 1.0))
            }
            _ => self.read(own, "COLOR_0", Vec4::from_array),
        }
    }

    fn uvs(&self) -> Parsed<UvSets> {
        let (own, mut sets) = (&self.primitive.attributes, UvSets::default());
        for name in own.keys() {
            if let Some(set) = name.strip_prefix("TEXCOORD_").and_then(|set| set.parse::<u8>().ok()) {
                sets[set.into()] = self.read(own, name, Vec2::from_array)?;
            }
        }
        Ok(sets)
    }

    /// Every set of joints and weights, one after another.
    fn influences(&self) -> Parsed<(Vec<[u16; 4]>, Vec<Vec4>)> {
        let own = &self.primitive.attributes;
        let (mut joints, mut weights) = (Vec::new(), Vec::new());
        for set in own.keys().filter_map(|name| name.strip_prefix("JOINTS_")) {
            let narrow = |joints: [f32; 4]| joints.map(|joint| joint as u16);
            let more_joints = self.read(own, &format!("JOINTS_{set}"), narrow)?;
            let more_weights = self.read(own, &format!("WEIGHTS_{set}"), Vec4::from_array)?;
            if more_joints.len() != more_weights.len() {
                self.accessors.source.warn(format!("JOINTS_{set} has no WEIGHTS_{set}, and was left out"));
            } else if joints.is_empty() || more_weights.iter().any(|weights| weights.max_element() > 0.0) {
                joints.extend(more_joints);
                weights.extend(more_weights);
            }
        }
        // A joint without weight may be anything, and is still looked up when skinning.
        for (joints, weights) in joints.iter_mut().zip(&weights) {
            *joints = std::array::from_fn(|at| if weights[at] > 0.0 { joints[at] } else { 0 });
        }
        Ok((joints, weights))
    }
}
