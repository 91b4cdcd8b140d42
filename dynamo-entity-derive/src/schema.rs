//! `derive(Schema)`.

use std::collections::HashSet;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::{
    Data, DeriveInput, Fields, Ident, LitStr, Path, Token, Type, parse::ParseStream, spanned::Spanned,
};

use crate::{
    attrs::{
        assign, assign_crate, check_index_name, check_not_empty, each_option, options, parenthesized, unknown,
    },
    errors::Errors,
    runtime::{enforce, optional, scoped},
};

/// DynamoDB's limit on the attributes that one index includes.
const MAX_INCLUDED: usize = 20;

#[derive(Default)]
struct Table {
    partition_key: Option<LitStr>,
    sort_key: Option<LitStr>,
    type_attribute: Option<LitStr>,
    untyped: bool,
    raw: bool,
    indexes: Vec<Index>,
    krate: Option<Path>,
}

struct Index {
    name: LitStr,
    partition_key: Option<LitStr>,
    sort_key: Option<LitStr>,
    projected: Option<TokenStream>,
}

impl Table {
    fn parse(input: &DeriveInput, errors: &mut Errors) -> Self {
        let mut table = Self::default();
        options(&input.attrs, "table", errors, |name, input, errors| {
            match name.to_string().as_str() {
                "pk" => assign(&mut table.partition_key, &name, input)?,
                "sk" => assign(&mut table.sort_key, &name, input)?,
                "type" => assign(&mut table.type_attribute, &name, input)?,
                "crate" => assign_crate(&mut table.krate, &name, input)?,
                "untyped" => table.untyped = true,
                "raw" => table.raw = true,
                "index" => {
                    let index = parenthesized(input, |content| Index::parse(content, errors))?;
                    if table.indexes.iter().any(|other| other.name.value() == index.name.value()) {
                        errors.at(&index.name, "this index is declared twice: join the two");
                    }
                    table.indexes.push(index);
                }
                _ => return unknown(&name, &["pk", "sk", "type", "untyped", "raw", "index", "crate"]),
            }
            Ok(())
        });
        for name in [&table.partition_key, &table.sort_key, &table.type_attribute] {
            check_not_empty(name.as_ref(), errors);
        }
        if let Some(attribute) = table.type_attribute.as_ref().filter(|_| table.untyped) {
            errors.at(attribute, "an `untyped` table has no Type attribute: remove one of the two");
        }
        table
    }
}

