//! A collection's enum, and the stage with an accessor for each member.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::{Ident, Path, spanned::Spanned};

use super::{description, stages};
use crate::{
    entity::model::{Collection, Entity},
    field::inherent_lints,
    runtime::enforce,
};

fn others(collection: &Collection) -> impl Iterator<Item = &Path> {
    collection.members.iter().filter_map(|(_, member)| member.as_ref())
}

fn described(member: &Path) -> TokenStream {
    quote_spanned!(member.span()=> <#member as __de::Entity>::DESCRIPTION)
}

/// The descriptions of the members other than the declaring entity.
pub fn members(collection: &Collection) -> Vec<TokenStream> {
    others(collection).map(described).collect()
}

pub fn stage_name(collection: &Collection) -> Ident {
    format_ident!("{}Stage", collection.enum_name)
}

/// Each variant's name and entity, the declaring one first.
fn variants(entity: &Entity<'_>, collection: &Collection) -> (Vec<Ident>, Vec<Path>) {
    let types = [entity.input.ident.clone().into()].into_iter().chain(others(collection).cloned());
    types.filter_map(|ty: Path| Some((ty.segments.last()?.ident.clone(), ty))).unzip()
}

pub fn declaration(entity: &Entity<'_>, collection: &Collection) -> TokenStream {
    let (vis, name, (variants, types)) =
        (&entity.input.vis, &collection.enum_name, variants(entity, collection));
    let doc = format!("An item of the collection `{}::{}`.", entity.input.ident, collection.function);
    let docs = variants.iter().map(|variant| format!("An item that is a `{variant}`."));
    quote! {
        #[doc = #doc]
        #[allow(dead_code, private_interfaces, clippy::large_enum_variant, clippy::enum_variant_names)]
        #vis enum #name {
            #(#[doc = #docs] #variants(#types),)*
        }
    }
}

pub fn impls(entity: &Entity<'_>, collection: &Collection) -> TokenStream {
    let (owner, name, (variants, types)) =
        (&entity.input.ident, &collection.enum_name, variants(entity, collection));
    let (member_variants, member_types) = (&variants[1..], &types[1..]);
    let (labels, descriptions) = (variants.iter().map(Ident::to_string), members(collection));
    let (description, path) = (description::of(entity), collection.path);
    let checks = others(collection).zip(&descriptions).map(|(member, described)| {
        enforce(member, quote!(__p::check::member(&#description.paths[#path], #described)))
    });
    let stage = stage(entity, collection);
    // A bound under `for<'a>` may be false without an error, and then just leaves its impl out.
    quote! {
        #[automatically_derived]
        impl __de::Record for #name {
            type Entity = #owner;

            fn decode(__row: &__p::Row<'_>) -> __de::Result<Self> {
                #(if __row.is(#descriptions) {
                    return <#member_types as __de::Record>::decode(__row).map(Self::#member_variants);
                })*
                <#owner as __de::Record>::decode(__row).map(Self::#owner)
            }
        }

        #[automatically_derived]
        impl ::core::fmt::Debug for #name where #(for<'a> #types: ::core::fmt::Debug,)* {
            fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                match self { #(Self::#variants(__item) => __f.debug_tuple(#labels).field(__item).finish(),)* }
            }
        }

        #[automatically_derived]
        impl ::core::clone::Clone for #name where #(for<'a> #types: ::core::clone::Clone,)* {
            fn clone(&self) -> Self {
                match self { #(Self::#variants(__item) => Self::#variants(::core::clone::Clone::clone(__item)),)* }
            }
        }

        #[automatically_derived]
        impl ::core::cmp::PartialEq for #name where #(for<'a> #types: ::core::cmp::PartialEq,)* {
            fn eq(&self, __other: &Self) -> __p::bool {
                match self { #(Self::#variants(__mine) => ::core::matches!(__other, Self::#variants(__theirs) if __mine == __theirs),)* }
            }
        }

        #stage
        #(#checks)*
    }
}

fn stage(entity: &Entity<'_>, collection: &Collection) -> TokenStream {
    let (owner, vis, name, lints) =
        (&entity.input.ident, &entity.input.vis, stage_name(collection), inherent_lints());
    let (path, enum_name) = (&entity.paths[collection.path], &collection.enum_name);
    let declaration =
        stages::declaration(&name, quote!(), quote!(), quote!(()), stages::consistency(path), quote!(()));
    let has_parent = collection.members.iter().all(|(_, member)| member.is_some());
    let (parent, hash) = (if has_parent { quote!(#owner) } else { quote!(()) }, stages::index_hash(path));
    let accessors = collection.members.iter().map(|(accessor, member)| {
        let member = member.clone().unwrap_or_else(|| owner.clone().into());
        let (described, doc) = (described(&member), format!("Reads only the collection's `{accessor}`."));
        let stage =
            quote_spanned!(member.span()=> <#member as __de::stage::Member<#hash>>::Stage<#member, #parent>);
        quote! {
            #[doc = #doc]
            #vis fn #accessor(&self) -> __de::Query<#member, #stage> {
                __de::Query::from_spec(self.0.member(#described))
            }
        }
    });
    let range = stages::steps(path).first().map(|step| {
        let (key, piece, members) = (
            stages::sort_key(entity, collection.path, step),
            step.piece.unwrap_or_default(),
            members(collection),
        );
        let (description, index) = (description::of(entity), crate::runtime::optional(path.index.as_ref()));
        let together =
            quote!(__p::check::ranged_together(&#key, #piece, #index, &[#description, #(#members),*]));
        stages::range_method(entity, step, &quote!(#enum_name), together)
    });
    quote!(#declaration #lints impl #name { #(#accessors)* #range })
}
