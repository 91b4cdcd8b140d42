use dynamo_entity::{Condition, Key, Result, Transaction, prelude::*};
use jiff::{Timestamp, civil::Date};
use serde::Deserialize;

use super::{Address, Order, OrderItem, Shop, Status, User};

/// One line of a cart.
#[derive(Debug, Clone, Deserialize)]
pub struct Line {
    pub sku: String,
    pub qty: u16,
    pub unit_cents: u32,
}

/// Fails with `ValueTaken` if another user has the name or the e-mail address, in any case.
pub async fn sign_up(table: &Table<Shop>, id: &str, name: &str, email: &str) -> Result<User> {
    let user = User { id: id.into(), email: email.into(), name: name.into(), addresses: [].into() };
    user.create().send(table).await?;
    Ok(user)
}

/// Claims the new address, frees the old one and moves the user in the index, all at once.
pub async fn change_email(table: &Table<Shop>, id: &str, email: &str) -> Result<User> {
    User::key(id).update().set(User::EMAIL, email).send(table).await
}

/// Writes one entry of the map, or with `None` removes it. The other entries are not touched.
pub async fn set_address(table: &Table<Shop>, id: &str, label: &str, to: Option<Address>) -> Result<User> {
    User::key(id).update().set(User::ADDRESSES.key(label), to).send(table).await
}

/// Stores an order and its items, all or none, if the user exists. `oid` is a new id, such as a ULID.
pub async fn checkout(table: &Table<Shop>, id: &str, date: Date, oid: &str, cart: &[Line]) -> Result<Order> {
    let cents = cart.iter().map(|line| u64::from(line.qty) * u64::from(line.unit_cents)).sum();
    let order =
        Order { id: id.into(), date, oid: oid.into(), status: Status::Active, cents, escalated_at: None };
    let item = |Line { sku, qty, unit_cents }| OrderItem { oid: oid.into(), sku, qty, unit_cents };
    Transaction::new()
        .and(User::key(id).check(Condition::exists()))
        .and(order.create())
        .and_all(cart.iter().cloned().map(|line| item(line).create()))
        .send(table)
        .await?;
    Ok(order)
}

/// Fails with `ConditionFailed` unless the order is active.
pub async fn pay(table: &Table<Shop>, order: &Key<Order>) -> Result<Order> {
    order
        .update()
        .set(Order::STATUS, Status::Paid)
        .only_if(Order::STATUS.eq(Status::Active))
        .send(table)
        .await
}

/// Fails with `ConditionFailed` unless the order is paid. Shipping ends an escalation.
pub async fn ship(table: &Table<Shop>, order: &Key<Order>) -> Result<Order> {
    let shipped = order.update().set(Order::STATUS, Status::Shipped).remove(Order::ESCALATED_AT);
    shipped.only_if(Order::STATUS.eq(Status::Paid)).send(table).await
}

/// An order that is already escalated keeps its first time.
pub async fn escalate(table: &Table<Shop>, order: &Key<Order>, at: Timestamp) -> Result<Order> {
    order.update().set_if_absent(Order::ESCALATED_AT, at).send(table).await
}
