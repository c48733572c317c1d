//! UsdSkel: skeletons, their animations, skins and blend shapes.

use std::rc::Rc;

use glam::{DAffine3, DMat4};
use longshot_scene::asset::{ChannelTarget, Node};
use longshot_scene::components::Transform;
use rustc_hash::FxHashMap;

use super::drawn::Weights;
use super::geometry::{Morph, Recipe};
use super::parts::{Bound, Part};
use super::scope::Scope;
use super::xform::{self, Poses};
use super::{Reader, clock};
use crate::error::{Cause, Parsed, ensure};
use crate::transform;
use crate::usd::stage::Prim;
use crate::usd::value::Token;

const MOST_JOINTS: usize = u16::MAX as usize - 1;

fn matrices(numbers: &[f64]) -> Vec<DAffine3> {
    numbers.as_chunks().0.iter().map(|cells| transform::affine(DMat4::from_cols_array(cells))).collect()
}

fn places(names: &[Token]) -> FxHashMap<&str, usize> {
    names.iter().enumerate().map(|(at, name)| (name.as_str(), at)).collect()
}

impl Reader<'_> {
    /// Puts a skeleton's joints under its part.
    pub(super) fn joints(&mut self, skeleton: Prim, scope: &Scope, part: &mut Part) -> Parsed<()> {
        let start = self.clock.start;
        let names = skeleton.words("joints", start)?;
        let (rests, binds) =
            (skeleton.numbers("restTransforms", start)?, skeleton.numbers("bindTransforms", start)?);
        let (rests, binds, own_places) = (matrices(&rests), matrices(&binds), places(&names));

        let animation = scope.animation.map(|id| skeleton.stage.prim(id));
        let moved = animation.map_or(Ok(Vec::new()), |own| own.words("joints", start))?;
        let attributes = ["translations", "rotations", "scales"].map(|name| animation?.attribute(name));
        let times = self.clock.times(attributes.into_iter().flatten());
        self.source.reserve(
            (times.len() + 2).saturating_mul(moved.len().max(names.len())),
            2 * size_of::<Transform>(),
        )?;
        let keys = times.iter().map(|&time| Poses::at(attributes, time)).collect::<Parsed<Vec<_>>>()?;
        let (moved, at_start) = (places(&moved), Poses::at(attributes, start)?);

        // A joint comes after its parent, so from the last to the first each has its children already.
        let (mut families, mut tops) = (vec![Vec::new(); names.len()], Vec::new());
        for (at, name) in names.iter().enumerate().rev() {
            let mut above =
                name.rmatch_indices('/').filter_map(|(end, _)| own_places.get(&name[..end]).copied());
            let parent = above.find(|&parent| parent < at);
            let from_bind = |bind: &DAffine3| parent.map_or(*bind, |parent| binds[parent].inverse() * *bind);
            let rest = rests.get(at).copied().or_else(|| binds.get(at).map(from_bind));
            let mut transform = rest.map_or(Transform::IDENTITY, |rest| Transform::from_affine(&rest));
            let mut moves = Vec::new();
            if let Some(&place) = moved.get(name.as_str()) {
                transform = at_start.get(place, transform);
                moves = xform::channels(
                    &times,
                    &keys.iter().map(|key| key.get(place, transform)).collect::<Vec<_>>(),
                )?;
            }
            transform::check(&transform).map_err(|cause| cause.within(name))?;
            let node =
                Node { name: name.rsplit('/').next().unwrap_or(name).into(), transform, ..Node::default() };
            let mut joint = Part::new(node, families[at].drain(..).rev().collect());
            joint.rare().joint = Some((skeleton.id, at));
            joint.key(moves);
            parent.map_or(&mut tops, |parent| &mut families[parent]).push(self.parts.add(joint)?);
        }
        part.children.splice(..0, tops.into_iter().rev());
        Ok(())
    }

    pub(super) fn skin(&self, prim: Prim, scope: &Scope, recipe: &mut Recipe, part: &mut Part) -> Parsed<()> {
        let (start, files) = (self.clock.start, &prim.stage.files);
        let primvar = |name| scope.primvar(prim, name, start);
        let skeleton = scope.skeleton.filter(|_| scope.is_in_skeleton_root).map(|id| prim.stage.prim(id));
        let (Some(skeleton), Some(joints), Some(weights)) =
            (skeleton, primvar("skel:jointIndices"), primvar("skel:jointWeights"))
        else {
            return Ok(());
        };
        let (all, binds) =
            (skeleton.words("joints", start)?, matrices(&skeleton.numbers("bindTransforms", start)?));
        let used = scope.joints.map_or(Ok(all.clone()), |own| Parsed::Ok(own.read(files)?.words()))?;
        if used.len() > MOST_JOINTS {
            return Err(Cause::TooLarge(format!(
                "its skin has {} joints; the limit is {MOST_JOINTS}",
                used.len()
            )));
        }
        if used.is_empty() || binds.len() != all.len() {
            prim.warn("its skeleton has not one bind transform for each joint, and does not move it");
            return Ok(());
        }
        let placed = primvar("skel:geomBindTransform").map_or(Ok(Vec::new()), |own| own.numbers(files))?;
        let (placed, all) = (matrices(&placed).pop().unwrap_or(DAffine3::IDENTITY), places(&all));
        let unbind =
            |name: &Token| all.get(name.as_str()).map(|&joint| (joint, binds[joint].inverse() * placed));
        let bound = Bound { skeleton: skeleton.id, joints: used.iter().map(unbind).collect() };
        ensure!(
            bound.joints.iter().flatten().all(|(_, matrix)| matrix.is_finite()),
            "its bind pose is not finite"
        );
        if prim.word("primvars:skel:skinningMethod", start)? == "dualQuaternion" {
            prim.warn("a dual-quaternion skin is blended linearly");
        }
        (recipe.skin, part.rare().skin) = (Some(([joints, weights], used.len())), Some(Rc::new(bound)));
        Ok(())
    }

    pub(super) fn blend_shapes(
        &self,
        prim: Prim,
        scope: &Scope,
        recipe: &mut Recipe,
        weights: &mut Weights,
        part: &mut Part,
    ) -> Parsed<()> {
        let start = self.clock.start;
        let names = prim.words("skel:blendShapes", start)?;
        if names.is_empty() {
            return Ok(());
        }
        // The weights come from the skeleton's animation.
        let own = scope.skeleton.and_then(|id| prim.stage.prim(id).target("skel:animationSource"));
        let animation = own.or(scope.animation.map(|id| prim.stage.prim(id)));
        let keyed = animation.map_or(Ok(Vec::new()), |own| own.words("blendShapes", start))?;
        let all = animation.and_then(|own| own.attribute("blendShapeWeights"));
        let at = |time| all.map_or(Ok(Vec::new()), |all| all.numbers(time));
        let (times, keyed, at_start) = (self.clock.times(all), places(&keyed), at(start)?);
        self.source.reserve(times.len().saturating_mul(names.len()), 16)?;
        let keys = times.iter().map(|&time| at(time)).collect::<Parsed<Vec<_>>>()?;

        for (name, (shape, _)) in names.iter().zip(prim.targets("skel:blendShapeTargets")) {
            let Some(shape) = shape else { continue };
            if !shape.names("inbetweens:").is_empty() {
                shape.warn("in-between shapes are left out");
            }
            let [offsets, normals, points] =
                ["offsets", "normalOffsets", "pointIndices"].map(|name| shape.attribute(name)?.held(start));
            let weight =
                |all: &Vec<f64>| keyed.get(name.as_str()).and_then(|&at| all.get(at).copied()).unwrap_or(0.0);
            let target = ChannelTarget::MorphWeight { node: 0, target: weights.len() as u32 };
            part.key(clock::keys(target, &times, keys.iter().map(weight).collect())?);
            let rest = Some(weight(&at_start) as f32).filter(|rest| rest.is_finite()).unwrap_or(0.0);
            weights.push((name.clone(), rest.to_bits()));
            recipe.morphs.push(Morph::Shape { offsets, normals, points });
        }
        Ok(())
    }
}
