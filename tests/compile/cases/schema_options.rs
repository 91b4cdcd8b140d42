//! Schemas that are not enums of entities, and options of `#[table(..)]` that are wrong.

use dynamo_entity::prelude::*;
use serde::Deserialize;

#[derive(Deserialize, Entity)]
#[entity(pk = "USER#<id>", sk = "PROFILE", index(by_id, on = "GSI1", pk = "<id>"))]
struct User {
    id: String,
}

#[derive(Schema)]
struct NotAnEnum(User);

#[derive(Schema)]
enum Variants {
    User(User),
    Again(User),
    Order,
}

#[derive(Schema)]
#[table(partition_key = "id", untyped, type = "Kind", sk = "")]
#[table(index(GSI1), index("GSI1", all, keys_only), index("GSI1"), index("GSI2"))]
enum Options {
    User(User),
}

#[derive(Schema)]
#[table(index("GSI1", include("a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l", "m", "n", "o", "p", "q", "r", "s", "t", "u")))]
enum Includes {
    User(User),
}

#[derive(Schema)]
#[table(pk = "SK")]
enum OneAttribute {
    User(User),
}

#[derive(Schema)]
#[table(type = "GSI1PK")]
enum TypeInKey {
    User(User),
}

#[derive(Schema)]
#[table(index("GSI1", pk = "SK"))]
enum IndexInKey {
    User(User),
}

#[derive(Schema)]
#[table(index("GSI1", sk = "Rank"))]
enum NoSortKey {
    User(User),
}

fn main() {}
