//! The behaviour of the examples.

mod code_host;
mod deals;
mod programs;
mod service;
mod session_store;
mod shop;

use std::fmt::Debug;

use dynamo_entity::{ErrorKind, Item, Result, Schema};
use jiff::{SignedDuration, Timestamp};

use crate::support::engine::TestTable;

#[track_caller]
fn failure<T: Debug>(result: Result<T>) -> ErrorKind {
    result.unwrap_err().kind()
}

/// So many hours after noon on 19 April 2026, in UTC.
fn hour(hours: i64) -> Timestamp {
    "2026-04-19T12:00:00Z".parse::<Timestamp>().unwrap() + SignedDuration::from_hours(hours)
}

/// Every stored item, in key order.
async fn contents<S: Schema>(table: &TestTable<S>) -> Vec<Item> {
    let mut items = table.raw_items().await;
    items.sort_by_cached_key(|item| ["PK", "SK"].map(|key| item[key].as_s().unwrap().clone()));
    items
}
