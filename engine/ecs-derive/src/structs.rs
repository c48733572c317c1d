//! `Reflect` and `Component` for structs.

use proc_macro2::TokenStream as Tokens;
use quote::quote;
use syn::{Data, DeriveInput, Error};

use crate::attributes::TypeOptions;
use crate::fields::Fields;

pub(crate) fn reflect(fields: &syn::Fields, options: &TypeOptions) -> syn::Result<Tokens> {
    if let syn::Fields::Unnamed(tuple) = fields
        && tuple.unnamed.len() == 1
    {
        return Ok(newtype(&tuple.unnamed[0].ty));
    }
    let fields = Fields::parse(fields)?;
    let (pattern, schema) = (fields.pattern(), fields.schema(&options.name, &options.doc));
    let (value, patch, check, visit) = (fields.value(), fields.patch(), fields.check(), fields.visit_links());
    let (numbers, write, patch_field) =
        (fields.visit_numbers(), fields.write_to(), fields.patch_field_from());
    Ok(quote! {
        fn schema() -> __ecs::Schema {
            let Self #pattern = &<Self as ::core::default::Default>::default();
            __ecs::Schema::Struct(#schema)
        }

        fn to_value(&self) -> __ecs::Value {
            let Self #pattern = self;
            #value
        }

        fn from_value(value: &__ecs::Value) -> __support::Result<Self> {
            let mut result = <Self as ::core::default::Default>::default();
            __ecs::Reflect::patch(&mut result, value)?;
            Ok(result)
        }

        fn patch(&mut self, value: &__ecs::Value) -> __support::Result<()> {
            let Self #pattern = self;
            #patch
            Ok(())
        }

        fn write_to(&self, sink: &mut dyn __ecs::JsonSink) {
            let Self #pattern = self;
            sink.open_object();
            #write
            sink.close_object();
        }

        fn patch_from<'de, __D: __support::Deserializer<'de>>(
            &mut self,
            json: __D,
        ) -> ::core::result::Result<(), __D::Error> {
            json.deserialize_map(__support::Patch(self))
        }

        fn patch_field_from<'de, __A: __support::MapAccess<'de>>(
            &mut self,
            name: &str,
            fields: &mut __A,
        ) -> ::core::result::Result<(), __A::Error> {
            let Self #pattern = self;
            #patch_field
        }

        #[inline]
        fn check(&self, _: __ecs::Range) -> __support::Result<()> {
            let Self #pattern = self;
            #check
            Ok(())
        }

        fn visit_numbers(&mut self, visit: &mut dyn FnMut(&mut f64)) {
            let Self #pattern = self;
            #numbers
        }

        fn visit_links(&mut self, visit: &mut dyn FnMut(__ecs::Link<'_>)) {
            let Self #pattern = self;
            #visit
        }
    })
}

/// A struct around one unnamed field looks like that field.
fn newtype(inner: &syn::Type) -> Tokens {
    quote! {
        fn schema() -> __ecs::Schema {
            <#inner as __ecs::Reflect>::schema()
        }

        fn to_value(&self) -> __ecs::Value {
            __ecs::Reflect::to_value(&self.0)
        }

        fn from_value(value: &__ecs::Value) -> __support::Result<Self> {
            __ecs::Reflect::from_value(value).map(Self)
        }

        fn check(&self, range: __ecs::Range) -> __support::Result<()> {
            __support::check(&self.0, range)
        }

        fn visit_numbers(&mut self, visit: &mut dyn FnMut(&mut f64)) {
            __ecs::Reflect::visit_numbers(&mut self.0, visit);
        }

        fn visit_links(&mut self, visit: &mut dyn FnMut(__ecs::Link<'_>)) {
            __ecs::Reflect::visit_links(&mut self.0, visit);
        }
    }
}

pub(crate) fn component(input: &DeriveInput) -> syn::Result<Tokens> {
    let Data::Struct(data) = &input.data else {
        return Err(Error::new_spanned(&input.ident, "a component is a struct; put the enum in a field"));
    };
    let TypeOptions { name, hidden, not_inherited, .. } = TypeOptions::parse(input)?;
    let fields = Fields::parse(&data.fields)?;
    // Skipped fields come last, so that a bit's position is also the field's position in the schema.
    let idents: Vec<_> = fields.reflected.iter().map(|field| &field.ident).chain(&fields.skipped).collect();
    if idents.len() > 64 {
        return Err(Error::new_spanned(&input.ident, "a component has at most 64 fields; nest some"));
    }
    let bits: Vec<_> = (0..idents.len()).map(|index| 1u64 << index).collect();
    let (ident, set_absent) = (&input.ident, fields.set_absent());
    Ok(quote! {
        #[automatically_derived]
        #[allow(unused_variables, unused_mut)]
        impl __ecs::Component for #ident {
            const NAME: &'static str = #name;
            const HIDDEN: bool = #hidden;
            const INHERITED: bool = !#not_inherited;

            fn absent() -> Self {
                let mut value = <Self as ::core::default::Default>::default();
                #set_absent
                value
            }

            fn differing_fields(&self, other: &Self) -> u64 {
                0 #(| if self.#idents == other.#idents { 0 } else { #bits })*
            }

            fn copy_fields(&mut self, source: &Self, fields: u64) {
                #(if fields & #bits != 0 {
                    ::core::clone::Clone::clone_from(&mut self.#idents, &source.#idents);
                })*
            }
        }
    })
}
