//! Follows a prim's inherits, variants, references, payloads and specializes to all the sites that have a say in it.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::files::{Files, Packages};
use super::sites::{self, Arc, Site};
use crate::error::{Cause, Parsed};
use crate::limits;
use crate::usd::layer::{Arcs, ListEdit, Reference, Retiming};
use crate::usd::notices::Notices;
use crate::usd::path;
use crate::usd::value::Token;

const CYCLE: &str = "it refers to itself, and that arc is left out";
const NO_VARIANT: &str = "(none)";

/// A variant that is settled already: a stack, a path in it, the set and the variant.
type Settled = (usize, Token, [Token; 2]);
/// A stack, a path in it, and the variants that are settled above that.
type Ancestor = (usize, Token, Vec<Settled>);

pub(super) struct Composer<'a, 'file> {
    pub(super) files: &'a mut Files<'file>,
    notices: &'a Notices,
    packages: Packages<'file>,
    /// The sites of the prims above those that arcs lead to. `None` while they are being found.
    ancestors: FxHashMap<Ancestor, Option<Rc<Vec<Site>>>>,
    nesting: usize,
}

impl<'a, 'file> Composer<'a, 'file> {
    pub(super) fn new(files: &'a mut Files<'file>, notices: &'a Notices, packages: Packages<'file>) -> Self {
        Self { files, notices, packages, ancestors: FxHashMap::default(), nesting: 0 }
    }

    /// Adds what the arcs at `sites` lead to. Variants come last, so that any other site can select them.
    pub(super) fn complete(&mut self, sites: &mut Vec<Site>, settled: &[Settled]) -> Parsed<()> {
        let (mut followed, mut chosen) = (0, Vec::new());
        loop {
            while followed < sites.len() {
                self.follow(sites, followed)?;
                followed += 1;
            }
            let undecided = sites::strongest_first(sites)
                .into_iter()
                .flat_map(|at| self.set_names(&sites[at]).into_iter().map(move |set| (at, set)));
            let decide =
                |(at, set): (usize, Token)| Some((at, self.selection(sites, at, &set, settled)?, set));
            let next = undecided.filter(|open| !chosen.contains(open)).find_map(decide);
            let Some((at, name, set)) = next else { return Ok(()) };
            let site = &sites[at];
            let spec =
                |(place, arcs): (u32, &Arcs)| Some((place, *arcs.variants.get(&set)?.get(&name)? as u32));
            let variant = Site {
                arc: Arc::Variant,
                parent: Some(at),
                specs: site.arcs(self.files).filter_map(spec).collect(),
                ends: [site.path.clone(), site.path.clone()],
                retiming: Retiming::NONE,
                variant: Some(Box::new([set.clone(), name.clone()])),
                is_direct: true,
                ..site.clone()
            };
            chosen.push((at, set));
            self.add(sites, vec![variant])?;
        }
    }

    /// Lets the user choose in each variant set of the prim at `sites`.
    pub(super) fn offer_variants(&self, sites: &[Site]) {
        let mut sets: Vec<_> = sites.iter().flat_map(|site| self.set_names(site)).collect();
        sets.sort();
        sets.dedup();
        for set in sets {
            let mut names: Vec<_> = self.variants(sites, &set).map(Token::to_string).collect();
            names.sort();
            names.dedup();
            let usual = self.authored(sites, &set).map(String::from).filter(|usual| names.contains(usual));
            names.extend(usual.is_none().then(|| NO_VARIANT.into()));
            self.files.source.choose(
                &choice(&sites[0].path, &set),
                names,
                usual.as_deref().unwrap_or(NO_VARIANT),
            );
        }
    }

    fn variants(&self, sites: &[Site], set: &Token) -> impl Iterator<Item = &Token> {
        let arcs = sites.iter().flat_map(|site| site.arcs(self.files));
        arcs.filter_map(move |(_, arcs)| arcs.variants.get(set)).flat_map(|variants| variants.keys())
    }

