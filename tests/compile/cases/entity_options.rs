//! Options of `#[entity(..)]` that are unknown, repeated, missing or malformed.

use dynamo_entity::prelude::*;
use serde::Deserialize;

#[derive(Deserialize, Entity)]
struct NoKey {
    id: String,
}

#[derive(Deserialize, Entity)]
#[entity(partition = "A#<id>", shard = 2)]
struct Unknown {
    #[entity(versoin)]
    id: String,
}

#[derive(Deserialize, Entity)]
#[entity(pk = "A#<id>", pk = "B#<id>", sk, type = "" raw)]
#[entity(constant("id" = 1, "c" = 'c'), rename(keys = address))]
struct Malformed {
    id: String,
}

#[derive(Deserialize, Entity)]
#[entity(pk = 7)]
struct NotATemplate {
    id: String,
}

#[derive(Deserialize, Entity)]
#[entity(pk = "A#<id>", unique(key = "E#<id>"), unique(no_key), unique(constant, key = "E"))]
#[entity(index(late, on = "GSI1", pk = "<id>", when(id > "m")))]
struct Uniques {
    #[entity(unique)]
    id: String,
}

fn main() {}
