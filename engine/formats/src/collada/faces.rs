//! One list of a mesh's faces or lines, whose corners index each attribute apart, as vertices and indices.

use glam::{DVec3, DVec4, Vec2};
use longshot_scene::asset::Topology;
use rustc_hash::FxHashMap;

use super::document::Document;
use super::numbers::{self, ABSENT, Table};
use crate::error::{Cause, Parsed, ensure};
use crate::mesh::{self, GeometryDraft, Smoothing};
use crate::xml::Element;

const KINDS: [&str; 7] = ["triangles", "polylist", "polygons", "tristrips", "trifans", "lines", "linestrips"];
/// How many of a point's vertices are searched for an equal one. The tip of a fan has no end of them.
const SEARCHED: usize = 16;

/// Those of a `<mesh>`, each of which wears one material.
pub(super) fn lists(mesh: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    mesh.children().filter(|child| KINDS.contains(&child.name()))
}

fn whole(input: Element, name: &str) -> usize {
    input.attribute(name).trim().parse::<u16>().unwrap_or(0).into()
}

/// The inputs of a list with one meaning, each with its place among a corner's indices, in the order of their sets.
fn inputs<'a>(mesh: Element<'a>, list: Element<'a>, semantic: &str) -> Vec<(Element<'a>, usize)> {
    let point = numbers::input(list, "VERTEX").map_or(0, |input| whole(input, "offset"));
    let own = list.all("input").map(|input| (input, whole(input, "offset")));
    let shared =
        mesh.child("vertices").into_iter().flat_map(|own| own.all("input")).map(|input| (input, point));
    let mut all: Vec<_> =
        own.chain(shared).filter(|(input, _)| input.attribute("semantic") == semantic).collect();
    all.sort_by_key(|&(input, _)| whole(input, "set"));
    all.truncate(256);
    all
}

/// The file's number for each of a list's UV sets.
pub(super) fn uv_sets<'a>(mesh: Element<'a>, list: Element<'a>) -> Vec<usize> {
    inputs(mesh, list, "TEXCOORD").into_iter().map(|(input, _)| whole(input, "set")).collect()
}

/// Reads the lists of one mesh, which share its sources.
pub(super) struct Faces<'a> {
    document: &'a Document<'a>,
    mesh: Element<'a>,
    tables: FxHashMap<Element<'a>, Table>,
    /// For each point, its latest vertex in the list that is being read.
    latest: Vec<u32>,
}

impl<'a> Faces<'a> {
    pub(super) fn of(mesh: Element<'a>, document: &'a Document<'a>) -> Self {
        Self { document, mesh, tables: FxHashMap::default(), latest: Vec::new() }
    }

    /// The sources of the inputs with one meaning, once they are in `tables`, each with its place in a corner.
    fn load(&mut self, list: Element<'a>, semantic: &str) -> Parsed<Vec<(Element<'a>, usize)>> {
        let load = |(input, offset)| {
            let source = self.document.source_of(self.mesh, input)?;
            if !self.tables.contains_key(&source) {
                self.tables.insert(source, self.document.table(source)?);
            }
            Ok((source, offset))
        };
        inputs(self.mesh, list, semantic).into_iter().map(load).collect()
    }

    /// The geometry, and the point of each of its vertices.
    pub(super) fn read(
        &mut self,
        list: Element<'a>,
        wants_colors: bool,
    ) -> Parsed<(GeometryDraft, Vec<u32>)> {
        let is_lines = list.name().starts_with("line");
        let mut draft = GeometryDraft::new(if is_lines { Topology::Lines } else { Topology::Triangles });
        let (corners, outlines) = outlines(list)?;
        if corners.is_empty() {
            return Ok((draft, Vec::new()));
        }
        let stride = stride(list);
        let point =
            self.load(list, "POSITION")?.pop().ok_or_else(|| Cause::invalid("it has no positions"))?;
        let (normals, uvs) = (self.load(list, "NORMAL")?, self.load(list, "TEXCOORD")?);
        let colors = if wants_colors { self.load(list, "COLOR")? } else { Vec::new() };
        let positions = &self.tables[&point.0];
        self.latest.resize(positions.len().max(self.latest.len()), ABSENT);

        // A corner for each vertex, and for each the vertex that its point had before.
        let (mut firsts, mut earlier) = (Vec::<&[u32]>::new(), Vec::new());
        let mut vertices = Vec::with_capacity(corners.len() / stride);
        for corner in corners.chunks_exact(stride) {
            let own = corner[point.1] as usize;
            ensure!(own < positions.len(), "index {own} is past the last of {} vertices", positions.len());
            let (mut vertex, mut searched) = (self.latest[own], 0);
            while vertex != ABSENT && !firsts[vertex as usize].iter().eq(corner) {
                searched += 1;
                vertex = if searched < SEARCHED { earlier[vertex as usize] } else { ABSENT };
            }
            if vertex == ABSENT {
                vertex = firsts.len() as u32;
                firsts.push(corner);
                earlier.push(std::mem::replace(&mut self.latest[own], vertex));
            }
            vertices.push(vertex);
        }
        let points: Vec<_> = firsts.iter().map(|corner| corner[point.1]).collect();
        points.iter().for_each(|&point| self.latest[point as usize] = ABSENT);
        self.document.source.reserve(points.len(), 64 + 8 * uvs.len())?;

        draft.positions = self.gather(point, &firsts, 0.0, DVec3::from_array);
        if let Some(&normals) = normals.first().filter(|_| !is_lines) {
            draft.data.normals =
                self.gather(normals, &firsts, 0.0, |own| DVec3::from(own).normalize_or_zero().as_vec3());
        }
        let flipped = |[u, v]: [f64; 2]| Vec2::new(u as f32, 1.0 - v as f32);
        draft.data.uvs = uvs.into_iter().map(|set| self.gather(set, &firsts, 0.0, flipped)).collect();
        if let Some(&colors) = colors.first() {
            draft.data.colors =
                self.gather(colors, &firsts, 1.0, |own| mesh::linear_color(DVec4::from(own).as_vec4()));
        }
        join(list.name(), vertices, &outlines, &mut draft)?;
        Ok((draft, points))
    }

