//! The body of a PLY file that holds points or splats, given what its header declares.

mod compressed;
mod rows;

use glam::{DVec3, Vec3, Vec4};
use longshot_captures::points::{Scanned, Sink};
use longshot_captures::splats::{Gaussian, SplatDraft};
use longshot_files::{Cause, Parsed};

use crate::{Decoded, Input, coefficients, color_of, sigmoid, w_last};
use rows::Rows;

/// Splats further than this from the origin are measured from the first of them.
const FAR: f64 = 10_000.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    F32,
    F64,
}

#[derive(Clone, Debug)]
pub struct Property {
    /// In lower case.
    pub name: String,
    pub scalar: Scalar,
    /// The type of its length, if it is a list.
    pub length: Option<Scalar>,
}

#[derive(Clone, Debug)]
pub struct Element {
    pub name: String,
    pub count: usize,
    pub properties: Vec<Property>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Encoding {
    Text,
    LittleEndian,
    BigEndian,
}

/// What a header declares.
#[derive(Clone, Debug)]
pub struct Layout {
    pub encoding: Encoding,
    pub elements: Vec<Element>,
    /// Where the body begins.
    pub start: u64,
}

/// What a file without faces or edges holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Contents {
    Points,
    Splats,
}

impl Element {
    fn column(&self, name: &str) -> Option<usize> {
        self.properties.iter().position(|own| own.name == name && own.length.is_none())
    }

    fn columns<const N: usize>(&self, names: [&str; N]) -> Option<[usize; N]> {
        names.iter().map(|name| self.column(name)).collect::<Option<Vec<_>>>()?.try_into().ok()
    }

    fn needs<const N: usize>(&self, names: [&str; N]) -> Parsed<[usize; N]> {
        self.columns(names)
            .ok_or_else(|| Cause::Invalid(format!("each {} needs {}", self.name, names.join(", "))))
    }

    fn color(&self) -> Option<[usize; 3]> {
        let spellings =
            [["red", "green", "blue"], ["r", "g", "b"], ["diffuse_red", "diffuse_green", "diffuse_blue"]];
        spellings.into_iter().find_map(|names| self.columns(names))
    }

    /// The degree of its harmonics, and the columns of each coefficient's red, green and blue.
    fn harmonics(&self) -> (u8, Vec<[usize; 3]>) {
        let rest: Vec<_> = (0..72).map_while(|nth| self.column(&format!("f_rest_{nth}"))).collect();
        let each = rest.len() / 3;
        let degree = (0..=3).rfind(|&degree| coefficients(degree) <= each).unwrap_or(0);
        (
            degree,
            (0..coefficients(degree))
                .map(|nth| [0, 1, 2].map(|channel| rest[channel * each + nth]))
                .collect(),
        )
    }
}

fn three(row: &[f64], columns: [usize; 3]) -> DVec3 {
    columns.map(|column| row[column]).into()
}

impl Layout {
    fn element(&self, name: &str) -> Option<&Element> {
        self.elements.iter().find(|element| element.name == name)
    }

    fn vertices(&self) -> Parsed<&Element> {
        self.element("vertex").ok_or_else(|| Cause::invalid("it has no vertices"))
    }

    pub fn count(&self) -> u64 {
        self.element("vertex").map_or(0, |vertices| vertices.count as u64)
    }

    /// `None` for a mesh.
    pub fn contents(&self) -> Option<Contents> {
        let is_mesh = ["face", "tristrips", "edge"]
            .iter()
            .any(|name| self.element(name).is_some_and(|own| own.count > 0));
        let vertices = self.element("vertex").filter(|own| own.count > 0 && !is_mesh)?;
        let has_splats =
            vertices.columns(["scale_0", "rot_0"]).is_some() || vertices.column("packed_position").is_some();
        Some(if has_splats { Contents::Splats } else { Contents::Points })
    }

