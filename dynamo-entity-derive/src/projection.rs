//! `derive(Projection)`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{DeriveInput, Path, Type, spanned::Spanned};

use crate::{
    attrs::{assign, assign_crate, options, unknown},
    errors::Errors,
    field::{Field, fields_of},
    runtime::{enforce, scoped},
};

pub fn derive(input: &DeriveInput, errors: &mut Errors) -> TokenStream {
    let (mut entity, mut krate) = (None::<Type>, None::<Path>);
    options(&input.attrs, "projection", errors, |name, input, _| match name.to_string().as_str() {
        "of" => assign(&mut entity, &name, input),
        "crate" => assign_crate(&mut krate, &name, input),
        _ => unknown(&name, &["of", "crate"]),
    });
    let mut fields = fields_of(input, "Projection", errors).unwrap_or_default();
    let Some(entity) = entity else {
        if errors.count() == 0 {
            errors.at(&input.ident, "say whose projection this is: add `#[projection(of = TheEntity)]`");
        }
        return TokenStream::new();
    };
    for flattened in fields.extract_if(.., |field| field.serde.flatten) {
        errors.at(flattened.ident, "a projection names each of its fields: list them in place of `flatten`");
    }
    fields.retain(|field| !field.serde.skip_deserializing);
    let in_entity = |field: &Field<'_>| {
        let (constant, ty) = (field.constant(), field.ty);
        quote_spanned!(ty.span()=> <#entity>::#constant.projected::<#ty>())
    };
    let described = fields.iter().map(|field| {
        let (desc, serde_name, defaulted) = (in_entity(field), &field.attribute, field.serde.default);
        quote!(__p::ProjectedField { field: #desc.position, serde_name: #serde_name, defaulted: #defaulted })
    });
    let checks = fields.iter().map(|field| {
        let (desc, custom) = (in_entity(field), field.serde.is_custom());
        enforce(field.ident, quote!(__p::check::projected_like(&#desc, #custom)))
    });
    let constants = fields.iter().map(Field::constant);
    let name = &input.ident;
    // The entity's own constants win over the trait's, which are left for the fields that it lacks.
    let items = quote! {
        trait __Lacks {
            #(const #constants: __de::Field<#entity, __p::NoSuchField> = __p::NoSuchField::field();)*
        }

        impl __Lacks for #entity {}

        #[automatically_derived]
        impl __de::Record for #name {
            type Entity = #entity;
            const PROJECTION: __p::Option<&'static [__p::ProjectedField]> = __p::Some(&[#(#described),*]);

            fn decode(__row: &__p::Row<'_>) -> __de::Result<Self> {
                __row.decode::<#name>(<Self as __de::Record>::PROJECTION)
            }
        }

        #[automatically_derived]
        impl __de::Single for #name {}

        #[automatically_derived]
        impl __de::Projection for #name {}

        #(#checks)*
    };
    scoped(krate.as_ref(), items)
}
