//! The main job, from end to end.

use dynamo_entity::{Cursor, Result, prelude::*};
use jiff::civil::date;
use serde_json::json;

use crate::support::{
    engine::{item, table},
    shop::{Order, OrderItem, Shop, Status, User, UserCollection, order, user},
};

#[tokio::test]
async fn the_main_access_patterns_work() -> Result<()> {
    let table = table::<Shop>().await;
    let (owner, line) = (user("42"), OrderItem { oid: "o123".into(), sku: "a".into(), qty: 2 });
    owner.create().send(&table).await?;
    line.put().send(&table).await?;
    let mut orders: Vec<Order> = (1..=30).map(|day| order("42", day, &format!("o{day}"))).collect();
    orders[4].escalated_at = Some("2026-05-01T00:00:00Z".parse().unwrap());
    for order in &orders {
        order.put().send(&table).await?;
    }
    let newest_first: Vec<Order> = orders.iter().rev().cloned().collect();

    assert_eq!(User::key("42").get().send(&table).await?, Some(owner.clone()));
    assert_eq!(User::collection("42").orders().latest(10).send(&table).await?, newest_first[..10]);
    let (metered, meter) = table.metered();
    let family = User::collection("42").orders().latest(10).with_parent().send(&metered).await?;
    assert_eq!(family, (Some(owner.clone()), newest_first[..10].to_vec()));
    assert_eq!(meter.usage().requests, 1);
    let everything: Vec<_> = orders
        .iter()
        .cloned()
        .map(UserCollection::Order)
        .chain([UserCollection::User(owner.clone())])
        .collect();
    assert_eq!(User::collection("42").send(&table).await?, everything);
    let days = date(2026, 4, 3)..=date(2026, 4, 5);
    assert_eq!(User::collection("42").orders().date_in(days).send(&table).await?, orders[2..5]);
    assert_eq!(OrderItem::query("o123").send(&table).await?, [line]);
    assert_eq!(User::by_email("42@example.com").first().send(&table).await?, Some(owner));
    assert_eq!(Order::escalated("42").latest(10).send(&table).await?, orders[4..5]);
    assert_eq!(Order::by_status(Status::Active).latest(100).send(&table).await?, newest_first);

    let (mut paged, mut text_from_a_url) = (Vec::new(), None::<String>);
    loop {
        let cursor: Option<Cursor> = text_from_a_url.as_deref().map(str::parse).transpose()?;
        let page = Order::by_status(Status::Active)
            .filter(Order::CENTS.gt(100))
            .descending()
            .page(20)
            .after(cursor)
            .send(&table)
            .await?;
        paged.extend(page.items);
        let Some(cursor) = page.cursor else { break };
        text_from_a_url = Some(cursor.to_string());
    }
    assert_eq!(paged, newest_first[..29]);
    Ok(())
}

#[tokio::test]
async fn an_update_moves_the_order_in_its_index() -> Result<()> {
    let table = table::<Shop>().await;
    let placed = order("42", 19, "o123");
    placed.put().send(&table).await?;
    let (logged, log) = table.logged();

    let key = Order::key("42", placed.date, "o123");
    let shipped =
        key.update().set(Order::STATUS, Status::Shipped).add(Order::CENTS, 500).send(&logged).await?;

    assert_eq!(shipped, Order { status: Status::Shipped, cents: 2400, ..placed });
    assert_eq!(log.operations(), ["UpdateItem"]);
    let stored = item(json!({
        "PK": {"S": "USER#42"}, "SK": {"S": "ORDER#2026-04-19#o123"}, "Type": {"S": "Order"},
        "GSI1PK": {"S": "STATUS#shipped#4"}, "GSI1SK": {"S": "2026-04-19#o123"},
        "id": {"S": "42"}, "date": {"S": "2026-04-19"}, "oid": {"S": "o123"},
        "status": {"S": "shipped"}, "cents": {"N": "2400"},
    }));
    assert_eq!(table.raw_items().await, [stored]);
    key.delete().send(&table).await?;
    assert_eq!(table.raw_items().await, []);
    Ok(())
}

#[tokio::test]
async fn a_local_table_is_ready_to_use() -> Result<()> {
    let table = Table::<Shop>::local().await?;
    user("7").put().send(&table).await?;
    assert_eq!(User::key("7").get().send(&table.clone()).await?, Some(user("7")));
    Ok(())
}
