//! Entities that cannot be in one table. Each variant after the first two is one error.

use dynamo_entity::prelude::*;
use jiff::Timestamp;
use serde::Deserialize;

#[derive(Deserialize, Entity)]
#[entity(pk = "USER#<id>", sk = "PROFILE", index(by_id, on = "GSI1", pk = "<id>", sk = "A"))]
#[entity(index(by_score, on = "Scores", pk = "ALL", sk = score))]
struct User {
    id: String,
    score: u32,
}

#[derive(Deserialize, Entity)]
#[entity(pk = "SESSION", sk = "A")]
struct Session {
    #[entity(expires)]
    ttl: Timestamp,
}

#[derive(Deserialize, Entity)]
#[entity(pk = "A", sk = "A", type = "User")]
struct SameType {}

#[derive(Deserialize, Entity)]
#[entity(pk = "B", sk = "A")]
struct RenamedToKey {
    #[serde(rename = "PK")]
    id: String,
}

#[derive(Deserialize, Entity)]
#[entity(pk = "C", sk = "A")]
#[serde(rename_all = "PascalCase")]
struct RenamedToType {
    r#type: String,
}

#[derive(Deserialize, Entity)]
#[entity(pk = "D", sk = "A", constant("GSI1PK" = "x"))]
struct ConstantKey {}

#[derive(Deserialize, Entity)]
#[entity(pk = "E")]
struct NoSortKey {}

#[derive(Deserialize, Entity)]
#[entity(pk = "F", sk = "A", index(by_rank, on = "Scores", pk = "ALL", sk = rank))]
struct OtherAttribute {
    rank: u32,
}

#[derive(Deserialize, Entity)]
#[entity(pk = "G", sk = "A", index(by_id, on = "GSI1", local, sk = "A"))]
struct Local {}

#[derive(Deserialize, Entity)]
#[entity(pk = "H", sk = "A")]
struct OtherScalar {
    score: String,
}

#[derive(Deserialize, Entity)]
#[entity(pk = "I", sk = "A")]
struct OtherExpiry {
    #[entity(expires)]
    until: Timestamp,
}

#[derive(Deserialize, Entity)]
#[entity(pk = "J", sk = "A")]
struct FalseExpiry {
    ttl: u64,
}

#[derive(Deserialize, Entity)]
#[entity(pk = "K", sk = "A", constant("ttl" = 0))]
struct ConstantExpiry {}

#[derive(Deserialize, Entity)]
#[entity(pk = "L", sk = "A", unique(with_name, key = "USER#<name>", sk = "PROFILE"))]
struct MarkerOnItem {
    name: String,
}

#[derive(Deserialize, Entity)]
#[entity(pk = "M", sk = "A", unique(with_name, key = "NAME#<name>", type = "User"))]
struct MarkerType {
    name: String,
}

#[derive(Deserialize, Entity)]
#[entity(pk = "N", sk = "A", collection(users: archive::User))]
struct Parent {}

mod archive {
    use super::*;

    #[derive(Deserialize, Entity)]
    #[entity(pk = "N", sk = "B")]
    pub struct User {}
}

#[derive(Schema)]
enum App {
    User(User),
    Session(Session),
    SameType(SameType),
    RenamedToKey(RenamedToKey),
    RenamedToType(RenamedToType),
    ConstantKey(ConstantKey),
    NoSortKey(NoSortKey),
    OtherAttribute(OtherAttribute),
    Local(Local),
    OtherScalar(OtherScalar),
    OtherExpiry(OtherExpiry),
    FalseExpiry(FalseExpiry),
    ConstantExpiry(ConstantExpiry),
    MarkerOnItem(MarkerOnItem),
    MarkerType(MarkerType),
    Parent(Parent),
}

fn main() {}
