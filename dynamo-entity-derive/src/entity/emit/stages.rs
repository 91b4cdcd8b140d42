//! The type whose methods narrow a sort key, one field after another.
//!
//! An entity has one, `Stage<INPUT, Allows, T, Next>`, with methods for each input that is in some
//! sort key. A path is a chain of them that ends in `Settled`.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use syn::{Ident, LitStr, ext::IdentExt};

use super::description;
use crate::{
    entity::{
        model::{AccessPath, Entity, Home, Piece},
        template::Format,
    },
    runtime::name_hash,
};

/// A field of the sort key that the partition's arguments leave open.
pub struct Step {
    input: usize,
    path: usize,
    /// Which of the path's sort attributes.
    pub attribute: usize,
    /// Which piece of its template; `None` for a field that is the attribute.
    pub piece: Option<usize>,
}

pub fn steps(entity: &Entity<'_>, path: usize) -> Vec<Step> {
    let mut steps = Vec::new();
    for (attribute, key) in entity.paths[path].sort.iter().enumerate() {
        if let Home::Own(input, _) = key.home {
            steps.push(Step { input, path, attribute, piece: None });
        }
        steps.extend(key.pieces.iter().enumerate().filter_map(|(at, piece)| match piece {
            Piece::Part(part) if !part.bound => {
                Some(Step { input: part.input, path, attribute, piece: Some(at) })
            }
            _ => None,
        }));
    }
    steps
}

impl Step {
    /// All that decides how the step can be narrowed.
    fn shape(&self, entity: &Entity<'_>) -> (usize, Option<Format>, [bool; 3]) {
        let (key, at) = (&entity.paths[self.path].sort[self.attribute], self.piece.unwrap_or_default());
        let format = if let Some(Piece::Part(part)) = key.pieces.get(at) { Some(part.format) } else { None };
        (self.input, format, [key.sorted, key.pieces.len() == 1, at + 1 == key.pieces.len()])
    }
}

