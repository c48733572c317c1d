//! Point instancers. Each point becomes a node.

use longshot_scene::asset::Node;
use longshot_scene::components::Transform;

use super::Reader;
use super::parts::Part;
use super::scope::Scope;
use super::xform::{self, Poses};
use crate::error::Parsed;
use crate::instancing::check_count;
use crate::transform::{self, Product};
use crate::usd::stage::Prim;

impl Reader<'_> {
    pub(super) fn instances(&mut self, prim: Prim) -> Parsed<Vec<u32>> {
        let mut prototypes = Vec::new();
        for (prototype, _) in prim.targets("prototypes") {
            let Some(prototype) = prototype else {
                prim.warn("one of its prototypes does not exist");
                prototypes.push(None);
                continue;
            };
            let scope = Scope::above(prototype, self.clock.start)?;
            prototypes.push(self.prim(prototype, &scope, false)?);
        }
        self.points(prim, &prototypes).map_err(|cause| cause.within(prim.path()))
    }

    fn points(&mut self, prim: Prim, prototypes: &[Option<u32>]) -> Parsed<Vec<u32>> {
        let start = self.clock.start;
        let orientations = prim.attribute("orientationsf").or(prim.attribute("orientations"));
        let attributes = [prim.attribute("positions"), orientations, prim.attribute("scales")];
        let (kinds, ids) = (prim.numbers("protoIndices", start)?, prim.numbers("ids", start)?);
        check_count(kinds.len())?;
        let (rest, mut gone) = (Poses::at(attributes, start)?, prim.inactive_ids());
        gone.extend(prim.numbers("invisibleIds", start)?.into_iter().map(|id| id as i64));
        if rest.len() != kinds.len() {
            prim.warn("it has not as many positions as instances, and is not drawn");
            return Ok(Vec::new());
        }

        let mut times = self.clock.times(attributes.into_iter().flatten());
        self.source.reserve(times.len().saturating_mul(kinds.len()), 2 * size_of::<Transform>())?;
        let mut keys = times.iter().map(|&time| Poses::at(attributes, time)).collect::<Parsed<Vec<_>>>()?;
        if keys.iter().any(|key| key.len() != kinds.len()) {
            prim.warn("its instances come and go, and stay as they are at the start");
            (times, keys) = Default::default();
        }
        self.warn_of_samples(prim, &["positions", "orientations", "orientationsf", "scales"])?;

        let mut parts = Vec::with_capacity(kinds.len());
        for (index, &kind) in kinds.iter().enumerate() {
            let id = ids.get(index).map_or(index as i64, |&id| id as i64);
            let Some(prototype) = prototypes.get(kind as usize).filter(|_| kind >= 0.0) else {
                prim.warn("an instance names a prototype that is not listed");
                continue;
            };
            let Some(prototype) = prototype.filter(|_| !gone.contains(&id)) else { continue };
            let (own, transform) = (self.parts.get(prototype), rest.get(index, Transform::IDENTITY));
            let name = smol_str::format_smolstr!("{} {id}", own.node.name);
            let moves: Vec<_> = keys.iter().map(|key| key.get(index, Transform::IDENTITY)).collect();
            let mut part = match Product::Parts(transform).times(Product::Parts(own.node.transform)) {
                // One node does for both the instance and its prototype.
                Product::Parts(transform)
                    if own.is_plain() && moves.is_empty() && own.children.len() <= 16 =>
                {
                    Part::new(Node { name, transform, ..own.node.clone() }, own.children.clone())
                }
                _ => Part::new(Node { name, transform, ..Node::default() }, vec![prototype]),
            };
            transform::check(&part.node.transform)?;
            part.key(xform::channels(&times, &moves)?);
            parts.push(self.parts.add(part)?);
        }
        Ok(parts)
    }
}
