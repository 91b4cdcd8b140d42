//! `Table::create` over a table that is already there.

use dynamo_entity::{ErrorKind, Result, prelude::*};
use serde::{Deserialize, Serialize};

use super::helpers::{failure, shop};
use crate::support::{
    engine::table,
    shop::{Order, OrderItem, Shop},
};

#[derive(Debug, Schema)]
enum Lines {
    OrderItem(OrderItem),
}

#[derive(Debug, Schema)]
#[table(pk = "Hash")]
enum Renamed {
    OrderItem(OrderItem),
}

#[derive(Debug, Serialize, Deserialize, Entity)]
#[entity(pk = "TAG#<name>", sk = "META", index(all, on = "GSI1", pk = "TAGS", sk = "<name>"))]
struct Tag {
    name: String,
}

#[derive(Debug, Schema)]
#[table(index("GSI1", keys_only))]
enum Tags {
    Tag(Tag),
}

#[tokio::test]
async fn creating_a_table_again_keeps_its_items() -> Result<()> {
    let (table, orders) = shop(2).await;
    table.create().await?;
    Table::<Lines>::new(table.client().clone(), table.name()).create().await?;
    assert_eq!(Order::query("42").send(&table).await?, orders);
    Ok(())
}

#[tokio::test]
async fn a_table_that_cannot_serve_the_schema_is_refused() {
    let (lines, renamed, tags) = (table::<Lines>().await, table::<Renamed>().await, table::<Tags>().await);
    let cases = [(&lines.engine, "`GSI1`"), (&renamed.engine, "key"), (&tags.engine, "`GSI1`")];
    for (engine, words) in cases {
        failure(engine.table::<Shop>(engine.config()).create().await, ErrorKind::AlreadyExists, words);
    }
}
