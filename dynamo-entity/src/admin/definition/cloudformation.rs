use serde_json::{Value, json};

use super::{identifier, projection};
use crate::{
    Schema,
    admin::shape::{IndexShape, Keys, TableShape},
};

/// A CloudFormation template, in JSON, for a table that is billed on demand and outlives its stack.
///
/// With no `table_name`, CloudFormation chooses one. The output `TableName` gives it.
pub fn cloudformation<S: Schema>(table_name: Option<&str>) -> String {
    let (shape, resource) = (TableShape::of(S::layout()), identifier(S::layout().schema.name));
    let attributes = shape
        .attributes()
        .into_iter()
        .map(|key| json!({ "AttributeName": key.attribute, "AttributeType": key.scalar }));
    let mut properties = json!({
        "AttributeDefinitions": Value::from_iter(attributes),
        "BillingMode": "PAY_PER_REQUEST",
        "KeySchema": key_schema(&shape.keys),
    });
    for (property, local) in [("GlobalSecondaryIndexes", false), ("LocalSecondaryIndexes", true)] {
        let indexes: Vec<_> = shape.indexes.iter().filter(|index| index.local == local).map(index).collect();
        if !indexes.is_empty() {
            properties[property] = indexes.into();
        }
    }
    if let Some(attribute) = &shape.expiry_attribute {
        properties["TimeToLiveSpecification"] = json!({ "AttributeName": attribute, "Enabled": true });
    }
    if let Some(name) = table_name {
        properties["TableName"] = name.into();
    }
    let template = json!({
        "AWSTemplateFormatVersion": "2010-09-09",
        "Resources": { &resource: {
            "Type": "AWS::DynamoDB::Table",
            "DeletionPolicy": "Retain",
            "UpdateReplacePolicy": "Retain",
            "Properties": properties,
        }},
        "Outputs": { "TableName": { "Value": { "Ref": resource } } },
    });
    format!("{template:#}\n")
}

fn index(index: &IndexShape) -> Value {
    json!({ "IndexName": index.name, "KeySchema": key_schema(&index.keys), "Projection": projection(index) })
}

fn key_schema(keys: &Keys) -> Value {
    keys.elements().map(|(name, side)| json!({ "AttributeName": name, "KeyType": side })).collect()
}
