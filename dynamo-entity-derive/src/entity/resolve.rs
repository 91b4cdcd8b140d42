//! From attributes to the model. After a mistake it goes on with the likeliest meaning.

use heck::ToUpperCamelCase;
use proc_macro2::Span;
use quote::{ToTokens, format_ident};
use syn::{DeriveInput, Ident, LitStr, ext::IdentExt};

use super::{
    attrs::{CollectionAttrs, EntityAttrs, IndexAttrs, KeyAttrs, KeySpec, UniqueAttrs, field_marks},
    model::{AccessPath, Collection, Entity, Home, Input, Key, Part, Piece, Role, Unique},
    template::{self, Token},
};
use crate::{
    attrs::{check_index_name, check_not_empty},
    errors::{Errors, listed, nearest},
    field::Field,
};

const MAX_SHARDS: u32 = 1000;

struct Resolver<'a, 'e> {
    entity: Entity<'a>,
    /// Fields that no key can use.
    unstored: Vec<String>,
    errors: &'e mut Errors,
}

pub fn resolve<'a>(
    input: &'a DeriveInput,
    mut attrs: EntityAttrs,
    fields: Vec<Field<'a>>,
    errors: &mut Errors,
) -> Entity<'a> {
    let unstored = fields
        .iter()
        .filter(|field| !field.is_stored() || field.serde.skip_deserializing)
        .map(|field| field.name.clone())
        .collect();
    let (fields, mut flattened): (Vec<_>, Vec<_>) = fields.into_iter().partition(Field::is_stored);
    for mark in flattened.iter().flat_map(|field| field_marks(field.attrs, errors)).collect::<Vec<_>>() {
        errors.at(&mark, format!("a flattened or skipped field cannot be `{mark}`: remove the serde option"));
    }
    flattened.retain(|field| !field.serde.skip_serializing);
    let marks = fields
        .iter()
        .enumerate()
        .flat_map(|(position, field)| {
            field_marks(field.attrs, errors).into_iter().map(move |mark| (position, mark))
        })
        .collect();
    let primary = std::mem::take(&mut attrs.primary);
    let (indexes, uniques, collections) = (
        std::mem::take(&mut attrs.indexes),
        std::mem::take(&mut attrs.uniques),
        std::mem::take(&mut attrs.collections),
    );
    let entity = Entity {
        input,
        attrs,
        fields,
        flattened,
        marks,
        inputs: Vec::new(),
        paths: Vec::new(),
        uniques: Vec::new(),
        collections: Vec::new(),
        is_guessed: primary.garbled,
    };
    let mut resolver = Resolver { entity, unstored, errors };
    let before = resolver.errors.count();
    resolver.primary(primary);
    indexes.into_iter().for_each(|index| resolver.index(index));
    resolver.entity.is_guessed |= resolver.errors.count() > before;
    uniques.into_iter().for_each(|unique| resolver.unique(unique));
    collections.into_iter().for_each(|collection| resolver.collection(collection));
    for field in ["created", "updated"].map(|mark| resolver.entity.marked(mark)).into_iter().flatten() {
        resolver.input(field, Role::Part(Vec::new()));
    }
    resolver.entity
}

impl Resolver<'_, '_> {
    fn field(&mut self, name: &str, culprit: impl ToTokens) -> Option<usize> {
        let (fields, owner) = (&self.entity.fields, &self.entity.input.ident);
        let position = |name: &str| fields.iter().position(|field| field.name == name);
        if self.unstored.iter().any(|unstored| unstored == name) {
            self.errors.at(culprit, format!("`{name}` is skipped or flattened, so no key can use it: to keep it out of the item, mark it `#[entity(key_only)]` instead"));
            return None;
        }
        position(name).or_else(|| {
            let names = || fields.iter().map(|field| field.name.as_str());
            let meant = nearest(name, names());
            let hint = meant.map_or_else(
                || format!("expected {}", listed(names())),
                |meant| format!("did you mean `{meant}`?"),
            );
            self.errors.at(culprit, format!("`{owner}` has no field `{name}`: {hint}"));
            position(meant?)
        })
    }

    fn input(&mut self, field: usize, role: Role) -> usize {
        let inputs = &mut self.entity.inputs;
        let is_same = |input: &Input| match (&input.role, &role) {
            (Role::Part(known), Role::Part(wanted)) => input.field == field && known == wanted,
            (Role::Own, Role::Own) => input.field == field,
            _ => false,
        };
        inputs.iter().position(is_same).unwrap_or_else(|| {
            inputs.push(Input { field, role });
            inputs.len() - 1
        })
    }

