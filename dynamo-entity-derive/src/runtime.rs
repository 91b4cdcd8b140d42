//! How emitted code reaches the runtime crate.

use std::hash::{DefaultHasher, Hash, Hasher};

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Attribute, Path};

use crate::{
    attrs::{assign, options, unknown},
    errors::Errors,
};

/// Puts `items` in a scope of their own, where `__de` is the runtime and `__p` its private module.
pub fn scoped(krate: Option<&Path>, items: TokenStream) -> TokenStream {
    let krate = krate.map_or_else(|| quote!(::dynamo_entity), ToTokens::to_token_stream);
    quote! {
        const _: () = {
            #[allow(unused_imports)]
            use #krate::{self as __de, __private::{self as __p, NotOptional as _, ThroughSerde as _}};
            #items
        };
    }
}

/// The `crate = ..` of a helper attribute that has no other option.
pub fn crate_option(attrs: &[Attribute], attribute: &str, errors: &mut Errors) -> Option<Path> {
    let mut krate = None;
    options(attrs, attribute, errors, |name, input, _| {
        if name == "crate" { assign(&mut krate, &name, input) } else { unknown(&name, &["crate"]) }
    });
    krate
}

/// Stands for a name in a const generic.
pub fn name_hash(name: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    name.hash(&mut hasher);
    hasher.finish()
}

pub fn optional(value: Option<impl ToTokens>) -> TokenStream {
    value.map_or_else(|| quote!(__p::None), |value| quote!(__p::Some(#value)))
}

/// A check of the runtime's that fails the build at `culprit`.
pub fn enforce(culprit: &dyn ToTokens, verdict: TokenStream) -> TokenStream {
    let span = culprit
        .to_token_stream()
        .into_iter()
        .next()
        .map_or_else(proc_macro2::Span::call_site, |token| token.span());
    quote::quote_spanned!(span=> const _: () = __p::enforce!(#verdict);)
}
