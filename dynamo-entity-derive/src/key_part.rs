//! `derive(KeyPart)`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Data, DataEnum, DataStruct, DeriveInput, Fields, Ident, Type, spanned::Spanned};

use crate::{
    errors::Errors,
    runtime::{crate_option, scoped},
    serde_attrs::Serde,
};

pub fn derive(input: &DeriveInput, errors: &mut Errors) -> TokenStream {
    let krate = crate_option(&input.attrs, "key_part", errors);
    let items = match &input.data {
        Data::Struct(DataStruct { fields: Fields::Unnamed(fields), .. }) if fields.unnamed.len() == 1 => {
            let inner = &fields.unnamed[0];
            let is_custom = Serde::of(&inner.attrs, errors).is_custom()
                || Serde::of(&input.attrs, errors).reshaped_by.is_some_and(|option| option != "transparent");
            let mut items = newtype(&input.ident, &inner.ty);
            items.extend((!is_custom).then(|| stored_as(&input.ident, &inner.ty)));
            items
        }
        Data::Enum(data) if !data.variants.is_empty() => labels(input, data, errors),
        _ => {
            errors.at(&input.ident, "`derive(KeyPart)` needs a newtype such as `struct Id(String)`, or an enum of unit variants; implement `KeyPart` by hand for anything else");
            TokenStream::new()
        }
    };
    scoped(krate.as_ref(), items)
}

fn newtype(name: &Ident, inner: &Type) -> TokenStream {
    let part = quote_spanned!(inner.span()=> <#inner as __de::KeyPart>);
    quote! {
        #[automatically_derived]
        impl __de::KeyPart for #name {
            const KIND: __de::KeyKind = #part::KIND;

            fn to_key(&self) -> __de::KeyValue {
                #part::to_key(&self.0)
            }

            fn from_key(__value: __de::KeyValue) -> __p::Option<Self> {
                #part::from_key(__value).map(Self)
            }
        }
    }
}

/// What holds of a newtype that serde writes as its inner value.
fn stored_as(name: &Ident, inner: &Type) -> TokenStream {
    // A bound under `for<'a>` may be false without an error, and then just leaves its impl out.
    quote! {
        #[automatically_derived]
        impl __p::Stored for #name where for<'a> #inner: __p::Stored, for<'a> Self: __p::Serialize {
            const FORM: __p::Form = <#inner as __p::Stored>::FORM;
            const RESPELL: __p::Option<__p::Respell> = <#inner as __p::Stored>::RESPELL;

            fn store(&self) -> __p::StdResult<__p::AttributeValue, __p::Fault> {
                __p::store_newtype(self, &self.0)
            }
        }

        #[automatically_derived]
        impl __de::Ordered for #name where for<'a> #inner: __de::Ordered {
            const SORTS_AS_TEXT: __p::bool = <#inner as __de::Ordered>::SORTS_AS_TEXT;
        }

        #[automatically_derived]
        impl __de::Numeric for #name where for<'a> #inner: __de::Numeric {
            const LIMITS: __p::Option<(::core::primitive::i128, ::core::primitive::u128)> = <#inner as __de::Numeric>::LIMITS;
        }
    }
}

fn labels(input: &DeriveInput, data: &DataEnum, errors: &mut Errors) -> TokenStream {
    let container = Serde::of(&input.attrs, errors);
    let (mut variants, mut labels) = (Vec::new(), Vec::new());
    for variant in &data.variants {
        let label = Serde::of(&variant.attrs, errors).variant_name(&variant.ident, &container);
        if !matches!(variant.fields, Fields::Unit) {
            errors.at(
                &variant.fields,
                "a key holds only a variant's name: remove its fields, or implement `KeyPart` by hand",
            );
        } else if labels.contains(&label) {
            errors.at(&variant.ident, format!("two variants are both written as `{label}`: rename one"));
        }
        variants.push(&variant.ident);
        labels.push(label);
    }
    let readable =
        data.variants.iter().zip(&labels).filter(|(variant, _)| matches!(variant.fields, Fields::Unit));
    let (read_variants, read_labels): (Vec<_>, Vec<_>) =
        readable.map(|(variant, label)| (&variant.ident, label)).unzip();
    let name = &input.ident;
    quote! {
        #[automatically_derived]
        impl __de::KeyPart for #name {
            const KIND: __de::KeyKind = __de::KeyKind::Label(&[#(#labels),*]);

            fn to_key(&self) -> __de::KeyValue {
                __de::KeyValue::text(match self { #(Self::#variants { .. } => #labels,)* })
            }

            fn from_key(__value: __de::KeyValue) -> __p::Option<Self> {
                match __value.into_text()?.as_str() {
                    #(#read_labels => __p::Some(Self::#read_variants),)*
                    _ => __p::None,
                }
            }
        }

        #[automatically_derived]
        impl __p::Stored for #name where for<'a> Self: __p::Serialize {
            const FORM: __p::Form = __p::Form::Text;
        }
    }
}