    fn template(&mut self, text: &LitStr, attribute: String, sorted: bool, has_shards: bool) -> Key {
        let source = text.value();
        let is_field = |name: &str| self.entity.fields.iter().any(|field| field.name == name);
        let parsed =
            template::parse(&source).and_then(|tokens| template::without_lookalikes(tokens, is_field));
        let tokens = parsed.unwrap_or_else(|message| {
            self.errors.at(text, message);
            template::salvage(&source, |name| is_field(name) || has_shards && name == "shard")
        });
        let mut piece = |token| match token {
            Token::Literal(text) => Piece::Literal(text),
            Token::Part(path, format)
                if path == ["shard"]
                    && (has_shards || self.entity.fields.iter().all(|field| field.name != "shard")) =>
            {
                if format != template::Format::default() {
                    self.errors.at(text, "`<shard>` is always plain decimal: remove its format");
                }
                Piece::Shard
            }
            Token::Part(path, mut format) => {
                format.raw |= self.entity.attrs.raw;
                let nested =
                    path[1..].iter().map(|name| format_ident!("{name}", span = text.span())).collect();
                match self.field(&path[0], text) {
                    Some(field) => Piece::Part(Part {
                        input: self.input(field, Role::Part(nested)),
                        format,
                        bound: false,
                    }),
                    None => Piece::Literal(format!("#{}", path.join("."))),
                }
            }
        };
        Key {
            tokens: text.to_token_stream(),
            pieces: tokens.into_iter().map(&mut piece).collect(),
            source,
            home: Home::Templated(attribute),
            sorted,
        }
    }

    fn keys(&mut self, spec: Option<KeySpec>, attribute: String, sorted: bool, has_shards: bool) -> Vec<Key> {
        match spec {
            None => Vec::new(),
            Some(KeySpec::Template(text)) => vec![self.template(&text, attribute, sorted, has_shards)],
            Some(KeySpec::Fields(fields)) => {
                let is_alone = fields.len() == 1;
                fields
                    .into_iter()
                    .filter_map(|(name, scalar)| self.named_key(&name, scalar, is_alone))
                    .collect()
            }
        }
    }

    fn named_key(&mut self, name: &Ident, scalar: Option<Ident>, is_alone: bool) -> Option<Key> {
        if name == "table_type" && !self.entity.paths.is_empty() {
            if !is_alone {
                self.errors.at(name, "`table_type` must be a whole key: remove the other fields");
                return None;
            }
            let source = self.entity.type_name();
            let pieces = vec![Piece::Literal(source.clone())];
            return Some(Key {
                tokens: name.to_token_stream(),
                source,
                home: Home::TableType,
                pieces,
                sorted: false,
            });
        }
        if let Some(primary) = self.entity.paths.first().filter(|_| name == "table_pk" || name == "table_sk")
        {
            let (keys, home) = if name == "table_pk" {
                (&primary.partition, Home::TablePartition)
            } else {
                (&primary.sort, Home::TableSort)
            };
            let Some(key) = keys.first().filter(|_| is_alone) else {
                self.errors
                    .at(name, format!("`{name}` must be a whole key, and the entity must have that key"));
                return None;
            };
            let home = if matches!(key.home, Home::Own(..)) { key.home.clone() } else { home };
            return Some(Key { tokens: name.to_token_stream(), home, ..key.clone() });
        }
        let scalar = scalar.filter(|scalar| {
            let is_known = ["text", "number", "binary"].iter().any(|known| scalar == known);
            if !is_known {
                self.errors.at(scalar, "expected `text`, `number` or `binary`");
            }
            is_known
        });
        let field = self.field(&name.unraw().to_string(), name)?;
        let home = Home::Own(self.input(field, Role::Own), scalar);
        Some(Key {
            tokens: name.to_token_stream(),
            source: self.entity.fields[field].name.clone(),
            home,
            pieces: Vec::new(),
            sorted: true,
        })
    }

    fn path(&mut self, name: Ident, index: Option<LitStr>, attrs: KeyAttrs) -> AccessPath {
        let (prefix, has_shards) =
            (index.as_ref().map(LitStr::value).unwrap_or_default(), attrs.shards.is_some());
        let mut partition = self.keys(attrs.partition, format!("{prefix}PK"), false, has_shards);
        if partition.is_empty() {
            partition.push(self.template(
                &LitStr::new("?", name.span()),
                format!("{prefix}PK"),
                false,
                false,
            ));
        }
        let mut sort = self.keys(attrs.sort, format!("{prefix}SK"), true, has_shards);
        for piece in sort.iter_mut().flat_map(|key| &mut key.pieces) {
            if let Piece::Part(part) = piece {
                part.bound = partition
                    .iter()
                    .flat_map(Key::parts)
                    .any(|given| given.input == part.input && given.format.determines(part.format));
            }
        }
        let shard_count = match (&attrs.shards, &partition[0].home) {
            (_, Home::TablePartition) => self.entity.paths[0].shard_count,
            (Some(shards), _) => {
                shards.base10_parse().ok().filter(|count| (2..=MAX_SHARDS).contains(count)).unwrap_or_else(
                    || {
                        self.errors.at(shards, format!("`shards` must be from 2 to {MAX_SHARDS}"));
                        2
                    },
                )
            }
            (None, _) => 1,
        };
        AccessPath {
            name,
            index,
            local: false,
            partition,
            sort,
            shards: attrs.shards,
            shard_count,
            when: Vec::new(),
            projection: None,
        }
    }

