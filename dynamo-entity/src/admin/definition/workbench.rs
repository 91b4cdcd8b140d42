use std::time::SystemTime;

use serde_json::{Value, json};
use time::UtcDateTime;

use super::projection;
use crate::{
    Error, Result, Schema,
    admin::shape::{Keys, TableShape, code},
    schema::{EntityLayout, Form, Layout, Scalar},
};

/// A NoSQL Workbench model of the table, with a facet for each entity and no sample data.
///
/// It lists the keys, the Type and the fields that are text or numbers, and leaves out local indexes.
///
/// # Errors
///
/// The model's format has no place for an index with several attributes in one key.
pub fn workbench<S: Schema>(table_name: &str) -> Result<String> {
    let (layout, now) = (S::layout(), date(SystemTime::now().into()));
    let shape = TableShape::of(layout);
    let mut indexes = Vec::new();
    for index in shape.indexes.iter().filter(|index| !index.local) {
        if index.keys.is_multi_attribute() {
            let problem =
                "has a key of several attributes, which a NoSQL Workbench model of version 1.0 cannot hold";
            return Err(Error::invalid(format_args!("the index `{}` {problem}", index.name)));
        }
        indexes.push(json!({ "IndexName": index.name, "KeyAttributes": keys(&index.keys), "Projection": projection(index) }));
    }
    let others = first_of_each(layout.entities.iter().flat_map(|entity| attributes(layout, entity)));
    let model = json!({
        "ModelName": layout.schema.name,
        "ModelMetadata": { "Author": "", "DateCreated": now, "DateLastModified": now, "Description": "", "Version": "1.0" },
        "DataModel": [{
            "TableName": table_name,
            "KeyAttributes": keys(&shape.keys),
            "NonKeyAttributes": Value::from_iter(others.into_iter().map(|(name, scalar)| attribute(name, scalar))),
            "TableFacets": Value::from_iter(layout.entities.iter().map(|entity| facet(layout, entity))),
            "GlobalSecondaryIndexes": indexes,
            "TableData": [],
            "DataAccess": { "MySql": {} },
        }],
    });
    Ok(format!("{model:#}\n"))
}

fn facet(layout: &Layout, entity: &EntityLayout) -> Value {
    let sources = entity.primary().keys.iter().map(|(_, key)| key.source);
    json!({
        "FacetName": entity.desc.name,
        "KeyAttributeAlias": Value::from_iter(["PartitionKeyAlias", "SortKeyAlias"].into_iter().zip(sources)),
        "NonKeyAttributes": Value::from_iter(attributes(layout, entity).into_iter().map(|(name, _)| name)),
        "TableData": [],
        "DataAccess": { "MySql": {} },
    })
}

/// Those of `entity` beyond the primary key, with their types.
fn attributes(layout: &Layout, entity: &EntityLayout) -> Vec<(&'static str, &'static str)> {
    let keys = entity.paths.iter().flat_map(|path| &path.keys).map(|(key, _)| (key.name, key.scalar));
    let known = |form| !matches!(form, Form::Set | Form::Other);
    let fields =
        entity.desc.fields.iter().filter(|field| !field.key_only && !field.custom && known(field.form));
    let all = (layout.schema.type_attribute.map(|name| (name, Scalar::Text)).into_iter())
        .chain(keys)
        .chain(fields.map(|field| (field.attribute, field.key_scalar())));
    first_of_each(
        all.filter(|(name, _)| !layout.table().has_key(name)).map(|(name, scalar)| (name, code(scalar))),
    )
}

fn first_of_each<T>(all: impl Iterator<Item = (&'static str, T)>) -> Vec<(&'static str, T)> {
    let mut seen = std::collections::HashSet::new();
    all.filter(|(name, _)| seen.insert(*name)).collect()
}

fn keys(keys: &Keys) -> Value {
    let attributes = keys.all().map(|key| attribute(&key.attribute, &key.scalar));
    ["PartitionKey", "SortKey"].into_iter().zip(attributes).collect()
}

fn attribute(name: &str, scalar: &str) -> Value {
    json!({ "AttributeName": name, "AttributeType": scalar })
}

/// Such as `Jun 24, 2020, 04:20 PM`.
fn date(time: UtcDateTime) -> String {
    let (hour, half) = ((time.hour() + 11) % 12 + 1, if time.hour() < 12 { "AM" } else { "PM" });
    format!(
        "{:.3} {:02}, {}, {hour:02}:{:02} {half}",
        time.month().to_string(),
        time.day(),
        time.year(),
        time.minute()
    )
}
