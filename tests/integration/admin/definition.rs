use dynamo_entity::{
    Schema,
    admin::{cloudformation, terraform, workbench},
};
use serde_json::{Value, json};

use super::model::*;
use crate::support::engine::{Engine, TestTable, table};

/// The template's properties must be what `create` asks of the engine, in any order.
async fn check_cloudformation<S: Schema>(table: TestTable<S>, resource: &str) -> Value {
    let (logged, log) = table.logged();
    logged.create().await.unwrap();
    let mut requested = log.take().remove(0).body;
    let template: Value = serde_json::from_str(&cloudformation::<S>(Some(table.name()))).unwrap();
    assert_eq!(template["Resources"][resource]["DeletionPolicy"], "Retain");
    let mut properties = template["Resources"][resource]["Properties"].clone();
    for both in [&mut requested, &mut properties] {
        for list in ["AttributeDefinitions", "GlobalSecondaryIndexes"] {
            both[list]
                .as_array_mut()
                .unwrap()
                .sort_by_key(|it| format!("{}{}", it["AttributeName"], it["IndexName"]));
        }
    }
    let expiry = properties.as_object_mut().unwrap().remove("TimeToLiveSpecification");
    assert_eq!(properties, requested);
    expiry.unwrap_or_default()
}

#[tokio::test]
async fn cloudformation_defines_the_table_that_create_makes() {
    let expiry = check_cloudformation(table::<Ledger>().await, "LedgerTable").await;
    assert_eq!(expiry, json!({"AttributeName": "until", "Enabled": true}));
    assert_eq!(check_cloudformation(table::<Arcade>().await, "ArcadeTable").await, Value::Null);
}

#[tokio::test]
async fn printing_needs_no_table() {
    let engine = Engine::start().await;
    let table = engine.table::<Ledger>(engine.config());
    let printed = super::run(&table, &["table", "--print", "terraform", "--table", "Books"]).await;
    assert_eq!(printed, (0, terraform::<Ledger>("Books")));
    assert!(printed.1.contains("  ttl {\n    attribute_name = \"until\"\n    enabled        = true\n  }"));
    assert!(table.client().describe_table().table_name(table.name()).send().await.is_err());
}

#[test]
fn terraform_quotes_names_and_has_every_kind_of_index() {
    assert_eq!(terraform::<Arcade>("Games"), include_str!("arcade.tf"));
}

#[test]
fn a_workbench_model_has_a_facet_for_each_entity() {
    let model: Value = serde_json::from_str(&workbench::<Ledger>("Books").unwrap()).unwrap();
    let (table, text) = (&model["DataModel"][0], |name| json!({"AttributeName": name, "AttributeType": "S"}));
    assert_eq!(table["KeyAttributes"], json!({"PartitionKey": text("PK"), "SortKey": text("SK")}));
    assert_eq!(
        table["GlobalSecondaryIndexes"][1],
        json!({"IndexName": "Slim", "KeyAttributes": {"PartitionKey": text("SlimPK")}, "Projection": {"ProjectionType": "KEYS_ONLY"}})
    );
    let facet = &table["TableFacets"][1];
    assert_eq!(
        facet["KeyAttributeAlias"],
        json!({"PartitionKeyAlias": "ACCOUNT#<account>", "SortKeyAlias": "ENTRY#<number>"})
    );
    assert_eq!(
        facet["NonKeyAttributes"],
        json!(["Type", "FlagsPK", "FlagsSK", "amount", "Memo", "flag", "copies"])
    );
    let attributes = table["NonKeyAttributes"].as_array().unwrap();
    assert!(attributes.contains(&json!({"AttributeName": "until", "AttributeType": "N"})), "{attributes:?}");
    let created = model["ModelMetadata"]["DateCreated"].as_str().unwrap();
    jiff::civil::DateTime::strptime("%b %d, %Y, %I:%M %p", created).unwrap();
    assert!(workbench::<Arcade>("Games").unwrap_err().to_string().contains("`League`"));
}
