//! The examples' programs run to their end, and the shop's is safe on a table that holds other data.

use serde_json::json;

use super::contents;
use crate::support::engine::{item, table};

#[expect(dead_code, reason = "`main` reads the command line")]
#[path = "../../../examples/code_host/main.rs"]
mod code_host;
#[expect(dead_code, reason = "`main` reads the command line")]
#[path = "../../../examples/deals/main.rs"]
mod deals;
#[expect(dead_code, reason = "`main` reads the command line")]
#[path = "../../../examples/session_store/main.rs"]
mod session_store;
#[expect(dead_code, reason = "`main` reads the command line")]
#[path = "../../../examples/shop/main.rs"]
mod shop;

#[tokio::test]
async fn every_tour_reaches_its_end() {
    session_store::tour(&*table().await).await.unwrap();
    deals::tour(&*table().await).await.unwrap();
    code_host::tour(&*table().await).await.unwrap();
}

#[tokio::test]
async fn the_shop_runs_twice_and_leaves_other_data_alone() {
    let table = table().await;
    let others = [
        item(json!({"PK": {"S": "INVOICE#1"}, "SK": {"S": "INVOICE"}, "total": {"N": "5"}})),
        // It has the key of one of the sample's items.
        item(json!({"PK": {"S": "ORDER#o101"}, "SK": {"S": "ITEM#beans"}, "Type": {"S": "Theirs"}})),
    ];
    for other in &others {
        table.put_raw(other.clone()).await;
    }

    shop::tour(&table).await.unwrap();
    let after_one = contents(&table).await;
    shop::tour(&table).await.unwrap();

    assert!(others.iter().all(|other| after_one.contains(other)));
    assert_eq!(contents(&table).await, after_one);
}

#[tokio::test]
async fn the_shop_gives_no_orders_to_somebody_elses_user() {
    let table = table().await;
    dynamo_entity_examples::shop::sign_up(&table, "42", "Real", "real@example.org").await.unwrap();
    let before = contents(&table).await;

    let error = shop::tour(&table).await.unwrap_err();

    assert!(error.to_string().contains("already exists"), "{error}");
    assert_eq!(contents(&table).await, before);
}
