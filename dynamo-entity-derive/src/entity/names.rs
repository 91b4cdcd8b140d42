//! The names of what is generated. A clash is reported, and its item dropped, before rustc meets it.

use std::collections::HashSet;

use proc_macro2::Span;
use quote::format_ident;
use syn::{Ident, ext::IdentExt};

use super::model::{Collection, Entity};
use crate::errors::Errors;

/// A `Query`'s own methods, which would win over an accessor of the same name.
const QUERY_METHODS: &[&str] = &[
    "budget",
    "clone",
    "consistent",
    "count",
    "delete_all",
    "descending",
    "earliest",
    "explain",
    "filter",
    "first",
    "full",
    "include_expired",
    "into",
    "latest",
    "limit",
    "page",
    "project",
    "send",
    "stream",
    "with_parent",
];

impl Entity<'_> {
    /// `key` and `key_fields`, or what they are renamed to.
    pub fn key_functions(&self) -> [Ident; 2] {
        let renames = &self.attrs.renames;
        [(&renames.key, "key"), (&renames.key_fields, "key_fields")]
            .map(|(rename, default)| rename.clone().unwrap_or_else(|| Ident::new(default, Span::call_site())))
    }
}

pub fn make_distinct(entity: &mut Entity<'_>, errors: &mut Errors) {
    let owner = &entity.input.ident;
    let mut taken: HashSet<String> =
        entity.key_functions().iter().map(|name| name.unraw().to_string()).collect();
    let mut is_free = |name: &Ident, errors: &mut Errors| {
        let is_free = taken.insert(name.unraw().to_string());
        if !is_free {
            errors
                .at(name, format!("`{owner}` already has a function `{name}`: start this with another name"));
        }
        is_free
    };
    for (position, path) in entity.paths.iter_mut().enumerate() {
        if !is_free(&path.name, errors) {
            path.name = format_ident!("{}_{position}", path.name);
        }
    }
    entity.uniques.retain(|unique| is_free(&unique.name, errors));
    entity.collections.retain(|collection| is_free(&collection.function, errors));
    for collection in &mut entity.collections {
        members_are_distinct(owner, collection, errors);
    }
}

fn members_are_distinct(owner: &Ident, collection: &mut Collection, errors: &mut Errors) {
    let (mut accessors, mut variants) = (HashSet::new(), HashSet::from([owner.clone()]));
    collection.members.retain(|(accessor, member)| {
        if QUERY_METHODS.iter().any(|method| accessor == method) {
            errors.at(accessor, format!("every query has a method `{accessor}`, which would hide this accessor: choose another name"));
        }
        if !accessors.insert(accessor.clone()) {
            errors.at(accessor, format!("this collection already has an accessor `{accessor}`: choose another name"));
            return false;
        }
        let variant = member.as_ref().and_then(|member| member.segments.last()).map(|last| &last.ident);
        let repeated = variant.filter(|variant| !variants.insert((*variant).clone()));
        if let Some(variant) = repeated {
            errors.at(member, format!("this collection already has a `{variant}`: list it once, or import another entity of that name with `as`"));
        }
        repeated.is_none()
    });
}
