//! Skins and morphs, which Collada gives for the points of a geometry.

use glam::{DAffine3, DVec3, Vec3, Vec4};
use longshot_scene::asset::MorphTarget;

use super::document::{Document, label};
use super::numbers::{self, Table};
use crate::GeometryDraft;
use crate::error::{Cause, Parsed, ensure};
use crate::xml::Element;

const MOST_JOINTS: usize = u16::MAX as usize - 1;

pub(super) struct Weights<'a> {
    /// As the file names them. One more follows, which is the mesh's own node.
    pub(super) joints: Vec<&'a str>,
    /// With one for that last joint.
    pub(super) inverse_binds: Vec<DAffine3>,
    /// Where each point's pairs start, and then the end of the last.
    starts: Vec<usize>,
    pairs: Vec<(u16, f32)>,
}

impl<'a> Weights<'a> {
    pub(super) fn read(skin: Element<'a>, document: &Document<'a>) -> Parsed<Self> {
        let (Some(joints), Some(weights)) = (skin.child("joints"), skin.child("vertex_weights")) else {
            return Err(Cause::invalid("its skin has no joints or no weights"));
        };
        let (names, binds) = (
            document.input_names(skin, joints, "JOINT")?,
            document.input_table(skin, joints, "INV_BIND_MATRIX")?,
        );
        if names.len() > MOST_JOINTS {
            return Err(Cause::TooLarge(format!(
                "its skin has {} joints; the limit is {MOST_JOINTS}",
                names.len()
            )));
        }
        let shape = numbers::matrix(&skin.child("bind_shape_matrix").map_or(Ok(Vec::new()), numbers::reals)?);
        let unbind =
            |joint: usize| numbers::matrix(binds.numbers.get(joint * 16..).unwrap_or_default()) * shape;
        let inverse_binds: Vec<_> = (0..names.len()).map(unbind).chain([shape]).collect();
        let is_sane = |matrix: &DAffine3| matrix.to_cols_array().iter().all(|own| own.abs() < 1e30);
        ensure!(inverse_binds.iter().all(is_sane), "its bind pose is not finite");

        let offset = |input: Element| usize::from(input.attribute("offset").parse::<u8>().unwrap_or(0));
        let stride = weights.all("input").map(offset).max().unwrap_or(0) + 1;
        let [joint, weight] = ["JOINT", "WEIGHT"].map(|name| numbers::input(weights, name).map_or(0, offset));
        let shares = document.input_table(skin, weights, "WEIGHT")?.numbers;
        let list = |name| weights.child(name).map_or(Ok(Vec::new()), numbers::indices);
        let pair = |own: &[u32]| {
            let share = shares.get(own[weight] as usize).map_or(0.0, |&share| share as f32);
            ((own[joint] as usize).min(names.len()) as u16, share)
        };
        let pairs: Vec<_> = list("v")?.chunks_exact(stride).map(pair).collect();
        let mut starts = vec![0];
        list("vcount")?.into_iter().for_each(|count| starts.push(starts[starts.len() - 1] + count as usize));
        ensure!(starts[starts.len() - 1] <= pairs.len(), "its skin lists fewer weights than it counts");
        Ok(Self { joints: names, inverse_binds, starts, pairs })
    }

    /// Gives each vertex the weights of its point.
    pub(super) fn bind(&self, draft: &mut GeometryDraft, points: &[u32], document: &Document) -> Parsed<()> {
        let unweighted = [(self.joints.len() as u16, 1.0)];
        let of_point = |point: &u32| match self.starts.get(*point as usize..) {
            Some(&[start, end, ..]) if self.pairs[start..end].iter().any(|pair| pair.1 > 0.0) => {
                &self.pairs[start..end]
            }
            _ => &unweighted[..],
        };
        let all: Vec<_> = points.iter().map(of_point).collect();
        for round in (0..all.iter().map(|own| own.len()).max().unwrap_or(0)).step_by(4) {
            document.source.reserve(points.len(), size_of::<([u16; 4], Vec4)>())?;
            for own in &all {
                let four: [_; 4] = std::array::from_fn(|at| own.get(round + at).copied().unwrap_or_default());
                draft.data.joints.push(four.map(|(joint, _)| joint));
                draft.data.weights.push(four.map(|(_, weight)| weight).into());
            }
        }
        Ok(())
    }
}

#[derive(Default)]
pub(super) struct Morphs {
    pub(super) names: Vec<String>,
    pub(super) weights: Vec<f32>,
    points: Vec<Table>,
    /// Whether those are offsets.
    is_relative: bool,
}

impl Morphs {
    pub(super) fn read<'a>(morph: Element<'a>, document: &Document<'a>) -> Parsed<Self> {
        let mut own = Self { is_relative: morph.attribute("method") == "RELATIVE", ..Self::default() };
        let Some(targets) = morph.child("targets") else { return Ok(own) };
        let weights = document.input_table(morph, targets, "MORPH_WEIGHT")?.numbers;
        for (at, id) in document.input_names(morph, targets, "MORPH_TARGET")?.into_iter().enumerate() {
            let geometry = document.follow("geometry", id);
            let mesh = geometry.and_then(|own| own.child("mesh"));
            own.points.push(match mesh.zip(mesh.and_then(|mesh| mesh.child("vertices"))) {
                Some((mesh, vertices)) => document.input_table(mesh, vertices, "POSITION")?,
                None => Table::default(),
            });
            own.names.push(geometry.map_or(id, label).into());
            own.weights
                .push(weights.get(at).map(|&own| own as f32).filter(|own| own.is_finite()).unwrap_or(0.0));
        }
        Ok(own)
    }

    pub(super) fn add_to(
        &self,
        draft: &mut GeometryDraft,
        points: &[u32],
        document: &Document,
    ) -> Parsed<()> {
        for target in &self.points {
            document.source.reserve(points.len(), size_of::<Vec3>())?;
            let offset = |(&point, &rest): (&u32, &DVec3)| {
                let from = if self.is_relative { DVec3::ZERO } else { rest };
                target.padded(point, 0.0).map_or(Vec3::ZERO, |own| (DVec3::from(own) - from).as_vec3())
            };
            let positions = points.iter().zip(&draft.positions).map(offset).collect();
            draft.data.morph_targets.push(MorphTarget { positions, ..MorphTarget::default() });
        }
        Ok(())
    }
}
