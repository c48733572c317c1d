//! A MaterialX document, `.mtlx`, as the layer that USD makes of it: each material is at `/MaterialX/Materials/NAME`.
//!
//! A material has its own copy of every node that feeds it, so that it is whole wherever it is referred to.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smol_str::format_smolstr;

use super::list_edit::Change;
use super::{Outline, Property, Specifier, Stored};
use crate::error::{Parsed, ensure};
use crate::source::Source;
use crate::usd::path;
use crate::usd::value::{Token, Type, Value};
use crate::xml::{self, Element, Tree};

const TOP: &str = "MaterialX";
/// Ports that are followed from one input, which ends a loop of them.
const MOST_STEPS: usize = 16;

/// An element, with the node graph or the document that its names are looked up in.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Scoped<'a> {
    own: Element<'a>,
    scope: Element<'a>,
}

struct Builder<'a> {
    root: Element<'a>,
    named: FxHashMap<(Element<'a>, &'a str), Element<'a>>,
    outline: Outline,
    values: Vec<Value>,
    source: &'a Source<'a>,
}

/// The layer, and the values that it counts.
pub(super) fn read(file: &[u8], source: &Source) -> Parsed<(Outline, Vec<Value>)> {
    let text = xml::decode(file);
    let tree = Tree::parse(&text, source)?;
    let root = tree.root();
    ensure!(root.name() == "materialx", "this is not MaterialX: it starts with <{:.40}>", root.name());
    let scopes = root.all("nodegraph").chain([root]);
    let named =
        scopes.flat_map(|scope| scope.children().map(move |own| ((scope, own.attribute("name")), own)));
    let outline = Outline { default_prim: TOP.into(), ..Outline::new() };
    let mut builder = Builder { root, named: named.collect(), outline, values: Vec::new(), source };
    if root.child("include").is_some() {
        builder.outline.unread.push("MaterialX includes");
    }
    let top = builder.define(0, "", TOP);
    let all = builder.define(top, "", "Materials");
    root.all("surfacematerial").try_for_each(|material| builder.material(all, material))?;
    Ok((builder.outline, builder.values))
}

impl<'a> Builder<'a> {
    fn define(&mut self, parent: usize, kind: &str, name: &str) -> usize {
        let spec = self.outline.child(parent, name.into());
        (self.outline.specs[spec].specifier, self.outline.specs[spec].kind) = (Specifier::Def, kind.into());
        spec
    }

    fn property(&mut self, spec: usize, name: &str) -> &mut Property {
        self.outline.specs[spec].properties.entry(name.into()).or_default()
    }

    fn set(&mut self, spec: usize, name: &str, value: Value) -> &mut Property {
        let kind = Type::named(if matches!(value, Value::Words(_)) { "string" } else { "double" });
        let stored = Stored(self.values.len() as u64);
        self.values.push(value);
        let property = self.property(spec, name);
        (property.kind, property.default) = (kind, Some(stored));
        property
    }

    fn connect(&mut self, spec: usize, name: &str, target: Token) {
        self.property(spec, name).targets.get_or_insert_default().add(Change::Replace, vec![target]);
    }

    /// Follows a port through the interfaces of graphs, to the one that has a value or names a node.
    fn end_of(&self, mut port: Scoped<'a>) -> Scoped<'a> {
        let get = |scope, name| Some(Scoped { own: *self.named.get(&(scope, name))?, scope });
        for _ in 0..MOST_STEPS {
            let [graph, output, interface] =
                ["nodegraph", "output", "interfacename"].map(|name| port.own.attribute(name));
            let next = match get(self.root, graph).filter(|_| !graph.is_empty()).map(|graph| graph.own) {
                Some(scope) => get(scope, output).or(scope.child("output").map(|own| Scoped { own, scope })),
                None => get(port.scope, interface).filter(|_| !interface.is_empty()),
            };
            let Some(next) = next else { break };
            port = next;
        }
        port
    }

    fn material(&mut self, parent: usize, material: Element<'a>) -> Parsed<()> {
        let name = material.attribute("name");
        let (whole, path) = (self.define(parent, "Material", name), path::join("/MaterialX/Materials", name));
        let mut nodes = IndexSet::<_, FxBuildHasher>::from_iter([Scoped { own: material, scope: self.root }]);
        let mut at = 0;
        while let Some(&Scoped { own: node, scope }) = nodes.get_index(at) {
            self.source.reserve(1 + node.children().count(), 256 + path.len())?;
            let spec = if at == 0 { whole } else { self.shader(whole, node, at) };
            for input in node.all("input") {
                let port = self.end_of(Scoped { own: input, scope });
                let name = match (at, input.attribute("name")) {
                    (0, "surfaceshader") => "outputs:mtlx:surface".into(),
                    (_, name) => format_smolstr!("inputs:{name}"),
                };
                let feeder = Some(port.own.attribute("nodename")).filter(|name| !name.is_empty());
                let feeder = feeder.and_then(|name| {
                    let found = |scope| Some(Scoped { own: *self.named.get(&(scope, name))?, scope });
                    found(port.scope).or_else(|| found(self.root))
                });
                if let Some(feeder) = feeder {
                    let prim = prim_name(feeder.own, nodes.insert_full(feeder).0);
                    let output = Some(port.own.attribute("output")).filter(|own| !own.is_empty());
                    let output = output.unwrap_or("out");
                    self.connect(spec, &name, format_smolstr!("{path}/{prim}.outputs:{output}"));
                } else if node.attribute("type") == "surfaceshader" {
                    // Other layers override a surface's numbers on its material.
                    self.connect(spec, &name, format_smolstr!("{path}.{name}"));
                    self.value(whole, &name, port)?;
                } else {
                    self.value(spec, &name, port)?;
                }
            }
            at += 1;
        }
        Ok(())
    }

    fn shader(&mut self, material: usize, node: Element, number: usize) -> usize {
        let spec = self.define(material, "Shader", &prim_name(node, number));
        let id = format_smolstr!("ND_{}_{}", node.name(), node.attribute("type"));
        self.set(spec, "info:id", Value::Words(vec![id]));
        spec
    }

    fn value(&mut self, spec: usize, name: &str, Scoped { own: port, scope }: Scoped) -> Parsed<()> {
        let written = port.attribute("value");
        let prefix = [port, scope, self.root].map(|own| own.attribute("fileprefix"));
        let prefix = prefix.into_iter().find(|own| !own.is_empty()).unwrap_or_default();
        self.source.reserve(written.len() + prefix.len(), 4)?;
        let value = match (port.attribute("type"), written) {
            (_, "") => return Ok(()),
            ("filename", _) => Value::Words(vec![format_smolstr!("{prefix}{written}")]),
            ("string" | "geomname", _) => Value::Words(vec![written.into()]),
            ("boolean", _) => Value::Doubles(vec![f64::from(u8::from(written == "true"))]),
            _ => {
                let words = written.split([',', ' ']).filter(|word| !word.is_empty());
                let numbers = words.map(crate::text::number).collect::<Parsed<_>>();
                Value::Doubles(numbers.map_err(|cause| cause.within(name))?)
            }
        };
        let space = Some(port.attribute("colorspace")).filter(|own| !own.is_empty());
        self.set(spec, name, value).notes.extend(space.map(|own| ("colorSpace", own.into())));
        Ok(())
    }
}

/// The number tells apart the namesakes of different graphs.
fn prim_name(node: Element, number: usize) -> Token {
    let letters = node.attribute("name").chars().take(64);
    let name: String = letters.map(|letter| if letter.is_alphanumeric() { letter } else { '_' }).collect();
    format_smolstr!("{name}_{number}")
}
