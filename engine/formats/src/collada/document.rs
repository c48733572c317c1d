//! What a file says of itself, and its elements by their ids.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use crate::source::Source;
use crate::text;
use crate::xml::Element;

pub(super) struct Document<'a> {
    pub(super) root: Element<'a>,
    pub(super) source: &'a Source<'a>,
    pub(super) up: Option<&'a str>,
    /// In metres.
    pub(super) unit: Option<f64>,
    /// The program that wrote it, with its version.
    pub(super) tool: &'a str,
    /// By their names too, since exporters give a material, its effect and its image one id.
    ids: FxHashMap<(&'a str, &'a str), Element<'a>>,
}

impl<'a> Document<'a> {
    pub(super) fn new(root: Element<'a>, source: &'a Source<'a>) -> Self {
        let mut ids = FxHashMap::default();
        for element in root.descendants().filter(|own| !own.attribute("id").is_empty()) {
            let kind = if element.name().ends_with("_array") { "array" } else { element.name() };
            ids.entry((kind, element.attribute("id"))).or_insert(element);
        }
        let about = |name| root.child("asset")?.find(name);
        let unit = about("unit").map(|unit| text::number(unit.attribute("meter")).unwrap_or(1.0));
        Self {
            root,
            source,
            up: about("up_axis").map(Element::text).filter(|up| up.ends_with("_UP")),
            unit: unit.filter(|unit| (1e-15..1e15).contains(unit)),
            tool: about("authoring_tool").map_or("", Element::text),
            ids,
        }
    }

    /// The element called `kind` that `url` leads to.
    pub(super) fn get(&self, kind: &str, url: &str) -> Option<Element<'a>> {
        let id = url.trim().trim_start_matches('#');
        let known = |id: &str| self.ids.get(&(kind, id)).copied();
        known(id).or_else(|| known(&decoded(id)))
    }

    /// As [`Self::get`], with a warning if there is none.
    pub(super) fn follow(&self, kind: &str, url: &str) -> Option<Element<'a>> {
        let found = self.get(kind, url);
        match url.split_once('#') {
            _ if found.is_some() => {}
            Some((file, _)) if !file.is_empty() => {
                self.source.warn(format!("what it takes from another file, {file}, is not read"));
            }
            _ => self.source.warn(format!("there is no {kind} {}", url.trim_start_matches('#'))),
        }
        found
    }

    /// Everything in the libraries of one kind.
    pub(super) fn library(&self, name: &str) -> impl Iterator<Item = Element<'a>> {
        self.root.all(name).flat_map(Element::children).filter(|own| !matches!(own.name(), "asset" | "extra"))
    }
}

/// Without its escapes, such as `%20`.
pub(super) fn decoded(url: &str) -> Cow<'_, str> {
    percent_encoding::percent_decode_str(url).decode_utf8().unwrap_or(url.into())
}

/// What a user knows an element by.
pub(super) fn label(element: Element<'_>) -> &str {
    ["name", "id", "sid"]
        .into_iter()
        .map(|own| element.attribute(own))
        .find(|own| !own.is_empty())
        .unwrap_or("")
}
