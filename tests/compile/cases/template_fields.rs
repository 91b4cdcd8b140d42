//! Templates that name what no key can hold, all reported in one run.

use dynamo_entity::prelude::*;
use serde::Deserialize;

#[derive(Deserialize, Entity)]
#[entity(pk = "USER#<user_di>", sk = "<zzz>")]
#[entity(index(by_cache, on = "GSI1", pk = "<cache>"))]
struct Misspelt {
    user_id: String,
    #[serde(skip)]
    cache: String,
}

#[derive(Deserialize, Entity)]
#[entity(pk = "PRODUCT#<sku>", sk = "PRICE#<price>")]
struct Float {
    sku: String,
    price: f64,
}

#[derive(Deserialize, Entity)]
#[entity(pk = "USER#<id>", sk = "TEAM#<team>")]
struct Optional {
    id: String,
    team: Option<String>,
}

#[derive(serde::Serialize, Deserialize)]
struct Owner {
    name: String,
}

#[derive(Deserialize, Entity)]
#[entity(pk = "OWNER#<owner.name>")]
struct Nested {
    owner: Owner,
}

#[derive(Deserialize, Entity)]
#[entity(pk = "A#<id>", index(by_tags, on = "GSI1", pk = tags), index(by_id, on = "GSI2", pk = id as string))]
struct Untyped {
    id: String,
    tags: Vec<u8>,
}

fn main() {
    let _ = Misspelt::key("42");
}
