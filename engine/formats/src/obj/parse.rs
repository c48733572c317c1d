//! The statements of an OBJ file, sorted into objects and materials.

use glam::{DVec3, Vec2, Vec3, Vec4};
use longshot_scene::asset::Topology;
use rustc_hash::FxHashMap;

use super::statements::{self, numbers, words};
use crate::error::{Cause, Parsed, ensure};
use crate::mesh::{Smoothing, linear_color};
use crate::source::Source;

/// The texture coordinate or normal of a corner that has none.
pub(super) const ABSENT: u32 = u32::MAX;

/// Indices of a position, a texture coordinate and a normal, from 0. They are not yet checked from above.
pub(super) type Corner = [u32; 3];

/// The faces of one object that have one material and topology.
pub(super) struct Part {
    pub(super) material: String,
    pub(super) topology: Topology,
    pub(super) corners: Vec<Corner>,
    /// How many corners each face has.
    pub(super) faces: Vec<(u32, Smoothing)>,
}

#[derive(Default)]
pub(super) struct Vertices {
    pub(super) positions: Vec<DVec3>,
    /// No longer than the positions; those past its end have no colour.
    pub(super) colors: Vec<Vec4>,
    pub(super) uvs: Vec<Vec2>,
    pub(super) normals: Vec<Vec3>,
}

#[derive(Default)]
pub(super) struct Parser {
    pub(super) vertices: Vertices,
    pub(super) objects: Vec<(String, Vec<Part>)>,
    pub(super) libraries: Vec<String>,
    object_named: FxHashMap<String, usize>,
    part_of: FxHashMap<(usize, String, Topology), usize>,
    object: String,
    /// Once a file names objects, its groups are only labels within them.
    has_objects: bool,
    material: String,
    smoothing: Smoothing,
    /// The object and part that the last face went to, while they are still current.
    current: Option<(usize, usize, Topology)>,
}

impl Parser {
    pub(super) fn parse(file: &str, source: &Source) -> Parsed<Self> {
        let _span = tracing::info_span!("parse OBJ").entered();
        let (mut parser, mut reported) = (Self::default(), 0);
        statements::for_each(file, |keyword, rest, offset| {
            if offset > reported + (1 << 20) {
                reported = offset;
                source.progress.step(0.05..0.5, offset, file.len())?;
            }
            parser.statement(keyword, rest, source)
        })?;
        Ok(parser)
    }

    fn statement(&mut self, keyword: &str, rest: &str, source: &Source) -> Parsed<()> {
        match keyword {
            "v" => self.vertex(rest)?,
            "vt" => {
                let ([u, v], _) = numbers(rest)?;
                self.vertices.uvs.push(Vec2::new(u as f32, 1.0 - v as f32));
            }
            // Exporters write NaN in many ways; such a normal is made afresh.
            "vn" => self.vertices.normals.push(DVec3::from(numbers(rest).unwrap_or_default().0).as_vec3()),
            "f" | "fo" => self.face(Topology::Triangles, rest)?,
            "l" => self.face(Topology::Lines, rest)?,
            "p" => self.face(Topology::Points, rest)?,
            "o" | "g" if keyword == "o" || !self.has_objects => {
                self.has_objects = keyword == "o";
                (self.object, self.current) = (rest.to_owned(), None);
            }
            "usemtl" => (self.material, self.current) = (rest.to_owned(), None),
            "mtllib" => self.libraries.push(rest.to_owned()),
            "s" => {
                self.smoothing = match words(rest).next() {
                    Some("off" | "0") | None => Smoothing::Flat,
                    Some(group) => Smoothing::Group(group.parse().unwrap_or(1)),
                }
            }
            "curv" | "surf" => {
                source.warn("free-form curves and surfaces are not read; export them as polygons")
            }
            "usemap" | "call" => source.warn(format!("`{keyword}` statements are not read")),
            _ => {}
        }
        Ok(())
    }

    fn vertex(&mut self, rest: &str) -> Parsed<()> {
        let ([x, y, z, r, g, b], count) = numbers(rest)?;
        ensure!(count >= 3, "a vertex has {count} coordinates, not 3");
        let Vertices { positions, colors, .. } = &mut self.vertices;
        let position = DVec3::new(x, y, z);
        ensure!(position.is_finite(), "a vertex has a position that is not a finite number");
        if count == 6 {
            let color = DVec3::new(r, g, b).as_vec3();
            let white = if color.max_element() > 2.0 { 255.0 } else { 1.0 };
            colors.resize(positions.len(), Vec4::ONE);
            colors.push(linear_color((color / white).extend(1.0)));
        }
        positions.push(position);
        Ok(())
    }

    fn face(&mut self, topology: Topology, rest: &str) -> Parsed<()> {
        let Vertices { positions, uvs, normals, .. } = &self.vertices;
        let (counts, smoothing) = ([positions.len(), uvs.len(), normals.len()], self.smoothing);
        let part = self.part(topology);
        let start = part.corners.len();
        for word in words(rest) {
            let mut corner = [ABSENT; 3];
            for ((index, text), count) in corner.iter_mut().zip(word.split('/')).zip(counts) {
                *index = resolve(text, count)?;
            }
            ensure!(corner[0] != ABSENT, "`{word:.40}` names no vertex; indices count from 1");
            part.corners.push(corner);
        }
        let count = part.corners.len() - start;
        ensure!(count >= topology.corners().min(2), "a face has {count} corners");
        part.faces.push((count as u32, smoothing));
        Ok(())
    }

    fn part(&mut self, topology: Topology) -> &mut Part {
        let (object, part, _) = self.current.filter(|current| current.2 == topology).unwrap_or_else(|| {
            let object = *self.object_named.entry(self.object.clone()).or_insert_with(|| {
                self.objects.push((self.object.clone(), Vec::new()));
                self.objects.len() - 1
            });
            let parts = &mut self.objects[object].1;
            let part = *self.part_of.entry((object, self.material.clone(), topology)).or_insert_with(|| {
                parts.push(Part {
                    material: self.material.clone(),
                    topology,
                    corners: Vec::new(),
                    faces: Vec::new(),
                });
                parts.len() - 1
            });
            (object, part, topology)
        });
        self.current = Some((object, part, topology));
        &mut self.objects[object].1[part]
    }
}

/// Indices count from 1, or back from the last of the `count` read so far.
fn resolve(text: &str, count: usize) -> Parsed<u32> {
    if matches!(text, "" | "0") {
        return Ok(ABSENT);
    }
    let index: i32 = text.parse().map_err(|_| Cause::Invalid(format!("`{text:.40}` is not an index")))?;
    let from_zero = i64::from(index) + if index > 0 { -1 } else { count as i64 };
    u32::try_from(from_zero)
        .map_err(|_| Cause::Invalid(format!("index {index} is before the first of {count}")))
}
