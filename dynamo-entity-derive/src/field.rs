//! A struct's named field, and the constant that stands for it.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::{Attribute, Data, DeriveInput, Ident, Type, ext::IdentExt, spanned::Spanned};

use crate::{errors::Errors, serde_attrs::Serde};

pub struct Field<'a> {
    pub ident: &'a Ident,
    /// Without any `r#`.
    pub name: String,
    pub ty: &'a Type,
    pub attrs: &'a [Attribute],
    pub attribute: String,
    pub serde: Serde,
}

/// `None`, after reporting why, unless `input` is a struct that serde stores field by field.
pub fn fields_of<'a>(input: &'a DeriveInput, derive: &str, errors: &mut Errors) -> Option<Vec<Field<'a>>> {
    let Data::Struct(syn::DataStruct { fields: syn::Fields::Named(fields), .. }) = &input.data else {
        errors.at(&input.ident, format!("`derive({derive})` needs a struct with named fields, in braces"));
        return None;
    };
    let container = Serde::of(&input.attrs, errors);
    if let Some(option) = &container.reshaped_by {
        errors.at(option, format!("`derive({derive})` stores a struct field by field, which `{option}` would contradict: remove it"));
    }
    let field = |field: &'a syn::Field| {
        let (ident, mut serde) = (field.ident.as_ref()?, Serde::of(&field.attrs, errors));
        serde.has_default |= container.has_default || serde.skip_deserializing;
        let attribute = serde.field_name(ident, &container);
        Some(Field {
            ident,
            name: ident.unraw().to_string(),
            ty: &field.ty,
            attrs: &field.attrs,
            attribute,
            serde,
        })
    };
    Some(fields.named.iter().filter_map(field).collect())
}

impl Field<'_> {
    /// Whether it is one attribute.
    pub fn is_stored(&self) -> bool {
        !self.serde.skip_serializing && !self.serde.flatten
    }

    /// A field that is never read back has a constant only for the derive's own use.
    pub fn constant(&self) -> Ident {
        let hidden = if self.serde.skip_deserializing { "__" } else { "" };
        format_ident!("{hidden}{}", self.name.to_uppercase(), span = self.ident.span())
    }

    /// Serde's own encoding of `value`, a `&T`.
    pub fn through_serde(&self, value: TokenStream) -> TokenStream {
        let ty = self.ty;
        let serialize = self
            .serde
            .serialize_with
            .as_ref()
            .map_or_else(|| quote_spanned!(ty.span()=> __p::Serialize::serialize), |with| quote!(#with));
        quote!(#serialize(#value, __p::Codec::<#ty>::ENCODER))
    }

    /// `plain` is the codec for a field with no `with`.
    pub fn codec(&self, position: usize, plain: TokenStream) -> TokenStream {
        let Self { name, ty, attribute, serde, .. } = self;
        let encode = self.through_serde(quote!(__value));
        let mut codec = if serde.is_custom() {
            quote!(__p::Codec::<#ty>::custom(|__value| #encode, __p::Probe::<#ty>::FORM))
        } else {
            plain
        };
        codec.extend(quote!(.named(#position, #name, #attribute, __p::Probe::<#ty>::OPTIONAL)));
        let aliases = &serde.aliases;
        codec.extend((!aliases.is_empty()).then(|| quote!(.aliases(&[#(#aliases),*]))));
        codec.extend(serde.default.then(|| quote!(.defaulted())));
        codec.extend(serde.skip_if.as_ref().map(|skip| quote!(.skip_if(|__value| #skip(__value)))));
        codec
    }

    pub fn declaration(&self, owner: &DeriveInput, role: &str, codec: TokenStream) -> TokenStream {
        let (constant, ty, role) = (self.constant(), self.ty, format_ident!("{role}"));
        let vis = (!self.serde.skip_deserializing).then_some(&owner.vis);
        let doc = format!("The field `{}`, for conditions and updates.", self.name);
        quote! {
            #[doc = #doc]
            #vis const #constant: __de::Field<Self, #ty, __de::role::#role> = __de::Field::new(#codec, __de::role::#role);
        }
    }
}
