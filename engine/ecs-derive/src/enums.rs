//! `Reflect` for enums: `"name"` for a plain variant, `{"name": data}` for one with data, and the
//! data alone if the enum is untagged.

use proc_macro2::TokenStream as Tokens;
use quote::quote;
use syn::DataEnum;

use crate::attributes::{FieldOptions, TypeOptions};
use crate::fields::Fields;

/// The pieces of code that differ between kinds of variant.
struct Variant {
    name: String,
    pattern: Tokens,
    /// An expression of type `Variant` of the schema.
    schema: Tokens,
    value: Tokens,
    /// An expression that reads `value` as this variant's data.
    read: Tokens,
    check: Tokens,
    visit: Tokens,
    numbers: Tokens,
    has_data: bool,
}

pub(crate) fn reflect(data: &DataEnum, options: &TypeOptions) -> syn::Result<Tokens> {
    let TypeOptions { name, untagged, .. } = options;
    let variants: Vec<_> =
        data.variants.iter().map(|source| variant(source, *untagged)).collect::<Result<_, _>>()?;
    let arms = |body: fn(&Variant) -> &Tokens| -> Tokens {
        let arm = |variant| {
            let (body, Variant { pattern, .. }) = (body(variant), variant);
            quote!(#pattern => { #body })
        };
        variants.iter().map(arm).collect()
    };
    let (values, checks, visits) = (arms(|v| &v.value), arms(|v| &v.check), arms(|v| &v.visit));
    let numbers = arms(|v| &v.numbers);
    let schemas = variants.iter().map(|variant| &variant.schema);
    let readers =
        variants.iter().map(|Variant { name, has_data, read, .. }| quote!((#name, #has_data, |value| #read)));
    Ok(quote! {
        fn schema() -> __ecs::Schema {
            __support::enum_schema(#name, #untagged, ::std::vec![#(#schemas),*])
        }

        fn to_value(&self) -> __ecs::Value {
            match self { #values }
        }

        fn from_value(value: &__ecs::Value) -> __support::Result<Self> {
            __support::read_enum(value, #untagged, &[#(#readers),*])
        }

        fn check(&self, range: __ecs::Range) -> __support::Result<()> {
            match self { #checks }
            Ok(())
        }

        fn visit_numbers(&mut self, visit: &mut dyn FnMut(&mut f64)) {
            match self { #numbers }
        }

        fn visit_links(&mut self, visit: &mut dyn FnMut(__ecs::Link<'_>)) {
            match self { #visits }
        }
    })
}

fn variant(source: &syn::Variant, untagged: bool) -> syn::Result<Variant> {
    let ident = &source.ident;
    let FieldOptions { name, doc, .. } = FieldOptions::parse(&source.attrs)?;
    let name = name.unwrap_or_else(|| snake_case(&ident.to_string()));
    let tagged = |data: Tokens| if untagged { data } else { quote!(__support::object([(#name, #data)])) };
    let describe = |default: &Tokens, data: Tokens| quote!(__support::variant(#name, #doc, &#default, #data));
    Ok(match &source.fields {
        syn::Fields::Unit => Variant {
            pattern: quote!(Self::#ident),
            schema: describe(&quote!(Self::#ident), quote!(None)),
            value: quote!(__ecs::Value::from(#name)),
            read: quote!(Ok(Self::#ident)),
            check: Tokens::new(),
            visit: Tokens::new(),
            numbers: Tokens::new(),
            has_data: false,
            name,
        },
        syn::Fields::Unnamed(tuple) if tuple.unnamed.len() == 1 => {
            let ty = &tuple.unnamed[0].ty;
            let default = quote!(Self::#ident(::core::default::Default::default()));
            Variant {
                pattern: quote!(Self::#ident(data)),
                schema: describe(&default, quote!(Some(<#ty as __ecs::Reflect>::schema()))),
                value: tagged(quote!(__ecs::Reflect::to_value(data))),
                read: quote!(__ecs::Reflect::from_value(value).map(Self::#ident)),
                check: quote!(__support::check(data, range)?;),
                visit: quote!(__ecs::Reflect::visit_links(data, visit);),
                numbers: quote!(__ecs::Reflect::visit_numbers(data, visit);),
                has_data: true,
                name,
            }
        }
        fields => {
            let fields = Fields::parse(fields)?;
            let (bindings, defaults, patch) = (fields.pattern(), fields.defaults(), fields.patch());
            let (pattern, default) = (quote!(Self::#ident #bindings), quote!(Self::#ident #defaults));
            let schema = fields.schema(&name, &doc);
            let data =
                quote!(if let #pattern = &(#default) { Some(__ecs::Schema::Struct(#schema)) } else { None });
            Variant {
                schema: describe(&default, data),
                value: tagged(fields.value()),
                read: quote!({
                    let mut result = #default;
                    if let #pattern = &mut result { #patch }
                    Ok(result)
                }),
                check: fields.check(),
                visit: fields.visit_links(),
                numbers: fields.visit_numbers(),
                has_data: true,
                pattern,
                name,
            }
        }
    })
}

fn snake_case(name: &str) -> String {
    let mut result = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && !result.is_empty() {
            result.push('_');
        }
        result.extend(letter.to_lowercase());
    }
    result
}
