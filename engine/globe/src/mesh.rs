//! A tile as triangles.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Mat3, UVec2, Vec3, Vec4};

use crate::{CELLS, Eye, Globe, Tile};

const ROW: u32 = CELLS + 1;

/// A point of a tile's grid; mirrors `shaders/planet/place.vert`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    /// From the tile's origin.
    pub position: Vec3,
    /// Bytes for -1 to 1.
    pub normal: [i8; 4],
    /// The square root of the colour of the sites near it, and how much they count.
    pub site: [u8; 4],
    padding: u32,
}

/// A tile's grid, row by row.
pub struct TileMesh {
    /// Its middle vertex, from the planet's centre.
    pub origin: DVec3,
    /// Each as it is, and on the triangles of the tile's parent.
    pub vertices: Vec<[Vertex; 2]>,
    /// How far its edges hang down, to close what rounding leaves between it and its neighbours.
    pub skirt: f32,
    /// Of sea level.
    radius: f64,
}

#[derive(Clone, Copy)]
struct Sample {
    position: DVec3,
    normal: Vec3,
    site: Vec4,
}

impl Sample {
    fn between(self, other: Self) -> Self {
        Self {
            position: self.position.midpoint(other.position),
            normal: self.normal.midpoint(other.normal),
            site: self.site.midpoint(other.site),
        }
    }

    fn vertex(self, origin: DVec3) -> Vertex {
        Vertex {
            position: (self.position - origin).as_vec3(),
            normal: (self.normal * 127.0).round().extend(0.0).to_array().map(|part| part as i8),
            site: (self.site * 255.0 + 0.5).to_array().map(|part| part as u8),
            padding: 0,
        }
    }
}

impl Globe {
    pub fn mesh(&self, tile: Tile) -> TileMesh {
        let cell = tile.size() * self.shape.radius() / f64::from(CELLS);
        let grid = |cells: u32| -> Vec<Sample> {
            let part = |index: u32| {
                UVec2::new(index % (cells + 1), index / (cells + 1)).as_dvec2() / f64::from(cells)
            };
            let cell = cell * f64::from(CELLS / cells);
            (0..(cells + 1).pow(2)).map(|index| self.sample(tile.direction(part(index)), cell)).collect()
        };
        let (own, parents) = (grid(CELLS), grid(CELLS / 2));
        let origin = own[own.len() / 2].position;
        let pair = |(index, sample): (u32, &Sample)| {
            let parent = |at: UVec2| parents[(at.y * (CELLS / 2 + 1) + at.x) as usize];
            let at = UVec2::new(index % ROW, index / ROW);
            [sample.vertex(origin), parent(at / 2).between(parent((at + 1) / 2)).vertex(origin)]
        };
        TileMesh {
            origin,
            vertices: (0..).zip(&own).map(pair).collect(),
            skirt: (0.3 * cell) as f32,
            radius: self.shape.radius(),
        }
    }

    fn sample(&self, direction: DVec3, cell: f64) -> Sample {
        let ground = self.shape.ground(direction, cell);
        let natural = direction * ground.radius;
        // Whatever is laid on the ground is seen rather than the ground.
        let under = direction * ((self.shape.radius() * 1e-8).min(2e-4) + cell * 1e-5);
        let Some(bent) = self.bent(direction, natural, cell) else {
            let normal = (direction.as_vec3() - ground.slope).normalize();
            return Sample { position: natural - under, normal, site: Vec4::ZERO };
        };
        let normal = self.normal(direction, cell).as_vec3();
        Sample {
            position: bent.position - under,
            normal,
            site: bent.color.map(f32::sqrt).extend(bent.weight),
        }
    }

    /// The ground as [`on_aprons`](Self::on_aprons) has it.
    pub(crate) fn smooth_point(&self, direction: DVec3, width: f64) -> DVec3 {
        let natural = direction * self.shape.ground(direction, width).radius;
        self.on_aprons(direction, natural, false).map_or(natural, |bent| bent.position)
    }

