//! A composed prim, and the answers that its opinions give together.

use glam::DVec4;
use rustc_hash::FxHashSet;

use super::{Attribute, Opinion, Origin, Record, Stage};
use crate::error::Parsed;
use crate::usd::layer::{Property, Spec, Specifier};
use crate::usd::path;
use crate::usd::value::Token;

#[derive(Clone, Copy)]
pub(crate) struct Prim<'a> {
    pub(crate) stage: &'a Stage<'a>,
    pub(crate) id: usize,
}

impl<'a> Prim<'a> {
    fn record(self) -> &'a Record {
        &self.stage.prims[self.id]
    }

    fn specs(self) -> impl DoubleEndedIterator<Item = (&'a Opinion, &'a Spec)> {
        let spec = move |own: &'a Opinion| {
            (own, &self.stage.files.layer(own.layer as usize).outline.specs[own.spec as usize])
        };
        self.record().opinions.iter().map(spec)
    }

    /// What each opinion says of a property, strongest first.
    pub(super) fn properties(
        self,
        name: &str,
    ) -> impl DoubleEndedIterator<Item = (&'a Opinion, &'a Property)> {
        self.specs().filter_map(move |(opinion, spec)| Some((opinion, spec.properties.get(name)?)))
    }

    /// Inside an instance, this is the path in the first instance of the same thing.
    pub(crate) fn path(self) -> &'a str {
        &self.record().path
    }

    pub(crate) fn name(self) -> &'a str {
        let shown = self.specs().map(|(_, spec)| spec.display_name.as_str()).find(|name| !name.is_empty());
        shown.unwrap_or_else(|| self.path().rsplit('/').next().unwrap_or_default())
    }

    /// Its schema, such as `Mesh`.
    pub(crate) fn kind(self) -> &'a str {
        self.specs().map(|(_, spec)| spec.kind.as_str()).find(|kind| !kind.is_empty()).unwrap_or_default()
    }

    /// Whether it is neither a class nor only an override.
    pub(crate) fn is_concrete(self) -> bool {
        self.specs().map(|(_, spec)| spec.specifier).find(|own| *own != Specifier::Over)
            == Some(Specifier::Def)
    }

    pub(crate) fn origin(self) -> Origin {
        self.record().opinions.iter().map(Opinion::origin).collect()
    }

    /// The same for all the instances of one thing.
    pub(crate) fn prototype(self) -> usize {
        self.record().prototype
    }

    pub(crate) fn is_instanceable(self) -> bool {
        self.specs().find_map(|(_, spec)| spec.instanceable) == Some(true)
    }

    pub(crate) fn parent(self) -> Option<Self> {
        self.record().parent.map(|id| self.stage.prim(id))
    }

    pub(crate) fn children(self) -> impl Iterator<Item = Self> {
        self.stage.prims[self.prototype()].children.values().map(|&id| self.stage.prim(id))
    }

    pub(crate) fn warn(self, warning: impl Into<String>) {
        self.stage.notices.add(self.path(), warning);
    }

    /// The names of its properties that start with `prefix`, sorted.
    pub(crate) fn names(self, prefix: &str) -> Vec<&'a Token> {
        let all = self.specs().flat_map(|(_, spec)| spec.properties.keys());
        let mut names: Vec<_> = all.filter(|name| name.starts_with(prefix)).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    /// One of a property's [`Property::notes`].
    pub(crate) fn note(self, property: &str, note: &str) -> Option<&'a str> {
        let mut notes = self.properties(property).flat_map(|(_, own)| &own.notes);
        notes.find(|(name, _)| *name == note).map(|(_, value)| value.as_str())
    }

    /// A relationship's targets or an attribute's connections, with the name of the property if they lead to one.
    pub(crate) fn targets(self, name: &str) -> Vec<(Option<Self>, Token)> {
        let (mut paths, sites) = (Vec::new(), &self.record().sites);
        for (opinion, property) in self.properties(name).rev() {
            let on_stage = |path: &Token| {
                let (mut path, mut site) = (path.clone(), &sites[opinion.site as usize]);
                while let Some(parent) = site.parent.map(|parent| &sites[parent]) {
                    // What is outside a referenced prim stays in its own file.
                    path = site.outward(&path).or((site.stack == parent.stack).then_some(path))?;
                    site = parent;
                }
                Some(path)
            };
            property.targets.iter().for_each(|edit| edit.apply(&mut paths, on_stage, Token::eq));
        }
        let paths = paths.iter().map(|path| path::split(path));
        paths.map(|(prim, property)| (self.stage.find(prim), property.into())).collect()
    }

    pub(crate) fn target(self, name: &str) -> Option<Self> {
        self.targets(name).first()?.0
    }

    pub(crate) fn inactive_ids(self) -> FxHashSet<i64> {
        let mut ids = Vec::new();
        for arcs in self.specs().rev().filter_map(|(_, spec)| spec.arcs.as_ref()) {
            arcs.inactive_ids.apply(&mut ids, |&id| Some(id), i64::eq);
        }
        ids.into_iter().collect()
    }

    /// `None` if it has no value, or a blocked one.
    pub(crate) fn attribute(self, name: &str) -> Option<Attribute<'a>> {
        Attribute::of(self, name)
    }

    /// An attribute's first word at `time`, or nothing.
    pub(crate) fn word(self, name: &str, time: f64) -> Parsed<Token> {
        Ok(self.words(name, time)?.into_iter().next().unwrap_or_default())
    }

    pub(crate) fn words(self, name: &str, time: f64) -> Parsed<Vec<Token>> {
        self.attribute(name).map_or(Ok(Vec::new()), |own| own.words(time))
    }

    pub(crate) fn numbers(self, name: &str, time: f64) -> Parsed<Vec<f64>> {
        self.attribute(name).map_or(Ok(Vec::new()), |own| own.numbers(time))
    }

    /// `default` stands in for each component that is missing or not finite.
    pub(crate) fn vector(self, name: &str, time: f64, default: DVec4) -> Parsed<DVec4> {
        let numbers = self.numbers(name, time)?;
        let component =
            |at: usize| numbers.get(at).copied().filter(|own| own.is_finite()).unwrap_or(default[at]);
        Ok(std::array::from_fn::<_, 4, _>(component).into())
    }

    pub(crate) fn number(self, name: &str, time: f64, default: f64) -> Parsed<f64> {
        Ok(self.vector(name, time, DVec4::splat(default))?.x)
    }
}
