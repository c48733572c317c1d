//! What a prim inherits from those above it.

use std::rc::Rc;

use super::binding::Bindings;
use super::primvar::Primvar;
use crate::error::Parsed;
use crate::usd::stage::{Datum, Prim};
use crate::usd::value::Token;

/// Instances of one prototype that have equal scopes are alike.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Scope {
    pub(super) bindings: Bindings,
    /// The constant ones, by their attributes' names; the nearest last.
    primvars: Rc<Vec<(Token, Primvar)>>,
    pub(super) is_in_skeleton_root: bool,
    pub(super) skeleton: Option<usize>,
    pub(super) animation: Option<usize>,
    /// The joints that a mesh's indices count, if they are not the skeleton's own.
    pub(super) joints: Option<Datum>,
}

impl Scope {
    /// That of the parent of `prim`.
    pub(super) fn above(prim: Prim, time: f64) -> Parsed<Self> {
        let ancestors: Vec<_> = std::iter::successors(prim.parent(), |above| above.parent()).collect();
        ancestors.into_iter().rev().try_fold(Self::default(), |scope, above| scope.entering(above, time))
    }

    pub(super) fn entering(&self, prim: Prim, time: f64) -> Parsed<Self> {
        let target = |name| prim.target(name).map(|target| target.id);
        let mut scope = Self {
            bindings: self.bindings.entering(prim, time)?,
            primvars: self.primvars.clone(),
            is_in_skeleton_root: self.is_in_skeleton_root || prim.kind() == "SkelRoot",
            skeleton: target("skel:skeleton").or(self.skeleton),
            animation: target("skel:animationSource").or(self.animation),
            joints: prim.attribute("skel:joints").and_then(|own| own.held(time)).or(self.joints),
        };
        if prim.children().next().is_some() {
            for name in prim.names("primvars:") {
                if let Some(primvar) = Primvar::of(prim, name, time).filter(Primvar::is_constant) {
                    Rc::make_mut(&mut scope.primvars).push((name.clone(), primvar));
                }
            }
        }
        Ok(scope)
    }

    /// The prim's own primvar of that name, or else the nearest constant one above it.
    pub(super) fn primvar(&self, prim: Prim, name: &str, time: f64) -> Option<Primvar> {
        let name = format!("primvars:{name}");
        let inherited = || self.primvars.iter().rfind(|(own, _)| *own == name).map(|(_, primvar)| *primvar);
        Primvar::of(prim, &name, time).or_else(inherited)
    }
}
