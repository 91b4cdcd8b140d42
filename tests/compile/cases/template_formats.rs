//! Formats and separators that do not suit a field's type.

use dynamo_entity::prelude::*;
use jiff::civil::Date;
use serde::Deserialize;

#[derive(Deserialize, Entity)]
#[entity(pk = "A#<name:06>", sk = "<name:desc>")]
#[entity(index(folded, on = "GSI1", pk = "A#<qty:lower>", sk = "<day:hour>"))]
#[entity(index(cut, on = "GSI2", pk = "A#<qty:month>", sk = "<name>-<qty>"))]
#[entity(index(digit, on = "GSI3", pk = "A#<qty>0", sk = "<name>#$<qty>"))]
struct Stock {
    name: String,
    qty: u32,
    day: Date,
}

fn main() {}
