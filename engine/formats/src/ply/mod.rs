//! PLY, as text and binary: meshes and edges, with colours and textures. Points and splats go to `captures`.
//! Rows are read one at a time, so a header's counts allocate nothing.

mod header;

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

use glam::{DVec3, DVec4, Vec2};
use longshot_capture_formats::ply::{Contents, Element, Layout};
use longshot_scene::asset::{Handle, Material, Model, Texture, Topology};
use rustc_hash::FxHashMap;

use crate::captures::{Whence, points, splats};
use crate::classic::{self, Map};
use crate::error::{Cause, Parsed, ensure};
use crate::mesh::{self, GeometryDraft, Object, Smoothing};
use crate::source::Source;
use crate::{Formats, Importer, text};
use header::Body;

/// A header that is longer is found only once the whole file has been read.
const USUAL_HEADER: u64 = 1 << 16;

pub(crate) fn register(formats: &mut Formats) {
    formats.add_importer(Importer::new("PLY", &["ply"], read).streaming(stream));
}

fn stream(path: &Path, source: &Source) -> Parsed<Option<Model>> {
    let mut start = Vec::new();
    std::fs::File::open(path)?.take(USUAL_HEADER).read_to_end(&mut start)?;
    match header::read(&start) {
        Ok((header, body)) if !body.rest.is_empty() => {
            capture(body.layout(&header, &start), || Whence::Disk(path.into()), source)
        }
        _ => Ok(None),
    }
}

/// `None` for a mesh.
fn capture(layout: Layout, file: impl FnOnce() -> Whence, source: &Source) -> Parsed<Option<Model>> {
    match layout.contents() {
        Some(Contents::Splats) => splats::read_ply(&layout, &file(), source).map(Some),
        Some(Contents::Points) => points::read_ply(layout, file(), source).map(Some),
        None => Ok(None),
    }
}

fn read(file: &[u8], source: &Source) -> Parsed<Model> {
    // A binary body is no text, so the whole file is decoded only if its header cannot be read as it lies.
    let narrowed = header::end(file).is_none().then(|| text::decode(file));
    let file = narrowed.as_ref().map_or(file, |text| text.as_bytes());
    let (header, mut body) = header::read(file)?;
    if let Some(model) = capture(body.layout(&header, file), || Whence::Memory(file.into()), source)? {
        return Ok(model);
    }

    let (mut vertices, mut faces) = (GeometryDraft::default(), Faces::default());
    for element in header.elements.iter().filter(|element| !element.properties.is_empty()) {
        let columns = Columns::of(element);
        columns.warn_of_unread(element, source);
        let mut row = vec![Vec::new(); element.properties.len()];
        for index in 0..element.count {
            if index % 65_536 == 0 {
                source.progress.step(0.05..0.5, file.len() - body.rest.len(), file.len())?;
            }
            let added = read_row(element, &mut body, &mut row).and_then(|()| match element.name.as_str() {
                "vertex" => columns.add_vertex(&row, &mut vertices),
                "face" | "tristrips" | "edge" => faces.add(&element.name, &columns, &row),
                _ => Ok(()),
            });
            added.map_err(|cause| {
                cause.within(format_args!("{} {index} of {}", element.name, element.count))
            })?;
        }
    }
    if !(faces.polygons.is_empty() || faces.edges.is_empty()) {
        source.warn("a file with faces has its edges left out");
    }
    let has_colors = !(vertices.data.colors.is_empty() && faces.colors.is_empty());
    let parts = faces.into_drafts(vertices)?.into_iter().map(|(texture, draft)| {
        let texture = header.textures.get(texture).filter(|_| !draft.data.uvs[0].is_empty());
        Ok((draft, texture.map_or(Ok(classic::default_material(has_colors)), |file| textured(file, source))?))
    });
    mesh::model_of(vec![Object::new("", parts.collect::<Parsed<_>>()?, source)?])
}

fn textured(file: &str, source: &Source) -> Parsed<Handle<Material>> {
    let maps = [(Map::Color, source.image_file(file)?.map(Texture::new))];
    let white = Material { base_color: glam::Vec4::ONE, ..classic::plain(file) };
    Ok(classic::finish(white, &maps.into(), source))
}

/// Fills one list of numbers for each property.
fn read_row(element: &Element, body: &mut Body, row: &mut [Vec<f64>]) -> Parsed<()> {
    for (property, values) in element.properties.iter().zip(row) {
        values.clear();
        for _ in 0..property.length.map_or(Ok(1), |length| index(body.next(length)?))? {
            values.push(body.next(property.scalar)?);
        }
    }
    Ok(())
}

