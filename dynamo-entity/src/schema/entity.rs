//! One entity: its fields, its keys and its guards.

use aws_sdk_dynamodb::types::AttributeValue;

use super::{KeyDesc, Piece, Scalar, each, same_option};
use crate::{
    KeyValue, Result,
    item::{Assignment, Encoded, Row, Value},
};

/// What a field's type is stored as, where that decides which operations are right on it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Text,
    Number,
    Decimal,
    Date,
    Instant,
    Set,
    Other,
}

/// Turns a stored value into the one that its type's `Deserialize` expects, where they differ.
pub type Respell = fn(Value<'_>) -> Option<AttributeValue>;

#[derive(Debug, Clone, Copy)]
pub struct FieldDesc {
    /// A position in the entity's `fields`.
    pub position: usize,
    pub name: &'static str,
    pub attribute: &'static str,
    /// Older attribute names that serde also reads.
    pub aliases: &'static [&'static str],
    pub form: Form,
    pub respell: Option<Respell>,
    pub optional: bool,
    /// It is written by the user's `with` or `serialize_with`.
    pub custom: bool,
    /// It has a bare `#[serde(default)]`.
    pub defaulted: bool,
    pub key_only: bool,
}

impl FieldDesc {
    /// The field's type as a key attribute. Where its Rust type does not tell, a check fails the build.
    pub const fn key_scalar(&self) -> Scalar {
        match self.scalar() {
            Some(scalar) => scalar,
            None => Scalar::Text,
        }
    }

    pub(super) const fn scalar(&self) -> Option<Scalar> {
        match self.form {
            _ if self.custom => None,
            Form::Text | Form::Date | Form::Instant => Some(Scalar::Text),
            Form::Number | Form::Decimal => Some(Scalar::Number),
            Form::Set | Form::Other => None,
        }
    }
}

/// A value that keys are made from.
#[derive(Debug, Clone, Copy)]
pub struct InputDesc {
    /// The field that holds it, as a position in the entity's `fields`.
    pub field: usize,
    pub name: &'static str,
    pub optional: bool,
    pub role: InputRole,
}

#[derive(Debug, Clone, Copy)]
pub enum InputRole {
    /// A whole field in a template, with the way from its key value back to its attribute.
    Field(fn(KeyValue) -> Option<AttributeValue>),
    /// A field of a nested struct in a template.
    Nested,
    /// A field that is a key attribute itself.
    Own,
    /// A `when`: present while it holds.
    When,
}

/// One way to reach an entity: its primary key, or an entry in an index.
#[derive(Debug, Clone, Copy)]
pub struct PathDesc {
    pub name: &'static str,
    pub index: Option<&'static str>,
    pub local: bool,
    pub partition: &'static [KeyDesc],
    pub sort: &'static [KeyDesc],
    /// One when the path is not sharded.
    pub shards: u32,
    /// The inputs that stand for its `when` conditions.
    pub when: &'static [usize],
    /// The value of each of those conditions, as it is written.
    pub when_values: &'static [&'static str],
    /// The fields that its queries return, when they are not the whole entity.
    pub projection: Option<&'static [ProjectedField]>,
}

impl PathDesc {
    /// What the derive fills in.
    pub const BLANK: Self = Self {
        name: "",
        index: None,
        local: false,
        partition: &[],
        sort: &[],
        shards: 1,
        when: &[],
        when_values: &[],
        projection: None,
    };

    pub(crate) fn keys(&self) -> impl Iterator<Item = &'static KeyDesc> + use<> {
        self.partition.iter().chain(self.sort)
    }

    pub(crate) const fn holds(&self, input: usize, exactly: bool) -> bool {
        each!(keys in &[self.partition, self.sort] => {
            each!(key in *keys => {
                if key.holds(input, exactly) {
                    return true;
                }
            });
        });
        false
    }
}