    /// Across `width` metres.
    pub(crate) fn normal(&self, direction: DVec3, width: f64) -> DVec3 {
        let (east, north) = direction.any_orthonormal_pair();
        let at = |step: DVec3| {
            self.smooth_point((direction + step * (0.5 * width / self.shape.radius())).normalize(), width)
        };
        let normal = (at(east) - at(-east)).cross(at(north) - at(-north)).normalize_or(direction);
        normal * normal.dot(direction).signum()
    }
}

impl TileMesh {
    pub const VERTICES: u32 = ROW * ROW;

    /// The least and greatest corners of a box round it, from its origin, in the axes that `turn` leads to.
    pub fn extent(&self, turn: Mat3) -> [Vec3; 2] {
        let positions = self.vertices.as_flattened().iter().map(|vertex| turn * vertex.position);
        let [low, high] =
            positions.fold([Vec3::MAX, Vec3::MIN], |[low, high], own| [low.min(own), high.max(own)]);
        let down = turn * self.origin.normalize().as_vec3() * -self.skirt;
        [low.min(low + down), high.max(high + down)]
    }

    /// Its vertices as they lie in memory, three texels to each.
    pub fn texels(&self) -> &[[u32; 4]] {
        bytemuck::cast_slice(&self.vertices)
    }

    /// The triangles of any tile, through every `stride`th row and column. An index past [`VERTICES`](Self::VERTICES)
    /// is that vertex again, at the foot of the skirt.
    pub fn indices(stride: u32) -> Vec<u32> {
        let steps = || (0..CELLS).step_by(stride as usize);
        let cells = steps().flat_map(|row| steps().map(move |column| row * ROW + column));
        let (right, up) = (stride, stride * ROW);
        let mut indices: Vec<_> =
            cells.flat_map(|a| [a, a + right, a + right + up, a, a + right + up, a + up]).collect();
        let last = Self::VERTICES - 1;
        for along in steps() {
            let (south, east) = ([along, along + right], [along * ROW + CELLS, along * ROW + CELLS + up]);
            for [a, b] in [south, east, south.map(|own| last - own), east.map(|own| last - own)] {
                indices.extend([b, a, a + Self::VERTICES, b, a + Self::VERTICES, b + Self::VERTICES]);
            }
        }
        indices
    }

    /// How far each vertex has slid, from 0 to 1, for an eye and the distances between which it does.
    pub fn slid(&self, eye: &Eye, [from, to]: [f64; 2]) -> Vec<f32> {
        let part = |[own, _]: &[Vertex; 2]| {
            let distance = eye.distance((self.origin + own.position.as_dvec3()).normalize() * self.radius);
            ((distance - from) / (to - from)).clamp(0.0, 1.0) as f32
        };
        self.vertices.iter().map(part).collect()
    }

    /// For each of the positions of [`triangles`](Self::triangles), its vertex: all in turn, then those of the skirt.
    pub fn sources() -> impl Iterator<Item = u32> {
        let is_on_edge =
            |index: &u32| (index % ROW).is_multiple_of(CELLS) || (index / ROW).is_multiple_of(CELLS);
        (0..Self::VERTICES).chain((0..Self::VERTICES).filter(is_on_edge))
    }

    /// The positions and triangles through every `stride`th row and column, with each vertex as far as it has `slid`.
    pub fn triangles(&self, slid: &[f32], stride: u32) -> (Vec<Vec3>, Vec<u32>) {
        let down = -self.origin.normalize().as_vec3() * self.skirt * stride as f32;
        let (mut positions, mut numbers) = (Vec::new(), [0; 2 * Self::VERTICES as usize]);
        for (nth, source) in (0..).zip(Self::sources()) {
            let ([own, parents], is_foot) = (self.vertices[source as usize], nth >= Self::VERTICES);
            numbers[(source + u32::from(is_foot) * Self::VERTICES) as usize] = nth;
            positions
                .push(own.position.lerp(parents.position, slid[source as usize]) + down * f32::from(is_foot));
        }
        (positions, Self::indices(stride).into_iter().map(|index| numbers[index as usize]).collect())
    }
}
