//! Keeps `docs/components.md` the same as the components' declarations.

use std::fmt::Write;
use std::path::Path;

use longshot_ecs::{Field, Range, Schema, StructSchema};

use crate::App;

const INTRODUCTION: &str = "# Components

Every built-in component, with its fields as files, scripts and queries name them. Angles are degrees, lengths are metres
and colours are linear. This page is made from the declarations; `UPDATE_DOCS=1 cargo test -p longshot reference`
rewrites it.
";

fn type_of(schema: &Schema, is_color: bool) -> String {
    match schema {
        Schema::Bool => "switch".into(),
        Schema::Integer { .. } => "whole number".into(),
        Schema::Float => "number".into(),
        Schema::Text => "text".into(),
        Schema::Vector(_) if is_color => "colour".into(),
        Schema::Vector(length) => format!("{length} numbers"),
        Schema::Rotation => "rotation".into(),
        Schema::Entity => "entity".into(),
        Schema::Asset => "file".into(),
        Schema::Option(inner) => format!("{}, or `null`", type_of(inner, is_color)),
        Schema::List(item) => format!("list of {}", type_of(item, is_color)),
        Schema::Array(item, length) => format!("{length} × {}", type_of(item, is_color)),
        Schema::Struct(_) => "object".into(),
        Schema::Enum(choice) => {
            let variants = choice.variants.iter().map(|variant| match &variant.data {
                None => format!("`{}`", variant.name),
                Some(data) if choice.untagged => type_of(data, is_color),
                Some(data) => format!("{{`{}`: {}}}", variant.name, type_of(data, is_color)),
            });
            variants.collect::<Vec<_>>().join(" / ")
        }
        other => panic!("{other:?} has no description yet"),
    }
}

fn range_of(range: Range) -> String {
    let is_extreme = |number: f64| number != 0.0 && !(1e-3..1e6).contains(&number.abs());
    let mut text = if range == Range::ANY { String::new() } else { range.to_string() };
    for limit in [range.max, range.min].into_iter().filter(|&limit| limit.is_finite() && is_extreme(limit)) {
        text = text.replace(&format!(" {limit}"), &format!(" {limit:e}"));
    }
    text
}

fn write_fields(page: &mut String, prefix: &str, fields: &StructSchema) {
    for Field { name, doc, unit, range, color, default, schema, .. } in &fields.fields {
        let default =
            if matches!(schema, Schema::Struct(_)) { String::new() } else { format!("`{default}`") };
        let default = if default.len() > 40 { "" } else { &default };
        let (kind, range) = (type_of(schema, *color), range_of(*range));
        writeln!(page, "| `{prefix}{name}` | {kind} | {default} | {range} | {unit} | {doc} |").unwrap();
        write_inner(page, &format!("{prefix}{name}"), schema);
    }
}

fn write_inner(page: &mut String, path: &str, schema: &Schema) {
    match schema {
        Schema::Struct(fields) => write_fields(page, &format!("{path}."), fields),
        Schema::Option(inner) => write_inner(page, path, inner),
        Schema::List(item) | Schema::Array(item, _) => write_inner(page, &format!("{path}[]"), item),
        Schema::Enum(choice) => {
            for (name, data) in
                choice.variants.iter().filter_map(|variant| Some((variant.name, variant.data.as_ref()?)))
            {
                write_inner(
                    page,
                    &if choice.untagged { path.into() } else { format!("{path}.{name}") },
                    data,
                );
            }
        }
        _ => {}
    }
}

#[test]
fn the_component_reference_is_up_to_date() {
    let mut page = INTRODUCTION.to_owned();
    for info in App::new().engine().unwrap().registry.iter() {
        writeln!(page, "\n## {}\n\n{}", info.name, info.schema.doc).unwrap();
        if !info.schema.fields.is_empty() {
            page += "\n| field | type | default | range | unit | meaning |\n| --- | --- | --- | --- | --- | --- |\n";
            write_fields(&mut page, "", &info.schema);
        }
    }
    // A link in a doc comment leads nowhere here.
    let page = page.replace(" [`", " `").replace("`] ", "` ").replace("`].", "`.").replace("`],", "`,");
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/components.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&file, &page).unwrap();
    }
    let written = std::fs::read_to_string(&file).unwrap().replace("\r\n", "\n");
    assert!(written == page, "docs/components.md is out of date: run this test with UPDATE_DOCS=1");
}
