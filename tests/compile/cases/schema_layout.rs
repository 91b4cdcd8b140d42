//! Entities that do not fit their table's layout. Each enum is one error.

use dynamo_entity::prelude::*;
use serde::Deserialize;

#[derive(Deserialize, Entity)]
#[entity(pk = id, unique(with_email, key = "EMAIL#<email>"))]
struct Account {
    id: u64,
    email: String,
}

#[derive(Schema)]
enum NumberKeys {
    Account(Account),
}

#[derive(Schema)]
#[table(pk = "AccountId")]
enum OtherKeyName {
    Account(Account),
}

#[derive(Deserialize, Entity)]
#[entity(pk = "POST#<id>", shares_key)]
#[entity(index(by_a, on = "GSI1", pk = "A#<id>"), index(by_b, on = "GSI2", pk = "B#<id>"))]
struct Draft {
    id: String,
}

#[derive(Schema)]
#[table(untyped)]
enum Untyped {
    Draft(Draft),
}

#[derive(Schema)]
#[table(index("GSI2", pk = "GSI1PK"))]
enum SharedAttribute {
    Draft(Draft),
}

#[derive(Deserialize, Entity)]
#[entity(pk = "A", sk = "<number>0")]
struct Padded {
    number: u32,
}

#[derive(Schema)]
#[table(raw)]
enum Unpadded {
    Padded(Padded),
}

#[derive(Deserialize, Entity)]
#[entity(pk = "A", sk = "A")]
#[entity(index(a, on = "LSI1", local, sk = "A"), index(b, on = "LSI2", local, sk = "A"))]
#[entity(index(c, on = "LSI3", local, sk = "A"), index(d, on = "LSI4", local, sk = "A"))]
#[entity(index(e, on = "LSI5", local, sk = "A"), index(f, on = "LSI6", local, sk = "A"))]
struct Sorted {}

#[derive(Schema)]
enum SixLocalIndexes {
    Sorted(Sorted),
}

#[derive(Deserialize, Entity)]
#[entity(pk = "TAG#<name>", index(all, on = "ByType", pk = table_type))]
struct Tag {
    name: String,
}

#[derive(Schema)]
#[table(untyped)]
enum NoTypeToIndex {
    Tag(Tag),
}

fn main() {}
