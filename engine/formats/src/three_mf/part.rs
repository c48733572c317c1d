//! One model file of a package: its objects, their properties, and what is to be built.

use glam::{DAffine3, DVec3};
use indexmap::IndexMap;
use smol_str::SmolStr;

use super::properties::Properties;
use super::slicer;
use crate::error::{Cause, Parsed, ensure};
use crate::source::Source;
use crate::text;
use crate::xml::{self, Piece, Tag};

/// An id or an index that is not given.
pub(super) const NONE: u32 = u32::MAX;

/// A component of an object, or an item of the build.
pub(super) struct Use {
    /// Of the part that has the object. Empty for this one.
    pub(super) path: SmolStr,
    pub(super) object: u32,
    pub(super) transform: DAffine3,
}

/// A group of properties, and an index into it for each corner.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Paint {
    pub(super) group: u32,
    pub(super) corners: [u32; 3],
}

impl Paint {
    pub(super) const NONE: Self = Self { group: NONE, corners: [NONE; 3] };
}

pub(super) struct Object {
    pub(super) name: SmolStr,
    /// For the triangles that have none.
    pub(super) paint: Paint,
    pub(super) positions: Vec<DVec3>,
    pub(super) triangles: Vec<[u32; 3]>,
    /// For each triangle, up to the last that has any.
    pub(super) paints: Vec<Paint>,
    pub(super) beams: Vec<[u32; 2]>,
    pub(super) components: Vec<Use>,
}

#[derive(Default)]
pub(super) struct Part {
    /// In metres.
    pub(super) unit: f64,
    pub(super) objects: IndexMap<u32, Object>,
    pub(super) properties: Properties,
    pub(super) build: Vec<Use>,
}

impl Part {
    pub(super) fn read(file: &[u8], source: &Source) -> Parsed<Self> {
        let _span = tracing::info_span!("parse 3MF").entered();
        // The object that is being read, with its id and depth.
        let (mut part, mut depth, mut open) = (Self::default(), 0, None::<(u32, Object, usize)>);
        xml::stream(&xml::decode(file), source, |piece| {
            match (piece, &mut open) {
                (Piece::Text(_), _) => {}
                (Piece::Close, _) => {
                    part.objects
                        .extend(open.take_if(|(.., own)| *own == depth).map(|(id, object, _)| (id, object)));
                    depth -= 1;
                }
                (Piece::Open(tag), Some((_, object, _))) => {
                    depth += 1;
                    object.add(&tag, source)?;
                }
                (Piece::Open(tag), None) => {
                    depth += 1;
                    match tag.name() {
                        _ if depth == 1 => part.unit = unit(&tag)?,
                        "object" => {
                            let [id, name, group, first] = tag.values(["id", "name", "pid", "pindex"])?;
                            let first = if first.is_empty() { 0 } else { index(&first)? };
                            let paint = Paint { group: index(&group)?, corners: [first; 3] };
                            let (positions, triangles, paints, beams, components) = Default::default();
                            let object =
                                Object { name, paint, positions, triangles, paints, beams, components };
                            open = Some((index(&id)?, object, depth));
                        }
                        "item" => part.build.push(Use::read(&tag)?),
                        "slicestack" => source.warn("slices are not shown"),
                        _ => part.properties.add(&tag, source)?,
                    }
                }
            }
            Ok(())
        })?;
        Ok(part)
    }

    pub(super) fn uses(&self) -> impl Iterator<Item = &Use> {
        self.build.iter().chain(self.objects.values().flat_map(|object| &object.components))
    }
}

fn unit(model: &Tag) -> Parsed<f64> {
    ensure!(model.name() == "model", "this is not 3MF: it starts with <{:.40}>", model.name());
    Ok(match model.values(["unit"])?[0].to_ascii_lowercase().as_str() {
        "micron" => 1e-6,
        "" | "millimeter" => 0.001,
        "centimeter" => 0.01,
        "inch" => 0.0254,
        "foot" => 0.3048,
        "meter" => 1.0,
        other => return Err(Cause::Invalid(format!("`{other:.40}` is not a unit of 3MF"))),
    })
}

/// An id or an index, or [`NONE`] for nothing.
pub(super) fn index(word: &str) -> Parsed<u32> {
    word.parse().or_else(|_| match word.trim() {
        "" | "-1" => Ok(NONE),
        word => word.parse().map_err(|_| Cause::Invalid(format!("`{word:.40}` is not an index"))),
    })
}

impl Use {
    fn read(tag: &Tag) -> Parsed<Self> {
        let [path, object, cells] = tag.values(["path", "objectid", "transform"])?;
        let cells = cells.split_ascii_whitespace().map(text::number).collect::<Parsed<Vec<_>>>()?;
        ensure!(matches!(cells.len(), 0 | 12), "a transform has {} numbers, not 12", cells.len());
        let transform = cells.first_chunk().map_or(DAffine3::IDENTITY, DAffine3::from_cols_array);
        Ok(Self { path, object: index(&object)?, transform })
    }
}

impl Object {
    fn add(&mut self, tag: &Tag, source: &Source) -> Parsed<()> {
        match tag.name() {
            "vertex" => {
                let mut position = DVec3::NAN;
                tag.attributes(|name, value| {
                    if let &[axis @ b'x'..=b'z'] = name.as_bytes() {
                        position[usize::from(axis - b'x')] = text::number(value.trim_ascii())?;
                    }
                    Ok(())
                })?;
                ensure!(position.is_finite(), "a vertex has not three finite numbers");
                self.positions.push(position);
            }
            "triangle" => self.add_triangle(tag, source)?,
            "beam" => {
                let [from, to] = tag.values(["v1", "v2"])?;
                self.beams.push([index(&from)?, index(&to)?]);
            }
            "component" => self.components.push(Use::read(tag)?),
            "booleanshape" => {
                source.warn("a boolean shape shows only the object that it starts from");
                self.components.push(Use::read(tag)?);
            }
            "beamlattice" => source.warn("the beams of a lattice are drawn as thin lines"),
            "displacementmesh" => source.warn("displacement is not shown"),
            "levelset" | "mirrormesh" => source.warn(format!("a {} is not shown", tag.name())),
            _ => {}
        }
        Ok(())
    }

    fn add_triangle(&mut self, tag: &Tag, source: &Source) -> Parsed<()> {
        let (mut vertices, mut paint, mut painted) = ([NONE; 3], Paint::NONE, None);
        tag.attributes(|name, value| {
            match *name.as_bytes() {
                [b'v', corner @ b'1'..=b'3'] => vertices[usize::from(corner - b'1')] = index(value)?,
                [b'p', corner @ b'1'..=b'3'] => paint.corners[usize::from(corner - b'1')] = index(value)?,
                _ if name == "pid" => paint.group = index(value)?,
                _ if name == "paint_color" || name == "mmu_segmentation" => {
                    painted = slicer::painted(value, source)
                }
                _ => {}
            }
            Ok(())
        })?;
        ensure!(!vertices.contains(&NONE), "a triangle has not three vertices");
        let first = paint.corners[0];
        if first != NONE || painted.is_some() {
            paint.corners = if paint.corners.contains(&NONE) { [first; 3] } else { paint.corners };
            paint.group = if paint.group == NONE { self.paint.group } else { paint.group };
            self.paints.resize(self.triangles.len(), Paint::NONE);
            self.paints.push(painted.filter(|_| first == NONE).unwrap_or(paint));
        }
        self.triangles.push(vertices);
        Ok(())
    }
}