/// The first step of each shape. Asking the runtime what a step allows is slow to compile.
fn distinct_steps(entity: &Entity<'_>) -> Vec<Step> {
    let mut distinct: Vec<Step> = Vec::new();
    for step in (0..entity.paths.len()).flat_map(|path| steps(entity, path)) {
        if distinct.iter().all(|known| known.shape(entity) != step.shape(entity)) {
            distinct.push(step);
        }
    }
    distinct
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

/// The underscores keep it from hiding a type of the user's, such as an `OrderStage`.
fn stage_name(entity: &Entity<'_>) -> Ident {
    format_ident!("__{}Stage", entity.input.ident.unraw())
}

/// The stage that a query of `path` starts at.
pub fn first(entity: &Entity<'_>, path: usize, record: &TokenStream, parent: &TokenStream) -> TokenStream {
    let (distinct, consistency) = (distinct_steps(entity), consistency(&entity.paths[path]));
    let settled = quote!(__de::stage::Settled<#consistency, #parent>);
    steps(entity, path).iter().rfold(settled, |next, step| {
        let alias = distinct.iter().take_while(|known| known.shape(entity) != step.shape(entity)).count();
        let alias = format_ident!("__Step{alias}");
        quote!(#alias<#record, #next>)
    })
}

/// Declares a stage. `generics` and `arguments` are its parameters as declared and as used.
pub fn declaration(
    name: &Ident,
    (generics, arguments): (TokenStream, TokenStream),
    marker: TokenStream,
    consistency: TokenStream,
    parent: TokenStream,
) -> TokenStream {
    quote! {
        /// The methods by which a query is narrowed.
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
    let (name, description, distinct) = (stage_name(entity), description::of(entity), distinct_steps(entity));
    let generics = (
        quote!(const __INPUT: __p::usize, __A, __T, __N: __de::stage::Stage),
        quote!(__INPUT, __A, __T, __N),
    );
    let mut items = TokenStream::new();
    if !distinct.is_empty() {
        let (consistency, parent) = (quote!(__N::Consistency), quote!(__N::Parent));
        items = declaration(&name, generics, quote!((__A, __T, __N)), consistency, parent);
    }
    for (position, step) in distinct.iter().enumerate() {
        let Step { path, attribute, .. } = step;
        let (alias, piece) = (format_ident!("__Step{position}"), step.piece.unwrap_or_default());
        let input = Literal::usize_unsuffixed(step.input);
        items.extend(quote! {
            type #alias<__T, __N> = #name<#input, __p::Allows<{ __p::ways(#description, #path, #attribute, #piece) }>, __T, __N>;
        });
        if distinct[..position].iter().all(|earlier| earlier.input != step.input) {
            let range = range_method(entity, step, &quote!(__T), quote!(__A: __p::HasRanges));
            let (equal, prefix) = (equal_method(entity, step), prefix_method(entity, step));
            items.extend(
                quote!(impl<__A, __T, __N: __de::stage::Stage> #name<#input, __A, __T, __N> { #equal #range #prefix }),
            );
        }
    }
    items.extend((0..entity.paths.len()).filter_map(|path| as_member(entity, path)));
    items
}

/// Lets a collection on the path's index reach its stage.
fn as_member(entity: &Entity<'_>, position: usize) -> Option<TokenStream> {
    let (owner, path) = (&entity.input.ident, &entity.paths[position]);
    let (hash, stage) = (index_hash(path), first(entity, position, &quote!(__T), &quote!(__P)));
    (entity.paths.iter().filter(|other| other.is_on(path.index.as_ref())).count() == 1).then(|| {
        quote! {
            #[automatically_derived]
            impl __de::stage::Member<#hash> for #owner {
                type Stage<__T, __P> = #stage;
            }
        }
    })
}

pub fn sort_key(entity: &Entity<'_>, Step { path, attribute, .. }: &Step) -> TokenStream {
    let description = description::of(entity);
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

fn equal_method(entity: &Entity<'_>, step: &Step) -> TokenStream {
    let (vis, name, ty) =
        (&entity.input.vis, method_name(entity, step, "eq"), entity.argument_type(step.input));
    let convert = converter(entity, step, quote!(codec.key_value));
    let doc = format!(
        "Reads only the items whose `{}` is `value`. The next field can then be narrowed.",
        entity.input_name(step.input)
    );
    quote! {
        #[doc = #doc]
        #vis fn #name(&self, value: impl __de::Arg<#ty>) -> __de::Query<__T, __N> {
            __p::equal(&self.0, #convert, value)
        }
    }
}

/// `allowed` is the bound under which the method can be called.
pub fn range_method(
    entity: &Entity<'_>,
    step: &Step,
    record: &TokenStream,
    allowed: TokenStream,
) -> TokenStream {
    let (vis, name, ty) =
        (&entity.input.vis, method_name(entity, step, "in"), entity.argument_type(step.input));
    let convert = converter(entity, step, quote!(sort_bound));
    let ordered = step.piece.is_none().then(|| quote!(for<'a> #ty: __de::Ordered));
    let doc = format!("Reads only the items whose `{}` is in `range`.", entity.input_name(step.input));
    quote! {
        #[doc = #doc]
        #vis fn #name(&self, range: impl __de::KeyRange<#ty>) -> __de::Query<#record, Self> where #allowed, #ordered {
            __p::range(&self.0, #convert, range)
        }
    }
}

fn prefix_method(entity: &Entity<'_>, step: &Step) -> TokenStream {
    let (vis, name) = (&entity.input.vis, method_name(entity, step, "starts_with"));
    let doc = format!("Reads only the items whose `{}` starts with `prefix`.", entity.input_name(step.input));
    quote! {
        #[doc = #doc]
        #vis fn #name(&self, prefix: impl __de::KeyPrefix) -> __de::Query<__T, Self> where __A: __p::HasPrefixes {
            __p::starts_with(&self.0, prefix)
        }
    }
}
