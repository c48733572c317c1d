//! Vertices and indices, made from a prim's arrays on any thread.

use glam::{Vec2, Vec3, Vec4};
use longshot_scene::asset::{Geometry, GeometryData, Handle, MorphTarget, Topology};

use super::polygons::Polygons;
use super::primvar::{Corner, Per, Primvar, Values};
use super::solids::Solid;
use crate::error::{Parsed, ensure};
use crate::usd::stage::{Datum, Files, Prim};
use crate::{GeometryDraft, mesh};

/// All that some geometry is made from. Prims with equal recipes share it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Recipe {
    pub(super) form: Form,
    /// One for each material. The last has the faces that no other has.
    pub(super) pieces: Vec<Piece>,
    /// The joints and weights of each point, and how many joints there are.
    pub(super) skin: Option<([Primvar; 2], usize)>,
    pub(super) morphs: Vec<Morph>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Form {
    Mesh {
        arrays: [Datum; 3],
        holes: Option<Datum>,
        normals: Option<Primvar>,
        shading: Shading,
        is_left_handed: bool,
    },
    Curves {
        points: Datum,
        counts: Datum,
        is_closed: bool,
    },
    Points(Datum),
    Solid(Solid),
}

/// Of a mesh that has no normals.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Shading {
    Flat,
    Smooth,
    Creased,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Piece {
    pub(super) faces: Option<Datum>,
    pub(super) uvs: Vec<Option<Primvar>>,
    pub(super) color: Option<Primvar>,
    pub(super) opacity: Option<Primvar>,
    pub(super) tangent_set: Option<u8>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Morph {
    /// Offsets of the points that are listed, or else of all.
    Shape { offsets: Option<Datum>, normals: Option<Datum>, points: Option<Datum> },
    /// All the points at another time.
    Sample(Datum),
}

fn vectors(datum: Datum, files: &Files) -> Parsed<Vec<Vec3>> {
    let copied = |numbers: Vec<f32>| numbers.as_chunks().0.iter().copied().map(Vec3::from_array).collect();
    Ok(bytemuck::try_cast_vec(datum.read(files)?.floats()).unwrap_or_else(|(_, numbers)| copied(numbers)))
}

impl Recipe {
    /// The geometry of each piece that has any. `prim` is the first that has this recipe.
    pub(super) fn build(&self, prim: Prim) -> Parsed<Vec<Option<Handle<Geometry>>>> {
        let files = &prim.stage.files;
        if let Form::Solid(solid) = &self.form {
            return Ok(vec![Some(mesh::finish(solid.geometry(), self.pieces[0].tangent_set, files.source)?)]);
        }
        let Some(mut polygons) = self.polygons(files)? else {
            prim.warn("its faces do not fit its points, and it is not drawn");
            return Ok(Vec::new());
        };
        let counts = polygons.counts();
        let read = |primvar: &Option<Primvar>| {
            let Some(primvar) = primvar else { return Parsed::Ok(None) };
            let values = primvar.read(counts, files)?;
            if values.is_none() && counts[2] > 0 {
                prim.warn("a primvar that does not fit the faces is left out");
            }
            Ok(values)
        };
        let (mut normals, mut made, mut holes) = (None, None, None);
        if let Form::Mesh { normals: stated, shading, holes: own, .. } = &self.form {
            let per = if *shading == Shading::Flat { Per::Face } else { Per::Point };
            (normals, holes) = (read(stated)?, *own);
            made = (normals.is_none() && *shading != Shading::Creased).then_some(per);
            normals = normals.or_else(|| made.map(|per| polygons.normals(per, &polygons.points)));
        }
        let skin = match self.skin {
            Some(([joints, weights], count)) => {
                read(&Some(joints))?.zip(read(&Some(weights))?).map(|both| (both, count))
            }
            None => None,
        };
        files.source.reserve(self.morphs.len().saturating_mul(counts[1]), 2 * size_of::<Vec3>())?;
        let morphs =
            self.morphs.iter().map(|morph| morph.read(&polygons, made, files)).collect::<Parsed<Vec<_>>>()?;

        let mut is_free = vec![true; counts[0]];
        let mut claim = |faces: Option<Datum>| {
            let faces = faces
                .map_or(Ok((0..counts[0] as i32).collect()), |own| Parsed::Ok(own.read(files)?.ints()))?;
            let is_ours = |&face: &u32| is_free.get_mut(face as usize).is_some_and(std::mem::take);
            Parsed::Ok(faces.into_iter().map(|face| face as u32).filter(is_ours).collect::<Vec<_>>())
        };
        holes.map(|holes| claim(Some(holes))).transpose()?;
        let (mut built, mut known) = (Vec::new(), rustc_hash::FxHashMap::default());
        for piece in &self.pieces {
            let faces = claim(piece.faces)?;
            let wanted =
                || piece.uvs.iter().chain([&piece.color, &piece.opacity]).filter(|_| !faces.is_empty());
            for primvar in wanted() {
                if !known.contains_key(primvar) {
                    known.insert(*primvar, read(primvar)?);
                }
            }
            let values = |primvar: &Option<Primvar>| known.get(primvar).and_then(Option::as_ref);
            let all: Vec<_> = wanted().filter_map(values).chain(&normals).collect();
            let (vertices, indices) = polygons.cut(&faces, &all)?;
            if indices.is_empty() {
                built.push(None);
                continue;
            }
            let mut data = GeometryData { topology: polygons.topology, indices, ..GeometryData::default() };
            data.positions = vertices.iter().map(|vertex| polygons.points[vertex.point as usize]).collect();
            data.normals = gather(normals.as_ref(), &vertices, 0.0, Vec3::from_array);
            let flipped = |[u, v]: [f32; 2]| Vec2::new(u, 1.0 - v);
            data.uvs = piece.uvs.iter().map(|set| gather(values(set), &vertices, 0.0, flipped)).collect();
            data.colors = gather(values(&piece.color), &vertices, 1.0, |[r, g, b]| Vec4::new(r, g, b, 1.0));
            if let Some(opacity) = values(&piece.opacity) {
                data.colors.resize(vertices.len(), Vec4::ONE);
                data.colors
                    .iter_mut()
                    .zip(&vertices)
                    .for_each(|(color, &vertex)| color.w = opacity.at(vertex)[0]);
            }
            if let Some(((joints, weights), count)) = &skin {
                files.source.reserve(vertices.len().saturating_mul(joints.width), 8)?;
                bind(&mut data, &vertices, [joints, weights], *count)?;
            }
            files.source.reserve(vertices.len().saturating_mul(morphs.len()), 2 * size_of::<Vec3>())?;
            for (positions, turned) in &morphs {
                let positions = vertices.iter().map(|vertex| positions[vertex.point as usize]).collect();
                let mut target = MorphTarget { positions, ..MorphTarget::default() };
                if let Some((turned, is_offset)) = turned.as_ref().filter(|_| !data.normals.is_empty()) {
                    target.normals = gather(Some(turned), &vertices, 0.0, Vec3::from_array);
                    let rest = data.normals.iter().filter(|_| !is_offset);
                    target.normals.iter_mut().zip(rest).for_each(|(normal, rest)| *normal -= *rest);
                }
                data.morph_targets.push(target);
            }
            built.push(Some(finish(data, piece.tangent_set, files)?));
        }
        Ok(built)
    }

    fn polygons(&self, files: &Files) -> Parsed<Option<Polygons>> {
        let in_turn = |topology, points: Vec<Vec3>, counts: &[i32]| {
            let corners = (0..points.len() as u32).collect();
            Polygons::new(topology, points, counts, corners)
        };
        Ok(match self.form {
            Form::Mesh { arrays: [points, counts, corners], is_left_handed, .. } => {
                let (points, corners) = rayon::join(|| vectors(points, files), || corners.read(files));
                let corners = bytemuck::cast_vec(corners?.ints());
                let mut mesh =
                    Polygons::new(Topology::Triangles, points?, &counts.read(files)?.ints(), corners);
                mesh.iter_mut().for_each(|mesh| mesh.is_left_handed = is_left_handed);
                mesh
            }
            Form::Curves { points, counts, is_closed } => {
                let mut curves =
                    in_turn(Topology::Lines, vectors(points, files)?, &counts.read(files)?.ints());
                curves.iter_mut().for_each(|curves| curves.is_closed = is_closed);
                curves
            }
            Form::Points(points) => {
                let points = vectors(points, files)?;
                let count = points.len() as i32;
                in_turn(Topology::Points, points, &[count])
            }
            Form::Solid(_) => None,
        })
    }
}

/// How each point moves, and its normals: either their offsets, which is `true`, or the new ones.
type Offsets = (Vec<Vec3>, Option<(Values, bool)>);

impl Morph {
    /// `made` says what the normals at rest were made for, unless the file has them.
    fn read(&self, polygons: &Polygons, made: Option<Per>, files: &Files) -> Parsed<Offsets> {
        let rest = &polygons.points;
        let (mut moves, mut turns) = (vec![Vec3::ZERO; rest.len()], None);
        match *self {
            Self::Shape { offsets, normals, points } => {
                let points = points.map_or(Ok(Vec::new()), |own| Parsed::Ok(own.read(files)?.ints()))?;
                let spread = |datum: Datum| {
                    let mut all = vec![Vec3::ZERO; rest.len()];
                    for (at, offset) in vectors(datum, files)?.into_iter().enumerate() {
                        let point = points.get(at).map_or(at, |&point| point as usize);
                        all.get_mut(point).into_iter().for_each(|own| *own = offset);
                    }
                    Parsed::Ok(all)
                };
                moves = offsets.map_or(Ok(moves), spread)?;
                let turned =
                    normals.map(spread).transpose()?.filter(|all| all.iter().any(|own| *own != Vec3::ZERO));
                turns =
                    turned.map(|all| (Values::new(bytemuck::cast_slice(&all).to_vec(), 3, Per::Point), true));
            }
            Self::Sample(points) => {
                let points = vectors(points, files)?;
                moves
                    .iter_mut()
                    .zip(points.iter().zip(rest))
                    .for_each(|(own, (now, rest))| *own = *now - *rest);
            }
        }
        if turns.is_none() && polygons.topology == Topology::Triangles {
            let moved: Vec<_> = rest.iter().zip(&moves).map(|(rest, offset)| *rest + *offset).collect();
            turns = Some(match made {
                Some(per) => (polygons.normals(per, &moved), false),
                // The file's own normals turn as much as smooth ones would.
                None => {
                    (polygons.normals(Per::Point, &moved).less(&polygons.normals(Per::Point, rest)), true)
                }
            });
        }
        Ok((moves, turns))
    }
}

fn gather<const N: usize, T>(
    values: Option<&Values>,
    vertices: &[Corner],
    rest: f32,
    make: impl Fn([f32; N]) -> T,
) -> Vec<T> {
    values
        .map(|values| vertices.iter().map(|&vertex| make(values.padded(vertex, rest))).collect())
        .unwrap_or_default()
}

fn bind(
    data: &mut GeometryData,
    vertices: &[Corner],
    [joints, weights]: [&Values; 2],
    count: usize,
) -> Parsed<()> {
    ensure!(
        joints.width == weights.width,
        "it has {} joints a point, and {} weights",
        joints.width,
        weights.width
    );
    for round in (0..joints.width).step_by(4) {
        for &vertex in vertices {
            let four = |values: &Values| {
                std::array::from_fn::<_, 4, _>(|at| values.at(vertex).get(round + at).copied().unwrap_or(0.0))
            };
            let (joints, weights) = (four(joints), four(weights));
            let exists = |at: usize| (0.0..count as f32).contains(&joints[at]);
            data.joints.push(std::array::from_fn(|at| if exists(at) { joints[at] as u16 } else { 0 }));
            data.weights
                .push(Vec4::from_array(std::array::from_fn(|at| if exists(at) { weights[at] } else { 0.0 })));
        }
    }
    Ok(())
}

fn finish(data: GeometryData, tangent_set: Option<u8>, files: &Files) -> Parsed<Handle<Geometry>> {
    if !data.normals.is_empty() || data.topology != Topology::Triangles {
        return mesh::finish(data, tangent_set, files.source);
    }
    // A draft finds the creases.
    let mut draft = GeometryDraft::default();
    (draft.positions, draft.data) = (data.positions.iter().map(|point| point.as_dvec3()).collect(), data);
    draft.finish(glam::DVec3::ZERO, tangent_set, files.source)
}
