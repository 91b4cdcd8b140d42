//! The code for an entity.

mod collections;
mod description;
mod fields;
mod functions;
mod inputs;
mod stages;

use proc_macro2::TokenStream;
use quote::quote;

use super::model::Entity;
use crate::runtime::scoped;

pub fn emit(entity: &Entity<'_>) -> TokenStream {
    let name = &entity.input.ident;
    let (constants, functions) = (fields::constants(entity), functions::functions(entity));
    let mut items = quote! {
        use __p::NoKeyInput as _;

        impl #name { #constants #functions }
    };
    items.extend([description::traits(entity), description::checks(entity), stages::stages(entity)]);
    items.extend(entity.collections.iter().map(|collection| collections::impls(entity, collection)));
    let mut output = scoped(entity.attrs.krate.as_ref(), items);
    output.extend(entity.collections.iter().map(|collection| collections::declaration(entity, collection)));
    output
}
