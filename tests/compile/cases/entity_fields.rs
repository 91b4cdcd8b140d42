//! Structs and fields that cannot be stored as they are declared.

use dynamo_entity::prelude::*;
use jiff::Timestamp;
use serde::Deserialize;

#[derive(Entity)]
#[entity(pk = "A")]
struct Tuple(String);

#[derive(Entity)]
#[entity(pk = "A")]
struct Generic<T> {
    value: T,
}

#[derive(Deserialize, Entity)]
#[entity(pk = "A#<id>")]
#[serde(tag = "kind")]
struct Names {
    #[serde(rename(serialize = "a", deserialize = "b"))]
    id: String,
    name: String,
    #[serde(rename = "name", skip_deserializing)]
    title: String,
}

#[derive(Deserialize, Entity)]
#[entity(pk = "A#<at>", index(by_score, on = "GSI1", pk = score))]
struct Marks {
    #[entity(created)]
    at: Timestamp,
    #[entity(version)]
    version: u64,
    #[entity(version)]
    revision: u64,
    #[entity(updated, expires)]
    touched: Timestamp,
    #[entity(key_only)]
    score: u32,
    #[entity(key_only)]
    #[serde(skip)]
    cache: String,
}

#[derive(Deserialize, Entity)]
#[entity(pk = "A#<id>", index(flagged, on = "GSI1", pk = "<note>", when(id = "1")))]
struct Types {
    id: String,
    #[entity(version)]
    version: u32,
    #[entity(created)]
    created: u64,
    #[entity(key_only)]
    note: String,
}

#[derive(Deserialize, Entity)]
#[entity(pk = "A")]
struct OwnForm {
    #[entity(expires)]
    #[serde(with = "jiff::fmt::serde::timestamp::second::required")]
    until: Timestamp,
}

fn main() {}
