//! Index entries that DynamoDB cannot have.

use dynamo_entity::prelude::*;
use serde::Deserialize;

#[derive(Deserialize, Entity)]
#[entity(pk = "A#<a>", sk = "A")]
#[entity(index(on = "GSI1", pk = "<a>"))]
#[entity(index(nowhere, pk = "<a>"))]
#[entity(index(short_name, on = "G1", pk = "<a>"))]
#[entity(index(no_partition, on = "GSI2", sk = "<a>"))]
#[entity(index(local_with_partition, on = "LSI1", local, pk = "<a>", sk = "<b>"))]
#[entity(index(five_fields, on = "GSI3", pk = (a, b, c, d, e)))]
#[entity(index(twice, on = "GSI4", pk = b, sk = b))]
#[entity(index(own_with_when, on = "GSI5", pk = b, when(c = "x")))]
#[entity(index(part_of_a_key, on = "GSI6", pk = "A", sk = (table_pk, b)))]
struct Wrong {
    a: String,
    b: String,
    c: String,
    d: String,
    e: String,
}

#[derive(PartialEq, serde::Serialize, Deserialize)]
enum State {
    Open,
}

#[derive(Deserialize, Entity)]
#[entity(pk = "A#<id>")]
#[entity(index(first, on = "GSI1", pk = "X#<id>"), index(second, on = "GSI1", pk = "Y#<id>"))]
#[entity(index(open, on = "GSI2", pk = "X#<id>", when(state = State::Open)))]
#[entity(index(also_open, on = "GSI2", pk = "Y#<id>", when(state = crate::State::Open)))]
#[entity(index(flagged, on = "GSI3", pk = "X#<id>", when(flagged = "yes")))]
#[entity(index(key, on = "GSI4", pk = "X#<id>"), unique(first, key = "U#<id>"))]
struct Crowded {
    id: String,
    state: State,
    flagged: bool,
}

fn main() {}
