//! Projections that do not match their entity or their index.

use dynamo_entity::prelude::*;
use serde::Deserialize;

#[derive(Deserialize, Entity)]
#[entity(pk = "ORDER#<oid>", index(by_user, on = "GSI1", pk = "USER#<user>", projection = Summary))]
struct Order {
    oid: String,
    user: String,
    cents: u64,
    #[serde(with = "jiff::fmt::serde::timestamp::second::required")]
    at: jiff::Timestamp,
}

#[derive(Deserialize, Projection)]
#[projection(of = Order)]
struct Summary {
    oid: String,
    cents: u64,
}

#[derive(Deserialize, Projection)]
#[projection(of = Order)]
struct Mismatched {
    cents: u32,
    total: u64,
    at: jiff::Timestamp,
    #[serde(flatten)]
    rest: Summary,
}

#[derive(Deserialize, Projection)]
struct Orphan {
    oid: String,
}

#[derive(Schema)]
enum Undeclared {
    Order(Order),
}

#[derive(Schema)]
#[table(index("GSI1", keys_only))]
enum TooFew {
    Order(Order),
}

#[derive(Deserialize, Entity)]
#[entity(pk = "NOTE#<id>", index(all, on = "GSI1", pk = "NOTES"))]
struct Note {
    id: String,
    text: String,
}

#[derive(Schema)]
#[table(index("GSI1", keys_only))]
enum NoProjection {
    Note(Note),
}

#[derive(Deserialize, Entity)]
#[entity(pk = "TASK#<id>", index(all, on = "GSI1", pk = "TASKS", projection = Summary))]
struct Task {
    id: String,
}

struct Plain;

fn main() {
    let _ = Note::query("1").project::<Plain>();
}
