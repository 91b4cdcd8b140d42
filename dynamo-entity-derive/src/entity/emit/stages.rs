//! For each access path, the type whose methods narrow its sort key, one field after another.

use heck::ToUpperCamelCase;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Ident, LitStr, ext::IdentExt};

use super::description;
use crate::{
    entity::model::{AccessPath, Entity, Home, Piece},
    field::inherent_lints,
    runtime::name_hash,
};

/// A field of the sort key that the partition's arguments leave open.
pub struct Step {
    input: usize,
    /// Which of the path's sort attributes.
    pub attribute: usize,
    /// Which piece of its template; `None` for a field that is the attribute.
    pub piece: Option<usize>,
}

pub fn steps(path: &AccessPath) -> Vec<Step> {
    let mut steps = Vec::new();
    for (attribute, key) in path.sort.iter().enumerate() {
        if let Home::Own(input, _) = key.home {
            steps.push(Step { input, attribute, piece: None });
        }
        steps.extend(key.pieces.iter().enumerate().filter_map(|(at, piece)| match piece {
            Piece::Part(part) if !part.bound => Some(Step { input: part.input, attribute, piece: Some(at) }),
            _ => None,
        }));
    }
    steps
}

pub fn index_hash(path: &AccessPath) -> u64 {
    name_hash(&path.index.as_ref().map(LitStr::value).unwrap_or_default())
}

pub fn consistency(path: &AccessPath) -> TokenStream {
    if path.index.is_none() || path.local {
        quote!(__de::stage::Strong)
    } else {
        quote!(__de::stage::Eventual)
    }
}

fn stage_name(entity: &Entity<'_>, path: &AccessPath) -> Ident {
    format_ident!("{}{}Stage", entity.input.ident, path.name.unraw().to_string().to_upper_camel_case())
}

