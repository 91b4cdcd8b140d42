//! How emitted code reaches the runtime crate.

use std::hash::{DefaultHasher, Hash, Hasher};

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Attribute, Path};

use crate::{
    attrs::{assign_crate, options, unknown},
    errors::Errors,
};

/// Puts `items` in a scope of their own, where `__de` is the runtime and `__p` its private module.
pub fn scoped(krate: Option<&Path>, items: TokenStream) -> TokenStream {
    let krate = krate.map_or_else(|| quote!(::dynamo_entity), ToTokens::to_token_stream);
    // Not every generated item is used, and a field's type may be less visible than its struct.
    quote! {
        #[allow(dead_code, deprecated, private_bounds, private_interfaces, unused_imports, unused_qualifications)]
        #[allow(clippy::needless_update, clippy::too_many_arguments, clippy::type_complexity)]
        const _: () = {
            use #krate::{self as __de, __private::{self as __p, NotOptional as _, ThroughSerde as _}};
            #items
        };
    }
}

/// The `crate = ..` of a helper attribute that has no other option.
pub fn crate_option(attrs: &[Attribute], attribute: &str, errors: &mut Errors) -> Option<Path> {
    let mut krate = None;
    options(attrs, attribute, errors, |name, input, _| {
        if name == "crate" { assign_crate(&mut krate, &name, input) } else { unknown(&name, &["crate"]) }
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
    enforce_first([(culprit, verdict)])
}

/// Checks of which only the first to fail is reported, which is quicker to compile.
pub fn enforce_first<'a>(checks: impl IntoIterator<Item = (&'a dyn ToTokens, TokenStream)>) -> TokenStream {
    let calls = checks.into_iter().map(|(culprit, verdict)| {
        let spans: Vec<Span> = culprit.to_token_stream().into_iter().map(|token| token.span()).collect();
        let [first, last] =
            [spans.first(), spans.last()].map(|span| span.copied().unwrap_or_else(Span::call_site));
        let (function, arguments) =
            (quote_spanned!(first=> __p::check::enforce), quote_spanned!(last=> (#verdict)));
        quote!(#function #arguments;)
    });
    quote!(const _: () = { #(#calls)* };)
}
