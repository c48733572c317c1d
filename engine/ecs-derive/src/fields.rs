//! Code for a list of named fields, shared by structs and by enum variants. It expects each field
//! to be bound by [`Fields::pattern`].

use proc_macro2::TokenStream as Tokens;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Error, Expr, Ident, Type};

use crate::attributes::FieldOptions;

pub(crate) struct Field {
    pub(crate) ident: Ident,
    binding: Ident,
    name: String,
    ty: Type,
    options: FieldOptions,
}

pub(crate) struct Fields {
    pub(crate) reflected: Vec<Field>,
    pub(crate) skipped: Vec<Ident>,
}

impl Fields {
    pub(crate) fn parse(fields: &syn::Fields) -> syn::Result<Self> {
        let mut parsed = Self { reflected: Vec::new(), skipped: Vec::new() };
        for field in fields {
            let ident = field.ident.clone().ok_or_else(|| Error::new_spanned(field, "name this field"))?;
            let options = FieldOptions::parse(&field.attrs)?;
            if options.skip {
                parsed.skipped.push(ident);
                continue;
            }
            let name = options.name.clone().unwrap_or_else(|| ident.unraw().to_string());
            let binding = format_ident!("field_{}", ident.unraw());
            parsed.reflected.push(Field { ident, binding, name, ty: field.ty.clone(), options });
        }
        Ok(parsed)
    }

    pub(crate) fn pattern(&self) -> Tokens {
        let bindings = self.each(|Field { ident, binding, .. }| quote!(#ident: #binding,));
        quote!({ #bindings .. })
    }

    pub(crate) fn defaults(&self) -> Tokens {
        let idents = self.reflected.iter().map(|field| &field.ident).chain(&self.skipped);
        quote!({ #(#idents: ::core::default::Default::default(),)* })
    }

    /// Statements that give the fields of `value` what they are in a file that leaves them out.
    pub(crate) fn set_absent(&self) -> Tokens {
        self.each(|Field { ident, options, .. }| {
            options.absent.iter().map(|absent| quote!(value.#ident = #absent;)).collect()
        })
    }

    pub(crate) fn schema(&self, name: &str, doc: &str) -> Tokens {
        let fields = self.each(|Field { binding, name, ty, options, .. }| {
            let FieldOptions { doc, unit, color, hidden, .. } = options;
            let range = range(options);
            let field =
                quote!(__support::field::<#ty>(#name, #doc, #unit, #range, #color, #hidden, #binding));
            match &options.on_target_deleted {
                Some(policy) => quote!(__support::with_policy(#field, __ecs::OnTargetDeleted::#policy),),
                None => quote!(#field,),
            }
        });
        quote!(__support::struct_schema(#name, #doc, ::std::vec![#fields]))
    }

    pub(crate) fn value(&self) -> Tokens {
        let entries =
            self.each(|Field { binding, name, .. }| quote!((#name, __ecs::Reflect::to_value(#binding)),));
        quote!(__support::object([#entries]))
    }

    /// Statements that write the fields present in `value`.
    pub(crate) fn patch(&self) -> Tokens {
        let arms =
            self.each(|Field { binding, name, .. }| quote!(#name => __ecs::Reflect::patch(#binding, value),));
        let names = self.each(|Field { name, .. }| quote!(#name,));
        quote! {
            __support::patch_fields(value, |key, value| match key {
                #arms
                _ => Err(__support::unknown_field(&[#names])),
            })?;
        }
    }

    /// Statements that give `sink` the fields, sorted by name.
    pub(crate) fn write_to(&self) -> Tokens {
        let mut sorted: Vec<_> = self.reflected.iter().collect();
        sorted.sort_by_key(|field| &field.name);
        let write = |Field { binding, name, .. }: &Field| quote!(sink.key(#name); __ecs::Reflect::write_to(#binding, sink););
        sorted.into_iter().map(write).collect()
    }

    /// An expression that patches the field called `name` with the next value of `fields`.
    pub(crate) fn patch_field_from(&self) -> Tokens {
        let arms = self.each(
            |Field { binding, name, .. }| quote!(#name => fields.next_value_seed(__support::Patch(#binding)),),
        );
        quote!(match name { #arms _ => Err(__support::TextError::custom("no such field")) })
    }

    pub(crate) fn check(&self) -> Tokens {
        self.each(|Field { binding, name, options, .. }| {
            let range = range(options);
            quote!(__support::check_field(#name, #binding, #range)?;)
        })
    }

    pub(crate) fn visit_links(&self) -> Tokens {
        self.each(|Field { binding, .. }| quote!(__ecs::Reflect::visit_links(#binding, visit);))
    }

    pub(crate) fn visit_numbers(&self) -> Tokens {
        self.each(|Field { binding, .. }| quote!(__ecs::Reflect::visit_numbers(#binding, visit);))
    }

    fn each(&self, code: impl Fn(&Field) -> Tokens) -> Tokens {
        self.reflected.iter().map(code).collect()
    }
}

fn range(options: &FieldOptions) -> Tokens {
    let bound = |bound: &Option<Expr>, open| bound.as_ref().map_or(open, |bound| quote!((#bound) as f64));
    let min = bound(&options.min, quote!(f64::NEG_INFINITY));
    let max = bound(&options.max, quote!(f64::INFINITY));
    let excludes_min = options.excludes_min;
    quote!(__ecs::Range { min: #min, max: #max, excludes_min: #excludes_min })
}
