//! A member that is not an entity.

use dynamo_entity::prelude::*;
use serde::Deserialize;

#[derive(Deserialize, Entity)]
#[entity(pk = "USER#<id>", sk = "PROFILE", collection(orders: Order))]
struct User {
    id: String,
}

struct Order {
    id: String,
}

fn main() {}
