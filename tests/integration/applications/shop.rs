use dynamo_entity::{ErrorKind, Result, prelude::*};
use dynamo_entity_examples::shop::*;
use jiff::civil::{Date, date};

use super::{contents, failure, hour};
use crate::support::engine::{TestTable, table};

const DAY: Date = date(2026, 6, 1);

async fn shop_with_fern() -> Result<(TestTable<Shop>, User)> {
    let table = table().await;
    let fern = sign_up(&table, "1", "Fern", "fern@example.com").await?;
    Ok((table, fern))
}

fn line(sku: &str, qty: u16, unit_cents: u32) -> Line {
    Line { sku: sku.into(), qty, unit_cents }
}

fn oids(orders: &[Order]) -> Vec<&str> {
    orders.iter().map(|order| order.oid.as_str()).collect()
}

#[tokio::test]
async fn the_sample_answers_each_pattern_in_one_query() -> Result<()> {
    let table = table::<Shop>().await;
    fill(&table).await?;
    let (table, log) = table.logged();

    let (user, last) = User::collection("42").orders().latest(3).with_parent().send(&table).await?;
    assert_eq!(oids(&last), ["o118", "o117", "o115"]);
    assert_eq!(user.as_ref().unwrap().name, "Fern");
    assert_eq!(User::by_email("FERN@example.com").first().send(&table).await?, user);
    let april = User::collection("42").orders().date_in(date(2026, 4, 1)..=date(2026, 4, 30));
    assert_eq!(oids(&april.send(&table).await?), ["o106", "o108", "o110", "o112"]);
    assert_eq!(oids(&Order::escalated("42").latest(10).send(&table).await?), ["o110", "o105"]);
    let (order, items) = Order::details("o110").items().with_parent().send(&table).await?;
    assert_eq!(order.unwrap().cents, 1250 + 2 * 6400 + 900);
    assert_eq!(items.iter().map(|item| &item.sku).collect::<Vec<_>>(), ["beans", "grinder", "mug"]);
    assert_eq!(OrderItem::query("o110").send(&table).await?, items);
    assert_eq!(log.operations(), ["Query"; 6]);

    let active = Order::by_status(Status::Active).latest(100).send(&table).await?;
    assert_eq!(oids(&active), ["o118", "o116", "o115", "o112", "o109"]);
    Ok(())
}

#[tokio::test]
async fn a_name_and_an_email_have_one_owner() -> Result<()> {
    let (table, _) = shop_with_fern().await?;
    let before = contents(&table).await;

    for (name, email, constraint) in
        [("FERN", "new@example.com", "with_name"), ("New", "Fern@Example.com", "with_email")]
    {
        let error = sign_up(&table, "2", name, email).await.unwrap_err();
        assert_eq!((error.kind(), error.constraint()), (ErrorKind::ValueTaken, Some(constraint)));
    }
    assert_eq!(failure(sign_up(&table, "1", "New", "new@example.com").await), ErrorKind::AlreadyExists);
    assert_eq!(contents(&table).await, before);
    Ok(())
}

#[tokio::test]
async fn a_changed_email_frees_the_old_one() -> Result<()> {
    let (table, _) = shop_with_fern().await?;

    let fern = change_email(&table, "1", "new@example.com").await?;
    let moss = sign_up(&table, "2", "Moss", "fern@example.com").await?;

    assert_eq!(User::by_email("fern@example.com").send(&table).await?, [moss]);
    assert_eq!(User::with_email("new@example.com").send(&table).await?, Some(fern));
    assert_eq!(failure(change_email(&table, "2", "NEW@example.com").await), ErrorKind::ValueTaken);
    Ok(())
}

#[tokio::test]
async fn addresses_change_one_at_a_time() -> Result<()> {
    let (table, _) = shop_with_fern().await?;
    let address = |street: &str| Address { street: street.into(), city: "Riverton".into() };
    let odd_label = "mum's.flat[0] #2";

    set_address(&table, "1", "home", Some(address("old"))).await?;
    set_address(&table, "1", "work", Some(address("dock"))).await?;
    set_address(&table, "1", odd_label, Some(address("hill"))).await?;
    set_address(&table, "1", "home", Some(address("new"))).await?;
    let fern = set_address(&table, "1", "work", None).await?;

    assert_eq!(fern.addresses, [("home".into(), address("new")), (odd_label.into(), address("hill"))].into());
    assert_eq!(failure(set_address(&table, "2", "home", Some(address("x"))).await), ErrorKind::NotFound);
    Ok(())
}

#[tokio::test]
async fn a_checkout_stores_everything_or_nothing() -> Result<()> {
    let (table, _) = shop_with_fern().await?;
    let cart = [line("beans", 2, 1250), line("mug", 1, 900)];
    let (logged, log) = table.logged();

    let order = checkout(&logged, "1", DAY, "a", &cart).await?;

    assert_eq!(log.operations(), ["TransactWriteItems"]);
    let (stored, items) = Order::details("a").items().with_parent().send(&table).await?;
    assert_eq!((order.cents, items.len()), (3400, 2));
    assert_eq!(stored, Some(order));

    let before = contents(&table).await;
    let huge: Vec<Line> = (0..99).map(|sku| line(&sku.to_string(), 1, 1)).collect();
    for (user, oid, cart, kind) in [
        ("nobody", "b", &cart[..], ErrorKind::ConditionFailed),
        ("1", "a", &[line("kettle", 1, 1)], ErrorKind::AlreadyExists),
        ("1", "b", &[line("mug", 1, 1), line("mug", 2, 1)], ErrorKind::InvalidInput),
        ("1", "b", &huge, ErrorKind::InvalidInput),
    ] {
        assert_eq!(failure(checkout(&table, user, DAY, oid, cart).await), kind);
    }
    assert_eq!(contents(&table).await, before);
    assert_eq!(checkout(&table, "1", DAY, "b", &huge[..98]).await?.cents, 98);
    Ok(())
}

#[tokio::test]
async fn an_order_moves_through_its_indexes() -> Result<()> {
    let (table, _) = shop_with_fern().await?;
    let key = checkout(&table, "1", DAY, "a", &[line("mug", 1, 900)]).await?.primary_key();
    let entries = async || -> Result<Vec<usize>> {
        let mut counts = Vec::new();
        for status in [Status::Active, Status::Paid, Status::Shipped] {
            counts.push(Order::by_status(status).count().send(&table).await?);
        }
        counts.push(Order::escalated("1").count().send(&table).await?);
        Ok(counts)
    };

    assert_eq!(failure(ship(&table, &key).await), ErrorKind::ConditionFailed);
    assert_eq!(entries().await?, [1, 0, 0, 0]);

    pay(&table, &key).await?;
    assert_eq!(failure(pay(&table, &key).await), ErrorKind::ConditionFailed);
    escalate(&table, &key, hour(1)).await?;
    assert_eq!(escalate(&table, &key, hour(2)).await?.escalated_at, Some(hour(1)));
    assert_eq!(Order::escalated("1").escalated_at_eq(hour(1)).count().send(&table).await?, 1);
    assert_eq!(entries().await?, [0, 1, 0, 1]);

    ship(&table, &key).await?;
    assert_eq!(entries().await?, [0, 0, 1, 0]);
    Ok(())
}