fn at_depth(
    entity: &Entity<'_>,
    path: &AccessPath,
    depth: usize,
    record: &TokenStream,
    parent: &TokenStream,
) -> TokenStream {
    let (name, consistency) = (stage_name(entity, path), consistency(path));
    if depth < steps(path).len() {
        quote!(#name<#depth, #record, #parent>)
    } else {
        quote!(__de::stage::Settled<#consistency, #parent>)
    }
}

pub fn first(entity: &Entity<'_>, path: usize, record: &TokenStream, parent: &TokenStream) -> TokenStream {
    at_depth(entity, &entity.paths[path], 0, record, parent)
}

/// Declares a stage. `generics` and `arguments` are its parameters as declared and as used.
pub fn declaration(
    name: &Ident,
    generics: TokenStream,
    arguments: TokenStream,
    marker: TokenStream,
    consistency: TokenStream,
    parent: TokenStream,
) -> TokenStream {
    quote! {
        /// The methods by which a query of this path is narrowed.
        #[allow(missing_debug_implementations, unreachable_pub, unnameable_types)]
        pub struct #name<#generics>(__p::Spec, __p::PhantomData<fn() -> #marker>);

        #[automatically_derived]
        impl<#generics> __de::stage::Stage for #name<#arguments> {
            type Consistency = #consistency;
            type Parent = #parent;

            fn wrap(__spec: __p::Spec) -> Self {
                Self(__spec, __p::PhantomData)
            }

            fn unwrap(self) -> __p::Spec {
                self.0
            }

            fn spec(&self) -> &__p::Spec {
                &self.0
            }
        }

        #[automatically_derived]
        impl<#generics> __de::stage::Specific for #name<#arguments> {}
    }
}

pub fn stages(entity: &Entity<'_>) -> TokenStream {
    let (owner, lints, mut items) = (&entity.input.ident, inherent_lints(), TokenStream::new());
    let (record, parent) = (quote!(__T), quote!(__P));
    for (position, path) in entity.paths.iter().enumerate() {
        let (name, steps) = (stage_name(entity, path), steps(path));
        if !steps.is_empty() {
            let generics = quote!(const __DEPTH: __p::usize, __T, __P);
            items.extend(declaration(
                &name,
                generics,
                quote!(__DEPTH, __T, __P),
                quote!((__T, __P)),
                consistency(path),
                parent.clone(),
            ));
        }
        for (depth, step) in steps.iter().enumerate() {
            let key = sort_key(entity, position, step);
            let ordered = step.piece.map_or(quote!(true), |piece| quote!(#key.has_ranges(#piece)));
            let piece = step.piece.unwrap_or_default();
            let methods = [
                equal_method(entity, step, &at_depth(entity, path, depth + 1, &record, &parent)),
                range_method(entity, step, &record, ordered),
                prefix_method(entity, step, quote!(#key.has_prefixes(#piece))),
            ];
            items.extend(quote!(#lints impl<__T, __P> #name<#depth, __T, __P> { #(#methods)* }));
        }
        if entity.paths.iter().filter(|other| other.is_on(path.index.as_ref())).count() == 1 {
            let (hash, stage) = (index_hash(path), first(entity, position, &record, &parent));
            items.extend(quote! {
                #[automatically_derived]
                #[diagnostic::do_not_recommend]
                impl __de::stage::Member<#hash> for #owner {
                    type Stage<__T, __P> = #stage;
                }
            });
        }
    }
    items
}

pub fn sort_key(entity: &Entity<'_>, path: usize, step: &Step) -> TokenStream {
    let (description, attribute) = (description::of(entity), step.attribute);
    quote!(#description.paths[#path].sort[#attribute])
}

fn method_name(entity: &Entity<'_>, step: &Step, suffix: &str) -> Ident {
    format_ident!("{}_{suffix}", entity.input_name(step.input).replace('.', "_"))
}

/// Turns a `&T` into the runtime's `Result<KeyValue>`.
fn converter(entity: &Entity<'_>, step: &Step, own_method: TokenStream) -> TokenStream {
    let (constant, key_input) = (entity.field_constant(step.input), entity.argument_input(step.input));
    match step.piece {
        Some(_) => quote!(#key_input::key_value),
        None => quote!(|__value| #constant.#own_method(__value)),
    }
}

fn equal_method(entity: &Entity<'_>, step: &Step, next: &TokenStream) -> TokenStream {
    let (vis, name, ty) =
        (&entity.input.vis, method_name(entity, step, "eq"), entity.argument_type(step.input));
    let convert = converter(entity, step, quote!(codec.key_value));
    let doc = format!(
        "Reads only the items whose `{}` is `value`. The next field can then be narrowed.",
        entity.input_name(step.input)
    );
    quote! {
        #[doc = #doc]
        #vis fn #name(&self, value: impl __de::Arg<#ty>) -> __de::Query<__T, #next> {
            __de::Query::from_spec(self.0.equal::<#ty>(__de::Arg::into_value(value), #convert))
        }
    }
}

pub fn range_method(
    entity: &Entity<'_>,
    step: &Step,
    record: &TokenStream,
    ordered: TokenStream,
) -> TokenStream {
    let (vis, name, ty) =
        (&entity.input.vis, method_name(entity, step, "in"), entity.argument_type(step.input));
    let convert = converter(entity, step, quote!(sort_bound));
    let bound = step.piece.is_none().then(|| quote!(where for<'a> #ty: __de::Ordered));
    let doc = format!("Reads only the items whose `{}` is in `range`.", entity.input_name(step.input));
    quote! {
        #[doc = #doc]
        #vis fn #name(&self, range: impl __de::KeyRange<#ty, { #ordered }>) -> __de::Query<#record, Self> #bound {
            __de::Query::from_spec(self.0.range::<#ty>(range.into_bounds(), #convert))
        }
    }
}

fn prefix_method(entity: &Entity<'_>, step: &Step, is_text: TokenStream) -> TokenStream {
    let (vis, name) = (&entity.input.vis, method_name(entity, step, "starts_with"));
    let doc = format!("Reads only the items whose `{}` starts with `prefix`.", entity.input_name(step.input));
    quote! {
        #[doc = #doc]
        #vis fn #name(&self, prefix: impl __de::KeyPrefix<{ #is_text }>) -> __de::Query<__T, Self> {
            __de::Query::from_spec(self.0.starts_with(prefix.as_prefix()))
        }
    }
}
