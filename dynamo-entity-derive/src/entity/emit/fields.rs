//! Field constants, and the function that encodes an entity with them.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Ident, spanned::Spanned};

use crate::{
    entity::model::{Entity, Role},
    field::Field,
};

pub fn constants(entity: &Entity<'_>) -> TokenStream {
    let constant = |(position, field): (usize, &Field<'_>)| {
        let (ty, has) = (field.ty, |mark| entity.has_mark(position, mark));
        let plain = if has("expires") {
            quote_spanned!(ty.span()=> __p::Codec::<#ty>::expiry())
        } else {
            quote_spanned!(ty.span()=> __p::Probe::<#ty>::CODEC)
        };
        let mut codec = field.codec(position, plain);
        let inputs = || (0..entity.inputs.len()).filter(|input| entity.inputs[*input].field == position);
        let fed: Vec<usize> =
            inputs().filter(|input| !matches!(entity.inputs[*input].role, Role::Own)).collect();
        codec.extend(match fed[..] {
            [] => None,
            [input] if entity.whole_input(position) == Some(input) => {
                Some(quote!(.feeds(__p::Feed::<#ty, #input>::WHOLE)))
            }
            _ => {
                let feeds = fed.iter().map(|input| entity.feed(*input));
                Some(quote!(.feeds(|__value, __inputs| { #(#feeds)* })))
            }
        });
        if field.serde.is_custom() && !fed.is_empty() {
            let with = field.serde.deserialize_with.as_ref();
            let deserialize =
                with.map_or_else(|| quote!(__p::Deserialize::deserialize), |with| quote!(#with));
            codec.extend(quote!(.read_back(|__stored| #deserialize(__stored).ok())));
        }
        codec.extend(
            inputs()
                .find(|input| matches!(entity.inputs[*input].role, Role::Own))
                .map(|input| quote!(.own_key(#input))),
        );
        codec.extend(has("key_only").then(|| quote!(.key_only())));
        let is_fixed =
            entity.is_in_primary_key(position) || has("version") || has("created") || has("updated");
        let role = match (has("key_only"), is_fixed) {
            (true, true) => "InPrimaryKey",
            (true, false) => "InIndexKey",
            (false, true) => "Fixed",
            (false, false) => "Plain",
        };
        field.declaration(entity.input, role, codec)
    };
    entity.fields.iter().enumerate().map(constant).collect()
}

fn encoded(field: &Field<'_>) -> TokenStream {
    let (constant, ident) = (field.constant(), field.ident);
    quote!(__p::encode(&mut __encoder, Self::#constant, &self.#ident);)
}

/// The body of `Entity::encode_key`.
pub fn encode_key(entity: &Entity<'_>) -> TokenStream {
    let is_needed = |field: &usize| entity.is_in_primary_key(*field) || entity.has_mark(*field, "version");
    let needed: Vec<_> =
        (0..entity.fields.len()).filter(is_needed).map(|field| encoded(&entity.fields[field])).collect();
    let (count, mutable) = (needed.len(), (!needed.is_empty()).then(|| quote!(mut)));
    quote! {
        let #mutable __encoder = __p::ItemEncoder::new(#count);
        #(#needed)*
        __encoder.finish()
    }
}

/// The body of `Entity::encode`.
pub fn encode(entity: &Entity<'_>) -> TokenStream {
    let (count, named) = (entity.fields.len(), entity.fields.iter().map(encoded));
    let flattened = entity.flattened.iter().map(|field| {
        let (name, ident) = (&field.name, field.ident);
        let value = field.through_serde(quote!(&self.#ident));
        let flatten = quote!(__encoder.flatten(#name, <Self as __de::Entity>::DESCRIPTION.fields, #value););
        field
            .serde
            .skip_if
            .as_ref()
            .map_or(flatten.clone(), |skip| quote!(if !#skip(&self.#ident) { #flatten }))
    });
    let version = entity.marked("version").map(|field| {
        let (ident, ty) = (entity.fields[field].ident, entity.fields[field].ty);
        let at_type = Span::call_site().located_at(ty.span());
        let ident = Ident::new_raw(&entity.fields[field].name, ident.span().located_at(at_type));
        quote_spanned!(at_type=> __p::is_version(&self.#ident);)
    });
    quote! {
        #version
        let mut __encoder = __p::ItemEncoder::new(#count);
        #(#named)*
        #(#flattened)*
        __encoder.finish()
    }
}
