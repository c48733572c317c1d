//! A geometry's vertices as numbers to simplify, and as the texels that `shaders/surface/vertex.glsl` reads.
//!
//! A vertex is a run of texels, and an index is the address of its first: position and normal. Then come those of
//! these that the geometry has: the first coordinates with the tangent, further coordinates in pairs, the colour,
//! and two texels for each four joints.

use std::ops::Range;

use glam::{Vec2, Vec3, Vec3Swizzles};
use longshot_scene::asset::GeometryData;
use smallvec::SmallVec;

/// What tables are made of.
pub(crate) type Texel = [u32; 4];

/// More sets of coordinates than this could not be named in a byte.
const MOST_UV_SETS: usize = 250;

pub(crate) fn texel(xyz: Vec3, w: u32) -> Texel {
    [xyz.x.to_bits(), xyz.y.to_bits(), xyz.z.to_bits(), w]
}

/// As GLSL's `packSnorm2x16`.
fn snorms(pair: Vec2) -> u32 {
    let scaled = pair.clamp(Vec2::NEG_ONE, Vec2::ONE) * 32767.0;
    let [x, y] = scaled.to_array().map(|value| u32::from((value + 0.5_f32.copysign(value)) as i16 as u16));
    x | y << 16
}

/// A direction on the unfolded octahedron.
fn octahedral(direction: Vec3) -> u32 {
    let on = direction / direction.abs().element_sum().max(f32::MIN_POSITIVE);
    snorms(if on.z >= 0.0 { on.xy() } else { (1.0 - on.yx().abs()).copysign(on.xy()) })
}

#[derive(Clone)]
pub(crate) struct Layout {
    /// The sets that have coordinates.
    uv_sets: SmallVec<[u8; 8]>,
    colors: bool,
    tangents: bool,
    /// Of four joints each.
    rounds: u32,
}

impl Layout {
    pub(crate) fn of(geometry: &GeometryData) -> Self {
        let sets = (0..=u8::MAX).zip(geometry.uvs.iter()).filter(|(_, uvs)| !uvs.is_empty());
        Self {
            uv_sets: sets.map(|(set, _)| set).take(MOST_UV_SETS).collect(),
            colors: !geometry.colors.is_empty(),
            tangents: !geometry.tangents.is_empty(),
            rounds: geometry.joints.len().checked_div(geometry.positions.len()).unwrap_or(0) as u32,
        }
    }

    fn has_second_texel(&self) -> bool {
        self.tangents || !self.uv_sets.is_empty()
    }

    fn color_texel(&self) -> u32 {
        1 + u32::from(self.has_second_texel()) + self.uv_sets.len() as u32 / 2
    }

    fn first_joint_texel(&self) -> u32 {
        self.color_texel() + u32::from(self.colors)
    }

    /// The texels of one vertex.
    pub(crate) fn stride(&self) -> u32 {
        self.first_joint_texel() + 2 * self.rounds
    }

    /// The first three words of a `Part` in `shaders/surface/tables.glsl`, for a material that reads `sets`.
    pub(crate) fn places(&self, sets: [u8; 8]) -> [u32; 3] {
        // In halves of a texel. The first set stands in for any that is missing.
        let halves = sets.map(|set| match self.uv_sets.iter().position(|&own| own == set) {
            None | Some(0) => 2,
            Some(later) => 3 + later as u8,
        });
        let [low, high]: [u32; 2] = bytemuck::cast(halves);
        [low, high, self.color_texel() | self.first_joint_texel() << 8 | self.rounds.min(0xffff) << 16]
    }

    /// Which of a vertex's attributes are its coordinates. Before them is the normal; after, colour and tangent.
    pub(crate) fn uv_attributes(&self) -> Range<usize> {
        3..3 + 2 * self.uv_sets.len()
    }

    /// How much a change of each attribute counts beside a change of shape.
    pub(crate) fn weights(&self) -> Vec<f32> {
        let counts =
            [3, self.uv_attributes().len(), 4 * usize::from(self.colors), 4 * usize::from(self.tangents)];
        [0.5, 1.0, 1.0, 0.0]
            .into_iter()
            .zip(counts)
            .flat_map(|(weight, n)| std::iter::repeat_n(weight, n))
            .collect()
    }

    /// Appends what shading reads of a vertex.
    pub(crate) fn attributes(&self, geometry: &GeometryData, vertex: usize, out: &mut Vec<f32>) {
        out.extend(geometry.normals.get(vertex).copied().unwrap_or_default().to_array());
        for &set in &self.uv_sets {
            out.extend(geometry.uvs[set.into()][vertex].to_array());
        }
        for list in [&geometry.colors, &geometry.tangents].into_iter().filter(|list| !list.is_empty()) {
            out.extend(list[vertex].to_array());
        }
    }

    /// Appends a vertex's texels, but for its joints. Its normal's lowest bit says if it `is_coarse`: of a level of detail.
    pub(crate) fn pack(&self, position: Vec3, attributes: &[f32], is_coarse: bool, out: &mut Vec<Texel>) {
        out.push(texel(position, octahedral(Vec3::from_slice(attributes)) & !1 | u32::from(is_coarse)));
        let uvs = &attributes[self.uv_attributes()];
        let (color, tangent) = attributes[self.uv_attributes().end..].split_at(4 * usize::from(self.colors));
        let word = |list: &[f32], at: usize| list.get(at).map_or(0, |number| number.to_bits());
        if self.has_second_texel() {
            let (along, side) = match tangent {
                &[x, y, z, side] => (Vec3::new(x, y, z).normalize_or_zero(), side),
                _ => Default::default(),
            };
            out.push([word(uvs, 0), word(uvs, 1), snorms(along.xy()), snorms(Vec2::new(along.z, side))]);
            let pairs = uvs.get(2..).unwrap_or_default().chunks(4);
            out.extend(pairs.map(|pair| [0, 1, 2, 3].map(|at| word(pair, at))));
        }
        if let &[r, g, b, a] = color {
            out.push([r, g, b, a].map(|channel| channel.max(0.0).to_bits()));
        }
    }

    /// Appends the texels of some of a geometry's own vertices.
    pub(crate) fn pack_own(&self, geometry: &GeometryData, vertices: Range<usize>, out: &mut Vec<Texel>) {
        let mut attributes = Vec::new();
        for vertex in vertices {
            attributes.clear();
            self.attributes(geometry, vertex, &mut attributes);
            self.pack(geometry.positions[vertex], &attributes, false, out);
            for at in (0..self.rounds as usize).map(|round| round * geometry.positions.len() + vertex) {
                out.extend([
                    geometry.joints[at].map(u32::from),
                    geometry.weights[at].to_array().map(f32::to_bits),
                ]);
            }
        }
    }
}