    /// The properties of a point that [`scan`](Self::scan) has no use for.
    pub fn unread(&self) -> Vec<&str> {
        let Some(vertices) = self.element("vertex") else { return Vec::new() };
        let read = [vertices.columns(["x", "y", "z"]), vertices.color()].into_iter().flatten().flatten();
        let read: Vec<_> = read.chain(Self::measures(vertices).into_iter().flatten()).collect();
        let unread = vertices.properties.iter().enumerate().filter(|(column, _)| !read.contains(column));
        // Points are shaded by their depth, and are opaque.
        let is_needless =
            |name: &&str| ["nx", "ny", "nz", "alpha"].contains(name) || name.starts_with("normal_");
        unread.map(|(_, own)| own.name.as_str()).filter(|name| !is_needless(name)).collect()
    }

    /// The columns of the intensity and the class.
    fn measures(vertices: &Element) -> [Option<usize>; 2] {
        let spellings: [&[&str]; 2] = [&["intensity", "reflectance"], &["classification", "class", "label"]];
        let column =
            |name: &&str| vertices.column(name).or_else(|| vertices.column(&format!("scalar_{name}")));
        spellings.map(|names| names.iter().find_map(column))
    }

    /// Reads points.
    pub fn scan(&self, input: &mut dyn Input, sink: &mut Sink<'_>) -> Parsed<()> {
        let vertices = self.vertices()?;
        let (position, color) = (vertices.needs(["x", "y", "z"])?, vertices.color());
        let [intensity, class] = Self::measures(vertices);
        let is_fraction = color
            .is_some_and(|[red, ..]| matches!(vertices.properties[red].scalar, Scalar::F32 | Scalar::F64));
        let point = |_, row: &[f64]| {
            let color = color.map_or(DVec3::ZERO, |columns| three(row, columns));
            // Some writers put floats that go up to 255.
            let scale = if !is_fraction {
                1.0
            } else if color.max_element() > 1.5 {
                257.0
            } else {
                65535.0
            };
            Scanned {
                position: three(row, position),
                color: (color * scale + 0.5).as_u16vec3().into(),
                class: class.map_or(0, |column| row[column] as u8),
                intensity: intensity.map_or(0.0, |column| row[column] as f32),
            }
        };
        Rows::new(input, self)?.read("vertex", &point, sink)
    }

    /// Reads splats. `progress` is told how many have been read, and can stop the work.
    pub fn splats(&self, input: &mut dyn Input, progress: &dyn Fn(usize) -> Parsed<()>) -> Parsed<Decoded> {
        let vertices = self.vertices()?;
        if vertices.column("packed_position").is_some() {
            return compressed::read(self, input);
        }
        let (position, [opacity]) = (vertices.needs(["x", "y", "z"])?, vertices.needs(["opacity"])?);
        let rotation = vertices.needs(["rot_0", "rot_1", "rot_2", "rot_3"])?;
        // Flat splats have two scales.
        let ([wide, high], thick) = (vertices.needs(["scale_0", "scale_1"])?, vertices.column("scale_2"));
        let constant = vertices.needs(["f_dc_0", "f_dc_1", "f_dc_2"]);
        let (color, is_constant) = match (constant, vertices.color()) {
            (Err(_), Some(plain)) => (plain, false),
            (constant, _) => (constant?, true),
        };
        let (degree, harmonics) = vertices.harmonics();
        let first = three(&Rows::new(input, self)?.first("vertex")?, position);
        let origin = if (FAR..1e12).contains(&first.length()) { first.round() } else { DVec3::ZERO };
        let splat = |_, row: &[f64]| {
            let color = three(row, color).as_vec3();
            let mut own = Gaussian {
                position: (three(row, position) - origin).as_vec3(),
                scale: DVec3::new(row[wide], row[high], thick.map_or(-30.0, |column| row[column]))
                    .as_vec3()
                    .exp(),
                rotation: w_last(Vec4::from(rotation.map(|column| row[column] as f32))),
                opacity: sigmoid(row[opacity] as f32),
                color: if is_constant { color_of(color) } else { color / 255.0 },
                harmonics: [Vec3::ZERO; 15],
            };
            own.harmonics
                .iter_mut()
                .zip(&harmonics)
                .for_each(|(own, &columns)| *own = three(row, columns).as_vec3());
            own.packed()
        };
        let (mut draft, mut done) = (SplatDraft::new(vertices.count, degree)?, 0);
        Rows::new(input, self)?.read("vertex", &splat, &mut |packed| {
            draft.add(packed);
            done += packed.len();
            progress(done)
        })?;
        Ok(Decoded { origin, ..draft.into() })
    }
}
