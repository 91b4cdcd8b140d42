// Right entities, for the cases that use them wrongly.

use dynamo_entity::prelude::*;
use jiff::{Timestamp, civil::Date};
use serde::{Deserialize, Serialize};

#[derive(Deserialize, Entity)]
#[entity(pk = "USER#<id>", sk = "PROFILE#<name>", collection(orders: Order))]
#[entity(unique(with_email, key = "EMAIL#<email>"))]
pub struct User {
    #[entity(key_only)]
    pub id: String,
    pub name: String,
    pub email: String,
    #[entity(version)]
    pub version: u64,
    #[entity(created)]
    pub created: Timestamp,
}

#[derive(Deserialize, Entity)]
#[entity(pk = "USER#<id>", sk = "ORDER#<date>#<oid>")]
#[entity(index(by_status, on = "GSI1", pk = "USER#<id>", sk = "<status>#<cents:raw>"))]
#[entity(index(by_code, on = "GSI2", pk = "CODES", sk = "<oid:raw>-<date>"))]
pub struct Order {
    pub id: String,
    pub date: Date,
    pub oid: String,
    pub status: Status,
    pub cents: u64,
    pub note: String,
    pub size: Size,
}

#[derive(Clone, Serialize, Deserialize, KeyPart)]
pub enum Status {
    Active,
    Paid,
}

#[derive(Serialize, Deserialize, Fields)]
pub struct Size {
    pub width: u32,
}

#[derive(Deserialize, Entity)]
#[entity(pk = "LOG#<id>")]
pub struct Log {
    pub id: String,
}

#[derive(Schema)]
pub enum Shop {
    User(User),
    Order(Order),
}