    /// An attribute of each vertex. It is left out if no vertex has it.
    fn gather<const N: usize, T>(
        &self,
        (source, offset): (Element<'a>, usize),
        corners: &[&[u32]],
        rest: f64,
        make: impl Fn([f64; N]) -> T,
    ) -> Vec<T> {
        let table = &self.tables[&source];
        if table.len() == 0 {
            return Vec::new();
        }
        if corners.iter().any(|corner| corner[offset] != ABSENT && corner[offset] as usize >= table.len()) {
            self.document.source.warn(format!("{} has too few values for its faces", source.attribute("id")));
        }
        corners.iter().map(|corner| make(table.padded(corner[offset], rest).unwrap_or([rest; N]))).collect()
    }
}

/// Indices in one corner.
fn stride(list: Element) -> usize {
    list.all("input").map(|input| whole(input, "offset")).max().unwrap_or(0) + 1
}

/// A run of corners: a polygon, a strip, or a whole list of triangles.
struct Outline {
    corners: usize,
    /// Whether it is a hole in the polygon before it.
    is_hole: bool,
}

fn outlines(list: Element) -> Parsed<(Vec<u32>, Vec<Outline>)> {
    let (mut all, mut outlines, stride) = (Vec::new(), Vec::new(), stride(list));
    for run in list.descendants().filter(|own| matches!(own.name(), "p" | "h")) {
        let own = numbers::indices(run)?;
        ensure!(own.len().is_multiple_of(stride), "{} indices do not make corners of {stride}", own.len());
        outlines.push(Outline { corners: own.len() / stride, is_hole: run.name() == "h" });
        if all.is_empty() { all = own } else { all.extend(own) }
    }
    if let Some(counts) = list.child("vcount").filter(|_| list.name() == "polylist") {
        let counts = numbers::indices(counts)?.into_iter();
        outlines = counts.map(|count| Outline { corners: count as usize, is_hole: false }).collect();
        let (wanted, found) = (outlines.iter().map(|own| own.corners).sum::<usize>(), all.len() / stride);
        ensure!(wanted <= found, "its polygons have {wanted} corners, but only {found} are listed");
    }
    Ok((all, outlines))
}

fn join(kind: &str, mut vertices: Vec<u32>, outlines: &[Outline], draft: &mut GeometryDraft) -> Parsed<()> {
    if matches!(kind, "triangles" | "lines") {
        vertices.truncate(vertices.len() - vertices.len() % draft.data.topology.corners());
        draft.data.indices = vertices;
        return Ok(());
    }
    let mut rest = &vertices[..];
    for rings in outlines.chunk_by(|_, next| next.is_hole) {
        let own;
        (own, rest) = rest.split_at(rings.iter().map(|ring| ring.corners).sum());
        let indices = &mut draft.data.indices;
        match kind {
            "tristrips" => indices.extend(
                (0..own.len().saturating_sub(2))
                    .flat_map(|at| [own[at + at % 2], own[at + 1 - at % 2], own[at + 2]]),
            ),
            "trifans" => indices.extend(own.windows(2).skip(1).flat_map(|edge| [own[0], edge[0], edge[1]])),
            "polygons" if rings.len() > 1 => {
                let lengths: Vec<_> = rings.iter().map(|ring| ring.corners).collect();
                mesh::triangulate_with_holes(own, &lengths, &draft.positions, indices)?;
            }
            _ => draft.add(own, Smoothing::ByAngle)?,
        }
    }
    Ok(())
}
