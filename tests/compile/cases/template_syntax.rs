//! Malformed templates. Each is one error, and the functions made from it keep their arguments.

use dynamo_entity::prelude::*;
use serde::Deserialize;

#[derive(Deserialize, Entity)]
#[entity(pk = "USER#<id", sk = "ORDER#oid>")]
#[entity(index(empty, on = "GSI1", pk = ""))]
#[entity(index(adjacent, on = "GSI2", pk = "<id><oid>"))]
#[entity(index(no_name, on = "GSI3", pk = "A#<1st>", sk = "<oid.>"))]
#[entity(index(bad_format, on = "GSI4", pk = "A#<oid:lowercase>", sk = "<qty:6>"))]
#[entity(index(two_formats, on = "GSI5", pk = "A#<oid:lower,upper>"))]
struct Order {
    id: String,
    oid: String,
    qty: u32,
}

// Each of these would be a constant, so that every item overwrote the last.
#[derive(Deserialize, Entity)]
#[entity(pk = "USER#{id}", sk = "NOTE#{}")]
#[entity(index(by_title, on = "GSI1", pk = "title"))]
#[entity(index(by_id, on = "GSI2", pk = "NOTE#id", sk = "title"))]
#[entity(index(labelled, on = "GSI3", pk = "title#<id>", sk = "<id>#id"))]
struct Note {
    id: String,
    title: String,
}

#[derive(Schema)]
enum Shop {
    Order(Order),
    Note(Note),
}

fn main() {
    let _ = Order::key("42", "o1");
    let _ = Note::by_title("Milk");
}
