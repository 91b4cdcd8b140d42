//! Shards that are undeclared, misplaced or useless.

use dynamo_entity::prelude::*;
use serde::Deserialize;

#[derive(Deserialize, Entity)]
#[entity(pk = "USER#<id>", sk = "ORDER#<oid>")]
#[entity(index(no_count, on = "GSI1", pk = "ALL#<shard>"))]
#[entity(index(no_place, on = "GSI2", pk = "ALL", shards = 10))]
#[entity(index(in_sort_key, on = "GSI3", pk = "ALL", sk = "<shard>", shards = 10))]
#[entity(index(one, on = "GSI4", pk = "ALL#<shard>", shards = 1))]
#[entity(index(padded, on = "GSI5", pk = "ALL#<shard:02>", shards = 10))]
#[entity(index(digit, on = "GSI6", pk = "ALL#<shard>1", shards = 10))]
struct Order {
    id: String,
    oid: String,
}

#[derive(Deserialize, Entity)]
#[entity(pk = "COUNTER#<id>#<shard>", sk = "COUNTER", shards = 10)]
struct OneShard {
    id: String,
}

#[derive(Deserialize, Entity)]
#[entity(pk = "POLL#<id>#<shard>", sk = "VOTE#<voter>", shards = 10, collection(votes: Self))]
#[entity(index(inverted, on = "GSI1", pk = table_sk, sk = table_pk))]
struct Vote {
    id: String,
    voter: String,
}

fn main() {}
