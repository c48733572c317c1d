//! Each thing that the derives refuse, and what they say of it.

use proc_macro2::TokenStream as Tokens;
use quote::{format_ident, quote};

use crate::{component, reflect};

/// What `#[derive(Reflect)]` and `#[derive(Component)]` say against `item`.
fn refusals(item: Tokens) -> [Option<String>; 2] {
    let input = syn::parse2(item).unwrap();
    [reflect(&input), component(&input)].map(|expansion| expansion.err().map(|error| error.to_string()))
}

#[track_caller]
fn assert_both_refuse(item: Tokens, message: &str) {
    assert_eq!(refusals(item), [Some(message.into()), Some(message.into())]);
}

#[track_caller]
fn assert_no_component(item: Tokens, message: &str) {
    assert_eq!(refusals(item), [None, Some(message.into())]);
}

#[test]
fn generics_and_unions_are_refused() {
    assert_both_refuse(quote! { struct A<T> { a: T } }, "a reflected type cannot be generic");
    assert_both_refuse(quote! { enum A<'a> { B(&'a str) } }, "a reflected type cannot be generic");
    assert_both_refuse(quote! { union A { a: f32 } }, "a union cannot be reflected");
}

#[test]
fn fields_need_names_but_for_the_only_one_of_a_field_s_type() {
    assert_both_refuse(quote! { struct A(f32, f32); }, "name this field");
    assert_both_refuse(quote! { enum A { B(f32, f32) } }, "name this field");
    assert_no_component(quote! { struct A(f32); }, "name this field");
}

#[test]
fn an_enum_is_no_component() {
    assert_no_component(quote! { enum A { B } }, "a component is a struct; put the enum in a field");
}

#[test]
fn a_component_has_sixty_four_fields_at_most_skipped_ones_too() {
    let fields: Vec<_> = (0..64_u32).map(|index| format_ident!("field_{index}")).collect();
    assert_eq!(refusals(quote! { struct A { #(#fields: f32,)* } }), [None, None]);
    assert_no_component(
        quote! { struct A { #(#fields: f32,)* #[reflect(skip)] last: f32 } },
        "a component has at most 64 fields; nest some",
    );
}

#[test]
fn an_unknown_option_lists_the_known_ones() {
    let of_types = "expected name, validate, untagged, hidden or not_inherited";
    let of_fields =
        "expected name, range, min, above, max, unit, color, hidden, skip, absent or on_target_deleted";
    assert_both_refuse(quote! { #[reflect(color)] struct A { a: f32 } }, of_types);
    assert_both_refuse(quote! { struct A { #[reflect(colour)] a: f32 } }, of_fields);
    assert_both_refuse(quote! { enum A { #[reflect(untagged)] B } }, of_fields);
}

#[test]
fn an_option_s_value_is_of_its_kind() {
    assert_both_refuse(quote! { struct A { #[reflect(unit = 1)] a: f32 } }, "expected string literal");
    assert_both_refuse(quote! { struct A { #[reflect(range = 1)] a: f32 } }, "expected range expression");
    assert_both_refuse(quote! { struct A { #[reflect(min)] a: f32 } }, "expected `=`");
}
