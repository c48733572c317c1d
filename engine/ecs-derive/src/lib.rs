//! Derive macros for Longshot's reflected components. They are documented, and meant to be used,
//! through `longshot-ecs`.

mod attributes;
mod enums;
mod fields;
mod structs;
#[cfg(test)]
mod tests;

use proc_macro::TokenStream;
use proc_macro2::TokenStream as Tokens;
use quote::quote;
use syn::{Data, DeriveInput, Error, parse_macro_input};

use crate::attributes::TypeOptions;

/// Implements `Reflect` for a struct or an enum that is used as a field.
#[proc_macro_derive(Reflect, attributes(reflect))]
pub fn derive_reflect(input: TokenStream) -> TokenStream {
    finish(reflect(&parse_macro_input!(input)))
}

/// Implements `Component` and `Reflect` for a struct.
#[proc_macro_derive(Component, attributes(reflect))]
pub fn derive_component(input: TokenStream) -> TokenStream {
    finish(component(&parse_macro_input!(input)))
}

fn component(input: &DeriveInput) -> syn::Result<Tokens> {
    let (reflect, component) = (reflect(input)?, structs::component(input)?);
    Ok(quote!(#reflect #component))
}

fn reflect(input: &DeriveInput) -> syn::Result<Tokens> {
    if !input.generics.params.is_empty() {
        return Err(Error::new_spanned(&input.generics, "a reflected type cannot be generic"));
    }
    let options = TypeOptions::parse(input)?;
    let methods = match &input.data {
        Data::Struct(data) => structs::reflect(&data.fields, &options)?,
        Data::Enum(data) => enums::reflect(data, &options)?,
        Data::Union(_) => return Err(Error::new_spanned(input, "a union cannot be reflected")),
    };
    let validate = options.validate.iter();
    let ident = &input.ident;
    Ok(quote! {
        #[automatically_derived]
        #[allow(unused_variables, unused_mut, irrefutable_let_patterns)]
        impl __ecs::Reflect for #ident {
            #methods

            fn validate(&self) -> __support::Result<()> {
                #(#validate(self).map_err(__ecs::ValueError::new)?;)*
                Ok(())
            }
        }
    })
}

fn finish(items: syn::Result<Tokens>) -> TokenStream {
    let ecs = ecs_path();
    match items {
        Ok(items) => quote! {
            const _: () = {
                use #ecs as __ecs;
                use __ecs::derive_support as __support;
                #items
            };
        },
        Err(error) => error.to_compile_error(),
    }
    .into()
}

/// A crate reaches the world either directly or through the `longshot` library.
fn ecs_path() -> Tokens {
    let manifest = std::env::var_os("CARGO_MANIFEST_DIR")
        .and_then(|folder| std::fs::read_to_string(std::path::Path::new(&folder).join("Cargo.toml")).ok());
    let is_direct = |text: String| {
        text.lines().any(|line| line.split('#').next().is_some_and(|code| code.contains("longshot-ecs")))
    };
    if manifest.is_none_or(is_direct) { quote!(::longshot_ecs) } else { quote!(::longshot::ecs) }
}