    fn authored(&self, sites: &[Site], set: &Token) -> Option<Token> {
        let mut arcs = sites::strongest_first(sites).into_iter().flat_map(|at| sites[at].arcs(self.files));
        arcs.find_map(|(_, arcs)| arcs.selections.get(set).cloned())
    }

    fn listed<T: PartialEq + Clone>(&self, site: &Site, edit: fn(&Arcs) -> &ListEdit<T>) -> Vec<(u32, T)> {
        let mut list = Vec::new();
        for (place, arcs) in site.arcs(self.files).rev() {
            edit(arcs).apply(&mut list, |item| Some((place, item.clone())), |a, b| a.1 == b.1);
        }
        list
    }

    fn set_names(&self, site: &Site) -> Vec<Token> {
        self.listed(site, |arcs| &arcs.set_names).into_iter().map(|(_, name)| name).collect()
    }

    fn selection(&self, sites: &[Site], at: usize, set: &Token, settled: &[Settled]) -> Option<Token> {
        let is_here = |(stack, path, [own, _]): &&Settled| {
            (*stack, path, own) == (sites[at].stack, &sites[at].path, set)
        };
        if let Some((.., [_, name])) = settled.iter().find(is_here) {
            return Some(name.clone());
        }
        let users = self.files.source.options.reading.option(&choice(&sites[0].path, set));
        let users = users.filter(|_| sites[0].stack == 0);
        let users = users.and_then(|name| self.variants(sites, set).find(|own| *own == name));
        users.cloned().or_else(|| self.authored(sites, set))
    }

    fn follow(&mut self, sites: &mut Vec<Site>, at: usize) -> Parsed<()> {
        if sites[at].arcs(self.files).next().is_none() {
            return Ok(());
        }
        let inherits = (Arc::Inherit, self.listed(&sites[at], |arcs| &arcs.inherits));
        for (arc, classes) in [inherits, (Arc::Specialize, self.listed(&sites[at], |arcs| &arcs.specializes))]
        {
            classes.into_iter().try_for_each(|(_, class)| self.follow_class(sites, at, arc, class))?;
        }
        let references = (Arc::Reference, self.listed(&sites[at], |arcs| &arcs.references));
        for (arc, all) in [references, (Arc::Payload, self.listed(&sites[at], |arcs| &arcs.payloads))] {
            all.into_iter().try_for_each(|(place, to)| self.follow_reference(sites, at, arc, place, to))?;
        }
        Ok(())
    }

    /// Every stack between the prim and the site has a say in the class too.
    fn follow_class(
        &mut self,
        sites: &mut Vec<Site>,
        mut at: usize,
        arc: Arc,
        mut class: Token,
    ) -> Parsed<()> {
        let mut is_new_stack = true;
        loop {
            let stack = sites[at].stack;
            let is_known = |site: &Site| (site.arc, site.stack, &site.path) == (arc, stack, &class);
            if is_new_stack && !sites.iter().any(is_known) {
                self.graft(sites, at, arc, (stack, &class), Retiming::NONE)?;
            }
            let Some(parent) = sites[at].parent else { return Ok(()) };
            let outer = sites[at].outward(&class);
            is_new_stack =
                sites[parent].stack != stack || outer.as_ref().is_some_and(|outer| *outer != class);
            (at, class) = (parent, outer.unwrap_or(class));
        }
    }

    fn follow_reference(
        &mut self,
        sites: &mut Vec<Site>,
        at: usize,
        arc: Arc,
        place: u32,
        to: Reference,
    ) -> Parsed<()> {
        let own = sites[at].stack;
        let (layer, mut retiming) = self.files.stacks[own][place as usize];
        retiming = retiming.after(to.retiming);
        let mut stack = own;
        if !to.asset.is_empty() {
            let Some(other) = self.files.stack_of(layer, &to.asset, self.packages)? else { return Ok(()) };
            stack = other;
            retiming = retiming.after(self.files.rate_between(layer, self.files.stacks[stack][0].0));
        }
        let default = &self.files.layer(self.files.stacks[stack][0].0).outline.default_prim;
        let prim = if to.prim.is_empty() { path::absolute(default, "") } else { to.prim };
        let file = if to.asset.is_empty() { "its own file" } else { &to.asset };
        if prim.is_empty() {
            self.notices.add(&sites[0].path, format!("it names no prim of {file}, which has no default one"));
        } else if !self.graft(sites, at, arc, (stack, &prim), retiming)? {
            self.notices
                .add(&sites[0].path, format!("it refers to {prim} of {file}, which has no such prim"));
        }
        Ok(())
    }

