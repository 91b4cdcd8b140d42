//! Types that `derive(KeyPart)` and `derive(Fields)` cannot take.

use dynamo_entity::prelude::*;

#[derive(KeyPart)]
struct Pair(u32, u32);

#[derive(KeyPart)]
struct Price(f64);

#[derive(KeyPart)]
#[key_part(rename_all = "lowercase")]
enum Status {
    Active,
    Paid(u64),
    #[serde(rename = "Active")]
    Open,
}

#[derive(Fields)]
enum Shape {
    Round,
}

fn main() {}
