//! All of a schema that decides what is stored.
//!
//! Users commit these files, so the serde form of these types, and the words in them, are a stored format.

use std::{collections::BTreeMap, fmt, fs, path::Path, str::FromStr};

use serde::{Deserialize, Serialize};

use super::key::KeySnapshot;
use crate::{
    Error, ErrorKind, Result, Schema,
    admin::{describe::conditions, file_error, shape::TableShape},
    schema::{Attribute, Constant, EntityLayout, FieldDesc, Form, Layout, PathLayout, UniqueDesc},
};

const FORMAT: u32 = 1;

/// What a schema stores, for [`diff`](super::diff) to compare a later one with. Its text is JSON with a
/// `format` number, and does not depend on the order of the schema's variants.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    format: u32,
    pub(super) table: TableShape,
    pub(super) type_attribute: Option<String>,
    pub(super) entities: Vec<EntitySnapshot>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct EntitySnapshot {
    pub name: String,
    #[serde(rename = "type")]
    pub type_name: String,
    pub primary: PathSnapshot,
    pub indexes: Vec<PathSnapshot>,
    pub uniques: Vec<UniqueSnapshot>,
    pub fields: Vec<FieldSnapshot>,
    pub constants: BTreeMap<String, String>,
    pub version: Option<String>,
    pub expires: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct PathSnapshot {
    pub name: String,
    pub index: Option<String>,
    pub shards: u32,
    pub when: Vec<String>,
    /// Whether any of its keys is an attribute that this crate writes for it.
    pub templated: bool,
    pub keys: Vec<KeySnapshot>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct UniqueSnapshot {
    pub name: String,
    pub key: KeySnapshot,
    pub sort: String,
    #[serde(rename = "type")]
    pub type_name: String,
    pub owned: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct FieldSnapshot {
    pub name: String,
    pub attribute: String,
    pub form: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    /// An item that lacks it does not decode.
    pub required: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub key_only: bool,
}

impl Snapshot {
    /// The snapshot of the schema `S`.
    pub fn of<S: Schema>() -> Self {
        let layout = S::layout();
        let mut entities: Vec<_> = layout.entities.iter().map(|it| EntitySnapshot::of(layout, it)).collect();
        entities.sort_by(|left, right| left.type_name.cmp(&right.type_name));
        let type_attribute = layout.schema.type_attribute.map(str::to_owned);
        Self { format: FORMAT, table: TableShape::of(layout), type_attribute, entities }
    }

    /// Reads the file at `path`.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let text = fs::read_to_string(path).map_err(file_error("read", path))?;
        text.parse().map_err(|error: Error| error.within(format_args!("`{}`", path.display())))
    }

    /// Writes the file at `path`, in place of any that is there.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        fs::write(&path, self.to_string()).map_err(file_error("write", path.as_ref()))
    }
}

impl fmt::Display for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", serde_json::to_string_pretty(self).map_err(|_| fmt::Error)?)
    }
}

impl FromStr for Snapshot {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            format: u32,
        }
        let text = text.trim_start_matches('\u{feff}');
        let malformed =
            |cause| Error::new(ErrorKind::Decode, format_args!("not a schema's snapshot: {cause}"));
        match serde_json::from_str::<Header>(text).map_err(malformed)?.format {
            FORMAT => serde_json::from_str(text).map_err(malformed),
            other => Err(Error::new(
                ErrorKind::Decode,
                format_args!(
                    "the snapshot has format {other}, and this version of dynamo-entity reads format {FORMAT}"
                ),
            )),
        }
    }
}

impl EntitySnapshot {
    fn of(layout: &Layout, entity: &EntityLayout) -> Self {
        let (desc, raw) = (entity.desc, layout.schema.raw);
        let path = |path: &PathLayout| PathSnapshot {
            name: path.desc.name.to_owned(),
            index: path.desc.index.map(str::to_owned),
            shards: path.desc.shards,
            when: conditions(desc, path.desc),
            templated: path.desc.keys().any(|key| matches!(key.attribute, Attribute::Templated(_))),
            keys: path
                .keys
                .iter()
                .map(|(attribute, key)| KeySnapshot::of(desc, attribute.name, key, raw))
                .collect(),
        };
        let unique = |unique: &UniqueDesc| UniqueSnapshot {
            name: unique.name.to_owned(),
            key: KeySnapshot::of(desc, layout.table().partition[0].name, &unique.key, raw),
            sort: unique.sort.to_owned(),
            type_name: unique.type_name.to_owned(),
            owned: unique.owned,
        };
        let field = |field: &FieldDesc| FieldSnapshot {
            name: field.name.to_owned(),
            attribute: field.attribute.to_owned(),
            form: form(field).to_owned(),
            aliases: field.aliases.iter().map(|alias| (*alias).to_owned()).collect(),
            required: !(field.optional
                || desc.with_default.contains(&field.position)
                || field.form == Form::Set
                || desc.version == Some(field.position)),
            key_only: field.key_only,
        };
        let constant = |(name, constant): &(&str, Constant)| {
            let value = match *constant {
                Constant::Text(text) => format!("\"{text}\""),
                Constant::Number(digits) => digits.to_owned(),
                Constant::Bool(flag) => flag.to_string(),
            };
            ((*name).to_owned(), value)
        };
        Self {
            name: desc.name.to_owned(),
            type_name: desc.type_name.to_owned(),
            primary: path(entity.primary()),
            indexes: entity.paths[1..].iter().map(path).collect(),
            uniques: desc.uniques.iter().map(unique).collect(),
            fields: desc.fields.iter().map(field).collect(),
            constants: desc.constants.iter().map(constant).collect(),
            version: desc.version_attribute().map(str::to_owned),
            expires: desc.expiry_attribute().map(str::to_owned),
        }
    }

    /// The field that reads `attribute`.
    pub fn reader_of(&self, attribute: &str) -> Option<&FieldSnapshot> {
        self.fields.iter().find(|field| {
            field.attribute == attribute || field.aliases.iter().any(|alias| alias == attribute)
        })
    }
}

fn form(field: &FieldDesc) -> &'static str {
    match field.form {
        _ if field.custom => "custom",
        Form::Text => "text",
        Form::Number => "number",
        Form::Decimal => "decimal",
        Form::Date => "date",
        Form::Instant => "instant",
        Form::Set => "set",
        Form::Other => "other",
    }
}
