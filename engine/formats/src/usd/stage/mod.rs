//! A stage: the one tree of prims that a layer and all that it refers to compose.

mod attribute;
mod compose;
mod files;
mod prim;
mod sites;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::layer::{Ordered, Outline, Retiming};
use super::notices::Notices;
use super::value::Token;
use crate::error::Parsed;
use crate::source::Source;
pub(super) use attribute::{Attribute, Datum};
use compose::Composer;
pub(super) use files::{Files, Packages};
pub(super) use prim::Prim;
use sites::Site;

/// One spec's say in a prim.
#[derive(Clone, Copy)]
struct Opinion {
    layer: u32,
    spec: u32,
    site: u32,
    /// To the stage's time.
    retiming: Retiming,
}

/// The layer, spec and bits of the timing of each opinion. Prims of one origin are alike.
pub(super) type Origin = Vec<(u32, u32, [u64; 2])>;

impl Opinion {
    fn origin(&self) -> (u32, u32, [u64; 2]) {
        (self.layer, self.spec, [self.retiming.offset, self.retiming.scale].map(f64::to_bits))
    }
}

struct Record {
    path: Token,
    parent: Option<usize>,
    sites: Vec<Site>,
    /// Strongest first.
    opinions: SmallVec<[Opinion; 1]>,
    children: Ordered<usize>,
    /// The prim that has its children: itself, or the first instance of the same thing.
    prototype: usize,
}

pub(super) struct Stage<'a> {
    pub(super) files: Files<'a>,
    pub(super) notices: Notices,
    /// The first is the root.
    prims: Vec<Record>,
}

impl<'a> Stage<'a> {
    pub(super) fn open(file: &'a [u8], source: &'a Source<'a>, packages: Packages<'a>) -> Parsed<Self> {
        let _span = tracing::info_span!("compose stage").entered();
        let (mut files, notices) = (Files::open(file, source, packages)?, Notices::default());
        let root = vec![Site::root(0, &files)];
        let mut composer = Composer::new(&mut files, &notices, packages);
        let mut prims = Vec::<Record>::new();
        let mut prototypes = FxHashMap::<Origin, usize>::default();
        // With each, whether it is inside an instance, where nothing can differ from one instance to the next.
        let mut pending = vec![(None::<usize>, Token::default(), 0, false)];
        while let Some((parent, name, depth, mut is_shared)) = pending.pop() {
            super::check_depth(depth)?;
            source.progress.reach(0.2)?;
            let mut sites = match parent {
                Some(parent) => sites::of_child(&prims[parent].sites, &name, composer.files),
                None => root.clone(),
            };
            let (path, id) = (sites[0].path.clone(), prims.len());
            composer.complete(&mut sites, &[])?;
            source.reserve(1, size_of::<Record>() + path.len() + sites.len() * size_of::<Site>())?;
            if !is_shared {
                composer.offer_variants(&sites);
            }
            let (files, opinions) = (&*composer.files, opinions(&sites, composer.files));
            let specs = || {
                opinions.iter().map(|own| &files.layer(own.layer as usize).outline.specs[own.spec as usize])
            };
            if specs().find_map(|spec| spec.active) == Some(false) {
                continue;
            }
            let mut prototype = id;
            if specs().find_map(|spec| spec.instanceable) == Some(true) && keep_direct(&mut sites) {
                let shared = opinions.iter().filter(|own| !sites[own.site as usize].specs.is_empty());
                prototype = *prototypes.entry(shared.map(Opinion::origin).collect()).or_insert(id);
                is_shared = true;
            }
            if prototype == id {
                let counts = opinions.iter().map(|own| !sites[own.site as usize].specs.is_empty());
                let weakest_first = specs().zip(counts).rev().filter(|(_, counts)| *counts);
                let names: IndexSet<_, FxBuildHasher> =
                    weakest_first.flat_map(|(spec, _)| spec.children.keys()).collect();
                pending.extend(
                    names.into_iter().rev().map(|name| (Some(id), name.clone(), depth + 1, is_shared)),
                );
            }
            if let Some(parent) = parent {
                prims[parent].children.insert(name, id);
            }
            prims.push(Record { path, parent, sites, opinions, children: Ordered::default(), prototype });
        }
        Ok(Self { files, notices, prims })
    }

    /// The layer that was opened, which alone gives the stage its units and times.
    pub(super) fn outline(&self) -> &Outline {
        &self.files.layer(0).outline
    }

    pub(super) fn root(&self) -> Prim<'_> {
        self.prim(0)
    }

    pub(super) fn prim(&self, id: usize) -> Prim<'_> {
        Prim { stage: self, id }
    }

    pub(super) fn find(&self, path: &str) -> Option<Prim<'_>> {
        let child = |id: usize, name| self.prims[self.prims[id].prototype].children.get(name).copied();
        path.split('/').skip(1).try_fold(0, child).map(|id| self.prim(id))
    }
}

fn opinions(sites: &[Site], files: &Files) -> SmallVec<[Opinion; 1]> {
    let mut retimings = SmallVec::<[Retiming; 4]>::new();
    for site in sites {
        retimings.push(site.parent.map_or(Retiming::NONE, |parent| retimings[parent].after(site.retiming)));
    }
    let mut opinions = SmallVec::new();
    for at in sites::strongest_first(sites) {
        opinions.extend(sites[at].specs.iter().map(|&(place, spec)| {
            let (layer, own) = files.stacks[sites[at].stack][place as usize];
            Opinion { layer: layer as u32, spec, site: at as u32, retiming: retimings[at].after(own) }
        }));
    }
    opinions
}

/// Only an instance's own arcs have a say in what is below it. Returns false, and changes nothing, if it has none.
fn keep_direct(sites: &mut [Site]) -> bool {
    if !sites.iter().any(|site| site.is_direct) {
        return false;
    }
    for at in 0..sites.len() {
        sites[at].is_direct |= sites[at].parent.is_some_and(|parent| sites[parent].is_direct);
        if !sites[at].is_direct {
            sites[at].specs.clear();
        }
    }
    true
}
