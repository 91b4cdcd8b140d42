//! The functions that start an operation: keys, queries, collections and lookups.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::{collections, description, stages};
use crate::entity::model::{AccessPath, Entity, Role};

pub fn functions(entity: &Entity<'_>) -> TokenStream {
    let (vis, description) = (&entity.input.vis, description::of(entity));
    let mut functions = key_functions(entity);
    for (position, path) in entity.paths.iter().enumerate() {
        let (name, (parameters, args)) = (&path.name, entity.parameters(path.partition.iter()));
        let record = path.projection.as_ref().map_or(quote!(Self), |projection| quote!(#projection));
        let stage = stages::first(entity, position, &record, &quote!(()));
        let doc = format!("Queries this entity in {}.", partition_of(path));
        functions.extend(quote! {
            #[doc = #doc]
            #vis fn #name(#parameters) -> __de::Query<#record, #stage> {
                #args.query::<Self, _, _>(#position)
            }
        });
    }
    for collection in &entity.collections {
        let (name, enum_name, position, path) =
            (&collection.function, &collection.enum_name, collection.path, &entity.paths[collection.path]);
        let ((parameters, args), members) =
            (entity.parameters(path.partition.iter()), collections::members(collection));
        let stage = collections::stage_name(collection);
        let doc = format!("Queries every member of the collection in {}.", partition_of(path));
        functions.extend(quote! {
            #[doc = #doc]
            #vis fn #name(#parameters) -> __de::Query<#enum_name, #stage> {
                __de::Query::from_spec(__p::Spec::new(#description, #position, #args, const { &[#(#members),*] }))
            }
        });
    }
    for (position, unique) in entity.uniques.iter().enumerate().filter(|(_, unique)| unique.owned) {
        let (name, (parameters, args)) = (&unique.name, entity.parameters([&unique.key].into_iter()));
        let doc =
            format!("Reads, consistently, the item that holds the unique value `{}`.", unique.key.source);
        functions.extend(quote! {
            #[doc = #doc]
            #vis fn #name(#parameters) -> __de::Lookup<Self> {
                __de::Lookup::new(#position, #args)
            }
        });
    }
    functions
}

fn partition_of(path: &AccessPath) -> String {
    let sources: Vec<&str> = path.partition.iter().map(|key| key.source.as_str()).collect();
    let place =
        path.index.as_ref().map_or("the table".to_owned(), |index| format!("the index `{}`", index.value()));
    format!("the partition `{}` of {place}", sources.join(", "))
}

fn key_functions(entity: &Entity<'_>) -> TokenStream {
    let vis = &entity.input.vis;
    let [key, key_fields] = entity.key_functions();
    let (parameters, args) = entity.parameters(entity.paths[0].keys());
    let (types, values): (Vec<_>, Vec<_>) = (entity.arguments(entity.paths[0].keys()).into_iter())
        .map(|input| match entity.inputs[input].role {
            Role::Own if entity.fields[entity.inputs[input].field].serde.is_custom() => {
                (quote!(__p::AttributeValue), quote!(__key.stored(#input)))
            }
            Role::Own => (entity.argument_type(input), quote!(__key.own(#input))),
            _ => {
                let key_input = entity.argument_input(input);
                (
                    entity.argument_type(input),
                    quote!(__p::key_field(__key, #input, #key_input::from_key_value)),
                )
            }
        })
        .unzip();
    let bindings: Vec<_> = (0..values.len()).map(|position| format_ident!("__value{position}")).collect();
    let otherwise = (!values.is_empty()).then(|| quote!(_ => __p::None));
    let sources: Vec<String> = entity.paths[0].keys().map(|key| format!("`{}`", key.source)).collect();
    let doc = format!("The key of one item: {}.", sources.join(", "));
    quote! {
        #[doc = #doc]
        #vis fn #key(#parameters) -> __de::Key<Self> {
            #args.key()
        }

        /// The values that a key was made from, in the order of its arguments.
        #vis fn #key_fields(__key: &__de::Key<Self>) -> __p::Option<(#(#types,)*)> {
            match (#(#values,)*) {
                (#(__p::Some(#bindings),)*) => __p::Some((#(#bindings,)*)),
                #otherwise
            }
        }
    }
}