fn index(number: f64) -> Parsed<u32> {
    ensure!(f64::from(number as u32) == number, "{number} is not a valid index or count");
    Ok(number as u32)
}

/// Which of an element's properties hold what.
struct Columns {
    position: Option<[usize; 3]>,
    normal: Option<[usize; 3]>,
    uv: Option<[usize; 2]>,
    color: Option<[usize; 3]>,
    alpha: Option<[usize; 1]>,
    white: f64,
    corners: Option<[usize; 1]>,
    corner_uvs: Option<[usize; 1]>,
    texture: Option<[usize; 1]>,
    ends: Option<[usize; 2]>,
}

impl Columns {
    fn of(element: &Element) -> Self {
        fn find<const N: usize>(element: &Element, spellings: &[[&str; N]]) -> Option<[usize; N]> {
            let column = |name: &&str| element.properties.iter().position(|property| property.name == *name);
            spellings
                .iter()
                .find_map(|names| names.iter().map(column).collect::<Option<Vec<_>>>()?.try_into().ok())
        }
        let diffuse = ["diffuse_red", "diffuse_green", "diffuse_blue"];
        let color = find(element, &[["red", "green", "blue"], ["r", "g", "b"], diffuse]);
        Self {
            position: find(element, &[["x", "y", "z"]]),
            normal: find(element, &[["nx", "ny", "nz"], ["normal_x", "normal_y", "normal_z"]]),
            uv: find(
                element,
                &[["s", "t"], ["u", "v"], ["texture_u", "texture_v"], ["texture_s", "texture_t"]],
            ),
            color,
            alpha: find(element, &[["alpha"], ["a"], ["diffuse_alpha"]]),
            white: color.map_or(1.0, |[red, ..]| header::white(element.properties[red].scalar)),
            corners: find(element, &[["vertex_indices"], ["vertex_index"]]),
            corner_uvs: find(element, &[["texcoord"]]),
            texture: find(element, &[["texnumber"]]),
            ends: find(element, &[["vertex1", "vertex2"]]),
        }
    }

    fn warn_of_unread(&self, element: &Element, source: &Source) {
        fn all<const N: usize>(columns: &Option<[usize; N]>) -> &[usize] {
            columns.as_ref().map_or(&[], |columns| columns)
        }
        let (color, alpha) = (all(&self.color), all(&self.alpha));
        let read = match element.name.as_str() {
            _ if element.count == 0 => return,
            "vertex" => [all(&self.position), all(&self.normal), all(&self.uv), color, alpha].concat(),
            "face" => [all(&self.corners), all(&self.corner_uvs), all(&self.texture), color, alpha].concat(),
            "tristrips" => all(&self.corners).to_vec(),
            "edge" => all(&self.ends).to_vec(),
            other => return source.warn(format!("the element {other} is not read")),
        };
        let unread = element.properties.iter().enumerate().filter(|(column, _)| !read.contains(column));
        let mut names: Vec<_> = unread.map(|(_, property)| property.name.as_str()).take(9).collect();
        if let Some(last) = names.get_mut(8) {
            *last = "and more";
        }
        if !names.is_empty() {
            source.warn(format!("not read of each {}: {}", element.name, names.join(", ")));
        }
    }

    fn color(&self, row: &[Vec<f64>]) -> Option<glam::Vec4> {
        let [alpha] = pick(self.alpha, row).unwrap_or([self.white]);
        let [r, g, b] = pick(self.color, row)?;
        Some(mesh::linear_color((DVec4::new(r, g, b, alpha) / self.white).as_vec4()))
    }

    fn add_vertex(&self, row: &[Vec<f64>], vertices: &mut GeometryDraft) -> Parsed<()> {
        let position = pick(self.position, row).ok_or_else(|| Cause::invalid("it has no x, y and z"))?;
        vertices.positions.push(position.into());
        vertices.data.normals.extend(pick(self.normal, row).map(|normal| DVec3::from(normal).as_vec3()));
        vertices.data.uvs[0].extend(pick(self.uv, row).map(flipped));
        vertices.data.colors.extend(self.color(row));
        Ok(())
    }
}

fn pick<const N: usize>(columns: Option<[usize; N]>, row: &[Vec<f64>]) -> Option<[f64; N]> {
    Some(columns?.map(|column| row[column].first().copied().unwrap_or_default()))
}