impl Index {
    fn parse(input: ParseStream<'_>, errors: &mut Errors) -> syn::Result<Self> {
        let name = input.parse().map_err(|error| {
            syn::Error::new(error.span(), "start with the index's name in quotes: `index(\"GSI1\", ..)`")
        })?;
        check_index_name(&name, errors);
        input.parse::<Option<Token![,]>>()?;
        let mut index = Self { name, partition_key: None, sort_key: None, projected: None };
        each_option(input, errors, |name, input, _| {
            let projected = match name.to_string().as_str() {
                "pk" => return assign(&mut index.partition_key, &name, input),
                "sk" => return assign(&mut index.sort_key, &name, input),
                "all" => quote!(__p::Projected::All),
                "keys_only" => quote!(__p::Projected::Only(&[])),
                "include" => {
                    let included = parenthesized(input, |content| {
                        content.parse_terminated(<LitStr as syn::parse::Parse>::parse, Token![,])
                    })?;
                    if included.len() > MAX_INCLUDED {
                        return Err(syn::Error::new(
                            name.span(),
                            "DynamoDB includes at most 20 attributes in an index: write `all`",
                        ));
                    }
                    quote!(__p::Projected::Only(&[#included]))
                }
                _ => return unknown(&name, &["pk", "sk", "keys_only", "include", "all"]),
            };
            match index.projected.replace(projected) {
                Some(_) => {
                    Err(syn::Error::new(name.span(), "give only one of `keys_only`, `include` and `all`"))
                }
                None => Ok(()),
            }
        });
        check_not_empty(index.partition_key.as_ref(), errors);
        check_not_empty(index.sort_key.as_ref(), errors);
        Ok(index)
    }
}

fn variants<'a>(input: &'a DeriveInput, errors: &mut Errors) -> Vec<(&'a Ident, &'a Type)> {
    let variants =
        if let Data::Enum(data) = &input.data { data.variants.iter().collect() } else { Vec::new() };
    if variants.is_empty() {
        errors.at(
            &input.ident,
            "a schema is an enum with a variant for each entity: `enum Shop { User(User), Order(Order) }`",
        );
    }
    let entity = |variant: &'a syn::Variant| match &variant.fields {
        Fields::Unnamed(fields) if fields.unnamed.len() == 1 => Some((&variant.ident, &fields.unnamed[0].ty)),
        _ => {
            errors.at(
                &variant.ident,
                format!("each variant holds one entity: write `{0}({0})`", variant.ident),
            );
            None
        }
    };
    let mut entities: Vec<(&Ident, &Type)> = variants.into_iter().filter_map(entity).collect();
    let mut seen = HashSet::new();
    for (_, repeated) in entities.extract_if(.., |(_, ty)| !seen.insert(ty.to_token_stream().to_string())) {
        errors.at(repeated, "an entity has one variant in a schema: remove this one");
    }
    entities
}

pub fn derive(input: &DeriveInput, errors: &mut Errors) -> TokenStream {
    let (table, name) = (Table::parse(input, errors), &input.ident);
    let (variants, types): (Vec<_>, Vec<_>) = variants(input, errors).into_iter().unzip();
    let Some((last_variant, last_type)) = variants.last().zip(types.last()) else {
        return TokenStream::new();
    };
    let entities: Vec<_> = types.iter().map(|ty| quote_spanned!(ty.span()=> <#ty as __de::Entity>)).collect();
    let positions = 0..variants.len() - 1;
    let checks = variants.iter().zip(&entities).enumerate().map(|(position, (variant, entity))| {
        enforce(variant, quote!(__SURVEY.variant(#position, #entity::MEMBERS)))
    });
    let index_checks = table
        .indexes
        .iter()
        .enumerate()
        .map(|(position, index)| enforce(&index.name, quote!(__SURVEY.declared_index(#position))));
    let indexes = table.indexes.iter().map(|index| {
        let (name, projected) = (&index.name, optional(index.projected.as_ref()));
        let [partition_key, sort_key] = [&index.partition_key, &index.sort_key].map(|key| optional(key.as_ref()));
        quote!(__p::IndexDecl { name: #name, partition_key: #partition_key, sort_key: #sort_key, projected: #projected })
    });
    let [partition_key, sort_key] = [&table.partition_key, &table.sort_key].map(|key| optional(key.as_ref()));
    let type_attribute = optional(
        (!table.untyped).then(|| table.type_attribute.as_ref().map_or("Type".to_owned(), LitStr::value)),
    );
    let (label, raw, count) = (name.to_string(), table.raw, types.len());
    let incomplete = (errors.count() > 0).then(|| quote!(_ => ()));
    let layout_check = enforce(name, quote!(__SURVEY.layout()));
    let items = quote! {
        const __SCHEMA: &__p::SchemaDesc = &__p::SchemaDesc {
            name: #label,
            entities: &[#(#entities::DESCRIPTION),*],
            partition_key: #partition_key,
            sort_key: #sort_key,
            type_attribute: #type_attribute,
            raw: #raw,
            indexes: &[#(#indexes),*],
        };

        static __SURVEY: __p::check::Survey<#count> = __p::check::Survey::of(__SCHEMA);

        #[automatically_derived]
        impl __de::Record for #name {
            type Entity = Self;

            fn decode(__row: &__p::Row<'_>) -> __de::Result<Self> {
                match __row.variant() {
                    #(#positions => <#types as __de::Record>::decode(__row).map(Self::#variants),)*
                    _ => <#last_type as __de::Record>::decode(__row).map(Self::#last_variant),
                }
            }
        }

        impl __de::Schema for #name {
            fn layout() -> &'static __p::Layout {
                // A program that never scans would otherwise be warned that the variants are never read.
                let _ = |__schema: &Self| match __schema { #(Self::#variants(_entity) => (),)* #incomplete };
                static __LAYOUT: __p::OnceLock<__p::Layout> = __p::OnceLock::new();
                __LAYOUT.get_or_init(|| __p::Layout::new(__SCHEMA))
            }
        }

        #[automatically_derived]
        impl __de::Holds<Self> for #name {}

        #(
            #[automatically_derived]
            impl __de::Holds<#types> for #name {}

            #[automatically_derived]
            impl ::core::convert::From<#types> for #name {
                fn from(__entity: #types) -> Self {
                    Self::#variants(__entity)
                }
            }
        )*

        #layout_check
        #(#checks)*
        #(#index_checks)*
    };
    scoped(table.krate.as_ref(), items)
}
