use std::collections::BTreeMap;

use dynamo_entity::prelude::*;
use jiff::{Timestamp, civil::Date};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Schema)]
pub enum Shop {
    User(User),
    Order(Order),
    OrderItem(OrderItem),
}

/// `PROFILE` sorts just after `ORDER#..`, so one descending Query gives a user and the latest orders.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "USER#<id>", sk = "PROFILE", collection(orders: Order))]
#[entity(index(by_email, on = "GSI1", pk = "EMAIL#<email:lower>", sk = "USER#<id>"))]
#[entity(unique(with_name, key = "NAME#<name:lower>"), unique(with_email, key = "EMAIL#<email:lower>"))]
pub struct User {
    pub id: String,
    pub email: String,
    pub name: String,
    /// By label, such as `home`. There are few and no query starts from one, so they need no items.
    #[serde(default)]
    pub addresses: BTreeMap<String, Address>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Address {
    pub street: String,
    pub city: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "USER#<id>", sk = "ORDER#<date>#<oid>")]
// Three statuses would be three hot partitions, so each is spread over ten.
#[entity(index(by_status, on = "GSI1", pk = "STATUS#<status>#<shard>", sk = "<date>#<oid>", shards = 10))]
// Sparse: an order is in it only while `escalated_at` is `Some`.
#[entity(index(escalated, on = "GSI2", pk = "ESCALATED#<id>", sk = "<escalated_at>"))]
// In the table an order lies with its user. Here it lies with its items.
#[entity(index(by_oid, on = "GSI3", pk = "ORDER#<oid>", sk = "ORDER"))]
#[entity(collection(details, on = "GSI3", items: OrderItem))]
pub struct Order {
    /// The user's id.
    pub id: String,
    pub date: Date,
    pub oid: String,
    pub status: Status,
    pub cents: u64,
    pub escalated_at: Option<Timestamp>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "ORDER#<oid>", sk = "ITEM#<sku>")]
#[entity(index(by_oid, on = "GSI3", pk = "ORDER#<oid>", sk = "ITEM#<sku>"))]
pub struct OrderItem {
    pub oid: String,
    pub sku: String,
    pub qty: u16,
    pub unit_cents: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, KeyPart)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Active,
    Paid,
    Shipped,
}
