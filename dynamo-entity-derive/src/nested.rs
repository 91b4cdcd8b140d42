//! `derive(Fields)`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{DeriveInput, spanned::Spanned};

use crate::{
    errors::Errors,
    field::{Field, fields_of},
    runtime::{crate_option, name_hash, scoped},
};

pub fn derive(input: &DeriveInput, errors: &mut Errors) -> TokenStream {
    let krate = crate_option(&input.attrs, "fields", errors);
    let fields = fields_of(input, "Fields", errors).unwrap_or_default();
    let readable = || fields.iter().filter(|field| field.is_stored() && !field.serde.skip_deserializing);
    let owner = &input.ident;
    let constants = readable().map(|field| {
        let ty = field.ty;
        let codec =
            field.codec(0, quote_spanned!(ty.span()=> __p::Codec::<#ty>::serde(__p::Probe::<#ty>::FORM)));
        field.declaration(input, "Inner", codec)
    });
    let reaches = readable().map(|Field { ident, name, ty, .. }| {
        let hash = name_hash(name);
        quote! {
            #[automatically_derived]
            impl __p::Reach<#hash> for #owner {
                type Field = #ty;

                fn reach(&self) -> __p::Option<&#ty> {
                    __p::Some(&self.#ident)
                }
            }
        }
    });
    scoped(krate.as_ref(), quote!(impl #owner { #(#constants)* } #(#reaches)*))
}