/// A field of a `derive(Projection)` struct.
#[derive(Debug, Clone, Copy)]
pub struct ProjectedField {
    /// A position in the entity's `fields`.
    pub field: usize,
    /// The name that the projection's own `Deserialize` knows it by.
    pub serde_name: &'static str,
    pub defaulted: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct UniqueDesc {
    pub name: &'static str,
    /// The marker's partition key.
    pub key: KeyDesc,
    /// The marker's sort key, in a table that has one.
    pub sort: &'static str,
    pub type_name: &'static str,
    /// Whether the marker records whose it is.
    pub owned: bool,
}

impl UniqueDesc {
    pub(crate) const OWNER_ATTRIBUTES: [&'static str; 2] = ["OwnerPK", "OwnerSK"];
}

/// Only text, as the descriptions of two entities cannot hold each other.
#[derive(Debug, Clone, Copy)]
pub struct CollectionDesc {
    /// The name of its function.
    pub name: &'static str,
    pub index: Option<&'static str>,
    /// Each accessor, and the name of its entity.
    pub members: &'static [(&'static str, &'static str)],
}

#[derive(Debug, Clone, Copy)]
pub enum Constant {
    Text(&'static str),
    Number(&'static str),
    Bool(bool),
}

impl Constant {
    pub(crate) fn value(self) -> AttributeValue {
        match self {
            Self::Text(text) => AttributeValue::S(text.to_owned()),
            Self::Number(digits) => AttributeValue::N(digits.to_owned()),
            Self::Bool(flag) => AttributeValue::Bool(flag),
        }
    }
}

/// A field that the table's clock sets.
#[derive(Debug, Clone, Copy)]
pub struct Stamp {
    pub input: usize,
    pub assign: fn(KeyValue) -> Result<Assignment>,
}

#[derive(Debug)]
pub struct EntityDesc {
    pub name: &'static str,
    pub module: &'static str,
    pub type_name: &'static str,
    pub fields: &'static [FieldDesc],
    pub inputs: &'static [InputDesc],
    /// The primary key, then the index entries.
    pub paths: &'static [PathDesc],
    pub uniques: &'static [UniqueDesc],
    pub collections: &'static [CollectionDesc],
    /// The positions in `fields` of those that serde has any default for.
    pub with_default: &'static [usize],
    pub constants: &'static [(&'static str, Constant)],
    /// A position in `fields`.
    pub version: Option<usize>,
    /// A position in `fields`.
    pub expires: Option<usize>,
    pub created: Option<Stamp>,
    pub updated: Option<Stamp>,
    pub flattens: bool,
    pub shares_key: bool,
    /// The derive reported a mistake and guessed at the keys, so that a check of them would mislead.
    pub is_guessed: bool,
    /// Decodes a row as this entity, and encodes the result.
    pub reencode: fn(&Row<'_>) -> Result<Encoded>,
}

impl EntityDesc {
    /// What the derive fills in.
    pub const fn blank(reencode: fn(&Row<'_>) -> Result<Encoded>) -> Self {
        Self {
            name: "",
            module: "",
            type_name: "",
            fields: &[],
            inputs: &[],
            paths: &[],
            uniques: &[],
            collections: &[],
            with_default: &[],
            constants: &[],
            version: None,
            expires: None,
            created: None,
            updated: None,
            flattens: false,
            shares_key: false,
            is_guessed: false,
            reencode,
        }
    }

    pub(crate) const fn primary(&self) -> &'static PathDesc {
        &self.paths[0]
    }

    /// The first path on `index`, or the primary key for `None`.
    pub(crate) const fn path_on(&self, index: Option<&str>) -> Option<&'static PathDesc> {
        each!(path in self.paths => {
            if same_option(path.index, index) {
                return Some(path);
            }
        });
        None
    }

    pub(crate) const fn expiry_attribute(&self) -> Option<&'static str> {
        match self.expires {
            Some(field) => Some(self.fields[field].attribute),
            None => None,
        }
    }

    pub(crate) fn version_attribute(&self) -> Option<&'static str> {
        Some(self.fields[self.version?].attribute)
    }

    /// Whether every item that has the input `given` has an entry on `path`.
    pub(super) const fn is_always_on(&self, path: &PathDesc, given: usize) -> bool {
        each!(keys in &[path.partition, path.sort] => {
            each!(key in *keys => {
                if matches!(key.own_input(), Some(own) if self.inputs[own].optional) {
                    return false;
                }
                each!(piece in key.pieces => {
                    if let Piece::Part(part) = piece
                        && self.inputs[part.input].optional
                        && part.input != given
                    {
                        return false;
                    }
                });
            });
        });
        path.when.is_empty()
    }

    /// The input by which a template holds the whole of `field`.
    pub(crate) const fn input_of(&self, field: usize) -> Option<usize> {
        each!(input, position in self.inputs => {
            if input.field == field && matches!(input.role, InputRole::Field(_)) {
                return Some(position);
            }
        });
        None
    }
}
