//! Reads `#[reflect(..)]` attributes and doc comments.

use syn::meta::ParseNestedMeta;
use syn::{Attribute, DeriveInput, Expr, ExprLit, ExprRange, Ident, Lit, LitStr, Meta, Path};

#[derive(Default)]
pub(crate) struct TypeOptions {
    pub(crate) name: String,
    pub(crate) doc: String,
    pub(crate) validate: Option<Path>,
    pub(crate) untagged: bool,
    pub(crate) hidden: bool,
    pub(crate) not_inherited: bool,
}

impl TypeOptions {
    pub(crate) fn parse(input: &DeriveInput) -> syn::Result<Self> {
        let mut options = Self { name: input.ident.to_string(), doc: doc(&input.attrs), ..Self::default() };
        for_each_option(&input.attrs, |key, meta| {
            match key {
                "name" => options.name = meta.value()?.parse::<LitStr>()?.value(),
                "validate" => options.validate = Some(meta.value()?.parse()?),
                "untagged" => options.untagged = true,
                "hidden" => options.hidden = true,
                "not_inherited" => options.not_inherited = true,
                _ => return Err(meta.error("expected name, validate, untagged, hidden or not_inherited")),
            }
            Ok(())
        })?;
        Ok(options)
    }
}

#[derive(Default)]
pub(crate) struct FieldOptions {
    pub(crate) name: Option<String>,
    pub(crate) doc: String,
    pub(crate) min: Option<Expr>,
    pub(crate) max: Option<Expr>,
    pub(crate) excludes_min: bool,
    pub(crate) unit: String,
    pub(crate) color: bool,
    pub(crate) hidden: bool,
    pub(crate) skip: bool,
    pub(crate) absent: Option<Expr>,
    /// The name of a variant of `OnTargetDeleted`.
    pub(crate) on_target_deleted: Option<Ident>,
}

impl FieldOptions {
    pub(crate) fn parse(attributes: &[Attribute]) -> syn::Result<Self> {
        let mut options = Self { doc: doc(attributes), ..Self::default() };
        for_each_option(attributes, |key, meta| {
            match key {
                "name" => options.name = Some(meta.value()?.parse::<LitStr>()?.value()),
                "range" => {
                    let range: ExprRange = meta.value()?.parse()?;
                    (options.min, options.max) = (range.start.map(|min| *min), range.end.map(|max| *max));
                }
                "min" | "above" => {
                    options.min = Some(meta.value()?.parse()?);
                    options.excludes_min = key == "above";
                }
                "max" => options.max = Some(meta.value()?.parse()?),
                "unit" => options.unit = meta.value()?.parse::<LitStr>()?.value(),
                "color" => options.color = true,
                "hidden" => options.hidden = true,
                "skip" => options.skip = true,
                "absent" => options.absent = Some(meta.value()?.parse()?),
                "on_target_deleted" => {
                    let policy: LitStr = meta.value()?.parse()?;
                    let variant = match policy.value().as_str() {
                        "remove" => "Remove",
                        "delete" => "Delete",
                        "refuse" => "Refuse",
                        _ => return Err(meta.error("expected \"remove\", \"delete\" or \"refuse\"")),
                    };
                    options.on_target_deleted = Some(Ident::new(variant, policy.span()));
                }
                _ => {
                    return Err(
                        meta.error("expected name, range, min, above, max, unit, color, hidden, skip, absent or on_target_deleted")
                    );
                }
            }
            Ok(())
        })?;
        Ok(options)
    }
}

fn for_each_option(
    attributes: &[Attribute],
    mut read: impl FnMut(&str, &ParseNestedMeta) -> syn::Result<()>,
) -> syn::Result<()> {
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("reflect")) {
        attribute.parse_nested_meta(|meta| read(&meta.path.require_ident()?.to_string(), &meta))?;
    }
    Ok(())
}

/// The first paragraph of the doc comment, on one line.
fn doc(attributes: &[Attribute]) -> String {
    let lines = attributes.iter().filter_map(|attribute| match &attribute.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") => match &pair.value {
            Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text.value().trim().to_owned()),
            _ => None,
        },
        _ => None,
    });
    lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
}
