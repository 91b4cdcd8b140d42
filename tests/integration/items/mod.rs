//! Structs as stored items.

mod golden;
mod identity;
mod mutation;
mod oracle;
mod refusals;
mod serde_attributes;
mod values;

use std::fmt::Debug;

use dynamo_entity::{Entity, Holds, Item, Query, Schema};

use crate::support::engine::TestTable;

/// An item in DynamoDB's JSON.
fn json_of(item: Item) -> serde_json::Value {
    serde_json::to_value(serde_dynamo::Item::from(item)).unwrap()
}

/// What `query` returns, which must be the same from a reply's bytes and from the SDK's typed output.
async fn read<S: Schema + Holds<E>, E: Entity + Debug + PartialEq>(
    table: &TestTable<S>,
    query: impl Into<Query<E>>,
) -> Vec<E> {
    let query = query.into();
    let direct = query.clone().send(table).await.unwrap();
    assert_eq!(query.send(&(**table).clone().with_typed_replies()).await.unwrap(), direct);
    direct
}
