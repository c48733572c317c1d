//! Which material a prim wears.

use std::rc::Rc;

use crate::error::Parsed;
use crate::usd::stage::Prim;

const BINDING: &str = "material:binding";
/// A binding for the first of these that has any is the one used.
const PURPOSES: [&str; 3] = ["preview", "", "full"];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Binding {
    material: usize,
    /// Whether it overrules those below it.
    is_strong: bool,
}

/// The prims that a binding is for, each with those below it. Both lists are sorted.
#[derive(PartialEq, Eq)]
struct Collection {
    includes: Vec<usize>,
    excludes: Vec<usize>,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Bindings {
    /// For each purpose, from the top down. With each, which of `collections` it is, unless it is direct.
    found: [Vec<(Binding, Option<usize>)>; 3],
    /// With each, whether the prim is in it.
    collections: Vec<(Rc<Collection>, bool)>,
}

impl Bindings {
    pub(super) fn entering(&self, prim: Prim, time: f64) -> Parsed<Self> {
        let mut own = self.clone();
        for (collection, is_inside) in &mut own.collections {
            *is_inside = collection.admits(prim.id).unwrap_or(*is_inside);
        }
        // Reversed, since the last is strongest here: collections before direct bindings, and by name.
        let mut names = prim.names(BINDING);
        names.sort_by_key(|name| std::cmp::Reverse((!name.contains(":collection:"), name.as_str())));
        for name in names {
            let parts: Vec<_> = name.split(':').skip(2).collect();
            let purpose = match parts[..] {
                [] | ["collection", _] => "",
                [purpose] | ["collection", purpose, _] => purpose,
                _ => continue,
            };
            let Some(purpose) = PURPOSES.iter().position(|own| *own == purpose) else { continue };
            let targets = prim.targets(name);
            let Some((material, _)) = targets.iter().find(|(_, property)| property.is_empty()) else {
                continue;
            };
            let Some(material) = material.map(|material| material.id) else {
                prim.warn("the material that it is bound to does not exist");
                continue;
            };
            let binding = Binding {
                material,
                is_strong: prim.note(name, "bindMaterialAs") == Some("strongerThanDescendants"),
            };
            match targets.iter().find(|(_, property)| !property.is_empty()) {
                None => own.found[purpose].push((binding, None)),
                Some((Some(owner), name)) => {
                    let members = |part: &str| {
                        let all = owner.targets(&format!("{name}:{part}")).into_iter();
                        let mut all: Vec<_> = all.filter_map(|(member, _)| Some(member?.id)).collect();
                        all.sort_unstable();
                        all
                    };
                    let collection =
                        Collection { includes: members("includes"), excludes: members("excludes") };
                    let mut above = std::iter::successors(Some(prim), |above| above.parent());
                    let has_all = owner.number(&format!("{name}:includeRoot"), time, 0.0)? != 0.0;
                    let is_inside = above.find_map(|above| collection.admits(above.id)).unwrap_or(has_all);
                    own.found[purpose].push((binding, Some(own.collections.len())));
                    own.collections.push((Rc::new(collection), is_inside));
                }
                Some((None, _)) => {}
            }
        }
        Ok(own)
    }

    pub(super) fn material(&self) -> Option<usize> {
        self.found.iter().find_map(|found| {
            let applies =
                found.iter().filter(|(_, collection)| collection.is_none_or(|at| self.collections[at].1));
            let mut bindings = applies.map(|(binding, _)| binding);
            bindings
                .clone()
                .find(|binding| binding.is_strong)
                .or(bindings.next_back())
                .map(|binding| binding.material)
        })
    }
}

/// Its lists may be long, and a scope is hashed for every instance.
impl std::hash::Hash for Collection {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.includes.first().hash(state);
    }
}

impl Collection {
    /// `None` for a prim that it does not name, which goes with its parent.
    fn admits(&self, prim: usize) -> Option<bool> {
        let has = |list: &[usize]| list.binary_search(&prim).is_ok();
        if has(&self.excludes) { Some(false) } else { has(&self.includes).then_some(true) }
    }
}
