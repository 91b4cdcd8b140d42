//! `derive(Entity)`: attributes, then a model, then checks, then output that cannot fail.

mod attrs;
mod check;
mod emit;
mod model;
mod names;
mod resolve;
mod template;

use proc_macro2::TokenStream;
use syn::DeriveInput;

use crate::{errors::Errors, field::fields_of};

pub fn derive(input: &DeriveInput, errors: &mut Errors) -> TokenStream {
    let Some(fields) = fields_of(input, "Entity", errors) else { return TokenStream::new() };
    let attrs = attrs::EntityAttrs::parse(input, errors);
    let mut entity = resolve::resolve(input, attrs, fields, errors);
    names::make_distinct(&mut entity, errors);
    check::check(&entity, errors);
    emit::emit(&entity)
}
