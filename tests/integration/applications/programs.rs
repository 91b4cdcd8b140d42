//! The examples' programs run to their end, and the shop's is safe on a table that holds other data.

use std::io::{Write, sink};

use dynamo_entity::{Schema, Table};
use dynamo_entity_examples::demo::Outcome;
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

/// Runs a tour on a new table, and checks that it prints each of `expected`.
async fn prints<S: Schema>(tour: impl AsyncFn(&Table<S>, &mut dyn Write) -> Outcome, expected: &[&str]) {
    let mut out = Vec::new();
    tour(&*table().await, &mut out).await.unwrap();
    let out = String::from_utf8(out).unwrap();
    let words = out.split_whitespace().collect::<Vec<_>>().join(" ");
    for text in expected {
        assert!(words.contains(text), "no {text:?} in:\n{out}");
    }
}

#[tokio::test]
async fn every_tour_prints_keys_results_and_costs() {
    let of_shop = [
        "User USER#42 PROFILE in GSI1 EMAIL#fern@example.com USER#42",
        "The profile with the latest three [1 request, ",
        "merged from ten shards [10 requests, ",
        "order o107 2026-04-06 user 88 Paid $85.99",
    ];
    prints(shop::tour, &of_shop).await;
    prints(session_store::tour, &["in UserIndex", "no session", "2 deleted"]).await;
    prints(deals::tour, &["All deals [5 requests, ", "Acme has 2 likes"]).await;
    prints(code_host::tour, &["the organisation acme", "#4 open Offer it in blue"]).await;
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

    shop::tour(&table, &mut sink()).await.unwrap();
    let after_one = contents(&table).await;
    shop::tour(&table, &mut sink()).await.unwrap();

    assert!(others.iter().all(|other| after_one.contains(other)));
    assert_eq!(contents(&table).await, after_one);
}

#[tokio::test]
async fn the_shop_gives_no_orders_to_somebody_elses_user() {
    let table = table().await;
    dynamo_entity_examples::shop::sign_up(&table, "42", "Real", "real@example.org").await.unwrap();
    let before = contents(&table).await;

    let error = shop::tour(&table, &mut sink()).await.unwrap_err();

    assert!(error.to_string().contains("already exists"), "{error}");
    assert_eq!(contents(&table).await, before);
}