fn flipped([u, v]: [f64; 2]) -> Vec2 {
    Vec2::new(u as f32, 1.0 - v as f32)
}

/// Polygons and edges, kept until all the vertices are known.
#[derive(Default)]
struct Faces {
    corners: Vec<u32>,
    /// For each polygon, where its corners end and which texture it has.
    polygons: Vec<(usize, usize)>,
    /// Empty, or one for each corner.
    uvs: Vec<Vec2>,
    /// Empty, or one for each polygon.
    colors: Vec<glam::Vec4>,
    edges: Vec<[u32; 2]>,
}

impl Faces {
    fn add(&mut self, kind: &str, columns: &Columns, row: &[Vec<f64>]) -> Parsed<()> {
        if kind == "edge" {
            if let Some([from, to]) = pick(columns.ends, row) {
                self.edges.push([index(from)?, index(to)?]);
            }
            return Ok(());
        }
        let [corners] = columns.corners.ok_or_else(|| Cause::invalid("it has no vertex_indices"))?;
        if kind == "tristrips" {
            let strips = row[corners].split(|&corner| corner < 0.0);
            for (at, strip) in strips.flat_map(|strip| strip.windows(3).enumerate()) {
                self.corners.extend([index(strip[at % 2])?, index(strip[1 - at % 2])?, index(strip[2])?]);
                self.polygons.push((self.corners.len(), 0));
            }
            return Ok(());
        }
        for &corner in &row[corners] {
            self.corners.push(index(corner)?);
        }
        if let Some([uvs]) = columns.corner_uvs {
            self.uvs.extend(row[uvs].as_chunks().0.iter().copied().map(flipped));
            self.uvs.resize(self.corners.len(), Vec2::ZERO);
        }
        self.colors.extend(columns.color(row));
        self.polygons
            .push((self.corners.len(), pick(columns.texture, row).map_or(0, |[texture]| texture as usize)));
        Ok(())
    }

    /// One draft for each texture; without faces, the edges.
    fn into_drafts(self, mut vertices: GeometryDraft) -> Parsed<BTreeMap<usize, GeometryDraft>> {
        if self.polygons.is_empty() {
            vertices.data.topology = Topology::Lines;
            self.edges.iter().try_for_each(|edge| vertices.add(edge, Smoothing::Flat))?;
        } else if self.uvs.is_empty() && self.colors.is_empty() {
            self.spans().try_for_each(|(span, _)| vertices.add(&self.corners[span], Smoothing::ByAngle))?;
        } else {
            return self.split(&vertices);
        }
        Ok([(0, vertices)].into())
    }

    fn spans(&self) -> impl Iterator<Item = (std::ops::Range<usize>, usize)> {
        self.polygons
            .iter()
            .scan(0, |start, &(end, texture)| Some((std::mem::replace(start, end)..end, texture)))
    }

    /// Copies each vertex once for each colour and texture coordinate that faces give it.
    fn split(&self, vertices: &GeometryDraft) -> Parsed<BTreeMap<usize, GeometryDraft>> {
        let mut drafts = BTreeMap::<usize, GeometryDraft>::new();
        let (mut known, mut polygon) = (FxHashMap::default(), Vec::new());
        for (face, (span, texture)) in self.spans().enumerate() {
            let draft = drafts.entry(texture).or_default();
            polygon.clear();
            for corner in span {
                let (vertex, count) = (self.corners[corner] as usize, vertices.positions.len());
                ensure!(vertex < count, "index {vertex} is past the last of {count} vertices");
                let uv = self.uvs.get(corner).or(vertices.data.uvs[0].get(vertex));
                let color = vertices.data.colors.get(vertex).or(self.colors.get(face));
                let looks = (
                    uv.map(|uv| uv.to_array().map(f32::to_bits)),
                    color.map(|c| c.to_array().map(f32::to_bits)),
                );
                polygon.push(*known.entry((texture, vertex, looks)).or_insert_with(|| {
                    draft.data.normals.extend(vertices.data.normals.get(vertex));
                    draft.data.uvs[0].extend(uv);
                    draft.data.colors.extend(color);
                    draft.positions.push(vertices.positions[vertex]);
                    draft.positions.len() as u32 - 1
                }));
            }
            draft.add(&polygon, Smoothing::ByAngle)?;
        }
        Ok(drafts)
    }
}
