//! A layer as `.usda`.

use std::fmt::{Display, Formatter, Result, Write};

use super::tree::{Document, Prim, Property, RELATIONSHIP};
use crate::usd::value::{Scalar, Token, Type, Value};

pub(super) fn write(document: &Document) -> String {
    let whole = |out: &mut Formatter| {
        writeln!(out, "#usda 1.0\n(")?;
        for (name, kind, own) in document.fields() {
            writeln!(out, "    {name} = {}", value(kind, &own))?;
        }
        writeln!(out, ")")?;
        document.root.children.iter().try_for_each(|child| prim(out, child, 0))
    };
    std::fmt::from_fn(whole).to_string()
}

fn prim(out: &mut Formatter, own: &Prim, depth: usize) -> Result {
    let (indent, specifier) = ("    ".repeat(depth), if own.is_class { "class" } else { "def" });
    write!(out, "\n{indent}{specifier} {} \"{}\"", own.kind, own.name)?;
    let mut fields =
        Vec::from_iter(own.display_name.iter().map(|name| format!("displayName = {}", quoted(name))));
    if !own.schemas.is_empty() {
        fields.push(format!("prepend apiSchemas = {:?}", own.schemas));
    }
    if let Some(prototype) = &own.prototype {
        fields.extend(["instanceable = true".into(), format!("prepend references = <{prototype}>")]);
    }
    metadata(out, &fields, &indent)?;
    writeln!(out, "{indent}{{")?;
    let inner = "    ".repeat(depth + 1);
    own.properties.iter().try_for_each(|own| property(out, own, &inner))?;
    own.children.iter().try_for_each(|child| prim(out, child, depth + 1))?;
    writeln!(out, "{indent}}}")
}

/// Ends the line, with or without fields.
fn metadata(out: &mut Formatter, fields: &[String], indent: &str) -> Result {
    if !fields.is_empty() {
        writeln!(out, " (")?;
        fields.iter().try_for_each(|field| writeln!(out, "{indent}    {field}"))?;
        write!(out, "{indent})")?;
    }
    writeln!(out)
}

fn property(out: &mut Formatter, own: &Property, indent: &str) -> Result {
    let start = format!("{indent}{}{} {}", if own.is_uniform { "uniform " } else { "" }, own.kind, own.name);
    if !own.targets.is_empty() {
        let paths: Vec<_> = own.targets.iter().map(|path| format!("<{path}>")).collect();
        let paths = if paths.len() == 1 { paths.concat() } else { format!("[{}]", paths.join(", ")) };
        return writeln!(out, "{start}{} = {paths}", if own.kind == RELATIONSHIP { "" } else { ".connect" });
    }
    write!(out, "{start}")?;
    own.default.iter().try_for_each(|default| write!(out, " = {}", value(own.kind, default)))?;
    let interpolation = own.interpolation.map(|name| format!("interpolation = \"{name}\""));
    let size = own.element_size.map(|size| format!("elementSize = {size}"));
    metadata(out, &Vec::from_iter(size.into_iter().chain(interpolation)), indent)?;
    if !own.samples.is_empty() {
        writeln!(out, "{start}.timeSamples = {{")?;
        own.samples.iter().try_for_each(|(time, sample)| {
            writeln!(out, "{indent}    {time}: {},", value(own.kind, sample))
        })?;
        writeln!(out, "{indent}}}")?;
    }
    Ok(())
}

fn value(name: &str, value: &Value) -> impl Display {
    let (kind, is_array) = (Type::named(name).unwrap_or(Type::TOKEN), name.ends_with("[]"));
    let component = move |out: &mut Formatter, at: usize| match value {
        Value::Ints(list) => list[at].fmt(out),
        Value::Floats(list) => list[at].fmt(out),
        Value::Doubles(list) => list[at].fmt(out),
        Value::Words(list) if kind.scalar() != Scalar::Asset => quoted(&list[at]).fmt(out),
        Value::Words(list) if list[at].contains('@') => {
            write!(out, "@@@{}@@@", list[at].replace("@@@", "\\@@@"))
        }
        Value::Words(list) => write!(out, "@{}@", list[at]),
    };
    let element = move |out: &mut Formatter, first: usize| match (kind.width(), kind.rows()) {
        (1, _) => component(out, first),
        (_, Some(rows)) => group(out, "()", rows, |out, row| {
            group(out, "()", rows, |out, at| component(out, first + row * rows + at))
        }),
        // Text has the real part first.
        _ if kind.is_quaternion() => group(out, "()", 4, |out, at| component(out, first + (at + 3) % 4)),
        (width, _) => group(out, "()", width, |out, at| component(out, first + at)),
    };
    std::fmt::from_fn(move |out| match is_array {
        true => group(out, "[]", value.len() / kind.width(), |out, at| element(out, at * kind.width())),
        false => element(out, 0),
    })
}

fn group(
    out: &mut Formatter,
    brackets: &str,
    count: usize,
    item: impl Fn(&mut Formatter, usize) -> Result,
) -> Result {
    out.write_str(&brackets[..1])?;
    for at in 0..count {
        out.write_str(if at == 0 { "" } else { ", " })?;
        item(out, at)?;
    }
    out.write_str(&brackets[1..])
}

fn quoted(text: &Token) -> impl Display {
    std::fmt::from_fn(move |out| {
        out.write_char('"')?;
        text.chars().try_for_each(|letter| match letter {
            '"' | '\\' => write!(out, "\\{letter}"),
            _ if letter.is_ascii_control() => write!(out, "\\x{:02x}", u32::from(letter)),
            _ => out.write_char(letter),
        })?;
        out.write_char('"')
    })
}
