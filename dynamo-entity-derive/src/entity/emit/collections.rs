//! A collection's enum, and the stage with an accessor for each member.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::{Ident, Path, ext::IdentExt, spanned::Spanned};

use super::{description, stages};
use crate::{
    entity::model::{Collection, Entity},
    runtime::{enforce, optional},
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

pub fn description(entity: &Entity<'_>, collection: &Collection) -> TokenStream {
    let (name, index) =
        (collection.function.unraw().to_string(), optional(entity.paths[collection.path].index.as_ref()));
    let members = collection.members.iter().map(|(accessor, member)| {
        let member = member
            .as_ref()
            .and_then(|member| member.segments.last())
            .map_or(&entity.input.ident, |last| &last.ident);
        let [accessor, member] = [accessor, member].map(|name| name.unraw().to_string());
        quote!((#accessor, #member))
    });
    quote!(__p::CollectionDesc { name: #name, index: #index, members: &[#(#members),*] })
}

pub fn stage_name(collection: &Collection) -> Ident {
    format_ident!("__{}Stage", collection.enum_name)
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
        #[allow(dead_code, private_interfaces, clippy::module_name_repetitions, clippy::large_enum_variant, clippy::enum_variant_names)]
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
        enforce(member, quote!(__p::check::member(#description, #path, #described)))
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
    let (owner, vis, name) = (&entity.input.ident, &entity.input.vis, stage_name(collection));
    let (path, enum_name) = (&entity.paths[collection.path], &collection.enum_name);
    let declaration =
        stages::declaration(&name, Default::default(), quote!(()), stages::consistency(path), quote!(()));
    let has_parent = collection.members.iter().all(|(_, member)| member.is_some());
    let (parent, hash) = (if has_parent { quote!(#owner) } else { quote!(()) }, stages::index_hash(path));
    let accessors = collection.members.iter().map(|(accessor, member)| {
        let member = member.clone().unwrap_or_else(|| owner.clone().into());
        let (described, doc) = (described(&member), format!("Reads only the collection's `{accessor}`."));
        // One span throughout makes a member that is not on the index one error.
        let (mut hash, spec) = (Literal::u64_suffixed(hash), quote!(self.0.member(#described)));
        hash.set_span(member.span());
        let body = quote_spanned!(member.span()=> __de::Query::from_spec(#spec));
        let stage =
            quote_spanned!(member.span()=> <#member as __de::stage::Member<#hash>>::Stage<#member, #parent>);
        let query = quote_spanned!(member.span()=> __de::Query<#member, #stage>);
        quote! {
            #[doc = #doc]
            #vis fn #accessor(&self) -> #query {
                #body
            }
        }
    });
    let range = stages::steps(entity, collection.path).first().map(|step| {
        let (key, piece, members) =
            (stages::sort_key(entity, step), step.piece.unwrap_or_default(), members(collection));
        let (description, index) = (description::of(entity), optional(path.index.as_ref()));
        let together =
            quote!(__p::check::ranged_together(&#key, #piece, #index, &[#description, #(#members),*]));
        stages::range_method(
            entity,
            step,
            &quote!(#enum_name),
            quote!(for<'a> __p::StartAlike<{ #together }>: __p::SharesRanges),
        )
    });
    quote!(#declaration impl #name { #(#accessors)* #range })
}