    fn primary(&mut self, attrs: KeyAttrs) {
        if attrs.partition.is_none() && !attrs.garbled {
            self.errors.at(
                &self.entity.input.ident,
                "an entity needs a primary key: add `#[entity(pk = \"USER#<id>\", sk = \"PROFILE\")]`",
            );
        }
        let name =
            self.entity.attrs.renames.query.clone().unwrap_or_else(|| Ident::new("query", Span::call_site()));
        let path = self.path(name, None, attrs);
        self.entity.paths.push(path);
    }

    fn index(&mut self, IndexAttrs { name, on, mut keys, local, when, projection }: IndexAttrs) {
        let on = on.unwrap_or_else(|| {
            if !keys.garbled {
                self.errors.at(&name, "say which of the table's indexes this is on: add `on = \"GSI1\"`");
            }
            LitStr::new(&format!("index_{}", self.entity.paths.len()), name.span())
        });
        check_index_name(&on, self.errors);
        if local && (keys.partition.is_some() || keys.sort.is_none() || self.entity.paths[0].sort.is_empty())
        {
            self.errors.at(&name, "a `local` index has the table's partition key: give it an `sk` and no `pk`, on an entity that has an `sk`");
        } else if !local && keys.partition.is_none() && !keys.garbled {
            self.errors.at(
                &name,
                "an index needs a partition key: add `pk = \"..\"`, or `local` to use the table's",
            );
        }
        if local {
            keys.partition = Some(KeySpec::Fields(vec![(Ident::new("table_pk", name.span()), None)]));
        }
        let path = self.path(name, Some(on), keys);
        let when = when.into_iter().filter_map(|(field, value)| {
            let field = self.field(&field.unraw().to_string(), &field)?;
            Some(self.input(field, Role::When(Box::new(value))))
        });
        let path = AccessPath { local, when: when.collect(), projection, ..path };
        self.entity.paths.push(path);
    }

    fn unique(&mut self, UniqueAttrs { name, key, sort, type_name, ownerless }: UniqueAttrs) {
        let Some(key) = key else { return };
        check_not_empty(sort.as_ref(), self.errors);
        check_not_empty(type_name.as_ref(), self.errors);
        let or = |text: Option<LitStr>, default: &str| text.map_or(default.to_owned(), |text| text.value());
        let key = self.template(&key, String::new(), false, false);
        self.entity.uniques.push(Unique {
            name,
            key,
            sort: or(sort, "UNIQUE"),
            type_name: or(type_name, "_Unique"),
            owned: !ownerless,
        });
    }

    fn collection(&mut self, CollectionAttrs { keyword, name, on, enum_name, members }: CollectionAttrs) {
        let (entity, owner) = (&self.entity, &self.entity.input.ident);
        let paths: Vec<usize> =
            (0..entity.paths.len()).filter(|path| entity.paths[*path].is_on(on.as_ref())).collect();
        let [path] = paths[..] else {
            return self.errors.at(&on, format!("`{owner}` needs exactly one `index(..)` with this `on`, whose partitions the collection reads"));
        };
        if members.is_empty() || on.is_some() && name.is_none() {
            let example =
                if on.is_some() { "details, on = \"GSI1\", items: OrderItem" } else { "orders: Order" };
            self.errors.at(&keyword, format!("a collection lists its members, and on an index it starts with a name: `collection({example})`"));
        }
        let word = name
            .as_ref()
            .map_or("Collection".to_owned(), |name| name.unraw().to_string().to_upper_camel_case());
        let enum_name = enum_name.unwrap_or_else(|| format_ident!("{}{word}", owner.unraw()));
        let function = name.or_else(|| entity.attrs.renames.collection.clone()).unwrap_or(keyword);
        let other = |member: syn::Path| {
            Some(member).filter(|member| !member.is_ident("Self") && !member.is_ident(owner))
        };
        let members = members.into_iter().map(|(accessor, member)| (accessor, other(member))).collect();
        self.entity.collections.push(Collection { function, enum_name, path, members });
    }
}
