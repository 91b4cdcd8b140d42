//! A variant that is not an entity.

use dynamo_entity::prelude::*;
use serde::Deserialize;

#[derive(Deserialize)]
struct User {
    id: String,
}

#[derive(Schema)]
enum Shop {
    User(User),
}

fn main() {}
