//! The derives of [`dynamo-entity`](https://docs.rs/dynamo-entity), which re-exports them.
//!
//! They emit descriptions and thin typed builders. The logic is in the runtime.
#![warn(missing_docs)]

mod attrs;
mod entity;
mod errors;
mod field;
mod key_part;
mod nested;
mod projection;
mod runtime;
mod schema;
mod serde_attrs;

use errors::Errors;
use proc_macro::TokenStream;
use syn::DeriveInput;

/// Makes a struct an entity: key builders, queries, field constants and writes.
///
/// The `docs::attributes` page of `dynamo-entity` lists what `#[entity(..)]` takes.
#[proc_macro_derive(Entity, attributes(entity, serde))]
pub fn entity(input: TokenStream) -> TokenStream {
    expand(input, entity::derive)
}

/// Makes an enum of entities the schema of a table, whose layout `#[table(..)]` gives.
#[proc_macro_derive(Schema, attributes(table))]
pub fn schema(input: TokenStream) -> TokenStream {
    expand(input, schema::derive)
}

/// Lets a newtype or a unit enum be part of a key.
#[proc_macro_derive(KeyPart, attributes(key_part, serde))]
pub fn key_part(input: TokenStream) -> TokenStream {
    expand(input, key_part::derive)
}

/// Makes a struct a part of the entity that `#[projection(of = ..)]` names.
#[proc_macro_derive(Projection, attributes(projection, serde))]
pub fn projection(input: TokenStream) -> TokenStream {
    expand(input, projection::derive)
}

/// Gives a nested struct field constants, for updates, conditions and `<outer.inner>` in templates.
#[proc_macro_derive(Fields, attributes(fields, serde))]
pub fn fields(input: TokenStream) -> TokenStream {
    expand(input, nested::derive)
}

/// A derive emits what it can even after a mistake, so that one typo causes one error.
fn expand(
    input: TokenStream,
    derive: fn(&DeriveInput, &mut Errors) -> proc_macro2::TokenStream,
) -> TokenStream {
    let input = syn::parse_macro_input!(input as DeriveInput);
    let mut errors = Errors::default();
    let mut output = proc_macro2::TokenStream::new();
    if input.generics.params.is_empty() {
        output = derive(&input, &mut errors);
    } else {
        errors.at(
            &input.generics,
            "a stored type cannot have generic or lifetime parameters: use concrete, owned types",
        );
    }
    output.extend(errors.into_tokens());
    output.into()
}
