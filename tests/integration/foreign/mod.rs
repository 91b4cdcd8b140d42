//! Tables that other programs wrote.

mod electrodb;
mod first_shop;
mod layouts;
mod onetable;
mod online_shop;
mod toolbox;

use dynamo_entity::{Item, Schema};
use serde_json::Value;

use crate::support::engine::{TestTable, item, table};

/// The items of a table export.
fn exported(lines: &str) -> Vec<Item> {
    lines.lines().map(|line| item(serde_json::from_str::<Value>(line).unwrap()["Item"].take())).collect()
}

/// A table that holds `items`, written through the plain SDK.
async fn loaded<S: Schema>(items: &[Item]) -> TestTable<S> {
    let table = table::<S>().await;
    for item in items {
        table.put_raw(item.clone()).await;
    }
    table
}

fn without(item: &Item, attributes: &[&str]) -> Item {
    item.iter()
        .filter(|(name, _)| !attributes.contains(&name.as_str()))
        .map(|(name, value)| (name.clone(), value.clone()))
        .collect()
}

#[track_caller]
fn assert_same_items(mut found: Vec<Item>, expected: &[Item]) {
    for item in expected {
        let position = found.iter().position(|found| found == item);
        found.swap_remove(position.unwrap_or_else(|| panic!("{item:?} is not among {found:#?}")));
    }
    assert_eq!(found, [], "items beyond those expected");
}

/// Reads every entity of `$items` from one table, puts each into an empty one, and gives what is then stored.
macro_rules! rewritten {
    ($schema:ident { $($variant:ident),+ }, $items:expr) => {{
        let source = $crate::foreign::loaded::<$schema>($items).await;
        let copy = $crate::support::engine::table::<$schema>().await;
        for entity in source.scan().segments(1).send().await? {
            match entity {
                $($schema::$variant(entity) => entity.put().send(&copy).await?,)+
            };
        }
        copy.raw_items().await
    }};
}
use rewritten;
