//! An entity with every name resolved. Source tokens stay beside each value, for errors to point at.

use proc_macro2::TokenStream;
use syn::{DeriveInput, Expr, Ident, LitInt, LitStr, Path, Type, ext::IdentExt};

use super::{attrs::EntityAttrs, template::Format};
use crate::field::Field;

pub struct Entity<'a> {
    pub input: &'a DeriveInput,
    /// The options that need no resolving; the others have been taken out.
    pub attrs: EntityAttrs,
    /// The fields that are one attribute each.
    pub fields: Vec<Field<'a>>,
    pub flattened: Vec<Field<'a>>,
    /// A field's position and one of its `#[entity(..)]` options.
    pub marks: Vec<(usize, Ident)>,
    pub inputs: Vec<Input>,
    /// The primary key, then the index entries.
    pub paths: Vec<AccessPath>,
    pub uniques: Vec<Unique>,
    pub collections: Vec<Collection>,
    /// A mistake left the keys to be guessed.
    pub is_guessed: bool,
}

pub struct Input {
    pub field: usize,
    pub role: Role,
}

pub enum Role {
    /// With the fields nested in it that lead to the value.
    Part(Vec<Ident>),
    Own,
    When(Box<Expr>),
}

pub struct AccessPath {
    pub name: Ident,
    pub index: Option<LitStr>,
    pub local: bool,
    pub partition: Vec<Key>,
    pub sort: Vec<Key>,
    /// As written on this path.
    pub shards: Option<LitInt>,
    pub shard_count: u32,
    pub when: Vec<usize>,
    pub projection: Option<Type>,
}

#[derive(Clone)]
pub struct Key {
    pub tokens: TokenStream,
    pub source: String,
    pub home: Home,
    pub pieces: Vec<Piece>,
    pub sorted: bool,
}

#[derive(Clone)]
pub enum Home {
    Templated(String),
    /// With any `as` type.
    Own(usize, Option<Ident>),
    TablePartition,
    TableSort,
    TableType,
}

#[derive(Clone)]
pub enum Piece {
    Literal(String),
    Part(Part),
    Shard,
}

#[derive(Clone, Copy)]
pub struct Part {
    pub input: usize,
    pub format: Format,
    /// Its text follows from the partition key's arguments.
    pub bound: bool,
}

pub struct Unique {
    pub name: Ident,
    pub key: Key,
    pub sort: String,
    pub type_name: String,
    pub owned: bool,
}

pub struct Collection {
    pub function: Ident,
    pub enum_name: Ident,
    pub path: usize,
    /// An accessor and its entity; `None` is the declaring entity, which is then no parent.
    pub members: Vec<(Ident, Option<Path>)>,
}

impl Entity<'_> {
    /// The value of its Type attribute.
    pub fn type_name(&self) -> String {
        self.attrs.type_name.as_ref().map_or_else(|| self.input.ident.unraw().to_string(), LitStr::value)
    }

    pub fn marked(&self, mark: &str) -> Option<usize> {
        self.marks.iter().find(|(_, name)| name == mark).map(|(field, _)| *field)
    }

    pub fn has_mark(&self, field: usize, mark: &str) -> bool {
        self.marks.iter().any(|(marked, name)| *marked == field && name == mark)
    }

    pub fn is_in_primary_key(&self, field: usize) -> bool {
        self.paths[0].keys().flat_map(Key::inputs).any(|input| self.inputs[input].field == field)
    }

    /// The input by which a template holds the whole of `field`.
    pub fn whole_input(&self, field: usize) -> Option<usize> {
        self.inputs.iter().position(|input| {
            input.field == field && matches!(&input.role, Role::Part(nested) if nested.is_empty())
        })
    }

    /// `owner.name`
    pub fn input_name(&self, input: usize) -> String {
        let Input { field, role } = &self.inputs[input];
        let nested = if let Role::Part(nested) = role { &nested[..] } else { &[] };
        nested
            .iter()
            .fold(self.fields[*field].name.clone(), |name, inner| format!("{name}.{}", inner.unraw()))
    }
}

impl AccessPath {
    pub fn keys(&self) -> impl Iterator<Item = &Key> {
        self.partition.iter().chain(&self.sort)
    }

    pub fn is_on(&self, index: Option<&LitStr>) -> bool {
        self.index.as_ref().map(LitStr::value) == index.map(LitStr::value)
    }
}

impl Key {
    pub fn parts(&self) -> impl Iterator<Item = &Part> {
        self.pieces.iter().filter_map(|piece| if let Piece::Part(part) = piece { Some(part) } else { None })
    }

    pub fn inputs(&self) -> impl Iterator<Item = usize> {
        self.parts().map(|part| part.input).chain(if let Home::Own(input, _) = self.home {
            Some(input)
        } else {
            None
        })
    }

    pub fn is_sharded(&self) -> bool {
        self.pieces.iter().any(|piece| matches!(piece, Piece::Shard))
    }
}
