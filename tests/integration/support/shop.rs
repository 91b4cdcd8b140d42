// The manual's model. Its snippets include this file too.

use dynamo_entity::prelude::*;
use jiff::{Timestamp, civil::Date};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "USER#<id>", sk = "PROFILE", collection(orders: Order))]
#[entity(index(by_email, on = "GSI1", pk = "EMAIL#<email>", sk = "USER#<id>"))]
pub struct User {
    pub id: String,
    pub email: String,
    pub name: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "USER#<id>", sk = "ORDER#<date>#<oid>")]
#[entity(index(by_status, on = "GSI1", pk = "STATUS#<status>#<shard>", sk = "<date>#<oid>", shards = 10))]
#[entity(index(escalated, on = "GSI2", pk = "ESCALATED#<id>", sk = "<escalated_at>"))]
pub struct Order {
    pub id: String,
    pub date: Date,
    pub oid: String,
    pub status: Status,
    pub cents: u64,
    pub escalated_at: Option<Timestamp>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "ORDER#<oid>", sk = "ITEM#<sku>")]
pub struct OrderItem {
    pub oid: String,
    pub sku: String,
    pub qty: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, KeyPart)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Active,
    Paid,
    Shipped,
}

#[derive(Debug, Clone, PartialEq, Schema)]
pub enum Shop {
    User(User),
    Order(Order),
    OrderItem(OrderItem),
}

pub fn user(id: &str) -> User {
    User { id: id.into(), email: format!("{id}@example.com"), name: format!("User {id}") }
}

/// An active order of 100 cents for each day of the month, placed in April 2026.
pub fn order(id: &str, day: i8, oid: &str) -> Order {
    let (date, cents) = (jiff::civil::date(2026, 4, day), day as u64 * 100);
    Order { id: id.into(), date, oid: oid.into(), status: Status::Active, cents, escalated_at: None }
}
