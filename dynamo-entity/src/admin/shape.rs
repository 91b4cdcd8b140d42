//! A table's keys, indexes and expiry, as a schema wants them or as DynamoDB has them.
//!
//! It is part of a snapshot, so its serde form is a stored format.

use aws_sdk_dynamodb::types::{KeySchemaElement, KeyType, Projection, ProjectionType, TableDescription};
use serde::{Deserialize, Serialize};

use crate::schema::{IndexLayout, KeyAttribute, Layout, Projected, Scalar};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct TableShape {
    pub keys: Keys,
    /// By name.
    pub indexes: Vec<IndexShape>,
    pub expiry_attribute: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct IndexShape {
    pub name: String,
    pub local: bool,
    pub keys: Keys,
    /// The attributes that it copies beyond the keys; `None` for all.
    pub only: Option<Vec<String>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Keys {
    pub partition: Vec<KeyShape>,
    pub sort: Vec<KeyShape>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct KeyShape {
    pub attribute: String,
    /// `S`, `N` or `B`.
    pub scalar: String,
}

impl TableShape {
    pub fn of(layout: &Layout) -> Self {
        let index = |index: &IndexLayout| {
            let only = match index.projected {
                Projected::All => None,
                Projected::Only(names) => Some(names.iter().map(|name| (*name).to_owned()).collect()),
            };
            Some(IndexShape { name: index.name?.to_owned(), local: index.local, keys: Keys::of(index), only })
        };
        let expiry = layout.expiry_attribute.map(str::to_owned);
        Self::new(Keys::of(layout.table()), layout.indexes.iter().filter_map(index).collect(), expiry)
    }

    pub fn of_live(table: &TableDescription, expiry_attribute: Option<String>) -> Self {
        let index = |name: Option<&str>, local, keys, projection: Option<&Projection>| IndexShape {
            name: name.unwrap_or_default().to_owned(),
            local,
            keys: Keys::of_live(table, keys),
            only: projection
                .filter(|projection| projection.projection_type != Some(ProjectionType::All))
                .map(|projection| projection.non_key_attributes().to_vec()),
        };
        let global = (table.global_secondary_indexes().iter())
            .map(|found| index(found.index_name(), false, found.key_schema(), found.projection()));
        let local = (table.local_secondary_indexes().iter())
            .map(|found| index(found.index_name(), true, found.key_schema(), found.projection()));
        Self::new(Keys::of_live(table, table.key_schema()), global.chain(local).collect(), expiry_attribute)
    }

    fn new(keys: Keys, mut indexes: Vec<IndexShape>, expiry_attribute: Option<String>) -> Self {
        indexes.sort_by(|left, right| left.name.cmp(&right.name));
        Self { keys, indexes, expiry_attribute }
    }

    pub fn index(&self, name: &str) -> Option<&IndexShape> {
        self.indexes.iter().find(|index| index.name == name)
    }

    /// Whether `index` can be added to the table: a local one never can, and an attribute has one type.
    pub fn can_take(&self, index: &IndexShape) -> bool {
        let attributes = self.attributes();
        let agrees = |key: &KeyShape| attributes.iter().all(|it| it.attribute != key.attribute || *it == key);
        !index.local && self.index(&index.name).is_none() && index.keys.all().all(agrees)
    }

    /// Every key attribute of the table and its indexes, once.
    pub fn attributes(&self) -> Vec<&KeyShape> {
        let mut attributes = Vec::new();
        for key in self.keys.all().chain(self.indexes.iter().flat_map(|index| index.keys.all())) {
            if !attributes.contains(&key) {
                attributes.push(key);
            }
        }
        attributes
    }
}

impl IndexShape {
    pub fn projection_type(&self) -> &'static str {
        match self.only.as_deref() {
            None => "ALL",
            Some([]) => "KEYS_ONLY",
            Some(_) => "INCLUDE",
        }
    }

    pub fn included(&self) -> Option<&[String]> {
        self.only.as_deref().filter(|names| !names.is_empty())
    }
}

impl Keys {
    fn of(index: &IndexLayout) -> Self {
        let shape = |key: &KeyAttribute| KeyShape {
            attribute: key.name.to_owned(),
            scalar: code(key.scalar).to_owned(),
        };
        Self {
            partition: index.partition.iter().map(shape).collect(),
            sort: index.sort.iter().map(shape).collect(),
        }
    }

    fn of_live(table: &TableDescription, keys: &[KeySchemaElement]) -> Self {
        let shape = |key: &KeySchemaElement| {
            let defined =
                table.attribute_definitions().iter().find(|it| it.attribute_name == key.attribute_name);
            let scalar = defined.map(|defined| defined.attribute_type.to_string()).unwrap_or_default();
            KeyShape { attribute: key.attribute_name.clone(), scalar }
        };
        let side = |side| keys.iter().filter(|key| key.key_type == side).map(shape).collect();
        Self { partition: side(KeyType::Hash), sort: side(KeyType::Range) }
    }

    pub fn all(&self) -> impl Iterator<Item = &KeyShape> {
        self.partition.iter().chain(&self.sort)
    }

    /// Each attribute's name, with `HASH` or `RANGE`.
    pub fn elements(&self) -> impl Iterator<Item = (&str, &'static str)> {
        let sides = [(&self.partition, "HASH"), (&self.sort, "RANGE")].into_iter();
        sides.flat_map(|(keys, side)| keys.iter().map(move |key| (key.attribute.as_str(), side)))
    }

    pub fn is_multi_attribute(&self) -> bool {
        self.partition.len() > 1 || self.sort.len() > 1
    }
}

impl std::fmt::Display for Keys {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let side = |keys: &[KeyShape]| {
            keys.iter()
                .map(|key| format!("`{}` ({})", key.attribute, key.scalar))
                .collect::<Vec<_>>()
                .join(" + ")
        };
        match &self.sort[..] {
            [] => f.write_str(&side(&self.partition)),
            sort => write!(f, "{}, {}", side(&self.partition), side(sort)),
        }
    }
}

pub(super) fn code(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Text => "S",
        Scalar::Number => "N",
        Scalar::Binary => "B",
    }
}
