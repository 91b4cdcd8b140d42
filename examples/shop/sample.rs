//! The sample data.

use dynamo_entity::{ErrorKind, Result, Transaction, prelude::*};
use jiff::{Timestamp, civil::date};

use super::{
    Address, Order, OrderItem, Shop,
    Status::{self, Active, Paid, Shipped},
    User,
};

const USERS: [(&str, &str, &str); 3] = [
    ("42", "Fern", "fern@example.com"),
    ("57", "Moss", "moss@example.com"),
    ("88", "Reed", "reed@example.com"),
];

const PRODUCTS: [(&str, u32); 5] =
    [("beans", 1250), ("filter", 399), ("grinder", 6400), ("kettle", 3850), ("mug", 900)];

/// The user, month, day, status and any time of escalation of the orders `o101` onward.
const ORDERS: [(&str, i8, i8, Status, Option<&str>); 18] = [
    ("42", 2, 11, Shipped, None),
    ("42", 3, 2, Shipped, None),
    ("57", 3, 9, Shipped, None),
    ("42", 3, 17, Shipped, None),
    ("42", 3, 31, Paid, Some("2026-04-08T09:30:00Z")),
    ("42", 4, 1, Shipped, None),
    ("88", 4, 6, Paid, None),
    ("42", 4, 12, Paid, None),
    ("57", 4, 15, Active, None),
    ("42", 4, 19, Paid, Some("2026-04-27T16:05:00Z")),
    ("88", 4, 23, Paid, None),
    ("42", 4, 30, Active, None),
    ("42", 5, 1, Paid, None),
    ("57", 5, 4, Paid, None),
    ("42", 5, 8, Active, None),
    ("88", 5, 13, Active, None),
    ("42", 5, 20, Paid, None),
    ("42", 5, 26, Active, None),
];

/// Stores three users and their orders. It only ever creates, so a second call changes nothing.
///
/// # Errors
///
/// `AlreadyExists`, before any order is stored, if somebody else has one of the users' ids.
pub async fn fill(table: &Table<Shop>) -> Result<()> {
    for (number, (id, name, email)) in (1..).zip(USERS) {
        let home = Address { street: format!("{number} Mill Lane"), city: "Springfield".into() };
        let addresses = [("home".into(), home)].into();
        let user = User { id: id.into(), email: email.into(), name: name.into(), addresses };
        if let Err(error) = user.create().send(table).await {
            let stored = User::key(id).get().consistent().send(table).await;
            if !matches!(stored, Ok(Some(stored)) if stored.email == email) {
                return Err(error);
            }
        }
    }
    for (number, (id, month, day, status, escalated_at)) in (101..).zip(ORDERS) {
        let oid = format!("o{number}");
        let items: Vec<OrderItem> = (0..=number % 3)
            .map(|line| {
                let (sku, unit_cents) = PRODUCTS[(number + 2 * line) % PRODUCTS.len()];
                OrderItem { oid: oid.clone(), sku: sku.into(), qty: 1 + line as u16 % 2, unit_cents }
            })
            .collect();
        let cents = items.iter().map(|item| u64::from(item.qty) * u64::from(item.unit_cents)).sum();
        let escalated_at =
            escalated_at.map(|at| at.parse::<Timestamp>().expect("the sample's times are valid"));
        let order = Order { id: id.into(), date: date(2026, month, day), oid, status, cents, escalated_at };
        let writes = Transaction::new().and(order.create()).and_all(items.iter().map(|item| item.create()));
        match writes.send(table).await {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error),
            _ => {}
        }
    }
    Ok(())
}
