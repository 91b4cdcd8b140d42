//! The entity's description, its trait impls, and the runtime's checks of it.

use heck::ToUpperCamelCase;
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{Ident, Lit, ext::IdentExt, spanned::Spanned};

use super::fields;
use crate::{
    entity::{
        model::{AccessPath, Entity, Home, Key, Part, Piece, Role},
        template::Format,
    },
    runtime::{enforce, enforce_first},
};

pub fn of(entity: &Entity<'_>) -> TokenStream {
    let name = &entity.input.ident;
    quote!(<#name as __de::Entity>::DESCRIPTION)
}

pub fn traits(entity: &Entity<'_>) -> TokenStream {
    let (name, description, encode) = (&entity.input.ident, description(entity), fields::encode(entity));
    let encode_key = fields::encode_key(entity);
    let members = entity.collections.iter().flat_map(super::collections::members);
    let members = (!entity.collections.is_empty())
        .then(|| quote!(const MEMBERS: &'static [&'static __p::EntityDesc] = &[#(#members),*];));
    let is_guarded =
        entity.marked("version").is_some() || !entity.uniques.is_empty() || entity.attrs.shares_key;
    let unguarded = (!is_guarded).then(|| quote!(#[automatically_derived] impl __de::Unguarded for #name {}));
    quote! {
        #[automatically_derived]
        impl __de::Record for #name {
            type Entity = Self;

            fn decode(__row: &__p::Row<'_>) -> __de::Result<Self> {
                __row.decode::<#name>(__p::None)
            }
        }

        #[automatically_derived]
        impl __de::Single for #name {}

        #[automatically_derived]
        impl __de::Entity for #name {
            const DESCRIPTION: &'static __p::EntityDesc = &#description;
            #members

            fn encode(&self) -> __de::Result<__p::Encoded> {
                #encode
            }

            fn encode_key(&self) -> __de::Result<__p::Encoded> {
                #encode_key
            }
        }

        #unguarded
    }
}

fn description(entity: &Entity<'_>) -> TokenStream {
    let name = entity.input.ident.unraw().to_string();
    let type_name = entity.type_name();
    let fields = entity.fields.iter().map(|field| field.constant());
    let inputs = (0..entity.inputs.len()).map(|input| input_desc(entity, input));
    let paths = entity.paths.iter().map(|path| path_desc(entity, path));
    let uniques = entity.uniques.iter().map(|unique| {
        let (name, key) = (unique.name.unraw().to_string(), key_desc(entity, &unique.key));
        let (sort, type_name, owned) = (&unique.sort, &unique.type_name, unique.owned);
        quote!(__p::UniqueDesc { name: #name, key: #key, sort: #sort, type_name: #type_name, owned: #owned })
    });
    let constants = entity.attrs.constants.iter().map(|(name, value)| {
        let number = |digits: &str| quote!(Number(#digits));
        let constant = match value {
            Lit::Int(number_value) => number(number_value.base10_digits()),
            Lit::Float(number_value) => number(number_value.base10_digits()),
            Lit::Str(text) => quote!(Text(#text)),
            Lit::Bool(flag) => quote!(Bool(#flag)),
            _ => quote!(Bool(false)),
        };
        quote!((#name, __p::Constant::#constant))
    });
    let collections =
        entity.collections.iter().map(|collection| super::collections::description(entity, collection));
    let with_default = (0..entity.fields.len()).filter(|field| entity.fields[*field].serde.has_default);
    let [version, expires] = ["version", "expires"].map(|mark| some(mark, entity.marked(mark)));
    let [created, updated] = ["created", "updated"].map(|mark| {
        let stamp = entity.marked(mark).and_then(|field| entity.whole_input(field)).map(|input| {
            let constant = entity.field_constant(input);
            quote!(__p::Stamp { input: #input, assign: |__now| #constant.codec.stamp(__now) })
        });
        some(mark, stamp)
    });
    let lists = [
        list("uniques", uniques),
        list("collections", collections),
        list("with_default", with_default),
        list("constants", constants),
    ];
    let flags = [
        flag("flattens", !entity.flattened.is_empty()),
        flag("shares_key", entity.attrs.shares_key),
        flag("is_guessed", entity.is_guessed),
    ];
    quote! {
        __p::EntityDesc {
            name: #name,
            module: ::core::module_path!(),
            type_name: #type_name,
            fields: &[#(Self::#fields.codec.desc),*],
            inputs: &[#(#inputs),*],
            paths: &[#(#paths),*],
            #(#lists)* #version #expires #created #updated #(#flags)*
            ..__p::EntityDesc::blank(__p::reencode::<Self>)
        }
    }
}

// A field that has its blank value is left out, as each `&[]` is compiled like a small function.
fn list(name: &str, items: impl IntoIterator<Item: ToTokens>) -> Option<TokenStream> {
    let (name, items) = (format_ident!("{name}"), Vec::from_iter(items));
    (!items.is_empty()).then(|| quote!(#name: &[#(#items),*],))
}

fn some(name: &str, value: Option<impl ToTokens>) -> Option<TokenStream> {
    let name = format_ident!("{name}");
    value.map(|value| quote!(#name: __p::Some(#value),))
}

fn flag(name: &str, is_set: bool) -> Option<TokenStream> {
    let name = format_ident!("{name}");
    is_set.then(|| quote!(#name: true,))
}

fn input_desc(entity: &Entity<'_>, input: usize) -> TokenStream {
    let (field, name, optional) =
        (entity.inputs[input].field, entity.input_name(input), entity.is_optional(input));
    let (constant, key_input) = (entity.field_constant(input), entity.key_input(input));
    let role = match &entity.inputs[input].role {
        Role::Part(nested) if nested.is_empty() => {
            quote!(Field(|__value| __p::restore(#constant, #key_input::from_key_value(__value))))
        }
        Role::Part(_) => quote!(Nested),
        Role::Own => quote!(Own),
        Role::When(_) => quote!(When),
    };
    quote!(__p::InputDesc { field: #field, name: #name, optional: #optional, role: __p::InputRole::#role })
}

fn path_desc(entity: &Entity<'_>, path: &AccessPath) -> TokenStream {
    let (name, owner, shards) = (path.name.unraw().to_string(), &entity.input.ident, path.shard_count);
    let when_values = path.when.iter().filter_map(|input| match &entity.inputs[*input].role {
        Role::When(value) => Some(value.to_token_stream().to_string().replace(" :: ", "::")),
        _ => None,
    });
    let fields = [
        some("index", path.index.as_ref()),
        flag("local", path.local),
        list("partition", path.partition.iter().map(|key| key_desc(entity, key))),
        list("sort", path.sort.iter().map(|key| key_desc(entity, key))),
        (shards > 1).then(|| quote!(shards: #shards,)),
        list("when", &path.when),
        list("when_values", when_values),
        path.projection
            .as_ref()
            .map(|ty| quote_spanned!(ty.span()=> projection: __p::projection_of::<#ty, #owner>(),)),
    ];
    quote!(__p::PathDesc { name: #name, #(#fields)* ..__p::PathDesc::BLANK })
}

fn key_desc(entity: &Entity<'_>, Key { source, home, pieces, sorted, .. }: &Key) -> TokenStream {
    let attribute = match home {
        Home::Templated(default) => quote!(Templated(#default)),
        Home::TablePartition => quote!(TablePartition),
        Home::TableType => quote!(TableType),
        Home::TableSort => quote!(TableSort),
        Home::Own(input, scalar) => {
            let (name, constant) =
                (&entity.fields[entity.inputs[*input].field].attribute, entity.field_constant(*input));
            let scalar =
                scalar.as_ref().map(|scalar| format_ident!("{}", scalar.to_string().to_upper_camel_case()));
            let scalar = scalar
                .map_or(quote!(#constant.codec.desc.key_scalar()), |scalar| quote!(__p::Scalar::#scalar));
            quote!(Own { name: #name, input: #input, scalar: #scalar })
        }
    };
    let pieces = pieces.iter().map(|piece| match piece {
        Piece::Literal(text) => quote!(Literal(#text)),
        Piece::Shard => quote!(Shard),
        Piece::Part(part) => {
            let part = part_desc(entity, part);
            quote!(Part(#part))
        }
    });
    quote!(__p::KeyDesc { attribute: __p::Attribute::#attribute, source: #source, pieces: &[#(__p::Piece::#pieces),*], sorted: #sorted })
}

fn part_desc(entity: &Entity<'_>, &Part { input, format, bound }: &Part) -> TokenStream {
    let (name, key_input) = (entity.input_name(input), entity.key_input(input));
    let plain = quote!(__p::Part::new(#input, #name, #key_input::KIND));
    if format == Format::default() && !bound {
        return plain;
    }
    let (width, reversed, raw) = (format.width.unwrap_or(0), format.reversed, format.raw);
    let (fold, cut) = (
        format_ident!("{}", format.fold.unwrap_or("Keep")),
        format_ident!("{}", format.cut.unwrap_or("Whole")),
    );
    quote!(__p::Part { width: #width, reversed: #reversed, fold: __p::Fold::#fold, cut: __p::Cut::#cut, raw: #raw, bound: #bound, ..#plain })
}

/// With no formats and a `#` after each field, a template suits fields of any type.
fn is_always_right(key: &Key) -> bool {
    key.parts().all(|part| part.format == Format::default())
        && key.pieces.windows(2).all(|pair| match pair {
            [Piece::Part(_), Piece::Literal(text)] => text.starts_with('#') && !text.contains('$'),
            _ => true,
        })
}

pub fn checks(entity: &Entity<'_>) -> TokenStream {
    let (description, mut checks) = (of(entity), TokenStream::new());
    let mut check_key = |key: &Key, place: TokenStream| match &key.home {
        Home::Templated(_) => {
            let verdict = quote!(__p::check::template(&#description.#place, false));
            checks.extend((!is_always_right(key)).then(|| enforce(&key.tokens, verdict)));
        }
        Home::Own(input, None) => {
            let constant = entity.field_constant(*input);
            checks.extend(enforce(&key.tokens, quote!(__p::check::own_scalar(&#constant.codec.desc))));
        }
        _ => {}
    };
    for (position, path) in entity.paths.iter().enumerate() {
        path.partition
            .iter()
            .enumerate()
            .for_each(|(at, key)| check_key(key, quote!(paths[#position].partition[#at])));
        path.sort.iter().enumerate().for_each(|(at, key)| check_key(key, quote!(paths[#position].sort[#at])));
    }
    entity
        .uniques
        .iter()
        .enumerate()
        .for_each(|(position, unique)| check_key(&unique.key, quote!(uniques[#position].key)));
    checks.extend(enforce_first(entity.arguments(entity.paths[0].keys()).into_iter().map(|input| {
        let (name, optional) = (entity.input_name(input), entity.is_optional(input));
        let ty: &dyn ToTokens = entity.fields[entity.inputs[input].field].ty;
        (ty, quote!(__p::check::primary_input(#name, #optional)))
    })));
    // A `key_only` field that is a key attribute has been reported already.
    let is_own =
        |field| entity.inputs.iter().any(|input| input.field == field && matches!(input.role, Role::Own));
    let needs_check =
        |(field, mark): &&(usize, Ident)| mark != "version" && !(mark == "key_only" && is_own(*field));
    for (position, mark) in entity.marks.iter().filter(needs_check) {
        let (name, ty) = (&entity.fields[*position].name, entity.fields[*position].ty);
        let moment = quote_spanned!(ty.span()=> __p::check::moment(#name, <#ty as __p::KeyInput>::KIND));
        checks.extend(enforce(
            mark,
            if mark == "key_only" { quote!(__p::check::key_only(#description, #position)) } else { moment },
        ));
    }
    checks
}
