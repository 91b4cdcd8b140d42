//! What the tests of reads share.

use std::{fmt::Debug, sync::Arc};

use dynamo_entity::{
    Cursor, Error, ErrorKind, Holds, Page, Query, Record, Result, Schema, Table, prelude::*,
};
use tokio::sync::Barrier;

use crate::support::{
    engine::{TestTable, table},
    faults::{Fault, Log},
    shop::{Order, Shop, order, user},
};

/// User 42 with one order for each of the first `days` of April, which it gives oldest first.
pub async fn shop(days: i8) -> (TestTable<Shop>, Vec<Order>) {
    let table = table::<Shop>().await;
    let orders: Vec<Order> = (1..=days).map(|day| order("42", day, &format!("o{day}"))).collect();
    fill!(table, [user("42")], orders);
    (table, orders)
}

/// A handle whose requests get through only when `count` of them are in flight.
pub fn in_step<S: Schema>(table: &TestTable<S>, count: usize) -> Table<S> {
    let all = Arc::new(Barrier::new(count));
    let wait = move |all: Arc<Barrier>| async move {
        all.wait().await;
    };
    table.faulty(move |_| Fault::After(Box::pin(wait(all.clone())))).0
}

/// Every page of `query`, with each cursor passed through its text.
pub async fn pages<T: Record, S: Holds<T::Entity>>(
    query: impl Into<Query<T>>,
    size: usize,
    table: &Table<S>,
) -> Vec<Page<T>> {
    let (query, mut pages, mut cursor) = (query.into().page(size), Vec::new(), None::<Cursor>);
    loop {
        let page = query.clone().after(cursor).send(table).await.unwrap();
        assert!(page.items.len() <= size && pages.len() < 500, "a page is too long, or they never end");
        cursor = page.cursor.as_ref().map(|cursor| cursor.to_string().parse().unwrap());
        pages.push(page);
        if cursor.is_none() {
            return pages;
        }
    }
}

/// The items of every page of `query`.
pub async fn paged<T: Record, S: Holds<T::Entity>>(
    query: impl Into<Query<T>>,
    size: usize,
    table: &Table<S>,
) -> Vec<T> {
    pages(query, size, table).await.into_iter().flat_map(|page| page.items).collect()
}

pub fn reversed<T: Clone>(items: &[T]) -> Vec<T> {
    items.iter().rev().cloned().collect()
}

pub fn kept<T: Clone>(items: &[T], keep: impl Fn(&T) -> bool) -> Vec<T> {
    items.iter().filter(|item| keep(item)).cloned().collect()
}

/// The `Limit` of each request since the last look.
pub fn limits(log: &Log) -> Vec<u64> {
    log.take().iter().filter_map(|request| request.body["Limit"].as_u64()).collect()
}

/// The error of `outcome`, which must be of `kind` and say `words`.
#[track_caller]
pub fn failure<T: Debug>(outcome: Result<T>, kind: ErrorKind, words: &str) -> Error {
    let error = outcome.unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(words), "{error:?}");
    error
}