    /// Puts the sites of a prim under `at`. Returns false if nothing is said of that prim.
    fn graft(
        &mut self,
        sites: &mut Vec<Site>,
        at: usize,
        arc: Arc,
        (stack, prim): (usize, &Token),
        retiming: Retiming,
    ) -> Parsed<bool> {
        let Some((above, name)) = prim.rsplit_once('/') else { return Ok(false) };
        let overlaps =
            |site: &Site| path::below(&site.path, prim).or(path::below(prim, &site.path)).is_some();
        let mut chain =
            std::iter::successors(Some(&sites[at]), |site| site.parent.map(|parent| &sites[parent]));
        let is_cycle = chain.any(|site| site.stack == stack && overlaps(site));
        let settled =
            sites.iter().filter(|site| site.stack == stack && path::below(above, &site.ends[0]).is_some());
        let settled: Vec<_> =
            settled.filter_map(|site| Some((stack, site.ends[0].clone(), *site.variant.clone()?))).collect();
        let Some(above) = (if is_cycle { None } else { self.ancestor(stack, above, &settled)? }) else {
            self.notices.add(&sites[0].path, CYCLE);
            return Ok(true);
        };
        let mut new = sites::of_child(&above, name, self.files);
        if new.iter().all(|site| site.specs.is_empty()) {
            return Ok(false);
        }
        for site in &mut new {
            site.parent = Some(site.parent.map_or(at, |parent| parent + sites.len()));
        }
        let top = &mut new[0];
        (top.arc, top.ends, top.retiming, top.is_direct) =
            (arc, [prim.clone(), sites[at].path.clone()], retiming, true);
        self.add(sites, new).map(|()| true)
    }

    fn add(&self, sites: &mut Vec<Site>, new: Vec<Site>) -> Parsed<()> {
        sites.extend(new);
        if sites.len() > limits::USD_ARCS {
            return Err(Cause::TooLarge(format!(
                "{} has more than {} arcs",
                sites[0].path,
                limits::USD_ARCS
            )));
        }
        // Each step of composing looks through the sites so far.
        self.files.source.reserve(sites.len(), 8)
    }

    /// The complete sites of a prim above one that an arc leads to, or `None` if they depend on themselves.
    fn ancestor(&mut self, stack: usize, path: &str, settled: &[Settled]) -> Parsed<Option<Rc<Vec<Site>>>> {
        let (mut sites, mut reached) = (Rc::new(vec![Site::root(stack, self.files)]), Token::default());
        for (depth, name) in path.split('/').skip(1).enumerate() {
            crate::usd::check_depth(depth.max(self.nesting * 4))?;
            reached = path::join(&reached, name);
            let key = (stack, reached.clone(), settled.to_vec());
            sites = match self.ancestors.get(&key) {
                Some(Some(known)) => known.clone(),
                Some(None) => return Ok(None),
                None => {
                    self.ancestors.insert(key.clone(), None);
                    let mut own = sites::of_child(&sites, name, self.files);
                    self.nesting += 1;
                    self.complete(&mut own, settled)?;
                    self.nesting -= 1;
                    self.files.source.reserve(own.len(), size_of::<Site>())?;
                    let own = Rc::new(own);
                    self.ancestors.insert(key, Some(own.clone()));
                    own
                }
            };
        }
        Ok(Some(sites))
    }
}

/// The name by which the user chooses in a variant set. What tells it from others comes first, as a row shows no more.
fn choice(prim: &str, set: &str) -> String {
    match prim.rsplit_once('/').unwrap_or(("", prim)) {
        ("", name) => format!("{name}: {set}"),
        (above, name) => format!("{name}: {set} in {above}"),
    }
}
